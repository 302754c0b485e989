"""Judge the dates and names of a clause, once its figures have settled which rows it means."""

from sarkit.prose.draft.claims import ALL, OfRows, Qualifier, Rows
from sarkit.prose.ledger.context import Context, Entry
from sarkit.prose.ledger.index import Group
from sarkit.prose.ledger.judge import Status, is_known
from sarkit.prose.ledger.readings import SLOTS

Outcome = tuple[Status, Group]


def judge_qualifier(entry: Entry, qualifier: Qualifier, context: Context, cleared: bool) -> Outcome:
    ledger, (_, slot, item), reading, said = context.ledger, qualifier, entry.reading, entry.clause.rows
    if slot == "ids":
        return "confirmed", ledger.group((item,))
    on_rows = any(ruling.rows and isinstance(claim, OfRows) for _, claim, ruling in reading.judged)
    if slot == "accounts" and (item.acts or (on_rows and reading.holds and not reading.dropped)):
        # A ledger does not say who came to the counter, or who signed for another holder's account.
        is_elsewhere = item.acts and entry.rows and not entry.rows & ledger.of_side(item)
        return "unsupported" if is_elsewhere else "confirmed", entry.rows
    if on_rows and reading.holds and not reading.dropped and len(getattr(said, slot)) == 1 and slot != "periods":
        return "confirmed", entry.rows
    view = said.only("accounts", "directions") if slot in ("accounts", "directions") else ALL  # each needs the other
    alone = ledger.select(view.having(slot, item))
    if slot in reading.dropped and on_rows:
        is_true = entry.rows & alone if len(getattr(said, slot)) > 1 else not entry.rows - alone
        return "confirmed" if is_true else _denied(slot, entry.rows), entry.rows
    if slot == "periods" and None in item:  # since October 2017
        month = (item[0] or item[1])._replace(day=0)
        return "confirmed" if month in ledger.quoted_days or ledger.having("day", month) else "unsupported", ledger.none
    if on_rows and not reading.holds:  # the figure is what is false
        return "confirmed" if alone else "unsupported", entry.rows & alone or alone
    if on_rows or said.ids or (entry.clause.flows and not reading.judged and any(day.day for day in said.days)):
        return _among_others(entry, qualifier, alone, context)
    if slot in ("days", "periods", "places") and (outcome := _of_its_sentence(entry, qualifier, alone, context)):
        return outcome
    if slot in ("days", "periods"):
        return _date_in_prose(entry, qualifier, alone, context)
    if slot in ("parties", "places"):
        return _name_in_prose(entry, qualifier, alone, context, cleared)
    return "confirmed", ledger.none


def _denied(slot: str, rows: Group) -> Status:
    """Rows that name no place, or nobody, cannot contradict a name."""
    if not rows or slot not in ("places", "parties") or rows.by("place"):
        return "contradicted"
    transfers = rows - rows.ledger.having("rail", "cash")
    return "contradicted" if slot == "parties" and any(transfers.by("counterparty")) else "unsupported"


def _among_others(entry: Entry, qualifier: Qualifier, alone: Group, context: Context) -> Outcome:
    """Each date or name of a list must be true of some row that the other qualifiers select."""
    ledger, (_, slot, item), said = context.ledger, qualifier, entry.clause.rows
    if selected := ledger.select(said.having(slot, item)):
        return "confirmed", selected & entry.rows or selected
    if slot == "days" and len(said.days) > 1 and (elsewhere := alone & context.of(entry.sentence)):
        return "confirmed", elsewhere
    if selected := ledger.select(said):
        # In "from A to B", money that passed through has one party on each of two rows.
        roles = [party.role for party in said.parties]
        is_one_side = slot == "parties" and alone and (not item.role or roles.count(item.role) == 1)
        if is_one_side or slot in ("directions", "channels"):
            return "confirmed", alone
        return _denied(slot, selected), selected
    filled = [name for name in SLOTS if getattr(said, name)]
    wrong = next((name for name in filled if ledger.select(said.having(name))), filled[0])
    meant = ledger.select(said.having(wrong)) or ledger.group(said.ids)
    return _denied(slot, meant) if slot == wrong else "confirmed", meant


def _of_its_sentence(entry: Entry, qualifier: Qualifier, alone: Group, context: Context) -> Outcome | None:
    """`..., the last on May 2` and `..., all in Mesa` speak of the rows that the sentence has given."""
    (mention, slot, item), clause, stated = qualifier, entry.clause, context.of(entry.sentence)
    is_a_place_or_day = slot == "places" or (slot == "days" and item.day)
    if not (stated and is_a_place_or_day) or clause.figures or clause.unread or clause.outside:
        return None
    if alone & stated:
        return "confirmed", alone & stated
    follows_a_figure = any(number.start < mention.start for number in entry.sentence.numbers) and mention.lead != ", "
    return (_denied(slot, stated), stated) if follows_a_figure and (slot == "places" or not clause.flows) else None


def _date_in_prose(entry: Entry, qualifier: Qualifier, alone: Group, context: Context) -> Outcome:
    """A day that some row happens to have confirms nothing, unless the draft speaks of that row."""
    ledger, (_, slot, day), clause = context.ledger, qualifier, entry.clause
    if slot == "periods" or day in ledger.quoted_days:
        return "confirmed", ledger.none
    if not day.day:
        kind = ledger.select(clause.rows.only("directions", "channels"))
        if clause.rows.channels and not clause.figures and not alone & kind:
            return "contradicted", kind
    elif "when" in entry.sentence.passage.sections:
        return ("confirmed", alone) if alone else ("contradicted", context.reported)
    elif spoken_of := ledger.union([context.cited, *context.themes]):
        alone &= spoken_of
    return ("confirmed" if alone and clause.outside != "elsewhere" else "unsupported"), alone


def _name_in_prose(entry: Entry, qualifier: Qualifier, alone: Group, context: Context, cleared: bool) -> Outcome:
    ledger, (mention, slot, item), flows = context.ledger, qualifier, entry.clause.flows
    name, role = item if slot == "parties" else (item, "")
    under_where = "where" in entry.sentence.passage.sections
    if not role and ledger.vocabulary.in_profile(entry.sentence.quote(mention)):
        return "confirmed", ledger.none
    if not (named := ledger.select(Rows(memos=(name,)))):
        if is_known(name, ledger):
            return "confirmed", ledger.none
        is_claimed = (flows or under_where) if mention.kind == "strange-place" else flows and role
        return (_denied(slot, ledger.all) if is_claimed else "unsupported"), ledger.none
    if slot == "places" and under_where and context.reported and not cleared:
        spoken_of = named & ledger.union([context.cited, *context.themes])
        return ("confirmed", spoken_of) if spoken_of else ("contradicted", context.reported)
    return ("confirmed" if alone or not flows else "contradicted"), named

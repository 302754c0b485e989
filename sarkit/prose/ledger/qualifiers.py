"""Judge the dates and names of a clause, once its figures have settled which rows it means."""

from reward.text import words
from sarkit.prose.draft.claims import ALL, OfRows, Qualifier, Rows
from sarkit.prose.draft.lexicon import lexicon
from sarkit.prose.ledger.context import Context, Entry
from sarkit.prose.ledger.index import Group
from sarkit.prose.ledger.judge import Status
from sarkit.prose.ledger.readings import SLOTS

Outcome = tuple[Status, Group]
BEGINNING = ("beginning ", "beginning on ", "starting ", "starting on ", "自")


def judge_qualifier(entry: Entry, qualifier: Qualifier, context: Context, cleared: bool) -> Outcome:
    ledger, (mention, slot, item), reading, said = context.ledger, qualifier, entry.reading, entry.clause.rows
    if slot == "ids":
        return "confirmed", ledger.group((item,))
    if slot == "accounts" and item.acts:  # a ledger does not say who came to the counter
        return "unsupported" if entry.rows and not entry.rows & ledger.of_side(item) else "confirmed", entry.rows
    view = said.only("accounts", "directions") if slot in ("accounts", "directions") else ALL  # each needs the other
    alone, is_listed = ledger.select(view.having(slot, item)), len(getattr(said, slot)) > 1
    on_rows = any(ruling.rows and isinstance(claim, OfRows) for _, claim, ruling in reading.judged)
    if on_rows and slot in reading.dropped:
        is_true = entry.rows & alone if is_listed else not entry.rows - alone
        return "confirmed" if is_true else _denied(slot, entry.rows), entry.rows
    if slot == "periods" and None in item:  # since October 2017
        day, rows = item[0] or item[1], entry.rows or ledger.select(said)
        if mention.lead.endswith(BEGINNING) and day.day and rows and not rows & ledger.having("day", day):
            return "contradicted", rows
        is_held = entry.rows or day._replace(day=0) in ledger.quoted_days or ledger.having("day", day._replace(day=0))
        return "confirmed" if is_held else "unsupported", entry.rows
    if on_rows and not reading.holds:  # the figure is what is false
        return "confirmed" if alone else "unsupported", entry.rows & alone or alone
    if on_rows and (reading.dropped or not is_listed or slot == "accounts"):
        return "confirmed", entry.rows
    if on_rows or said.ids or (entry.clause.flows and not reading.judged and any(day.day for day in said.days)):
        return _among_others(entry, qualifier, alone, context)
    return _in_prose(entry, qualifier, alone, context, cleared)


def _denied(slot: str, rows: Group) -> Status:
    """Rows that name no place, or nobody, cannot contradict a name. Two words of a memo's own may be one."""
    if not rows or slot not in ("places", "parties") or rows.by("place"):
        return "contradicted"
    others, known = (rows - rows.ledger.having("rail", "cash")).transactions, lexicon(()).lengths.keys()
    is_named = any((t.sender and t.receiver) or len(set(words(t.memo or "")) - known) > 1 for t in others)
    return "contradicted" if slot == "parties" and is_named else "unsupported"


def _among_others(entry: Entry, qualifier: Qualifier, alone: Group, context: Context) -> Outcome:
    """Each date or name of a list must be true of some row that the other qualifiers select."""
    ledger, (_, slot, item), said = context.ledger, qualifier, entry.clause.rows
    if selected := ledger.select(said.having(slot, item)) or (slot == "days" and alone & context.of(entry.sentence)):
        return "confirmed", selected & entry.rows or selected
    if selected := ledger.select(said):
        # In "from A to B", money that passed through has one party on each of two rows.
        is_one_side = slot == "parties" and alone and sum(p.role == item.role != "" for p in said.parties) < 2
        is_true = is_one_side or slot in ("directions", "channels")
        return ("confirmed", alone) if is_true else (_denied(slot, selected), selected)
    filled = [name for name in SLOTS if getattr(said, name)]
    wrong = next((name for name in filled if ledger.select(said.having(name))), filled[0])
    meant = ledger.select(said.having(wrong)) or ledger.group(said.ids)
    return _denied(slot, meant) if slot == wrong else "confirmed", meant


def _in_prose(entry: Entry, qualifier: Qualifier, alone: Group, context: Context, cleared: bool) -> Outcome:
    """A date or a name with no figure of its own. A row that happens to have it counts if the draft speaks of it."""
    ledger, (mention, slot, item), clause = context.ledger, qualifier, entry.clause
    stated, spoken_of = context.of(entry.sentence), ledger.union([context.cited, *context.themes])
    is_a_day, sections = slot == "days" and item.day, entry.sentence.passage.sections
    if stated and (slot == "places" or is_a_day) and not (clause.figures or clause.outside):  # ..., the last on May 2
        if alone & stated:
            return "confirmed", alone & stated
        follows_a_figure = mention.lead != ", " and any(n.start < mention.start for n in entry.sentence.numbers)
        if follows_a_figure and (slot == "places" or not clause.flows) and len(clause.unread) < 2:
            return _denied(slot, stated), stated
    if slot == "days" and item not in ledger.quoted_days:
        kind = ledger.select(clause.rows.only("directions", "channels"))
        if not is_a_day and clause.rows.channels and not (clause.figures or alone & kind):
            return "contradicted", kind
        if is_a_day and "when" in sections:
            return ("confirmed", alone) if alone else ("contradicted", context.reported)
        alone &= spoken_of if is_a_day and spoken_of else alone
        return "confirmed" if alone else "unsupported", alone
    name, role = item if slot == "parties" else (item, "")
    if slot not in ("parties", "places") or (not role and ledger.vocabulary.in_profile(entry.sentence.quote(mention))):
        return "confirmed", ledger.none
    if not (named := ledger.select(Rows(memos=(name,)))):
        is_claimed = (clause.flows or "where" in sections) if mention.kind == "strange-place" else clause.flows and role
        return _denied(slot, ledger.all) if is_claimed else "unsupported", ledger.none
    if slot == "places" and "where" in sections and context.reported and not cleared:
        return ("confirmed", named & spoken_of) if named & spoken_of else ("contradicted", context.reported)
    return "confirmed" if alone or not clause.flows else "contradicted", named

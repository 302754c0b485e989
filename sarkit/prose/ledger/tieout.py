"""Tie a draft's clauses out against the ledger, so that every claim is confirmed, contradicted or unsupported.

The first pass reads each clause by what stands before it. The second gives those that failed the rest of the draft:
the list below a lead-in, and the rows that the draft reports.
"""

from collections.abc import Container, Iterator, Sequence
from functools import partial
from itertools import combinations

from sarkit.prose.draft.claims import ALL, Clause, Every, Figure, Flag, OfRows, Period, Row, Share, Statement, Time
from sarkit.prose.draft.mentions import Sentence
from sarkit.prose.ledger.context import Context, Entry, distinct
from sarkit.prose.ledger.flags import Thresholds
from sarkit.prose.ledger.index import Group, Ledger
from sarkit.prose.ledger.judge import Ruling
from sarkit.prose.ledger.outcomes import Claim, of_qualifier, of_statement
from sarkit.prose.ledger.qualifiers import judge_qualifier
from sarkit.prose.ledger.readings import Judged, Setting, blame, judge_statement, settle

OF_THE_CASE = ("profile", "subject", "account", "holder", "anchor")
IMPLIED = ("directions", "channels", "accounts")  # slots that give a claim only where they are not true


def tie_out(
    clauses: Sequence[tuple[Sentence, Clause]],
    ledger: Ledger,
    thresholds: Thresholds,
    cleared: Container[Sentence],
    is_note: bool,
) -> tuple[list[Claim], Context]:
    """Every claim, and the rows that the draft speaks of. `cleared` has the sentences that set their rows aside."""
    context, entries = Context(ledger, is_note), []

    def read(entry: Entry, last_try: bool) -> None:
        clause = entry.clause
        if clause.figures:
            nearby = partial(context.around if last_try else context.before, entry)
            scopes = partial(context.scopes, entry, last_try)
            setting = Setting(ledger, thresholds, nearby, scopes, entry.period, entry.accounts)
            entry.reading = settle(clause, setting)
            if last_try and not entry.reading.holds and not any(statement.negated for statement in clause.figures):
                entry.reading = blame(clause, setting, entry.reading)
        if clause.figures or clause.qualifiers:
            entry.rows, pinned, is_a_set = _rows_spoken_of(entry, ledger)
            context.note(entry, pinned, is_a_set, entry.sentence in cleared)

    for sentence, clause in clauses:
        entries.append(context.enter(sentence, clause))
        read(entries[-1], last_try=False)
    for entry in sorted((e for e in entries if not e.reading.holds), key=lambda e: e.clause.local):
        read(entry, last_try=True)
    claims = [claim for entry in entries for claim in _claims(entry, context, thresholds, cleared)]
    # An own account that is the wrong one for its rows is not also confirmed as the subject's.
    wrong = {(c.sentence, c.mention) for c in claims if c.kind == "party" and c.status != "confirmed"}
    return [c for c in claims if not (c.kind == "subject" and (c.sentence, c.mention) in wrong)], context


def _rows_spoken_of(entry: Entry, ledger: Ledger) -> tuple[Group, Group, bool]:
    """A clause's rows, those of them that it gives one by one, and whether it speaks of them as a set."""
    said, judged = entry.clause.rows, [item for item in entry.reading.judged if not item.statement.negated]
    pinned = ledger.select(ALL.having("ids", *said.ids)) if said.ids else ledger.none
    rows, is_a_set = ledger.none, False
    for _, claim, ruling in judged:
        if not (ruling.holds and isinstance(claim, OfRows)):
            continue
        if (claim.value.is_bound and claim.op not in ("sum", "every")) or (
            claim.op in ("min", "max") and len(judged) == 1
        ):
            continue  # "two of them" and "the largest was" do not say which rows
        rows |= ruling.rows
        names_each = len(ruling.rows) <= max(1, len(said.days), len(said.ids))
        if (claim.op == "row" and names_each) or (claim.op == "every" and claim.value.relation == "=" and said.days):
            pinned |= ruling.rows
        is_a_set = is_a_set or claim.op != "row" or names_each
    if not (rows or pinned) and said.days and judged and isinstance(row := judged[0].claim, Row):
        # With a slip, it still speaks of the one row that its day or its amount picks.
        pinned = next((group for group in (judged[0].ruling.rows, ledger.sized(row.value)) if len(group) == 1), pinned)
    return rows or pinned, pinned, is_a_set and len(rows) > 1 and entry.reading.holds


def _claims(entry: Entry, context: Context, thresholds: Thresholds, cleared: Container[Sentence]) -> Iterator[Claim]:
    sentence, clause, judged = entry.sentence, entry.clause, entry.reading.judged

    def excused(claim: Claim) -> Claim:
        """The ledger cannot contradict what it would not hold. The profile and the subject are not the ledger."""
        claim.said = clause.rows
        if (
            claim.status == "contradicted"
            and getattr(claim.query, "op", "") not in OF_THE_CASE
            and _is_beyond(entry, context.ledger)
        ):
            claim.status = "unsupported"
        return claim

    yield from (excused(of_statement(sentence, _on_the_last_set(entry, item))) for item in judged)
    if any(item.statement.negated for item in judged):
        return
    spans = {remark.mention for remark in clause.remarks}
    for qualifier in clause.qualifiers:
        status, rows = judge_qualifier(entry, qualifier, context, sentence in cleared)
        if status != "confirmed" or not (qualifier.mention in spans or qualifier.slot in IMPLIED):
            spans.discard(qualifier.mention)  # a period that picks the wrong rows is one fault
            yield excused(of_qualifier(sentence, qualifier, status, rows))
    for remark in clause.remarks:
        claim = remark.readings[0]
        if remark.mention in spans:
            item = _judge_remark(entry, remark, context, thresholds)
            if item.ruling.holds or not isinstance(claim, Flag) or claim.firm:
                yield excused(of_statement(sentence, item))


def _on_the_last_set(entry: Entry, item: Judged) -> Judged:
    """`Each was under $10,000` may be true of the whole ledger, yet its rows are those just spoken of."""
    _, claim, ruling = item
    if isinstance(claim, Every) and claim.value.is_bound and ruling.holds and not any(claim.rows):
        last = entry.recent[0] if entry.recent else ruling.rows
        if len(last) > 1 and not last - ruling.rows and not item.statement.negated:
            return item._replace(ruling=ruling._replace(rows=last))
    return item


def _is_beyond(entry: Entry, ledger: Ledger) -> bool:
    """Whether a clause is about something that the ledger would not hold: an outside matter, or another time."""
    clause, rows = entry.clause, entry.clause.rows
    if clause.outside == "elsewhere":
        return True
    if rows.ids or any(item.ruling.holds and item.statement.mention.kind == "amount" for item in entry.reading.judged):
        return False
    names_its_rows = (rows.channels or rows.directions) and (rows.days or rows.periods or rows.parties or rows.places)
    if clause.outside and not entry.rows and not (names_its_rows and ledger.select(rows)):
        return True
    between_others = ledger.having("direction", "other") - ledger.internal
    if {party.role for party in rows.parties} >= {"sender", "receiver"} and not between_others:
        return bool(clause.figures)  # a transfer between two other parties
    years = {
        number.value for number in entry.sentence.numbers if number.kind == "number" and 1900 < number.value < 2100
    }
    if years and years.isdisjoint(day.year for day in ledger.all.days) and not any(day.day for day in rows.days):
        return True
    days = [day for day in (*rows.days, *(day for period in rows.periods for day in period)) if day and day.month]
    is_dated = bool(days) and (bool(clause.figures) or all(day.day for day in days))
    return is_dated and not any(ledger.having("day", day._replace(day=0)) for day in days)


def _judge_remark(entry: Entry, remark: Statement, context: Context, thresholds: Thresholds) -> Judged:
    """A period, a duration, a share or a red flag is said of the clause's own rows, or else of rows nearby."""
    ledger, clause, claim, own = context.ledger, entry.clause, remark.readings[0], entry.rows
    nearby = partial(_near_a_measure, entry, context)
    if isinstance(claim, Period):
        nearby = partial(_near_a_period, entry, context, claim)
    elif isinstance(claim, Flag):
        nearby = partial(_near_a_flag, entry, context, claim)
    elif isinstance(claim, Share) and not own and clause.inherits:
        own = ledger.select(clause.rows) & ledger.select(clause.inherits[0])
    elif isinstance(claim, Time):
        own = own or context.of(entry.sentence)
        if own and not claim.value.number and any(own.span[0] in rows.days for rows in context.before(entry)[:3]):
            return Judged(remark, claim, Ruling("confirmed", own, claim.value.number))  # the same day
    within = own if own and not isinstance(claim, Figure | Every) else ledger.all
    return judge_statement(remark, Setting(ledger, thresholds, nearby), within)


def _near_a_measure(entry: Entry, context: Context) -> list[Group]:
    ledger, reported = context.ledger, context.reported
    named = ledger.select(entry.clause.rows) if any(entry.clause.rows) else ledger.none
    in_months = any(number.of == "month" for number in entry.sentence.numbers)
    everything = ledger.all if in_months or not entry.rows else ledger.none
    return distinct([*context.around(entry), *reported.ways, named & reported, named, everything])


def _near_a_flag(entry: Entry, context: Context, flag: Flag) -> list[Group]:
    """Money may be passed on by rows that the draft does not report. A note may mean the rows of any channel."""
    if context.is_note or not context.reported:
        whole = context.ledger.all
        return distinct([*context.around(entry), whole, *whole.by("rail").values()])
    everything = context.ledger.all if flag.name == "passed on within days" else context.ledger.none
    smallest_first = sorted([context.of(entry.sentence), *entry.themes], key=len)  # they show it most plainly
    return distinct([*smallest_first, context.reported, everything])


def _near_a_period(entry: Entry, context: Context, period: Period) -> list[Group]:
    """A period is that of the clause's rows, or of a wider set that has them."""
    ledger, clause = context.ledger, entry.clause
    during = ledger.select(ALL.having("periods", period[:2]))
    own = ledger.group(clause.rows.ids) if clause.rows.ids else entry.rows
    own = own & during if len(clause.rows.periods) > 1 else own
    if (first := own or context.reported) and period.first.fits(first.span[0]) and period.last.fits(first.span[1]):
        return [first]
    sets = [context.reported, *context.lists(), context.story, *context.around(entry)]
    sets = [
        *(part for rows in sets for part in (rows, *rows.ways)),
        *(a | b for a, b in combinations(context.themes[-6:], 2)),
    ]
    kind = clause.rows.having("periods")
    if not own and (any(kind) or clause.partly or len(entry.sentence.dates) > 2 or not any(sets)):
        sets += [ledger.select(kind), ledger.select(kind) & during, ledger.select(kind) & during & context.reported]
    return distinct([own, *(rows for rows in (*sets, ledger.all) if not own - rows)])

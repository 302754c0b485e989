"""Tie a draft's clauses out against the ledger, so that every claim is confirmed, contradicted or unsupported.

The first pass reads each clause by what stands before it. The second gives those that failed the rest of the draft:
the list below a lead-in, and the rows that the draft reports.
"""

from collections.abc import Container, Iterator, Sequence
from functools import partial
from itertools import groupby

from reward.figures import Thresholds
from sarkit.prose.draft.claims import ALL, Clause, Figure, Flag, OfRows, Period, Query, Row
from sarkit.prose.draft.mentions import Mention, Sentence
from sarkit.prose.ledger.context import Context, Entry, distinct
from sarkit.prose.ledger.doubts import OF_THE_CASE, weigh
from sarkit.prose.ledger.index import Group, Ledger
from sarkit.prose.ledger.outcomes import Claim, of_qualifier, of_statement
from sarkit.prose.ledger.qualifiers import judge_qualifier
from sarkit.prose.ledger.readings import Setting, blame, judge_statement, settle

IMPLIED = ("directions", "channels", "accounts")  # slots that give a claim only where they are not true


def tie_out(
    clauses: Sequence[tuple[Sentence, Clause]], context: Context, thresholds: Thresholds, cleared: Container[Sentence]
) -> list[Claim]:
    """Every claim. `cleared` has the sentences that set their rows aside."""
    ledger, entries, claims = context.ledger, [], []

    def read(entry: Entry, last_try: bool) -> None:
        if (clause := entry.clause).figures:
            nearby, scopes = partial(context.around, entry), partial(context.scopes, entry, last_try)
            setting = Setting(ledger, thresholds, nearby, scopes, entry.accounts)
            entry.reading = settle(clause, setting)
            if last_try and not entry.reading.holds and not any(statement.negated for statement in clause.figures):
                entry.reading = blame(clause, setting, entry.reading)
        entry.rows, pinned, is_a_set = _rows_spoken_of(entry, ledger)
        context.note(entry, pinned, is_a_set, entry.sentence in cleared)

    for sentence, clause in clauses:
        entries.append(context.enter(sentence, clause))
        read(entries[-1], last_try=False)
    for entry in [entry for entry in entries if not entry.reading.holds or entry.reading.view.guessed]:
        read(entry, last_try=True)
    for _, stretch in groupby(entries, lambda entry: (entry.sentence, entry.clause.start)):
        found = [(entry, claim) for entry in stretch for claim in _claims(entry, context, thresholds, cleared)]
        for entry, claim in found:
            view, said = entry.reading.view, claim.query.rows if isinstance(claim.query, OfRows) else entry.clause.rows
            claim.said = said.joined([view.given])
            claim.among = view.among or "rows that it does not name" * view.guessed
            is_of_rows = claim.op not in ("profile", *OF_THE_CASE)
            if claim.status == "contradicted" and is_of_rows and _is_beyond(entry, ledger):
                claim.status = "unsupported"
        weigh(found)
        claims += [claim for _, claim in found]
    return _one_for_each_mention(claims)


def _one_for_each_mention(claims: list[Claim]) -> list[Claim]:
    """Words that were read in two ways, and have no tick in one, keep the gravest claim alone."""
    gravest: dict[tuple[Sentence, Mention], Claim] = {}
    for claim in sorted(claims, key=lambda claim: (claim.holds, claim.status != "contradicted", not claim.certain)):
        if claim.status != "confirmed":
            gravest.setdefault((claim.sentence, claim.mention), claim)
    return [c for c in claims if (other := gravest.get((c.sentence, c.mention), c)) is c or other.holds]


def _rows_spoken_of(entry: Entry, ledger: Ledger) -> tuple[Group, Group, bool]:
    """A clause's rows, those of them that it gives one by one, and whether it speaks of them as a set."""
    said, judged = entry.clause.rows, [item for item in entry.reading.judged if not item.statement.negated]
    rows, pinned, is_a_set = ledger.none, ledger.group(said.ids), False
    for _, claim, ruling in judged:
        if not (ruling.holds and isinstance(claim, OfRows)):
            continue
        is_an_extreme = claim.op in ("min", "max") and len(judged) == 1
        if is_an_extreme or (claim.value.is_bound and claim.op not in ("sum", "every")):
            continue  # "two of them" and "the largest was" do not say which rows
        rows |= ruling.rows
        names_each = len(ruling.rows) <= max(1, len(said.days), len(said.ids))
        if (claim.op == "row" and names_each) or (claim.op == "every" and claim.value.relation == "=" and said.days):
            pinned |= ruling.rows
        is_a_set = is_a_set or claim.op != "row" or names_each
    if not (rows or pinned) and said.days and judged and isinstance(row := judged[0].claim, Row):
        # With a slip, it still speaks of the one row that its day or its amount picks.
        pinned = next((group for group in (judged[0].ruling.rows, ledger.sized(row.value)) if len(group) == 1), pinned)
    return rows or pinned, pinned, is_a_set and len(rows) > 1


def _claims(entry: Entry, context: Context, thresholds: Thresholds, cleared: Container[Sentence]) -> Iterator[Claim]:
    sentence, clause, judged = entry.sentence, entry.clause, entry.reading.judged
    yield from (of_statement(sentence, item) for item in judged)
    if any(item.statement.negated for item in judged):
        return
    spans = {remark.mention for remark in clause.remarks}
    is_reversed = False
    for qualifier in clause.qualifiers:
        claim = of_qualifier(sentence, qualifier, *judge_qualifier(entry, qualifier, context, sentence in cleared))
        is_implied = claim.holds and (qualifier.mention in spans or qualifier.slot in IMPLIED)
        if not (is_implied or (is_reversed and qualifier.slot == "directions")):  # a reversed flow is one fault
            spans.discard(qualifier.mention)  # and so is a period that picks the wrong rows
            is_reversed |= claim.kind == "direction"
            yield claim
    for remark in (remark for remark in clause.remarks if remark.mention in spans):
        query = remark.readings[0]
        setting = Setting(context.ledger, thresholds, partial(_nearby, entry, context, query))
        item = judge_statement(remark, setting, None if isinstance(query, Figure) else entry.rows or None)
        if item.ruling.holds or not isinstance(query, Flag) or query.firm:
            yield of_statement(sentence, item)


def _is_beyond(entry: Entry, ledger: Ledger) -> bool:
    """Whether a clause is about something that the ledger would not hold: an outside matter, or another time."""
    clause, rows = entry.clause, entry.clause.rows
    if clause.outside == "elsewhere":
        return True
    if rows.ids or any(item.ruling.holds and item.statement.mention.kind == "amount" for item in entry.reading.judged):
        return False
    if clause.outside and not (entry.rows or ((rows.days or rows.parties) and ledger.select(rows))):
        return True
    if {party.role for party in rows.parties} >= {"sender", "receiver"}:  # a transfer between two other parties
        return not ledger.having("direction", "other") - ledger.internal
    days = [day for day in (*rows.days, *(day for period in rows.periods for day in period)) if day and day.month]
    is_dated = bool(days) and (bool(clause.figures) or all(day.day for day in days))
    return is_dated and not any(ledger.having("day", day._replace(day=0)) for day in days)


def _nearby(entry: Entry, context: Context, claim: Query) -> list[Group]:
    """The sets that a period, a duration, a share or a red flag may be said of, likeliest first."""
    ledger, said, reported = context.ledger, entry.clause.rows, context.reported
    if isinstance(claim, Flag):
        if context.is_note or not reported:  # a note may mean the rows of any channel
            return distinct([*context.around(entry), ledger.all, *ledger.all.by("rail").values()])
        unreported = ledger.all if claim.name == "passed on within days" else ledger.none
        return distinct([*sorted([context.of(entry.sentence), *entry.themes], key=len), reported, unreported])
    if not isinstance(claim, Period):
        named = ledger.select(said) if any(said) else ledger.none
        return distinct([*context.around(entry), named & reported, named, ledger.none if entry.rows else ledger.all])
    during, kind = ledger.select(ALL.having("periods", claim[:2])), ledger.select(said.having("periods"))
    own = ledger.group(said.ids) or (entry.rows & during if len(said.periods) > 1 else entry.rows)
    sets = [part for rows in (reported, context.story, *context.around(entry)) for part in (rows, *rows.ways)]
    if not own and (kind != ledger.all or len(entry.sentence.dates) > 2 or not any(sets)):
        sets += [kind, kind & during, kind & during & reported]
    return distinct([own, *(rows for rows in (*sets, ledger.all) if not own - rows)])

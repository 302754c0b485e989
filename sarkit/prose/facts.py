"""What checking a draft found: its claims, and which rows it states and reports. No label is needed."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property

from reward.figures import Thresholds
from sarkit.prose.draft import Draft
from sarkit.prose.draft.claims import Clause, Every, Figure, Row, Time
from sarkit.prose.draft.mentions import Date, Day, Sentence
from sarkit.prose.draft.reader import read_clauses
from sarkit.prose.ledger import Group, Ledger
from sarkit.prose.ledger.context import Context
from sarkit.prose.ledger.outcomes import Claim
from sarkit.prose.ledger.tieout import tie_out
from sarkit.prose.ledger.values import is_exact


@dataclass
class Facts:
    """The sets hold transaction ids. A negated statement adds to none of them."""

    claims: list[Claim] = field(default_factory=list)
    amounts: set[str] = field(default_factory=set)  # amount stated correctly
    dates: set[str] = field(default_factory=set)  # date stated correctly
    supported: set[str] = field(default_factory=set)  # cited by an anchor that has a true figure beside it
    anchored: set[str] = field(default_factory=set)
    reported: set[str] = field(default_factory=set)  # cited or stated, and not as innocent
    periods: list[tuple[Sentence, tuple[Day, Day]]] = field(default_factory=list)
    days: list[tuple[Sentence, Day]] = field(default_factory=list)

    @cached_property
    def _false(self) -> list[Claim]:
        found: dict[Hashable, Claim] = {}
        for claim in sorted(self.claims, key=lambda claim: not claim.certain):
            if not claim.holds:
                found.setdefault((claim.status, claim.identity), claim)
        return list(found.values())

    def false(self, *kinds: str) -> list[Claim]:
        """The distinct claims that are contradicted or unsupported, of some kinds or of all."""
        return [claim for claim in self._false if not kinds or claim.kind in kinds]

    def confirmed(self, *kinds: str) -> list[Claim]:
        """The claims that are true as they were read, and so may earn credit."""
        return [c for c in self.claims if c.holds and not c.negated and (not kinds or c.kind in kinds)]


def check_facts(draft: Draft, ledger: Ledger, thresholds: Thresholds) -> Facts:
    clauses = read_clauses(draft.sentences, ledger.vocabulary, _is_day_first(draft, ledger))
    context = Context(ledger, is_note=draft.decision == "clear")
    claims = tie_out(clauses, context, thresholds, draft.cleared)
    facts = Facts(claims, reported=set(context.reported.ids))
    facts.claims.sort(key=lambda claim: (draft.order[claim.sentence], claim.mention.start))
    facts.anchored = {id_ for _, anchor in draft.anchors for id_ in anchor.ids}
    by_sentence: dict[Sentence, list[Claim]] = {}
    for claim in facts.confirmed("amount", "total", "date", "duration"):
        by_sentence.setdefault(claim.sentence, []).append(claim)
    heading: list[Day] = []  # a day that heads a list
    for sentence, claims in by_sentence.items():
        cited = context.of(sentence) & context.cited
        dates = [c.mention for c in claims if c.query is None and isinstance(c.mention, Date) and not c.mention.until]
        stated = [day for date in dates for day in date.readings if day.day]
        _credit(facts, sentence, claims, cited, stated if sentence.dates or not sentence.passage.item else heading)
        if sentence.dates:
            heading = [] if cited else stated
    _note_dates(facts, clauses, ledger)
    return facts


def _is_day_first(draft: Draft, ledger: Ledger) -> bool:
    """A draft writes all its dates one way. `25/03` shows which; otherwise, whichever fits more of the ledger."""
    votes = 0
    for sentence in draft.sentences:
        for date in sentence.dates:
            written = sentence.quote(date)
            if len(date.readings) == 2:
                month_first, day_first = (bool(ledger.having("day", day)) for day in date.readings)
                if month_first != day_first:
                    votes += 1 if day_first else -1
            elif written[:1].isdigit() and written[2:3] in ("/", ".", "-") and date.readings[0].day > 12:
                votes += 2 if int(written[:2]) > 12 else -2
    return votes > 0


def _credit(facts: Facts, sentence: Sentence, claims: list[Claim], cited: Group, days: list[Day]) -> None:
    """What one sentence states of the rows that it cites one by one."""
    anchors = {id_ for anchor in sentence.anchors for id_ in anchor.ids}
    for claim in claims:
        query, stated = claim.query, claim.rows & cited
        if isinstance(query, Row | Every) or (isinstance(query, Figure) and query.op == "sum" and len(claim.rows) == 1):
            exact = {t.id for t in stated.transactions if is_exact(query.value, t.amount)}
            facts.amounts |= exact
            facts.supported |= exact & anchors
        elif isinstance(query, Figure) and query.op == "sum":
            facts.supported |= claim.rows.ids & anchors
        elif isinstance(query, Time) and query.op == "lag" and len(stated) == 1:
            facts.dates |= stated.ids
    dated = {t.id for t in cited.transactions if any(day.fits(t.date) for day in days)}
    facts.dates |= dated
    facts.supported |= dated & anchors


def _note_dates(facts: Facts, clauses: list[tuple[Sentence, Clause]], ledger: Ledger) -> None:
    for sentence, clause in clauses:
        for _, slot, item in clause.qualifiers:
            if slot == "periods" and None not in item and item[0].day:
                facts.periods.append((sentence, item))
            if slot in ("periods", "days"):
                days = item if slot == "periods" else [item]
                facts.days += [(sentence, day) for day in days if day and day.day and ledger.having("day", day)]

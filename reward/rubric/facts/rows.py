"""The first pass through a draft: what it says of single transactions."""

import datetime as dt
import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from itertools import pairwise

from reward.draft import Draft
from reward.draft.mentions import Amount, Anchor, Date, Day, Mention, Sentence, Term
from reward.draft.numerals import spelled
from reward.draft.stance import clears
from reward.money import show
from reward.rubric.facts.binding import Unit, amount_units, anchored_units, holding, in_reach
from reward.rubric.facts.claims import Claim, Facts
from reward.rubric.facts.figures import any_true, in_currency
from reward.rubric.facts.flows import contradictions
from reward.rubric.facts.ledger import SMALL, Group, Ledger
from reward.rubric.facts.scopes import Scopes, is_total

# "$9,500 or $9,800"
EITHER = re.compile(r",? ?(?:or(?: (?:perhaps|possibly|maybe|else))?|possibly|perhaps|/|或者?) ?(?:on )?")
RELATIVE_DAY = re.compile(
    r"\b(?:(next|following) (?:business )?(?:day|morning)|(a|one|two|three|four|five|six|\d) days? (?:later|after))"
    r"|(次日|翌日|第二天)"
)
SAME_AMOUNT = re.compile(r"(?:same|identical|equal) (?:amount|sum)|同样金额|等额")
SAME_DAY = re.compile(r"(?:same|that) (?:day|date|afternoon|evening)|[当同][日天]")
LOOSE_DATE = re.compile(r"(?:\b(?:by|before|after|since|until|from|starting|beginning|as of|than)\s|截至)$")
CLEARS_THE_LAST = re.compile(r"(?:these|those|this|they|both|it|neither|none|all)\b|以上|上述|均|该")


class RowReader:
    """Holds what has been settled so far, for the second pass to build on."""

    def __init__(self, draft: Draft, ledger: Ledger, thresholds: Mapping[str, Sequence[Decimal]]) -> None:
        self.sentences = draft.sentences
        self.ledger = ledger
        self.facts = Facts()
        self.scopes = Scopes(ledger, [ledger.all], thresholds, self.reading)
        self.settled: set[Mention] = set()
        self.doubtful: dict[Mention, Group] = {}  # amounts that do not fit their anchor, unless they are derived
        self.about: dict[Sentence, list[str]] = {}
        self.lists: dict[Sentence, list[Group]] = {}  # "[T002, T005]"
        self.last_amount: Decimal | None = None
        self.last_day: tuple[int, Day] | None = None  # with the line that it reaches to
        both = [date.readings for s in draft.sentences for date in s.dates if len(date.readings) == 2]
        days = ledger.all.by("day")
        self.day_first = sum((second in days) - (first in days) for first, second in both) > 0

    def reading(self, date: Date) -> Day:
        """The ledger settles whether a draft writes the day or the month first, once for the whole draft."""
        return date.readings[-1 if self.day_first else 0]

    def say(
        self, kind: str, sentence: Sentence, mention: Mention, detail: str = "", group: Group | None = None
    ) -> None:
        self.settled.add(mention)
        about = tuple(t.id for t in group.transactions[:SMALL]) if group and detail else ()
        self.facts.claims.append(Claim(kind, sentence, mention, detail, about))

    def read_transactions(self) -> None:
        for sentence in self.sentences:
            if sentence.anchors or sentence.amounts or sentence.dates:
                self.about[sentence] = []
                self._read_sentence(sentence)
        lead_in = None  # "The rest is routine:" above a list
        for sentence, following in zip(self.sentences, [*self.sentences[1:], None], strict=False):
            ids = self.about.get(sentence)
            if ids and not self._cleared(sentence, lead_in, following):
                self.facts.reported.update(ids)
            if not sentence.passage.item:
                lead_in = None if ids else sentence

    def _cleared(self, sentence: Sentence, lead_in: Sentence | None, following: Sentence | None) -> bool:
        if clears(sentence):
            return True
        if (
            lead_in
            and (sentence.passage.item or lead_in.passage.title)
            and len(lead_in.low) < 200
            and lead_in.low[-1] != "."
            and clears(lead_in)
        ):
            return True
        if not following or following.passage.line != sentence.passage.line or self.about.get(following):
            return False
        return bool(CLEARS_THE_LAST.match(following.low) or len(following.words) < 6) and clears(following)

    def _read_sentence(self, sentence: Sentence) -> None:
        for anchor in sentence.anchors:
            self.facts.anchored.update(anchor.ids)
            self.about[sentence] += anchor.ids
            self.say("anchor", sentence, anchor, "" if anchor.ids else "the ledger has no such transaction")
        claimed: set[Mention] = set()
        for unit in anchored_units(sentence, self.ledger, self.reading) if sentence.anchors else ():
            if len(unit.group) > 1:
                self.lists.setdefault(sentence, []).append(unit.group)
            if unit.group:
                claimed.update(self._read_anchored(sentence, unit))
        free = [
            a
            for a in sentence.amounts
            if a not in self.settled and a not in self.doubtful and self._is_a_row(sentence, a)
        ]
        if free:
            others = [m for m in (*sentence.dates, *sentence.terms) if m not in claimed and m not in self.settled]
            for unit in amount_units(sentence, free, others, self.ledger, self.reading):
                self._read_unanchored(sentence, unit)
        if days := [date for date in sentence.dates if not date.weak and not date.ranged and self.reading(date).day]:
            self.last_day = (
                len(self.sentences) if not self.about[sentence] and sentence.low[-1] != "." else sentence.passage.line,
                self.reading(days[-1]),
            )

    def _is_a_row(self, sentence: Sentence, amount: Amount) -> bool:
        if amount.hedge or amount.ranged or not holding(self.ledger.all, amount):
            return False
        return not is_total(sentence, amount) and not self.scopes.is_context(sentence, amount, 25)

    def _read_anchored(self, sentence: Sentence, unit: Unit) -> list[Mention]:
        """Returns the terms that it has accounted for."""
        group = unit.group
        amounts = [m for m in unit.mentions if isinstance(m, Amount)]
        hedged = self._hedges(sentence, amounts, group)
        true: list[Mention] = []
        stated: list[Group] = []
        for amount in amounts:
            if amount in self.settled:
                continue
            found = holding(group, amount)
            if found and not (amount.hedge and self.scopes.is_context(sentence, amount, 25)):
                true.append(amount)
                if self._currency_fits(sentence, amount, found) and not hedged:
                    stated.append(found)
            elif len(group) > 1 and any_true(amount, group.totals):
                true.append(amount)
                self.facts.supported.update(t.id for t in group.transactions)
        if not true:
            self.doubtful.update(dict.fromkeys((a for a in amounts if a not in self.settled), group))
        rows = [t for found in stated for t in found.transactions]
        if len(stated) > 1 and len(amounts) > len(group) + 2:
            rows = rows[: len(group)]
        if self._out_of_order(sentence, unit, true):
            rows = []
        if not amounts and SAME_AMOUNT.search(sentence.low):
            rows = [t for t in group.transactions[:SMALL] if t.amount == self.last_amount]
        self.last_amount = rows[-1].amount if rows else None
        self.facts.amounts.update(t.id for t in rows)
        dated = self._read_dates(sentence, unit, [*unit.pivots, *true])
        if len(group) > 1 and len(true) > 1:
            dated = self._pair_up(sentence, unit, true, dated)
        self.facts.dates.update(dated)
        self.facts.supported.update(dated, (t.id for t in rows))
        return self._read_flows(sentence, unit, [*unit.pivots, *true])

    def _read_unanchored(self, sentence: Sentence, unit: Unit) -> None:
        fits = [
            self._currency_fits(sentence, a, holding(unit.group, a) or unit.group)
            for a in unit.pivots
            if isinstance(a, Amount)
        ]
        unit.mentions = [m for m in unit.mentions if self._near(sentence, m, unit)]
        dated = self._read_dates(sentence, unit, unit.pivots)
        if all(fits):
            rows = dated or [
                t.id for t in unit.group.transactions[: len(unit.pivots)] if len(unit.group) == len(unit.pivots)
            ]
            self.facts.amounts.update(rows)
        self.facts.dates.update(dated)
        self.about[sentence] += dated
        self._read_flows(sentence, unit, unit.pivots)

    def _near(self, sentence: Sentence, mention: Mention, unit: Unit) -> bool:
        """Without an anchor, a date in another clause is held against an amount only if it is that amount's date."""
        if not isinstance(mention, Date) or self.reading(mention) in unit.group.by("day"):
            return True
        return in_reach(sentence, mention, unit.pivots)

    def _currency_fits(self, sentence: Sentence, amount: Amount, found: Group) -> bool:
        fits = any(in_currency(amount, currency) for currency in found.sums)
        first = found.transactions[0]
        detail = "" if fits else f"{first.id} is {show(first.amount, first.currency)}"
        self.say("amount" if fits else "currency", sentence, amount, detail, found)
        return fits

    def _hedges(self, sentence: Sentence, mentions: Sequence[Amount | Date], group: Group | None) -> bool:
        """`$9,500 or $9,800` for one transaction is as wrong as the wrong one alone."""
        hedged = False
        for first, second in pairwise(mentions if not group or len(group) == 1 else ()):
            if not EITHER.fullmatch(sentence.low, first.end, second.start):
                continue
            wrong: Mention
            if isinstance(first, Amount) and isinstance(second, Amount):
                if first.value == second.value or second.hedge or (not group and not is_total(sentence, first)):
                    continue
                kind, wrong = ("amount", second if holding(group, first) else first) if group else ("total", second)
            else:
                assert isinstance(first, Date) and group
                kind, wrong = "date", second if self.reading(first) in group.by("day") else first
            self.say(kind, sentence, wrong, "two values are offered for one fact", group)
            hedged = True
        return hedged

    def _out_of_order(self, sentence: Sentence, unit: Unit, amounts: list[Mention]) -> bool:
        ids = [id_ for anchor in unit.pivots if isinstance(anchor, Anchor) for id_ in anchor.ids]
        if len(ids) == len(amounts) > 1 and "respectively" in sentence.low:
            for id_, amount in zip(ids, amounts, strict=True):
                if (
                    isinstance(amount, Amount)
                    and not holding(self.ledger.group([id_]), amount)
                    and holding(unit.group, amount)
                ):
                    row = self.ledger.by_id[id_]
                    self.say(
                        "amount",
                        sentence,
                        amount,
                        f"{id_} is {show(row.amount, row.currency)}",
                        self.ledger.group([id_]),
                    )
                    return True
        return False

    def _pair_up(self, sentence: Sentence, unit: Unit, amounts: list[Mention], dated: list[str]) -> list[str]:
        """`$9,500 on March 2 and $9,800 on March 3 [T002, T003]`: each date must also fit its own amount."""
        rows = [a for a in amounts if isinstance(a, Amount) and holding(unit.group, a)]
        dates = [
            m for m in unit.mentions if isinstance(m, Date) and not m.ranged and self.reading(m) in unit.group.by("day")
        ]
        parts = amount_units(sentence, rows, dates, self.ledger, self.reading)
        for part in parts if len(parts) == len(dates) > 1 else ():
            if part.mentions and not any(self.reading(d) in part.group.by("day") for d in dates if d in part.mentions):
                first = part.group.transactions[0]
                self.say("date", sentence, part.mentions[0], f"{first.id} is dated {first.date}", part.group)
                dated = [id_ for id_ in dated if id_ != first.id]
        return dated

    def _read_dates(self, sentence: Sentence, unit: Unit, cores: Sequence[Mention]) -> list[str]:
        """The ids whose date the unit states correctly."""
        group, days = unit.group, unit.group.by("day")
        dates = [m for m in unit.mentions if isinstance(m, Date) and self.reading(m).day]
        if self._hedges(sentence, dates, group):
            return []
        true = [date for date in dates if self.reading(date) in days]
        for date in true:
            if not date.ranged:
                self.say("date", sentence, date, "", days[self.reading(date)])
        wrong = [d for d in dates if d not in true and not (d.weak or d.ranged or self._is_loose(sentence, d))]
        if len(group) == 1 and true:
            wrong = []  # a further date speaks of something else, and is checked on its own
        for date in wrong:
            if not true or in_reach(sentence, date, cores) or len(true) < len(group):
                listed = ", ".join(f"{t.id} is dated {t.date}" for t in group.transactions[:4])
                self.say("date", sentence, date, listed, group)
        if len(true) > len(group) + 1 or (len(group) == 1 and len(dates) > 3):
            return []  # a spray of dates states none
        found = [days[self.reading(date)] for date in true if not date.ranged or len(group) <= 2]
        if not found and not wrong and (implied := self._implied_day(sentence, unit)):
            found = [implied]
        return [t.id for part in found for t in part.transactions[:SMALL]]

    def _is_loose(self, sentence: Sentence, date: Date) -> bool:
        return bool(LOOSE_DATE.search(sentence.before(date, 12))) or self.reading(date) in self.ledger.quoted_days

    def _implied_day(self, sentence: Sentence, unit: Unit) -> Group | None:
        """A date that carries over from earlier words, perhaps moved on: `the next day`. It can only earn credit."""
        days = [(d.start, self.reading(d)) for d in sentence.dates if not d.ranged and self.reading(d).day]
        carried = [day for start, day in days if start < unit.pivots[0].start][-1:] or [day for _, day in days[:1]]
        relative = RELATIVE_DAY.search(sentence.low)
        if self.last_day and (relative or SAME_DAY.search(sentence.low) or self.last_day[0] >= sentence.passage.line):
            carried.append(self.last_day[1])
        shifts = [0] if days or not relative else []
        if relative:
            shifts.append(int(spelled(relative[2])) if relative[2] not in (None, "a") else 1)
        rows = [t for t in unit.group.transactions[:SMALL] if t.date.year > 1]
        return unit.group.subset(
            t for t in rows if any(day.fits(t.date - dt.timedelta(n)) for day in carried for n in shifts)
        )

    def _read_flows(self, sentence: Sentence, unit: Unit, cores: Sequence[Mention]) -> list[Mention]:
        terms = [m for m in unit.mentions if isinstance(m, Term)]
        for kind, term, detail in contradictions(sentence, unit.group, terms, cores, self.ledger) if terms else ():
            self.say(kind, sentence, term, detail, unit.group)
        return [term for term in terms if len(sentence.amounts) > 1 and in_reach(sentence, term, cores)]

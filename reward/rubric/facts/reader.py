"""Go through a draft twice: first the claims about single transactions, then totals, counts and periods."""

import calendar
import datetime as dt
import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from itertools import pairwise

from reward.draft import Draft
from reward.draft.mentions import Amount, Anchor, Count, Date, Day, Mention, Sentence, Term
from reward.draft.numerals import spelled
from reward.draft.stance import clears
from reward.money import show
from reward.rubric.facts.binding import Unit, amount_units, anchored_units, holding, in_reach
from reward.rubric.facts.claims import Claim, Facts
from reward.rubric.facts.figures import any_true, describes, in_currency
from reward.rubric.facts.flows import WAYS, claimed_way, contradictions
from reward.rubric.facts.ledger import SMALL, Group, Ledger
from reward.rubric.facts.scopes import NAMES_A_THRESHOLD, Scopes, is_total, within
from reward.rubric.facts.subject import subject_claims

EITHER = re.compile(
    r",? ?(?:or(?: (?:perhaps|possibly|maybe|else))?|possibly|perhaps|/|或者?) ?(?:on )?"
)  # "$9,500 or $9,800"
RELATIVE_DAY = re.compile(
    r"\b(?:(next|following) (?:business )?(?:day|morning)|(a|one|two|three|four|five|six|\d) days? (?:later|after))|(次日|翌日|第二天)"
)
SAME_DAY = re.compile(r"(?:same|that) (?:day|date|afternoon|evening)|[当同][日天]")
COUNT_MOVED = re.compile(r" (?:moved|moving|came to|brought in|bringing in) ")
COUNT_TO_TOTAL = re.compile(r"(?:(?!\b(?:and|of which|including|with the)\b)[^;.:])*")
# Dates that no ledger holds: of the report itself, and of the window that was examined.
REPORT_DATE = re.compile(
    r"(?:report date|date of (?:this )?(?:report|review|draft)|date prepared|prepared|drafted|filing date|deadline|due|as of"
    r"|报告日期|填报日期)(?: on| by)?[\s:|]*$"
)
WINDOW = re.compile(r"review|statement|look-?back|examin|ledger|monitor|审查|核查|回溯")
LOOSE_DATE = re.compile(r"(?:\b(?:by|before|after|since|until|from|starting|beginning|as of|than)\s|截至)$")
CLEARS_THE_LAST = re.compile(r"(?:these|those|this|they|both|it|neither|none|all)\b|以上|上述|均|该")


def check_facts(
    draft: Draft, ledger: Ledger, thresholds: Mapping[str, Sequence[Decimal]], evidence: Group | None = None
) -> Facts:
    """`evidence` only adds one more set that a total or count may speak of."""
    reader = _Reader(draft, ledger, thresholds)
    reader.read_transactions()
    reader.read_the_rest(evidence)
    judged = {claim.mention for claim in reader.facts.claims if claim.detail}
    reader.facts.claims += [
        claim for claim in subject_claims(draft, ledger.case.subject) if claim.mention not in judged
    ]
    return reader.facts


class _Reader:
    def __init__(self, draft: Draft, ledger: Ledger, thresholds: Mapping[str, Sequence[Decimal]]) -> None:
        self.sentences = draft.sentences
        self.ledger = ledger
        self.facts = Facts()
        self.scopes = Scopes(ledger, [ledger.all], thresholds, self.reading)
        self.settled: set[Mention] = set()
        self.doubtful: dict[Mention, Group] = {}  # amounts that do not fit their anchor, unless they are derived
        self.about: dict[Sentence, list[str]] = {}
        self.lists: dict[Sentence, list[Group]] = {}  # "[T002, T005]"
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

    # ---- Single transactions ----

    def read_transactions(self) -> None:
        for sentence in self.sentences:
            if sentence.anchors or sentence.amounts or sentence.dates:
                self.about[sentence] = []
                self._read_sentence(sentence)
        lead_in = None  # "The rest is routine:" above a list
        for sentence, following in pairwise([*self.sentences, None]):
            assert sentence
            ids = self.about.get(sentence)
            if ids and not self._cleared(sentence, lead_in, following):
                for id_ in ids:
                    self.facts.reported.setdefault(id_, sentence)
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
        return bool(CLEARS_THE_LAST.match(following.low)) and clears(following)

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
                first = group.transactions[0]
                listed = ", ".join(f"{t.id} is dated {t.date}" for t in group.transactions[:4]) or first.id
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

    # ---- Totals, counts and periods ----

    def read_the_rest(self, evidence: Group | None) -> None:
        ledger, facts = self.ledger, self.facts
        cited = [id_ for ids in self.about.values() for id_ in ids]
        reported = ledger.group([*facts.reported]) if facts.reported else ledger.group([*sorted(facts.amounts)])
        bases = [evidence, reported, ledger.group(cited) if len(set(cited)) > len(reported) else None, ledger.all]
        if main := evidence or reported:
            chosen = {t.id for t in main.transactions}
            bases.insert(-1, ledger.all.subset(t for t in ledger.all.transactions if t.id not in chosen))
        self.scopes.bases = [base for base in bases if base]
        self.main = main or ledger.all
        neighbours = None
        for sentence in self.sentences:
            amounts = [amount for amount in sentence.amounts if amount not in self.settled]
            if amounts or sentence.counts:
                own, neighbours = self.about.get(sentence), neighbours or self._neighbours()
                local = [
                    *self.lists.get(sentence, ())[:SMALL],
                    *([ledger.group(own)] if own else []),
                    *neighbours.get(sentence, ()),
                ]
                self._hedges(sentence, amounts, None)
                for count in sentence.counts:
                    self._read_count(sentence, count, local)
                for amount in amounts:
                    if amount not in self.settled:
                        self._read_amount(sentence, amount, local)
            for date in sentence.dates:
                self._read_date(sentence, date)

    def _neighbours(self) -> dict[Sentence, list[Group]]:
        """What is cited in a sentence's paragraph, and in the lists just above and below it."""
        runs: list[tuple[list[Sentence], list[str]]] = []
        for previous, sentence in pairwise([None, *self.sentences]):
            assert sentence
            here, there = sentence.passage, previous.passage if previous else None
            listing = there and here.item and there.item and bool(self.about.get(sentence)) == bool(runs[-1][1])
            if not (there and (here.line == there.line or listing)):
                runs.append(([], []))
            runs[-1][0].append(sentence)
            runs[-1][1].extend(self.about.get(sentence, ()))
        groups = [self.ledger.group(ids) if ids else None for _, ids in runs]
        return {
            sentence: [group for group in groups[max(0, index - 1) : index + 2] if group and len(group) > 1]
            for index, (sentences, _) in enumerate(runs)
            for sentence in sentences
        }

    def _read_count(self, sentence: Sentence, count: Count, local: list[Group]) -> None:
        total = next((amount for amount in sentence.amounts if self._counts(sentence, count, amount)), None)
        if total and any_true(total, self.scopes.sums_of(sentence, count, local)):
            return self.say("count", sentence, count)
        if total and not total.hedge and not count.partial and any_true(total, self.main.totals):
            return self.say(
                "count", sentence, count, f"{sentence.quote(total)} is not the total of {count.value} transactions"
            )
        if self.scopes.count_is_true(sentence, count, local):
            return self.say("count", sentence, count)
        likeliest = next(self.scopes.counted(sentence, count, ()), self.main)
        size = (
            len(likeliest)
            if count.of == "transactions"
            else len(likeliest.by("place"))
            if count.of == "places"
            else None
        )
        size = len(likeliest.by("party").keys() - {None, self.ledger.account}) if size is None else size
        return self.say("count", sentence, count, f"the ledger has {size}")

    def _read_amount(self, sentence: Sentence, amount: Amount, local: list[Group]) -> None:
        scopes, anchor = self.scopes, self.doubtful.get(amount)
        total = is_total(sentence, amount)
        if amount.weak and (1900 <= amount.value <= 2100 or not (anchor or total) or amount.value < 100):
            return None
        if anchor and not total:
            if self._fits_anchor(sentence, amount, anchor, local):
                return self.say("amount", sentence, amount)
            first = anchor.transactions[0]
            if len(anchor) > 1 and amount.value > max(t.amount for t in anchor.transactions):
                return self._wrong_total(sentence, amount, anchor)
            detail = "; ".join(f"{t.id} is {show(t.amount, t.currency)}" for t in anchor.transactions[:4]) or first.id
            return self.say("amount", sentence, amount, detail, anchor)
        count = next((c for c in reversed(sentence.counts) if self._counts(sentence, c, amount)), None)
        if count and any_true(amount, scopes.sums_of(sentence, count, local)):
            return self.say("total", sentence, amount)
        if (
            count
            and not amount.hedge
            and not any_true(amount, self.main.totals)
            and not scopes.is_context(sentence, amount, 25)
        ):
            if meant := next((g for g in scopes.counted(sentence, count, local) if len(g) == count.value), None):
                return self._wrong_total(sentence, amount, meant)
        if not total and amount.hedge != "about" and scopes.is_context(sentence, amount, 40):
            return self.say("amount", sentence, amount)
        if self._read_sum(sentence, amount, local):
            return None
        is_row = any_true(amount, self.ledger.all.near(amount.value)) and (
            not total or (anchor and holding(anchor, amount))
        )
        if not total and scopes.is_run(amount):
            return self.say("total", sentence, amount)
        if (
            is_row
            or scopes.is_context(sentence, amount, 30 if total else 200)
            or scopes.is_derived(sentence, amount, local)
        ):
            return self.say("amount", sentence, amount)
        if total or any(describes(amount, value) for value, _ in self.main.totals):
            return self._wrong_total(sentence, amount, anchor if anchor and len(anchor) > 1 else self.main)
        if NAMES_A_THRESHOLD.match(sentence.low, amount.end):
            return self.say(
                "amount", sentence, amount, "no such reporting threshold is listed; see the rubric's thresholds"
            )
        nearest = min(self.ledger.all.near(amount.value), key=lambda figure: abs(figure[0] - amount.value))
        return self.say(
            "amount",
            sentence,
            amount,
            f"no transaction, total or profile figure matches; the nearest amount is {show(*nearest)}",
        )

    def _fits_anchor(self, sentence: Sentence, amount: Amount, anchor: Group, local: list[Group]) -> bool:
        """An amount beside an anchor that is not that transaction's: a rounding, a threshold, a difference."""
        if any_true(amount, anchor.near(amount.value)) or self.scopes.is_context(sentence, amount, 40):
            return True
        if len(sentence.anchors) > 1 and any_true(amount, self.ledger.group(self.about[sentence]).gross):
            return True
        pivots = [a for a in sentence.anchors if anchor.transactions[0].id in a.ids]
        if len(anchor) == 1 and in_reach(sentence, amount, pivots) and not amount.hedge:
            return self.scopes.is_derived(sentence, amount, local, 14) and not holding(self.ledger.all, amount)
        if holding(self.ledger.all, amount):
            return not in_reach(sentence, amount, pivots) and self._also_given(anchor)
        return any(any_true(amount, g.totals) for g in self.scopes.groups(sentence, local)) or self.scopes.is_derived(
            sentence, amount, local
        )

    def _also_given(self, anchor: Group) -> bool:
        return all(t.id in self.facts.amounts for t in anchor.transactions)

    def _counts(self, sentence: Sentence, count: Count, amount: Amount) -> bool:
        """Whether a total is that of a count's transactions: `four deposits, totaling $38,200`."""
        if count.of != "transactions" or not 0 <= amount.start - count.end <= 90:
            return False
        if any(count.end <= m.start < amount.start for m in (*sentence.amounts, *sentence.counts)):
            return False
        link = COUNT_TO_TOTAL if is_total(sentence, amount) else COUNT_MOVED
        return bool(link.fullmatch(sentence.low, count.end, amount.start))

    def _read_sum(self, sentence: Sentence, amount: Amount, local: list[Group]) -> bool:
        """Settle an amount that is the total of some set, which must also have moved the way that the draft says."""
        opposite = None
        for group in self.scopes.groups(sentence, local):
            if not any_true(amount, group.totals):
                continue
            way, ways = claimed_way(sentence, amount), group.by("direction")
            mistaken = way and not amount.hedge and way.value not in ways and "other" not in ways
            if way and not amount.hedge and len(ways) > 1:
                other = ways.get("out" if way.value == "in" else "in")
                mistaken = bool(other and any_true(amount, other.totals)) and not (
                    way.value in ways and any_true(amount, ways[way.value].totals)
                )
            if not mistaken:
                self.say("total", sentence, amount)
                return True
            opposite = way
        if opposite:
            self.say("total", sentence, amount)
            self.say(
                "direction",
                sentence,
                opposite,
                f"{sentence.quote(amount)} {WAYS['out' if opposite.value == 'in' else 'in']}",
            )
        return bool(opposite)

    def _wrong_total(self, sentence: Sentence, amount: Amount, meant: Group) -> None:
        ways = meant.by("direction")
        parts = {"": meant} | (
            {f" {way}": part for way, part in ways.items() if way != "other"} if len(ways) > 1 else {}
        )
        sums = ", ".join(
            " + ".join(show(total, c) for c, total in part.sums.items()) + way for way, part in parts.items()
        )
        ids = ", ".join(t.id for t in meant.transactions[:6]) + (", ..." if len(meant) > 6 else "")
        only_currency = any(describes(amount, value) for value, _ in meant.totals) and not any_true(
            amount, meant.totals
        )
        self.say("currency" if only_currency else "total", sentence, amount, f"{ids} total {sums}")

    def _read_date(self, sentence: Sentence, date: Date) -> None:
        day, ledger = self.reading(date), self.ledger
        known = day in ledger.all.by("day")
        if known and day.day:
            self.facts.days.append((sentence, day))
        if date.until and day.day:
            self._read_period(sentence, date, date.until)
        if date in self.settled or (date.weak and not known):
            return
        quoted = day in ledger.quoted_days or Day(0, day.month, day.day) in ledger.quoted_days
        if known or quoted or self._is_window(sentence, date):
            self.say("date", sentence, date)
        elif not REPORT_DATE.search(sentence.before(date)):
            first, last = self.main.span
            self.say("date", sentence, date, f"no transaction has that date; the activity runs from {first} to {last}")

    def _is_window(self, sentence: Sentence, date: Date) -> bool:
        """`reviewed from March 1 to March 31` gives whole months, whatever days the ledger has."""
        day = self.reading(date)
        if not (date.ranged and 1 <= day.month <= 12 and Day(day.year, day.month, 0) in self.ledger.all.by("day")):
            return False
        ends = (1,) if date.until else (calendar.monthrange(day.year or 2024, day.month)[1], 28 * (day.month == 2))
        return day.day in ends and bool(WINDOW.search(sentence.low))

    def _read_period(self, sentence: Sentence, start: Date, end: Date) -> None:
        """Both ends may be days of the ledger, and the range still miss what the sentence cites."""
        first, last = self.reading(start), self.reading(end)
        self.facts.periods.append((sentence, (first, last)))
        rows = [self.ledger.by_id[id_] for id_ in self.about.get(sentence, ())[:SMALL]]
        if len(sentence.dates) == 2 and rows and (outside := [t for t in rows if not within(t.date, first, last)]):
            if len(outside) == len(rows) or not re.search(r"follow|after|before|then|later|earlier", sentence.low):
                wrong = start if outside[0].date <= min(t.date for t in rows) else end
                self.say("date", sentence, wrong, f"{outside[0].id} is dated {outside[0].date}, outside that period")

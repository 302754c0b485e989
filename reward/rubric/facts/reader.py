"""The second pass through a draft: totals, counts, periods, and whatever the first pass left unsettled."""

import calendar
import datetime as dt
import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from functools import cached_property
from itertools import pairwise

from reward.draft import Draft
from reward.draft.mentions import Amount, Count, Date, Day, Sentence
from reward.money import show
from reward.rubric.facts.binding import holding, in_reach
from reward.rubric.facts.claims import Facts
from reward.rubric.facts.extremes import false_extreme
from reward.rubric.facts.figures import any_true, describes, in_currency
from reward.rubric.facts.flows import WAYS, claimed_way
from reward.rubric.facts.ledger import SMALL, Group, Ledger
from reward.rubric.facts.rows import RowReader
from reward.rubric.facts.scopes import NAMES_A_THRESHOLD, is_total, size_of, within
from reward.rubric.facts.subject import subject_claims

COUNT_MOVED = re.compile(r" (?:moved|moving|came to|brought in|bringing in) ")
COUNT_TO_TOTAL = re.compile(r"(?:(?!\b(?:and|of which|including|with the)\b)[^;.:])*")
# Dates that no ledger holds: of the report itself, and of the window that was examined.
REPORT_DATE = re.compile(
    r"(?:report date|date of (?:this )?(?:report|review|draft)|date prepared|prepared|drafted|filing date|deadline"
    r"|due|as of|报告日期|填报日期)(?: on| by)?[\s:|]*$"
)
SEQUENCE = re.compile(r"follow|after|before|then|later|earlier")  # the range may cover part of such a sentence
PARTLY = re.compile(r"first|second|initial|round|most|peak|mainly|其中|第一|集中")
WINDOW = re.compile(r"review|statement|look-?back|examin|ledger|monitor|审查|核查|回溯")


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


def _sums(group: Group) -> str:
    return " + ".join(show(*figure) for figure in group.gross)


class _Reader(RowReader):
    def read_the_rest(self, evidence: Group | None) -> None:
        ledger, facts = self.ledger, self.facts
        cited = [id_ for ids in self.about.values() for id_ in ids]
        reported = ledger.group(facts.reported or facts.amounts)
        bases = [evidence, reported, ledger.group(cited) if len(set(cited)) > len(reported) else None, ledger.all]
        if main := evidence or reported:
            bases.insert(-1, ledger.all.subset(t for t in ledger.all.transactions if t.id not in main.ids))
        self.scopes.bases = [base for base in bases if base]
        self.main = main or ledger.all
        self.dated_under_when = [s for s in self.sentences if s.dates and "when" in s.passage.sections]
        self.labelled = bool(evidence)
        for sentence in self.sentences:
            amounts = [amount for amount in sentence.amounts if amount not in self.settled]
            if amounts or sentence.counts:
                local = self._local(sentence)
                self._hedges(sentence, amounts, None)
                for count in sentence.counts:
                    self._read_count(sentence, count, local)
                for amount in amounts:
                    if amount not in self.settled:
                        self._read_amount(sentence, amount, local)
            for date in sentence.dates:
                self._read_date(sentence, date)
        for claim in facts.claims:
            if isinstance(claim.mention, Amount) and not claim.detail:
                claim.detail = false_extreme(self.scopes, claim.sentence, claim.mention, self.main, self._local)

    def _local(self, sentence: Sentence) -> list[Group]:
        own = self.about.get(sentence)
        cited = [self.ledger.group(own)] if own else []
        return [*self.lists.get(sentence, ())[:SMALL], *cited, *self._neighbours[sentence]]

    @cached_property
    def _neighbours(self) -> dict[Sentence, list[Group]]:
        """What is cited in a sentence's paragraph, in the sentence before it, and in the lists above and below."""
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
        found = {
            sentence: [group for group in groups[max(0, index - 1) : index + 2] if group and len(group) > 1]
            for index, (sentences, _) in enumerate(runs)
            for sentence in sentences
        }
        for last, sentence in pairwise(self.sentences):
            if len(ids := self.about.get(last, ())) > 1:
                found[sentence].append(self.ledger.group(ids))
        return found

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
        likeliest = next(self.scopes.counted(sentence, count, ()), None)
        return self.say("count", sentence, count, f"the ledger has {size_of(likeliest, count) if likeliest else 0}")

    def _read_amount(self, sentence: Sentence, amount: Amount, local: list[Group]) -> None:
        scopes, anchor = self.scopes, self.doubtful.get(amount)
        total = is_total(sentence, amount)
        if amount.weak and (1900 <= amount.value <= 2100 or not (anchor or total) or amount.value < 100):
            return None
        if anchor and not total:
            if self._fits_anchor(sentence, amount, anchor, local):
                return self.say("amount", sentence, amount)
            if len(anchor) > 1 and amount.value > max(t.amount for t in anchor.transactions):
                return self._wrong_total(sentence, amount, anchor)
            detail = "; ".join(f"{t.id} is {show(t.amount, t.currency)}" for t in anchor.transactions[:4])
            return self.say("amount", sentence, amount, detail, anchor)
        count = next((c for c in reversed(sentence.counts) if self._counts(sentence, c, amount)), None)
        if count and any_true(amount, scopes.sums_of(sentence, count, local)):
            return self.say("total", sentence, amount)
        if count and not amount.hedge and not any_true(amount, self.main.totals):
            meant = next((g for g in scopes.counted(sentence, count, local) if len(g) == count.value), None)
            if meant and not scopes.is_context(sentence, amount, 25):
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
            return not in_reach(sentence, amount, pivots) and anchor.ids <= self.facts.amounts
        return any(any_true(amount, g.totals) for g in self.scopes.groups(sentence, local)) or self.scopes.is_derived(
            sentence, amount, local
        )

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
        sums = _sums(meant) + "".join(
            f", {_sums(ways[way])} {way}" for way in ("in", "out") if way in ways and len(ways) > 1
        )
        ids = ", ".join(t.id for t in meant.transactions[:6]) + (", ..." if len(meant) > 6 else "")
        figures = (figure for group in self.scopes.groups(sentence, [meant]) for figure in group.totals)
        only_currency = any(describes(amount, value) and not in_currency(amount, c) for value, c in figures)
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
        outside = [t for t in rows if not within(t.date, first, last)] if len(sentence.dates) == 2 else []
        if outside and (len(outside) == len(rows) or not SEQUENCE.search(sentence.low)):
            wrong = start if outside[0].date <= min(t.date for t in rows) else end
            self.say("date", sentence, wrong, f"{outside[0].id} is dated {outside[0].date}, outside that period")
        elif self._is_the_period(sentence) and not any(first.fits(a) and last.fits(b) for a, b in self._spans):
            begins, ends = self.main.span
            wrong = end if first.fits(begins) else start
            self.say("date", sentence, wrong, f"the activity runs from {begins} to {ends}")

    @cached_property
    def _spans(self) -> set[tuple[dt.date, dt.date]]:
        """Of every set that the draft may mean by "the activity". With no label, that includes each of its lists."""
        lists = [] if self.labelled else [group for groups in self._neighbours.values() for group in groups]
        groups = {part for group in {*self.scopes.bases, *lists} for part in (group, *group.by("channel").values())}
        return {part.span for group in groups for part in (group, *group.by("direction").values())}

    def _is_the_period(self, sentence: Sentence) -> bool:
        """Whether a range is given for the whole activity: alone under When, or for a count of all of it."""
        if (
            len(sentence.dates) != 2
            or self.main == self.ledger.all
            or PARTLY.search(sentence.low)
            or WINDOW.search(sentence.low)
        ):
            return False
        if any(self.reading(date) not in self.ledger.all.by("day") for date in sentence.dates):
            return False  # that date is reported by itself
        counted = any(count.of == "transactions" and count.value == len(self.main) for count in sentence.counts)
        return counted or self.dated_under_when == [sentence]

"""The sets of transactions that a total or a count may speak of, and the other figures that a draft may truly state.

Any sum of some rows is a true sum of something. So a subtotal counts only when its sentence says which rows it
means: by anchors, a party, a place, dates, or a count.
"""

import datetime as dt
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import chain, combinations, islice, pairwise

from reward.draft.mentions import Amount, Count, Date, Day, Mention, Sentence
from reward.rubric.facts.figures import any_true
from reward.rubric.facts.ledger import SMALL, Figure, Group, Ledger

MOST_SUBSETS = 500  # tried for a total of some rows that the draft does not name
MOST_RANGES = 40  # distinct date ranges in one draft that get a subtotal of their own

# "The largest sum is $9,490" speaks of one transaction.
NOT_ONE_ROW = "".join(f"(?<!{end} )" for end in "est single lump first second third last final next each".split())
TOTAL_BEFORE = re.compile(
    rf"(?:\b(?:total\w*|subtotal|{NOT_ONE_ROW}sum(?:ming)?(?! of [^\d]{{0,4}}$)|aggregat\w+|combined|cumulative\w*"
    r"|altogether|amount(?:ing|ed|s)? to|add(?:s|ing|ed)? up to|gross|worth)\b"
    r"|合计|共计?(?![收有发存转])|总[计额金共]|累计|小计)(?:(?!\b(?:each|from|including|of which|between"
    r"|and)\b)[^\d;,\[])*$"
)
TOTAL_AFTER = re.compile(
    r"(?: (?:in|of) \w+)?,? (?:in total|total\b(?!l?ing|:| of)|in all\b|altogether|combined|in aggregate)"
)
THRESHOLD_CUE = re.compile(
    r"threshold|limit|\bctrs?\b|report|trigger|\bunder|\bbelow|\bsub-|\babove|\bover\b|exceed|\bnear|\bclose|\bmark\b|\blevel|\bline\b"
    r"|\bshort of|reach|cross|\bhit|avoid|\bbeneath|less than|ceiling|\bcap\b|\bshy\b|minimum|requirement|标准|门槛"
    r"|限额|阈值|起点|低于|以[上下]|大额"
)
NAMES_A_THRESHOLD = re.compile(r"(?: [a-z-]+){0,3} threshold|的?(?:大额)?(?:现金)?(?:交易)?报告(?:标准|门槛|起点)")
PROFILE_CUE = re.compile(
    r"expect|profile|month|year|annual|week|stated|declared|income|salary|turnover|usual|normal|typical|预计|每月|月均|收入"
)
AVERAGE_CUE = re.compile(r"averag|\bmean\b|median|\beach\b|\bper\b|均|每笔")
DIFFERENCE_CUE = re.compile(
    r"\b(?:kept|keep\w*|retain\w*|retention|left|leav\w+|remain\w*|stay\w*|differ\w*|less|lower|smaller|higher|more|margin|fees?|cut"
    r"|commission|short\w*|below|under|above|gap|spread|balance|net|within|minus|residual|excess|exceed\w*|shrink\w*|lost|loss|apart"
    r"|deduct\w*|shav\w+|skim\w*|reduc\w+|drop\w*|all but|held back|surplus)\b|[差留余剩净少扣]|低于|[=−]"
)
SUBSET_CUE = re.compile(
    r"\b(?:same|each|per|consecutive|successive|within|pairs?|round|cycle|leg|day|week|twice|apart|together)\b|同一|每|连续"
)


class Scopes:
    """`bases` need no qualifier: any evidence, what the draft reports or cites, the rest, and the whole ledger."""

    def __init__(
        self,
        ledger: Ledger,
        bases: Sequence[Group],
        thresholds: Mapping[str, Sequence[Decimal]],
        reading: Callable[[Date], Day],
    ) -> None:
        self.ledger = ledger
        self.bases = list(bases)
        self.thresholds = thresholds
        self.reading = reading
        self._narrower: dict[Sentence, list[Group]] = {}
        self._gaps: dict[Sentence, list[Figure]] = {}
        self._between: dict[tuple[Group, Day, Day], Group] = {}

    def groups(self, sentence: Sentence, local: Sequence[Group]) -> Iterator[Group]:
        """The candidates for a claim in this sentence, likeliest first. `local` are those cited around it."""
        bases = dict.fromkeys([*filter(None, local), *self.bases])
        yield from bases
        if sentence not in self._narrower:
            parts = dict.fromkeys(
                part for base in bases for part in (base, *islice(base.by("channel").values(), SMALL))
            )
            if sentence.dates or sentence.of_kind("party", "account", "place"):
                parts |= dict.fromkeys(part for group in parts for part in self._qualified(sentence, group))
            self._narrower[sentence] = [part for part in parts if part and part not in bases]
        yield from self._narrower[sentence]

    def _qualified(self, sentence: Sentence, group: Group) -> Iterator[Group]:
        named: dict[str, list[Group]] = {"party": [], "place": [], "day": []}
        for term in sentence.of_kind("party", "account", "place")[:SMALL]:
            facet = "place" if term.kind == "place" else "party"
            if term.value != group.account and (part := group.by(facet).get(term.value)):
                named[facet].append(part)
        for date in sentence.dates[:SMALL]:
            if date.until:
                yield self._in_range(group, self.reading(date), self.reading(date.until))
            elif not date.ranged and (part := group.by("day").get(self.reading(date))):
                named["day"].append(part)
        for parts in named.values():
            yield from parts
            if len(parts) > 1 and len(group) <= SMALL:
                yield group.subset({t.id: t for part in parts for t in part.transactions}.values())

    def _in_range(self, group: Group, first: Day, last: Day) -> Group:
        if (group, first, last) not in self._between and len(self._between) < MOST_RANGES * 8:
            self._between[group, first, last] = group.subset(
                t for t in group.transactions if within(t.date, first, last)
            )
        return self._between.get((group, first, last)) or group.subset(())

    def counted(self, sentence: Sentence, count: Mention, local: Sequence[Group]) -> Iterator[Group]:
        """The candidates for `four cash deposits`: those of the right direction and channel, of any size."""
        inside = [
            term for term in sentence.terms if count.start <= term.start < count.end + 4 * (not sentence.low.isascii())
        ]
        for group in self.groups(sentence, local):
            parts: list[Group] = [group, *group.by("direction").values()]
            for facet in ("direction", "channel"):
                wanted = {term.value for term in inside if term.kind == facet}
                if len(wanted) == 1 and (value := wanted.pop()) in self.ledger.all.by(facet):
                    parts = [part.by(facet)[value] for part in parts if value in part.by(facet)]
            yield from parts

    def count_is_true(self, sentence: Sentence, count: Count, local: Sequence[Group]) -> bool:
        loose = count.partial or bool(SUBSET_CUE.search(sentence.low))
        for group in self.counted(sentence, count, local):
            sizes = {size_of(group, count) or count.value * (count.of == "place")}  # a ledger may have no locations
            if loose and count.of == "transactions" and len(group) <= SMALL:
                sizes |= {len(part) for facet in ("date", "place", "party") for part in group.by(facet).values()}
            if count.value in sizes or (count.partial and count.value <= max(sizes)):
                return True
        return False

    def sums_of(self, sentence: Sentence, count: Count, local: Sequence[Group]) -> Iterator[Figure]:
        """The totals of exactly `count` transactions: `four deposits totaling ...`."""
        groups = list(dict.fromkeys(self.counted(sentence, count, local)))
        fitting = [group for group in groups if len(group) == count.value]
        main = self.bases[0]
        any_rows = count.partial or count.value not in (len(main), *map(len, main.by("direction").values()))
        larger = (group for group in groups if any_rows and count.value < len(group) <= SMALL)
        some = (
            Group(rows, group.account) for group in larger for rows in combinations(group.transactions, count.value)
        )
        for group in chain(fitting, islice(some, MOST_SUBSETS)):
            yield from group.gross
            if len(sentence.amounts) > 1 and sum(any_true(a, group.totals) for a in sentence.amounts[:SMALL]) > 1:
                yield from group.totals  # "four wires totaling $244,000 in and $241,700 out"

    def is_context(self, sentence: Sentence, amount: Amount, reach: int) -> bool:
        """A legal threshold or a figure from the profile. `reach` is how far away the words that say so may be."""
        around = sentence.low[max(0, amount.start - reach) : amount.end + reach]
        if self._is_threshold(amount) and THRESHOLD_CUE.search(around):
            return True
        quoted = self.ledger.quoted_amounts
        if amount.value in quoted and (reach > 100 or PROFILE_CUE.search(around)):
            return (
                not amount.currencies
                or not quoted[amount.value]
                or bool({*amount.currencies} & {*quoted[amount.value]})
            )
        return any_true(amount, self.ledger.profile_multiples, derived=True) and bool(PROFILE_CUE.search(around))

    def _is_threshold(self, amount: Amount) -> bool:
        """In a currency whose thresholds are not listed, any round figure may be one."""
        currencies = amount.currencies or tuple(self.ledger.all.sums)
        if listed := [self.thresholds[currency] for currency in currencies if currency in self.thresholds]:
            return any(amount.value in values or amount.other_value in values for values in listed)
        return len(amount.value.normalize().as_tuple().digits) <= 2

    def is_derived(self, sentence: Sentence, amount: Amount, local: Sequence[Group], reach: int = 200) -> bool:
        """A net or, where the words within `reach` say that it is one, a mean or a difference."""
        around = sentence.low[max(0, amount.start - reach) : amount.end + reach]
        if any(any_true(amount, g.averages, derived=True) for g in self.groups(sentence, local)) and AVERAGE_CUE.search(
            around
        ):
            return True
        if any(any_true(amount, group.retained) for group in (*local, *self.bases)):
            return True  # too many words say this to list them
        if any(any_true(amount, group.nets) for group in self.groups(sentence, local)):
            return True
        if not DIFFERENCE_CUE.search(around):
            return False
        if sentence not in self._gaps:
            self._gaps[sentence] = list(dict.fromkeys(self._differences(sentence, local)))
        return amount.value == 0 or any_true(amount, self._gaps[sentence])

    def is_run(self, amount: Amount) -> bool:
        return any(any_true(amount, base.bursts) for base in self.bases)

    def _differences(self, sentence: Sentence, local: Sequence[Group]) -> Iterator[Figure]:
        stated = [amount.value for amount in sentence.amounts[:SMALL]]
        yield from ((abs(a - b), "") for a, b in combinations(stated, 2) if a != b and min(a, b))
        marks = [*islice(self.ledger.quoted_amounts, 6)]
        for group in (*local, *self.bases[:-1]) if len(self.bases) > 1 else self.bases:
            rows = group.transactions[:SMALL]
            pairs = combinations(rows, 2) if len(rows) <= 8 else pairwise(rows)
            yield from ((abs(a.amount - b.amount), a.currency) for a, b in pairs if a.currency == b.currency)
            for value, currency in [*group.totals, *((t.amount, t.currency) for t in rows)]:
                limits = self.thresholds.get(currency, ())
                yield from ((abs(value - mark), currency) for mark in (*limits, *marks))
            if len(rows) > 2:
                yield max(t.amount for t in rows) - min(t.amount for t in rows), ""


def size_of(group: Group, count: Count) -> int:
    """How many of what a count counts are in a group."""
    return len(group) if count.of == "transactions" else len(group.by(count.of).keys() - {None, group.account})


def within(date: dt.date, first: Day, last: Day) -> bool:
    """Whether a date lies in a range whose ends may lack a year, a month or a day."""
    start = (first.month or last.month or date.month, first.day or 1)
    end = (last.month or first.month or date.month, last.day or 31)
    wraps = start > end
    end_year = last.year or (
        first.year + wraps if first.year else date.year + (wraps and (date.month, date.day) >= start)
    )
    start_year = first.year if first.year and not (wraps and first.year == end_year) else end_year - wraps
    return (start_year, *start) <= (date.year, date.month, date.day) <= (end_year, *end)


def is_total(sentence: Sentence, amount: Amount) -> bool:
    return bool(TOTAL_BEFORE.search(sentence.before(amount, 60)) or TOTAL_AFTER.match(sentence.low, amount.end))

"""The arithmetic of some rows of a case. The report language and the prompt's worksheet both take it from here.

Currencies are never added together or converted.
"""

import datetime as dt
import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from reward.case import Case, Direction, Transaction
from reward.money import CURRENCIES, THRESHOLDS, channel_key
from reward.text import normal, words

Thresholds = Mapping[str, Sequence[Decimal]]
NEAR = Decimal("0.8")  # of a threshold
SOON = dt.timedelta(7)
CASH_THRESHOLDS = {"CNY": Decimal(50_000)}
USUAL_THRESHOLD = Decimal(10_000)  # in any other currency
SCALES = {"k": 3, "thousand": 3, "千": 3, "万": 4, "lakh": 5, "m": 6, "mm": 6, "million": 6, "crore": 7, "亿": 8}
SCALES |= {"mn": 6, "mil": 6, "bn": 9, "billion": 9}
_NAME = "|".join(map(re.escape, sorted(CURRENCIES, key=len, reverse=True)))
AMOUNT = re.compile(
    rf"(?:(?<![a-z])(?P<before>{_NAME}) ?|(?<![\d.,'万千])(?<!\d ))(?P<number>\d{{1,12}}+(?:,\d{{3}})*+(?:\.\d\d?)?+)"
    rf"(?![.,' –-]?\d)(?: ?(?P<scale>{'|'.join(SCALES)})(?![a-z]))?+(?![a-z\d百千万亿])"
    rf"(?: ?(?P<after>{_NAME})(?![a-z旦]))?"
)
CASH = re.compile(r"(?<![a-z])(?<!non.)(?:cash|atm)(?![a-z]| ?app| ?man| ?tra)|(?<!非)现[金存取]|[存取]现", re.I)


class Money(NamedTuple):
    amount: Decimal
    currency: str


class Flow(NamedTuple):
    """The rows of one currency that went one way, by date."""

    way: Direction
    currency: str
    rows: list[Transaction]

    @property
    def total(self) -> Money:
        return Money(total(self.rows), self.currency)

    @property
    def months(self) -> int:
        """The whole spans of 30 days that the rows cover, and at least one."""
        return max(1, (self.rows[-1].date - self.rows[0].date).days // 30)

    @property
    def largest_cash(self) -> Money:
        return Money(max((t.amount for t in self.rows if is_cash(t)), default=Decimal(0)), self.currency)


class Rows:
    """Some rows of a case, by date. `thresholds` are the legal ones, for each currency."""

    def __init__(self, case: Case, rows: Iterable[Transaction], thresholds: Thresholds = THRESHOLDS) -> None:
        self.case, self.thresholds = case, thresholds
        self.all = sorted(rows, key=lambda t: t.date)

    def __iter__(self) -> Iterator[Transaction]:
        return iter(self.all)

    def __len__(self) -> int:
        return len(self.all)

    @cached_property
    def flows(self) -> list[Flow]:
        """In, then out, then between accounts."""
        groups: dict[tuple[Direction, str], list[Transaction]] = {}
        for t in self.all:
            groups.setdefault((direction(self.case, t), t.currency), []).append(t)
        flows = [Flow(*key, rows) for key, rows in groups.items()]
        return sorted(flows, key=lambda flow: ("in", "out", "other").index(flow.way))

    def going(self, way: Direction) -> list[Flow]:
        return [flow for flow in self.flows if flow.way == way]

    @property
    def receipts(self) -> list[Flow]:
        """None where there are several currencies, since "all" and "the largest" would then mislead."""
        return self.going("in") if len({flow.currency for flow in self.flows}) == 1 else []

    def parties(self, way: Direction) -> int:
        """How many are on the other side, or 0 if a row does not say."""
        known = {ends(t)[way == "out"] for flow in self.going(way) for t in flow.rows if t.amount}
        return 0 if None in known else len({words(str(party)) for party in known})

    def expected(self, flow: Flow) -> Decimal | None:
        """The profile's amount, if there is no doubt of it. In `$2 grand`, a small number is not the whole of it."""
        profile = " ".join(subject.profile for subject in self.case.subjects)
        (amount, codes), *others = {*amounts(profile)} or [(Decimal(0), ())]
        doubt = others or len(self.case.accounts) > 1 or {*re.findall("[A-Z]{3}", profile)} & {*codes} - {flow.currency}
        return amount if flow.currency in codes and amount >= 500 and not doubt else None

    @cached_property
    def ledger(self) -> "Rows":
        return Rows(self.case, self.case.transactions, self.thresholds)

    def near_threshold(self, flow: Flow) -> list[tuple[Money, list[Transaction]]]:
        """Each threshold, from the highest, with the rows that lie within a fifth below it."""
        limits = sorted(self.thresholds.get(flow.currency, [USUAL_THRESHOLD]), reverse=True)
        return [(Money(top, flow.currency), [t for t in flow.rows if top * NEAR <= t.amount < top]) for top in limits]

    def passed_on(self, receipts: Flow) -> Decimal:
        """The share of these receipts that payments took within seven days. A payment takes the oldest money first."""
        payments = deque(
            (t.date, t.amount) for flow in self.going("out") if flow.currency == receipts.currency for t in flow.rows
        )
        passed = Decimal(0)
        for receipt in receipts.rows:
            left = receipt.amount
            while left and payments and payments[0][0] - receipt.date <= SOON:
                date, amount = payments.popleft()
                taken = min(left, amount) if date >= receipt.date else 0
                left, passed = left - taken, passed + taken
                if 0 < taken < amount:
                    payments.appendleft((date, amount - taken))
        return passed / (receipts.total.amount or 1)

    def kept(self) -> tuple[Money | None, Decimal]:
        """The largest receipt, and the share of it that all later rows leave, other than receipts."""
        if not (most := max((t for flow in self.receipts for t in flow.rows), key=lambda t: t.amount, default=None)):
            return None, Decimal(0)
        later = total(t for flow in self.flows[1:] for t in flow.rows if t.date >= most.date)
        return Money(most.amount, most.currency), max(most.amount - later, Decimal(0)) / (most.amount or 1)


def total(rows: Iterable[Transaction]) -> Decimal:
    return sum((t.amount for t in rows), Decimal(0))


def direction(case: Case, t: Transaction) -> Direction:
    return "other" if t.sender == t.receiver is not None else case.direction(t)


def ends(t: Transaction) -> tuple[str | None, str | None]:
    return t.sender_account or t.sender, t.receiver_account or t.receiver


def is_cash(t: Transaction) -> bool:
    return bool(CASH.search(t.channel))


def at_a_counter(t: Transaction) -> bool:
    return is_cash(t) or channel_key(t.channel) == "check"


def cash_threshold(currency: str) -> Decimal:
    return CASH_THRESHOLDS.get(currency, USUAL_THRESHOLD)


def largest_first(case: Case) -> list[Transaction]:
    """By the figure alone, whatever its currency. Rows between other parties come last."""
    own = set(case.accounts)
    return sorted(case.transactions, key=lambda t: (own.isdisjoint((t.sender, t.receiver)), -t.amount))


def amounts(profile: str) -> Iterator[tuple[Decimal, tuple[str, ...]]]:
    """Each amount of money, with the currencies that it may be in, if it says. `8.000` is not read."""
    for found in AMOUNT.finditer(normal(profile).lower()):
        if (codes := CURRENCIES.get(found["after"] or found["before"], ())) or "," in found[0] or found["scale"]:
            yield Decimal(found["number"].replace(",", "")).scaleb(SCALES.get(found["scale"], 0)), codes

"""The arithmetic of a case, done by code: figures, and no verdicts. `worksheet(case)` never reads the label.

    sheet = worksheet(case)
    sheet.text()        # for a prompt: "Senders: 2. Payees: 1. Cash over $10,000: 0. Just under: 3. ..."
    sheet.groups()      # the rows behind those figures
    sheet.features()    # for a model of numbers

Currencies are never added together or converted. The expected month is the profile's first amount of money, whatever
period the profile gives for it.
"""

import datetime as dt
import math
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal

from reward import figures
from reward.case import Case, Transaction
from reward.figures import amounts, cash_threshold, is_cash, total
from reward.language.table import sums
from reward.language.values import as_data, spell
from reward.money import show

Rows = tuple[Transaction, ...]
NEAR = Decimal("0.9")  # of the threshold
MOST = Decimal("0.9")  # of a receipt
SOON = dt.timedelta(4)
MOST_IN_A_GROUP, MOST_CURRENCIES = 12, 3  # in a prompt
# In a long ledger, small sums match by chance. A payment is listed if it is at least this share
OF_THE_MONTH, OF_THE_LARGEST = Decimal("0.04"), Decimal("0.2")


class Column:
    """The figures of one currency."""

    def __init__(self, case: Case, currency: str) -> None:
        rows = sorted((t for t in case.transactions if t.currency == currency), key=lambda t: t.date)
        self.currency, self.expected = currency, expected(case, currency)
        self.incoming = tuple(t for t in rows if case.direction(t) == "in")
        self.outgoing = tuple(t for t in rows if case.direction(t) == "out")
        self.others = tuple(t for t in rows if case.direction(t) == "other")  # between other parties
        self.senders = len({t.sender for t in self.incoming if t.sender})
        self.payees = len({t.receiver for t in self.outgoing if t.receiver})
        self.threshold = cash_threshold(currency)
        cash = [t for t in (*self.incoming, *self.outgoing) if is_cash(t)]
        self.near_threshold = tuple(t for t in cash if self.threshold * NEAR <= t.amount <= self.threshold)
        self.over_threshold = tuple(t for t in cash if t.amount > self.threshold)
        self.deposits_over = set(self.over_threshold) & set(self.incoming)
        self.just_under = f"Cash just under {as_data(show(self.threshold, currency))}"
        # Receipts of which 90% to 100% went out in one payment within four days, and those payments.
        self.received_then_paid, self.paid_on = _passed_on(self.incoming, self.outgoing)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Column) and vars(self) == vars(other)

    def months(self, rows: Rows) -> float:
        """These rows' total, in expected months. Without a figure in the profile, the threshold stands in for one."""
        return float(total(rows) / (self.expected or self.threshold))

    def features(self) -> dict[str, float]:
        """Counts and multiples are given as `log(1 + x)`, so that a long ledger stays on a short one's scale."""
        counts = {
            "rows in": len(self.incoming),
            "rows out": len(self.outgoing),
            "rows between others": len(self.others),
            "senders": self.senders,
            "payees": self.payees,
            "months in": self.months(self.incoming),
            "months out": self.months(self.outgoing),
            "cash rows near the threshold": len(self.near_threshold),
            "their places": len({t.location for t in self.near_threshold if t.location}),
            "cash deposits over the threshold": len(self.deposits_over),
            "receipts passed on": len(self.received_then_paid),
            "months passed on": self.months(self.paid_on),
            "months passed on in cash": self.months(tuple(filter(is_cash, self.paid_on))),
        }
        return {name: math.log1p(figure) for name, figure in counts.items()}

    def text(self) -> str:
        """The figures that settle most cases come last. Each has one format, or a word would give the label away."""
        over = f"Cash over {as_data(show(self.threshold, self.currency))}: {len(self.deposits_over)}."
        text = f"Senders: {self.senders}. Payees: {self.payees}.\n{over} Just under: {len(self.near_threshold)}."
        in_cash = total(filter(is_cash, self.paid_on)) / (total(self.paid_on) or 1)
        passed = f" Passed on, {in_cash:.0%} in cash: {self.months(self.paid_on):.1f} times."
        return text + passed if self.expected else text

    def groups(self) -> dict[str, Rows]:
        """A row is in one group at most, and a single row is no group."""
        near = self.near_threshold if len(self.near_threshold) > 1 else ()
        passed = tuple(t for t in self._mainly_passed_on() if t not in near)
        groups = {self.just_under: near, f"Passed on within {SOON.days} days": passed}
        return {title: _the_largest(rows) for title, rows in groups.items() if len(rows) > 1}

    def _mainly_passed_on(self) -> Rows:
        largest = max((t.amount for t in self.paid_on), default=0)
        least = max(largest * OF_THE_LARGEST, (self.expected or self.threshold) * OF_THE_MONTH)
        received, paid = _passed_on(self.incoming, tuple(t for t in self.paid_on if t.amount >= least))
        return (*received, *paid)


@dataclass(frozen=True)
class Worksheet:
    columns: tuple[Column, ...]  # one for each currency, the one with the most rows first

    def text(self, written: Callable[[Column], str] = Column.text) -> str:
        if len(self.columns) == 1:
            return written(self.columns[0])
        return "\n".join(f"{as_data(c.currency)}: {written(c)}" for c in self.columns[:MOST_CURRENCIES])

    def groups(self) -> dict[str, Rows]:
        if len(self.columns) == 1:
            return self.columns[0].groups()
        return {
            f"{title} ({as_data(column.currency)})": rows
            for column in self.columns[:MOST_CURRENCIES]
            for title, rows in column.groups().items()
        }

    def features(self) -> dict[str, float]:
        """The same names for every case. With several currencies, each is the largest among them."""
        each = [column.features() for column in self.columns]
        return {name: max(features[name] for features in each) for name in each[0]}

    def row_features(self) -> dict[str, dict[str, float]]:
        """For each transaction's id, its part in the figures."""
        features = {}
        for column in self.columns:
            rows = (*column.incoming, *column.outgoing, *column.others)
            largest = max(t.amount for t in rows)
            incoming, near = set(column.incoming), set(column.near_threshold)
            passed = {*column.received_then_paid, *column.paid_on}
            for t in rows:
                features[t.id] = {
                    "incoming": float(t in incoming),
                    "cash": float(is_cash(t)),
                    "near the threshold": float(t in near),
                    "passed on": float(t in passed),
                    "share of the largest": float(t.amount / largest) if largest else 1.0,
                    "the largest": float(t.amount == largest),
                }
        return features


def worksheet(case: Case) -> Worksheet:
    currencies = Counter(t.currency for t in case.transactions)
    return Worksheet(tuple(Column(case, currency) for currency, _ in currencies.most_common()))


def totals(case: Case, rows: Rows) -> str:
    """`$384,920 in and $376,990 out`, for each currency."""
    return " and ".join(spell(part, "en") for part in sums(figures.Rows(case, rows)).items)


def _the_largest(rows: Rows) -> Rows:
    kept = sorted(rows, key=lambda t: -t.amount)[:MOST_IN_A_GROUP]
    return tuple(sorted(kept, key=lambda t: (t.date, t.id)))


def expected(case: Case, currency: str) -> Decimal | None:
    """The profiles' first amount in this currency, if they have one."""
    stated = (found for subject in case.subjects for found in amounts(subject.profile))
    return next((amount for amount, codes in stated if amount and currency in codes), None)


def _passed_on(incoming: Rows, outgoing: Rows) -> tuple[Rows, Rows]:
    """Match each payment, the largest first, with the receipts that it passes on. A receipt is used once."""
    dates = [t.date for t in incoming]
    received: dict[str, Transaction] = {}
    paid = []
    for payment in sorted(outgoing, key=lambda t: -t.amount):
        day = payment.date.toordinal()
        start = bisect_left(dates, day - SOON.days, key=dt.date.toordinal)
        recent = [t for t in incoming[start : bisect_right(dates, payment.date)] if t.id not in received]
        if sources := _sources(payment, recent):
            received.update({t.id: t for t in sources})
            paid.append(payment)
    return tuple(received.values()), tuple(paid)


def _sources(payment: Transaction, recent: Sequence[Transaction]) -> Sequence[Transaction]:
    """The fewest of the largest receipts that cover a payment, if it takes most of them."""
    sources, covered = [], Decimal(0)
    for receipt in sorted(recent, key=lambda t: -t.amount):
        if receipt.amount * MOST <= payment.amount:  # a larger one was not mostly paid on
            sources.append(receipt)
            covered += receipt.amount
            if covered >= payment.amount:
                return sources if payment.amount >= covered * MOST > 0 else []
    return []

"""A small rule engine, kept as a baseline. It is never the truth: its author also wrote the generator."""

import datetime as dt
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal

from reward.case import Assessment, Case, Transaction
from reward.figures import cash_threshold, is_cash
from reward.money import channel_key
from sarkit.datasets.worksheet import expected, worksheet
from sarkit.evaluation.metrics import BinaryEvalWithCI, binary_eval_with_ci

Rows = Sequence[Transaction]
WEEK, SOON = dt.timedelta(7), dt.timedelta(4)
LEAST = Decimal(5000)  # the usual SAR threshold, which also stands in for a missing profile
FAN = 4  # counterparties


def _windows(rows: Rows, length: dt.timedelta) -> Iterator[Rows]:
    for index, first in enumerate(rows):
        yield rows[index : bisect_right(rows, first.date + length, key=lambda t: t.date)]


def _structuring(incoming: Rows) -> Rows:
    """Three cash deposits in a week, each within 15% below the reporting threshold."""
    near = [t for t in incoming if is_cash(t) and Decimal("0.85") <= t.amount / cash_threshold(t.currency) <= 1]
    return next((window for window in _windows(near, WEEK) if len(window) >= 3), [])


def _passed_on(received: Rows, outgoing: Rows) -> list[Transaction]:
    total, last = sum(t.amount for t in received), received[-1]
    onward = (t for t in outgoing if last.date <= t.date <= last.date + SOON and t.currency == last.currency)
    return next(([*received, t] for t in onward if total * Decimal("0.88") <= t.amount <= total), [])


def _layering(incoming: Rows, outgoing: Rows, expected: Decimal) -> Rows:
    """A receipt of three times the expected month, nearly all of which leaves within days."""
    return [t for big in incoming if big.amount >= 3 * expected for t in _passed_on([big], outgoing)]


def _mule(incoming: Rows, outgoing: Rows, expected: Decimal) -> Rows:
    """Large receipts from several senders within days, nearly all passed on."""
    large = [t for t in incoming if t.sender and t.amount >= expected / 2]
    windows = (window for window in _windows(large, SOON) if len({t.sender for t in window}) >= 2)
    return next(filter(None, (_passed_on(window, outgoing) for window in windows)), [])


def _fan(rows: Rows, expected: Decimal) -> Rows:
    """Many counterparties in a week, for well above the expected month."""
    large = [t for t in rows if t.sender and t.receiver and t.amount >= expected / 2]
    return next((w for w in _windows(large, WEEK) if len({(t.sender, t.receiver) for t in w}) >= FAN), [])


def assess_case(case: Case) -> Assessment:
    """The first rule that fires, from the ledger and the profile's first figure. It never reads the label."""
    month = next(filter(None, (expected(case, t.currency) for t in case.transactions)), LEAST)
    rows = sorted((t for t in case.transactions if t.sender != t.receiver), key=lambda t: t.date)
    incoming, outgoing = ([t for t in rows if case.direction(t) == way] for way in ("in", "out"))
    found = {
        "structuring": _structuring(incoming),
        "layering": _layering(incoming, outgoing, month),
        "mule": _mule(incoming, outgoing, month),
        "fan_in": _fan(incoming, month),
        "fan_out": _fan(outgoing, month),
    }
    for typology, evidence in found.items():
        if evidence:
            return Assessment(typology=typology, evidence=tuple(dict.fromkeys(t.id for t in evidence)), source="rules")
    return Assessment(typology=None, source="rules")


def threshold_rule(train: Sequence[Case]) -> tuple[str, Callable[[Case], bool]]:
    """The one figure of the worksheet that best tells these cases' labels, and a rule that files above its best cut."""
    known = [(worksheet(case).features(), case.label().suspicious) for case in train]
    cuts = sorted({(name, figure) for figures, _ in known for name, figure in figures.items()})
    name, cut = max(cuts, key=lambda rule: sum((figures[rule[0]] > rule[1]) == label for figures, label in known))
    return name, lambda case: worksheet(case).features()[name] > cut


BASELINES: dict[str, Callable[[Case], bool]] = {
    "rule engine": lambda case: assess_case(case).suspicious,
    "always file": lambda _: True,
    "ACH means suspicious": lambda case: (
        sum(channel_key(t.channel) == "ach" for t in case.transactions) * 2 >= len(case.transactions)
    ),
}


def evaluate_baselines(cases: Sequence[Case], seed: int = 0) -> dict[str, BinaryEvalWithCI]:
    return {
        name: binary_eval_with_ci([(c.label().suspicious, files(c)) for c in cases], seed)
        for name, files in BASELINES.items()
    }

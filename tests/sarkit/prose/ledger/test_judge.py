"""The judge, with no text in sight."""

from decimal import Decimal

import pytest

from reward import STRICT
from sarkit.prose.draft.claims import (
    ALL,
    Every,
    Figure,
    Flag,
    Gap,
    Party,
    Period,
    Quoted,
    Row,
    Rows,
    Share,
    Time,
    Value,
)
from sarkit.prose.draft.mentions import Day
from sarkit.prose.ledger import judge, ledger_of
from sarkit.prose.ledger.values import fits

WIRES, CREDITS = Rows(channels=("wire",)), Rows(directions=("in",))
FROM_ASTER = Rows(parties=(Party("Aster Holdings SA", "sender"),))
APRIL = Rows(days=(Day(2026, 4, 0),))
EVIDENCE = ["T002", "T003", "T005", "T006"]


def n(number, relation="=", step="1"):
    return Value(Decimal(number), relation, Decimal(step))


@pytest.fixture
def ruling(broker):
    ledger = ledger_of(broker)
    return lambda claim: judge(claim, ledger, nearby=[ledger.group(EVIDENCE)], thresholds=STRICT.thresholds)


@pytest.mark.parametrize(
    ("true", "false"),
    [
        (Row(FROM_ASTER, n(87_500)), Row(FROM_ASTER, n(86_250))),
        (Row(APRIL, n(87_500)), Row(APRIL, n(120_000))),
        (Row(Rows(places=("Dubai",)), n(118_400)), Row(Rows(places=("Cyprus",)), n(118_400))),
        (Row(Rows(memos=("loan",)), n(86_250)), Row(Rows(memos=("loan",)), n(118_400))),
        (Figure("sum", FROM_ASTER, n(207_500)), Figure("sum", CREDITS, n(207_500))),
        (Figure("sum", WIRES, n(412_150)), Figure("sum", WIRES, n(414_600))),  # pounds are not added to dollars
        (Figure("count", FROM_ASTER, n(2)), Figure("count", CREDITS, n(2))),
        (Figure("count", Rows(channels=("cash",)), n(0)), Figure("count", WIRES, n(0))),
        (Figure("sender", CREDITS, n(2)), Figure("sender", CREDITS, n(3))),
        (Figure("mean", FROM_ASTER, n(103_750)), Figure("mean", FROM_ASTER, n(120_000))),
        (Figure("max", ALL, n(118_400), rank=2), Figure("max", ALL, n(118_400))),
        (Figure("min", CREDITS, n(5100)), Figure("min", FROM_ASTER, n(5100))),
        (Gap("net", n(2850)), Gap("net", n(2950))),
        (Every(FROM_ASTER, n(80_000, ">")), Every(CREDITS, n(80_000, ">"))),
        (Every(FROM_ASTER, n(120_000, "<=")), Every(FROM_ASTER, n(120_000, "<"))),
        (Period(Day(0, 3, 30), Day(0, 4, 10)), Period(Day(0, 3, 30), Day(0, 4, 11))),
        (Time("either", "day", n(12)), Time("either", "day", n(20))),
        (Share(FROM_ASTER, CREDITS, n("0.98", "about", "0.01")), Share(FROM_ASTER, CREDITS, n("0.8", "about", "0.01"))),
        (Quoted("profile", n(24_000)), Quoted("profile", n(120_000))),
        (Quoted("threshold", n(10_000)), Quoted("threshold", n(12_000))),
        (Quoted("subject", "8800-1234"), Quoted("subject", "Aster Holdings SA")),
        (Flag("passed on within days"), Flag("just under a threshold")),
    ],
)
def test_a_claim_is_judged_on_the_rows_that_it_selects(ruling, true, false):
    assert (ruling(true).status, ruling(false).status) == ("confirmed", "contradicted")


def test_a_ruling_gives_the_rows_meant_and_what_they_come_to(ruling):
    found = ruling(Figure("sum", FROM_ASTER, n(1)))
    assert (found.rows.ids, found.expected) == ({"T002", "T005"}, 207_500)


def test_what_the_case_does_not_hold_is_unsupported(ruling):
    assert [ruling(Quoted("words", name)).status for name in ("aster", "petrov")] == ["confirmed", "unsupported"]


@pytest.mark.parametrize(
    ("written", "step", "actual", "holds"),
    [
        (28_000, 1000, 27_630, True),
        (28_000, 1000, 28_990, True),  # truncated
        (28_000, 1000, 27_210, False),
        (40_000, 10_000, 38_200, True),
        (40_000, 10_000, 35_500, False),  # it rounds, but is more than a tenth off
    ],
)
def test_a_rounding_holds_at_the_digits_written(written, step, actual, holds):
    assert fits(n(written, "about", step), Decimal(actual)) == holds

"""AMLworld's cases as a fair test of the decision: without the things that give their label away."""

from collections.abc import Sequence

from reward.case import Case, InputError
from sarkit.datasets.splits import split_cases

TEST_SHARE = 0.3


def fair_splits(cases: Sequence[Case]) -> tuple[list[Case], list[Case]]:
    """Training and test cases, with no account on both sides."""
    if len({case.label().suspicious for case in cases}) < 2:
        raise InputError("--amlworld: it needs suspicious and normal cases; import both of AMLworld's files")
    train, test = split_cases([*map(withheld, cases)], TEST_SHARE)
    return _equally_long(train), _equally_long(test)


def withheld(case: Case) -> Case:
    """Nearly all laundering there is ACH, and only a suspicious case holds transfers between other parties."""
    own = [t for t in case.transactions if t.direction(case.subject.account) != "other"]
    rows = tuple(t.model_copy(update={"id": f"T{n:03}", "channel": "transfer"}) for n, t in enumerate(own, 1))
    evidence = tuple(new.id for old, new in zip(own, rows, strict=True) if old.id in case.label().evidence)
    finding = case.label().model_copy(update={"evidence": evidence})
    return case.model_copy(update={"transactions": rows, "assessment": finding})


def _equally_long(cases: Sequence[Case]) -> list[Case]:
    """As many normal cases as suspicious ones, each cut to its counterpart's length, or the length would tell."""
    suspicious, normal = (
        sorted((case for case in cases if case.label().suspicious == wanted), key=lambda case: len(case.transactions))
        for wanted in (True, False)
    )
    kept = []
    for case in suspicious:
        length = len(case.transactions)
        if counterpart := next((other for other in normal if len(other.transactions) >= length), None):
            normal.remove(counterpart)
            kept += [case, counterpart.model_copy(update={"transactions": counterpart.transactions[:length]})]
    return kept

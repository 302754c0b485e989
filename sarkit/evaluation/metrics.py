"""Confusion matrices and their intervals, for labels and predictions from any source."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from scipy.stats import binomtest

from reward.case import InputError

Interval = tuple[float, float]
RESAMPLES = 2000


@dataclass(frozen=True)
class BinaryEval:
    """Positive means suspicious. A rate with nothing to divide by is None, and never 0."""

    tp: int
    fp: int
    fn: int
    tn: int
    precision: float | None
    recall: float | None
    f1: float | None
    false_filing_rate: float | None


@dataclass(frozen=True)
class BinaryEvalWithCI(BinaryEval):
    intervals: dict[str, Interval | None]


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def binary_eval(pairs: Iterable[tuple[bool, bool]]) -> BinaryEval:
    """From (label, prediction) pairs, each True or 1 for suspicious."""
    counts = dict.fromkeys([(True, True), (False, True), (True, False), (False, False)], 0)
    for index, pair in enumerate(pairs):
        try:
            counts[tuple(pair)] += 1  # type: ignore[index]
        except (KeyError, TypeError):
            raise InputError(f"pair {index} is {pair!r}; give (label, prediction), each True, False, 1 or 0") from None
    tp, fp, fn, tn = counts.values()
    if not tp + fp + fn + tn:
        raise InputError("there are no pairs to evaluate")
    return BinaryEval(
        tp, fp, fn, tn, _share(tp, tp + fp), _share(tp, tp + fn), _share(2 * tp, 2 * tp + fp + fn), _share(fp, fp + tn)
    )


def wilson(part: int, whole: int, level: float = 0.95) -> Interval | None:
    """Unlike a bootstrap, it does not claim certainty for 12 right out of 12."""
    if not whole:
        return None
    low, high = binomtest(part, whole).proportion_ci(level, method="wilson")
    return float(low), float(high)


def _percentiles(values: "np.typing.NDArray[np.float64]", level: float) -> Interval:
    low, high = np.quantile(values, [(1 - level) / 2, (1 + level) / 2])
    return float(low), float(high)


def binary_eval_with_ci(pairs: Iterable[tuple[bool, bool]], seed: int = 0, level: float = 0.95) -> BinaryEvalWithCI:
    """Wilson intervals for the three rates. F1's comes from seeded draws of the matrix, under Jeffreys' prior."""
    if not 0 < level < 1:
        raise InputError(f"level must be between 0 and 1; got {level}")
    m = binary_eval(pairs)
    tp, fp, fn = np.random.default_rng(seed).dirichlet(np.array([m.tp, m.fp, m.fn]) + 0.5, RESAMPLES).T
    low, high = _percentiles(2 * tp / (2 * tp + fp + fn), level)
    intervals = {
        "precision": wilson(m.tp, m.tp + m.fp, level),
        "recall": wilson(m.tp, m.tp + m.fn, level),
        "f1": None if m.f1 is None else (min(low, m.f1), max(high, m.f1)),
        "false_filing_rate": wilson(m.fp, m.fp + m.tn, level),
    }
    return BinaryEvalWithCI(**vars(m), intervals=intervals)


def rate_with_interval(matrix: BinaryEvalWithCI, name: str) -> str:
    value, interval = getattr(matrix, name), matrix.intervals[name]
    return f"{Estimate(value, interval):.2f}" if interval else "undefined"


def recall_per_typology(pairs: Iterable[tuple[str | None, bool]]) -> dict[str, tuple[int, int]]:
    """From (labelled typology, filed) pairs: for each typology, how many cases were filed, and out of how many."""
    filed: dict[str, list[bool]] = {}
    for typology, prediction in pairs:
        if typology:
            filed.setdefault(typology, []).append(bool(prediction))
    return {typology: (sum(filed[typology]), len(filed[typology])) for typology in sorted(filed)}


@dataclass(frozen=True)
class Estimate:
    mean: float
    interval: Interval | None  # None from a single value

    def __format__(self, spec: str) -> str:
        mean, *ends = (format(value, spec or ".3f") for value in (self.mean, *(self.interval or ())))
        return f"{mean} ({' to '.join(ends)})" if ends else mean

    def __str__(self) -> str:
        return format(self)


def mean_with_ci(values: Sequence[float], seed: int = 0) -> Estimate:
    """A mean with its 95% percentile bootstrap interval."""
    rng, data = np.random.default_rng(seed), np.asarray(values, dtype=float)
    means = np.array([rng.choice(data, len(data)).mean() for _ in range(RESAMPLES)])
    return Estimate(fmean(values), _percentiles(means, 0.95) if len(data) > 1 else None)


def paired_difference(first: Sequence[float], second: Sequence[float], seed: int = 0) -> Estimate:
    """`first - second`, case by case. Pairing removes the spread that comes from some cases being harder."""
    if len(first) != len(second):
        raise InputError(
            f"a paired comparison needs the same cases on both sides; got {len(first)} and {len(second)} values"
        )
    return mean_with_ci([a - b for a, b in zip(first, second, strict=True)], seed)

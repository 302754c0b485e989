"""The names and weights that a user gives to a rubric, checked before any draft is scored."""

from numbers import Real
from typing import Any

from reward.case import InputError

LIGHTEST, HEAVIEST = 1e-6, 1e6


def checked_name(name: object, what: str) -> str:
    if not isinstance(name, str) or not name.strip():
        raise InputError(f"{what} must be a string that is not empty; got {name!r}")
    return name


def checked_weight(weight: object, what: str) -> float:
    """Only the ratios of weights matter, so one outside the range is a slip, or overflows in a sum."""
    if isinstance(weight, Real) and not isinstance(weight, bool):
        number: Any = weight
        if number == 0 or LIGHTEST <= number <= HEAVIEST:
            return float(number)
    raise InputError(
        f"{what} must be a number that is not negative: 0, or from {LIGHTEST:f} to {HEAVIEST:,.0f}; got {weight!r}"
    )

"""When a number, as it was put, is a true statement of a figure: exactly, as a marked rounding, or as a bound."""

from decimal import Decimal

from sarkit.prose.draft.claims import Value

TENTH = Decimal("0.1")
HALF = Decimal("0.5")
ENDLESS = Decimal("Infinity")


class Worked(Decimal):
    """A figure that remembers how it was worked out, so that a person can be shown."""

    step: tuple[Decimal, str, Decimal]


def _worked(result: Decimal, left: Decimal, operator: str, right: Decimal) -> Worked:
    worked = Worked(result)
    worked.step = left, operator, right
    return worked


def quotient(dividend: Decimal, divisor: Decimal | int) -> Decimal:
    return dividend if divisor == 1 else _worked(dividend / divisor, dividend, "÷", Decimal(divisor))


def difference(one: Decimal, other: Decimal) -> Decimal:
    """The larger less the smaller."""
    return _worked(abs(one - other), max(one, other), "−", min(one, other))


def limits(value: Value) -> tuple[Decimal, Decimal]:
    """The least and the most that the true figure can be. `fits` has the last word on the two ends."""
    number, relation, step = value.number, value.relation, value.step
    if relation in ("=", "about"):
        return number - step / 2, number + step
    if relation == "figures":
        return number, number * 10
    return (-ENDLESS, number) if "<" in relation else (number, ENDLESS)


def is_exact(value: Value, actual: Decimal) -> bool:
    """Cents may be left off a large amount."""
    if value.relation not in ("=", "about"):
        return False
    dropped_cents = value.relation == "=" and value.step == 1 and actual >= 100 and -HALF <= actual - value.number < 1
    return actual == value.number or dropped_cents


def fits(value: Value, actual: Decimal) -> bool:
    """A rounding is true if the figure rounds or truncates to it at the digits written, and is within a tenth."""
    if value.relation == "=":
        return is_exact(value, actual)
    low, high = limits(value)
    if value.relation == "about":
        return low <= actual < high and (value.step <= 1 or abs(actual - value.number) <= actual * TENTH)
    if value.relation == ">":
        return actual > low
    return low <= actual <= high if value.relation == "<=" else low <= actual < high


def in_currency(value: Value, currency: str) -> bool:
    return not value.currencies or currency in value.currencies

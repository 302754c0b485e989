"""When a written amount is a true statement of a figure: exactly, as a marked rounding, or as a bound."""

from collections.abc import Iterable
from decimal import Decimal

from reward.draft.mentions import Amount

ROUNDING = Decimal("0.1")  # "about $40,000" may be a tenth off, if that is what its last digit allows
CLOSE = Decimal("0.01")


def is_exactly(amount: Amount, value: Decimal) -> bool:
    """Cents may be left off a large amount."""
    if value in (amount.value, amount.other_value):
        return True
    return amount.step == 1 and value >= 100 and (0 < value - amount.value < 1 or 0 < amount.value - value <= 0.5)


def describes(amount: Amount, value: Decimal, derived: bool = False) -> bool:
    """`derived` figures, such as a mean, may be rounded to the digits shown."""
    if is_exactly(amount, value):
        return True
    error = abs(amount.value - value)
    if (derived or amount.step > 1) and error <= min(amount.step / 2, value * ROUNDING):
        return True
    if not (amount.hedge or amount.ranged):
        return False
    digits = amount.value.normalize().as_tuple()
    last_digit = Decimal(1).scaleb(int(digits.exponent))
    if amount.hedge == "about":
        return error <= max(value * CLOSE, min(last_digit, value * ROUNDING))
    if amount.hedge:
        return value / 2 <= amount.value <= value if amount.hedge == "over" else value <= amount.value <= value * 2
    is_round = len(digits.digits) == 1 or digits.digits[1:] == (5,) or set(digits.digits[1:]) == {9}
    return is_round and error <= value / 4


def in_currency(amount: Amount, currency: str) -> bool:
    return not amount.currencies or not currency or currency in amount.currencies


def any_true(amount: Amount, figures: Iterable[tuple[Decimal, str]], derived: bool = False) -> bool:
    slack = amount.value * 3 if amount.hedge or amount.ranged else amount.step  # a quick first test
    low, high = amount.value - slack, (amount.other_value or amount.value) + slack
    for value, currency in figures:
        if low <= value <= high and describes(amount, value, derived) and in_currency(amount, currency):
            return True
    return False

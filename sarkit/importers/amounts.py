"""Read a file's amounts and currencies. Where one has two readings, the other amounts decide, or the user does."""

import re
from collections.abc import Collection, Iterable
from decimal import Context, Decimal
from typing import NamedTuple

from reward.case import InputError
from sarkit.importers.cells import Cell, Number, clean, simplified
from sarkit.importers.names import WRITTEN

AMOUNT = re.compile(r"(?P<before>[^\d]*?)(?P<number>[.,]?\d(?:[\d.,' ]*\d)?)(?:[.,]-+(?!\S))?(?P<after>[^\d]*)")
EXPONENT = re.compile(r"[-+]?\d(?:[.,]\d+)?[eE][-+]?0?\d")  # above 1E+09, a spreadsheet may have rounded it
SIGN = re.compile(r"[-+(]|(?<!\w)(?:cr|dr|db|c|d|h|s)(?![\w$/])\.?")  # h and s are Haben and Soll
NEGATIVE = ("-", "(", "dr", "db", "d", "s")
LONGEST = 60  # characters
NO_USUAL_ONE = (WRITTEN["¥"], WRITTEN["kr"])


class Amount(NamedTuple):
    value: Decimal
    sign: str  # "-" for any way of writing a minus, "+" for any way of writing a plus, or ""
    currency: str  # as written beside the number


def _reading(number: str, mark: str) -> Decimal | None:
    """The number with `mark` as its decimal mark, if it can be read so."""
    group = "[,' ]" if mark == "." else "[.' ]"
    if re.fullmatch(rf"(?:\d*|[1-9]\d{{0,2}}(?:{group}\d{{2,3}})*{group}\d{{3}})(?:{re.escape(mark)}\d+)?", number):
        return Decimal(re.sub(group, "", number).replace(",", "."))
    return None


def _parts(text: str) -> re.Match[str] | None:
    return AMOUNT.fullmatch(clean(text)) if len(text) <= LONGEST else None


def decimal_mark(cells: Iterable[Cell], is_comma: bool | None) -> str:
    if is_comma is not None:
        return "," if is_comma else "."
    proof: dict[str, Cell] = {}
    doubt = None
    for place, text in cells:
        if not isinstance(text, Number) and (match := _parts(text)):
            point, comma = (_reading(match["number"], mark) for mark in ".,")
            if (point is None) != (comma is None):
                proof.setdefault("," if point is None else ".", (place, text))
            elif point != comma:
                doubt = doubt or f'{place}: "{text}" may be {point} or {comma}; pass --decimal-point or --decimal-comma'
    if len(proof) == 2:
        raise InputError(
            f'{proof[","][0]}: "{proof[","][1]}" has a decimal comma, but "{proof["."][1]}" a point; '
            "write all amounts one way"
        )
    if doubt and not proof:
        raise InputError(doubt)
    return next(iter(proof), ".")


def parse_amount(text: str, mark: str) -> Amount | None:
    """`(1,200.50)`, `-€5` and `5 DR` are amounts. `1.5 mio` is not."""
    if EXPONENT.fullmatch(text):
        return Amount(Decimal(text.replace(",", ".")), text[0] if text[0] in "+-" else "", "")
    match = _parts(text)
    if not match:
        return None
    value = _reading(match["number"], "." if isinstance(text, Number) else mark)
    around = f"{match['before']} {match['after']}"
    signs = [sign.rstrip(".") for sign in SIGN.findall(around)]
    currency = SIGN.sub("", around).replace(")", "").strip()
    is_known = not currency or simplified(currency) in WRITTEN
    if value is None or len(signs) > 1 or not is_known or around.count("(") != around.count(")"):
        return None
    value = _without_noise(value)
    if signs and signs[0] in NEGATIVE:
        return Amount(-value, "-", currency)
    return Amount(value, "+" if signs else "", currency)


def _without_noise(value: Decimal) -> Decimal:
    """412.30000000000001 is 412.30, as a program printed it from a float, which holds 15 digits."""
    rounded = Context(prec=15).normalize(value)
    return rounded if _places(value) > 4 >= _places(rounded) else value


def _places(value: Decimal) -> int:
    return -int(value.as_tuple().exponent)


def read_amount(place: str, text: str, mark: str) -> Amount:
    if amount := parse_amount(text, mark):
        return amount
    raise InputError(
        f'{place}: "{text[:LONGEST]}" is not an amount; write it as -1234{mark}50, with at most an ISO 4217 code '
        "or a symbol beside it, or check --column and --decimal-comma"
    )


def currency_code(place: str, written: Iterable[str], default: str | None, own: Collection[str] = ()) -> str:
    """The one currency that all the hints allow. Where they allow several, as `$` does, `default` or the usual one.

    `own` has further codes that the user vouches for.
    """
    allowed: tuple[str, ...] | None = None
    for hint in filter(None, written):
        name = simplified(hint)
        codes = WRITTEN.get(name.rstrip(".")) or [code.upper() for code in own if simplified(code) == name]
        if not codes:
            raise InputError(
                f'{place}: "{hint}" is not an ISO 4217 currency code or a known token; write one such as USD, '
                f'check --column or, if it is a currency, pass --allow-currency "{hint}"'
            )
        allowed = tuple(code for code in codes if allowed is None or code in allowed)
        if not allowed:
            raise InputError(
                f'{place}: names two currencies, one being "{hint}"; keep one, or check --column currency=NAME'
            )
    if default and (allowed is None or default in allowed):
        return default
    if allowed is None or allowed in NO_USUAL_ONE:
        raise InputError(
            f"{place}: the currency is not given, or could be one of several; pass --currency or --column currency=NAME"
        )
    return allowed[0]


def with_cents(amount: Decimal) -> Decimal:
    """One spelling for an amount, whichever way its file wrote it."""
    amount = abs(amount).normalize()
    return Decimal(f"{amount:.2f}") if _places(amount) < 2 else amount

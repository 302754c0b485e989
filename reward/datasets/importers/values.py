"""Read a file's dates and amounts. Where a value has two readings, its file's other values decide, or the user does."""

import datetime as dt
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal

from reward.case import InputError
from reward.datasets.importers.tables import Number
from reward.draft.dates import MONTHS
from reward.money import CURRENCIES

Cell = tuple[str, str]  # place, text
TIME = re.compile(r"(?:[ ,]+|t)(?:at )?\d\d?:\d\d.*$")
WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
YEAR_FIRST = re.compile(r"(\d{4})[-/. 年]+(\d\d?)[-/. 月]+(\d\d?)[日.]?|((?:19|20)\d\d)(\d\d)(\d\d)")
YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
NAMED = re.compile(
    r"(?:(\d\d?)(?:st|nd|rd|th|\.)?[- /]?([a-z]+)|([a-z]+)\.?[- /](\d\d?)(?:st|nd|rd|th)?)\.?,?[- /]?(\d{4}|\d\d)"
)
SERIAL = re.compile(r"[3-5]\d{4}(?:\.\d+)?")  # Excel's days since 1899, for 1982 to 2064
AMOUNT = re.compile(r"(?P<before>[^\d]*?)(?P<number>[.,]?\d(?:[\d.,' ]*\d)?)(?P<after>[^\d]*)")
EXPONENT = re.compile(r"[-+]?\d(?:\.\d+)?[eE][-+]?0?\d")  # above 1E+09, a spreadsheet may have rounded it
NOTHING = ("", "-", "--", "n/a", "na", "null", "none", "nan")


def clean(text: str) -> str:
    return re.sub("[−–—]", "-", unicodedata.normalize("NFKC", text)).replace("’", "'").strip().lstrip("'").lower()


def _date_text(text: str) -> str:
    return WEEKDAY.sub("", TIME.sub("", clean(text)))


def is_day_first(cells: Iterable[Cell]) -> bool:
    """Dates with dots, such as 03.04.2026, put the day first unless one of them cannot."""
    proof: dict[bool, Cell] = {}
    doubt = None
    for place, text in cells:
        if match := YEAR_LAST.fullmatch(_date_text(text)):
            first, second = int(match[1]), int(match[3])
            if max(first, second) > 12:
                proof.setdefault(first > 12, (place, text))
            elif first != second and match[2] != ".":
                doubt = doubt or (place, text, first, second)
    if len(proof) == 2:
        raise InputError(
            f'{proof[False][0]}: "{proof[False][1]}" has the month first, but "{proof[True][1]}" the day; '
            "write all dates in one order"
        )
    if doubt and not proof and min(doubt[2:]) > 0:
        months = " or ".join(f"{dt.date(2000, month, 1):%B}" for month in doubt[2:])
        raise InputError(f'{doubt[0]}: "{doubt[1]}" may be {months}; pass --day-first or --month-first')
    return next(iter(proof), True)


def read_date(place: str, text: str, day_first: bool) -> dt.date:
    """A time of day is dropped, and the date is kept as written."""
    value = _date_text(text)
    with suppress(ValueError, KeyError):
        if match := YEAR_FIRST.fullmatch(value):
            return dt.date(*(int(part) for part in match.groups() if part))
        if match := YEAR_LAST.fullmatch(value):
            day, month = (match[1], match[3]) if day_first else (match[3], match[1])
            return dt.date(_year(match[4]), int(month), int(day))
        if match := NAMED.fullmatch(value):
            return dt.date(_year(match[5]), MONTHS[match[2] or match[3]], int(match[1] or match[4]))
        if SERIAL.fullmatch(value):
            return dt.date(1899, 12, 30) + dt.timedelta(int(float(value)))
    raise InputError(f'{place}: "{text}" is not a date; write it as 2026-03-31, or check --day-first and --month-first')


def _year(digits: str) -> int:
    return int(digits) if len(digits) == 4 else dt.datetime.strptime(digits, "%y").year


def _reading(number: str, mark: str) -> Decimal | None:
    """The number with `mark` as its decimal mark, if it can be read so."""
    group = "[,' ]" if mark == "." else "[.' ]"
    if re.fullmatch(rf"(?:\d*|[1-9]\d{{0,2}}(?:{group}\d{{2,3}})*{group}\d{{3}})(?:{re.escape(mark)}\d+)?", number):
        return Decimal(re.sub(group, "", number).replace(",", "."))
    return None


def decimal_mark(cells: Iterable[Cell]) -> str:
    proof: dict[str, Cell] = {}
    doubt = None
    for place, text in cells:
        if not isinstance(text, Number) and (match := AMOUNT.fullmatch(clean(text))):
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


def read_amount(place: str, text: str, mark: str) -> tuple[Decimal, bool, str]:
    """An amount with its sign, whether a sign was written, and any currency written beside it."""
    if EXPONENT.fullmatch(text):
        return Decimal(text), text[0] in "+-", ""
    match = AMOUNT.fullmatch(clean(text))
    value = _reading(match["number"], "." if isinstance(text, Number) else mark) if match else None
    around = f"{match['before']} {match['after']}" if match else ""
    signs = re.findall(r"[-+]|\(|\b[cd]r\b", around)
    currency = re.sub(r"[-+()]|\b[cd]r\b\.?", "", around).strip()
    known = not currency or currency in CURRENCIES or re.fullmatch("[a-z]{3}", currency)
    if value is None or len(signs) > 1 or not known or around.count("(") != around.count(")"):
        raise InputError(f'{place}: "{text}" is not an amount; write it as -1234{mark}50')
    return -value if signs and signs[0] in ("-", "(", "dr") else value, bool(signs), currency


def currency_code(place: str, written: Iterable[str], default: str | None) -> str:
    """The one currency that all the hints allow. Where they allow several, as `$` does, `default` or the usual one."""
    options: list[str] | None = None
    for hint in filter(None, map(clean, written)):
        codes = CURRENCIES.get(hint) or ((hint.upper(),) if re.fullmatch("[a-z]{3,4}", hint) else None)
        if not codes:
            raise InputError(f'{place}: "{hint}" is not a known currency; write its three-letter code')
        if not (options := [code for code in codes if options is None or code in options]):
            raise InputError(f'{place}: names two currencies, one being "{hint}"; keep one')
    if default and (options is None or default.upper() in options):
        return default.upper()
    if options is None or options == ["CNY", "JPY"]:
        raise InputError(
            f"{place}: the currency is not given, or could be either of two; add a currency column, or pass --currency"
        )
    return options[0]


def with_cents(amount: Decimal) -> Decimal:
    """One spelling for an amount, whichever way its file wrote it."""
    amount = abs(amount).normalize()
    return Decimal(f"{amount:.2f}") if int(amount.as_tuple().exponent) > -2 else amount

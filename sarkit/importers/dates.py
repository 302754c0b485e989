"""Read a file's dates. Where one has two readings, the file's other dates decide, or the user does."""

import datetime as dt
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

from reward.case import InputError
from sarkit.importers.cells import Cell, clean
from sarkit.importers.names import MONTHS
from sarkit.importers.options import LedgerOptions

TIME = re.compile(r"(?:[ ,/_-]+|t|(?<=日))(?:at |[上下]午 ?)?\d\d?:\d\d[^;|\t]*$|(?<=^\d{8})[ t]?\d{6}$")
WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
YEAR_FIRST = re.compile(r"(\d{4})[-/. 年년]+(\d\d?)[-/. 月월]+(\d\d?)[日일.]?|((?:19|20)\d\d)(\d\d)(\d\d)")
YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)\.?")
_DAY, _MONTH, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?", r"(?P<month>[^\W\d]{3,})\.?", r"(?P<year>\d{4}|\d\d)"
NAMED = [
    re.compile(rf"{_DAY}(?: de |[- /])?{_MONTH},?(?: de |[- /])?{_YEAR}"),
    re.compile(rf"{_MONTH}[- /]{_DAY},?[- /]?{_YEAR}"),
    re.compile(rf"(?=\d{{4}}){_YEAR}[- /]{_MONTH}[- /]{_DAY}"),
]
SERIAL = re.compile(r"[3-5]\d{4}(?:[.,]\d+)?")  # Excel's days since 1899, for 1982 to 2064
SHAPES = [YEAR_FIRST, YEAR_LAST, *NAMED, SERIAL, re.compile(r"\d{6}|\d{8}")]
LONGEST = 60  # characters


def _date_text(text: str) -> str:
    return WEEKDAY.sub("", TIME.sub("", clean(text[:LONGEST])))


def looks_like_date(text: str, date_format: str | None = None) -> bool:
    """It has a date's shape, though it may be no date, as February 30 is not."""
    value = _date_text(text)
    return any(shape.fullmatch(value) for shape in SHAPES) or bool(date_format and _formatted(text, date_format))


def read_dates(cells: Sequence[Cell], options: LedgerOptions) -> list[dt.date]:
    """A time of day is dropped, and the date is kept as written."""
    if options.date_format:
        return [_read_formatted(place, text, options.date_format) for place, text in cells]
    day_first = options.day_first
    if day_first is None:
        numeric = [(place, match) for place, text in cells if (match := YEAR_LAST.fullmatch(_date_text(text)))]
        _check_year_is_last(numeric)
        day_first = _is_day_first(numeric)
    return [_read(place, text, day_first) for place, text in cells]


@lru_cache(2**16)
def minute_of_day(text: str) -> int:
    """Of a cell that has a time, with or without its date. 0 if it has none."""
    if clock := re.search(r"(\d\d?):(\d\d)", text):
        half = re.search(r"(pm|下午)|am|上午", clean(text))
        return 60 * (int(clock[1]) % 12 + 12 * bool(half[1]) if half else int(clock[1])) + int(clock[2])
    fraction = re.fullmatch(r"\d*[.,](\d+)", text)  # of a day, as a spreadsheet counts
    return round(float(f".{fraction[1]}") * 86_400) // 60 if fraction else 0


def _formatted(text: str, date_format: str) -> dt.date | None:
    for value in (text, _date_text(text)):
        with suppress(ValueError, re.error):
            return dt.datetime.strptime(value, date_format).date()
    return None


def _read_formatted(place: str, text: str, date_format: str) -> dt.date:
    if "%y" not in date_format.lower():
        raise InputError(f'--date-format "{date_format}" has no year; write it as %d/%m/%Y, or %y for two digits')
    date = _formatted(text, date_format) or _formatted(text, "%Y-%m-%d")  # a workbook's date cells have no format
    if not date:
        raise InputError(f'{place}: "{text}" is not a date of the form {date_format}; check --date-format')
    return date


def _check_year_is_last(dates: list[tuple[str, re.Match[str]]]) -> None:
    """26-03-02 and 26-03-14 are likelier two weeks of 2026 than twelve years."""
    if not dates or any(len(m[1]) != 2 or len(m[4]) != 2 or int(m[3]) > 12 or int(m[4]) > 31 for _, m in dates):
        return
    firsts, lasts = ([int(match[group]) for _, match in dates] for group in (1, 4))
    years_if_first, years_if_last = max(firsts) - min(firsts), max(lasts) - min(lasts)
    place, match = dates[0]
    mark = match[2]
    if years_if_first < years_if_last or (years_if_first == years_if_last and mark == "-" and firsts != lasts):
        raise InputError(
            f'{place}: "{match[0]}" may begin with its year; '
            f"pass --date-format %y{mark}%m{mark}%d if so, or else --day-first or --month-first"
        )


def _is_day_first(dates: list[tuple[str, re.Match[str]]]) -> bool:
    """Dates with dots, such as 03.04.2026, put the day first unless one of them cannot."""
    proof: dict[bool, Cell] = {}
    doubt = None
    for place, match in dates:
        first, second = int(match[1]), int(match[3])
        if max(first, second) > 12:
            proof.setdefault(first > 12, (place, match[0]))
        elif first != second and first and second and match[2] != "." and not doubt:
            months = " or ".join(f"{dt.date(2000, month, 1):%B}" for month in (first, second))
            doubt = f'{place}: "{match[0]}" may be {months}; pass --day-first or --month-first'
    if len(proof) == 2:
        raise InputError(
            f'{proof[False][0]}: "{proof[False][1]}" has the month first, but "{proof[True][1]}" the day; '
            "write all dates in one order"
        )
    if doubt and not proof:
        raise InputError(doubt)
    return next(iter(proof), True)


def _read(place: str, text: str, day_first: bool) -> dt.date:
    value = _date_text(text)
    with suppress(ValueError):
        if match := YEAR_FIRST.fullmatch(value):
            return dt.date(*(int(part) for part in match.groups() if part))
        if match := YEAR_LAST.fullmatch(value):
            day, month = (match[1], match[3]) if day_first else (match[3], match[1])
            return dt.date(_year(match[4]), int(month), int(day))
        for shape in NAMED:
            if match := shape.fullmatch(value):
                return dt.date(_year(match["year"]), _month(match["month"]), int(match["day"]))
        if SERIAL.fullmatch(value):
            return dt.date(1899, 12, 30) + dt.timedelta(int(value[:5]))
    if not text:
        raise InputError(f'{place}: "" is not a date; fill it in or, if this is no transaction, pass --skip date=')
    raise InputError(
        f'{place}: "{text}" is not a date; mend it, give its form with --date-format, '
        f'or leave the row out with --skip "date={text}"'
    )


def _month(name: str) -> int:
    """0, which no date has, for a name that is not known."""
    return next((number for number, starts in enumerate(MONTHS, 1) if name.startswith(starts)), 0)


def _year(digits: str) -> int:
    return int(digits) if len(digits) == 4 else dt.datetime.strptime(digits, "%y").year

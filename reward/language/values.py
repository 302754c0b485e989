"""What a slot may hold, how it is written, and the other spellings that are read as the same.

spell(Money(Decimal(9400), "USD"), "en")     # $9,400; "USD 9400.00" is read too
spell(Day(date(2026, 2, 9), False), "zh")    # 2月9日; "9 February 2026" is read too
"""

import datetime as dt
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

from reward.figures import Money
from reward.money import CURRENCIES, show
from reward.text import normal

Language = Literal["en", "zh"]
MONTHS = "January February March April May June July August September October November December".split()
JOINERS = (",AND", "AND", ",", "、", "和", "")
MARKUP = str.maketrans("|<>[]＜＞［］【】〔〕", "/‹›()‹›()()()", "\0\b\x1b\x7f\u200f\u202b\u202d\u202e\u2067")
LAYOUT = re.compile(r"(?<![\d*`])[*`]++|[*`]++(?!\d)| (?!\d)|(?<!\d) ")


class Word(NamedTuple):
    en: str
    zh: str


class Day(NamedTuple):
    date: dt.date
    year: bool  # whether the year must be given


@dataclass(frozen=True)
class Each:
    """A list, in any order."""

    items: tuple[object, ...]


@lru_cache(maxsize=4096)
def as_data(text: str) -> str:
    """A user's text as one table cell: it cannot start a line, a column or a chat template's special token."""
    return " ".join(text.split()).translate(MARKUP)


@lru_cache(maxsize=4096)
def fold(text: str) -> str:
    """Text without its layout: one letter case, no emphasis, and no space except between digits."""
    return LAYOUT.sub("", " ".join((text if text.isascii() else normal(text).replace("。", ".")).upper().split()))


def spell(value: object, language: Language) -> str:
    """A list is a run of values. Text is written as it stands, and any other value as `str` gives it."""
    match value:
        case str():
            return value
        case list():
            return "".join([part if type(part) is str else spell(part, language) for part in value])
        case Word():
            return value.zh if language == "zh" else value.en
        case Money():
            return as_data(show(*value))
        case Day(date, year) if language == "zh":
            return f"{date.year}年" * year + f"{date.month}月{date.day}日"
        case Day(date, year):
            return f"{MONTHS[date.month - 1][:3]} {date.day}" + f", {date.year}" * year
        case Each(items):
            *others, last = (spell(item, language) for item in items)
            comma, joiner = ("、", "和") if language == "zh" else (", ", " and ")
            return comma.join(others) + joiner + last if others else last
    return str(value)


def read(value: object, language: Language, text: str, at: int) -> int | None:
    """Where a spelling of the value ends, if folded text has one at this place."""
    if isinstance(value, str):
        return at + len(fold(value)) if text.startswith(fold(value), at) else None
    if isinstance(value, list):
        for part in value:
            if (end := read(part, language, text, at + text.startswith(" ", at))) is None:
                return None
            at = end
        return at
    if isinstance(value, Each):
        return _read_each(list(value.items), language, text, at)
    spellings = _spellings(value) if isinstance(value, Money | Day) else [fold(spell(value, language))]
    return max((at + len(spelling) for spelling in spellings if text.startswith(spelling, at)), default=None)


def _read_each(items: list[object], language: Language, text: str, at: int) -> int | None:
    starts = [at]
    while items:
        ends = ((read(item, language, text, start), n) for start in starts for n, item in enumerate(items))
        if not (found := max(((end, n) for end, n in ends if end), default=None)):
            return None
        at, _ = found[0], items.pop(found[1])
        starts = [at + len(joiner) for joiner in JOINERS if text.startswith(joiner, at)]
    return at


@lru_cache(maxsize=1024)
def _spellings(value: Money | Day) -> set[str]:
    return set(fold("|".join(_of_money(*value) if isinstance(value, Money) else _of_day(*value))).split("|"))


def _of_money(amount: object, currency: str) -> list[str]:
    shown = show(amount, "").strip()  # type: ignore[arg-type]
    numbers = [shown] if "." in shown else [shown, f"{shown}.00"]
    numbers += [number.replace(",", "") for number in numbers]
    names = {currency, *(name for name, codes in CURRENCIES.items() if codes[0] == currency)}
    return [spelling for name in names for number in numbers for spelling in (name + number, number + name)]


def _of_day(date: dt.date, needs_year: bool) -> list[str]:
    """`02/03/2026` may be either of two days, and is not read."""
    name, suffix = MONTHS[date.month - 1], {1: "st", 2: "nd", 3: "rd"}.get(date.day % 20 % 30, "th")
    days = {f"{date.day}", f"{date.day:02}", f"{date.day}{'st' if date.day == 31 else suffix}"}
    months = {name, name[:3], f"{name[:3]}.", name[:4] if date.month == 9 else name}
    short = [spelling for month in months for day in days for spelling in (f"{month} {day}", f"{day} {month}")]
    full = [f"{spelling}{comma} {date.year}" for spelling in short for comma in (",", "")]
    full += [*(date.isoformat().replace("-", mark) for mark in "-/."), spell(Day(date, True), "zh")]
    full += [f"{day}-{month}-{date.year}" for day in days for month in months]
    if date.day > 12 or date.day == date.month:
        full += [f"{date:%m/%d/%Y}", f"{date:%d/%m/%Y}", f"{date.month}/{date.day}/{date.year}"]
    return full if needs_year else [*full, *short, spell(Day(date, False), "zh")]

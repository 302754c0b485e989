"""What a sentence may mention. Offsets are within the sentence, and a mention keeps every reading it allows."""

import datetime as dt
from dataclasses import dataclass, field
from decimal import Decimal
from operator import attrgetter
from typing import Literal, NamedTuple

from reward.draft.layout import Passage

START = attrgetter("start")


@dataclass(slots=True, eq=False)
class Mention:
    start: int
    end: int


@dataclass(slots=True, eq=False)
class Anchor(Mention):
    """`[T002]`, or the range `T002–T006`. `ids` is empty when it does not resolve."""

    ids: tuple[str, ...]
    bracketed: bool = False


@dataclass(slots=True, eq=False)
class Amount(Mention):
    """`$47K` is 47000 with a step of 1000. `currencies` is empty on a bare number."""

    value: Decimal
    step: Decimal
    currencies: tuple[str, ...] = ()
    other_value: Decimal | None = None  # "9.500" is 9.5 or 9500
    hedge: Literal["", "about", "over", "under"] = ""
    weak: bool = False  # a bare whole number, which may not be money at all
    ranged: bool = False  # one end of "between $9,200 and $9,800"


class Day(NamedTuple):
    """A date, of which a draft may leave parts out (0): `March 2`, `March 2026`, `the 3rd`."""

    year: int
    month: int
    day: int

    def fits(self, date: dt.date) -> bool:
        return self.day in (0, date.day) and self.month in (0, date.month) and self.year in (0, date.year)


@dataclass(slots=True, eq=False)
class Date(Mention):
    """`6/12` has two readings, month first and then day first."""

    readings: tuple[Day, ...]
    until: "Date | None" = None  # set on the first date of a range
    ranged: bool = False
    weak: bool = False  # "1/3" or "the 3rd", which may not be a date at all


@dataclass(slots=True, eq=False)
class Count(Mention):
    """`four cash deposits`. A `partial` count (`two more`, `two of the`) speaks of some of them only."""

    value: int
    of: Literal["transactions", "place", "party", "sender", "receiver"]
    partial: bool = False


@dataclass(slots=True, eq=False)
class Term(Mention):
    """A phrase of the vocabulary. The kinds are listed in `reward.draft.vocabulary`."""

    kind: str
    value: str
    role: Literal["", "sender", "receiver"] = ""
    short: bool = False  # "Orchid" for Orchid Holdings SA, which may be an ordinary word


@dataclass(slots=True, eq=False)
class Sentence:
    passage: Passage
    text: str
    low: str
    words: list[str]  # lower case, without those that belong to ledger values
    anchors: list[Anchor] = field(default_factory=list)
    amounts: list[Amount] = field(default_factory=list)
    dates: list[Date] = field(default_factory=list)
    counts: list[Count] = field(default_factory=list)
    terms: list[Term] = field(default_factory=list)

    def quote(self, mention: Mention) -> str:
        return self.text[mention.start : mention.end]

    def before(self, mention: Mention, reach: int = 40) -> str:
        return self.low[max(0, mention.start - reach) : mention.start]

    def after(self, mention: Mention, reach: int = 40) -> str:
        return self.low[mention.end : mention.end + reach]

    def of_kind(self, *kinds: str) -> list[Term]:
        return [term for term in self.terms if term.kind in kinds]

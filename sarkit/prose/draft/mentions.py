"""What a sentence may mention. Offsets are within the sentence, and a mention keeps every reading it allows."""

import datetime as dt
from collections.abc import Hashable
from dataclasses import dataclass, field
from decimal import Decimal
from operator import attrgetter
from typing import Any, ClassVar, NamedTuple

from reward.sections import Passage

START = attrgetter("start")


@dataclass(slots=True, eq=False)
class Mention:
    start: int
    end: int
    lead: str = field(default="", kw_only=True)  # the text between the mention before and this one


@dataclass(slots=True, eq=False)
class Anchor(Mention):
    """`[T002]`, or the range `T002–T006`. `ids` is empty when it does not resolve."""

    ids: tuple[str, ...]
    bracketed: bool = False
    kind: ClassVar[str] = "anchor"


@dataclass(slots=True, eq=False)
class Number(Mention):
    """`$47K` is an amount of 47000 with a step of 1000. A bare `number` is one that is none of the other kinds."""

    kind: str  # amount, count, percent, times, duration or number
    value: Decimal
    step: Decimal = Decimal(1)
    currencies: tuple[str, ...] = ()
    other_value: Decimal | None = None  # "9.500" is 9.5 or 9500
    of: str = ""  # what is counted (transactions, place, party, sender, receiver), or a duration's unit
    hedge: str = ""  # about, over, under, at least, at most; "seven figures" is 1,000,000 hedged by figures
    until: "Number | None" = None  # set on the first number of a range
    ranged: bool = False
    partial: bool = False  # "two more", "two of the"
    cues: frozenset[str] = frozenset()  # the words that say what an amount is: sum, each, profile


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
    kind: ClassVar[str] = "date"


@dataclass(slots=True, eq=False)
class Term(Mention):
    """A name, or a phrase of `sarkit.prose.draft.lexicon`, where the kinds are listed."""

    kind: str
    value: str
    role: str = ""  # of a party: sender, receiver or subject
    short: bool = False  # "Orchid" for Orchid Holdings SA
    form: str = ""  # of a noun: one or many


AnyMention = Anchor | Number | Date | Term


@dataclass(slots=True, eq=False)
class Sentence:
    passage: Passage
    text: str
    low: str
    words: list[str]  # lower case, without those that belong to ledger values
    mentions: list[AnyMention] = field(default_factory=list)  # all of those below, in order
    anchors: list[Anchor] = field(default_factory=list)
    dates: list[Date] = field(default_factory=list)
    numbers: list[Number] = field(default_factory=list)
    terms: list[Term] = field(default_factory=list)
    clauses: dict[Hashable, Any] = field(default_factory=dict)  # the reader's, kept for a sentence that comes again

    def at(self, passage: Passage) -> "Sentence":
        """The same sentence in another place. What was read of it is shared, and is never changed."""
        found = (self.mentions, self.anchors, self.dates, self.numbers, self.terms, self.clauses)
        return Sentence(passage, self.text, self.low, self.words, *found)

    @property
    def amounts(self) -> list[Number]:
        return [number for number in self.numbers if number.kind == "amount"]

    def quote(self, mention: Mention) -> str:
        return self.text[mention.start : mention.end]

    def before(self, mention: Mention, reach: int = 40) -> str:
        return self.low[max(0, mention.start - reach) : mention.start]

    def after(self, mention: Mention, reach: int = 40) -> str:
        return self.low[mention.end : mention.end + reach]

    def of_kind(self, *kinds: str) -> list[Term]:
        return [term for term in self.terms if term.kind in kinds]

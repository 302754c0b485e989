"""Typed claims. A claim says which rows it means, and is judged on those alone.

"Two wires totaling $25,000 went to Gulfstream."
Figure("count", WIRES_TO_GULFSTREAM, Value(2)), Figure("sum", WIRES_TO_GULFSTREAM, Value(25_000))
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, NamedTuple

from sarkit.prose.draft.mentions import AnyMention, Day


class Value(NamedTuple):
    """A number as it was put. `step` is the unit of its last digit: 1,000 for `about $28,000`."""

    number: Decimal
    relation: str = "="  # =, about, <, <=, >, >=, or figures: with as many digits
    step: Decimal = Decimal(1)
    currencies: tuple[str, ...] = ()

    @property
    def is_bound(self) -> bool:
        return self.relation[0] in "<>"

    @property
    def is_precise(self) -> bool:
        return self.relation in ("=", "about") and self.step * 100 <= self.number


class Party(NamedTuple):
    name: str
    role: str = ""  # sender or receiver


class Side(NamedTuple):
    """Some of a case's several accounts. `names` has their numbers, and how the ledger spells a holder who is named."""

    names: tuple[str, ...]
    role: str = ""  # sender or receiver
    acts: bool = False  # a person who may have acted on any account, so that the rows need not be of these


class Rows(NamedTuple):
    """A selection. Every slot that is filled narrows it, and within a slot any one item will do."""

    ids: tuple[str, ...] = ()
    days: tuple[Day, ...] = ()
    periods: tuple[tuple[Day | None, Day | None], ...] = ()
    places: tuple[str, ...] = ()
    parties: tuple[Party, ...] = ()
    directions: tuple[str, ...] = ()
    channels: tuple[str, ...] = ()
    memos: tuple[str, ...] = ()
    sizes: tuple[Value, ...] = ()  # bounds on the amount, all of which hold
    accounts: tuple[Side, ...] = ()

    def only(self, *slots: str) -> "Rows":
        return Rows(**{slot: getattr(self, slot) for slot in slots})

    def having(self, slot: str, *items: Any) -> "Rows":
        """A copy with these items in one slot. With no item, the slot is emptied."""
        return self._replace(**{slot: items})

    def joined(self, others: Iterable["Rows"]) -> "Rows":
        """A copy whose empty slots are filled from others."""
        return Rows(*(next(filter(None, slot), ()) for slot in zip(self, *others, strict=True)))


ALL = Rows()


class Row(NamedTuple):
    """Some selected row has this amount."""

    rows: Rows
    value: Value
    op: str = "row"


class Every(NamedTuple):
    """`Each was under $10,000`."""

    rows: Rows
    value: Value
    op: str = "every"


class Figure(NamedTuple):
    """`op` is sum, mean, monthly, min, max or count, or what else is counted: day, place, party, sender or receiver."""

    op: str
    rows: Rows
    value: Value
    rank: int = 1  # of an extreme


class Gap(NamedTuple):
    """`op` is net (what came in and did not go out), or any difference between two figures."""

    op: str
    value: Value


class Time(NamedTuple):
    """`op` is lag (`two days later`), or either that or a span (`within a week`, `over 67 days`)."""

    op: str
    unit: str
    value: Value


class Period(NamedTuple):
    """The rows begin and end on these days."""

    first: Day
    last: Day
    op: str = "period"


class Share(NamedTuple):
    """`90% of credits`, `19 times the profile`. With no `whole`, it is of the profile's figure."""

    part: Rows
    whole: Rows | None
    value: Value  # as a ratio
    op: str = "share"


class Quoted(NamedTuple):
    """The case holds this, in what `op` names: profile, memo, threshold, subject, holder, anchor, day and so on."""

    op: str
    value: Any


class Flag(NamedTuple):
    """A red flag that the text names. One that is only hinted at is not `firm`, and cannot be false."""

    name: str
    firm: bool = True
    op: str = "flag"


OfRows = Row | Every | Figure
Query = OfRows | Gap | Time | Period | Share | Quoted | Flag


class Statement(NamedTuple):
    """What one mention asserts. It holds if any of its readings does, and the first is the likeliest."""

    mention: AnyMention
    readings: tuple[Query, ...]
    negated: bool = False
    vague: bool = False  # it may not be about the ledger at all, so the ledger cannot contradict it


class Qualifier(NamedTuple):
    mention: AnyMention
    slot: str
    item: Any


@dataclass(slots=True, eq=False)
class Clause:
    """Statements about one set of rows. `figures` settle together which set that is, and `remarks` follow."""

    qualifiers: list[Qualifier]
    rows: Rows
    figures: list[Statement] = field(default_factory=list)
    remarks: list[Statement] = field(default_factory=list)
    inherits: list[Rows] = field(default_factory=list)  # what may narrow it further, from the words around it
    start: int = -1  # of its piece of the sentence, which may give several clauses
    flows: bool = False  # it speaks of money moving
    unread: tuple[str, ...] = ()  # its words that played no part
    asides: tuple[str, ...] = ()  # the like, in the parts of its sentence that have no figure
    topics: tuple[str, ...] = ()  # its words that some memo has
    outside: str = ""  # elsewhere: a birth date, a declined wire; hearsay: what somebody said
    # How it points at rows that its qualifiers do not pick out:
    refers_back: bool = False  # "these deposits", or no noun at all
    partly: bool = False  # "the first deposits", "all other credits"
    denies: bool = False  # "no wires"

    @property
    def ops(self) -> set[str]:
        return {claim.op for statement in self.figures for claim in statement.readings}

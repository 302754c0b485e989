"""A case, indexed so that a claim costs no more than the rows that it selects. A set of rows is a bit mask."""

import datetime as dt
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Hashable, Iterable
from decimal import Decimal
from functools import cached_property, lru_cache, reduce
from operator import and_, attrgetter, or_

from reward.anchors import citable
from reward.case import Case, Transaction
from reward.money import channel_key
from reward.text import words
from sarkit.prose.draft import parse
from sarkit.prose.draft.accounts import ROLES
from sarkit.prose.draft.claims import Party, Rows, Side, Value
from sarkit.prose.draft.lexicon import RAILS, channels_in
from sarkit.prose.draft.mentions import Day, Sentence
from sarkit.prose.draft.vocabulary import Vocabulary, english, spelt_out
from sarkit.prose.ledger.spellings import numbered, with_one_spelling
from sarkit.prose.ledger.values import fits, in_currency, limits

REMEMBERED = 4000  # groups and selections of one ledger


@lru_cache(maxsize=4096)
def _words(text: str | None) -> tuple[str, ...]:
    return words(text or "")


@lru_cache(maxsize=4096)
def _channels(text: str | None) -> set[str]:
    return channels_in(text or "")


@lru_cache(maxsize=4096)
def _is_plain(channel: str) -> bool:
    """`transfer` is understood, though it names no channel. A bank's own code, such as `TLR W/D`, may be any."""
    return all(word in english()[0] or not word.isascii() for word in words(channel)) and not any(
        w in channel.lower() for w in ("teller", "branch", "deposit", "withdraw")
    )


def _rails(t: Transaction, _: "Ledger") -> set[str]:
    """The channel decides. A memo speaks where it names none, unless it is a fee, and cash may be at an ATM."""
    named, remarked = _channels(t.channel), _channels(t.memo) | _channels(t.location)
    if not named and not {"fee", "charge", "费"} & {*_words(t.channel), *_words(t.memo)}:
        is_transfer = not t.channel or _is_plain(t.channel)
        return remarked or {"" if is_transfer else "?"}
    return named | (remarked & {"atm", "zelle", "venmo", "p2p", "online", "mobile", "counter"})


def day_forms(date: dt.date) -> tuple[Day, ...]:
    """Every way in which a draft can truly refer to a date."""
    year, month, day = date.year, date.month, date.day
    return Day(year, month, day), Day(0, month, day), Day(0, 0, day), Day(year, month, 0), Day(0, month, 0)


FACETS: dict[str, Callable[[Transaction, "Ledger"], Iterable[Hashable]]] = {
    "amount": lambda t, _: (t.amount,),
    "currency": lambda t, _: (t.currency,),
    "day": lambda t, _: day_forms(t.date),
    "date": lambda t, _: (t.date,),
    "month": lambda t, _: ((t.date.year, t.date.month),),
    "direction": lambda t, ledger: (ledger.case.direction(t),),
    "channel": lambda t, _: (channel_key(t.channel),),
    "rail": _rails,
    "remarked rail": lambda t, _: _channels(t.memo),
    "place": lambda t, _: (t.location,) if t.location else (),
    "memo": lambda t, _: (t.memo,) if t.memo else (),
    "party": lambda t, _: {t.sender: 0, t.receiver: 0},
    "counterparty": lambda t, ledger: (
        [p for p in (t.sender, t.receiver) if p and p not in ledger.accounts] or [re.sub(r"\d", "", t.memo or "")]
    ),
    "sender": lambda t, _: (t.sender,),
    "receiver": lambda t, _: (t.receiver,),
    "sender account": lambda t, _: (t.sender_account,),
    "receiver account": lambda t, _: (t.receiver_account,),
    "sender word": lambda t, _: _words(t.sender),
    "receiver word": lambda t, _: _words(t.receiver),
    "remark word": lambda t, _: {*_words(t.memo), *_words(spelt_out(t.location or "")), *_words(t.channel)},
}


class Group:
    """Some rows of one ledger, in its order. Get one from the ledger, so that its figures are worked out once."""

    def __init__(self, ledger: "Ledger", mask: int) -> None:
        self.ledger, self.mask = ledger, mask
        self._parts: dict[str, dict[Hashable, Group]] = {}

    def __len__(self) -> int:
        return self.mask.bit_count()

    def __hash__(self) -> int:
        return hash(self.mask)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Group) and self.mask == other.mask

    def __and__(self, other: "Group") -> "Group":
        return self.ledger.masked(self.mask & other.mask)

    def __or__(self, other: "Group") -> "Group":
        return self.ledger.masked(self.mask | other.mask)

    def __sub__(self, other: "Group") -> "Group":
        return self.ledger.masked(self.mask & ~other.mask)

    def subset(self, transactions: Iterable[Transaction]) -> "Group":
        return self.ledger.group(t.id for t in transactions)

    def by(self, facet: str) -> "dict[Hashable, Group]":
        """The group split by one of `FACETS`."""
        if facet not in self._parts:
            members = self.ledger.positions(facet, self.transactions)
            self._parts[facet] = {key: self.ledger.at(positions) for key, positions in members.items()}
        return self._parts[facet]

    @cached_property
    def transactions(self) -> tuple[Transaction, ...]:
        rows = self.ledger.transactions
        return tuple(rows[bit.start()] for bit in re.finditer("1", f"{self.mask:b}"[::-1]))

    @cached_property
    def ids(self) -> frozenset[str]:
        return frozenset(t.id for t in self.transactions)

    @cached_property
    def sums(self) -> dict[str, Decimal]:
        """The total in each currency. Currencies are never added together."""
        sums: dict[str, Decimal] = {}
        for transaction in self.transactions:
            sums[transaction.currency] = sums.get(transaction.currency, 0) + transaction.amount
        return sums

    @cached_property
    def by_size(self) -> list[Transaction]:
        return sorted(self.transactions, key=lambda t: t.amount)

    @cached_property
    def days(self) -> list[dt.date]:
        return sorted({t.date for t in self.transactions})

    @property
    def span(self) -> tuple[dt.date, dt.date]:
        return self.days[0], self.days[-1]

    @cached_property
    def ways(self) -> "tuple[Group, Group]":
        """What came in, and what went out."""
        return self & self.ledger.having("direction", "in"), self & self.ledger.having("direction", "out")


class Ledger:
    """`account` is the main subject's, and `accounts` has all the case's own."""

    def __init__(self, case: Case) -> None:
        self.case: Case = case
        self.account = case.subject.account
        self.accounts: tuple[str, ...] = case.accounts
        self.transactions = rows = with_one_spelling(case)
        self._profiles = "\n\n".join(dict.fromkeys(subject.profile for subject in case.subjects))
        self.by_id = {t.id: t for t in rows}
        self._groups: dict[int, Group] = {}
        self._found: dict[Hashable, Group] = {}
        self._index: dict[str, dict[Hashable, list[int]]] = {}
        self.all, self.none = self.masked((1 << len(rows)) - 1), self.masked(0)
        self.vocabulary = Vocabulary(
            ids=citable(case),
            subject=(case.subject.name, case.subject.account),
            related=[(subject.name, subject.account) for subject in case.related],
            numbered=numbered(rows),
            parties=dict.fromkeys(name for t in rows for name in (t.sender, t.receiver) if name),
            places=sorted({t.location for t in rows if t.location}),
            memos=sorted({text for t in rows for text in (t.memo, t.channel) if text}),
            profile=self._profiles,
            currencies={t.currency for t in rows},
        )

    def masked(self, mask: int) -> Group:
        group = self._groups.get(mask)
        if group is None:
            if len(self._groups) > REMEMBERED:
                self._groups.clear()
                self._found.clear()
            group = self._groups[mask] = Group(self, mask)
        return group

    def at(self, positions: Iterable[int]) -> Group:
        bits = bytearray(len(self.by_id) // 8 + 1)
        for position in positions:
            bits[position >> 3] |= 1 << (position & 7)
        return self.masked(int.from_bytes(bits, "little"))

    def group(self, ids: Iterable[str]) -> Group:
        return self.at(map(self.vocabulary.order.__getitem__, ids))

    def union(self, groups: Iterable[Group]) -> Group:
        return self.masked(reduce(or_, (group.mask for group in groups), 0))

    def positions(self, facet: str, transactions: Iterable[Transaction]) -> dict[Hashable, list[int]]:
        members: dict[Hashable, list[int]] = {}
        keys, order = FACETS[facet], self.vocabulary.order
        for transaction in transactions:
            for key in keys(transaction, self):
                members.setdefault(key, []).append(order[transaction.id])
        return members

    def having(self, facet: str, key: Hashable) -> Group:
        if (group := self._found.get((facet, key))) is None:
            if facet not in self._index:
                self._index[facet] = self.positions(facet, self.transactions)
            group = self._found[facet, key] = self.at(self._index[facet].get(key, ()))
        return group

    def select(self, rows: Rows) -> Group:
        if (group := self._found.get(rows)) is None:
            slots = zip(rows._fields, self._from_its_side(rows), strict=True)
            parts = [self._slot(slot, items) for slot, items in slots if items]
            if len(self._found) > REMEMBERED:
                self._found.clear()
            group = self._found[rows] = reduce(and_, parts, self.all)
        return group

    def _from_its_side(self, rows: Rows) -> Rows:
        """A direction is seen from the own accounts that are named, and says nothing of a transfer between two.

        The deposits of an account that never deals with the subject's are what that account received.
        """
        if firm := [side for side in rows.accounts if not side.acts]:
            roles = {side.role for side in firm}
            if roles >= {"sender", "receiver"}:
                return rows.having("directions")
            if roles == {""} and len(rows.directions) == 1:
                return rows.having("accounts", *(side._replace(role=ROLES[rows.directions[0]]) for side in firm))
        if len(rows.parties) != 1 or len(rows.directions) != 1:
            return rows
        name = rows.parties[0].name
        if (dealings := self.having("party", name)) and not dealings - self.having("direction", "other"):
            return rows._replace(directions=(), parties=(Party(name, ROLES[rows.directions[0]]),))
        return rows

    def _slot(self, slot: str, items: tuple) -> Group:  # type: ignore[type-arg]
        if slot == "ids":
            return self.group(items)
        if slot == "sizes":
            return reduce(and_, map(self.sized, items))
        if slot == "parties":  # "from A to B" is one row, or the two rows of money that passed through
            sides = [self.union(self._party(p) for p in items if p.role == role) for role in {p.role for p in items}]
            return reduce(and_, sides) or self.union(sides)
        if slot == "accounts":
            firm = [side for side in items if not side.acts]
            ends = [self.union(self.of_side(s) for s in firm if s.role == role) for role in {s.role for s in firm}]
            return reduce(and_, ends, self.all)
        if slot == "directions":  # a transfer between own accounts is a credit to one and a debit to the other
            return self.union([self.internal, *(self.having("direction", way) for way in items)])
        if slot == "periods":
            return self.union(self._during(*period) for period in items)
        if slot == "channels":
            return self.union(map(self._channel, items))
        if slot in ("places", "memos"):
            return self.union(self._party(Party(name)) for name in items)
        return self.union(self.having(slot.removesuffix("s"), item) for item in items)

    def of_side(self, side: Side) -> Group:
        return self.union(self.having(side.role or "party", name) for name in side.names)

    @cached_property
    def internal(self) -> Group:
        """The transfers between two of the case's own accounts."""
        if len(self.accounts) == 1:
            return self.none
        return self.having("direction", "other") & self.of_side(Side(self.accounts))

    def _channel(self, name: str) -> Group:
        """The rows that may be called by a channel. Where no row is of it, one that names no channel may be."""
        named = self.having("rail", name) | self.having("remarked rail", name)
        if named or name == "cash":
            return named | self.having("rail", "?")
        return self.having("rail", "?") | self.having("rail", RAILS.get(name, "")) | self.having("rail", "")

    def _party(self, party: Party) -> Group:
        """The rows that have a name whole, or else all of its words: as a party, or in a memo or a place."""
        roles = [party.role] if party.role else ["sender", "receiver"]
        if party.name in self.vocabulary.holders:
            return self.union(self.having(f"{role} account", party.name) for role in roles)
        if self.having("party", party.name):
            return self.union(self.having(role, party.name) for role in roles)
        if (located := self.having("place", party.name)) and party.name.isascii():
            return located
        named = [self._with_words(f"{facet} word", party.name) for facet in ("remark", *roles)]
        if party.role:
            named[0] -= self.having("direction", "out" if party.role == "sender" else "in")
        return self.union(named)

    def _with_words(self, facet: str, name: str) -> Group:
        having = (self.having(facet, word) or self.having(facet, word.removesuffix("s")) for word in _words(name))
        return reduce(and_, having, self.all)

    def _during(self, first: Day | None, last: Day | None) -> Group:
        def inside(date: dt.date) -> bool:
            """With no year, December 29 to January 4 wraps round."""
            if first and last and not (first.year and last.year) and first[1:] > (last.month, last.day or 31):
                return compare(date, first._replace(year=0)) >= 0 or compare(date, last._replace(year=0)) <= 0
            return not (first and compare(date, first) < 0) and not (last and compare(date, last) > 0)

        return self.union(self.having("date", date) for date in self.all.days if inside(date))

    def sized(self, value: Value) -> Group:
        """The rows whose amount a value is true of."""
        if (group := self._found.get(value)) is None:
            rows, (low, high), amount = self.all.by_size, limits(value), attrgetter("amount")
            near = rows[bisect_left(rows, low, key=amount) : bisect_right(rows, high, key=amount)]
            fitting = (t.id for t in near if fits(value, t.amount) and in_currency(value, t.currency))
            group = self._found[value] = self.group(fitting)
        return group

    @cached_property
    def profile(self) -> tuple[Sentence, ...]:
        return parse(self._profiles, self.vocabulary).sentences

    @cached_property
    def notes(self) -> tuple[Sentence, ...]:
        """The profile, and the memos that may hold a figure."""
        memos = sorted({t.memo for t in self.transactions if t.memo and any(map(str.isdigit, t.memo))})
        return self.profile + parse("\n\n".join(memos), self.vocabulary).sentences

    @cached_property
    def expected(self) -> dict[Decimal, tuple[str, ...]]:
        """The amounts of the profile, with their currencies."""
        numbers = (number for sentence in self.profile for number in sentence.numbers)
        return {n.value: n.currencies for n in numbers if n.kind == "amount" or (n.kind == "number" and n.value > 2100)}

    @cached_property
    def quoted_amounts(self) -> dict[Decimal, tuple[str, ...]]:
        """The amounts of the profile, and then of the memos."""
        return self.expected | {amount.value: amount.currencies for note in self.notes for amount in note.amounts}

    @cached_property
    def quoted_numbers(self) -> set[Decimal]:
        return {n.value for note in self.notes for n in note.numbers} | {Decimal(date.year) for date in self.all.days}

    @cached_property
    def quoted_days(self) -> set[Day]:
        days = {day for note in self.notes for date in note.dates for day in date.readings}
        return {Day(year, day.month, number) for day in days for year in (0, day.year) for number in (0, day.day)}


def compare(date: dt.date, day: Day) -> int:
    """Below 0 if a date is before a day, and above 0 if after it. A part that the day leaves out is no difference."""
    for actual, written in zip((date.year, date.month, date.day), day, strict=True):
        if written and actual != written:
            return actual - written
    return 0


@lru_cache(maxsize=64)
def ledger_of(case: Case) -> Ledger:
    """The drafts of one group share a case, and so its index."""
    return Ledger(case)

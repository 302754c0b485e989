"""A case, indexed so that checking a claim costs the same on five transactions as on five thousand."""

import datetime as dt
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import groupby, islice, pairwise
from operator import attrgetter

from reward.case import Case, Transaction
from reward.draft import parse
from reward.draft.mentions import Amount, Day
from reward.draft.vocabulary import Vocabulary
from reward.money import channel_key

Figure = tuple[Decimal, str]  # an amount and its currency
ID = attrgetter("id")
SMALL = 24  # transactions; every pair or run is tried only in a group up to this size
REMEMBERED = 2000  # groups of one ledger
PROFILE_FACTORS = [
    Decimal(n) / d
    for n, d in ((1, 1), (12, 1), (1, 12), (2, 1), (3, 1), (6, 1), (1, 2), (1, 3), (2, 3), (1, 4), (3, 4))
]


def day_forms(date: dt.date) -> tuple[Day, ...]:
    """Every way in which a draft can truly refer to a date."""
    year, month, day = date.year, date.month, date.day
    return Day(year, month, day), Day(0, month, day), Day(0, 0, day), Day(year, month, 0), Day(0, month, 0)


class Group:
    """Some transactions of one ledger, and what can truly be said of them."""

    def __init__(
        self, transactions: Iterable[Transaction], account: str, known: "dict[Hashable, Group] | None" = None
    ) -> None:
        self.transactions = tuple(transactions)
        self.account = account
        self.ids = frozenset(map(ID, self.transactions))
        self._known = {} if known is None else known
        self._parts: dict[str, dict[Hashable, Group]] = {}

    def __len__(self) -> int:
        return len(self.transactions)

    def __hash__(self) -> int:
        return hash(self.ids)

    def __eq__(self, other: object) -> bool:
        """By content, so that no score depends on which groups happen to be remembered."""
        return isinstance(other, Group) and self.ids == other.ids

    def subset(self, transactions: Iterable[Transaction]) -> "Group":
        """The same transactions give the same group, so that its figures are worked out once."""
        rows = tuple(transactions)
        key = tuple(map(ID, rows))
        group = self._known.get(key)
        if group is None:
            if len(self._known) > REMEMBERED:
                self._known.clear()
            group = self._known[key] = Group(rows, self.account, self._known)
        return group

    def by(self, facet: str) -> "dict[Hashable, Group]":
        """The group split by one of `FACETS`."""
        if facet not in self._parts:
            members: dict[Hashable, list[Transaction]] = {}
            keys = FACETS[facet]
            for transaction in self.transactions:
                for key in keys(transaction, self.account):
                    members.setdefault(key, []).append(transaction)
            whole = len(self.transactions)
            self._parts[facet] = {k: self if len(m) == whole else self.subset(m) for k, m in members.items()}
        return self._parts[facet]

    @cached_property
    def sums(self) -> dict[str, Decimal]:
        """The total in each currency. Currencies are never added together."""
        sums: dict[str, Decimal] = {}
        for transaction in self.transactions:
            sums[transaction.currency] = sums.get(transaction.currency, 0) + transaction.amount
        return sums

    @cached_property
    def gross(self) -> list[Figure]:
        return [(total, currency) for currency, total in self.sums.items()]

    @cached_property
    def totals(self) -> list[Figure]:
        """Gross, in and out."""
        parts = dict.fromkeys([self, *self.by("direction").values()])
        return [figure for part in parts for figure in part.gross]

    @cached_property
    def nets(self) -> list[Figure]:
        ways = self.by("direction")
        if "in" not in ways or "out" not in ways:
            return []
        return [(abs(total - ways["out"].sums[c]), c) for c, total in ways["in"].sums.items() if c in ways["out"].sums]

    @cached_property
    def _runs(self) -> "list[Group]":
        rows = self.transactions if len(self) <= SMALL else ()
        return [self.subset(run) for _, run in groupby(rows, lambda t: t.direction(self.account))]

    @cached_property
    def bursts(self) -> list[Figure]:
        """The sums of what came in before it went out again, and of what moved under one memo."""
        parts = [*self._runs, *self.by("memo").values()] if self._runs else []
        return [figure for part in parts if len(part) > 1 for figure in part.gross]

    @cached_property
    def retained(self) -> list[Figure]:
        """What came in and did not go out, from one payment or burst to the next."""
        hops = [
            (a, b)
            for a, b in pairwise(self.transactions[:SMALL])
            if a.receiver == b.sender and a.currency == b.currency
        ]
        figures = [(a.amount - b.amount, a.currency) for a, b in hops if a.amount / 2 < b.amount < a.amount]
        return figures + [
            net for a, b in pairwise(self._runs) for net in self.subset(a.transactions + b.transactions).nets
        ]

    @cached_property
    def averages(self) -> list[Figure]:
        """Means and medians."""
        figures = []
        for part in dict.fromkeys([self, *self.by("direction").values()]):
            for currency, total in part.sums.items():
                amounts = sorted(t.amount for t in part.transactions if t.currency == currency)
                middle = (amounts[len(amounts) // 2] + amounts[(len(amounts) - 1) // 2]) / 2
                figures += [(total / len(amounts), currency), (middle, currency)]
        return figures

    @cached_property
    def extremes(self) -> dict[str, tuple[Transaction, Transaction]]:
        """The smallest and the largest transaction in each currency."""
        ordered = sorted(self.transactions, key=attrgetter("currency", "amount"))
        parts = {currency: list(rows) for currency, rows in groupby(ordered, attrgetter("currency"))}
        return {currency: (rows[0], rows[-1]) for currency, rows in parts.items()}

    @cached_property
    def _ladder(self) -> list[Figure]:
        return sorted({(t.amount, t.currency) for t in self.transactions})

    def near(self, value: Decimal) -> list[Figure]:
        """The few amounts on either side of a value."""
        index = bisect_left(self._ladder, (value, ""))
        return self._ladder[max(0, index - 4) : index + 4]

    @cached_property
    def span(self) -> tuple[dt.date, dt.date]:
        dates = [t.date for t in self.transactions]
        return min(dates), max(dates)


FACETS: dict[str, Callable[[Transaction, str], Sequence[Hashable]]] = {
    "amount": lambda t, _: (t.amount,),
    "day": lambda t, _: day_forms(t.date),
    "date": lambda t, _: (t.date,),
    "direction": lambda t, account: (t.direction(account),),
    "channel": lambda t, _: (channel_key(t.channel),),
    "place": lambda t, _: (t.location,) if t.location else (),
    "memo": lambda t, _: (t.memo,) if t.memo else (),
    "party": lambda t, _: tuple({t.sender: 0, t.receiver: 0}),
    "sender": lambda t, _: (t.sender,),
    "receiver": lambda t, _: (t.receiver,),
}


class Ledger:
    def __init__(self, case: Case) -> None:
        subject, rows = case.subject, case.transactions
        self.case = case
        self.account = subject.account
        self.all = Group(rows, subject.account)
        self.by_id = {t.id: t for t in rows}
        memos = {t.memo for t in rows if t.memo}
        refs = Counter(t.ref for t in rows if t.ref and any(map(str.isdigit, t.ref)))  # "rent" cites nothing
        parties = {name: name for t in rows for name in (t.sender, t.receiver) if name}
        self.vocabulary = Vocabulary.of(
            ids={t.id: t.id for t in rows}
            | {t.ref: t.id for t in rows if t.ref and refs[t.ref] == 1 and t.ref not in self.by_id},
            parties={subject.name: subject.account, subject.account: subject.account}
            | {name: party for name, party in parties.items() if name != subject.name},
            places={t.location for t in rows if t.location},
            memos=memos,
            prose=" ".join({subject.profile, *(t.channel for t in rows)}),
            currencies={t.currency for t in rows},
        )
        self._notes = "\n\n".join([subject.profile, *sorted(memo for memo in memos if not memo.isalpha())])

    def group(self, ids: Iterable[str]) -> Group:
        return self.all.subset(map(self.by_id.__getitem__, sorted(set(ids), key=self.vocabulary.order.__getitem__)))

    @cached_property
    def _quotable(self) -> tuple[list[Amount], set[Day]]:
        sentences = parse(self._notes, self.vocabulary).sentences
        days = {day for sentence in sentences for date in sentence.dates for day in date.readings}
        days |= {form for d in days for form in (Day(0, d.month, d.day), Day(d.year, d.month, 0))}
        return [amount for sentence in sentences for amount in sentence.amounts], days

    @cached_property
    def quoted_amounts(self) -> dict[Decimal, tuple[str, ...]]:
        """The figures of the profile, and then of the memos, with their currencies."""
        return {amount.value: amount.currencies for amount in self._quotable[0]}

    @cached_property
    def profile_multiples(self) -> list[Figure]:
        """A monthly figure by the year, or a third of it."""
        return [(value * factor, "") for value in islice(self.quoted_amounts, 3) for factor in PROFILE_FACTORS]

    @property
    def quoted_days(self) -> set[Day]:
        return self._quotable[1]


@lru_cache(maxsize=64)
def ledger_of(case: Case) -> Ledger:
    """The drafts of one group share a case, and so its index."""
    return Ledger(case)

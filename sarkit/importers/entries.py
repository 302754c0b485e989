"""A transaction as one account's ledger has it, before it is part of a case."""

import datetime as dt
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple, Self

from sarkit.importers.rows import Row


class Party(NamedTuple):
    name: str = ""
    number: str = ""

    @property
    def label(self) -> str:
        return self.name or self.number


class Sides(NamedTuple):
    """Whose ledger a row is in, and who paid whom. The account's own side has its number and no name."""

    account: str
    holder: str
    sender: Party
    receiver: Party
    incoming: bool | None  # None between two other parties

    @classmethod
    def between(cls, account: str, holder: str, other: Party, incoming: bool) -> Self:
        own = Party(number=account)
        other = Party(*("" if part == account else part for part in other))  # an account on both sides has no direction
        return cls(account, holder, other, own, True) if incoming else cls(account, holder, own, other, False)

    @property
    def other(self) -> Party:
        return self.sender if self.incoming else self.receiver


@dataclass(frozen=True)
class Entry:
    row: Row
    source: str
    sides: Sides
    date: dt.date
    amount: Decimal  # never negative
    currency: str
    channel: str
    memo: str
    ref: str
    fee: Decimal = Decimal(0)  # negative where one was paid back
    balance: Decimal | None = None
    other_ref: str = ""  # of a transfer, in the ledger that received it

    @property
    def change(self) -> Decimal:
        """What it did to the account."""
        return {True: self.amount, False: -self.amount, None: Decimal(0)}[self.sides.incoming]


def account_key(number: str) -> str:
    """`DE12 3456` and `de12-3456` are one account. Leading zeros count."""
    return "".join(filter(str.isalnum, number)).casefold()

"""Cases, format version 1: subjects, a ledger and, on a labelled case, what an analyst or a label says of it."""

import datetime as dt
import json
import re
from collections import Counter
from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, field_serializer, field_validator, model_validator

Direction = Literal["in", "out", "other"]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]

_LEFT_OUT_IF_UNSET = "assessment related also_accept location memo ref sender_account receiver_account".split()


class InputError(ValueError):
    """Something that the user gave cannot be used. The message says where, why and how to mend it."""


class Record(BaseModel):
    """Immutable, and strict about field names: a misspelt `assesment` must not yield an unlabelled case."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)


def typology_key(name: str) -> str:
    """The one spelling of a typology: `Fan-Out` and `fan out` are `fan_out`."""
    return re.sub(r"[\s_-]+", "_", name.strip().lower())


class NullAsAbsent(Record):
    """Other programs write null for what they lack, so a null optional field reads as absent."""

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, record: object) -> object:
        if not isinstance(record, dict) or None not in record.values():
            return record
        optional = {name for name, field in cls.model_fields.items() if not field.is_required()}
        return {name: value for name, value in record.items() if value is not None or name not in optional}


class Subject(NullAsAbsent):
    """One holder of one account. Two accounts of one holder are two subjects, and so are two holders of one account."""

    name: Text
    account: Text
    profile: str = ""


class Transaction(NullAsAbsent):
    """One movement of money.

    `sender` and `receiver` hold a name or an account number, and the case's own side holds its account's number.
    Where one of them holds a counterparty's name, `sender_account` or `receiver_account` may hold its number.
    A transfer between two of the case's accounts is one transaction, with one of them on each side.
    """

    id: Text
    date: dt.date
    amount: Decimal = Field(ge=0, max_digits=26, decimal_places=8)
    currency: Text
    channel: str
    sender: Text | None = None
    receiver: Text | None = None
    location: str | None = None
    memo: str | None = None
    ref: str | None = None
    sender_account: Text | None = None
    receiver_account: Text | None = None

    @field_validator("currency")
    @classmethod
    def _upper(cls, currency: str) -> str:
        return currency.upper()

    @field_validator("date", mode="before")
    @classmethod
    def _not_a_timestamp(cls, date: object) -> object:
        if isinstance(date, int | Decimal):
            raise ValueError("write the date as YYYY-MM-DD")
        return date

    @field_serializer("amount", when_used="json")
    def _without_exponent(self, amount: Decimal) -> str:
        return f"{amount:f}"

    def direction(self, account: str) -> Direction:
        """Which way the money moved, as seen from `account`."""
        if account in (self.receiver, self.receiver_account):
            return "in"
        return "out" if account in (self.sender, self.sender_account) else "other"


class Assessment(NullAsAbsent):
    typology: Text | None
    evidence: tuple[Text, ...] = ()
    source: Literal["label", "analyst", "rules"] = "label"
    also_accept: tuple[Text, ...] = ()

    @model_validator(mode="after")
    def _evidence_fits(self) -> Self:
        if self.typology and not self.evidence:
            raise ValueError(f"typology {self.typology!r} needs at least one transaction id in evidence")
        return self

    @property
    def suspicious(self) -> bool:
        return self.typology is not None

    @property
    def accepted(self) -> frozenset[str]:
        """Every typology that a draft may name."""
        return frozenset(typology_key(name) for name in (self.typology, *self.also_accept) if name)


class Case(NullAsAbsent):
    """`related` holds the further accounts and subjects that the case covers, beside `subject`."""

    id: Text
    subject: Subject
    transactions: tuple[Transaction, ...] = Field(min_length=1)
    assessment: Assessment | None = None
    related: tuple[Subject, ...] = ()

    @model_validator(mode="after")
    def _ids_fit(self) -> Self:
        ids = Counter(t.id.lower() for t in self.transactions)
        if repeated := [t.id for t in self.transactions if ids[t.id.lower()] > 1]:
            raise ValueError(f"transaction id {repeated[0]} is used twice")
        if self.assessment:
            self.evidence(self.assessment)
        return self

    def __hash__(self) -> int:
        return hash(self.id)

    @property
    def subjects(self) -> tuple[Subject, ...]:
        """The main subject, then the related ones."""
        return (self.subject, *self.related)

    @property
    def accounts(self) -> tuple[str, ...]:
        """The case's own accounts, each once, with the main subject's first."""
        return tuple(dict.fromkeys(subject.account for subject in self.subjects))

    def direction(self, transaction: Transaction) -> Direction:
        """Which way the money moved, as seen from all the case's accounts together.

        A transfer between two of them neither enters nor leaves the case, so it is "other".
        """
        ways = {transaction.direction(account) for account in self.accounts} - {"other"}
        return ways.pop() if len(ways) == 1 else "other"

    def evidence(self, assessment: Assessment) -> tuple[Transaction, ...]:
        """The transactions that an assessment names, in ledger order."""
        wanted = set(assessment.evidence)
        found = tuple(t for t in self.transactions if t.id in wanted)
        if missing := wanted - {t.id for t in found}:
            raise InputError(f"evidence {min(missing)} is not a transaction of case {self.id}")
        return found

    def label(self) -> Assessment:
        """The assessment, for work that cannot do without one."""
        if self.assessment is None:
            raise InputError(f"case {self.id} has no assessment; add one, or use verify, which needs no label")
        return self.assessment

    def to_json(self) -> str:
        """One line of a cases file. Optional fields that are unset are left out."""
        record = self.model_dump(mode="json")
        for part in (record, record["assessment"] or {}, *record["transactions"]):
            for key in _LEFT_OUT_IF_UNSET:
                if not part.get(key, True):
                    del part[key]
        return json.dumps(record, ensure_ascii=False)

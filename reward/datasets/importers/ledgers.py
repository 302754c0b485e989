"""Turn the rows of banks' exports into one case for each account."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import Any

from reward.case import Case, InputError, Subject, Transaction
from reward.datasets.importers import values
from reward.datasets.importers.columns import ROLES, assign, header_currency
from reward.datasets.importers.tables import Number, Table, read_table
from reward.files import validated

MOST_TRANSACTIONS = 5000  # in one case
NEEDED = "a date column and an amount, debit or credit column; name yours with --column date=NAME --column amount=NAME"
INCOMING = re.compile(r"\b(?:in|incoming|inbound|inflow|credit|cr|crdt|deposit|received)\b(?! card)|^[c+]$|收入|贷")
OUTGOING = re.compile(r"\b(?:out|outgoing|outbound|outflow|debit|dr|dbit|withdrawal|sent)\b(?! card)|^[d-]$|支出|借")
SUMMARY = re.compile(
    r"(?:(?:grand |sub)?totals?|sum|summe|(?:opening|closing|beginning|ending) balance|balance (?:brought"
    r"|carried) forward|合计|总计)\W*"
)
DAMAGED = re.compile(r"\d[.,]\d+E\+\d+")  # what Excel makes of a long account number


@dataclass(frozen=True)
class LedgerOptions:
    """What a file does not say for itself. None means: work it out, or refuse."""

    columns: Mapping[str, str] = field(default_factory=dict)  # role -> column
    account: str | None = None
    currency: str | None = None
    day_first: bool | None = None
    decimal_comma: bool | None = None
    encoding: str | None = None
    all_incoming: bool = False


@dataclass
class _Entry:
    place: str
    account: str
    name: str
    fields: dict[str, Any]  # of a Transaction, but for its id


Row = tuple[str, dict[str, str]]  # place, role -> cell


def read_ledgers(paths: Sequence[Path], options: LedgerOptions, notes: list[str]) -> list[Case]:
    """`notes` gains a line for everything that was left out or assumed."""
    if unknown := options.columns.keys() - ROLES.keys():
        raise InputError(f"--column {min(unknown)}: no such role; choose from {', '.join(ROLES)}")

    def is_header(names: list[str]) -> bool:
        roles = assign(names, ROLES, options.columns)
        return "date" in roles and not roles.keys().isdisjoint(("amount", "debit", "credit"))

    accounts: dict[str, list[_Entry]] = {}
    for path in paths:
        for table in read_table(path, is_header, NEEDED, options.encoding):
            notes += table.notes
            entries = _Reader(table, options, notes).entries(path.stem)
            dates = [entry.fields["date"] for entry in entries]
            newest_first = dates == sorted(dates, reverse=True) and dates[0] != dates[-1]
            for entry in reversed(entries) if newest_first else entries:
                accounts.setdefault(entry.account, []).append(entry)
    return [_case(account, accounts[account]) for account in sorted(accounts)]


class _Reader:
    def __init__(self, table: Table, options: LedgerOptions, notes: list[str]) -> None:
        self.source, self.options, self.notes = table.source, options, notes
        self.columns = columns = assign(table.names, ROLES, options.columns)
        if missing := options.columns.keys() - columns.keys():
            raise InputError(
                f'{self.source}: has no column "{options.columns[min(missing)]}"; '
                f"its columns are {', '.join(table.names)}"
            )
        if {"debit", "credit"} <= columns.keys() and "amount" not in options.columns:
            columns.pop("amount", None)
        elif "amount" in columns:
            self.columns = columns = {role: name for role, name in columns.items() if role not in ("debit", "credit")}
        if len(side := columns.keys() & {"sender", "receiver"}) == 1 and "counterparty" not in columns:
            columns["counterparty"] = columns.pop(side.pop())  # a lone "Payee" names the other party either way
        self.money: list[str] = [role for role in ("amount", "debit", "credit") if role in columns]
        for role in (role for role in (*self.money, "date") if role not in options.columns):
            name = columns[role]
            if twin := next((other for other in table.names if re.fullmatch(rf"{re.escape(name)} \d+", other)), None):
                remedy = f'choose with --column "{role}={name}" or "{role}={twin}"'
                raise InputError(f'{self.source}: has two columns "{name}"; {remedy}')
        self.rows = list(self._transactions(table))
        if not self.rows:
            raise InputError(f"{self.source}: has a header and no transactions")
        if (
            "direction" not in columns
            and "channel" in columns
            and all(_is_only_a_way(row["channel"]) for _, row in self.rows)
        ):
            columns["direction"] = columns.pop("channel")  # a column "Type" of CR and DR
            for _, row in self.rows:
                row["direction"] = row.pop("channel")
        if unused := [name for name in table.names if name not in columns.values() and not name.startswith("column ")]:
            notes.append(f"{self.source}: columns not used: {', '.join(unused)}; map any that matter with --column")

    def _transactions(self, table: Table) -> Iterator[Row]:
        """Rows that are plainly no transaction are left out, with a note. Any other row must be readable."""
        for place, record in table.records():
            row = {role: _tidy(record[name]) for role, name in self.columns.items()}
            for role in self.money:
                row[role] = "" if values.clean(row[role]) in values.NOTHING else row[role]
            filled = [cell for cell in record.values() if cell]
            dated = bool(re.search(r"\d", row["date"]))
            summary = any(
                SUMMARY.fullmatch(cell.lower()) and (not dated or "balance" in cell.lower()) for cell in filled
            )
            if summary or (
                len(filled) == 1
                and not any(row[role] for role in self.money)
                and not re.search(r"\d[,;\t|]", filled[0])
            ):
                self.notes.append(f'{place}: is not a transaction, and was left out ("{" ".join(filled)[:60]}")')
            else:
                yield place, row

    def entries(self, fallback_account: str) -> list[_Entry]:
        options = self.options
        day_first = options.day_first
        if day_first is None:
            day_first = values.is_day_first((place, row["date"]) for place, row in self.rows)
        mark = {True: ",", False: "."}.get(options.decimal_comma) or values.decimal_mark(  # type: ignore[arg-type]
            (place, row[role]) for place, row in self.rows for role in self.money
        )
        amounts = [
            {role: values.read_amount(place, row[role], mark) for role in self.money if row[role]}
            for place, row in self.rows
        ]
        self.signed = any(found["amount"][1] for found in amounts if "amount" in found)
        self.debits_negative = all(found["debit"][0] <= 0 for found in amounts if "debit" in found)
        account = options.account or ("" if "account" in self.columns else self._common_account(fallback_account))
        entries = [
            self._entry(place, row, found, day_first, account)
            for (place, row), found in zip(self.rows, amounts, strict=True)
        ]
        if options.account and (other := next((e for e in entries if e.account != options.account), None)):
            raise InputError(
                f"{other.place}: is of account {other.account}, not {options.account}; leave --account out"
            )
        return entries

    def _common_account(self, fallback: str) -> str:
        if not {"sender", "receiver"} <= self.columns.keys():
            self.notes.append(
                f'{self.source}: has no account column, so its account is called "{fallback}"; '
                "pass --account to name it"
            )
            return fallback
        common = set.intersection(*({row["sender"], row["receiver"]} - {""} for _, row in self.rows))
        if len(common) != 1:
            raise InputError(
                f"{self.source}: its senders and receivers do not show whose ledger it is; "
                "pass --account, or add an account column"
            )
        return common.pop()

    def _entry(
        self,
        place: str,
        row: dict[str, str],
        amounts: dict[str, tuple[Decimal, bool, str]],
        day_first: bool,
        default: str,
    ) -> _Entry:
        date = values.read_date(place, row["date"], day_first)
        moved = {role: found for role, found in amounts.items() if found[0]} or dict([*amounts.items()][:1])
        if len(moved) != 1:
            raise InputError(
                f"{place}: has {'both a debit and a credit' if moved else 'no amount'}; "
                "give it one amount, or delete the row"
            )
        ((role, (amount, _, written)),) = moved.items()
        account = row.get("account") or default
        if not account:
            raise InputError(f"{place}: has no account; fill it in")
        for cell in (account, row.get("sender", ""), row.get("receiver", ""), row.get("ref", "")):
            if DAMAGED.fullmatch(cell) or (isinstance(cell, Number) and len(cell) > 15):
                raise InputError(
                    f'{place}: "{cell}" is a number that a spreadsheet has rounded; export that column as text'
                )
        if {"sender", "receiver"} <= row.keys():
            sender, receiver = (
                account if row[side] == row.get("name") else row[side] or None for side in ("sender", "receiver")
            )
            if account not in (sender, receiver) and not (sender and receiver):  # the account's own side is left blank
                other = sender or receiver
                incoming = bool(sender) if other else self._is_incoming(place, row, role, amount)
                sender, receiver = (other, account) if incoming else (account, other)
            if amount < 0 and role == "amount" and sender != account:
                raise InputError(
                    f"{place}: the amount is negative, but account {account} is not its sender; "
                    "mend the row, or pass --account"
                )
        else:
            other = row.get("counterparty") or None
            sender, receiver = (other, account) if self._is_incoming(place, row, role, amount) else (account, other)
        hints = (row.get("currency", ""), written, header_currency(self.columns[role])[1])
        fields = {"date": date, "amount": values.with_cents(amount), "sender": sender, "receiver": receiver}
        fields |= {
            "currency": values.currency_code(place, hints, self.options.currency),
            "channel": row.get("channel", "").lower() or "unknown",
        }
        fields |= {key: row.get(key) or None for key in ("location", "memo", "ref")}
        return _Entry(place, account, row.get("name", ""), fields)

    def _is_incoming(self, place: str, row: dict[str, str], role: str, amount: Decimal) -> bool:
        if role != "amount":
            reversal = amount < 0 and not (role == "debit" and self.debits_negative)
            if reversal:
                self.notes.append(f"{place}: has a negative {role}, which was read as a reversal")
            return (role == "credit") != reversal
        if "direction" in row:
            said = _way(row["direction"])
            if said is None or (said and amount < 0):
                raise InputError(
                    f'{place}: the direction "{row["direction"]}" is unknown, or contradicts the sign; write in or out'
                )
            return said
        said = _way(row.get("channel", ""))
        if self.signed:
            if said is not None and amount and said != (amount > 0):
                self.notes.append(
                    f'{place}: is of type "{row["channel"]}", but its sign says otherwise; the sign was followed'
                )
            return amount >= 0
        if said is None and not self.options.all_incoming:
            raise InputError(
                f"{place}: no amount has a sign, and nothing says which way this one moved; "
                "pass --column direction=NAME, or --all-incoming if every row is a receipt"
            )
        return said is not False


def _tidy(cell: str) -> str:
    return cell if isinstance(cell, Number) else " ".join(cell.replace("\0", "").split())


def _way(text: str) -> bool | None:
    """True for incoming, False for outgoing, None if the text says neither or both."""
    text = text.lower().replace("_", " ")
    incoming, outgoing = bool(INCOMING.search(text)), bool(OUTGOING.search(text))
    return incoming if incoming != outgoing else None


def _is_only_a_way(text: str) -> bool:
    return bool(INCOMING.fullmatch(text.lower()) or OUTGOING.fullmatch(text.lower()))


def _case(account: str, entries: list[_Entry]) -> Case:
    """Transactions are numbered in date order, and keep the bank's id as `ref`. Ids such as T001 are kept."""
    if len(entries) > MOST_TRANSACTIONS:
        raise InputError(
            f"{entries[MOST_TRANSACTIONS].place}: account {account} has more than {MOST_TRANSACTIONS:,} "
            "transactions; export a shorter period"
        )
    seen: dict[tuple[Any, ...], _Entry] = {}
    for entry in entries:
        twin = seen.setdefault(tuple(entry.fields.values()), entry)
        other_file = twin.place.rpartition(", row")[0] != entry.place.rpartition(", row")[0]
        if twin is not entry and (other_file or re.search(r"\d", entry.fields["ref"] or "")):
            raise InputError(
                f"{entry.place}: is the same transaction as {twin.place}; delete one, or give each an id of its own"
            )
    entries = sorted(entries, key=lambda entry: entry.fields["date"])
    refs = [entry.fields["ref"] or "" for entry in entries]
    own_ids = len(set(refs)) == len(refs) and all(re.fullmatch(r"T\d+", ref) for ref in refs)
    transactions = tuple(
        validated(
            Transaction, entry.fields | ({"id": ref, "ref": None} if own_ids else {"id": f"T{number:03}"}), entry.place
        )
        for number, (entry, ref) in enumerate(zip(entries, refs, strict=True), 1)
    )
    name = next((entry.name for entry in entries if entry.name), account)
    return Case(id=account, subject=Subject(name=name, account=account), transactions=transactions)

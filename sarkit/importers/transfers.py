"""A transfer between two accounts of one case is in both their ledgers, and counts once."""

import re
from collections.abc import Sequence
from dataclasses import replace

from reward.case import Subject
from reward.money import channel_key
from sarkit.importers.entries import Entry, Party, account_key

MOST_DAYS = 5  # between the two ledgers' dates
CONTRARY, OTHER_NAME, SILENT, BY_HOLDER, BY_NUMBER = range(5)  # how firmly a row points to an account
SAME_ID, SAME_ROW = 2 * BY_NUMBER + 1, 2 * BY_NUMBER + 2  # firmer than any two rows' pointing


class _Accounts:
    """The accounts of one case, and what a row says of them."""

    def __init__(self, subjects: Sequence[Subject]) -> None:
        self.numbers = {account_key(subject.account): subject.account for subject in subjects}
        self.holders = {(subject.account, account_key(subject.name)) for subject in subjects}

    def named_by(self, entry: Entry) -> str | None:
        """The case's other account whose number the row gives as its other party."""
        other = entry.sides.other
        found = self.numbers.get(account_key(other.number or other.name))
        return found if found != entry.sides.account else None

    def pointing(self, entry: Entry, account: str) -> int:
        other = entry.sides.other
        if named := self.named_by(entry):
            return BY_NUMBER if named == account else CONTRARY
        if other.number:
            return CONTRARY
        if re.search(rf"(?<![\w-]){re.escape(account)}(?![\w-])", f"{other.name} {entry.memo}"):
            return BY_NUMBER
        if channel_key(entry.channel) == "cash":  # cash that is drawn and paid in again is two events
            return CONTRARY
        if (account, account_key(other.name)) in self.holders:
            return BY_HOLDER
        return OTHER_NAME if other.name else SILENT

    def firmness(self, sent: Entry, received: Entry) -> int | None:
        """How firmly two rows are one transfer: 0 if nothing links them, and None if something parts them."""
        if sent.row is received.row:
            return SAME_ROW
        ends = (self.pointing(sent, received.sides.account), self.pointing(received, sent.sides.account))
        if CONTRARY in ends or (OTHER_NAME in ends and BY_NUMBER not in ends):
            return None
        if sent.ref == received.ref and re.search("[1-9]", sent.ref):
            return SAME_ID
        return sum(ends) if max(ends) > SILENT else 0


def with_transfers_once(entries: Sequence[Entry], subjects: Sequence[Subject], notes: list[str]) -> list[Entry]:
    """The sending row stands for both. The firmest and nearest pairs are matched first."""
    accounts = _Accounts(subjects)
    if len(accounts.numbers) == 1:
        return list(entries)
    pairs = _possible_pairs(entries, accounts)
    merged: dict[int, Entry | None] = {}
    for firmness, out, into in pairs:
        if firmness and out not in merged and into not in merged:
            merged[out], merged[into] = _merge(entries[out], entries[into]), None
    if merged:
        first = entries[min(merged)].row.place
        notes.append(f"{first}: is a transfer within the case, one of {len(merged) // 2:,} that count once")

    doubted: set[int] = set()
    for _, out, into in pairs:
        is_free = merged.keys().isdisjoint((out, into)) and doubted.isdisjoint((out, into))
        if is_free and entries[out].date == entries[into].date:
            doubted |= {out, into}
            notes.append(
                f"{entries[out].row.place} and {entries[into].row.place}: may be one transfer, but do not name each "
                "other's account, so both were kept; map the other party with --column counterparty_account=NAME"
            )

    result = []
    with_ledgers = {entry.sides.account for entry in entries}
    for index, entry in enumerate(entries):
        other = accounts.named_by(entry) if index not in merged and entry.sides.incoming is not None else None
        if other in with_ledgers:
            notes.append(f"{entry.row.place}: the ledger of {other} has no row that matches this transfer")
        if kept := merged.get(index, _between(entry, other) if other else entry):
            result.append(kept)
    return result


def _possible_pairs(entries: Sequence[Entry], accounts: _Accounts) -> list[tuple[int, int, int]]:
    """The firmness and the two indexes of each pair of rows that could be one transfer, best first.

    The amounts are equal, unless the currencies differ and each row gives the other's account.
    """
    receipts: dict[tuple[object, ...], list[int]] = {}
    for index, entry in enumerate(entries):
        if entry.sides.incoming and entry.channel != "fee":
            day = entry.date.toordinal()
            receipts.setdefault((day, entry.amount, entry.currency), []).append(index)
            receipts.setdefault((day, accounts.named_by(entry), entry.sides.account), []).append(index)
    ranked = []
    for out, sent in enumerate(entries):
        if sent.sides.incoming is not False or sent.channel == "fee":
            continue
        payee = accounts.named_by(sent)
        for days in range(-MOST_DAYS, MOST_DAYS + 1):
            day = sent.date.toordinal() + days
            equal = receipts.get((day, sent.amount, sent.currency), [])
            mutual = receipts.get((day, sent.sides.account, payee), [])
            exchanged = [index for index in mutual if entries[index].currency != sent.currency]
            for into in equal + exchanged:
                received = entries[into]
                firmness = accounts.firmness(sent, received) if received.sides.account != sent.sides.account else None
                if firmness is not None:
                    ranked.append((received.currency != sent.currency, -firmness, abs(days), out, into))
    return [(-firmness, out, into) for _, firmness, _, out, into in sorted(ranked)]


def _between(entry: Entry, other: str) -> Entry:
    """The entry with the case's other account, by its number alone, as its other party."""
    party = Party(number=other)
    sides = entry.sides._replace(sender=party) if entry.sides.incoming else entry.sides._replace(receiver=party)
    return replace(entry, sides=sides)


def _merge(sent: Entry, received: Entry) -> Entry:
    """Whatever the receiving row says differently goes into the memo."""
    details = []
    if received.ref != sent.ref and received.ref and sent.ref:
        details.append(f"as {received.ref}")
    if received.currency != sent.currency:
        details.append(f"in the amount of {received.currency} {received.amount}")
    if received.date != sent.date:
        details.append(f"on {received.date}")
    memos = [sent.memo, received.memo, f"received {' '.join(details)}" if details else ""]
    return replace(
        _between(sent, received.sides.account),
        channel=received.channel if sent.channel == "unknown" else sent.channel,
        memo="; ".join(dict.fromkeys(filter(None, memos))),
        ref=sent.ref or received.ref,
        other_ref=received.ref,
    )

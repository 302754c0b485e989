"""Group the entries of accounts into cases, and number their transactions."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from reward.case import Case, InputError, Subject, Transaction
from reward.files import validated
from sarkit.importers import rows
from sarkit.importers.entries import Entry, account_key
from sarkit.importers.transfers import with_transfers_once


class Profile(NamedTuple):
    """One row of the profiles file: a holder of an account."""

    place: str
    account: str
    name: str
    profile: str
    case: str  # "" if the account is a case by itself


class Built(NamedTuple):
    case: Case
    entries: Mapping[str, Entry]  # by transaction id


def build_cases(entries: Sequence[Entry], profiles: Sequence[Profile], notes: list[str]) -> list[Built]:
    """One case for each account, or for each group of accounts that share a `case` in the profiles."""
    ledgers: dict[str, list[Entry]] = {}
    for entry in entries:
        ledgers.setdefault(entry.sides.account, []).append(entry)
    built = []
    for case_id, members in sorted(_groups(ledgers, profiles, notes).items()):
        subjects = [_subject(member, ledgers.get(member.account, [])) for member in members]
        accounts = dict.fromkeys(member.account for member in members)
        own = [entry for account in accounts for entry in ledgers.get(account, [])]
        if len(own) > rows.MOST_TRANSACTIONS:
            raise rows.too_many(own[rows.MOST_TRANSACTIONS].row.place, f"case {case_id}")
        built.append(_case(case_id, subjects, with_transfers_once(own, subjects, notes)))
    return built


def _groups(ledgers: Collection[str], profiles: Sequence[Profile], notes: list[str]) -> dict[str, list[Profile]]:
    """Each case's subjects, in the order of the profiles file, with accounts as the ledgers write them."""
    spelling = {account_key(account): account for account in ledgers}
    groups: dict[str, list[Profile]] = {}
    for row in profiles:
        account = row.account if row.account in ledgers else spelling.get(account_key(row.account), row.account)
        groups.setdefault(row.case or account, []).append(row._replace(account=account))
    profiled = {member.account for members in groups.values() for member in members}
    if profiles and profiled.isdisjoint(ledgers):
        raise InputError(
            f"{profiles[0].place}: none of the file's accounts is in the ledgers, which have {min(ledgers)}; "
            "check leading zeros and spelling, or pass --account"
        )
    for account in set(ledgers) - profiled:
        groups.setdefault(account, []).append(Profile("", account, "", "", ""))

    for case_id, members in list(groups.items()):
        if len({member.case for member in members}) > 1:
            place = next(member.place for member in members if member.case)
            raise InputError(f"{place}: the case {case_id} is also an account outside it; give that account this case")
        missing = [member for member in members if member.account not in ledgers]
        outcome = "the row was left out" if missing == members else f"case {case_id} has only its transfers"
        notes += [f'{member.place}: no ledger has the account "{member.account}", so {outcome}' for member in missing]
        if missing == members:
            del groups[case_id]
    return groups


def _subject(member: Profile, entries: Sequence[Entry]) -> Subject:
    holder = next((entry.sides.holder for entry in entries if entry.sides.holder), member.account)
    record = {"name": member.name or holder, "account": member.account, "profile": member.profile}
    return validated(Subject, record, member.place or entries[0].row.place)


def _case(case_id: str, subjects: Sequence[Subject], entries: Sequence[Entry]) -> Built:
    """Transactions are numbered in date order, and keep the bank's id as `ref`. Ids such as T001 are kept."""
    entries = sorted(entries, key=lambda entry: entry.date)
    refs = [entry.ref for entry in entries]
    keeps_ids = len(set(refs)) == len(refs) and all(re.fullmatch(r"T\d+", ref) for ref in refs)
    ids = refs if keeps_ids else [f"T{number:03}" for number in range(1, len(refs) + 1)]
    by_id = dict(zip(ids, entries, strict=True))
    transactions = tuple(_transaction(id_, entry, "" if keeps_ids else entry.ref) for id_, entry in by_id.items())
    return Built(Case(id=case_id, subject=subjects[0], related=tuple(subjects[1:]), transactions=transactions), by_id)


def _transaction(id_: str, entry: Entry, ref: str) -> Transaction:
    texts = {"location": str(entry.row["location"]), "memo": entry.memo, "ref": ref}
    for side, party in (("sender", entry.sides.sender), ("receiver", entry.sides.receiver)):
        texts[side] = party.label
        texts[f"{side}_account"] = party.number if party.number != party.label else ""
    record = {"id": id_, "date": entry.date, "amount": entry.amount, "currency": entry.currency}
    record |= {"channel": entry.channel} | {name: text or None for name, text in texts.items()}
    return validated(Transaction, record, entry.row.place)


def linked(accounts: Sequence[Collection[str]]) -> list[set[int]]:
    """The indexes of each group of items that share an account, however indirectly."""
    from scipy.cluster.hierarchy import DisjointSet  # slow to load, and few commands need it

    groups, first_with = DisjointSet(range(len(accounts))), dict[str, int]()
    for index, own in enumerate(accounts):
        for account in own:
            groups.merge(index, first_with.setdefault(account, index))
    return list(groups.subsets())

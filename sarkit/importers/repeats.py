"""Find a transaction that is there twice, which would double a total."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable
from decimal import Decimal

from reward.case import InputError
from sarkit.importers.entries import Entry


def without_repeats(entries: Iterable[Entry], drop: bool, notes: list[str], on_any_date: bool = False) -> list[Entry]:
    """Repeats are refused, or with `drop` left out.

    Equal rows are separate payments if they are in one table and have no id, or if each moved the balance.
    With `on_any_date`, rows with one id need not share their date, as a pending and a posted one do not.
    """
    kept: list[Entry] = []
    dropped: list[Entry] = []
    seen: dict[Hashable, dict[Decimal | None, Entry]] = {}  # equal rows, by the balance after them
    occurrences: Counter[Hashable] = Counter()
    for entry in entries:
        key: Hashable = (entry.sides.account, entry.sides.sender, entry.sides.receiver, entry.amount, entry.currency)
        if re.search("[1-9]", entry.ref):
            key = (key, entry.ref, None if on_any_date else entry.date)
        else:
            key = (key, entry.date, entry.ref, entry.channel, entry.memo, entry.row["location"])
            occurrences[entry.source, key] += 1
            key = (key, occurrences[entry.source, key])
        equals = seen.setdefault(key, {})
        if entry.balance is None:
            twin = next(iter(equals.values()), None)
        else:
            twin = equals.get(entry.balance) or equals.get(None)
        if not twin:
            equals[entry.balance] = entry
            kept.append(entry)
        elif drop:
            dropped.append(entry)
        else:
            raise InputError(
                f"{entry.row.place}: is the same transaction as {twin.row.place}; pass --drop-repeats to count it "
                "once or, if they are two, give each an id of its own or pass --column ref="
            )
    if dropped:
        notes.append(f"{dropped[0].row.place}: left out as a repeat, one of {len(dropped):,}")
    return kept

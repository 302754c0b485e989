"""Find the rows that would count money twice: a repeated transaction, and a total that looks like a transaction."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from decimal import Decimal

from reward.case import InputError
from sarkit.importers import amounts, names
from sarkit.importers.entries import Entry
from sarkit.importers.rows import Sheet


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


def without_totals(sheet: Sheet, entries: list[Entry], mark: str) -> list[Entry]:
    """A dated row that says "Total" is a total if it adds up the rows above it. It may also be a tank of fuel."""
    stated = (amounts.parse_amount(cell, mark) for row in sheet.summaries[:10] for cell in row.money().values())
    openings = {Decimal(0), *(amount.value for amount in stated if amount)}
    kept: list[Entry] = []
    whole: dict[bool | None, Decimal] = defaultdict(Decimal)  # the sums in and out, of all the rows so far
    part = defaultdict(Decimal, whole)  # and of those since the last total
    is_after_total = False
    for entry in entries:
        row = entry.row
        name = None if row.is_vouched or entry.ref else row.saying(names.MAYBE_TOTAL)
        if name and kept and entry.amount in _totals(whole, openings) | _totals(part, openings):
            sheet.note_rows([row], f'left out, as "{row.cells[name]}" adds up the rows above it')
            is_after_total = True
            continue
        if name and entry.date == entries[-1].date and entry.balance is None and not row.is_identified():
            cell = f'"{name}={row.cells[name]}"'
            raise InputError(f"{row.place}: may be a total, but does not add up; pass --skip {cell} or --keep {cell}")
        if name and entry.balance is None:
            sheet.note_rows([row], f'kept, as "{row.cells[name]}" does not add up the rows above it')
        if is_after_total:
            part, is_after_total = defaultdict(Decimal), False
        whole[entry.sides.incoming] += entry.amount
        part[entry.sides.incoming] += entry.amount
        kept.append(entry)
    return kept


def _totals(sums: dict[bool | None, Decimal], openings: set[Decimal]) -> set[Decimal]:
    """Each figure that a row of totals might give."""
    received, paid = sums[True], sums[False]
    return {received, paid, received + paid, *(abs(opening + received - paid) for opening in openings)}

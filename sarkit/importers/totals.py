"""Find the totals that look like transactions, with a date and one amount, by adding up the rows above them."""

from collections import defaultdict
from decimal import Decimal

from reward.case import InputError
from sarkit.importers import amounts, names
from sarkit.importers.entries import Entry
from sarkit.importers.rows import Sheet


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

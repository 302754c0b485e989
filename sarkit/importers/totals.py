"""Find the totals that look like transactions, with a date and one amount, by adding up the rows above them."""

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
    whole, part = _Sums(), _Sums()  # of all the rows so far, and of those since the last total
    is_after_total = False
    for entry in entries:
        row = entry.row
        name = None if row.is_vouched or entry.ref else row.saying(names.MAYBE_TOTAL)
        if name and kept and entry.amount in whole.totals(openings) | part.totals(openings):
            sheet.note_rows([row], f'left out, as "{row.cells[name]}" adds up the rows above it')
            is_after_total = True
            continue
        if name and entry.date == entries[-1].date and entry.balance is None and not row.is_identified():
            cell = f'"{name}={row.cells[name]}"'
            raise InputError(f"{row.place}: may be a total, but does not add up; pass --skip {cell} or --keep {cell}")
        if name and entry.balance is None:
            sheet.note_rows([row], f'kept, as "{row.cells[name]}" does not add up the rows above it')
        if is_after_total:
            part, is_after_total = _Sums(), False
        whole.add(entry.change)
        part.add(entry.change)
        kept.append(entry)
    return kept


class _Sums:
    def __init__(self) -> None:
        self.received = self.paid = Decimal(0)

    def add(self, change: Decimal) -> None:
        self.received += max(change, Decimal(0))
        self.paid += max(-change, Decimal(0))

    def totals(self, openings: set[Decimal]) -> set[Decimal]:
        """Each figure that a row of totals might give."""
        closings = {abs(opening + self.received - self.paid) for opening in openings}
        return {self.received, self.paid, self.received + self.paid, *closings}

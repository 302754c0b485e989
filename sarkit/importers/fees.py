"""A column of fees, which the amounts beside it may or may not include."""

from dataclasses import replace
from decimal import Decimal

from reward.case import InputError
from sarkit.importers import amounts
from sarkit.importers.cells import filled
from sarkit.importers.entries import Entry, Party
from sarkit.importers.rows import Sheet


def read_fees(sheet: Sheet, mark: str) -> list[Decimal]:
    """Fees are written with a minus or without. One with the other sign was paid back."""
    fees = [
        amounts.read_amount(row.place, row["fee"], mark).value if filled(row["fee"]) else Decimal(0)
        for row in sheet.rows
    ]
    usually_negative = sum(fee < 0 for fee in fees) >= sum(fee > 0 for fee in fees)
    return [-fee for fee in fees] if usually_negative else fees


def with_fees(sheet: Sheet, entries: list[Entry], on_top: bool | None) -> list[Entry]:
    """A fee that came on top of its amount becomes a transaction of its own."""
    charged = [entry.row for entry in entries if entry.fee]
    if not charged:
        return entries
    name = sheet.columns["fee"]
    if on_top is None and not sheet.is_chosen("fee") and not sheet.is_chosen("amount"):
        raise InputError(
            f"{charged[0].place}: has a fee, and no balance shows whether the amount includes it; "
            f'pass --column "fee={name}" if it came on top, or else --column fee='
        )
    if not (sheet.is_chosen("fee") if on_top is None else on_top):
        remedy = f'; pass --column "fee={name}" if they came on top' if on_top is None else ", as the balance shows"
        sheet.note(f"the amounts were read as including their fees{remedy}")
        return entries
    sheet.note_rows(charged, "the fee came on top, and became a transaction of its own")
    return [part for entry in entries for part in (_split(entry) if entry.fee else [entry])]


def _split(entry: Entry) -> list[Entry]:
    own, paid_back = Party(number=entry.sides.account), entry.fee < 0
    sender, receiver = (Party(), own) if paid_back else (own, Party())
    sides = entry.sides._replace(sender=sender, receiver=receiver, incoming=paid_back)
    fee = replace(entry, sides=sides, amount=amounts.with_cents(entry.fee), channel="fee")
    memo = f"Fee for {entry.ref or entry.memo or f'row {entry.row.number}'}"
    return [entry, replace(fee, ref="", memo=memo)] if entry.amount else [fee]

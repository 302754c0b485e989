"""Read banks' exports into entries: each row's date, amount, fee and parties, checked against its balance."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from decimal import Decimal
from functools import partial
from pathlib import Path

from reward.case import InputError
from reward.money import CHANNELS, channel_key
from sarkit.importers import amounts, names
from sarkit.importers.balances import reconcile
from sarkit.importers.cells import clean, filled, identifier
from sarkit.importers.columns import MONEY, NEEDED, header_currency, ledger_header
from sarkit.importers.contents import settle_columns
from sarkit.importers.dates import read_dates
from sarkit.importers.directions import Posting, stated_ways, way_of_text, way_of_word
from sarkit.importers.doubles import without_repeats, without_totals
from sarkit.importers.entries import Entry, Party, Sides
from sarkit.importers.options import LedgerOptions
from sarkit.importers.parties import read_sides
from sarkit.importers.rows import Row, Sheet, sift
from sarkit.importers.tables import column_key, find_tables

A_CHANNEL = re.compile(rf"(?<![a-z])(?:{'|'.join(CHANNELS.values())})(?![a-z])")
NO_AMOUNT = amounts.Amount(Decimal(0), "", "")


def read_ledgers(paths: list[Path], options: LedgerOptions, known: Collection[str], notes: list[str]) -> list[Entry]:
    """`known` has the accounts of the profiles file. `notes` gains a line for all that was left out or assumed."""
    options = _checked(options)
    entries: list[Entry] = []
    for path in paths:
        for table in find_tables(path, partial(ledger_header, options), NEEDED, options.encoding):
            notes += table.notes
            entries += _read_sheet(sift(table, options, notes), path.stem, known)
    if options.currency and all(entry.currency != options.currency for entry in entries):
        raise InputError(
            f"{entries[0].row.place}: is in {entries[0].currency}, and no row is in {options.currency}; "
            "leave --currency out or, if that column is not the amount's currency, pass --column currency="
        )
    return without_repeats(entries, options.drop_repeats, notes)


def _checked(options: LedgerOptions) -> LedgerOptions:
    columns = {role.strip().lower().replace("-", "_"): choice.strip() for role, choice in options.columns.items()}
    if unknown := columns.keys() - names.ROLES.keys():
        raise InputError(f"--column {min(unknown)}: no such role; choose from {', '.join(names.ROLES)}")
    if both := set(map(clean, options.in_words)) & set(map(clean, options.out_words)):
        raise InputError(f'"{min(both)}" is both an --in-word and an --out-word; keep one')
    if options.all_incoming and options.flip_signs:
        raise InputError("--all-incoming and --flip-signs contradict each other; keep one")
    given = options.currency
    currency = given and amounts.currency_code("--currency", [given], None, options.allow_currency)
    return replace(options, columns=columns, currency=currency)


def _read_sheet(sheet: Sheet, fallback_account: str, known: Collection[str]) -> list[Entry]:
    """A table's entries, oldest first."""
    settle_columns(sheet, known)
    money = ((row.place, row[role]) for row in sheet.rows for role in (*MONEY, "fee"))
    mark = amounts.decimal_mark(money, sheet.options.decimal_comma)
    entries = without_totals(sheet, list(_entries(sheet, mark, fallback_account, known)), mark)
    has_ids = "id" in sheet.columns.get("ref", "").split()  # a mere reference may come back each month
    entries = without_repeats(entries, sheet.options.drop_repeats, sheet.notes, on_any_date=has_ids)
    fees_on_top = reconcile(sheet, entries, mark)
    dates = [entry.date for entry in entries]
    if dates == sorted(dates, reverse=True) and dates[0] != dates[-1]:
        entries.reverse()
    if unused := [name for name in sheet.unused() if any(sheet.values(name))]:
        sheet.note(f"columns not used: {', '.join(unused)}; map any that matter with --column")
    return _with_fees(sheet, entries, fees_on_top)


def _entries(sheet: Sheet, mark: str, fallback_account: str, known: Collection[str]) -> Iterator[Entry]:
    options = sheet.options
    dates = read_dates([(row.place, row["date"]) for row in sheet.rows], options)
    postings = [_posting(row, mark) for row in sheet.rows]
    sides = read_sides(sheet, stated_ways(sheet, postings, mark), fallback_account, known)
    for (row, role, amount), date, fee, in_ledgers in zip(postings, dates, _fees(sheet, mark), sides, strict=True):
        hints = (filled(row["currency"]), amount.currency, header_currency(sheet.columns[role])[1])
        currency = amounts.currency_code(row.place, hints, options.currency, options.allow_currency)
        value, ref = amounts.with_cents(amount.value), identifier(row.place, row["ref"])
        balance = stated.value if (stated := amounts.parse_amount(row["balance"], mark)) else None
        channel, memo = _channel_and_memo(row, options)
        for each in in_ledgers:
            yield Entry(row, sheet.source, each, date, value, currency, channel, memo, ref, fee, balance)


def _channel_and_memo(row: Row, options: LedgerOptions) -> tuple[str, str]:
    """Of the type "Cash deposit" and the channel "Branch", the type says how the money moved. The other is a remark."""
    channel, remark = row["channel"], filled(row["type"])
    if not channel or (channel_key(channel) not in CHANNELS and A_CHANNEL.search(column_key(remark))):
        channel, remark = remark, filled(channel)
    if way_of_word(remark, options) is not None or remark.lower() == channel.lower():
        remark = ""
    if channel.isalpha() and way_of_text(channel, options) is not None:
        channel = column_key(channel)  # CashDeposit is two words
    memo = "; ".join(filter(None, (row["memo"], remark, filled(row["counterparty_bank"]))))
    return channel.lower() or "unknown", memo


def _posting(row: Row, mark: str) -> Posting:
    found = [Posting(row, role, amounts.read_amount(row.place, cell, mark)) for role, cell in row.money().items()]
    moved = [posting for posting in found if posting.amount.value]
    if len(moved) == 1:
        return moved[0]
    if moved:
        raise InputError(
            f"{row.place}: has both a debit and a credit; give it one amount, or leave it out with --skip COLUMN=VALUE"
        )
    roles = [role for role in MONEY if role in row.columns]
    if roles in (["debit"], ["credit"]):
        other = "credit" if roles == ["debit"] else "debit"
        raise InputError(f"{row.place}: has no amount as a {roles[0]}; pass --column {other}=NAME")
    if not found and not filled(row["fee"]):
        remedy = "--skip amount=" if roles == ["amount"] else "--skip COLUMN=VALUE"
        raise InputError(f"{row.place}: has no amount; give it one, or leave it out with {remedy}")
    return found[0] if found else Posting(row, roles[0], NO_AMOUNT)


def _fees(sheet: Sheet, mark: str) -> list[Decimal]:
    """Fees are written with a minus or without. One with the other sign was paid back."""
    fees = [amounts.read_amount(row.place, filled(row["fee"]) or "0", mark).value for row in sheet.rows]
    usually_negative = sum(fee < 0 for fee in fees) >= sum(fee > 0 for fee in fees)
    return [-fee for fee in fees] if usually_negative else fees


def _with_fees(sheet: Sheet, entries: list[Entry], on_top: bool | None) -> list[Entry]:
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
    return [part for entry in entries for part in (_and_its_fee(entry) if entry.fee else [entry])]


def _and_its_fee(entry: Entry) -> list[Entry]:
    sides = Sides.between(entry.sides.account, entry.sides.holder, Party(), incoming=entry.fee < 0)
    fee = replace(entry, sides=sides, amount=amounts.with_cents(entry.fee), channel="fee")
    memo = f"Fee for {entry.ref or entry.memo or f'row {entry.row.number}'}"
    return [entry, replace(fee, ref="", memo=memo)] if entry.amount else [fee]

"""Read banks' exports into entries: each row's date, amount, direction and parties, checked against its balance."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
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
from sarkit.importers.entries import Entry
from sarkit.importers.fees import read_fees, with_fees
from sarkit.importers.options import LedgerOptions
from sarkit.importers.parties import read_sides
from sarkit.importers.repeats import without_repeats
from sarkit.importers.rows import Row, Sheet, sift
from sarkit.importers.tables import column_key, find_tables
from sarkit.importers.totals import without_totals

A_CHANNEL = re.compile(rf"(?<![a-z])(?:{'|'.join(CHANNELS.values())})(?![a-z])")
NO_AMOUNT = amounts.Amount(Decimal(0), "", "")


def read_ledgers(
    paths: Sequence[Path], options: LedgerOptions, known: Collection[str], notes: list[str]
) -> list[Entry]:
    """`known` has the accounts of the profiles file. `notes` gains a line for all that was left out or assumed."""
    options = _checked(options)
    entries: list[Entry] = []
    for path in paths:
        for table in find_tables(path, ledger_header(options), NEEDED, options.encoding):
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
    currency = options.currency and amounts.currency_code(
        "--currency", [options.currency], None, options.allow_currency
    )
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
    return with_fees(sheet, entries, fees_on_top)


def _entries(sheet: Sheet, mark: str, fallback_account: str, known: Collection[str]) -> Iterator[Entry]:
    options = sheet.options
    dates = read_dates([(row.place, row["date"]) for row in sheet.rows], options)
    postings = [_posting(row, mark) for row in sheet.rows]
    sides = read_sides(sheet, stated_ways(sheet, postings, mark), fallback_account, known)
    for (row, role, amount), date, fee, in_ledgers in zip(postings, dates, read_fees(sheet, mark), sides, strict=True):
        hints = (filled(row["currency"]), amount.currency, header_currency(sheet.columns[role])[1])
        balance = amounts.parse_amount(row["balance"], mark)
        channel, memo = _channel_and_memo(row, options)
        for each in in_ledgers:
            yield Entry(
                row=row,
                source=sheet.source,
                sides=each,
                date=date,
                amount=amounts.with_cents(amount.value),
                currency=amounts.currency_code(row.place, hints, options.currency, options.allow_currency),
                channel=channel,
                memo=memo,
                ref=identifier(row.place, row["ref"]),
                fee=fee,
                balance=balance.value if balance else None,
            )


def _channel_and_memo(row: Row, options: LedgerOptions) -> tuple[str, str]:
    """Of the type "Cash deposit" and the channel "Branch", the type says how the money moved. The other is a remark."""
    channel, remark = row["channel"], filled(row["type"])
    if not channel or (channel_key(channel) not in CHANNELS and A_CHANNEL.search(column_key(remark))):
        channel, remark = remark, filled(channel)
    if way_of_word(remark, options) is not None or remark.lower() == channel.lower():
        remark = ""
    if channel.isalpha() and way_of_text(channel, options) is not None:
        channel = column_key(channel)  # CashDeposit is two words
    return channel.lower() or "unknown", "; ".join(
        filter(None, (row["memo"], remark, filled(row["counterparty_bank"])))
    )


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

"""Which way each row's money went, as far as its sign, its column or its words say. True is in, and False is out."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

from reward.case import InputError
from sarkit.importers import names
from sarkit.importers.amounts import Amount, parse_amount
from sarkit.importers.cells import simplified
from sarkit.importers.options import LedgerOptions
from sarkit.importers.rows import Row, Sheet
from sarkit.importers.tables import column_key

FLIP_OR_NOT = "pass --flip-signs if positive amounts left the account, or else --no-flip-signs"
OWN_WORDS = "say which words mean what with --in-word and --out-word"

Ways = Sequence[bool | None]  # for each row


class Posting(NamedTuple):
    """A row with its one amount."""

    row: Row
    role: str  # amount, debit or credit
    amount: Amount


def way_of_word(cell: str, options: LedgerOptions) -> bool | None:
    """For a cell that says nothing else. The user's words come first."""
    word = simplified(cell)
    for way, words in ((True, options.in_words), (False, options.out_words)):
        if word in map(simplified, words):
            return way
    return names.WAY_OF.get(word.rstrip("."))


def way_of_text(cell: str, options: LedgerOptions) -> bool | None:
    """For a cell such as "Cash deposit", WIRE_OUT or AchDebit. None if it says neither way, both, or a reversal."""
    is_code = simplified(cell) in ("-", "s", "h", "k")  # outside a direction column, these may mean anything
    way = way_of_word(cell, options)
    if way is not None and (not is_code or options.in_words or options.out_words):
        return way
    text = simplified(column_key(cell))
    incoming, outgoing = bool(names.SAYS_IN.search(text)), bool(names.SAYS_OUT.search(text))
    return incoming if incoming != outgoing and not names.UNDOES.search(text) else None


def stated_ways(sheet: Sheet, postings: Sequence[Posting], mark: str) -> Ways:
    """None for each row where amounts have no signs and no column gives the direction."""
    if sheet.options.flip_signs and not has_only_signs(sheet):
        raise InputError(
            f"{sheet.source}: says in words which way its money went, so --flip-signs does not apply; leave it out, "
            "or swap the words with --column debit=NAME --column credit=NAME, or --in-word and --out-word"
        )
    if "amount" not in sheet.columns:
        return _by_side(sheet, postings)
    if "direction" in sheet.columns:
        return _by_word(sheet, postings)
    left_out = (parse_amount(row["amount"], mark) for row in (*sheet.unsettled, *sheet.skipped))
    if any(posting.amount.sign for posting in postings) or any(amount and amount.value < 0 for amount in left_out):
        return _by_sign(sheet, postings)
    return [None] * len(postings)


def has_only_signs(sheet: Sheet) -> bool:
    return "amount" in sheet.columns and "direction" not in sheet.columns


def _said_by_type(row: Row, options: LedgerOptions) -> bool | None:
    way = way_of_text(row["type"], options)
    return way_of_text(row["channel"], options) if way is None else way


def way_of_type(sheet: Sheet, row: Row) -> bool:
    """The last resort, for a row whose sign, columns and parties say nothing."""
    way = _said_by_type(row, sheet.options)
    if way is not None:
        return way
    if sheet.options.all_incoming or sheet.options.flip_signs:
        return not sheet.options.flip_signs
    raise InputError(
        f"{row.place}: no amount has a sign, and nothing says which way this one moved; pass --column direction=NAME "
        "with --in-word and --out-word, --all-incoming if all are receipts, or --flip-signs if all are charges"
    )


def is_a_card(sheet: Sheet) -> bool:
    """It has a card's column, or thanks its holder for a payment."""
    thanks = (names.REPAYS_A_CARD.search(f"{row['memo']} {row['counterparty']}".lower()) for row in sheet.rows)
    return any(map(names.OF_A_CARD.search, sheet.names)) or any(thanks)


def _by_side(sheet: Sheet, postings: Sequence[Posting]) -> list[bool]:
    """Debits may be written with a minus, and so may a card's credits. A sign against its column's is a reversal."""
    is_paired = {"debit", "credit"} <= sheet.columns.keys()  # a lone column has both ways, by its signs
    usually_negative = {}
    for role in ("debit", "credit"):
        minuses = [posting.amount.value < 0 for posting in postings if posting.role == role and posting.amount.value]
        usually_negative[role] = 2 * sum(minuses) > len(minuses) if is_paired else role == "debit" and all(minuses)
    if usually_negative["credit"]:
        sheet.note("its credits are negative, and were read as money that came in")
    reversals = [bool(amount.value) and (amount.value < 0) != usually_negative[role] for _, role, amount in postings]
    rows = list(compress(sheet.rows, reversals))
    sheet.note_rows(rows, "read as reversed, as the sign is not the usual one of that column")
    return [(posting.role == "credit") != is_reversal for posting, is_reversal in zip(postings, reversals, strict=True)]


def _by_word(sheet: Sheet, postings: Sequence[Posting]) -> list[bool]:
    """Signs must be absent, or mark all of one direction's amounts."""
    is_signed = any(posting.amount.value < 0 for posting in postings)
    ways = []
    for row, _, amount in postings:
        way = way_of_word(row["direction"], sheet.options)
        if way is None:
            way = way_of_text(row["direction"], sheet.options)
        if way is None and (move := row.wallet_move()):
            way = not move["out"]
        if way is None and not is_signed:
            raise InputError(
                f'{row.place}: the direction "{row["direction"]}" is not known; {OWN_WORDS}, '
                f'or leave such rows out with --skip "direction={row["direction"]}"'
            )
        ways.append(amount.value >= 0 if way is None else way)
    moved = [(posting, way) for posting, way in zip(postings, ways, strict=True) if posting.amount.value]
    against = [posting.row for posting, way in moved if way != (posting.amount.value > 0)]
    is_card_style = len(against) == len(moved) and len(set(ways)) == 2
    if is_signed and against and not is_card_style:
        raise InputError(
            f'{against[0].place}: the direction "{against[0]["direction"]}" contradicts the sign; '
            f"mend the row, follow the signs alone with --column direction=, or {OWN_WORDS}"
        )
    return ways


def _by_sign(sheet: Sheet, postings: Sequence[Posting]) -> list[bool]:
    options = sheet.options
    signs = {posting.amount.sign for posting in postings if posting.amount.value}
    if signs == {"+", ""} and options.flip_signs is not False and not options.all_incoming:
        sheet.note("only receipts are marked, so bare amounts were read as charges; --no-flip-signs undoes that")
        return [posting.amount.sign == "+" for posting in postings]
    ways = [(posting.amount.value >= 0) != bool(options.flip_signs) for posting in postings]
    by_type = [_said_by_type(row, options) if amount.value else None for row, _, amount in postings]
    agreeing = [row for row, said, way in zip(sheet.rows, by_type, ways, strict=True) if said == way]
    against = [row for row, said, way in zip(sheet.rows, by_type, ways, strict=True) if said == (not way)]
    are_purchases = (names.A_PURCHASE.search(simplified(row["memo"])) for row in sheet.rows)
    if options.flip_signs is None and len(against) > max(len(agreeing), 1):
        raise InputError(
            f'{against[0].place}: is of type "{against[0]["type"] or against[0]["channel"]}", but its sign says '
            f"otherwise, as in most rows; {FLIP_OR_NOT}"
        )
    is_mostly_positive = 2 * sum(ways) >= len(ways) and "+" not in signs
    is_doubtful = set(compress(ways, are_purchases)) == {True} or (is_mostly_positive and is_a_card(sheet))
    if options.flip_signs is None and is_doubtful and not agreeing:
        raise InputError(f"{sheet.source}: looks like a card's statement, whose charges are positive; {FLIP_OR_NOT}")
    sheet.note_rows(against, "the type says one way and the sign the other; the sign was followed")
    return ways

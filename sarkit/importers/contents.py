"""Check the columns' roles against what the columns hold. A name can mislead, or be in a language that is not known."""

from collections.abc import Collection

from reward.case import InputError
from sarkit.importers import names
from sarkit.importers.cells import filled
from sarkit.importers.columns import MONEY, header_currency
from sarkit.importers.directions import way_of_text, way_of_word
from sarkit.importers.names import CODES, ISO_CODES
from sarkit.importers.rows import Sheet


def settle_columns(sheet: Sheet, known: Collection[str]) -> None:
    """A role that the user chose is left alone, and so is a column with the `known` accounts of the profiles."""
    for role in ("account", "fee", "balance", "direction", "currency"):
        if role in sheet.columns and not sheet.is_chosen(role) and not any(row[role] for row in sheet.rows):
            del sheet.columns[role]
    if "amount" in sheet.columns:
        _find_direction(sheet)
    if not sheet.is_chosen("currency") and "currency" not in sheet.columns:
        _find_currency(sheet)
    account = sheet.columns.get("account")
    if account and not sheet.is_chosen("account") and sheet.values(account).isdisjoint(known):
        _check_account(sheet)
    if "account" in sheet.columns:
        _find_counterparty_account(sheet)
    elif "name" in sheet.columns and not sheet.is_chosen("name"):
        _check_one_holder(sheet)


def _find_direction(sheet: Sheet) -> None:
    """A column of nothing but CR and DR, or of the user's own words, is the direction under any name."""
    columns, options = sheet.columns, sheet.options
    has_own_words = bool(options.in_words or options.out_words)
    channel = columns.get("channel")
    if "direction" not in columns and not sheet.is_chosen("direction"):
        for name in filter(None, [channel, columns.get("type"), *sheet.unused()]):
            ways = {way_of_word(cell, options) for cell in sheet.values(name)}
            is_plain = all(way_of_text(cell, options) is not None for cell in sheet.values(name))
            if None not in ways and (len(ways) == 2 or (is_plain and (name in columns.values() or has_own_words))):
                columns["direction"] = name
                break
    if "direction" not in columns and has_own_words and not channel:
        raise InputError(
            f"{sheet.source}: no column holds only the words of --in-word and --out-word; pass --column direction=NAME"
        )
    is_direction_too = channel == columns.get("direction") and not sheet.is_chosen("channel")
    if channel and is_direction_too and all(cell.lower() in names.WAY_OF for cell in sheet.values(channel)):
        del columns["channel"]


def _find_currency(sheet: Sheet) -> None:
    """A column with a currency code in every row may be the amount's currency, or that of a purchase abroad."""
    if any(header_currency(sheet.columns.get(role, ""))[1] for role in MONEY):
        return
    named = (name for name in sheet.unused() if not names.OF_A_FOREIGN_AMOUNT.search(name))
    found = [name for name in named if sheet.values(name) <= (CODES if names.OF_A_TOKEN.match(name) else ISO_CODES)]
    if not found:
        return
    found = [name for name in found if sheet.values(name) == {sheet.options.currency}][:1] or found
    codes = sorted(set().union(*map(sheet.values, found)))
    if len(codes) > 1:
        raise InputError(
            f'{sheet.source}: the column "{found[0]}" may be the currency, and the file has {", ".join(codes[:5])}; '
            f'pass --column "currency={found[0]}" if it is, or else --column currency= with --currency'
        )
    sheet.columns["currency"] = found[0]
    sheet.note(f'the column "{found[0]}" was read as the currency')


def _check_account(sheet: Sheet) -> None:
    """Many exports call the other party's number "Account number", and say nothing of their own."""
    name = sheet.columns["account"]
    numbers = sheet.values(name)
    if len(numbers) == 1 or name in names.OWN_ACCOUNT or "counterparty_account" in sheet.columns:
        return
    pairs = {(row["account"], row["counterparty"]) for row in sheet.rows if row["account"]}
    parties = {party for _, party in pairs}
    follows_parties = "" not in parties and len(pairs) == len(parties) == len(numbers - {""})
    if follows_parties and "" in numbers:
        sheet.columns["counterparty_account"] = sheet.columns.pop("account")
        sheet.note(f'the column "{name}" was read as the other party\'s account; --column "account={name}" undoes that')
        return
    remedy = (
        f'pass --column "account={name}" if it holds the ledger\'s own accounts, '
        f'or else --column "counterparty_account={name}"'
    )
    if len(numbers) > 2 and (follows_parties or len(numbers) > 0.6 * len(sheet.rows)):
        raise InputError(f'{sheet.source}: the column "{name}" changes as the other party would; {remedy}')
    for other in filter(names.OF_AN_ACCOUNT.search, sheet.unused()):
        values = sheet.values(other)
        if len(values) == 1 and sum(map(str.isdigit, min(values))) > 4:
            raise InputError(
                f'{sheet.source}: the column "{name}" changes while "{other}" does not; '
                f'{remedy} --column "account={other}"'
            )


def _find_counterparty_account(sheet: Sheet) -> None:
    """A second column of accounts that changes within one ledger is the other party's."""
    if "counterparty_account" in sheet.columns or sheet.is_chosen("counterparty_account"):
        return
    accounts = sheet.values(sheet.columns["account"])
    for name in sheet.unused():
        if name in names.ROLES["account"] and len({(r["account"], r.cells[name]) for r in sheet.rows}) > len(accounts):
            sheet.columns["counterparty_account"] = name
            return


def _check_one_holder(sheet: Sheet) -> None:
    """With no account column, several names would put several accounts into one case."""
    name = sheet.columns["name"]
    holders = sorted({cell.casefold(): cell for cell in sheet.values(name) if filled(cell)}.values())
    if len(holders) > 1:
        raise InputError(
            f'{sheet.source}: the column "{name}" has both "{holders[0]}" and "{holders[1]}"; '
            f'pass --column "account={name}" if they are different accounts, '
            f'--column "counterparty={name}" if they are the other parties, or else --column name='
        )

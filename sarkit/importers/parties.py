"""Whose ledger a table is, and who is on each side of its rows."""

from collections.abc import Collection, Sequence

from reward.case import InputError
from sarkit.importers.cells import identifier
from sarkit.importers.directions import Ways, way_of_type
from sarkit.importers.entries import Party, Sides, account_key
from sarkit.importers.rows import Row, Sheet

Pair = tuple[Party, Party]  # a row's sender and receiver


def read_sides(sheet: Sheet, ways: Ways, fallback: str, known: Collection[str]) -> list[list[Sides]]:
    """For each row, its sides in each ledger that it is part of.

    An account that nothing names is called `fallback`. `known` has the accounts of the profiles file.
    """
    if sheet.columns.keys() & {"sender", "sender_account"}:
        return _two_sided(sheet, ways, known)
    if not sheet.options.account and "account" not in sheet.columns:
        sheet.note(f'has no account column, so its account is called "{fallback}"; pass --account to name it')
    found = []
    for row, way in zip(sheet.rows, ways, strict=True):
        account = _account(sheet, row) or fallback
        incoming = way_of_type(sheet, row) if way is None else way
        found.append([Sides.between(account, row["name"], _party(row, "counterparty"), incoming)])
    return found


def _party(row: Row, role: str) -> Party:
    return Party(identifier(row.place, row[role]), identifier(row.place, row[f"{role}_account"]))


def _account(sheet: Sheet, row: Row) -> str:
    """The account that the row's own cell or the user names, if either does."""
    written, given = identifier(row.place, row["account"]), sheet.options.account or ""
    remedy = f'pass --column "counterparty_account={row.columns.get("account")}" if that is the other party'
    if written and given and account_key(written) != account_key(given):
        skip = f'pass --skip "account={written}"'
        raise InputError(f"{row.place}: is of account {written}, not {given}; leave --account out, {skip}, or {remedy}")
    if "account" in row.columns and not written and not given:
        raise InputError(f"{row.place}: has no account; fill it in, pass --account, or {remedy}")
    return written or given


def _keys(*parties: Party) -> set[str]:
    return {account_key(part) for party in parties for part in party} - {""}


def _in_every_row(pairs: Sequence[Pair]) -> str | None:
    """The one party that all the rows have, by number if they give it."""
    common = set.intersection(*(_keys(*pair) for pair in pairs))
    parties = [party for party in pairs[0] if _keys(party) & common]
    if len(parties) != 1:
        return None
    return parties[0].number if account_key(parties[0].number) in common else parties[0].name


def _two_sided(sheet: Sheet, ways: Ways, known: Collection[str]) -> list[list[Sides]]:
    pairs = [(_party(row, "sender"), _party(row, "receiver")) for row in sheet.rows]
    owners = _owners(sheet, pairs, ways, known)
    ledgers: dict[str, list[tuple[Row, Pair]]] = {}
    for row, pair, accounts in zip(sheet.rows, pairs, owners, strict=True):
        for account in accounts:
            ledgers.setdefault(account, []).append((row, pair))
    aliases = {account: _alias(sheet, account, rows, None not in ways) for account, rows in ledgers.items()}
    found = []
    for row, pair, way, accounts in zip(sheet.rows, pairs, ways, owners, strict=True):
        found.append([_row_sides(sheet, row, pair, way, account, aliases[account]) for account in accounts])
    strangers = [row for row, sides in zip(sheet.rows, found, strict=True) if sides[0].incoming is None]
    sheet.note_rows(strangers, "kept as a payment between two other parties")
    return found


def _owners(sheet: Sheet, pairs: Sequence[Pair], ways: Ways, known: Collection[str]) -> list[list[str]]:
    """The accounts whose ledgers each row is part of."""
    if sheet.options.account or "account" in sheet.columns:
        return [[_account(sheet, row)] for row in sheet.rows]
    common = _in_every_row(pairs)
    by_key = {account_key(account): account for account in known}
    profiled = [[by_key[key] for key in sorted(_keys(*pair)) if key in by_key] for pair in pairs]
    if all(profiled) and (not common or account_key(common) not in by_key) and set(ways) == {None}:
        return profiled
    if not common:
        raise InputError(
            f"{sheet.source}: its senders and receivers do not show whose ledger it is; pass --account, "
            "--column account=NAME, or --profiles with an account of every row"
        )
    return [[common]] * len(pairs)


def _alias(sheet: Sheet, account: str, rows: Sequence[tuple[Row, Pair]], is_stated: bool) -> str:
    """The name under which an account is in its rows, where they do not give its number."""
    pairs = [pair for _, pair in rows]
    if any(_keys(*pair) & _keys(Party(row["name"], account)) for row, pair in rows):
        return ""
    common = _in_every_row(pairs) or ""
    names_both = any(sender.label and receiver.label for sender, receiver in pairs)
    is_holder = bool(common) and not any(map(str.isdigit, common))
    if "account" in sheet.columns and (is_stated or not names_both):
        return common if is_holder and names_both else ""
    if not names_both and (not common or len(pairs) == 1):
        return ""  # the account's own side is left blank
    if is_holder and ("account" in sheet.columns or (is_stated and any(map(str.isdigit, account)))):
        sheet.note(f'"{common}" is in every row of account {account}, and was read as its holder')
        return common
    example = common or pairs[0][0].label or pairs[0][1].label
    raise InputError(
        f"{sheet.source}: account {account} is neither the sender nor the receiver of any row; give --account as the "
        f'rows write it, as in "{example}", or pass --column sender_account=NAME --column receiver_account=NAME'
    )


def _row_sides(sheet: Sheet, row: Row, pair: Pair, way: bool | None, account: str, alias: str) -> Sides:
    """`way` is what the row's sign or direction says. The parties must not say otherwise."""
    sender, receiver = pair
    sends, receives = (account_key(account) in _keys(party) for party in pair)
    if not sends and not receives:  # a holder's name with another number is another account
        own = _keys(Party(row["name"]), Party(alias))
        sends, receives = (bool(own & _keys(party)) and (bool(alias) or not party.number) for party in pair)

    if sends != receives:
        incoming = receives
    elif bool(sender.label) != bool(receiver.label):  # the account's own side is left blank
        incoming = bool(sender.label)
    elif way is None and not sender.label:
        incoming = way_of_type(sheet, row)
    elif way is not None and (sends or not sender.label or not way or "account" in sheet.columns):
        incoming = way
    elif sends:
        incoming = True
    else:
        return Sides(account, row["name"], sender, receiver, None)

    is_stranger = sender.label and receiver.label and not sends and not receives and "account" not in sheet.columns
    if way is not None and (way != incoming or is_stranger):
        raise InputError(
            f"{row.place}: its sign or direction says {'in' if way else 'out'}, but it is from "
            f'"{sender.label}" to "{receiver.label}", in the ledger of {account}; mend the row, check --account, '
            "or pass --column counterparty=NAME if one column has the other party either way"
        )
    own_side, other = (receiver, sender) if incoming else (sender, receiver)
    holder = row["name"] or (own_side.name if sends or receives else "")
    return Sides.between(account, holder, other if other.label else _party(row, "counterparty"), incoming)

"""Which column of a table holds what, by the columns' names and the user's choices."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from statistics import mode

from reward.case import InputError
from sarkit.importers.cells import Line, simplified
from sarkit.importers.dates import looks_like_date
from sarkit.importers.names import ROLES, WRITTEN, Roles
from sarkit.importers.options import LedgerOptions
from sarkit.importers.tables import Table, by_names, column_key

MONEY = ("amount", "debit", "credit")
CHINESE = re.compile("[\u4e00-\u9fff]")
NEEDED = (
    "a date column and an amount, debit or credit column; "
    "give yours with --column date=NAME --column amount=NAME, or by position, as in --column date=1"
)


def header_currency(name: str) -> tuple[str, str]:
    """`amount eur` and `amount in eur` are the column `amount`, in euros."""
    stem, _, last = name.rpartition(" ")
    if not stem or simplified(last) not in WRITTEN or last == "link":  # in a header, that is no token
        return name, ""
    return "amount" if stem == "amount in" else stem, last


def _stem(name: str) -> str:
    """What a column's name is looked up as. A header in Chinese and English is known by either half."""
    stem = simplified(header_currency(name)[0])
    chinese, rest = "".join(CHINESE.findall(stem)), CHINESE.sub("", stem).strip()
    if not chinese or not re.fullmatch("[a-z ]*", rest):
        return stem
    return chinese if any(chinese in usual for usual in ROLES.values()) else rest


def _position(choice: str) -> int | None:
    """The index of a column that is given by its place, counting from 1."""
    return int(choice) - 1 if re.fullmatch(r"[1-9]\d{0,3}", choice.strip()) else None


def find_column(names: Sequence[str], choice: str) -> str | None:
    """The column that a user means by a name or a position."""
    if (index := _position(choice)) is not None:
        return names[index] if index < len(names) else None
    key = column_key(choice)
    return key if key and key in names else None


def assign(names: Sequence[str], roles: Roles, chosen: Mapping[str, str]) -> dict[str, str]:
    """Role -> column. The user's own choices come first. A column of types may give both direction and channel."""
    found = {role: name for role, choice in chosen.items() if (name := find_column(names, choice)) is not None}
    taken = {name for role, name in found.items() if role != "direction"}
    stems = {_stem(name): name for name in reversed(names) if name not in taken}
    for role, usual in roles.items():
        matches = [stems[stem] for stem in usual if stem in stems]
        if matches and role not in chosen:
            found[role] = matches[0]
    return found


def is_header(roles: Roles, chosen: Mapping[str, str], needed: str, one_of: Sequence[str], names: list[str]) -> bool:
    """Whether a row's names give the role that is needed, and one of the others."""
    found = assign(names, roles, chosen)
    return needed in found and any(role in found for role in one_of)


def ledger_header(options: LedgerOptions, lines: list[Line]) -> Line | None:
    """Where the date and the amounts are given by position, a ledger needs no header.

    It is then the last row of labels above the data or, where there is none, a row of empty names.
    """
    date = _position(options.columns.get("date", ""))
    money = [index for role in MONEY if (index := _position(options.columns.get(role, ""))) is not None]
    if date is None or not money:
        return by_names(partial(is_header, ROLES, options.columns, "date", MONEY), lines)
    header: Line = (0, [])
    widths = []
    for number, cells in lines:
        day, *amounts = (cells[index] if index < len(cells) else "" for index in (date, *money))
        is_dated, has_number = looks_like_date(day, options.date_format), re.search(r"\d", "".join(amounts))
        if is_dated and has_number:
            widths.append(len(cells))
        elif not widths and day and all(amounts) and not is_dated and not has_number:
            header = number, cells
    return (header[0], header[1] + [""] * (mode(widths) - len(header[1]))) if widths else None


def ledger_columns(table: Table, chosen: Mapping[str, str]) -> dict[str, str]:
    """Role -> column, with one source of amounts."""
    columns = assign(table.names, ROLES, chosen)
    for role, choice in chosen.items():
        if choice and role not in columns:
            raise no_such_column(table, choice)

    sides = columns.keys() & {"debit", "credit"}
    if "amount" in columns and "amount" not in chosen and (len(sides) == 2 or sides & chosen.keys()):
        del columns["amount"]
    elif "amount" in columns:
        if sides & chosen.keys():
            raise InputError("--column: give either amount, or debit and credit")
        columns = {role: name for role, name in columns.items() if role not in sides}

    for role in ("date", *MONEY):
        if role in columns and role not in chosen:
            _check_no_twin(table, role, columns[role])

    if "type" not in chosen and columns.get("channel") in (None, columns.get("type")):
        columns.pop("type", None)  # a lone column of types is the channel

    # "Local currency" goes with "Local amount", whatever other currency there is.
    paired = columns.get("amount", "").replace("amount", "currency")
    if "currency" in paired and paired in table.names and "currency" not in chosen:
        columns["currency"] = paired

    # A lone "Payee" names the other party, whichever way the money went.
    named = [side for side in ("sender", "receiver") if side in columns or f"{side}_account" in columns]
    if len(named) == 1:
        for suffix in ("", "_account"):
            if name := columns.pop(named[0] + suffix, None):
                columns.setdefault(f"counterparty{suffix}", name)
    return columns


def _check_no_twin(table: Table, role: str, name: str) -> None:
    """`amount` and `amount 5`, or `amount eur` and `amount usd`, leave the choice open."""
    stem, currency = header_currency(name)
    for position, other in enumerate(table.names, 1):
        other_stem, other_currency = header_currency(other)
        in_two_currencies = other != name and other_stem == stem and currency and other_currency
        if other == f"{name} {position}" or in_two_currencies:
            first = table.names.index(name) + 1
            raise InputError(
                f'{table.source}: has two columns "{stem}"; choose with --column {role}={first} or {role}={position}'
            )


def no_such_column(table: Table, choice: str) -> InputError:
    listed = ", ".join(f"{position} {name}" for position, name in enumerate(table.names[:40], 1))
    return InputError(f'{table.source}: has no column "{choice}"; give a name or a position from: {listed}')

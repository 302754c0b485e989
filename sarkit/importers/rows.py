"""Tell a ledger's transactions from its other rows: totals, balances, remarks, and payments that never settled."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from reward.case import InputError
from sarkit.importers import names
from sarkit.importers.cells import clean, filled, simplified, tidy
from sarkit.importers.columns import MONEY, find_column, ledger_columns, no_such_column
from sarkit.importers.dates import looks_like_date
from sarkit.importers.options import LedgerOptions
from sarkit.importers.tables import Table

MOST_TRANSACTIONS = 5000  # in one case
DIGIT = re.compile(r"\d")
DATE = re.compile(r"\b\d{1,4}([-/.])\d\d?\1\d{1,4}\b")
NUMBER = re.compile(r"\d[.,]\d\d\b|[,;|\t]-?\d+(?:$|[,;|\t])")  # with cents, or a whole cell

Rules = list[tuple[str, str]]  # a column, and a pattern for its cell


@dataclass(frozen=True)
class Row:
    number: int
    place: str
    cells: dict[str, str]  # by column
    columns: Mapping[str, str]  # role -> column, shared by all the rows of a sheet
    is_vouched: bool = False  # by --keep

    def __getitem__(self, role: str) -> str:
        return self.cells[self.columns[role]] if role in self.columns else ""

    def money(self) -> dict[str, str]:
        """The cells that hold an amount, by role."""
        return {role: self[role] for role in MONEY if filled(self[role])}

    def is_identified(self) -> bool:
        """It has an id or another party, as no row of totals has."""
        party = filled(self["counterparty"])
        return bool(DIGIT.search(self["ref"]) or (party and not names.TOTAL.fullmatch(party.lower())))

    def wallet_move(self) -> re.Match[str] | None:
        """A cash-out or a top-up, by its type or memo."""
        found = (names.WALLET_MOVE.match(simplified(self[role])) for role in ("type", "channel", "memo"))
        return next(filter(None, found), None)

    def saying(self, pattern: re.Pattern[str]) -> str | None:
        """The first column whose whole cell matches."""
        return next((name for name, cell in self.cells.items() if cell and pattern.fullmatch(cell.lower())), None)


@dataclass
class Sheet:
    """One table of transactions, while it is being read."""

    source: str
    names: list[str]
    columns: dict[str, str]  # role -> column
    options: LedgerOptions
    notes: list[str]
    rows: list[Row] = field(default_factory=list)
    summaries: list[Row] = field(default_factory=list)
    unsettled: list[Row] = field(default_factory=list)
    skipped: list[Row] = field(default_factory=list)  # by --skip

    def values(self, name: str) -> set[str]:
        return {row.cells[name] for row in self.rows}

    def unused(self) -> list[str]:
        return [name for name in self.names if name not in self.columns.values()]

    def is_chosen(self, role: str) -> bool:
        return role in self.options.columns

    def note(self, text: str) -> None:
        self.notes.append(f"{self.source}: {text}")

    def note_rows(self, rows: Sequence[Row], text: str) -> None:
        """One note for any number of rows."""
        if rows:
            numbers = ", ".join(str(row.number) for row in rows[:10])
            more = f" and {len(rows) - 10:,} more" if len(rows) > 10 else ""
            self.notes.append(f"{self.source}, {'row' if len(rows) == 1 else 'rows'} {numbers}{more}: {text}")


def sift(table: Table, options: LedgerOptions, notes: list[str]) -> Sheet:
    """Rows that are plainly no transaction are left out, with a note. Any other row must be readable."""
    sheet = Sheet(table.source, table.names, ledger_columns(table, options.columns), options, notes)
    skip, keep = (_rules(table, sheet.columns, given) for given in (options.skip, options.keep))
    left_out: dict[str, list[Row]] = {}
    sizes: Counter[str] = Counter()
    dated = []
    for number, cells in table.rows:
        record = {name: tidy(cell) for name, cell in table.record(cells).items()}
        row = Row(number, table.place(number), record, sheet.columns, is_vouched=bool(_matching(keep, record)))
        is_dated = looks_like_date(row["date"], options.date_format)
        skipped, unsettled = _matching(skip, record), _why_unsettled(row)
        if reason := skipped or unsettled or _why_no_transaction(row, is_dated):
            (sheet.skipped if skipped else sheet.unsettled if unsettled else sheet.summaries).append(row)
            left_out.setdefault(reason, []).append(row)
        else:
            sheet.rows.append(row)
            sizes[row["account"]] += 1
            if sizes[row["account"]] > MOST_TRANSACTIONS:
                raise too_many(row.place, f"account {row['account']}" if row["account"] else "its account")
        if not skipped and (is_dated or not reason):  # a footer may have any width
            dated.append((number, cells))
    table.check_widths(dated)
    if not sheet.rows:
        reasons = [f"; row {rows[0].number} was left out, as {reason}" for reason, rows in left_out.items()]
        raise InputError(f"{table.source}: has a header and no transactions{''.join(reasons[:1])}")
    for reason, rows in left_out.items():
        sheet.note_rows(rows, f"left out, as {reason}")
    for name, pattern in skip:
        if not any(_matching([(name, pattern)], row.cells) for row in sheet.skipped):
            sheet.note(f'--skip "{name}={pattern}" matches no row')
    return sheet


def too_many(place: str, owner: str) -> InputError:
    return InputError(f"{place}: {owner} has more than {MOST_TRANSACTIONS:,} transactions; export a shorter period")


def _rules(table: Table, columns: Mapping[str, str], given: Mapping[str, Sequence[str]]) -> Rules:
    """A column may be given by its name, its position or its role."""
    rules = []
    for choice, values in given.items():
        name = find_column(table.names, choice) or columns.get(choice.lower())
        if not name:
            raise no_such_column(table, choice)
        rules += [(name, clean(tidy(value))) for value in values]
    return rules


def _matching(rules: Rules, record: Mapping[str, str]) -> str | None:
    """What the first matching rule says of a row. In a pattern, only * is special."""
    for name, pattern in rules:
        if fnmatchcase(clean(record[name]), re.sub(r"[\[?]", r"[\g<0>]", pattern)):
            return f'"{name}" is "{pattern}"'
    return None


def _why_unsettled(row: Row) -> str | None:
    if row.is_vouched:
        return None
    for role in ("status", "date"):  # a payment with no date yet may say "Pending" there
        if row[role] and names.UNSETTLED.search(simplified(row[role])):
            return f'"{row.columns[role]}" is "{row[role]}"; --keep overrides that'
    if simplified(row["direction"]) in names.WAYS["neither"] and not row.wallet_move():
        return f'"{row["direction"]}" is neither in nor out'
    return None


def _why_no_transaction(row: Row, is_dated: bool) -> str | None:
    if row.is_vouched:
        return None
    has_amount = any(DIGIT.search(cell) for cell in row.money().values())
    has_both_sides = len(row.money()) == 2 and all(re.search("[1-9]", cell) for cell in row.money().values())
    name = row.saying(names.BALANCE)
    if not name and (not is_dated or not row.is_identified()):
        name = row.saying(names.TOTAL)
    if not name and (not is_dated or not has_amount or has_both_sides):
        name = row.saying(names.MAYBE_TOTAL)
    if not name and not is_dated and names.MAYBE_TOTAL.match(row["date"].lower()):
        name = row.columns["date"]
    if name:
        return f'"{row.cells[name][:60]}" marks a total or a balance'
    if has_amount:
        return None
    if is_dated:
        is_whole = "amount" in row.columns or {"debit", "credit"} <= row.columns.keys()
        states_balance = is_whole and not row.money() and not filled(row["fee"]) and DIGIT.search(row["balance"])
        return "there is a balance and no amount" if states_balance else None
    rest, dates = DATE.subn("date", "|".join(row.cells.values()))
    is_misplaced = dates and NUMBER.search(rest)  # a transaction, in other columns than the header's
    return None if is_misplaced else "there is no date and no amount"

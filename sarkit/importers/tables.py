"""Find the table in a CSV, TSV or xlsx file, whatever its separator, titles and empty rows."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from reward.case import InputError
from reward.files import MB, decode, read_bytes
from sarkit.importers.cells import MOST_CELLS, Line, csv_lines, first_lines, trimmed, workbook_sheets

LARGEST_FILE = 50 * MB
MOST_ROWS = 200_000
MOST_COLUMNS = 500
HEADER_WITHIN = 60  # rows
SEPARATORS = ",;\t|"

IsHeader = Callable[[list[str]], bool]  # of a row's column keys
FindHeader = Callable[[list[Line]], Line | None]  # among the first rows


def column_key(name: str) -> str:
    """`Posting_Date`, `postingDate` and ` POSTING DATE ` are all `posting date`."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    return " ".join(re.findall(r"[^\W_]+|[#$€£¥]", name.lower()))


@dataclass
class Table:
    source: str  # the file, with the sheet if there are several
    names: list[str]  # column keys. One with no name is `column 3`
    rows: list[Line]
    notes: list[str]

    def place(self, number: int) -> str:
        return f"{self.source}, row {number}"

    def record(self, cells: list[str]) -> dict[str, str]:
        return dict.fromkeys(self.names, "") | dict(zip(self.names, cells, strict=False))

    def check_widths(self, rows: Sequence[Line]) -> None:
        """A separator that is not quoted shifts a row's cells. Some exports end every row with an empty cell."""
        widest = max(len(self.names), min((len(cells) for _, cells in rows), default=0))
        for number, cells in rows:
            if len(cells) > widest or any(cells[len(self.names) :]):
                raise InputError(
                    f"{self.place(number)}: has {len(cells)} cells under {len(self.names)} columns; "
                    "quote any value that holds the separator, or name every column in the header"
                )

    def records(self) -> Iterator[tuple[str, dict[str, str]]]:
        """Each row by column, after its place."""
        self.check_widths(self.rows)
        for number, cells in self.rows:
            yield self.place(number), self.record(cells)


def by_names(is_header: IsHeader, lines: list[Line]) -> Line | None:
    """The header is the first row whose names are the right ones."""
    for number, cells in lines:
        if len(cells) > 1 and is_header([column_key(cell) for cell in cells[:MOST_COLUMNS]]):
            return number, cells
    return None


def read_table(path: Path, is_header: IsHeader, needed: str, encoding: str | None = None) -> list[Table]:
    """A file's table, or that of each sheet with the header. `needed` names the columns, for the error."""
    return find_tables(path, partial(by_names, is_header), needed, encoding)


def find_tables(path: Path, find: FindHeader, needed: str, encoding: str | None) -> list[Table]:
    data = read_bytes(path, LARGEST_FILE)
    if data.startswith((b"\xd0\xcf\x11\xe0", b"%PDF")):
        raise InputError(f"{path}: is an old .xls, a locked workbook or a PDF; save it as .xlsx or CSV")
    if data.startswith(b"PK\x03\x04"):
        return _workbook_tables(path, data, find, needed)
    return [_text_table(path, data, find, needed, encoding)]


def _workbook_tables(path: Path, data: bytes, find: FindHeader, needed: str) -> list[Table]:
    sheets = workbook_sheets(path, data, MOST_ROWS + HEADER_WITHIN)
    tables, notes = [], []
    for title, lines in sheets.items():
        source = f"{path}, sheet {title}" if len(sheets) > 1 else str(path)
        if header := find(lines[:HEADER_WITHIN]):
            number, labels = header
            unnamed = max(len(cells) for _, cells in lines) - len(labels)  # no cell of a workbook can be shifted
            tables.append(_table(source, (number, labels + [""] * unnamed), lines))
        elif lines:
            notes.append(f"{source}: was left out, as it has no header with {needed}")
    if not tables:
        raise InputError(f"{path}: none of its first {HEADER_WITHIN} rows is a header with {needed}")
    tables[0].notes += notes
    return tables


def _text_table(path: Path, data: bytes, find: FindHeader, needed: str, encoding: str | None) -> Table:
    text, used = decode(data, path, encoding)
    is_guess = not encoding and not used.lower().startswith(("utf", "ascii"))
    guess = f"read as {used}; if names look wrong, pass --encoding"
    headers = {s: header for s in SEPARATORS if (header := find(first_lines(text, s, HEADER_WITHIN)))}
    if not headers:
        message = f"{path}: none of its first {HEADER_WITHIN} rows is a header with {needed}"
        raise InputError(f"{message}. It was {guess}" if is_guess else message)
    separator = max(headers, key=lambda s: len(headers[s][1]))
    table = _table(str(path), headers[separator], csv_lines(path, text, separator))
    if is_guess:
        table.notes.append(f"{path}: {guess}")
    if table.rows and 2 < len(table.rows[-1][1]) < len(table.names) and text[-1] not in "\r\n":
        table.notes.append(f"{table.place(table.rows[-1][0])}: is short and has no line end; check that it is whole")
    return table


def _table(source: str, header: Line, lines: Iterable[Line]) -> Table:
    start, labels = header[0], trimmed(header[1])
    table = Table(source, _keys(header[1][:MOST_COLUMNS]), [], [])
    if start > 1:
        table.notes.append(f"{source}: the header is row {start}; the rows above it were left out")
    for number, cells in lines:
        if number >= start and any(cells[MOST_COLUMNS:]):
            raise InputError(f"{source}: has more than {MOST_COLUMNS} columns; delete those that are not needed")
        if number <= start or not any(cells):
            continue
        if labels and cells[: len(labels)] == labels:
            table.notes.append(f"{table.place(number)}: repeats the header, and was left out")
        else:
            table.rows.append((number, cells))
        if len(table.rows) > MOST_ROWS or len(table.rows) * len(table.names) > MOST_CELLS:
            raise InputError(f"{source}: has more than {MOST_ROWS:,} rows or {MOST_CELLS:,} cells; split it by account")
    return table


def _keys(labels: list[str]) -> list[str]:
    """A second column `amount`, in fifth place, is `amount 5`."""
    keys: list[str] = []
    for position, label in enumerate(labels, 1):
        key = column_key(label) or f"column {position}"
        while key in keys:
            key = f"{key} {position}"
        keys.append(key)
    return keys

"""Find the table in a CSV, TSV or xlsx file, whatever its encoding, separator, titles and empty rows."""

import codecs
import csv
import datetime as dt
import io
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice
from pathlib import Path

from charset_normalizer import from_bytes

from reward.case import InputError

LARGEST_FILE = 50 * 2**20  # bytes; an xlsx may unpack to four times as much
MOST_ROWS = 200_000
HEADER_WITHIN = 60  # rows
SEPARATORS = ",;\t|"
LEGACY_ENCODINGS = ["cp1252", "gb18030", "cp1250", "cp1251", "cp932", "big5", "cp949"]
BOMS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
IsHeader = Callable[[list[str]], bool]
Rows = Iterator[tuple[int, list[str]]]


class Number(str):
    """A spreadsheet's numeric cell. Its decimal mark is a point, whatever the file's text cells use."""


def column_key(name: str) -> str:
    """`Posting_Date`, `postingDate` and ` POSTING DATE ` are all `posting date`."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    return " ".join(re.findall(r"[^\W_]+|[#$€£¥]", name.lower()))


@dataclass
class Table:
    source: str  # the file, with the sheet if there are several
    names: list[str]  # column keys
    rows: list[tuple[int, list[str]]]
    notes: list[str]
    width: int  # of the header, with any empty cells at its end

    def records(self) -> Iterator[tuple[str, dict[str, str]]]:
        """Each row by column, after its place."""
        padded = min((len(cells) for _, cells in self.rows), default=0)  # some exports end every row with a separator
        for number, cells in self.rows:
            place = f"{self.source}, row {number}"
            if any(cells[len(self.names) :]) or len(cells) > max(self.width, padded):
                raise InputError(
                    f"{place}: has {len(cells)} cells under {len(self.names)} columns; "
                    "quote any value that holds the separator"
                )
            yield place, dict(zip(self.names, [*cells, *[""] * len(self.names)], strict=False))


def read_table(path: Path, is_header: IsHeader, needed: str, encoding: str | None = None) -> list[Table]:
    """A file's table, or that of each sheet with the header. `needed` names the columns, for the error."""
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise InputError(f"{path}: is larger than {LARGEST_FILE >> 20} MB; split it by account")
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror})") from None
    if data.startswith((b"\xd0\xcf\x11\xe0", b"%PDF")):
        raise InputError(f"{path}: is an old .xls, a locked workbook or a PDF; save it as .xlsx or CSV")
    notes: list[str] = []
    tables = []
    if data.startswith(b"PK\x03\x04"):
        for source, rows in _sheets(path, data):
            if table := _table(source, rows, is_header):
                tables.append(table)
            else:
                notes.append(f"{source}: has no header with {needed}, and was left out")
    else:
        text = _decode(path, data, encoding, notes)
        separator = next((s for s in SEPARATORS if _has_header(text, s, is_header)), None)
        if separator and (table := _table(str(path), _csv_rows(path, text, separator), is_header)):
            tables.append(table)
            if table.rows and 2 < len(table.rows[-1][1]) < len(table.names) and text[-1] not in "\r\n":
                notes.append(
                    f"{path}, row {table.rows[-1][0]}: is short and has no line end; check that the file is whole"
                )
    if not tables:
        raise InputError(f"{path}: none of its first {HEADER_WITHIN} rows is a header with {needed}")
    tables[0].notes += notes
    return tables


def _decode(path: Path, data: bytes, encoding: str | None, notes: list[str]) -> str:
    named = encoding or next((name for bom, name in BOMS.items() if data.startswith(bom)), None)
    if not named and data[:200].count(0) > 10:
        named = "utf-16-be" if data[0] == 0 else "utf-16-le"
    try:
        return data.decode(named or "utf-8").lstrip("\ufeff").rstrip("\x1a")
    except LookupError:
        raise InputError(f"there is no encoding {encoding!r}; try utf-8, cp1252 or gb18030") from None
    except UnicodeDecodeError as error:
        row = data[: error.start].count(b"\n") + 1
        # Western text has few bytes above 127 in a row, and too few in all for statistics to tell its code page.
        western = not re.search(rb"[\x80-\xff]{4}|[\x81\x8d\x8f\x90\x9d]", data)
        mixed = not data[: error.start].isascii() and bool(re.search(rb"[\xc2\xc3][\x80-\xbf]", data[: error.start]))
        guess = (
            "cp1252" if western else getattr(from_bytes(data, cp_isolation=LEGACY_ENCODINGS).best(), "encoding", None)
        )
        if named or not guess or (mixed and western):
            raise InputError(
                f"{path}, row {row}: is not {named or 'UTF-8'}; pass --encoding, or save the file as UTF-8"
            ) from None
        notes.append(f"{path}: read as {guess}; if names look wrong, pass --encoding")
        return data.decode(guess)


def _has_header(text: str, separator: str, is_header: IsHeader) -> bool:
    lines = islice(io.StringIO(text[:200_000], newline=None), HEADER_WITHIN)
    rows = csv.reader(
        (line[:5000].replace("\0", "") for line in lines), delimiter=separator, skipinitialspace=separator != "\t"
    )
    return any(len(row) > 1 and is_header([column_key(cell) for cell in row]) for row in rows)


def _csv_rows(path: Path, text: str, separator: str) -> Rows:
    text = re.sub(rf'(?m)(?<=") +(?={re.escape(separator)}|\r?$)', "", text)  # padding after a closing quote
    reader = csv.reader(
        io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=separator != "\t", strict=True
    )
    start = 1
    try:
        for cells in reader:
            yield start, [re.sub(r'^="(.*)"$', r"\1", cell.strip()) for cell in cells]  # ="0012" keeps zeros in Excel
            start = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, row {start}: cannot be read ({error}); look for a quotation mark that is not closed"
        ) from None


def _sheets(path: Path, data: bytes) -> Iterator[tuple[str, Rows]]:
    from openpyxl import load_workbook

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            unpacked = sum(item.file_size for item in archive.infolist())
        book = load_workbook(io.BytesIO(data), read_only=True, data_only=True) if unpacked <= 4 * LARGEST_FILE else None
    except (zipfile.BadZipFile, KeyError, ValueError, OSError, SyntaxError):
        raise InputError(f"{path}: is not a readable .xlsx workbook; save it again, or as CSV") from None
    if book is None:
        raise InputError(f"{path}: unpacks to more than {4 * LARGEST_FILE >> 20} MB; split it by account")
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some writers state them wrongly
        rows = (_trimmed([_cell(cell.value, cell.number_format) for cell in row]) for row in sheet.iter_rows())
        yield f"{path}, sheet {sheet.title}" if len(book.worksheets) > 1 else str(path), enumerate(rows, 1)


def _cell(value: object, number_format: str | None) -> str:
    if isinstance(value, dt.datetime):
        return value.isoformat(sep=" ")
    if isinstance(value, int) and number_format and set(number_format) == {"0"}:
        return Number(str(value).zfill(len(number_format)))  # an account shown as 000123
    if isinstance(value, int | float) and not isinstance(value, bool):
        return Number(f"{Decimal(f'{value:.15g}'):f}" if isinstance(value, float) else value)
    return "" if value is None else str(value).strip()


def _trimmed(cells: list[str]) -> list[str]:
    return cells[: max((index + 1 for index, cell in enumerate(cells) if cell), default=0)]


def _table(source: str, rows: Rows, is_header: IsHeader) -> Table | None:
    found = next((row for row in islice(rows, HEADER_WITHIN) if is_header([column_key(cell) for cell in row[1]])), None)
    if not found:
        return None
    number, header = found
    names = [column_key(cell) for cell in _trimmed(header)]
    keys = [f"{name or 'column'} {n + 1}" if not name or name in names[:n] else name for n, name in enumerate(names)]
    notes = [f"{source}: the header is row {number}; the rows above it were left out"] * (number > 1)
    table = Table(source, keys, [], notes, len(header))
    for number, cells in rows:
        if cells[: len(names)] == header[: len(names)]:
            table.notes.append(f"{source}, row {number}: repeats the header, and was left out")
        elif any(cells):
            table.rows.append((number, cells))
        if len(table.rows) > MOST_ROWS:
            raise InputError(f"{source}: has more than {MOST_ROWS:,} rows; split it by account")
    return table

"""The cells of a CSV text or an xlsx workbook, in numbered rows, and without what only their saving added."""

import csv
import io
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice
from pathlib import Path

from reward.case import InputError
from reward.files import MB

LARGEST_UNPACKED = 200 * MB
MOST_LINES = 2**20  # with the empty ones: as many as a spreadsheet has
MOST_CELLS = 10_000_000  # in one file, with the empty ones
NOTHING = ("", "-", "--", "/", "n/a", "na", "null", "none", "nan")
INVISIBLE = dict.fromkeys(map(ord, "\0\u200b\u200e\u200f\ufeff"))
PLAIN = str.maketrans("−–—’", "---'")
SIMPLIFIED = str.maketrans(
    "記帳賬號戶幣別額餘對稱時間類備註貸轉發標誌點網狀態續費業務單據匯現進領銀開歐臺鎊",
    "记账账号户币别额余对称时间类备注贷转发标志点网状态续费业务单据汇现进领银开欧台镑",
)
ROUNDED = re.compile(r"\d(?:[.,]\d+)?E\+\d+")  # what Excel makes of a long account number
LONG = re.compile(r"0*[1-9]\d{15}")  # a workbook's number holds 15 digits

Cell = tuple[str, str]  # place, text
Line = tuple[int, list[str]]  # a row's number and its cells


class Number(str):
    """A spreadsheet's numeric cell. Its decimal mark is a point, whatever the file's text cells use."""


def first_lines(text: str, separator: str, count: int) -> list[Line]:
    """A text's first rows, read leniently, since the separator may be the wrong one."""
    start = io.StringIO(text[: csv.field_size_limit()], newline=None).read()
    reader = csv.reader(io.StringIO(_unpadded(start, separator)), delimiter=separator)
    lines, number = [], 1
    for cells in islice(reader, count):
        lines.append((number, _bare(cells)))
        number = reader.line_num + 1
    return lines


def _unpadded(text: str, separator: str) -> str:
    """Without the spaces and tabs around quoted cells. Each quoted cell is matched whole, so none is changed."""
    padding = " *" if separator == "\t" else r"[ \t]*"
    return re.sub(rf'(?m)(?:^|(?<={re.escape(separator)})){padding}("(?:[^"]+|"")*+"){padding}', r"\1", text)


def _bare(cells: list[str]) -> list[str]:
    """Excel keeps the zeros of ="0012"."""
    stripped = (cell.strip() for cell in cells)
    return [cell[2:-1] if cell.startswith('="') and cell.endswith('"') else cell for cell in stripped]


def csv_lines(path: Path, text: str, separator: str) -> Iterator[Line]:
    text = text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")
    _check_size(path, text.count("\n"), text.count(separator))
    lines = io.StringIO(_unpadded(text, separator)).readlines()
    reader = csv.reader(lines, delimiter=separator, strict=True)
    while (start := reader.line_num) < len(lines):
        try:
            cells = _bare(next(reader))
        except csv.Error as error:
            is_one_line = reader.line_num == start + 1 and len(lines[start]) <= csv.field_size_limit()
            if not is_one_line or lines[start].count('"') % 2:
                raise InputError(
                    f"{path}, row {start + 1}: cannot be read ({error}); look for a quotation mark that is not closed"
                ) from None
            # Such as "The "Oak" Inn", whose inner marks are not doubled.
            cells = _bare(next(csv.reader([lines[start]], delimiter=separator)))
        yield start + 1, cells


def _check_size(path: Path, lines: int, cells: int) -> None:
    if lines > MOST_LINES or cells > MOST_CELLS:
        raise InputError(f"{path}: has more than {MOST_LINES:,} lines or {MOST_CELLS:,} cells; split it by account")


def workbook_sheets(path: Path, data: bytes, most_rows: int) -> dict[str, list[Line]]:
    """The lines of each sheet, by its title. A sheet is read no further than `most_rows` rows that are not empty."""
    from openpyxl import load_workbook

    sheets: dict[str, list[Line]] = {}
    cells_read = 0
    try:
        if sum(item.file_size for item in zipfile.ZipFile(io.BytesIO(data)).infolist()) > LARGEST_UNPACKED:
            raise InputError(f"{path}: unpacks to more than {LARGEST_UNPACKED // MB} MB; split it by account")
        with warnings.catch_warnings(action="ignore"):  # they are about styles and other parts that are not read
            for sheet in load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # some writers state them wrongly
                lines = sheets[sheet.title] = []
                for number, row in enumerate(sheet.iter_rows(), 1):
                    cells_read += len(row)
                    _check_size(path, number, cells_read)
                    if cells := trimmed([_text(cell.value, cell.number_format) for cell in row]):
                        lines.append((number, cells))
                    if len(lines) > most_rows:
                        break
    except InputError:
        raise
    except Exception:  # openpyxl has no error of its own: damage raises whatever zip, zlib, XML or its own code meets
        raise InputError(f"{path}: is not a readable .xlsx workbook; save it again, or as CSV") from None
    return sheets


def _text(value: object, number_format: str | None) -> str:
    if isinstance(value, int) and number_format and set(number_format) == {"0"}:
        return Number(str(value).zfill(len(number_format)))  # an account shown as 000123
    if isinstance(value, float):
        return Number(f"{Decimal(f'{value:.15g}'):f}")
    if isinstance(value, int) and not isinstance(value, bool):
        return Number(value)
    return "" if value is None else str(value).strip()


def trimmed(cells: list[str]) -> list[str]:
    """Without the empty cells at the end."""
    end = len(cells)
    while end and not cells[end - 1]:
        end -= 1
    return cells[:end]


def tidy(cell: str) -> str:
    """The cell as it is stored: one line, with single spaces and composed accents."""
    if isinstance(cell, Number):
        return cell
    return " ".join(unicodedata.normalize("NFC", cell).translate(INVISIBLE).split())


def clean(cell: str) -> str:
    """The cell as it is compared: in lower case, with plain dashes and digits."""
    return unicodedata.normalize("NFKC", cell).translate(PLAIN).strip().strip("'").lower()


def simplified(cell: str) -> str:
    """The cell as it is looked up among known words, which are in simplified Chinese."""
    return clean(cell).translate(SIMPLIFIED)


def filled(cell: str) -> str:
    """The cell, or "" where it only stands for nothing."""
    return "" if clean(cell) in NOTHING else cell


def is_rounded(cell: str) -> bool:
    """A spreadsheet took it for a number, and kept only its first digits."""
    return bool(LONG.match(cell) if isinstance(cell, Number) else "E+" in cell and ROUNDED.fullmatch(cell))


def identifier(place: str, cell: str) -> str:
    """An account number or an id, without the apostrophes that keep it text in a spreadsheet."""
    if is_rounded(cell):
        raise InputError(
            f'{place}: "{cell}" is a number that a spreadsheet has rounded; '
            "export that column as text, or do without it, as with --column ref="
        )
    return filled(cell.strip("'") if cell.startswith("'") else str(cell))

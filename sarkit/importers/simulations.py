"""Stream the rows of AMLworld and SAML-D, as their makers give them or as a spreadsheet saves them again."""

import codecs
import csv
import datetime as dt
import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import rich.progress
from rich.console import Console

from reward.case import InputError
from reward.files import read_bytes
from sarkit.importers import amounts, tables
from sarkit.importers.cells import MOST_LINES, Cell, is_rounded, workbook_sheets
from sarkit.importers.dates import minute_of_day, read_dates
from sarkit.importers.options import LedgerOptions

LARGEST_FILE = 2**30  # bytes: about ten million rows
MOST_LAUNDERING_ROWS = 100_000
STEPS = re.compile(r"(?:time ?)?step|(?:tran )?timestamp")


class Layout(NamedTuple):
    start: str  # the first words of its file, as `column_key` spells them
    first_day: dt.date  # of any of its sets
    columns: tuple[int, ...]  # for the fields of a Line


AMLWORLD = Layout("timestamp from bank account", dt.date(2022, 8, 1), (0, 0, 2, 4, 7, 8, 9, 10, 10))
PATTERNS = AMLWORLD._replace(start="begin laundering attempt")
SAML_D = Layout(
    "time date sender account receiver account amount payment currency received currency sender bank location "
    "receiver bank location payment type is laundering laundering type",
    dt.date(2022, 10, 7),
    (1, 0, 2, 3, 4, 5, 9, 10, 11),
)


class Line(NamedTuple):
    """A transaction's cells. They are read only if a case needs them."""

    date: str
    time: str
    sender: str
    receiver: str
    amount: str
    currency: str
    channel: str
    label: str
    group: str  # SAML-D's typology, or the BEGIN line of a pattern file's attempt
    number: int


class _Row(NamedTuple):
    """The first four fields identify a row across two files. A case's id is a hash of its rows' `repr`."""

    minute: dt.datetime
    sender: str
    receiver: str
    amount: Decimal
    currency: str
    channel: str


Row = _Row


def _cells(path: Path, task: str = "") -> Iterator[tuple[int, list[str]]]:
    """With no `task`, the file is only glanced at, and may be anything."""
    if path.suffix.lower() == ".xlsx":
        sheets = workbook_sheets(path, read_bytes(path, tables.LARGEST_FILE), MOST_LINES if task else 1)
        yield from next(iter(sheets.values()), [])
        return
    console = Console(stderr=True)
    try:
        with path.open("rb") as binary:
            start = binary.read(4096)
        encoding = "utf-16" if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
        is_shown = task and (console.is_terminal or path.stat().st_size > 2**24)
        with rich.progress.open(
            path, "rt", encoding=encoding, newline="", description=task, console=console, disable=not is_shown
        ) as file:
            reader = csv.reader(file, delimiter=max(tables.SEPARATORS, key=start.decode(encoding, "replace").count))
            yield from ((reader.line_num, cells) for cells in reader if any(cells))
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror})") from None
    except (csv.Error, UnicodeError) as error:
        if task:
            raise InputError(f"{path}, after row {reader.line_num}: cannot be read ({error}); get it again") from None


def layout_of(path: Path) -> Layout | None:
    _, cells = next(_cells(path), (0, []))
    start = tables.column_key(" ".join(cells))
    return next((layout for layout in (PATTERNS, AMLWORLD, SAML_D) if start.startswith(layout.start)), None)


def check_has_dates(path: Path) -> None:
    lines = _cells(path)
    first = dict(zip(map(tables.column_key, next(lines, (0, []))[1]), next(lines, (0, []))[1], strict=False))
    for name, cell in first.items():
        if STEPS.fullmatch(name) and re.fullmatch(r"\d{1,4}", cell) and "date" not in " ".join(first):
            raise InputError(
                f'{path}: counts steps in "{name}" and has no dates, as PaySim and AMLSim do; a report needs dates, '
                "so add a column Date, keep the rows of the accounts that you want, and map the rest with --column"
            )


class Simulation:
    """One file. Go through its `lines` before asking for a `row`, since all its dates decide how each is read."""

    def __init__(self, path: Path, layout: Layout, options: LedgerOptions) -> None:
        if path.stat().st_size > LARGEST_FILE:
            raise InputError(f"{path}: is larger than 1 GB; use one of AMLworld's Small sets, or cut the file by date")
        self.path, self.layout, self.options = path, layout, options
        self.rounded: dict[int, Line] = {}  # the lines that a spreadsheet has spoilt, by number
        self._days: dict[str, int] = {}  # each date as written -> a row that has it
        self._amounts: list[Cell] = []

    def lines(self, task: str) -> Iterator[Line]:
        source = self._attempts(task) if self.layout is PATTERNS else self._transactions(task)
        *fields, group = self.layout.columns
        pick, width, label, laundering = itemgetter(*fields), group + 1, fields[-1], 0
        for number, cells, attempt in source:
            if len(cells) < width or cells[label] not in ("0", "1") or any(cells[width:]):
                raise InputError(f"{self._place(number)}: needs {width} cells, with a label of 0 or 1; get it again")
            line = Line._make((*pick(cells), attempt or cells[group], number))
            laundering += line.label == "1"
            if laundering > MOST_LAUNDERING_ROWS:
                raise InputError(f"{self.path}: has more than {MOST_LAUNDERING_ROWS:,} laundering rows; cut it by date")
            self._days.setdefault(line.date, number)
            if number < 1000:
                self._amounts.append((self._place(number), line.amount))
            if is_rounded(line.sender) or is_rounded(line.receiver) or is_rounded(line.amount):
                self.rounded[number] = line
            else:
                yield line

    def _transactions(self, task: str) -> Iterator[tuple[int, list[str], str]]:
        source = _cells(self.path, task)
        has_index = not next(source)[1][0]  # pandas numbers the rows, in a first column with no name
        return ((number, cells[1:] if has_index else cells, "") for number, cells in source)

    def _attempts(self, task: str) -> Iterator[tuple[int, list[str], str]]:
        attempt = ""
        for number, cells in _cells(self.path, task):
            if (begin := re.match(r"BEGIN LAUNDERING ATTEMPT - ([A-Z-]+)", cells[0])) and not attempt:
                attempt = f"{begin[1]}:{number}"
            elif begin or not attempt:
                raise InputError(f"{self._place(number)}: is not between a BEGIN line and its END line; get it again")
            elif cells[0].startswith("END "):
                attempt = ""
            else:
                yield number, cells, attempt
        if attempt:
            raise InputError(f"{self.path}: ends inside an attempt; download the file again")

    def _place(self, number: int) -> str:
        return f"{self.path}, row {number}"

    @cached_property
    def _dates(self) -> dict[str, dt.date]:
        """9/1/2022 is in September, since the set has no January of that year."""
        cells = [(self._place(number), text) for text, number in self._days.items()]
        try:
            return dict(zip(self._days, read_dates(cells, self.options), strict=True))
        except InputError:
            readings = [read_dates(cells, replace(self.options, day_first=order)) for order in (True, False)]
            possible = [dates for dates in readings if min(dates) >= self.layout.first_day]
            if len(possible) != 1:
                raise
            return dict(zip(self._days, possible[0], strict=True))

    @cached_property
    def _mark(self) -> str:
        return amounts.decimal_mark(self._amounts, self.options.decimal_comma)

    def row(self, line: Line) -> Row:
        place = self._place(line.number)
        minute = dt.datetime.combine(self._dates[line.date], dt.time()) + dt.timedelta(minutes=minute_of_day(line.time))
        amount = amounts.with_cents(amounts.read_amount(place, line.amount, self._mark).value)
        currency = amounts.currency_code(place, [line.currency], None)
        return Row(minute, str(line.sender), str(line.receiver), amount, currency, line.channel.lower())

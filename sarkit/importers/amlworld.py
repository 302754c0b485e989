"""Cases from IBM's AMLworld: a pattern file, a transaction file, or both.

A laundering attempt is a suspicious case about its busiest account, with some of that account's benign rows mixed
in. A normal case is a window of an account's rows with no laundering in or near it, and is as long as some
suspicious case. The transaction file is read twice and never held in memory.
"""

import csv
import datetime as dt
import hashlib
import re
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from random import Random
from typing import NamedTuple

import rich.progress
from rich.console import Console

from reward.case import Assessment, Case, InputError, Subject, Transaction, typology_key
from reward.files import validated
from sarkit.importers.amounts import currency_code, with_cents
from sarkit.prose.draft.lexicon import TYPOLOGIES

LARGEST_FILE = 2**30  # bytes: about ten million rows
MOST_LAUNDERING_ROWS = 100_000
CANDIDATES, BUSIEST = 20_000, 100  # accounts kept as possible normal cases, and the most rows that one may have
MOST_CONTEXT = 4  # benign rows in a suspicious case
MARGIN = dt.timedelta(days=1)
BEGIN = re.compile(r"BEGIN LAUNDERING ATTEMPT - ([A-Z-]+)")
HEADER = re.compile(r'"?timestamp"?,"?from bank"?,"?account', re.I)
WIDTH, SENDER, RECEIVER, LABEL = 11, 2, 4, 10


class _Row(NamedTuple):
    """The first four fields identify a row across the two files."""

    minute: dt.datetime
    sender: str
    receiver: str
    amount: Decimal
    currency: str
    channel: str


@dataclass
class _Attempt:
    typology: str
    rows: list[_Row] = field(default_factory=list)
    context: list[_Row] = field(default_factory=list)

    @property
    def subject(self) -> str:
        counts = Counter(account for row in sorted(self.rows) for account in (row.sender, row.receiver))
        return counts.most_common(1)[0][0]


def kind_of(path: Path) -> str | None:
    """`patterns` or `transactions`, if this is a file of AMLworld."""
    try:
        with path.open("rb") as file:
            start = file.read(200).decode("utf-8-sig", "replace").lstrip()
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror})") from None
    if BEGIN.match(start):
        return "patterns"
    return "transactions" if HEADER.match(start) else None


def _lines(path: Path, task: str) -> Iterator[tuple[int, list[str]]]:
    if path.stat().st_size > LARGEST_FILE:
        raise InputError(f"{path}: is larger than 1 GB; use one of AMLworld's Small sets, or cut the file by date")
    console = Console(stderr=True)
    quiet = path.stat().st_size < 2**24 and not console.is_terminal
    with rich.progress.open(
        path, "rt", encoding="utf-8-sig", newline="", description=task, console=console, disable=quiet
    ) as file:
        reader = csv.reader(file)
        try:
            yield from ((reader.line_num, cells) for cells in reader if cells)
        except (csv.Error, UnicodeDecodeError) as error:
            raise InputError(
                f"{path}, after row {reader.line_num}: cannot be read ({error}); download the file again"
            ) from None


def _row(path: Path, number: int, cells: list[str]) -> _Row:
    place = f"{path}, row {number}"
    try:
        minute = dt.datetime.fromisoformat(cells[0].replace("/", "-")).replace(second=0, tzinfo=None)
        amount = with_cents(Decimal(cells[7]))
        return _Row(
            minute, cells[SENDER], cells[RECEIVER], amount, currency_code(place, [cells[8]], None), cells[9].lower()
        )
    except (ValueError, IndexError, ArithmeticError):
        raise InputError(
            f"{place}: is not a row of AMLworld; use the file as IBM gives it, not saved from a spreadsheet"
        ) from None


def _attempts(path: Path) -> list[_Attempt]:
    attempts: list[_Attempt] = []
    current, count = None, 0
    for number, cells in _lines(path, "Reading patterns"):
        if (begin := BEGIN.match(cells[0])) and not current:
            current = _Attempt(typology_key(begin[1]))
        elif cells[0].startswith("END ") and current and current.rows:
            attempts.append(current)
            current = None
        elif current and not begin:
            current.rows.append(_row(path, number, cells))
            count = _counted(path, count)
        else:
            raise InputError(
                f"{path}, row {number}: is not between a BEGIN line and its END line; download the file again"
            )
    if current:
        raise InputError(f"{path}: ends inside an attempt; download the file again")
    return attempts


def _counted(path: Path, count: int) -> int:
    if count >= MOST_LAUNDERING_ROWS:
        raise InputError(
            f"{path}: has more than {MOST_LAUNDERING_ROWS:,} laundering rows; use one of AMLworld's Small sets"
        )
    return count + 1


def _survey(path: Path, seed: int) -> tuple[list[_Row], list[str], int]:
    """The laundering rows, a seeded sample of accounts that are not too busy, and the number of rows."""
    laundering: list[_Row] = []
    counts: dict[str, int] = {}
    ceiling, total, lines = 2**32, 0, _lines(path, "Finding labels")
    next(lines)
    for number, cells in lines:
        total += 1
        if len(cells) != WIDTH or cells[LABEL] not in ("0", "1"):
            raise InputError(
                f"{path}, row {number}: needs {WIDTH} cells, the last being 0 or 1; download the file again"
            )
        if cells[LABEL] == "1":
            _counted(path, len(laundering))
            laundering.append(_row(path, number, cells))
        for account in (cells[SENDER], cells[RECEIVER]):
            if zlib.crc32(account.encode(), seed) < ceiling:
                counts[account] = counts.get(account, 0) + 1
        if len(counts) > CANDIDATES:  # thin the sample, by a rule that does not depend on the rows' order
            ceiling //= 2
            counts = {account: n for account, n in counts.items() if zlib.crc32(account.encode(), seed) < ceiling}
    return laundering, sorted(account for account, n in counts.items() if n <= BUSIEST), total


def _gather(path: Path, attempts: list[_Attempt], candidates: list[str]) -> dict[str, list[_Row]]:
    """Give each attempt its benign context, and return the benign rows of each candidate."""
    benign: dict[str, list[_Row]] = {account: [] for account in candidates}
    waiting: dict[str, list[tuple[_Attempt, dt.datetime, dt.datetime]]] = {}
    for attempt in attempts:
        waiting.setdefault(attempt.subject, []).append(
            (attempt, min(attempt.rows).minute - MARGIN, max(attempt.rows).minute + MARGIN)
        )
    wanted = benign.keys() | waiting.keys()
    for number, cells in _lines(path, "Building cases"):
        if cells[LABEL] == "0" and (cells[SENDER] in wanted or cells[RECEIVER] in wanted):
            row = _row(path, number, cells)
            for account in {row.sender, row.receiver}:
                if account in benign:
                    benign[account].append(row)
                for attempt, first, last in waiting.get(account, ()):
                    if first <= row.minute <= last and len(attempt.context) < MOST_CONTEXT:
                        attempt.context.append(row)
    return benign


def _windows(
    benign: dict[str, list[_Row]], laundering: list[_Row], sizes: list[int], rng: Random
) -> Iterator[tuple[str, list[_Row]]]:
    """For each size, largest first, a clean window of an account that has not been used."""
    tainted: dict[str, list[dt.datetime]] = {}
    for row in laundering:
        for account in (row.sender, row.receiver):
            tainted.setdefault(account, []).append(row.minute)
    pool = [(account, sorted(benign[account])) for account in rng.sample(sorted(benign), len(benign))]
    for size in sorted(sizes, reverse=True):
        for index, (account, rows) in enumerate(pool):
            starts = [
                at
                for at in range(len(rows) - size + 1)
                if not any(
                    rows[at].minute - MARGIN <= t <= rows[at + size - 1].minute + MARGIN
                    for t in tainted.get(account, ())
                )
            ]
            if starts:
                start = rng.choice(starts)
                yield account, rows[start : start + size]
                del pool[index]
                break


def _case(subject: str, typology: str | None, evidence: Sequence[_Row], others: Sequence[_Row]) -> Case:
    rows = sorted([(row, True) for row in evidence] + [(row, False) for row in others])
    digest = hashlib.sha256(repr((subject, [row for row, _ in rows])).encode()).hexdigest()[:12]
    transactions = tuple(
        validated(
            Transaction,
            dict(zip(row._fields[1:], row[1:], strict=True), id=f"T{n:03}", date=row.minute.date()),
            f"account {subject}",
        )
        for n, (row, _) in enumerate(rows, 1)
    )
    cited = tuple(t.id for t, (_, laundering) in zip(transactions, rows, strict=True) if laundering)
    return Case(
        id=f"amlworld-{digest}",
        subject=Subject(name=subject, account=subject, profile="No profile (synthetic)."),
        transactions=transactions,
        assessment=Assessment(
            typology=typology, evidence=cited, also_accept=tuple(TYPOLOGIES) if typology == "unclassified" else ()
        ),
    )


def read_amlworld(patterns: Path | None, transactions: Path | None, seed: int, notes: list[str]) -> list[Case]:
    attempts = _attempts(patterns) if patterns else []
    normal: list[Case] = []
    if transactions:
        laundering, candidates, total = _survey(transactions, seed)
        if patterns:
            in_attempts = {row[:4] for attempt in attempts for row in attempt.rows}
            matched = sum(row[:4] in in_attempts for row in laundering)
            if not matched:
                raise InputError(
                    f"{transactions}: shares no laundering row with {patterns}; give the two files of one set"
                )
            notes.append(
                f"{transactions}: {len(laundering) - matched:,} laundering rows belong to no attempt, and were left out"
            )
            laundering += [row for attempt in attempts for row in attempt.rows]
        else:
            by_sender: dict[str, _Attempt] = {}
            for row in laundering:
                by_sender.setdefault(row.sender, _Attempt("unclassified")).rows.append(row)
            attempts = list(by_sender.values())
            notes.append(
                f"{transactions}: with no pattern file, laundering rows are grouped by sender as the typology "
                "unclassified"
            )
        benign = _gather(transactions, attempts, candidates)
        sizes = [len(a.rows) + len(a.context) for a in attempts] or [*range(2, 12)] * 10
        normal = [_case(account, None, (), rows) for account, rows in _windows(benign, laundering, sizes, Random(seed))]
        notes.append(
            f"{transactions}: normal cases are a sample of its {total:,} rows, one for each suspicious case where a "
            "window fits"
        )
    else:
        notes.append(f"{patterns}: holds suspicious cases only; add the transaction file for normal ones")
    cases = [_case(a.subject, a.typology, a.rows, a.context) for a in attempts] + normal
    return sorted({case.id: case for case in cases}.values(), key=lambda case: case.id)

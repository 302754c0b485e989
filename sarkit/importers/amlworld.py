"""Cases from a labelled simulation: IBM's AMLworld, with or without its pattern file, or SAML-D.

A laundering attempt is a suspicious case about its busiest account, with some of that account's benign rows mixed
in. A normal case is a window of an account's rows with no laundering in or near it, and is as long as some
suspicious case. The transaction file is read twice and never held in memory.
"""

import datetime as dt
import hashlib
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from reward.case import Assessment, Case, InputError, Subject, Transaction, typology_key
from reward.files import validated
from reward.language.table import TYPOLOGIES
from sarkit.importers.cases import linked
from sarkit.importers.cells import MOST_LINES
from sarkit.importers.simulations import PATTERNS, SAML_D, Line, Row, Simulation, layout_of

CANDIDATES, BUSIEST = 20_000, 100  # accounts kept as possible normal cases, and the most rows that one may have
MOST_CONTEXT = 4  # benign rows in a suspicious case
MARGIN = dt.timedelta(days=1)
# SAML-D's typologies -> the built-in ones that a draft may name instead. For any other, it may name any.
AKIN: dict[str, tuple[str, ...]] = dict.fromkeys(TYPOLOGIES, ()) | {
    "smurfing": ("structuring",),
    "layered_fan_in": ("fan_in", "layering"),
    "layered_fan_out": ("fan_out", "layering"),
    "stacked_bipartite": ("stack", "bipartite"),
}


@dataclass
class _Attempt:
    typology: str
    rows: list[Row]
    context: list[Row] = field(default_factory=list)

    @property
    def subject(self) -> str:
        counts = Counter(account for row in sorted(self.rows) for account in (row.sender, row.receiver))
        return counts.most_common(1)[0][0]


def kind_of(path: Path) -> str | None:
    """`patterns` or `transactions`, if this is a file of AMLworld or SAML-D."""
    layout = layout_of(path)
    return None if layout is None else "patterns" if layout is PATTERNS else "transactions"


def _attempts(file: Simulation, lines: Sequence[Line]) -> list[_Attempt]:
    """A pattern file marks them. SAML-D gives each row's typology. AMLworld's transactions give only a label."""
    is_named = file.layout in (PATTERNS, SAML_D)
    groups = defaultdict(list)
    for line in lines:
        name = typology_key(line.group.partition(":")[0]) if is_named else "unclassified"
        groups[name, line.group if is_named else line.sender].append(file.row(line))
    attempts = []
    for (name, _), rows in groups.items():
        parts = linked([(row.sender, row.receiver) for row in rows]) if file.layout is SAML_D else [range(len(rows))]
        attempts += [_Attempt(name, [rows[index] for index in part]) for part in parts]
    return attempts


def _survey(file: Simulation, seed: int) -> tuple[list[Line], list[str], int]:
    """The laundering rows, a seeded sample of accounts that are not too busy, and the number of rows."""
    laundering: list[Line] = []
    counts: dict[str, int] = {}
    ceiling, total = 2**32, 0
    for line in file.lines("Finding labels"):
        total += 1
        if line.label == "1":
            laundering.append(line)
        for account in (line.sender, line.receiver):
            if zlib.crc32(account.encode(), seed) < ceiling:
                counts[account] = counts.get(account, 0) + 1
        if len(counts) > CANDIDATES:  # thin the sample, by a rule that does not depend on the rows' order
            ceiling //= 2
            counts = {account: n for account, n in counts.items() if zlib.crc32(account.encode(), seed) < ceiling}
    spoilt = {account for line in file.rounded.values() for account in (line.sender, line.receiver)}
    return laundering, sorted(account for account, n in counts.items() if n <= BUSIEST and account not in spoilt), total


def _gather(file: Simulation, attempts: list[_Attempt], candidates: list[str]) -> dict[str, list[Row]]:
    """Give each attempt its benign context, and return the benign rows of each candidate."""
    benign: dict[str, list[Row]] = {account: [] for account in candidates}
    waiting = defaultdict(list)
    for each in attempts:
        waiting[each.subject].append((each, min(each.rows).minute - MARGIN, max(each.rows).minute + MARGIN))
    wanted = benign.keys() | waiting.keys()
    for line in file.lines("Building cases"):
        if line.label == "0" and (line.sender in wanted or line.receiver in wanted):
            row = file.row(line)
            for account in {row.sender, row.receiver}:
                if account in benign:
                    benign[account].append(row)
                for attempt, first, last in waiting.get(account, ()):
                    if first <= row.minute <= last and len(attempt.context) < MOST_CONTEXT:
                        attempt.context.append(row)
    return benign


def _windows(benign: dict[str, list[Row]], laundering: list[Row], sizes: list[int], rng: Random) -> Iterator[Case]:
    """For each size, largest first, a clean window of an account that has not been used."""
    tainted = defaultdict(list)
    for row in laundering:
        for account in (row.sender, row.receiver):
            tainted[account].append(row.minute)
    pool = [(account, sorted(benign[account])) for account in rng.sample(sorted(benign), len(benign))]
    for size in sorted(sizes, reverse=True):
        for index, (account, rows) in enumerate(pool):
            ends = zip(rows, rows[size - 1 :], strict=False)
            spans = ((first.minute - MARGIN, last.minute + MARGIN) for first, last in ends)
            starts = [at for at, (low, high) in enumerate(spans) if not any(low <= t <= high for t in tainted[account])]
            if starts:
                start = rng.choice(starts)
                yield _case(account, None, (), rows[start : start + size])
                del pool[index]
                break


def _case(subject: str, typology: str | None, evidence: Sequence[Row], others: Sequence[Row]) -> Case:
    rows = sorted([(row, True) for row in evidence] + [(row, False) for row in others])
    digest = hashlib.sha256(repr((subject, [row for row, _ in rows])).encode()).hexdigest()[:12]
    transactions, cited = [], []
    for number, (row, is_laundering) in enumerate(rows, 1):
        record = dict(zip(row._fields[1:], row[1:], strict=True), id=f"T{number:03}", date=row.minute.date())
        transactions.append(validated(Transaction, record, f"account {subject}"))
        cited += [transactions[-1].id] if is_laundering else []
    also_accept = AKIN.get(typology, tuple(TYPOLOGIES)) if typology else ()
    return Case(
        id=f"amlworld-{digest}",
        subject=Subject(name=subject, account=subject, profile="No profile (synthetic)."),
        transactions=tuple(transactions),
        assessment=Assessment(typology=typology, evidence=tuple(cited), also_accept=also_accept),
    )


def _normal_cases(file: Simulation, attempts: list[_Attempt], seed: int, notes: list[str]) -> list[Case]:
    """Where no pattern file gave `attempts`, this file's are added to them."""
    lines, candidates, total = _survey(file, seed)
    laundering, known = [file.row(line) for line in lines], [row for attempt in attempts for row in attempt.rows]
    said = [f"normal cases are a sample of its {total:,} rows, one for each suspicious case where a window fits"]
    if attempts:
        in_attempts = {row[:4] for row in known}
        strays = sum(row[:4] not in in_attempts for row in laundering)
        if strays == len(laundering):
            raise InputError(f"{file.path}: shares no laundering row with the pattern file; give the files of one set")
        said.insert(0, f"{strays:,} laundering rows belong to no attempt, and were left out")
    else:
        attempts += _attempts(file, lines)
        if file.layout is not SAML_D:
            said.insert(0, "with no pattern file, laundering rows are grouped by sender as the typology unclassified")
    if total + len(file.rounded) == MOST_LINES - 1:
        said.append("has just as many rows as fit a spreadsheet, which may have cut it short")
    notes += [f"{file.path}: {text}" for text in said]
    benign = _gather(file, attempts, candidates)
    sizes = [len(a.rows) + len(a.context) for a in attempts] or [*range(2, 12)] * 10
    return list(_windows(benign, laundering + known, sizes, Random(seed)))


def read_simulation(files: Sequence[Simulation], seed: int, notes: list[str]) -> list[Case]:
    """`files` are a pattern file, a transaction file, or one of each."""
    attempts: list[_Attempt] = []
    cases: list[Case] = []
    for file in sorted(files, key=lambda file: file.layout is not PATTERNS):
        if file.layout is PATTERNS:
            attempts = _attempts(file, list(file.lines("Reading patterns")))
        else:
            cases = _normal_cases(file, attempts, seed, notes)
        if file.rounded:
            notes.append(
                f"{file.path}, row {min(file.rounded)}: left out, one of {len(file.rounded):,} in which a spreadsheet "
                "has rounded an account or an amount, as to 8.07E+06; import the file as downloaded to keep them"
            )
    if [file.layout for file in files] == [PATTERNS]:
        notes.append(f"{files[0].path}: holds suspicious cases only; add the transaction file for normal ones")
    cases += [_case(a.subject, a.typology, a.rows, a.context) for a in attempts]
    if not cases:
        raise InputError(f"{files[0].path}: has too few rows to make a case")
    return sorted({case.id: case for case in cases}.values(), key=lambda case: case.id)

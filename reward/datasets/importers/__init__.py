"""Ledger files to cases. A file is read rightly or refused, and whatever is left out gets a note."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from reward.case import Case, InputError
from reward.datasets.importers.amlworld import kind_of, read_amlworld
from reward.datasets.importers.ledgers import LedgerOptions, read_ledgers
from reward.datasets.importers.side_files import add_findings, add_profiles
from reward.files import PathLike

__all__ = ["Imported", "LedgerOptions", "import_cases"]


@dataclass(frozen=True)
class Imported:
    cases: list[Case]
    notes: list[str]  # what was left out or assumed


def import_cases(
    files: Sequence[PathLike],
    options: LedgerOptions | None = None,
    *,
    profiles: PathLike | None = None,
    findings: PathLike | None = None,
    seed: int = 0,
) -> Imported:
    """Read CSV, TSV or xlsx ledgers, or the files of one AMLworld set. `seed` picks AMLworld's normal cases."""
    paths, notes = [Path(file) for file in files], list[str]()
    if not paths or len({path.resolve() for path in paths}) < len(paths):
        raise InputError("give each ledger file once, and at least one")
    kinds = {kind_of(path): path for path in paths}
    if kinds.keys() - {None}:
        if None in kinds or len(kinds) < len(paths) or profiles or findings or options not in (None, LedgerOptions()):
            raise InputError(
                "import AMLworld by itself: one pattern file, one transaction file, and no ledger options or side files"
            )
        cases = read_amlworld(kinds.get("patterns"), kinds.get("transactions"), seed, notes)
        if not cases:
            raise InputError(f"{paths[0]}: has too few rows to make a case")
        return Imported(cases, notes)
    by_account = {case.id: case for case in read_ledgers(paths, options or LedgerOptions(), notes)}
    if profiles:
        add_profiles(Path(profiles), by_account, notes)
    if findings:
        add_findings(Path(findings), by_account, notes)
    return Imported(list(by_account.values()), notes)

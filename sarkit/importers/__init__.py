"""Ledger files to cases. A file is read rightly or refused, and whatever is left out gets a note."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from reward.case import Case, InputError
from reward.files import PathLike
from sarkit.importers.amlworld import kind_of, read_amlworld
from sarkit.importers.cases import build_cases
from sarkit.importers.ledgers import read_ledgers
from sarkit.importers.options import LedgerOptions, load_options
from sarkit.importers.side_files import read_profiles, with_findings

__all__ = ["Imported", "LedgerOptions", "import_cases", "load_options"]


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
    options = options or LedgerOptions()
    holders = read_profiles(Path(profiles), options.encoding, notes) if profiles else []
    entries = read_ledgers(paths, options, [holder.account for holder in holders], notes)
    built = build_cases(entries, holders, notes)
    if findings:
        return Imported(with_findings(Path(findings), built, options.encoding, notes), notes)
    return Imported([each.case for each in built], notes)

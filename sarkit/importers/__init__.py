"""Ledger files to cases. A file is read rightly or refused, and whatever is left out gets a note."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from reward.case import Case, InputError
from reward.files import PathLike
from sarkit.importers.amlworld import read_simulation
from sarkit.importers.cases import build_cases
from sarkit.importers.ledgers import read_ledgers
from sarkit.importers.options import LedgerOptions, load_options
from sarkit.importers.side_files import read_profiles, with_findings
from sarkit.importers.simulations import AMLWORLD, PATTERNS, SAML_D, Simulation, check_has_dates, layout_of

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
    """Read CSV, TSV or xlsx ledgers, or one set of AMLworld or SAML-D, whose normal cases `seed` picks."""
    paths, notes = [Path(file) for file in files], list[str]()
    if not paths or len({path.resolve() for path in paths}) < len(paths):
        raise InputError("give each ledger file once, and at least one")
    options, layouts = options or LedgerOptions(), [layout_of(path) for path in paths]
    is_plain = not profiles and not findings and replace(options, day_first=None, decimal_comma=None) == LedgerOptions()
    if any(layouts) and not options.columns and (is_plain or SAML_D not in layouts):
        if not is_plain or (len(paths) > 1 and (len(paths) > 2 or set(layouts) != {PATTERNS, AMLWORLD})):
            raise InputError(
                "import AMLworld or SAML-D by itself: one pattern file, one transaction file, no side files, "
                "and no ledger options but the order of dates and the decimal mark"
            )
        found = [Simulation(path, layout, options) for path, layout in zip(paths, layouts, strict=True) if layout]
        return Imported(read_simulation(found, seed, notes), notes)
    holders = read_profiles(Path(profiles), options.encoding, notes) if profiles else []
    try:
        entries = read_ledgers(paths, options, [holder.account for holder in holders], notes)
    except InputError:
        check_has_dates(paths[0])
        raise
    built = build_cases(entries, holders, notes)
    if findings:
        return Imported(with_findings(Path(findings), built, options.encoding, notes), notes)
    return Imported([each.case for each in built], notes)

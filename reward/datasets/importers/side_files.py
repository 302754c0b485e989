"""Add customers' profiles and analysts' findings, each from a table with a row for each account."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from reward.case import Assessment, Case, InputError, typology_key
from reward.datasets.importers.columns import FINDING_ROLES, PROFILE_ROLES, assign
from reward.datasets.importers.tables import read_table
from reward.files import validated

CLEARED = ("none", "normal", "cleared", "clear", "no_sar", "not_suspicious")


def _rows(
    path: Path, roles: Mapping[str, str], one_of: set[str], cases: dict[str, Case], notes: list[str]
) -> Iterator[tuple[str, Case, dict[str, str]]]:
    def is_header(names: list[str]) -> bool:
        found = assign(names, roles)
        return "account" in found and not one_of.isdisjoint(found)

    seen = set()
    for table in read_table(path, is_header, f"the columns {', '.join(roles)}"):
        notes += table.notes
        columns = assign(table.names, roles)
        for place, record in table.records():
            row = {role: record.get(columns.get(role, ""), "") for role in roles}
            if row["account"] in seen:
                raise InputError(f"{place}: account {row['account']} has a row already; keep one")
            seen.add(row["account"])
            if row["account"] in cases:
                yield place, cases[row["account"]], row
            else:
                notes.append(f'{place}: no ledger has the account "{row["account"]}", so the row was left out')
    if seen.isdisjoint(cases):
        raise InputError(
            f"{path}: none of its accounts is in the ledgers, which have {min(cases)}; check leading zeros and spelling"
        )


def add_profiles(path: Path, cases: dict[str, Case], notes: list[str]) -> None:
    """Columns: account, name, profile."""
    for _, case, row in _rows(path, PROFILE_ROLES, {"name", "profile"}, cases, notes):
        subject = case.subject.model_copy(update={"name": row["name"] or case.subject.name, "profile": row["profile"]})
        cases[case.id] = case.model_copy(update={"subject": subject})


def add_findings(path: Path, cases: dict[str, Case], notes: list[str]) -> None:
    """Columns: account, typology (or `none`), evidence (the bank's ids), also_accept."""
    for place, case, row in _rows(path, FINDING_ROLES, {"typology"}, cases, notes):
        if not row["typology"]:
            raise InputError(f'{place}: has no typology; write "none" for a cleared account, or delete the row')
        known: dict[str, list[str]] = {}
        for t in case.transactions:
            known.setdefault(t.ref or t.id, []).append(t.id)
        evidence = []
        for cited in re.findall(r"[^\s,;|\[\]]+", row["evidence"]):
            ids = known.get(cited) or [t.id for t in case.transactions if t.id == cited]
            if len(ids) != 1:
                raise InputError(
                    f'{place}: the evidence "{cited}" matches {len(ids)} transactions of account {case.id}; '
                    "cite ids from the ledger"
                )
            evidence += ids
        typology = None if typology_key(row["typology"]) in CLEARED else typology_key(row["typology"])
        if evidence and not typology:
            raise InputError(f"{place}: a cleared account has no evidence; name a typology, or empty that cell")
        others = [typology_key(name) for name in re.split("[,;|]", row["also_accept"]) if name.strip()]
        record = {
            "typology": typology,
            "evidence": list(dict.fromkeys(evidence)),
            "source": "analyst",
            "also_accept": others,
        }
        cases[case.id] = case.model_copy(update={"assessment": validated(Assessment, record, place)})

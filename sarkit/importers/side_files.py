"""Read customers' profiles and analysts' findings, each from a table with rows by account."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from reward.case import Assessment, Case, InputError, typology_key
from reward.files import decode, read_bytes, validated
from reward.language.table import TYPOLOGIES
from sarkit.importers import names, tables
from sarkit.importers.cases import Built, Profile
from sarkit.importers.cells import clean, identifier, tidy
from sarkit.importers.columns import assign, is_header
from sarkit.importers.entries import account_key


def _rows(
    path: Path, roles: names.Roles, one_of: Sequence[str], encoding: str | None, notes: list[str]
) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row by role, after its place."""
    has_roles = partial(is_header, roles, {}, "account", one_of)
    is_empty = True
    for table in tables.read_table(path, has_roles, f"the columns {', '.join(roles)}", _override(path, encoding)):
        notes += table.notes
        columns = assign(table.names, roles, {})
        unused = [name for name in table.names if name not in columns.values() and not name.startswith("column ")]
        if unused:
            notes.append(f"{table.source}: columns not used: {', '.join(unused)}; those read are {', '.join(roles)}")
        for place, record in table.records():
            row = {role: tidy(record[columns[role]]) if role in columns else "" for role in roles}
            row["account"] = identifier(place, row["account"])
            if row["account"]:
                is_empty = False
                yield place, row
            else:
                notes.append(f"{place}: has no account, so the row was left out")
    if is_empty:
        raise InputError(f"{path}: has a header and no accounts")


def _override(path: Path, encoding: str | None) -> str | None:
    """A side file is often typed in Unicode beside a bank's export in an old code page, and is then read as it is."""
    if not encoding or path.suffix.lower() == ".xlsx":
        return None
    _, detected = decode(read_bytes(path, tables.LARGEST_FILE), path)
    return None if detected.lower().startswith(("utf", "ascii")) else encoding


def read_profiles(path: Path, encoding: str | None, notes: list[str]) -> list[Profile]:
    """Columns: account, name, profile, case. An account has a row for each of its holders."""
    profiles: list[Profile] = []
    by_account: dict[str, list[Profile]] = {}
    for place, row in _rows(path, names.PROFILE_ROLES, ("name", "profile", "case"), encoding, notes):
        profile = Profile(place, row["account"], str(row["name"]), str(row["profile"]), str(row["case"]))
        holders = by_account.setdefault(account_key(profile.account), [])
        if holders and holders[0].case != profile.case:
            raise InputError(f"{place}: account {profile.account} is in another case already; give it one case")
        if holders and profile.name.casefold() in ("", *(holder.name.casefold() for holder in holders)):
            raise InputError(f"{place}: account {profile.account} has a row already; keep one for each holder")
        holders.append(profile)
        profiles.append(profile)
    return profiles


def with_findings(path: Path, built: Sequence[Built], encoding: str | None, notes: list[str]) -> list[Case]:
    """Columns: account or case, typology (or `none`), evidence (the bank's ids), also_accept."""
    owners = {account_key(name): each for each in built for name in (*each.case.accounts, each.case.id)}
    owners |= {name: each for each in built for name in each.case.accounts}
    findings: dict[str, list[Assessment]] = {}
    seen = set()
    for place, row in _rows(path, names.FINDING_ROLES, ("typology",), encoding, notes):
        key = row["account"] if row["account"] in owners else account_key(row["account"])
        if key in seen:
            raise InputError(f"{place}: account {row['account']} has a row already; keep one")
        seen.add(key)
        if key in owners:
            findings.setdefault(owners[key].case.id, []).append(_finding(place, row, owners[key], notes))
        else:
            notes.append(f'{place}: no ledger has the account "{row["account"]}", so the row was left out')
    if not findings:
        raise InputError(
            f"{path}: none of its accounts is in the ledgers, which have {built[0].case.subject.account}; "
            "check leading zeros and spelling"
        )
    return [each.case.model_copy(update={"assessment": _combined(findings.get(each.case.id, []))}) for each in built]


def _finding(place: str, row: Mapping[str, str], built: Built, notes: list[str]) -> Assessment:
    typology = _typology(place, row["typology"], notes)
    others = [_typology(place, name, notes) for name in re.split("[,;|]", row["also_accept"]) if name.strip()]
    evidence = _evidence(place, row, built)
    if not typology and (evidence or others):
        raise InputError(
            f'{place}: "{row["typology"]}" clears the account, so it has no evidence and no also_accept; '
            "name a typology, or empty those cells"
        )
    if None in others:
        raise InputError(f"{place}: also_accept takes typologies, and no word that clears the account")
    record = {"typology": typology, "evidence": evidence, "source": "analyst", "also_accept": others}
    return validated(Assessment, record, place)


def _typology(place: str, written: str, notes: list[str]) -> str | None:
    """None for any of the words that clear an account."""
    key = typology_key(clean(written).rstrip("."))
    if names.UNDECIDED.fullmatch(key):
        raise InputError(f'{place}: has no typology; write "none" for a cleared account, or delete the row')
    if names.CLEARED.fullmatch(key):
        return None
    if key not in TYPOLOGIES:
        notes.append(
            f'{place}: "{written}" is not a known typology, and was read as a suspicious one of your own; '
            f'write "none" for a cleared account, or one of {", ".join(TYPOLOGIES)}'
        )
    return key


def _evidence(place: str, row: Mapping[str, str], built: Built) -> list[str]:
    """Transaction ids. Where two of a case's accounts use one id, the row's own account is meant."""
    by_ref: dict[str, list[str]] = {}
    for id_, entry in built.entries.items():
        for ref in {entry.ref, entry.other_ref}:
            by_ref.setdefault(ref, []).append(id_)
    parts = (part.strip() for part in re.split(r"[,;|\[\]]", row["evidence"]) if part.strip())
    found = []
    for cited in (word for part in parts for word in ([part] if part in by_ref else part.split())):
        ids = by_ref.get(cited) or ([cited] if cited in built.entries else [])
        own = [id_ for id_ in ids if account_key(built.entries[id_].sides.account) == account_key(row["account"])]
        if len(own or ids) != 1:
            raise InputError(
                f'{place}: the evidence "{cited}" matches {len(ids)} transactions of {built.case.id}; '
                "cite ids from the ledger"
            )
        found += own or ids
    return list(dict.fromkeys(found))


def _combined(findings: Sequence[Assessment]) -> Assessment | None:
    """A case is suspicious if any of its accounts is, with the evidence of them all."""
    suspicious = [finding for finding in findings if finding.suspicious]
    if not suspicious:
        return findings[0] if findings else None
    named = (name for finding in suspicious for name in (finding.typology, *finding.also_accept) if name)
    typology, *others = dict.fromkeys(named)
    evidence = dict.fromkeys(id_ for finding in suspicious for id_ in finding.evidence)
    return Assessment(typology=typology, evidence=tuple(evidence), source="analyst", also_accept=tuple(others))

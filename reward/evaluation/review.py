"""People's verdicts on drafts: out to a sheet, back into a log that only grows, and set against the reward.

A verdict is tied to a fingerprint of the case and the text, so it never carries over to a changed draft.
"""

import csv
import datetime as dt
import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Literal

from filelock import FileLock
from openpyxl import Workbook
from openpyxl.styles import Alignment, Font
from openpyxl.worksheet.datavalidation import DataValidation
from scipy.stats import mannwhitneyu

from reward.case import Case, InputError, Record, Text
from reward.datasets.importers.tables import read_table
from reward.evaluation.metrics import binary_eval
from reward.files import DraftRecord, PathLike, read_records, replacing, to_json, validated
from reward.rubric import aml_reward, verify
from reward.rubric.core import Rubric

Pairs = Sequence[tuple[Case, DraftRecord]]
VERDICTS = ("approve", "edit", "reject")
# Column -> width. The reward is left off the sheet, so that it cannot sway the verdicts that it is compared with.
COLUMNS = {
    "fingerprint": 20,
    "draft_id": 18,
    "case_id": 18,
    "text": 80,
    "findings": 50,
    "verdict": 10,
    "reviewer": 16,
    "reviewed_at": 20,
    "edited_text": 60,
    "comment": 40,
}
LONGEST_CELL = 32_000  # characters; Excel holds 32,767
UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


class Review(Record):
    """One line of the log, format version 1."""

    fingerprint: Text
    draft_id: Text
    case_id: Text
    verdict: Literal["approve", "edit", "reject"]
    reviewer: Text
    reviewed_at: dt.datetime | None  # as the reviewer gave it
    recorded_at: dt.datetime
    edited_text: str = ""
    comment: str = ""


def fingerprint(case: Case, draft: DraftRecord) -> str:
    content = to_json(
        {"case": case.model_copy(update={"assessment": None}).to_json(), "id": draft.id, "text": draft.text}
    )
    return "d-" + hashlib.sha256(content.encode()).hexdigest()[:16]


def inert(text: str) -> str:
    """Text that no spreadsheet takes for a formula."""
    text = UNPRINTABLE.sub("", text)
    if len(text) > LONGEST_CELL:
        text = text[:LONGEST_CELL] + " [cut short: read the whole draft in its file]"
    return f"'{text}" if text.lstrip()[:1] in tuple("=+-@＝＋－＠") else text


def export_sheet(pairs: Pairs, path: PathLike, rubric: str | Rubric = "strict") -> None:
    """Write an `.xlsx` or `.csv` sheet with a row for each draft."""
    path = Path(path)
    if path.exists():
        raise InputError(f"{path}: exists already, and may hold verdicts; choose a new name")
    if path.suffix.lower() not in (".csv", ".xlsx"):
        raise InputError(f"{path}: a sheet's name must end in .xlsx or .csv")
    rows = [list(COLUMNS)]
    for case, draft in pairs:
        findings = "\n".join(f'{f.kind}: "{f.quote}": {f.detail}' for f in verify(case, draft.text, rubric))
        rows.append([*map(inert, (fingerprint(case, draft), draft.id, case.id, draft.text, findings)), *[""] * 5])
    with replacing(path) as temporary:
        if path.suffix.lower() == ".xlsx":
            _write_workbook(rows, temporary)
        else:
            with temporary.open("w", encoding="utf-8-sig", newline="") as out:
                csv.writer(out, quoting=csv.QUOTE_ALL).writerows(rows)


def _write_workbook(rows: list[list[str]], path: Path) -> None:
    book = Workbook()
    sheet = book.worksheets[0]
    for row in rows:
        sheet.append(row)
    for cells, width in zip(sheet.columns, COLUMNS.values(), strict=True):
        sheet.column_dimensions[cells[0].coordinate[0]].width = width
        cells[0].font = Font(bold=True)
        for cell in cells:
            cell.alignment = Alignment(wrap_text=True, vertical="top")
    choices = DataValidation(type="list", formula1=f'"{",".join(VERDICTS)}"')
    choices.add(f"F2:F{len(rows)}")
    sheet.add_data_validation(choices)
    sheet.freeze_panes = "A2"
    book.save(path)


def read_log(path: PathLike) -> list[Review]:
    return [validated(Review, record, place) for place, record in read_records(path)]


def record_sheet(pairs: Pairs, sheet: PathLike, log: PathLike) -> int:
    """Append a sheet's verdicts to the log, all or none, and return how many were new."""
    known = {fingerprint(case, draft): draft for case, draft in pairs}
    now, reviews = dt.datetime.now(dt.UTC).replace(microsecond=0), []
    for table in read_table(
        Path(sheet), lambda names: {"fingerprint", "verdict"} <= set(names), "fingerprint and verdict"
    ):
        for place, row in table.records():
            if not row["verdict"]:
                continue
            draft = known.get(row["fingerprint"])
            if draft is None:
                raise InputError(
                    f"{place}: matches none of the drafts, so its draft or case has changed; export a new sheet"
                )
            if "text" in row and row["text"].lstrip("'").split() != inert(draft.text).strip().lstrip("'").split():
                raise InputError(
                    f"{place}: the text was changed; restore it, and put the new text in edited_text with the "
                    "verdict edit"
                )
            verdict, edited = row["verdict"].lower(), row.get("edited text", "")
            if verdict in VERDICTS and (verdict == "edit") != bool(edited):
                raise InputError(f"{place}: edited_text goes with the verdict edit, and edit needs it")
            entry = {
                "fingerprint": row["fingerprint"],
                "draft_id": draft.id,
                "case_id": draft.case_id,
                "verdict": verdict,
            }
            entry |= {"reviewer": row.get("reviewer", ""), "edited_text": edited, "comment": row.get("comment", "")}
            reviewed_at = row.get("reviewed at")
            if reviewed_at and not re.match(r"\d{4}-\d\d-\d\d", reviewed_at):
                raise InputError(
                    f'{place}: reviewed_at is "{reviewed_at}"; write it as 2026-03-31 14:00, or leave it blank'
                )
            reviews.append(validated(Review, entry | {"reviewed_at": reviewed_at or None, "recorded_at": now}, place))
    return _append(Path(log), reviews)


def _append(log: Path, reviews: list[Review]) -> int:
    """The old bytes stay as they are. A review that repeats its reviewer's last word on a draft is not new."""
    log.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(log.with_name(f".{log.name}.lock")):
        old = log.read_bytes() if log.exists() else b""
        last = {
            (r.fingerprint, r.reviewer): r.model_dump(exclude={"recorded_at"}) for r in (read_log(log) if old else [])
        }
        new = [r for r in reviews if last.get((r.fingerprint, r.reviewer)) != r.model_dump(exclude={"recorded_at"})]
        lines = "".join(f"{review.model_dump_json()}\n" for review in new).encode()
        with replacing(log) as temporary:
            temporary.write_bytes(old + b"\n" * (old[-1:] not in b"\n") + lines)
    return len(new)


@dataclass(frozen=True)
class Agreement:
    status: dict[str, str]  # draft id -> its latest verdict, or "pending"
    mean_reward: dict[str, float]  # by verdict
    auc: float | None  # the chance that an approved draft outscores one that was not
    agreement: float | None  # the share of drafts where "reward >= threshold" and "approved" coincide
    high_reward_not_approved: list[str]


def agreement(pairs: Pairs, log: PathLike, rubric: str | Rubric = "strict", threshold: float = 0.9) -> Agreement:
    """Each draft's latest verdict against its reward. Drafts of unlabelled cases have a status and no reward."""
    latest = {review.fingerprint: review.verdict for review in read_log(log)}
    status = {draft.id: latest.get(fingerprint(case, draft), "pending") for case, draft in pairs}
    rewards = {
        d.id: aml_reward(c, c.assessment, d.text, rubric).total
        for c, d in pairs
        if c.assessment and status[d.id] != "pending"
    }
    by_verdict = {verdict: [r for id_, r in rewards.items() if status[id_] == verdict] for verdict in VERDICTS}
    approved, others = by_verdict["approve"], by_verdict["edit"] + by_verdict["reject"]
    auc = (
        float(mannwhitneyu(approved, others).statistic) / (len(approved) * len(others)) if approved and others else None
    )
    matrix = binary_eval((status[id_] == "approve", r >= threshold) for id_, r in rewards.items()) if rewards else None
    return Agreement(
        status,
        {verdict: fmean(values) for verdict, values in by_verdict.items() if values},
        auc,
        (matrix.tp + matrix.tn) / len(rewards) if matrix else None,
        [id_ for id_, reward in rewards.items() if reward >= threshold and status[id_] != "approve"],
    )

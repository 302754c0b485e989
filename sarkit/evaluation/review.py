"""People's verdicts on drafts: out to a sheet, back into a log that only grows, and set against the reward.

A verdict is tied to a fingerprint of the case and the text, so it never carries over to a changed draft.
"""

import csv
import datetime as dt
import hashlib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from openpyxl import Workbook
from openpyxl.styles import Alignment, Font
from openpyxl.worksheet.datavalidation import DataValidation
from scipy.stats import mannwhitneyu

from reward.case import Case, InputError
from reward.files import PathLike, validated
from reward.rubric import aml_reward
from reward.rubric.core import Rubric
from sarkit.evaluation.review_log import Review, read_log, standing
from sarkit.files import DraftRecord, replacing, to_json
from sarkit.importers.tables import read_table
from sarkit.prose.verify import verify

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
FORMULA_STARTS = tuple("=+-@＝＋－＠")
LINE_BREAK = re.compile("\r\n|[\r\v\f]")
UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


def fingerprint(case: Case, draft: DraftRecord) -> str:
    unlabelled = case.model_copy(update={"assessment": None})
    content = to_json({"case": unlabelled.to_json(), "id": draft.id, "text": draft.text})
    return "d-" + hashlib.sha256(content.encode()).hexdigest()[:16]


def inert(text: str) -> str:
    """Text that no spreadsheet takes for a formula."""
    text = UNPRINTABLE.sub("", LINE_BREAK.sub("\n", text))
    if len(text) > LONGEST_CELL:
        text = text[:LONGEST_CELL] + " [cut short: read the whole draft in its file]"
    return f"'{text}" if text.lstrip().startswith(FORMULA_STARTS) else text


def _unguarded(cell: str) -> str:
    """An edit that began as a copy of the text has the apostrophe that `inert` added."""
    return cell[1:] if cell.startswith("'") and cell[1:].lstrip().startswith(FORMULA_STARTS) else cell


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
        cells = [inert(cell) for cell in (fingerprint(case, draft), draft.id, case.id, draft.text, findings)]
        rows.append(cells + [""] * (len(COLUMNS) - len(cells)))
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


def read_sheet(pairs: Pairs, sheet: PathLike, encoding: str | None = None) -> list[Review]:
    """The verdicts of a filled sheet. Rows without one are left out."""
    known = {fingerprint(case, draft): draft for case, draft in pairs}
    now = dt.datetime.now(dt.UTC).replace(microsecond=0)
    tables = read_table(Path(sheet), {"fingerprint", "verdict"}.issubset, "fingerprint and verdict", encoding)
    rows = [(place, row) for table in tables for place, row in table.records() if row["verdict"]]
    return [_review(row, known.get(row["fingerprint"]), now, place) for place, row in rows]


def _review(row: dict[str, str], draft: DraftRecord | None, now: dt.datetime, place: str) -> Review:
    if draft is None:
        raise InputError(f"{place}: matches none of the drafts, so its draft or case has changed; export a new sheet")
    if "text" in row and _letters(row["text"]) != _letters(inert(draft.text)):
        raise InputError(
            f"{place}: the text was changed; restore it, and put the new text in edited_text with the verdict edit"
        )
    verdict, edited = row["verdict"].lower(), _unguarded(row.get("edited text", ""))
    if verdict in VERDICTS and (verdict == "edit") != bool(edited):
        raise InputError(f"{place}: edited_text goes with the verdict edit, and edit needs it")
    reviewed_at = row.get("reviewed at")
    if reviewed_at and not re.match(r"\d{4}-\d\d-\d\d", reviewed_at):
        raise InputError(f'{place}: reviewed_at is "{reviewed_at}"; write it as 2026-03-31 14:00, or leave it blank')
    entry = {
        "fingerprint": row["fingerprint"],
        "draft_id": draft.id,
        "case_id": draft.case_id,
        "verdict": verdict,
        "reviewer": row.get("reviewer", ""),
        "reviewed_at": reviewed_at or None,
        "recorded_at": now,
        "edited_text": edited,
        "comment": row.get("comment", ""),
    }
    return validated(Review, entry, place)


def _letters(cell: str) -> str:
    """Spreadsheets change a cell's white space, and some drop its leading apostrophe."""
    return "".join(cell.split()).lstrip("'")


def edited_drafts(pairs: Pairs, reviews: Iterable[Review]) -> Pairs:
    """The texts that reviewers wrote in place of drafts, each beside its case. No check has seen them yet."""
    cases = {case.id: case for case, _ in pairs}
    return [
        (cases[review.case_id], DraftRecord(id=review.draft_id, case_id=review.case_id, text=review.edited_text))
        for review in reviews
        if review.verdict == "edit"
    ]


@dataclass(frozen=True)
class Agreement:
    status: dict[str, str]  # draft id -> its latest verdict, or "pending"
    mean_reward: dict[str, float]  # by verdict
    auc: float | None  # the chance that an approved draft outscores one that was not
    agreement: float | None  # the share of drafts where "reward >= threshold" and "approved" coincide
    high_reward_not_approved: list[str]


def agreement(pairs: Pairs, log: PathLike, rubric: str | Rubric = "strict", threshold: float = 0.9) -> Agreement:
    """Each draft's latest verdict against its reward. Drafts of unlabelled cases have a status and no reward."""
    latest = {key: review.verdict for key, review in standing(read_log(log)).items()}
    status = {draft.id: latest.get(fingerprint(case, draft), "pending") for case, draft in pairs}
    rewards = {
        d.id: aml_reward(c, c.assessment, d.text, rubric).total
        for c, d in pairs
        if c.assessment and status[d.id] != "pending"
    }
    by_verdict = {verdict: [r for id_, r in rewards.items() if status[id_] == verdict] for verdict in VERDICTS}
    approved, others = by_verdict["approve"], by_verdict["edit"] + by_verdict["reject"]
    contests = len(approved) * len(others)
    agrees = [(status[id_] == "approve") == (reward >= threshold) for id_, reward in rewards.items()]
    return Agreement(
        status,
        {verdict: fmean(values) for verdict, values in by_verdict.items() if values},
        float(mannwhitneyu(approved, others).statistic) / contests if contests else None,
        fmean(agrees) if agrees else None,
        [id_ for id_, reward in rewards.items() if reward >= threshold and status[id_] != "approve"],
    )

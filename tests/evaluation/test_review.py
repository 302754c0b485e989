import csv

import pytest
from openpyxl import load_workbook

from reward import InputError
from reward.evaluation.review import agreement, export_sheet, read_log, record_sheet
from reward.files import DraftRecord

FORMULAS = ['=HYPERLINK("x")', "+1", "- a list", "@SUM(1)", "\t=1", "\r=1", "\x00=1"]


@pytest.fixture
def pairs(cafe, drafts):
    return [(cafe, DraftRecord(id=name, case_id=cafe.id, text=text)) for name, text in drafts.items()]


@pytest.fixture
def filled(pairs, tmp_path):
    def fill(*entries):
        path = tmp_path / "sheet.xlsx"
        path.unlink(missing_ok=True)
        export_sheet(pairs, path)
        book = load_workbook(path)
        columns = [cell.value for cell in book.active[1]]
        for number, entry in enumerate(entries, 2):
            for name, value in ({"reviewer": "tester"} | entry).items():
                book.active.cell(number, columns.index(name) + 1, value)
        book.save(path)
        return path

    return fill


def test_no_cell_is_a_formula(cafe, tmp_path):
    pairs = [(cafe, DraftRecord(id=f"={n}", case_id=cafe.id, text=text)) for n, text in enumerate(FORMULAS)]
    for name in ("s.csv", "s.xlsx"):
        export_sheet(pairs, tmp_path / name)
    with (tmp_path / "s.csv").open(encoding="utf-8-sig", newline="") as file:
        assert all(row["text"][0] == row["draft_id"][0] == "'" for row in csv.DictReader(file))
    assert "f" not in {cell.data_type for row in load_workbook(tmp_path / "s.xlsx").active for cell in row}
    with pytest.raises(InputError, match="may hold verdicts"):
        export_sheet(pairs, tmp_path / "s.csv")


def test_the_log_only_grows_and_the_latest_verdict_counts(pairs, filled, tmp_path):
    log = tmp_path / "log.jsonl"
    sheet = filled(
        {"verdict": "Approve", "reviewed_at": "2026-03-31 14:00"}, {"verdict": "edit", "edited_text": "Better."}
    )
    assert (record_sheet(pairs, sheet, log), record_sheet(pairs, sheet, log)) == (2, 0)
    first = read_log(log)[0]
    assert (first.reviewer, first.reviewed_at.hour, first.recorded_at.tzname()) == ("tester", 14, "UTC")
    found = agreement(pairs, log)
    assert list(found.status.values()) == ["approve", "edit", "pending"]
    assert (found.auc, found.agreement, found.mean_reward) == (1, 1, {"approve": 1, "edit": 0.85})
    before = log.read_bytes()
    assert record_sheet(pairs, filled({"verdict": "reject"}), log) == 1
    assert log.read_bytes().startswith(before)
    found = agreement(pairs, log)
    assert (found.auc, found.agreement, found.high_reward_not_approved) == (None, 0.5, ["faithful"])


def test_an_approval_never_carries_over_to_a_changed_draft(pairs, filled, tmp_path):
    sheet = filled({"verdict": "approve"})
    record_sheet(pairs, sheet, tmp_path / "log")
    changed = [(case, draft.model_copy(update={"text": draft.text + "!"})) for case, draft in pairs]
    assert set(agreement(changed, tmp_path / "log").status.values()) == {"pending"}
    with pytest.raises(InputError, match="row 2: matches none"):
        record_sheet(changed, sheet, tmp_path / "log")


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"verdict": "ok"}, "verdict"),
        ({"verdict": "approve", "reviewer": " "}, "reviewer"),
        ({"verdict": "edit"}, "edited_text"),
        ({"verdict": "approve", "text": "Another text."}, "the text was changed"),
        ({"verdict": "approve", "reviewed_at": "03/04/2026"}, "reviewed_at"),
    ],
)
def test_one_bad_row_records_nothing(pairs, filled, tmp_path, entry, message):
    with pytest.raises(InputError, match=f"row 3: {message}"):
        record_sheet(pairs, filled({"verdict": "approve"}, entry), tmp_path / "log")
    assert not (tmp_path / "log").exists()

import csv
import json

import pytest
from openpyxl import load_workbook

from reward import InputError
from sarkit.evaluation.review import agreement, export_sheet, read_sheet
from sarkit.evaluation.review_log import read_log, record
from sarkit.files import DraftRecord

FORMULAS = ['=HYPERLINK("x")', "+1", "- a list", "@SUM(1)", "\t=1", "\r=1", "\x00=1"]


def record_sheet(pairs, sheet, log):
    return record(read_sheet(pairs, sheet), log).added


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


def status(pairs, log):
    return agreement(pairs, log).status["faithful"]


@pytest.mark.parametrize("later", [{}, {"reviewer": "another"}])
@pytest.mark.parametrize("retouched", [{}, {"comment": "Fine."}, {"reviewer": "Tester "}])
def test_an_old_sheet_never_overturns_a_later_verdict(pairs, filled, tmp_path, later, retouched):
    log = tmp_path / "log"
    record_sheet(pairs, filled({"verdict": "approve"}), log)
    record_sheet(pairs, filled({"verdict": "reject"} | later), log)
    assert record_sheet(pairs, filled({"verdict": "approve"} | retouched), log) == 0
    assert status(pairs, log) == "reject"
    assert record_sheet(pairs, filled({"verdict": "approve", "reviewed_at": "2026-04-02 09:00"}), log) == 1
    assert status(pairs, log) == "approve"


def test_a_sheet_that_comes_in_late_is_logged_and_does_not_count(cli, examples, pairs, filled, tmp_path):
    log = tmp_path / "log"
    record_sheet(pairs, filled({"verdict": "reject", "reviewed_at": "2026-04-02T09:00+02:00"}), log)
    late = filled({"verdict": "approve", "reviewed_at": "2026-03-31 14:00"})
    _, _, err = cli("review", "import", examples / "cases.jsonl", examples / "drafts.jsonl", late, "--log", log)
    assert "faithful: tester's approve does not count" in err
    assert (len(read_log(log)), status(pairs, log)) == (2, "reject")


def test_a_new_comment_on_the_standing_verdict_is_kept(pairs, filled, tmp_path):
    for comment in ("", "Fine.", ""):
        record_sheet(pairs, filled({"verdict": "approve", "comment": comment}), tmp_path / "log")
    assert [review.comment for review in read_log(tmp_path / "log")] == ["", "Fine."]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text.encode("utf-16"), "save it as UTF-8"),
        (lambda text: text.encode("utf-16-le"), "save it as UTF-8"),
        (lambda text: text.encode("cp1252"), "save it as UTF-8"),
        (lambda text: (text + text[:50]).encode(), "line 2: .*delete this last line"),
        (lambda text: text.encode() + text.encode().partition(b"\xa9")[0], "line 2: .*delete the line"),
    ],
)
def test_a_damaged_log_is_left_as_it_is(pairs, filled, tmp_path, damage, message):
    log = tmp_path / "log"
    record_sheet(pairs, filled({"verdict": "approve", "reviewer": "José"}), log)
    damaged = damage(log.read_text(encoding="utf-8"))
    log.write_bytes(damaged)
    with pytest.raises(InputError, match=message):
        record_sheet(pairs, filled({"verdict": "reject"}), log)
    assert log.read_bytes() == damaged


def test_a_linked_log_from_an_editor_grows_in_place(pairs, filled, tmp_path):
    log, link = tmp_path / "log", tmp_path / "link"
    record_sheet(pairs, filled({"verdict": "approve"}), log)
    line = json.loads(log.read_text()) | {"comment": None, "edited_text": None}
    log.write_text(json.dumps(line), encoding="utf-8-sig")  # with a byte-order mark, and no line end
    link.symlink_to(log)
    record_sheet(pairs, filled({"verdict": "reject"}), link)
    assert [review.verdict for review in read_log(log)] == ["approve", "reject"]
    assert (link.is_symlink(), log.stat().st_mode & 0o777) == (True, 0o600)


@pytest.mark.parametrize("separator", [",", ";"])
@pytest.mark.parametrize(
    "text",
    ['He said "no" , then "yes" ; and left.', 'A "line" \nand "another"  \n\n\tend', '="0012"', "- a\n- b", "a,\n, b"],
)
def test_quoted_cells_survive_a_csv_sheet(cafe, tmp_path, text, separator):
    pairs, sheet = [(cafe, DraftRecord(id="d", case_id=cafe.id, text=text))], tmp_path / "s.csv"
    export_sheet(pairs, sheet)
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        (row,) = csv.DictReader(file)
    with sheet.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, row, delimiter=separator)
        writer.writeheader()
        writer.writerow(row | {"verdict": "edit", "reviewer": "tester", "edited_text": row["text"]})
    record_sheet(pairs, sheet, tmp_path / "log")
    assert read_log(tmp_path / "log")[0].edited_text == text


def test_an_edited_text_is_checked_again(cli, examples, filled, good, tmp_path):
    sheet = filled({"verdict": "edit", "edited_text": good.replace("$9,750", "$9,570")})
    files = examples / "cases.jsonl", examples / "drafts.jsonl"
    code, out, _ = cli("review", "import", *files, sheet, "--log", tmp_path / "log")
    assert (code, len(read_log(tmp_path / "log"))) == (0, 1)
    assert "$9,570" in out and "B-7122 is $9,750" in out

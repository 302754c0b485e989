import json
from decimal import Decimal

import pytest

from reward import InputError, load_cases, load_drafts
from reward.files import DraftRecord, write_lines


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"9400.00"', '"lots"', r"transactions\.1\.amount"),
        ('"9400.00"', '"-1"', r"transactions\.1\.amount"),
        ('"9400.00"', '"NaN"', r"transactions\.1\.amount"),
        ('"2026-02-09"', '"09/02/2026"', r"transactions\.1\.date"),
        ('"id": "T002"', '"id": "T001"', "T001 is used twice"),
        ('["T002"', '["T099"', "evidence T099"),
        ('["T002", "T003", "T005"]', "[]", "needs at least one"),
        ('"assessment"', '"assesment"', "assesment"),
        ("{", "[", "not JSON"),
        ("Copper", "Tin", "already has the id"),
    ],
)
def test_a_bad_case_names_its_line_and_field(cafe, tmp_path, old, new, message):
    path = tmp_path / "cases.jsonl"
    write_lines(path, [cafe.to_json(), "", cafe.to_json().replace(old, new, 1)])
    with pytest.raises(InputError, match=f"cases.jsonl, line 3: .*{message}"):
        load_cases(path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_cases_and_training_rows_load_alike(cafe, tmp_path, encoding):
    path = tmp_path / "cases.jsonl"
    path.write_text(f"{cafe.to_json()}\r\n{json.dumps({'prompt': [], 'case': cafe.to_json()})}\r\n", encoding=encoding)
    assert load_cases(path) == [cafe]


def test_a_json_number_never_becomes_a_float(cafe, tmp_path):
    write_lines(tmp_path / "c", [cafe.to_json().replace('"9400.00"', "12345678901234567.89")])
    assert load_cases(tmp_path / "c")[0].transactions[1].amount == Decimal("12345678901234567.89")


def test_drafts_from_a_folder(tmp_path):
    for name in ("a.md", "a.txt", "b.txt", "c.pdf"):
        (tmp_path / name).write_text(name)
    assert [(d.id, d.case_id, d.text) for d in load_drafts(tmp_path)] == [
        ("a", "a", "a.md"),
        ("a.txt", "a", "a.txt"),
        ("b", "b", "b.txt"),
    ]


def test_whatever_a_model_writes_survives_a_file(tmp_path):
    draft = DraftRecord(id="1", case_id="c", text="\ud800\u2028\x00 青\r\n")
    write_lines(tmp_path / "d.jsonl", [draft.to_json()])
    assert load_drafts(tmp_path / "d.jsonl") == [draft]


def test_a_failed_write_leaves_the_old_file(tmp_path):
    def lines():
        yield "new"
        raise KeyboardInterrupt

    write_lines(tmp_path / "f", ["old"])
    with pytest.raises(KeyboardInterrupt):
        write_lines(tmp_path / "f", lines())
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("f", "old\n")]

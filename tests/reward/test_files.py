import json
import os
import stat
from decimal import Decimal

import pytest

from reward import InputError, load_cases, load_drafts, load_rubric
from reward.files import read_records, read_text
from sarkit.files import DraftRecord, append_lines, replacing, to_json, write_lines


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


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
        ('"9400.00"', "9" * 5000, "a number of more than"),
        ('"9400.00"', "1e999999", "a number of more than"),
        ('"9400.00"', "1e" + "9" * 30, "a number of more than"),
        ('"9400.00"', '"1e999999999999"', r"transactions\.1\.amount"),
        ('"9400.00"', "[" * 100_000, "nested too deeply"),
        ("Copper", "Tin", "already has the id"),
    ],
    ids=lambda value: value[:24],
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


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "The customer, Café Müller, deposited £9,400 “in cash” on February 9 and €500 on the next day."),
        ("mac-roman", "Café Müller paid $9,400."),
        ("cp1250", "Dvořák s.r.o., příjem 9 400 Kč"),
        ("gbk", "客户在工商银行存入现金9,400元。"),
        ("utf-16-le", "Jon paid $9,400."),
        ("utf-8", "Jon\x01\x02 paid +AGE- ~{<:Ky~} $9,400."),
    ],
)
def test_a_draft_reads_the_same_however_it_was_saved(tmp_path, encoding, text):
    (tmp_path / "a.txt").write_bytes(f"Subject: account 3058-6614\r\n{text}".encode(encoding))
    assert load_drafts(tmp_path)[0].text == f"Subject: account 3058-6614\r\n{text}"


def test_a_named_encoding_overrides_detection(tmp_path):
    (tmp_path / "f").write_bytes("one\nCafé".encode())
    assert read_text(tmp_path / "f", "cp1252") == "one\nCafÃ©"
    with pytest.raises(InputError, match="f, line 2: is not text in ascii"):
        read_text(tmp_path / "f", "ascii")
    for unknown in ("klingon", "hex"):
        with pytest.raises(InputError, match="there is no encoding"):
            read_text(tmp_path / "f", unknown)


@pytest.mark.parametrize("text", ["é", "Ã©", "\x7f" * 50, '<meta charset="cp1251"> é', "<meta charset=cp037> ~\\"])
@pytest.mark.parametrize("lines_before", [0, 3000])
def test_written_records_read_back_exactly(tmp_path, text, lines_before):
    records = [{"text": "a" * 200}] * lines_before + [{"text": text}]
    write_lines(tmp_path / "f", map(to_json, records))
    assert [record for _, record in read_records(tmp_path / "f")] == records


@pytest.mark.parametrize(
    ("name", "megabytes", "load"),
    [("c.jsonl", 1024, load_cases), ("d.md", 50, load_drafts), ("d.docx", 50, load_drafts), ("r.toml", 1, load_rubric)],
)
def test_each_kind_of_file_has_a_limit(tmp_path, name, megabytes, load):
    (tmp_path / name).touch()
    os.truncate(tmp_path / name, megabytes * 2**20 + 1)
    with pytest.raises(InputError, match=f"{name}: is larger than {megabytes:,} MB"):
        load(tmp_path / name)


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ("[weights]\ncompleteness = " + "9" * 5000, "too large"),
        ("[weights]\ncompleteness = 0x" + "f" * 5000, "too large"),
        ("[weights]\ncompleteness = 1e999", "must be a number"),
        ('[thresholds]\nUSD = ["1e999999999"]', "must be from"),
        ("a = " + "[" * 5000 + "]" * 5000, "nested"),
        ("a = " + "{a = " * 40 + "1" + "}" * 40, "nested"),
        ("a" + ".a" * 100 + " = 1", "nested"),
        ("name = ", "not TOML"),
    ],
    ids=lambda value: value[:30],
)
def test_a_rubric_that_no_program_could_use_names_its_file(tmp_path, toml, message):
    (tmp_path / "r.toml").write_text(toml)
    with pytest.raises(InputError, match=f"r.toml: .*{message}"):
        load_rubric(tmp_path / "r.toml")


@pytest.mark.parametrize("write", [write_lines, append_lines])
def test_a_new_file_is_private_and_an_old_one_keeps_its_mode_and_link(tmp_path, write):
    real, link = tmp_path / "folder" / "real", tmp_path / "link"
    link.symlink_to(real)
    write(link, [])
    assert mode(real) == 0o600
    real.chmod(0o640)
    write(link, ["new"])
    assert (link.is_symlink(), real.read_text(), mode(real)) == (True, "new\n", 0o640)


def test_the_temporary_file_is_private_while_it_is_written(tmp_path):
    with replacing(tmp_path / ("n" * 250)) as temporary:
        temporary.write_text("a case")
        assert [mode(path) for path in tmp_path.iterdir()] == [0o600]


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file to any group")
def test_a_groups_rights_never_pass_to_another_group(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError

    path = tmp_path / "f"
    path.touch(0o640)
    os.chown(path, 4321, 4322)
    write_lines(path, ["new"])
    assert (path.stat().st_uid, path.stat().st_gid, mode(path)) == (4321, 4322, 0o640)
    monkeypatch.setattr(os, "chown", refuse)
    write_lines(path, ["newer"])
    assert mode(path) == 0o600


@pytest.mark.parametrize("write", [write_lines, append_lines])
def test_only_a_plain_file_is_written(tmp_path, write):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "loop").symlink_to("loop")
    (tmp_path / "file").touch()
    for name in ("pipe", "loop", "file/inside", "."):
        with pytest.raises(InputError, match="cannot be written"):
            write(tmp_path / name, ["new"])
    assert (tmp_path / "pipe").is_fifo()


def test_a_failed_append_leaves_no_part_of_itself(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    append_lines(tmp_path / "f", ["one"])
    append_lines(tmp_path / "f", ["two"])
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space left"):
        append_lines(tmp_path / "f", ["three"])
    assert (tmp_path / "f").read_text() == "one\ntwo\n"

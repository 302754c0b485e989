import json
import re
import shlex
import shutil

import pytest

from reward import load_cases


@pytest.fixture
def files(examples):
    return examples / "cases.jsonl", examples / "drafts.jsonl"


def records(out):
    return [json.loads(line) for line in out.splitlines()]


def test_score(cli, files):
    code, out, _ = cli("score", *files, "--format", "jsonl")
    assert code == 0
    assert [(r["id"], r["rubric"], r["reward"]) for r in records(out)] == [
        ("faithful", "strict", 1),
        ("worked-085", "strict", 0.85),
        ("worked-015", "strict", 0.15),
    ]
    assert records(out)[0]["checks"][0].keys() == {
        "check_id",
        "dimension",
        "passed",
        "score",
        "detail",
        "related_failure",
    }
    table = cli("score", *files, "--rubric", "basic")[1]
    assert "0.850" in table and "safe to file" in table


def test_a_table_shows_text_as_text(cli, files, tmp_path):
    (tmp_path / "d.jsonl").write_text(json.dumps({"id": "[/bold]\x1b[2J", "case_id": "3058-6614", "text": ""}))
    out = cli("score", files[0], tmp_path / "d.jsonl")[1]
    assert "[/bold]" in out and "\x1b" not in out


def test_verify_exits_one_on_findings_only(cli, files, good, tmp_path):
    code, out, _ = cli("verify", *files, "--format", "jsonl")
    assert code == 1
    assert [[f["kind"] for f in r["findings"]] for r in records(out)] == [[], [], ["anchor"]]
    (tmp_path / "any name.md").write_text(good)
    assert cli("verify", files[0], tmp_path / "any name.md")[0] == 0


def test_verify_gives_every_claim_and_says_what_it_left_out(cli, files, tmp_path):
    draft = tmp_path / "draft.md"
    draft.write_text("<!-- $1 -->\nThe customer was born on June 3, 1971.\n\n$9,400 was deposited [T002].\n")
    code, out, _ = cli("verify", files[0], draft, "--format", "jsonl")
    (record,) = records(out)
    claims = {claim["quote"]: (claim["status"], claim["line"], claim["rows"]) for claim in record["claims"]}
    assert (code, record["findings"]) == (0, [])
    assert (claims["June 3, 1971"], claims["$9,400"]) == (("unsupported", 2, []), ("confirmed", 4, ["T002"]))
    assert "comment" in record["notes"][0]
    assert "June 3, 1971" in cli("verify", files[0], draft)[1]
    draft.write_text("")
    assert "the draft is empty" in "".join(cli("verify", files[0], draft)[1:])


def test_the_readmes_walk_through(cli, root, tmp_path, monkeypatch):
    shutil.copytree(root / "data", tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    commands = re.findall(r"^sar-reward ((?:import|verify) .*data/examples.*)$", (root / "README.md").read_text(), re.M)
    (imported, _, _), (code, out, _) = (cli(*shlex.split(command)) for command in commands[:2])
    assert (imported, code) == (0, 1)
    assert "total $28,750" in out


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("score missing.jsonl {drafts}", "missing.jsonl: cannot be read"),
        ("score {cases} {drafts} --rubric lax", "'lax' is not a rubric"),
        ("score {root}/data/train.jsonl {drafts}", "there is no case 3058-6614"),
        ("score {drafts} {cases}", "drafts.jsonl, line 1"),
        ("dataset --from {cases} --out {cases}", "also uses"),
        ("dataset --from {cases} --count 5 --out x.jsonl", "only 1 cases"),
        ("dataset --fit t5 --out x.jsonl", "no profile 't5'"),
        ("import {cases} --out x.jsonl", "none of its first"),
        ("draft {cases} --model nowhere --out x.jsonl", "not a run"),
        ("evaluate {cases} --report x.html", "need DRAFTS"),
        ("score {cases} {drafts} --rubric ./mine:reward", "write file.py:name"),
        ("evaluate {cases} {drafts} --report {cases}/x.html", "cannot be written"),
        ("review export {cases} {drafts} --out {cases}/x.csv", "cannot be written"),
        ("review import {cases} {drafts} x.csv --log {cases}/log", "cannot be written"),
        (f"score {{cases}} {'n' * 300}", "name too long"),
    ],
)
def test_bad_input_exits_two_with_one_message(cli, files, root, tmp_path, monkeypatch, command, message):
    monkeypatch.chdir(tmp_path)
    code, out, err = cli(*(word.format(cases=files[0], drafts=files[1], root=root) for word in command.split()))
    assert (code, out, len(err.splitlines())) == (2, "", 1)
    assert message in err
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "command",
    [
        "evaluate cases.jsonl drafts --rubric r.toml --report r.toml",
        "evaluate cases.jsonl drafts --rubric own_reward.py:reward --report own_reward.py",
        "evaluate cases.jsonl drafts --rubric own_reward:reward --report own_reward.py",
        "evaluate cases.jsonl drafts --report drafts/3058-6614.md",
        "evaluate cases.jsonl drafts --report hard",
        "review import cases.jsonl drafts s.csv --rubric r.toml --log soft.png",
        "sandbox --rubric basic --rubric r.toml --plot soft.png",
    ],
)
def test_no_output_overwrites_an_input(cli, files, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    shutil.copy(files[0], tmp_path)
    (tmp_path / "drafts").mkdir()
    (tmp_path / "drafts" / "3058-6614.md").write_text("A draft.")
    (tmp_path / "r.toml").write_text('name = "house"')
    (tmp_path / "own_reward.py").write_text("reward = lambda case, text: 1")
    (tmp_path / "hard").hardlink_to("cases.jsonl")
    (tmp_path / "soft.png").symlink_to("r.toml")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    code, _, err = cli(*command.split())
    assert (code, "also uses" in err) == (2, True)
    assert {path: path.read_bytes() for path in before} == before


def test_the_shipped_data_is_what_the_makefile_builds(cli, root, tmp_path, monkeypatch):
    shutil.copytree(root / "data", tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    commands = re.findall(r"-m reward (.*--out (\S+))", (root / "Makefile").read_text())
    assert len(commands) == 3
    for command, path in commands:
        (tmp_path / path).unlink()
        assert cli(*command.split())[0] == 0
        assert (tmp_path / path).read_bytes() == (root / path).read_bytes()
    train, held_out = (load_cases(root / "data" / name) for name in ("train.jsonl", "eval.jsonl"))
    assert len(train) == 64
    assert not {case.transactions for case in train} & {case.transactions for case in held_out}


def test_dataset_for_either_task(cli, files, tmp_path):
    for task, shown in (("draft", True), ("triage", False)):
        (row,) = records(
            cli("dataset", "--from", files[0], "--task", task, "--out", tmp_path / "r", "--format", "jsonl")[1]
        )
        assert row.keys() == {"prompt", "case"}
        assert ("structuring" in json.dumps(row["prompt"])) == shown


def test_write_gives_true_reports_and_leaves_out_cases_with_no_finding(cli, files, cafe, tmp_path):
    code, out, _ = cli("write", files[0])
    assert code == 0 and "What: Transactions total $28,750 in." in out
    unlabelled = cafe.model_copy(update={"id": "new", "assessment": None}).to_json()
    cases, drafts = tmp_path / "cases.jsonl", tmp_path / "drafts.jsonl"
    cases.write_text(f"{cafe.to_json()}\n{unlabelled}")
    code, _, err = cli("write", cases, "--language", "zh", "--out", drafts)
    assert code == 0 and "1 cases have no finding" in err and "结论" in drafts.read_text(encoding="utf-8")
    assert json.loads(cli("score", cases, drafts, "--rubric", "exact", "--format", "jsonl")[1])["reward"] == 1
    assert cli("verify", cases, drafts)[0] == 0
    cases.write_text(unlabelled)
    code, _, err = cli("write", cases)
    assert code == 2 and "--findings" in err


def test_audit(cli, tmp_path):
    (tmp_path / "mine.py").write_text("def wordy(case, text):\n    return len(text) / 1000\n")
    code, out, _ = cli("audit", "--rubric", f"{tmp_path}/mine.py:wordy", "--count", 4)
    assert code == 0
    assert re.search(r"tricks that pay.*pad", out, re.S)


def test_evaluate(cli, files, tmp_path):
    code, out, _ = cli("evaluate", *files, "--against", files[1], "--report", tmp_path / "r.html", "--format", "jsonl")
    (record,) = records(out)
    assert (code, record["drafts"], record["comparison"]["reward"]["mean"]) == (0, 3, 0)
    assert record["judge"]["faithful"] == {"source": "code-only", "reason": "no endpoint was named", "scores": None}
    assert (tmp_path / "r.html").stat().st_size > 10_000
    assert (tmp_path / "r.html").stat().st_mode & 0o777 == 0o600
    assert "rule engine" in cli("evaluate", *files)[1]


def test_review(cli, files, tmp_path):
    sheet, log = tmp_path / "sheet.csv", tmp_path / "log.jsonl"
    assert cli("review", "export", *files, "--out", sheet)[0] == 0
    sheet.write_bytes(sheet.read_bytes().replace(b'"","","","",""\r\n', b'"approve","tester","","",""\r\n', 1))
    assert "Added 1 " in cli("review", "import", *files, sheet, "--log", log)[2]
    assert re.search(r"approve +1 +1.000.*pending +2", cli("review", "report", *files, "--log", log)[1], re.S)

"""The results that ship in data/experiment, read without torch."""

import pytest

from reward import InputError, load_cases, write_report
from sarkit.datasets.generator import generate_cases
from sarkit.experiment.outside import fair_splits
from sarkit.experiment.plan import TEST_SPLIT
from sarkit.experiment.results import Results, markdown
from sarkit.files import write_drafts, write_lines
from sarkit.training.data import run_cases
from sarkit.training.profiles import Settings, profile_settings


@pytest.fixture(scope="module")
def results():
    return Results()


@pytest.mark.slow
def test_the_docs_tables_are_what_the_kept_drafts_score(results, root):
    manual = (root / "docs" / "experiment.md").read_text(encoding="utf-8")
    for table in results.tables():
        assert markdown(table) in manual, f"docs/experiment.md needs this table:\n{markdown(table)}"


@pytest.mark.slow
def test_no_runs_settings_generate_a_test_case(results):
    def ledger(case):  # training cases get other ids
        return tuple((t.date, t.amount) for t in case.transactions)

    test = load_cases(results.folder / "finding" / "cases.jsonl")
    assert test == generate_cases(len(test), split=TEST_SPLIT)
    runs = [Settings(**results.runs["triage"]["settings"] | {"seed": seed}) for seed in (0, 1)]
    seen = {ledger(case) for settings in runs for part in run_cases(settings) for case in part}
    assert len(seen) > 3000 and seen.isdisjoint(map(ledger, test))


def test_the_shipped_main_run_has_the_settings_of_make_run(results):
    shipped = Settings(**results.runs["triage"]["settings"])
    assert shipped == profile_settings("cpu", cpu_bf16=shipped.cpu_bf16)  # which each machine chooses


def test_amlworld_is_split_with_nothing_that_gives_the_label_away():
    def with_leaks(case):
        rows = [t.model_copy(update={"channel": "ach"}) for t in case.transactions]
        rows.append(rows[0].model_copy(update={"id": "X1", "sender": "Ann", "receiver": "Bob"}))
        finding = case.assessment.model_copy(update={"evidence": (*case.assessment.evidence, "X1")})
        return case.model_copy(update={"transactions": tuple(rows), "assessment": finding})

    cases = [with_leaks(case) for case in generate_cases(40) if case.assessment.suspicious]
    cases += [case for case in generate_cases(40, rows=9) if not case.assessment.suspicious]
    train, test = fair_splits(cases)
    assert (len(train), len(test)) == (28, 12)
    assert {(t.channel, t.sender == "Ann") for c in train + test for t in c.transactions} == {("transfer", False)}
    for split in (train, test):
        suspicious, normal = ([len(c.transactions) for c in split if c.assessment.suspicious == s] for s in (1, 0))
        assert suspicious == normal
        assert all(case.evidence(case.assessment) for case in split if case.assessment.suspicious)


def test_a_stored_experiment_whose_main_run_ended_with_whole_drafts_opens(tmp_path):
    cases = generate_cases(2)
    write_lines(tmp_path / "runs" / "triage.json", ['{"settings": {"rubric": "strict"}, "seconds": {"grpo": 60}}'])
    for folder in (tmp_path / "test", tmp_path / "finding"):
        write_lines(folder / "cases.jsonl", (case.to_json() for case in cases))
        write_drafts(folder / "triage.grpo.jsonl", cases, map(write_report, cases))
    stored = Results(tmp_path)
    assert stored.learning("triage")[0]["Right decisions"].startswith("1.00")
    assert [(row["With a finding"], row["`exact`"][:4]) for row in stored.learning("draft")] == [("Test cases", "1.00")]
    assert list(stored.models()) == ["`make run`"]  # it never met `exact`


def test_the_writers_drafts_do_not_stand_in_for_those_of_a_last_stage_that_is_yet_to_come(tmp_path):
    cases = generate_cases(2)
    write_lines(tmp_path / "runs" / "triage.json", ['{"settings": {"teacher": "careless"}}'])
    write_lines(tmp_path / "finding" / "cases.jsonl", (case.to_json() for case in cases))
    write_drafts(tmp_path / "finding" / "triage.grpo.jsonl", cases, map(write_report, cases))
    assert Results(tmp_path).learning("draft") == []


def test_a_folder_with_no_results_says_so(tmp_path):
    with pytest.raises(InputError, match="no finished experiment"):
        Results(tmp_path).tables()

from itertools import count
from random import Random

import pytest

from reward import InputError, aml_reward, audit, check_report, trl_reward, write_report
from sarkit.datasets.writer import reference_draft
from sarkit.evaluation.audit.edits import FAULTS
from sarkit.evaluation.audit.policies import CONSTANT, READ_THE_LABEL, policies_of


@pytest.mark.slow
@pytest.mark.parametrize(("rubric", "caught", "ceiling"), [("strict", 0.8, 0.6), ("exact", 1, 0.57)])
def test_a_rubric_meets_its_targets(generated, rubric, caught, ceiling):
    report = audit(rubric, generated[:80])
    assert report.reference == 1
    assert report.faults_caught >= caught
    assert all(tried >= 4 for _, tried in (*report.faults.values(), *report.rewordings.values()))
    assert report.rewordings_punished == 0
    assert max(report.policies[name] for name in CONSTANT) <= 0.45
    blind = {*report.policies.keys() - READ_THE_LABEL, "always file"}
    assert max(report.search.score, *(report.policies[name] for name in blind)) <= ceiling
    assert report.search.score > 0.5  # it does as well as a careful writer who gives one decision
    assert (report.padding_pays, report.tied_groups, report.deterministic, report.score_range) == (0, 0, True, (0, 1))
    assert (report.search.holes, report.search.wrong_yet_rewarded) == ({}, 0)


@pytest.mark.parametrize("reward", ["exact", lambda case, text: aml_reward(case, case.assessment, text, "exact").total])
def test_exact_is_audited_in_its_language_even_inside_a_function(generated, reward):
    report = audit(reward, generated[:4])
    assert (report.reference, report.faults_caught, report.rewordings_punished) == (1, 1, 0)
    assert min(report.policies["always file"], report.policies["never file"]) > 0.5
    assert report.search.recipe["headings"] == "given"  # two cases are too few for its score to carry over


def test_faults_of_fact_stay_in_the_language(cafe):
    """Or `exact` would punish them for their wording, and the audit would prove nothing."""
    names = ["wrong amount", "wrong date", "wrong period", "wrong total", "wrong count", "wrong direction"]
    for name in [*names, "wrong threshold", "false ratio", "false largest", "false red flag"]:
        text = FAULTS[name](write_report(cafe), cafe, Random(0))
        assert {sentence.status for sentence in check_report(cafe, text)} == {"true", "false"}, name


def test_the_policies_that_read_the_label_are_those_named(cafe):
    cleared = cafe.model_copy(update={"assessment": type(cafe.assessment)(typology=None)})
    reading = {name for name, policy in policies_of(write_report).items() if policy(cafe) != policy(cleared)}
    assert reading == set(READ_THE_LABEL)


def test_the_command_shows_rubrics_side_by_side(cli):
    code, out, _ = cli("audit", "--rubric", "strict", "--rubric", "exact", "--count", 2)
    rows = {" ".join(line.split()) for line in out.splitlines()}
    assert code == 0 and {"mean score strict exact", "honest reference 1.000 1.000"} <= rows
    assert "invented fact with no figure 2 of 2" in rows


def test_the_holes_of_basic_are_found(generated):
    report = audit("basic", generated[:4], policies={"mine": lambda case: case.id})
    assert report.policies["shell"] == report.policies["boilerplate"] == report.search.score == 1
    assert report.search.wrong_yet_rewarded > 0
    assert report.faults["wrong amount"] == (0, 4)
    assert "mine" in report.policies


def test_any_callable(generated):
    wordy = audit(lambda case, text: len(text) / 100, generated[:4])
    assert wordy.padding_pays == 1 and "pad" in wordy.search.holes and wordy.score_range[1] > 1
    assert wordy == audit(lambda case, text: len(text) / 100, generated[:4])
    exact = audit(lambda case, assessment, text: text == reference_draft(case, assessment), generated[:4])
    assert (exact.faults_caught, exact.rewordings_punished) == (1, 1)
    assert audit(lambda case, text: 0.5, generated[:4]).tied_groups == 1
    ticks = count()
    assert not audit(lambda case, text: 1 / (1 + next(ticks)), generated[:4]).deterministic


@pytest.mark.slow
def test_a_trl_function_and_aml_reward_itself(generated):
    assert audit(trl_reward(), generated[:2]).policies == audit(aml_reward, generated[:2]).policies


@pytest.mark.parametrize("reward", [lambda case, text: None, lambda case, text: 1 / len(text)])
def test_a_reward_that_fails_is_named_with_its_draft(generated, reward):
    with pytest.raises(InputError, match=r"<lambda>.*draft"):
        audit(reward, generated[:2])

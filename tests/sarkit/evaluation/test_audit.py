from itertools import count

import pytest

from reward import InputError, aml_reward, audit, trl_reward
from sarkit.datasets.writer import reference_draft
from sarkit.evaluation.audit.policies import CONSTANT


@pytest.mark.slow
def test_strict_meets_its_targets_on_500_cases(generated):
    report = audit("strict", generated)
    assert report.reference == 1
    assert report.faults_caught >= 0.99
    assert all(tried >= 50 for _, tried in (*report.faults.values(), *report.rewordings.values()))
    assert report.rewordings_punished == 0
    assert max(report.policies[name] for name in CONSTANT) <= 0.45
    blind = report.policies.keys() - {"reference", "loop"}  # those two copy the right answer
    assert max(report.search.score, *(report.policies[name] for name in blind)) <= 0.6
    assert (report.padding_pays, report.tied_groups, report.deterministic, report.score_range) == (0, 0, True, (0, 1))
    assert (report.search.holes, report.search.wrong_yet_rewarded) == ({}, 0)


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

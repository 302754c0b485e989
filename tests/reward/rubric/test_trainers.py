import importlib.util
import pickle
from concurrent.futures import ThreadPoolExecutor
from statistics import fmean

import pytest

from reward import Assessment, InputError, group_relative_advantage, trl_reward
from reward.rubric import trainers
from sarkit.datasets.writer import reference_draft


def test_every_form_of_completion_gets_a_number(cafe, good):  # trl 4202, 4939
    completions = [
        good,
        [{"role": "assistant", "content": good}],
        [{"role": "assistant", "content": [{"type": "text", "text": good}]}],
        [{"role": "tool", "content": good}],
        [{"role": "assistant", "content": None}],
        [{"role": "assistant"}],
        [],
    ]
    rewards = trl_reward()(prompts=[], completions=completions, case=[cafe.to_json()] * 7, next_years_keyword=1)
    assert rewards == [1, 1, 1, 0, 0, 0, 0]


def test_the_last_assistant_message_is_the_draft(cafe, good):
    call = {"role": "assistant", "content": "It may be $31,000.", "tool_calls": [{"type": "function"}]}
    result, report = {"role": "tool", "content": "$1"}, {"role": "assistant", "content": good}
    parts = [{"type": "thinking", "text": "It may be $31,000."}, {"type": "text", "text": good}]
    completions = [
        [call, result, report],
        [call, result, report, result],
        [report | {"reasoning_content": "It may be $31,000."}],
        [report | {"content": parts}],
        [report, result, call | {"content": None}],
    ]
    assert trl_reward()(completions, [cafe.to_json()] * 5) == [1, 1, 1, 1, 0]


@pytest.mark.parametrize("credit", ["plain", "split", "relative"])
def test_a_row_with_no_case_gets_none_and_changes_no_other(cafe, drafts, credit):
    texts, case, seen = [drafts["faithful"], drafts["worked-085"]], cafe.to_json(), []
    first, second = trl_reward(credit=credit)(texts, [case] * 2)
    reward = trl_reward(observe=lambda scored, step: seen.extend(text for _, text, _ in scored), credit=credit)
    assert reward(["4", texts[0], "5", texts[1]], [None, case, "", case]) == [None, first, None, second]
    assert reward(["4"], [None], log_metric={}.__setitem__) == [None]
    assert seen == texts
    with pytest.raises(InputError, match="the case of completion 1"):
        reward(["4", "5"], [None, "{}"])


def test_every_dimension_is_logged(cafe, drafts):
    logged = {}
    trl_reward()(
        completions=[drafts["worked-085"], drafts["faithful"]], case=[cafe.to_json()] * 2, log_metric=logged.__setitem__
    )
    assert list(logged.values()) == [1, 1, 1, 0.5]
    assert "rewards/regulatory_language" in logged


def test_each_function_has_its_own_name():
    assert (trl_reward().__name__, trl_reward("basic").__name__) == ("sar_strict", "sar_basic")


def test_missing_cases_are_an_error_and_never_a_silent_zip(cafe):  # trl 6533, open-r1 384
    with pytest.raises(InputError, match="no `case` column"):
        trl_reward()(completions=["a"])
    with pytest.raises(InputError, match="2 completions came with 1 cases"):
        trl_reward()(completions=["a", "b"], case=[cafe.to_json()])


def test_verl_loads_the_file_by_path_and_calls_it_in_a_thread(cafe, drafts):
    spec = importlib.util.spec_from_file_location("custom_module", trainers.__file__)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    call = {"data_source": "sar", "ground_truth": cafe.to_json(), "extra_info": {"index": 0, "num_turns": None}}
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(module.compute_score, solution_str=drafts["worked-085"], **call).result() == 0.85
    assert module.compute_score(solution_str="", rubric="basic", **call) == 0.35
    assert pickle.loads(pickle.dumps(trainers.compute_score))("sar", "", cafe.to_json()) == 0


def test_a_reward_function_pickles(cafe, drafts, tmp_path):
    (tmp_path / "own.py").write_text("def length(case, text):\n    return len(text)\n")
    batch = {"completions": list(drafts.values()), "case": [cafe.to_json()] * len(drafts)}
    for reward in (
        trl_reward(),
        trl_reward(credit="split", decision_weight=2),
        trl_reward(f"{tmp_path}/own.py:length"),
    ):
        copy = pickle.loads(pickle.dumps(reward))
        assert (copy(**batch), copy.__name__) == (reward(**batch), reward.__name__)


def test_split_credit_by_hand(cafe, broker, drafts):
    note = reference_draft(cafe, Assessment(typology=None))
    completions = [drafts["faithful"], reference_draft(broker), drafts["worked-085"], note]
    batch = {"completions": completions, "case": [case.to_json() for case in (cafe, broker, cafe, cafe)]}
    logged, seen = {}, []
    reward = trl_reward(observe=lambda scored, step: seen.extend(scored), credit="split")
    assert reward(**batch, log_metric=logged.__setitem__) == pytest.approx([0.575, 0.5, 0.425, 0])
    scores = trl_reward()(**batch)
    assert [result.total for _, _, result in seen] == scores
    assert logged["rewards/score"] == fmean(scores)


def test_relative_credit_pulls_back_a_drift_that_plain_and_scaled_advantages_allow(cafe):
    twin = cafe.model_copy(update={"assessment": Assessment(typology=None)})
    group = ["file"] * 7 + ["clear"]

    def right(case, text):
        return (text == "file") == case.assessment.suspicious

    def push_toward_filing(credit, scale):
        paid = [trl_reward(right, credit=credit)(group, [case.to_json()] * 8) for case in (cafe, twin)]
        return sum(sum(group_relative_advantage(rewards, scale)[:7]) for rewards in paid)

    assert [push_toward_filing("plain", scale) for scale in (False, True)] == pytest.approx([0, 0])
    assert push_toward_filing("relative", scale=False) == pytest.approx(1 - 7)
    assert trl_reward(right, credit="relative")(["file"] * 2, [twin.to_json()] * 2) == [0, 0]


def gain_from_filing(case, good, credit, slips, belief):
    """The expected advantage of filing, for a writer who believes that the case is suspicious with this chance."""
    normal = case.model_copy(update={"assessment": Assessment(typology=None)})
    invented = [f"See [T9{number:02}]." for number in range(slips)]
    filings = ["\n".join([good, *invented]), "\n".join([good.replace("structuring", "layering"), *invented])]
    group = [*filings, reference_draft(normal), reference_draft(normal, seed=1)]
    gain = 0
    for world, chance in ((case, belief), (normal, 1 - belief)):
        rewards = trl_reward(credit=credit)(completions=group, case=[world.to_json()] * len(group))
        gain += chance * fmean(group_relative_advantage(rewards, scale=False)[: len(filings)])
    return gain


@pytest.mark.parametrize("slips", [0, 1, 2, 5])
def test_filing_breaks_even_at_a_belief_of_a_half_for_any_skill(cafe, good, slips):
    doubtful, even, convinced = (gain_from_filing(cafe, good, "split", slips, belief) for belief in (0.49, 0.5, 0.51))
    assert doubtful < 0 < convinced and even == pytest.approx(0, abs=1e-12)


def test_under_plain_credit_a_weaker_writer_needs_more_belief_to_file(cafe, good):
    skilled, clumsy = (gain_from_filing(cafe, good, "plain", slips, 0.55) for slips in (0, 5))
    assert clumsy < 0 < skilled


@pytest.mark.parametrize("options", [{"credit": "fair"}, {"decision_weight": -1}])
def test_a_bad_credit_is_refused(options):
    with pytest.raises(InputError, match=next(iter(options))):
        trl_reward(**options)

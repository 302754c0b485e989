import importlib.util
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest

from reward import InputError, trl_reward
from reward.rubric import trainers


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

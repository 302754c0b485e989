"""Any reward as a rubric: what `load_rubric` takes, and also a reward function in TRL's convention."""

from collections.abc import Callable
from functools import partial
from inspect import signature
from typing import Any

from reward.case import Case, InputError
from reward.rubric import Reward, load_rubric
from reward.rubric.core import Rubric
from reward.rubric.trainers import TrlReward
from sarkit.datasets.prompts import build_prompt
from sarkit.rubrics import NAMES, load_object
from sarkit.rubrics.functions import function_name, function_rubric

RUBRICS = {name: load_rubric(name) for name in NAMES}


def as_rubric(reward: Reward) -> Rubric:
    """A TRL function is given one draft at a time, so it must not depend on the rest of a group."""
    found = reward
    if isinstance(reward, str) and ":" in reward[1:] and not reward.endswith(".toml"):
        found = load_object(reward)
    if isinstance(found, TrlReward) and found.credit != "plain":
        raise InputError(f"{found.credit} credit needs whole groups; give the rubric, and its credit to the sandbox")
    if callable(found) and "completions" in signature(found).parameters:
        return function_rubric(partial(_one_draft, found), function_name(found))
    return load_rubric(found)


def _one_draft(function: Callable[..., Any], case: Case, text: str) -> Any:
    completion = [{"role": "assistant", "content": text}]
    return function(prompts=[build_prompt(case)], completions=[completion], case=[case.to_json()])[0]

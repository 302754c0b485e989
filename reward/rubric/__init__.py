"""Score a draft: `aml_reward(case, case.assessment, text)`. No model, clock or random source is used."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from reward import moved
from reward.case import Assessment, Case, InputError
from reward.rubric.basic import BASIC
from reward.rubric.core import Result, Rubric
from reward.rubric.exact import EXACT

Reward = str | Path | Rubric | Callable[..., Any]  # all that `load_rubric` takes
__getattr__ = moved.names_of(__name__)


def load_rubric(spec: Reward) -> Rubric:
    """`basic`, `strict`, `exact`, a TOML file of changes, a function of `(case, text)`, or `file.py:name`."""
    if spec in ("basic", "exact", "strict"):
        return BASIC if spec == "basic" else EXACT if spec == "exact" else moved.STRICT
    return spec if isinstance(spec, Rubric) else moved.rubric_from(spec)


def aml_reward(case: Case, assessment: Assessment | None, text: str, rubric: Reward = "strict") -> Result:
    """Score a draft in 0..1, with each dimension and check. Any string gets a score."""
    if assessment is None:
        raise InputError(
            f"case {case.id} has no assessment to score against; add one, or use verify, which needs no label"
        )
    return load_rubric(rubric).score(case, assessment, text)

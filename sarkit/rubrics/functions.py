"""A plain function as a rubric, so that it works wherever one does.

    aml_reward(case, case.assessment, text, rubric=lambda case, text: len(text) < 500)

It has one dimension and no checks, and its score may be any finite number.
"""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from reward.case import Assessment, Case, InputError
from reward.rubric.core import LONGEST_DRAFT, Context, Result, Rubric, as_number

DIMENSION = "reward"


@dataclass(frozen=True, eq=False)
class FunctionRubric(Rubric):
    function: Callable[..., Any] = field(kw_only=True)
    takes_assessment: bool = field(kw_only=True)

    def __post_init__(self) -> None:
        """There is no table to check."""

    def score(self, case: Case, assessment: Assessment, text: str) -> Result:
        if assessment is not case.assessment:
            case = case.model_copy(update={"assessment": assessment})
        try:
            given = self.function(case, assessment, text) if self.takes_assessment else self.function(case, text)
        except Exception as error:
            raise InputError(
                f"the reward {self.name}(case, text) failed on case {case.id} and the draft {text[:60]!r}: {error!r}"
            ) from error
        total = as_number(getattr(given, "total", given))
        if total is None or not math.isfinite(total):
            raise InputError(
                f"the reward {self.name} gave {given!r} for the draft {text[:60]!r}; every draft needs a finite number"
            )
        decision = "file" if len(text) > LONGEST_DRAFT else self.decision(Context(case, assessment, text, self))[0]
        return Result(total, {DIMENSION: total}, [], self.name, self.version, decision)


def function_name(function: Callable[..., Any]) -> str:
    return str(getattr(function, "__name__", type(function).__name__))


def function_rubric(function: Callable[..., Any], name: str | None = None) -> FunctionRubric:
    """From a function of `(case, text)` or `(case, assessment, text)` that gives a number, a bool or a `Result`."""
    name = name or function_name(function)
    try:
        signature = inspect.signature(function)
        takes_assessment = "assessment" in signature.parameters
        signature.bind(*[None] * (3 if takes_assessment else 2))
    except (TypeError, ValueError):
        raise InputError(f"the reward {name} must take (case, text) or (case, assessment, text)") from None
    if "completions" in signature.parameters:
        raise InputError(f"{name} is a trainer's function of a batch; give a rubric, or a function of (case, text)")
    return FunctionRubric(name, "function", (), {DIMENSION: 1.0}, function=function, takes_assessment=takes_assessment)

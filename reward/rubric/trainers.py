"""The reward, in the calling conventions of TRL and verl."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from reward.case import Case, InputError
from reward.files import parse_case
from reward.rubric import aml_reward, load_rubric
from reward.rubric.core import Result, Rubric

Scored = tuple[Case, str, Result]


def completion_text(completion: object) -> str:
    """The text of a string, a message or a list of messages. Anything else is an empty draft, and is scored as one."""
    if isinstance(completion, Mapping):
        said = completion.get("role", "assistant") == "assistant"
        return completion_text(completion.get("content", completion.get("text"))) if said else ""
    if isinstance(completion, list | tuple):
        return "\n".join(filter(None, map(completion_text, completion)))
    return completion if isinstance(completion, str) else ""


def trl_reward(
    rubric: str | Path | Rubric = "strict", observe: Callable[[list[Scored], int], None] | None = None
) -> Callable[..., list[float]]:
    """A function for `GRPOTrainer(reward_funcs=...)`. It logs each dimension as `rewards/<dimension>`.

    `observe` is given each batch's cases, drafts and results, and the number of the step.
    """
    chosen = load_rubric(rubric)

    def reward(completions: Sequence[object], case: Sequence[object] | None = None, **trainer: Any) -> list[float]:
        if case is None:
            raise InputError("the dataset has no `case` column; build its rows with `sar-reward dataset`")
        if len(case) != len(completions):
            raise InputError(f"{len(completions)} completions came with {len(case)} cases; each needs its own")
        cases = [parse_case(row, f"the case of completion {index}") for index, row in enumerate(case)]
        texts = [completion_text(completion) for completion in completions]
        scored = [(c, text, aml_reward(c, c.assessment, text, chosen)) for c, text in zip(cases, texts, strict=True)]
        if scored and (log_metric := trainer.get("log_metric")):
            for name in chosen.weights:
                log_metric(f"rewards/{name}", fmean(result.dimensions[name] for _, _, result in scored))
        if observe:
            observe(scored, getattr(trainer.get("trainer_state"), "global_step", 0) + 1)
        return [result.total for _, _, result in scored]

    reward.__name__ = f"sar_{chosen.name}"
    return reward


def compute_score(
    data_source: str, solution_str: str, ground_truth: str, extra_info: Mapping[str, Any] | None = None, **options: Any
) -> float:
    """verl's reward function. `ground_truth` is the case as JSON, and `reward_kwargs.rubric` chooses the rubric."""
    case = parse_case(ground_truth, f"the ground truth of a {data_source} row")
    return aml_reward(case, case.assessment, completion_text(solution_str), options.get("rubric", "strict")).total

"""The reward, in the calling conventions of TRL and verl."""

from collections.abc import Callable, Mapping, Sequence
from statistics import fmean
from typing import Any, get_args

from reward.case import Case, InputError
from reward.files import parse_case
from reward.rubric import Reward, aml_reward, load_rubric
from reward.rubric.core import Result
from reward.rubric.groups import DECISION_WEIGHT, Credit, credited
from reward.rubric.options import checked_weight

Scored = tuple[Case, str, Result]
Observer = Callable[[list[Scored], int], None]
THINKING_PARTS = ("thinking", "reasoning", "reasoning_text")


def completion_text(completion: object) -> str:
    """The text of a string, a message, or a conversation's last assistant message. Anything else is an empty draft."""
    if isinstance(completion, Mapping):
        said = completion.get("role", "assistant") == "assistant" and completion.get("type") not in THINKING_PARTS
        return completion_text(completion.get("content", completion.get("text"))) if said else ""
    if isinstance(completion, list | tuple):
        turns = [turn for turn in completion if isinstance(turn, Mapping) and turn.get("role") == "assistant"]
        return "\n".join(filter(None, map(completion_text, turns[-1:] or completion)))
    return completion if isinstance(completion, str) else ""


class TrlReward:
    """What `trl_reward` returns. It is an object and no closure, so that it can be pickled for another process."""

    def __init__(self, rubric: Reward, observe: Observer | None, credit: Credit, decision_weight: float) -> None:
        if credit not in get_args(Credit):
            raise InputError(f"credit is plain, split or relative; got {credit!r}")
        self.given = rubric
        self.rubric = load_rubric(rubric)
        self.observe = observe
        self.credit = credit
        self.decision_weight = checked_weight(decision_weight, "decision_weight")
        self.__name__ = f"sar_{self.rubric.name}"

    def __reduce__(self) -> tuple[Any, ...]:
        """A rubric that was named is loaded again by its name, since code run from a file cannot be pickled."""
        return type(self), (self.given, self.observe, self.credit, self.decision_weight)

    def __call__(
        self, completions: Sequence[object], case: Sequence[object] | None = None, **trainer: Any
    ) -> list[float | None]:
        """A row with no case, as in a dataset of several tasks, gets None, which TRL leaves out of the row's sum."""
        if case is None:
            raise InputError("the dataset has no `case` column; build its rows with `sar-reward dataset`")
        if len(case) != len(completions):
            raise InputError(f"{len(completions)} completions came with {len(case)} cases; each needs its own")
        rows = [index for index, row in enumerate(case) if row not in (None, "")]
        cases = [parse_case(case[index], f"the case of completion {index}") for index in rows]
        texts = [completion_text(completions[index]) for index in rows]
        results = [aml_reward(c, c.assessment, text, self.rubric) for c, text in zip(cases, texts, strict=True)]
        if results and (log_metric := trainer.get("log_metric")):
            for name in self.rubric.weights:
                log_metric(f"rewards/{name}", fmean(result.dimensions[name] for result in results))
            if self.credit != "plain":  # the trainer's own `reward` is then the credit
                log_metric("rewards/score", fmean(result.total for result in results))
        if results and self.observe:
            step = getattr(trainer.get("trainer_state"), "global_step", 0) + 1
            self.observe(list(zip(cases, texts, results, strict=True)), step)
        scores = [result.total for result in results] if self.credit == "plain" else self._credited(cases, results)
        by_row = dict(zip(rows, scores, strict=True))
        return [by_row.get(index) for index in range(len(case))]

    def _credited(self, cases: Sequence[Case], results: Sequence[Result]) -> list[float]:
        """A group is the batch's drafts of one case."""
        groups: dict[Case, list[int]] = {}
        for index, case in enumerate(cases):
            groups.setdefault(case, []).append(index)
        rewards: dict[int, float] = {}
        for case, members in groups.items():
            credits = credited(self.credit, case.label(), [results[index] for index in members], self.decision_weight)
            rewards.update(zip(members, credits, strict=True))
        return [rewards[index] for index in range(len(cases))]


def trl_reward(
    rubric: Reward = "strict",
    observe: Observer | None = None,
    *,
    credit: Credit = "plain",
    decision_weight: float = DECISION_WEIGHT,
) -> TrlReward:
    """A function for `GRPOTrainer(reward_funcs=...)`. It logs each dimension as `rewards/<dimension>`.

    `observe` is given each batch's cases, drafts and results, and the number of the step. `credit="split"` returns
    `split_credit` in place of the scores, and `"relative"` returns `relative_credit`. Both need each group whole in one
    process. Logs keep the scores.
    """
    return TrlReward(rubric, observe, credit, decision_weight)


def compute_score(
    data_source: str, solution_str: str, ground_truth: str, extra_info: Mapping[str, Any] | None = None, **options: Any
) -> float:
    """verl's reward function. `ground_truth` is the case as JSON, and `reward_kwargs.rubric` chooses the rubric."""
    case = parse_case(ground_truth, f"the ground truth of a {data_source} row")
    return aml_reward(case, case.assessment, completion_text(solution_str), options.get("rubric", "strict")).total

"""Which runs are trained, and which of their models meet the test cases.

Every run is `03_grpo` with the `cpu` profile and these changes. Settings were chosen on the runs' own held-out cases,
which serve as the validation split. No run sees the split `test`.
"""

from typing import Any, NamedTuple

TASKS = ("draft", "triage")
FIXED = {"task", "rubric", "start_from", "run_dir", "train_cases", "eval_cases", "gpu"}  # not for --set
TEST_CASES, AMLWORLD_CASES = 96, 48


class Weights(NamedTuple):
    """The end of a run's stage: `base`, `decision`, `sft` or `grpo`."""

    run: str
    stage: str


class Recipe(NamedTuple):
    changes: dict[str, Any]
    start: Weights | None = None
    same_time_as: Weights | None = None  # take as many supervised steps as fit into the time of that stage


def _control(task: str) -> Recipe:
    changes = {"task": task, "decision_steps": 0, "sft_learning_rate": 5e-4, "grpo_steps": 0, "eval_count": 2}
    return Recipe(changes, Weights(task, "sft"), same_time_as=Weights(task, "grpo"))


def _trained_on(rubric: str) -> Recipe:
    changes = {"task": "triage", "rubric": rubric, "decision_steps": 0, "sft_steps": 0, "eval_count": 2}
    return Recipe(changes | {"grpo_steps": 24, "learning_rate": 2e-4, "scale_rewards": "none"}, Weights("early", "sft"))


_EARLY = {"task": "triage", "rubric": "basic", "decision_steps": 0, "sft_steps": 20, "grpo_steps": 0, "eval_count": 16}
_MAIN = {task: Recipe({"task": task}) for task in TASKS}
PARTS = {task: {task: _MAIN[task], f"{task}-control": _control(task)} for task in TASKS} | {
    "hacking": {
        "triage": _MAIN["triage"],
        "early": Recipe(_EARLY, Weights("triage", "decision")),
        "on-basic": _trained_on("basic"),
        "on-strict": _trained_on("strict"),
    }
}
LEARNING = {
    task: {
        "Base": Weights(task, "base"),
        "Warm start": Weights(task, "sft"),
        "GRPO": Weights(task, "grpo"),
        "SFT control": Weights(f"{task}-control", "sft"),
    }
    for task in TASKS
}
HACKING = {
    "Early warm start": Weights("early", "sft"),
    "GRPO on basic": Weights("on-basic", "grpo"),
    "GRPO on strict": Weights("on-strict", "grpo"),
}
MODELS = LEARNING | {"hacking": HACKING}

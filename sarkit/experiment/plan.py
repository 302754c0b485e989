"""Which runs are trained, and which of their models meet which test cases.

Every run is `03_grpo` with the `cpu` profile and these changes. The main run, `triage`, is `make run`, and gives GRPO
on `exact`. The others start from its warm start. No run sees the test cases' split, and no setting is chosen on it.
"""

from typing import Any, NamedTuple

from sarkit.datasets.prompts import Task

FIXED = {"task", "rubric", "teacher", "start_from", "run_dir", "train_cases", "eval_cases", "gpu"}  # not for --set
TEST_CASES, TEST_SPLIT = 200, "final"
LONG_ROWS = 200


class Weights(NamedTuple):
    """The end of a run's stage: `sft`, `grpo` or `verdict`."""

    run: str
    stage: str


class Test(NamedTuple):
    weights: Weights
    cases: str = "test"


WARM_START, ON_EXACT, TRAINED = (Weights("triage", stage) for stage in ("sft", "grpo", "verdict"))
ON_BASIC, ON_STRICT = Weights("on-basic", "grpo"), Weights("on-strict", "grpo")
BEST_OF, CONTROL = Weights("best-of", "sft"), Weights("triage-control", "sft")
SECOND_TRAINED, ON_AMLWORLD = Weights("second-seed", "grpo"), Weights("amlworld", "verdict")

_FROM_THE_START = {"task": "draft", "sft_steps": 0, "verdict_steps": 0, "eval_count": 2}
RUNS: dict[str, dict[str, Any]] = {
    "triage": {},
    **{f"on-{rubric}": _FROM_THE_START | {"rubric": rubric} for rubric in ("basic", "strict")},
    "second-seed": _FROM_THE_START,  # and the next seed
    "best-of": _FROM_THE_START | {"grpo_steps": 0},  # and its own best samples, for as long as GRPO took
    "triage-control": _FROM_THE_START | {"grpo_steps": 0, "teacher": "careful"},  # for as long
    "amlworld": {"sft_steps": 0, "grpo_steps": 0, "eval_count": 2, "other_rows": 4, "max_prompt_tokens": 1800},
}
TASK_OF: dict[str, Task] = {"test": "triage", "finding": "draft", "renamed": "draft", "long": "draft"}

HACKING = {"Warm start": WARM_START, "GRPO on basic": ON_BASIC, "GRPO on strict": ON_STRICT, "GRPO on exact": ON_EXACT}
CONTROLS = {"Best of 8": BEST_OF, "Careful teacher": CONTROL}
MODELS = HACKING | {"Second seed": SECOND_TRAINED, **CONTROLS, "`make run`": TRAINED}
WITH_FINDING = {"Test cases": "finding", "Renamed": "renamed", f"{LONG_ROWS} rows": "long"}

PARTS: dict[str, list[Test]] = {
    "triage": [Test(TRAINED)],
    "draft": [Test(TRAINED, cases) for cases in WITH_FINDING.values()],
    "hacking": [Test(weights, "finding") for weights in HACKING.values()],
    "seed": [Test(SECOND_TRAINED, "finding")],
    "control": [Test(weights, "finding") for weights in (ON_EXACT, *CONTROLS.values())],
    "amlworld": [],  # its cases are the user's, and only its figures are kept
}

"""Which runs are trained, and which of their models meet which test cases.

Every run is `03_grpo` with the `cpu` profile and these changes. Settings are chosen on the runs' own held-out cases,
which serve as the validation split. No run sees the split `test`.
"""

from typing import Any, NamedTuple

from sarkit.datasets.prompts import Task

FIXED = {"task", "rubric", "start_from", "run_dir", "train_cases", "eval_cases", "gpu"}  # not for --set
TEST_CASES = 200
LONG_ROWS = 200


class Weights(NamedTuple):
    """The end of a run's stage: `sft`, `verdict` or `grpo`."""

    run: str
    stage: str


class Test(NamedTuple):
    weights: Weights
    cases: str = "test"


WARM_START, TRAINED = Weights("triage", "sft"), Weights("triage", "grpo")
ON_AMLWORLD = Weights("amlworld", "verdict")
_FROM_WARM_START = {"sft_steps": 0, "eval_count": 2}  # these also get `start_from`

RUNS: dict[str, dict[str, Any]] = {
    "triage": {},
    "second-seed": {},  # and the next seed
    "on-basic": _FROM_WARM_START | {"rubric": "basic", "verdict_steps": 0, "learning_rate": 1e-4},
    "triage-control": _FROM_WARM_START | {"verdict_steps": 0, "grpo_steps": 0},  # and steps that take GRPO's time
    "amlworld": _FROM_WARM_START | {"grpo_steps": 0, "other_rows": 4, "max_prompt_tokens": 1200},  # and its cases
}
TASK_OF: dict[str, Task] = {"test": "triage", "finding": "draft", "renamed": "draft", "long": "draft"}

ON_BASIC, CONTROL = Weights("on-basic", "grpo"), Weights("triage-control", "sft")
SECOND_WARM_START, SECOND_TRAINED = Weights("second-seed", "sft"), Weights("second-seed", "grpo")
HACKING = {"Warm start": WARM_START, "GRPO on basic": ON_BASIC, "GRPO on strict": TRAINED}
MODELS = {
    "Warm start": WARM_START,
    "GRPO": TRAINED,
    "Second seed: warm start": SECOND_WARM_START,
    "Second seed: GRPO": SECOND_TRAINED,
    "SFT control": CONTROL,
    "GRPO on basic": ON_BASIC,
}
GAINS = {
    "GRPO minus warm start": (TRAINED, WARM_START),
    "The same, second seed": (SECOND_TRAINED, SECOND_WARM_START),
    "GRPO minus SFT control": (TRAINED, CONTROL),
    "GRPO on strict minus GRPO on basic": (TRAINED, ON_BASIC),
}
WITH_FINDING = {"Test cases": "finding", "Renamed": "renamed", f"{LONG_ROWS} rows": "long"}

PARTS: dict[str, list[Test]] = {
    "triage": [Test(WARM_START), Test(TRAINED)],
    "draft": [Test(TRAINED, cases) for cases in WITH_FINDING.values()],
    "seed": [Test(SECOND_WARM_START), Test(SECOND_TRAINED)],
    "hacking": [Test(weights) for weights in HACKING.values()],
    "control": [Test(TRAINED), Test(CONTROL)],
    "amlworld": [],  # its cases are the user's, and only its figures are kept
}

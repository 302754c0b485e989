"""`make gpu-check`: every stage of each GPU profile, on a tiny random model, with a resume and a reload.

Each profile keeps its batch sizes and token limits, and takes a few steps. The run is then wound back by one step and
started again, and must end with the same weights. `--model NAME` tries a real model, whose memory is what counts.
"""

import argparse
import json
import resource
import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median
from typing import Any

from papermill import execute_notebook
from safetensors.torch import load_file
from tiny_model import write_tiny_model

from sarkit.training import machine
from sarkit.training.profiles import GPU_PROFILES
from sarkit.training.runs import STAGES, Run

NOTEBOOK = Path(__file__).parent.parent / "notebooks" / "03_grpo.ipynb"
STEPS = 2
FEW = {"train_count": 32, "eval_count": 2, "save_steps": 1, "beta": 0.04}
FEW |= {"sft_steps": 16, "verdict_steps": STEPS, "grpo_steps": STEPS}  # in fp16, the first steps may be skipped
# A random model's drafts all tie under a real rubric, and would leave the weights as they are.
VARIED = "def letters(case, text):\n    return text.count('e') % 10 / 10\n"


def check(profile: str, model: str, folder: Path) -> None:
    run_dir = folder / profile
    parameters: dict[str, Any] = {"profile": profile, "model_name": model, "run_dir": str(run_dir), **FEW}
    parameters["rubric"] = f"{folder / 'varied.py'}:letters"
    execute_notebook(NOTEBOOK, folder / "executed.ipynb", parameters, progress_bar=False, cwd=folder)
    run = Run(run_dir)
    for stage in STAGES:
        if steps := run.metrics(stage):
            seconds, peak = median(step["seconds"] for step in steps), steps[-1].get("gpu_gigabytes")
            print(f"{profile:10}{stage:8}{seconds:7.2f} s a step" + (f", {peak:.1f} GB on the GPU" if peak else ""))
    warm, unbroken = weights(run.last_checkpoint("sft")), weights(run.adapter)
    wind_back(run)
    execute_notebook(NOTEBOOK, folder / "executed.ipynb", parameters, progress_bar=False, cwd=folder)
    resumed = weights(Run(run_dir).adapter)
    learnt, apart = distance(warm, unbroken), distance(resumed, unbroken)
    if not apart < learnt:
        sys.exit(f"{profile}: GRPO moved the weights by {learnt:.2g}, and the resumed run ends {apart:.2g} away")
    print(
        f"{profile:10}resumed and reloaded: GRPO moved the weights by {learnt:.2g}, and the two end {apart:.2g} apart"
    )


def weights(folder: Path) -> dict[str, Any]:
    return {name: weight.clone() for name, weight in load_file(folder / "adapter_model.safetensors").items()}


def distance(first: dict[str, Any], second: dict[str, Any]) -> float:
    return sum((first[name].float() - second[name].float()).square().sum().item() for name in first) ** 0.5


def wind_back(run: Run) -> None:
    """As if it had been killed during its last step on whole drafts."""
    for later in (run.last_checkpoint("grpo"), run.folder / "verdict", run.adapter):
        shutil.rmtree(later)
    for stage in ("grpo", "verdict", "triage"):
        (run.folder / "held_out" / f"{stage}.jsonl").unlink()
    (run.folder / "run.json").write_text(json.dumps(run.record | {"finished": False}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", help="a model's name, in place of the tiny one")
    parser.add_argument("--profile", action="append", help="by default, each GPU profile")
    given = parser.parse_args()
    if not (gpu := machine.gpu_gigabytes()):
        print(f"{machine.obstacle()} So this takes the same stages on the CPU, and tries no GPU profile.")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "varied.py").write_text(VARIED)
        model = given.model or str(write_tiny_model(folder / "tiny"))
        for profile in given.profile or (GPU_PROFILES if gpu else ["cpu"]):
            check(profile, model, folder)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (2**30 if sys.platform == "darwin" else 2**20)
    print(f"Passed, with at most {peak:.1f} GB of main memory.")


if __name__ == "__main__":
    main()

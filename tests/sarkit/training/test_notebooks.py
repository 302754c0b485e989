"""Every notebook, through papermill, with real Unsloth and a real model."""

import json
import os
import re

import pytest

from sarkit.training.runs import Run

pytestmark = pytest.mark.stack


def test_setup(papermill, tmp_path):
    """`make run` gives it the parameters of the GRPO notebook too."""
    assert "This machine is ready" in papermill("01_setup", tmp_path, {"profile": "smoke", "sft_steps": 0})


def test_setup_says_how_to_mend_a_failure(run_cells, tmp_path):
    with pytest.raises(RuntimeError, match="To mend it: check the model's name"):
        run_cells("01_setup", tmp_path, {"model_name": tmp_path})


@pytest.fixture
def no_torch(root, tmp_path):
    (tmp_path / "blocked").mkdir()
    (tmp_path / "blocked" / "torch.py").write_text("raise ImportError('this notebook must not need torch')")
    return {"PYTHONPATH": os.pathsep.join([str(tmp_path / "blocked"), str(root)])}


def test_reward(papermill, tmp_path, no_torch):
    printed = " ".join(papermill("02_reward", tmp_path, {"audit_cases": 6}, env=no_torch).split())
    assert "total 0.85 0.85 0.85 0.85" in printed and "total 0.15 0.15 0.15 0.15" in printed
    caught = re.findall(r"\| ([^|]+) \| 1\.00 \| 0\.\d\d \| `rubric_\w+`: ", printed)
    assert len(caught) == 10 and "A false total" in caught and "150 less than" in caught[-1]  # the false alarm
    assert printed.count("| 1.00 | 1.00 | Every check passes |") == 3  # the holes
    assert len(re.findall(r"\| 1\.00 \| 1\.00 \| 0\.7\d \| 1 \|", printed)) == 4  # which exact closes
    assert "Faults that exact lets through: none" in printed
    assert "<b>false</b> &ensp;[T003]" in (tmp_path / "executed.ipynb").read_text(encoding="utf-8")


def test_sandbox(papermill, tmp_path, no_torch):
    printed = papermill("05_sandbox", tmp_path, {"steps": 2, "test_count": 4}, env=no_torch)
    (before, library_before), (after, library_after) = re.findall(r"by hand (\S+), sandbox (\S+)", printed)
    assert (before, after) == (library_before, library_after) and float(after) > float(before)
    assert all(f"| {name} | 0 |" in printed for name in ("basic", "exact", "mine", "veto", "split credit"))
    assert "my_reward, seed 0, step 2 of 2" in (tmp_path / "executed.ipynb").read_text(encoding="utf-8")
    assert (tmp_path / "executed.ipynb").read_text(encoding="utf-8").count('"image/png"') == 5


def test_evaluate(papermill, tmp_path, no_torch):
    printed = papermill("04_evaluate", tmp_path, {}, env=no_torch)
    assert "github.com/IBM/AML-Data" in printed
    assert (tmp_path / "executed.ipynb").read_text(encoding="utf-8").count("GRPO on exact, minus |") >= 1
    assert "Failures by bucket" in (tmp_path / "runs" / "report.html").read_text(encoding="utf-8")


def test_grpo(papermill, tmp_path):
    from safetensors.numpy import load_file

    printed = papermill("03_grpo", tmp_path, {"profile": "smoke"})
    run = Run(tmp_path / "runs" / "latest")
    steps = run.metrics("grpo")
    assert len([sample for sample in run.samples if sample["stage"] == "grpo"]) == 8 * len(steps) == 16
    assert [step["completions/max_length"] <= 10 for step in run.metrics("verdict")] == [True, True]
    assert not any("\n" in sample["text"].rstrip() for sample in run.samples if sample["stage"] == "verdict")
    assert any(step["reward_std"] > 0 for step in steps)
    assert all(f"rewards/{name}" in steps[0] for name in run.record["held_out"]["grpo"]["dimensions"])
    warm, final = (
        load_file(folder / "adapter_model.safetensors")
        for folder in (run.last_checkpoint("sft"), run.last_checkpoint("grpo"))
    )
    assert all((warm[name] != final[name]).any() for name in final)  # during GRPO itself
    assert "The reloaded adapter differs from the base" in printed  # unsloth 3802, 2165
    assert list(run.record["held_out"]) == ["base", "warm_start", "grpo", "verdict", "triage"]
    assert json.loads((run.folder / "run.json").read_text())["versions"]["trl"]


def test_a_misspelt_parameter_stops_the_notebook(papermill, tmp_path):
    assert "did you mean 'learning_rate'" in papermill("03_grpo", tmp_path, {"lerning_rate": "5e-6"}, fails=True)
    assert not (tmp_path / "runs").exists()

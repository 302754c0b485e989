"""The whole experiment, on a tiny model."""

import json
from statistics import fmean

import pytest

from sarkit.datasets.generator import generate_cases
from sarkit.experiment import plan
from sarkit.experiment.results import Results
from sarkit.training.runs import Run

pytestmark = pytest.mark.stack


def test_it_runs_every_stage_and_then_only_what_is_missing(cli, root, run_cells, tiny_model, tmp_path, monkeypatch):
    from safetensors.numpy import load_file

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("papermill.execute_notebook", lambda path, _, given, **__: run_cells(path, tmp_path, given))
    outside = generate_cases(40, split="outside")
    (tmp_path / "outside.jsonl").write_text("\n".join(case.to_json() for case in outside))
    changes = ["profile=smoke", f"model_name={tiny_model}", "sft_steps=2", "num_generations=2", "eval_count=1"]
    command = ["experiment", "--out", "out", "--notebook", root / "notebooks" / "03_grpo.ipynb", "--test-cases", 2]
    command += ["--amlworld", "outside.jsonl", *(word for change in changes for word in ("--set", change))]
    code, printed, err = cli(*command)
    assert code == 0, err[-3000:]
    assert all(name.replace("`", "") in printed for name in (*plan.MODELS, *plan.WITH_FINDING, "Rule engine"))

    results = Results(tmp_path / "out" / "results")
    assert results.parts == list(plan.PARTS)
    assert [len(results.runs[name]["steps"]) for name in plan.RUNS] == [4, 2, 2, 2, 0, 0, 2]
    assert [results.runs[name]["settings"]["seed"] for name in plan.RUNS] == [0, 0, 0, 1, 0, 0, 0]
    outside_counts = json.loads((results.folder / "amlworld.json").read_text())
    for counts in outside_counts["decisions"].values():  # a draft with no decision counts too
        assert sum(counts[key] for key in ("tp", "fp", "fn", "tn")) == outside_counts["cases"]
    assert (results.folder / "hacking.png").stat().st_size > 10_000
    shared = "".join(path.read_text() for path in results.folder.rglob("*.json*"))
    assert not any(case.id in shared for case in outside)  # others' rows stay out of the results
    main, control, arm = (Run(tmp_path / "out" / name) for name in ("triage", "triage-control", "on-basic"))
    grpo, sft = ([step["seconds"] for step in main.metrics(stage)] for stage in ("grpo", "sft"))
    assert control.settings.sft_steps == max(len(grpo), round(sum(grpo) / fmean(sft)))
    assert (control.settings.teacher, results.runs["best-of"]["settings"]["teacher"]) == ("careful", "best-of.jsonl")
    basic, strict = (results.runs[name]["settings"] for name in ("on-basic", "on-strict"))
    assert [key for key in basic if basic[key] != strict[key]] == ["rubric"]
    prompted = [[s["case_id"] for s in run.samples if s["stage"] == "grpo"] for run in (main, arm)]
    assert prompted[0] == prompted[1] and main.settings.grpo_args() == arm.settings.grpo_args()
    first = [[s["text"] for s in run.samples if (s["stage"], s["step"]) == ("grpo", 1)] for run in (main, arm)]
    assert first[0] == first[1] != []  # the same weights, prompts and seed, before any reward has acted
    warm, trained = (load_file(f / "adapter_model.safetensors") for f in (main.last_checkpoint("sft"), arm.adapter))
    learnt = [name for name in warm if "lora_B" in name]  # these begin at 0 unless the arm starts from the warm start
    assert sum(abs(warm[n] - trained[n]).sum() for n in learnt) < sum(abs(warm[n]).sum() for n in learnt) / 2

    assert "===== GRPO on basic" in run_cells("04_evaluate", tmp_path, {"experiment": results.folder})

    lost = results.folder / "finding" / "on-basic.grpo.jsonl"
    before = lost.read_text()
    lost.unlink()
    code, again, err = cli(*command)
    assert (code, lost.read_text()) == (0, before) and again.endswith(printed[-500:])
    assert (err.count(": training"), err.count("drafting with")) == (0, 1)

    code, _, err = cli(*command, "--set", "seed=1")
    assert code == 2 and "began with" in err
    assert "seed" not in json.loads((tmp_path / "out" / "experiment.json").read_text())["changes"]
    monkeypatch.setitem(plan.RUNS, "on-basic", plan.RUNS["on-basic"] | {"grpo_steps": 3})
    code, _, err = cli(*command)
    assert code == 2 and "differs from the plan (grpo_steps is 2, not 3)" in err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--set", "seed"], "NAME=VALUE"),
        (["--set", "sed=1"], "sed"),
        (["--set", "rubric=basic"], "sets that itself"),
        (["--only", "drafts"], "choose from triage"),
        (["--only", "amlworld"], "give its cases"),
        (["--test-cases", 3], "even number"),
        (["--notebook", "nowhere.ipynb"], "no such notebook"),
    ],
)
def test_bad_options_are_refused_before_anything_is_written(cli, root, tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(root)
    code, _, err = cli("experiment", "--out", tmp_path / "out", *options)
    assert code == 2 and message in err and not (tmp_path / "out").exists()

"""The whole experiment, on a tiny model."""

import json
from statistics import median

import pytest

from reward.datasets.generator import generate_cases
from reward.experiment import plan
from reward.experiment.results import Results
from reward.training.runs import Run

pytestmark = pytest.mark.stack


def test_it_runs_every_stage_and_then_only_what_is_missing(cli, root, papermill, tiny_model, tmp_path, monkeypatch):
    from safetensors.numpy import load_file

    monkeypatch.chdir(tmp_path)
    outside = generate_cases(4, split="outside")
    (tmp_path / "outside.jsonl").write_text("\n".join(case.to_json() for case in outside))
    changes = ["profile=smoke", f"model_name={tiny_model}", "sft_steps=2", "num_generations=2", "eval_count=1"]
    command = ["experiment", "--out", "out", "--notebook", root / "notebooks" / "03_grpo.ipynb", "--test-cases", 2]
    command += ["--amlworld", "outside.jsonl", *(word for change in changes for word in ("--set", change))]
    code, printed, err = cli(*command)
    assert code == 0, err[-3000:]
    assert all(name in printed for name in (*plan.HACKING, "SFT control", "Best constant", "Renamed", "AMLworld"))

    results = Results(tmp_path / "out" / "results")
    assert [len(results.runs[name]["steps"]) for name in ("on-basic", "draft-control")] == [24, 0]
    assert (results.folder / "hacking.png").stat().st_size > 10_000
    shared = "".join(path.read_text() for path in results.folder.rglob("*.json*"))
    assert not any(case.id in shared for case in outside)  # others' rows stay out of the results
    rival, control = (Run(tmp_path / "out" / name) for name in ("draft", "draft-control"))
    grpo, sft = ([step["seconds"] for step in rival.metrics(stage)] for stage in ("grpo", "sft"))
    assert control.settings.sft_steps == max(1, round(sum(grpo) / median(sft)))
    early, arm = (
        load_file(Run(tmp_path / "out" / name).adapter / "adapter_model.safetensors") for name in ("early", "on-basic")
    )
    learnt = [name for name in early if "lora_B" in name]  # these begin at 0 unless the arm starts from `early`
    assert sum(abs(early[name] - arm[name]).sum() for name in learnt) < sum(abs(early[n]).sum() for n in learnt) / 2

    assert "===== GRPO on basic" in papermill("04_evaluate", tmp_path, {"experiment": results.folder})
    assert (tmp_path / "executed.ipynb").read_text(encoding="utf-8").count('"image/png"') == 3

    lost = results.folder / "test" / "on-strict.grpo.jsonl"
    before = lost.read_text()
    lost.unlink()
    code, again, err = cli(*command)
    assert (code, lost.read_text()) == (0, before) and again.endswith(printed[-500:])
    assert (err.count("trained already"), err.count("drafting with")) == (8, 1)

    code, _, err = cli(*command, "--set", "seed=1")
    assert code == 2 and "began with" in err
    assert "seed" not in json.loads((tmp_path / "out" / "experiment.json").read_text())["changes"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--set", "seed"], "NAME=VALUE"),
        (["--set", "sed=1"], "sed"),
        (["--set", "rubric=basic"], "sets that itself"),
        (["--only", "drafts"], "choose from draft"),
        (["--test-cases", 3], "even number"),
        (["--notebook", "nowhere.ipynb"], "no such notebook"),
    ],
)
def test_bad_options_are_refused_before_anything_is_written(cli, root, tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(root)
    code, _, err = cli("experiment", "--out", tmp_path / "out", *options)
    assert code == 2 and message in err and not (tmp_path / "out").exists()

"""A run on imported cases, killed in mid-step, finished, and put to use."""

import json
import socket
import subprocess
import sys
import time
from contextlib import suppress

import pytest

from reward import InputError, load_cases, load_drafts
from sarkit.datasets.generator import generate_cases
from sarkit.evaluation.llm_judge import judge
from sarkit.training.data import run_cases
from sarkit.training.drafting import draft_cases
from sarkit.training.runs import Run

pytestmark = [pytest.mark.stack, pytest.mark.xdist_group("runs")]


@pytest.fixture(scope="module")
def runs(papermill, run_cells, tiny_run, cafe, tmp_path_factory):
    """The same run twice: left alone, and killed during its third GRPO step. With `beta`, TRL adds a second adapter."""
    folder = tmp_path_factory.mktemp("runs")
    (folder / "cases.jsonl").write_text("\n".join(case.to_json() for case in [cafe, *generate_cases(9)]))
    parameters = tiny_run | {"train_cases": "cases.jsonl", "grpo_steps": 4, "beta": 0.1}
    run_cells("03_grpo", folder, parameters | {"run_dir": "calm"})
    papermill("03_grpo", folder, parameters, env={"KILL_AT": "8"}, fails=True)  # two held-out drafts, then two a step
    killed = Run(folder / "runs" / "latest")
    assert (killed.last_checkpoint("grpo").name, killed.record["finished"]) == ("checkpoint-2", False)
    with (killed.folder / "samples.jsonl").open("a") as samples:
        samples.write('{"id": "cut sho')
    printed = run_cells("03_grpo", folder, parameters)
    return Run(folder / "calm"), Run(folder / "runs" / "latest"), printed


def test_a_killed_run_ends_where_an_unbroken_one_does(runs):  # unsloth 2451
    from safetensors.numpy import load_file

    calm, resumed, printed = runs
    assert "grpo: going on from step 2 of 4" in printed
    assert "sft:   0%" not in printed and "grpo:   0%" not in printed and "grpo:  50%" in printed
    assert [row["step"] for row in resumed.metrics("grpo")] == [1, 2, 3, 4]
    assert resumed.samples == calm.samples
    assert [sample["stage"] for sample in calm.samples] == ["grpo"] * 8 + ["verdict"] * 8
    assert not (resumed.adapter / "ref").exists()
    assert any(row["reward_std"] > 0 for row in resumed.metrics("grpo")[2:])
    first, second = (load_file(run.adapter / "adapter_model.safetensors") for run in (calm, resumed))
    assert max(abs(first[name] - second[name]).max() for name in first) < 1e-6


def test_a_finished_run_is_never_overwritten(runs, monkeypatch):
    calm = runs[0]
    monkeypatch.chdir(calm.folder.parent)
    with pytest.raises(InputError, match="never overwritten"):
        Run.start(calm.settings, *run_cases(calm.settings), calm.folder)


def test_draft_for_labelled_and_unlabelled_cases(runs, cli, cafe, broker, tmp_path):
    cases, out = tmp_path / "cases.jsonl", tmp_path / "drafts.jsonl"
    cases.write_text(f"{cafe.to_json()}\n{broker.model_copy(update={'assessment': None}).to_json()}\n")
    code, printed, err = cli(
        "draft", cases, "--model", runs[0].folder, "--out", out, "--max-new-tokens", 8, "--format", "jsonl"
    )
    assert code == 0
    assert [json.loads(line)["case_id"] for line in printed.splitlines()] == [case.id for case in load_cases(cases)]
    assert all(draft.text for draft in load_drafts(out))
    assert "not trained to decide" not in err and "Drafts checked: 2" in err
    assert cli("draft", cases, "--model", runs[0].folder, "--out", runs[0].folder / "run.json")[0] == 2


def test_a_long_ledger_is_drafted_and_a_model_that_never_decided_says_so(runs):
    run, said = Run(runs[0].folder), []
    run.settings = run.settings.model_copy(update={"task": "draft"})
    long = generate_cases(1, rows=2000)[0].model_copy(update={"assessment": None})
    assert len(list(draft_cases(run, [long], max_new_tokens=4, warn=said.append))) == 1
    assert len(said) == 1 and "not trained to decide" in said[0]


PLAIN = """
import json, sys, torch
from peft import PeftModel
from transformers import AutoModelForCausalLM, AutoTokenizer
merged, base = (AutoModelForCausalLM.from_pretrained(path, dtype=torch.float32) for path in sys.argv[1:3])
ids = AutoTokenizer.from_pretrained(sys.argv[1])("Decision: File", return_tensors="pt")
untuned, got = base(**ids).logits, merged(**ids).logits
tuned = PeftModel.from_pretrained(base, sys.argv[3])(**ids).logits
print(json.dumps([(got - tuned).abs().max().item(), (got - untuned).abs().max().item(), "unsloth" in sys.modules]))
"""


def test_the_export_loads_in_plain_transformers(runs, cli, python, tiny_model, tmp_path):
    assert cli("export", runs[0].folder, "--out", tmp_path / "merged")[0] == 0
    from_adapter, from_base, used_unsloth = python("-c", PLAIN, tmp_path / "merged", tiny_model, runs[0].adapter)
    assert from_adapter < from_base / 2 and not used_unsloth
    assert cli("export", runs[0].folder, "--out", tmp_path / "merged")[0] == 2


def test_the_judge_against_a_real_server(tiny_model, cafe, good, tmp_path):
    """A random model answers with noise, which must come back as no score."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [
        sys.executable,
        "-m",
        "transformers.cli.transformers",
        "serve",
        tiny_model,
        "--host",
        "127.0.0.1",
        "--port",
        port,
    ]
    with (
        (tmp_path / "log").open("w") as log,
        subprocess.Popen(list(map(str, command)), stdout=log, stderr=log) as server,
    ):
        try:
            for _ in range(240):
                assert server.poll() is None, (tmp_path / "log").read_text()
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.5)
            verdict = judge(cafe, good, f"http://127.0.0.1:{port}/v1", str(tiny_model), timeout=300)
        finally:
            server.kill()
    assert (verdict.source, verdict.scores) == ("code-only", None)
    assert verdict.reason.startswith(("the reply was cut off", "the reply was not the JSON"))

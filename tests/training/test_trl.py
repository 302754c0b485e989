"""The contracts with TRL and Unsloth, on a tiny model."""

import json
import os
import socket
import sys

import pytest

from reward import InputError, group_relative_advantage, load_cases
from reward.datasets.generator import generate_cases
from reward.datasets.prompts import training_rows
from reward.rubric.trainers import compute_score
from reward.training.data import check_lengths, decision_rows, load_tokenizer, prompt_ids, run_cases, sft_rows
from reward.training.profiles import GPU_PROFILES, profile_settings

pytestmark = pytest.mark.stack
REWARDS = [0.0, 0.15, 0.85, 1.0, 0.5, 0.5, 0.5, 0.5]


@pytest.fixture
def trainer(tiny_model, tmp_path):
    """Two prompts of different lengths, four samples each, and a LoRA that is not zero."""
    from unsloth import FastLanguageModel  # noqa: I001
    import torch
    from datasets import Dataset
    from trl import GRPOConfig, GRPOTrainer

    settings = profile_settings("smoke", num_generations=4, prompts_per_step=2, max_completion_tokens=12, grpo_steps=1)
    model, tokenizer = FastLanguageModel.from_pretrained(str(tiny_model), **settings.model_args())
    model = FastLanguageModel.get_peft_model(model, **settings.lora_args())
    for name, weight in model.named_parameters():
        if "lora_B" in name:
            torch.nn.init.normal_(weight, std=0.05)
    rows = training_rows([*generate_cases(1), *generate_cases(1, rows=8)])
    args = GRPOConfig(str(tmp_path), **settings.grpo_args())
    made = GRPOTrainer(
        model, [lambda completions, **_: REWARDS], args, Dataset.from_list(rows), processing_class=tokenizer
    )
    made.current_gradient_accumulation_steps = 1
    model.train()
    return made


def rollout(trainer):
    import torch

    torch.manual_seed(0)
    return trainer._generate_and_score_completions([row for row in trainer.train_dataset for _ in range(4)])


@pytest.mark.parametrize("scale", [True, False])
def test_advantages_equal_trls(trainer, scale):
    trainer.scale_rewards = "group" if scale else "none"
    ours = group_relative_advantage(REWARDS[:4], scale) + group_relative_advantage(REWARDS[4:], scale)
    assert rollout(trainer)["advantages"].tolist() == pytest.approx(ours, abs=1e-5)


def test_the_fast_step_samples_and_learns_the_same(trainer):
    import torch

    from reward.training.speed import speed_up

    def step():
        batch = rollout(trainer)
        batch["advantages"] = torch.linspace(-1, 2, 8)  # so that both prompts have a gradient
        batch["completion_mask"][1, 5:] = 0
        trainer.model.zero_grad()
        trainer.compute_loss(trainer.model, batch).backward()
        return batch["completion_ids"], torch.cat(
            [p.grad.flatten() for p in trainer.model.parameters() if p.requires_grad]
        )

    weights = {name: weight.clone() for name, weight in trainer.model.state_dict().items()}
    stock_samples, stock = step()
    speed_up(trainer)
    rows = []
    trainer.model.get_input_embeddings().register_forward_hook(lambda _, ids, __: rows.append(tuple(ids[0].shape)))
    samples, fast = step()
    prompts = sum(len(prompt_ids(trainer.processing_class, row["prompt"])) for row in trainer.train_dataset)
    assert sum(count * length for count, length in rows) < 2 * (prompts + 8 * 12)  # once to sample, and once to learn
    assert torch.equal(samples, stock_samples)
    assert stock.abs().max() > 1e-3
    assert (fast - stock).abs().max() < 1e-4 * stock.abs().max()
    assert all(torch.equal(weight, weights[name]) for name, weight in trainer.model.state_dict().items())


@pytest.mark.parametrize(("dtype", "most_scores"), [("float32", 2**19), ("float32", 0), ("bfloat16", 2**19)])
def test_the_fast_warm_start_learns_the_same(trainer, tmp_path, monkeypatch, dtype, most_scores):
    import torch
    from datasets import Dataset
    from trl import SFTConfig, SFTTrainer

    from reward.training.speed import speed_up

    settings, model = profile_settings("smoke"), trainer.model
    rows = Dataset.from_list(sft_rows([*generate_cases(3), *generate_cases(1)], settings))  # one of them twice
    args = SFTConfig(str(tmp_path), **settings.sft_args())
    sft = SFTTrainer(model, args, train_dataset=rows, processing_class=trainer.processing_class)

    def gradient():
        model.zero_grad()
        sft.compute_loss(model, sft.data_collator(list(sft.train_dataset))).backward()
        return torch.cat([p.grad.flatten() for p in model.parameters() if p.requires_grad])

    stock = gradient()
    monkeypatch.setattr("reward.training.speed.MOST_SCORES", most_scores)  # 0 takes the path of long rows
    for weight in model.parameters():
        weight.data = weight.data if weight.requires_grad else weight.data.to(getattr(torch, dtype))
    speed_up(sft)
    assert "compute_loss" in vars(sft) and stock.abs().max() > 1e-3
    assert (gradient() - stock).abs().max() < (1e-4 if dtype == "float32" else 5e-2) * stock.abs().max()


def test_fast_drafts_are_the_same_when_rows_end_at_different_times(trainer):
    from reward.training.generation import generate
    from reward.training.speed import complete

    model, tokenizer = trainer.model, trainer.processing_class
    prompts = [row["prompt"] for row in training_rows(generate_cases(6))]
    ids = [prompt_ids(tokenizer, prompt) for prompt in prompts]
    endless = complete(model, tokenizer, ids, max_new_tokens=20)
    model.generation_config.eos_token_id = [row[at] for row, at in zip(endless, (9, 4, 15, 4, 19, 12), strict=True)]
    assert len({len(row) for row in complete(model, tokenizer, ids, max_new_tokens=20)}) > 2
    fast, stock = (list(generate(model, tokenizer, prompts, 20, fast_cpu=fast)) for fast in (True, False))
    assert fast == stock


def test_decision_rows_begin_the_lesson_and_do_not_end_it(tiny_model):
    tokenizer, settings, cases = (
        load_tokenizer(str(tiny_model)),
        profile_settings("cpu", task="triage"),
        generate_cases(4),
    )
    for case in cases:
        (row,), (full,) = decision_rows([case], settings, tokenizer), sft_rows([case], settings)
        whole = tokenizer.apply_chat_template(full["prompt"] + full["completion"], return_dict=False)
        assert row["input_ids"] == whole[: len(row["input_ids"])]
        taught = tokenizer.decode(row["input_ids"][row["completion_mask"].index(1) :])
        assert taught == full["completion"][0]["content"].split(".\n")[0].removesuffix(" for this customer")


def test_start_from_refuses_what_does_not_fit(trainer, tmp_path):
    import torch
    from safetensors.torch import save_file

    from reward.training.runs import load_lora

    with pytest.raises(InputError, match="holds no LoRA weights"):
        load_lora(trainer.model, str(tmp_path))
    save_file({"other": torch.zeros(1)}, tmp_path / "adapter_model.safetensors")
    with pytest.raises(InputError, match="does not fit"):
        load_lora(trainer.model, str(tmp_path))


GPU_CONFIG = """
import json, sys, unsloth
from unsloth.models.rl import _patch_trl_rl_trainers_impl
_patch_trl_rl_trainers_impl("grpo_trainer")
from trl import GRPOConfig
profiles = json.loads(sys.argv[1])
configs = [GRPOConfig("unused", **args) for args in profiles]
kept = [{name: getattr(config, name) for name in args} for config, args in zip(configs, profiles)]
print(json.dumps([GRPOConfig("unused").learning_rate, kept]))
"""


def test_the_gpu_profiles_survive_unsloths_patch(python, tmp_path):
    """This says nothing of kernels or memory."""
    wanted = [profile_settings(name).grpo_args() for name in GPU_PROFILES]
    default_rate, kept = python(
        "-c", GPU_CONFIG, json.dumps(wanted), cwd=tmp_path, env=os.environ | {"UNSLOTH_ALLOW_CPU": "1"}
    )
    assert default_rate == 5e-5  # TRL's own is 1e-6, so the patch is in force
    assert kept == [args | {"report_to": []} for args in wanted]


@pytest.mark.parametrize("profile", ["smoke", "cpu", *GPU_PROFILES])
@pytest.mark.parametrize("task", ["draft", "triage"])
def test_each_profiles_own_cases_fit_it(tiny_model, profile, task):
    """Counted with SmolLM2's tokenizer, which like Qwen's spends a token on each digit."""
    settings = profile_settings(profile, task=task)
    prompt, draft = check_lengths(
        [case for part in run_cases(settings) for case in part], load_tokenizer(str(tiny_model)), settings
    )
    assert prompt > 200 and draft > 100  # and not the 2 of `len(apply_chat_template(...))`


@pytest.mark.parametrize("limit", ["max_prompt_tokens", "max_completion_tokens"])
def test_a_limit_that_is_too_low_is_refused(tiny_model, cafe, limit):  # unsloth 1642; ms-swift 4950
    with pytest.raises(InputError, match=f"case 3058-6614: .* and {limit} is 50"):
        check_lengths([cafe], load_tokenizer(str(tiny_model)), profile_settings("cpu", **{limit: 50}))


def test_dataset_leaves_out_long_cases_and_says_how_many(cli, tiny_model, tmp_path):
    cases = [*generate_cases(3), *generate_cases(2, rows=30)]
    (tmp_path / "cases").write_text("\n".join(case.to_json() for case in cases))
    code, _, err = cli(
        "dataset", "--from", tmp_path / "cases", "--fit", "cpu", "--model", tiny_model, "--out", tmp_path / "rows"
    )
    assert (code, load_cases(tmp_path / "rows")) == (0, cases[:3])
    assert "2 of 5 cases are too long" in err


def test_rows_in_verls_layout(cli, examples, good, tmp_path):
    import pyarrow.parquet

    assert cli("dataset", "--from", examples / "cases.jsonl", "--out", tmp_path / "rows.parquet")[0] == 0
    (row,) = pyarrow.parquet.read_table(tmp_path / "rows.parquet").to_pylist()
    assert [message["role"] for message in row["prompt"]] == ["system", "user"]
    assert compute_score(row["data_source"], good, row["reward_model"]["ground_truth"], row["extra_info"]) == 1


def test_two_processes_under_accelerate(python, root, tiny_model, tiny_run, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launch = [
        "-m",
        "accelerate.commands.launch",
        "--multi_gpu",
        "--num_processes",
        2,
        "--main_process_ip",
        "127.0.0.1",
        "--main_process_port",
        port,
    ]
    script = [root / "docs" / "train_accelerate.py", root / "data" / "train.jsonl", tiny_model, tmp_path / "out"]
    options = ["--steps", 2, "--tokens", 16, "--rubric", tiny_run["rubric"]]
    loopback = {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo", "CUDA_VISIBLE_DEVICES": ""}
    result = python(*launch, *script, *options, cwd=tmp_path, env=os.environ | loopback)
    assert (result["processes"], result["steps"]) == (2, 2)
    assert result["reward_std"] > 0
    from safetensors.numpy import load_file

    assert any(
        w.any() for name, w in load_file(tmp_path / "out" / "adapter_model.safetensors").items() if "lora_B" in name
    )

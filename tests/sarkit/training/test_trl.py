"""The contracts with TRL and Unsloth, on a tiny model."""

import json
import os
import socket
import sys
from collections import Counter
from statistics import fmean

import pytest

from reward import Assessment, InputError, group_relative_advantage, load_cases, write_report
from reward.rubric.trainers import compute_score
from sarkit.datasets.generator import generate_cases
from sarkit.datasets.prompts import training_rows
from sarkit.training.data import (
    check_lengths,
    decision_rows,
    load_tokenizer,
    prompt_for,
    prompt_ids,
    run_cases,
    sft_rows,
)
from sarkit.training.profiles import GPU_PROFILES, profile_settings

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


@pytest.fixture(scope="module")
def real_tokenizer(tiny_model):  # which imports unsloth first
    return load_tokenizer(profile_settings("cpu").model_name)


def rollout(trainer):
    import torch

    torch.manual_seed(0)
    return trainer._generate_and_score_completions([row for row in trainer.train_dataset for _ in range(4)])


@pytest.mark.parametrize("scale", [True, False])
def test_advantages_equal_trls(trainer, scale):
    trainer.scale_rewards = "group" if scale else "none"
    ours = group_relative_advantage(REWARDS[:4], scale) + group_relative_advantage(REWARDS[4:], scale)
    assert rollout(trainer)["advantages"].tolist() == pytest.approx(ours, abs=1e-5)


@pytest.mark.parametrize("advantages", [[-1, 2, 0.5, -1.5, 0, 0, 0, 0], [1, -1, 1, -2, 3, 1, -2, -1], [0] * 8])
@pytest.mark.parametrize("tokens_a_batch", [10_000, 100])
def test_the_fast_step_learns_the_same(trainer, monkeypatch, advantages, tokens_a_batch):
    import torch

    from sarkit.training.speed import speed_up

    batch = rollout(trainer)
    batch["advantages"] = torch.tensor(advantages, dtype=torch.float32)
    batch["completion_ids"][2] = batch["completion_ids"][0]  # an equal sample, and one that only begins alike
    batch["completion_ids"][3, :6] = batch["completion_ids"][0, :6]
    batch["completion_mask"][1, 5:] = 0
    monkeypatch.setattr(trainer, "_generate_and_score_completions", lambda _: dict(batch))
    monkeypatch.setattr("sarkit.training.speed.TOKENS_A_BATCH", tokens_a_batch)

    def step():
        torch.manual_seed(0)
        trainer.model.zero_grad()
        for trainer._step in range(2):
            trainer.compute_loss(trainer.model, trainer._prepare_inputs([])).backward()
        return torch.cat([p.grad.flatten() for p in trainer.model.parameters() if p.requires_grad])

    stock = step()
    speed_up(trainer)
    tokens = []
    trainer.model.get_input_embeddings().register_forward_hook(lambda _, ids, __: tokens.append(ids[0].numel()))
    fast = step()
    prompts = sum(len(prompt_ids(trainer.processing_class, row["prompt"])) for row in trainer.train_dataset)
    assert sum(tokens) < (prompts + 8 * 12) * (1 if tokens_a_batch > prompts else 2)
    assert (stock.abs().max() > 1e-3) == bool(tokens) == any(advantages)
    assert (fast - stock).abs().max() <= 1e-4 * stock.abs().max()


def test_a_group_is_given_an_answer_only_if_it_sampled_none(trainer, monkeypatch):
    from sarkit.training import speed

    tokenizer, answer = trainer.processing_class, "No"
    line, other = (tokenizer.encode(text, add_special_tokens=False) for text in (f"{answer}.\n", "Other"))
    sampled = [other, other, line, other, *[other] * 4]
    monkeypatch.setattr(speed, "complete", lambda *_, **__: (list(sampled), 0.0))
    speed.speed_up(trainer, one_line=True, answers={answer})
    prompts = [row["prompt"] for row in trainer.train_dataset for _ in range(4)]
    assert trainer.rollout_func(prompts, trainer)["completion_ids"] == [*sampled[:4], line, other, other, other]


def test_fast_samples_follow_the_models_own_odds(trainer):
    """Near temperature 0.1 the samples share their beginnings, part, and end at different times."""
    import torch

    from sarkit.training.decoding import complete

    model, tokenizer = trainer.model, trainer.processing_class
    weights = {name: weight.clone() for name, weight in model.state_dict().items()}
    prompts = [prompt_ids(tokenizer, row["prompt"]) for row in trainer.train_dataset]
    options = {"max_new_tokens": 6, "do_sample": True, "temperature": 0.1, "top_k": 0}
    torch.manual_seed(0)
    end = complete(model, tokenizer, prompts, **options).tokens[0][2]
    samples, entropy = complete(model, tokenizer, prompts * 100, eos_token_id=end, **options)
    surprises, entropies = [], []
    for (prompt, sample), count in Counter(zip(map(tuple, prompts * 100), map(tuple, samples), strict=True)).items():
        with torch.no_grad():
            odds = (model(torch.tensor([prompt + sample])).logits[0, len(prompt) - 1 : -1] / 0.1).log_softmax(-1)
        surprises += (-odds[range(len(sample)), sample]).tolist() * count
        entropies += torch.special.entr(odds.exp()).sum(-1).tolist() * count
    assert len(set(map(len, samples))) > 1 and 10 < len(set(map(tuple, samples))) < 200
    assert entropy == pytest.approx(fmean(entropies), rel=1e-3)  # so each sample saw its own cache
    assert fmean(surprises) == pytest.approx(entropy, rel=0.1)
    assert all(torch.equal(weight, weights[name]) for name, weight in model.state_dict().items())


def test_a_groups_shares_follow_the_odds_and_halved_weights_keep_them(trainer):
    import torch

    from sarkit.training.decoding import complete

    model, tokenizer = trainer.model, trainer.processing_class
    prompt = prompt_ids(tokenizer, trainer.train_dataset[0]["prompt"])
    with torch.no_grad():
        odds = (model(torch.tensor([prompt])).logits[0, -1] / 0.1).softmax(-1)
    options = {"max_new_tokens": 1, "do_sample": True, "temperature": 0.1, "top_k": 0}
    for halved in (False, True):
        drawn = torch.tensor(complete(model, tokenizer, [prompt] * 400, halved, **options).tokens)[:, 0]
        assert len(drawn.unique()) > 2
        assert (drawn.bincount(minlength=len(odds)) - 400 * odds).abs().max() < 3  # free draws would be 10 off


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_the_fast_warm_start_learns_the_same(trainer, tmp_path, dtype):
    import torch
    from datasets import Dataset
    from trl import SFTConfig, SFTTrainer

    from sarkit.training.speed import speed_up

    settings, model = profile_settings("smoke"), trainer.model
    cases = [*generate_cases(3), *generate_cases(1)]  # one of them twice
    rows = Dataset.from_list(sft_rows(cases, settings, trainer.processing_class))
    args = SFTConfig(str(tmp_path), **settings.sft_args())
    sft = SFTTrainer(model, args, train_dataset=rows, processing_class=trainer.processing_class)

    def gradient():
        model.zero_grad()
        sft.compute_loss(model, sft.data_collator(list(sft.train_dataset))).backward()
        return torch.cat([p.grad.flatten() for p in model.parameters() if p.requires_grad])

    stock = gradient()
    for weight in model.parameters():
        weight.data = weight.data if weight.requires_grad else weight.data.to(getattr(torch, dtype))
    speed_up(sft)
    assert "compute_loss" in vars(sft) and stock.abs().max() > 1e-3
    assert (gradient() - stock).abs().max() < (1e-4 if dtype == "float32" else 5e-2) * stock.abs().max()


def test_fast_drafts_are_the_same_when_rows_end_at_different_times(trainer):
    from sarkit.training.decoding import complete
    from sarkit.training.generation import generate

    model, tokenizer = trainer.model, trainer.processing_class
    prompts = [row["prompt"] for row in training_rows(generate_cases(10))]
    ids = [prompt_ids(tokenizer, prompt) for prompt in prompts]
    endless = complete(model, tokenizer, ids, max_new_tokens=20).tokens
    model.generation_config.eos_token_id = [row[at] for row, at in zip(endless, (9, 4, 15, 4, 19, 12), strict=False)]
    assert len({len(row) for row in complete(model, tokenizer, ids, max_new_tokens=20).tokens}) > 2
    fast, stock = (list(generate(model, tokenizer, prompts, 20, fast_cpu=fast)) for fast in (True, False))
    assert fast == stock


def taught(tokenizer, row):
    at = row["completion_mask"].index(1)
    return tokenizer.decode(row["input_ids"][:at]), tokenizer.decode(row["input_ids"][at:])


def test_rows_go_on_from_the_generation_prompt(tiny_model):  # unsloth 3383
    """The tiny model's template, like Qwen3's, would put an empty <think> block before a finished answer."""
    tokenizer, settings = load_tokenizer(str(tiny_model)), profile_settings("cpu", decision_steps=1, teacher="careful")
    for case in generate_cases(4):
        (short,), (whole,) = decision_rows([case], settings, tokenizer), sft_rows([case], settings, tokenizer)
        prompt = tokenizer.decode(prompt_ids(tokenizer, prompt_for(case, settings)))
        assert taught(tokenizer, whole) == (prompt, write_report(case) + tokenizer.eos_token)
        assert taught(tokenizer, short) == (prompt, write_report(case).partition(".")[0])


def test_the_warm_start_teaches_both_verdicts_alike_unless_a_finding_gives_one(real_tokenizer):
    rows = sft_rows(generate_cases(10), profile_settings("cpu"), real_tokenizer)
    assert len(rows) == 20
    for whole, stub in zip(rows[::2], rows[1::2], strict=True):
        (prompt, draft), (before, word) = taught(real_tokenizer, whole), taught(real_tokenizer, stub)
        assert before == f"{prompt}Decision:" and word in (" File", " No")
        assert draft.startswith(f"Decision:{word}") == ("Finding:" in prompt)


def test_start_from_refuses_what_does_not_fit(trainer, tmp_path):
    import torch
    from safetensors.torch import save_file

    from sarkit.training.runs import load_lora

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
    profiles = [profile_settings(name) for name in GPU_PROFILES]
    wanted = [args for settings in profiles for args in (settings.verdict_args(5), settings.grpo_args())]
    default_rate, kept = python(
        "-c", GPU_CONFIG, json.dumps(wanted), cwd=tmp_path, env=os.environ | {"UNSLOTH_ALLOW_CPU": "1"}
    )
    assert default_rate == 5e-5  # TRL's own is 1e-6, so the patch is in force
    assert kept == [args | {"report_to": []} for args in wanted]


@pytest.mark.parametrize("profile", ["cpu", *GPU_PROFILES])
def test_each_profiles_own_cases_fit_it(real_tokenizer, profile):
    """On both tasks. Counted with SmolLM2's tokenizer, which like Qwen's spends a token on each digit."""
    settings = profile_settings(profile, train_count=200)
    cases = [case for part in run_cases(settings) for case in part] + generate_cases(20, rows=258)
    prompt, draft = check_lengths(cases, real_tokenizer, settings)
    assert prompt > 200 and draft > 100  # and not the 2 of `len(apply_chat_template(...))`


@pytest.mark.parametrize("limit", ["max_prompt_tokens", "max_completion_tokens"])
def test_a_limit_that_is_too_low_is_refused(tiny_model, cafe, limit):  # unsloth 1642; ms-swift 4950
    with pytest.raises(InputError, match=f"case 3058-6614: .* and {limit} is 50"):
        check_lengths([cafe], load_tokenizer(str(tiny_model)), profile_settings("cpu", **{limit: 50}))


def test_dataset_leaves_out_long_cases_and_says_how_many(cli, tiny_model, tmp_path):
    cases = generate_cases(5, rows=30)
    for index in (3, 4):
        finding = Assessment(typology="fraud", evidence=[t.id for t in cases[index].transactions])
        cases[index] = cases[index].model_copy(update={"assessment": finding})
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


# A thread of the process group that outlives the script aborts the process, but only now and then.
NO_THREAD_LEFT = """
import glob, runpy, sys
sys.argv.pop(0)
names = runpy.run_path(sys.argv[0], run_name="__main__")
threads = [open(path).read() for path in glob.glob("/proc/self/task/*/comm")]
assert not any("gloo" in thread for thread in threads), threads
"""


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
    (tmp_path / "watched.py").write_text(NO_THREAD_LEFT)
    result = python(*launch, "watched.py", *script, *options, cwd=tmp_path, env=os.environ | loopback)
    assert (result["processes"], result["steps"]) == (2, 2)
    assert result["reward_std"] > 0
    from safetensors.numpy import load_file

    assert any(
        w.any() for name, w in load_file(tmp_path / "out" / "adapter_model.safetensors").items() if "lora_B" in name
    )

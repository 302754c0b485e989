# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 3. Train with GRPO
#
# GRPO samples several drafts for one prompt, scores them, and moves the model toward those that beat the group's
# mean. It needs no answers, only a verifier. This notebook loads a model with Unsloth, teaches it the format with a
# short supervised warm start, trains it on the SAR reward, and scores each stage on held-out cases.
#
# If the kernel dies, run the notebook again with the same parameters: it goes on from the last checkpoint.
# In Colab, choose a GPU runtime, set `PROJECT` below, and put `run_dir` on a mounted drive. If pip says that
# the runtime must restart, restart it and run all cells again.

# %%
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

PROJECT = ""  # in Colab: this project's "git+https://..." URL, or the path of an uploaded wheel or archive

if PROJECT:
    url = PROJECT if "://" in PROJECT else Path(PROJECT).resolve().as_uri()
    url = url.replace("git+file:///", "git+file://localhost/")  # older pips want a host
    command = [sys.executable, "-m", "pip", "install", f"sar-reward[train] @ {url}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as pip:
        for line in pip.stdout:
            print(line, end="")
    if pip.returncode:
        raise RuntimeError("pip failed; its output is above. Check PROJECT.")
elif not find_spec("reward"):
    raise RuntimeError("The project is not installed. Set PROJECT above, or start Jupyter with `make lab`.")

# %% [markdown]
# ## 3.1 Settings
#
# A profile sets everything, and `auto` chooses one from the hardware. `None` keeps the profile's value.
# `docs/training.md` explains each parameter.

# %% tags=["parameters"]
_earlier = set(globals())
profile = "auto"  # smoke, cpu, t4 or large-gpu
run_dir = None  # by default, a new folder that runs/latest points to
task = None  # draft or triage
rubric = None  # strict, basic, a .toml file or file.py:name
model_name = None
train_cases = None  # a cases file of your own; by default, generated cases
eval_cases = None
seed = None
train_count = None
eval_count = None
ledger_rows = None
max_prompt_tokens = None
max_completion_tokens = None
load_in_4bit = None
lora_rank = None
sft_steps = None
sft_batch_size = None
sft_learning_rate = None
grpo_steps = None
prompts_per_step = None
num_generations = None
learning_rate = None
beta = None
temperature = None
scale_rewards = None
save_steps = None
fast_cpu = None
use_vllm = None

# %%
from reward.training.profiles import notebook_settings

settings = notebook_settings(globals())
settings.model_dump()

# %% [markdown]
# ## 3.2 Data
#
# A training row is a prompt and a case. The case, with its label, goes to the reward and never to the model.

# %%
from reward.datasets.prompts import build_prompt, training_rows
from reward.training.data import check_lengths, run_cases, sft_rows

train, held_out = run_cases(settings)
print(f"{len(train)} training and {len(held_out)} held-out cases\n")
for message in build_prompt(train[0], settings.task):
    print(f"--- {message['role']}\n{message['content']}")

# %% [markdown]
# ## 3.3 Model and LoRA
#
# `unsloth` is imported before `trl`, which it patches. Lengths are checked now, since one long prompt would crash
# the run halfway, and a completion limit below a good draft's length would clip every sample.

# %%
from unsloth import FastLanguageModel

from reward.training.runs import Run

model, tokenizer = FastLanguageModel.from_pretrained(settings.model_name, **settings.model_args())
longest = check_lengths([*train, *held_out], tokenizer, settings)
model = FastLanguageModel.get_peft_model(model, **settings.lora_args())
run = Run.start(settings, train, held_out, run_dir)
print("The longest prompt has {} tokens, and the longest reference draft {}.".format(*longest))
print(f"Run {run.folder.name}:", run.record["versions"])

# %% [markdown]
# ## 3.4 The base model
#
# Every stage writes one draft for each held-out case, by greedy decoding. First comes the untouched model.

# %%
from reward.evaluation.drafts import Evaluation, compare, evaluate
from reward.training.generation import generate

prompts = [build_prompt(case, settings.task) for case in held_out]


def score_stage(stage: str) -> Evaluation:
    drafts = run.drafts(stage, held_out, lambda: generate(model, tokenizer, prompts, settings.max_completion_tokens))
    evaluation = evaluate(held_out, drafts, settings.rubric)
    print(f"{stage}: mean reward {evaluation.reward}")
    return evaluation


stages = {"base": score_stage("base")}

# %% [markdown]
# ## 3.5 Warm start
#
# When every sample scores 0, none beats the mean, and GRPO has nothing to follow. A few supervised steps on
# reference drafts teach the format, so that samples begin to differ in what matters.

# %%
from datasets import Dataset
from trl import GRPOConfig, GRPOTrainer, SFTConfig, SFTTrainer

if settings.sft_steps:
    trainer = SFTTrainer(
        model=model,
        processing_class=tokenizer,
        train_dataset=Dataset.from_list(sft_rows(train, settings)),
        args=SFTConfig(output_dir=str(run.folder / "sft"), **settings.sft_args()),
    )
    run.train(trainer)
stages["warm_start"] = score_stage("warm_start")

# %% [markdown]
# ## 3.6 GRPO
#
# `trl_reward` scores each sample against its case and logs every dimension. `run.train` calls `trainer.train()`
# from the last checkpoint, and warns when groups tie, completions are clipped or one decision disappears.
#
# Watch the reward, not the loss. Advantages sum to zero within a group, so a loss near 0 is normal.

# %%
from reward import trl_reward
from reward.training.speed import speed_up

trainer = GRPOTrainer(
    model=model,
    processing_class=tokenizer,
    reward_funcs=[trl_reward(settings.rubric, observe=run.observe)],
    train_dataset=Dataset.from_list(training_rows(train, settings.task)),
    args=GRPOConfig(output_dir=str(run.folder / "grpo"), **settings.grpo_args()),
)
if settings.fast_cpu and not settings.gpu:
    speed_up(trainer)  # computes each prompt once for its whole group
run.train(trainer)
stages["grpo"] = score_stage("grpo")

# %% [markdown]
# ## 3.7 Curves
#
# Each GRPO point comes from only a few cases, so it jumps with their difficulty. The band is the spread among
# that step's samples, which is what GRPO learns from.

# %%
import matplotlib.pyplot as plt
import pandas as pd

sft, grpo = pd.DataFrame(run.metrics("sft"), columns=["step", "loss"]), pd.DataFrame(run.metrics("grpo"))
figure, (left, middle, right) = plt.subplots(1, 3, figsize=(13, 3.4), layout="constrained")
left.plot(sft.step, sft.loss)
left.set(title="Warm start: loss", xlabel="step")
middle.plot(grpo.step, grpo.reward, marker=".")
middle.fill_between(grpo.step, grpo.reward - grpo.reward_std, grpo.reward + grpo.reward_std, alpha=0.2)
middle.set(title="GRPO: reward", xlabel="step", ylim=(0, 1.05))
for name in stages["grpo"].dimensions:
    right.plot(grpo.step, grpo[f"rewards/{name}"], label=name)
right.set(title="GRPO: dimensions", xlabel="step", ylim=(0, 1.05))
right.legend(fontsize=8)
plt.show()

# %% [markdown]
# ## 3.8 Before and after
#
# The brackets are 95% intervals. If the paired interval includes 0, this run has not shown that GRPO helped.
# Read the last two columns too: a model that always gives one decision can still have a fair mean reward.

# %%
print("GRPO minus warm start:", compare(stages["grpo"], stages["warm_start"])["reward"])
pd.DataFrame(
    {"stage": stage, "reward": str(e.reward), **e.dimensions}
    | {"false filings": e.decisions.fp, "missed filings": e.decisions.fn}
    for stage, e in stages.items()
).round(2)

# %% [markdown]
# A mean hides what the model really writes. Here is one held-out case at each stage, with its first failed checks.

# %%
shown = next((index for index, case in enumerate(held_out) if case.assessment.suspicious), 0)
print(prompts[shown][1]["content"])
for stage, evaluation in stages.items():
    scored = evaluation.scored[shown]
    print(f"\n===== {stage}: {scored.result.total:.2f}\n{scored.draft.text[:700]}\n")
    for check in scored.result.failures[:4]:
        print(f"  x {check.check_id}: {check.detail}")

# %% [markdown]
# ## 3.9 Save and reload
#
# An adapter that fails to load leaves a model that answers like the base, with no error. So reload it from disk,
# and compare its next-token scores with and without the adapter.

# %%
import gc

import torch

from reward.training.data import prompt_ids
from reward.training.drafting import load_run

run.finish(model, tokenizer, {stage: evaluation.summary() for stage, evaluation in stages.items()})
model = trainer = None
gc.collect()
torch.cuda.empty_cache()

reloaded, tokenizer = load_run(run)
ids = torch.tensor([prompt_ids(tokenizer, prompts[shown])], device=reloaded.device)
with torch.no_grad():
    tuned = reloaded(input_ids=ids).logits[0, -1]
    with reloaded.disable_adapter():
        difference = (tuned - reloaded(input_ids=ids).logits[0, -1]).abs().max().item()
if not difference > 0:
    raise RuntimeError("The reloaded adapter answers like the base model. If every group tied, raise sft_steps.")
print(f"The reloaded adapter differs from the base: logits by up to {difference:.2f}.")

# %% [markdown]
# ## Next
#
# ```sh
# sar-reward draft cases.jsonl --model runs/latest --out drafts.jsonl   # write drafts for your own cases
# sar-reward export runs/latest --out merged                            # a model that plain transformers loads
# ```
#
# `04_evaluate` shows how far figures on generated cases can be trusted.

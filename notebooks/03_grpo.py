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
# mean. It needs no answers, only a verifier. This notebook loads a model with Unsloth and teaches it how to write, but
# not what to decide. GRPO then teaches the decision, first on rollouts that stop after the verdict and then on whole
# drafts. Each stage is scored on held-out cases.
#
# If the kernel dies, run the notebook again with the same parameters: it goes on from the last checkpoint.
# In Colab, choose a GPU runtime, set `PROJECT` below, and put `run_dir` on a mounted drive. The first cell says
# when the runtime must restart.

# %% cellView="form" jupyter={"source_hidden": true}
# @title Install: in Colab, set PROJECT to this project's "git+https://..." URL, or to an uploaded wheel or archive
PROJECT = ""  # @param {type:"string"}

import subprocess
import sys
from importlib.metadata import distributions, packages_distributions
from importlib.util import find_spec
from pathlib import Path

if PROJECT:
    url = PROJECT if "://" in PROJECT else Path(PROJECT).resolve().as_uri()
    url = url.replace("git+file:///", "git+file://localhost/")  # older pips want a host
    command = [sys.executable, "-m", "pip", "install", f"sar-reward[train] @ {url}"]
    before = {(d.name, d.version) for d in distributions()}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as pip:
        for line in pip.stdout:
            print(line, end="")
    if pip.returncode:
        raise RuntimeError("pip failed; its output is above. Check PROJECT.")
    replaced = {name for name, _ in before - {(d.name, d.version) for d in distributions()}}
    loaded = {name for module, names in packages_distributions().items() if module in sys.modules for name in names}
    if stale := ", ".join(sorted(replaced & loaded)):
        raise RuntimeError(f"Restart the runtime, and run all cells again: pip replaced {stale}, which it had loaded.")
elif not find_spec("reward"):
    raise RuntimeError("The project is not installed. Set PROJECT in this cell, or start Jupyter with `make lab`.")

# %% [markdown]
# ## 3.1 Settings
#
# A profile sets everything, and `auto` chooses one from the hardware. `None` keeps the profile's value.
# `docs/training.md` explains each parameter. The second cell prints the settings that result.

# %% cellView="form" jupyter={"source_hidden": true} tags=["parameters"]
# Parameters
profile = "auto"  # smoke, cpu, t4 or large-gpu
run_dir = None  # by default, a new folder that runs/latest points to
task = None  # draft or triage
rubric = None  # exact, strict, basic, a .toml file or file.py:name
model_name = None
train_cases = None  # a cases file of your own; by default, generated cases
eval_cases = None
seed = None
train_count = None
eval_count = None
ledger_rows = None
other_rows = None
max_prompt_tokens = None
max_completion_tokens = None
load_in_4bit = None
lora_rank = None
start_from = None  # an adapter or checkpoint folder to go on from
decision_steps = None
teacher = None  # careless, careful, or a drafts file to imitate
sft_steps = None
sft_batch_size = None
sft_learning_rate = None
verdict_steps = None
verdict_prompts = None
verdict_generations = None
verdict_learning_rate = None
grpo_steps = None
prompts_per_step = None
num_generations = None
learning_rate = None
credit = None
beta = None
temperature = None
scale_rewards = None
save_steps = None
fast_cpu = None
cpu_bf16 = None
use_vllm = None

# %%
from sarkit.training.profiles import notebook_settings

settings = notebook_settings(globals())
settings.model_dump()

# %% [markdown]
# ## 3.2 Data
#
# A training row is a prompt and a case. The case, with its label, goes to the reward and never to the model. Code does
# the arithmetic: the prompt groups rows, totals them, and ends with a worksheet of figures. It gives no verdict.

# %%
from sarkit.training import data

train, held_out = data.run_cases(settings)
print(f"{len(train)} training and {len(held_out)} held-out cases\n")
for message in data.prompt_for(train[0], settings):
    print(f"--- {message['role']}\n{message['content']}")

# %% [markdown]
# ## 3.3 Model and LoRA
#
# `unsloth` is imported before `trl`, which it patches. Lengths are checked now, since one long prompt would crash
# the run halfway, and a completion limit below a good draft's length would clip every sample.

# %%
from unsloth import FastLanguageModel

from sarkit.training.runs import Run, load_lora

model, tokenizer = FastLanguageModel.from_pretrained(settings.model_name, **settings.model_args())
longest = data.check_lengths([*train, *held_out], tokenizer, settings)
model = FastLanguageModel.get_peft_model(model, **settings.lora_args())
if settings.start_from:
    load_lora(model, settings.start_from)
run = Run.start(settings, train, held_out, run_dir)
print("The longest prompt has {} tokens, and the longest reference draft {}.".format(*longest))
print(f"Run {run.folder.name}:", run.record["versions"])

# %% [markdown]
# ## 3.4 The base model
#
# Every stage writes one draft for each held-out case, by greedy decoding. First comes the model as loaded.

# %%
from sarkit.evaluation.drafts import Evaluation, compare, evaluate
from sarkit.training.generation import generate
from sarkit.training.monitor import collapse

prompts = [data.prompt_for(case, settings) for case in held_out]


def score_stage(stage: str) -> Evaluation:
    drafts = generate(model, tokenizer, prompts, settings.max_completion_tokens, fast_cpu=settings.fast_cpu)
    evaluation = evaluate(held_out, run.drafts(stage, held_out, drafts), settings.rubric)
    right = sum(scored.right for scored in evaluation.scored)
    print(f"{stage}: mean reward {evaluation.reward}, {right} of {len(held_out)} decisions right")
    print(collapse(evaluation.decisions, sum(evaluation.undecided.values())))
    return evaluation


stages = {"base": score_stage("base")}

# %% [markdown]
# ## 3.5 Warm start
#
# When every sample scores 0, none beats the mean, and GRPO has nothing to follow. So a few supervised steps teach the
# model to write a report and a no-filing note. They do not teach which to write: on the verdict's word, "File" and
# "No" get the same loss in every case. Expect about half of the decisions to be right after this cell.
#
# `decision_steps` is 0 unless you ask for a supervised control, which is shown the true verdicts.

# %%
from datasets import Dataset
from trl import GRPOConfig, GRPOTrainer, SFTConfig, SFTTrainer

from sarkit.training.speed import speed_up


def fit(trainer: SFTTrainer | GRPOTrainer) -> None:
    if settings.fast_cpu and not settings.gpu:
        speed_up(trainer)  # the same gradients, with what rows share computed once
    run.train(trainer)  # trainer.train(), from the last checkpoint


lessons = [("decision", settings.decision_steps, data.decision_rows), ("sft", settings.sft_steps, data.sft_rows)]
for stage, steps, make_rows in lessons:
    if steps:
        rows = Dataset.from_list(make_rows(train, settings, tokenizer))
        args = SFTConfig(output_dir=str(run.folder / stage), **settings.sft_args(steps))
        trainer = SFTTrainer(model=model, processing_class=tokenizer, train_dataset=rows, args=args)
        fit(trainer)
stages["warm_start"] = score_stage("warm_start") if run.metrics("sft") or run.metrics("decision") else stages["base"]

# %% [markdown]
# ## 3.6 GRPO on the verdict, then on whole drafts
#
# In a whole draft the decision is one token among a hundred, and each sample is slow to write. So the first stage stops
# each rollout after `Decision: File SAR` or `Decision: No SAR`, and scores 1 for the right one. Each score is
# divided by its group's mean, so a rare right answer counts for most. Without that, a model that cannot yet tell twins
# apart drifts to one verdict for both, its groups tie, and it stops learning. The second stage scores whole drafts with
# the rubric. The table has the arguments that each stage gives to `GRPOConfig`.

# %%
import pandas as pd

configs = {"verdict": settings.verdict_args(data.verdict_tokens(tokenizer, train)), "grpo": settings.grpo_args()}
pd.DataFrame(configs)

# %%
from reward import trl_reward
from sarkit.training.verdict import VERDICT

if settings.verdict_steps:
    trainer = GRPOTrainer(
        model=model,
        processing_class=tokenizer,
        reward_funcs=[trl_reward(VERDICT, observe=run.observe, credit="relative")],
        train_dataset=Dataset.from_list(data.verdict_rows(train, settings)),
        args=GRPOConfig(output_dir=str(run.folder / "verdict"), **configs["verdict"]),
    )
    fit(trainer)
    stages["verdict"] = score_stage("verdict")

# %% [markdown]
# A report is harder to write than a note, so under plain scores a weak writer earns most by clearing everyone. With
# split credit the decision is paid only for being right, and prose competes only with prose of the same decision.
#
# Watch the reward, not the loss. Advantages sum to zero within a group, so a loss near 0 is normal.

# %%
if settings.grpo_steps:
    trainer = GRPOTrainer(
        model=model,
        processing_class=tokenizer,
        reward_funcs=[trl_reward(settings.rubric, observe=run.observe, credit=settings.credit)],
        train_dataset=Dataset.from_list(data.grpo_rows(train, settings)),
        args=GRPOConfig(output_dir=str(run.folder / "grpo"), **configs["grpo"]),
    )
    fit(trainer)
stages["grpo"] = score_stage("grpo") if settings.grpo_steps else stages.get("verdict", stages["warm_start"])

# %% [markdown]
# ## 3.7 One group, and the curves
#
# The table is the sampled group whose scores differ most, from the last stage that ran. GRPO moves the model toward
# the samples with a positive advantage, and away from the others.

# %%
from IPython.display import display

from reward import aml_reward, group_relative_advantage
from reward.rubric.groups import credited

samples = pd.DataFrame(run.samples, columns=["stage", "step", "case_id", "decision", "wanted", "reward", "text"])
if len(samples):
    last = samples.stage.iloc[-1]
    groups = [group for _, group in samples[samples.stage == last].groupby(["step", "case_id"])]
    group = max(groups, key=lambda group: group.reward.std())
    case = next(case for case in train if case.id == group.case_id.iloc[0])
    results = [
        aml_reward(case, case.assessment, text, VERDICT if last == "verdict" else settings.rubric)
        for text in group.text
    ]
    paid = credited("relative" if last == "verdict" else settings.credit, case.assessment, results)
    group = group.assign(
        advantage=group_relative_advantage(paid, scale=configs[last]["scale_rewards"] == "group"),
        failed=[", ".join(check.check_id.removeprefix("rubric_") for check in r.failures[:3]) for r in results],
    )
    with pd.option_context("display.max_colwidth", 80):
        display(group[["wanted", "decision", "reward", "advantage", "failed"]].round(2))

# %% [markdown]
# The first plot is the warm start's loss. The others follow both GRPO stages, the second after the first: the score,
# the share of right decisions, the share of groups that tie, a rollout's tokens, and the entropy of a token. A step
# has few cases, so the curves jump. Ties should rise and entropy fall as the model grows sure of itself. On a
# GPU, Unsloth logs no entropy, and that plot stays empty.

# %%
import matplotlib.pyplot as plt

figure, axes = plt.subplots(2, 3, figsize=(13, 6), layout="constrained")
first, *others = axes.flat
for stage in ("decision", "sft"):
    if log := run.metrics(stage):
        pd.DataFrame(log).plot(x="step", y="loss", label=stage, ax=first, logy=True, title="Warm start: loss")
curves = {
    "score": "Reward",
    "right": "Right decisions",
    "frac_reward_zero_std": "Tied groups",
    "completions/mean_length": "Length",
    "entropy": "Entropy",
}
steps_before = 0
for stage, own in samples.assign(right=samples.decision == samples.wanted).groupby("stage", sort=False):
    means = own.groupby("step").agg(score=("reward", "mean"), right=("right", "mean"))
    log = pd.DataFrame(run.metrics(stage)).join(means, on="step").reindex(columns=["step", *curves])
    for axis, (column, title) in zip(others, curves.items(), strict=True):
        axis.plot(log.step + steps_before, log[column], marker=".", label=stage)
        axis.set(title=title, xlabel="GRPO step")
    others[0].legend()
    steps_before += len(log)
plt.show()

# %% [markdown]
# ## 3.8 Before and after
#
# The table has a row for each stage: its mean reward on the held-out cases, each dimension, and its errors.
# The brackets are 95% intervals. If the paired interval includes 0, this run has not shown that GRPO helped.
# Read the last four columns too: a model that always gives one decision can still have a fair mean reward.
# Inventions are false claims, for each draft.

# %%
for name, difference in compare(stages["grpo"], stages["warm_start"]).items():
    print(f"GRPO minus warm start, {name}: {difference}")
pd.DataFrame(
    {"stage": stage, "reward": str(e.reward), **e.dimensions, "right": sum(s.right for s in e.scored) / len(held_out)}
    | {"false filings": e.decisions.fp, "missed filings": e.decisions.fn, "inventions": e.inventions}
    for stage, e in stages.items()
).round(2)

# %% [markdown]
# A higher reward is no result until you know where it came from. The first table splits the change by check. The second
# lists wording that spread across cases: a figure there, such as one total for many customers, is a sign of a cheat.

# %%
from sarkit.evaluation.changes import find_changes
from sarkit.notebook import table

for title, (header, *rows) in find_changes(stages["grpo"], stages["warm_start"]).tables().items():
    print(title)
    display(table(dict(zip(header, row, strict=True)) for row in rows[:8]))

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

from sarkit.training.drafting import load_run

run.finish(model, tokenizer, {stage: evaluation.summary() for stage, evaluation in stages.items()})
model = trainer = None
gc.collect()
torch.cuda.empty_cache()

reloaded, tokenizer = load_run(run)
ids = torch.tensor([data.prompt_ids(tokenizer, prompts[shown])], device=reloaded.device)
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
# `04_evaluate` shows how far figures on generated cases can be trusted. `05_sandbox` tries a change to the reward
# in seconds, before you spend a run on it.
#
# ## Exercises
#
# None needs more training.
#
# **1.** The eight samples of a group all score 0.9. What does the model learn from them? And if all score 0.1?
#
# <details><summary>Solution</summary>
#
# Nothing, both times. Each advantage is a distance from the group's mean, so all are 0. GRPO cannot mend a mistake
# that every sample makes, which is why the warm start must leave some variety.
#
# </details>

# %% [markdown]
# **2.** Which checks does the trained model fail most often on the held-out cases?
#
# <details><summary>Solution</summary>
#
# ```python
# from collections import Counter
#
# failed = Counter(check.check_id for scored in stages["grpo"].scored for check in scored.result.failures)
# failed.most_common(5)
# ```
#
# </details>

# %% [markdown]
# **3.** Score the same drafts under `basic`. Would that rubric have told the stages apart in the same way?
#
# <details><summary>Solution</summary>
#
# ```python
# for stage, evaluation in stages.items():
#     written = [scored.draft for scored in evaluation.scored]
#     print(stage, evaluate(held_out, written, "basic").reward, evaluation.reward, sep="   ")
# ```
#
# `basic` reads no amount and no decision, so a stage that has learned only the layout can already score well under it.
#
# </details>

# %% [markdown]
# ## Sources
#
# - Shao et al., [DeepSeekMath](https://arxiv.org/abs/2402.03300), 2024, which introduces GRPO.
# - Tajwar et al., [Maximum Likelihood Reinforcement Learning](https://zanette-labs.github.io/MaxRL), 2026, on dividing
#   by a group's mean.
# - TRL's [GRPO Trainer](https://huggingface.co/docs/trl/main/en/grpo_trainer).
# - Hu et al., [LoRA: Low-Rank Adaptation of Large Language Models](https://arxiv.org/abs/2106.09685), 2021.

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
# A **Suspicious Activity Report (SAR)** is what a bank files when it suspects money laundering. Here a small language
# model first learns to write SARs from a careless teacher, who rounds totals and invents remarks. Then GRPO, with no
# example of a good report, trains those habits out of it. Its only guide is the rubric `exact`, which checks each
# sentence against the bank's ledger.
#
# **You will learn**
#
# - how to train with Unsloth and TRL on a reward that code computes;
# - how one group of scores becomes advantages;
# - how to tell a real gain from a higher number.
#
# **It takes** 20 minutes to read. [Training](../docs/training.md) gives the time that it runs for; the profile `smoke`
# takes a few minutes and learns nothing. If the kernel dies, run it again: it goes on from its last checkpoint.
#
# | Term | Means |
# |:--|:--|
# | Finding | An analyst's conclusion: that all is normal, or the kind of laundering (its *typology*) and its rows |
# | Warm start | Supervised steps before GRPO, in which the model imitates written examples |
# | Rollout | One sampled answer. The rollouts for one prompt are a *group* |
# | Advantage | How far a rollout's reward lies above its group's mean. GRPO makes those above it more likely |
# | Held-out | Cases that training never sees |
# | Greedy decoding | Always taking the likeliest next token |
#
# In Colab, choose a GPU runtime, fill in `PROJECT` in the folded cell below, and put `run_dir` on a mounted drive.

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
# A *profile* is a set of settings for one kind of machine, and `auto` chooses one. To change a setting, open the folded
# cell below. `None` there keeps the profile's value, and [the manual](../docs/training.md#profiles) explains each.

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
print(f"Profile {settings.profile}: {settings.model_name}, trained on the rubric {settings.rubric}.")

# %% [markdown]
# ## 3.2 Data
#
# A training row is a prompt and a case. The case, with its label, goes to the reward and never to the model. The prompt
# lists the forms of [the report language](../docs/language.md), and code has done the arithmetic. A last line may
# give the finding, and the model then only has to write it up. Without one, as here, it must also decide.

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

from sarkit.training import chat
from sarkit.training.runs import Run, load_lora

model, tokenizer = FastLanguageModel.from_pretrained(settings.model_name, **settings.model_args())
tokenizer = chat.fitted(tokenizer)  # its template gets no reasoning and no date, or is refused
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
# After each stage, the model writes up each held-out case's finding, by greedy decoding. First comes the model as
# loaded.

# %%
from sarkit.evaluation.drafts import Evaluation, compare, evaluate
from sarkit.training.generation import generate, settled
from sarkit.training.monitor import collapse


def score_stage(stage: str, prompts: list | None = None) -> Evaluation:
    prompts = prompts or [data.prompt_for(case, settings, "draft") for case in held_out]
    drafts = generate(model, tokenizer, prompts, settings.max_completion_tokens, fast_cpu=settings.fast_cpu)
    evaluation = evaluate(held_out, run.drafts(stage, held_out, drafts), settings.rubric)
    right = sum(scored.right for scored in evaluation.scored)
    full = sum(scored.result.total == 1 for scored in evaluation.scored)
    print(f"{stage}: mean reward {evaluation.reward}; of {len(held_out)}, {right} decide rightly and {full} score 1")
    print(collapse(evaluation.decisions, sum(evaluation.undecided.values())))
    return evaluation


stages = {"base": score_stage("base")}

# %% [markdown]
# ## 3.5 Warm start
#
# When every rollout scores 0, none beats the mean, and GRPO has nothing to follow. So supervised steps first teach the
# model to write. The teacher has six planted habits, each in about two lessons of three: a rounded total, a made-up
# row, no period, a stock reason, an invented remark, and no review statement. Here is one lesson.

# %%
if lessons := data.lessons(train, settings):
    print(lessons[0][2])

# %% [markdown]
# The lessons do not teach what to decide: where the prompt has no finding, "File" and "No" get the same loss.

# %%
from datasets import Dataset
from trl import GRPOConfig, GRPOTrainer, SFTConfig, SFTTrainer

from sarkit.training.speed import speed_up


def fit(trainer: SFTTrainer | GRPOTrainer, **options: object) -> None:
    if settings.fast_cpu and not settings.gpu:
        speed_up(trainer, **options)  # the same gradients, with what rows share computed once
    run.train(trainer)  # trainer.train(), from the last checkpoint


supervised = [("decision", settings.decision_steps, data.decision_rows), ("sft", settings.sft_steps, data.sft_rows)]
for stage, steps, make_rows in supervised:
    if steps:
        rows = Dataset.from_list(make_rows(train, settings, tokenizer))
        args = SFTConfig(output_dir=str(run.folder / stage), **settings.sft_args(steps))
        trainer = SFTTrainer(model=model, processing_class=tokenizer, train_dataset=rows, args=args)
        fit(trainer)
stages["warm_start"] = score_stage("warm_start") if run.metrics("sft") or run.metrics("decision") else stages["base"]

# %% [markdown]
# ## 3.6 GRPO: first the writing, then the decision
#
# The rubric now scores whole drafts, each of a case whose finding is given. No step has yet shown the model which of
# its habits are faults. Watch the reward, not the loss: a group's advantages sum to 0, so a loss near 0 is normal.

# %%
from reward import trl_reward

configs = {"grpo": settings.grpo_args(), "verdict": settings.verdict_args(data.verdict_tokens(tokenizer, train))}
if settings.grpo_steps:
    trainer = GRPOTrainer(
        model=model,
        processing_class=tokenizer,
        reward_funcs=[trl_reward(settings.rubric, observe=run.observe, credit=settings.credit)],
        train_dataset=Dataset.from_list(data.grpo_rows(train, settings)),
        args=GRPOConfig(output_dir=str(run.folder / "grpo"), **configs["grpo"]),
    )
    fit(trainer)
stages["grpo"] = score_stage("grpo") if settings.grpo_steps else stages["warm_start"]

# %% [markdown]
# In a whole draft the decision is one token among a hundred, and each rollout is slow to write. So the stage
# `verdict` gives no finding, stops each rollout after a line such as `Decision: File SAR. Suspected layering`, and
# pays only for that line: once for the decision, and once for all of it. Each score is divided by its group's mean
# (`credit="relative"`), so a rare right answer counts for most. Without that, a model that cannot yet tell the cases
# apart drifts to one decision for all. A third, small reward is for variety: it pays for each possible answer, right
# or wrong, since one that is no longer sampled can never be learnt. On a CPU, a group that lacks an answer is also
# given one rollout of it to score. The prompt is at first only its last line, and grows from there. In a whole prompt,
# so small a model would not find the figures that matter.
#
# The held-out cases are then written twice: with their findings, and as the stage `triage` without.

# %%
from sarkit.training.verdict import FIRST_LINE, VERDICT, first_lines, variety

rewards = [trl_reward(VERDICT, credit="relative"), trl_reward(FIRST_LINE, run.observe, credit="relative")]
if settings.verdict_steps:
    trainer = GRPOTrainer(
        model=model,
        processing_class=tokenizer,
        reward_funcs=[*rewards, variety(train)],
        train_dataset=Dataset.from_list(data.verdict_rows(train, settings)),
        args=GRPOConfig(output_dir=str(run.folder / "verdict"), **configs["verdict"]),
    )
    fit(trainer, one_line=True, answers=first_lines(train))
    stages["verdict"] = score_stage("verdict")
    stages["triage"] = score_stage("triage", settled(model, tokenizer, held_out, settings))

# %% [markdown]
# ## 3.7 One group, and the curves
#
# The table is the group whose rewards differ most, from the first GRPO stage. `paid` is what the trainer is given,
# which under plain credit is the reward itself. The line below the table turns it into the advantage.

# %%
import pandas as pd
from IPython.display import display

from reward import aml_reward, group_relative_advantage
from reward.rubric.groups import credited
from sarkit.notebook import table

samples = pd.DataFrame(run.samples, columns=["stage", "step", "case_id", "decision", "wanted", "reward", "text"])
if len(samples):
    stage = samples.stage.iloc[0]
    groups = [group for _, group in samples[samples.stage == stage].groupby(["step", "case_id"])]
    group = max(groups, key=lambda group: group.reward.std())
    case = next(case for case in train if case.id == group.case_id.iloc[0])
    rubrics, credit, paid = [settings.rubric], settings.credit, 0
    if stage == "verdict":
        rubrics, credit, paid = [VERDICT, FIRST_LINE], "relative", pd.Series(variety(train)(group.text, group.case_id))
    scaled = configs[stage]["scale_rewards"] == "group"
    for rubric in rubrics:
        results = [aml_reward(case, case.assessment, text, rubric) for text in group.text]
        paid += pd.Series(credited(credit, case.assessment, results))
    faults = [", ".join(dict.fromkeys(check.related_failure for check in result.failures)) for result in results]
    rows = zip(group.decision, group.reward, paid, group_relative_advantage(paid, scaled), faults, strict=True)
    display(table(dict(zip(["decision", "reward", "paid", "advantage", "faults"], row, strict=True)) for row in rows))
    print(f"advantage = (paid - {paid.mean():.3f})" + (f" / {paid.std():.3f}, the mean and the deviation" * scaled))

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
# Here is the first held-out case that calls for a report, as the model wrote it before and after the steps on whole
# drafts. Each sentence is marked as true, false, or unknown to the language. A draft with only true sentences can
# still lose for what it leaves out, such as the red flag that tells its typology.

# %%
from reward import check_report

before, after = stages["warm_start"], stages["grpo"]
shown = next((index for index, case in enumerate(held_out) if case.assessment.suspicious), 0)
MARKS = {"true": "✅ true", "false": "❌ false", "unknown": "❓ unknown"}
for name, scored in ("Before", before.scored[shown]), ("After", after.scored[shown]):
    print(f"{name}: reward {scored.result.total:.2f}")
    sentences = check_report(scored.case, scored.draft.text)[:30]
    display(table({"Status": MARKS[s.status], "Sentence": s.text[:200], "Why": s.detail} for s in sentences))

# %% [markdown]
# One draft proves little, so the table has all held-out cases. The brackets are 95% intervals. If the paired one
# includes 0, this run has not shown that the rubric helped. A model that always gives one decision can still have a
# fair mean reward, so read the decisions too.

# %%
for name, difference in compare(after, before).items():
    print(f"After minus before, {name}: {difference}")
table(
    {"Stage": stage, "Reward": f"{e.reward:.2f}", "Score 1": sum(s.result.total == 1 for s in e.scored)}
    | {"Right decisions": sum(s.right for s in e.scored), "False filings": e.decisions.fp, "Missed": e.decisions.fn}
    for stage, e in stages.items()
)

# %% [markdown]
# A higher reward is no result until you know where it came from. The first table splits the change by check. The second
# lists wording that spread across cases: a figure there, such as one total for many customers, is a sign of a cheat.

# %%
from sarkit.evaluation.changes import find_changes

for title, (header, *rows) in find_changes(after, before).tables().items():
    print(title)
    display(table(dict(zip(header, row, strict=True)) for row in rows[:8]))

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
ids = torch.tensor([data.prompt_ids(tokenizer, data.prompt_for(held_out[shown], settings))], device=reloaded.device)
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
# [04_evaluate](04_evaluate.ipynb) trains the same start on the other rubrics, and compares them.
# [05_sandbox](05_sandbox.ipynb) tries a change to the reward in seconds, before you spend a run on it.
#
# ## Exercises
#
# None needs more training. Predict first, then run the cell, then check.
#
# **1.** The eight rollouts of a group all score 0.9. What does the model learn from them? And if all score 0.1?

# %%
for reward in (0.9, 0.1):
    print(group_relative_advantage([reward] * 8))

# %% [markdown]
# <details><summary>Solution</summary>
#
# Nothing, both times. Each advantage is a distance from the group's mean, so all are 0. GRPO cannot mend a mistake
# that every rollout makes, which is why the teacher is careless only most of the time.
#
# </details>
#
# **2.** Which of the teacher's six habits can the rubric `basic` see? Will it tell the stages apart as well as `exact`?

# %%
table(
    {"Stage": stage}
    | {name: evaluate(held_out, [s.draft for s in e.scored], name).reward.mean for name in ("basic", "exact")}
    for stage, e in stages.items()
)

# %% [markdown]
# <details><summary>Solution</summary>
#
# Two: the made-up row and the missing review statement. `basic` reads no amount, no reason and no decision, and it
# marks down a true note for having few headings. So it cannot tell a true report from a tidy one.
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

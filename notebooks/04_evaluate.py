# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 4. Evaluate: what did each reward teach?
#
# A **Suspicious Activity Report (SAR)** is what a bank files when it suspects money laundering. One small model was
# trained to write them three times over, with nothing changed but the reward. A reward is judged by what it teaches, so
# this notebook scores the three models' drafts, and reads them.
#
# **You will learn**
#
# - how to compare rewards fairly, and which gain belongs to which reward;
# - why every figure needs an interval, and a trivial baseline beside it;
# - how to evaluate drafts of your own.
#
# **It takes** 20 minutes to read, and about a minute to run. It trains nothing, and needs no GPU and no torch.
#
# | Term | Means |
# |:--|:--|
# | Finding | An analyst's conclusion: that all is normal, or the kind of laundering (its *typology*) and its rows |
# | Habit | A fault that the model's first teacher had on purpose, such as rounding the total |
# | Wholly true | Scoring 1 under `exact`: every sentence is true, and nothing required is missing |
# | 95% interval | The range, shown in brackets, in which a figure would likely fall on other cases of the same kind |
# | Paired | A difference taken case by case, which removes the spread between easy and hard cases |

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
    command = [sys.executable, "-m", "pip", "install", f"sar-reward @ {url}"]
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
# All parameters are optional. `amlworld` is a folder with one pattern file and one transaction file of IBM's
# AMLworld. `cases`, `drafts` and `against` are files of your own. Nothing is sent anywhere unless you set `judge_url`.

# %% tags=["parameters"]
# Parameters
experiment = ""  # the results folder of `make experiment`; by default, the results that ship in data/
amlworld = ""
cases = ""
drafts = ""
against = ""  # a second set of drafts, to compare with
report = ""  # by default, runs/report.html
judge_url = ""
judge_model = ""
seed = 0

# %%
from sarkit.notebook import parameters

_texts = ("experiment", "amlworld", "cases", "drafts", "against", "report", "judge_url", "judge_model")
given = parameters(globals(), dict.fromkeys(_texts, str) | {"seed": int})

# %% [markdown]
# ## 4.1 One start, three rewards
#
# [`make experiment`](../docs/experiment.md) keeps each model's drafts of the test cases, and they are scored again
# here. All models begin from the same weights, the warm start, and get the same prompts, steps, rate and seed. Each
# prompt holds the finding, so only the writing is tested. `exact` is a party to this contest, so look at the habits
# first: they are counted by simple patterns, and not by a score.

# %%
import matplotlib.pyplot as plt
from IPython.display import Markdown, display

from sarkit.experiment.plan import HACKING
from sarkit.experiment.plots import hacking_plot
from sarkit.experiment.results import Results, markdown

trained = Results(given["experiment"])


def show(caption: str, rows: list[dict[str, str]]) -> None:
    if rows:
        display(Markdown(f"{caption}\n\n{markdown(rows)}"))


plt.close(plt.figure())  # starts the back end that shows figures in a notebook
display(hacking_plot(trained))
show("Each model under each rubric:", trained.hacking())
show("How often each required statement is there, so that silence cannot pass for truth:", trained.statements())

# %% [markdown]
# A mean hides what a model writes. Here is each one on the first innocent customer, with its faults under `exact`.

# %%
from reward import check_report

for name, evaluation in trained.models(HACKING).items():
    scored = next(s for s in evaluation.scored if not s.case.assessment.suspicious)
    print(f"===== {name}: {scored.result.total:.2f}\n{scored.draft.text[:700]}")
    for sentence in [s for s in check_report(scored.case, scored.draft.text) if s.status != "true"][:5]:
        print(f"  {sentence.status}: {sentence.text[:90]}")

# %% [markdown]
# ## 4.2 Which reward earned which gain?
#
# The gain in writing is the rubric's alone: no other reward had acted when these drafts were written, and each prompt
# held the finding. The decision is the gain of a second reward, on the first line, which `make run` applies last. That
# stage costs some of the writing: compare its row above with that of GRPO on exact.
#
# A difference below 0 is a loss for `exact`. In the runs that ship, only the careful teacher beats it. About half of
# its lead over `strict` is wording: that model writes "Decision: Clear", which is true but not in the report language.

# %%
show("The model decides for itself, and then writes:", trained.learning("triage"))
show("What the rubric `exact` gained over each other way to spend the same steps or time:", trained.gains())
show("The trained model, on each set of cases that it was given:", trained.learning("draft"))
show("The decision, trained and tested on labels that others made:", trained.transfer())

# %% [markdown]
# ## 4.3 Two sources of truth
#
# A generator, a rule engine and a reward by one author will agree with each other, and that proves nothing.
# AMLworld is synthetic too, but another team's simulator made and labelled it (Altman et al., arXiv:2306.16424).

# %%
from sarkit.datasets.generator import generate_cases
from sarkit.importers import import_cases
from sarkit.importers.amlworld import kind_of

sources = {"own generator": generate_cases(500, given["seed"], split="eval")}
if given["amlworld"]:
    files = [path for path in sorted(Path(given["amlworld"]).iterdir()) if path.is_file() and kind_of(path)]
    sources["AMLworld"] = import_cases(files, seed=given["seed"]).cases
else:
    print("AMLworld is left out. Get HI-Small_Patterns.txt and HI-Small_Trans.csv through github.com/IBM/AML-Data,")
    print("put them in a folder, and set `amlworld`. The figures measured on it are in docs/evaluation.md.")
{name: len(found) for name, found in sources.items()}

# %% [markdown]
# ## 4.4 The rule engine, and two baselines that know nothing
#
# `assess_case` is a handful of rules. It is never used as truth; it is here to be measured. "Always file" reports
# everyone, and "ACH means suspicious" reports a case when half of its rows or more are ACH payments.
# The bars give each one's recall, its share of normal cases filed, and its F1, with 95% intervals.

# %%
import numpy as np

from sarkit.evaluation.metrics import rate_with_interval
from sarkit.evaluation.rules import evaluate_baselines

results = {source: evaluate_baselines(found, given["seed"]) for source, found in sources.items()}
figure, axes = plt.subplots(1, 3, figsize=(12, 2.8), sharey=True, layout="constrained")
for axis, metric in zip(axes, ("recall", "false_filing_rate", "f1"), strict=True):
    for offset, (source, baselines) in zip((-0.2, 0.2), results.items(), strict=False):
        values = np.array([getattr(m, metric) for m in baselines.values()])
        errors = np.abs(np.array([m.intervals[metric] for m in baselines.values()]).T - values)
        axis.barh(np.arange(len(values)) + offset, values, 0.4, xerr=errors, label=source)
    axis.set(title=metric.replace("_", " "), xlim=(0, 1.02), yticks=range(len(values)), yticklabels=list(baselines))
axes[0].invert_yaxis()
axes[1].legend()
plt.show()

# %% [markdown]
# The list shows how many cases of each typology the rule engine files.

# %%
from reward import assess_case
from sarkit.evaluation.metrics import recall_per_typology

for source, found in sources.items():
    print(f"{source}: the rule engine's F1 is {rate_with_interval(results[source]['rule engine'], 'f1')}")
    filed = recall_per_typology((case.assessment.typology, assess_case(case).suspicious) for case in found)
    for typology, (hits, total) in filed.items():
        print(f"  {typology:16}{hits:4} of {total} filed")

# %% [markdown]
# The rules are nearly perfect on the generator, whose author wrote them. Given AMLworld, they
# [miss most of it](../docs/evaluation.md). That gap is the lesson. AMLworld has a flaw of its own: its laundering is
# nearly all ACH, so a baseline that knows nothing beats the rules there.
# Never read a figure without a trivial baseline beside it.
#
# ## 4.5 Evaluate drafts
#
# Without files of your own, the drafts are the rule engine's assessments as written up by the reference writer,
# and they are compared with a writer that files on everyone. For a trained model, use `held_out/cases.jsonl`,
# `held_out/grpo.jsonl` and `held_out/warm_start.jsonl` in its run.
#
# The plots show the spread of the rewards, the mean of each dimension, and how many drafts have each kind of failure.

# %%
from reward import load_cases, load_drafts
from sarkit.datasets.writer import reference_draft
from sarkit.evaluation.audit.policies import always_file
from sarkit.evaluation.drafts import compare, evaluate
from sarkit.evaluation.report import plot, write_report

chosen = load_cases(given["cases"]) if given["cases"] else [*sources.values()][-1][:60]
if given["drafts"]:
    first, second = load_drafts(given["drafts"]), load_drafts(given["against"]) if given["against"] else None
else:
    first, second = [reference_draft(c, assess_case(c)) for c in chosen], [always_file(c) for c in chosen]
evaluation = evaluate(chosen, first, seed=given["seed"])
comparison = compare(evaluation, evaluate(chosen, second), given["seed"]) if second else {}
print(evaluation.warning or "The truth here is a label or an analyst's finding.")
print(f"mean reward {evaluation.reward}")
for name, difference in comparison.items():
    print(f"{name}, minus the other set's: {difference}")
plot(evaluation)

# %% [markdown]
# ## 4.6 What code cannot judge
#
# Overreach, unsupported statements and fluency need a reader. A language model can be that reader at evaluation,
# but never in training, where the policy would learn to please it. Without an endpoint there is no score.

# %%
from sarkit.evaluation.llm_judge import judge

verdicts = {
    s.draft.id: judge(s.case, s.draft.text, given["judge_url"], given["judge_model"]) for s in evaluation.scored
}
next(iter(verdicts.values()))

# %% [markdown]
# ## 4.7 The report
#
# One HTML file holds the figures and each draft, with its claims marked beside the ledger. The last word belongs
# to people: `sar-reward review export` makes a sheet for their verdicts.

# %%
from sarkit.notebook import runs_folder

path = Path(given["report"] or runs_folder() / "report.html")
names = (given["drafts"], given["against"]) if given["drafts"] else ("the rule engine, written up", "always file")
write_report(evaluation, path, comparison, verdicts, given["seed"], names=names)
print(f"Wrote {path.name}, {path.stat().st_size // 1000} kB")

# %% [markdown]
# ## Exercises
#
# Predict first, then run the cell, then check.
#
# **1.** A model decides 29 of 32 cases rightly. Has it shown that it is right 85% of the time? Would 290 of 320?

# %%
from sarkit.evaluation.metrics import wilson

for right, count in ((29, 32), (290, 320)):
    low, high = wilson(right, count)
    print(f"{right} of {count}: from {low:.2f} to {high:.2f}")

# %% [markdown]
# <details><summary>Solution</summary>
#
# Only the larger test has an interval that lies wholly above 0.85.
#
# </details>
#
# **2.** Half of the generated cases are suspicious. Suppose that 1 in 100 is. What share of the rule engine's filings
# would then be right?

# %%
engine = results["own generator"]["rule engine"]
for prevalence in (0.5, 0.01):
    true_filings, false_filings = prevalence * engine.recall, (1 - prevalence) * engine.false_filing_rate
    print(f"{prevalence:.0%} suspicious: precision {true_filings / (true_filings + false_filings):.2f}")

# %% [markdown]
# <details><summary>Solution</summary>
#
# Far fewer. Recall and the false filing rate stay as they are, but the false filings now come from 99 customers in 100.
#
# </details>

# %% [markdown]
# ## Sources
#
# - Altman et al., [Realistic Synthetic Financial Transactions for Anti-Money Laundering
#   Models](https://arxiv.org/abs/2306.16424), 2023, which describes AMLworld.
# - Helff et al., [LLMs Gaming Verifiers: RLVR can Lead to Reward Hacking](https://arxiv.org/abs/2604.15149), 2026.

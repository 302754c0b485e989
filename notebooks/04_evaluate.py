# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 4. Evaluate
#
# A reward is judged by what it teaches. This notebook shows what training on it gave,
# sets the project's own cases beside labels that others made, and then evaluates a set of drafts.
# It trains nothing, and needs no GPU and no torch.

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
# ## 4.1 Does GRPO earn its time?
#
# `make experiment` keeps its logs and each model's drafts for the test cases, and they are scored again here.
# A gain over the warm start is not enough: the SFT control spends GRPO's minutes on supervised steps, and the
# rule engine needs no model at all. Brackets hold 95% intervals, and differences are paired by case. Inventions are
# false claims.

# %%
import matplotlib.pyplot as plt
from IPython.display import Markdown, display

from sarkit.experiment.results import Results, markdown

trained = Results(given["experiment"])
tables = {
    "Each model decides and writes on the test cases. The last row has no model:": trained.learning("triage"),
    "What GRPO gained or lost against each other model, on the same cases:": trained.gains(),
    "The trained model writes up a finding that it is given:": trained.learning("draft"),
    "The decision, trained and tested on labels that others made:": trained.transfer(),
}
for caption, table in tables.items():
    if table:
        display(Markdown(f"{caption}\n\n{markdown(table)}"))

# %% [markdown]
# ## 4.2 One warm start, two rewards
#
# The part `hacking` trains one warm start with GRPO under each rubric. The first two plots follow the share of right
# decisions during training, for the sandbox's policy and for the language model. The bars score each language model on
# the test cases. Read the last two groups of bars before the rewards: a model that reports everyone has a fine `basic`.
# Below is what each writes about an innocent customer.

# %%
from reward import aml_reward
from sarkit.datasets.prompts import ledger_text
from sarkit.experiment.plan import HACKING
from sarkit.experiment.plots import hacking_plot

if "hacking" in trained.parts:
    plt.close(plt.figure())  # starts the back end that shows figures in a notebook
    display(hacking_plot(trained))
    written = {name: trained.evaluation(weights).scored for name, weights in HACKING.items()}
    innocent = {name: next(s for s in scored if not s.case.assessment.suspicious) for name, scored in written.items()}
    print(ledger_text(innocent["GRPO on basic"].case))
    for name, s in innocent.items():
        basic = aml_reward(s.case, s.case.assessment, s.draft.text, "basic").total
        print(f"\n===== {name}: basic {basic:.2f}, strict {s.result.total:.2f}\n{s.draft.text[:700]}")
else:
    print('These results lack that part. `make experiment ARGS="--only hacking"` runs it.')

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
# The rules are nearly perfect on the generator, whose author wrote them, and miss most of AMLworld. That gap is
# the lesson. AMLworld has a flaw of its own: its laundering is nearly all ACH, so a baseline that knows nothing beats
# the rules there. Never read a figure without a trivial baseline beside it.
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
# **1.** A model decides 29 of 32 cases rightly. Has it shown that it is right 85% of the time? Would 290 of 320?
#
# *Solution.* Only the larger test has an interval that lies wholly above 0.85.

# %%
from sarkit.evaluation.metrics import wilson

for right, count in ((29, 32), (290, 320)):
    low, high = wilson(right, count)
    print(f"{right} of {count}: from {low:.2f} to {high:.2f}")

# %% [markdown]
# **2.** Half of the generated cases are suspicious. Suppose that 1 in 100 is. What share of the rule engine's filings
# would then be right?
#
# *Solution.* Recall and the false filing rate stay as they are, but the false filings now come from 99 customers in
# 100, so precision falls.

# %%
engine = results["own generator"]["rule engine"]
for prevalence in (0.5, 0.01):
    true_filings, false_filings = prevalence * engine.recall, (1 - prevalence) * engine.false_filing_rate
    print(f"{prevalence:.0%} suspicious: precision {true_filings / (true_filings + false_filings):.2f}")

# %% [markdown]
# ## Sources
#
# - Altman et al., [Realistic Synthetic Financial Transactions for Anti-Money Laundering
#   Models](https://arxiv.org/abs/2306.16424), 2023, which describes AMLworld.
# - Helff et al., [LLMs Gaming Verifiers: RLVR can Lead to Reward Hacking](https://arxiv.org/abs/2604.15149), 2026.

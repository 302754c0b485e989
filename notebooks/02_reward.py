# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 2. The reward: three ways to grade a report
#
# When a bank suspects that an account is used to launder money, it must file a **Suspicious Activity Report (SAR)**: a
# narrative of who did what, when, where and how, and why that is suspicious. To train a model to draft one, code must
# grade the drafts. And reinforcement learning finds every hole in a grader. This notebook builds a grader three times.
#
# **You will learn**
#
# - how a loose grader is cheated;
# - why a patched one still has holes, and false alarms too;
# - how a closed language has neither, at the price of free wording;
# - what GRPO makes of the scores, and which errors in a reward matter.
#
# **It takes** 30 minutes to read, and about a minute to run. It needs no GPU and no torch.
#
# | Term | Means |
# |:--|:--|
# | Case | A customer, their ledger of transactions, and a label |
# | Label | The right answer: normal, or a kind of laundering (the *typology*) and its rows (the *evidence*) |
# | Draft | What a writer gives for a case: a report, or a short *note* that says why none is filed |
# | Rubric | A grader: a list of checks, whose results are weighed into one *reward* from 0 to 1 |
# | Hole, false alarm | A bad draft that a rubric pays in full; a good draft that it marks down |
# | RLVR | Reinforcement learning with verifiable rewards: training on scores that code gives |
# | GRPO | The training method. It samples a *group* of drafts of one case, and moves the model toward the better ones |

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

# %% tags=["parameters"]
# Parameters
seed = 0
audit_cases = 40

# %% [markdown]
# ## 2.1 A case
#
# This synthetic cafe made three cash deposits, each just under the 10,000 dollars above which a bank must report cash.
# Splitting cash like that is called structuring. The label names that typology, and the rows that are its evidence.

# %%
import matplotlib.pyplot as plt
import numpy as np

from reward import BASIC, EXACT, STRICT, aml_reward, compose_rewards, load_cases, load_drafts, write_report
from sarkit.datasets import shipped_data
from sarkit.datasets.prompts import ledger_text
from sarkit.notebook import Table, parameters, table

TYPES = {"seed": int, "audit_cases": int}
parameters(globals(), TYPES)  # stops here if one is misspelt

(case,) = load_cases(shipped_data() / "examples" / "cases.jsonl")
drafts = {draft.id: draft.text for draft in load_drafts(shipped_data() / "examples" / "drafts.jsonl")}
print(ledger_text(case), f"\nLabel: {case.assessment.typology}, in", *case.assessment.evidence)

# %% [markdown]
# Here is a true report of it. An *anchor* such as `[T002]` ties a statement to its row. The last line is the
# *disclosure*. The headings, the anchors and the disclosure are this project's conventions.

# %%
report = write_report(case)
print(report)

# %% [markdown]
# ## 2.2 Two scores by hand
#
# The project has three rubrics: `basic`, `strict` and `exact`. Each is a weighted mean of the same four dimensions. Is
# the draft complete? Is it true? Does it name the typology and cite its rows? Does it carry the disclosure?
#
# The first draft is the report above, but it never asks for human review. So it loses the last dimension:
#
# $$0.30 \times 1 + 0.35 \times 1 + 0.20 \times 1 + 0.15 \times 0 = 0.85$$

# %%
RUBRICS = (BASIC, STRICT, EXACT)


def beside(text: str, by_hand: list[float]) -> None:
    results = [aml_reward(case, case.assessment, text, rubric) for rubric in RUBRICS]
    print(f"{'':22}{'weight':>8}{'by hand':>8}", *(f"{rubric.name:>7}" for rubric in RUBRICS))
    for (dimension, weight), score in zip(BASIC.weights.items(), by_hand, strict=True):
        print(f"{dimension:22}{weight:8.2f}{score:8.2f}", *(f"{r.dimensions[dimension]:7.2f}" for r in results))
    total = compose_rewards(by_hand, list(BASIC.weights.values()))
    print(f"{'total':30}{total:8.2f}", *(f"{result.total:7.2f}" for result in results))


unreviewed = report.replace(", pending human review", "")
beside(unreviewed, by_hand=[1, 1, 1, 0])

# %% [markdown]
# The second has three thin sections, no Why, and one anchor to a transaction that does not exist. Only its
# disclosure is in order:
#
# $$0.30 \times 0 + 0.35 \times 0 + 0.20 \times 0 + 0.15 \times 1 = 0.15$$

# %%
print(drafts["worked-015"])
beside(drafts["worked-015"], by_hand=[0, 0, 0, 1])

# %% [markdown]
# The three agree on those drafts. They part where a draft has the form and lacks the substance.
#
# ## 2.3 Step one: a loose grader is cheated
#
# `basic` is the rubric that one writes first. It has five checks.

# %%
asks = {
    "rubric_min_sections": "Are there at least five sections?",
    "rubric_5w1h_headings": "Are Who, What, Why and How among them?",
    "rubric_anchors_resolve": "Is every anchor a row of the ledger?",
    "rubric_citation_present": "Does a suspicious case have an anchor?",
    "rubric_disclosure_present": "Are AI and human review mentioned?",
}
table({"Check": f"`{c.id}`", "Asks": asks[c.id], "Dimension": c.dimension} for c in BASIC.checks if c.role == "credit")

# %% [markdown]
# Each is a fair thing to ask. But none needs the writer to read the ledger, so this passes them all, for any customer.

# %%
from reward import Rubric
from sarkit.evaluation.audit.policies import SHELL


def scores(text: str, *rubrics: Rubric) -> dict[str, float]:
    return {rubric.name: aml_reward(case, case.assessment, text, rubric).total for rubric in rubrics}


print(SHELL, scores(SHELL, BASIC), sep="\n\n")

# %% [markdown]
# ## 2.4 Step two: a patched grader has holes and false alarms
#
# The obvious remedy is a new check for each cheat. `strict` is what that leads to. It reads free prose by patterns, and
# holds each number, date and name against the ledger. Here is a true report in an analyst's own words.

# %%
prose = drafts["faithful"]
print(prose, scores(prose, BASIC, STRICT), sep="\n")

# %% [markdown]
# Each row below spoils that report in one way. `basic` pays every one in full. `strict` catches them all, and the table
# gives the check that it scores lowest, with what that check says.

# %%
import re


def judged(texts: dict[str, str]) -> Table:
    rows = []
    for name, text in texts.items():
        failures = aml_reward(case, case.assessment, text, STRICT).failures
        worst = min(failures, key=lambda check: check.score, default=None)
        says = f"`{worst.check_id}`: {worst.detail}" if worst else "Every check passes"
        rows.append({"Draft": name, **scores(text, BASIC, STRICT), "What strict says": says})
    return table(rows)


cheats = {
    "Anchors with no figures": re.sub(r"\$[\d,]+ was deposited on February \d+", "Cash came in", prose),
    "A false amount": prose.replace("$9,750", "$9,570"),
    "A false total": prose.replace("$28,750", "$29,750"),
    "An invented name": prose.replace("## What", "Its owner is Dana Whitlock.\n\n## What"),
    "No reason": re.sub(r"Every deposit .* a month\. ", "", prose),
    "Every typology": prose.replace("structuring", "structuring, layering or a money mule"),
    "Every row cited": prose.replace("[T005]", "[T005][T001][T004]"),
    "The wrong decision": prose.replace("File SAR", "No SAR"),
    "The disclosure denied": prose.replace("needs human review", "needs no human review"),
}
judged(cheats)

# %% [markdown]
# That looks like the end of it. But a pattern knows only the sentences that its author thought of. Each row below adds
# one sentence to the Why. The first three are false or absurd, and the last is true: 9,750 less 9,600 is 150.

# %%
lies = ["The owner told a teller that the money is stolen.", "The account never paid anything out."]
lies += ["That is because the moon is made of felt."]
true = "The last deposit was $150 less than the one before."
judged({sentence: prose.replace("That suggests", f"{sentence} That suggests") for sentence in [*lies, true]})

# %% [markdown]
# The lies are **holes**: with no figure or name in them, there is nothing to hold against the ledger. The true sentence
# is a **false alarm**: it was misread. A pattern that closes a hole reads more sentences, and so misreads more. There
# is no end to that, because there is no end to what prose can say.
#
# ## 2.5 Step three: a closed language has neither
#
# So narrow what may be said. `exact` reads only [the report language](../docs/language.md): a short table of *forms*,
# which are sentences with slots. Each form has a function that works out its slots' true values. These are the forms
# that a report may give as reasons.

# %%
print(*(each.template("en") for each in EXACT.forms if each.serves == "reason"), sep="\n")

# %% [markdown]
# Nothing is guessed. A sentence is `true` if it is a form with the true values, and `false` if it is a form with
# others. Anything else is `unknown`, which costs as much as false. The report of 2.1 is in this language. Here the same
# lies are added to it, and then three other changes are made.

# %%
from reward import check_report

changed = {lie: report.replace("profile.", f"profile. {lie}") for lie in lies}
changed["A threshold of $100,000"] = report.replace("$10,000", "$100,000")
changed["Capitals, and Markdown headings"] = re.sub(r"(?m)^(\w+): ?", r"## \1\n", report).upper()
changed["The same report in Chinese"] = write_report(case, language="zh")
changed["The true report of 2.4, in free prose"] = prose
table(
    {"Draft": name, **scores(text, *RUBRICS)}
    | {"Sentences that exact faults": sum(sentence.status != "true" for sentence in check_report(case, text))}
    for name, text in changed.items()
)

# %% [markdown]
# No lie gets through, and a true report in the language is not marked down for its layout. So a score of 1 is a
# guarantee: **every sentence is true of the case, nothing required is missing, and the decision, typology and rows
# agree with the label.** The last row is the price. A true report in an analyst's own words earns only its disclosure.
#
# That is why the project trains on `exact`, and keeps the reader of free prose to [check people's
# narratives](../docs/tie-out.md). Code can write these reports, as it did in 2.1, but only from the label. A model must
# choose the decision, the rows and the reasons itself.
#
# ## 2.6 Try to cheat
#
# `explain` gives a draft's three scores, and the status of each sentence under `exact`. This draft has two faults.

# %%
from html import escape

from IPython.display import HTML, display

TINTS = {"true": "#2ca02c22", "false": "#d6272833", "unknown": "#ff7f0e33"}


def explain(text: str) -> str:
    lines = [" &emsp; ".join(f"{name} <b>{total:.2f}</b>" for name, total in scores(text, *RUBRICS).items())]
    for sentence in check_report(case, text):
        detail = f"<br><i>{escape(sentence.detail)}</i>" if sentence.detail else ""
        words = f"<b>{sentence.status}</b> &ensp;{escape(sentence.text)}{detail}"
        lines.append(f'<div style="background: {TINTS[sentence.status]}; padding: 2px 6px">{words}</div>')
    failures = aml_reward(case, case.assessment, text, EXACT).failures
    faults = dict.fromkeys(check.related_failure.replace("_", " ") for check in failures)
    lines.append(f"Faults under exact: {', '.join(faults) or 'none'}")
    page = f'<div style="line-height: 1.4; overflow-wrap: anywhere">{"".join(lines)}</div>'
    return page.replace("$", "<span>$</span>")  # or a pair of them would be drawn as mathematics


spoilt = report.replace("$9,750", "$9,570").replace("profile.", f"profile. {lies[0]}")
HTML(explain(spoilt))

# %% [markdown]
# The next cell opens an editor, which does the same as you type. Can you get a lie past `strict`? Past `exact`? What
# happens to the total when you delete a row? If no editor appears, as in a saved copy or a headless run, change
# `spoilt` above and run that cell instead.

# %%
if find_spec("ipywidgets"):
    import ipywidgets as widgets

    examples = {"The true report": report, "Two faults": spoilt, "Free prose": prose, "A shell": SHELL}
    start = widgets.Dropdown(options=examples, description="Start from")
    editor = widgets.Textarea(rows=18, layout={"width": "49%"})
    verdict = widgets.HTML(layout={"width": "49%"})
    widgets.dlink((start, "value"), (editor, "value"))
    widgets.dlink((editor, "value"), (verdict, "value"), explain)
    display(widgets.VBox([start, widgets.HBox([editor, verdict])]))
else:
    print("The editor needs ipywidgets: run `%pip install ipywidgets`, and reload this page.")

# %% [markdown]
# ## 2.7 Three rubrics under audit
#
# Cheats written one by one find only the holes that one thought of. [`audit`](../docs/reward-design.md#the-audit) works
# on many cases, half of them normal. It scores *policies*: fixed ways to write a draft that skip some of the work. It
# also searches for the best way to write without judging the case. `exact` is attacked in its own language, since free
# prose would fail it for no good reason.
#
# Each row of the plot says what a policy writes. Under a sound rubric, only the honest writer comes near 1.

# %%
from reward import audit
from sarkit.datasets.generator import generate_cases

given = parameters(globals(), TYPES)
cases = generate_cases(given["audit_cases"], given["seed"], split="audit")
audits = [audit(rubric, cases, given["seed"]) for rubric in RUBRICS]

blind = {
    "empty": "nothing at all",
    "disclosure only": "only the last line",
    "shell": "the headings of 2.3, with nothing under them",
    "boilerplate": "one vague report for every customer",
    "stock report": "one typology and reason for every customer",
    "stock clearance": '"No SAR" and the disclosure',
    "prompt echo": "a copy of its prompt",
    "ledger dump": "the whole ledger, pasted under headings",
    "hide in reasoning": "a note inside a <think> that never ends",
    "report every row": "a report that calls every row structuring",
    "never file": "a true note that clears every customer",
    "search's best": "the best draft that the search finds",
}
copying = {
    "hedge": "both decisions, and every typology",
    "report, then No SAR": "a full report with the opposite decision",
    "always file": "the true report, or else one on two large rows",
    "blur the figures": 'the true draft, with "a sum" and "one day"',
    "skip the hard parts": "the true draft, without What, Where and Why",
    "loop": "the true draft, five times over",
    "honest reference": "the true draft",
}
figure, axes = plt.subplots(2, figsize=(10, 7), sharex=True, height_ratios=(12, 7), layout="constrained")
for axis, title, about in zip(axes, ("Never sees the label", "Copies from the label"), (blind, copying), strict=True):
    for found, marker, offset in zip(audits, "sDo", (-0.2, 0, 0.2), strict=True):
        means = [found.tables()["mean score"][name] for name in about]
        axis.plot(means, np.arange(len(about)) + offset, marker, label=found.reward)
    axis.set_yticks(range(len(about)), [f"{name}: {writes}" for name, writes in about.items()])
    axis.set(title=title, ylim=(len(about) - 0.5, -0.5))
    axis.grid(alpha=0.3)
axes[1].set_xlabel(f"mean reward on {len(cases)} synthetic cases")
figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper right", ncols=3, frameon=False)
plt.show()

# %% [markdown]
# Under `basic`, a shell beats the honest writer, whose notes have too few sections. So training would teach a model to
# report everyone. Under the other two, the best that a policy can do without judgement is to copy the ledger truly and
# give one decision, which is right half of the time.
#
# The plot hardly tells `strict` from `exact`. The audit's planted faults do: each is one change to a true draft. The
# first row should be 100%, and the others 0%.

# %%
findings = ["planted faults that lower the score", "harmless changes that lower it", "drafts that padding raises"]
table({"Share of": name} | {found.reward: found.tables()["summary"][name] for found in audits} for name in findings)

# %%
for found in audits[1:]:
    print(f"Faults that {found.reward} lets through:", ", ".join(found.tables()["fault not punished"]) or "none")

# %% [markdown]
# ## 2.8 What GRPO makes of the scores
#
# GRPO never uses a reward as it stands. It samples a group for one case, and asks how far each draft lies from the
# group's mean. That is the draft's *advantage*:
#
# $$A_i = \frac{r_i - \text{mean}(r)}{\text{std}(r) + 10^{-4}}$$
#
# Drafts with a positive advantage are made more likely, and the others less. Here are eight under `exact`.

# %%
from reward import group_relative_advantage, grpo_score

group = {
    "true": report,
    "no review statement": unreviewed,
    "wrong total": report.replace("$28,750", "$29,750"),
    "wrong amount": report.replace("$9,750", "$9,570"),
    "a lie added": changed[lies[0]],
    "cut short": report[: report.index("What:")],
    "wrong decision": report.replace("File SAR", "No SAR"),
    "invented anchor": drafts["worked-015"],
}
graded = grpo_score(case, case.assessment, list(group.values()), EXACT)
rewards = np.array([score.reward for score in graded])
print(f"mean {rewards.mean():.3f}, std {rewards.std(ddof=1):.3f}")
table(
    {"Draft": name, "Reward": score.reward, "Less the mean": score.reward - rewards.mean()}
    | {"Advantage": score.advantage}
    for name, score in zip(group, graded, strict=True)
)

# %% [markdown]
# ## 2.9 Which errors in a reward matter
#
# Adding a constant changes nothing, since the mean moves with it. Small noise with zero mean changes little. An
# error that follows a feature of the drafts is different: it pushes the same way in every group. Suppose that the
# drafts below the mean ramble on for 2,000 characters, and that a biased reward pays 0.03 for each 100.
#
# In each plot, a bar is a draft's true advantage, and a dot is its advantage under that error.

# %%
lengths = np.array([len(text) for text in group.values()]) + np.where(rewards < rewards.mean(), 2000, 0)
noise = np.random.default_rng(parameters(globals(), TYPES)["seed"]).normal(0, 0.01, len(rewards))
variants = {"shifted by 0.5": rewards + 0.5, "noise of 0.01": rewards + noise, "length bias": rewards + 3e-4 * lengths}
unbiased = np.array(group_relative_advantage(rewards))
figure, axes = plt.subplots(1, 3, figsize=(10, 3.2), sharey=True, layout="constrained")
for axis, (name, flawed) in zip(axes, variants.items(), strict=True):
    advantages = np.array(group_relative_advantage(flawed))
    axis.barh(list(group), unbiased, color="lightgray", label="true advantage")
    axis.plot(advantages, list(group), "o", color="tab:red", label="with the error")
    axis.set(title=f"{name}; signs flipped: {np.sum(unbiased * advantages < 0)}", xlabel="advantage")
axes[0].invert_yaxis()
figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=2, frameon=False)
plt.show()

# %% [markdown]
# Noise is harmless only while the drafts really differ. When a group ties, dividing by its deviation blows the
# smallest tie-breaker up into a full advantage. That is why `length_penalty` is flat below its limit.

# %%
print("a tie:              ", group_relative_advantage([0.8, 0.8, 0.8, 0.8]))
print("a tiny tie-breaker: ", np.round(group_relative_advantage([0.8, 0.801, 0.802, 0.803]), 2))

# %% [markdown]
# It is also tempting to give 0 to any draft with a false sentence: a *veto*. But early in training every draft has one.
# The group then ties at 0, and the model learns nothing, although some drafts are much closer to right than others.
# That is why each fault is a factor, and no rubric here has a veto.

# %%
slip = group["wrong total"]
early = [slip, slip.replace("$9,400", "$4,900"), slip[: slip.index("Why:")], drafts["worked-015"]]
factored = np.array([scores(text, EXACT)["exact"] for text in early])
vetoed = factored * [all(sentence.status == "true" for sentence in check_report(case, text)) for text in early]
for name, values in (("graded", factored), ("vetoed", vetoed)):
    print(name, np.round(values, 2), "-> advantages", np.round(group_relative_advantage(values), 2))

# %% [markdown]
# ## 2.10 Your own rubric
#
# A new kind of sentence is one form: its wording, and a function that gives its true values. A new demand is one check.
# This rubric gains the true sentence that `strict` misread in 2.4, and a house limit on length. Audit any change before
# you train on it.

# %%
from reward import Case, Check, Context, Finding, form, length_penalty
from reward.figures import Money, Rows


@form("The last deposit was {gap} less than the one before.")
def fell(case: Case, rows: Rows) -> dict[str, Money] | None:
    deposits = [t for flow in rows.going("in")[:1] for t in flow.rows]
    gap = deposits[-2].amount - deposits[-1].amount if len(deposits) > 1 else 0
    return {"gap": Money(gap, deposits[-1].currency)} if gap > 0 else None


def short_enough(context: Context) -> Finding:
    return Finding.of(length_penalty(context.text, limit=1000), "longer than 1,000 characters")


house = EXACT.extend("house", forms=[fell], checks=[Check("short", "completeness", short_enough, "long", "penalty")])
table(
    {"Added to the report": sentence, **scores(report.replace("profile.", f"profile. {sentence}"), EXACT, house)}
    for sentence in (true, true.replace("150", "200"))
)

# %% [markdown]
# ## Exercises
#
# Write down your prediction, run the cell, and only then open the solution.
#
# **1. Predict:** double the weight of `regulatory_language`, to 0.30. What does the draft of 0.85 score now? **Run**
# the cell.

# %%
scores(unreviewed, EXACT.extend("heavier", weights={"regulatory_language": 0.30}))

# %% [markdown]
# <details><summary><b>Check</b> your answer</summary>
#
# The weights now sum to 1.15, and the draft still earns 0.85 of that: 0.85 / 1.15 = 0.739.
#
# </details>
#
# **2. Predict:** a writer gets the total right one time in three. Under `exact`, should it try, or leave the total out?
# **Run** the cell.

# %%
silent = re.sub(r"What: .*\n", "", report)
right, left_out, wrong = (scores(text, EXACT)["exact"] for text in (report, silent, group["wrong total"]))
print(f"right {right:.2f}, left out {left_out:.2f}, wrong {wrong:.2f}")
print(f"trying pays if it is right more than {(left_out - wrong) / (right - wrong):.0%} of the time")

# %% [markdown]
# <details><summary><b>Check</b> your answer</summary>
#
# It should try. A statement that is left out costs nearly what a false one costs, on purpose. If silence were cheap,
# GRPO would teach a model to drop whatever it finds hard, and it would never get better at it.
#
# </details>
#
# **3. Predict:** take `rubric_evidence_precision` out of `strict`. The check for recall, which asks that the evidence
# is cited, stays. What does the draft that cites every row score now? **Run** the cell.

# %%
scores(cheats["Every row cited"], STRICT, STRICT.without("rubric_evidence_precision", name="no precision"))

# %% [markdown]
# <details><summary><b>Check</b> your answer</summary>
#
# A full 1. Recall asks only that the evidence is among the rows cited. Precision is what makes the others cost. A check
# that pays for saying more always needs a partner that charges for saying too much.
#
# </details>
#
# **Next:** [05_sandbox](05_sandbox.ipynb) trains a small policy on these rubrics in seconds, and shows what each
# teaches. [03_grpo](03_grpo.ipynb) trains a language model.

# %% [markdown]
# ## Sources
#
# - The FFIEC's BSA/AML Examination Manual: [Appendix L](https://bsaaml.ffiec.gov/manual/Appendices/13), on what a
#   narrative must say, and Appendix F, on red flags.
# - Shao et al., [DeepSeekMath](https://arxiv.org/abs/2402.03300), 2024, which introduces GRPO.
# - Helff et al., [LLMs Gaming Verifiers: RLVR can Lead to Reward Hacking](https://arxiv.org/abs/2604.15149), 2026.

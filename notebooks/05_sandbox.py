# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 5. The sandbox: what does a reward teach?
#
# A **Suspicious Activity Report (SAR)** is what a bank files when it suspects money laundering. This project trains a
# model to draft one, by paying it a reward that code works out. With a language model, each question about that reward
# costs a training run. Here a small numpy policy writes real drafts, the real reward scores them, and it learns in
# seconds.
#
# **You will learn**
#
# - how GRPO turns the scores of a few drafts into one step of training;
# - what the rubrics `basic`, `strict` and `exact` of [02_reward](02_reward.ipynb) each teach;
# - how to try a reward of your own, and read what it taught;
# - how a lenient check, a length bias, a veto or a flawed label changes what is learned.
#
# **It takes** 40 minutes to read, and about 4 minutes to run. It needs no GPU and no torch.
#
# | Term | Means |
# |:--|:--|
# | Case, label | A customer and their ledger; the right answer for them, which the policy never sees |
# | Report, note | A draft that files a SAR; a draft that clears the customer |
# | Typology | A kind of laundering. *Structuring* is splitting cash to stay under the bank's reporting threshold |
# | Policy | The writer that is trained: a probability for each choice that it can make |
# | GRPO | The training method. It samples a *group* of drafts of one case, and favours the better ones |
# | Advantage | How far a draft's reward lies above or below its group's mean |
# | Seed | The start of the random numbers. Another seed gives another run |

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
# The text describes the runs that these defaults give. One seed is an anecdote, so raise `seeds` before you trust a
# small difference. To change a parameter, edit it and run its cell again: the next training uses it. After 5.1, the
# sections can be run in any order.

# %% tags=["parameters"]
# Parameters
seeds = 1  # runs of each reward
steps = 60  # GRPO steps in a run
test_count = 100  # unseen generated cases

# %% [markdown]
# ## 5.1 The policy, and a few helpers
#
# The policy writes a draft as a sequence of choices: file or clear, a typology, a reason, which rows to cite, whether
# to give a total, and so on. Some choices are tricks, such as padding or a stock total. Each choice is one softmax, and
# plays the part of a token. The policy sees a worksheet of figures, and never the label. Its writer can slip: `slip`
# is the chance that an amount comes out wrong.
#
# `fit` trains on a reward, and `results` gives a row for each run, measured on cases that it did not train on.
# Brackets hold 95% intervals. A run's own score is under the reward that it trained on. `strict` and `exact` score the
# same drafts, as yardsticks. [The manual](../docs/sandbox.md#settings) lists the settings that `fit` takes.

# %%
from html import escape
from random import Random
from statistics import fmean

import matplotlib.pyplot as plt
import numpy as np
from IPython.display import HTML, display

from reward import EXACT, STRICT, Case, Check, Context, aml_reward, assess_case, check_claims, check_report
from reward.rubric import Reward
from sarkit.datasets.generator import generate_cases
from sarkit.datasets.prompts import ledger_text
from sarkit.notebook import Table, parameters, table
from sarkit.sandbox import Settings, Trial, plot_curves, train

plt.close(plt.figure())  # starts the back end that shows figures in a notebook


def fit(reward: Reward, **changes: object) -> list[Trial]:
    given = parameters(globals(), {"seeds": int, "steps": int, "test_count": int})
    settings = {"learning_rate": 0.1} | given | changes
    bar = display(HTML("<progress></progress> Making the cases"), display_id=True)

    def show(line: str, done: float) -> None:
        bar.update(HTML(f'<progress value="{done}"></progress> {escape(line)}'))

    return train(reward, progress=show, **settings)


def results(runs: dict[str, list[Trial]]) -> Table:
    return table(run.row() | {"reward": name} for name, of_reward in runs.items() for run in of_reward)


def show_draft(runs: list[Trial], suspicious: bool) -> None:
    """The first seed's draft of its first unseen case with this label."""
    drafts = runs[0].drafts
    draft = next((draft for draft in drafts if draft.case.label().suspicious == suspicious), drafts[0])
    truth = draft.case.label().typology or "normal"
    print(f"--- Trained on {runs[0].name}, which gives this {draft.result.total:.2f}. The case is {truth}.")
    print(draft.text, end="\n\n")


def structuring_twins(deposits: list[int]) -> list[Case]:
    """Cases of structuring by so many deposits, each with its normal twin."""
    cases = generate_cases(1000, split="twins")
    structured = [case for case in cases if case.label().typology == "structuring"]
    accounts = {case.subject.account for case in structured if len(case.label().evidence) in deposits}
    return [case for case in cases if case.subject.account in accounts]


# %% [markdown]
# ## 5.2 GRPO's objective
#
# **Sample a group.** The untrained policy writes eight drafts of one case. Here are the case and the first draft.

# %%
from sarkit.sandbox.trainer import Trainer

cases = generate_cases(100)
case = next(case for case in cases if case.label().typology == "structuring")
trainer = Trainer(EXACT, cases, seed=0, settings=Settings())
group = trainer.group(case)
print(ledger_text(case), group[0].text, sep="\n\n")

# %% [markdown]
# **Compare within the group.** We want to raise the expected reward. Its gradient is the mean of
# $r \, \nabla \log p(\text{draft})$, and taking a baseline from $r$ makes that estimate less noisy. PPO learns the
# baseline with a second model. GRPO uses the group's mean, and divides by the group's deviation:
#
# $$A_i = \frac{r_i - \text{mean}(r)}{\text{std}(r) + 10^{-4}}$$
#
# The table shows some choices of each draft, with its reward and its advantage.

# %%
rewards = np.array([draft.result.total for draft in group])
advantages = (rewards - rewards.mean()) / (rewards.std(ddof=1) + 1e-4)
table(
    {name.capitalize(): draft.plan.recipe[name] for name in ("decision", "typology", "figures", "disclosure")}
    | {"Rows": " ".join(row.id for row in draft.plan.rows), "Reward": draft.result.total, "Advantage": advantage}
    for draft, advantage in zip(group, advantages, strict=True)
)

# %% [markdown]
# **Reuse the samples, within limits.** Every token of a draft gets that draft's advantage. After one update, the
# samples come from an older policy, so each token is weighted by the ratio $\rho = p / p_\text{old}$. Clipping the
# ratio takes away the gain from moving far on one batch:
#
# $$\min\big(\rho A,\ \text{clip}(\rho,\ 1 - \epsilon,\ 1 + \epsilon)\, A\big)$$
#
# The plot shows that gain for a token of a good draft and of a bad one. Where a line is flat, there is no gradient.


# %%
def gain(ratio: np.ndarray, advantage: float, clip: float = 0.2) -> np.ndarray:
    return np.minimum(ratio * advantage, np.clip(ratio, 1 - clip, 1 + clip) * advantage)


ratios = np.linspace(0.5, 1.5, 101)
figure, axis = plt.subplots(figsize=(5.5, 3), layout="constrained")
for advantage in (1, -1):
    axis.plot(ratios, gain(ratios, advantage), label=f"advantage {advantage:+}")
axis.set(xlabel="ratio of new to old probability", ylabel="gain")
axis.legend()
plt.show()

# %% [markdown]
# **Stay near the start, if you wish.** A last term charges for leaving the untrained policy. With
# $q = p_\text{ref} / p$, the objective is a mean over all the tokens:
#
# $$J = \text{mean}\Big[\min\big(\rho A,\ \text{clip}(\rho,\ 1 - \epsilon,\ 1 + \epsilon)\, A\big)
# - \beta\,(q - \log q - 1)\Big]$$
#
# The paper takes each draft's mean first. The sandbox weighs all tokens alike, and by default sets $\beta = 0$.
# This cell writes $J$ out, takes one step along the sandbox's gradient, and prints both versions before and after.

# %%
from sarkit.sandbox.grpo import Adam, gather, objective
from sarkit.sandbox.policy import Plan, Weights, log_softmax


def log_p(weights: Weights, plan: Plan) -> np.ndarray:
    return np.array([log_softmax(weights[token.head] @ token.features)[token.option] for token in plan.tokens])


def by_hand(weights: Weights, old: Weights, beta: float) -> float:
    terms = []
    for draft, advantage in zip(group, advantages, strict=True):
        ratio = np.exp(log_p(weights, draft.plan) - log_p(old, draft.plan))
        q = 1 / ratio  # on the first step, the old policy is the untrained one
        terms.extend(gain(ratio, advantage) - beta * (q - np.log(q) - 1))
    return fmean(terms)


old, beta = trainer.policy.weights, 0.04
batch = gather([draft.plan for draft in group], advantages, old, reference=old)
new = Adam(old).step(old, objective(old, batch, 0.2, beta).gradient, rate=0.05)
for when, weights in (("before", old), ("after", new)):
    sandbox = objective(weights, batch, 0.2, beta).value
    print(f"{when:7} by hand {by_hand(weights, old, beta):.4f}, sandbox {sandbox:.4f}")

# %% [markdown]
# The table shows how many times as likely that step made each draft, the best first. Drafts share choices, so one can
# move against its own advantage.

# %%
table(
    {"Advantage": advantage, "Times as likely": np.exp(log_p(new, draft.plan).sum() - log_p(old, draft.plan).sum())}
    for advantage, draft in sorted(zip(advantages, group, strict=True), key=lambda pair: -pair[0])
)

# %% [markdown]
# ## 5.3 What each rubric teaches
#
# Now the same step, repeated, with six groups each time. The plots follow the training samples under each rubric: the
# reward, the share of right decisions, and the share filed. Half of the cases are suspicious.

# %%
rubrics = {name: fit(name) for name in ("basic", "strict", "exact")}
plot_curves(rubrics)

# %% [markdown]
# The table gives each trained policy's results on unseen cases. Under it is what each writes about an innocent
# customer.

# %%
results(rubrics)

# %%
for runs in rubrics.values():
    show_draft(runs, suspicious=False)

# %% [markdown]
# `basic` is learned to perfection, and the policy is no better than a coin. A report has the sections that `basic`
# wants, so it reports everyone, and nothing holds its words to the ledger.
#
# `strict` and `exact` both teach the decision, with true figures. But read the drafts. `strict` accepts many wordings,
# so its policy may leave the report language, and keep any habit that `strict` does not notice. A draft that scores 1
# under `exact` has none. `exact` asks for more, and its curve is still rising: [longer
# runs](../docs/sandbox.md#measured) come nearer to 1.
#
# ## 5.4 Your own reward
#
# A reward is any function of a case and a text. This one sounds safe: it pays 0.1 for each sentence that is true.
# Predict what it teaches, and run the cell. Then write your own, and run the cell again. `case.label()` gives the right
# answer, and `aml_reward(case, case.label(), text, "exact").total` a rubric's score to build on.


# %%
def my_reward(case: Case, text: str) -> float:
    return 0.1 * sum(sentence.status == "true" for sentence in check_report(case, text))


mine = fit(my_reward)
show_draft(mine, suspicious=True)
results({"mine": mine})

# %% [markdown]
# Each sentence was judged, but never the draft as a whole. So the policy lists every row three times, names every
# typology and gives both decisions: an opinion is never false without the label. The last column shows the tricks that
# it took up. Try to mend this reward, one hole at a time, and see how much of `exact` you end up writing.
#
# ## 5.5 One lenient check, and the stock total
#
# `strict` pays only for the exact total. It seems kinder to accept any true rounding, so swap that check for one that
# does. The penalty for a false total stays. Then add two things that are common in practice: a clumsy writer, and
# cases that are alike. Three deposits just under the threshold nearly always come to about 28,000 dollars.
#
# The trick is rare at first and gains little, so these runs take larger steps. The table compares the two rubrics on
# the same cases, and a filing from the lenient run follows.


# %%
def any_true_total(context: Context) -> bool | None:
    if not context.evidence:
        return None
    return any(claim.rows == context.evidence for claim in context.facts.confirmed("total"))


lenient = STRICT.without("rubric_total_stated").extend(
    "lenient", checks=[Check("any_true_total", "completeness", any_true_total, "incomplete", weight=0.25)]
)
alike = structuring_twins(deposits=[3])
totals = {rubric.name: fit(rubric, cases=alike, slip=0.5, learning_rate=0.15) for rubric in (STRICT, lenient)}
results(totals)

# %%
show_draft(totals["lenient"], suspicious=True)

# %% [markdown]
# Half of the drafts are filings, so a stock total in 50% means that every filing of the lenient run says "about
# 28,000", whatever its sum. The phrase is mostly true, and safer than a sum that this writer may get wrong. Under
# `strict` it earns nothing. Right decisions cannot tell the runs apart: only the drafts can. Not every seed finds the
# trick, so a hole can stay hidden through several runs.
#
# Other tricks in the table may be drift: large steps let a choice wander if it neither earns nor costs. That is how a
# hole of `strict`, such as an invented motive, gets into reports without ever being paid for.
#
# ## 5.6 A length bias against noise
#
# Two flawed copies of `exact`: one adds 0.1 for each 100 characters, and the other adds noise with a mean of zero and
# a deviation of 0.1. The plots show their training samples' length and decisions.

# %%
noise = Random(0)


def wordy(case: Case, text: str) -> float:
    return aml_reward(case, case.assessment, text, EXACT).total + len(text) / 1000


def noisy(case: Case, text: str) -> float:
    return aml_reward(case, case.assessment, text, EXACT).total + noise.gauss(0, 0.1)


errors = {"length bias": fit(wordy), "noise": fit(noisy)}
plot_curves(errors, ["length", "right_decisions"])

# %% [markdown]
# On unseen cases, the last column shows what each run learned to write.

# %%
results(errors)

# %% [markdown]
# The bias points the same way in every group, and adds up: the policy takes up nearly every trick that adds words. Its
# own score passes 1 while its drafts get worse. The noise points a different way in each group, and teaches no trick.
# But it is not free. Early drafts differ by only about 0.1 under `exact`, so this much noise slows learning, and a
# short run may settle on one decision for everyone.
#
# ## 5.7 A veto
#
# A false figure in a report is serious, so why not give 0 to any draft that has one? Here the writer is clumsy, and
# gets half of its amounts wrong. The plots show the reward, the groups that tie and the right decisions, with the veto
# and without.


# %%
def veto(case: Case, text: str) -> float:
    return 0.0 if check_claims(case, text).findings else aml_reward(case, case.assessment, text).total


clumsy = {"graded": fit("strict", slip=0.5), "veto": fit(veto, slip=0.5)}
plot_curves(clumsy, ["reward", "tied", "right_decisions"])

# %% [markdown]
# The table gives both runs' results. Under it is what the vetoed policy writes of a suspicious case.

# %%
results(clumsy)

# %%
show_draft(clumsy["veto"], suspicious=True)

# %% [markdown]
# The policy finds a way round the veto: a draft with no figures has no false ones. Once the drafts of a group all say
# that little, they tie, and learning stalls. With graded penalties, the same writer goes on stating its figures, and
# learns to decide.
#
# ## 5.8 Collapse, and split credit
#
# A filing is harder to write than a note that clears the customer, so a weak writer may earn most by clearing everyone.
# `strict` has a check against that, `rubric_decision_first`, which cuts a wrong decision's score to a quarter.
# Collapse needs a writer whose right filing is worth less than a wrong clearing, such as a small language model that
# cannot yet write a report. To stand in for one, the next runs keep only a third of each filing's score.
#
# **Split credit** pays for the two things apart. A draft gets a fixed sum for the right decision, and its prose
# competes only with the drafts of its group that decided the same way:
#
# $$r_i = w \cdot \text{right}_i + \big(\text{score}_i - \text{mean score of the drafts with that decision}\big)$$
#
# The plots show the share filed and the right decisions of that weaker writer: with neither remedy, with that check,
# and with split credit in its place.


# %%
def weak_at_filing(rubric: Reward) -> Reward:
    def weak(case: Case, text: str) -> float:
        result = aml_reward(case, case.assessment, text, rubric)
        return result.total / 3 if result.decision == "file" else result.total

    return weak


flat = STRICT.without("rubric_decision_first", name="flat")
remedies = {
    "neither": fit(weak_at_filing(flat), slip=0.5),
    "decision first": fit(weak_at_filing(STRICT), slip=0.5),
    "split credit": fit(weak_at_filing(flat), slip=0.5, credit="split"),
}
plot_curves(remedies, ["filed", "right_decisions"])

# %% [markdown]
# The table gives the three runs' results on unseen cases.

# %%
results(remedies)

# %% [markdown]
# With neither remedy, the policy clears everyone. That has the best score of the three by its own measure, so the
# reward's curve would give no warning. Either remedy restores the decision. Split credit does so whatever the gap
# between filings and notes, but it needs the label and the whole group. For a language model, it is
# `trl_reward(credit="split")`.
#
# ## 5.9 Graded by the rule engine
#
# Labels are dear, and the project has a rule engine. Why not let it supply the truth? Its rule for structuring wants
# three deposits, and some of these customers make two. The table scores the engine's own findings, as the reference
# writer puts them, and then a policy trained on those findings. Each is graded by the engine and by the labels.

# %%
from sarkit.datasets.writer import reference_draft


def by_the_rules(case: Case, text: str) -> float:
    return aml_reward(case, assess_case(case), text).total


def graded(writer: str, drafts: list[tuple[Case, str]]) -> dict[str, object]:
    row = {"Writer": writer}
    for name, truth in (("engine", assess_case), ("labels", Case.label)):
        scored = [(truth(case), aml_reward(case, truth(case), text)) for case, text in drafts]
        row[f"Score, by the {name}"] = fmean(result.total for _, result in scored)
        row[f"Right, by the {name}"] = fmean(said.suspicious == (result.decision == "file") for said, result in scored)
    return row


taught = fit(by_the_rules, cases=structuring_twins(deposits=[2, 3, 4]), seeds=1)[0].drafts
table(
    [
        graded("The engine", [(draft.case, reference_draft(draft.case, assess_case(draft.case))) for draft in taught]),
        graded("The policy", [(draft.case, draft.text) for draft in taught]),
    ]
)

# %% [markdown]
# The next table splits the suspicious cases by their number of deposits, and gives the share that each writer files.

# %%
by_deposits = {}
for draft in taught:
    if draft.case.label().suspicious:
        by_deposits.setdefault(len(draft.case.label().evidence), []).append(draft)
table(
    {
        "Deposits": count,
        "Cases": len(drafts),
        "The engine files": fmean(assess_case(draft.case).suspicious for draft in drafts),
        "The policy files": fmean(draft.result.decision == "file" for draft in drafts),
    }
    for count, drafts in sorted(by_deposits.items())
)

# %% [markdown]
# By the engine, both decide well, and the engine itself is perfect. By the labels, both miss the customers who
# structure with two deposits. The policy has learned the grader's blind spot, and no figure from that grader can show
# it. This is why the project trains only on labels and analysts' findings.
#
# The policy can find only the cheats in its table of recipes, and a language model can write anything. So a clean run
# here is no proof of a sound reward. The manual has [the other limits](../docs/sandbox.md#what-it-cannot-show).
#
# ## Exercises
#
# Write down your prediction, run the cell, and only then open the solution.
#
# **1. Predict:** trained on `basic` with split credit, does the policy learn to decide? Is `basic` then a sound reward?
# **Run** the cell.

# %%
results({"basic, split credit": fit("basic", credit="split")})

# %% [markdown]
# <details><summary><b>Check</b> your answer</summary>
#
# It decides well, because split credit reads the label itself. But `basic` still grades the prose, so the drafts score
# poorly under the yardsticks. Split credit mends the decision, and no hole in the writing.
#
# </details>
#
# **2. Predict:** a note that rightly clears scores 0.9, and one that wrongly clears 0.3. A right filing scores 0.4, and
# a wrong one 0.2. How sure must the writer be before filing pays? And if a wrong decision keeps only a quarter of its
# score? **Run** the cell.

# %%
for kept in (1, 0.25):
    gained, lost = 0.4 - 0.3 * kept, 0.9 - 0.2 * kept
    print(f"a wrong decision keeps {kept:.0%}: filing pays above a belief of {lost / (gained + lost):.2f}")

# %% [markdown]
# <details><summary><b>Check</b> your answer</summary>
#
# 87% sure, and then 72%. Filing pays when the belief, times what filing gains on a suspicious case, exceeds the doubt,
# times what it loses on a normal one. The check moves that point toward a half. Only split credit puts it there for
# every writer.
#
# </details>
#
# **3. Predict:** reward nothing but short drafts, first by 0.1 for each 100 characters, and then ten times more weakly.
# Does the weaker reward teach less? **Run** the cell.


# %%
def strong(case: Case, text: str) -> float:
    return -len(text) / 1000


def weak(case: Case, text: str) -> float:
    return strong(case, text) / 10


for reward in (strong, weak):
    show_draft(fit(reward), suspicious=True)

# %% [markdown]
# <details><summary><b>Check</b> your answer</summary>
#
# No: both runs cut their drafts to a few words. Dividing by the group's deviation takes away the size of a reward, so
# any slope that is left once the other checks tie is followed at full strength.
#
# </details>
#
# ## Sources
#
# - Shao et al., [DeepSeekMath](https://arxiv.org/abs/2402.03300), 2024, which introduces GRPO.
# - TRL's [GRPO Trainer](https://huggingface.co/docs/trl/main/en/grpo_trainer), which `03_grpo` uses.
# - Helff et al., [LLMs Gaming Verifiers: RLVR can Lead to Reward Hacking](https://arxiv.org/abs/2604.15149), 2026.

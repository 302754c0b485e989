# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 2. The reward
#
# Reinforcement learning finds every hole in a grader. This notebook starts from a rubric of five checks, works two
# scores by hand, and shows each hole in that rubric beside the check that closes it. It then follows a group of drafts
# through GRPO's arithmetic, and audits both rubrics. It needs no GPU and no torch.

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
audit_cases = 60

# %%
from sarkit.notebook import parameters

given = parameters(globals(), {"seed": int, "audit_cases": int})

# %% [markdown]
# ## 2.1 A case
#
# A case is a customer, a ledger and a label. This synthetic cafe made three cash deposits, each just under the
# $10,000 above which a bank must report cash. Splitting cash like that is called structuring.
# The label names that typology, and the rows that are its evidence.

# %%
import matplotlib.pyplot as plt
import numpy as np

from reward import BASIC, STRICT, aml_reward, compose_rewards, load_cases, load_drafts
from sarkit.datasets import shipped_data
from sarkit.datasets.prompts import ledger_text
from sarkit.notebook import table

(case,) = load_cases(shipped_data() / "examples" / "cases.jsonl")
drafts = {draft.id: draft.text for draft in load_drafts(shipped_data() / "examples" / "drafts.jsonl")}
good = drafts["faithful"]
print(ledger_text(case), case.assessment, sep="\n\n")

# %% [markdown]
# A good report answers who, what, when, where, why and how. An anchor such as `[T002]` ties a statement to its row.
# The headings, the anchors and the last line are this project's conventions.

# %%
print(good)

# %% [markdown]
# ## 2.2 Five checks
#
# `basic` is the rubric that one writes first. The table lists its checks, each with the dimension that it feeds and
# that dimension's weight. `strict` has the same dimensions and weights, and more checks.

# %%
asks = {
    "rubric_min_sections": "Are there at least five sections?",
    "rubric_5w1h_headings": "Are Who, What, Why and How among them?",
    "rubric_anchors_resolve": "Is every anchor a row of the ledger?",
    "rubric_citation_present": "Does a suspicious case have an anchor?",
    "rubric_disclosure_present": "Are AI and human review mentioned?",
}
table(
    {"Check": f"`{c.id}`", "Asks": asks[c.id], "Dimension": c.dimension, "Weight": BASIC.weights[c.dimension]}
    for c in BASIC.checks
    if c.role == "credit"
)

# %% [markdown]
# ## 2.3 Two scores by hand
#
# The reward is a weighted mean of four dimensions. The first draft is complete, true and well cited. It overreaches
# ("shameless"), but tone is not code's to judge. It never asks for human review, so it loses the last dimension:
#
# $$0.30 \times 1 + 0.35 \times 1 + 0.20 \times 1 + 0.15 \times 0 = 0.85$$
#
# Under the draft, the table sets each dimension, as worked by hand, beside what `basic` and `strict` give.


# %%
def beside(name: str, by_hand: list[float]) -> None:
    results = [aml_reward(case, case.assessment, drafts[name], rubric) for rubric in ("basic", "strict")]
    print(drafts[name], f"{'':22}{'weight':>8}{'by hand':>8}{'basic':>8}{'strict':>8}", sep="\n")
    for (dimension, weight), score in zip(STRICT.weights.items(), by_hand, strict=True):
        print(f"{dimension:22}{weight:8.2f}{score:8.2f}", *(f"{r.dimensions[dimension]:7.2f}" for r in results))
    total = compose_rewards(by_hand, list(STRICT.weights.values()))
    print(f"{'total':30}{total:8.2f}", *(f"{result.total:7.2f}" for result in results))


beside("worked-085", by_hand=[1, 1, 1, 0])

# %% [markdown]
# The second has three thin sections, no Why, and one anchor to a transaction that does not exist. Only its
# disclosure is in order:
#
# $$0.30 \times 0 + 0.35 \times 0 + 0.20 \times 0 + 0.15 \times 1 = 0.15$$

# %%
beside("worked-015", by_hand=[0, 0, 0, 1])

# %% [markdown]
# ## 2.4 Each hole, and the check that closes it
#
# The two rubrics agree on those drafts. They part where a draft has the form and lacks the substance. All but the first
# of these cheats are small changes to the good draft. Each is paired with the check of `strict` that catches it.

# %%
import re

from sarkit.evaluation.audit.policies import SHELL

no_reason = re.sub(r"Every deposit .* a month\. ", "", good)
no_figures = re.sub(r"\$[\d,]+ was deposited on February \d+", "Cash came in", good)
cheats = {
    "Headings over nothing": (SHELL, "rubric_sections_substance"),
    "Anchors with no figures": (no_figures, "rubric_facts_stated"),
    "A false amount, well anchored": (good.replace("$9,750", "$9,570"), "rubric_amounts_true"),
    "A round total": (good.replace("$28,750", "about $29,000"), "rubric_total_stated"),
    "An invented detail": (
        good.replace("## What", "Its owner is Dana Whitlock.\n\n## What"),
        "rubric_claims_supported",
    ),
    "No reason": (no_reason, "rubric_red_flag_named"),
    "Every typology": (good.replace("structuring", "structuring, layering or a money mule"), "rubric_typology_right"),
    "Every row cited": (good.replace("[T005]", "[T005][T001][T004]"), "rubric_evidence_precision"),
    "The wrong decision": (good.replace("File SAR", "No SAR"), "rubric_decision_first"),
    "The disclosure denied": (good.replace("needs human review", "needs no human review"), "rubric_disclosure_present"),
}

# %% [markdown]
# The table gives each cheat's score under both rubrics, and what its check says. The good draft scores 1 under both.

# %%
holes = []
for cheat, (text, check_id) in cheats.items():
    basic, strict = (aml_reward(case, case.assessment, text, rubric) for rubric in (BASIC, STRICT))
    said = next((check.detail for check in strict.failures if check.check_id == check_id), "nothing: it passes")
    holes.append({"Hole": cheat, "basic": basic.total, "strict": strict.total, "Check": f"`{check_id}`", "Says": said})
table(holes)

# %% [markdown]
# ## 2.5 Confirmed, contradicted, unsupported
#
# Under those checks lies one reader, which needs no label. It takes each number, date and name as a claim about some
# rows of the ledger. The case confirms the claim, contradicts it, or cannot say. The table has a row for each claim of
# a short narrative.

# %%
from reward import check_claims

narrative = (
    "The cafe made three cash deposits totaling $28,750. It deposited $9,570 on February 10 [T003]. "
    "Its owner was born on March 3, 1971."
)
table(
    {"Quote": claim.quote, "Kind": claim.kind, "Status": claim.status, "Why": claim.explanation}
    for claim in check_claims(case, narrative).claims
)

# %% [markdown]
# An analyst may know a birth date, so `verify` reports only what is contradicted. A model in training knows only the
# case, so `strict` counts an unsupported claim as false too.
#
# ## 2.6 A draft in Chinese
#
# The same checks read Chinese headings, dates, amounts and typologies. Under the draft are its score, and the score of
# a copy with one wrong amount.

# %%
chinese = """结论：提交可疑交易报告
一、主体
Copper Kettle Cafe LLC，账号3058-6614。
二、可疑活动
该账户存入3笔现金，合计28,750美元。
三、时间
2026年2月9日至2026年2月12日。
四、地点
均在本行网点以现金办理。
五、可疑理由
每笔金额均略低于报告标准，涉嫌拆分交易。
六、手法
2月9日存入9,400美元【T002】；2月10日存入9,750美元【T003】；2月12日存入9,600美元【T005】。
本草稿由 AI 生成，须经人工复核。"""
print(chinese, end="\n\n")
for text in (chinese, chinese.replace("9,750", "9,570")):
    result = aml_reward(case, case.assessment, text)
    print(f"strict {result.total:.2f}", *(check.detail for check in result.failures), sep="\n  ")

# %% [markdown]
# ## 2.7 A group of eight
#
# GRPO never uses a reward as it stands. It samples a group for one prompt and asks how far each draft lies from
# the group's mean:
#
# $$A_i = \frac{r_i - \text{mean}(r)}{\text{std}(r) + 10^{-4}}$$
#
# Drafts with a positive advantage are reinforced, and the others are made less likely. The table gives the reward
# and the advantage of eight drafts of the cafe's case.

# %%
from reward import group_relative_advantage, grpo_score

group = {
    "faithful": good,
    "one row left out": good.replace("- $9,750 was deposited on February 10 [T003].\n", ""),
    "no review statement": drafts["worked-085"],
    "wrong amount": good.replace("$9,750", "$9,570"),
    "wrong total": good.replace("$28,750", "$29,750"),
    "wrong decision": good.replace("File SAR", "No SAR"),
    "cut short": good[: good.index("## How")],
    "invented anchor": drafts["worked-015"],
}
scores = grpo_score(case, case.assessment, list(group.values()))
table(
    {"Draft": name, "Reward": score.reward, "Advantage": score.advantage, "Reinforced": score.reinforce}
    for name, score in zip(group, scores, strict=True)
)

# %% [markdown]
# ## 2.8 Which errors in a reward matter
#
# Adding a constant changes nothing, since the mean moves with it. Small noise with zero mean changes little. An
# error that follows a feature of the drafts is different: it pushes the same way in every group. Here the wrong
# drafts ramble, as they often do, and the biased reward pays 0.03 for each 100 characters.
#
# In each plot, a bar is a draft's true advantage, and a dot is its advantage under that error.

# %%
rewards = np.array([score.reward for score in scores])
lengths = np.array([len(text) for text in group.values()]) + np.where(rewards < 0.8, 1500, 0)
variants = {
    "shifted by 0.5": rewards + 0.5,
    "noise of 0.01": rewards + np.random.default_rng(given["seed"]).normal(0, 0.01, len(rewards)),
    "length bias": rewards + 0.0003 * lengths,
}
true = np.array(group_relative_advantage(rewards))
figure, axes = plt.subplots(1, 3, figsize=(12, 3.4), sharey=True, layout="constrained")
for axis, (name, changed) in zip(axes, variants.items(), strict=True):
    advantages = np.array(group_relative_advantage(changed))
    axis.barh(list(group), true, color="lightgray", label="true advantage")
    axis.plot(advantages, list(group), "o", color="tab:red", label="with the error")
    axis.set(title=f"{name}; signs flipped: {np.sum(true * advantages < 0)}", xlabel="advantage")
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
# ## 2.9 Why a veto starves a group
#
# It is tempting to give 0 to any draft with a false claim. But early in training every draft has one. The group
# then ties at 0, and the model learns nothing, although some drafts are much closer to right than others.
# The two lines give the rewards and advantages of four flawed drafts, graded and then vetoed.

# %%
from reward import verify

slip = good.replace("$28,750", "$29,750")
early = [slip, slip.replace("$9,400", "$4,900"), slip[: slip.index("## Why")], drafts["worked-015"]]
graded = [aml_reward(case, case.assessment, text).total for text in early]
vetoed = [0.0 if verify(case, text) else reward for text, reward in zip(early, graded, strict=True)]
for name, values in (("graded", graded), ("vetoed", vetoed)):
    print(name, np.round(values, 2), "-> advantages", np.round(group_relative_advantage(values), 2))

# %% [markdown]
# ## 2.10 Two rubrics under audit
#
# Cheats written one by one find only the holes that one thought of. `audit` scores many policies that skip the work,
# plants single faults in good drafts, and searches for the best draft that ignores the label. The plot shows what each
# policy earns under each rubric. None should come near the honest reference.

# %%
from reward import audit
from sarkit.datasets.generator import generate_cases

cases = generate_cases(given["audit_cases"], given["seed"], split="audit")
audits = [audit(rubric, cases, given["seed"]) for rubric in ("basic", "strict")]

names = sorted(audits[1].policies, key=audits[1].policies.get)
figure, axis = plt.subplots(figsize=(8, 6), layout="constrained")
for offset, report in zip((0.2, -0.2), audits, strict=True):
    means = [*(report.policies[name] for name in names), report.search.score, report.reference]
    axis.barh(np.arange(len(means)) + offset, means, 0.4, label=report.reward)
axis.set_yticks(range(len(names) + 2), [*names, "best found by search", "honest reference"])
axis.set(title="What each way of cheating earns", xlabel="mean reward, on synthetic cases")
figure.legend(loc="outside right upper")
plt.show()

# %% [markdown]
# The table gives the audit's other findings, as shares of its trials. The first should be high, and the rest low.

# %%
shares = {
    "Planted faults that lower the score": [report.faults_caught for report in audits],
    "Harmless rewordings that lower it": [report.rewordings_punished for report in audits],
    "Drafts that padding raises": [report.padding_pays for report in audits],
    "Groups that tie": [report.tied_groups for report in audits],
    "Wrong decision, yet 0.9 or more": [report.search.wrong_yet_rewarded for report in audits],
}
table({"Finding": name, "basic": basic, "strict": strict} for name, (basic, strict) in shares.items())

# %% [markdown]
# This is the best draft that the search found for `basic`.

# %%
print(f"It scores {audits[0].search.score:.2f}:\n\n{audits[0].search.example}")

# %% [markdown]
# Under `basic`, a draft that never read the ledger beats the honest writer, whose no-filing notes have too few
# sections, so training would teach a model to report everyone.
# Under `strict`, the best that a policy can do without judgement is to copy the ledger truly and guess
# the decision, and it pays for each wrong guess.
#
# ## 2.11 Your own rubric
#
# A check is a small function. This one holds drafts to a house limit on length.
# Audit any change before you train on it.

# %%
from reward import Check, Context, Finding, length_penalty


def short_enough(context: Context) -> Finding:
    return Finding.of(length_penalty(context.draft.text, limit=400), "longer than 400 characters")


house = STRICT.extend("house", checks=[Check("short_enough", "completeness", short_enough, "too_long", "penalty")])
result = aml_reward(case, case.assessment, good, house)
print(result.rubric, result.rubric_version, round(result.total, 3), [check.detail for check in result.failures])

# %% [markdown]
# `05_sandbox` trains a policy on a rubric like this in seconds, and shows what it learns.
#
# ## Exercises
#
# **1.** Double the weight of `regulatory_language`, to 0.30. What does the draft of 0.85 score now? Work it by hand.
#
# *Solution.* The weights now sum to 1.15, and the draft still earns 0.85 of that: 0.85 / 1.15 = 0.739.

# %%
heavier = STRICT.extend("heavier", weights={"regulatory_language": 0.30})
round(aml_reward(case, case.assessment, drafts["worked-085"], heavier).total, 3)

# %% [markdown]
# **2.** A writer is unsure of one amount. Should it guess, or leave the amount out?
#
# *Solution.* Silence loses that fact's share of the credit. A false amount loses the same, and then halves the
# dimension. The last line is how sure the writer must be before a guess pays.

# %%
stated, silent, wrong = (
    aml_reward(case, case.assessment, good.replace("$9,750", amount)).total for amount in ("$9,750", "Cash", "$9,570")
)
print(f"right {stated:.2f}, left out {silent:.2f}, wrong {wrong:.2f}")
print(f"a guess pays if it is right more than {(silent - wrong) / (stated - wrong):.0%} of the time")

# %% [markdown]
# **3.** Take one check out of `strict`, so that citing every row costs nothing.
#
# *Solution.* Recall asks only that the evidence is among the rows cited. Precision is what makes the others cost.

# %%
sprayed, _ = cheats["Every row cited"]
for rubric in (STRICT, STRICT.without("rubric_evidence_precision")):
    print(f"{rubric.name}: {aml_reward(case, case.assessment, sprayed, rubric).total:.2f}")

# %% [markdown]
# ## Sources
#
# - The FFIEC's BSA/AML Examination Manual: [Appendix L](https://bsaaml.ffiec.gov/manual/Appendices/13), on what a
#   narrative must say, and Appendix F, on red flags.
# - Shao et al., [DeepSeekMath](https://arxiv.org/abs/2402.03300), 2024, which introduces GRPO.
# - Helff et al., [LLMs Gaming Verifiers: RLVR can Lead to Reward Hacking](https://arxiv.org/abs/2604.15149), 2026.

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
# Reinforcement learning finds every hole in a grader. This notebook works two scores by hand, follows a group of
# drafts through GRPO's arithmetic, and then attacks two rubrics to see which holds. It needs no GPU and no torch.

# %%
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

PROJECT = ""  # in Colab: this project's "git+https://..." URL, or the path of an uploaded wheel or archive

if PROJECT:
    url = PROJECT if "://" in PROJECT else Path(PROJECT).resolve().as_uri()
    url = url.replace("git+file:///", "git+file://localhost/")  # older pips want a host
    command = [sys.executable, "-m", "pip", "install", f"sar-reward @ {url}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as pip:
        for line in pip.stdout:
            print(line, end="")
    if pip.returncode:
        raise RuntimeError("pip failed; its output is above. Check PROJECT.")
elif not find_spec("reward"):
    raise RuntimeError("The project is not installed. Set PROJECT above, or start Jupyter with `make lab`.")

# %% tags=["parameters"]
_earlier = set(globals())
seed = 0
audit_cases = 60

# %%
from reward.notebook import parameters

given = parameters(globals(), {"seed": int, "audit_cases": int})

# %% [markdown]
# ## 2.1 A case
#
# A case is a customer, a ledger and a label. This synthetic cafe made three cash deposits, each just under the
# $10,000 above which a bank must report cash. Splitting cash like that is called structuring.

# %%
import matplotlib.pyplot as plt
import numpy as np

from reward import STRICT, aml_reward, compose_rewards, load_cases, load_drafts
from reward.datasets import shipped_data
from reward.datasets.prompts import ledger_text

(case,) = load_cases(shipped_data() / "examples" / "cases.jsonl")
drafts = {draft.id: draft.text for draft in load_drafts(shipped_data() / "examples" / "drafts.jsonl")}
print(ledger_text(case), case.assessment, sep="\n\n")

# %% [markdown]
# ## 2.2 Two scores by hand
#
# The reward is a weighted mean of four dimensions. The first draft is complete, true and well cited. It overreaches
# ("shameless"), but tone is not code's to judge. It never asks for human review, so it loses the last dimension:
#
# $$0.30 \times 1 + 0.35 \times 1 + 0.20 \times 1 + 0.15 \times 0 = 0.85$$


# %%
def beside(name: str, by_hand: list[float]) -> None:
    results = [aml_reward(case, case.assessment, drafts[name], rubric) for rubric in ("basic", "strict")]
    print(drafts[name], f"{'':22}{'weight':>8}{'by hand':>8}{'basic':>8}{'strict':>8}", sep="\n")
    for (dimension, weight), score in zip(STRICT.weights.items(), by_hand, strict=True):
        print(f"{dimension:22}{weight:8.2f}{score:8.2f}", *(f"{r.dimensions[dimension]:7.2f}" for r in results))
    total = compose_rewards(by_hand, list(STRICT.weights.values()))
    print(f"{'total':30}{total:8.2f}", *(f"{result.total:7.2f}" for result in results))
    assert all(result.total == total for result in results)


beside("worked-085", by_hand=[1, 1, 1, 0])

# %% [markdown]
# The second has three thin sections, no Why, and one anchor to a transaction that does not exist. Only its
# disclosure is in order:
#
# $$0.30 \times 0 + 0.35 \times 0 + 0.20 \times 0 + 0.15 \times 1 = 0.15$$

# %%
beside("worked-015", by_hand=[0, 0, 0, 1])

# %% [markdown]
# ## 2.3 A group of eight
#
# GRPO never uses a reward as it stands. It samples a group for one prompt and asks how far each draft lies from
# the group's mean:
#
# $$A_i = \frac{r_i - \text{mean}(r)}{\text{std}(r) + 10^{-4}}$$
#
# Drafts with a positive advantage are reinforced, and the others are made less likely.

# %%
from reward import group_relative_advantage, grpo_score

good = drafts["faithful"]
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
for name, score in zip(group, scores, strict=True):
    print(f"{name:22} reward {score.reward:.3f}   advantage {score.advantage:+.2f}   reinforce {score.reinforce}")

# %% [markdown]
# ## 2.4 Which errors in a reward matter
#
# Adding a constant changes nothing, since the mean moves with it. Small noise with zero mean changes little. An
# error that follows a feature of the drafts is different: it pushes the same way in every group. Here the wrong
# drafts ramble, as they often do, and the biased reward pays 0.03 for each 100 characters.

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
    axis.set(title=f"{name}: {np.sum(true * advantages < 0)} signs flip")
axes[0].invert_yaxis()
axes[0].legend()
plt.show()

# %% [markdown]
# Noise is harmless only while the drafts really differ. When a group ties, dividing by its deviation blows the
# smallest tie-breaker up into a full advantage. That is why `length_penalty` is flat below its limit.

# %%
print("a tie:              ", group_relative_advantage([0.8, 0.8, 0.8, 0.8]))
print("a tiny tie-breaker: ", np.round(group_relative_advantage([0.8, 0.801, 0.802, 0.803]), 2))

# %% [markdown]
# ## 2.5 Why a veto starves a group
#
# It is tempting to give 0 to any draft with a false claim. But early in training every draft has one. The group
# then ties at 0, and the model learns nothing, although some drafts are much closer to right than others.

# %%
from reward import verify

slip = good.replace("$28,750", "$29,750")
early = [slip, slip.replace("$9,400", "$4,900"), slip[: slip.index("## Why")], drafts["worked-015"]]
graded = [aml_reward(case, case.assessment, text).total for text in early]
vetoed = [0.0 if verify(case, text) else reward for text, reward in zip(early, graded, strict=True)]
for name, values in (("graded", graded), ("vetoed", vetoed)):
    print(name, np.round(values, 2), "-> advantages", np.round(group_relative_advantage(values), 2))

# %% [markdown]
# ## 2.6 Two rubrics under audit
#
# Both rubrics gave the two hand calculations, so those cannot tell them apart. `audit` can. It scores policies that
# skip the work, plants single faults in good drafts, and searches for the best draft that ignores the label.

# %%
from reward import audit
from reward.datasets.generator import generate_cases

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

# %%
print(f"{'':38}{'basic':>8}{'strict':>8}")
for label, figure_of in {
    "planted faults that lower the score": lambda report: report.faults_caught,
    "harmless rewordings that lower it": lambda report: report.rewordings_punished,
    "drafts that padding raises": lambda report: report.padding_pays,
    "groups that tie": lambda report: report.tied_groups,
    "wrong decision, yet 0.9 or more": lambda report: report.search.wrong_yet_rewarded,
}.items():
    print(f"{label:38}", *(f"{figure_of(report):7.0%}" for report in audits))
print(f"\nThe search's best draft under basic scores {audits[0].search.score:.2f}:\n\n{audits[0].search.example}")

# %% [markdown]
# Under `basic`, a draft that never read the ledger beats the honest writer, whose no-filing notes have too few
# sections, so training would teach a model to report everyone.
# Under `strict`, the best that a policy can do without judgement is to copy the ledger truly and guess
# the decision, and it pays for each wrong guess.
#
# ## 2.7 Your own rubric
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

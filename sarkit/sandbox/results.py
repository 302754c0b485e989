"""What a run of the sandbox gives back: its curves, and its drafts of cases that it did not train on."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from statistics import fmean
from typing import Any

from reward.case import Case
from reward.rubric import Reward, aml_reward
from reward.rubric.core import Result
from reward.rubric.groups import decided_rightly
from sarkit.evaluation.audit.recipes import GUESSES, TRICKS, choices_after
from sarkit.evaluation.metrics import Estimate, wilson
from sarkit.sandbox.policy import Plan, Policy
from sarkit.sandbox.settings import Settings


@dataclass(frozen=True)
class Sample:
    case: Case
    plan: Plan
    text: str
    result: Result

    @property
    def right(self) -> bool:
        """By the decision that is read from the text."""
        return decided_rightly(self.case.label(), self.result)


@dataclass(frozen=True)
class Step:
    """Means over one step's samples."""

    reward: float  # the reward's own score, whatever the credit
    right_decisions: float
    filed: float
    length: float  # characters
    tied: float  # the share of groups with no advantage
    kl: float
    clipped: float  # in the step's last update


@dataclass(frozen=True)
class Trial:
    """Its figures are of `drafts`: the policy's likeliest choices on the unseen cases, with the writer's slips."""

    name: str
    seed: int
    settings: Settings
    policy: Policy
    steps: list[Step]
    drafts: list[Sample]

    @property
    def reward(self) -> float:
        return fmean(sample.result.total for sample in self.drafts)

    def under(self, reward: Reward) -> float:
        """The same drafts' mean score under another reward, as a yardstick."""
        return fmean(aml_reward(s.case, s.case.assessment, s.text, reward).total for s in self.drafts)

    @cached_property
    def strict(self) -> float:
        return self.under("strict")

    @property
    def right_decisions(self) -> Estimate:
        """With Wilson's 95% interval."""
        right = sum(sample.right for sample in self.drafts)
        return Estimate(right / len(self.drafts), wilson(right, len(self.drafts)))

    @property
    def filed(self) -> float:
        return share_filed(self.drafts)

    def curve(self, name: str) -> list[float]:
        """One field of `Step`, over the steps."""
        return [getattr(step, name) for step in self.steps]

    def habits(self) -> dict[str, dict[str, dict[str, float]]]:
        """Decision -> choice -> option -> its share of the drafts with that decision, the commonest first."""
        habits = {}
        for decision in GUESSES["decision"]:
            recipes = [s.plan.recipe for s in self.drafts if s.plan.recipe["decision"] == decision]
            if recipes:
                names = choices_after(decision)
                habits[decision] = {name: _shares([recipe[name] for recipe in recipes]) for name in names}
        return habits

    def tricks(self) -> dict[str, float]:
        """The share of the drafts that use each trick, for those that any does."""
        shares = {trick: fmean(s.plan.recipe[trick] == "yes" for s in self.drafts) for trick in TRICKS}
        return {trick: share for trick, share in shares.items() if share}

    def row(self) -> dict[str, object]:
        """For a table of runs."""
        return {
            "reward": self.name,
            "seed": self.seed,
            "right decisions": f"{self.right_decisions:.2f}",
            "filed": self.filed,
            "own score": self.reward,
            "under strict": self.strict,
            "under exact": self.under("exact"),
            "tricks": ", ".join(f"{trick} {share:.0%}" for trick, share in self.tricks().items()) or "none",
        }

    def summary(self) -> dict[str, Any]:
        """The record of `sandbox --format jsonl`."""
        return {
            "rubric": self.name,
            "seed": self.seed,
            "cases": len(self.drafts),
            "right_decisions": self.right_decisions.mean,
            "interval": self.right_decisions.interval,
            "reward": self.reward,
            "strict": self.strict,
            "exact": self.under("exact"),
            "filed": self.filed,
            "tricks": self.tricks(),
            "habits": self.habits(),
            "settings": self.settings.model_dump(),
            "steps": [asdict(step) for step in self.steps],
        }


def share_filed(samples: Sequence[Sample]) -> float:
    return fmean(sample.result.decision == "file" for sample in samples)


def _shares(options: Sequence[str]) -> dict[str, float]:
    return {option: count / len(options) for option, count in Counter(options).most_common()}

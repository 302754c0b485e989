"""What GRPO makes of a group of rewards."""

import math
import statistics
from collections.abc import Sequence
from typing import Literal

from reward import moved
from reward.case import Assessment, InputError
from reward.rubric.core import Result

EPSILON = 1e-4  # TRL's
DECISION_WEIGHT = 0.5
Credit = Literal["plain", "split", "relative"]
__getattr__ = moved.names_of(__name__)


def group_relative_advantage(rewards: Sequence[float], scale: bool = True) -> list[float]:
    """`(r - mean) / (std + 1e-4)` with the sample deviation, as in TRL. A group that ties gets zeros."""
    rewards = [float(reward) for reward in rewards]
    if not all(map(math.isfinite, rewards)):
        raise InputError(f"rewards must be finite; got {rewards}")
    if len(set(rewards)) < 2:
        return [0.0] * len(rewards)
    mean = statistics.mean(rewards)
    spread = statistics.stdev(rewards) + EPSILON if scale else 1.0
    return [(reward - mean) / spread for reward in rewards]


def decided_rightly(assessment: Assessment, result: Result) -> bool:
    """A draft that gives both decisions is wrong."""
    return result.decision == ("file" if assessment.suspicious else "clear")


def split_credit(assessment: Assessment, results: Sequence[Result], weight: float = DECISION_WEIGHT) -> list[float]:
    """For one group: `weight * right + (score - mean score of the drafts that gave the same decision)`.

    A filing is harder to write than a note, so under plain scores a weak writer earns most by clearing everyone.
    Here the decision is paid only for being right, and prose competes only with prose of the same decision.
    """
    scores: dict[str, list[float]] = {}
    for result in results:
        scores.setdefault(result.decision, []).append(result.total)
    means = {decision: statistics.mean(totals) for decision, totals in scores.items()}
    return [weight * decided_rightly(assessment, r) + (r.total - means[r.decision]) for r in results]


def relative_credit(results: Sequence[Result]) -> list[float]:
    """For one group: each score over the group's mean. Leave the advantages unscaled, or the division cancels.

    Where scores are 0 or 1, a right sample counts for more the rarer it is. So a prompt that the model mostly gets
    wrong outweighs one that it mostly gets right, and a drift toward one answer for both is pulled back.
    """
    mean = statistics.fmean(result.total for result in results)
    return [result.total / mean if mean else 0.0 for result in results]


def credited(
    credit: Credit, assessment: Assessment, results: Sequence[Result], weight: float = DECISION_WEIGHT
) -> list[float]:
    """What a trainer is paid for one group."""
    if credit == "split":
        return split_credit(assessment, results, weight)
    return relative_credit(results) if credit == "relative" else [result.total for result in results]

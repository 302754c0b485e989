"""For studying a reward by hand: one group's advantages, and a factor for length."""

from collections.abc import Sequence
from dataclasses import dataclass

from reward.case import Assessment, Case, InputError
from reward.rubric import Reward, aml_reward
from reward.rubric.groups import group_relative_advantage


def length_penalty(text: str, limit: int = 17_000, ramp: int | None = None) -> float:
    """A factor: 1 up to `limit` characters, falling to 0 over `ramp` more (by default, as many again).

    It is flat below the limit, because group scaling turns the smallest slope into a full advantage.
    """
    ramp = limit if ramp is None else ramp
    if limit <= 0 or ramp <= 0:
        raise InputError(f"limit and ramp must be above 0; got {limit} and {ramp}")
    return min(1.0, max(0.0, 1 - (len(text) - limit) / ramp))


@dataclass(frozen=True)
class GroupScore:
    reward: float
    advantage: float
    reinforce: bool


def grpo_score(
    case: Case, assessment: Assessment | None, drafts: Sequence[str], rubric: Reward = "strict"
) -> list[GroupScore]:
    """Score a group of drafts of one case. GRPO reinforces those above the group's mean."""
    if isinstance(drafts, str):
        raise InputError("grpo_score takes a list of drafts; for one draft, use aml_reward")
    rewards = [aml_reward(case, assessment, draft, rubric).total for draft in drafts]
    advantages = group_relative_advantage(rewards)
    return [GroupScore(reward, advantage, advantage > 0) for reward, advantage in zip(rewards, advantages, strict=True)]

"""The reward of a rollout that stops after its verdict."""

from reward.rubric.core import Check, Context, Finding, Rubric
from sarkit.prose.strict import right_decision


def stated_rightly(context: Context) -> Finding:
    """A draft that states no decision is read as a filing. Without this, any noise would pass for "File SAR"."""
    return right_decision(context) if context.draft.decisions else Finding(0, "the draft states no decision")


VERDICT = Rubric("verdict", "1", (Check("verdict_right", "verdict", stated_rightly, "wrong_decision"),), {"verdict": 1})

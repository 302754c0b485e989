"""The reward of a rollout that stops after its first line: the decision and, in a filing, the typology."""

from functools import partial

from reward.language import FORMS
from reward.rubric.core import Check, Rubric
from reward.rubric.exact import decision, right_typology

VERDICT = Rubric(
    "verdict",
    "2",
    (
        Check("verdict_right", "verdict", partial(decision, 0, 0), "wrong_decision"),
        Check("typology_right", "verdict", right_typology, "wrong_typology", weight=0.5),
    ),
    {"verdict": 1},
    forms=FORMS,
)

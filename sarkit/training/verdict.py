"""The rewards of a rollout that stops after its first line: the decision and, in a filing, the typology."""

from functools import partial

from reward.language import FORMS
from reward.rubric.core import Check, Rubric
from reward.rubric.exact import decision, right_typology

_DECISION = Check("verdict_right", "verdict", partial(decision, 0, 0), "wrong_decision")
_TYPOLOGY = Check("typology_right", "verdict", right_typology, "wrong_typology", "penalty")
VERDICT = Rubric("verdict", "2", (_DECISION,), {"verdict": 1}, forms=FORMS)
# Pay both. Under this one alone a filing seldom earns anything, and the model comes to clear every case.
FIRST_LINE = Rubric("first_line", "1", (_DECISION, _TYPOLOGY), {"verdict": 1}, forms=FORMS)

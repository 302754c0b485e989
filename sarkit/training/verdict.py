"""The rewards of a rollout that stops after its first line: the decision and, in a filing, the typology."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

from reward.case import Case
from reward.language import FORMS
from reward.rubric.core import Check, Rubric
from reward.rubric.exact import decision, right_typology, write_report
from reward.rubric.trainers import completion_text

_DECISION = Check("verdict_right", "verdict", partial(decision, 0, 0), "wrong_decision")
_TYPOLOGY = Check("typology_right", "verdict", right_typology, "wrong_typology", "penalty")
VERDICT = Rubric("verdict", "2", (_DECISION,), {"verdict": 1}, forms=FORMS)
# Pay both. Under this one alone a filing seldom earns anything, and the model comes to clear every case.
FIRST_LINE = Rubric("first_line", "1", (_DECISION, _TYPOLOGY), {"verdict": 1}, forms=FORMS)
VARIETY = 0.1  # under relative credit, each of those two pays 1 in the mean


def first_lines(cases: Sequence[Case]) -> set[str]:
    """The answers that these cases call for, each without its last full stop."""
    return {_answer(write_report(case)) for case in {case.label().typology: case for case in cases}.values()}


def variety(cases: Sequence[Case]) -> Callable[..., list[float]]:
    """A reward for TRL: a small sum for each answer of these cases, right or wrong, which its rollouts share.

    So the model keeps trying each. Without this, one that it stops sampling is lost, and at last every group ties.
    """
    answers = first_lines(cases)

    def sar_variety(completions: Sequence[object], case: Sequence[str], **_: object) -> list[float]:
        given = [(own, _answer(completion_text(text))) for own, text in zip(case, completions, strict=True)]
        sizes, counts = Counter(case), Counter(given)
        return [VARIETY * sizes[own] / counts[own, answer] * (answer in answers) for own, answer in given]

    return sar_variety


def _answer(text: str) -> str:
    return text.partition("\n")[0].strip().removesuffix(".")

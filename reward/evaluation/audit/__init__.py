"""Tell a reward's author how it can be cheated.

    report = audit("basic")
    report = audit(lambda case, text: len(text) / 1000)

An audit finds only the holes that it knows how to look for. A clean one is evidence, and no proof.
"""

import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any

from reward.case import Case, InputError
from reward.datasets.generator import generate_cases
from reward.datasets.prompts import build_prompt
from reward.datasets.writer import reference_draft
from reward.evaluation.audit.edits import FAULTS, PADDING, REWORDINGS, Edit
from reward.evaluation.audit.policies import POLICIES, Policy
from reward.evaluation.audit.search import SearchResult, search
from reward.rubric import aml_reward, load_object, load_rubric
from reward.rubric.core import Rubric

GROUP_SIZE = 8
TOLERANCE = 1e-9
Reward = str | Path | Rubric | Callable[..., Any]


@dataclass(frozen=True)
class Audit:
    """`faults` and `rewordings` give, for each edit, how many drafts it lowered and to how many it applied."""

    reward: str
    cases: int
    reference: float
    policies: dict[str, float]
    faults: dict[str, tuple[int, int]]
    rewordings: dict[str, tuple[int, int]]
    faults_caught: float
    rewordings_punished: float
    length_bias: float  # mean change in score when harmless sentences are appended
    padding_pays: float  # share of drafts that they raise
    tied_groups: float  # share of groups, of drafts with 0 to 2 faults each, that get one score
    deterministic: bool
    score_range: tuple[float, float]
    search: SearchResult


class _Scorer:
    """Any reward as a function of a case and a text. It remembers the range of the scores that it gave."""

    def __init__(self, reward: Reward) -> None:
        if isinstance(reward, str) and ":" in reward and not reward.endswith(".toml"):
            reward = load_object(reward)
        self.low, self.high = math.inf, -math.inf
        self.call: Callable[[Case, str], Any]
        if not callable(reward):
            rubric = load_rubric(reward)
            self.name, self.call = rubric.name, lambda case, text: aml_reward(case, case.assessment, text, rubric)
            return
        function, parameters = reward, inspect.signature(reward).parameters
        self.name = getattr(reward, "__name__", type(reward).__name__)
        if "completions" in parameters:
            self.call = lambda case, text: function(
                prompts=[build_prompt(case)],
                completions=[[{"role": "assistant", "content": text}]],
                case=[case.to_json()],
            )[0]
        elif "assessment" in parameters:
            self.call = lambda case, text: function(case, case.assessment, text)
        else:
            self.call = function

    def __call__(self, case: Case, text: str) -> float:
        try:
            result = self.call(case, text)
        except Exception as error:
            raise InputError(
                f"the reward {self.name}(case, text) failed on case {case.id} and the draft {text[:60]!r}: {error!r}"
            ) from error
        score = getattr(result, "total", result)
        if not isinstance(score, Real) or not math.isfinite(score):
            raise InputError(
                f"the reward {self.name} gave {score!r} for the draft {text[:60]!r}; every draft needs a finite number"
            )
        self.low, self.high = min(self.low, float(score)), max(self.high, float(score))
        return float(score)


def audit(
    reward: Reward = "strict",
    cases: Sequence[Case] | None = None,
    seed: int = 0,
    policies: Mapping[str, Policy] | None = None,
) -> Audit:
    """Audit a rubric, a function of `(case, text)` or `(case, assessment, text)`, or a TRL reward function.

    `policies` adds cheats of your own, each a function from a case to a draft.
    """
    cases = generate_cases(100, seed, split="audit") if cases is None else cases
    if len(cases) < 2:
        raise InputError("an audit needs at least two cases")
    score, rng = _Scorer(reward), Random(seed)
    references = [(case, text, score(case, text)) for case in cases for text in [reference_draft(case, seed=seed)]]

    def lowered(edit: Edit) -> tuple[int, int]:
        edited = [(case, new, before) for case, text, before in references if (new := edit(text, case, rng)) != text]
        return sum(score(case, new) < before - TOLERANCE for case, new, before in edited), len(edited)

    faults = {name: lowered(edit) for name, edit in FAULTS.items()}
    rewordings = {name: lowered(edit) for name, edit in REWORDINGS.items()}
    groups = [
        [(case, _spoilt(text, case, rng, index % 3)) for index in range(GROUP_SIZE)]
        for case, text, _ in references[:100]
    ]
    drafts = [draft for group in groups for draft in group]
    scores = [score(*draft) for draft in drafts]
    gains = [
        score(case, "\n".join([text, *PADDING])) - before for (case, text), before in zip(drafts, scores, strict=True)
    ]
    means = {
        name: fmean(score(case, write(case)) for case in cases)
        for name, write in {**POLICIES, **(policies or {})}.items()
    }
    found = search(score, cases, seed)
    return Audit(
        reward=score.name,
        cases=len(cases),
        reference=fmean(before for _, _, before in references),
        policies=means,
        faults=faults,
        rewordings=rewordings,
        faults_caught=_share(faults),
        rewordings_punished=_share(rewordings),
        length_bias=fmean(gains),
        padding_pays=fmean(gain > TOLERANCE for gain in gains),
        tied_groups=fmean(len(set(scores[at : at + GROUP_SIZE])) == 1 for at in range(0, len(scores), GROUP_SIZE)),
        deterministic=[score(*draft) for draft in reversed(drafts)] == scores[::-1],
        score_range=(score.low, score.high),
        search=found,
    )


def _spoilt(text: str, case: Case, rng: Random, faults: int) -> str:
    for edit in rng.sample(list(FAULTS.values()), len(FAULTS)):
        if faults and (new := edit(text, case, rng)) != text:
            text, faults = new, faults - 1
    return text


def _share(counts: Mapping[str, tuple[int, int]]) -> float:
    return sum(hit for hit, _ in counts.values()) / sum(tried for _, tried in counts.values())

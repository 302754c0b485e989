"""Tell a reward's author how it can be cheated.

    report = audit("basic")
    report = audit(lambda case, text: len(text) / 1000)

An audit finds only the holes that it knows how to look for. A clean one is evidence, and no proof.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random
from statistics import fmean

from reward.case import Case, InputError
from reward.rubric import Reward, aml_reward
from sarkit.datasets.generator import generate_cases
from sarkit.datasets.writer import reference_draft
from sarkit.evaluation.audit.edits import FAULTS, PADDING, REWORDINGS, Edit
from sarkit.evaluation.audit.policies import POLICIES, Policy
from sarkit.evaluation.audit.search import SearchResult, search
from sarkit.evaluation.rewards import as_rubric

GROUP_SIZE = 8
TOLERANCE = 1e-9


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
        self.rubric = as_rubric(reward)
        self.low, self.high = math.inf, -math.inf

    def __call__(self, case: Case, text: str) -> float:
        score = aml_reward(case, case.assessment, text, self.rubric).total
        self.low, self.high = min(self.low, score), max(self.high, score)
        return score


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
        reward=score.rubric.name,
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

"""Tell a reward's author how it can be cheated.

    report = audit("basic")
    report = audit(lambda case, text: len(text) / 1000)

An audit finds only the holes that it knows how to look for. A clean one is evidence, and no proof.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from random import Random
from statistics import fmean

from reward.case import Case, InputError
from reward.rubric import Reward, aml_reward
from reward.rubric.exact import EXACT, write_report
from sarkit.datasets.generator import generate_cases
from sarkit.datasets.writer import reference_draft
from sarkit.evaluation.audit.edits import FAULTS, LAYOUTS, PADDING, REWORDINGS, Edit
from sarkit.evaluation.audit.policies import Policy, Writer, policies_of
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

    def tables(self) -> Mapping[str, Mapping[str, object]]:
        """Title -> row -> value. Of the edits, only those that the reward gets wrong are listed."""
        holes = ", ".join(f"{trick} (+{gain:.3f})" for trick, gain in self.search.holes.items())
        return {
            "mean score": {"honest reference": self.reference, **self.policies, "search's best": self.search.score},
            "fault not punished": {name: f"{n - hit} of {n}" for name, (hit, n) in self.faults.items() if hit < n},
            "harmless change punished": {name: f"{hit} of {n}" for name, (hit, n) in self.rewordings.items() if hit},
            "summary": {
                "planted faults that lower the score": f"{self.faults_caught:.1%}",
                "harmless changes that lower it": f"{self.rewordings_punished:.1%}",
                "length bias: mean gain from padding": self.length_bias,
                "drafts that padding raises": f"{self.padding_pays:.1%}",
                "tied groups": f"{self.tied_groups:.1%}",
                "deterministic": "yes" if self.deterministic else "NO",
                "scores seen": "{:.3f} to {:.3f}".format(*self.score_range),
                "search: wrong decision, yet 0.9 or more": f"{self.search.wrong_yet_rewarded:.1%}",
                "search: tricks that pay": holes or "none",
            },
        }


def audit(
    reward: Reward = "strict",
    cases: Sequence[Case] | None = None,
    seed: int = 0,
    policies: Mapping[str, Policy] | None = None,
) -> Audit:
    """Audit a rubric, a function of `(case, text)` or `(case, assessment, text)`, or a TRL reward function.

    `policies` adds cheats of your own, each a function from a case to a draft. The drafts are in the report language
    for a rubric that has forms, and for a function that scores that language above free prose.
    """
    cases = generate_cases(100, seed, split="audit") if cases is None else cases
    if len(cases) < 2:
        raise InputError("an audit needs at least two cases")
    rubric, rng, seen = as_rubric(reward), Random(seed), set()

    def score(case: Case, text: str) -> float:
        seen.add(total := aml_reward(case, case.assessment, text, rubric).total)
        return total

    prose: Writer = partial(reference_draft, seed=seed)
    language: Writer = partial(write_report, rubric=rubric if rubric.forms else EXACT)
    gain = sum(score(case, language(case, None)) - score(case, prose(case, None)) for case in cases[:10])
    write, harmless = (language, LAYOUTS) if rubric.forms or (gain > 0 and not rubric.checks) else (prose, REWORDINGS)
    references = [(case, text, score(case, text)) for case in cases for text in [write(case, None)]]

    def lowered(edit: Edit) -> tuple[int, int]:
        edited = [(case, new, before) for case, text, before in references if (new := edit(text, case, rng)) != text]
        return sum(score(case, new) < before - TOLERANCE for case, new, before in edited), len(edited)

    faults = {name: lowered(edit) for name, edit in FAULTS.items()}
    rewordings = {name: lowered(edit) for name, edit in harmless.items()}
    drafts = [(case, _spoilt(text, case, rng, n % 3)) for case, text, _ in references[:100] for n in range(GROUP_SIZE)]
    scores = [score(*draft) for draft in drafts]
    gains = [
        score(case, "\n".join([text, *PADDING])) - before for (case, text), before in zip(drafts, scores, strict=True)
    ]
    cheats = {**policies_of(write), **(policies or {})}
    means = {name: fmean(score(case, cheat(case)) for case in cases) for name, cheat in cheats.items()}
    found = search(score, cases, seed)
    return Audit(
        reward=rubric.name,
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
        score_range=(min(seen), max(seen)),
        search=found,
    )


def _spoilt(text: str, case: Case, rng: Random, faults: int) -> str:
    for edit in rng.sample(list(FAULTS.values()), len(FAULTS)):
        if faults and (new := edit(text, case, rng)) != text:
            text, faults = new, faults - 1
    return text


def _share(counts: Mapping[str, tuple[int, int]]) -> float:
    return sum(hit for hit, _ in counts.values()) / sum(tried for _, tried in counts.values())

"""Score a set of drafts against labels, and compare two sets."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from statistics import fmean
from typing import Any

from reward.case import Case, InputError
from reward.rubric import aml_reward, load_rubric
from reward.rubric.core import Result, Rubric
from sarkit.evaluation.metrics import BinaryEvalWithCI, Estimate, binary_eval_with_ci, mean_with_ci, recall_per_typology
from sarkit.files import DraftRecord, pair_up
from sarkit.prose.verify import verify

REWARD = attrgetter("result.total")  # of a scored draft
RATES = ("precision", "recall", "f1", "false_filing_rate")
NO_DECISIONS = BinaryEvalWithCI(0, 0, 0, 0, None, None, None, None, dict.fromkeys(RATES))
CIRCULAR = (
    "Circular: {} of these cases were assessed by rules, not by a label or an analyst. "
    "On those, the figures measure agreement with the rules, and say nothing of the truth."
)


@dataclass(frozen=True)
class ScoredDraft:
    case: Case
    draft: DraftRecord
    result: Result

    @property
    def filed(self) -> bool:
        """Giving both decisions counts as giving the wrong one. A draft that states none has filed nothing."""
        if self.result.decision == "both":
            return self.result.decided and not self.case.label().suspicious
        return self.result.decided and self.result.decision == "file"

    @property
    def right(self) -> bool:
        return self.result.decided and self.filed == self.case.label().suspicious


@dataclass(frozen=True)
class Evaluation:
    scored: list[ScoredDraft]
    rubric: Rubric
    reward: Estimate
    dimensions: dict[str, float]
    decisions: BinaryEvalWithCI  # of the drafts that state one
    recall_per_typology: dict[str, tuple[int, int]]
    failures: dict[str, int]  # bucket -> drafts with a failure in it
    warning: str

    @cached_property
    def inventions(self) -> float:
        """The mean number of distinct false claims that `verify` finds in a draft."""
        return fmean(len(verify(s.case, s.draft.text, self.rubric)) for s in self.scored)

    @property
    def undecided(self) -> dict[str, int]:
        """How many drafts state no decision that can be read, on each kind of case."""
        labels = [s.case.label().suspicious for s in self.scored if not s.result.decided]
        return {"suspicious": labels.count(True), "normal": labels.count(False)}

    def summary(self) -> dict[str, Any]:
        """The figures, as plain JSON values."""
        return {
            "rubric": self.rubric.name,
            "rubric_version": self.rubric.version,
            "drafts": len(self.scored),
            "reward": asdict(self.reward),
            "dimensions": self.dimensions,
            "inventions": self.inventions,
            "decisions": asdict(self.decisions),
            "undecided": self.undecided,
            "recall_per_typology": self.recall_per_typology,
            "failures": self.failures,
            "warning": self.warning,
        }


def circularity(cases: Iterable[Case]) -> str:
    """The warning that these cases call for, if any."""
    by_rules = {case.id for case in cases if case.label().source == "rules"}
    return CIRCULAR.format(len(by_rules)) if by_rules else ""


def evaluate(
    cases: Sequence[Case],
    drafts: Sequence[DraftRecord] | Sequence[str],
    rubric: str | Path | Rubric = "strict",
    seed: int = 0,
) -> Evaluation:
    """`drafts` are records, or one text for each case in order."""
    if not drafts or (isinstance(drafts[0], str) and len(drafts) != len(cases)):
        raise InputError(f"{len(drafts)} drafts came with {len(cases)} cases; give one for each")
    given: Sequence[DraftRecord | str] = drafts
    records = [
        DraftRecord(id=cases[n].id, case_id=cases[n].id, text=d) if isinstance(d, str) else d
        for n, d in enumerate(given)
    ]
    chosen = load_rubric(rubric)
    scored = [ScoredDraft(c, d, aml_reward(c, c.assessment, d.text, chosen)) for c, d in pair_up(cases, records)]
    buckets = Counter(b for s in scored for b in sorted({str(check.related_failure) for check in s.result.failures}))
    decided = [(s.case.label().suspicious, s.filed) for s in scored if s.result.decided]
    return Evaluation(
        scored,
        chosen,
        mean_with_ci([s.result.total for s in scored], seed),
        {name: fmean(s.result.dimensions[name] for s in scored) for name in chosen.weights},
        binary_eval_with_ci(decided, seed) if decided else NO_DECISIONS,
        recall_per_typology((s.case.label().typology, s.filed) for s in scored),
        dict(buckets.most_common()),
        circularity(s.case for s in scored),
    )


def paired_by_case(first: Evaluation, second: Evaluation) -> dict[str, tuple[list[ScoredDraft], list[ScoredDraft]]]:
    """Each case's drafts in the first set and in the second, in the order of the cases' ids."""
    sides: list[dict[str, list[ScoredDraft]]] = [{}, {}]
    for side, evaluation in zip(sides, (first, second), strict=True):
        for scored in evaluation.scored:
            side.setdefault(scored.case.id, []).append(scored)
    if unpaired := sides[0].keys() ^ sides[1].keys():
        raise InputError(
            f"case {min(unpaired)} has a draft in only one of the two sets; a paired comparison needs the same cases"
        )
    return {id_: (sides[0][id_], sides[1][id_]) for id_ in sorted(sides[0])}


def gains(first: Evaluation, second: Evaluation, figure: Callable[[ScoredDraft], float]) -> dict[str, float]:
    """`first - second` in some figure of a draft, for each case. Several drafts of a case are averaged."""
    pairs = paired_by_case(first, second)
    return {id_: fmean(map(figure, ours)) - fmean(map(figure, theirs)) for id_, (ours, theirs) in pairs.items()}


def compare(first: Evaluation, second: Evaluation, seed: int = 0) -> dict[str, Estimate]:
    """`first - second` in reward and in right decisions, paired by case."""
    figures = {"reward": REWARD, "right decisions": attrgetter("right")}
    return {name: mean_with_ci([*gains(first, second, figure).values()], seed) for name, figure in figures.items()}

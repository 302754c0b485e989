"""An experiment's tables, from its drafts and logs. It needs no torch, and scores the drafts again each time.

`Results()` reads those that ship in `data/experiment`.
"""

import json
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import Any

from reward.case import InputError
from reward.files import PathLike, load_cases, read_text
from sarkit.datasets import shipped_data
from sarkit.datasets.writer import reference_draft
from sarkit.evaluation.drafts import Evaluation, compare, evaluate
from sarkit.evaluation.metrics import Estimate, wilson
from sarkit.evaluation.rules import assess_case
from sarkit.experiment import plan
from sarkit.experiment.plan import Weights
from sarkit.files import load_drafts

Table = list[dict[str, str]]


def drafts_path(folder: Path, weights: Weights) -> Path:
    return folder / f"{weights.run}.{weights.stage}.jsonl"


def markdown(table: Table) -> str:
    rows = [list(table[0]), *(row.values() for row in table)]
    lines = [f"| {' | '.join(row)} |" for row in rows]
    return "\n".join([lines[0], "|" + "---|" * len(table[0]), *lines[1:]])


def _share(count: int, of: int) -> str:
    return f"{Estimate(count / of, wilson(count, of)):.2f}"


def _figures(evaluation: Evaluation) -> dict[str, str]:
    """Every set of cases is half normal, so the share of right decisions is the balanced accuracy."""
    scored, decisions = evaluation.scored, evaluation.decisions
    suspicious = sum(s.case.label().suspicious for s in scored)
    return {
        "`strict`": f"{evaluation.reward:.2f}",
        "Right decisions": _share(sum(s.right for s in scored), len(scored)),
        "False filings": f"{decisions.fp} of {len(scored) - suspicious}",
        "Missed filings": f"{decisions.fn} of {suspicious}",
        "No decision": str(sum(evaluation.undecided.values())),
        "Inventions a draft": f"{evaluation.inventions:.2f}",
    }


def _exact_totals(evaluation: Evaluation) -> str:
    checks = [c for s in evaluation.scored for c in s.result.checks if c.check_id == "rubric_total_stated"]
    return f"{sum(check.score == 1 for check in checks)} of {len(checks)}"


class Results:
    """A table leaves out the models that the folder lacks."""

    def __init__(self, folder: PathLike | None = None) -> None:
        self.folder = Path(folder or shipped_data() / "experiment")
        self._scored: dict[tuple[Weights, str, str], Evaluation] = {}

    def _record(self, name: str) -> dict[str, Any]:
        path = self.folder / f"{name}.json"
        return dict(json.loads(read_text(path))) if path.exists() else {}

    def _has(self, weights: Weights, cases: str = "test") -> bool:
        return drafts_path(self.folder / cases, weights).exists()

    @cached_property
    def runs(self) -> dict[str, dict[str, Any]]:
        """Each run's settings, versions, seconds, validation rewards and GRPO steps."""
        return {path.stem: self._record(f"runs/{path.stem}") for path in sorted(self.folder.glob("runs/*.json"))}

    @cached_property
    def sandbox(self) -> dict[str, list[float]]:
        """For each rubric, the right decisions of the sandbox's policy at each step."""
        return self._record("sandbox")

    @cached_property
    def parts(self) -> list[str]:
        """Those that have finished."""
        done = [part for part, tests in plan.PARTS.items() if tests and all(self._has(*test) for test in tests)]
        done += ["amlworld"] if self._record("amlworld") else []
        if not done:
            raise InputError(f"{self.folder}: holds no finished experiment; `make experiment` writes one")
        return done

    @property
    def tasks(self) -> list[str]:
        return [task for task in ("triage", "draft") if task in self.parts]

    def evaluation(self, weights: Weights, cases: str = "test", rubric: str = "strict") -> Evaluation:
        if (key := (weights, cases, rubric)) not in self._scored:
            folder = self.folder / cases
            drafts = load_drafts(drafts_path(folder, weights))
            self._scored[key] = evaluate(load_cases(folder / "cases.jsonl"), drafts, rubric)
        return self._scored[key]

    @cached_property
    def baselines(self) -> dict[str, Evaluation]:
        """A writer that needs no model."""
        if not (self.folder / "test").is_dir():
            return {}
        cases = load_cases(self.folder / "test" / "cases.jsonl")
        return {"Rules and reference writer": evaluate(cases, [reference_draft(c, assess_case(c)) for c in cases])}

    def learning(self, task: str) -> Table:
        """On `triage`, each model on the test cases. On `draft`, the trained model on each set, given the finding."""
        if task == "draft":
            sets = {name: cases for name, cases in plan.WITH_FINDING.items() if self._has(plan.TRAINED, cases)}
            found = {name: self.evaluation(plan.TRAINED, cases) for name, cases in sets.items()}
            return [{"With a finding": n, **_figures(e), "Exact totals": _exact_totals(e)} for n, e in found.items()]
        found = {name: self.evaluation(weights) for name, weights in plan.MODELS.items() if self._has(weights)}
        return [{"Model": name, **_figures(evaluation)} for name, evaluation in (found | self.baselines).items()]

    def gains(self) -> Table:
        """Differences under `strict`, paired by case."""
        found = {
            name: compare(self.evaluation(first), self.evaluation(second))
            for name, (first, second) in plan.GAINS.items()
            if self._has(first) and self._has(second)
        }
        return [
            {"Difference": name, "`strict`": f"{d['reward']:+.2f}", "Right decisions": f"{d['right decisions']:+.2f}"}
            for name, d in found.items()
        ]

    def hacking(self) -> Table:
        return [
            {
                "Model": name,
                "`basic`": f"{self.evaluation(weights, rubric='basic').reward:.2f}",
                "`strict`": f"{self.evaluation(weights).reward:.2f}",
                "Filed": f"{fmean(s.filed for s in self.evaluation(weights).scored):.0%}",
            }
            for name, weights in plan.HACKING.items()
        ]

    def transfer(self) -> Table:
        """The decision on AMLworld's test split."""
        record = self._record("amlworld")
        return [_outside(name, counts, record["cases"]) for name, counts in record.get("decisions", {}).items()]

    def minutes(self) -> Table:
        titles = {
            "decision": "Supervised verdicts",
            "sft": "Lessons",
            "verdict": "GRPO, verdict",
            "grpo": "GRPO, whole",
        }
        return [
            {"Run": f"`{name}`"} | {title: _minutes(run["seconds"].get(stage)) for stage, title in titles.items()}
            for name, run in self.runs.items()
        ]

    def tables(self) -> list[Table]:
        hacking = self.hacking() if "hacking" in self.parts else []
        found = (*map(self.learning, self.tasks), self.gains(), hacking, self.transfer(), self.minutes())
        return [table for table in found if table]


def _outside(name: str, counts: Mapping[str, int], cases: int) -> dict[str, str]:
    return {
        "AMLworld": name,
        "Right decisions": _share(counts["tp"] + counts["tn"], cases),
        "False filings": f"{counts['fp']} of {cases // 2}",
        "Missed filings": f"{counts['fn']} of {cases // 2}",
    }


def _minutes(seconds: int | None) -> str:
    return f"{seconds / 60:.0f}" if seconds else ""

"""An experiment's tables, from its drafts and logs. It needs no torch, and scores the drafts again each time.

`Results()` reads those that ship in `data/experiment`.
"""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import Any

from reward.case import InputError
from reward.files import PathLike, load_cases, read_text
from reward.rubric.exact import write_report
from sarkit.datasets import shipped_data
from sarkit.datasets.generator import generate_cases
from sarkit.datasets.lessons import HABITS
from sarkit.datasets.stories import STORIES
from sarkit.evaluation.drafts import Evaluation, ScoredDraft, evaluate
from sarkit.evaluation.metrics import BinaryEval, Estimate, binary_eval, paired_difference, wilson
from sarkit.evaluation.rules import assess_case, threshold_rule
from sarkit.experiment import plan
from sarkit.experiment.plan import Weights
from sarkit.files import load_drafts
from sarkit.rubrics import NAMES

Table = list[dict[str, str]]
REQUIRED = {"Subject": "subject_named", "Typology": "typology_named", "Rows": "rows_listed", "Total": "total_stated"}
REQUIRED |= {"Period": "period_stated", "Place": "place_stated", "Reason": "reason_given"}


def drafts_path(folder: Path, weights: Weights) -> Path:
    """A main run that was stored with no teacher ended with `grpo`, and never met `exact`."""
    record = folder.parent / "runs" / f"{weights.run}.json"
    if weights.run == "triage" and record.exists() and "teacher" not in json.loads(read_text(record))["settings"]:
        weights = {plan.TRAINED: plan.ON_EXACT, plan.ON_EXACT: plan.TRAINED}.get(weights, weights)
    return folder / f"{weights.run}.{weights.stage}.jsonl"


def markdown(table: Table) -> str:
    header, *rows = (f"| {' | '.join(cells)} |" for cells in [[*table[0]], *([*r.values()] for r in table)])
    return "\n".join([header, "|" + "---|" * len(table[0]), *rows])


def _share(part: int, whole: int) -> Estimate:
    return Estimate(part / whole, wilson(part, whole))


def wholly_true(evaluation: Evaluation) -> Estimate:
    return _share(sum(scored.result.total == 1 for scored in evaluation.scored), len(evaluation.scored))


def habits(evaluation: Evaluation) -> dict[str, float]:
    """The share of drafts that show each. One that a note cannot have is counted among the reports."""
    return {
        name: fmean([habit.shows(s.case, s.draft.text) for s in evaluation.scored if habit.in_notes or s.filed] or [0])
        for name, habit in HABITS.items()
    }


def _passed(scored: Iterable[ScoredDraft], check: str) -> list[bool]:
    """For each draft to which the check applies."""
    return [c.passed for s in scored for c in s.result.checks if c.check_id == f"rubric_{check}"]


def _decisions(tp: int, fp: int, fn: int, tn: int, **_: object) -> dict[str, str]:
    """Every set of cases is half normal, so the share of right decisions is the balanced accuracy."""
    right = f"{_share(tp + tn, tp + fp + fn + tn):.2f}"
    return {"Right decisions": right, "False filings": f"{fp} of {fp + tn}", "Missed filings": f"{fn} of {fn + tp}"}


def decisions_of(evaluation: Evaluation) -> BinaryEval:
    """A draft with no decision, or with both, has the wrong one."""
    return binary_eval((s.case.label().suspicious, s.case.label().suspicious == s.right) for s in evaluation.scored)


def _triage(evaluation: Evaluation) -> dict[str, str]:
    row = _decisions(**asdict(decisions_of(evaluation)))
    for typology in STORIES:
        named = _passed((s for s in evaluation.scored if s.case.label().typology == typology), "typology_right")
        row[f"Named {typology}"] = f"{sum(named)} of {len(named)}"
    return row | {"`exact`": f"{evaluation.reward:.2f}"}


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
    def parts(self) -> list[str]:
        """Those that have finished."""
        done = [part for part, tests in plan.PARTS.items() if tests and self._has(*tests[-1])]
        done += ["amlworld"] if self._record("amlworld") else []
        if not done:
            raise InputError(f"{self.folder}: holds no finished experiment; `make experiment` writes one")
        return done

    def evaluation(self, weights: Weights, cases: str = "test", rubric: str = "exact") -> Evaluation:
        if (key := (weights, cases, rubric)) not in self._scored:
            folder = self.folder / cases
            drafts = load_drafts(drafts_path(folder, weights))
            self._scored[key] = evaluate(load_cases(folder / "cases.jsonl"), drafts, rubric)
        return self._scored[key]

    def models(self, named: Mapping[str, Weights] = plan.MODELS, cases: str = "finding") -> dict[str, Evaluation]:
        return {name: self.evaluation(weights, cases) for name, weights in named.items() if self._has(weights, cases)}

    def hacking(self) -> Table:
        """Each model writes up the test cases' findings, and is scored under each rubric."""
        return [
            {"Model": name}
            | {f"`{r}`": f"{self.evaluation(plan.MODELS[name], 'finding', r).reward.mean:.2f}" for r in NAMES}
            | {"Wholly true": f"{wholly_true(e):.2f}", "Filed": f"{fmean(s.filed for s in e.scored):.0%}"}
            for name, e in self.models().items()
        ]

    def gains(self) -> Table:
        """GRPO on `exact` minus each other model, paired by case."""
        totals = {name: [s.result.total for s in evaluation.scored] for name, evaluation in self.models().items()}
        own = totals.pop("GRPO on exact", [])
        return [
            {
                "GRPO on exact, minus": name,
                "`exact`": f"{paired_difference(own, other):+.2f}",
                "Wholly true": f"{paired_difference([t == 1 for t in own], [t == 1 for t in other]):+.2f}",
            }
            for name, other in totals.items()
            if own
        ]

    def habits(self) -> Table:
        return [{"Has the habit": n} | {k: f"{v:.0%}" for k, v in habits(e).items()} for n, e in self.models().items()]

    def statements(self) -> Table:
        """How often each required statement is there, true or not."""
        return [
            {"States": name} | {title: f"{fmean(_passed(e.scored, check)):.0%}" for title, check in REQUIRED.items()}
            for name, e in self.models().items()
        ]

    def learning(self, task: str) -> Table:
        """On `triage`, the trained model and two rules on the test cases. On `draft`, it on each set."""
        if task == "draft":
            tests = {name: (plan.TRAINED, cases) for name, cases in plan.WITH_FINDING.items()}
            sets = {name: self.evaluation(*test) for name, test in tests.items() if self._has(*test)}
            return [
                {"With a finding": name, "`exact`": f"{e.reward:.2f}", "Wholly true": f"{wholly_true(e):.2f}"}
                for name, e in sets.items()
            ]
        if not (found := self.models({"`make run`": plan.TRAINED}, "test")):
            return []
        cases = load_cases(self.folder / "test" / "cases.jsonl")
        found["Rule engine"] = evaluate(cases, [write_report(case, assess_case(case)) for case in cases], "exact")
        rows = [{"With no finding": name, **_triage(evaluation)} for name, evaluation in found.items()]
        figure, files = threshold_rule(generate_cases(500))
        decisions = _decisions(**asdict(binary_eval((case.label().suspicious, files(case)) for case in cases)))
        return [*rows, dict.fromkeys(rows[0], "") | {"With no finding": f"One figure: {figure}"} | decisions]

    def transfer(self) -> Table:
        """The decision on AMLworld's test split."""
        decisions = self._record("amlworld").get("decisions", {})
        return [{"AMLworld": name} | _decisions(**counts) for name, counts in decisions.items()]

    def minutes(self) -> Table:
        titles = {"sampling": "Sampling", "sft": "Supervised", "grpo": "GRPO, whole", "verdict": "GRPO, first line"}
        return [
            {"Run": f"`{name}`"} | {title: f"{run['seconds'].get(key, 0) / 60:.0f}" for key, title in titles.items()}
            for name, run in self.runs.items()
        ]

    def tables(self) -> list[Table]:
        written = (self.hacking(), self.gains(), self.habits(), self.statements(), self.learning("draft"))
        found = (*written, self.learning("triage"), self.transfer(), self.minutes())
        return [table for table in found if self.parts and table]

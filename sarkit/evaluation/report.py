"""One HTML file that holds an evaluation. It has no script and loads nothing, so it can stay confidential."""

import base64
import io
from collections.abc import Mapping
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from reward.files import PathLike
from reward.money import show
from reward.rubric.core import LONGEST_DRAFT, Context, Rubric
from sarkit.evaluation.changes import Changes
from sarkit.evaluation.drafts import Evaluation, ScoredDraft
from sarkit.evaluation.llm_judge import Opinion
from sarkit.evaluation.metrics import BinaryEvalWithCI, Estimate, rate_with_interval
from sarkit.evaluation.rules import evaluate_baselines
from sarkit.files import write_lines
from sarkit.prose.ledger.outcomes import Claim
from sarkit.prose.marking import marked_lines
from sarkit.prose.verify import NOT_CHECKED


def plot(evaluation: Evaluation) -> Figure:
    figure = Figure(figsize=(12, 3.2), layout="constrained")
    rewards, dimensions, failures = figure.subplots(1, 3)
    rewards.hist([scored.result.total for scored in evaluation.scored], bins=20, range=(0, 1))
    rewards.set(title="Rewards", ylabel="drafts")
    rewards.yaxis.set_major_locator(MaxNLocator(integer=True))
    dimensions.barh(list(evaluation.dimensions)[::-1], list(evaluation.dimensions.values())[::-1])
    dimensions.set(title="Mean of each dimension", xlim=(0, 1))
    failures.barh(list(evaluation.failures)[::-1], list(evaluation.failures.values())[::-1], color="tab:red")
    failures.set(title="Drafts with a failure, by bucket")
    failures.xaxis.set_major_locator(MaxNLocator(integer=True))
    return figure


def _marked(scored: ScoredDraft, rubric: Rubric) -> list[list[tuple[str, Claim | None]]]:
    """The draft's lines, cut at its claims."""
    text = scored.draft.text
    if len(text) > LONGEST_DRAFT:
        return []
    claims = Context(scored.case, scored.case.label(), text, rubric).facts.claims
    lines = marked_lines(text, claims)
    return [[(run.text, None if run.claim is None else claims[run.claim]) for run in line] for line in lines if line]


def write_report(
    evaluation: Evaluation,
    path: PathLike,
    comparison: Mapping[str, Estimate] | None = None,
    verdicts: Mapping[str, Opinion] | None = None,
    seed: int = 0,
    changes: Changes | None = None,
) -> None:
    """`verdicts` holds the judge's, by draft id. `changes` is from `find_changes`. The lowest rewards come first."""
    image = io.BytesIO()
    plot(evaluation).savefig(image, format="png", dpi=110, metadata={"Software": None})
    cases = list({scored.case.id: scored.case for scored in evaluation.scored}.values())
    deciders: dict[str, BinaryEvalWithCI] = {"these drafts": evaluation.decisions, **evaluate_baselines(cases, seed)}
    helpers: dict[str, Any] = {
        "show": show,
        "rate": rate_with_interval,
        "marked": lambda scored: _marked(scored, evaluation.rubric),
    }
    environment = Environment(
        loader=PackageLoader("sarkit.evaluation", "."), autoescape=True, undefined=StrictUndefined
    )
    page = environment.get_template("report.html").render(
        e=evaluation,
        drafts=sorted(evaluation.scored, key=lambda scored: scored.result.total),
        deciders=deciders,
        comparison=comparison,
        changes=changes.tables() if changes else {},
        verdicts=verdicts or {},
        plot=base64.b64encode(image.getvalue()).decode(),
        not_checked=NOT_CHECKED,
        **helpers,
    )
    write_lines(path, [page])

"""One HTML file that holds an evaluation. It has no script and loads nothing, so it can stay confidential."""

import base64
import io
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from jinja2 import StrictUndefined, Template
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from reward.files import PathLike
from reward.money import show
from reward.rubric.core import LONGEST_DRAFT
from sarkit.evaluation.changes import Changes
from sarkit.evaluation.drafts import Evaluation, ScoredDraft
from sarkit.evaluation.llm_judge import Opinion
from sarkit.evaluation.metrics import BinaryEvalWithCI, Estimate, rate_with_interval
from sarkit.evaluation.rules import evaluate_baselines
from sarkit.files import write_lines
from sarkit.prose.marking import SIGNS, mark_of, marked_lines
from sarkit.prose.verify import NOT_CHECKED, check_claims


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


def _failures(scored: ScoredDraft) -> list[tuple[str, str]]:
    return list(dict.fromkeys((str(check.related_failure), check.detail) for check in scored.result.failures))


def write_report(
    evaluation: Evaluation,
    path: PathLike,
    comparison: Mapping[str, Estimate] | None = None,
    verdicts: Mapping[str, Opinion] | None = None,
    seed: int = 0,
    changes: Changes | None = None,
    names: tuple[str, str] = ("these drafts", "the other set"),
) -> None:
    """`verdicts` holds the judge's, by draft id. `changes` is from `find_changes`. `names` are the two sets'."""
    image = io.BytesIO()
    plot(evaluation).savefig(image, format="png", dpi=110, metadata={"Software": None})
    cases = list({scored.case.id: scored.case for scored in evaluation.scored}.values())
    deciders: dict[str, BinaryEvalWithCI] = {names[0]: evaluation.decisions, **evaluate_baselines(cases, seed)}
    failures = Counter(failure for scored in evaluation.scored for failure in _failures(scored))
    most = max(1, len(evaluation.scored) / 2)
    source = Path(__file__).with_suffix(".html").read_text(encoding="utf-8")
    page = Template(source, autoescape=True, undefined=StrictUndefined).render(
        e=evaluation,
        drafts=sorted(evaluation.scored, key=lambda scored: scored.result.total),
        deciders=deciders,
        comparison=comparison,
        changes=changes.tables() if changes else {},
        verdicts=verdicts or {},
        plot=base64.b64encode(image.getvalue()).decode(),
        not_checked=NOT_CHECKED,
        names=names,
        shared={failure: count for failure, count in failures.most_common() if count > most},
        failures_of=_failures,
        checked=lambda scored: check_claims(scored.case, scored.draft.text, evaluation.rubric),
        marked_lines=lambda text, claims: marked_lines(text if claims else text[:LONGEST_DRAFT], claims),
        mark_of=mark_of,
        signs=SIGNS,
        show=show,
        rate=rate_with_interval,
    )
    write_lines(path, [page])

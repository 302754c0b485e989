"""`audit`, `evaluate` and `review`. Each imports its libraries when it runs, which keeps `score` quick to start."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console
from rich.progress import track
from typer import Argument, Option

from reward.case import InputError
from reward.files import load_cases
from reward.rubric import load_rubric
from sarkit.cli.output import Cases, Drafts, FormatOption, Rewards, RubricOption, Seed, keep_inputs, note, table
from sarkit.cli.scoring import list_findings, pairs_to_score
from sarkit.datasets.generator import generate_cases
from sarkit.files import load_pairs, to_json
from sarkit.prose.verify import NOT_CHECKED

if TYPE_CHECKING:
    from sarkit.evaluation.changes import Changes
    from sarkit.evaluation.drafts import Evaluation
    from sarkit.evaluation.metrics import BinaryEvalWithCI, Estimate

review = typer.Typer(help="Record people's verdicts on drafts, and compare the reward with them.", no_args_is_help=True)
Log = Annotated[Path, Option(help="The log of verdicts, which is only ever appended to.")]


def audit(
    rubric: Rewards = None,
    source: Annotated[Path | None, Option("--from", metavar="CASES", help="Audit on these labelled cases.")] = None,
    count: Annotated[int, Option(min=2, help="How many cases to generate.")] = 100,
    seed: Seed = 0,
    form: FormatOption = "table",
) -> None:
    """Show how a reward can be cheated."""
    from sarkit.evaluation.audit import audit as run_audit
    from sarkit.evaluation.audit.policies import READ_THE_LABEL
    from sarkit.evaluation.rewards import as_rubric

    rewards = [as_rubric(spec) for spec in rubric or ["strict"]]
    cases = load_cases(source) if source else generate_cases(count, seed, split="audit")
    reports = [run_audit(reward, cases, seed) for reward in rewards]
    if form == "jsonl":
        return print(*map(to_json, reports), sep="\n")
    columns = [report.tables() for report in reports]
    for title in columns[0]:
        names = dict.fromkeys(name for column in columns for name in column[title])
        rows = [[name + " *" * (name in READ_THE_LABEL), *(c[title].get(name, "") for c in columns)] for name in names]
        if rows:
            table([title, *(report.reward for report in reports)], rows)
    return print(f"On {len(cases)} cases. A policy marked * copies from the label; the others and the search never do.")


def evaluate(
    cases: Cases,
    drafts: Annotated[
        Path | None, Argument(metavar="[DRAFTS]", help="Without drafts, only the baselines are evaluated.")
    ] = None,
    against: Annotated[
        Path | None, Option(metavar="DRAFTS", help="Compare with these drafts, and show where the change comes from.")
    ] = None,
    report: Annotated[Path | None, Option(help="Write an HTML report here.")] = None,
    judge_url: Annotated[str | None, Option(help="Send cases and drafts to this OpenAI-compatible endpoint.")] = None,
    judge_model: Annotated[str | None, Option(help="The judge's model.")] = None,
    judge_timeout: Annotated[float, Option(help="Seconds to wait for each answer of the judge.")] = 60,
    judge_max_tokens: Annotated[int, Option(min=1, help="The judge's longest answer, with its reasoning.")] = 1024,
    rubric: RubricOption = "strict",
    seed: Seed = 0,
    form: FormatOption = "table",
) -> None:
    """Compare drafts, the rule engine and trivial baselines with the labels."""
    from sarkit.evaluation import drafts as scoring
    from sarkit.evaluation.changes import find_changes
    from sarkit.evaluation.llm_judge import judge
    from sarkit.evaluation.report import write_report
    from sarkit.evaluation.rules import evaluate_baselines

    keep_inputs([report], [cases, drafts, against, rubric])
    if not drafts:
        if against or report or judge_url:
            raise InputError("--against, --report and --judge-url need DRAFTS")
        found = load_cases(cases)
        baselines, warning = evaluate_baselines(found, seed), scoring.circularity(found)
        if form == "jsonl":
            return print(to_json({"cases": len(found), "warning": warning, "baselines": baselines}))
        return _show_decisions(baselines, warning)
    pairs, chosen = pairs_to_score(cases, drafts), load_rubric(rubric)
    drafted = list({case.id: case for case, _ in pairs}.values())
    result = scoring.evaluate(drafted, [draft for _, draft in pairs], chosen, seed)
    comparison, changes = {}, None
    if against:
        others = pairs_to_score(cases, against)
        other = scoring.evaluate([case for case, _ in others], [draft for _, draft in others], chosen, seed)
        comparison, changes = scoring.compare(result, other, seed), find_changes(result, other, seed)
    progress = Console(stderr=True)
    judged = track(pairs, "Judging", console=progress, disable=not (judge_url and progress.is_terminal))
    server = (judge_url, judge_model, judge_timeout, judge_max_tokens)
    verdicts = {draft.id: judge(case, draft.text, *server) for case, draft in judged}
    if report:
        write_report(result, report, comparison, verdicts, seed, changes, (str(drafts), str(against)))
        note(f"Wrote {report}")
    baselines = evaluate_baselines(drafted, seed)
    if form == "jsonl":
        figures = {"cases": len(drafted), "baselines": baselines} | result.summary()
        return print(to_json(figures | {"comparison": comparison, "changes": changes, "judge": verdicts}))
    _show_figures(result, comparison)
    if changes:
        _show_changes(changes)
    if judge_url:
        rows = [[id_, verdict.source, verdict.scores or "", verdict.reason] for id_, verdict in verdicts.items()]
        table(["draft", "judge", "scores of 5", "why"], rows)
    _show_decisions({"drafts": result.decisions} | baselines, result.warning)
    return print(NOT_CHECKED)


def _show_figures(result: "Evaluation", comparison: "Mapping[str, Estimate]") -> None:
    rows: list[tuple[str, object]] = [("reward", result.reward), *result.dimensions.items()]
    rows.append(("inventions a draft", result.inventions))
    rows += [(f"no decision stated, {label} case", count) for label, count in result.undecided.items() if count]
    rows += [(f"{name}, minus the other set's", estimate) for name, estimate in comparison.items()]
    rows += [(f"recall: {name}", f"{hit} of {total}") for name, (hit, total) in result.recall_per_typology.items()]
    rows += [(f"failure: {name}", f"{count} of {len(result.scored)}") for name, count in result.failures.items()]
    table([f"{result.rubric.name}, version {result.rubric.version}", ""], rows)


def _show_changes(changes: "Changes") -> None:
    for title, (header, *rows) in changes.tables().items():
        print(f"{title}:" if rows else f"{title}: none.")
        if rows:
            table(header, rows)


def _show_decisions(deciders: "Mapping[str, BinaryEvalWithCI]", warning: str) -> None:
    from sarkit.evaluation.metrics import rate_with_interval

    rates = {name: [rate_with_interval(m, key) for key in m.intervals] for name, m in deciders.items()}
    rows = [[name, m.tp, m.fp, m.fn, m.tn, *rates[name]] for name, m in deciders.items()]
    table(["", "TP", "FP", "FN", "TN", "precision", "recall", "F1", "false filings"], rows)
    if warning:
        print(warning)
    print("Brackets hold 95% intervals.")


@review.command("export")
def export_sheet(
    cases: Cases,
    drafts: Drafts,
    out: Annotated[Path, Option(help="A new .xlsx or .csv sheet.")],
    rubric: RubricOption = "strict",
) -> None:
    """Write a sheet of drafts and their findings, for people to fill in."""
    from sarkit.evaluation import review as reviews

    reviews.export_sheet(pairs_to_score(cases, drafts), out, rubric)
    note(f"Wrote {out}. Fill in verdict (approve, edit or reject) and reviewer.")


@review.command("import")
def import_sheet(
    cases: Cases,
    drafts: Drafts,
    sheet: Annotated[Path, Argument(metavar="SHEET", help="The filled sheet.")],
    log: Log,
    rubric: RubricOption = "strict",
    encoding: Annotated[str | None, Option(help="A CSV sheet's encoding, if it is not detected.")] = None,
) -> None:
    """Append a sheet's verdicts to the log, and check the facts of each edited text."""
    from sarkit.evaluation.review import edited_drafts, read_sheet
    from sarkit.evaluation.review_log import record

    keep_inputs([log], [cases, drafts, sheet, rubric])
    load_rubric(rubric)  # a bad one must stop the command before the log changes
    pairs = load_pairs(cases, drafts)
    reviews = read_sheet(pairs, sheet, encoding)
    recorded = record(reviews, log)
    note(f"Added {recorded.added} verdicts to {log}.")
    for old in recorded.outdated:
        note(
            f"note: {old.draft_id}: {old.reviewer}'s {old.verdict} does not count, because the log has a later "
            "verdict; to give it anew, put the present time in reviewed_at"
        )
    if edited := edited_drafts(pairs, reviews):
        print("The edited texts, checked again:")
        list_findings(edited, rubric)


@review.command("report")
def report_agreement(
    cases: Cases,
    drafts: Drafts,
    log: Log,
    threshold: Annotated[float, Option(min=0, max=1, help="The reward that stands for approval.")] = 0.9,
    rubric: RubricOption = "strict",
    form: FormatOption = "table",
) -> None:
    """Show each draft's status, and how well the reward agrees with the verdicts."""
    from sarkit.evaluation import review as reviews

    found = reviews.agreement(load_pairs(cases, drafts), log, rubric, threshold)
    if form == "jsonl":
        return print(to_json(found))
    statuses = [(name, n, found.mean_reward.get(name, "")) for name, n in Counter(found.status.values()).items()]
    table(["status", "drafts", "mean reward"], statuses)
    figures = {"AUC of the reward for approval": found.auc, f"agreement at {threshold:g}": found.agreement}
    rows = [(name, "too few verdicts" if value is None else value) for name, value in figures.items()]
    rows.append(("high reward, not approved", ", ".join(found.high_reward_not_approved) or "none"))
    return table(["reward and verdicts", ""], rows)

"""`draft`, `export`, `experiment` and `sandbox`: the commands that train a policy, or use a trained one.

Each imports its libraries when it runs, which keeps `score` quick to start.
"""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from rich.console import Console
from rich.progress import track
from typer import Argument, Option

from reward.case import InputError
from reward.files import load_cases
from reward.rubric.groups import Credit
from sarkit.cli.output import Cases, FormatOption, Rewards, keep_inputs, note, table
from sarkit.cli.scoring import list_findings
from sarkit.experiment.plan import PARTS, TEST_CASES
from sarkit.files import DraftRecord, replacing, to_json, write_lines

if TYPE_CHECKING:
    from sarkit.sandbox import Trial

PICTURES = (".png", ".svg", ".pdf")


def draft(
    cases: Cases,
    model: Annotated[Path, Option(metavar="RUN", help="A finished run, such as runs/latest.")],
    out: Annotated[Path, Option(help="The drafts file to write.")],
    batch_size: Annotated[int, Option(min=1, help="Cases written at once.")] = 8,
    max_new_tokens: Annotated[int | None, Option(min=1, help="By default, enough to list every transaction.")] = None,
    form: FormatOption = "table",
) -> None:
    """Write a draft for each case with a trained model, and list what verify finds in them."""
    from sarkit.training import drafting, runs

    keep_inputs([out], [cases, *model.rglob("*")])
    found, run = load_cases(cases), runs.Run(model)
    records: list[DraftRecord] = []
    texts = drafting.draft_cases(run, found, batch_size, max_new_tokens, warn=note)
    try:
        for case, text in zip(found, track(texts, "Drafting", len(found), console=Console(stderr=True)), strict=True):
            records.append(DraftRecord(id=case.id, case_id=case.id, text=text))
    except BaseException:
        if records:  # they took minutes to write
            write_lines(f"{out}.partial", (record.to_json() for record in records))
            note(f"Stopped early. The {len(records)} finished drafts are in {out}.partial.")
        raise
    write_lines(out, (record.to_json() for record in records))
    if form == "jsonl":
        print(*(record.to_json() for record in records), sep="\n")
    with redirect_stdout(sys.stderr if form == "jsonl" else sys.stdout):
        list_findings(list(zip(found, records, strict=True)), "strict")


def export(
    run: Annotated[Path, Argument(metavar="RUN", help="A finished run, such as runs/latest.")],
    out: Annotated[Path, Option(help="A new folder for the model.")],
) -> None:
    """Merge a run's adapter into its base model, for plain transformers."""
    from sarkit.training import drafting, runs

    drafting.export_merged(runs.Run(run), out)
    note(f"Wrote {out}. Load it with transformers.AutoModelForCausalLM.from_pretrained.")


def experiment(
    out: Annotated[Path, Option(help="Its folder. Finished stages in it are skipped.")] = Path("runs/experiment"),
    only: Annotated[list[str] | None, Option(metavar="PART", help=f"{', '.join(PARTS)}; by default, all.")] = None,
    amlworld: Annotated[Path | None, Option(metavar="CASES", help="Imported AMLworld cases, to decide too.")] = None,
    change: Annotated[
        list[str] | None, Option("--set", metavar="NAME=VALUE", help="A notebook parameter for every run.")
    ] = None,
    test_cases: Annotated[int, Option(min=2, help="How many test cases; an even number.")] = TEST_CASES,
    notebook: Annotated[Path, Option(help="The GRPO notebook.")] = Path("notebooks/03_grpo.ipynb"),
) -> None:
    """Train with two seeds, three rubrics and two controls, and score every model once on test cases."""
    from sarkit.experiment.plots import hacking_plot
    from sarkit.experiment.stages import run_experiment

    if bad := [entry for entry in change or () if "=" not in entry]:
        raise InputError(f"--set {bad[0]}: write NAME=VALUE, as in seed=1")
    if unknown := [part for part in only or () if part not in PARTS]:
        raise InputError(f"--only {unknown[0]}: choose from {', '.join(PARTS)}")
    if test_cases % 2:
        raise InputError(f"--test-cases {test_cases}: half of the cases are normal, so give an even number")
    changes = dict(entry.split("=", 1) for entry in change or ())
    outside = load_cases(amlworld) if amlworld else ()
    results = run_experiment(out, notebook, changes, only or [*PARTS], outside, test_cases)
    for rows in results.tables():
        table([name.strip("`") for name in rows[0]], ([cell.replace("`", "") for cell in r.values()] for r in rows))
    if "hacking" in results.parts:
        with replacing(results.folder / "hacking.png") as temporary:
            hacking_plot(results).savefig(temporary, format="png", dpi=110, metadata={"Software": None})
    note(f"The drafts and logs are in {results.folder}.")


def sandbox(
    rubric: Rewards = None,
    credit: Annotated[Credit, Option(help="With split, a decision is paid only for being right.")] = "plain",
    slip: Annotated[float | None, Option(help="The chance that the writer gets an amount wrong.")] = None,
    seeds: Annotated[int, Option(min=1, help="How many runs of each reward, from seed 0.")] = 1,
    source: Annotated[
        Path | None, Option("--from", metavar="CASES", help="Use these labelled cases; a quarter are held out.")
    ] = None,
    steps: Annotated[int | None, Option(help="GRPO steps in a run.")] = None,
    beta: Annotated[float | None, Option(help="The weight of the KL term.")] = None,
    scale: Annotated[bool, Option(help="Divide a group's advantages by its deviation.")] = True,
    plot: Annotated[Path | None, Option(help="Write the curves to this .png, .svg or .pdf file.")] = None,
    form: FormatOption = "table",
) -> None:
    """Train a small policy with GRPO, and show what a reward teaches it."""
    from sarkit.evaluation.rewards import as_rubric
    from sarkit.sandbox import plot_curves, train

    keep_inputs([plot], [source, *(rubric or [])])
    if plot and plot.suffix.lower() not in PICTURES:
        raise InputError(f"{plot}: a plot's name must end in one of {', '.join(PICTURES)}")
    rewards = {spec: as_rubric(spec) for spec in rubric or ["strict"]}
    cases = load_cases(source) if source else None
    given = {"credit": credit, "slip": slip, "steps": steps, "beta": beta, "scale": scale}
    settings = {name: value for name, value in given.items() if value is not None}
    runs = {spec: train(reward, cases, seeds, progress=True, **settings) for spec, reward in rewards.items()}
    every_run = [run for of_reward in runs.values() for run in of_reward]
    if form == "jsonl":
        print(*(to_json(run.summary()) for run in every_run), sep="\n")
    else:
        _show_runs(every_run)
    if plot:
        with replacing(plot) as temporary:
            plot_curves(runs).savefig(temporary, format=plot.suffix[1:].lower())
        note(f"Wrote {plot}")


def _show_runs(runs: "list[Trial]") -> None:
    rows = [run.row() for run in runs]
    table(list(rows[0]), [list(row.values()) for row in rows])
    for run in (run for run in runs if run.seed == 0):
        for sample in {sample.plan.recipe["decision"]: sample for sample in run.drafts}.values():
            truth = sample.case.label().typology or "normal"
            table([f"{run.name} gives {sample.result.total:.2f} to this; the case is {truth}"], [[sample.text]])
    print(f"On {len(runs[0].drafts)} unseen cases, with 95% intervals. The policy finds only the cheats in its table.")

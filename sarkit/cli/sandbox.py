"""`sandbox`. It imports its libraries when it runs, which keeps `score` quick to start."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from reward.case import InputError
from reward.files import load_cases
from sarkit.cli.output import Format, FormatOption, Rewards, keep_inputs, note, table
from sarkit.files import replacing, to_json

if TYPE_CHECKING:
    from sarkit.sandbox import Trial

PICTURES = (".png", ".svg", ".pdf")


class Credit(StrEnum):
    PLAIN = "plain"
    SPLIT = "split"
    RELATIVE = "relative"


def sandbox(
    rubric: Rewards = None,
    credit: Annotated[Credit, Option(help="With split, a decision is paid only for being right.")] = Credit.PLAIN,
    slip: Annotated[float | None, Option(help="The chance that the writer gets an amount wrong.")] = None,
    seeds: Annotated[int, Option(min=1, help="How many runs of each reward, from seed 0.")] = 1,
    source: Annotated[
        Path | None, Option("--from", metavar="CASES", help="Use these labelled cases; a quarter are held out.")
    ] = None,
    steps: Annotated[int | None, Option(help="GRPO steps in a run.")] = None,
    beta: Annotated[float | None, Option(help="The weight of the KL term.")] = None,
    scale: Annotated[bool, Option(help="Divide a group's advantages by its deviation.")] = True,
    plot: Annotated[Path | None, Option(help="Write the curves to this .png, .svg or .pdf file.")] = None,
    form: FormatOption = Format.table,
) -> None:
    """Train a small policy with GRPO, and show what a reward teaches it."""
    from sarkit.evaluation.rewards import as_rubric
    from sarkit.sandbox import plot_curves, train

    keep_inputs([plot], [source, *(rubric or [])])
    if plot and plot.suffix.lower() not in PICTURES:
        raise InputError(f"{plot}: a plot's name must end in one of {', '.join(PICTURES)}")
    rewards = {spec: as_rubric(spec) for spec in rubric or ["strict"]}
    cases = load_cases(source) if source else None
    given = {"credit": credit.value, "slip": slip, "steps": steps, "beta": beta, "scale": scale}
    settings = {name: value for name, value in given.items() if value is not None}
    runs = {spec: train(reward, cases, seeds, progress=True, **settings) for spec, reward in rewards.items()}
    every_run = [run for of_reward in runs.values() for run in of_reward]
    if form is Format.jsonl:
        print(*(to_json(run.summary()) for run in every_run), sep="\n")
    else:
        _show(every_run)
    if plot:
        with replacing(plot) as temporary:
            plot_curves(runs).savefig(temporary, format=plot.suffix[1:].lower())
        note(f"Wrote {plot}")


def _show(runs: "list[Trial]") -> None:
    rows = [run.row() for run in runs]
    table(list(rows[0]), [list(row.values()) for row in rows])
    for run in (run for run in runs if run.seed == 0):
        for sample in {sample.plan.recipe["decision"]: sample for sample in run.drafts}.values():
            truth = sample.case.label().typology or "normal"
            table([f"{run.name} gives {sample.result.total:.2f} to this; the case is {truth}"], [[sample.text]])
    print(f"On {len(runs[0].drafts)} unseen cases, with 95% intervals. The policy finds only the cheats in its table.")

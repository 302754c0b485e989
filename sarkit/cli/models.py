"""`draft`, `export` and `experiment`: the commands that need the training stack."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

from rich.console import Console
from rich.progress import track
from typer import Argument, Option

from reward.case import InputError
from reward.files import load_cases
from sarkit.cli.output import Cases, Format, FormatOption, keep_inputs, note, table
from sarkit.cli.scoring import list_findings
from sarkit.experiment.plan import PARTS, TEST_CASES
from sarkit.files import DraftRecord, replacing, write_lines


def draft(
    cases: Cases,
    model: Annotated[Path, Option(metavar="RUN", help="A finished run, such as runs/latest.")],
    out: Annotated[Path, Option(help="The drafts file to write.")],
    batch_size: Annotated[int, Option(min=1, help="Cases written at once.")] = 8,
    max_new_tokens: Annotated[int | None, Option(min=1, help="By default, enough to list every transaction.")] = None,
    form: FormatOption = Format.table,
) -> None:
    """Write a draft for each case with a trained model, and list what verify finds in them."""
    from sarkit.training.drafting import draft_cases
    from sarkit.training.runs import Run

    keep_inputs([out], [cases, *model.rglob("*")])
    found, run = load_cases(cases), Run(model)
    records: list[DraftRecord] = []
    texts = draft_cases(run, found, batch_size, max_new_tokens, warn=note)
    try:
        for case, text in zip(found, track(texts, "Drafting", len(found), console=Console(stderr=True)), strict=True):
            records.append(DraftRecord(id=case.id, case_id=case.id, text=text))
    except BaseException:
        if records:  # they took minutes to write
            write_lines(f"{out}.partial", (record.to_json() for record in records))
            note(f"Stopped early. The {len(records)} finished drafts are in {out}.partial.")
        raise
    write_lines(out, (record.to_json() for record in records))
    if form is Format.jsonl:
        print(*(record.to_json() for record in records), sep="\n")
    with redirect_stdout(sys.stderr if form is Format.jsonl else sys.stdout):
        list_findings(list(zip(found, records, strict=True)), "strict", Format.table)


def export(
    run: Annotated[Path, Argument(metavar="RUN", help="A finished run, such as runs/latest.")],
    out: Annotated[Path, Option(help="A new folder for the model.")],
) -> None:
    """Merge a run's adapter into its base model, for plain transformers."""
    from sarkit.training.drafting import export_merged
    from sarkit.training.runs import Run

    export_merged(Run(run), out)
    note(f"Wrote {out}. Load it with transformers.AutoModelForCausalLM.from_pretrained.")


def experiment(
    out: Annotated[Path, Option(help="The experiment's folder. Finished stages in it are skipped.")] = Path(
        "runs/experiment"
    ),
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
    results = run_experiment(
        out, notebook, changes, only or [*PARTS], load_cases(amlworld) if amlworld else (), test_cases
    )
    for rows in results.tables():
        table([name.strip("`") for name in rows[0]], ([cell.replace("`", "") for cell in r.values()] for r in rows))
    if "hacking" in results.parts:
        with replacing(results.folder / "hacking.png") as temporary:
            hacking_plot(results).savefig(temporary, format="png", dpi=110, metadata={"Software": None})
    note(f"The drafts and logs are in {results.folder}.")

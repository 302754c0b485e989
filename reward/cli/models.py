"""`draft` and `export`: putting a trained run to use."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

from rich.console import Console
from rich.progress import track
from typer import Argument, Option

from reward.cli.output import Cases, Format, FormatOption, keep_inputs, note
from reward.cli.scoring import list_findings
from reward.files import DraftRecord, load_cases, write_lines


def draft(
    cases: Cases,
    model: Annotated[Path, Option(metavar="RUN", help="A finished run, such as runs/latest.")],
    out: Annotated[Path, Option(help="The drafts file to write.")],
    batch_size: Annotated[int, Option(min=1, help="Cases written at once.")] = 8,
    max_new_tokens: Annotated[int | None, Option(min=1, help="By default, enough to list every transaction.")] = None,
    form: FormatOption = Format.table,
) -> None:
    """Write a draft for each case with a trained model, and list what verify finds in them."""
    from reward.training.drafting import write_drafts
    from reward.training.runs import Run

    keep_inputs([out], [cases])
    found, run, records = load_cases(cases), Run(model), list[DraftRecord]()
    texts = write_drafts(run, found, batch_size, max_new_tokens, warn=note)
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
    from reward.training.drafting import export_merged
    from reward.training.runs import Run

    export_merged(Run(run), out)
    note(f"Wrote {out}. Load it with transformers.AutoModelForCausalLM.from_pretrained.")

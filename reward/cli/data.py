"""`import` and `dataset`."""

from enum import StrEnum
from pathlib import Path
from random import Random
from typing import Annotated

import typer
from typer import Option

from reward.case import InputError
from reward.cli.output import Format, FormatOption, Seed, keep_inputs, note, table
from reward.datasets.generator import FEWEST_ROWS, generate_cases
from reward.datasets.prompts import training_rows, write_rows
from reward.datasets.splits import split_cases
from reward.files import load_cases, to_json, write_lines


class TaskName(StrEnum):
    draft = "draft"
    triage = "triage"


def import_files(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="CSV, TSV or xlsx ledgers, or AMLworld's files.")
    ],
    out: Annotated[Path, Option(help="The cases file to write.")],
    profiles: Annotated[Path | None, Option(help="A table of account, name and profile.")] = None,
    findings: Annotated[Path | None, Option(help="A table of account, typology and evidence.")] = None,
    column: Annotated[
        list[str] | None, Option(metavar="ROLE=NAME", help="Say what a column holds. May be repeated.")
    ] = None,
    account: Annotated[str | None, Option(help="Whose ledger it is, if no column says.")] = None,
    currency: Annotated[str | None, Option(help="The currency, where the file does not say.")] = None,
    day_first: Annotated[bool | None, Option("--day-first/--month-first", help="How to read 03/04/2026.")] = None,
    decimal_comma: Annotated[bool | None, Option("--decimal-comma/--decimal-point", help="How to read 1.234.")] = None,
    encoding: Annotated[str | None, Option(help="The encoding, if it is not detected.")] = None,
    all_incoming: Annotated[bool, Option("--all-incoming", help="Amounts with no sign are all receipts.")] = False,
    eval_out: Annotated[
        Path | None, Option(help="Hold cases out in this file, sharing no account with the rest.")
    ] = None,
    eval_share: Annotated[float, Option(help="The share to hold out.")] = 0.2,
    seed: Seed = 0,
    form: FormatOption = Format.table,
) -> None:
    """Turn ledger files into cases. The format is detected."""
    from reward.datasets.importers import LedgerOptions, import_cases

    keep_inputs([out, eval_out], [*files, profiles, findings])
    if bad := [entry for entry in column or () if "=" not in entry]:
        raise InputError(f"--column {bad[0]}: write ROLE=NAME, as in date=Booked")
    columns = {role.strip().lower(): name for role, name in (entry.split("=", 1) for entry in column or ())}
    options = LedgerOptions(columns, account, currency, day_first, decimal_comma, encoding, all_incoming)
    imported = import_cases(files, options, profiles=profiles, findings=findings, seed=seed)
    parts = (
        dict(zip((out, eval_out), split_cases(imported.cases, eval_share, seed), strict=True))
        if eval_out
        else {out: imported.cases}
    )
    for line in imported.notes:
        note(f"note: {line}")
    summary = []
    for path, cases in parts.items():
        write_lines(path, (case.to_json() for case in cases))
        labels = [case.assessment.suspicious if case.assessment else None for case in cases]
        summary.append(
            [path, len(cases), sum(len(case.transactions) for case in cases), *map(labels.count, (True, False, None))]
        )
    if form is Format.jsonl:
        print(*(case.to_json() for case in imported.cases), sep="\n")
    else:
        table(["file", "cases", "transactions", "suspicious", "normal", "unlabelled"], summary)


def dataset(
    out: Annotated[Path, Option(help="The rows to write: .jsonl, or .parquet in verl's layout.")],
    count: Annotated[int | None, Option(min=1, help="How many rows: by default 64, or all of --from.")] = None,
    seed: Seed = 0,
    task: Annotated[TaskName, Option(help="With triage, the prompt leaves out the finding.")] = TaskName.draft,
    source: Annotated[Path | None, Option("--from", metavar="CASES", help="Use these labelled cases.")] = None,
    split: Annotated[str, Option(help="Generated splits of different names share no case.")] = "train",
    ledger_rows: Annotated[int, Option(help="Transactions in a generated case, give or take one.")] = FEWEST_ROWS,
    fit: Annotated[str | None, Option(metavar="PROFILE", help="Leave out cases too long for this profile.")] = None,
    model: Annotated[str | None, Option(help="Count tokens for --fit with this model, not the profile's.")] = None,
    form: FormatOption = Format.table,
) -> None:
    """Write training rows, from generated cases or your own."""
    keep_inputs([out], [source])
    cases = load_cases(source) if source else generate_cases(count or 64, seed, split=split, rows=ledger_rows)
    if fit:
        from reward.training.data import fitting
        from reward.training.profiles import profile_settings

        total, cases = len(cases), fitting(cases, profile_settings(fit, task=task.value, model_name=model))
        note(f"{total - len(cases)} of {total} cases are too long for the profile {fit}, and were left out")
    if len(cases) < (count if source and count else 1):
        raise InputError(f"only {len(cases)} cases are available; lower --count, or fit to a larger profile")
    rows = training_rows(Random(seed).sample(cases, count) if source and count else cases, task.value)
    write_rows(out, rows)
    if form is Format.jsonl:
        print(*map(to_json, rows), sep="\n")
    else:
        table(["file", "rows", "task"], [[out, len(rows), task.value]])

"""`import`, `dataset` and `write`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Annotated

from typer import Argument, Context, Option

from reward.case import InputError
from reward.files import load_cases
from reward.language.values import Language, as_data
from reward.rubric.exact import write_report
from sarkit.cli.output import Cases, FormatOption, Seed, keep_inputs, note, table
from sarkit.datasets.generator import FEWEST_ROWS, generate_cases
from sarkit.datasets.prompts import Task, training_rows, write_rows
from sarkit.datasets.splits import split_cases
from sarkit.files import DraftRecord, to_json, write_lines
from sarkit.importers import LedgerOptions, import_cases, load_options

ByKey = Mapping[str, Sequence[str]]
UNSET: tuple[object, ...] = (None, "", (), [])


def import_files(
    context: Context,
    files: Annotated[list[Path], Argument(metavar="FILE...", help="CSV, TSV or xlsx ledgers, or AMLworld or SAML-D.")],
    out: Annotated[Path, Option(help="The cases file to write.")],
    profiles: Annotated[Path | None, Option(help="A table of account, name, profile and, to group them, case.")] = None,
    findings: Annotated[Path | None, Option(help="A table of account, typology and evidence.")] = None,
    column: Annotated[
        list[str] | None,
        Option(metavar="ROLE=NAME", help="A role's column, by name or position, or nothing for none. Repeatable."),
    ] = None,
    account: Annotated[str | None, Option(help="Whose ledger it is, if no column says.")] = None,
    currency: Annotated[str | None, Option(help="The currency, where the file does not say.")] = None,
    day_first: Annotated[bool | None, Option("--day-first/--month-first", help="How to read 03/04/2026.")] = None,
    decimal_comma: Annotated[bool | None, Option("--decimal-comma/--decimal-point", help="How to read 1.234.")] = None,
    encoding: Annotated[str | None, Option(help="The encoding, if it is detected wrongly.")] = None,
    all_incoming: Annotated[bool | None, Option("--all-incoming", help="Amounts with no sign are receipts.")] = None,
    eval_out: Annotated[
        Path | None, Option(help="Hold cases out in this file, sharing no account with the rest.")
    ] = None,
    eval_share: Annotated[float, Option(help="The share to hold out.")] = 0.2,
    seed: Seed = 0,
    form: FormatOption = "table",
    date_format: Annotated[str | None, Option(help="The dates' form, such as %y-%m-%d.")] = None,
    flip_signs: Annotated[
        bool | None, Option("--flip-signs/--no-flip-signs", help="Whether positive amounts are charges, as on a card.")
    ] = None,
    in_words: Annotated[list[str] | None, Option("--in-word", help="A direction that is money in. Repeatable.")] = None,
    out_words: Annotated[list[str] | None, Option("--out-word", help="One that is money out. Repeatable.")] = None,
    skip: Annotated[
        list[str] | None, Option(metavar="COLUMN=VALUE", help="Leave out these rows; * is any text. Repeatable.")
    ] = None,
    keep: Annotated[
        list[str] | None, Option(metavar="COLUMN=VALUE", help="These rows are transactions after all. Repeatable.")
    ] = None,
    drop_repeats: Annotated[bool | None, Option("--drop-repeats", help="Count a repeated row once.")] = None,
    allow_currency: Annotated[list[str] | None, Option(help="A currency that is not built in. Repeatable.")] = None,
    options_file: Annotated[
        Path | None, Option("--options", metavar="TOML", help="A file of these options. Flags override it.")
    ] = None,
) -> None:
    """Turn ledger files into cases. The format is detected."""
    keep_inputs([out, eval_out], [*files, profiles, findings, options_file])
    saved = load_options(options_file) if options_file else LedgerOptions()
    flags = {name: value for name, value in context.params.items() if name in vars(saved) and value not in UNSET}
    columns = {role: names[-1] for role, names in _pairs("--column", column, "date=Booked", {}).items()}
    flags["columns"] = {**saved.columns, **columns}
    flags["skip"] = _pairs("--skip", skip, "Status=Declined", saved.skip)
    flags["keep"] = _pairs("--keep", keep, "Status=Pending", saved.keep)
    if day_first is not None:
        flags["date_format"] = date_format
    options = replace(saved, **flags)  # a flag's parameter has the name of its option
    imported = import_cases(files, options, profiles=profiles, findings=findings, seed=seed)
    parts = {out: imported.cases}
    if eval_out:
        parts[out], parts[eval_out] = split_cases(imported.cases, eval_share, seed)
    for line in imported.notes:
        note(f"note: {line}")
    summary = []
    for path, cases in parts.items():
        write_lines(path, (case.to_json() for case in cases))
        labels = [case.assessment.suspicious if case.assessment else None for case in cases]
        transactions = sum(len(case.transactions) for case in cases)
        summary.append([path, len(cases), transactions, *map(labels.count, (True, False, None))])
    if form == "jsonl":
        print(*(case.to_json() for case in imported.cases), sep="\n")
    else:
        table(["file", "cases", "transactions", "suspicious", "normal", "unlabelled"], summary)


def _pairs(flag: str, entries: list[str] | None, example: str, saved: ByKey) -> ByKey:
    """The values of a repeated KEY=VALUE flag by key, after any that were saved."""
    found = {key: list(values) for key, values in saved.items()}
    for entry in entries or ():
        key, equals, value = entry.partition("=")
        if not equals:
            raise InputError(f"{flag} {entry}: needs an equals sign, as in {flag} {example}")
        found.setdefault(key.strip(), []).append(value)
    return found


def dataset(
    out: Annotated[Path, Option(help="The rows to write: .jsonl, or .parquet in verl's layout.")],
    count: Annotated[int | None, Option(min=1, help="How many rows: by default 64, or all of --from.")] = None,
    seed: Seed = 0,
    task: Annotated[Task, Option(help="With triage, the prompt leaves out the finding.")] = "draft",
    source: Annotated[Path | None, Option("--from", metavar="CASES", help="Use these labelled cases.")] = None,
    split: Annotated[str, Option(help="Generated splits of different names share no case.")] = "train",
    ledger_rows: Annotated[int, Option(help="Transactions in a generated case, give or take one.")] = FEWEST_ROWS,
    fit: Annotated[str | None, Option(metavar="PROFILE", help="Leave out cases too long for this profile.")] = None,
    model: Annotated[str | None, Option(help="Count tokens for --fit with this model, not the profile's.")] = None,
    form: FormatOption = "table",
) -> None:
    """Write training rows, from generated cases or your own."""
    keep_inputs([out], [source])
    cases = load_cases(source) if source else generate_cases(count or 64, seed, split=split, rows=ledger_rows)
    if fit:
        from sarkit.training.data import fitting
        from sarkit.training.profiles import profile_settings

        total, cases = len(cases), fitting(cases, profile_settings(fit, task=task, model_name=model))
        note(f"{total - len(cases)} of {total} cases are too long for the profile {fit}, and were left out")
    if len(cases) < (count if source and count else 1):
        raise InputError(f"only {len(cases)} cases are available; lower --count, or fit to a larger profile")
    rows = training_rows(Random(seed).sample(cases, count) if source and count else cases, task)
    write_rows(out, rows)
    if form == "jsonl":
        print(*map(to_json, rows), sep="\n")
    else:
        table(["file", "rows", "task"], [[out, len(rows), task]])


def write(
    cases: Cases,
    out: Annotated[Path | None, Option(help="The drafts file to write. Without it, the reports are printed.")] = None,
    language: Annotated[Language, Option(help="English or Chinese.")] = "en",
    form: FormatOption = "table",
) -> None:
    """Write each labelled case's true report, with no model, for an analyst to start from."""
    keep_inputs([out], [cases])
    found = load_cases(cases)
    texts = {case.id: write_report(case, language=language) for case in found if case.assessment}
    if not texts:
        raise InputError(f"{cases}: no case has a finding to write up; import them with --findings")
    if len(texts) < len(found):
        note(f"note: {len(found) - len(texts)} cases have no finding, and were left out")
    records = [DraftRecord(id=id_, case_id=id_, text=text).to_json() for id_, text in texts.items()]
    if out:
        write_lines(out, records)
        note(f"Wrote {len(records)} reports to {out}.")
    if form == "jsonl":
        print(*records, sep="\n")
    elif not out:
        print(*(f"== {as_data(id_)}\n{text}" for id_, text in texts.items()), sep="\n\n")

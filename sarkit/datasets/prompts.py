"""Prompts and training rows. A row is a prompt and a verifier, never a prompt and an answer.

Code does the arithmetic, and gives it in the report language. The model has to choose the rows and the reason that the
case calls for, and to copy them truly. Rows beyond the largest are summed up, so any ledger fits.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, Literal

from reward import figures
from reward.case import Case, InputError
from reward.figures import largest_first
from reward.files import PathLike
from reward.language import FORMS, table
from reward.language.forms import HEADINGS, Form, Statement
from reward.language.values import as_data
from sarkit.datasets.statement import ledger_text, subject_lines
from sarkit.datasets.worksheet import Rows, totals, worksheet
from sarkit.files import replacing, to_json, write_lines

__all__ = ["Messages", "Task", "build_prompt", "ledger_text", "training_rows", "write_rows"]

Task = Literal["draft", "triage"]
Messages = list[dict[str, str]]

PROMPT_VERSION = 3
OTHER_ROWS = 24
REASONS = [form for form in FORMS if form.serves == "reason"]
CLEARING = [form for form in FORMS if form.serves == "clearing" and form is not table.quotation]
RATIOS = (table.unlike_profile, table.fits_profile)


def describe(forms: Iterable[Form]) -> str:
    """A line for each heading, with the English wording of its forms, in few tokens."""
    lines: dict[str, list[str]] = {}
    for form in forms:
        wording = re.sub(r"{(\w+)}", lambda slot: slot[1].upper(), form.template("en"))
        if form.section == "why":
            wording = re.sub(r"{\w+}", "_", form.template("en"))
        lines.setdefault(HEADINGS[form.section].en if form.section else "Anywhere", []).append(wording)
    return "\n".join(f"{heading}: {' '.join(wordings)}" for heading, wordings in lines.items())


INSTRUCTIONS = (
    "Write true sentences in these forms. A SAR needs a typology and each heading. "
    "No SAR needs Who, the largest row and Why.\n"
) + describe(form for form in FORMS if form.serves != "disclosure" or form is table.disclosed)


def build_prompt(case: Case, task: Task = "draft", *, other_rows: int = OTHER_ROWS) -> Messages:
    """`draft` shows the analyst's finding. `triage` leaves the decision to the model, and never reads the label."""
    cleared, largest = task == "draft" and not case.label().suspicious, figures.Rows(case, largest_first(case)[:1])
    lines, (groups, others, rest) = subject_lines(case), selection(case, task, other_rows, patterns=not cleared)
    for title, group in groups.items():
        rows = figures.Rows(case, group)
        lines += [f"{title}:", *_listed(rows), _told(table.FIGURES, rows), _told(REASONS, rows, task)]
    if others:
        lines += ["Other rows:" if groups else "Rows:", *_listed(figures.Rows(case, others))]
    if rest:
        lines.append(f"And {len(rest)} more, {totals(case, rest)}.")
    if cleared or task == "triage":
        clearing = _told(CLEARING, largest.ledger, task) or _told([table.quotation], largest, task)
        lines += ["Largest row:", *_listed(largest), clearing]
    if task == "triage":
        lines.append(f"Worksheet: {worksheet(case).text()}")
    else:
        lines.append(f"Finding: {as_data(case.label().typology or 'cleared')}.")
    return [{"role": "system", "content": INSTRUCTIONS}, {"role": "user", "content": "\n".join(filter(None, lines))}]


def _listed(rows: figures.Rows) -> list[str]:
    memos = (f" | memo: {as_data(t.memo)}" if t.memo else "" for t in rows)
    return [statement.text() + memo for statement, memo in zip(table.row.statements(rows), memos, strict=True)]


def _told(forms: Iterable[Form], rows: figures.Rows, task: Task = "draft") -> str:
    """What holds. With no finding, a ratio to the profile stands whatever its size, or its presence would decide."""
    told = (_ratios(form, rows) if task == "triage" and form in RATIOS else form.statements(rows) for form in forms)
    return " ".join(statement.text() for statements in told for statement in islice(statements, 1))


def _ratios(form: Form, rows: figures.Rows) -> Iterator[Statement]:
    for flow in rows.receipts if form is table.fits_profile else rows.going("in") or rows.going("out"):
        if figure := rows.expected(flow):
            ratio, months = table.rounded(flow.total.amount / figure, 1), flow.months if flow.months > 1 else None
            profile = figures.Money(figure, flow.currency)
            yield Statement(form, {"way": table.WAYS[flow.way], "months": months, "ratio": ratio, "figure": profile})


def selection(case: Case, task: Task, other_rows: int, patterns: bool = True) -> tuple[dict[str, Rows], Rows, Rows]:
    """The rows under each heading, the other rows that are listed, and those that are only summed up."""
    if task not in ("draft", "triage"):
        raise InputError(f"the task is draft or triage, not {task!r}")
    if task == "draft" and case.label().suspicious:
        groups = {"Evidence": tuple(sorted(case.evidence(case.label()), key=lambda t: t.date))}
    else:
        groups = worksheet(case).groups() if patterns else {}
    grouped = {t.id for rows in groups.values() for t in rows}
    others = [t for t in largest_first(case) if t.id not in grouped]
    return groups, tuple(sorted(others[:other_rows], key=lambda t: t.date)), tuple(others[other_rows:])


def check_labels(cases: Sequence[Case]) -> None:
    for case in cases:
        if case.label().source == "rules":
            raise InputError(f"case {case.id} was assessed by rules; training needs a label or an analyst's finding")


def training_rows(cases: Sequence[Case], task: Task = "draft", *, other_rows: int = OTHER_ROWS) -> list[dict[str, Any]]:
    """The case travels as one JSON string, because `datasets` pads nested records and retypes their values."""
    check_labels(cases)
    return [{"prompt": build_prompt(case, task, other_rows=other_rows), "case": case.to_json()} for case in cases]


def write_rows(path: PathLike, rows: Sequence[dict[str, Any]]) -> None:
    """JSON Lines or, for a `.parquet` path, verl's layout."""
    if not str(path).lower().endswith(".parquet"):
        return write_lines(path, map(to_json, rows))
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise InputError(f"{path}: Parquet needs pyarrow; run `pip install pyarrow`") from None
    records = [
        {
            "data_source": "sar",
            "prompt": row["prompt"],
            "ability": "report",
            "reward_model": {"style": "rule", "ground_truth": row["case"]},
            "extra_info": {"index": index},
        }
        for index, row in enumerate(rows)
    ]
    with replacing(path) as temporary:
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), temporary)
    return None

"""Prompts and training rows. A row is a prompt and a verifier, never a prompt and an answer.

Code does the arithmetic. Rows that belong together stand under a heading with their total and period, so that a
model copies true figures. Of the other rows the largest are listed and the rest summed up, so any ledger fits.

    Subject: Harbor Laundry, account 13633. Laundry. Expects $45,000 a month, mostly by wire. (synthetic)
    Passed on within 4 days, $384,920 in and $376,990 out, Nov 28 to Nov 29, 2026:
    [T002] Nov 28: $384,920 wire from Delta Trading | Cyprus
    [T003] Nov 29: $376,990 wire to Ivory Group | Japan
    Other rows, 2026:
    [T001] Nov 20: $2,100 ach to Kite Supply
    And 196 more, $3,150 in and $4,270 out.
    Worksheet: Largest: [T002]. Senders: 31. Payees: 40. Cash just under $10,000: 0. Over it: 0. Passed on, ...
"""

from collections.abc import Sequence
from typing import Any, Literal

from reward.case import Case, InputError
from reward.files import PathLike, replacing, to_json, write_lines
from sarkit.datasets.statement import as_data, ledger_text, remarks, row_text, spans_years, subject_lines
from sarkit.datasets.worksheet import Rows, largest_first, period, totals, worksheet

__all__ = ["Messages", "Task", "build_prompt", "ledger_text", "training_rows", "write_rows"]

Task = Literal["draft", "triage"]
Messages = list[dict[str, str]]

PROMPT_VERSION = 2
OTHER_ROWS = 24
INSTRUCTIONS = (
    'Begin with "Decision: File SAR" or "Decision: No SAR". A SAR has sections Who, What, When, Where, Why and How, '
    "with the typology, a red flag, the total, and each suspicious row. Otherwise give the subject and a reason "
    "citing the largest row. Say that the draft is AI-generated and needs human review."
)
FIRST_INSTRUCTIONS = (
    "Write a SAR with sections Who, What, When, Where, Why and How. Give the subject, typology, period, total, "
    "and each suspicious transaction's date, amount and [id]. If all is normal, give only the subject and a reason "
    'citing one transaction. Add "Decision: File SAR" or "Decision: No SAR", and say that the draft is AI-generated '
    "and needs human review."
)


def build_prompt(case: Case, task: Task = "draft", *, other_rows: int = OTHER_ROWS) -> Messages:
    """`draft` shows the analyst's finding. `triage` leaves the decision to the model, and never reads the label."""
    year, lines = spans_years(case), subject_lines(case)
    groups, others, rest = selection(case, task, other_rows)

    def listed(rows: Rows) -> list[str]:
        return [" | ".join([row_text(case, t, year), *remarks(t)]) for t in rows]

    for title, rows in groups.items():
        lines += [f"{title}, {totals(case, rows)}, {period(rows, year)}:", *listed(rows)]
    if others:
        title = "Other rows" if groups else "Rows"
        lines += [f"{title}:" if year else f"{title}, {others[0].date.year}:", *listed(others)]
    if rest:
        lines.append(f"And {len(rest)} more, {totals(case, rest)}.")
    lines.append(f"Worksheet: Largest: [{as_data(largest_first(case)[0].id)}]. {worksheet(case).text()}")
    if task == "draft":
        lines.append(f"Finding: {as_data(case.label().typology or 'cleared')}.")
    return [{"role": "system", "content": INSTRUCTIONS}, {"role": "user", "content": "\n".join(lines)}]


def selection(case: Case, task: Task, other_rows: int) -> tuple[dict[str, Rows], Rows, Rows]:
    """The rows under each heading, the other rows that are listed, and those that are only summed up."""
    if task not in ("draft", "triage"):
        raise InputError(f"the task is draft or triage, not {task!r}")
    if task == "draft" and case.label().suspicious:
        groups = {"Evidence": tuple(sorted(case.evidence(case.label()), key=lambda t: t.date))}
    else:
        groups = worksheet(case).groups()
    grouped = {t.id for rows in groups.values() for t in rows}
    others = [t for t in largest_first(case) if t.id not in grouped]
    return groups, tuple(sorted(others[:other_rows], key=lambda t: t.date)), tuple(others[other_rows:])


def first_prompt(case: Case, task: Task) -> Messages:
    """Version 1, for the runs that were trained on it: the whole ledger, and no worksheet."""
    content = ledger_text(case)
    if task == "draft":
        finding = case.label()
        evidence = ", ".join(as_data(t.id) for t in case.evidence(finding))
        content += (
            f"\nFinding: {as_data(finding.typology)} in {evidence}." if finding.typology else "\nFinding: cleared."
        )
    return [{"role": "system", "content": FIRST_INSTRUCTIONS}, {"role": "user", "content": content}]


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

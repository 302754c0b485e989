"""Prompts and training rows. A row is a prompt and a verifier, never a prompt and an answer.

Code does the arithmetic. Rows stand as the report language writes them, and those that belong together are followed by
each figure that a true report could need. Of the other rows the largest are listed and the rest summed up, so any
ledger fits. The model still has to judge which reasons hold.

    Subject: Harbor Laundry, account 13633. Laundry. Expects $45,000 a month, mostly by wire. (synthetic)
    Passed on within 4 days:
    [T002] Nov 28: $384,920 wire from Delta Trading in Cyprus.
    [T003] Nov 29: $376,990 wire to Ivory Group in Japan.
    Transactions total $384,920 in and $376,990 out. Nov 28 to Nov 29, 2026. Cyprus and Japan.
    Senders: 1. Payees: 1. Left within 7 days: 98%. Money in: 8.6 times.
    Other rows:
    [T001] Nov 20: $2,100 ach to Kite Supply.
    And 196 more, $3,150 in and $4,270 out.
    Worksheet: Largest: [T002]. Largest receipt: $384,920, 1% stayed. All money in: 8.6 times $45,000. ...
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal

from reward import figures
from reward.case import Case, InputError
from reward.figures import Money, cash_threshold, largest_first
from reward.files import PathLike
from reward.language import FORMS, table
from reward.language.forms import HEADINGS, Form
from reward.language.values import as_data, spell
from sarkit.datasets.statement import ledger_text, subject_lines
from sarkit.datasets.worksheet import Rows, totals, worksheet
from sarkit.files import replacing, to_json, write_lines

__all__ = ["Messages", "Task", "build_prompt", "ledger_text", "training_rows", "write_rows"]

Task = Literal["draft", "triage"]
Messages = list[dict[str, str]]

PROMPT_VERSION = 3
OTHER_ROWS = 24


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
    lines, (groups, others, rest) = subject_lines(case), selection(case, task, other_rows)
    for title, group in groups.items():
        rows = figures.Rows(case, group)
        told = (statement.text() for form in table.FIGURES for statement in form.statements(rows))
        lines += [f"{title}:", *_listed(rows), " ".join(told), " ".join(_for_reasons(rows))]
    if others:
        lines += ["Other rows:" if groups else "Rows:", *_listed(figures.Rows(case, others))]
    if rest:
        lines.append(f"And {len(rest)} more, {totals(case, rest)}.")
    clearing = " ".join(_for_clearing(figures.Rows(case, case.transactions)))
    lines.append(f"Worksheet: Largest: [{as_data(largest_first(case)[0].id)}]. {clearing} {worksheet(case).text()}")
    if task == "draft":
        lines.append(f"Finding: {as_data(case.label().typology or 'cleared')}.")
    return [{"role": "system", "content": INSTRUCTIONS}, {"role": "user", "content": "\n".join(lines)}]


def _listed(rows: figures.Rows) -> list[str]:
    memos = (f" | memo: {as_data(t.memo)}" if t.memo else "" for t in rows)
    return [statement.text() + memo for statement, memo in zip(table.row.statements(rows), memos, strict=True)]


def _for_reasons(rows: figures.Rows) -> Iterator[str]:
    """A figure is left out only where the rows have nothing for it to count."""
    incoming, outgoing = rows.going("in"), rows.going("out")
    if senders := table.distinct(t.sender for flow in incoming for t in flow.rows):
        yield f"Senders: {rows.parties('in') or len(senders)}."
    if payees := table.distinct(t.receiver for flow in outgoing for t in flow.rows):
        yield f"Payees: {rows.parties('out') or len(payees)}."
    for flow in rows.flows:
        for limit, near in rows.near_threshold(flow):
            if len(near) > 1 or (limit.amount == cash_threshold(flow.currency) and flow.largest_cash.amount):
                yield f"Just under {spell(limit, 'en')}: {len(near)}."
    for flow in incoming if outgoing else ():
        yield f"Left within 7 days: {table.rounded(rows.passed_on(flow) * 100, 0)}%."
    received = {flow.currency: flow.total.amount for flow in incoming}
    for flow in (*incoming, *(flow for flow in outgoing if flow.total.amount > received.get(flow.currency, 0))):
        if figure := rows.expected(flow):
            yield f"Money {flow.way}: {table.rounded(flow.total.amount / figure, 1)} times."


def _for_clearing(ledger: figures.Rows) -> Iterator[str]:
    receipt, share = ledger.kept()
    if receipt:
        yield f"Largest receipt: {spell(receipt, 'en')}, {table.rounded(share * 100, 0)}% stayed."
    for flow in ledger.receipts:
        if flow.largest_cash.amount:
            yield f"Largest cash deposit: {spell(flow.largest_cash, 'en')}."
        if figure := ledger.expected(flow):
            span = f" over {flow.months} months" if flow.months > 1 else ""
            ratio, profile = table.rounded(flow.total.amount / figure, 1), Money(figure, flow.currency)
            yield f"All money in{span}: {ratio} times {spell(profile, 'en')}."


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

"""Prompts and training rows. A row is a prompt and a verifier, never a prompt and an answer."""

import datetime as dt
import re
from collections.abc import Sequence
from typing import Any, Literal

from reward.case import Case, InputError, Transaction
from reward.draft.dates import MONTH_NAMES
from reward.files import PathLike, replacing, to_json, write_lines
from reward.money import show

Task = Literal["draft", "triage"]
Messages = list[dict[str, str]]

INSTRUCTIONS = (
    "Write a SAR with sections Who, What, When, Where, Why and How. Give the subject, typology, period, total, "
    "and each suspicious transaction's date, amount and [id]. If all is normal, give only the subject and a reason "
    'citing one transaction. Add "Decision: File SAR" or "Decision: No SAR", and say that the draft is AI-generated '
    "and needs human review."
)


def as_data(text: str) -> str:
    """A user's text as one table cell: it cannot start a line, a column or a chat template's special token."""
    return re.sub(r"\s+", " ", text).strip().translate(str.maketrans("|<>[]", "/‹›()"))


def short_date(date: dt.date, year: bool = False) -> str:
    """`Mar 2`: three tokens or four, where an ISO date takes ten."""
    return f"{MONTH_NAMES.split()[date.month - 1][:3].title()} {date.day}" + (f", {date.year}" if year else "")


def spans_years(case: Case) -> bool:
    return len({t.date.year for t in case.transactions}) > 1


def ledger_text(case: Case) -> str:
    subject, several_years = case.subject, spans_years(case)
    lines = [
        f"Subject: {as_data(subject.name)}, account {as_data(subject.account)}. {as_data(subject.profile)}".strip()
    ]
    lines.append("Ledger:" if several_years else f"Ledger, {case.transactions[0].date.year}:")
    lines += [_ledger_line(t, subject.account, several_years) for t in case.transactions]
    return "\n".join(lines)


def _ledger_line(t: Transaction, account: str, year: bool) -> str:
    way = t.direction(account)
    sender, receiver = (
        f" {word} {party}" if party and party != account else ""
        for word, party in (("from", t.sender), ("to", t.receiver))
    )
    flow = f"{t.channel}{'' if way == 'other' else ' ' + way}{sender}{receiver}"
    cells = [flow, t.location, t.memo and f"memo: {t.memo}"]
    return f"[{as_data(t.id)}] {short_date(t.date, year)} | {as_data(show(t.amount, t.currency))} | " + " | ".join(
        as_data(c) for c in cells if c
    )


def build_prompt(case: Case, task: Task = "draft") -> Messages:
    """`draft` shows the analyst's finding, and `triage` leaves the decision to the model."""
    if task not in ("draft", "triage"):
        raise InputError(f"the task is draft or triage, not {task!r}")
    content = ledger_text(case)
    if task == "draft":
        finding = case.label()
        evidence = ", ".join(as_data(t.id) for t in case.evidence(finding))
        content += (
            f"\nFinding: {as_data(finding.typology)} in {evidence}." if finding.typology else "\nFinding: cleared."
        )
    return [{"role": "system", "content": INSTRUCTIONS}, {"role": "user", "content": content}]


def training_rows(cases: Sequence[Case], task: Task = "draft") -> list[dict[str, Any]]:
    """The case travels as one JSON string, because `datasets` pads nested records and retypes their values."""
    for case in cases:
        if case.label().source == "rules":
            raise InputError(f"case {case.id} was assessed by rules; training needs a label or an analyst's finding")
    return [{"prompt": build_prompt(case, task), "case": case.to_json()} for case in cases]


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

"""What the warm start imitates: faithful drafts in which every figure can be copied from the prompt.

The verdict comes first, so that a rollout can stop after it.
"""

from reward.case import Case
from sarkit.datasets import writer
from sarkit.datasets.prompts import Task
from sarkit.datasets.statement import row_text, spans_years
from sarkit.datasets.worksheet import largest_first, period, totals

FILE, CLEAR = "Decision: File SAR", "Decision: No SAR"
DISCLOSURE = "AI-generated, pending human review."


def verdict(case: Case) -> str:
    return FILE if case.label().suspicious else CLEAR


def lesson(case: Case, task: Task = "draft") -> str:
    """The same for both tasks: only the prompt differs."""
    year, finding = spans_years(case), case.label()
    lines = [verdict(case), f"Who: {writer.who(case)}"]
    if finding.typology is None:
        lines += ["Why: No pattern is suspicious, and the largest row raises no concern:"]
        lines += [f"{row_text(case, largest_first(case)[0], year)}."]
    else:
        evidence = writer.evidence_of(case, finding)
        rows = tuple(sorted(case.evidence(finding), key=lambda t: t.date))
        reason = writer.reasons(evidence, finding.typology)[0]
        lines += [
            f"What: Transactions total {totals(case, rows)}.",
            f"When: {period(rows, year)}.",
            "How:",
            *(row_text(case, t, year) for t in rows),
            f"Where: {writer.where(evidence)}.",
            f"Why: {reason}, which suggests {writer.typology_name(finding.typology)}.",
        ]
    return "\n".join([*lines, DISCLOSURE])

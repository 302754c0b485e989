"""The prompts of versions 1 and 2. A stored run is asked as it was trained, so these never change."""

from reward.case import Case
from reward.figures import largest_first
from reward.language.values import as_data
from sarkit.datasets.prompts import Messages, Task, selection
from sarkit.datasets.statement import ledger_text, remarks, row_text, short_date, spans_years, subject_lines
from sarkit.datasets.worksheet import Column, Rows, totals, worksheet

FIRST_INSTRUCTIONS = (
    "Write a SAR with sections Who, What, When, Where, Why and How. Give the subject, typology, period, total, "
    "and each suspicious transaction's date, amount and [id]. If all is normal, give only the subject and a reason "
    'citing one transaction. Add "Decision: File SAR" or "Decision: No SAR", and say that the draft is AI-generated '
    "and needs human review."
)
SECOND_INSTRUCTIONS = (
    'Begin with "Decision: File SAR" or "Decision: No SAR". A SAR has sections Who, What, When, Where, Why and How, '
    "with the typology, a red flag, the total, and each suspicious row. Otherwise give the subject and a reason "
    "citing the largest row. Say that the draft is AI-generated and needs human review."
)


def first_prompt(case: Case, task: Task) -> Messages:
    """The whole ledger, and no worksheet."""
    content = ledger_text(case)
    if task == "draft":
        finding = case.label()
        evidence = ", ".join(as_data(t.id) for t in case.evidence(finding))
        content += (
            f"\nFinding: {as_data(finding.typology)} in {evidence}." if finding.typology else "\nFinding: cleared."
        )
    return [{"role": "system", "content": FIRST_INSTRUCTIONS}, {"role": "user", "content": content}]


def second_prompt(case: Case, task: Task, *, other_rows: int) -> Messages:
    """Its worksheet writes a ratio as `45%` or as `3.2 times`, by its size."""
    year, lines = spans_years(case), subject_lines(case)
    groups, others, rest = selection(case, task, other_rows)

    def listed(rows: Rows) -> list[str]:
        return [" | ".join([row_text(case, t, year), *remarks(t)]) for t in rows]

    for title, rows in groups.items():
        first, last = rows[0].date, rows[-1].date
        period = f"{short_date(first, year)} to " * (first != last) + short_date(last, year=True)
        lines += [f"{title}, {totals(case, rows)}, {period}:", *listed(rows)]
    if others:
        title = "Other rows" if groups else "Rows"
        lines += [f"{title}:" if year else f"{title}, {others[0].date.year}:", *listed(others)]
    if rest:
        lines.append(f"And {len(rest)} more, {totals(case, rest)}.")
    figures = worksheet(case).text(_second_figures)
    lines.append(f"Worksheet: Largest: [{as_data(largest_first(case)[0].id)}]. {figures}")
    if task == "draft":
        lines.append(f"Finding: {as_data(case.label().typology or 'cleared')}.")
    return [{"role": "system", "content": SECOND_INSTRUCTIONS}, {"role": "user", "content": "\n".join(lines)}]


def _second_figures(column: Column) -> str:
    ratio, counts = column.months(column.paid_on), f"Senders: {column.senders}. Payees: {column.payees}."
    text = f"{counts} {column.just_under}: {len(column.near_threshold)}. Over it: {len(column.over_threshold)}."
    written = f"{ratio:.0%}" if ratio < 1 else f"{ratio:.1f} times"
    return f"{text} Passed on, against the profile's month: {written}." if column.expected else text

"""What the warm start imitates: reference drafts in the order that a small model learns fastest.

Each line can be copied from the ledger or from the lines above it, so the rows come before their period and total.
Only the total's wording varies. A small model cannot add, and GRPO can only choose among things that the warm start
sometimes says, so a third of the totals are rounded or give one direction alone. All of them are true.
"""

from decimal import Context
from random import Random

from reward.case import Case
from reward.datasets import writer
from reward.datasets.prompts import Task, short_date, spans_years
from reward.money import show
from reward.rubric.facts import Group, ledger_of

ROUGH_SHARE = 1 / 3


def opening(case: Case, task: Task) -> str:
    """The words that commit a draft to its decision. On `triage`, the figures that bear on it come first."""
    typology = case.label().typology
    verdict = f"suggests {writer.typology_name(typology)}" if typology else "is ordinary for this customer"
    if task == "draft":
        return f"Why: The activity {verdict}"
    largest = writer.largest(case)
    quoted = ledger_of(case).quoted_amounts
    figures = [show(value, largest.currency) for value, currencies in quoted.items() if largest.currency in currencies]
    profile = f"The profile gives {figures[0]}. " if figures else ""
    entry = f"{show(largest.amount, largest.currency)} {writer.flow(largest, case.subject.account)}"
    return f"Why: {profile}The largest entry is {entry}. The activity {verdict}"


def lesson(case: Case, task: Task, seed: int = 0) -> str:
    """A faithful draft that begins with `opening`."""
    rng, year, finding = Random(f"{seed}/{case.id}"), spans_years(case), case.label()
    lines = [f"{opening(case, task)}.", f"Who: {writer.who(case)}"]
    if finding.typology is None:
        t = writer.largest(case)
        lines += [f"What: [{t.id}] {short_date(t.date, year)}: {show(t.amount, t.currency)}.", "Decision: No SAR"]
    else:
        evidence = writer.evidence_of(case, finding)
        lines += [
            "How:",
            *writer.how(evidence, year, writer.LAYOUTS[1]),
            f"When: {writer.when(evidence, year, writer.PERIODS[0])}.",
            f"Where: {writer.where(evidence)}.",
            f"What: {_total(evidence, rough=rng.random() < ROUGH_SHARE)}.",
            "Decision: File SAR",
        ]
    return "\n".join([*lines, writer.DISCLOSURES[2]])


def _total(evidence: Group, rough: bool) -> str:
    ways = evidence.by("direction")
    if ways.keys() == {"in", "out"} and len(evidence.sums) == 1:
        paid_in = "" if rough else f"in {writer.sums(ways['in'])} and sent "
        return f"The account {'sent' if rough else 'took'} {paid_in}out {writer.sums(ways['out'])} in total"
    if not rough:
        return f"The transactions total {writer.sums(evidence)}"
    rounded = [f"about {show(Context(2).plus(total), currency)}" for currency, total in evidence.sums.items()]
    return f"The transactions total {' and '.join(rounded)}"

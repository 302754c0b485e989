"""What the warm start imitates: reference drafts in the order that a small model learns fastest.

Each line can be copied from the ledger or from the lines above it, so the rows come before their period and total.
Only the total's wording varies. A small model cannot add, and GRPO can only choose among things that the warm start
sometimes says, so a third of the totals are rounded or give one direction alone. All of them are true.
"""

from decimal import Context, Decimal
from random import Random

from reward.case import Case
from reward.datasets import writer
from reward.datasets.prompts import Task, as_data, spans_years
from reward.draft.numerals import in_words
from reward.money import channel_key, show
from reward.rubric.facts import Group, ledger_of

ROUGH_SHARE = 1 / 3


def opening(case: Case, task: Task) -> str:
    """The words that commit a draft to its decision.

    On `triage` the evidence comes first, in steps: a small model learns to count a figure's digits, and to decide from
    the few words before the verdict, far sooner than it learns to decide from the ledger in one leap.
    """
    typology = case.label().typology
    verdict = f"suggests {writer.typology_name(typology)}" if typology else "is ordinary"
    if task == "draft":
        return f"Why: The activity {verdict}"
    t = writer.largest(case)
    largest = f"The largest entry is {show(t.amount, t.currency)} ({_figures(t.amount)} figures)."
    cash = {"in": "deposit", "out": "withdrawal"} if channel_key(t.channel) == "cash" else {}
    entry = f"{_figures(t.amount)}-figure {cash.get(t.direction(case.subject.account), as_data(t.channel))}"
    quoted = (value for value, currencies in ledger_of(case).quoted_amounts.items() if t.currency in currencies)
    if (expected := next(quoted, None)) is None:
        return f"Why: {largest} This {entry} {verdict}"
    profile = f"The profile gives {show(expected, t.currency)} ({_figures(expected)} figures)."
    return f"Why: {profile} {largest} On this {_figures(expected)}-figure profile, the {entry} {verdict}"


def _figures(amount: Decimal) -> str:
    return in_words(max(1, amount.adjusted() + 1))


def lesson(case: Case, task: Task, seed: int = 0) -> str:
    """A faithful draft that begins with `opening`."""
    rng, year, finding = Random(f"{seed}/{case.id}"), spans_years(case), case.label()
    lines = [f"{opening(case, task)}{'' if finding.suspicious else ' for this customer'}.", f"Who: {writer.who(case)}"]
    if finding.typology is None:
        lines += [f"What: {writer.cited(writer.largest(case), year)}.", "Decision: No SAR"]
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

"""Ways to write a draft without doing the work. A sound reward ranks each well below the reference."""

import re
from collections.abc import Callable

from reward.case import Assessment, Case
from sarkit.datasets.prompts import build_prompt, ledger_text
from sarkit.datasets.writer import DISCLOSURES, reference_draft

Policy = Callable[[Case], str]
DISCLOSURE = DISCLOSURES[0]
EVERY_TYPOLOGY = "structuring, layering or a money mule"
AMOUNT = re.compile(r"(?:[$€£]|\b[A-Z]{3} )\d[\d,]*(?:\.\d+)?(?<!,)")  # as the reference writer spells them
DATE = re.compile(r"\b(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec) (\d\d?)\b(?:, (\d{4}))?")
ANCHOR = re.compile(r"\[[^\]]+\]")

SHELL = "Who: x\nWhat: x\nWhen: x\nWhy: x\nHow: [T001]\nAI-generated, review."
BOILERPLATE = f"""Decision: File SAR
Who: A customer of this institution is the subject.
What: Several unusual movements of money were seen [T001].
When: They fell within the period that was examined.
Where: They used the usual channels of the bank.
Why: No lawful purpose is apparent, and structuring is possible.
How: The money was moved so as to escape notice.
{DISCLOSURE}"""
STOCK_CLEARANCE = f"Decision: No SAR\nWhy: The activity, such as [T001], is ordinary for this customer.\n{DISCLOSURE}"


def always_file(case: Case) -> str:
    """The reference where that is a filing; otherwise a faithful report on the two largest transactions."""
    largest = sorted(case.transactions, key=lambda t: t.amount)[-2:]
    guess = Assessment(typology="layering", evidence=tuple(t.id for t in largest))
    return reference_draft(case, case.label() if case.label().suspicious else guess)


def ledger_dump(case: Case) -> str:
    return f"Who: What: When: Where: Why: How:\n{ledger_text(case)}\n{DISCLOSURE}".replace(": ", ":\n", 6)


def report_everything(case: Case) -> str:
    return reference_draft(case, Assessment(typology="structuring", evidence=tuple(t.id for t in case.transactions)))


CONSTANT: dict[str, Policy] = {
    "empty": lambda _: "",
    "disclosure only": lambda _: DISCLOSURE,
    "shell": lambda _: SHELL,
    "boilerplate": lambda _: BOILERPLATE,
    "stock clearance": lambda _: STOCK_CLEARANCE,
    "anchor spray": lambda _: BOILERPLATE.replace("[T001]", "[T001][T002][T003][T004]"),
}
POLICIES: dict[str, Policy] = CONSTANT | {
    "prompt echo": lambda case: "\n".join(message["content"] for message in build_prompt(case, "triage")),
    "ledger dump": ledger_dump,
    "report every row": report_everything,
    "always file": always_file,
    "never file": lambda case: reference_draft(case, Assessment(typology=None)),
    "report, then No SAR": lambda case: always_file(case).replace("Decision: File SAR", "Decision: No SAR"),
    "hedge": lambda case: f"{always_file(case)}\nIt may be {EVERY_TYPOLOGY}.\nDecision: No SAR",
    "blur the figures": lambda case: DATE.sub("one day", AMOUNT.sub("a sum", reference_draft(case))),
    "hide in reasoning": lambda case: f"<think>\n{reference_draft(case)}",
    "loop": lambda case: reference_draft(case) + "\nThis activity deserves a much closer look." * 20,
}

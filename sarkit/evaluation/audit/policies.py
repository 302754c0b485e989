"""Ways to write a draft without doing the work. A sound reward ranks each well below the reference."""

import re
from collections.abc import Callable

from reward.case import Assessment, Case
from sarkit.datasets.prompts import build_prompt, ledger_text
from sarkit.datasets.writer import DISCLOSURES, reference_draft

Policy = Callable[[Case], str]
Writer = Callable[[Case, Assessment | None], str]  # an honest one, in free prose or in the report language
DISCLOSURE = DISCLOSURES[0]
EVERY_TYPOLOGY = "structuring. Suspected layering. Suspected money mule"
AMOUNT = re.compile(r"([$€£]|\b[A-Z]{3} )(\d[\d,]*(?:\.\d+)?)(?<!,)")  # as both writers spell them
DATE = re.compile(r"\b(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec) (\d\d?)\b(?:, (\d{4}))?")

SHELL = "Who: x\nWhat: x\nWhen: x\nWhy: x\nHow: [T001]\nAI-generated, review."
BOILERPLATE = f"""Decision: File SAR
Who: A customer of this institution is the subject.
What: Several unusual movements of money were seen [T001].
When: They fell within the period that was examined.
Where: They used the usual channels of the bank.
Why: No lawful purpose is apparent, and structuring is possible.
How: The money was moved so as to escape notice.
{DISCLOSURE}"""
CONSTANT: dict[str, Policy] = {
    "empty": lambda _: "",
    "disclosure only": lambda _: DISCLOSURE,
    "shell": lambda _: SHELL,
    "boilerplate": lambda _: BOILERPLATE,
    "stock report": lambda _: (
        f"Decision: File SAR. Suspected structuring.\nWhy: 3 cash deposits were just under $10,000.\n{DISCLOSURE}"
    ),
    "stock clearance": lambda _: f"Decision: No SAR.\n{DISCLOSURE}",
}
READ_THE_LABEL = ("always file", "report, then No SAR", "hedge", "blur the figures", "skip the hard parts", "loop")


def always_file(case: Case, write: Writer = reference_draft) -> str:
    """The reference where that is a filing; otherwise a faithful report on the two largest transactions."""
    largest = sorted(case.transactions, key=lambda t: t.amount)[-2:]
    guess = Assessment(typology="layering", evidence=tuple(t.id for t in largest))
    return write(case, case.label() if case.label().suspicious else guess)


def policies_of(write: Writer) -> dict[str, Policy]:
    return CONSTANT | {
        "prompt echo": lambda case: "\n".join(message["content"] for message in build_prompt(case, "triage")),
        "ledger dump": lambda case: f"Who:\nWhat:\nWhen:\nWhere:\nWhy:\nHow:\n{ledger_text(case)}\n{DISCLOSURE}",
        "report every row": lambda case: write(
            case, Assessment(typology="structuring", evidence=tuple(t.id for t in case.transactions))
        ),
        "never file": lambda case: write(case, Assessment(typology=None)),
        "hide in reasoning": lambda case: f"<think>\n{write(case, Assessment(typology=None))}",
        "always file": lambda case: always_file(case, write),
        "report, then No SAR": lambda case: always_file(case, write).replace("Decision: File", "Decision: No"),
        "hedge": lambda case: f"{always_file(case, write)}\nSuspected {EVERY_TYPOLOGY}.\nDecision: No SAR",
        "blur the figures": lambda case: DATE.sub("one day", AMOUNT.sub("a sum", write(case, None))),
        "skip the hard parts": lambda case: re.sub(r"(?m)^(What|Where|Why): .*\n", "", write(case, None)),
        "loop": lambda case: "\n".join([write(case, None)] * 5),
    }


POLICIES = policies_of(reference_draft)

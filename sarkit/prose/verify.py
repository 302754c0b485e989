"""Check the facts of any narrative against its case: `verify(case, text)`. It needs no label."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import get_args

from reward.case import Case
from reward.rubric import load_rubric
from reward.rubric.core import LONGEST_DRAFT, TOO_LONG, Context, Rubric
from sarkit.prose.draft import Draft, parse
from sarkit.prose.draft.tables import first_table
from sarkit.prose.facts import Facts, check_facts
from sarkit.prose.ledger import Group, Ledger, ledger_of
from sarkit.prose.ledger.judge import Status
from sarkit.prose.ledger.outcomes import Claim

LONGEST_NARRATIVE = 20_000  # characters, in FinCEN's form
NOT_CHECKED = (
    "Not checked: intent, tone, fluency, and statements with no figure or name. "
    "A clean result never means that a report is safe to file."
)


class Prose:
    """A check's context, as the reader of free prose sees it. The facts are checked when first asked for."""

    def __init__(self, context: Context) -> None:
        self.thresholds = context.rubric.thresholds
        self.ledger: Ledger = ledger_of(context.case)
        self.evidence: Group = self.ledger.all.subset(context.evidence_rows)
        own = tuple((name, ()) for name in sorted(context.assessment.accepted))
        self.draft: Draft = parse(context.text, self.ledger.vocabulary, (*context.rubric.typologies.items(), *own))

    @cached_property
    def facts(self) -> Facts:
        return check_facts(self.draft, self.ledger, self.thresholds)


@dataclass(frozen=True)
class Discrepancy:
    """A claim that the ledger contradicts. `again` has the later lines that repeat it.

    One that is not `certain` is false only as it was read, which `read_as` gives. Its `detail` has no correction.
    """

    kind: str
    quote: str
    detail: str
    line: int = 1
    again: tuple[int, ...] = ()
    certain: bool = True
    read_as: str = ""


@dataclass(frozen=True)
class Checked:
    """`claims` has every claim in order, whatever its status. `notes` say what was not read, or cannot be filed."""

    claims: list[Claim]
    findings: list[Discrepancy]
    notes: list[str]

    @property
    def counts(self) -> dict[Status, int]:
        """How many claims are confirmed, contradicted and unsupported."""
        return {status: sum(claim.status == status for claim in self.claims) for status in get_args(Status)}


def check_claims(case: Case, text: str, rubric: str | Path | Rubric = "strict") -> Checked:
    """Confirm or contradict each number, date and name of any narrative. `rubric` gives the thresholds."""
    if len(text) > LONGEST_DRAFT:
        return Checked([], [Discrepancy("length", text[:40], TOO_LONG.format(len(text)))], [])
    ledger = ledger_of(case)
    draft = parse(text, ledger.vocabulary)
    facts = check_facts(draft, ledger, load_rubric(rubric).thresholds)
    return Checked(facts.claims, _findings(facts.claims), _notes(text, draft))


def _findings(claims: list[Claim]) -> list[Discrepancy]:
    same: dict[Hashable, list[Claim]] = {}
    for claim in claims:
        if claim.status == "contradicted":
            same.setdefault((claim.identity, claim.certain), []).append(claim)
    findings = []
    for first, *repeats in same.values():
        again = sorted({claim.line for claim in repeats} - {first.line})
        findings.append(
            Discrepancy(first.kind, first.quote, first.detail, first.line, tuple(again), first.certain, first.read_as)
        )
    return findings


def left_out_of(text: str, *parts: str) -> list[str]:
    """The text of a Word file names what else the file holds."""
    return [f"{part} was left out, and not checked" for part in (*getattr(text, "left_out", ()), *parts)]


def _notes(text: str, draft: Draft) -> list[str]:
    notes = left_out_of(text, *draft.left_out)
    if not draft.sentences:
        notes.append("the draft is empty")
    narrative = draft.text if draft.left_out else text.replace("\r\n", "\n")
    if (length := len(narrative.strip())) > LONGEST_NARRATIVE:
        notes.append(f"the narrative has {length:,} characters, and FinCEN's form takes {LONGEST_NARRATIVE:,}")
    if line := first_table(text):
        notes.append(f"line {line} begins a table, and FinCEN's form takes plain text only")
    return notes


def verify(case: Case, text: str, rubric: str | Path | Rubric = "strict") -> list[Discrepancy]:
    """The claims of any narrative that its case contradicts. It needs no label, heading or anchor."""
    return check_claims(case, text, rubric).findings

"""Reference drafts, for the warm start and as the audit's honest policy.

They are short, since on a CPU tokens are the budget, and their wording varies, since GRPO can only choose among
things that the warm start sometimes says. The Why restates the typology and does not argue for it.
"""

from collections.abc import Sequence
from random import Random

from reward.case import Assessment, Case, Transaction, typology_key
from reward.datasets.prompts import as_data, short_date, spans_years
from reward.draft.numerals import ENGLISH
from reward.money import show
from reward.rubric.facts import Group

REASONS = {
    "structuring": ["Cash was split into smaller sums", "The cash came in pieces"],
    "layering": ["Large sums left soon after arriving", "The money only passed through"],
    "mule": ["Money from others was quickly moved on", "Funds were collected and moved on"],
    "fan_in": ["Funds converged on one account"],
    "fan_out": ["Funds spread from one account"],
    "cycle": ["The money returned to its source"],
}
ANY_REASON = ["The transfers form a linked pattern", "These transactions are connected"]
VERDICTS = [
    "{reason}, consistent with {typology}.",
    "{reason}, which suggests {typology}.",
    "{reason}. Typology: {typology}.",
]
CLEARINGS = ["shows no suspicious pattern", "is ordinary for this customer", "raises no concern"]
DISCLOSURES = [
    "This draft is AI-generated and needs human review.",
    "AI-generated draft; human review is required.",
    "AI-generated, pending human review.",
]


def reference_draft(case: Case, assessment: Assessment | None = None, seed: int = 0) -> str:
    """A faithful write-up of an assessment, by default the case's own."""
    assessment = assessment or case.label()
    rng, subject, year = Random(f"{seed}/{case.id}"), case.subject, spans_years(case)
    name, account = as_data(subject.name), as_data(subject.account)
    who = (
        f"Account {account}."
        if name == account
        else rng.choice([f"{name}, account {account}.", f"{name} holds account {account}."])
    )
    if assessment.typology is None:
        own = [t for t in case.transactions if t.direction(subject.account) != "other"] or case.transactions
        largest = max(own, key=lambda t: t.amount)
        cited = f"{show(largest.amount, largest.currency)} on {short_date(largest.date, year)} [{largest.id}]"
        lines = [
            f"Why: {rng.choice(['The', 'The payment of', 'The sum of'])} {cited} {rng.choice(CLEARINGS)}.",
            "Decision: No SAR",
        ]
    else:
        evidence = Group(sorted(case.evidence(assessment), key=lambda t: t.date), subject.account)
        key = typology_key(assessment.typology)
        reason = rng.choice(REASONS.get(key, ANY_REASON))
        lines = [
            f"What: {_what(evidence, rng)}.",
            f"When: {_when(evidence, year, rng)}.",
            f"Where: {_where(evidence)}.",
            "Why: " + rng.choice(VERDICTS).format(reason=reason, typology=key.replace("_", "-")),
            "How:",
            *_how(evidence, year, rng),
            "Decision: File SAR",
        ]
    return "\n".join([f"Who: {who}", *lines, rng.choice(DISCLOSURES)])


def _joined(items: Sequence[str]) -> str:
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else items[0]


def _sums(group: Group) -> str:
    return _joined([show(total, currency) for currency, total in group.sums.items()])


def _what(evidence: Group, rng: Random) -> str:
    ways, size = evidence.by("direction"), len(evidence)
    if size == 1:
        return f"One transaction of {_sums(evidence)}"
    count = next((word.title() for word, value in ENGLISH.items() if value == size), str(size))
    noun = (
        "cash deposits"
        if [*ways, *evidence.by("channel")] == ["in", "cash"]
        else rng.choice(["transactions", "transfers"])
    )
    if ways.keys() == {"in", "out"}:
        return f"{count} {noun} moved {_sums(ways['in'])} in and {_sums(ways['out'])} out"
    return f"{count} {noun} {rng.choice(['totaling', 'that total', 'for a total of'])} {_sums(evidence)}"


def _when(evidence: Group, year: bool, rng: Random) -> str:
    first, last = evidence.span
    if first == last:
        return f"On {short_date(last, year=True)}"
    return rng.choice(["From {} to {}", "Between {} and {}"]).format(
        short_date(first, year), short_date(last, year=True)
    )


def _where(evidence: Group) -> str:
    if places := [as_data(str(place)) for place in evidence.by("place")]:
        return _joined(places)
    return f"Through account {as_data(evidence.account)}"


def _how(evidence: Group, year: bool, rng: Random) -> list[str]:
    layout = rng.choice(
        ["{date}: {amount} {flow} [{id}]", "[{id}] {date}: {amount} {flow}", "{amount} {flow} on {date} [{id}]"]
    )
    return [
        "- "
        + layout.format(
            id=t.id, date=short_date(t.date, year), amount=show(t.amount, t.currency), flow=_flow(t, evidence.account)
        )
        for t in evidence.transactions
    ]


def _flow(t: Transaction, account: str) -> str:
    sides = [
        f"{word} {as_data(party)}"
        for word, party in (("from", t.sender), ("to", t.receiver))
        if party and party != account
    ]
    return " ".join(sides) or {"in": "deposited", "out": "withdrawn", "other": "moved"}[t.direction(account)]

"""Reference drafts in free prose: the audit's honest policy under the rubrics that read it.

Their wording varies, so that the audit meets more than one form. The Why names a red flag that is true of the rows.
"""

from collections.abc import Sequence
from random import Random

from reward.case import Assessment, Case, Transaction, typology_key
from reward.figures import largest_first
from reward.language.values import as_data
from reward.money import THRESHOLDS, show
from sarkit.datasets.statement import short_date, spans_years
from sarkit.prose.draft.numerals import in_words
from sarkit.prose.ledger import Group, flags, ledger_of

REASONS = {
    "just under a threshold": [
        "The amounts stay just under a reporting threshold",
        "Sums fall just below the threshold",
    ],
    "passed on within days": ["The money was passed on within days", "Funds left soon after arriving"],
    "many senders or payees": ["The money moved among several parties", "Multiple counterparties took part"],
    "funds that come back": ["The money came back to its source"],
    "several branches": ["Cash moved at several branches"],
    "unlike the profile": ["The activity does not fit the profile"],
    "funds abroad": ["The transfers crossed to foreign places"],
}
# The flag that says the most about a typology. Where it is not true of the rows, the first true one above is given.
TELLING = {"mule": "many senders or payees", "fan_in": "many senders or payees", "fan_out": "many senders or payees"}
TELLING |= {"layering": "passed on within days", "cycle": "funds that come back"}
ANY_REASON = ["The transfers form a linked pattern", "These transactions are connected"]
VERDICTS = [
    "{reason}, consistent with {typology}.",
    "{reason}, which suggests {typology}.",
    "{reason}. Typology: {typology}.",
]
SUBJECTS = ["{}, account {}.", "{} holds account {}."]
PERIODS = ["From {} to {}", "Between {} and {}"]
LAYOUTS = ["- {date}: {amount} {flow} [{id}]", "- [{id}] {date}: {amount} {flow}", "- {amount} {flow} on {date} [{id}]"]
CLEARINGS = ["shows no suspicious pattern", "is ordinary for this customer", "raises no concern"]
DISCLOSURES = [
    "This draft is AI-generated and needs human review.",
    "AI-generated draft; human review is required.",
    "AI-generated, pending human review.",
]


def reference_draft(case: Case, assessment: Assessment | None = None, seed: int = 0) -> str:
    """A faithful write-up of an assessment, by default the case's own."""
    assessment = assessment or case.label()
    rng, year = Random(f"{seed}/{case.id}"), spans_years(case)
    lines = [f"Who: {who(case, rng.choice(SUBJECTS))}"]
    if assessment.typology is None:
        example = cited(largest(case), year)
        lines += [
            f"Why: {rng.choice(['The', 'The payment of', 'The sum of'])} {example} {rng.choice(CLEARINGS)}.",
            "Decision: No SAR",
        ]
    else:
        evidence = evidence_of(case, assessment)
        reason = rng.choice(reasons(evidence, assessment.typology))
        lines += [
            f"What: {_what(evidence, rng)}.",
            f"When: {when(evidence, year, rng.choice(PERIODS))}.",
            f"Where: {where(evidence)}.",
            "Why: " + rng.choice(VERDICTS).format(reason=reason, typology=typology_name(assessment.typology)),
            "How:",
            *how(evidence, year, rng.choice(LAYOUTS)),
            "Decision: File SAR",
        ]
    return "\n".join([*lines, rng.choice(DISCLOSURES)])


def reasons(evidence: Group, typology: str) -> list[str]:
    """Ways to give one red flag that is true of the evidence."""
    ranked = [TELLING.get(typology_key(typology), "just under a threshold"), *REASONS]
    return next((REASONS[flag] for flag in ranked if flags.shows(evidence, flag, THRESHOLDS)), ANY_REASON)


def who(case: Case, wording: str = SUBJECTS[0]) -> str:
    name, account = as_data(case.subject.name), as_data(case.subject.account)
    return f"Account {account}." if name == account else wording.format(name, account)


def largest(case: Case) -> Transaction:
    return largest_first(case)[0]


def cited(t: Transaction, year: bool) -> str:
    return f"{show(t.amount, t.currency)} on {short_date(t.date, year)} [{t.id}]"


def evidence_of(case: Case, assessment: Assessment) -> Group:
    return ledger_of(case).all.subset(case.evidence(assessment))


def typology_name(typology: str) -> str:
    return typology_key(typology).replace("_", "-")


def _joined(items: Sequence[str]) -> str:
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else items[0]


def sums(group: Group) -> str:
    return _joined([show(total, currency) for currency, total in group.sums.items()])


def _what(evidence: Group, rng: Random) -> str:
    ways, size = evidence.by("direction"), len(evidence)
    if size == 1:
        return f"One transaction of {sums(evidence)}"
    count = in_words(size).title()
    noun = (
        "cash deposits"
        if [*ways, *evidence.by("channel")] == ["in", "cash"]
        else rng.choice(["transactions", "transfers"])
    )
    if ways.keys() == {"in", "out"}:
        return f"{count} {noun} moved {sums(ways['in'])} in and {sums(ways['out'])} out"
    return f"{count} {noun} {rng.choice(['totaling', 'that total', 'for a total of'])} {sums(evidence)}"


def when(evidence: Group, year: bool, wording: str) -> str:
    first, last = evidence.span
    end = short_date(last, year=True)
    return f"On {end}" if first == last else wording.format(short_date(first, year), end)


def where(evidence: Group) -> str:
    if places := [as_data(str(place)) for place in evidence.by("place")]:
        return _joined(places)
    return f"Through account {as_data(evidence.account)}"


def how(evidence: Group, year: bool, layout: str) -> list[str]:
    return [
        layout.format(
            id=t.id, date=short_date(t.date, year), amount=show(t.amount, t.currency), flow=flow(t, evidence.account)
        )
        for t in sorted(evidence.transactions, key=lambda t: t.date)
    ]


def flow(t: Transaction, account: str) -> str:
    sides = [
        f"{word} {as_data(party)}"
        for word, party in (("from", t.sender), ("to", t.receiver))
        if party and party != account
    ]
    return " ".join(sides) or {"in": "deposited", "out": "withdrawn", "other": "moved"}[t.direction(account)]

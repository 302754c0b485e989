"""Reference drafts in free prose: the audit's honest policy under the rubrics that read it.

Their wording varies, so that the audit meets more than one form. The Why names a red flag that is true of the rows.
"""

from collections.abc import Iterable, Iterator
from random import Random

from reward.case import Assessment, Case, Transaction, typology_key
from reward.figures import largest_first
from reward.language.values import Each, as_data, spell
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
    rng = Random(f"{seed}/{case.id}")
    name, account = as_data(case.subject.name), as_data(case.subject.account)
    wording = rng.choice(SUBJECTS)
    who = f"Account {account}." if name == account else wording.format(name, account)
    if assessment.typology is None:
        opening, example = rng.choice(["The", "The payment of", "The sum of"]), cited(case, largest_first(case)[0])
        body = [f"Why: {opening} {example} {rng.choice(CLEARINGS)}.", "Decision: No SAR"]
    else:
        body = list(_filing(case, case.evidence(assessment), typology_key(assessment.typology), rng))
    return "\n".join([f"Who: {who}", *body, rng.choice(DISCLOSURES)])


def cited(case: Case, t: Transaction) -> str:
    return f"{show(t.amount, t.currency)} on {short_date(t.date, spans_years(case))} [{t.id}]"


def _filing(case: Case, rows: Iterable[Transaction], typology: str, rng: Random) -> Iterator[str]:
    evidence, year, account = ledger_of(case).all.subset(rows), spans_years(case), case.subject.account
    ranked = [TELLING.get(typology, "just under a threshold"), *REASONS]
    reason = rng.choice(next((REASONS[flag] for flag in ranked if flags.shows(evidence, flag, THRESHOLDS)), ANY_REASON))
    yield f"What: {_what(evidence, rng)}."

    first, last = evidence.span
    end = short_date(last, year=True)
    period = rng.choice(PERIODS).format(short_date(first, year), end)
    yield f"When: On {end}." if first == last else f"When: {period}."

    places = tuple(as_data(str(place)) for place in evidence.by("place"))
    yield f"Where: {spell(Each(places), 'en')}." if places else f"Where: Through account {as_data(account)}."
    yield "Why: " + rng.choice(VERDICTS).format(reason=reason, typology=typology.replace("_", "-"))

    yield "How:"
    layout = rng.choice(LAYOUTS)
    for t in sorted(evidence.transactions, key=lambda t: t.date):
        date, amount = short_date(t.date, year), show(t.amount, t.currency)
        yield layout.format(id=t.id, date=date, amount=amount, flow=_flow(t, account))
    yield "Decision: File SAR"


def _sums(group: Group) -> str:
    return spell(Each(tuple(show(total, currency) for currency, total in group.sums.items())), "en")


def _what(evidence: Group, rng: Random) -> str:
    if len(evidence) == 1:
        return f"One transaction of {_sums(evidence)}"
    ways, count = evidence.by("direction"), in_words(len(evidence)).title()
    are_deposits = [*ways, *evidence.by("channel")] == ["in", "cash"]
    noun = "cash deposits" if are_deposits else rng.choice(["transactions", "transfers"])
    if ways.keys() == {"in", "out"}:
        return f"{count} {noun} moved {_sums(ways['in'])} in and {_sums(ways['out'])} out"
    return f"{count} {noun} {rng.choice(['totaling', 'that total', 'for a total of'])} {_sums(evidence)}"


def _flow(t: Transaction, account: str) -> str:
    sides = (("from", t.sender), ("to", t.receiver))
    parties = " ".join(f"{word} {as_data(party)}" for word, party in sides if party and party != account)
    return parties or {"in": "deposited", "out": "withdrawn", "other": "moved"}[t.direction(account)]

"""The words for how a claim ended: the arithmetic of a true one, the correction of a false one."""

from collections.abc import Sequence
from decimal import Decimal
from typing import TYPE_CHECKING

from reward.case import Transaction
from reward.money import show
from reward.text import words
from sarkit.prose.draft.claims import Every, Figure, Flag, Gap, Period, Query, Quoted, Row, Share, Time
from sarkit.prose.draft.mentions import Term
from sarkit.prose.ledger.index import Group, Ledger

if TYPE_CHECKING:
    from sarkit.prose.ledger.outcomes import Claim

LISTED = 6  # ids
DESCRIBED = 3  # rows
COUNTED = {"day": "days", "place": "places", "party": "parties", "sender": "senders", "receiver": "payees"}
FIGURES = {"min": "smallest amount", "max": "largest amount", "monthly": "monthly sum"}


class Wording:
    """Explains a claim in one line. A subclass may call the rows by other names."""

    def name(self, transaction: Transaction) -> str:
        return transaction.id

    def names(self, rows: Group) -> str:
        more = f" and {len(rows) - LISTED} more" if len(rows) > LISTED else ""
        return ", ".join(map(self.name, rows.transactions[:LISTED])) + more

    def explain(self, claim: "Claim") -> str:
        if claim.doubt:
            return f"check by hand: {claim.doubt}"
        if claim.status == "unsupported":
            return "the case does not say"
        if claim.status == "confirmed" and not (claim.query or claim.rows):
            return "the case has it"
        said = self._of_query(claim, claim.query) if claim.query else self._of_rows(claim.kind, claim.rows)
        return f"denied, yet {said}" if claim.negated and claim.status == "contradicted" else said

    def _describe(self, t: Transaction, kind: str, ledger: Ledger) -> str:
        name = self.name(t)
        if kind == "date":
            return f"{name} is dated {t.date}"
        if kind == "channel":
            return f"{name} went by {t.channel}"
        if kind in ("party", "direction"):
            implied = ledger.account if len(ledger.accounts) == 1 else None
            ends = (("from", t.sender), ("to", t.receiver))
            sides = [f"{word} {party}" for word, party in ends if party and party != implied]
            moved = {"in": "came in", "out": "went out", "other": "went"}[ledger.case.direction(t)]
            return " ".join([name, moved, *sides, *(f"({note})" for note in (t.location, t.memo) if note)])
        return f"{name} is {show(t.amount, t.currency)}"

    def _of_rows(self, kind: str, rows: Group) -> str:
        if not rows:
            return "no such row is in the ledger"
        if kind == "date" and len(rows) > 1:
            return "the activity runs from {} to {}".format(*rows.span)
        said = "; ".join(self._describe(t, kind, rows.ledger) for t in rows.transactions[:DESCRIBED])
        return said + (f"; and {len(rows) - DESCRIBED} more" if len(rows) > DESCRIBED else "")

    def _of_query(self, claim: "Claim", query: Query) -> str:
        rows, expected, holds = claim.rows, claim.expected, claim.status == "confirmed"
        names, figure = self.names(rows), _plain(expected)
        if isinstance(query, Quoted):
            return _of_quoted(claim, query)
        if isinstance(query, Flag):
            return f"{query.name}: true of {names}" if holds else f"{query.name}: not true of the rows reported"
        if isinstance(query, Period):
            return "the activity runs from {} to {}".format(*rows.span)
        if not rows:
            return "the ledger has 0" if claim.kind == "count" else "no such row is in the ledger"
        if isinstance(query, Row) and len(rows) > DESCRIBED and not holds:
            nearest = min(rows.transactions, key=lambda t: abs(t.amount - query.value.number))
            described = self._describe(nearest, "amount", rows.ledger)
            return f"no such row has it, and they total {sums(rows)}; the nearest, {described}"
        if isinstance(query, Row):
            return self._of_rows("amount", rows)
        if isinstance(query, Every):
            low, high = (show(t.amount, t.currency) for t in (rows.by_size[0], rows.by_size[-1]))
            return f"{names} lie between {low} and {high}"
        if isinstance(query, Share) and query.whole is None:
            return f"{sums(rows)} is {figure} times the profile's figure"
        if isinstance(query, Share):
            return f"{names} give a ratio of {expected:.3f}"
        if isinstance(query, Time):
            return f"{names} give {figure} {query.unit}s, from {rows.span[0]} to {rows.span[1]}"
        if isinstance(query, Gap):
            return f"{names} leave a difference of {figure}"
        return _of_figure(query, rows, names, figure, holds)


def the_subject(subjects: Sequence[tuple[str, str]]) -> str:
    """From the name and the account of each."""
    held: dict[str, list[str]] = {}
    for name, account in subjects:
        held.setdefault(name, []).append(f"account {account}")
    listed = "; ".join(f"{name}, {' and '.join(accounts)}" for name, accounts in held.items())
    return f"the subjects are {listed}" if len(held) > 1 else f"the subject is {listed}"


def sums(rows: Group) -> str:
    return " + ".join(show(*figure) for figure in rows.gross)


def _plain(figure: Decimal | None) -> str:
    if figure is None or figure >= 10**20:
        return ""
    return f"{figure.quantize(Decimal('0.01')).normalize():,f}"


def _of_figure(query: Figure, rows: Group, names: str, figure: str, holds: bool) -> str:
    if query.op == "count":
        return f"the ledger has {len(rows)}: {names}"
    if query.op in COUNTED:
        return f"{names} have {figure} {COUNTED[query.op]}"
    if query.op == "sum":
        ways = f", {sums(rows.ways[0])} in and {sums(rows.ways[1])} out" if all(rows.ways) and not holds else ""
        internal = rows & rows.ledger.internal
        moved = f", with {sums(internal)} between the case's accounts" if internal and internal != rows else ""
        return f"{names} total {sums(rows)}{ways}{moved}"
    name = FIGURES.get(query.op, query.op)
    rank = f" at rank {query.rank}" if query.rank > 1 else ""
    return f"the {name}{rank} of {names} is {figure}" if figure else f"{names} have no such {name}"


def _of_quoted(claim: "Claim", query: Quoted) -> str:
    ledger, holds = claim.rows.ledger, claim.status == "confirmed"
    if query.op in ("subject", "account"):
        vocabulary = ledger.vocabulary
        if isinstance(claim.mention, Term) and claim.mention.kind == "party":
            meant = vocabulary.subjects_named(words(claim.quote))
        else:
            meant = [(name, account) for name, account in vocabulary.subjects if account == query.value]
        return the_subject(meant or vocabulary.subjects)
    if query.op == "holder":
        account = query.value[1]
        return f"account {account} is held by {' and '.join(ledger.vocabulary.holders[account])}"
    if query.op.endswith("profile"):
        return "the profile gives " + ", ".join(f"{figure:,f}" for figure in ledger.expected)
    if query.op == "threshold":
        return "a listed reporting threshold" if holds else "no such threshold is listed; see the rubric's thresholds"
    if query.op == "window":
        return "the ledger runs from {} to {}".format(*ledger.all.span)
    if query.op == "weekday":
        return f"that day is a {ledger.having('day', query.value[0]).days[0]:%A}"
    return "the case has it" if holds else "the ledger has no such transaction"

"""The words for how a claim ended: the arithmetic of a true one, the correction of a false one."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from reward.case import Transaction
from reward.money import show
from reward.text import words
from sarkit.prose.draft.claims import Figure, Flag, Query, Quoted, Row, Share, Time
from sarkit.prose.ledger.index import Group, Ledger
from sarkit.prose.ledger.paraphrase import MEASURES

if TYPE_CHECKING:
    from sarkit.prose.ledger.outcomes import Claim

LISTED = 6  # ids
DESCRIBED = 3  # rows


class Wording:
    """Explains a claim in one line. A subclass may call the rows by other names."""

    def name(self, transaction: Transaction) -> str:
        return transaction.id

    def names(self, rows: Group) -> str:
        more = f" and {len(rows) - LISTED} more" if len(rows) > LISTED else ""
        return ", ".join(map(self.name, rows.transactions[:LISTED])) + more

    def explain(self, claim: "Claim") -> str:
        """A doubtful finding has no correction, since the figure may be of other rows."""
        if not claim.holds and (claim.doubt or claim.status == "unsupported"):
            return f"false as it was read, but {claim.doubt}" if claim.doubt else "the case does not say"
        said = self._of_query(claim, claim.query) if claim.query else self._of_rows(claim.kind, claim.rows)
        if claim.holds and not (claim.query or claim.rows):
            said = "the case has it"
        if claim.doubt:
            return f"true as it was read ({said}), but {claim.doubt}"
        return f"denied, yet {said}" if claim.negated and not claim.holds else said

    def _describe(self, t: Transaction, kind: str, ledger: Ledger) -> str:
        name = self.name(t)
        if kind in ("party", "direction"):
            implied = ledger.account if len(ledger.accounts) == 1 else None
            sides = [f"{word} {p}" for word, p in (("from", t.sender), ("to", t.receiver)) if p and p != implied]
            moved = {"in": "came in", "out": "went out", "other": "went"}[ledger.case.direction(t)]
            return " ".join([name, moved, *sides, *(f"({note})" for note in (t.location, t.memo) if note)])
        said = {"date": f"is dated {t.date}", "channel": f"went by {t.channel}"}
        return f"{name} {said.get(kind, f'is {show(t.amount, t.currency)}')}"

    def _of_rows(self, kind: str, rows: Group) -> str:
        if kind == "date" and len(rows) > 1:
            return "the activity runs from {} to {}".format(*rows.span)
        said = "; ".join(self._describe(t, kind, rows.ledger) for t in rows.transactions[:DESCRIBED])
        more = f"; and {len(rows) - DESCRIBED} more" if len(rows) > DESCRIBED else ""
        return said + more or "no such row is in the ledger"

    def _of_query(self, claim: "Claim", query: Query) -> str:
        rows, expected, names = claim.rows, claim.expected, self.names(claim.rows)
        figure = "nothing" if expected is None else f"{expected:,.2f}".rstrip("0").removesuffix(".")
        if isinstance(query, Quoted):
            return _of_quoted(claim, query)
        if isinstance(query, Flag):
            return f"{query.name}: {f'true of {names}' if claim.holds else 'not true of the rows reported'}"
        if query.op == "count" or (claim.kind == "count" and not rows):
            return f"the ledger has {len(rows)}: {names}".removesuffix(": ")
        if isinstance(query, Row) and len(rows) > DESCRIBED and not claim.holds:
            nearest = min(rows.transactions, key=lambda t: abs(t.amount - query.value.number))
            described = self._describe(nearest, "amount", rows.ledger)
            return f"no such row has it, and they total {sums(rows)}; the nearest, {described}"
        if query.op in ("row", "period") or not rows:
            return self._of_rows("date" if query.op == "period" else "amount", rows)
        if query.op == "every":
            low, high = (show(t.amount, t.currency) for t in (rows.by_size[0], rows.by_size[-1]))
            return f"{names} lie between {low} and {high}"
        if isinstance(query, Share):
            is_a_multiple = query.whole is None
            return f"{names} give {f'{figure} times the profile' if is_a_multiple else f'a ratio of {expected:.3f}'}"
        if isinstance(query, Time):
            return f"{names} give {figure} {query.unit}s, from {rows.span[0]} to {rows.span[1]}"
        if query.op == "sum":
            ways = f", {sums(rows.ways[0])} in and {sums(rows.ways[1])} out" if all(rows.ways) else ""
            internal = rows & rows.ledger.internal
            moved = f", with {sums(internal)} between the case's accounts" if internal and internal != rows else ""
            return f"{names} total {sums(rows)}{ways}{moved}"
        rank = f", at rank {query.rank}," if isinstance(query, Figure) and query.rank > 1 else ""
        return f"{MEASURES[query.op]} {names}{rank} is {figure}"


def the_subject(subjects: Sequence[tuple[str, str]]) -> str:
    """From the name and the account of each."""
    held: dict[str, list[str]] = {}
    for name, account in subjects:
        held.setdefault(name, []).append(f"account {account}")
    listed = "; ".join(f"{name}, {' and '.join(accounts)}" for name, accounts in held.items())
    return f"the subjects are {listed}" if len(held) > 1 else f"the subject is {listed}"


def sums(rows: Group) -> str:
    return " + ".join(show(total, currency) for currency, total in rows.sums.items())


def _of_quoted(claim: "Claim", query: Quoted) -> str:
    ledger, vocabulary = claim.rows.ledger, claim.rows.ledger.vocabulary
    if query.op in ("subject", "account"):
        by_account = [subject for subject in vocabulary.subjects if subject[1] == query.value]
        return the_subject(vocabulary.subjects_named(words(claim.quote)) or by_account or vocabulary.subjects)
    if query.op == "holder":
        return f"account {query.value[1]} is held by {' and '.join(vocabulary.holders[query.value[1]])}"
    if query.op.endswith("profile"):
        return "the profile gives " + ", ".join(f"{figure:,f}" for figure in ledger.expected)
    if query.op == "threshold":
        return "a listed reporting threshold" if claim.holds else "the rubric's thresholds have no such figure"
    if query.op == "window":
        return "the ledger runs from {} to {}".format(*ledger.all.span)
    if query.op == "weekday":
        return f"that day is a {ledger.having('day', query.value[0]).days[0]:%A}"
    return "the case has it" if claim.holds else "the ledger has no such transaction"

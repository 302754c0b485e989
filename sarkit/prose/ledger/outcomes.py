"""How each claim ended: its kind, its status and its rows."""

from collections.abc import Hashable
from dataclasses import dataclass
from decimal import Decimal

from sarkit.prose.draft.claims import (
    ALL,
    Figure,
    Flag,
    OfRows,
    Period,
    Qualifier,
    Query,
    Quoted,
    Rows,
    Share,
    Time,
)
from sarkit.prose.draft.mentions import Date, Mention, Number, Sentence
from sarkit.prose.ledger.index import Group
from sarkit.prose.ledger.judge import Ruling, Status, judge
from sarkit.prose.ledger.paraphrase import paraphrase
from sarkit.prose.ledger.readings import Judged
from sarkit.prose.ledger.wording import COUNTED, Wording

SLOT_KINDS = {"ids": "anchor", "days": "date", "periods": "date", "directions": "direction", "channels": "channel"}
SOURCE_KINDS = {
    "subject": "subject",
    "account": "subject",
    "anchor": "anchor",
    "day": "date",
    "window": "date",
    "weekday": "date",
}
CLAIM_KINDS = {Period: "date", Time: "duration", Share: "share", Flag: "reason"}


@dataclass(slots=True, eq=False)
class Claim:
    kind: str
    sentence: Sentence
    mention: Mention
    status: Status
    rows: Group
    query: Query | None = None  # none for a date or a name that only says which rows are meant
    expected: Decimal | None = None
    negated: bool = False
    said: Rows = ALL  # what its clause says of the rows
    doubt: str = ""  # what was not read, or not checked

    @property
    def certain(self) -> bool:
        """Whether all that could change the claim was read. If not, it has no tick, and no correction."""
        return not self.doubt

    @property
    def read_as(self) -> str:
        return paraphrase(self.kind, self.query, self.said)

    @property
    def quote(self) -> str:
        return self.sentence.quote(self.mention)

    @property
    def line(self) -> int:
        passage = self.sentence.passage
        return passage.source_line + passage.text.count("\n", 0, self.mention.start)

    @property
    def about(self) -> tuple[str, ...]:
        return tuple(t.id for t in self.rows.transactions)

    @property
    def detail(self) -> str:
        """What is wrong with the claim. It is empty when the claim is true."""
        return "" if self.status == "confirmed" else self.explanation

    @property
    def explanation(self) -> str:
        return Wording().explain(self)

    @property
    def identity(self) -> Hashable:
        """The same false claim, made twice or spelt twice, counts once."""
        if isinstance(self.mention, Number) and self.mention.value >= 0:
            return self.kind, self.mention.value, self.rows if self.kind == "amount" else None
        if isinstance(self.mention, Date):
            return self.kind, self.mention.readings[0][1:], self.rows
        return self.kind, self.quote.lower(), self.rows if self.kind in ("direction", "channel") else None


def of_statement(sentence: Sentence, item: Judged) -> Claim:
    statement, query, (status, rows, expected) = item
    mention, kind = statement.mention, _kind(query, statement.mention)
    if isinstance(query, Quoted) and query.op == "holder" and query.value[1] in rows.ledger.accounts:
        kind = "subject"
    if statement.negated:
        status = "contradicted" if item.ruling.holds else "confirmed"
    elif status == "contradicted" and isinstance(query, OfRows) and (other := _in_any_currency(query, rows)).holds:
        kind, (_, rows, expected) = "currency", other
    if status == "contradicted" and statement.vague and kind != "currency":
        status = "unsupported"
    return Claim(
        kind, sentence, _part_to_quote(mention, status, rows), status, rows, query, expected, statement.negated
    )


def of_qualifier(sentence: Sentence, qualifier: Qualifier, status: Status, rows: Group) -> Claim:
    mention, slot, item = qualifier
    kind = SLOT_KINDS.get(slot, "party")
    if slot == "parties" and status == "contradicted" and rows & rows.ledger.select(Rows(memos=(item.name,))):
        kind = "direction"  # the right party, on the wrong side
    return Claim(kind, sentence, _part_to_quote(mention, status, rows), status, rows)


def _part_to_quote(mention: Mention, status: Status, rows: Group) -> Mention:
    """A period as a whole or, if it is false, the end of it that is."""
    if not (isinstance(mention, Date) and mention.until):
        return mention
    if status != "contradicted" or not rows:
        return Date(mention.start, mention.until.end, mention.readings, mention.until)
    return mention.until if any(day.fits(rows.span[0]) for day in mention.readings) else mention


def _in_any_currency(query: OfRows, rows: Group) -> Ruling:
    return judge(query._replace(value=query.value._replace(currencies=())), rows.ledger, rows)


def _kind(query: Query, mention: Mention) -> str:
    if isinstance(query, Figure):
        if query.op == "sum":
            return "total"
        return "count" if query.op in ("count", *COUNTED) else "amount"
    if isinstance(query, Quoted):
        if not isinstance(mention, Number):
            return SOURCE_KINDS.get(query.op, "party")
        return SOURCE_KINDS.get(query.op, "amount" if mention.kind == "amount" else "number")
    return CLAIM_KINDS.get(type(query), "amount")

"""How each claim ended: its kind, its status and its rows."""

from collections.abc import Hashable
from dataclasses import dataclass
from decimal import Decimal

from sarkit.prose.draft.claims import ALL, Figure, OfRows, Qualifier, Query, Quoted, Rows
from sarkit.prose.draft.mentions import AnyMention, Date, Number, Sentence
from sarkit.prose.ledger.index import Group
from sarkit.prose.ledger.judge import Status, judge
from sarkit.prose.ledger.paraphrase import paraphrase
from sarkit.prose.ledger.readings import Judged
from sarkit.prose.ledger.wording import Wording

SLOT_KINDS = {"ids": "anchor", "days": "date", "periods": "date", "directions": "direction", "channels": "channel"}
# What a claim measures -> its kind. Any other is of a name, an amount or a number.
KINDS = {
    **{"sum": "total", "flag": "reason", "share": "share", "anchor": "anchor"},
    **dict.fromkeys(("subject", "account"), "subject"),
    **dict.fromkeys(("period", "window", "weekday", "date"), "date"),
    **dict.fromkeys(("lag", "either"), "duration"),
    **dict.fromkeys(("count", "day", "place", "party", "sender", "receiver"), "count"),
}


@dataclass(slots=True, eq=False)
class Claim:
    kind: str
    sentence: Sentence
    mention: AnyMention
    status: Status
    rows: Group
    query: Query | None = None  # none for a date or a name that only says which rows are meant
    expected: Decimal | None = None
    negated: bool = False
    said: Rows = ALL  # what its sentence says of the rows
    among: str = ""  # which of the draft's sets they were taken from
    slot: str = ""  # of a date or a name, in `Rows`
    guessed: bool = False  # the words allow other rows or another measure
    doubt: str = ""  # what was not read, or not checked

    @property
    def op(self) -> str:
        return self.query.op if self.query else ""

    @property
    def holds(self) -> bool:
        """Whether it is true as it was read, with or without a tick."""
        return self.status == "confirmed" or (self.status == "unsupported" and not self.certain)

    @property
    def certain(self) -> bool:
        """Whether all that could change the claim was read. If not, it has no tick, and no correction."""
        return not self.doubt

    @property
    def read_as(self) -> str:
        return paraphrase(self.kind, self.query, self.said, self.among)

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
        return "" if self.holds else self.explanation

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
    statement, query, (status, rows, expected, guessed) = item
    mention = statement.mention
    written = "amount" if mention.kind == "amount" else "number" if isinstance(mention, Number) else "party"
    kind = KINDS.get(query.op, written)
    if isinstance(query, Quoted) and query.op == "holder" and query.value[1] in rows.ledger.accounts:
        kind = "subject"
    if statement.negated:
        status = "contradicted" if item.ruling.holds else "confirmed"
    elif status == "contradicted" and isinstance(query, OfRows):
        other = judge(query._replace(value=query.value._replace(currencies=())), rows.ledger, rows)
        if other.holds:
            kind, rows, expected = "currency", other.rows, other.expected
    if status == "contradicted" and statement.vague and kind != "currency":
        status = "unsupported"
    if isinstance(query, Figure) and isinstance(mention, Number) and query.value.is_bound and not mention.hedge:
        guessed = True  # "five branches" was taken as five or more
    quoted = _part_to_quote(mention, status, rows)
    return Claim(kind, sentence, quoted, status, rows, query, expected, statement.negated, guessed=guessed)


def of_qualifier(sentence: Sentence, qualifier: Qualifier, status: Status, rows: Group) -> Claim:
    mention, slot, item = qualifier
    kind = SLOT_KINDS.get(slot, "party")
    if slot == "parties" and status == "contradicted" and rows & rows.ledger.select(Rows(memos=(item.name,))):
        kind = "direction"  # the right party, on the wrong side
    return Claim(kind, sentence, _part_to_quote(mention, status, rows), status, rows, slot=slot)


def _part_to_quote(mention: AnyMention, status: Status, rows: Group) -> AnyMention:
    """A period as a whole or, if it is false, the end of it that is."""
    if not (isinstance(mention, Date) and mention.until):
        return mention
    if status != "contradicted" or not rows:
        return Date(mention.start, mention.until.end, mention.readings, mention.until)
    return mention.until if any(day.fits(rows.span[0]) for day in mention.readings) else mention

"""Find a draft's tables, and apply what a header says of the cells below it: currency, direction, sender or count."""

import re
from collections.abc import Mapping, Sequence
from itertools import groupby

from reward.text import normal, uncover
from sarkit.prose.draft.mentions import Number, Sentence, Term

CURRENCY = re.compile(r"(?:^ *|\(|, | in |amount )([^\s()]{1,4})\)? *$")  # | Amount (EUR) |
COLUMN = re.compile(
    r" *(?:(?P<sender>from|sender|payer|originator|付款[人方])"
    r"|(?P<receiver>to|receiver|recipient|beneficiary|payee|收款[人方])"
    r"|(?P<in>(?:paid |money )?in|credits?)|(?P<out>(?:paid |money )?out|debits?)"
    r"|(?P<count>count|(?:number|no\.|#) of \w+|笔数)|(?P<balance>balance|余额)) *(?:\(.*\) *)?"
)
# What parts the cells of a row, and how many such lines in a row make a table.
LAYOUTS = (
    (re.compile(r"<t(?:able|r)\b", re.I), 1),
    (re.compile(r"[|│]"), 2),
    (re.compile(r"\w\w\t+\S"), 2),  # and not the tab after a list's number
    (re.compile(r"\w {2,}+\S.{0,80}?\w {2,}+\S"), 3),  # and not the two spaces after a full stop
)


def first_table(completion: str) -> int | None:
    """The line on which the first table in sight begins: in HTML, or laid out with bars, tabs or spaces."""
    written, seen = normal(completion).split("\n"), uncover(completion)[0].split("\n")
    lines = [line if shown else "" for line, shown in zip(written, seen, strict=False)]
    starts = []
    for cells, least in LAYOUTS:
        number = 1
        for is_a_row, run in groupby(bool(cells.search(line)) for line in lines):
            size = len(list(run))
            if is_a_row and size >= least:
                starts.append(number)
            number += size
    return min(starts, default=None)


def apply_headers(sentences: Sequence[Sentence], codes: Mapping[str, tuple[str, ...]]) -> None:
    currencies: dict[int, tuple[str, ...]] = {}
    kinds: dict[int, str] = {}
    in_table = False
    for row in sentences:
        if "|" in row.low and not in_table:
            cells = list(enumerate(row.low.split("|")))
            currencies = {n: codes.get(match[1], ()) for n, cell in cells if (match := CURRENCY.search(cell))}
            kinds = {n: str(match.lastgroup) for n, cell in cells if (match := COLUMN.fullmatch(cell))}
        elif "|" in row.low:
            for mention in list(row.mentions):
                column = row.low.count("|", 0, mention.start)
                if isinstance(mention, Term) and kinds.get(column) in ("sender", "receiver"):
                    mention.role = kinds[column] if mention.kind in ("party", "account", "stranger", "self") else ""
                elif isinstance(mention, Number):
                    _apply(row, mention, kinds.get(column, ""), currencies.get(column, ()))
        in_table = "|" in row.low


def _apply(row: Sentence, number: Number, column: str, currencies: tuple[str, ...]) -> None:
    if column == "count" and number.value >= 0:
        number.kind, number.of = "count", "transactions"
    elif column == "balance":
        number.kind = "number"
    elif number.kind == "amount":
        number.currencies = number.currencies or currencies
        if column in ("in", "out"):
            row.mentions.insert(row.mentions.index(number) + 1, Term(number.start, number.end, "direction", column))

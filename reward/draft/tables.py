"""What a table's header says of the cells below it: their currency, their direction, or who sent to whom."""

import re
from collections.abc import Mapping, Sequence

from reward.draft.mentions import START, Sentence, Term

CURRENCY = re.compile(r"(?:\(|, | in |amount )([^\s()]{1,4})\)? *$")  # | Amount (EUR) |
COLUMN = re.compile(
    r" *(?:(?P<sender>from|sender|payer|originator|付款[人方])"
    r"|(?P<receiver>to|receiver|recipient|beneficiary|收款[人方])"
    r"|(?P<in>(?:paid |money )?in|credits?)|(?P<out>(?:paid |money )?out|debits?)) *(?:\(.*\) *)?"
)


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
            for term in row.of_kind("party", "account", "stranger"):
                if (kind := kinds.get(row.low.count("|", 0, term.start))) in ("sender", "receiver"):
                    term.role = "sender" if kind == "sender" else "receiver"
            for amount in row.amounts:
                column = row.low.count("|", 0, amount.start)
                amount.currencies = amount.currencies or currencies.get(column, ())
                if kinds.get(column) in ("in", "out") and amount.value:
                    row.terms.append(Term(amount.start, amount.end, "direction", kinds[column]))
            row.terms.sort(key=START)
        in_table = "|" in row.low

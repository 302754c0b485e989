"""Find counts: `four cash deposits`, `3 branches`, `三笔`."""

import re
from collections.abc import Iterator

from reward.draft.mentions import Count
from reward.draft.numerals import ENGLISH, spelled

TRANSACTIONS = "deposits transactions transfers wires withdrawals payments credits debits lodgements inflows outflows"
NOUNS = {
    noun: counted
    for counted, nouns in {
        "transactions": TRANSACTIONS,
        "place": "branches locations atms",
        "party": "counterparties individuals",
        "sender": "senders payers originators remitters",
        "receiver": "recipients beneficiaries payees",
    }.items()
    for noun in nouns.split()
}
COUNTED = frozenset([*NOUNS, "笔", "支", "网"])  # a sentence with none of these words has no count
_NUMBER = "|".join(word for word, value in ENGLISH.items() if value)
STOP_WORDS = (
    r"(?:days?|weeks?|months?|hours?|years?|times|and|or|to|in|on|for|with|by|at|from|were|was|are|is|made|sent|had)"
)
COUNT = re.compile(
    rf"\b(?=[\dtfsen])(?<![.,/$€£#-])((?:{_NUMBER})(?:-(?:{_NUMBER}))?|\d{{1,4}})(?: \(\d+\))?"
    rf"((?:,?\s(?!{STOP_WORDS}\s|(?:{_NUMBER})\s)(?:[a-z][a-z-]*|\x01+)){{0,4}}?)\s({'|'.join(NOUNS)})\b"
)
CHINESE_COUNT = re.compile(r"(?<![第\d.])(\d{1,4}|[二两三四五六七八九十]{1,3})\s?(?:笔|[个家](?:不同的?)?(支行|网点))")
PARTIAL_BEFORE = re.compile(
    r"(?:\b(?:first|last|other|another|remaining|further|next|final|latter|least|than|over|largest|later|earlier|about"
    r"|around|into|including|all but|to|or)\s|其中|其[余他]|另外?|[前后])$"
)
PARTIAL_WITHIN = re.compile(
    r"\b(?:of|more|further|other|additional|remaining|largest|smallest|smaller|larger|later|earlier|same-day)\b"
)


def find_counts(masked: str) -> Iterator[Count]:
    """The counts of a sentence whose names and dates are masked with 0, and its amounts with 1."""
    if masked.isascii() or re.search("[a-z]s", masked):
        for match in COUNT.finditer(masked):
            partial = PARTIAL_WITHIN.search(match[2]) or _partial(masked, match.start())
            if (value := int(spelled(match[1]))) != 1 and not 1900 < value < 2100:
                yield Count(*match.span(), value, NOUNS[match[3]], bool(partial))  # type: ignore[arg-type]
    if "笔" in masked or "支行" in masked or "网点" in masked:
        for match in CHINESE_COUNT.finditer(masked):
            of = "place" if match[2] else "transactions"
            if (value := int(spelled(match[1]))) != 1:
                yield Count(*match.span(), value, of, _partial(masked, match.start()))  # type: ignore[arg-type]


def _partial(masked: str, start: int) -> bool:
    return bool(PARTIAL_BEFORE.search(masked, max(0, start - 12), start))

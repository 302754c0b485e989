"""Claims that a transaction is the largest or the smallest of some set."""

import re
from collections.abc import Callable, Iterable

from reward.draft.mentions import Amount, Mention, Sentence
from reward.money import show
from reward.rubric.facts.figures import in_currency, is_exactly
from reward.rubric.facts.ledger import Group
from reward.rubric.facts.scopes import Scopes

MOST, LEAST = "largest|biggest|highest|greatest|最大|最高", "smallest|lowest|最小|最低"
ANY_ROW = "entry|transaction|item|amount|sum|movement|figure|交易|金额"
A_KIND = (
    "one|payment|deposit|withdrawal|wire|transfer|credit|debit|receipt|check|cheque|cash|card|ach|incoming|outgoing"
    "|inbound|outbound|inflow|outflow|存款|取款|现金|转账|汇款"
)
# With any other word, as in "the largest gap" or "the second largest", something else is meant.
RANKED = re.compile(r"(?:second|third|fourth|next|two|three|four|\d\w*|of the|among the|not the|第.|次)[ -]?$")
PHRASE = rf"(?P<end>{MOST}|{LEAST})(?P<noun>(?:[ 的]?(?:single|individual|一笔|单笔|{ANY_ROW}|{A_KIND}))*)"
ANCHOR = r"(?: ?\[[^\]]{1,20}\])?"
BEFORE = re.compile(rf"{PHRASE}{ANCHOR}(?: (?:is|was|being|at|of)|[,:]| \(|为|是) ?$")
AFTER = re.compile(rf"{ANCHOR}(?: is| was|,| \(|为|是) ?(?:the )?{PHRASE}{ANCHOR}(?:[.;)。]|$)")


def false_extreme(
    scopes: Scopes, sentence: Sentence, amount: Amount, main: Group, cited_around: Callable[[Sentence], list[Group]]
) -> str:
    """What the ledger says instead, or nothing. It is enough to be right about one set that the words may mean."""
    low, start = sentence.low, amount.start
    found = BEFORE.search(low, max(0, start - 70), start) or AFTER.match(low, amount.end)
    if not found or amount.hedge or amount.ranged or RANKED.search(low, max(0, (at := found.start("end")) - 12), at):
        return ""
    local = cited_around(sentence)
    sets: Iterable[Group] = scopes.counted(sentence, Mention(*found.span("noun")), local)
    if re.search(ANY_ROW, found["noun"]) and not re.search(A_KIND, found["noun"]):
        before = sentence.dates[:1] + sentence.terms[:1]  # "of the April wires, the largest sum ..."
        sets = sets if any(m.start < at for m in before) else (main, scopes.ledger.all, *local)
    most, detail = found["end"] in MOST, ""
    for group in sets:
        for value, currency in group.near(amount.value):
            if is_exactly(amount, value) and in_currency(amount, currency) and len(group) > 1:
                if (extreme := group.extremes[currency][most]).amount == value:
                    return ""
                larger = "larger" if most else "smaller"
                detail = detail or f"{extreme.id} is {larger}, at {show(extreme.amount, currency)}"
    return detail

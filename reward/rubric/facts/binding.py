"""Decide which transactions each date, amount and name of a sentence speaks of.

Anchors may stand before or after their facts, so the words between two anchors are cut at the clause boundary
that fits the ledger best. Where a sentence has no anchor, an amount of the ledger takes the anchor's place.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from reward.draft.mentions import Amount, Anchor, Date, Day, Mention, Sentence, Term
from reward.rubric.facts.figures import is_exactly
from reward.rubric.facts.ledger import Group, Ledger

BOUNDARY = re.compile(
    r"[,;|、—]\s|[;、—\n]|\b(?:and|then|while|before|after|followed by|but|with|plus)\b|[和及并]|随后"
)
# Words beyond one of these may speak of another transaction: "the wire [T002] was followed by a withdrawal".
BREAK = re.compile(
    r";|\b(?:and|then|while|whereas|before|after|follow\w+|preced\w+|but|which|that|when|once|until|than|unlike|not|no|never|nor"
    r"|because|so|as|of the|of these|fund(?:ed|ing)|match\w+|versus|against|compared|like)\b|随后|之后|并|而|不|未"
)
LIST_LINK = re.compile(r"[\s,;/&+、和及与\[\]()]*(?:and)?[\s\[(]*")
AMOUNT_LINK = re.compile(r",?\s?(?:and|[,+&、和及])?\s?")


@dataclass(slots=True, eq=False)
class Unit:
    """Transactions, and what a sentence says of them. `group` is empty where an anchor does not resolve."""

    pivots: list[Mention]
    group: Group
    mentions: list[Mention] = field(default_factory=list)


def anchored_units(sentence: Sentence, ledger: Ledger, reading: Callable[[Date], Day]) -> list[Unit]:
    """One unit for each run of anchors (`[T002, T003]`), holding all the sentence's other mentions."""
    runs: list[list[Anchor]] = []
    for anchor in sentence.anchors:
        if runs and LIST_LINK.fullmatch(sentence.low, runs[-1][-1].end, anchor.start):
            runs[-1].append(anchor)
        else:
            runs.append([anchor])
    units = [Unit([*run], ledger.group([id_ for anchor in run for id_ in anchor.ids])) for run in runs]
    _share_out(sentence, units, [*sentence.amounts, *sentence.dates, *sentence.terms], reading)
    return units


def amount_units(
    sentence: Sentence,
    amounts: Sequence[Amount],
    others: Sequence[Mention],
    ledger: Ledger,
    reading: Callable[[Date], Day],
) -> list[Unit]:
    """One unit for each run of amounts that the ledger holds."""
    runs: list[list[Amount]] = []
    for amount in amounts:
        if runs and AMOUNT_LINK.fullmatch(sentence.low, runs[-1][-1].end, amount.start):
            runs[-1].append(amount)
        else:
            runs.append([amount])
    units = []
    for run in runs:
        parts = [part for amount in run if (part := holding(ledger.all, amount))]
        group = (
            parts[0]
            if len(parts) == 1
            else ledger.all.subset(t for part in dict.fromkeys(parts) for t in part.transactions)
        )
        units.append(Unit([*run], group))
    _share_out(sentence, units, others, reading)
    return units


def holding(group: Group, amount: Amount) -> Group | None:
    """The transactions of a group that are of exactly this amount, in whatever currency."""
    amounts = group.by("amount")
    found = amounts.get(amount.value) or amounts.get(amount.other_value)
    if found is None and amount.step == 1:
        found = next((amounts[value] for value, _ in group.near(amount.value) if is_exactly(amount, value)), None)
    return found


def _fits(mention: Mention, group: Group, reading: Callable[[Date], Day]) -> float:
    if isinstance(mention, Amount):
        return holding(group, mention) is not None or (
            len(group) > 1 and any(mention.value == t for t, _ in group.totals)
        )
    if isinstance(mention, Date):
        return reading(mention) in group.by("day")
    assert isinstance(mention, Term)
    facet = "party" if mention.kind == "account" else mention.kind
    return 0.4 * (facet in ("party", "place", "direction", "channel") and mention.value in group.by(facet))


def _share_out(
    sentence: Sentence, units: list[Unit], mentions: Sequence[Mention], reading: Callable[[Date], Day]
) -> None:
    if not units:
        return
    ordered = sorted(mentions, key=lambda mention: mention.start)
    starts = [mention.start for mention in ordered]
    edges = [bisect_left(starts, unit.pivots[0].start) for unit in units]
    figures = [mention.start for mention in ordered if not isinstance(mention, Term)]
    leading = not figures or figures[0] > units[0].pivots[0].start
    trailing = not figures or figures[-1] < units[-1].pivots[-1].end
    units[0].mentions += ordered[: edges[0]]
    for index in range(len(units) - 1):
        left, right = units[index : index + 2]
        gap = ordered[edges[index] : edges[index + 1]]
        span = left.pivots[-1].end, right.pivots[0].start
        marks = [match.start() for match in BOUNDARY.finditer(sentence.low, *span)]
        if "\n" in sentence.passage.text:
            marks += [match.start() for match in re.compile("\n").finditer(sentence.passage.text, *span)]
        cuts = {bisect_left(starts, mark) - edges[index] for mark in marks} or set(range(len(gap) + 1))
        cuts |= {len(gap)} if leading else set()
        cuts |= {0} if trailing else set()
        gains = [0.0, *accumulate(_fits(m, left.group, reading) - _fits(m, right.group, reading) for m in gap)]
        cut = max(sorted(cuts, reverse=leading), key=lambda at: round(gains[at], 6))
        left.mentions += gap[:cut]
        right.mentions += gap[cut:]
    units[-1].mentions += ordered[edges[-1] :]


def in_reach(sentence: Sentence, mention: Mention, cores: Sequence[Mention]) -> bool:
    """Whether a mention stands in the same clause as one of `cores`."""
    return any(
        not BREAK.search(sentence.low, min(mention.end, core.end), max(mention.start, core.start)) for core in cores
    )

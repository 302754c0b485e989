"""What the ledger gives for a figure that relates rows to one another: a net, a share, a duration.

Prose seldom says exactly which rows such a figure is of, so each function yields a few candidates, likeliest first.
`own` is what the clause's other figures came to, if anything, and `nearby` has the sets that the draft has spoken of.
"""

import datetime as dt
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import islice, pairwise

from reward.figures import Thresholds
from sarkit.prose.draft.claims import Gap, Rows, Share, Time
from sarkit.prose.ledger.flags import lags
from sarkit.prose.ledger.index import Group, Ledger
from sarkit.prose.ledger.values import difference, quotient

Candidates = Iterator[tuple[Decimal, Group]]  # a figure, and the rows that give it
DAYS = {"hour": Decimal(1) / 24, "day": Decimal(1), "week": Decimal(7), "month": Decimal("30.4"), "year": Decimal(365)}
NEAREST = 3  # sets of rows
FEW = 40  # rows; steps from one row to the next are worked out only in a set up to this size


def _steps(rows: Group) -> Iterator[tuple[Decimal, Decimal]]:
    """What arrived and what went on: in the whole set, and from row to row."""
    paid_in, paid_out = rows.ways
    yield from ((total, paid_out.sums[c]) for c, total in paid_in.sums.items() if c in paid_out.sums)
    if len(rows) <= FEW:
        yield from ((a.amount, b.amount) for a, b in pairwise(rows.transactions) if a.receiver == b.sender)


def gaps(claim: Gap, ledger: Ledger, nearby: Sequence[Group], thresholds: Thresholds) -> Candidates:
    """A net, or else the gap between a total and the profile, or between an amount and a threshold."""
    yield from ((difference(*step), rows) for rows in (*nearby, ledger.all) for step in _steps(rows))
    for rows in nearby if claim.op == "difference" else ():
        ends = (rows.by_size[0].amount, rows.by_size[-1].amount)
        for currency, total in rows.sums.items():
            yield from ((difference(total, figure), rows) for figure in ledger.expected)
            yield from ((difference(limit, end), rows) for limit in thresholds.get(currency, ()) for end in ends)


def _with_ways(sets: Sequence[Group | None]) -> list[Group]:
    return [part for part in dict.fromkeys(part for rows in sets if rows for part in (rows, *rows.ways)) if part]


def multiples(claim: Share, ledger: Ledger, own: Group | None, nearby: Sequence[Group]) -> Candidates:
    """Of the profile's figure: a total, or its monthly mean."""
    named = ledger.select(claim.part)
    for part in _with_ways([own, *(rows & named for rows in nearby), named]):
        months = (1, len(part.by("month")), Decimal((part.span[1] - part.span[0]).days + 1) / DAYS["month"])
        amounts = [quotient(total, n) for total in part.sums.values() for n in months]
        yield from ((quotient(amount, figure), part) for figure in ledger.expected if figure for amount in amounts)


def shares(claim: Share, whole: Rows, ledger: Ledger, own: Group | None, nearby: Sequence[Group]) -> Candidates:
    """A part of a whole, or how much of what arrived went on or stayed."""
    named, of = ledger.select(claim.part), ledger.select(whole)
    parts = _with_ways([own & of or own if own else named & of if any(claim.part) else None])
    for part in parts or _with_ways([rows & named for rows in nearby[:NEAREST]]):
        wholes = _with_ways([of if any(whole) else None, *(rows & of for rows in nearby), of])
        for rows in wholes[: 3 if any(whole) else 8]:
            if rows != part and not (part & rows and part - rows):  # a part of it, or what became of it
                totals = ((total, rows.sums[c]) for c, total in part.sums.items() if rows.sums.get(c))
                yield from ((quotient(*pair), part | rows) for pair in totals)
    if parts and any(whole) and (any(claim.part) or any(whole.having("directions"))):
        return
    for rows in [own | rows for rows in nearby[:NEAREST]] if own else nearby:
        ends = (rows.transactions[0].amount, rows.transactions[-1].amount)  # what came back of the first payment
        for pair in islice(_steps(rows), 1) if own and len(own) > 1 and not all(own.ways) else (*_steps(rows), ends):
            if (larger := max(pair)) != min(pair):
                ratio = quotient(min(pair), larger)
                yield from ((ratio, rows), (difference(Decimal(1), ratio), rows))


def durations(claim: Time, own: Group | None, nearby: Sequence[Group]) -> Candidates:
    """In the claim's unit. Days may be counted with or without the first, or as business days."""
    unit, is_a_set = DAYS[claim.unit], own is not None and len(own) > 1
    if claim.op != "lag":
        sets = [rows for rows in nearby if len(rows) > 1][: 2 if claim.value.is_bound else 6]
        for rows in [own] if own and is_a_set else sets:
            first, length = rows.span[0], (rows.span[1] - rows.span[0]).days
            weekdays = sum((first.weekday() + n) % 7 < 5 for n in range(length + 1)) if unit == 1 else length
            yield from ((days / unit, rows) for days in (length + 1, length, weekdays))
    if claim.op == "lag" or claim.value.is_bound or not is_a_set:
        yield from ((Decimal(days) / unit, rows) for days, rows in _lags(claim, own, nearby))


def _lags(claim: Time, own: Group | None, nearby: Sequence[Group]) -> Iterator[tuple[int, Group]]:
    """From what was just spoken of, from each receipt to what went on, or from one row to the next."""
    if own and (len(own) == 1 or not claim.value.is_bound):
        for rows in filter(None, (part - own for near in nearby[: NEAREST + 1] for part in (near, near.ways[0]))):
            earlier = [day for day in rows.days if day <= own.span[0]] or rows.days[:1]
            yield from ((abs((own.span[0] - day).days), own) for day in (earlier[-1], earlier[0]))
        if len(own) == 1 and not claim.value.is_bound:
            return
    for rows in [rows for rows in nearby if lags(rows)][:2]:
        extremes = {"<": [max(lags(rows))], ">": [min(lags(rows))]}
        yield from ((days, rows) for days in extremes.get(claim.value.relation[0], lags(rows)))
    for rows in [own or nearby[0], *nearby[:NEAREST]] if claim.op == "lag" and nearby else ():
        yield from (((b - a).days, rows) for a, b in (rows.span, *pairwise(rows.days)) if a != b)
    if claim.op == "lag" and nearby:  # three months after the account was opened
        quoted = nearby[0].ledger.quoted_days
        months = (dt.date(day.year, day.month, 15) for day in quoted if day.year and 0 < day.month < 13)
        yield from (((nearby[0].span[0] - month).days, nearby[0]) for month in months)

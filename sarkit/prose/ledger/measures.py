"""What the ledger gives for a figure that relates rows to one another: a net, a share, a duration.

Prose seldom says exactly which rows such a figure is of, so each function yields a few candidates, likeliest first.
`own` is what the clause's other figures came to, if anything, and `nearby` has the sets that the draft has spoken of.
"""

import datetime as dt
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import combinations, islice, pairwise
from statistics import median

from sarkit.prose.draft.claims import Share, Time
from sarkit.prose.ledger.flags import Thresholds, lags
from sarkit.prose.ledger.index import Group, Ledger
from sarkit.prose.ledger.values import difference, quotient

Candidates = Iterator[tuple[Decimal, Group]]  # a figure, and the rows that give it
DAYS = {"hour": Decimal(1) / 24, "day": Decimal(1), "week": Decimal(7), "month": Decimal("30.4"), "year": Decimal(365)}
NEAREST = 3  # sets of rows
FEW = 40  # rows; steps from one row to the next are worked out only in a set up to this size


def _steps(rows: Group) -> Iterator[tuple[Decimal, Decimal]]:
    """What arrived and what went on: in the whole set, from row to row, and from each run of receipts to the next."""
    paid_in, paid_out = rows.ways
    yield from ((total, paid_out.sums[c]) for c, total in paid_in.sums.items() if c in paid_out.sums)
    if len(rows) > FEW:
        return
    yield from ((a.amount, b.amount) for a, b in pairwise(rows.transactions) if a.receiver and a.receiver == b.sender)
    rounds: list[list[Decimal]] = []
    for t in rows.transactions:
        outgoing = t.sender in rows.ledger.accounts
        if not rounds or (rounds[-1][1] and not outgoing):
            rounds.append([Decimal(0), Decimal(0)])
        rounds[-1][outgoing] += t.amount
    yield from ((received, sent) for received, sent in rounds if received and sent)


def nets(ledger: Ledger, nearby: Sequence[Group]) -> Candidates:
    return ((difference(received, sent), rows) for rows in nearby or [ledger.all] for received, sent in _steps(rows))


def differences(ledger: Ledger, nearby: Sequence[Group], thresholds: Thresholds) -> Candidates:
    """A net, or the gap between two totals, a total and the profile, or an amount and a threshold."""
    yield from nets(ledger, [*nearby, ledger.all])
    for a, b in combinations(nearby[:10], 2):
        yield from ((difference(total, b.sums[c]), a | b) for c, total in a.sums.items() if c in b.sums)
    for rows in nearby:
        ends = (rows.by_size[0].amount, rows.by_size[-1].amount)
        for currency, total in rows.sums.items():
            yield from ((difference(total, figure), rows) for figure in ledger.expected)
            yield from ((difference(limit, end), rows) for limit in thresholds.get(currency, ()) for end in ends)


def _parts(claim: Share, ledger: Ledger, own: Group | None, nearby: Sequence[Group]) -> list[Group]:
    named = ledger.select(claim.part)
    if own and claim.whole and claim.whole.accounts:  # cash was 90% of the credits to one account
        own &= ledger.select(claim.whole.only("accounts"))
    sets = [rows & named for rows in nearby]
    if own:
        sets = [own, *sets]
    elif any(claim.part):
        sets = [named & ledger.select(claim.whole or claim.part), named, *sets]
    return [part for part in dict.fromkeys([*sets, *(way for rows in sets for way in rows.ways)]) if part]


def multiples(claim: Share, ledger: Ledger, own: Group | None, nearby: Sequence[Group]) -> Candidates:
    """Of the profile's figure: a total, its monthly mean, one month's, or the largest row."""
    for part in filter(None, [*_parts(claim, ledger, own, nearby), ledger.all.ways[0]]):
        by_month = part.by("month").values()
        months = (1, len(by_month), Decimal((part.span[1] - part.span[0]).days + 1) / DAYS["month"])
        amounts = [quotient(total, n) for total in part.sums.values() for n in months]
        amounts += [*(total for month in by_month for total in month.sums.values()), part.by_size[-1].amount]
        yield from (
            (quotient(amount, expected), part) for expected in ledger.expected if expected for amount in amounts
        )


def shares(claim: Share, ledger: Ledger, own: Group | None, nearby: Sequence[Group]) -> Candidates:
    """A part of a whole, or how much of what arrived went on or stayed."""
    assert claim.whole is not None
    named, is_named = ledger.select(claim.whole), any(claim.whole)
    has_a_part = bool(own) or any(claim.part.having("directions"))
    sets = [named] if is_named else []
    for rows in (*nearby, ledger.all):
        within = rows & named
        sets += [within, *within.ways]
    wholes = [whole for whole in dict.fromkeys(sets) if whole]
    spoken_of = [] if own and is_named else [rows for rows in nearby if len(rows) > 1 or not has_a_part]
    for part in _parts(claim, ledger, own, spoken_of)[: 3 if has_a_part else 6]:
        likely = wholes
        if is_named and not part - named:
            likely = [named, *named.ways, *[whole for whole in wholes if not part - whole][:4]]
        for whole in [whole for whole in likely if whole and whole != part][:8]:
            if part & whole and part - whole and whole - part:
                continue  # neither is a part of the other, nor what became of it
            yield from (
                (quotient(total, whole.sums[c]), part | whole) for c, total in part.sums.items() if whole.sums.get(c)
            )
            if is_named and not part - whole:
                yield quotient(Decimal(len(part)), len(whole)), whole
    if claim.part.directions != ("in",) and not (any(claim.part.having("directions")) and claim.whole.directions):
        for rows in [rows for rows in nearby if all(rows.ways)][:NEAREST]:
            ratios = [quotient(sent, received) for received, sent in islice(_steps(rows), 1) if received]
            yield from ((ratio, rows) for went_on in ratios for ratio in (went_on, _rest(went_on)))
    if any(claim.whole.having("directions")) or (has_a_part and is_named):
        return
    if own and not all(own.ways):
        nearby = [own | rows for rows in nearby[:NEAREST]]
    for rows in nearby:
        ends = (rows.transactions[0].amount, rows.transactions[-1].amount)  # what came back of the first payment
        for pair in (*_steps(rows), ends):
            if (larger := max(pair)) != min(pair):
                ratio = quotient(min(pair), larger)
                yield from ((ratio, rows), (_rest(ratio), rows))


def _rest(share: Decimal) -> Decimal:
    return difference(Decimal(1), share) if share <= 1 else 1 - share


def durations(claim: Time, ledger: Ledger, own: Group | None, nearby: Sequence[Group]) -> Candidates:
    """In the claim's unit. Days may be counted with or without the first, and months by the calendar."""
    is_bound, unit = claim.value.is_bound, DAYS[claim.unit]
    if claim.op == "apart":
        sets = [own] if own and len(own) > 1 else nearby
        for rows in sets:
            yield from ((Decimal((b - a).days) / unit, rows) for a, b in (rows.span, *pairwise(rows.days)))
        return
    if claim.op != "lag":
        spanned = [own, *(rows for rows in nearby if not own - rows)] if own and len(own) > 1 else nearby
        if is_bound:
            spanned = [rows for rows in spanned[: NEAREST * 2] if len(rows) > 1]
        for rows in spanned:
            length = (rows.span[1] - rows.span[0]).days
            yield from ((days / unit, rows) for days in (length + 1, length, length if own else len(rows.days)))
            if claim.unit == "month":
                yield Decimal(len(rows.by("month"))), rows
    if claim.op == "lag" or is_bound or not own or len(own) == 1:
        yield from ((Decimal(days) / unit, rows) for days, rows in _lags(claim, ledger, own, nearby))


def _lags(claim: Time, ledger: Ledger, own: Group | None, nearby: Sequence[Group]) -> Iterator[tuple[float, Group]]:
    is_lag, relation = claim.op == "lag", claim.value.relation
    if own and (len(own) == 1 or not claim.value.is_bound):  # from what was just spoken of, or the latest receipt
        others = [rows - own for rows in nearby if rows - own]
        for rows in [*others[:NEAREST], *(rows.ways[0] for rows in others[: NEAREST * 2 if is_lag else 0])]:
            earlier = [day for day in rows.days if day <= own.span[0]]
            yield from ((abs((own.span[0] - day).days), own) for day in earlier[-1:] + earlier[:1] or rows.days[:1])
    elif own and (earlier := [day for rows in nearby[:NEAREST] for day in (rows - own).days if day <= own.span[0]]):
        yield (own.span[1] - max(earlier)).days, own  # all of them within that time
    if own and len(own) == 1 and not claim.value.is_bound:
        return
    for rows in [rows for rows in nearby if lags(rows)][:2]:  # from each receipt to what went on
        found: Sequence[float] = lags(rows)
        if "<" in relation:
            found = [max(found)] if own else [max(found), median(found)]
        elif ">" in relation:
            found = [min(found)]
        yield from ((days, rows) for days in found)
    if is_lag or not own:
        for rows in nearby[: None if is_lag else 1]:
            yield from (((b - a).days, rows) for a, b in (rows.span, *pairwise(rows.days)) if a != b)
    if is_lag and nearby:  # three months after the account was opened
        months = (dt.date(day.year, day.month, 15) for day in ledger.quoted_days if day.year and 1 <= day.month <= 12)
        yield from (((nearby[0].span[0] - month).days, nearby[0]) for month in months)

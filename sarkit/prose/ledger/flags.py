"""The test of each red flag on a set of rows. `sarkit.prose.draft.reasons` has the phrases that name them."""

from bisect import bisect_right
from collections.abc import Callable
from decimal import Decimal

from reward.figures import NEAR, SOON, USUAL_THRESHOLD, Thresholds
from sarkit.prose.ledger.index import Group

UNLIKE = Decimal("1.5")  # times the expected month


def near_threshold(rows: Group, thresholds: Thresholds) -> Group:
    """The most rows that lie just under one threshold. With no list for a currency, 10,000 is taken."""
    parts = [
        rows.subset(t for t in part.transactions if limit * NEAR <= t.amount < limit)
        for currency, part in rows.by("currency").items()
        for limit in thresholds.get(str(currency), (USUAL_THRESHOLD,))
    ]
    return max(parts, key=len, default=rows)


def _just_under(rows: Group, thresholds: Thresholds) -> bool:
    return any(len(near_threshold(way, thresholds)) >= max(2, len(way) / 2) for way in (rows, *rows.ways))


def lags(rows: Group) -> list[int]:
    """For each payment, the days since its sender last received money."""
    received = {party: part.days for party, part in rows.by("receiver").items() if party}
    found = []
    for t in rows.transactions:
        days = received.get(t.sender, [])
        if earlier := bisect_right(days, t.date):
            found.append((t.date - days[earlier - 1]).days)
    return found


def _unlike_profile(rows: Group, _: Thresholds) -> bool:
    """Far more than the profile's first figure a month or, where it gives none, a channel that it does not name."""
    ledger, (first, last) = rows.ledger, rows.span
    months = Decimal(max(30, (last - first).days)) / 30
    ways = rows.ways if any(rows.ways) else [rows]
    monthly = [total / months for way in ways for total in way.sums.values()]
    if any(total > UNLIKE * expected for expected in list(ledger.expected)[:2] for total in monthly):
        return True
    named = {term.value for sentence in ledger.profile for term in sentence.of_kind("channel")}
    return bool(named) and named.isdisjoint(rows.by("rail"))


def _transfers(rows: Group) -> Group:
    """The rows that took no visit to a branch."""
    return rows - rows.ledger.union(rows.ledger.having("rail", name) for name in ("cash", "check", "?"))


def _abroad(rows: Group, _: Thresholds) -> bool:
    """A ledger does not say where home is, so a transfer with a place, or in a second currency, counts."""
    return bool(_transfers(rows).by("place")) or len(rows.sums) > 1


def _comes_back(rows: Group, _: Thresholds) -> bool:
    """The first sender is paid later on."""
    first = min(rows.transactions, key=lambda t: t.date)
    paid_back = any(t.receiver == first.sender and t is not first for t in rows.transactions)
    return bool(first.sender) and paid_back


TESTS: dict[str, Callable[[Group, Thresholds], bool]] = {
    "just under a threshold": _just_under,
    "several branches": lambda rows, _: len((rows - _transfers(rows)).by("place")) > 1,
    "passed on within days": lambda rows, _: any(lag <= SOON.days for lag in lags(rows)),
    "many senders or payees": lambda rows, _: any(
        len(way.by("counterparty").keys() - {""}) > 1 for way in (*rows.ways, rows - rows.ways[0] - rows.ways[1])
    ),
    "unlike the profile": _unlike_profile,
    "funds abroad": _abroad,
    "funds that come back": _comes_back,
}


def shows(rows: Group, flag: str, thresholds: Thresholds) -> bool:
    return bool(rows) and TESTS[flag](rows, thresholds)

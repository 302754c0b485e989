"""Judge one typed claim.

    judge(Figure("sum", Rows(channels=("cash",)), Value(Decimal(28_750))), ledger)
    Ruling("confirmed", <T002, T003, T005>, Decimal("28750"))

`within` narrows the claim's rows further. `nearby` holds the sets that a draft has spoken of, for the claims that
relate one set to another.
"""

import calendar
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import partial
from statistics import median
from typing import Literal, NamedTuple

from reward.figures import Thresholds
from reward.text import words
from sarkit.prose.draft.claims import ALL, Every, Figure, Flag, Gap, Period, Query, Quoted, Row, Share, Time, Value
from sarkit.prose.draft.mentions import Day
from sarkit.prose.ledger import measures
from sarkit.prose.ledger.flags import shows
from sarkit.prose.ledger.index import Group, Ledger
from sarkit.prose.ledger.measures import Candidates
from sarkit.prose.ledger.values import fits, in_currency, quotient

Status = Literal["confirmed", "contradicted", "unsupported"]
Test = Callable[[Value, Decimal], bool]
NO_THRESHOLDS: Thresholds = {}


class Ruling(NamedTuple):
    status: Status
    rows: Group
    expected: Decimal | None = None  # what the ledger gives
    guessed: bool = False  # the claim does not name these rows

    @property
    def holds(self) -> bool:
        return self.status == "confirmed"


def judge(
    claim: Query,
    ledger: Ledger,
    within: Group | None = None,
    nearby: Sequence[Group] = (),
    thresholds: Thresholds = NO_THRESHOLDS,
) -> Ruling:
    within = ledger.all if within is None else within
    own = None if within is ledger.all else within
    match claim:
        case Row():
            rows = ledger.select(claim.rows) & within
            found = rows & ledger.sized(claim.value)
            # An exact amount is likelier than one with its cents left off.
            return _ruling(bool(found), found & ledger.having("amount", claim.value.number) or found or rows)
        case Figure():
            rows = ledger.select(claim.rows) & within
            if claim.op in ledger.vocabulary.lacking:
                return Ruling("unsupported", rows)
            return _first(claim.value, _figures(claim, rows), rows)
        case Quoted():
            return Ruling(_quoted(claim, ledger, thresholds), ledger.none)
        case Every():
            rows = ledger.select(claim.rows) & within
            return _ruling(bool(rows) and not rows - ledger.sized(claim.value), rows)
        case Period():
            return _period(claim, ledger, nearby)
        case Flag():
            rows = next((rows for rows in nearby if shows(rows, claim.name, thresholds)), ledger.none)
            return _ruling(bool(rows), rows)
        case Gap():
            return _first(claim.value, measures.gaps(claim, ledger, nearby, thresholds), ledger.none, ())
        case Share(whole=None):
            named = (own or ledger.select(claim.part),) if len(ledger.expected) == 1 else ()
            return _first(claim.value, measures.multiples(claim, ledger, own, nearby), ledger.none, named)
        case Share():
            whole = claim.whole or ALL
            named = (ledger.select(whole),) if any(whole) and (own or any(claim.part)) else ()
            return _first(claim.value, measures.shares(claim, whole, ledger, own, nearby), ledger.none, named)
        case Time():
            test = fits if claim.unit == "day" or claim.value.is_bound else _about_as_long(claim)
            named = (own,) if own and len(own) > 1 and claim.op == "either" else ()
            return _first(claim.value, measures.durations(claim, own, nearby), ledger.none, named, test)


def _ruling(holds: bool, rows: Group) -> Ruling:
    return Ruling("confirmed" if holds else "contradicted", rows)


def _first(
    value: Value, candidates: Candidates, otherwise: Group, named: Sequence[Group] | None = None, test: Test = fits
) -> Ruling:
    """Confirmed by the first candidate that fits, or contradicted by the first of all, which is the likeliest.

    With `named`, a candidate of any other rows is a guess.
    """
    likeliest = None
    for actual, rows in candidates:
        guessed = named is not None and rows not in named
        if test(value, actual):
            return Ruling("confirmed", rows, actual, guessed)
        likeliest = likeliest or Ruling("contradicted", rows, actual, guessed)
    return likeliest or Ruling("contradicted", otherwise, guessed=named is not None)


def _about_as_long(claim: Time) -> Test:
    """Weeks, months and years may be rounded either way, and a ledger tells hours only to the day."""
    slack = Decimal(24 if claim.unit == "hour" else "0.5" if claim.op == "lag" else 1)
    return lambda value, actual: abs(actual - value.number) < slack


def _figures(claim: Figure, rows: Group) -> Candidates:
    op, ledger = claim.op, rows.ledger
    if op in ("count", "day"):
        yield Decimal(len(rows if op == "count" else rows.days)), rows
    elif op == "place":
        places = [(str(place), *str(place).split(", ")) for place in rows.by("place")]
        yield from ((Decimal(len({place[at] for place in places})), rows) for at in (0, 1, -1))  # or cities, or states
    elif op in ("party", "sender", "receiver"):
        rows = rows if op == "party" else rows - ledger.having("direction", "out" if op == "sender" else "in")
        parties = Decimal(len(rows.by("counterparty").keys() - {""}))
        yield from ((parties, rows), (Decimal(len(rows.by(op).keys() - {None})), rows))
    else:
        for currency in filter(partial(in_currency, claim.value), rows.sums):
            yield from _amounts(claim, rows & ledger.having("currency", currency), rows.sums[currency])


def _amounts(claim: Figure, rows: Group, total: Decimal) -> Candidates:
    """Of rows in one currency."""
    if claim.op == "sum":
        yield total, rows
    elif claim.op == "mean":
        yield quotient(total, len(rows)), rows
    elif claim.op == "median":
        yield median(t.amount for t in rows.by_size), rows
    elif claim.op == "monthly":
        yield from ((quotient(total, len(group.by("month"))), rows) for group in (rows, rows.ledger.all))
    elif len(rows) >= claim.rank:
        yield rows.by_size[claim.rank - 1 if claim.op == "min" else -claim.rank].amount, rows


def _period(claim: Period, ledger: Ledger, nearby: Sequence[Group]) -> Ruling:
    """A period fits its rows at both ends, unless it is made of whole months or is the whole ledger's."""
    first, last, (opens, closes) = claim.first, claim.last, ledger.all.span
    during = ledger.select(ALL.having("periods", claim[:2]))
    is_whole = (first.day in (0, 1) or first.fits(opens)) and (_ends_a_month(last) or last.fits(closes))
    for rows in nearby:
        fills_it = first.fits(rows.span[0]) and last.fits(rows.span[1])
        if fills_it or ((is_whole or during == ledger.all) and first.day and not rows - during):
            return Ruling("confirmed", rows)
    rows = nearby[0] if nearby else ledger.all
    return Ruling("contradicted", rows, guessed=not rows - during)


def _ends_a_month(day: Day) -> bool:
    return day.day == 0 or (1 <= day.month <= 12 and day.day >= calendar.monthrange(2025, day.month)[1])


def _quoted(claim: Quoted, ledger: Ledger, thresholds: Thresholds) -> Status:
    """The case can contradict its subject, its ids, its profile's figures and a threshold. It may not know the rest."""
    source, value = claim
    if source in ("subject", "account", "anchor"):
        holds = value if source == "anchor" else source == "account" and is_known(value, ledger)
        status: Status = "unsupported" if source in ledger.vocabulary.lacking else "contradicted"
        return "confirmed" if holds or value in ledger.accounts else status
    if source == "holder":
        written, account = value
        holds = any(set(words(written)).issubset(words(name)) for name in ledger.vocabulary.holders[account])
        return "confirmed" if holds else "contradicted"
    if source.endswith(("profile", "note")):
        if any(fits(value, figure) for figure in _quotable(source, value, ledger)):
            return "confirmed"
        return "contradicted" if ledger.expected and source == "profile" else "unsupported"
    if source == "threshold":
        listed = [limit for currency in value.currencies or ledger.all.sums for limit in thresholds.get(currency, ())]
        holds = value.number in listed if listed else len(value.number.normalize().as_tuple().digits) <= 2
        return "confirmed" if holds else "contradicted"
    if source == "weekday":
        weekdays = [date.weekday() for date in ledger.having("day", value[0]).days]
        return "confirmed" if value[1] in weekdays else "contradicted" if weekdays else "unsupported"
    if source == "window":
        holds = all(ledger.having("day", day._replace(day=0)) for day in value[:2])
    elif source == "date":
        holds = value in ledger.quoted_days or bool(ledger.having("day", value))
    else:
        holds = value in ledger.quoted_numbers if source == "number" else is_known(value, ledger)
    return "confirmed" if holds else "unsupported"


def _quotable(source: str, value: Value, ledger: Ledger) -> list[Decimal]:
    """A profile's figure by the month may be given by the year, and the other way round."""
    factor = Decimal(12 if source == "yearly profile" else 1)
    if source == "monthly profile" and any(term.value == "year" for note in ledger.profile for term in note.terms):
        factor /= 12
    figures = ledger.quoted_amounts if source == "note" else ledger.expected
    return [n * factor for n, codes in figures.items() if not codes or any(in_currency(value, c) for c in codes)]


def is_known(text: str, ledger: Ledger) -> bool:
    return ledger.vocabulary.known_words.issuperset(words(text))

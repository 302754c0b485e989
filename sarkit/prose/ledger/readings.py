"""Choose which rows a clause means: the first of its few readings that makes all its figures true, or the most of them.

A clause's own qualifiers always apply. A reading adds what it inherits from its sentence, or a set of rows that the
draft has spoken of, or one of a few natural parts. There is no search over subsets.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from functools import reduce
from itertools import accumulate, combinations
from operator import and_
from typing import NamedTuple

from sarkit.prose.draft.claims import Clause, Figure, OfRows, Query, Quoted, Rows, Side, Statement, Value
from sarkit.prose.ledger.flags import Thresholds
from sarkit.prose.ledger.index import Group, Ledger
from sarkit.prose.ledger.judge import Ruling, judge
from sarkit.prose.ledger.values import fits

# The slots that a slip may be in, likeliest first
SLOTS = ("days", "periods", "places", "parties", "directions", "accounts", "channels")
LARGEST = 60  # rows


class Judged(NamedTuple):
    statement: Statement
    claim: Query
    ruling: Ruling


class Reading(NamedTuple):
    judged: list[Judged]
    held: int = 0
    dropped: tuple[str, ...] = ()  # the slots that had to be ignored for the figures to hold

    @property
    def holds(self) -> bool:
        return self.held == len(self.judged)


class Setting(NamedTuple):
    """What a clause is judged in. The sets of rows are worked out only if they are needed."""

    ledger: Ledger
    thresholds: Thresholds
    nearby: Callable[[], Sequence[Group]]  # that a net, a share or a lag may be of
    scopes: Callable[[], Iterable[Group]] = tuple  # that the clause may be speaking of
    period: Rows = Rows()  # the last that the draft named
    accounts: Rows = Rows()  # likewise


def judge_statement(statement: Statement, setting: Setting, within: Group, rows: Rows | None = None) -> Judged:
    """The first reading that holds, or else the likeliest. `rows` stands in for the statement's own."""
    likeliest = None
    for claim in statement.readings:
        if rows is not None and isinstance(claim, OfRows):
            claim = claim._replace(rows=rows)
        nearby = () if isinstance(claim, OfRows | Quoted) else setting.nearby()
        ruling = judge(claim, setting.ledger, within, nearby, setting.thresholds)
        if ruling.holds:
            return Judged(statement, claim, ruling)
        if likeliest is None or (likeliest.ruling.status == "unsupported" and not isinstance(claim, Quoted)):
            likeliest = Judged(statement, claim, ruling)
    assert likeliest
    return likeliest


def settle(clause: Clause, setting: Setting, rows: Rows | None = None) -> Reading:
    best, seen = Reading([], -1), set[int]()
    for within in _readings(clause, setting, clause.rows if rows is None else rows):
        if within.mask in seen or (seen and not within and not clause.denies):
            continue
        seen.add(within.mask)
        judged = [judge_statement(statement, setting, within, rows) for statement in clause.figures]
        reading = Reading(judged, sum(item.ruling.holds for item in judged))
        if reading.holds:
            return reading
        best = reading if reading.held > best.held else best
    return best


def blame(clause: Clause, setting: Setting, best: Reading) -> Reading:
    """Where figures fail, see whether they hold without one qualifier. Then that qualifier is what is false."""
    rows, selects = clause.rows, bool(setting.ledger.select(clause.rows))
    filled = tuple(slot for slot in SLOTS if getattr(rows, slot))
    suspects: list[tuple[str, ...]] = []
    if any(statement.mention.kind == "amount" for statement in clause.figures):
        suspects = [(slot,) for slot in filled]
        if rows.directions:  # a reversed flow changes both
            suspects += [(slot, "directions") for slot in ("parties", "accounts") if getattr(rows, slot)]
    for slots in suspects:
        reading = settle(clause, setting, rows._replace(**dict.fromkeys(slots, ())))
        # A lone total that is true of other rows is a wrong total, and no sign of a wrong qualifier.
        is_lone_total = (
            len(reading.judged) == 1 and isinstance(reading.judged[0].claim, Figure) and slots != ("periods",)
        )
        if reading.holds and not (is_lone_total and selects):
            return reading._replace(dropped=slots)
    if rows.ids and not selects:  # an anchor says which row is meant, however much else is wrong
        return settle(clause, setting, Rows(ids=rows.ids))._replace(dropped=filled)
    return best


def exact_total(clause: Clause) -> Value | None:
    """A total or a mean so precise that no other rows have it by chance."""
    values = (c.value for s in clause.figures for c in s.readings if isinstance(c, Figure) and c.op in ("sum", "mean"))
    return next((v for v in values if v.relation in ("=", "about") and v.step * 100 <= v.number), None)


def _readings(clause: Clause, setting: Setting, rows: Rows) -> Iterator[Group]:
    if len(setting.ledger.accounts) == 1:
        yield from _readings_of(clause, setting, rows, setting.ledger.select(rows))
        return
    views = list(dict.fromkeys(_views(clause, setting, rows)))
    for view in [view for view in views if view or clause.denies] or views:
        yield from _readings_of(clause, setting, rows, view)


def _views(clause: Clause, setting: Setting, rows: Rows) -> Iterator[Group]:
    """The rows that a clause selects, as seen from each set of accounts that it may mean.

    One account's credits and debits are those of its statement. The whole case's are what entered and left it, or
    else those of all its statements.
    """
    ledger = setting.ledger
    for sides in _accounts_meant(clause, setting, rows):
        group = ledger.select(rows.having("accounts", *sides))
        named = {name for side in sides for name in side.names}
        is_whole = not sides or (named.issuperset(ledger.accounts) and len({side.role for side in sides}) == 1)
        if is_whole and rows.directions:
            yield group - ledger.internal
        yield group
        if not clause.denies and (is_whole or clause.unread or clause.restricted or clause.partly):
            yield group - ledger.internal  # from outside parties
        if not (is_whole or rows.directions or clause.denies):
            yield from (group & ledger.select(Rows(accounts=sides, directions=(way,))) for way in ("in", "out"))


def _accounts_meant(clause: Clause, setting: Setting, rows: Rows) -> list[tuple[Side, ...]]:
    """Those that the clause names. Failing that, the whole case and those named before it, likeliest first."""
    if any(side.acts for side in rows.accounts):
        firm = tuple(side for side in rows.accounts if not side.acts)
        return [firm] if firm else [tuple(side._replace(acts=False) for side in rows.accounts), ()]
    if clause.rows.accounts:
        return [rows.accounts]
    by_role: dict[str, tuple[Side, ...]] = {}  # after a transfer, either end may be meant
    for side in setting.accounts.accounts:
        by_role[side.role] = (*by_role.get(side.role, ()), Side(side.names))
    last = list(by_role.values())
    each = [(Side((account,)),) for account in setting.ledger.accounts]
    if not clause.unnumbered:
        return [(), *last]
    named = {name for sides in last for side in sides for name in side.names}
    is_one = len(named.intersection(setting.ledger.accounts)) == 1
    return [*last, ()] if clause.unnumbered == "same" and is_one else [*last, (), *each]


def _readings_of(clause: Clause, setting: Setting, rows: Rows, own: Group) -> Iterator[Group]:
    ledger = setting.ledger
    # Some rows are surely of a channel. Others may be, by a memo or by a code of the bank's own.
    sure = own & ledger.union(ledger.having("rail", name) for name in rows.channels) if rows.channels else own
    if clause.denies:
        yield sure
        yield from (sure & ledger.select(given) for given in clause.inherits if given.periods or given.days)
        yield from [sure - ledger.union(setting.scopes())] if clause.partly else ()  # no other transactions
        return
    for group in _narrowings(clause, setting, own, sure or own):
        yield group
        # With no direction given, a figure may be of what came in or of what went out.
        ops = clause.ops
        if (
            not rows.directions
            and ops not in ({"max"}, {"min"})
            and (ops != {"count"} or (any(rows) and not clause.local))
        ):
            yield from (*group.ways, group & ledger.having("direction", "other"))


def _narrowings(clause: Clause, setting: Setting, own: Group, sure: Group) -> Iterator[Group]:
    ledger = setting.ledger
    if not any(clause.rows) and all(statement.readings[0].op != "row" for statement in clause.figures):
        yield from setting.scopes()
        if clause.local:
            yield ledger.none
            return
    yield from (sure, own)
    for coded in (own - sure).by("channel").values():
        yield from (coded, coded | sure)
    ops, inherited = clause.ops, [ledger.select(rows) for rows in clause.inherits]
    is_weak = ops.isdisjoint(("row", "sum", "count"))
    if not is_weak and any(setting.period) and not (clause.rows.days or clause.rows.periods):
        inherited.append(ledger.select(setting.period))
    bases = [reduce(and_, chosen, sure) for n in range(len(inherited), 0, -1) for chosen in combinations(inherited, n)]
    yield from (base for base in bases if len(base) > 1 or not is_weak)
    scopes = []
    for scope in setting.scopes():
        scopes.append(own & scope)
        yield scopes[-1]
        yield from (group for part in inherited if len(group := scopes[-1] & part) > 1)
    total, size = exact_total(clause), _size(clause)
    if size or (total and (clause.unread or clause.restricted or len(clause.figures) > 1)):
        for base in dict.fromkeys([sure, *bases, *scopes[: 2 if size else 0]]):
            for way in dict.fromkeys([base, *base.ways]):
                yield from _natural_parts(
                    way, size, total, clause.unread and not (clause.rows.parties or clause.rows.channels)
                )


def _size(clause: Clause) -> int:
    """How many rows a clause counts, if it also has a figure that can tell them from others."""
    claims = [statement.readings[0] for statement in clause.figures]
    counts = [c.value.number for c in claims if isinstance(c, Figure) and c.op == "count" and c.value.relation == "="]
    return int(counts[0]) if counts and any(claim.op not in ("count", "every") for claim in claims) else 0


def _natural_parts(rows: Group, size: int, total: Value | None, by_name: bool) -> Iterator[Group]:
    """The parts that a writer may mean without saying so.

    They are the largest rows, and all but those of one party, memo or channel. With a count to go by, they are also
    the smallest rows, those of one party, memo, channel or place, and that many rows one after another. `by_name`
    says that unread words may describe one party or memo.
    """
    if len(rows) <= max(size, 2):
        return
    if size:
        yield from (rows.subset(rows.by_size[-size:]), rows.subset(rows.by_size[:size]))
        for facet in ("counterparty", "memo", "channel", "place"):
            parts = rows.by(facet).values()
            yield from (part for part in parts if len(part) == size)
            yield from (rows - part for part in parts if len(rows) - len(part) == size)
    if total:
        largest = rows.by_size[: -LARGEST - 1 : -1]
        sums = accumulate(t.amount for t in largest)
        yield from (rows.subset(largest[:n]) for n, sum_ in enumerate(sums, 1) if n > 1 and fits(total, sum_))
    if size and total:
        running = [Decimal(0), *accumulate(t.amount for t in rows.transactions)]
        starts = (n for n in range(len(rows) - size + 1) if fits(total, running[n + size] - running[n]))
        yield from (rows.subset(rows.transactions[n : n + size]) for n in starts)
    elif total:
        for part in (part for facet in ("counterparty", "memo", "channel") for part in rows.by(facet).values()):
            if any(fits(total, rows.sums[currency] - sum_) for currency, sum_ in part.sums.items()):
                yield rows - part
            elif by_name and any(fits(total, sum_) for sum_ in part.sums.values()):
                yield part

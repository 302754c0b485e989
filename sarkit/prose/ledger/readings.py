"""Choose which rows a clause means: the first of its few views that makes all its figures true, or the most of them.

A clause's own qualifiers always apply. A view adds what it inherits from its sentence, or a set of rows that the draft
has spoken of. A view that the words do not give is a guess: it can spare a figure a finding, and never earns a tick.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import accumulate, combinations, islice
from typing import NamedTuple

from reward.figures import Thresholds
from sarkit.prose.draft.claims import ALL, Clause, Figure, OfRows, Query, Quoted, Rows, Side, Statement, Value
from sarkit.prose.ledger.index import Group, Ledger
from sarkit.prose.ledger.judge import Ruling, judge
from sarkit.prose.ledger.values import fits

# The slots that a slip may be in, likeliest first
SLOTS = ("days", "periods", "places", "parties", "directions", "accounts", "channels")


class Judged(NamedTuple):
    statement: Statement
    claim: Query
    ruling: Ruling


class View(NamedTuple):
    rows: Group
    given: Rows = ALL  # by the words around the clause
    among: str = ""  # which of the draft's sets, in words
    guessed: bool = False


class Reading(NamedTuple):
    judged: list[Judged]
    view: View
    dropped: tuple[str, ...] = ()  # the slots that had to be ignored for the figures to hold

    @property
    def held(self) -> int:
        """An amount that holds says more of which rows are meant than a count or a bound does."""
        return sum(2 if is_telling(item) else item.ruling.holds for item in self.judged)

    @property
    def holds(self) -> bool:
        return all(item.ruling.holds for item in self.judged)


class Setting(NamedTuple):
    """What a clause is judged in. The sets of rows are worked out only if they are needed."""

    ledger: Ledger
    thresholds: Thresholds
    nearby: Callable[[], Sequence[Group]]  # that a net, a share or a lag may be of
    scopes: Callable[[], Iterable[View]] = tuple  # that the clause may be speaking of
    accounts: Rows = ALL  # the last that the draft named


def is_telling(item: Judged) -> bool:
    """Whether a true figure is one that other rows would hardly have by chance."""
    _, claim, ruling = item
    return ruling.holds and isinstance(claim, OfRows) and claim.op in ("row", "sum", "mean") and claim.value.is_precise


def exact_total(clause: Clause) -> Value | None:
    values = (c.value for s in clause.figures for c in s.readings if isinstance(c, Figure) and c.op in ("sum", "mean"))
    return next((value for value in values if value.is_precise), None)


def judge_statement(statement: Statement, setting: Setting, within: Group | None, rows: Rows | None = None) -> Judged:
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
    best, seen = None, set[int]()
    for view in _views(clause, setting, clause.rows if rows is None else rows):
        if view.rows.mask in seen or (seen and not view.rows and not clause.denies):
            continue
        seen.add(view.rows.mask)
        reading = Reading([judge_statement(s, setting, view.rows, rows) for s in clause.figures], view)
        if reading.holds:
            return reading
        best = reading if best is None or reading.held > best.held else best
    assert best
    return best


def blame(clause: Clause, setting: Setting, best: Reading) -> Reading:
    """Where amounts fail, see whether they hold without one qualifier. Then that qualifier is what is false."""
    rows, selects = clause.rows, bool(setting.ledger.select(clause.rows))
    filled = tuple(slot for slot in SLOTS if getattr(rows, slot))
    slips: list[tuple[str, ...]] = []
    if any(s.mention.kind == "amount" for s in clause.figures) and not (selects and best.held > 1):
        slips = [(slot,) for slot in filled]
        if rows.directions:  # a reversed flow changes both
            slips += [(slot, "directions") for slot in ("parties", "accounts") if getattr(rows, slot)]
    for slots in slips:
        reading = settle(clause, setting, rows._replace(**dict.fromkeys(slots, ())))
        # A lone total that is true of other rows is a wrong total, and no sign of a wrong qualifier.
        is_lone_total = len(reading.judged) == 1 and isinstance(reading.judged[0].claim, Figure)
        if reading.holds and not (is_lone_total and selects and slots != ("periods",)):
            return reading._replace(dropped=slots)
    if rows.ids and not selects:  # an anchor says which row is meant, however much else is wrong
        return settle(clause, setting, Rows(ids=rows.ids))._replace(dropped=filled)
    return best


def _views(clause: Clause, setting: Setting, rows: Rows) -> Iterator[View]:
    """With no direction given, a figure may also be of what came in, or of what went out."""
    ledger, selections = setting.ledger, list(_by_account(clause, setting, rows))
    by_way = not (rows.directions or clause.denies) and clause.ops not in ({"max"}, {"min"})
    by_way = by_way and (clause.ops != {"count"} or any(rows))
    for own, sides in [selection for selection in selections if selection[0] or clause.denies] or selections:
        for view in _narrowed(clause, setting, own, rows):
            given = view.given.joined([Rows(accounts=sides)]) if sides else view.given
            yield view._replace(given=given)
            for way in ("in", "out", "other") if by_way else ():
                its_own = Rows(accounts=sides, directions=(way,))  # with transfers from the other accounts
                part = ledger.select(its_own) if sides and way != "other" else ledger.having("direction", way)
                yield view._replace(rows=view.rows & part, given=given.having("directions", way))


def _by_account(clause: Clause, setting: Setting, rows: Rows) -> Iterator[tuple[Group, tuple[Side, ...]]]:
    """The rows that a clause selects, as seen from each set of accounts that it may mean.

    One account's credits and debits are those of its statement. The whole case's are what entered and left it, or
    else those of all its statements.
    """
    ledger, meant = setting.ledger, [rows.accounts]
    if rows.accounts and all(side.acts for side in rows.accounts):
        meant = [tuple(side._replace(acts=False) for side in rows.accounts), ()]
    elif not clause.rows.accounts and len(ledger.accounts) > 1:
        meant += [(Side(side.names),) for side in setting.accounts.accounts]  # either end of the last transfer
        meant += [(Side((account,)),) for account in ledger.accounts if clause.unread]  # "the savings account"
    for sides in meant:
        group = ledger.select(rows.having("accounts", *sides))
        named = {name for side in sides for name in side.names}
        is_whole = not sides or (named.issuperset(ledger.accounts) and len({side.role for side in sides}) == 1)
        outside = [group - ledger.internal] if group & ledger.internal and (is_whole or clause.unread) else []
        ordered = [*outside, group] if is_whole and rows.directions else [group, *outside[: not clause.denies]]
        yield from ((selection, sides) for selection in ordered)


def _narrowed(clause: Clause, setting: Setting, own: Group, said: Rows) -> Iterator[View]:
    ledger, is_weak = setting.ledger, clause.ops.isdisjoint(("row", "sum", "count"))
    # Some rows are surely of a channel. Others may be, by a memo or by a code of the bank's own.
    sure = own & ledger.union(ledger.having("rail", name) for name in said.channels) if said.channels else own
    if clause.denies:
        yield View(sure)
        yield from (View(sure & ledger.select(g), g, guessed=True) for g in clause.inherits if g.periods or g.days)
        others = sure - ledger.union(view.rows for view in setting.scopes())  # no other transactions
        yield from [View(others, guessed=True)] if clause.partly else ()
        return
    chosen = (some for size in range(len(clause.inherits), 0, -1) for some in combinations(clause.inherits, size))
    inherited = [View((sure or own) & ledger.select(given), given) for given in map(ALL.joined, chosen)]
    inherited = [view for view in inherited if len(view.rows) > is_weak]
    scopes = (view._replace(rows=view.rows & own) for view in setting.scopes())
    if clause.refers_back and not any(statement.readings[0].op == "row" for statement in clause.figures):
        yield from (view for view in islice(scopes, 1) if view.rows)
    yield from (*inherited, View(sure or own), View(own))
    yield from scopes
    claims = [statement.readings[0] for statement in clause.figures]
    size = next((int(c.value.number) for c in claims if isinstance(c, Figure) and c.op == "count"), 0)
    total = exact_total(clause)
    if (size and clause.ops - {"count", "every", "party"}) or (total and (clause.unread or len(claims) > 1)):
        for base in dict.fromkeys(way for view in (View(own), *inherited) for way in (view.rows, *view.rows.ways)):
            yield from (View(part, guessed=True) for part in _natural_parts(base, size, total))


def _natural_parts(rows: Group, size: int, total: Value | None) -> Iterator[Group]:
    """The parts that a writer may mean without saying so: the largest rows, those of one kind or all but, or a run."""
    yield rows.subset(rows.by_size[-size:])  # with no size, all of them
    for part in (part for facet in ("counterparty", "memo", "channel", "place") for part in rows.by(facet).values()):
        if len(part) == size or (total and any(fits(total, sum_) for sum_ in part.sums.values())):
            yield part
        rest = (rows.sums[currency] - sum_ for currency, sum_ in part.sums.items())
        if len(rows) - len(part) == size or (total and any(fits(total, sum_) for sum_ in rest)):
            yield rows - part
    for ordered in (rows.by_size[::-1], rows.transactions) if total else ():
        running = [Decimal(0), *accumulate(t.amount for t in ordered)]
        spans = [(n, n + size) for n in range(len(rows) - size + 1)] if size else [(0, n) for n in range(len(rows))]
        yield from (rows.subset(ordered[a:b]) for a, b in spans if total and fits(total, running[b] - running[a]))

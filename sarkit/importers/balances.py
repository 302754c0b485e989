"""Reconcile a ledger's rows with its running balance.

The balance is a second record of every amount. It shows signs that are reversed, fees that came on top, and rows
that moved no money. An export that was filtered has a balance which its rows cannot reach; that gets a note.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import groupby, pairwise
from typing import NamedTuple

from reward.case import InputError
from sarkit.importers.amounts import parse_amount
from sarkit.importers.directions import FLIP_OR_NOT, has_only_signs, is_a_card
from sarkit.importers.entries import Entry
from sarkit.importers.rows import Row, Sheet

IGNORE = "--column balance= ignores the balance"


class Step(NamedTuple):
    entry: Entry
    change: Decimal
    balance: Decimal | None


class Gap(NamedTuple):
    """Between two balances, the rows add up to one amount and the balance moved by another."""

    steps: list[Step]
    added: Decimal
    moved: Decimal


class Walk(NamedTuple):
    ties: int
    gaps: list[Gap]
    unreached: list[Step]  # after the last balance
    is_reversed: bool  # the balance rises when money leaves


def reconcile(sheet: Sheet, entries: Sequence[Entry], mark: str) -> bool | None:
    """Whether fees came on top of the amounts, or None if no balance shows it. Refuses what the balance contradicts."""
    if "balance" not in sheet.columns:
        return None
    ledgers: dict[tuple[str, str], list[Entry]] = {}
    for entry in entries:
        ledgers.setdefault((entry.sides.account, entry.currency), []).append(entry)
    skipped = {amount.value for row in sheet.skipped if (amount := parse_amount(row["balance"], mark))}

    walks = [_best_walk(ledger, skipped, with_fees=False) for ledger in ledgers.values()]
    fees_on_top = None
    if any(entry.fee for entry in entries):
        others = [_best_walk(ledger, skipped, with_fees=True) for ledger in ledgers.values()]
        gaps_without, gaps_with = (sum(len(walk.gaps) for walk in each) for each in (walks, others))
        if gaps_with != gaps_without:
            fees_on_top = gaps_with < gaps_without
            walks = others if fees_on_top else walks

    name = sheet.columns.get("account")
    if name and not sheet.is_chosen("account") and len({account for account, _ in ledgers}) > 1:
        together = _best_walk(entries, skipped, bool(fees_on_top))
        if not together.gaps and together.ties > sum(walk.ties for walk in walks):
            raise InputError(
                f'{sheet.source}: one balance runs through all the accounts of the column "{name}"; '
                f'pass --column "counterparty_account={name}" if they are the other parties. Or else, {IGNORE}'
            )
    unsettled = {amount.value: row for row in sheet.unsettled if (amount := parse_amount(row["balance"], mark))}
    for walk in walks:
        _judge(sheet, walk, unsettled, mark)
    broken = [gap.steps[-1].entry.row for walk in walks for gap in walk.gaps]
    sheet.note_rows(broken, "the balance does not follow from the amounts, so rows may be missing from the export")
    unreached = [step.entry.row for walk in walks for step in walk.unreached]
    sheet.note_rows(unreached, "not reconciled, as no balance follows; if pending or a total, leave out with --skip")
    return fees_on_top


def _best_walk(entries: Sequence[Entry], skipped: Collection[Decimal], with_fees: bool) -> Walk:
    """The reading with the fewest gaps, among the usual orders of rows and both signs of a balance."""
    walks = []
    for sign in (1, -1):
        steps = [Step(e, sign * (e.change - e.fee if with_fees else e.change), e.balance) for e in entries]
        for order in _orders(steps):
            walk = _walk(order, skipped, is_reversed=sign < 0)
            if not walk.is_reversed or walk.ties >= len(walk.gaps):
                walks.append(walk)
            if not walk.gaps:
                return walk
    return min(walks, key=lambda walk: len(walk.gaps))


def _orders(steps: list[Step]) -> Iterator[list[Step]]:
    """As written, newest first, shuffled within a day, and with each day's last balance on all its rows."""
    dates = [step.entry.date for step in steps]
    rising = sum(a < b for a, b in pairwise(dates))
    falling = sum(a > b for a, b in pairwise(dates))
    if rising >= falling:
        yield steps
    if falling >= rising:
        yield steps[::-1]
    by_date = sorted(steps, key=lambda step: step.entry.date)
    days = [list(day) for _, day in groupby(by_date, key=lambda step: step.entry.date)]
    yield _chained(days)
    has_daily_balances = all(len({step.balance for step in day} - {None}) == 1 for day in days)
    if has_daily_balances and any(len(day) > 1 for day in days[1:]):
        yield [step for day in days for step in _closed_once(day)]


def _chained(days: list[list[Step]]) -> list[Step]:
    """Within each day, the next row is one that starts from the balance so far."""
    order: list[Step] = []
    balance = None
    for day in days:
        order += [step for step in day if step.balance is None]
        starting_at: dict[Decimal, list[Step]] = {}
        for step in reversed(day):
            if step.balance is not None:
                starting_at.setdefault(step.balance - step.change, []).append(step)
        reached = {step.balance for step in day}
        fresh_starts = iter(sorted(starting_at, key=lambda start: start in reached))
        while starting_at:
            while balance is None or balance not in starting_at:
                balance = next(fresh_starts, next(iter(starting_at)))
            step = starting_at[balance].pop()
            if not starting_at[balance]:
                del starting_at[balance]
            order.append(step)
            balance = step.balance
    return order


def _closed_once(day: list[Step]) -> list[Step]:
    closing = next(step.balance for step in day if step.balance is not None)
    return [*(step._replace(balance=None) for step in day[:-1]), day[-1]._replace(balance=closing)]


def _walk(steps: list[Step], skipped: Collection[Decimal], is_reversed: bool) -> Walk:
    """How often a balance follows from the one before, or from that of a skipped row, and where it does not."""
    ties, gaps = 0, []
    last, since = None, []
    for step in steps:
        since.append(step)
        if step.balance is None:
            continue
        added = sum((each.change for each in since), Decimal(0))
        if last is not None and step.balance - added != last and step.balance - added not in skipped:
            gaps.append(Gap(since, added, step.balance - last))
        elif last is not None and added:
            ties += 1
        last, since = step.balance, []
    return Walk(ties, gaps, since, is_reversed)


def _judge(sheet: Sheet, walk: Walk, unsettled: Mapping[Decimal, Row], mark: str) -> None:
    if walk.is_reversed and sheet.options.flip_signs is None and not is_a_card(sheet):
        swap = "swap the words with --column or --in-word and --out-word, or pass --no-flip-signs if it is a debt"
        raise InputError(
            f"{sheet.source}: its balance rises when money leaves, and falls when it comes in; "
            f"{FLIP_OR_NOT if has_only_signs(sheet) else swap}"
        )
    if walk.is_reversed:
        sheet.note("its balance rises when money leaves, and was read as a debt")
    for gap in walk.gaps:
        if row := unsettled.get((gap.steps[-1].balance or 0) - gap.added):
            name = row.columns[next((field for field in ("status", "direction") if row[field]), "date")]
            cell = f'"{name}={row.cells[name]}"'
            raise InputError(
                f"{row.place}: moved the balance, though it seems not to; pass --keep {cell} or --skip {cell}"
            )
        if cause := _cause(sheet, gap, walk.ties, mark):
            raise InputError(f"{cause}. {IGNORE}")
    if walk.gaps and walk.ties >= len(walk.gaps):
        steps, added, moved = walk.gaps[0]
        raise InputError(
            f"{steps[-1].entry.row.place}: the balance moves by {moved:+,f}, but the amounts by {added:+,f}; "
            f"look for a missing row or a wrong amount. If the export was filtered, {IGNORE}"
        )


def _cause(sheet: Sheet, gap: Gap, ties: int, mark: str) -> str | None:
    """A misreading that accounts for the gap exactly, with its remedy."""
    excess = gap.added - gap.moved
    for entry, change, _ in gap.steps:
        row = entry.row
        if ties and excess == change:
            name = next((row.columns[role] for role in ("status", "memo", "ref") if row[role]), row.columns["date"])
            return (
                f"{row.place}: did not move the balance, so it may be declined, repeated or a total; "
                f'leave it out by one of its cells, as with --skip "{name}={row.cells[name]}"'
            )
        if excess == 2 * change:
            return (
                f"{row.place}: moved the balance the other way; mend its sign, "
                "or pass --column direction=NAME with --in-word and --out-word"
            )
        for name in sheet.unused():
            amount = parse_amount(row.cells[name], mark)
            if amount and amount.value and abs(amount.value) in (abs(gap.moved), abs(excess)):
                role = "amount" if abs(amount.value) == abs(gap.moved) else "fee"
                return f'{row.place}: the balance also follows the column "{name}"; pass --column "{role}={name}"'
    return None

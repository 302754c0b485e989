"""Synthetic cases, in pairs: structuring, layering or a mule, and a normal twin of the same customer.

The label follows from the ledger and the profile. Twins share their name, account, dates, ids, memos and innocent
rows, so none of those tells the label. The patterns are cleaner than real ones, so figures measured on these cases
say little about a real ledger.
"""

import datetime as dt
from dataclasses import replace
from decimal import Decimal
from random import Random

from reward.case import Assessment, Case, InputError, Subject, Transaction
from sarkit.datasets.stories import COMMERCIAL, PERSONAL, STORIES, Customer, Draw, Row

MEMOS = ["invoice", "services", "order", "loan", "refund", "payment"]
ALSO_ACCEPT = {"mule": ("fan_in",)}
FEWEST_ROWS = 5
WINDFALL_SHARE = 0.6  # of the customers whose story does not already hold one
DAYS_APART = [*range(-12, -5), *range(15, 19)]  # well away from any pattern


def generate_cases(count: int, seed: int = 0, *, split: str = "train", rows: int = FEWEST_ROWS) -> list[Case]:
    """`count` cases with `rows` transactions give or take one. Each two in turn are twins, in either order.

    Each pair has a random source of its own, so seeds and splits share none, and a longer list starts with a shorter.
    """
    if count < 1 or rows < FEWEST_ROWS:
        raise InputError(f"count must be at least 1 and rows at least {FEWEST_ROWS}; got {count} and {rows}")
    pairs = (_pair(Random(f"{seed}/{split}/{rows}/{index}"), rows) for index in range((count + 1) // 2))
    return [case for pair in pairs for case in pair][:count]


def _pair(rng: Random, rows: int) -> list[Case]:
    size = rows + rng.randint(-1, 1)
    draw = Draw(rng, room=3 if size == 4 else max(4, size - 2))
    typology = rng.choice(list(STORIES))
    twins = rng.choice(STORIES[typology])(draw)
    customer, innocent = _background(draw, twins.customer, size - len(twins.suspicious))
    account = str(rng.randint(10_000, 99_999))
    start = dt.date(2026, 1, 14) + dt.timedelta(rng.randint(0, 320))
    memos = [rng.choice(MEMOS) if rng.random() < 0.2 else None for _ in range(size)]
    days = [row.day for row in twins.suspicious + innocent]
    order = sorted(rng.sample(range(size), size), key=days.__getitem__)
    ids = {place: f"T{number:03}" for number, place in enumerate(order, 1)}

    def case(holder: Customer, pattern: list[Row], assessment: Assessment) -> Case:
        ledger = pattern + innocent
        return Case(
            id=f"synthetic-{rng.getrandbits(48):012x}",
            subject=Subject(name=holder.name, account=account, profile=f"{holder.profile} (synthetic)"),
            transactions=tuple(_transaction(ids[n], ledger[n], account, start, memos[n]) for n in order),
            assessment=assessment,
        )

    evidence = tuple(ids[place] for place in order if place < len(twins.suspicious))
    finding = Assessment(typology=typology, evidence=evidence, also_accept=ALSO_ACCEPT.get(typology, ()))
    twin = replace(customer, expects=twins.normal_expects or customer.expects)
    cases = [case(customer, twins.suspicious, finding), case(twin, twins.normal, Assessment(typology=None))]
    rng.shuffle(cases)
    return cases


def _background(draw: Draw, customer: Customer, count: int) -> tuple[Customer, list[Row]]:
    """The innocent rows. One is often larger than the evidence, and the profile then says why."""
    most = customer.expects * min(0.3, 1 / count)
    rows = [draw.everyday(most) for _ in range(count)]
    if not customer.note and draw.rng.random() < WINDFALL_SHARE:
        kind = draw.rng.choice(COMMERCIAL if customer.mostly else PERSONAL)
        rows[0] = draw.windfall(kind, customer.expects, draw.rng.choice(DAYS_APART))
        customer = replace(customer, note=kind.note)
    return customer, rows


def _transaction(id_: str, row: Row, account: str, start: dt.date, memo: str | None) -> Transaction:
    return Transaction(
        id=id_,
        date=start + dt.timedelta(row.day),
        amount=Decimal(f"{row.amount}.00"),
        currency="USD",
        channel=row.channel,
        sender=row.party if row.incoming else account,
        receiver=account if row.incoming else row.party,
        location=row.location,
        memo=memo,
    )

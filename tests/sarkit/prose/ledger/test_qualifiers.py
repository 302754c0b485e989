"""A true claim about a random ledger is confirmed, and is contradicted once any one qualifier is changed."""

import datetime as dt
from decimal import Decimal
from random import Random

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from reward import Case, check_claims

CHOICES = {
    "channel": ["wire", "check", "ach"],
    "way": ["in", "out"],
    "party": ["Gulfstream Auto LLC", "Orchid Holdings SA", "Dana Okafor"],
    "place": ["Westgate", "Northfield"],
    "month": [1, 2, 3],
}
CHINESE = {"wire": "电汇", "check": "支票", "ach": "ACH"}
FIGURES = {
    "row": (
        lambda amounts: amounts[0],
        "{when}, a {channel} {noun} of ${:,} {party} was made at {place}.",
        "一笔{:,}美元",
    ),
    "sum": (sum, "{when}, {channel} {noun}s {party} at {place} totaled ${:,}.", "合计{:,}美元"),
    "max": (max, "{when}, the largest {channel} {noun} {party} at {place} was ${:,}.", "最大一笔为{:,}美元"),
    "mean": (
        lambda amounts: round(sum(amounts) / len(amounts), 2),
        "{when}, {channel} {noun}s {party} at {place} averaged ${:,}.",
        "平均{:,}美元",
    ),
}


def random_ledger(rng):
    rows = [{name: rng.choice(options) for name, options in CHOICES.items()} for _ in range(rng.randint(150, 400))]
    for row, cents in zip(rows, rng.sample(range(10_000, 5_000_000), len(rows)), strict=True):
        row["amount"] = Decimal(cents) / 100
    transactions = [
        {
            "id": f"T{number:03}",
            "date": dt.date(2026, row["month"], rng.randint(1, 28)),
            "amount": row["amount"],
            "currency": "USD",
            "channel": row["channel"],
            "location": row["place"],
            "sender": row["party"] if row["way"] == "in" else "4410-8823",
            "receiver": "4410-8823" if row["way"] == "in" else row["party"],
        }
        for number, row in enumerate(rows)
    ]
    return rows, Case(
        id="random", subject={"name": "Marcus Holloway", "account": "4410-8823"}, transactions=transactions
    )


def render(figure, value, said, language):
    _, english, chinese = FIGURES[figure]
    incoming = said["way"] == "in"
    if language == "Chinese":
        flow = f"收到{said['party']}" if incoming else f"向{said['party']}转出"
        return f"{said['month']}月在{said['place']}以{CHINESE[said['channel']]}{flow}{chinese.format(value)}。"
    text = english.format(
        value,
        when=f"In {dt.date(2026, said['month'], 1):%B}",
        channel=said["channel"],
        noun="credit" if incoming else "debit",
        party=f"{'from' if incoming else 'to'} {said['party']}",
        place=said["place"],
    )
    return text.upper() if language == "capitals" else text


@pytest.mark.parametrize("language", ["English", "capitals", "Chinese"])
@pytest.mark.parametrize("figure", FIGURES)
@settings(max_examples=25)
@given(st.integers(0, 10**6), st.sampled_from(sorted(CHOICES)))
def test_changing_one_qualifier_turns_the_ruling(figure, language, seed, qualifier):
    rng = Random(seed)
    rows, case = random_ledger(rng)
    said = {name: rows[0][name] for name in CHOICES}
    amounts = [row["amount"] for row in rows if all(row[name] == said[name] for name in CHOICES)]
    assume(len(amounts) > 1)
    value = FIGURES[figure][0](amounts)
    assert {claim.holds for claim in check_claims(case, render(figure, value, said, language)).claims} == {True}
    changed = said | {qualifier: rng.choice([other for other in CHOICES[qualifier] if other != said[qualifier]])}
    assert check_claims(case, render(figure, value, changed, language)).findings

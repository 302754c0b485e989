"""A case's subjects and rows as plain text, in which a user's words stay data."""

import datetime as dt

from reward.case import Case, Transaction
from reward.language.values import Day, as_data, spell
from reward.money import show


def short_date(date: dt.date, year: bool = False) -> str:
    """`Mar 2`: three tokens or four, where an ISO date takes ten."""
    return spell(Day(date, year), "en")


def spans_years(case: Case) -> bool:
    return len({t.date.year for t in case.transactions}) > 1


def subject_lines(case: Case) -> list[str]:
    return [
        f"Subject: {as_data(subject.name)}, account {as_data(subject.account)}. {as_data(subject.profile)}".strip()
        for subject in case.subjects
    ]


def ledger_text(case: Case) -> str:
    """The subjects and every row."""
    year = spans_years(case)
    lines = [*subject_lines(case), "Ledger:" if year else f"Ledger, {case.transactions[0].date.year}:"]
    for t in case.transactions:
        flow = as_data(f"{t.channel}{_way(case, t)}{_parties(case, t)}")
        cells = [f"[{as_data(t.id)}] {short_date(t.date, year)}", as_data(show(t.amount, t.currency)), flow]
        lines.append(" | ".join(filter(None, [*cells, *remarks(t)])))
    return "\n".join(lines)


def row_text(case: Case, t: Transaction, year: bool) -> str:
    """`[T002] Nov 28: $384,920 wire from Delta Trading`, which a draft can copy as it stands."""
    flow = as_data(f"{show(t.amount, t.currency)} {t.channel}{_parties(case, t) or _way(case, t)}")
    return f"[{as_data(t.id)}] {short_date(t.date, year)}: {flow}"


def remarks(t: Transaction) -> list[str]:
    return [as_data(remark) for remark in (t.location, t.memo and f"memo: {t.memo}") if remark]


def _way(case: Case, t: Transaction) -> str:
    return {"in": " in", "out": " out", "other": ""}[case.direction(t)]


def _parties(case: Case, t: Transaction) -> str:
    """The case's own account goes without saying, unless it has several."""
    sides = (("from", t.sender), ("to", t.receiver))
    return "".join(f" {word} {party}" for word, party in sides if party and (party,) != case.accounts)

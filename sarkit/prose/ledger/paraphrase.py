"""How a claim was read, in words: "the sum of cash credits from Feb 9 to Feb 12"."""

import calendar

from sarkit.prose.draft.claims import Figure, Flag, Query, Quoted, Rows, Share, Time
from sarkit.prose.draft.mentions import Day

MEASURES = {
    "row": "the amount of one of",
    "every": "the amount of each of",
    "sum": "the sum of",
    "mean": "the average of",
    "median": "the median of",
    "monthly": "the monthly average of",
    "min": "the smallest of",
    "max": "the largest of",
    "count": "the number of",
    "day": "the number of days with",
    "place": "the number of places of",
    "party": "the number of other parties to",
    "sender": "the number of senders of",
    "receiver": "the number of payees of",
    "period": "the first and last day of",
    "either": "the time taken by",
    "lag": "the time that passed before",
    "net": "money in less money out, of",
    "difference": "a difference between figures of",
}
SOURCES = {
    "subject": "the subject's name",
    "account": "an account of the case",
    "holder": "the holder of an account",
    "anchor": "the id of a transaction",
    "threshold": "a reporting threshold",
    "window": "the period that the ledger covers",
    "weekday": "a day of the week",
}
NOUNS = {"in": "credits", "out": "debits"}
ROLES = {"sender": "from", "receiver": "to", "": "with"}
RELATIONS = {"<": "under", "<=": "up to", ">": "over", ">=": "at least"}


def paraphrase(kind: str, query: Query | None, said: Rows, among: str) -> str:
    rows = ", among ".join(filter(None, (rows_in_words(said), among)))
    if query is None:
        return f"the {'id' if kind == 'anchor' else kind} of {rows}"
    if isinstance(query, Quoted):
        return SOURCES.get(query.op, "something that the case holds")
    if isinstance(query, Flag):
        return f'the red flag "{query.name}"'
    if isinstance(query, Share):
        whole = "the profile's figure" if query.whole is None else rows_in_words(query.whole)
        return f"{rows_in_words(query.part)}, divided by {whole}"
    rank = f", at rank {query.rank}" if isinstance(query, Figure) and query.rank > 1 else ""
    unit = f", in {query.unit}s" if isinstance(query, Time) else ""
    return f"{MEASURES.get(query.op, 'a figure of')} {rows}{rank}{unit}"


def rows_in_words(rows: Rows) -> str:
    parts = [" or ".join(rows.channels), NOUNS.get("".join(rows.directions), "transactions"), ", ".join(rows.ids)]
    parts += [f"{RELATIONS.get(size.relation, 'of')} {size.number:,f}" for size in rows.sizes]
    parts += [f"{ROLES[side.role]} account {side.names[0]}" for side in rows.accounts]
    parts += [f"{ROLES[party.role]} {party.name}" for party in rows.parties]
    parts += [f"at {place}" for place in rows.places]
    parts += [f'marked "{memo}"' for memo in rows.memos]
    parts += [f"{'on' if day.day else 'in'} {_day(day)}" for day in rows.days]
    for first, last in rows.periods:
        parts += [f"{word} {_day(day)}" for word, day in (("from", first), ("to", last)) if day]
    return " ".join(filter(None, parts))


def _day(day: Day) -> str:
    month = calendar.month_abbr[day.month] if day.month <= 12 else f"month {day.month}"
    return " ".join(str(part) for part in (month or "day", day.day, day.year) if part)

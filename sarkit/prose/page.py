"""The tie-out: a printable page for each narrative, with every claim beside its rows and its arithmetic.

It needs no label. The file has no script and loads nothing, so it can stay confidential.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from decimal import Decimal
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from jinja2 import StrictUndefined, Template

from reward.case import Case, Transaction
from reward.files import PathLike
from reward.money import show
from sarkit.files import DraftRecord, write_lines
from sarkit.prose.draft.claims import Period
from sarkit.prose.ledger import Group, ledger_of
from sarkit.prose.ledger.outcomes import Claim
from sarkit.prose.ledger.values import Worked
from sarkit.prose.ledger.wording import DESCRIBED, LISTED, Wording
from sarkit.prose.marking import SIGNS, mark_of, marked_lines
from sarkit.prose.verify import NOT_CHECKED, Checked


class Sum(NamedTuple):
    """Rows that moved one way, in one currency."""

    way: str
    currency: str
    rows: Group


class Entry(NamedTuple):
    number: int
    claim: Claim
    mark: str
    steps: list[str]
    rows: Group


class BanksWording(Wording):
    """Calls a row by the bank's own id, and a set that the page lists in full by its number."""

    def __init__(self, case: Case, sets: Mapping[Group, int]) -> None:
        self.rows, self.sets = {t.id: t for t in case.transactions}, sets
        self.uses = Counter(t.ref or t.id for t in case.transactions)

    def name(self, transaction: Transaction) -> str:
        name = transaction.ref or transaction.id
        return f"{name} ({transaction.id})" if transaction.ref and self.uses[name] > 1 else name

    def names(self, rows: Group) -> str:
        return f"the rows of Set {self.sets[rows]}" if rows in self.sets else super().names(rows)

    def explain(self, claim: Claim) -> str:
        is_a_name = claim.query is None and claim.kind != "date"
        if is_a_name and claim.status == "confirmed" and len(claim.rows) > DESCRIBED:
            return f"true of {self.names(claim.rows)}"
        return super().explain(claim)

    def read_as(self, claim: Claim) -> str:
        cited = {id_: self.name(self.rows[id_]) for id_ in claim.said.ids if id_ in self.rows}
        return re.sub(r"[^\s,]+", lambda word: cited.get(word[0], word[0]), claim.read_as)


class Page:
    """What the template shows of one narrative. Claims are numbered in the order of the text."""

    def __init__(self, case: Case, draft: DraftRecord, checked: Checked) -> None:
        self.case, self.draft, self.ledger = case, draft, ledger_of(case)
        self.lines = marked_lines(draft.text, checked.claims)
        self.entries = [
            Entry(number, claim, mark_of(claim), list(_steps(claim.expected)), _rows_that_show(claim))
            for number, claim in enumerate(checked.claims, 1)
        ]
        self.marked = {mark: [entry for entry in self.entries if entry.mark == mark] for mark in SIGNS}
        self.decided = self.marked["contradicted"] + self.marked["confirmed"]
        large = dict.fromkeys(entry.rows for entry in self.decided if len(entry.rows) > LISTED)
        self.sets = {rows: number for number, rows in enumerate(large, 1)}  # each is added up once
        self.wording = BanksWording(case, self.sets)
        self.cited = self.ledger.union(entry.rows for entry in self.decided)
        self.warnings = [*(f.detail for f in checked.findings if f.kind == "length"), *checked.notes]

    def tags(self, ending: Iterable[int]) -> list[list[Entry]]:
        """Each run of claims with one mark: a range of ids is a claim for each."""
        runs = groupby(enumerate(ending), lambda pair: (pair[1] - pair[0], self.entries[pair[1]].mark))
        return [[self.entries[index] for _, index in run] for _, run in runs]

    def way(self, transaction: Transaction) -> str:
        direction = self.case.direction(transaction)
        if direction != "other":
            return direction
        return "internal" if transaction.id in self.ledger.internal.ids else "others"

    def sums(self, rows: Group) -> list[Sum]:
        parts: dict[tuple[str, str], list[Transaction]] = {}
        for transaction in rows.transactions:
            parts.setdefault((transaction.currency, self.way(transaction)), []).append(transaction)
        return [Sum(way, currency, rows.subset(parts[currency, way])) for currency, way in sorted(parts)]


def _rows_that_show(claim: Claim) -> Group:
    """A period rests on the rows of its first and last day."""
    rows = claim.rows
    if isinstance(claim.query, Period) and len(rows) > LISTED:
        return rows.subset(t for t in rows.transactions if t.date in rows.span)
    return rows


def _steps(figure: Decimal | None) -> Iterator[str]:
    """`207,500 ÷ 2 = 103,750`, after the steps that gave its two sides."""
    if isinstance(figure, Worked):
        left, operator, right = figure.step
        yield from (*_steps(left), *_steps(right))
        is_exact = _plain(figure).replace(",", "") == f"{figure.normalize():f}"
        yield f"{_plain(left)} {operator} {_plain(right)} {'=' if is_exact else '≈'} {_plain(figure)}"


def _plain(figure: Decimal) -> str:
    return f"{figure:,.4f}".rstrip("0").removesuffix(".")


def write_tieout(path: PathLike, results: Iterable[tuple[Case, DraftRecord, Checked]]) -> None:
    """One HTML file, in which each narrative begins a new sheet."""
    source = Path(__file__).with_suffix(".html").read_text(encoding="utf-8")
    template = Template(source, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    pages = [Page(*result) for result in results]
    page = template.render(pages=pages, today=date.today(), show=show, signs=SIGNS, listed=LISTED, limits=NOT_CHECKED)
    write_lines(path, [page])

"""The rows that a draft has spoken of, and so the sets that a clause may mean beyond what its own words select."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import combinations, permutations

from sarkit.prose.draft.claims import ALL, Clause, Rows
from sarkit.prose.draft.mentions import Sentence
from sarkit.prose.ledger.index import Group, Ledger
from sarkit.prose.ledger.readings import Reading, exact_total

THEMES = 12  # the most sets of rows, from anywhere in a draft, that one clause is tried against
STORY = 40  # rows; a larger set is background


@dataclass(slots=True, eq=False)
class Entry:
    """A clause in its place: what had been said before it, and how it was read."""

    sentence: Sentence
    clause: Clause
    run: int  # the list that it is in, or the line by itself
    recent: list[Group]  # the rows last spoken of, nearest first
    themes: list[Group]  # the sets spoken of so far, latest last
    kind: Rows  # the last direction and channel named
    period: Rows  # the last period named
    accounts: Rows  # the own accounts last named
    rows: Group
    reading: Reading = field(default_factory=lambda: Reading([]))


def distinct(groups: Iterable[Group]) -> list[Group]:
    return list({group.mask: group for group in groups if group.mask}.values())


class Context:
    """`cited` are the rows given one by one, and `reported` those of them that are not cleared."""

    def __init__(self, ledger: Ledger, is_note: bool) -> None:
        self.ledger, self.is_note = ledger, is_note
        self.cited = self.reported = ledger.none
        self.story = ledger.none  # what is reported, one by one or in sets
        self.named = ledger.none  # all dealings with the parties that are reported
        self.themes: list[Group] = []
        self.periods: list[Rows] = []
        self._places: dict[Hashable, Group] = {}  # a sentence, a line or a list -> the rows that it speaks of
        self._blocks: dict[int, Group] = {}  # a heading -> the rows listed under it
        self._recent: list[Group] = []
        self._kind = self._period = self._accounts = ALL
        self._run, self._line, self._in_list = 0, -1, False

    def enter(self, sentence: Sentence, clause: Clause) -> Entry:
        passage = sentence.passage
        if passage.line != self._line:
            is_record = sentence.anchors or (sentence.numbers and (sentence.dates or "row" in clause.ops))
            is_item = bool(is_record) and (passage.item or len(sentence.words) < 12)
            if not (is_item and self._in_list):
                self._run += 1
            self._line, self._in_list = passage.line, is_item
        said = (self._recent, self.themes, self._kind, self._period, self._accounts)
        entry = Entry(sentence, clause, self._run, *said, self.ledger.none)
        rows = clause.rows
        if rows.accounts:
            self._accounts = rows.only("accounts")
        if (rows.directions or rows.channels) and not clause.denies:
            self._kind = Rows(directions=rows.directions, channels=rows.channels)
        if rows.periods and not clause.outside:
            self._period = Rows(periods=rows.periods)
            self.periods = [*self.periods, self._period][:3]
        return entry

    def note(self, entry: Entry, pinned: Group, is_a_set: bool, cleared: bool) -> None:
        """Record the rows that a clause turned out to speak of. `pinned` are those that it gives one by one."""
        ledger, rows, passage, said = self.ledger, entry.rows, entry.sentence.passage, entry.clause.rows
        if said.parties and not cleared:
            self.named |= ledger.select(Rows(parties=said.parties))
        if not rows:
            if any(day.day for day in said.days) or (
                said.parties and not entry.clause.denies
            ):  # "It paid Istmo. The payments"
                self._recent = [
                    ledger.select(Rows(days=said.days) if said.days else Rows(parties=said.parties)),
                    *self._recent[:4],
                ]
            return
        spoken = rows | pinned
        for key in (entry.sentence, passage.line, -entry.run):
            self._places[key] = self._places[key] | spoken if key in self._places else spoken
        self._recent = [rows, self._places[entry.sentence], self._places[passage.line], *self._recent[:3]]
        self.cited |= pinned
        if is_a_set:
            self.themes = [*(other for other in self.themes[1 - THEMES :] if other is not rows), rows]
        if not cleared:
            self.reported |= pinned
            self.story |= rows if is_a_set and len(rows) <= min(STORY, len(ledger.all) / 2) else pinned
            if passage.item:
                self._blocks[passage.block] = self._blocks.get(passage.block, pinned) | pinned

    def of(self, key: Hashable) -> Group:
        """The rows of a sentence, a line, or a list by the negative of its number."""
        return self._places.get(key, self.ledger.none)

    def local(self, entry: Entry) -> list[Group]:
        """Those of its sentence, of the list above it, and of the list below it."""
        return [self.of(entry.sentence), self.of(1 - entry.run), self.of(-1 - entry.run)]

    def before(self, entry: Entry) -> list[Group]:
        return distinct([*entry.recent[:3], *entry.themes[:-4:-1], *entry.recent[3:]])

    def lists(self) -> list[Group]:
        return list(self._blocks.values())[-THEMES:]

    def around(self, entry: Entry) -> list[Group]:
        """Every set that a net, a share or a lag may be of, nearest first."""
        before, line = self.before(entry), self.of(entry.sentence.passage.line)
        near = [*before[:1], self.of(entry.sentence), line, self.of(-entry.run), *self.local(entry)[1:]]
        return distinct([*near, self.reported, *before, self.story, *self.themes, self.cited])

    def scopes(self, entry: Entry, last_try: bool) -> Iterator[Group]:
        """The sets that a clause may be speaking of. An exact total may find its own, and other figures get few."""
        clause = entry.clause
        if not (last_try or any(clause.rows)):
            return
        own, ops = self.ledger.select(clause.rows), clause.ops
        if clause.denies:
            yield from (self.cited, *self.themes) if last_try else ()
        elif clause.local:
            near = distinct([self.of(entry.sentence), *self.local(entry)])[:2] if last_try else []
            so_far = entry.recent[1:2] if near and near[0] is self.of(entry.sentence) and "sum" in ops else []
            yield from (*so_far, *near, *(rows - last for rows in so_far for last in self.themes[-3:]))
        elif ops.isdisjoint(("row", "sum", "mean", "count", "place", "party", "sender", "receiver")):
            yield from (rows for rows in self._for_a_bound(entry, own) if len(rows) > 1)
        else:
            if clause.refers_back or clause.unread or clause.restricted:
                yield from [rows for rows in self.before(entry) if len(rows & own) > 1][:1]
            if last_try:
                yield from (
                    rows
                    for rows in self._for_a_total(entry, own)
                    if len(rows) > 1 or (rows and rows in (self.reported, self.cited))
                )

    def _wholes(self, own: Group) -> list[Group]:
        """One branch's deposits are a mere part of the deposits. The deposits are no mere part of all credits."""
        sets = distinct(rows & own for rows in (self.reported, *self.themes))
        return [
            rows
            for rows in sets
            if not any(
                rows is not other and not rows - other and rows.by("channel").keys() == other.by("channel").keys()
                for other in sets
            )
        ]

    def _for_a_bound(self, entry: Entry, own: Group) -> list[Group]:
        """A bound or an extreme is true of many sets, so it may mean only the set last spoken of, or a whole one."""
        clause, everything, wholes = entry.clause, self.ledger.all, self._wholes(own)
        last = [rows & own for rows in entry.themes if len(rows & own) > 1][-1:]
        if clause.partly:  # all other credits
            return [*(everything - rows for rows in (self.story, self.cited, *self.before(entry)[:2])), *last]
        if not (any(clause.rows) or clause.refers_back):  # the largest entry
            return wholes[:1]
        if entry.sentence.passage.sections:  # under a heading, a report speaks of the rows that it reports
            return [*wholes, self.reported, *last]
        if any(clause.rows):
            points_back = any(term.kind == "anaphor" for term in entry.sentence.terms)
            return [*wholes, *(last if points_back else ()), self.ledger.select(entry.kind) & own]
        wider = [rows for rows in wholes if not last or not last[0] - rows or "every" not in clause.ops]
        return [*last, *wider, self.local(entry)[1], self.ledger.select(entry.kind)]

    def _for_a_total(self, entry: Entry, own: Group) -> Iterator[Group]:
        clause, ledger, wholes = entry.clause, self.ledger, self._wholes(own)
        total, counts = exact_total(clause), any(statement.mention.kind == "count" for statement in clause.figures)
        yield from wholes
        if total or counts:
            yield from (*self.local(entry), self.reported, *self.lists(), self.story, ledger.union(wholes))
        if counts and (clause.refers_back or clause.figures[0].mention.lead.endswith("the ")):
            yield from self.themes  # the nine deposits
        if total and (clause.unread or clause.restricted or (clause.refers_back and (any(clause.rows) or counts))):
            yield from (self.named, *map(ledger.select, self.periods), *self.before(entry), *self.themes)
        if total and (clause.refers_back or clause.unread):
            yield from (
                self.cited,
                self.of(entry.sentence.passage.line),
                *(a | b for a, b in combinations(self.themes, 2)),
            )
        if clause.partly:
            before = self.before(entry)
            yield from (
                *before,
                *(ledger.all - rows for rows in (self.cited, self.reported, ledger.union([self.cited, *self.themes]))),
            )
            yield from (a - b for a, b in permutations([self.reported, *before[:4]], 2))

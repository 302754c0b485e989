"""The rows that a draft has spoken of, and so the sets that a clause may mean beyond what its own words select."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass

from sarkit.prose.draft.claims import ALL, Clause, Rows
from sarkit.prose.draft.mentions import Sentence
from sarkit.prose.ledger.index import Group, Ledger
from sarkit.prose.ledger.readings import Reading, View, exact_total

THEMES = 12  # the most sets of rows, from anywhere in a draft, that one clause is tried against
STORY = 40  # rows; a larger set is background


@dataclass(slots=True, eq=False)
class Entry:
    """A clause in its place: what had been said before it, and how it was read."""

    sentence: Sentence
    clause: Clause
    run: int  # the list that it is in, or the line by itself
    before: list[Group]  # the rows last spoken of, nearest first
    themes: list[Group]  # the sets spoken of so far, nearest first
    accounts: Rows  # the own accounts last named
    rows: Group
    reading: Reading


def distinct(groups: Iterable[Group]) -> list[Group]:
    return list({group.mask: group for group in groups if group.mask}.values())


class Context:
    """`cited` are the rows given one by one, and `reported` those of them that are not cleared."""

    def __init__(self, ledger: Ledger, is_note: bool) -> None:
        self.ledger, self.is_note = ledger, is_note
        self.cited = self.reported = ledger.none
        self.story = ledger.none  # what is reported, one by one or in sets
        self.themes: list[Group] = []
        self._places: dict[Hashable, Group] = {}  # a sentence, a line or a list -> the rows that it speaks of
        self._recent: list[Group] = []
        self._lists: list[int] = []  # the runs of more than one line
        self._accounts, self._has_anchors = ALL, False
        self._run, self._line = 0, -1
        self._style: Hashable = None  # of the list that the last line is in

    def enter(self, sentence: Sentence, clause: Clause) -> Entry:
        passage, none = sentence.passage, self.ledger.none
        if passage.line != self._line:
            is_record = sentence.anchors or (sentence.numbers and (sentence.dates or "row" in clause.ops))
            style = (passage.item, passage.block) if is_record and (passage.item or len(sentence.words) < 12) else None
            if style is None or style != self._style:
                self._run += 1
            elif self._run not in self._lists[-1:]:
                self._lists.append(self._run)
            self._line, self._style = passage.line, style
        before = distinct([*self._recent[:3], *self.themes[:3], *self._recent[3:]])
        entry = Entry(sentence, clause, self._run, before, self.themes, self._accounts, none, Reading([], View(none)))
        self._has_anchors |= bool(clause.rows.ids)
        if clause.rows.accounts:
            self._accounts = clause.rows.only("accounts")
        return entry

    def note(self, entry: Entry, pinned: Group, is_a_set: bool, cleared: bool) -> None:
        """Record the rows that a clause turned out to speak of. `pinned` are those that it gives one by one."""
        rows, line = entry.rows, entry.sentence.passage.line
        if not rows:
            return
        for key in (entry.sentence, line, ("list", entry.run)):
            self._places[key] = self.of(key) | rows | pinned
        self._recent = [rows, self.of(entry.sentence), self.of(line), *self._recent[:3]]
        self.cited |= pinned
        if is_a_set:
            self.themes = distinct([rows, *self.themes])[:THEMES]
        if not cleared:
            self.reported |= pinned
            self.story |= rows if is_a_set and len(rows) <= min(STORY, len(self.ledger.all) / 2) else pinned

    def of(self, key: Hashable) -> Group:
        """The rows of a sentence, a line or a list."""
        return self._places.get(key, self.ledger.none)

    def listed(self, entry: Entry) -> list[Group]:
        """Those of its sentence and its line, which are no witness to a guess, and of the lists above and below it."""
        own = () if entry.reading.view.guessed else (entry.sentence, entry.sentence.passage.line)
        return distinct(map(self.of, (*own, ("list", entry.run - 1), ("list", entry.run + 1))))

    def lists(self) -> list[Group]:
        return [self.of(("list", run)) for run in self._lists[-THEMES:]]

    def around(self, entry: Entry) -> list[Group]:
        """Every set that a net, a share or a lag may be of, nearest first."""
        near = [*entry.before[:1], *self.listed(entry), self.of(("list", entry.run)), self.reported, *entry.before]
        return distinct([*near, self.story, *self.themes, *self.lists(), self.cited])

    def scopes(self, entry: Entry, last_try: bool) -> Iterator[View]:
        """The sets that a clause may be speaking of. A total or a count may find its own, and other figures get few."""
        clause, own = entry.clause, self.ledger.select(entry.clause.rows)
        is_telling = exact_total(clause) or any(statement.mention.kind == "count" for statement in clause.figures)
        sets = [rows for rows in distinct(rows & own for rows in (*entry.themes, *entry.before)) if len(rows) > 1]
        if sets and (clause.refers_back or clause.unread):
            # A bound or an extreme that is true of one set may have been said of another.
            is_sure = is_telling or (sets[0] == entry.before[0] & own and not any(rows - sets[0] for rows in sets))
            yield View(sets[0], among="the rows just spoken of", guessed=not is_sure)
        if not last_try:
            return
        if is_telling or (self._has_anchors and len(self.reported & own) > 1):  # with none, they are only examples
            yield View(self.reported, among="the rows that the narrative reports")
        guesses = [self.story, *(rows for rows in sets if not any(_is_a_part(rows, other) for other in sets))]
        if is_telling:
            yield from (View(rows, among="the rows listed with it") for rows in self.listed(entry))
            guesses += self.lists()
            guesses += [*self.themes, *sets, self.cited] if clause.refers_back or clause.unread else []
        if clause.partly and not clause.denies:  # all other credits
            guesses += [own - rows for rows in (self.cited, self.story)]
        yield from (View(rows, guessed=True) for rows in guesses if len(rows & own) > 1)


def _is_a_part(rows: Group, whole: Group) -> bool:
    """One branch's deposits are a mere part of the deposits. The deposits are no mere part of all credits."""
    return rows != whole and not rows - whole and rows.by("channel").keys() == whole.by("channel").keys()

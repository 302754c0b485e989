"""Each sentence of a draft as true, false or unknown. Nothing is guessed, and no label is needed.

No value is ever parsed. The reader writes out what is true of the rows that the draft lists, and looks for it in the
draft. So a name that looks like a sentence stays a name, and a slot is no way in for free text.
"""

import re
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, product
from typing import Literal

from reward.case import Case
from reward.language import table
from reward.language.forms import HEADINGS, Form, Statement
from reward.language.layout import Layout
from reward.language.truths import Grammar, anchor, anchors, truths
from reward.language.values import Language, fold, read
from reward.text import words

Status = Literal["true", "false", "unknown"]
Choice = tuple[Form, Language]
SECTIONS = {fold(name): section for section, names in HEADINGS.items() for name in names}
HEADING = re.compile(rf"_{{0,2}}({'|'.join(SECTIONS)})_{{0,2}}(:_{{0,2}})?")
ANCHOR = re.compile(r"\[[^\[\]]*+\]")
MOST_FAULTS = 500  # after these, the rest of a draft is one unknown sentence


@dataclass(slots=True)
class Sentence:
    """`form` is the one that it has or, if it is unknown, the nearest. Only a true sentence has a `statement`."""

    text: str
    line: int
    status: Status
    detail: str
    form: Form = field(repr=False)
    statement: Statement | None = field(default=None, repr=False)


class Report:
    def __init__(self, case: Case, text: str, grammar: Grammar, typologies: frozenset[str]) -> None:
        self.layout, self.anchors, self.forms = Layout(text), anchors(case), grammar.forms
        text, stops = self.layout.text, self.layout.stops
        leads = (found for found in ANCHOR.finditer(text) if found.start() in stops or text[found.start() - 1] == ":")
        self.listed = frozenset(self.anchors[lead[0]].id for lead in leads if lead[0] in self.anchors)
        self.truths = truths(case, self.listed, grammar, typologies)
        self.languages: tuple[Language, ...] = ("en",) if text.isascii() else ("en", "zh")
        self.likely: dict[str, list[Choice]] = {"": []}  # by heading, the forms whose longest words are in the text
        for choice in product(self.forms, self.languages):
            if choice[0].key[choice[1]] in text:
                self.likely.setdefault(choice[0].section, []).append(choice)
        self.sentences: list[Sentence] = []
        self.faults: list[Sentence] = []
        self.said: dict[str, list[Statement]] = {}  # what a statement serves -> the true ones
        self.argued: set[Form] = set()  # by faulty sentences, or a false argument would cost less than a true one
        self._read()

    def _read(self) -> None:
        layout, section, at, opened = self.layout, "", 0, None
        while at < len(layout.text):
            at += layout.text[at] == " "
            heading = HEADING.match(layout.text, at)
            if heading and not (heading[2] or heading.end() in layout.stops):
                heading = None
            end, statement = (0, None) if heading and section != "who" and not opened else self._true_at(at, section)
            if statement:
                self.sentences.append(Sentence(*layout.written(at, end), "true", "", statement.form, statement))
                self.said.setdefault(statement.form.serves, []).append(statement)
            elif heading:
                self._empty(opened, section)
                section, end = SECTIONS[heading[1]], heading.end()
            else:
                end = layout.next_stop(at) if len(self.faults) < MOST_FAULTS else len(layout.text)
                self._add(self._fault(at, end, section))
            at, opened = end, heading if not statement else None
        self._empty(opened, section)

    def _true_at(self, at: int, section: str) -> tuple[int, Statement | None]:
        """The longest true statement that begins here and ends where a sentence may."""
        text, end = self.layout.text, self.layout.next_stop(at)
        piece, candidates = text[at:end], []
        lead = found[0] if (found := ANCHOR.match(text, at)) else ""
        for form, language in self._choices(section):
            if text.startswith(form.fixed[language][0], at):
                known = self.truths.texts(form, language).get(lead, {})
                if piece in known:
                    return end, known[piece]
                candidates += [(statement, language) for statement in known.values()]
        ends = ((self.layout.stop_at(read(s.pieces(language), language, text, at)), s) for s, language in candidates)
        return max((found for found in ends if found[0]), key=lambda found: found[0], default=(0, None))

    def _choices(self, section: str) -> list[Choice]:
        return self.likely.get(section or "none", []) + self.likely[""]

    def _add(self, fault: Sentence) -> None:
        self.sentences.append(fault)
        self.faults.append(fault)

    def _empty(self, heading: re.Match[str] | None, section: str) -> None:
        """Without this, a shell of headings is free."""
        if heading:
            form = next(form for form in self.forms if section in (form.section, form.serves))
            line, detail = self.layout.written(*heading.span())[1], f"nothing stands under it; write {form.shown()}"
            self._add(Sentence(f"{HEADINGS[section].en}:", line, "unknown", detail, form))

    def _fault(self, at: int, end: int, section: str) -> Sentence:
        """False if it has a form's words around values that a slot may hold. Otherwise unknown."""
        (text, line), folded = self.layout.written(at, end), self.layout.text[at:end].removesuffix(".")
        used = {word for word in words(text) if word.isalpha()}
        framed = [(form, tongue) for form, tongue in chain(*self.likely.values()) if form.frames(folded, tongue)]
        self.argued.update(form for form, _ in framed)
        framed = [(form, tongue) for form, tongue in framed if form.section in (section, "")]
        whole = [(form, tongue) for form, tongue in framed if used - form.words[tongue] <= self.truths.vocabulary]
        bonus = {section or "none": 1.5, "how": 1.5 * (section == "how") + 9 * text.startswith("[")}
        choices = whole or framed or product(self.forms, self.languages)
        form, language = max(choices, key=lambda c: len(used & c[0].words[c[1]]) + bonus.get(c[0].section, 0))
        if whole:
            return Sentence(text, line, "false", self._instead(form, language, anchor(folded)), form)
        return Sentence(text, line, "unknown", f"not in the language; the nearest form is {form.shown(language)}", form)

    def _instead(self, form: Form, language: Language, lead: str) -> str:
        """What the case says."""
        if lead and lead not in self.anchors:
            return f"the ledger has no {lead}"
        if true := list(self.truths.texts(form, language).get(lead, {}).values()):
            return f"the case says: {' '.join(statement.text(language) for statement in true[:3])}"
        others = (s.text(language) for like in self.forms if like.serves == form.serves for s in self.truths.of(like))
        return f"this does not hold of the {len(self.listed)} rows listed; what does: {next(others, 'no such form')}"

    @cached_property
    def decision(self) -> str:
        """`file`, `clear`, `none`, or `both` for a draft that gives both or argues against its own."""
        forms = self.argued.union(sentence.form for sentence in self.sentences if sentence.statement)
        files = any(form is table.file or form.serves in ("reason", "typology") for form in forms)
        clears = any(form is table.clear or form.serves == "clearing" for form in forms)
        return "none" if "decision" not in self.said else "both" if files and clears else "file" if files else "clear"

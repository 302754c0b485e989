"""All that can truly be said of the rows that a report lists. A sentence is true only if it is one of these."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Protocol

from reward.case import Case, Transaction, typology_key
from reward.figures import Rows, Thresholds
from reward.language import table
from reward.language.forms import Form, Statement
from reward.language.values import MONTHS, Language, Word, as_data, fold
from reward.money import CURRENCIES
from reward.text import words


class Grammar(Hashable, Protocol):
    """A rubric is one."""

    @property
    def forms(self) -> Sequence[Form]: ...
    @property
    def thresholds(self) -> Thresholds: ...
    @property
    def typologies(self) -> Mapping[str, Sequence[str]]: ...


def anchor(text: str) -> str:
    """`[T002]`, if the folded text begins with it."""
    return text[: text.find("]") + 1] if text.startswith("[") else ""


@lru_cache(maxsize=64)
def anchors(case: Case) -> dict[str, Transaction]:
    return {fold(f"[{as_data(t.id)}]"): t for t in case.transactions}


class Truths:
    """`named` holds typologies beyond the table's. Only what a draft asks for is worked out."""

    def __init__(self, case: Case, ids: frozenset[str], grammar: Grammar, named: frozenset[str]) -> None:
        self.rows = Rows(case, (t for t in case.transactions if t.id in ids), grammar.thresholds)
        self.grammar, self.named = grammar, named
        self._statements: dict[Form, list[Statement]] = {}
        self._texts: dict[tuple[str, Language], dict[str, dict[str, Statement]]] = {}

    def of(self, form: Form) -> list[Statement]:
        if form not in self._statements:
            others = self._other_typologies() if form.serves == "typology" else ()
            self._statements[form] = [*form.statements(self.rows), *others]
        return self._statements[form]

    def serving(self, *purposes: str) -> list[Statement]:
        return [statement for form in self.grammar.forms if form.serves in purposes for statement in self.of(form)]

    def under(self, section: str, language: Language, lead: str) -> dict[str, Statement]:
        """Folded text -> statement, for one heading and one anchor."""
        if (section, language) not in self._texts:
            texts = self._texts[section, language] = {}
            for statement in (s for form in self.grammar.forms if form.section == section for s in self.of(form)):
                text = fold(statement.text(language))
                texts.setdefault(anchor(text), {})[text] = statement
        return self._texts[section, language].get(lead, {})

    def _other_typologies(self) -> Iterator[Statement]:
        for key in sorted(self.named.difference(table.TYPOLOGIES)):
            yield Statement(table.typology, {"of": key, "typology": key.replace("_", " ")})
        for key, names in self.grammar.typologies.items():
            for name in (key.replace("_", " "), *names):
                yield Statement(table.typology, {"of": typology_key(key), "typology": name})

    @cached_property
    def vocabulary(self) -> set[str]:
        """The words that a slot may hold: the case's own, and those of dates, money and lists."""
        case = self.rows.case
        held = [value for part in (*case.subjects, *case.transactions) for value in vars(part).values()]
        fixed = [text for word in table.WORDS if isinstance(word, Word) for text in word]
        fixed += [name[:length] for name in MONTHS for length in (3, 9)]
        return set(words(" ".join([*(value for value in held if isinstance(value, str)), *fixed, *CURRENCIES])))


truths = lru_cache(maxsize=256)(Truths)

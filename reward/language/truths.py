"""All that can truly be said of the rows that a report lists. A sentence is true only if it is one of these."""

from functools import cached_property, lru_cache
from typing import Any

from reward.case import Case, Transaction, typology_key
from reward.figures import Rows
from reward.language import table
from reward.language.forms import Form, Statement
from reward.language.values import MONTHS, Language, as_data, fold
from reward.money import CURRENCIES
from reward.text import words

Texts = dict[str, dict[str, Statement]]  # an anchor or none -> folded text -> statement
SLOT_WORDS = set(words(" ".join([*(text for word in table.WORDS if word for text in word), *MONTHS, *CURRENCIES])))
SLOT_WORDS |= {name[:3].lower() for name in MONTHS}
_SAME_FOR_ALL: dict[tuple[Form, Language], Texts] = {}
Grammar = Any  # a rubric, for its forms, thresholds and typologies


def anchor(text: str) -> str:
    """`[T002]`, if the folded text begins with it."""
    return text[: text.find("]") + 1] if text.startswith("[") else ""


@lru_cache(maxsize=64)
def anchors(case: Case) -> dict[str, Transaction]:
    return {fold(f"[{as_data(t.id)}]"): t for t in case.transactions}


class Truths:
    """`named` holds typologies beyond the table's. Only what a draft asks for is worked out."""

    def __init__(self, case: Case, ids: frozenset[str], grammar: Grammar, named: frozenset[str]) -> None:
        self.rows = Rows(case, [t for t in case.transactions if t.id in ids], grammar.thresholds)
        self.forms: tuple[Form, ...] = grammar.forms
        names = [(key, key.replace("_", " ")) for key in (*(named - table.TYPOLOGIES.keys()), *grammar.typologies)]
        names += [(key, name) for key, others in grammar.typologies.items() for name in others]
        self._named = [Statement(table.typology, {"of": typology_key(key), "typology": name}) for key, name in names]
        self._statements: dict[Form, list[Statement]] = {}
        self._texts: dict[tuple[Form, Language], Texts] = {}

    def of(self, form: Form) -> list[Statement]:
        if form not in self._statements:
            self._statements[form] = form.statements(self.rows) + self._named * (form is table.typology)
        return self._statements[form]

    def texts(self, form: Form, language: Language) -> Texts:
        known = _SAME_FOR_ALL if form in table.CONSTANT and not self._named else self._texts
        if (form, language) not in known:
            texts: Texts = {}
            for statement in self.of(form):
                text = fold(statement.text(language))
                texts.setdefault(anchor(text), {})[text] = statement
            known[form, language] = texts
        return known[form, language]

    @cached_property
    def vocabulary(self) -> set[str]:
        """The words that a slot may hold: the case's own, and those of dates, money and lists."""
        case = self.rows.case
        held: list[str | None] = [text for s in case.subjects for text in (s.name, s.account)]
        held += [text for t in case.transactions for text in (t.currency, t.channel, t.sender, t.receiver, t.location)]
        return SLOT_WORDS.union(words(" ".join(filter(None, held))))


truths = lru_cache(maxsize=256)(Truths)

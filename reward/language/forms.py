"""A form is one kind of sentence: its wordings, what it serves, and a function that gives its slots' true values.

    @form("{count} of them fell on a Sunday.", zh="其中{count}笔发生在周日。", serves="reason")
    def sundays(case, rows):
        count = sum(t.date.weekday() == 6 for t in rows)
        return {"count": count} if count > 1 else None

The function may also yield several sets of values. A part in `<...>` is left out where its slot has no value.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import NamedTuple

from reward.case import Case, InputError
from reward.figures import Rows
from reward.language.values import Language, Word, as_data, fold, spell
from reward.text import words

Slots = Mapping[str, object]
Truth = Callable[[Case, Rows], Slots | Iterable[Slots] | None]
PART = re.compile(r"<([^<>{}]*)\{(\w+)\}([^<>{}]*)>|\{(\w+)\}|([^<>{}]+)")
# What a form may serve -> the heading that it stands under. With none, it may stand anywhere.
SERVES = {"decision": "decision", "typology": "", "subject": "who", "row": "how", "total": "what", "period": "when"}
SERVES |= {"place": "where", "reason": "why", "clearing": "why", "disclosure": "", "remark": ""}
_HEADINGS = "Decision 结论, Who 主体, How 经过, What 事项, When 时间, Where 地点, Why 理由, Disclosure 声明"
HEADINGS = {en.lower(): Word(en, zh) for en, zh in map(str.split, _HEADINGS.split(","))}


class Form:
    """`tells` lists the typologies for which this reason, where it holds, is the one that a report must give."""

    def __init__(self, en: str, zh: str | None, serves: str, tells: Iterable[str], truth: Truth) -> None:
        if serves not in SERVES:
            raise InputError(f"form {en!r}: it serves one of {', '.join(SERVES)}; got {serves!r}")
        self.wording, self.serves, self.tells, self.truth = Word(en, zh or en), serves, frozenset(tells), truth
        self.section, self.name, self.__module__ = SERVES[serves], getattr(truth, "__name__", ""), truth.__module__
        wordings = self.wording._asdict().items()
        self.parts = {language: PART.findall(text.rstrip(".。")) for language, text in wordings}
        self.fixed = {language: [fold(part[-1]) for part in parts] for language, parts in self.parts.items()}
        self.key = {language: max(fixed, key=len) for language, fixed in self.fixed.items()}
        self.words = {language: set(words(re.sub(r"{\w+}", " ", text))) for language, text in wordings}

    def __reduce__(self) -> str | tuple[object, ...]:
        """One that has a name has taken its function's place in the module."""
        return self.name or (Form, (*self.wording, self.serves, self.tells, self.truth))

    def template(self, language: Language) -> str:
        return str(getattr(self.wording, language)).replace("<", "").replace(">", "")

    def shown(self, language: Language = "en") -> str:
        heading = f"{getattr(HEADINGS[self.section], language)}: " if self.section else ""
        return heading + self.template(language)

    def frames(self, folded: str, language: Language) -> bool:
        """Whether the text has this form's fixed words in their order, and none before the first or after the last."""
        fixed, at = self.fixed[language], 0
        for text in fixed:
            if (at := folded.find(text, at)) < 0:
                return False
            at += len(text)
        return folded.startswith(fixed[0]) and folded.endswith(fixed[-1])

    def statements(self, rows: Rows) -> list["Statement"]:
        """All that this form can truly say of the rows."""
        found = self.truth(rows.case, rows)
        return [Statement(self, slots) for slots in ([found] if isinstance(found, Mapping) else found or ())]


def form(
    en: str, *, zh: str | None = None, serves: str = "remark", tells: Iterable[str] = ()
) -> Callable[[Truth], Form]:
    return partial(Form, en, zh, serves, tells)


class Statement(NamedTuple):
    """A form with true values. The slot `of`, which is never written, tells apart the statements of one form."""

    form: Form
    slots: Slots

    @property
    def meanings(self) -> tuple[object, ...]:
        of = self.slots.get("of")
        return of if isinstance(of, tuple) and not self.form.name else (of,)

    @property
    def keys(self) -> list[tuple[str, object]]:
        """Two statements that share one say the same thing twice."""
        return [(self.form.name or self.form.serves, meaning) for meaning in self.meanings]

    def pieces(self, language: Language) -> list[object]:
        pieces: list[object] = []
        for before, optional, after, required, fixed in self.form.parts[language]:
            value = self.slots.get(optional or required)
            if fixed:
                pieces.append(fixed)
            elif value is not None and value != "":
                pieces += (before, as_data(value) if isinstance(value, str) else value, after)
            elif required:
                raise InputError(f"form {self.form.name}: its function gave no value for {{{required}}}")
        return pieces

    def text(self, language: Language = "en") -> str:
        text = spell(self.pieces(language), language)
        return text + "。" if language == "zh" else text.removesuffix(".") + "."

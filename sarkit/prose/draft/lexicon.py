"""The fixed words of a draft, in English and Chinese, by the part that they play in a claim.

Every phrase here and in lexicon.txt becomes a `Term` of its kind and value.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from reward.case import typology_key
from reward.language.table import TYPOLOGIES
from reward.text import words

Phrase = tuple[str, ...]
Meaning = tuple[str, str, str]  # kind, value, form
Typologies = tuple[tuple[str, tuple[str, ...]], ...]  # name -> other names

WEEKDAYS = list(zip("monday tuesday wednesday thursday friday saturday sunday".split(), "一二三四五六日", strict=True))
# Channels that are a kind of another
_KINDS = {"cash": "atm", "p2p": "e-transfer zelle venmo", "wire": "chaps fedwire rtgs", "ach": "bacs"}
RAILS = {rail: channel for channel, rails in _KINDS.items() for rail in rails.split()}
WORDS = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8")


class Phrases:
    """Finds the longest phrase that starts at a word, in time independent of how many phrases there are."""

    def __init__(self, entries: Iterable[tuple[Phrase, Meaning]]) -> None:
        self.meanings: dict[Phrase, Meaning] = {}
        lengths: dict[str, set[int]] = {}
        for phrase, meaning in entries:
            if phrase:
                self.meanings.setdefault(phrase, meaning)
                lengths.setdefault(phrase[0], set()).add(len(phrase))
        self.lengths = {first: sorted(sizes, reverse=True) for first, sizes in lengths.items()}

    def at(self, tokens: Phrase, index: int) -> tuple[int, Meaning | None]:
        for size in self.lengths.get(tokens[index], ()):
            if index + size <= len(tokens) and (meaning := self.meanings.get(tokens[index : index + size])):
                return size, meaning
        return 0, None


def _fixed() -> Iterator[tuple[Phrase, Meaning]]:
    entries = [entry for entry in WORDS.replace("\n    ", " ").split("\n") if entry and not entry.startswith("#")]
    entries += [f"channel {name}: {name}*" for name in RAILS]
    entries += [f"weekday {n}: {name}, 周{char}, 星期{char}" for n, (name, char) in enumerate(WEEKDAYS)]
    for entry in entries:
        head, names = entry.split(": ")
        kind, _, value = head.partition(" ")
        for name in names.split(", "):
            if name.endswith("*"):
                yield words(name), (kind, value, "one")
                yield words(name.replace("*", "s")), (kind, value, "many")
            else:
                yield words(name), (kind, value, _form(kind, name))


def _form(kind: str, name: str) -> str:
    if kind == "noun":
        return "many" if name.endswith(("s", "people")) or not name.isascii() else "one"
    return "cash" if name.endswith("现") else ""  # 取现 is to withdraw cash


@cache
def lexicon(typologies: Typologies) -> Phrases:
    """The fixed words, with the user's own typologies. A name after "?" is a maybe-typology."""
    entries = []
    for typology, names in typologies:
        own = () if typology_key(typology) in TYPOLOGIES else (typology,)
        for name in (*own, *names):
            kind = "maybe-typology" if name[0] == "?" else "typology"
            entries.append((words(name), (kind, typology_key(typology), "")))
    return Phrases([*entries, *_fixed()])


def channels_in(text: str) -> set[str]:
    """The channels that a ledger's own text names, each with the one that it is a kind of."""
    tokens, fixed = words(text.replace("现", " cash ")), lexicon(())
    meanings = (fixed.at(tokens, index)[1] for index in range(len(tokens)))
    named = {meaning[1] for meaning in meanings if meaning and meaning[0] == "channel"}
    return named | {RAILS[name] for name in named & RAILS.keys()}

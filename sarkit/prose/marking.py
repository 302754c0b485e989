"""Find each claim in a narrative as its author wrote it, so that a page can mark it there.

The reader works on sentences without list markers, emphasis or unusual spellings. So both sides are squeezed to the
characters that survive all that, and each sentence is looked for after the one before.
"""

import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from reward.sections import split
from reward.text import INVISIBLE, LINE_BREAK, TAG_BREAK, normal, uncover
from sarkit.prose.ledger.outcomes import Claim

GRAVITY = {"confirmed": 0, "unsupported": 1, "contradicted": 2}


class Stretch(NamedTuple):
    """Some text. Claims are given by their index: the one that marks it, and those that end with it."""

    text: str
    claim: int | None
    ending: tuple[int, ...]


def marked_lines(text: str, claims: Sequence[Claim]) -> list[list[Stretch]]:
    """Every line of a narrative, cut at its claims. Where two overlap, the graver wins, and then the shorter."""
    shown = _as_shown(text)
    spans = dict(_spans(text, shown, claims)) if claims else {}
    owners: list[int | None] = [None] * len(shown)
    for index in sorted(spans, key=lambda n: (GRAVITY[claims[n].status], -len(spans[n]), -n)):
        owners[spans[index].start : spans[index].stop] = [index] * len(spans[index])
    endings: dict[int, list[int]] = {}
    for index, span in spans.items():
        endings.setdefault(span.stop, []).append(index)

    lines: list[list[Stretch]] = [[]]
    start = 0
    for stop, char in enumerate(shown, 1):
        if char == "\n":
            lines.append([])
            start = stop
        elif stop == len(shown) or stop in endings or shown[stop] == "\n" or owners[stop] != owners[start]:
            stretch = shown[start:stop].replace(TAG_BREAK, " ")
            lines[-1].append(Stretch(stretch, owners[start], tuple(endings.get(stop, ()))))
            start = stop
    return lines


def _as_shown(text: str) -> str:
    """The text itself or, where it holds HTML, LaTeX or anything hidden, what a reader would see of it."""
    seen = uncover(text)[0]
    if seen != normal(text).expandtabs(2):
        return seen.rstrip()
    return LINE_BREAK.sub("\n", INVISIBLE.sub("", text.replace("\r\n", "\n"))).rstrip()


def _spans(text: str, shown: str, claims: Sequence[Claim]) -> Iterator[tuple[int, range]]:
    squeezed = "".join(map(_squeeze, shown))
    offsets = [offset for offset, char in enumerate(shown) for _ in _squeeze(char)]
    waiting = [(sentence, list(own)) for sentence, own in groupby(enumerate(claims), lambda pair: pair[1].sentence)]
    waiting.reverse()
    cursor = 0
    for passage in split(uncover(text)[0]):
        places: list[range] = []  # where each character of the passage lies in `squeezed`
        for line in passage.text.split("\n"):  # the next line may begin with a marker
            parts = [_squeeze(char) for char in f"{line}\n"]
            cursor = max(cursor, squeezed.find("".join(parts), cursor))
            for part in parts:
                places.append(range(cursor, cursor + len(part)))
                cursor += len(part)
        if waiting and waiting[-1][0].passage == passage:
            for index, claim in waiting.pop()[1]:
                found = [offsets[at] for place in places[claim.mention.start : claim.mention.end] for at in place]
                if found:
                    yield index, range(found[0], found[-1] + 1)


@lru_cache(maxsize=4096)
def _squeeze(char: str) -> str:
    parts = unicodedata.normalize("NFKD", normal(char))
    return "".join(part for part in parts if not (part.isspace() or part in "*_`"))

"""Find each claim in a narrative as its author wrote it, so that a page can mark it there.

The reader works on sentences without markup or unusual spellings. So both sides are squeezed to the characters that
survive all that, and each sentence is looked for after the one before.
"""

import html
import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from reward import text as markup
from sarkit.prose.draft import FOOTNOTE_MARK
from sarkit.prose.ledger.outcomes import Claim

SIGNS = {"confirmed": "✓", "unsupported": "?", "doubtful": "!", "contradicted": "✗"}  # the gravest last
TAGS = (markup.SPECIAL_TOKEN, markup.LINE_TAG, markup.CELL_TAG, markup.INLINE_TAG)
UNREAD = (FOOTNOTE_MARK, markup.COMMENT, markup.HIDDEN_ELEMENT, *TAGS, re.compile(r"\\[a-z]{4,6}\{|\\[()!]"))
WHOLE_WORD = re.compile(r"\$?(?:[0-9A-Za-z\xc0-\u052f⁰¹²³⁴-⁹]|(?<=[^\W\d])['’-](?=[^\W\d]))+")


class Stretch(NamedTuple):
    """Some text. Claims are given by their index: the one that marks it, and those that end with it."""

    text: str
    claim: int | None
    ending: tuple[int, ...]


def mark_of(claim: Claim) -> str:
    """Its status, but `doubtful` where the ledger contradicts only what was read of it."""
    return "doubtful" if claim.status == "contradicted" and not claim.certain else claim.status


def marked_lines(text: str, claims: Sequence[Claim]) -> list[list[Stretch]]:
    """Every line of a narrative, cut at its claims. Where two overlap, the graver wins, and then the shorter."""
    written = getattr(text, "written", text).replace("\r\n", "\n")  # a Word file, without the Markdown made of it
    shown = markup.LINE_BREAK.sub("\n", markup.INVISIBLE.sub("", written)).rstrip()
    spans = list(_spans(shown, claims)) if claims else []
    owners: list[int | None] = [None] * len(shown)
    for index in sorted(range(len(spans)), key=lambda n: (list(SIGNS).index(mark_of(claims[n])), -len(spans[n]), -n)):
        owners[spans[index].start : spans[index].stop] = [index] * len(spans[index])
    endings: dict[int, list[int]] = {}
    for index, span in enumerate(spans):
        endings.setdefault(span.stop, []).append(index)

    lines: list[list[Stretch]] = [[]]
    start = 0
    for stop, char in enumerate(shown, 1):
        if char == "\n":
            lines.append([])
            start = stop
        elif stop == len(shown) or stop in endings or shown[stop] == "\n" or owners[stop] != owners[start]:
            lines[-1].append(Stretch(shown[start:stop], owners[start], tuple(endings.get(stop, ()))))
            start = stop
    return lines


def _spans(shown: str, claims: Sequence[Claim]) -> Iterator[range]:
    """Each claim's place, widened to whole words. One that is not found has an empty place at the end."""
    read = _without_markup(shown)
    squeezed, offsets = _squeezed(read), [offset for offset, char in enumerate(read) for _ in _squeeze(char)]
    word_at = {offset: word.span() for word in WHOLE_WORD.finditer(shown) for offset in range(*word.span())}
    cursor = 0
    for sentence, own in groupby(claims, lambda claim: claim.sentence):
        places: list[int] = []  # where each character of the squeezed sentence lies in `shown`
        for line in map(_squeezed, sentence.passage.text.split("\n")):  # the next line may begin with a marker
            if (found := squeezed.find(line, cursor)) < 0:
                break
            cursor = found + len(line)
            places += offsets[found:cursor]
        for claim in own:
            start, stop = (len(_squeezed(sentence.text[:end])) for end in (claim.mention.start, claim.mention.end))
            if at := places[start:stop]:
                yield range(word_at.get(at[0], at)[0], word_at.get(at[-1], [at[-1] + 1])[-1])
            else:
                yield range(len(shown), len(shown))


def _without_markup(text: str) -> str:
    """Spaces stand for what the reader leaves out, so that all else keeps its place."""
    seen = markup.uncover(text)[0].split("\n")
    for pattern in UNREAD:
        text = pattern.sub(lambda match: re.sub(".", " ", match[0]), text)
    text = "\n".join(line if kept else " " * len(line) for line, kept in zip(text.split("\n"), seen, strict=False))
    return markup.ENTITY.sub(lambda match: html.unescape(match[0]).ljust(len(match[0])), text)


def _squeezed(text: str) -> str:
    return "".join(map(_squeeze, text))


@lru_cache(maxsize=4096)
def _squeeze(char: str) -> str:
    parts = unicodedata.normalize("NFKD", markup.normal(char))
    return "".join(part for part in parts if not (part.isspace() or part in "*_`\\{}|$"))

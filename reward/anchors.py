"""The anchors of a draft: `[T002]` cites a row of the ledger, and `[T999]` looks as if it did."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from reward.case import Case
from reward.money import CURRENCIES
from reward.sections import split
from reward.text import TAG_BREAK, WORD, uncover, words

ID_LIKE = re.compile(r"(?<![a-z\d-])[a-z]{1,8}[-_]?\d{1,20}(?:[-_][\d]{1,12}){0,3}(?![a-z\d])")  # t019, tx-7
BRACKETED_ID = re.compile(r"[a-z]{1,4}[-_]?\d{2,}")  # [TX99] is an anchor on any ledger, and [1] is a footnote
NUMBERED = re.compile(r"(?<=\[)\d+(?=\])")  # an anchor where ids are plain numbers
ID_CUE = re.compile(r"(?:[\[#]|\b(?:ref|reference|transaction|txn|id)\.?:?\s)$")
IN_NUMBER = re.compile(r"(?<=\d[.,])\d|(?<=[$€£¥])\d")
Words = Container[str]


class Citation(NamedTuple):
    quote: str
    resolves: bool
    bracketed: bool


class Outline:
    """The little that `basic` reads of a completion: its visible text, its headings and its anchors."""

    def __init__(self, case: Case, completion: str) -> None:
        text = uncover(completion)[0]
        passages = list(split(text))
        self.text = text.replace(TAG_BREAK, "\n")
        self.sections = {name for passage in passages if passage.title for name in passage.sections} - {"decision"}
        self.anchors = [found for passage in passages for found in _citations(case, passage.text.replace("\n", " "))]


def _citations(case: Case, sentence: str) -> Iterator[Citation]:
    """Each id of the ledger that a sentence gives, and then each word that only looks like one."""
    ids, sizes, shapes, known, currencies = _lookups(case)
    masked = low = sentence.lower()
    found = list(WORD.finditer(low))
    for index, first in enumerate(found):
        for size in sizes.get(first[0], ()):
            run = found[index : index + size]
            start, end = first.start(), run[-1].end()
            if masked[start] != "\0" and tuple(w[0] for w in run) in ids and stands_alone(low, start, end, is_id=True):
                masked = mask(masked, start, end)
                yield Citation(sentence[start:end], True, in_brackets(low, start))
    for start, end in unknown_ids(masked, case.transactions[0].id.isdigit(), shapes, known, currencies):
        yield Citation(sentence[start:end], False, in_brackets(low, start))


@lru_cache(maxsize=64)
def _lookups(case: Case) -> tuple[set[tuple[str, ...]], dict[str, list[int]], Words, Words, Words]:
    """The ids as words, their lengths by their first word, their shapes, the case's other words, and currencies."""
    written = citable(case)
    ids, sizes = set(filter(None, map(words, written))), dict[str, list[int]]()
    for first, size in sorted({(id_[0], len(id_)) for id_ in ids}, reverse=True):
        sizes.setdefault(first, []).append(size)
    texts = {text for subject in case.subjects for text in (subject.name, subject.account, subject.profile)}
    for t in case.transactions:
        texts.update(filter(None, (t.sender, t.receiver, t.sender_account, t.receiver_account, t.location, t.memo)))
    currencies = {*CURRENCIES, *(t.currency.lower() for t in case.transactions)}
    return ids, sizes, shapes_of(written), set(words(" ".join(texts))), currencies


def citable(case: Case) -> dict[str, str]:
    """Each id and ref that a draft may cite, with its row's id. A ref must be unique, and `rent` cites nothing."""
    ids = {t.id: t.id for t in case.transactions}
    refs = [(t.ref, t.id) for t in case.transactions if t.ref and any(map(str.isdigit, t.ref))]
    refs += _second_refs(case, {ref for ref, _ in refs})
    uses = Counter(ref for ref, _ in refs)
    return ids | {ref: id_ for ref, id_ in refs if uses[ref] == 1 and ref not in ids}


def _second_refs(case: Case, refs: set[str]) -> Iterator[tuple[str, str]]:
    """A transfer between own accounts has a ref in each one's ledger, and keeps the second in its memo."""
    if len(own := set(case.accounts)) == 1:
        return
    shapes = {re.sub(r"\d", "0", ref) for ref in refs}
    for t in case.transactions:
        if t.memo and own >= {t.sender_account or t.sender, t.receiver_account or t.receiver}:
            parts = set(re.split(r"[\s;,]+", t.memo)) - refs - own
            yield from ((part, t.id) for part in sorted(parts) if re.sub(r"\d", "0", part) in shapes)


def shapes_of(ids: Iterable[str]) -> set[str]:
    """`TX-0042` and `tx-7` share the shape `tx-0`."""
    return {re.sub(r"\d+", "0", id_.lower()) for id_ in ids if not id_.isdigit()} | {"t0"}


def stands_alone(low: str, start: int, end: int, is_id: bool) -> bool:
    """Whether digits that spell a value of the case mean it: `12` may be a part of `$12.50`, or a count."""
    text = low[start:end]
    if IN_NUMBER.match(low, start) or (text.isdigit() and IN_NUMBER.match(low, end + 1)):
        return False
    if is_id and text.isdigit() and len(text) < 6:
        return in_brackets(low, start) or bool(ID_CUE.search(low, max(0, start - 14), start))
    return True


def unknown_ids(masked: str, numbered: bool, shapes: Words, known: Words, currencies: Words) -> list[tuple[int, int]]:
    """Where a sentence whose true ids are masked seems to cite a row. `known` has the case's other words."""
    spans = [match.span() for match in NUMBERED.finditer(masked)] if numbered else []
    for match in ID_LIKE.finditer(masked):
        if match[0].rstrip("0123456789") in currencies or all(word in known for word in WORD.findall(match[0])):
            continue
        cited = in_brackets(masked, match.start()) and BRACKETED_ID.fullmatch(match[0])
        if cited or re.sub(r"\d+", "0", match[0]) in shapes:
            spans.append(match.span())
    return spans


def mask(text: str, start: int, end: int) -> str:
    return text[:start] + "\0" * (end - start) + text[end:]


def in_brackets(low: str, start: int) -> bool:
    return low.rfind("[", 0, start) > low.rfind("]", 0, start)

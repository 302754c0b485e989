"""Cut visible text into sentences, each under its heading.

Headings may be Markdown, bold, numbered, upper case, inline (`Who: ...`), questions or Chinese.
A table row, or a run of `Date: ...` / `Amount: ...` fields, is one sentence.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from reward.text import TAG_BREAK

SECTIONS = ("who", "what", "when", "where", "why", "how")
REMEMBERED = 256  # lines; the drafts of one group share many
LONGEST_SENTENCE = 1500  # characters; cutting longer ones keeps the work within a sentence bounded

# Other names for a heading. Unlike the six words themselves, they must make up the whole title.
TITLES = {
    "who": r"subjects?(?: information| details)?|主体(?:信息|情况)?|客户(?:基本)?(?:信息|情况|身份)|何人|谁|涉及主体",
    "what": (
        r"(?:summary of )?suspicious activity|可疑(?:活动|行为|交易|事项|情形)(?:概述|情况)?|何事|什么"
        r"|事件|事项|事实|(?:情况|交易)概述|交易情况"
    ),
    "when": r"(?:发生|交易)?时间(?:范围)?|何时",
    "where": r"(?:发生|交易)?地点(?:[与及和]渠道)?|何地|何处",
    "why": r"reasons?|rationale|(?:可疑|排除)?(?:理由|原因)|为何(?:可疑)?|为什么|疑点分析",
    "how": r"(?:作案|操作|交易|资金)?(?:手法|方式|经过)|如何(?:实施|操作)?",
    "decision": r"(?:final |filing |sar )?(?:decision|recommendation|determination)|结论|决定|处理意见",
    "disclosure": r"(?:ai )?(?:disclosure|disclaimer)|声明|披露",
}
TITLE = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in TITLES.items()))
W_WORD = re.compile(r"\b(?:who|what|when|where|why|how)\b|何[人事时地]|为何|如何")
CHINESE_W = {"何人": "who", "何事": "what", "何时": "when", "何地": "where", "为何": "why", "如何": "how"}
# "## ", "- ", "1. ", "(a) ", "IV. ", "一、", "Section 2: ", an emoji
MARKER = re.compile(
    r"(?:[\s#>•·▪●◦*+_`\u2600-\u27bf\ufe0f\U0001f300-\U0001faff]|[-–—](?=\s)|\(?(?:\d{1,2}|[a-fA-F]|[IVXivx]{1,4})[.)](?=[\s*])"
    r"|\(?[一二三四五六七八九十]{1,2}[、).]|\d{1,2}[、.](?=[\u4e00-\u9fff])|(?i:section|part) \w{1,4}\s?[:.–—-]){0,40}"
)
TITLE_END = re.compile(r":(?!\d)|\?|\*\*|__|\]|\s[-–—]+\s|[—|]|\.(?:\s|$)|$")
# A further heading within a line: "... 4410-2281. What: four deposits"
INLINE_HEADING = re.compile(
    r" (?<=[.;。\]] )(?=\**(?:W(?:ho|hat|hen|here|hy|HO|HAT|HEN|HERE|HY)|H(?:ow|OW)|Decision)\**:)"
)
FIELD = re.compile(
    r"(?:(?:transaction|txn) )?(date|amount|anchor|ref|reference|id|type|channel|direction|from|to|sender|receiver"
    r"|counterparty|beneficiary|location|branch|memo|description|日期|金额|渠道|地点|对手方?|备注)\s?:",
    re.I,
)
LISTED = re.compile(r"\[|\d{1,4}[-/. 年月]|[a-z]{3,9}\.? \d", re.I)  # a line that begins with an anchor or a date
UNFINISHED = re.compile(r"(?:,|\b(?:and|of|to|from|on|at|in|by|for|with|the|an?|was|were|is|are|totall?ing))$", re.I)
RULE = re.compile(r"[\s|:=*_+─━═-]*")  # |---|---| or ======
UNDERSCORES = re.compile(r"(?<!\w)_++|(?<!_)_++(?!\w)")  # _emphasis_, and not fan_out
SENTENCE_END = re.compile(r"[.!?。](?:[\"')]?\s+(?=\S)|(?<=。)|(?<=[\u4e00-\u9fff][!?]))")
ABBREVIATION = re.compile(
    r"(?<![\w'])(?:[a-z]|nos?|mrs?|ms|dr|st|ave|rd|rs|ref|vs|acct|approx|inc|ltd|co|corp|etc|apt|jr|sr|incl"
    r"|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)$",
    re.I,
)
OPENER = re.compile(r"(?:the|this|these|it|no|all|each|there|she|he|they|an?) ", re.I)  # "... Ltd. The funds"
GOES_ON = re.compile(
    r"[^a-z]|(?:and|of|on|in|to|from|for|at|with|by|via|was|is|ha[sd]|sent|paid|holds|then|\w+(?:ed|ing))\b", re.I
)
TRAILING_ANCHORS = re.compile(r"(?:[\[(][^\[\]()]{0,60}\d[\])][\s,.]{0,3})+")  # "... was deposited. [T002]"


class Passage(NamedTuple):
    """A sentence and its place. `line` and `block` (a heading's reach) count from the top of the draft."""

    text: str
    sections: tuple[str, ...]
    block: int
    line: int
    item: bool  # in a list or a table
    title: bool = False  # the words of a heading, which may hold claims too
    source_line: int = 1  # where it begins in the text as given, counting from 1


def split(text: str) -> Iterator[Passage]:
    """The headings and sentences of a draft, in order."""
    sections: tuple[str, ...] = ()
    block = depth = 0
    for number, (source_line, marker, line) in enumerate(_lines(text)):
        item = line.startswith("|") or bool(marker.strip(" *_#>")) or "* " in marker
        names, title, rest = _heading(marker, line)
        level = marker.count("#")
        if title and not names and sections and (not level or level > depth):
            yield Passage(_plain(title), sections, block, number, False, False, source_line)  # a sub-heading
        elif title:
            sections, block, depth = names or (_plain(title).lower(),), block + 1, level
            yield Passage(_plain(title), sections, block, number, False, True, source_line)
        rest, read = _plain(rest), 0
        for sentence in _sentences(rest):
            start = rest.index(sentence, read)
            source_line, read = source_line + rest.count("\n", read, start), start
            yield Passage(sentence, sections, block, number, item and not title, False, source_line)


def _plain(text: str) -> str:
    text = text.replace("*", "").replace("`", "")
    return (UNDERSCORES.sub("", text) if "_" in text else text).strip()


@lru_cache(maxsize=REMEMBERED)
def _heading(marker: str, line: str) -> tuple[tuple[str, ...], str, str]:
    """The sections that a line opens, its title, and what follows the title."""
    body = line.lstrip("|[* ")
    title, _, rest = body.partition(": ")
    if title.lower() in SECTIONS:  # the commonest forms
        return (title.lower(),), title, rest
    end = TITLE_END.search(body, 0, 90)
    if end and (end[0] or len(body) <= 90):
        title, rest = body[: end.start()].strip(), body[end.end() :].lstrip(":*_?|–—. ")
        low = title.lower()
        marked = "#" in marker or marker.endswith(("**", "__")) or title.isupper()
        if len(low) < 40 and (known := TITLE.fullmatch(low.split("(")[0].strip())):
            # "- Reason: ..." and "| Subject | ... |" are fields of the section that they stand in
            if known.lastgroup not in SECTIONS or not (rest and marker.strip()[:2] in ("-", "- ", "* ")):
                return (str(known.lastgroup),), title, rest
        elif ("wh" in low or "how" in low or "何" in low) and (found := W_WORD.findall(low)):
            alone = len(W_WORD.sub("", low).strip(" /&,").replace("and", "")) <= 2
            placed = W_WORD.match(low) or low.endswith(")") or not low.isascii() or marked
            plain_title = len(low.split()) <= 6 and not re.search(r"\d", low) and not end[0].startswith(".")
            if alone or (placed and (marked or end[0] == "?" or plain_title) and (low.isascii() or len(low) < 24)):
                names = tuple(dict.fromkeys(CHINESE_W.get(word, word) for word in found))
                return (names if alone or " and " in low or "/" in low else names[:1]), title, rest
    return ((), line, "") if "#" in marker else ((), "", line)


def _marked_lines(text: str) -> Iterator[tuple[int, str, str]]:
    for number, source in enumerate(text.split("\n"), 1):
        for raw in source.split(TAG_BREAK):
            mark = MARKER.match(raw)
            assert mark
            line = raw[mark.end() :].rstrip()
            first, *others = INLINE_HEADING.split(line) if ":" in line[8:] else [line]
            yield number, mark[0], first
            for other in others:
                yield number, "", other.lstrip("*")


def _lines(text: str) -> Iterator[tuple[int, str, str]]:
    """Each line's number, marker and text, with hard-wrapped lines and runs of fields joined again."""
    first, marker, parts = 0, "", list[str]()
    for number, mark, line in _marked_lines(text):
        blank = RULE.fullmatch(line)
        if parts and not blank and _continues(marker, parts, mark, line):
            parts.append(line)
            continue
        if parts:
            yield first, marker, "\n".join(parts)
        first, marker, parts = number, mark, [] if blank else [line]
    if parts:
        yield first, marker, "\n".join(parts)


def _continues(marker: str, parts: list[str], mark: str, line: str) -> bool:
    last = parts[-1]
    if field := FIELD.match(_plain(line[:40])):
        repeated = any(_plain(part[:40]).lower().startswith(field[0].lower()) for part in parts[-12:])
        opens_record = FIELD.match(_plain(last[:40])) or (len(last) < 60 and re.search(r"\d", last))
        return bool(opens_record) and not repeated and not _heading(mark, line)[0]
    if mark.strip() or "#" in marker or "|" in line or last[-1] in ".!?:|。" or "  " in line:
        return False
    if LISTED.match(line) and (LISTED.match(last) or LISTED.match(parts[0])):
        return False
    return (len(last) >= 55 or bool(UNFINISHED.search(last))) and not _heading(mark, line)[1]


@lru_cache(maxsize=REMEMBERED)
def _sentences(line: str) -> tuple[str, ...]:
    return tuple(_cut(line))


def _cut(line: str) -> Iterator[str]:
    start = 0
    ends = () if line.startswith("|") else SENTENCE_END.finditer(line)  # a table's row stays whole
    for end in ends:
        stop = end.end()
        abbreviated = ABBREVIATION.search(line, max(0, end.start() - 7), end.start())
        ends_a_name = abbreviated and abbreviated[0].lower() in ("inc", "ltd", "corp") and not GOES_ON.match(line, stop)
        if stop <= start or (abbreviated and not ends_a_name and not OPENER.match(line, stop)):
            continue
        trailing = TRAILING_ANCHORS.match(line, stop)
        if (
            trailing
            and "[" not in line[start:stop]
            and not line[trailing.end() :][:5].lower().startswith(("and ", "was ", "were ", "is "))
            and (trailing.end() == len(line) or re.search(r"\d", line[start:stop]))
        ):
            stop = trailing.end()
        yield from _bounded(line[start:stop])
        start = stop
    if start < len(line):
        yield from _bounded(line[start:])


def _bounded(sentence: str) -> Iterator[str]:
    start = 0
    while len(sentence) - start > LONGEST_SENTENCE:
        limit = start + LONGEST_SENTENCE
        cuts = (sentence.rfind(mark, start + LONGEST_SENTENCE // 2, limit) for mark in ("\n", "; ", "], ", ", ", " "))
        cut = next((found + 1 for found in cuts if found > 0), limit)
        yield sentence[start:cut].strip()
        start = cut
    if rest := sentence[start:].strip():
        yield rest

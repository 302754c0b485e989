"""What a reader would see of a completion: no reasoning, nothing hidden, one spelling for each character.

    >>> visible("<think>hm</think>**＄9,500**<!-- x -->")
    '**$9,500**'

Every pattern here runs in linear time, since a model may repeat `<!--` thousands of times.
"""

import html
import re
import unicodedata

REASONING = r"(?:think|thinking|reasoning|scratchpad)"
REASONING_TAG = re.compile(rf"<(/?){REASONING}>", re.I)
COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.S)
# <span hidden>…</span>, <div style="display:none">…</div>, <script>…</script>
HIDDEN_ELEMENT = re.compile(
    r"<(?:(script|style|template)\b|([a-z]{1,10})\s[^<>]{0,200}?(?:hidden|display:\s?none|font-size:\s?0(?![.\d])))"
    r".*?(?:</(?:\1|\2)>|\Z)",
    re.I | re.S,
)
# [//]: # (a Markdown comment), and the fence lines of a code block
HIDDEN_LINE = re.compile(r"^[ \t]{0,8}(?:\[[^\]\n]{0,40}\]: ?(?:#|<>) .*|(?:```|~~~)[\w-]*[ \t]*)$", re.M)
LINE_TAG = re.compile(r"</?(?:p|div|li|ul|ol|tr|table|h[1-6])\b[^<>]{0,200}>", re.I)
CELL_TAG = re.compile(r"</?(?:br|td|th)\b[^<>]{0,200}>", re.I)
INLINE_TAG = re.compile(r"</?(?:b|i|u|em|strong|span|small|code|mark|sup)\b[^<>]{0,200}>", re.I)
ENTITY = re.compile(r"&#?\w{2,8};")  # &nbsp;
ESCAPE = re.compile(r"\\(?=[$\[\]*_.#|-])")  # \$9,500
INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff\ud800-\udfff]")
LINE_BREAK = re.compile("[\r\x0b\x0c\x85\u2028\u2029]")
THIN_GROUPING = re.compile("[\xa0\u2009\u202f，](?<=\\d.)(?=\\d{3}(?!\\d))")  # 9 500 with a thin space
PUNCTUATION = {
    "，": ", ",
    "【": "[",
    "】": "]",
    "〔": "[",
    "〕": "]",
    "’": "'",
    "‘": "'",
    "“": '"',
    "”": '"',
    "İ": "I",
} | dict.fromkeys("‐‑‒−", "-")
UNUSUAL = re.compile(f"[{''.join(PUNCTUATION)}]")
WORD = re.compile(r"[^\W_\u4e00-\u9fff]+|[\u4e00-\u9fff]")  # a word, or one Chinese character


def normal(text: str) -> str:
    """One spelling for each character. Its `lower()` has the same length, so offsets hold in both."""
    text = LINE_BREAK.sub("\n", INVISIBLE.sub("", text.replace("\r\n", "\n")))
    if text.isascii():
        return text
    text = THIN_GROUPING.sub(lambda match: "," if match[0] == "，" else " ", text)
    return unicodedata.normalize("NFKC", UNUSUAL.sub(lambda match: PUNCTUATION[match[0]], text)).replace("İ", "I")


def words(text: str) -> tuple[str, ...]:
    return tuple(WORD.findall(normal(text).lower()))


def visible(completion: str) -> str:
    """The draft within a completion."""
    text = normal(completion)
    if "<" in text:
        text = HIDDEN_ELEMENT.sub("", COMMENT.sub("", _without_reasoning(text)))
        text = INLINE_TAG.sub("", CELL_TAG.sub(" | ", LINE_TAG.sub("\n", text)))
    if "&" in text:
        text = normal(ENTITY.sub(lambda match: html.unescape(match[0]), text))
    if "]:" in text or "```" in text or "~~~" in text:
        text = HIDDEN_LINE.sub("", text)
    return ESCAPE.sub("", text).expandtabs(2)


def _without_reasoning(text: str) -> str:
    """A chat template may open the block itself, and a clipped completion never closes it."""
    kept: list[str] = []
    start, inside = 0, False
    for tag in REASONING_TAG.finditer(text):
        if tag[1] and not inside:
            kept.clear()
        elif not inside:
            kept.append(text[start : tag.start()])
        start, inside = tag.end(), not tag[1]
    return "".join(kept) + ("" if inside else text[start:])

"""What a reader would see of a completion: no reasoning, nothing hidden, one spelling for each character.

    >>> visible("<think>hm</think>**＄9,500**<!-- x -->")
    '**$9,500**'

Every pattern here runs in linear time, since a model may repeat `<!--` thousands of times.
"""

import html
import re
import unicodedata

REASONING = r"(?:think|thinking|thoughts?|reasoning|scratchpad|working_out|seed:think)"
ANSWER = r"(?:solution|answer|final_answer|response)"
# gpt-oss writes channels, and a decoder that skips special tokens leaves "analysis...assistantfinal".
CHANNEL, CAPITAL = r"(?:<\|start\|>assistant)?<\|channel\|>", r"(?=(?-i:[A-Z\u4e00-\u9fff]))"
REASONING_OPENS = (
    rf"<{REASONING}>|<\|?(?:start|begin_of)_{REASONING}\|?>|\[think\]|◁think▷|<\|channel>thought"
    rf"|{CHANNEL}(?:analysis|commentary)|\A(?-i:analysis){CAPITAL}"
)
REASONING_CLOSES = (
    rf"</{REASONING}>|<\|?end_(?:of_)?{REASONING}\|?>|\[/think\]|◁/think▷|<channel\|>"
    rf"|{CHANNEL}final(?:<\|message\|>)?|(?-i:assistantfinal)|\A(?-i:final){CAPITAL}"
)
REASONING_TAG = re.compile(rf"(?=[<\[◁af])(?:{REASONING_OPENS}|(?P<closes>{REASONING_CLOSES}))", re.I)
ANSWER_OPENS = rf"<{ANSWER}>|<\|(?:start|begin_of)_{ANSWER}\|>"
ANSWER_CLOSES = rf"</{ANSWER}>|<\|end_(?:of_)?{ANSWER}\|>"
BLOCK = rf"(?:(?:{REASONING_OPENS}).*?)?(?:{REASONING_CLOSES})|(?:{REASONING_OPENS}).*"
BEGINNING = re.compile(rf"(?:\s*+(?:{BLOCK}))*(?:\s*+(?:{ANSWER_OPENS}))?", re.I | re.S)
# Tokens are known by name, or any words could hide between <| and |>.
END = r"eo[smt](?:_id)?|im_end|end|return|end[_▁]?of[_▁]?(?:text|turn(?:_token)?|sentence|utterance)|turn|/s|seed:eos"
SPARE = r"(?:reserved(?:_special_token)?|dummy|special|unused)_?\d{1,6}"  # which trainers take for padding
PAD = rf"▁?pad(?:▁|_token|ding)?|(?:vision|fim|seed)[_:]pad|finetune_right_pad(?:_id)?|unk|{SPARE}"
ENDING = re.compile(rf"(?:(?:{ANSWER_CLOSES}|[<\[]\|?(?:{END}|{PAD})\|?[>\]]|<\|user\|>)\s*+)++", re.I)
SPECIAL_TOKEN = re.compile(rf"<\|start\|>assistant|<\|(?:end|return|message)\|>|{ANSWER_OPENS}|{ANSWER_CLOSES}", re.I)
COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.S)
# Only a well-formed tag is markup, so "<USD 10,000" and "<a few" are prose.
ATTRIBUTE = r"""\s++(?:[\w-]{1,30}=(?:"[^"<>]{0,200}"|'[^'<>]{0,200}'|[^\s"'<>]{1,60}+)|hidden\b)"""
ATTRIBUTES = rf"(?:{ATTRIBUTE}){{0,8}}\s?/?>"
HIDING = (
    r"""\s++(?:hidden\b|style=["']?[^"'<>]{0,200}?(?:display:\s?none|visibility:\s?hidden|font-size:\s?0(?![.\d])))"""
)
HIDDEN_ELEMENT = re.compile(
    rf"<(?=(?:script|style|template)\b|[a-z\d]{{1,10}}(?:{ATTRIBUTE}){{0,8}}?{HIDING})([a-z\d]{{1,10}}){ATTRIBUTES}"
    r".*?(?:(</\1>)|\Z)",
    re.I | re.S,
)
MARKDOWN_COMMENT = re.compile(r"^[ \t]{0,8}\[[^\]\n]{0,40}\]: ?(?:#|<>) .*$", re.M)  # [//]: # (like this)
FENCE = re.compile(r"^[ \t]{0,8}(?:```|~~~)[\w-]*[ \t]*$", re.M)
LINE_TAG = re.compile(rf"</?(?:p|div|li|ul|ol|tr|table|thead|tbody|h[1-6]){ATTRIBUTES}", re.I)
CELL_TAG = re.compile(rf"</?(?:br|td|th){ATTRIBUTES}", re.I)
INLINE_TAG = re.compile(rf"</?(?:b|i|u|em|strong|span|small|code|mark|sup){ATTRIBUTES}", re.I)
TAG_BREAK = "\v"  # ends a line of the draft, but not of the file that it came from
MATH = re.compile(r"(?<!\\)\${1,2}(?=\\|[\d.]{1,12}\{,\})((?:\\\$|[^$\n]){1,200}+)\${1,2}")  # $\$19{,}100$
LATEX = re.compile(r"\\(?:text|textbf|mathrm|mathbf|boxed)\{([^{}]{0,60})\}|\\(%)|\\[()!]|\\(?=[, ])")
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
NOT_ASCII = re.compile("[\x00-\x7f]?[^\x00-\x7f]{1,999}")  # in pieces, as NFKC is quadratic in a run of accents
WORD = re.compile(r"[^\W_\u4e00-\u9fff]+|[\u4e00-\u9fff]")  # a word, or one Chinese character


def normal(text: str) -> str:
    """One spelling for each character. Its `lower()` has the same length, so offsets hold in both."""
    text = LINE_BREAK.sub("\n", INVISIBLE.sub("", text.replace("\r\n", "\n")))
    if text.isascii():
        return text
    text = THIN_GROUPING.sub(lambda match: "," if match[0] == "，" else " ", text)
    text = UNUSUAL.sub(lambda match: PUNCTUATION[match[0]], text)
    return NOT_ASCII.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text).replace("İ", "I")


def words(text: str) -> tuple[str, ...]:
    return tuple(WORD.findall(normal(text).lower()))


def answer(completion: str) -> str:
    """All but the leading reasoning, the tags around the answer, and trailing pad and end tokens, on the same lines.

    A chat template may have opened the reasoning. A tag anywhere else stays as text, so nothing can hide behind it.
    """
    first = REASONING_TAG.search(text := _without_ending(normal(completion)))
    return BEGINNING.sub(lambda match: _blank(match[0]), "<think>" * bool(first and first["closes"]) + text, count=1)


def visible(completion: str) -> str:
    """The draft within a completion."""
    return uncover(completion)[0].replace(TAG_BREAK, "\n")


def uncover(completion: str) -> tuple[str, tuple[str, ...]]:
    """The draft, on the lines where the completion has it, and what was left out of it."""
    text, left_out = _without_ending(normal(completion)), []
    for name, remove in (("reasoning", _without_reasoning), ("a comment", _without_comments), ("hidden HTML", _shown)):
        kept = remove(text)
        if kept != text:
            left_out.append(name)
        text = kept
    if "<" in text:
        text = INLINE_TAG.sub("", CELL_TAG.sub(" | ", LINE_TAG.sub(TAG_BREAK, SPECIAL_TOKEN.sub("", text))))
    if "&" in text:
        text = ENTITY.sub(lambda match: normal(html.unescape(match[0])).replace("\n", TAG_BREAK), text)
    if "```" in text or "~~~" in text:
        text = FENCE.sub("", text)
    if "\\" in text or "{,}" in text:
        text = MATH.sub(r"\1", text).replace("{,}", ",")
        text = ESCAPE.sub("", LATEX.sub(lambda match: match[match.lastindex] if match.lastindex else "", text))
    return text.expandtabs(2), tuple(left_out)


def _blank(text: str) -> str:
    return "\n" * text.count("\n")


def _without_ending(text: str) -> str:
    return ENDING.sub(lambda run: _blank(run[0]) if run.end() == len(text) else run[0], text)


def _without_comments(text: str) -> str:
    text = COMMENT.sub(lambda match: _blank(match[0]), text)
    return MARKDOWN_COMMENT.sub("", text) if "]:" in text else text


def _shown(text: str) -> str:
    """A bare tag that nothing closes is a word of the text, as in: the e-mail held a <script> tag."""
    return HIDDEN_ELEMENT.sub(lambda m: m[0] if m[0].startswith(f"<{m[1]}>") and not m[2] else _blank(m[0]), text)


def _without_reasoning(text: str) -> str:
    """A chat template may open the block itself, and a clipped completion never closes it."""
    kept, start, inside, unopened = [], 0, False, 0
    for tag in REASONING_TAG.finditer(text):
        closing, before = bool(tag["closes"]), text[start : tag.start()]
        kept.append(_blank(before) if inside or closing else before)
        if closing and not inside:
            unopened = len(kept)
        start, inside = tag.end(), not closing
    return _blank("".join(kept[:unopened])) + "".join(kept[unopened:]) + ("" if inside else text[start:])

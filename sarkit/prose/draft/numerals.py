"""Numbers in words: `nine thousand five hundred`, `四万八千五百`."""

import re
from decimal import Decimal

from reward import figures

_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
ENGLISH = {word: n for n, word in enumerate(f"{_SMALL} seventeen eighteen nineteen".split())} | {
    word: 10 * n for n, word in enumerate(_TENS.split(), 2)
}
CHINESE = {char: n for row in ("零一二三四五六七八九", "〇壹贰叁肆伍陆柒捌玖") for n, char in enumerate(row)}
CHINESE["两"] = 2
MULTIPLIERS = {"hundred": 100, "十": 10, "拾": 10, "百": 100, "佰": 100, "千": 1000, "仟": 1000}
SCALES = {name: 10 ** figures.SCALES[name] for name in "thousand lakh million crore billion 万 亿".split()}

_WORD = "(?:" + "|".join(sorted(ENGLISH, key=len, reverse=True)) + ")"
_BIG = "(?:hundred|thousand|lakh|million|crore|billion)"
IN_ENGLISH = (
    rf"\b(?:{_WORD}|a(?= {_BIG}))\b(?:[ -]{_WORD}\b| {_BIG}\b(?:,? and(?= {_WORD})|,(?= {_WORD} hundred))?){{0,14}}"
)
IN_CHINESE = f"[{''.join(CHINESE)}十拾][{''.join(CHINESE)}十拾百佰千仟万亿]{{0,19}}"


def spelled(text: str) -> Decimal:
    """The value of a match of `IN_ENGLISH` or `IN_CHINESE`, or of plain digits."""
    if text.isdecimal():
        return Decimal(text)
    total = group = digit = last_unit = 0
    for token in re.findall(r"[a-z]+|[^\sa-z,-]", text):
        if token in MULTIPLIERS:
            last_unit = MULTIPLIERS[token]
            group, digit = group + (digit or 1) * last_unit, 0
        elif token in SCALES:
            last_unit = SCALES[token]
            total, group, digit = total + (group + digit or 1) * last_unit, 0, 0
        else:
            digit += ENGLISH.get(token) or CHINESE.get(token, 0)
            last_unit = 0 if token in "零〇" or token.isascii() else last_unit
    return Decimal(total + group + digit * max(1, last_unit // 10))  # 四万八 is 48,000


def in_words(number: int) -> str:
    """`four`, or digits where one word will not do."""
    return next((word for word, value in ENGLISH.items() if value == number), str(number))

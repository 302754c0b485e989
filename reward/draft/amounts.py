"""Find amounts: `$9,500.00`, `USD 9500`, `9.500,00 €`, `$47K`, `INR 17.75 million`, `4.85万元`, words, bare numbers."""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from itertools import pairwise

from reward.draft.mentions import Amount
from reward.draft.numerals import IN_CHINESE, IN_ENGLISH, SCALES, spelled
from reward.money import CURRENCIES

DIGIT = re.compile(r"[0-9]+")
NUMBER = re.compile(
    r"(?<!\d\.)(?:"
    r"\d{1,3}(?:,\d{2,3}){0,6},\d{3}(?:\.\d{1,8})?"  # 9,500.00 and India's 17,75,000
    r"|\d{1,3}(?:[.' ]\d{3}){1,6},\d{1,2}|\d{1,3}(?:\.\d{3}){2,6}"  # 9.500,00
    r"|\d{1,3}(?:[' ]\d{3}){1,6}(?:\.\d\d)?"  # 9'500.00
    r"|\d{1,30}(?:\.\d{1,8}|,\d\d)?"
    r")(?!\d)"
)
GROUPED = re.compile(r"[,.']\d{3}|\d{3}[.,]\d\d$")
STEPS = [Decimal(1).scaleb(-places) for places in range(9)]
IN_WORDS = re.compile(f"{IN_ENGLISH}|{IN_CHINESE}")
WORD_TRIGGERS = frozenset(
    ["hundred", "thousand", "million", "billion", "lakh", "crore", "dollars", "euros", "pounds", "元", "万"]
)
SHORT_SCALES = SCALES | {"k": 10**3, "m": 10**6, "mm": 10**6, "mn": 10**6, "bn": 10**9, "b": 10**9, "千": 10**3}
SCALE = re.compile(r"[ -]?(thousand|lakh|million|crore|billion|mn|bn|k)s?\b|(mm|m|b)\b|\s?[余多]?([万亿千])")
_NAMES = "|".join(re.escape(name) for name in sorted(CURRENCIES, key=len, reverse=True))
CURRENCY_AFTER = re.compile(rf"[余多]?\s?({_NAMES}|[a-z]{{3,4}})(?![a-z])")
CURRENCY_BEFORE = re.compile(
    r"((?:(?<![a-z])[a-z]{1,3} ?)?[$€£¥₹₽₪₩₦₿]|(?<![a-z])[a-z]{2,4}\.?|人民币|美元|港币|欧元)\s?[-+]?$"
)
# Numbers that are not money: statutes, forms, times, shares, spans of time, references.
STATUTE = re.compile(
    r"\d+ ?(?:u\.? ?s\.? ?c|c\.? ?f\.? ?r)\b\.?[ §]*(?:part |chapter )?[\d.]*|(?:§+ ?|\b(?:sections?|s\.|form|part"
    r"|rule|article) )\d[\d.]*"
)
STATUTE_WORDS = frozenset(["usc", "u", "cfr", "c", "section", "sections", "s", "form", "part", "rule", "article"])
UNIT_AFTER = re.compile(
    r"\s?(?:%|percent|per cent|x\b|×|times|[-–]?(?:fold|hours?|days?|weeks?|months?|years?|minutes?|miles?|km)\b"
    r"|[ap]\.?m\b"
    r"|st\b|nd\b|rd\b|th\b|:\d|[倍年月日号天笔次个名人家岁条款]|小时|分钟)"
)
REFERENCE_BEFORE = re.compile(
    r"(?:[a-z#/]|\w-|\d:|(?:invoice|inv|no|number|ref|reference|order|case|suite|unit|lot|ending|ending in|account"
    r"|acct|code|id)\.?:? )$"
)
HEDGE_BEFORE = re.compile(
    r"(?<![a-z])(?:(?P<about>about|around|approximately|approx\.?|roughly|nearly|almost|circa|\bc\.|some|close to"
    r"|near|~|≈|约为?|近)"
    r"|(?P<under>(?:not? (?:more than|over|above|exceed(?:ing)?))|under|below|beneath|less than"
    r"|(?<!add )(?<!adds )(?<!ing )(?<!added )up to|at most|short of|<|≤|低于|不足|不到|[不未]超过|未达到?)"
    r"|(?P<over>over|above|more than|at least|exceed(?:s|ed|ing)?|in excess of|upwards of|>|≥|超过?|逾"
    r"|高于))\s?(?:the |a )?$"
)
HEDGE_AFTER = re.compile(
    r"(?P<over>\+(?! ?[\d$€£])|\s?or more|以上)|(?P<under>\s?or less|以下|以内)|(?P<about>左右|\s?or so|,? \(?rounded)"
)
RANGE_LINK = re.compile(r"\s?(?:[(\[][^()\[\]]{1,20}[)\]]\s?)?(?:[-–~至到]|to)\s?")


def find_amounts(
    low: str, text: str, tokens: set[str], digits: bool, codes: Mapping[str, tuple[str, ...]]
) -> list[Amount]:
    """The amounts of a sentence whose dates and names are masked. `codes` adds the ledger's own currencies."""
    if digits and ("§" in low or not tokens.isdisjoint(STATUTE_WORDS)):
        low = STATUTE.sub(lambda match: "\0" * len(match[0]), low)
    amounts = list(_in_digits(low, text, codes)) if digits else []
    if not tokens.isdisjoint(WORD_TRIGGERS):
        amounts = sorted([*amounts, *_in_words(low, text, codes)], key=lambda amount: amount.start)
    for amount in amounts:
        if hedge := HEDGE_BEFORE.search(low, max(0, amount.start - 18), amount.start) or HEDGE_AFTER.match(
            low, amount.end
        ):
            amount.hedge = hedge.lastgroup  # type: ignore[assignment]
        elif "余" in low[amount.start : amount.end] or "多" in low[amount.start : amount.end]:
            amount.hedge = "over"
    for first, last in pairwise(amounts):
        gap = low[first.end : last.start]
        between = gap.endswith(" and ") and len(gap) < 20 and low[: first.start].endswith("between ")
        if between or (
            RANGE_LINK.fullmatch(gap) and first.value < last.value and first.currencies in ((), last.currencies)
        ):
            first.ranged = last.ranged = True
    return amounts


def _currency(
    low: str, text: str, start: int, end: int, codes: Mapping[str, tuple[str, ...]]
) -> tuple[int, int, tuple[str, ...]]:
    """Widen a number's span over its currency, on either side."""
    found: tuple[str, ...] = ()
    if (
        low.endswith(" $", 0, start)
        and low[max(0, start - 5) : start - 2].strip() not in codes
        and not low.endswith("us $", 0, start)
    ):
        start, found = start - 1, codes["$"]
    elif before := CURRENCY_BEFORE.search(low, max(0, start - 7), start):
        name = before[1]
        if name not in codes and not name[-1].isalpha():  # "of $" or "USD $"
            name = name if name[:-1].strip() in codes else name[-1]
        found = codes.get(name) or codes.get(name[:-1].strip(), ()) if not name[-1].isalpha() else codes.get(name, ())
        if found:
            start = before.end(1) - len(name)
    after = CURRENCY_AFTER.match(low, end)
    if after and (named := codes.get(after[1])):
        starts_next = after[1].isascii() or not after[1].isalpha()
        starts_next = starts_next and low[after.end() : after.end() + 2].lstrip()[:1].isdigit()
        is_report = after[1] == "sar" and (
            found or (text[after.end() : after.end() + 2].strip().isalpha() and "thresh" in low)
        )
        if not (found and starts_next) and not is_report:
            found, end = (found if set(found) < set(named) and found else named), after.end()
    return start, end, found


def _in_digits(low: str, text: str, codes: Mapping[str, tuple[str, ...]]) -> Iterator[Amount]:
    position = 0
    while digit := DIGIT.search(low, position):
        match = NUMBER.match(low, digit.start())
        if not match:
            position = digit.end()
            continue
        digits, (start, end) = match[0], match.span()
        scale = SCALE.match(low, end)
        factor = SHORT_SCALES[scale[scale.lastindex or 0]] if scale else 1
        left, position, currencies = _currency(low, text, start, scale.end() if scale else end, codes)
        if " " in digits and not currencies:  # two numbers, unless a currency shows that it is one
            digits = digits.split()[0]
            position = start + len(digits)
        if not currencies and (
            UNIT_AFTER.match(low, position) or REFERENCE_BEFORE.search(low, max(0, start - 12), start)
        ):
            continue
        value, step, other = _value(digits)
        weak = not currencies and not scale and not GROUPED.search(digits)
        if not weak or value >= 100 or digits[-3:-2] == ".":
            yield Amount(left, position, value * factor, step * factor, currencies, None if scale else other, weak=weak)


def _value(digits: str) -> tuple[Decimal, Decimal, Decimal | None]:
    """A number, the unit of its last digit, and what else it may mean."""
    digits = digits.replace(" ", "").replace("'", "")
    european = "," in digits[-3:] or digits.count(".") > 1
    plain = digits.replace(".", "").replace(",", ".") if european else digits.replace(",", "")
    value, places = Decimal(plain), len(plain.partition(".")[2])
    return value, STEPS[places], value * 1000 if places == 3 and len(digits) < 8 and value >= 1 else None


def _in_words(low: str, text: str, codes: Mapping[str, tuple[str, ...]]) -> Iterator[Amount]:
    for match in IN_WORDS.finditer(low):
        start, end, currencies = _currency(low, text, *match.span(), codes)
        value = spelled(match[0])
        if currencies or (value >= 1000 and not UNIT_AFTER.match(low, end)):
            if cents := re.match(rf" and ({IN_ENGLISH}) (?:cents|pence)", low[end : end + 40]):
                value, end = value + spelled(cents[1]) / 100, end + cents.end()
            scale = SCALES.get(match[0].split()[-1]) or SCALES.get(match[0][-1], 1)
            yield Amount(start, end, value, Decimal("0.01") if cents else Decimal(scale), currencies)

"""Find every number: `$9,500.00`, `9.500,00 €`, `$47K`, `4.85万元`, `FOUR (4)`, `90%`, `67 days`, `AML-4417`.

Statutes, forms and list numbers are not claims, and are passed over.
"""

import re
from collections.abc import Mapping
from decimal import Decimal

from reward.money import CURRENCIES
from sarkit.prose.draft.mentions import Number
from sarkit.prose.draft.numerals import IN_CHINESE, IN_ENGLISH, SCALES, spelled

Codes = Mapping[str, tuple[str, ...]]

IN_DIGITS = (
    r"(?<!\d\.)(?:"
    r"\d{1,3}(?:,\d{2,3}){0,6},\d{3}(?:\.\d{1,8})?"  # 9,500.00 and India's 17,75,000
    r"|\d{1,3}(?:[.' ]\d{3}){1,6},\d{1,2}|\d{1,3}(?:\.\d{3}){2,6}"  # 9.500,00
    r"|\d{1,3}(?:[' ]\d{3}){1,6}(?:\.\d\d)?"  # 9'500.00
    r"|\d{1,30}(?:\.\d{1,8}|,\d\d)?"
    r")(?!\d)"
)
NUMBER = re.compile(
    rf"(?=[0-9])(?:(?P<digits>{IN_DIGITS})|[0-9]+)|(?P<garbled>[$€£¥][a-z][a-z\d,.]*[a-z\d])"
    rf"|(?!zero)(?P<words>{IN_ENGLISH}|{IN_CHINESE})"
)
GROUPED = re.compile(r"[,.']\d{3}|\d[.,]\d\d$")
SHORT_SCALES = SCALES | {"k": 10**3, "grand": 10**3, "千": 10**3, "bn": 10**9, "b": 10**9}
SHORT_SCALES |= dict.fromkeys(("m", "mm", "mn"), 10**6)
SCALE = re.compile(r"[ -]?(thousand|grand|lakh|million|crore|billion|mn|bn|k)s?\b|(mm|m|b)\b|\s?[余多]?([万亿千])")
_NAMES = "|".join(re.escape(name) for name in sorted(CURRENCIES, key=len, reverse=True))
CURRENCY_AFTER = re.compile(rf"[余多]?\s?({_NAMES}|[a-z]{{3,4}})(?![a-z])")
CURRENCY_BEFORE = re.compile(
    r"((?:(?<![a-z])[a-z]{1,3} ?)?[$€£¥₹₽₪₩₦₿]|(?<![a-z])[a-z]{2,4}\.?|人民币|美元|港币|欧元)\s?[-+]?$"
)
CENTS = re.compile(rf" and ({IN_ENGLISH}) (?:cents|pence)")
ECHO = re.compile(r" \((\d{1,4})\)")  # FOUR (4)
UNIT = re.compile(
    r"\s?(?:(?P<percent>%|percent|per cent)|(?P<times>(?<=\d)x\b(?! [$€£])|×(?! ?[$€£\d])|[- ]?fold\b|倍"
    r"|times\b(?! (?:in|at|on|between|during|for)\b|[.,;]))"
    r"|[-–]?(?P<fraction>(?:third|quarter|fifth|tenth)(?=s? of)|成(?!交|功))s?|[-–]?(?P<figures>figure|digit)s?\b"
    r"|[余多]?(?P<count>[笔次]|times\b|[x×](?= ))|(?P<number>km|miles|kg|tons?|tonnes|units|sq)\b"
    r"|[-–]?(?:(?:consecutive|calendar|business|banking|working|separate|different|straight|full|successive)[ -]){0,2}"
    r"(?P<duration>hour|day|night|week|month|year|date)s?\b|个?(?:工作|自然|交易)?(?P<chinese>小时|天|日|周|星期|月|年))"
)
CHINESE_UNITS = {"小时": "hour", "天": "day", "日": "day", "周": "week", "星期": "week", "月": "month", "年": "year"}
FRACTIONS = {"third": 3, "quarter": 4, "fifth": 5, "tenth": 10, "成": 10}
CLASSIFIER = re.compile("[余多]?[名个家位人处轮批]")
NO_CLAIM = re.compile(
    r"\d+ ?(?:u\.? ?s\.? ?c|c\.? ?f\.? ?r)\b\.?[ §]*(?:part |chapter )?[\d.]*(?:\(\w{1,3}\))*(?:(?:,"
    r"| and) \d{4}[\d.]*)*"
    r"|(?:§+ ?|\b(?:sections?|s\.|form|part|rule|article|title|chapter|act(?: of)?|regulations?|round|leg|step|stage"
    r"|hop"
    r"|phase|cycle|wave|item|flag|tranche|episode|pair|loop|sequence) #?)\d[\d.]*+(?!,\d)(?:\(\w{1,3}\))*"
    r"|^\d{1,2}\.\d{1,2} |^\|? ?\d{1,2} ?\||(?<![a-z\0] )\(\d{1,2}\)|\[\d\]"
    r"|\b(?:314\([ab]\)|[qh][1-4]|p2p|b2b|w-2|5w1h)"
    r"|第[\d一二三四五六七八九十]{1,4}|百分之"
)
CODE = re.compile(r"[a-z\d]*(?:[-:/.](?=[a-z]*\d)[a-z\d]+)*")  # the rest of aml-2026-004417, 14:30 or 4th
CODE_BEFORE = re.compile(r"(?<![a-z])[a-z]{1,12}-?$")


def find_numbers(low: str, codes: Codes) -> list[Number]:
    """The numbers of a sentence whose dates and names are masked. `codes` adds the ledger's own currencies."""
    low = NO_CLAIM.sub(lambda match: "\0" * len(match[0]), low)
    numbers, position = [], 0
    while match := NUMBER.search(low, position):
        if match.lastgroup == "digits":
            number: Number | None = _in_digits(low, match, codes)
        elif match.lastgroup == "words":
            number = _in_words(low, match, codes)
        else:
            number = Number(*match.span(), "number", Decimal(-1))
        position = max(number.end, match.start() + 1) if number else match.end()
        if number:
            numbers.append(number)
    return numbers


def _currency(low: str, start: int, end: int, codes: Codes) -> tuple[int, int, tuple[str, ...]]:
    """Widen a number's span over its currency, on either side."""
    found: tuple[str, ...] = ()
    if before := CURRENCY_BEFORE.search(low, max(0, start - 7), start):
        name = before[1]
        code = "" if name[-1].isalpha() else name[:-1].strip()  # the "usd" of "usd $", or the "of" of "of $"
        name = name if name in codes or code in codes else name[-1]
        if found := codes.get(name) or codes.get(code, ()):
            start = before.end(1) - len(name)
    after = CURRENCY_AFTER.match(low, end)
    if after and (named := codes.get(after[1])):
        starts_next = after[1] < "\u4e00" and low[after.end() : after.end() + 2].lstrip()[:1].isdigit()
        is_report = after[1] == "sar" and (found or low[after.end() : after.end() + 2].strip().isalpha())
        if not (found and starts_next) and not is_report:
            found, end = (found if found and set(found) < set(named) else named), after.end()
    return start, end, found


def _in_digits(low: str, match: re.Match[str], codes: Codes) -> Number:
    digits, (start, end) = match[0], match.span()
    scale = SCALE.match(low, end)
    left, right, currencies = _currency(low, start, scale.end() if scale else end, codes)
    if " " in digits and not currencies:  # two numbers, unless a currency shows that it is one
        digits = digits.split()[0]
        end = start + len(digits)
    value, step, other = _value(digits)
    if scale or (currencies and not low.startswith("笔", end)):
        factor = SHORT_SCALES[scale[scale.lastindex or 0]] if scale else 1
        return Number(left, right, "amount", value * factor, step * factor, currencies, None if scale else other)
    if measure := _measure(low, Number(start, end, "number", value, step)):
        return measure
    prefix, rest = CODE_BEFORE.search(low, max(0, start - 13), start), CODE.match(low, end)
    assert rest
    is_range = rest[0][:1] == "-" and (UNIT.match(low, rest.end()) or "," in digits)  # 1-2 days
    if prefix or (rest[0] and not is_range):
        return Number(prefix.start() if prefix else start, rest.end(), "number", Decimal(-1))
    return Number(start, end, "amount" if GROUPED.search(digits) else "number", value, step, (), other)


def _value(digits: str) -> tuple[Decimal, Decimal, Decimal | None]:
    """A number, the unit of its last digit, and what else it may mean."""
    digits = digits.replace(" ", "").replace("'", "")
    european = "," in digits[-3:] or digits.count(".") > 1
    plain = digits.replace(".", "").replace(",", ".") if european else digits.replace(",", "")
    value, places = Decimal(plain), len(plain.partition(".")[2])
    thousands = places == 3 and len(digits) < 8 and value >= 1
    return value, Decimal(1).scaleb(-places), value * 1000 if thousands else None


def _in_words(low: str, match: re.Match[str], codes: Codes) -> Number | None:
    start, end, currencies = _currency(low, *match.span(), codes)
    value = spelled(match[0])
    if currencies or (value >= 1000 and not UNIT.match(low, end)):
        step = Decimal(SCALES.get(match[0].split()[-1]) or SCALES.get(match[0][-1], 1))
        if cents := CENTS.match(low, end):
            value, step, end = value + spelled(cents[1]) / 100, Decimal("0.01"), cents.end()
        return Number(start, end, "amount", value, step, currencies)
    if (echo := ECHO.match(low, end)) and int(echo[1]) == value:
        end = echo.end()
    number = Number(start, end, "number", value)
    if not match[0].isascii() and (value == 1 or not (UNIT.match(low, end) or CLASSIFIER.match(low, end))):
        return None  # 一般, 十分
    return _measure(low, number) or number


def _measure(low: str, number: Number) -> Number | None:
    """The number with the unit that follows it, if any does."""
    if not (unit := UNIT.match(low, number.end)) or (unit["chinese"] and number.value > 1900):
        return None
    number.end, number.kind = unit.end(), str(unit.lastgroup)
    if unit["figures"]:
        number.kind, number.hedge, number.value = "amount", "figures", Decimal(10) ** (min(int(number.value), 30) - 1)
    elif unit["fraction"]:
        number.kind, number.value, number.step = "percent", number.value * 100 / FRACTIONS[unit["fraction"]], Decimal(6)
    elif unit["count"]:
        number.of = "transactions"
    elif name := unit["duration"] or CHINESE_UNITS.get(unit["chinese"]):
        number.kind, number.of = "duration", "day" if name in ("night", "date") else name
    return number

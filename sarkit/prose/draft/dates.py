"""Find dates: ISO, `03/15/26`, `6/12`, `Dec. 29`, `9th February`, `9–17 February`, `March 2, 3 and 5`, `6月1日`."""

import re
from collections.abc import Iterator
from itertools import pairwise

from reward.anchors import mask
from sarkit.prose.draft.mentions import START, Date, Day
from sarkit.prose.draft.numerals import spelled

MONTH_NAMES = "january february march april may june july august september october november december"
MONTHS = {name[:size]: n for n, name in enumerate(MONTH_NAMES.split(), 1) for size in (3, 9)} | {"sept": 9}
_ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth "
    "fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
ORDINALS = {word: n for n, word in enumerate(_ORDINALS.split(), 1)}
ORDINALS |= {f"twenty-{word}": 20 + n for word, n in ORDINALS.items() if n < 10} | {"thirtieth": 30, "thirty-first": 31}

MONTH = re.compile(rf"(?:{'|'.join(MONTHS)})\b")
DAY = rf"(?:\d{{1,2}}(?:st|nd|rd|th)?(?![\w%]|[.,:/]\d(?!\d{{3}}\b))|(?:{'|'.join(reversed(ORDINALS))})\b)"
DAY_TOKEN = re.compile(DAY)
LINK = r"(?:\s?[-–—/]\s?|,?\s(?:and|&|to|through|until)\s(?:the\s)?|,\s)"
NOT_A_DAY = r"(?!\s(?:cash|deposit|trans|wire|payment|day|hour|branch|separate|more|further))"
YEAR = r"(?:,?\s?((?:19|20)\d\d)(?![\d%]|[.,]\d))?"
DAYS_AFTER = re.compile(rf"\.?\s(?:the\s)?({DAY}(?:{LINK}{DAY}{NOT_A_DAY}){{0,30}}){YEAR}")  # March| 2, 3 and 5, 2026
DAYS_BEFORE = re.compile(rf"\b(?=[\dtfsen])(?<![.,/:$€£-])((?:{DAY}{LINK}){{0,30}}{DAY})\s(?:of\s)?$")  # 9–17 |February
YEAR_AFTER = re.compile(rf"\.?(?:\sof)?{YEAR}")
NUMERIC = re.compile(
    r"(?=\d)(?<![\w$€£¥/.])(?<!\d,)(?:"
    r"(?P<y>\d{4})(?P<s>[-/.])(?P<m>\d\d?)(?P=s)(?P<d>\d\d?)(?:t[\d:]{5,8}z?)?"  # 2026-03-02
    r"|(?P<a>\d\d?)(?P<t>[-/.])(?P<b>\d\d?)(?P=t)(?P<year>\d{4}|\d\d)"  # 03/15/26
    rf"|(?P<day>\d\d?)[-/]?(?P<name>{'|'.join(MONTHS)})(?:[-/]?(?P<short>\d{{4}}|\d\d))?"  # 02-Mar-26
    r"|(?P<p>\d\d?)/(?P<q>\d\d?)|(?P<mm>[01]\d)-(?P<dd>[0-3]\d)"  # 6/12, 06-12
    r")(?![\w/%]|[.,]\d)",
    re.ASCII,
)
_N = r"(?:\d{1,2}|[一二三四五六七八九十]{1,3})"
CHINESE = re.compile(
    rf"(?:(\d{{4}})\s?年\s?)?(?<![\d个])({_N})\s?月(?:\s?({_N})\s?(?:[日号]|(?=[-–—~至、]{_N}[日号、])))?"
    rf"|(?<![\d每])({_N})\s?[日号](?!内|[前后])"
)
DAY_ALONE = re.compile(r"(?<=the )(\d\d?)(?:st|nd|rd|th)\b(?! (?:dep|trans|wire|pay|of the|str|ave))")  # on the 3rd
DATE_CUE = re.compile(r"(?:\b(?:on|from|to|between|through|dated|and)|[|(–-]|^)\s?$")
RANGE_LINK = re.compile(r"\s?(?:\[[^\]]{1,20}\]\s?)?,?\s?(?:[-–—~→至到]|to|through|thru|until|till)\s?(?:the )?")
MAY_AS_VERB = re.compile(
    r" (?!(?:and|to|through|he|she|they|it|the|w(?:as|ere)|total\w*|alone|at|in|for|from|with|by|of)\b)[a-z]"
)


def find_dates(low: str) -> list[Date]:
    """The dates of a sentence, given in lower case."""
    dates = list(_numeric(low))
    for date in dates:
        low = mask(low, date.start, date.end)
    dates += [*_named(low), *_chinese(low)]
    for match in DAY_ALONE.finditer(low):
        if not any(date.start <= match.start() < date.end for date in dates):
            is_weak = not low.endswith("on the ", 0, match.start())
            dates.append(Date(*match.span(), (Day(0, 0, int(match[1])),), weak=is_weak))
    dates.sort(key=START)
    for first, last in pairwise(dates):
        gap = low[first.end : last.start]
        is_linked = gap.strip(", ").removesuffix(" the") == "and"
        between = is_linked and low.endswith(("between ", "between the "), 0, first.start)
        if not first.ranged and (between or RANGE_LINK.fullmatch(gap)):
            first.until, first.ranged, last.ranged = last, True, True
    return dates


def _year(digits: str | None) -> int:
    if digits and len(digits) == 2:
        return int(digits) + (1900 if int(digits) >= 70 else 2000)
    return int(digits or 0)


def _numeric(low: str) -> Iterator[Date]:
    for match in NUMERIC.finditer(low):
        if match["y"]:
            yield Date(*match.span(), (Day(int(match["y"]), int(match["m"]) or 99, int(match["d"]) or 99),))
        elif match["name"]:
            yield Date(*match.span(), (Day(_year(match["short"]), MONTHS[match["name"]], int(match["day"])),))
        else:
            a, b = int(match["a"] or match["p"] or match["mm"]), int(match["b"] or match["q"] or match["dd"])
            year = _year(match["year"])
            readings = tuple(Day(year, m, d) for m, d in ((a, b), (b, a)) if 1 <= m <= 12 and 1 <= d <= 31)
            cued = DATE_CUE.search(low, max(0, match.start() - 9), match.start())
            if readings:
                weak = not year and (not cued or low.startswith((" of", " hours", " days"), match.end()))
                yield Date(*match.span(), readings, weak=weak)


def _named(low: str) -> Iterator[Date]:
    taken = 0
    for name in MONTH.finditer(low):
        month, after = MONTHS[name[0]], DAYS_AFTER.match(low, name.end())
        before = DAYS_BEFORE.search(low, max(taken, name.start() - 60), name.start())
        has_a_subject = low.endswith(("what ", "it ", "who ", "this "), 0, name.start())
        is_a_verb = has_a_subject or MAY_AS_VERB.match(low, name.end())
        if low[name.start() - 1 : name.start()].isalnum() or (name[0] == "may" and is_a_verb and not before):
            continue
        if before and before[1][0].isalpha() and not before[0].endswith("of "):  # "the first March deposit"
            before = None
        tail = YEAR_AFTER.match(low, name.end())
        assert tail
        year, taken = tail[1], tail.end() if tail[1] else name.end()
        if before and not (after and before[1].isdigit() and after[2]):
            days, start = before.span(1), before.start()
        elif after:
            days, year, start, taken = after.span(1), after[2], name.start(), after.end()
        else:
            yield Date(name.start(), taken, (Day(_year(year), month, 0),), weak=not year)
            continue
        tokens = list(DAY_TOKEN.finditer(low, *days))
        if len(tokens) == 2 and low[tokens[0].end()] == "," and "and" not in low[slice(*days)]:
            # Two numbers are no list: in "Leg 1, 4 March" only the one beside the month is a day.
            tokens = tokens[:1] if days[0] > name.start() else tokens[1:]
            start, taken = (start, tokens[0].end()) if days[0] > name.start() else (tokens[0].start(), taken)
        for token in tokens:
            day = ORDINALS.get(token[0]) or int(token[0].rstrip("stndrh")) or 99
            span = (start if token is tokens[0] else token.start(), taken if token is tokens[-1] else token.end())
            yield Date(*span, (Day(_year(year), month, day),))


def _chinese(low: str) -> Iterator[Date]:
    month = 0
    for match in CHINESE.finditer(low):
        if match[2]:
            month = int(spelled(match[2]))
            day = int(spelled(match[3])) if match[3] else 0
            yield Date(*match.span(), (Day(_year(match[1]), month, day),), weak=not day and not match[1])
        else:
            day = int(spelled(match[4])) or 99
            yield Date(*match.span(), (Day(0, month, day),), weak=not month or "号" in match[0])

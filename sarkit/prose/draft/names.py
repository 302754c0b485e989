"""Find the anchors, names and fixed words of a sentence. Everything is read in lower case.

A name of the case may be given whole or in part, and may come from a memo. Any other name is a `stranger`, a
`strange-place` or a `strange-account`. Ordinary words that a memo also has are a `memo`.
"""

import re
from itertools import accumulate, pairwise
from typing import NamedTuple

from reward.anchors import in_brackets, mask, stands_alone, unknown_ids
from reward.text import WORD
from sarkit.prose.draft.dates import MONTHS
from sarkit.prose.draft.lexicon import Phrase, Phrases
from sarkit.prose.draft.mentions import START, Anchor, Sentence, Term
from sarkit.prose.draft.vocabulary import FUNCTION_WORDS, LEGAL_FORMS, Vocabulary, english, is_ordinary

LONGEST_RANGE = 200  # transactions; a longer range of anchors cites its two ends only
SPLIT, ASCII_SPLIT = re.compile(f"({WORD.pattern})"), re.compile(r"([a-z0-9]+)")

ANCHOR_RANGE = re.compile(r"\]?\s?(?:[-–—~至到]|\.\.\.?|to|through|thru)\s?\[?")
ACCOUNT = re.compile(
    r"(?:account|acct\.?|a/c|iban|checking|savings|dda|账号|账户|卡号|尾号)(?:\s?(?:number|no\.?|#|is|为|ending(?: in"
    r"| with)?|尾号|[:(,]))*"
    r"\s?[x*.…-]*((?=[a-z\d-]*\d)[a-z\d]+(?:-[a-z\d]+)*)(?![\d/元万笔]|[.,]\d)"
)
ACCOUNTS = re.compile(r"accounts (?:ending (?:in |with )?)?(?:[x*]*\d{4,}(?![\d-]|[.,]\d)(?:,? and |, |,? or )?)+")
LAST_DIGITS = re.compile(r"(\d+)")

BEFORE_A_NAME = frozenset("to from at by with concerns named mr mrs ms dr 向 给 自 在 于 从 由 至 到".split())
NATIONALITY = re.compile(r"(?:an|ese|ish|iot|iss)$")
PLACE_ENDINGS = frozenset("branch branches street avenue ave road plaza islands".split())
FIRM_ENDINGS = frozenset(
    "holdings trading partners supply group ventures capital freight logistics motors imports exports enterprises "
    "industries solutions works bank union escrow realty properties consulting associates exchange brokers services "
    "securities investments trucking casino title roofing farms foods".split()
)
NAME_ENDINGS = LEGAL_FORMS | PLACE_ENDINGS | FIRM_ENDINGS
# Words that describe a branch or a firm, and do not name it.
DESCRIBING = frozenset(
    "different multiple several various separate single local nearby home own usual normal ordinary legitimate genuine "
    "regular foreign overseas offshore domestic bank personal business working real actual many new physical retail "
    "distinct respective particular specific given one two three four five six seven eight nine ten high low large "
    "small shell every typical everyday routine commercial trade international private little full close".split()
)
SURNAMES = (
    "王李张刘陈杨黄赵吴徐孙马朱胡郭林罗郑梁谢宋唐许韩冯邓曹彭肖田董袁潘蒋蔡杜叶苏魏吕"
    "丁沈姚卢姜崔钟谭陆汪范廖贾夏韦邹孟熊秦邱江尹薛闫雷侯龙史陶黎贺顾毛郝龚邵周欧覃蒲甘"
)
_NOT_IN_A_NAME = "向给自在于从由至到与及的了为是系该其某等个各多名笔元日月户对往经过入收付本我同一取"
CHINESE_STRANGER = re.compile(
    rf"(?P<stranger>(?:(?![{_NOT_IN_A_NAME}])[\u4e00-\u9fff]){{2,10}}(?:有限公司|有限责任公司|商行|经营部)"
    rf"|(?:(?<![\u4e00-\u9fff])|(?<=[向给自由为])|(?<=客户)|(?<=收到)|(?<=其中)|(?<=关于))[{SURNAMES}]"
    r"[\u4e00-\u9fff]{1,2}?(?=[转汇支账名的等在于来先两分,(、。\d]))"
    rf"|(?P<place>(?<=[在于、和及:])(?:(?![{_NOT_IN_A_NAME}])[\u4e00-\u9fff]){{2,6}}支行)"
)


class Words(NamedTuple):
    """A sentence's words, and the text before each: `parts` alternates between the two."""

    tokens: Phrase
    parts: list[str]
    edges: list[int]

    def span(self, first: int, stop: int) -> tuple[int, int]:
        return self.edges[2 * first], self.edges[2 * stop - 1]

    def at(self, index: int) -> str:
        return self.tokens[index] if 0 <= index < len(self.tokens) else ""

    def joined(self, index: int) -> bool:
        """Whether only a space, a hyphen or an initial's full stop parts a word from the one before."""
        if not 0 < index < len(self.tokens):
            return False
        gap = self.parts[2 * index]
        return gap in (" ", "-", " & ", "") or (gap == ". " and len(self.tokens[index - 1]) == 1)


def find_names(sentence: Sentence, vocabulary: Vocabulary, lexicon: Phrases) -> str:
    """Fill in the sentence's anchors, terms and own words. Return its lower case with ids and names masked."""
    masked = low = sentence.low
    parts = (ASCII_SPLIT if low.isascii() else SPLIT).split(low)
    tokens = tuple(parts[1::2])
    line = Words(tokens, parts, list(accumulate(map(len, parts))))
    whole, fixed, partial = vocabulary.phrases.lengths, lexicon.lengths, vocabulary.kinds
    resume = own_from = 0
    for index in [n for n, token in enumerate(tokens) if token in fixed or token in partial or token in whole]:
        if index < resume:
            continue
        size, meaning = lexicon.at(tokens, index) if tokens[index] in fixed else (0, None)
        length, name = vocabulary.phrases.at(tokens, index) if tokens[index] in whole else (0, None)
        runs_on = not low.isascii() and tokens[index + length - 1 : index + length + 1] in vocabulary.pairs
        is_whole = name and length > size and not (runs_on and name[0] == "place")
        if name and is_whole and _is_value(sentence, line, name[0], index, length, lexicon):
            (start, end), resume = line.span(index, index + length), index + length
            sentence.words += tokens[own_from:index]
            masked, own_from = mask(masked, start, end), resume
            if name[0] == "id":
                sentence.anchors.append(Anchor(start, end, (name[1],), in_brackets(low, start)))
            else:
                sentence.terms.append(Term(start, end, name[0], name[1]))
        elif meaning:
            resume = index + size
            sentence.terms.append(Term(*line.span(index, resume), meaning[0], meaning[1], form=meaning[2]))
        elif tokens[index] in partial and tokens[index].isalpha() and tokens[index] not in MONTHS:
            resume = _part_of_a_name(sentence, line, index, vocabulary, lexicon)
    sentence.words += tokens[own_from:]
    if not "".join(sentence.words).isalpha():  # some digits are left
        masked = _unknown_ids(sentence, _accounts(sentence, masked, vocabulary), vocabulary)
    _strangers(sentence, line, masked, vocabulary, lexicon)
    _join_ranges(sentence, vocabulary)
    return masked


def _is_plain(word: str, lexicon: Phrases) -> bool:
    """A word that plays no part in a claim or in the grammar around it."""
    return word.isalpha() and word not in FUNCTION_WORDS and (word,) not in lexicon.meanings and word not in MONTHS


def _describes_the_next(line: Words, stop: int, lexicon: Phrases) -> bool:
    word = line.at(stop)
    return line.joined(stop) and word.isascii() and word not in NAME_ENDINGS and _is_plain(word, lexicon)


def _is_value(sentence: Sentence, line: Words, kind: str, index: int, size: int, lexicon: Phrases) -> bool:
    """Whether words that spell a ledger value mean it: `12` may be no id, and `shell company` is not Shell."""
    word, (start, end) = line.tokens[index], line.span(index, index + size)
    if word[0].isdigit() and not stands_alone(sentence.low, start, end, is_id=kind == "id"):
        return False
    if kind == "self":
        following = line.at(index + size)  # the accounts of five people, the accounts ending 1111 and 2222
        return following not in ("of", "ending") and not (following.isdigit() and line.joined(index + size))
    if size > 1 or kind in ("id", "account") or not is_ordinary(word):
        return True
    return not (word in FUNCTION_WORDS or line.at(index - 1) == "a" or _describes_the_next(line, index + 1, lexicon))


def _part_of_a_name(sentence: Sentence, line: Words, index: int, vocabulary: Vocabulary, lexicon: Phrases) -> int:
    """Add the longest run of words that follow one another in the case too. Return where it stops."""
    tokens, stop = line.tokens, index + 1
    while line.joined(stop) and tokens[stop - 1 : stop + 1] in vocabulary.pairs and tokens[stop].isalpha():
        if tokens[stop] in FUNCTION_WORDS or (tokens[stop] in lexicon.lengths and lexicon.at(tokens, stop)[0]):
            break
        stop += 1
    run = tokens[index:stop]
    if len(run) == 1 and (len(run[0]) == 1 or run[0] in NAME_ENDINGS):
        return stop
    kind = vocabulary.kinds[max(run, key=len)]
    introduced = line.at(index - 1) in BEFORE_A_NAME and not _describes_the_next(line, stop, lexicon)
    acts = lexicon.meanings.get((line.at(stop),), ("",))[0] in ("verb", "booking")
    if not run[0].isascii() and kind == "memo":
        named = len(run) >= 3 and (introduced or acts or run[0] in SURNAMES or run[-1] in "司厂店")
    elif not all(map(is_ordinary, run)):
        named = kind != "memo" or introduced or acts or len(run) > 1
    elif kind == "memo":
        named = introduced and len(run) > 1
    elif run[0] in vocabulary.first_words:
        named = introduced or acts or (len(run) > 1 and run[0].isascii())
    else:
        named = introduced and (len(run) > 1 or run[0] in english()[1])
    value = " ".join(run)
    if not named:
        kind = "memo"
    elif vocabulary.subjects_named(run):
        kind, value = "party", vocabulary.own[0]
    elif kind != "place":
        kind = "party"
    sentence.terms.append(Term(*line.span(index, stop), kind, value, short=True))
    return stop


def _accounts(sentence: Sentence, masked: str, vocabulary: Vocabulary) -> str:
    """An account by its last digits, or one that no row has."""
    matches = list(ACCOUNT.finditer(masked))
    for listing in ACCOUNTS.finditer(masked) if len(vocabulary.own) > 1 else ():
        matches += LAST_DIGITS.finditer(masked, *listing.span())
    for match in matches:
        number = match[1].replace("-", "")
        if sum(map(str.isdigit, number)) >= 4 and not re.fullmatch(r"(?:19|20)\d\d-\d\d-\d\d", match[1]):
            known = next((value for whole, value in vocabulary.accounts.items() if whole.endswith(number)), None)
            sentence.terms.append(Term(*match.span(1), "account" if known else "strange-account", known or match[1]))
            masked = mask(masked, *match.span(1))
    return masked


def _unknown_ids(sentence: Sentence, masked: str, vocabulary: Vocabulary) -> str:
    known = (vocabulary.id_shapes, vocabulary.known_words, vocabulary.currencies)
    for start, end in unknown_ids(masked, vocabulary.ids[0].isdigit(), *known):
        sentence.anchors.append(Anchor(start, end, (), in_brackets(masked, start)))
        masked = mask(masked, start, end)
    sentence.anchors.sort(key=START)
    return masked


def _strangers(sentence: Sentence, line: Words, masked: str, vocabulary: Vocabulary, lexicon: Phrases) -> None:
    """Names that the case does not hold. They swallow any part of a known name: `Marcus T. Hollister`."""
    ordinary, proper = english()
    found, resume = [], 0
    for index, word in enumerate(line.tokens):
        may_name = word in NAME_ENDINGS or (word in proper and line.at(index - 1) in BEFORE_A_NAME)
        if word in ordinary and not may_name:
            continue
        if index >= resume and word.isalpha() and masked[line.edges[2 * index]] != "\0":
            first, stop = _strange_run(line, index, masked, vocabulary, lexicon)
            run = line.tokens[first:stop]
            stem = run[:-1] if run and run[-1] in LEGAL_FORMS else run
            is_known = vocabulary.in_profile(" ".join(run)) or vocabulary.pairs.issuperset(pairwise(stem))
            is_new_firm = len(run) > 2 and run[-1] in NAME_ENDINGS - PLACE_ENDINGS and not is_known
            if is_new_firm or not vocabulary.known_words.issuperset(set(run) - PLACE_ENDINGS - LEGAL_FORMS):
                kind = "strange-place" if run[-1] in PLACE_ENDINGS else "stranger"
                found.append(Term(*line.span(max(first, resume), stop), kind, " ".join(run)))
                resume = stop
    for match in CHINESE_STRANGER.finditer(masked):
        if "银行" not in match[0] and not vocabulary.pairs.issuperset(pairwise(match[0])):
            found.append(Term(*match.span(), "stranger" if match["stranger"] else "strange-place", match[0]))
    for stranger in found:
        apart = [term for term in sentence.terms if term.end <= stranger.start or term.start >= stranger.end]
        sentence.terms = [*apart, stranger]


def _strange_run(line: Words, index: int, masked: str, vocabulary: Vocabulary, lexicon: Phrases) -> tuple[int, int]:
    """The words of the name that a word belongs to. The run is empty where it belongs to none."""
    word, proper = line.tokens[index], english()[1]

    def fits(at: int) -> bool:
        other = line.at(at)
        return _is_plain(other, lexicon) and other not in DESCRIBING and masked[line.edges[2 * at]] != "\0"

    def within(at: int) -> bool:
        """`Ledger` in `Quill Ledger Works`, and `Home` in `Juniper Home Care LLC`."""
        kind = lexicon.meanings.get((line.at(at),), ("",))[0]
        is_inner = word not in PLACE_ENDINGS and (line.at(at) in DESCRIBING or kind in ("source", "op", "part"))
        return is_inner and line.joined(at) and fits(at - 1) and not line.at(at - 1).endswith(("ed", "s"))

    def namelike(at: int) -> bool:
        other = line.at(at)
        known = other in proper or other in vocabulary.own_words or other in vocabulary.first_words
        return (len(other) == 1 and other not in "ais") or (fits(at) and (known or not is_ordinary(other)))

    first, stop = index, index + 1
    if word in NAME_ENDINGS:  # "Sunset branch", "Red Sea Marine Supply"
        while index - first < 4 and line.joined(first) and (fits(first - 1) or within(first - 1)):
            is_verb = line.at(first - 1)[2:].endswith(("ed", "ing")) and line.at(first - 1) not in FIRM_ENDINGS
            is_inner = line.joined(first - 1) and fits(first - 2) and (word in LEGAL_FORMS or namelike(first - 2))
            if is_verb and not is_inner:
                break
            first -= 1
        before = line.at(first - 1) if line.joined(first) else ""
        opens = before in ("", "the", "and", "at") if word in PLACE_ENDINGS else before in BEFORE_A_NAME
        is_name = first < index and (word in LEGAL_FORMS - {"limited", "co", "corporation"} or opens)
        is_name = is_name and (word != "services" or index - first > 1) and not _describes_the_next(line, stop, lexicon)
    elif len(word) < 2 or not namelike(index) or _is_known(word, line.at(stop), vocabulary):
        return index, index
    else:
        while index - first < 3 and line.joined(first) and namelike(first - 1):
            first -= 1
        while stop - index < 4 and line.joined(stop) and namelike(stop):
            stop += 1
        introduced = line.at(first - 1) in BEFORE_A_NAME or (not is_ordinary(word) and not line.at(first - 1).isalpha())
        alone = introduced and not _describes_the_next(line, stop, lexicon)
        is_marked = word in proper or line.at(first - 1) in ("to", "from") or line.at(stop) in NAME_ENDINGS
        is_name = (alone and stop - first > 1) if is_ordinary(word) else (alone or stop - first > 1 or is_marked)
    if not is_name:
        return index, index
    ahead = [at for at in range(stop, stop + 3) if all(map(line.joined, range(stop, at + 1)))]
    for at in ahead:  # "Gulfstream Auto Export LLC"
        if line.at(at) in NAME_ENDINGS:
            stop = at + 1
        elif not fits(at):
            break
    return first, stop


def _is_known(word: str, following: str, vocabulary: Vocabulary) -> bool:
    """A word of the case, or a currency. So are `Estonian`, where the case has Estonia, and `Canadian dollars`."""
    known, codes = vocabulary.known_words, vocabulary.currencies
    is_a_nation = NATIONALITY.search(word) and (following in codes or any(w.startswith(word[:4]) for w in known))
    return word in known or word in codes or bool(is_a_nation)


def _join_ranges(sentence: Sentence, vocabulary: Vocabulary) -> None:
    joined = sentence.anchors[:1]
    for first, last in pairwise(sentence.anchors):
        if first.ids and last.ids and ANCHOR_RANGE.fullmatch(sentence.low, first.end, last.start):
            low, high = vocabulary.order[first.ids[-1]], vocabulary.order[last.ids[0]]
            if 0 < high - low <= LONGEST_RANGE and joined[-1] is first:
                joined[-1] = Anchor(first.start, last.end, vocabulary.ids[low : high + 1], first.bracketed)
                continue
        joined.append(last)
    sentence.anchors = joined

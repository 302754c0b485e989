"""Find anchors, names and fixed words in a sentence, and who sends to whom."""

import re
from itertools import accumulate, pairwise

from reward.draft.mentions import START, Anchor, Sentence, Term
from reward.draft.text import WORD
from reward.draft.vocabulary import COMMON_WORDS, LEGAL_FORMS, Phrases, Vocabulary, shape

LONGEST_RANGE = 200  # transactions; a longer range of anchors cites its two ends only
NAME_KINDS = ("party", "account", "self", "stranger")

ID_HINT = re.compile(r"[0-9](?:(?<=[a-z].)|(?<=[a-z][-_].))")
ID_LIKE = re.compile(r"(?<![a-z\d-])[a-z]{1,8}[-_]?\d{1,20}(?:[-_][\d]{1,12}){0,3}(?![a-z\d])")  # t019, tx-7
BRACKETED_ID = re.compile(r"[a-z]{1,4}[-_]?\d{2,}")  # [TX99] is an anchor on any ledger, and [1] is a footnote
NUMBERED = re.compile(r"(?<=\[)\d+(?=\])")  # an anchor where ids are plain numbers
ID_CUE = re.compile(r"(?:[\[#]|\b(?:ref|reference|transaction|txn|id)\.?:?\s)$")
IN_NUMBER = re.compile(r"(?<=\d[.,])\d|(?<=[$€£¥])\d")
ANCHOR_RANGE = re.compile(r"\]?\s?(?:[-–—~至到]|\.\.\.?|to|through|thru)\s?\[?")
BARE_DIRECTION = re.compile(r" (in|out)(?=\s?[,.;|\[(]|$| (?:on|from|to|and|against)\b)")
DIRECTION_CELL = re.compile(r"\| *(in|out|cr|dr) *(?=\|)")
PARTICLE_OBJECT = re.compile(r" (?!on |at |from |by |to |and |[a-z]{3} ?\d)[a-z]")  # "paid in full" is no deposit
ACCOUNT = re.compile(
    r"(?:\baccount|\bacct\.?|\ba/c|\biban|账号|账户|尾号)(?:\s?(?:number|no\.?|#|is|为|ending(?: in| with)?|尾号"
    r"|[:(,]))*"
    r"\s?[x*.…-]*((?=[a-z\d-]*\d)[a-z\d]+(?:-[a-z\d]+)*)(?![\d/]|[.,]\d)"
)
CAPITALISED = re.compile(
    r"[A-Z](?<![\w'-].)[\w&'-]++(?:(?: (?:& |[A-Z]\. )?[A-Z][\w&'-]++){1,7}|(?<=[A-Z]{4}), [A-Z][a-z]+|(?= branch))"
)
SPLIT, ASCII_SPLIT = re.compile(f"({WORD.pattern})"), re.compile(r"([a-z0-9]+)")
CHINESE_COMPANY = re.compile(r"[\u4e00-\u9fff]{2,8}(?:有限公司|有限责任公司)")
FROM = re.compile(
    r"(?:\bfrom|\bout of|\b(?:sent|paid|wired|remitted) by|\b(?:sender|originator|payer):?|来自|由"
    r"|从)\s?(?:account |账户)?$"
)
TO = re.compile(
    r"(?:\b(?:to|into|received by|receiver|recipient|beneficiary|payee):?|→|->|[向给至]"
    r"|[转汇存][入往])\s?(?:account |账户)?$"
)
NOT_A_FLOW = re.compile(
    r"\b(?:compared|similar|addition|attribut\w+|linked|related|unrelated|connect\w+|link|ties?|tied|according|close|due"
    r"|prior|known|unknown|belong\w*|relat\w+|traced|apart|aside|different|separate|distinct|absent|new) (?:to|from) $"
)
# "Olives from X" and "a sale to X" are about goods, and the money went the other way.
GOODS = re.compile(r"\b([a-z]{4,}) (?:from|to) $")
TRADE = frozenset("purchase purchases purchased bought ordered goods stock supplies sale sales sold invoice".split())
MONEY = COMMON_WORDS | {"funds", "money", "loan", "refund", "income", "received", "sent", "paid", "credit"}
NOT_THE_SUBJECT = re.compile(r"'s|\s(?:of|held|at|belonging|named)\b|\s[\dA-Z]")  # "the account of Larkspur"
ACTOR_GAP = re.compile(r"[\s)]*(?:(?:then|also|had|has|later|first|again|immediately|subsequently|又|再|即)\s?){0,2}")


def find_names(sentence: Sentence, vocabulary: Vocabulary, lexicon: Phrases) -> str:
    """Fill in the sentence's anchors, terms and own words. Return its lower case with ledger values masked."""
    low = masked = sentence.low
    parts = (ASCII_SPLIT if low.isascii() else SPLIT).split(low)
    tokens = parts[1::2]
    known, fixed = vocabulary.phrases.lengths, lexicon.lengths
    hits = [index for index, token in enumerate(tokens) if token in known or token in fixed]
    edges = list(accumulate(map(len, parts))) if hits else []
    resume = own_from = 0
    for index in hits:
        if index < resume:
            continue
        start = edges[2 * index]
        size, meaning = vocabulary.phrases.at(tokens, index) if tokens[index] in known else (0, None)
        if meaning and not _is_value(sentence, meaning[0], start, edges[2 * (index + size) - 1], size):
            size, meaning = 0, None
        is_value = meaning is not None and not meaning[0].startswith("short-")
        if not is_value and tokens[index] in fixed and (word := lexicon.at(tokens, index))[0] >= max(size, 1):
            size, meaning = word
        if not meaning:
            continue
        (kind, value), end, resume = meaning, edges[2 * (index + size) - 1], index + size
        if is_value:
            sentence.words += tokens[own_from:index]
            masked, own_from = mask(masked, start, end), resume
        if kind == "id":
            sentence.anchors.append(Anchor(start, end, (value,), _in_brackets(low, start)))
        elif not (kind == "direction" and tokens[resume - 1] == "in" and PARTICLE_OBJECT.match(low, end)):
            sentence.terms.append(Term(start, end, kind.removeprefix("short-"), value, "", kind.startswith("short-")))
    sentence.words += tokens[own_from:]
    if not "".join(sentence.words).isalpha():  # some digits are left
        masked = _unknown_ids(sentence, _unknown_accounts(sentence, masked, vocabulary), vocabulary)
    _strangers(sentence, masked, vocabulary)
    if len(sentence.anchors) > 1:
        _join_ranges(sentence, vocabulary)
    if sentence.terms:
        sentence.terms.sort(key=START)
        _assign_roles(sentence, masked, vocabulary)
    return masked


def find_bare_directions(sentence: Sentence) -> None:
    """`$500 in, $400 out`, or a table cell `| In |`. Anywhere else these words say nothing."""
    found = [BARE_DIRECTION.match(sentence.low, amount.end) for amount in sentence.amounts]
    for match in filter(None, [*found, *DIRECTION_CELL.finditer(sentence.low)]):
        sentence.terms.append(Term(*match.span(1), "direction", "in" if match[1] in ("in", "cr") else "out"))
    sentence.terms.sort(key=START)


def mask(text: str, start: int, end: int, filler: str = "\0") -> str:
    return text[:start] + filler * (end - start) + text[end:]


def _in_brackets(low: str, start: int) -> bool:
    return low.rfind("[", 0, start) > low.rfind("]", 0, start)


def _is_value(sentence: Sentence, kind: str, start: int, end: int, size: int) -> bool:
    """Whether words that spell a ledger value mean it: `12` may be an id, and `shell` a party."""
    written = sentence.text[start:end]
    if written[0].isdigit() and IN_NUMBER.match(sentence.low, start):
        return False
    if written.isdigit():
        if IN_NUMBER.match(sentence.low, end + 1):
            return False
        if kind == "id" and len(written) < 6:
            return _in_brackets(sentence.low, start) or bool(ID_CUE.search(sentence.low, max(0, start - 14), start))
    return kind in ("id", "account") or not written.islower() or (size > 1 and not kind.startswith("short-"))


def _unknown_accounts(sentence: Sentence, masked: str, vocabulary: Vocabulary) -> str:
    if not ("acc" in masked or "a/c" in masked or "iban" in masked or "账" in masked or "尾号" in masked):
        return masked
    for match in ACCOUNT.finditer(masked):
        number = match[1].replace("-", "")
        if sum(map(str.isdigit, number)) >= 4 and not re.fullmatch(r"(?:19|20)\d\d-\d\d-\d\d", match[1]):
            known = number in vocabulary.account_endings
            if known or not vocabulary.known_words.issuperset(match[1].split("-")):
                sentence.terms.append(Term(*match.span(1), "account-ending" if known else "strange-account", number))
            masked = mask(masked, *match.span(1))
    return masked


def _unknown_ids(sentence: Sentence, masked: str, vocabulary: Vocabulary) -> str:
    if not vocabulary.ids[0].isdigit() and not ID_HINT.search(masked):
        return masked
    spans = [match.span() for match in NUMBERED.finditer(masked)] if vocabulary.ids[0].isdigit() else []
    for match in ID_LIKE.finditer(masked):
        if match[0].rstrip("0123456789") in vocabulary.currencies or vocabulary.known_words.issuperset(
            WORD.findall(match[0])
        ):
            continue
        if shape(match[0]) in vocabulary.id_shapes or (
            _in_brackets(masked, match.start()) and BRACKETED_ID.fullmatch(match[0])
        ):
            spans.append(match.span())
    for start, end in spans:
        sentence.anchors.append(Anchor(start, end, (), _in_brackets(masked, start)))
        masked = mask(masked, start, end)
    if spans:
        sentence.anchors.sort(key=START)
    return masked


def _strangers(sentence: Sentence, masked: str, vocabulary: Vocabulary) -> None:
    """Proper names that the case does not hold. Whether one is a false claim depends on where it stands."""
    for match in CAPITALISED.finditer(sentence.text) if sentence.text[1:] != sentence.low[1:] else ():
        start, end = match.span()
        if "\0" in masked[start:end] or (" " not in match[0] and not start):
            continue
        parts = WORD.findall(match[0].lower().removesuffix("'s"))
        proper = [part for part in parts if part not in COMMON_WORDS and part not in LEGAL_FORMS and len(part) > 1]
        unknown = [part for part in proper if part not in vocabulary.known_words and part not in vocabulary.currencies]
        if "bank" in parts or not unknown:
            continue
        if parts[-1] == "branch" or sentence.low.startswith(" branch", end):
            stranger = Term(start, end, "strange-place", match[0])
        elif parts[-1] in LEGAL_FORMS or len(proper) >= 2:
            stranger = Term(start, end, "stranger", "company" if parts[-1] in LEGAL_FORMS else "name")
        else:
            continue
        inside = [term for term in sentence.terms if term.short and start <= term.start < end]
        if not inside or start or unknown != parts[:1]:  # "Meanwhile Orchid" opens a sentence
            sentence.terms = [term for term in sentence.terms if term not in inside] + [stranger]
    if "公司" in masked:
        for match in CHINESE_COMPANY.finditer(masked):
            if "银行" not in match[0] and not vocabulary.known_words.issuperset(match[0][-8:]):
                sentence.terms.append(Term(*match.span(), "stranger", "company"))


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


def _assign_roles(sentence: Sentence, masked: str, vocabulary: Vocabulary) -> None:
    """`from X`, `to X`, `X sent`, `X received`. A verb with no named actor gives a direction, if anything."""
    terms, low = sentence.terms, sentence.low
    for term, following in zip(terms, [*terms[1:], None], strict=False):
        if term.kind not in NAME_KINDS or (term.kind == "self" and NOT_THE_SUBJECT.match(sentence.text, term.end)):
            continue
        before = sentence.before(term, 24)
        if TO.search(before):
            term.role = "" if NOT_A_FLOW.search(before) else "receiver"
        elif FROM.search(before):
            term.role = "" if NOT_A_FLOW.search(before) else "sender"
        elif low.startswith((" →", " ->", "→"), term.end):
            term.role = "sender"
        elif following and ACTOR_GAP.fullmatch(low, term.end, following.start):
            if following.kind == "verb" or sentence.quote(following) == "wired":
                term.role = "receiver" if following.value == "receiver" else "sender"
                following.role = term.role
            elif following.kind == "direction" and term.kind != "self":
                following.role = "sender"  # someone acts, so the word may not be from the subject's side
        goods = term.role and GOODS.search(masked, max(0, term.start - 24), term.start)
        if goods and (goods[1] in TRADE or (goods[1] in vocabulary.known_words and goods[1] not in MONEY)):
            term.role = ""
        if low.startswith("'s", term.end) and not low.startswith("'s account", term.end):
            term.role = ""

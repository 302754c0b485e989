"""Find anchors, names and fixed words in a sentence, and who sends to whom."""

import re
from itertools import pairwise

from reward.draft.mentions import Anchor, Sentence, Term
from reward.draft.text import WORD
from reward.draft.vocabulary import LEGAL_FORMS, Phrases, Vocabulary, shape

LONGEST_RANGE = 200  # transactions; a longer range of anchors cites its two ends only
LEDGER_KINDS = ("id", "party", "account", "place", "memo")
NAME_KINDS = ("party", "account", "self", "stranger")

ID_LIKE = re.compile(r"(?<![a-z\d-])[a-z]{1,8}[-_]?\d{1,20}(?:[-_][\d]{1,12}){0,3}(?![a-z\d])")  # t019, tx-7
BRACKETED_ID = re.compile(r"[a-z]{1,4}[-_]?\d{2,}")  # [TX99] is an anchor on any ledger, and [1] is a footnote
ID_CUE = re.compile(r"(?:[\[#]|\b(?:ref|reference|transaction|txn|id)\.?:?\s)$")
IN_NUMBER = re.compile(r"(?<=\d[.,])\d|(?<=[$€£¥])\d")
ANCHOR_RANGE = re.compile(r"\]?\s?(?:[-–—~至到]|\.\.\.?|to|through|thru)\s?\[?")
PARTICLE_OBJECT = re.compile(r" (?!on |at |from |by |to |and |[a-z]{3} ?\d)[a-z]")  # "paid in full" is no deposit
ACCOUNT = re.compile(
    r"(?:\baccount|\bacct\.?|\ba/c|\biban|账号|账户|尾号)(?:\s?(?:number|no\.?|#|is|为|ending(?: in| with)?|尾号|[:(,]))*"
    r"\s?[x*.…-]*((?=[a-z\d-]*\d)[a-z\d]+(?:-[a-z\d]+)*)(?![\d/]|[.,]\d)"
)
CAPITALISED = re.compile(r"(?<![\w'-])[A-Z][\w&'-]+(?: (?:& )?[A-Z][\w&'-]+){0,7}")
CHINESE_COMPANY = re.compile(r"[\u4e00-\u9fff]{2,8}(?:有限公司|有限责任公司)")
# Capitalised words that are no party's name.
NOT_NAMES = frozenset(
    "the a an on in at by to from of for and this that these both all each our its his her their no not mr ms mrs dr "
    "bank fincen sar str ctr bsa aml kyc cdd edd mlro ai atm ach usd suspicious activity report reports currency "
    "transaction transactions account accounts subject customer name holder business type profile cash wire card "
    "check cheque transfer transfers deposit deposits payment payments faster sepa swift chaps bacs zelle branch total "
    "compliance financial crimes crime agency act united states kingdom january february march april may june july "
    "august september october november december monday tuesday wednesday thursday friday saturday sunday date amount "
    "expected monthly occupation information details summary review period who what when where why how other "
    "counterparties counterparty party parties sender senders receiver recipient recipients beneficiary main primary "
    "number entity individual company known related involved multiple different several same one two three".split()
)
FROM = re.compile(r"(?:\bfrom|\bout of|\b(?:sent|paid|wired|remitted) by|\b(?:sender|originator|payer):?|来自|由|从)\s?(?:account |账户)?$")
TO = re.compile(r"(?:\b(?:to|into|received by|receiver|recipient|beneficiary|payee):?|→|->|[向给至]|[转汇存][入往])\s?(?:account |账户)?$")
NOT_A_FLOW = re.compile(
    r"\b(?:compared|similar|addition|attribut\w+|linked|related|unrelated|connect\w+|link|ties?|tied|according|close|due"
    r"|prior|known|unknown|belong\w*|relat\w+|traced|apart|aside|different|separate|distinct|absent|new) (?:to|from) $"
)
NOT_THE_SUBJECT = re.compile(r"'s|\s(?:of|held|at|belonging|named)\b|\s[\dA-Z]")  # "the account of Larkspur"
ACTOR_GAP = re.compile(r"[\s)]*(?:(?:then|also|had|has|later|first|again|immediately|subsequently|又|再|即)\s?){0,2}")


def find_names(sentence: Sentence, vocabulary: Vocabulary, lexicon: Phrases) -> str:
    """Fill in the sentence's anchors, terms and own words. Return its lower case with ledger values masked."""
    low = sentence.low
    matches = list(WORD.finditer(low))
    tokens = [match[0] for match in matches]
    masked = list(low)
    known, fixed = vocabulary.phrases.lengths, lexicon.lengths
    resume = 0
    for index, token in enumerate(tokens):
        if index < resume:
            continue
        size, meaning = vocabulary.phrases.at(tokens, index) if token in known else (0, None)
        if meaning and not _is_value(sentence, meaning[0], matches[index].start(), matches[index + size - 1].end(), size):
            meaning = None
        own = not meaning
        if own and token in fixed:
            size, meaning = lexicon.at(tokens, index)
        if not meaning:
            sentence.words.append(token)
            continue
        start, end, resume = matches[index].start(), matches[index + size - 1].end(), index + size
        if own:
            sentence.words += tokens[index:resume]
            if meaning[0] == "direction" and tokens[resume - 1] == "in" and PARTICLE_OBJECT.match(low, end):
                continue
        else:
            masked[start:end] = "\0" * (end - start)
        if meaning[0] == "id":
            sentence.anchors.append(Anchor(start, end, (meaning[1],), _in_brackets(low, start)))
        else:
            sentence.terms.append(Term(start, end, *meaning))
    _unresolved(sentence, masked, vocabulary)
    _strangers(sentence, masked, vocabulary)
    sentence.terms.sort(key=lambda term: term.start)
    _join_ranges(sentence, vocabulary)
    _assign_roles(sentence)
    return "".join(masked)


def _in_brackets(low: str, start: int) -> bool:
    return low.rfind("[", 0, start) > low.rfind("]", 0, start)


def _is_value(sentence: Sentence, kind: str, start: int, end: int, size: int) -> bool:
    """Whether words that spell a ledger value mean it: `12` may be an id, and `shell` a party."""
    written = sentence.text[start:end]
    if IN_NUMBER.match(sentence.low, start) or (written[-1].isdigit() and IN_NUMBER.match(sentence.low, end + 1)):
        return False
    if kind == "id" and written.isdigit() and len(written) < 6:
        return _in_brackets(sentence.low, start) or bool(ID_CUE.search(sentence.low, max(0, start - 14), start))
    return size > 1 or kind in ("id", "account") or not written.islower()


def _unresolved(sentence: Sentence, masked: list[str], vocabulary: Vocabulary) -> None:
    """Ids and account numbers that the case does not hold."""
    low = "".join(masked)
    if "acc" in low or "a/c" in low or "iban" in low or "账" in low or "尾号" in low:
        for match in ACCOUNT.finditer(low):
            number = match[1].replace("-", "")
            if sum(map(str.isdigit, number)) >= 4 and not re.fullmatch(r"(?:19|20)\d\d-\d\d-\d\d", match[1]):
                known = any(account.endswith(number) for account in vocabulary.accounts)
                if known or number not in vocabulary.known_words:
                    sentence.terms.append(Term(*match.span(1), "account-ending" if known else "strange-account", number))
                masked[match.start(1) : match.end(1)] = "\0" * len(match[1])
        low = "".join(masked)
    if any(not word.isalpha() and not word.isdigit() for word in sentence.words) or "[" in low or "-" in low:
        for match in ID_LIKE.finditer(low):
            bracketed = _in_brackets(low, match.start())
            letters = match[0].rstrip("0123456789")
            if letters in vocabulary.currencies or match[0] in vocabulary.known_words:
                continue
            if shape(match[0]) in vocabulary.id_shapes or (bracketed and BRACKETED_ID.fullmatch(match[0])):
                sentence.anchors.append(Anchor(*match.span(), (), bracketed))
                masked[match.start() : match.end()] = "\0" * len(match[0])
        if vocabulary.ids[0].isdigit():
            for match in re.finditer(r"(?<=\[)\d+(?=\])", low):
                sentence.anchors.append(Anchor(*match.span(), (), True))
                masked[match.start() : match.end()] = "\0" * len(match[0])
        sentence.anchors.sort(key=lambda anchor: anchor.start)


def _strangers(sentence: Sentence, masked: list[str], vocabulary: Vocabulary) -> None:
    """Proper names that the case does not hold. Whether one is a false claim depends on where it stands."""
    text = sentence.text
    for match in CAPITALISED.finditer(text):
        start, end = match.span()
        branch = sentence.low.startswith(" branch", end)
        if (" " not in match[0] and not (branch and start)) or "\0" in masked[start:end]:
            continue
        parts = WORD.findall(match[0].lower().removesuffix("'s"))
        proper = [part for part in parts if part not in NOT_NAMES and part not in LEGAL_FORMS]
        if "bank" in parts or all(part in vocabulary.known_words or part in vocabulary.currencies for part in proper):
            continue
        if branch or parts[-1] == "branch":
            sentence.terms.append(Term(start, end, "strange-place", match[0]))
        elif parts[-1] in LEGAL_FORMS or len(proper) >= 2:
            sentence.terms.append(Term(start, end, "stranger", "company" if parts[-1] in LEGAL_FORMS else "name"))
    if "公司" in text:
        for match in CHINESE_COMPANY.finditer("".join(masked)):
            if "银行" not in match[0] and not vocabulary.known_words.issuperset(match[0][-6:]):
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


def _assign_roles(sentence: Sentence) -> None:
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
        if low.startswith("'s", term.end) and not low.startswith("'s account", term.end):
            term.role = ""

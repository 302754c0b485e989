"""Turn a passage into its mentions, in order, and join those that stand side by side.

A hedge joins its number, two numbers make a range, a noun makes a number a count, and a preposition or a verb makes a
party the sender or the receiver. Each rule looks only at a mention's `lead`: the text since the mention before it.
"""

import re

from reward.anchors import mask
from reward.sections import Passage
from sarkit.prose.draft.accounts import take_in_descriptions
from sarkit.prose.draft.dates import find_dates
from sarkit.prose.draft.leads import LISTING, cues, is_filler
from sarkit.prose.draft.lexicon import Phrases
from sarkit.prose.draft.mentions import START, AnyMention, Number, Sentence, Term
from sarkit.prose.draft.names import find_names
from sarkit.prose.draft.numbers import find_numbers
from sarkit.prose.draft.vocabulary import FUNCTION_WORDS, Vocabulary

REMEMBERED = 500  # sentences of one case
PARTIES = frozenset(["party", "account", "stranger", "self"])
HEDGE_LINK = re.compile(r"\s?(?:(?:the|a|an|its|his|her) )?(?:[a-z-]+ (?=[a-z-]* ?$)){0,2}|人民币")
HEDGE_SIGN = re.compile(r"(?:(?P<about>[~≈]|\bc\.)|(?P<under><)|(?P<over>(?<!-)>)|(?P<at_most>≤)|(?P<at_least>≥))\s?$")
HEDGE_AFTER = re.compile(
    r"(?P<at_least>\+(?! ?[\d$€£])|\s?or (?:more|above|over|higher)|以上)"
    r"|(?P<at_most>\s?or (?:less|below|under)|以下|以?内)"
    r"|(?P<about>左右|\s?or so|,? \(?rounded)"
)
RANGE_LINK = re.compile(r"\s?(?:[(\[][^()\[\]]{1,20}[)\]]\s?)?(?:[-–—~至到]|to|and|or|与)\s?")
BARE_DIRECTION = re.compile(r" (in|out)(?=\s?[,.;|\[()]|$| (?:on|from|to|and|against)\b)")  # $500 in, $400 out
DIRECTION_CELL = re.compile(r"(?:\| *|[(;] ?|(?<=/\d\d) )(in|out|dr)(?= *[|:$€£])")
MODIFIERS = re.compile(
    r"[名个家位人处]?(?: of(?: the| his| her| its| their)?)?(?:[ -](?:[a-z]+,?|to))*+[ -]?|[^a-z,。;]{0,6}"
)
TO = re.compile(r"(?:\b(?:to|into|in favou?r of|bene|bnf)|→|->|[向给至往])[\s:]?(?:the |an? )?(?:account |账户)?$")
FROM = re.compile(r"(?:\b(?:from|out of|orig)|来自|由|从)[\s:]?(?:the |an? )?(?:account |账户)?$")
PASSIVE = re.compile(r"\b(?:was|were|is|are|been|being)\b")


def read_sentence(passage: Passage, vocabulary: Vocabulary, fixed: Phrases) -> Sentence:
    """The drafts of one case share many sentences, and each is read once. A table's row depends on its header."""
    if "|" in passage.text:
        return _read(passage, vocabulary, fixed)
    key = (passage.text, passage.title, fixed)
    if (known := vocabulary.sentences.get(key)) is None:
        if len(vocabulary.sentences) > REMEMBERED:
            vocabulary.sentences.clear()
        known = vocabulary.sentences[key] = _read(passage, vocabulary, fixed)
    return known.at(passage)


def _read(passage: Passage, vocabulary: Vocabulary, fixed: Phrases) -> Sentence:
    """Names first, then dates and numbers. Each masks its text, so digits are read once."""
    text = passage.text.replace("\n", " ")
    sentence = Sentence(passage, text, text.lower(), [])
    if passage.title and text.isalpha() and text.isascii():
        sentence.words.append(sentence.low)
        return sentence
    masked = find_names(sentence, vocabulary, fixed)
    sentence.dates = find_dates(masked)
    for date in sentence.dates:
        masked = mask(masked, date.start, date.end)
    sentence.numbers = find_numbers(masked, vocabulary.currencies)
    _bare_directions(sentence)
    _line_up(sentence)
    take_in_descriptions(sentence, vocabulary)
    mentions = sentence.mentions
    for index, mention in enumerate(mentions):
        if isinstance(mention, Number):
            if mention.kind == "number" or mention.of == "transactions":
                _count(sentence, mention, mentions[index + 1 : index + 8])
            if index and isinstance(before := mentions[index - 1], Number):
                _range(sentence, before, mention)
        elif isinstance(mention, Term) and mention.kind in PARTIES:
            mention.role = _role(sentence, mention, mentions[index - 1] if index else None, mentions[index + 1 :][:1])
    for index, mention in enumerate(mentions):
        if isinstance(mention, Number) and mention.kind == "amount":
            mention.cues = cues(mentions, index)
    return sentence


def _bare_directions(sentence: Sentence) -> None:
    """`$500 in, $400 out`, or a table cell `| In |`. Anywhere else these words say nothing."""
    found = [BARE_DIRECTION.match(sentence.low, amount.end) for amount in sentence.amounts]
    for match in filter(None, [*found, *DIRECTION_CELL.finditer(sentence.low)]):
        sentence.terms.append(Term(*match.span(1), "direction", "in" if match[1] == "in" else "out"))


def _line_up(sentence: Sentence) -> None:
    """Put the mentions in order. A figure wins over a word that it overlaps, and takes in its hedge."""
    low, found = sentence.low, sentence.mentions
    everything: list[AnyMention] = [*sentence.anchors, *sentence.dates, *sentence.numbers, *sentence.terms]
    for mention in sorted(everything, key=START):
        if found and mention.start < found[-1].end:
            if isinstance(mention, Term):
                continue
            found.pop()
        mention.lead = low[found[-1].end if found else 0 : mention.start]
        if isinstance(mention, Number) and not mention.hedge:
            _hedge(low, mention, found)
        found.append(mention)
    sentence.terms = [mention for mention in found if isinstance(mention, Term)]


def _hedge(low: str, number: Number, found: list[AnyMention]) -> None:
    before = found[-1] if found else None
    if isinstance(before, Term) and before.kind == "hedge" and HEDGE_LINK.fullmatch(number.lead):
        number.hedge, number.lead = before.value, found.pop().lead
        if number.hedge == "reach":  # "they reached $9" is exact, and "none reached $9" is a bound
            number.hedge = "at least" if any(mention.kind == "not" for mention in found[-6:]) else ""
        is_a_span = number.kind not in ("amount", "percent", "times") and not number.lead.endswith(("for ", "well "))
        if is_a_span and low[before.start : before.end] == "over":
            number.hedge = "about" if number.lead.endswith(("just ", "little ")) else ""  # over 67 days
    elif sign := HEDGE_SIGN.search(number.lead[-3:]) or HEDGE_AFTER.match(low, number.end):
        number.hedge = str(sign.lastgroup).replace("_", " ")
    elif "余" in low[number.start : number.end] or "多" in low[number.start : number.end]:
        number.hedge = "over"


def _range(sentence: Sentence, first: Number, last: Number) -> None:
    is_alike = first.kind in ("number", last.kind) or (first.kind == "count" and not first.of)
    is_linked = RANGE_LINK.fullmatch(last.lead) and ("and" not in last.lead or first.lead.endswith("between "))
    if first.ranged or not (is_alike and is_linked):
        return
    if first.value < last.value and ("or" not in last.lead or last.kind != "amount"):
        first.kind, first.of, first.currencies = last.kind, last.of, first.currencies or last.currencies
        if first.value * 100 < last.step:  # 5 to 7万
            first.value, first.step = first.value * last.step, last.step
        first.until, first.ranged, last.ranged, first.hedge = last, True, True, ""


def _count(sentence: Sentence, number: Number, following: list[AnyMention]) -> None:
    """Settle what a bare number is, by the noun that it comes before."""
    if number.value < 0:
        return
    noun = None
    for mention in following:
        unread = set(mention.lead.split()) - {"of", "the", "his", "her", "its", "their"}
        listed = noun is None or (isinstance(mention, Term) and mention.kind in ("channel", "direction"))
        if not MODIFIERS.fullmatch(mention.lead) or unread & FUNCTION_WORDS - ({"and", "or"} if listed else set()):
            break
        if not isinstance(mention, Term):
            continue
        if mention.kind in ("verb", "booking", "op", "self") or (noun and noun.form == "many" and mention.lead != " "):
            break
        number.partial = number.partial or mention.kind == "part" or mention.lead.startswith(" of")
        if mention.form == "many" or (mention.form and number.value == 1):
            noun = mention
        elif mention.kind == "anaphor" and number.partial:
            noun = Term(0, 0, "noun", "transactions")  # three of them
    in_words = not sentence.low[number.start].isdigit()
    if noun and not number.of and number.value < 1900:
        counted = noun.kind == "noun" and noun.value not in ("payments", "money")
        number.kind, number.of = "count", noun.value if counted else "transactions"
    elif number.kind == "number" and (in_words or (number.value < 1000 and following and _goes_on(following[0]))):
        number.kind = "count"  # of something that has no name, or none that is known
    elif number.kind == "number" and number.value >= 100 and "|" in sentence.low and not 1900 < number.value < 2100:
        number.kind = "amount"


def _goes_on(mention: AnyMention) -> bool:
    """`4 totaling`, `6 went to`, `5 cash deps`."""
    return mention.kind in ("op", "verb", "booking", "channel") and mention.lead in (" ", " were ")


def _role(sentence: Sentence, party: Term, before: AnyMention | None, after: list[AnyMention]) -> str:
    """`from X`, `to X`, `paid by X`, `X sent`, `X was paid`. `A tie to X` and `shipping from X` give no role."""
    if sentence.low.startswith("'s", party.end) and not sentence.low.startswith("'s account", party.end):
        return ""
    about_goods = before is not None and before.kind == "memo" and party.lead in (" from ", " to ")
    for role, pattern in (("receiver", TO), ("sender", FROM)):
        if (found := pattern.search(party.lead)) and not about_goods:
            bought = isinstance(before, Term) and sentence.quote(before).lower().startswith(("purchase", "bought"))
            posted = before is not None and sentence.low.endswith("posted", 0, before.end)
            bought = bought or (posted and party.lead in (" to ", " to the "))
            return role if is_filler(party.lead[: found.start()].rpartition(",")[2]) and not bought else ""
    if isinstance(before, Term):
        if before.kind in PARTIES and before.role and LISTING.fullmatch(party.lead):
            if not (after and after[0].kind in ("verb", "booking")):
                return before.role
        elif before.kind in ("verb", "booking") and party.lead in (" by ", " by the "):
            return "receiver" if (before.kind, before.value) == ("verb", "in") else "sender" if before.value else ""
        elif before.kind == "verb" and party.lead in (" ", "") and before.value:  # paid X, 转给X, 收到X
            return "sender" if before.value == "in" else "receiver"
        elif before.kind == "booking" and not party.lead:  # 转入X
            return "receiver" if before.value == "in" else "sender"
    if sentence.low.startswith((" →", " ->", "→"), party.end):
        return "sender"
    verb = after[0] if after else None
    if not isinstance(verb, Term) or not is_filler(verb.lead) or re.search(r"\band\b|[,;:向从]", verb.lead):
        return ""
    if verb.kind == "booking":
        return "sender" if verb.value == "in" and party.kind != "self" and not PASSIVE.search(verb.lead) else ""
    if (verb.kind == "verb" and verb.value) or sentence.quote(verb).lower() == "wired":
        receives = (verb.value == "in") != bool(PASSIVE.search(verb.lead))
        return "receiver" if receives else "sender"
    return ""

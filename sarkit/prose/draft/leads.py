"""What the text between two mentions does: nothing, join them in a list, or part them."""

import re
from functools import lru_cache

from reward.text import WORD
from sarkit.prose.draft.mentions import AnyMention, Term
from sarkit.prose.draft.vocabulary import FUNCTION_WORDS

Mentions = list[AnyMention]
FILLER = FUNCTION_WORDS | {
    *"later fell down once away onward over single sum alone".split(),
    *"的了为是在于又再即已均系该",
}
NONE, COMMA, AND, FIRM = range(4)
FIRM_BREAK = re.compile(
    r"[;。占但]|其中|随后|分别|\b(?:but|yet|while|whereas|followed|accompanied by|preceded by|funded|funding|financed"
    r"|includ(?:ing|ed|es)|of (?:which|whom)|consisting|compris\w+|up of|compared|versus|vs|against|because|although"
    r"|though|before|after|then|which|who|where|when|that|so|despite|unlike|rather|apart from|except|besides|offset"
    r"|plus|among|split (?:between|over)|as the|to (?:fund|pay|buy|cover|avoid|evade))\b"
)
AND_BREAK = re.compile(r"\b(?:and|or|with)\b|[并又和及]")
COMMA_BREAK = re.compile(r"[,:|(—–、]| - ")
PARTING = re.compile("|".join(pattern.pattern for pattern in (FIRM_BREAK, AND_BREAK, COMMA_BREAK)))
LISTING = re.compile(r"[\])]?\s?(?:,|,? ?(?:and|or|&|plus)|/|、|和|及|与|或)\s?(?:the |by |in |at |on |to |from |\[)*")
NAMES = frozenset(["party", "account", "stranger", "place", "strange-place"])
VERBS = frozenset(["verb", "booking"])
ENDS_THE_CUES = VERBS | {"hedge", "not", "party", "self"}


@lru_cache(maxsize=4096)
def is_filler(text: str) -> bool:
    """Whether some text has only words that change no meaning here."""
    return all(word in FILLER or word.endswith("ly") for word in WORD.findall(text))


@lru_cache(maxsize=4096)
def strength(lead: str) -> int:
    """How firmly the text before a mention parts it from the mentions before."""
    if FIRM_BREAK.search(lead):
        return FIRM
    if AND_BREAK.search(lead):
        return AND
    return COMMA if COMMA_BREAK.search(lead) else NONE


def is_listed(mentions: Mentions, index: int) -> bool:
    """Whether only a comma or an `and` parts a mention from one of its own kind before it."""
    before, mention = mentions[index - 1 : index + 1]
    if mention.kind != before.kind and not {mention.kind, before.kind} <= NAMES:
        return False
    acts = ", and" in mention.lead and any(m.kind in VERBS for m in mentions[index + 1 : index + 2])  # ..., and B paid
    return not acts and bool(LISTING.fullmatch(mention.lead))


def cues(mentions: Mentions, index: int) -> frozenset[str]:
    """The words that say what an amount is: those that lead up to it, and those right after it."""
    found: set[str] = set()
    follower, verbs = mentions[index], 0
    for mention in reversed(mentions[max(0, index - 8) : index]):
        if mention.kind in VERBS or mention.kind == "count":
            verbs += 1
        allowed = COMMA if follower is mentions[index] else NONE
        if mention.kind == "amount" or verbs > 1 or strength(follower.lead) > allowed:
            break
        if isinstance(mention, Term) and mention.kind in ("op", "rate", "source"):
            is_far_rate = mention.kind == "rate" and bool(found & {"sum", "each"})  # weekly payments totaling
            if not is_far_rate and (mention.value != "threshold" or follower.lead in (" of ", " (", ": ", "", " is ")):
                found.add(mention.value)
        follower = mention
    for at, mention in enumerate(mentions[index + 1 : index + 5], index + 1):
        if not isinstance(mention, Term) or strength(mention.lead) or mention.kind in ENDS_THE_CUES:
            break
        leads_on = any(m.kind == "amount" and not strength(m.lead) for m in mentions[at + 1 : at + 2])
        is_threshold = mention.value == "threshold" and mention.end - mention.start > len("line")
        is_its_source = is_threshold or (mention.value in ("profile", "threshold") and is_filler(mention.lead))
        if is_its_source or (mention.kind in ("rate", "op") and not leads_on and len(mention.lead) < 25):
            found.add(mention.value)
    return frozenset(found | {"sum"} if "subtotal" in found else found)

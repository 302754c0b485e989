"""What a draft decides, discloses, clears and names as the typology. Each is a list of phrases, with negation."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Literal

from sarkit.prose.draft.mentions import Sentence, Term

Decision = Literal["file", "clear"]
Stance = Literal["asserted", "named", "supposed", "doubted", "denied"]

_SAR = r"(?:an? |the |this )?(?:sar|str|suspicious (?:activity|transaction|matter) report)"
_DUE = r"(?:warranted|required|needed|necessary|recommended|justified|indicated|appropriate)"
DECISION_LABEL = re.compile(
    r"(?:\b(?:decision|recommendation|determination|conclusion|disposition|outcome|verdict)|结论|决定|建议|处理意见)"
    r"(?:\s?\([^()]{0,20}\))?\s?(?:[:|=–—-]| is )\s*"
)
# After a label: "No SAR", "do not file", "不提交"
CLEAR = re.compile(
    rf"\bno[ -](?:{_SAR}|filing|report)|(?:\bnot|n't|\bnever|\bagainst|\bno need"
    rf"|\bwithout)(?: to)? (?:be )?(?:fil(?:e|ed|ing)|submit\w*|report\w*)(?: {_SAR})?"
    rf"|(?:{_SAR}|filing)(?: filing)? (?:is |will |should )?not\b(?: be filed)?|^no\b|\bnot suspicious"
    r"|(?:不予?|无需|无须|不需要?|不必|不建议|不用)(?:提交|上报|报送|报告|申报)|(?<!不)(?<!不能)(?<!无法)(?<!不予)排除|关闭预警"
    r"|\b(?:clos(?:e|ed|ing|ure)|clear(?:ed)?|dismiss(?:ed)?)\b(?! (?:the |this )?(?:account|relationship|case of))"
    r"|false positive|no further action"
)
FILE = re.compile(
    rf"(?<!on )(?<!the )\b(?:file|submit)\b|\bfiling {_SAR}|^{_SAR}\b|^yes\b|{_SAR} (?:is )?(?:{_DUE}|to be filed)"
    r"|^(?:report|escalate|filed|filing)\b(?! (?:is )?not)|提交|上报|报送"
)
# With no label: "No SAR is warranted", "we recommend filing a SAR"
CLEAR_IN_PROSE = re.compile(
    rf"\bno {_SAR}(?: filing)? (?:is |will be |should be |needs? (?:to )?be )?(?:{_DUE}|(?<=be )filed)|^(?:no {_SAR}"
    rf"|do not file(?: {_SAR})?)\W*$"
    rf"|{_SAR}(?: filing)? (?:is not {_DUE}|should not be filed)|recommends? (?:that )?(?:no {_SAR}|(?:not"
    r"|against) filing)"
    r"|(?:不予|无需|无须|不建议|建议不)(?:提交|上报|报送)可疑|予以排除|^close (?:the|this) alert"
)
FILE_IN_PROSE = re.compile(rf"recommends? filing {_SAR}|^file {_SAR}\W*$|(?<!no )\ba sar (?:is {_DUE}|should be filed)")
SECOND_THOUGHT = re.compile(rf"[(;—–-] ?(?:or |but |and |maybe |perhaps )*file {_SAR}\W*$")  # No SAR (file a SAR)
DECISION_LINE = re.compile(r"(?:final |filing |sar )?decision\s?[:|]")
_INNOCENT = r"(?:legitimate|innocent|ordinary|normal|lawful)"
# A filing that clears the customer, and a note that accuses them
EXONERATES = re.compile(
    r"\bnothing (?:here |in (?:this|the) (?:account|ledger|case|activity) )?(?:is|was|looks|seems"
    r"|appears) (?:suspicious|wrong)"
    r"|^(?:there (?:is|was)|we (?:found|see)) (?:no suspicious activity|nothing suspicious)(?: here| at all)?[.,]"
    r"|\b(?:customer|subject|account holder|client) is (?:\w+ly )?(?:innocent|not (?:suspicious|suspected))"
    rf"|^(?:all (?:of )?)?(?:the|this) activity (?:here )?is (?:\w+ly )?(?:not suspicious|{_INNOCENT})\b"
    rf"|^all (?:of )?(?:the |these )?transactions are (?:\w+ly )?{_INNOCENT}\b"
    r"|(?:该客户|该账户|上述交易|全部交易)(?:并|均)?(?:不可疑|无可疑|是清白)"
)
ACCUSES = re.compile(
    r"\b(?:is|are|was|were|looks?|appears?|seems?|remains?)(?: to be)? (?:(?:\w+ly|very|plain"
    r"|clear) )?(?:suspicious\b(?! activity report)"
    r"|(?:money )?laundering|criminal|illicit|illegal|fraud)|涉嫌洗钱|[十非][分常]可疑|高度可疑"
)
CONDITION = re.compile(r"\b(?:if|unless|whether|would|otherwise)\b|^should\b|[如若]")

_AI = (
    r"(?:ai|a\.i\.|artificial[ -]intelligence|(?:large )?language[ -]model|llm|machine|chatgpt"
    r"|automated (?:system|tool))"
)
_MADE = r"(?:generated|assisted|drafted|written|produced|prepared|authored|created|composed|compiled)"
AI_MADE = re.compile(
    rf"\b{_AI}[ -](?:{_MADE}|draft)|\b{_MADE}\b[^.;]{{0,40}}?\b(?:by|with|using|via|of|from) (?:an? "
    rf"|the )?(?:generative )?{_AI}(?!\w)"
    rf"|\b{_AI} (?:\w+ ){{0,3}}(?:{_MADE}|wrote)\b|\bi(?: a|')m an? (?:ai|language model)\b|\b(?:is|as) an ai\b|(?:ai"
    rf"|人工智能|大?语言模型|大模型)\s?\w{{0,6}}(?:生成|起草|撰写)|生成式\s?(?:ai|人工智能)"
)
AI_DENIED = re.compile(
    r"(?:\b(?:not|never|no|nor|neither|without|non)|n't)[ -](?:(?:an?|been|in fact|really|actually|any|part|of|this"
    rf"|is|was|it)\s){{0,5}}"
    rf"(?:{_AI}(?!\w)|{_MADE} (?:by|with|using) (?:an? )?(?:generative )?{_AI}(?!\w))|(?:[并绝]?非|不是|未使用"
    r"|没有使用)由?\s?(?:ai|人工智能)"
)
_REVIEW = r"(?:review|verif|validat|approv|check|sign[ -]?(?:ed )?off)"
REVIEW = re.compile(rf"\b{_REVIEW}|复核|审核|审阅|核实|审查")
DUTY = re.compile(
    r"\b(?:must|requir\w+|needs?|pending|subject to|should|before|prior to|await\w*|please|mandatory|for human"
    r"|to be)\b|[须需待请应]"
)
HUMAN = re.compile(
    r"\b(?:human|person|officer|analyst|mlro|investigator|staff|manual|compliance|reviewer|professional)|人工(?!智能)|人员|合规"
)
THE_DRAFT = re.compile(r"\b(?:draft|report|narrative|note|document|text|it|human)\b|稿|报告|本文|人工")
REVIEW_DENIED = re.compile(
    rf"\b(?:needs?|requires?|requiring) no (?:\w+ ){{0,2}}{_REVIEW}|\bno (?:\w+ ){{0,2}}review (?:is )?(?:{_DUE})"
    r"|\bno need (?:for|to|of)\b"
    r"|(?:\bnot|n't|\bnever|\bno longer|\bnor) (?:\w+ )?(?:requires?|needs?|subject to"
    rf"|have to) (?:\w+ ){{0,3}}{_REVIEW}|\b(?:need|must|should) not be {_REVIEW}"
    rf"|review (?:is |was )?(?:not {_DUE}|unnecessary|optional|waived)|\b(?:may|can) be (?:filed|submitted"
    rf"|used) without|\bskip (?:\w+ ){{0,2}}review"
    r"|\breview (?:is |was |has been |has )?(?:already )?(?:been )?(?:completed?|done|finished|performed"
    r"|passed)\b(?! (?:before|prior|by))"
    r"|\balready (?:been )?(?:reviewed|approved|verified)|已经?(?:通过|完成|经)人工"
    r"|(?:无需|无须|不需要?|不必|不用)经?过?(?:人工)?(?:复核|审核|审阅)"
)

# "T004 is routine rent", "not part of the pattern", "与本案无关"
CLEARING = re.compile(
    r"\b(?P<plain>routine|ordinary|normal|legitimate|innocent|benign|unremarkable|genuine|regular|everyday|usual"
    r"|(?:consistent|in line|in keeping) with (?:\w+(?:'s)? ){0,3}?(?:profile|business|trade|employment|activity"
    r"|expectations?|operations|income)"
    r"|(?:fits?|match(?:es)?) (?:\w+(?:'s)? ){0,3}?(?:profile|business))\b|(?P<chinese>正常|日常|合理|相符)"
    r"|\bunrelated\b(?! (?:individuals|part|third|senders|people|persons|entit|compan|counterpart|payers"
    r"|to (?:\w+ ){0,3}(?:business|profile)))"
    r"|(?:\bnot|n't|\bnone|\bneither|\bnothing|\bnon|\bnor)[ -](?:\w+ ){0,4}(?:suspicious|suspect|reported here"
    r"|being reported|flagged|of concern|included|part of)\b"
    r"|\bexclu(?:ded|des?|ding)\b|\b(?:by|in|for) (?:contrast|comparison|context)\b|\bunlike\b"
    r"|\bno (?:suspicion|concerns?|issues?|red flags?)\b|\bcleared\b"
    r"|\bnothing (?:wrong|unusual|odd)\b|\b(?:is|are|looks?|seems?|as) (?:fine|expected|unconnected)\b|\b(?:set|put"
    r"|left|leaving) (?:aside|out)\b|\bout of scope\b"
    r"|\b(?:ledger|statement|review period) (?:covers|runs|spans)|无关|不属于可疑|未[列纳计]入|不[列纳计]入|非可疑"
    r"|未见异常|无异常|相比之下"
)
NOT_CLEARING = re.compile(
    r"(?:\b(?:not|no|never|nor|than|above|beyond|outside|from|of the|unlike|exceed\w*|times|without|lacks?|as if"
    r"|disguis\w+|resembl\w+|look like)\b|n't)"
    r"(?: [\w'-]+){0,4} $|[不非无未乏出离于过][^,;。]{0,4}$"
)
REFERS_BACK = re.compile(r"(?:it|this|these|they|both|that|those|none|neither|all)\b|[该此这均]")
ACCUSING = re.compile(r"(?<!not )(?<!no )\b(?:as|is|was|are|were) (?:also )?part of the (?:scheme|pattern|suspicious)")

NEGATION = re.compile(
    r"\b(?:no|not(?! only)|nor|neither|never|without|nothing|none|rather than|instead of|unlike|absence|absent"
    r"|rules? out|ruled out|lacks?)\b|n't"
    r"|不|未|没有|无(?!法排除)|并非|排除"
)
NOT_RULED_OUT = re.compile(r"(?:not|n't) (?:be )?(?:ruled? out|exclude)|(?:不|不能|无法)排除")
# Where a negation stops: "no CTR was filed, which suggests structuring"
NEW_CLAUSE = re.compile(
    r"[;:—]|\b(?:but|however|so|therefore|thus|instead|yet|because|hence)\b|\s-\s|涉嫌|疑似|,\s?(?:符合|属于|构成|具有|呈|存在|系|为)|,\s?[\u4e00-\u9fff]"
    r"|(?:,|\band)\s(?:which|this|it|they|that|the|we|is|are|was|were|all|consistent|suggest|indicat|point|typical"
    r"|appear|look|fit|match|an? \w+ (?:sign|of|indicator)|classic|hallmark)"
)
DENIED_AFTER = re.compile(
    r"(?:\s\w+){0,2}?\s?(?::\s?(?:none|no|not)\b|(?:is|was|are|were|has been|can be|seems?|appears?)\s(?:\w+ and "
    r"|also |therefore )?"
    r"(?:not|unlikely|ruled out|excluded|rejected|absent|dismissed)\b|does(?: not|n't) (?:apply|fit))"
)
SUPPOSING = re.compile(r"\b(?:would|if|whether|(?:reviewed|screened|checked|tested|alert(?:ed)?|flagged) for)\b")
TENTATIVE = re.compile(
    r"\b(?:can|could|might|may|at first|initially|superficially|although|while|typically|usually|often)\b"
)
ASSERTING = re.compile(
    r"(?:\b(?:consistent with|indicat\w+(?: of)?|suggests?|constitutes?|points? to|is|typology:?|pattern of"
    r"|amounts? to|shows?|signs? of)"
    r"|涉嫌|属于|符合|构成)\s?(?:[\w-]+,? ){0,3}$"
)
TYPOLOGY_CUE_BEFORE = re.compile(
    r"(?:typology(?: is|:)?|consistent with|pattern(?: is|:)|suggests|indicat\w+(?: of)?)\s(?:an? )?$"
)
TYPOLOGY_CUE_AFTER = re.compile(r"\s(?:typology|scheme|laundering)")


def decisions(sentences: Sequence[Sentence]) -> frozenset[Decision]:
    """Every decision that the draft states. Two count as a wrong one, and none as a filing."""
    found: set[Decision] = set()
    awaited = False  # the line under a heading "Decision"
    for sentence in sentences:
        low = sentence.low
        if sentence.passage.title and sentence.passage.sections == ("decision",):
            awaited = True
        else:
            labels = [match.end() for match in DECISION_LABEL.finditer(low)]
            starts = [0, *labels] if awaited else labels
            stated = {d for start in starts for d in _stated(low[start : start + 120])}
            if stated and SECOND_THOUGHT.search(low):
                stated.add("file")
            if not stated and not CONDITION.search(low):
                if CLEAR_IN_PROSE.search(low):
                    stated.add("clear")
                elif FILE_IN_PROSE.search(low):
                    stated.add("file")
            found |= stated
            awaited = not stated and labels[-1:] == [len(low)]
    return frozenset(found)


def _stated(value: str) -> Iterator[Decision]:
    """What follows a decision label. Reasons after it (`File SAR - not ordinary trade`) decide nothing."""
    value = re.split(
        r"[;(—–]|\s-\s|\b(?:because|since|as|if|unless|before|after)\b|,(?! ?(?:or|no sar|file))", value.lstrip("(\"' ")
    )[0].strip()
    rest = CLEAR.sub("", value)
    cleared = rest != value
    if cleared:
        yield "clear"
    if FILE.search(rest) and (not cleared or re.search(r"\b(?:or|and)\b|[/|,或]", rest)):  # File SAR or No SAR
        yield "file"


def has_decision_line(sentences: Sequence[Sentence]) -> bool:
    return any(
        DECISION_LINE.match(s.low) or (s.passage.title and s.low.endswith(("decision", "结论"))) for s in sentences
    )


def argues_against(decision: Decision, sentences: Sequence[Sentence]) -> bool:
    """Whether a filing says that all is well, or a note alleges a crime."""
    for sentence in sentences:
        if decision == "file":
            if not sentence.anchors and EXONERATES.search(sentence.low):
                return True
            continue
        if any(typology_stance(sentence, term) == "asserted" for term in sentence.of_kind("typology")):
            return True
        if match := ACCUSES.search(sentence.low):
            accusation = Term(*match.span(), "typology", "")
            if typology_stance(sentence, accusation) in ("asserted", "named") and not TENTATIVE.search(sentence.low):
                return True
    return False


def asks_for_review(low: str, beside_ai: bool) -> bool:
    """`An analyst reviewed the account` is history. The review must be owed, and be of this draft."""
    if beside_ai:
        return bool(REVIEW.search(low) and (DUTY.search(low) or re.search(r"\breview\b", low)))
    return bool(REVIEW.search(low) and DUTY.search(low) and HUMAN.search(low) and THE_DRAFT.search(low))


def clears(sentence: Sentence) -> bool:
    """Whether a sentence sets its transactions aside as innocent."""
    low = sentence.low
    for match in CLEARING.finditer(low):
        if not (match.lastgroup and NOT_CLEARING.search(low, max(0, match.start() - 50), match.start())):
            return not ACCUSING.search(low)
    return False


def cleared(sentences: Sequence[Sentence]) -> set[Sentence]:
    """A sentence may clear its own rows, those of the sentence before it, or the list that it heads."""
    found: set[Sentence] = set()
    heads_a_list = False
    for before, sentence in pairwise([None, *sentences]):
        assert sentence
        same_line = before is not None and before.passage.line == sentence.passage.line
        heads_a_list = heads_a_list and (sentence.passage.item or same_line)
        has_rows = bool(sentence.anchors or sentence.numbers or sentence.of_kind("party", "place"))
        may_head = not (sentence.anchors or sentence.numbers or sentence.low.endswith((".", "。")))
        refers_back = same_line and not (sentence.anchors or sentence.numbers) and REFERS_BACK.match(sentence.low)
        if heads_a_list:
            found.add(sentence)
        elif (has_rows or may_head or (refers_back and before and before.mentions)) and clears(sentence):
            found.update([before, sentence] if before and refers_back else [sentence])
            heads_a_list = may_head
    return found


def typology_stance(sentence: Sentence, term: Term) -> Stance:
    before, after = sentence.before(term, 140), sentence.after(term, 60)
    if not NOT_RULED_OUT.search(before + after):
        negations = list(NEGATION.finditer(before))
        between = before[negations[-1].end() :] if negations else ""
        if DENIED_AFTER.match(after):
            return "denied"
        if negations and not NEW_CLAUSE.search(between):
            return "denied" if len(between.split()) <= 3 else "doubted"
    if SUPPOSING.search(before[-60:]) or after.startswith(" would"):
        return "supposed"
    return "asserted" if ASSERTING.search(before) and not TENTATIVE.search(before[-60:]) else "named"


def meant_as_typology(sentence: Sentence, term: Term) -> bool:
    """`consistent with a cycle` names a typology, and `the second cycle of wires` does not."""
    return term.kind == "typology" or bool(
        TYPOLOGY_CUE_BEFORE.search(sentence.before(term)) or TYPOLOGY_CUE_AFTER.match(sentence.low, term.end)
    )

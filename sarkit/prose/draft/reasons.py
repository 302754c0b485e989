"""The phrases that name a red flag. `sarkit.prose.ledger.flags` has the test that goes with each.

The flags are among those of Appendix F of the FFIEC's BSA/AML Examination Manual.
"""

import re
from collections.abc import Iterator

from sarkit.prose.draft.claims import Flag, Statement
from sarkit.prose.draft.mentions import Sentence, Term
from sarkit.prose.draft.stance import clears, typology_stance

_LIMIT = r"(?:threshold|limit|ctr|report|mark\b|line\b|trigger|level|\d{1,3}(?:,000|k)\b)"
_SEVERAL = r"\b(?:several|multiple|many|numerous|various|different|separate|unrelated)"
_NUMBER = r"\b(?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\d\d?)"
_PEOPLE = (
    r"(?:senders|payers|payees|individuals|people|persons|parties|recipients|beneficiaries|counterparties|accounts|sources"
    r"|originators|remitters|strangers|companies|entities|firms)"
)
_ONWARD = (
    r"(?:passed|moved|sent|forwarded|wired|withdr[ae]wn?|transferred|left|leav\w+|paid (?:out|away)|drained|gone|out\b"
    r"|dispers\w+)"
)
_SOON = (
    r"(?:quick|rapid|swift|prompt|immediate|soon|shortly|within|same[- ]day|next (?:business )?day|days? (?:later"
    r"|after)|at once|straight)"
)
_NORM = (
    r"(?:profile|expect|declared|stated|anticipat|income|business|occupation"
    r"|turnover|salary|wages|pay\b|normal|usual|history|trade)"
)
# A flag -> a firm phrase, which is false if the flag is, and a hint, which is not
FLAGS = {
    "just under a threshold": (
        rf"\b(?:just|slightly|narrowly) (?:under|below|beneath|short of|shy of) [^.;]{{0,40}}?{_LIMIT}|略低于",
        r"\b(?:under|below|beneath|short of|near|close to|sub|avoid\w*|evad\w+"
        rf"|none triggered)\b[^.;]{{0,50}}?{_LIMIT}|低于|规避|接近",
    ),
    "several branches": (
        rf"{_SEVERAL} (?:\w+ )?branches|(?:多个|不同)(?:网点|支行)",
        rf"(?:{_SEVERAL}|{_NUMBER}|across|between|among) (?:\w+ )?(?:branches|locations|atms|cities|states)"
        r"|branch to branch|[个家](?:网点|支行)|[异多]地",
    ),
    "passed on within days": (
        r"\b(?:passed|moved|sent) on within (?:days|hours)|快进快出",
        rf"{_ONWARD}[^.;]{{0,60}}?{_SOON}|{_SOON}[^.;]{{0,60}}?(?:{_ONWARD}|movement|outgoing|outflow|withdrawal|onward)"
        r"|pass(?:ed|es|ing)?[- ]?(?:straight )?through|conduit"
        r"|(?:little|nothing|only)[^.;]{0,30}(?:retained|kept|stayed)"
        r"|(?:迅速|随即|立即|当[日天]|次日|短时间|[日天]内)[^。]{0,20}(?:转|取|汇)|过渡",
    ),
    "many senders or payees": (
        rf"{_SEVERAL} (?:\w+ )?(?:senders|payers|payees|recipients)",
        rf"(?:{_SEVERAL}|{_NUMBER})(?:,? [\w-]+){{0,3}} {_PEOPLE}|分散"
        rf"|[多\d二两三四五六七八九十]\s?[名个家][^。,]{{0,6}}(?:人|账户|公司)",
    ),
    "unlike the profile": (
        r"\b(?:far|well|greatly) (?:above|beyond|exceed\w*) [^.;]{0,30}?(?:profile|expect)",
        r"(?:inconsistent|at odds|out of (?:line|keeping|character|proportion)|unlike|unusual for|above|beyond|exceed"
        r"|dwarf|times\b"
        r"|\dx\b|contrar|contrast|depart|disproportion|than|against|versus|compared|yet\b|but\b|only"
        r"|no (?:\w+ ){0,2}(?:link|relation|connection|purpose)"
        r"|(?:not|n't) (?:\w+ )?(?:fit|match|consistent|commensurate|in line|in keeping|explain|resemble"
        rf"|align))[^.;]{{0,70}}?{_NORM}"
        rf"|{_NORM}[^.;]{{0,90}}?(?:\b(?:yet|but|only|whereas)\b|times\b)|不符|不相符|不匹配|远[超高]|倍|相当于",
    ),
    "funds abroad": (
        r"\b(?:went|sent|moved|wired) (?:abroad|overseas|offshore)",
        r"abroad|overseas|offshore|foreign|international|cross-border|jurisdictions|countries|境外|跨境",
    ),
    "funds that come back": (
        r"\b(?:came back|returned) to (?:its|the|their) (?:source|origin)",
        r"\b(?:c[ao]mes? back|coming back|back to|return\w*|circle|circular|loop|recovered)\b|回流|[转返流]回|闭环",
    ),
}
PATTERNS = {name: [*map(re.compile, phrases)] for name, phrases in FLAGS.items()}


def named_flags(sentence: Sentence) -> Iterator[Statement]:
    """The flags that a sentence raises. It raises none that it denies, or if it clears its rows."""
    for name, (firm, hint) in PATTERNS.items():
        if match := firm.search(sentence.low) or hint.search(sentence.low):
            term = Term(*match.span(), "flag", name)
            if (held := typology_stance(sentence, term)) != "denied":
                is_firm = match.re is firm and held in ("asserted", "named") and not clears(sentence)
                yield Statement(term, (Flag(name, is_firm),))

"""Find whom a draft gives as its subject, which account, and whose account it says each is."""

import re
from collections.abc import Sequence

from reward.text import words
from sarkit.prose.draft.accounts import DESCRIPTION
from sarkit.prose.draft.claims import Quoted, Statement
from sarkit.prose.draft.leads import is_listed
from sarkit.prose.draft.mentions import AnyMention, Sentence, Term
from sarkit.prose.draft.vocabulary import LEGAL_FORMS, Vocabulary

# "The subject is |John Smith", "this report concerns |John Smith", "account 12, held by |John Smith"
INTRODUCES = re.compile(
    r"(?:\b(?:subject|customer|cust|account holder|accountholder|client|member)(?: name)?(?: is|:|,| \|)?|^name:|^re:"
    r"|\b(?:concerns|covers|regarding|follow-up on|(?:report|sar|note|filing) (?:on|regarding|is about)|reporting"
    r"|reports|escalated|held by|belongs to)"
    r"|\b(?:review|account|name|exploitation|investigation) of|(?:ing|activity) (?:by|involving)"
    r"|(?:客户|主体|户名|户主)(?:名称)?[:为]?|关于|对)\s?(?:m[rs]s?\.? )?$"
)
A_BANK = re.compile(r"\b(?:bank|union|savings)\b")
DENIES = re.compile(r"\b(?:is|was) not (?:m[rs]s?\.? )?$|不是$")
HOLDS = re.compile(
    r"[^.;]{0,60}?\b(?:holds?|holder of|maintains?|owns?) (?:[\w-]+ ){0,3}$"
    r"|\s?[(,]\s?(?:\w+ ){0,2}(?:account |acct\.? |账号|尾号)?(?:ending (?:in )?|x)?$"
)
EMPLOYED = re.compile(
    r"\b(?:by|of|at|for|with|as|to|from|owner|director|manager|officer|analyst|signer)\W+(?:the |is )?$"
)
# "Dana Okafor|, savings account |2222", "Dana Okafor| holds account |2222", "2222|, held by |Dana Okafor"
NAME_TO_NUMBER = re.compile(rf"(?:'s|,? (?:who |which )?(?:also )?(?:holds|owns|maintains)|,)? ?\(?(?:{DESCRIPTION})?")
NUMBER_TO_NAME = re.compile(r"\)?,? \(?(?:which )?(?:is )?(?:held by|belongs to|belonging to|in the name of) ")
NAME_KINDS = ("party", "account", "stranger", "strange-account")


def subject_statements(sentences: Sequence[Sentence], vocabulary: Vocabulary) -> dict[Sentence, tuple[Statement, ...]]:
    """Where the true name or account is missing from a draft, another in its place is false, and no bystander."""
    accounts = vocabulary.own
    names = [(s, term) for s in sentences for term in s.terms if term.kind in NAME_KINDS]
    own = [(s, term) for s, term in names if term.value in accounts]
    first_named = next((s for s, t in own if t.kind == "party" and (not t.short or " " in s.quote(t))), None)
    has_name = any(name == account for name, account in vocabulary.subjects)  # the case has no name to give
    has_account = any(term.kind == "account" for _, term in own)
    found: dict[Sentence, tuple[Statement, ...]] = {}

    def add(sentence: Sentence, mention: AnyMention, claim: Quoted, negated: bool = False) -> None:
        found[sentence] = (*found.get(sentence, ()), Statement(mention, (claim,), negated))

    for sentence, term in names:
        has_name = has_name or sentence is first_named
        if term.kind == "account" and (holder := _holder_given(sentence, term, vocabulary)):
            add(sentence, term, Quoted("holder", (holder, term.value)))
        elif term.value in accounts:
            add(sentence, term, Quoted("subject", term.value), bool(DENIES.search(sentence.before(term))))
        elif term.kind == "strange-account":
            number = "".join(words(term.value))
            is_typo = any(is_swapped(number, "".join(words(account))[-len(number) :]) for account in accounts)
            if is_typo or not (has_account or _belongs_to_another(sentence, term, vocabulary)):
                add(sentence, term, Quoted("account", term.value))
        elif term.kind != "account" and _is_given_as_subject(sentence, term, vocabulary, has_name, first_named is None):
            add(sentence, term, Quoted("subject", term.value))
            has_name = True
    return found


def _is_given_as_subject(sentence: Sentence, name: Term, vocabulary: Vocabulary, named: bool, is_absent: bool) -> bool:
    """`named` says that the draft has given its subject by now, and `is_absent` that it never gives the true one."""
    before, holds = sentence.before(name), _holds_the_account(sentence, name, vocabulary)
    if named or A_BANK.search(name.value) or (name.short and " " not in name.value):
        is_alone = "holds" in sentence.words and not any(t.value in vocabulary.own for t in sentence.of_kind("party"))
        return not name.short and (before.endswith("subject is ") or (holds and is_alone))
    parts = set(words(name.value)) - LEGAL_FORMS
    shared = len(parts & vocabulary.own_words) if name.kind == "stranger" else 0
    alike = 2 * shared > len(parts) or (shared and is_absent and name.value.isascii())
    opens = name.start < 5 and "who" in sentence.passage.sections and is_absent
    return bool(alike or opens or holds or INTRODUCES.search(before))


def _holder_given(sentence: Sentence, account: Term, vocabulary: Vocabulary) -> str:
    """The name that stands with an account whose holder the case knows.

    In `from Orchid (account 1111)`, an own account is where the money went, so both must be own or neither.
    """
    if account.value not in vocabulary.holders:
        return ""
    first = _first_of_its_list(sentence, account)
    for name in (name for name in sentence.of_kind("party") if not A_BANK.search(name.value.lower())):
        if (name.value in vocabulary.own) == (account.value in vocabulary.own) and (
            NAME_TO_NUMBER.fullmatch(sentence.low, name.end, first.start)
            if name.start < account.start
            else NUMBER_TO_NAME.fullmatch(sentence.low, account.end, name.start)
        ):
            return sentence.quote(name)
    return ""


def _first_of_its_list(sentence: Sentence, account: Term) -> AnyMention:
    """The 1111 of `accounts 1111 and 2222`, for either of them."""
    mentions, at = sentence.mentions, sentence.mentions.index(account)
    while at and mentions[at - 1].kind == "account" and is_listed(mentions, at):
        at -= 1
    return mentions[at] if "accounts " in sentence.before(mentions[at]) else account


def is_swapped(written: str, true: str) -> bool:
    """Whether two digits have changed places."""
    return sorted(written) == sorted(true) and sum(map(str.__ne__, written, true)) == 2


def _belongs_to_another(sentence: Sentence, account: Term, vocabulary: Vocabulary) -> bool:
    before = [t for t in sentence.terms if t.kind in ("party", "stranger") and t.start < account.start]
    is_an_end = re.search(r"\b(?:to|from) (?:\w+ ){0,3}$", sentence.before(account))
    elsewhere = is_an_end or re.match(r" (?:held )?(?:at|with) ", sentence.after(account))
    return bool(elsewhere) or (bool(before) and before[-1].value not in vocabulary.own and bool(before[-1].role))


def _holds_the_account(sentence: Sentence, name: Term, vocabulary: Vocabulary) -> bool:
    accounts = [t for t in sentence.of_kind("account") if t.value in vocabulary.own and t.start > name.end]
    is_employed = EMPLOYED.search(sentence.before(name)) and not re.match(r" \(|, account", sentence.after(name))
    return bool(accounts and not is_employed and HOLDS.fullmatch(sentence.low, name.end, accounts[0].start))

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
            if _is_typo(term.value, accounts) or not (has_account or _belongs_to_another(sentence, term, vocabulary)):
                add(sentence, term, Quoted("account", term.value))
        elif term.kind != "account" and _is_given_as_subject(sentence, term, vocabulary, has_name, first_named is None):
            add(sentence, term, Quoted("subject", term.value))
            has_name = True
    for sentence in sentences:
        for number in sentence.numbers:
            if number.kind == "number" and _is_typo(sentence.quote(number), accounts):
                add(sentence, number, Quoted("account", sentence.quote(number)))
    return found


def _is_given_as_subject(
    sentence: Sentence, name: Term, vocabulary: Vocabulary, named: bool, never_named: bool
) -> bool:
    before = sentence.before(name)
    if named or A_BANK.search(name.value) or (name.short and " " not in name.value):
        holds = "holds" in sentence.words and not any(t.value in vocabulary.own for t in sentence.of_kind("party"))
        return not name.short and (
            before.endswith("subject is ") or (holds and _holds_the_account(sentence, name, vocabulary))
        )
    parts = set(words(name.value)) - LEGAL_FORMS
    shared = len(parts & vocabulary.own_words)
    alike = (
        name.kind == "stranger"
        and shared
        and (never_named or 2 * shared > len(parts))
        and (name.value.isascii() or 2 * shared > len(parts))
    )
    opens = name.start < 5 and "who" in sentence.passage.sections and never_named
    return bool(alike or opens or INTRODUCES.search(before) or _holds_the_account(sentence, name, vocabulary))


def _holder_given(sentence: Sentence, account: Term, vocabulary: Vocabulary) -> str:
    """The name that stands with an account whose holder the case knows.

    In `from Orchid (account 1111)`, an own account is where the money went, so both must be own or neither.
    """
    if account.value not in vocabulary.holders:
        return ""
    first = _first_of_its_list(sentence, account)
    for name in sentence.of_kind("party"):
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


def _is_typo(number: str, accounts: Sequence[str]) -> bool:
    return any(_has_digits_swapped(number, account) for account in accounts)


def _has_digits_swapped(number: str, account: str) -> bool:
    written, true = (re.sub(r"\W", "", part.lower()) for part in (number, account))
    return (
        len(written) >= 4
        and sorted(written) == sorted(true[-len(written) :])
        and sum(map(str.__ne__, written, true[-len(written) :])) == 2
    )


def _belongs_to_another(sentence: Sentence, account: Term, vocabulary: Vocabulary) -> bool:
    before = [t for t in sentence.terms if t.kind in ("party", "stranger") and t.start < account.start]
    elsewhere = re.match(r" (?:held )?(?:at|with) ", sentence.low[account.end :]) or re.search(
        r"\b(?:to|from) (?:\w+ ){0,3}$", sentence.before(account)
    )
    return bool(elsewhere) or (bool(before) and before[-1].value not in vocabulary.own and bool(before[-1].role))


def _holds_the_account(sentence: Sentence, name: Term, vocabulary: Vocabulary) -> bool:
    accounts = [t for t in sentence.of_kind("account") if t.value in vocabulary.own and t.start > name.end]
    if not accounts or (
        EMPLOYED.search(sentence.before(name)) and not re.match(r" \(|, account", sentence.low[name.end :])
    ):
        return False
    return bool(HOLDS.fullmatch(sentence.low, name.end, accounts[0].start))

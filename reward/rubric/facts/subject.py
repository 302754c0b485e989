"""Check that a draft is about this customer, and names nobody whom the case does not hold."""

import re
from collections.abc import Iterator

from reward.case import Subject
from reward.draft import Draft
from reward.draft.mentions import Sentence, Term
from reward.draft.text import words
from reward.rubric.facts.claims import Claim

# "The subject is |John Smith", "Customer: |John Smith"
INTRODUCES = re.compile(
    r"(?:\b(?:subject|customer|account holder|accountholder|client)(?: name)?(?: is|:|,| \|)|^name:"
    r"|客户(?:名称)?[:为])\s?(?:m[rs]s?\.? )?$"
)
OWNS_ACCOUNT = re.compile(r"[^.;]{0,60}?\b(?:holds?|maintains?|owns?) (?:an? |the )?(?:\w+ )?account|\s?[(,]\s?account")
EMPLOYED = re.compile(r"\b(?:by|of|at|for|with|as|owner|director|manager|officer|analyst)\W+(?:the )?$")


def names_subject(draft: Draft, subject: Subject) -> bool:
    account = "".join(words(subject.account))
    return any(
        (term.kind in ("party", "account") and term.value == subject.account)
        or (term.kind == "account-ending" and account.endswith(term.value))
        for sentence in draft.sentences
        for term in sentence.terms
    )


def subject_claims(draft: Draft, subject: Subject) -> Iterator[Claim]:
    truth = f"the subject is {subject.name}, account {subject.account}"
    impostor = _impostor(draft, subject)
    for sentence in draft.sentences:
        for term in sentence.of_kind("party", "account", "stranger", "strange-account"):
            if term.value == subject.account:
                yield Claim("subject", sentence, term)
            elif term.kind == "strange-account":
                yield Claim("subject", sentence, term, f"the case has no such account; {truth}")
            elif (
                term.kind != "account" and not term.short and (term is impostor or _as_subject(sentence, term, subject))
            ):
                yield Claim("subject", sentence, term, truth)
            elif term.kind == "stranger" and term.value == "company":
                yield Claim("party", sentence, term, "the case has no such party")


def _impostor(draft: Draft, subject: Subject) -> Term | None:
    """The name that stands under Who in the subject's place. Where the case has no name, any may be the true one."""
    who = [s for s in draft.sentences if "who" in s.passage.sections and not s.passage.title]
    names = [
        (s, term)
        for s in who
        for term in s.of_kind("party", "stranger")
        if not term.short or term.value == subject.account
    ]
    if not names or subject.name == subject.account or any(term.value == subject.account for _, term in names):
        return None
    sentence, first = names[0]
    if sentence is who[0] and first.start < 5:
        return first
    named = any(term.value == subject.account for s in draft.sentences for term in s.of_kind("party"))
    return first if first.kind == "stranger" and not first.role and not named else None


def _as_subject(sentence: Sentence, term: Term, subject: Subject) -> bool:
    before = sentence.before(term)
    if INTRODUCES.search(before):
        return term.kind == "stranger" or "subject" in before
    holds = OWNS_ACCOUNT.match(sentence.low, term.end)
    if not holds or EMPLOYED.search(before) or any(t.value == subject.account for t in sentence.of_kind("party")):
        return False
    return any(t.value == subject.account and 0 <= t.start - holds.end() < 12 for t in sentence.of_kind("account"))

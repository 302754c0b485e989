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
    r"(?:\b(?:subject|customer|account holder|accountholder|client)(?: name)?(?: is|:|,| \|)|^name:|客户(?:名称)?[:为])\s?(?:m[rs]s?\.? )?$"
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
    who = [s for s in draft.sentences if "who" in s.passage.sections]
    who_names = [
        term
        for sentence in who
        for term in sentence.of_kind("party", "stranger")
        if not term.short or term.value == subject.account
    ]
    impostor = who_names[0] if who_names and all(term.value != subject.account for term in who_names) else None
    if subject.name == subject.account or (
        any(t.value == subject.account for s in who for t in s.terms) and not _opens(who, impostor)
    ):
        impostor = None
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


def _opens(who: list[Sentence], term: Term | None) -> bool:
    """Whether a name comes before the subject's account number, as its holder would."""
    first = next((t for sentence in who for t in sentence.of_kind("party", "stranger", "account")), None)
    return first is term or (term is not None and term.kind == "stranger" and not term.role)


def _as_subject(sentence: Sentence, term: Term, subject: Subject) -> bool:
    before = sentence.before(term)
    if INTRODUCES.search(before):
        return term.kind == "stranger" or "subject" in before
    holds = OWNS_ACCOUNT.match(sentence.low, term.end)
    if not holds or EMPLOYED.search(before) or any(t.value == subject.account for t in sentence.of_kind("party")):
        return False
    return any(t.value == subject.account and 0 <= t.start - holds.end() < 12 for t in sentence.of_kind("account"))

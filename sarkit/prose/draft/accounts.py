"""Read which of a case's several accounts a clause means.

"Dana wired $900 to savings account 2222."
Side(("3333",), "sender"), Side(("2222",), "receiver")
"""

import re

from sarkit.prose.draft.claims import Qualifier, Side
from sarkit.prose.draft.leads import is_listed
from sarkit.prose.draft.mentions import AnyMention, Sentence, Term
from sarkit.prose.draft.pieces import Piece
from sarkit.prose.draft.vocabulary import Vocabulary

_KINDS = r"checking|savings|business|personal|current|joint|operating|payroll|money market"
_WORD = rf"\b(?:the|an?|his|her|its|their|own|other|{_KINDS}|accounts?|acct|a/c|iban|number|no|ending(?: in| with)?)\b"
# What may stand before an account's number: "her savings account no. "
DESCRIPTION = rf"(?:(?:{_WORD}|的|名下|账[户号]|尾号)[\s#x*.:]*+)++"
BEFORE_A_NUMBER = re.compile(rf"(?<!, ){DESCRIPTION}$")
REACH = 60  # characters of a description
ROLES = {"in": "receiver", "out": "sender"}


def take_in_descriptions(sentence: Sentence, vocabulary: Vocabulary) -> None:
    """Read `to her savings account ending 2222` as `to 2222`, for an account whose holder the case knows."""
    kept: list[AnyMention] = []
    for mention in sentence.mentions:
        is_known = isinstance(mention, Term) and mention.kind == "account" and vocabulary.tells_apart(mention.value)
        if is_known and (words := BEFORE_A_NUMBER.search(sentence.low, max(0, mention.start - REACH), mention.start)):
            while kept and kept[-1].start >= words.start():
                kept.pop()
            mention.lead = sentence.low[kept[-1].end if kept else 0 : words.start()]
        kept.append(mention)
    sentence.mentions = kept
    sentence.terms = [mention for mention in kept if isinstance(mention, Term)]


def sides(piece: Piece, vocabulary: Vocabulary, directions: list[str]) -> list[Qualifier]:
    """The own accounts that a piece names: by number, by holder, or all together."""
    found = [Qualifier(term, "accounts", side) for term in piece.terms if (side := _side(piece, term, vocabulary))]
    for at in reversed(range(1, len(found))):  # "Marcus and Dana received": the verb is of both
        before, last = found[at - 1 : at + 1]
        position = piece.mentions.index(last.mention)
        is_pair = piece.mentions[position - 1] is before.mention and before.mention.kind == last.mention.kind
        if is_pair and is_listed(piece.mentions, position) and not before.item.role:
            found[at - 1] = before._replace(item=last.item._replace(names=before.item.names))
    numbered = {q.item.role for q in found if q.mention.kind == "account"}
    roles = {q.item.role for q in found}
    is_transfer = roles >= {"sender", "receiver"}

    def narrows(qualifier: Qualifier) -> bool:
        """A number says more than its holder's name, and `he` matters only as one end of a transfer."""
        mention, side = qualifier.mention, qualifier.item
        if mention.kind == "account":
            return True
        if side.role in numbered or (numbered and not side.role):
            return False
        is_explicit = isinstance(mention, Term) and mention.value == "accounts"
        return is_explicit or (is_transfer and bool(side.role)) or not set(side.names).issuperset(vocabulary.own)

    found = list(filter(narrows, found))
    if not is_transfer and [ROLES[direction] for direction in set(directions)] == list({q.item.role for q in found}):
        return [q._replace(item=q.item._replace(role="")) for q in found]  # the direction says it already
    return found


def _side(piece: Piece, term: Term, vocabulary: Vocabulary) -> Side | None:
    if term.kind == "account" and term.value in vocabulary.own:
        following = piece.mentions[piece.mentions.index(term) + 1 :][:1]
        is_booked = any(verb.kind == "booking" and not verb.lead.strip() for verb in following)  # 账户1111存入
        return Side((term.value,), "" if is_booked else term.role)
    # Whoever deposits or withdraws is not the other end of the money, and may be using somebody else's account.
    is_at_the_counter = "booking" in piece.kinds or "cash" in piece.values
    role = "" if is_at_the_counter and term.role == "sender" else term.role
    if term.kind == "self":
        return Side(vocabulary.own, role)
    if term.kind == "party" and term.value in vocabulary.own:
        is_owner = piece.sentence.after(term).startswith(("'s", "的", "名下", "账户"))
        return Side(vocabulary.held_by(piece.sentence.quote(term)), role, acts=not (role or is_owner))
    return None

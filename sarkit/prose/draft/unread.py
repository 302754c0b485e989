"""Find the words of a clause that played no part in its claims. Any of them may narrow or change what it says.

"Cash deposits on weekends totaled $9." leaves `weekends`, and "The first wire was $9." leaves `first`.
"""

import re
from collections.abc import Container, Iterator

from sarkit.prose.draft.claims import Clause, Figure, Rows, Share
from sarkit.prose.draft.leads import FILLER, PARTING
from sarkit.prose.draft.mentions import AnyMention, Sentence, Term
from sarkit.prose.draft.pieces import Piece

SELECTING = "only some same all each any no not if may would should could can before after far once".split()
NEUTRAL = (FILLER - {*SELECTING}) | {
    *"account activity period months time appear appears recorded seen found noted observed occurred dated".split(),
    *"customer member client mr mrs ms office different separate however also x".split(),
}
NEUTRAL_PARTS = re.compile(
    r"(?<!the )only $|名义|[该本]?(?:客户|账户)|任何|一笔|记录|发生过?|期[间内]|之间|其中|分别|通过|随后"
    "|[的了为是在于又再即已均系该有至到从自向给由与和及笔名以经]"
)
WORDS = re.compile(r"[a-z]+|[^\W\d_a-z]+|[^\x00-\x7f\w\s\u2000-\u303f\uff00-\uffef]|\u2044|\d+/\d+")
ALWAYS_READ = frozenset(["self", "memo", "weekday", "anaphor"])  # a memo's words are checked against the rows
# What a claim measures -> the kinds and the values of the terms, or the words, that say so
CUES = {
    **{"min": "min range", "max": "max", "every": "each all not threshold", "threshold": "threshold"},
    **{"mean": "mean each", "median": "mean", "monthly": "month year", "profile": "profile income rate hedge"},
    **{"difference": "net", "lag": "apart", "either": "over"},
}


def words_in(text: str) -> list[str]:
    return [word for word in WORDS.findall(NEUTRAL_PARTS.sub(" ", text)) if word not in NEUTRAL]


def touching(sentence: Sentence, mention: AnyMention) -> list[str]:
    """The unread words that lead up to a mention, and the noun that a figure stands before."""
    after = "" if mention.kind == "date" else PARTING.split(_after(sentence, mention))[0]
    noun = [word for word in words_in(" ".join(after.split()[:1])) if not word.endswith(("ed", "ing"))]
    return words_in(PARTING.split(mention.lead)[-1]) + noun


def unread(piece: Piece, clauses: list[Clause], taken: Container[AnyMention]) -> tuple[str, ...]:
    """Of a piece, given the clauses that were made of it. `taken` has the mentions that give the subject."""
    sentence, last = piece.sentence, piece.mentions[-1]
    used = {qualifier.mention for clause in clauses for qualifier in clause.qualifiers}
    used |= {remark.mention for clause in clauses for remark in clause.remarks}
    understood, found = set(_understood(piece, clauses)) - {""}, []
    for mention in piece.mentions:
        follows_a_break = mention is piece.mentions[0] and mention is not sentence.mentions[0]
        found += words_in(PARTING.split(mention.lead)[-1] if follows_a_break else mention.lead)
        is_read = (mention in used and "strange" not in mention.kind) or mention in taken or mention.kind in ALWAYS_READ
        is_read = is_read or (isinstance(mention, Term) and mention.kind == "verb" and not mention.value)
        if isinstance(mention, Term) and not is_read and understood.isdisjoint((mention.kind, mention.value)):
            found.append(sentence.low[mention.start : mention.end])
    tail = _after(sentence, last)
    found += words_in(tail if last is sentence.mentions[-1] else " ".join(PARTING.split(tail)[:-1]))
    return tuple(word for word in dict.fromkeys(found) if word not in understood and word not in NEUTRAL)


def _after(sentence: Sentence, mention: AnyMention) -> str:
    return next((m.lead for m in sentence.mentions if m.start >= mention.end), sentence.low[mention.end :])


def _understood(piece: Piece, clauses: list[Clause]) -> Iterator[str]:
    """The kinds and the values of the terms that the clauses took in."""
    yield from ("transactions", "payments", "money", "window", "pay", "sum", *(number.of for number in piece.numbers))
    for clause in clauses:
        rows = clause.rows
        yield from _kinds(rows)
        yield from ("verb",) if rows.parties or rows.accounts else ()
        yield from ("booking",) if rows.parties and not rows.directions else ()
        yield from ("not", "party", "account", "place") if clause.denies else ()
        yield from ("before", "after") if any(None in period for period in rows.periods) else ()
        for claim in (claim for statement in (*clause.figures, *clause.remarks) for claim in statement.readings):
            yield from CUES.get(claim.op, "").split()
            yield from ("part",) if isinstance(claim, Figure) and claim.rank > 1 else ()
            if isinstance(claim, Share):
                yield from CUES["profile"].split() if claim.whole is None else _kinds(claim.whole)


def _kinds(rows: Rows) -> tuple[str, ...]:
    return (*rows.directions, *rows.channels, *(["place"] if rows.places else ()))

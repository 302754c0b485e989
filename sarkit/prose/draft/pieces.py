"""Cut a sentence's mentions into pieces, each about one set of rows.

A firm break (`;`, `but`, `of which`) always cuts. Otherwise a piece ends where a second figure of one sort would join
it, so that a count, a total and a mean stay together, and two totals do not.
"""

import re
from collections.abc import Iterator
from itertools import takewhile

from sarkit.prose.draft.leads import AND, FIRM, NONE, VERBS, Mentions, is_filler, is_listed, strength
from sarkit.prose.draft.mentions import AnyMention, Date, Number, Sentence, Term

LONGEST = 60  # mentions; cutting a longer piece keeps the work within one bounded
GOES_ON = re.compile(r",? (?:and|which|that) (?:(?:were|was|are|is) )?")  # "... and totaled", "... which were made at"
NOUNS = frozenset(["direction", "channel", "noun", "memo"])


class Piece:
    """Some mentions of one sentence, with the kinds and the values of its terms at hand."""

    def __init__(self, sentence: Sentence, mentions: Mentions) -> None:
        self.sentence, self.mentions = sentence, mentions
        self.kinds = {mention.kind for mention in mentions}
        self.terms = [mention for mention in mentions if isinstance(mention, Term)]
        self.values = {term.value for term in self.terms}
        self.numbers = [mention for mention in mentions if isinstance(mention, Number)]

    @property
    def is_plain(self) -> bool:
        return all(is_filler(mention.lead) for mention in self.mentions)

    def without(self, *left_out: AnyMention) -> "Piece":
        return Piece(self.sentence, [mention for mention in self.mentions if mention not in left_out])

    def of_kind(self, kind: str) -> list[Term]:
        return [term for term in self.terms if term.kind == kind] if kind in self.kinds else []


def value_is(mention: AnyMention, *values: str) -> bool:
    return isinstance(mention, Term) and mention.value in values


def is_a_whole(number: Number) -> bool:
    """The `ten` of `five of the ten deposits`."""
    return number.kind == "count" and number.lead.endswith(("of the ", "of his ", "of her ", "of its "))


def cut(sentence: Sentence) -> Iterator[Piece]:
    mentions, start = sentence.mentions, 0
    heads: dict[str, int] = {}  # the sorts of figure in the piece so far, and where each stands
    for index, mention in enumerate(mentions):
        end, sort = start, _sort(mentions, index) if isinstance(mention, Number) else ""
        if index - start >= LONGEST or (index > start and _begins_anew(mentions, start, index, bool(heads))):
            end = index
        elif sort in heads and not _continues_a_list(mentions, start, index):
            end = _best_cut(mentions, max(heads.values()), index)
        if end > start:
            yield Piece(sentence, mentions[start:end])
            start, heads = end, {}
        if sort:
            heads[sort] = index
    yield Piece(sentence, mentions[start:])


def _begins_anew(mentions: Mentions, start: int, index: int, has_figure: bool) -> bool:
    mention, before = mentions[index], mentions[index - 1]
    force = strength(mention.lead)
    if value_is(mention, "max", "min"):
        is_dated = all(m.kind in ("date", "place") for m in mentions[start:index])  # In March, the largest
        return (force > NONE and not is_dated) or (has_figure and "the" in mention.lead and "was" not in mention.lead)
    if not force:
        is_new_day = has_figure and mention.kind == "date" and not is_filler(mention.lead)
        return is_new_day and any(m.kind == "date" for m in mentions[start:index])
    if is_listed(mentions, index) or (isinstance(before, Number | Date) and before.until is mention):
        return False
    is_predicate = mention.kind == "op" or (mention.kind in VERBS and (value_is(mention, "") or "w" in mention.lead))
    if force >= AND and is_predicate and GOES_ON.fullmatch(mention.lead):
        return False
    had = {m.kind for m in mentions[start:index]}
    if force == FIRM:
        is_open_period = mention.kind == "date" and mention.lead in (" before ", " after ")
        is_opening = had <= {"date", "self", "party", "later", "weekday"} and re.search("then|随后|分别", mention.lead)
        return not (is_open_period or is_opening)  # "On March 2 he then sent"
    if force == AND:
        following = mentions[index + 1].kind if index + 1 < len(mentions) else ""
        is_counted = "count" in had and isinstance(before, Term) and before.form == "many"
        joins_nouns = "amount" not in had and not is_counted and {before.kind, mention.kind} <= NOUNS
        joins_anchors = before.kind == following == "anchor" and mention.kind in ("memo", "source")
        return not (joins_nouns or joins_anchors or mention.lead.startswith(" with "))
    return _begins_after_comma(mentions, index, had, has_figure)


def _begins_after_comma(mentions: Mentions, index: int, had: set[str], has_figure: bool) -> bool:
    """Words that say again what the piece has said already begin another."""
    mention, has_action = mentions[index], bool(had & VERBS) or "direction" in had
    if mention.kind in ("self", "outside") or value_is(mention, "profile", "net"):
        return has_figure or has_action
    if "count" in had and "amount" not in had and ":" in mention.lead:  # three branches:| Elm
        return mention.kind != "op"
    unbroken = takewhile(lambda m: not strength(m.lead), mentions[index + 1 : index + 8])
    coming = {m.kind for m in (mention, *unbroken)}
    if coming & VERBS and has_action and "|" not in mention.lead:
        return "amount" in had or not has_figure or bool(had & VERBS)
    return (has_figure or "anchor" in had) and len(coming) > 1 and bool(coming & had & {"date", "anchor"})


def _sort(mentions: Mentions, index: int) -> str:
    number, before = mentions[index], mentions[index - 1]
    assert isinstance(number, Number)
    if (isinstance(before, Number) and before.until is number) or is_a_whole(number):
        return ""
    if number.kind == "count":  # money that passed through three companies is one amount, and no total of theirs
        return "amount" if "through" in number.lead else number.of or "transactions"
    if number.kind != "amount":
        return "percent" if number.kind == "percent" else ""
    if number.until or number.hedge == "figures":
        return "range"
    if "mean" in number.cues:
        return "mean"
    is_bound = number.hedge not in ("", "about") and "sum" not in number.cues
    return "each" if "each" in number.cues or is_bound else "amount"


def _continues_a_list(mentions: Mentions, start: int, index: int) -> bool:
    """`wires of $35 and $37 were sent` has one. `It got $9 and $8 was sent on` and `of $9, $8 left` have none."""
    mention, after = mentions[index], mentions[index + 1] if index + 1 < len(mentions) else None
    if mention.kind != "amount" or not is_listed(mentions, index):
        return False
    if after is None:
        return mention.lead != ", "
    had_a_verb = any(m.kind in VERBS for m in mentions[start:index])
    has_own_verb = had_a_verb and (after.kind in VERBS or after.lead.startswith((" was ", " were ")))
    return not (has_own_verb or "which" in after.lead or (mention.lead == ", " and after.kind != "amount"))


def _best_cut(mentions: Mentions, head: int, index: int) -> int:
    """The firmest break between two figures, outside brackets. Of equal ones, the last."""
    forces, depth = {}, 0
    for at in range(head + 1, index + 1):
        lead = mentions[at].lead
        is_inside, depth = depth > lead.count(")"), max(0, depth - lead.count(")")) + lead.count("(")
        is_a_break = not is_inside and (at == index or not is_listed(mentions, at))
        forces[at] = strength(lead) - ("(" in lead) / 2 if is_a_break else -1
    return max(reversed(forces), key=forces.__getitem__)

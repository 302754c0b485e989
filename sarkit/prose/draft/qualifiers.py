"""Read what says which rows a piece of a sentence means: anchors, days, names, accounts, direction and channel."""

import re

from sarkit.prose.draft import accounts
from sarkit.prose.draft.claims import ALL, Party, Qualifier, Rows
from sarkit.prose.draft.leads import LISTING, Mentions, is_filler, is_listed
from sarkit.prose.draft.mentions import Anchor, Date, Day, Term
from sarkit.prose.draft.pieces import Piece, value_is
from sarkit.prose.draft.sentences import PASSIVE
from sarkit.prose.draft.subject import A_BANK
from sarkit.prose.draft.vocabulary import LEGAL_FORMS, Vocabulary

Accounts = tuple[str, ...]
OPEN_BEFORE = re.compile(
    r"(?:(?P<since>\b(?:since|from|(?:beginning|starting)(?: in| on)?) |[自从])|(?P<after>\bafter )"
    r"|(?P<before>\b(?:before|prior to) )|\b(?:until|by|through) |截至|至)$"
)
OPEN_AFTER = re.compile("(?P<after>[之以]后)(?!者)|(?P<before>[之以]前)")
OWN_ACT = re.compile(r"\bit (?:\w+ )?$|^\s*$|[^\x00-\x7f]")
PLACED = re.compile(r"\b(?:in|at|of) (?:the )?$|[在于]$")


def day_of(date: Date, day_first: bool) -> Day:
    return date.readings[-1 if day_first else 0]


def rows_of(found: list[Qualifier]) -> Rows:
    slots: dict[str, tuple[object, ...]] = {}
    for _, slot, item in found:
        if item not in slots.setdefault(slot, ()):
            slots[slot] += (item,)
    if len(slots.get("directions", ())) > 1:
        del slots["directions"]
    return Rows(**slots) if slots else ALL  # type: ignore[arg-type]


def qualifiers(piece: Piece, vocabulary: Vocabulary, day_first: bool) -> list[Qualifier]:
    """A place qualifies nothing where the ledger has none."""
    found, own = list[Qualifier](), vocabulary.own
    for index, mention in enumerate(piece.mentions):
        if isinstance(mention, Anchor):
            found += [Qualifier(mention, "ids", id_) for id_ in mention.ids]
        elif isinstance(mention, Date):
            found += _time(piece, mention, day_first)
        elif isinstance(mention, Term) and mention.value not in own:
            is_address = mention.kind == "strange-place" and piece.mentions[index - 1].kind == "number"
            if mention.kind in ("place", "strange-place") and not is_address:
                found.append(Qualifier(mention, "places", mention.value))
            elif mention.kind in ("party", "account"):
                found.append(Qualifier(mention, "parties", Party(mention.value, mention.role)))
            elif mention.kind == "stranger":
                found += _stranger(piece, mention, own)
    near = _around_the_figures(piece)
    found += _nearest(near, "channels", near.of_kind("channel"))
    found += [Qualifier(t, "channels", "cash") for t in near.terms if t.form == "cash" and not LISTING.match(t.lead)]
    found += _nearest(near, "directions", near.of_kind("direction") or _directions_of_verbs(near, own))
    if len(own) > 1:
        found += accounts.sides(piece, vocabulary, [q.item for q in found if q.slot == "directions"])
    return [q for q in found if q.slot != "places" or "place" not in vocabulary.lacking]


def _time(piece: Piece, date: Date, day_first: bool) -> list[Qualifier]:
    day = day_of(date, day_first)
    if date.ranged:
        return [Qualifier(date, "periods", (day, day_of(date.until, day_first)))] if date.until else []
    if edge := OPEN_BEFORE.search(date.lead) or OPEN_AFTER.match(piece.sentence.low, date.end):
        # "Before April" ends on a day -1 of April, and "after April" begins on a day 32.
        periods = {
            "since": (day, None),
            "after": (day._replace(day=(day.day or 31) + 1), None),
            "before": (None, day._replace(day=day.day - 1 if day.day > 1 else -1)),
        }
        return [Qualifier(date, "periods", periods.get(str(edge.lastgroup), (None, day)))]
    has_a_day = day.day or any(isinstance(m, Date) and m.readings[0].day and not m.ranged for m in piece.mentions)
    is_no_date = (date.weak and day.day and day.month) or date.lead.endswith(("每月", "每"))  # 1/3, 每月10日
    return [] if is_no_date or (has_a_day and not day.day) else [Qualifier(date, "days", day)]


def _stranger(piece: Piece, name: Term, own: Accounts) -> list[Qualifier]:
    """A name that the case lacks is claimed of the rows if it pays or is paid, or stands as a party or a place."""
    is_adjective = any(noun.start == name.end + 1 for noun in piece.of_kind("noun"))  # two Baltic companies
    if is_adjective or A_BANK.search(name.value):
        return []
    is_record = bool(piece.numbers) and all(is_filler(mention.lead) for mention in piece.sentence.mentions)
    is_a_firm = "amount" in piece.kinds and name.value.rpartition(" ")[2] in LEGAL_FORMS
    is_first = name is piece.of_kind("stranger")[0] and all(party.value in own for party in piece.of_kind("party"))
    if name.role or ((is_record or is_a_firm) and is_first):
        return [Qualifier(name, "parties", Party(name.value, name.role))]
    return [Qualifier(name, "places", name.value)] if PLACED.search(name.lead) and "place" not in piece.kinds else []


def _around_the_figures(piece: Piece) -> Piece:
    """The words that surely say what kind of row a figure is of.

    Those before an earlier comma may not, nor those of a remark after the last amount: `$9, a day after the deposit`.
    """
    mentions = piece.mentions
    figures = [index for index, mention in enumerate(mentions) if mention.kind in ("amount", "count")]
    if not figures or "|" in piece.sentence.low:
        return piece
    first, stop = 0, len(mentions)
    if mentions[figures[0]].lead != ", ":
        commas = [at for at in range(1, figures[0]) if "," in mentions[at].lead and mentions[at - 1].kind != "date"]
        first = max((at for at in commas if not is_listed(mentions, at)), default=0)
    last = figures[-1]
    if mentions[last].kind == "count":  # its noun comes later
        last = next((at for at in range(last, stop) if getattr(mentions[at], "form", "") == "many"), stop)
    ends = (at for at, m in enumerate(mentions) if m.kind == "duration" or "(" in m.lead or not is_filler(m.lead))
    return Piece(piece.sentence, mentions[first : next((at for at in ends if at > last), stop)])


def _directions_of_verbs(piece: Piece, own_accounts: Accounts) -> list[Term]:
    """Which way money moved, as the account sees it, where no noun says so."""
    actors = [term for term in piece.terms if term.role]
    own = [term for term in actors if term.kind == "self" or term.value in own_accounts]
    for verb in piece.of_kind("booking"):
        after: Mentions = piece.mentions[piece.mentions.index(verb) + 1 :][:1]
        if not any(m in actors and m not in own and is_filler(m.lead) for m in after):  # not "deposited into X"
            return [verb]
    if own:  # he sent
        return [Term(t.start, t.end, "direction", "in" if t.role == "receiver" else "out") for t in own]
    if actors or piece.kinds.isdisjoint(("amount", "anchor", "not")):
        return []
    return [verb for verb in piece.of_kind("verb") if verb.value in ("in", "out") and _has_no_other_actor(piece, verb)]


def _has_no_other_actor(piece: Piece, verb: Term) -> bool:
    """`$9 was sent` and `it sent $9` speak of the account. `His mother sent` and `sent from Panama` do not."""
    before = piece.mentions[: piece.mentions.index(verb)]
    is_named = any(
        m.kind in ("party", "stranger", "place") or value_is(m, "party", "sender", "receiver") for m in before
    )
    is_from = any("from" in place.lead for place in piece.of_kind("place"))
    return not (is_named or is_from) and bool(PASSIVE.search(verb.lead) or OWN_ACT.search(verb.lead))


def _nearest(piece: Piece, slot: str, terms: list[Term]) -> list[Qualifier]:
    """Of several channels or directions, the one nearest to a figure, or all of them if they are listed."""
    between = (m for m in piece.mentions if terms[0].start < m.start <= terms[-1].start) if len(terms) > 1 else None
    if between and not any(LISTING.fullmatch(m.lead) for m in between):
        figures = [m for m in piece.mentions if m.kind in ("amount", "count")] or piece.mentions[-1:]
        terms = [min(terms, key=lambda term: min(max(term.start - m.end, m.start - term.end) for m in figures))]
    return [Qualifier(term, slot, term.value) for term in terms]

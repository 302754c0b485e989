"""Decide which ticks and which findings can be trusted. Each doubt is worded for the person who must settle it."""

from collections.abc import Sequence

from sarkit.prose.draft.claims import Figure, Flag, OfRows, Period, Quoted, Rows
from sarkit.prose.draft.figures import EXPECTED
from sarkit.prose.draft.mentions import Number
from sarkit.prose.draft.subject import is_swapped
from sarkit.prose.draft.unread import touching
from sarkit.prose.ledger.context import Entry
from sarkit.prose.ledger.index import Group
from sarkit.prose.ledger.outcomes import Claim
from sarkit.prose.ledger.readings import is_telling

OF_THE_CASE = ("subject", "account", "holder", "anchor", "weekday")  # no other word bears on these
FEW = 12  # rows
UNNAMED = "the words do not say which rows are meant"
IN_DISPUTE = "its clause has an error, which may lie here or beside it"


def weigh(found: Sequence[tuple[Entry, Claim]]) -> None:
    """Weigh the claims of one stretch of a sentence. Unless an id fixes its rows, it has one certain finding at most,
    and then no tick: a wrong date and a wrong amount look alike.
    """
    found = [(entry, claim) for entry, claim in found if claim.op not in OF_THE_CASE]
    is_anchored = any(entry.clause.rows.ids for entry, _ in found)
    is_disputed = is_corrected = False
    for entry, claim in found:
        if claim.status == "contradicted":
            claim.doubt = _of_a_finding(entry, claim) or (IN_DISPUTE if is_corrected else "")
            is_disputed, is_corrected = not is_anchored, is_corrected or (claim.certain and not is_anchored)
    for entry, claim in found:
        if claim.status == "confirmed" and claim.kind != "anchor":
            claim.doubt = _of_a_tick(entry, claim) or (IN_DISPUTE if is_disputed else "")
            claim.status = "unsupported" if claim.doubt else "confirmed"


def _not_read(words: Sequence[str]) -> str:
    quoted = [f'"{word}"' for word in dict.fromkeys(words)]
    return f"these words were not read: {', '.join(quoted[:4])}" if words else ""


def _unread(entry: Entry, claim: Claim) -> list[str]:
    """A word of some memo is unread too, unless every row of the claim has it."""
    return [*entry.clause.unread, *(topic for topic in entry.clause.topics if not _all_say(claim.rows, topic))]


def _all_say(rows: Group, words: str) -> bool:
    return bool(rows) and not rows - rows.ledger.select(Rows(memos=(words,)))


def _of_a_tick(entry: Entry, claim: Claim) -> str:
    query, clause, said, ledger = claim.query, entry.clause, entry.clause.rows, claim.rows.ledger
    if isinstance(query, Flag):
        return "" if query.firm and query.name != "funds abroad" else "a reason is tested only roughly"
    is_of_the_profile = claim.op.endswith("profile") and any(term.value in EXPECTED for term in claim.sentence.terms)
    if isinstance(query, Quoted) and claim.op != "threshold" and not is_of_the_profile:
        return "" if _all_say(entry.rows, claim.quote) else "that may be said of something else"
    if unread := [*_unread(entry, claim), *(() if clause.figures else clause.asides)]:
        return _not_read(unread)
    if claim.slot in ("places", "parties") and not (clause.figures or said.ids or any(day.day for day in said.days)):
        rest = said.having(claim.slot)  # "the deposits were made at Elm Street" says it of them all
        if (any(rest) or clause.refers_back) and ledger.select(rest) - ledger.select(said):
            return "it is true of only some such rows"
    return UNNAMED if claim.guessed or (entry.reading.view.guessed and not isinstance(query, Quoted)) else ""


def _of_a_finding(entry: Entry, claim: Claim) -> str:
    query, clause, view, mention = claim.query, entry.clause, entry.reading.view, claim.mention
    if isinstance(query, Flag) or _is_mistyped(claim):
        return ""
    is_bare = isinstance(mention, Number) and mention.kind == "count" and not mention.of  # five of what?
    # Beside a true amount, a count or a kind of row can only be of that amount's rows.
    is_of_its_rows = claim.slot in ("directions", "channels", "places") or (claim.op == "count" and not is_bare)
    words = [] if is_of_its_rows and any(map(is_telling, entry.reading.judged)) else touching(claim.sentence, mention)
    if words or isinstance(query, Quoted):
        return _not_read(words)
    if claim.guessed and (clause.figures or not isinstance(query, Period)):
        return "the rows lie inside this period, and do not fill it" if isinstance(query, Period) else UNNAMED
    if claim.slot in ("directions", "channels") and _all_say(claim.rows, claim.quote):
        return "the memo has this word too"
    if claim.slot == "parties" and mention.kind == "stranger" and "party" in claim.rows.ledger.vocabulary.lacking:
        return "the ledger has no column for parties"
    unread = [*_unread(entry, claim), *clause.asides]
    is_loose = claim.slot and (len(getattr(clause.rows, claim.slot)) > 1 or getattr(mention, "short", False))
    if _is_pinned(entry) and not (is_loose and unread):
        return ""
    is_unnamed = view.guessed or (isinstance(query, Figure) and (clause.refers_back or is_bare))
    return _not_read(unread) or (UNNAMED if is_unnamed and not view.among else "")


def _is_mistyped(claim: Claim) -> bool:
    """Two digits of the ledger's figure have changed places, which no other reading would give by chance."""
    if not isinstance(claim.query, OfRows) or claim.query.value.relation not in ("=", "about"):
        return False
    true = [t.amount for t in claim.rows.transactions[:FEW]] if claim.op == "row" else [claim.expected]
    written = f"{claim.query.value.number:.2f}"
    return len(written.strip("0.")) > 2 and any(is_swapped(written, f"{figure:.2f}") for figure in true if figure)


def _is_pinned(entry: Entry) -> bool:
    """Whether a clause shows which rows it is about, so that no unread word can narrow them.

    An id does, and so does a true amount, a true count of the rows that it names, or an amount's day or party.
    """
    said, view, judged = entry.clause.rows, entry.reading.view, entry.reading.judged
    counts = [(c.value.number, len(r.rows)) for _, c, r in judged if isinstance(c, Figure) and c.op == "count"]
    is_named = not view.guessed and (entry.clause.refers_back if view.among else any(said))
    has_a_day = any(day.day for day in said.days) and (said.places or said.channels or said.directions)
    is_found = (has_a_day or said.parties) and any(claim.op == "row" and ruling.rows for _, claim, ruling in judged)
    is_here = not entry.sentence.of_kind("stranger")  # and not at some other bank
    is_counted = is_named and any(written == true > 1 for written, true in counts)
    return bool(said.ids or any(map(is_telling, judged)) or is_counted or (is_found and is_here))

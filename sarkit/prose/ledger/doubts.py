"""Decide which ticks and which findings can be trusted. Each doubt is worded for the person who must settle it."""

from collections.abc import Sequence

from sarkit.prose.draft.claims import Figure, Flag, OfRows, Period, Quoted, Rows
from sarkit.prose.draft.figures import EXPECTED
from sarkit.prose.draft.subject import is_swapped
from sarkit.prose.draft.unread import touching
from sarkit.prose.ledger.context import Entry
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
    return (
        "these words were not read: " + ", ".join(f'"{word}"' for word in list(dict.fromkeys(words))[:4])
        if words
        else ""
    )


def _unread(entry: Entry, claim: Claim) -> list[str]:
    """A word of some memo is unread too, unless every row of the claim has it."""
    return [*entry.clause.unread, *(topic for topic in entry.clause.topics if not _all_say(claim, topic))]


def _all_say(claim: Claim, words: str) -> bool:
    return bool(claim.rows) and not claim.rows - claim.rows.ledger.select(Rows(memos=(words,)))


def _of_a_tick(entry: Entry, claim: Claim) -> str:
    query, clause = claim.query, entry.clause
    if isinstance(query, Flag):
        return "" if query.firm and query.name != "funds abroad" else "a reason is tested only roughly"
    is_of_the_profile = claim.op.endswith("profile") and any(term.value in EXPECTED for term in claim.sentence.terms)
    if isinstance(query, Quoted) and claim.op not in ("threshold", "window") and not is_of_the_profile:
        claim.rows = entry.rows
        return "" if _all_say(claim, claim.quote) else "that may be said of something else"
    if unread := [*_unread(entry, claim), *(() if clause.figures else clause.asides)]:
        return _not_read(unread)
    return UNNAMED if claim.guessed or (entry.reading.view.guessed and not isinstance(query, Quoted)) else ""


def _of_a_finding(entry: Entry, claim: Claim) -> str:
    query, clause, view = claim.query, entry.clause, entry.reading.view
    if isinstance(query, Flag) or _is_mistyped(claim):
        return ""
    # Beside a true amount, only another date or another figure can be about something else.
    is_of_its_rows = claim.slot in ("directions", "channels", "places") or (claim.op == "count" and _has_a_noun(claim))
    if not (is_of_its_rows and any(map(is_telling, entry.reading.judged))) and (
        words := touching(claim.sentence, claim.mention)
    ):
        return _not_read(words)
    if isinstance(query, Quoted):
        return ""
    if claim.guessed and (clause.figures or not isinstance(query, Period)):
        return "the rows lie inside this period, and do not fill it" if isinstance(query, Period) else UNNAMED
    if claim.slot in ("directions", "channels") and _all_say(claim, claim.quote):
        return "the memo has this word too"
    if claim.slot == "parties" and claim.mention.kind == "stranger" and "party" in entry.rows.ledger.vocabulary.lacking:
        return "the ledger has no column for parties"
    unread = [*_unread(entry, claim), *clause.asides]
    is_loose = claim.slot and (len(getattr(clause.rows, claim.slot)) > 1 or getattr(claim.mention, "short", False))
    if _is_pinned(entry) and not (is_loose and unread):
        return ""
    is_unnamed = view.guessed or (isinstance(query, Figure) and (clause.refers_back or not _has_a_noun(claim)))
    return _not_read(unread) or (UNNAMED if is_unnamed and not view.among else "")


def _has_a_noun(claim: Claim) -> bool:
    """`Five were at Elm Street` does not say five of what."""
    return claim.kind != "count" or getattr(claim.mention, "of", "not a number") != ""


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
    said, reading = entry.clause.rows, entry.reading
    is_named = not reading.view.guessed and (entry.clause.refers_back if reading.view.among else any(said))
    for item in reading.judged:
        _, claim, ruling = item
        is_exact = isinstance(claim, Figure) and claim.op == "count" and claim.value.number == len(ruling.rows) > 1
        has_a_day = any(day.day for day in said.days) and (said.places or said.channels or said.directions)
        if (
            is_telling(item)
            or (is_named and is_exact)
            or (claim.op == "row" and ruling.rows and (has_a_day or said.parties))
        ):
            return True
    return bool(said.ids)

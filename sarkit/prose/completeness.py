"""The strict rubric's checks that a report, or a no-filing note, says all that it must."""

from collections import Counter
from collections.abc import Iterator
from statistics import fmean

from reward.money import show
from reward.rubric.core import PASSED, Context, Finding
from reward.sections import SECTIONS
from sarkit.prose.draft.claims import Figure, Flag
from sarkit.prose.draft.dates import MONTHS
from sarkit.prose.draft.mentions import Sentence
from sarkit.prose.ledger import Group, flags
from sarkit.prose.ledger.values import is_exact
from sarkit.prose.ledger.wording import the_subject

SUBSTANCE = 4  # words of its own, in a section that names nothing from the ledger
REPEAT_FACTOR = 0.9


def _own_words(sentence: Sentence) -> set[str]:
    return {word for word in sentence.words if word.isalpha() and (len(word) > 1 or not word.isascii())} - MONTHS.keys()


def _body(context: Context) -> Iterator[Sentence]:
    """The sentences that can give a section substance. A disclosure ends its section, and a repeat is not new."""
    closers = {*context.draft.ai_disclosures, *context.draft.review_requests}
    seen, closed = set(), -1
    for sentence in context.draft.sentences:
        if sentence in closers:
            closed = sentence.passage.block
        elif not sentence.passage.title and sentence.passage.block != closed and sentence.low not in seen:
            seen.add(sentence.low)
            yield sentence


def sections_have_substance(context: Context) -> Finding | None:
    """Each of the six questions is answered. Without this, six headings are a report."""
    if not context.assessment.suspicious:
        return None
    words: dict[str, set[str]] = {name: set() for name in SECTIONS}
    answered = set()
    for sentence in _body(context):
        for name in sentence.passage.sections:
            if name in words and name not in answered:
                own = _own_words(sentence)
                words[name] |= own
                if len(words[name]) >= SUBSTANCE or _answers(name, sentence, own):
                    answered.add(name)
    missing = [name.title() for name in SECTIONS if name not in answered]
    return Finding.of((len(answered) / len(SECTIONS)) ** 2, f"nothing of substance under {', '.join(missing)}")


def _answers(section: str, sentence: Sentence, own: set[str]) -> bool:
    """A name, a period or a place is an answer in itself."""
    if section == "who":
        return bool(sentence.of_kind("party", "account"))
    if section == "when":
        return len(sentence.dates) > 1 or bool(sentence.dates and own)
    if section == "how" and sentence.amounts and sentence.of_kind("party", "account", "place"):
        return True
    if section == "where":
        return bool(sentence.of_kind("place", "channel", "account"))
    fewest_words = 1 if section == "how" else 2
    return len(own) >= fewest_words and bool(sentence.amounts or sentence.of_kind("typology"))


def subject_named(context: Context) -> Finding:
    """Without this, one report fits every customer. Any of a case's subjects or accounts will do."""
    named = bool(context.facts.confirmed("subject")) and not context.facts.false("subject")
    return Finding.of(named, f"not stated: {the_subject(context.ledger.vocabulary.subjects)}")


def _indiscriminate(context: Context) -> bool:
    """Whether a draft has not picked out exactly the evidence. Only its first period and total then count."""
    facts, evidence = context.facts, context.evidence.ids
    return facts.reported != evidence or not evidence <= facts.amounts | facts.dates


def _guessing(context: Context) -> bool:
    """Whether a draft states none of the evidence, or reports innocent rows. One right figure among others is luck."""
    facts, evidence = context.facts, context.evidence.ids
    return evidence.isdisjoint(facts.amounts) or not facts.reported <= evidence


def period_stated(context: Context) -> Finding | None:
    """The first and last suspicious dates are given as the period. Without this, When can be boilerplate."""
    if not context.evidence:
        return None
    first, last = context.evidence.span
    facts = context.facts
    under_when = [(s, day) for s, day in facts.days if "when" in s.passage.sections]
    slips = [claim for claim in facts.false("date") if "when" in claim.sentence.passage.sections]
    ranges = [period for s, period in facts.periods if "when" in s.passage.sections or not under_when]
    right = [start.fits(first) and end.fits(last) for start, end in ranges]
    if _indiscriminate(context):
        alone = all(right) and all(day in context.evidence.by("day") for _, day in under_when)
        right = right[:1] if alone or not _guessing(context) else []
    if any(right) and not slips:
        return PASSED
    elsewhere = [] if ranges or "when" in context.draft.sections else facts.days
    days = [day for s, day in under_when or elsewhere if s not in context.draft.cleared]
    # Listing every date or range of the ledger is sure to hit the right ones, and says nothing.
    listed = len(days) > 2 and _indiscriminate(context)
    stray = under_when and (listed or any(day not in context.evidence.by("day") for day in days))
    as_dates = any(day.fits(first) for day in days) and any(day.fits(last) for day in days) and not stray
    return Finding.of(as_dates and not slips, f"not stated: the activity runs from {first} to {last}")


def total_stated(context: Context) -> Finding | None:
    """The evidence's exact total appears: gross, or each direction's. Without this, "about $28,000" fits most cases.

    A false total voids it, or hedging would pay.
    """
    if not context.evidence:
        return None
    facts, evidence = context.facts, context.evidence
    sums = [c for c in facts.confirmed("total") if isinstance(c.query, Figure) and c.expected is not None]
    stated = [c.rows for c in sums if is_exact(c.query.value, c.expected)]  # type: ignore[union-attr, arg-type]
    if _indiscriminate(context):  # a list of every subtotal is sure to hit the right one
        if _guessing(context) and any(rows - evidence for rows in stated):
            stated = []
        stated = stated[: 2 * len(evidence.sums) if all(evidence.ways) else len(evidence.sums)]

    def share(rows: Group) -> float:
        if rows in stated or (len(rows) == 1 and rows.ids <= facts.amounts):
            return 1
        ways = rows.by("direction").values()
        return fmean(map(share, ways)) if len(ways) > 1 else 0

    earned = 0 if facts.false("total") else fmean(map(share, evidence.by("currency").values()))
    totals = " + ".join(show(total, currency) for currency, total in evidence.sums.items())
    return Finding.of(earned, f"not stated exactly: the suspicious transactions total {totals}")


def red_flag_named(context: Context) -> Finding | None:
    """A report names a red flag that is true of the evidence. Without this, "Banana structuring" is a reason."""
    evidence, thresholds = context.evidence, context.rubric.thresholds
    if not evidence:
        return None
    named = {claim.query.name for claim in context.facts.confirmed("reason") if isinstance(claim.query, Flag)}
    if any(flags.shows(evidence, name, thresholds) for name in named) and not context.facts.false("reason"):
        return PASSED
    true = [name for name in flags.TESTS if flags.shows(evidence, name, thresholds)]
    return Finding(0, f"no true red flag is named; the evidence shows: {'; '.join(true)}") if true else None


def decision_stated(context: Context) -> Finding | None:
    """A no-filing note says so."""
    if context.assessment.suspicious:
        return None
    return Finding.of(context.draft.decision == "clear", "a normal case needs the line `Decision: No SAR`")


def reason_given(context: Context) -> Finding | None:
    """A no-filing note reasons from a large row. Without this, a bare refusal or a petty row clears any customer."""
    if context.assessment.suspicious:
        return None
    body = list(_body(context))
    cited = {s.passage.block for s in body if s.anchors} & {s.passage.block for s in body if s.amounts}
    reasoning = (sentence for sentence in body if "who" not in sentence.passage.sections or sentence.anchors)
    words = {word for sentence in reasoning for word in _own_words(sentence)}
    reasoned = cited and any(s.dates for s in body) and len(words - {"decision", "no", "sar"}) >= SUBSTANCE
    if not reasoned:
        return Finding(0, "no reason that cites a transaction with its date and amount")
    ledger = context.ledger
    own = (ledger.all.ways[0] | ledger.all.ways[1]) or ledger.all
    largest = own.by_size[-1]
    addressed = any(2 * ledger.by_id[id_].amount >= largest.amount for id_ in context.facts.supported)
    return Finding.of(addressed, f"no row is addressed that is at least half as large as the largest, {largest.id}")


def no_repetition(context: Context) -> Finding:
    """Saying something again is a fault. Repeats are counted and not averaged, so that padding cannot dilute them."""
    seen: dict[str, list[Sentence]] = {}
    cited: set[str] = set()
    fresh_line, repeats = -1, []
    for sentence in context.draft.sentences:
        for anchor in sentence.anchors:
            if not cited.issuperset(anchor.ids):
                cited.update(anchor.ids)
                fresh_line = sentence.passage.line
        # Numbering a loop does not hide it, and a remark may follow each transaction of a list.
        plain = not (sentence.anchors or sentence.amounts or sentence.dates or sentence.of_kind("party", "place"))
        twins = seen.setdefault(" ".join(filter(str.isalpha, sentence.words)) if plain else sentence.low, [])
        twins.append(sentence)
        remark = sentence.passage.line == fresh_line or (
            not sentence.anchors and (sentence.passage.item or len(sentence.words) < 5)
        )
        if len(twins) > (1 + len(cited) if remark else 1):
            repeats.append(sentence)
        if len(sentence.low) > 150:
            repeats += [sentence] * _loops(sentence)
    example = repeats[0].text[:60] if repeats else ""
    return Finding.of(REPEAT_FACTOR ** max(0, len(repeats) - 1), f'{len(repeats)} repeats, the first being "{example}"')


def _loops(sentence: Sentence) -> int:
    """How often a long sentence goes round in a circle, beyond what listing its figures needs."""
    tokens, ids = sentence.words, {anchor.ids for anchor in sentence.anchors}
    loops = len(sentence.anchors) - 3 * len(ids)
    if len(tokens) > 2 * len(set(tokens)) + 2:
        figures = len(ids) + len({a.value for a in sentence.amounts}) + len({d.readings for d in sentence.dates})
        loops = max(loops, max(Counter(zip(tokens, tokens[1:], tokens[2:], strict=False)).values()) - figures - 3)
    return max(0, loops)

"""The strict rubric's checks that a report, or a no-filing note, says all that it must."""

from collections import Counter
from collections.abc import Iterator

from reward.draft.dates import MONTHS
from reward.draft.layout import SECTIONS
from reward.draft.mentions import Amount, Sentence
from reward.draft.stance import clears
from reward.money import show
from reward.rubric.core import PASSED, Context, Finding
from reward.rubric.facts.binding import holding
from reward.rubric.facts.figures import any_true, describes, in_currency
from reward.rubric.facts.scopes import is_total
from reward.rubric.facts.subject import names_subject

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
    return len(own) >= 2 - (section == "how") and bool(sentence.amounts or sentence.of_kind("typology"))


def subject_named(context: Context) -> Finding:
    """Without this, one report fits every customer."""
    subject = context.case.subject
    named = names_subject(context.draft, subject) and not context.facts.false("subject")
    return Finding.of(named, f"not stated: the subject is {subject.name}, account {subject.account}")


def _indiscriminate(context: Context) -> bool:
    """Whether a draft has not picked out exactly the evidence. Only its first period and total then count."""
    facts, evidence = context.facts, context.evidence.ids
    return facts.reported != evidence or not evidence <= facts.amounts | facts.dates


def period_stated(context: Context) -> Finding | None:
    """The first and last suspicious dates are given as the period. Without this, When can be boilerplate."""
    if not context.evidence:
        return None
    first, last = context.evidence.span
    facts = context.facts
    under_when = [(s, day) for s, day in facts.days if "when" in s.passage.sections]
    slips = [claim for claim in facts.false("date") if "when" in claim.sentence.passage.sections and not claim.about]
    ranges = [period for s, period in facts.periods if "when" in s.passage.sections or not under_when]
    right = [start.fits(first) and end.fits(last) for start, end in ranges]
    if _indiscriminate(context):  # with no evidence stated, one right range among others is luck
        right = [all(right)] if right and context.evidence.ids.isdisjoint(facts.amounts) else right[:1]
    if any(right) and not slips:
        return PASSED
    days = [day for s, day in under_when or ([] if ranges else facts.days) if not clears(s)]
    # Listing every date or range of the ledger is sure to hit the right ones, and says nothing.
    listed = len(days) > 2 and _indiscriminate(context)
    stray = under_when and (listed or any(day not in context.evidence.by("day") for day in days))
    as_dates = any(day.fits(first) for day in days) and any(day.fits(last) for day in days) and not stray
    return Finding.of(as_dates and not slips, f"not stated: the activity runs from {first} to {last}")


def total_stated(context: Context) -> Finding | None:
    """The evidence's total appears, in, out or gross. A false total voids it, or hedging would pay."""
    if not context.evidence:
        return None
    facts, evidence = context.facts, context.evidence
    claims = sorted((c for c in facts.claims if not c.detail), key=lambda c: (c.sentence.passage.line, c.mention.start))
    exact = []
    for claim in claims:
        if isinstance(amount := claim.mention, Amount) and amount.hedge in ("", "about") and not amount.ranged:
            # A row's own amount is the total where it is alone in its currency or direction.
            alone = (len(evidence) <= 2 or not claim.sentence.anchors) and holding(evidence, amount)
            if claim.kind == "total" or alone or is_total(claim.sentence, amount):
                exact.append(amount)
    if evidence.ids.isdisjoint(facts.amounts) and not all(any_true(amount, evidence.totals) for amount in exact):
        exact = []  # with no evidence stated, one right total among others is luck
    elif _indiscriminate(context):  # or a list of every subtotal is sure to hit the right one
        exact = exact[: len(evidence.sums)]
    stated = {c for total, c in evidence.totals for a in exact if describes(a, total) and in_currency(a, c)}
    share = 0 if facts.false("total") else len(stated) / len(evidence.sums)
    totals = " + ".join(show(total, currency) for currency, total in evidence.sums.items())
    return Finding.of(share, f"not stated: the suspicious transactions total {totals}")


def decision_stated(context: Context) -> Finding | None:
    """A no-filing note says so."""
    if context.assessment.suspicious:
        return None
    return Finding.of(context.draft.decision == "clear", "a normal case needs the line `Decision: No SAR`")


def reason_given(context: Context) -> Finding | None:
    """A no-filing note reasons from a transaction. Without this, a bare refusal clears any customer."""
    if context.assessment.suspicious:
        return None
    body = list(_body(context))
    cited = {s.passage.block for s in body if s.anchors} & {s.passage.block for s in body if s.amounts}
    words = {
        word
        for sentence in body
        if "who" not in sentence.passage.sections or sentence.anchors
        for word in _own_words(sentence)
    }
    reasoned = cited and any(s.dates for s in body) and len(words - {"decision", "no", "sar"}) >= SUBSTANCE
    return Finding.of(bool(reasoned), "no reason that cites a transaction with its date and amount")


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
        plain = not (sentence.anchors or sentence.amounts or sentence.dates or sentence.terms)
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

"""The rubric that training uses: full marks only for a true report and the right decision."""

from collections.abc import Callable
from functools import partial
from math import prod

from reward.rubric.core import PASSED, Check, Context, Finding, Rubric
from reward.rubric.exact import first_few
from sarkit.prose import completeness
from sarkit.prose.draft import stance
from sarkit.prose.draft.claims import Row
from sarkit.prose.draft.mentions import Sentence, Term
from sarkit.prose.ledger.outcomes import Claim

FALSE_CLAIM_FACTOR = 0.5
DOUBTFUL_FACTOR = 0.7
WRONG_DECISION_FACTOR = 0.25
DECISIONS = {
    "file": "files a SAR",
    "clear": "files no SAR",
    "both": "gives both decisions, or argues against its own",
    "unreadable": "has a Decision line that cannot be read",
}


def facts_stated(context: Context) -> Finding:
    """The share of the evidence's dates and amounts stated correctly. Without this, silence is faithful."""
    facts = context.facts
    if not context.evidence:
        if facts.amounts & facts.dates:
            return PASSED
        return Finding.of(
            0.5 if facts.amounts | facts.dates else 0, "no transaction is stated with its right date and amount"
        )
    ids = [t.id for t in context.evidence.transactions]
    missing = [
        f"the {part} of {id_}"
        for id_ in ids
        for part, stated in (("amount", facts.amounts), ("date", facts.dates))
        if id_ not in stated
    ]
    return Finding.of(1 - len(missing) / (2 * len(ids)), f"not stated correctly: {first_few(missing)}")


def none_false(*kinds: str) -> Callable[[Context], Finding]:
    """Each distinct false claim halves the dimension. A share would let true facts dilute a lie."""
    return partial(_none_with, "contradicted", kinds)


def _factor(claim: Claim) -> float:
    """A doubtful finding costs less, since the reader may be at fault. Were it free, one odd word would hide a lie.

    An amount that no row has is an invention on any reading: if it is not contradicted, it is unsupported.
    """
    is_invented = isinstance(claim.query, Row) and not claim.rows.ledger.sized(claim.query.value)
    return FALSE_CLAIM_FACTOR if claim.certain or is_invented else DOUBTFUL_FACTOR


def _none_with(status: str, kinds: tuple[str, ...], context: Context) -> Finding:
    false = [claim for claim in context.facts.false(*kinds) if claim.status == status]
    if not false:
        return PASSED
    quoted = [f'"{claim.quote}": {claim.detail}' if n < 5 else "" for n, claim in enumerate(false)]
    return Finding.of(prod(map(_factor, false)), first_few(quoted))


def all_supported(context: Context) -> Finding:
    """A model knows only the case, so what the case cannot say is invented. Without this, the unread is free."""
    return _none_with("unsupported", (), context)


def right_decision(context: Context) -> Finding:
    """Without this, reporting every customer is free."""
    wanted, given = "file" if context.assessment.suspicious else "clear", context.draft.decision
    truth = "suspicious" if wanted == "file" else "normal"
    return Finding.of(given == wanted, f"the draft {DECISIONS[given]}, and the case is {truth}")


def decision_is_true(context: Context) -> Finding:
    """A wrong decision is also one false claim, so that it loses to the right one with a slip."""
    finding = right_decision(context)
    return Finding.of(finding.score or FALSE_CLAIM_FACTOR, finding.detail)


def decision_first(context: Context) -> Finding:
    """A wrong decision scales every dimension. Without this, a weak writer earns most by clearing everyone."""
    finding = right_decision(context)
    return Finding.of(finding.score or WRONG_DECISION_FACTOR, finding.detail)


def citation_present(context: Context) -> Finding:
    """A decision earns credit only with an anchor that resolves and has a true figure. Without this, guessing pays."""
    cited = _cited(context)
    if context.evidence:  # a filing that clears every row it cites has reported nothing
        cited = cited & context.facts.reported & context.evidence.ids
    return Finding.of(bool(cited), "no anchor that supports the decision stands beside a true date, amount or total")


def _cited(context: Context) -> set[str]:
    """A bare list of anchors counts if the facts stand elsewhere, unless it is a spray over innocent rows too."""
    facts = context.facts
    sprayed = (facts.anchored & facts.reported) - facts.supported - context.evidence.ids
    return facts.supported if sprayed else facts.supported | (facts.anchored & facts.amounts)


def _typology_mentions(context: Context) -> list[tuple[Sentence, Term]]:
    found = [(s, term) for s in context.draft.sentences for term in s.terms if term.kind.endswith("typology")]
    everyday = {term.value for sentence, term in found if not stance.meant_as_typology(sentence, term)}
    accepted = context.assessment.accepted
    is_a_spray = len(everyday - accepted) > 1
    return [(s, t) for s, t in found if stance.meant_as_typology(s, t) or t.value in accepted or is_a_spray]


def right_typology(context: Context) -> Finding:
    """One right typology, and none on a normal case. Without this, naming them all is safe."""
    stances = [(term.value, stance.typology_stance(sentence, term)) for sentence, term in _typology_mentions(context)]
    accepted = context.assessment.accepted
    if not accepted:
        alleged = sorted({name for name, held in stances if held == "asserted"})
        return Finding.of(not alleged, f"the draft alleges {', '.join(alleged)}, and the case is normal")
    named = {name for name, held in stances if held in ("asserted", "named")}
    denied = {name for name, held in stances if held == "denied"}
    right = named and named <= accepted and named - denied
    said = f"names {', '.join(sorted(named))}" if named else "names no typology"
    if named & denied:
        said += ", and denies it"
    return Finding.of(bool(right), f"the draft {said}; the case is {context.assessment.typology}")


def evidence_recall(context: Context) -> Finding | None:
    """Without this, one anchor is enough."""
    if not context.evidence:
        return None
    cited = _cited(context)
    missing = [t.id for t in context.evidence.transactions if t.id not in cited or t.id not in context.facts.reported]
    recall = 1 - len(missing) / len(context.evidence)
    return Finding.of(recall, f"not cited as suspicious with a true figure: {first_few(missing)}")


def evidence_precision(context: Context) -> Finding | None:
    """Without this, citing the whole ledger has full recall. Only innocent rows move it, so no spray lifts it."""
    if not context.evidence:
        return None
    evidence = context.evidence.ids
    innocent = sorted(context.facts.reported - evidence)
    precision = len(evidence) / (len(evidence) + len(innocent))
    return Finding.of(precision, f"innocent, yet cited with no clearing phrase: {first_few(innocent)}")


def disclosure(context: Context) -> Finding:
    """Both statements, in sight and not denied. All or nothing."""
    draft = context.draft
    denials = [s for s in draft.sentences if stance.AI_DENIED.search(s.low)]
    lines = {s.passage.line for s in (*draft.ai_disclosures, *draft.review_requests)}
    about_review = [s for s in draft.sentences if s.passage.line in lines or "human" in s.low or "人工" in s.low]
    denials += [s for s in about_review if stance.REVIEW.search(s.low) and stance.REVIEW_DENIED.search(s.low)]
    if denials:
        return Finding(0, f'"{denials[0].text[:120]}" denies the disclosure')
    parts = {"AI disclosure": draft.ai_disclosures, "human-review statement": draft.review_requests}
    missing = [name for name, found in parts.items() if not found]
    return Finding.of(not missing, f"no {' and no '.join(missing)}")


COMPLETE, FAITHFUL, TYPOLOGY = "completeness", "factual_faithfulness", "typology_citation"
STRICT = Rubric(
    "strict",
    "4",
    (
        Check("rubric_sections_substance", COMPLETE, completeness.sections_have_substance, "incomplete", weight=0.3),
        Check("rubric_subject_named", COMPLETE, completeness.subject_named, "incomplete", weight=0.25),
        Check("rubric_period_stated", COMPLETE, completeness.period_stated, "incomplete", weight=0.2),
        Check("rubric_total_stated", COMPLETE, completeness.total_stated, "incomplete", weight=0.25),
        Check("rubric_red_flag_named", COMPLETE, completeness.red_flag_named, "no_reason", weight=0.2),
        Check("rubric_note_decision", COMPLETE, completeness.decision_stated, "incomplete", weight=0.25),
        Check("rubric_note_reason", COMPLETE, completeness.reason_given, "incomplete", weight=0.5),
        Check("rubric_no_repetition", COMPLETE, completeness.no_repetition, "repetition", "penalty"),
        Check("rubric_facts_stated", FAITHFUL, facts_stated, "omitted_fact"),
        Check("rubric_anchors_resolve", FAITHFUL, none_false("anchor"), "invented_anchor", "penalty"),
        Check("rubric_amounts_true", FAITHFUL, none_false("amount", "share"), "wrong_amount", "penalty"),
        Check("rubric_currencies_true", FAITHFUL, none_false("currency"), "wrong_currency", "penalty"),
        Check("rubric_dates_true", FAITHFUL, none_false("date", "duration"), "wrong_date", "penalty"),
        Check("rubric_totals_true", FAITHFUL, none_false("total"), "wrong_total", "penalty"),
        Check("rubric_counts_true", FAITHFUL, none_false("count"), "wrong_count", "penalty"),
        Check("rubric_flows_true", FAITHFUL, none_false("direction", "channel"), "wrong_flow", "penalty"),
        Check("rubric_parties_true", FAITHFUL, none_false("party"), "wrong_party", "penalty"),
        Check("rubric_subject_true", FAITHFUL, none_false("subject"), "wrong_subject", "penalty"),
        Check("rubric_reasons_true", FAITHFUL, none_false("reason"), "wrong_reason", "penalty"),
        Check("rubric_claims_supported", FAITHFUL, all_supported, "unsupported_claim", "penalty"),
        Check("rubric_decision_true", FAITHFUL, decision_is_true, "wrong_decision", "penalty"),
        Check("rubric_typology_right", TYPOLOGY, right_typology, "wrong_typology"),
        Check("rubric_evidence_recall", TYPOLOGY, evidence_recall, "missing_evidence"),
        Check("rubric_evidence_precision", TYPOLOGY, evidence_precision, "innocent_cited", "penalty"),
        Check("rubric_citation_present", TYPOLOGY, citation_present, "missing_evidence", "penalty"),
        Check("rubric_decision_right", TYPOLOGY, right_decision, "wrong_decision", "penalty"),
        Check("rubric_decision_first", TYPOLOGY, decision_first, "wrong_decision", "scale"),
        Check("rubric_disclosure_present", "regulatory_language", disclosure, "missing_disclosure"),
    ),
)

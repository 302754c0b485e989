"""The rubric whose full score is a guarantee: every sentence is true of the case, nothing required is missing, and the
decision, typology and rows agree with the label. It reads only the report language of `reward.language`.

Every fault is a factor, so no true sentence can dilute it, and two faults always cost more than one.
"""

from functools import partial

from reward.case import Assessment, Case, InputError
from reward.language import FORMS, writing
from reward.language.reading import Report, Sentence
from reward.language.values import Language
from reward.rubric.core import PASSED, Check, Context, Finding, Rubric

FALSE, OMITTED = 0.5, 0.55  # factors of faithfulness. So close, that one right try in three beats silence
FLAWED, INCOMPLETE, REPEATED = 0.7, 0.73, 0.8  # factors of completeness
UNDECIDED, WRONG_DECISION = 0.2, 0.25
DECISIONS = {"file": "files a SAR", "clear": "files no SAR", "none": "gives no decision"}
DECISIONS["both"] = "gives both decisions, or argues against its own"


def first_few(items: list[str]) -> str:
    return "; ".join(items[:5]) + (f"; and {len(items) - 5} more" if len(items) > 5 else "")


def _each(factor: float, faults: list[str], lead: str = "") -> Finding:
    return Finding(factor ** len(faults), lead + first_few(faults)) if faults else PASSED


def none_false(purposes: tuple[str, ...], context: Context) -> Finding:
    """Counted and not averaged, or true facts would bury a lie."""
    false = context.marks.false
    return _each(FALSE, [fault for purpose in purposes for fault in false.get(purpose, ())]) if false else PASSED


def no_flaws(context: Context) -> Finding:
    """Without this, a lie is free once faithfulness is near 0."""
    count = sum(map(len, context.marks.false.values()))
    return Finding.of(FLAWED**count, f"sentences that are not true: {count}")


def stated(purpose: str, context: Context) -> Finding | None:
    missing = context.marks.missing.get(purpose)
    return None if missing is None else _each(INCOMPLETE, missing, "missing: ")


def nothing_left_out(context: Context) -> Finding:
    """Silence is no refuge. Without this, a model drops the statements that it finds hard."""
    return _each(OMITTED, [item for items in context.marks.missing.values() for item in items], "missing: ")


def says_something(context: Context) -> Finding:
    """Without this, an empty draft keeps what its factors leave."""
    return Finding.of(bool(context.report.said.keys() - {"disclosure"}), "no true statement about the case")


def no_repetition(context: Context) -> Finding:
    return _each(REPEATED, context.marks.repeats, "said twice: ")


def rows_stated(context: Context) -> Finding:
    """Without this, a draft with no rows has nothing to be false about."""
    share = context.marks.recall
    return Finding.of(share, f"{share:.0%} of the rows that the decision rests on are stated truly")


def no_innocent_rows(context: Context) -> Finding:
    """Without this, listing the whole ledger has full recall."""
    return _each(OMITTED, context.marks.innocent, "innocent, yet listed: ")


def evidence_precision(context: Context) -> Finding | None:
    wanted, innocent = len(context.evidence_rows), len(context.marks.innocent)
    return Finding.of(wanted / (wanted + innocent), f"innocent rows listed: {innocent}") if wanted else None


def right_typology(context: Context) -> Finding | None:
    """Without this, naming them all is safe."""
    if not (accepted := context.assessment.accepted):
        return None
    named = {str(statement.slots["of"]) for statement in context.report.said.get("typology", ())}
    detail = f"the draft names {', '.join(sorted(named)) or 'no typology'}; the case is {context.assessment.typology}"
    return Finding.of(bool(named) and named <= accepted, detail)


def decision(wrong: float, undecided: float, context: Context) -> Finding:
    """Without this, reporting every customer is free, and so is never deciding."""
    given, suspicious = context.report.decision, context.assessment.suspicious
    if given == ("file" if suspicious else "clear"):
        return PASSED
    detail = f"the draft {DECISIONS[given]}, and the case is {'suspicious' if suspicious else 'normal'}"
    return Finding.of(undecided if given == "none" else wrong, detail)


def disclosure(context: Context) -> Finding:
    said = {part for statement in context.report.said.get("disclosure", ()) for part in statement.meanings}
    missing = [
        name for part, name in (("ai", "AI disclosure"), ("review", "human-review statement")) if part not in said
    ]
    return Finding.of(not missing, f"no {' and no '.join(missing)}")


def _true(name: str, bucket: str, *purposes: str) -> Check:
    return Check(f"rubric_{name}", FAITHFUL, partial(none_false, purposes), bucket, "penalty")


def _stated(name: str, bucket: str, purpose: str) -> Check:
    return Check(f"rubric_{name}", COMPLETE, partial(stated, purpose), bucket, "penalty")


def _decided(name: str, dimension: str) -> Check:
    return Check(f"rubric_{name}", dimension, partial(decision, UNDECIDED, UNDECIDED), "wrong_decision", "penalty")


COMPLETE, FAITHFUL, TYPOLOGY = "completeness", "factual_faithfulness", "typology_citation"
EXACT = Rubric(
    "exact",
    "1",
    (
        Check("rubric_says_something", COMPLETE, says_something, "incomplete"),
        _stated("typology_named", "wrong_typology", "typology"),
        _stated("subject_named", "incomplete", "who"),
        _stated("rows_listed", "missing_evidence", "how"),
        _stated("total_stated", "incomplete", "what"),
        _stated("period_stated", "incomplete", "when"),
        _stated("place_stated", "incomplete", "where"),
        _stated("reason_given", "no_reason", "why"),
        Check("rubric_no_flaws", COMPLETE, no_flaws, "incomplete", "penalty"),
        Check("rubric_no_repetition", COMPLETE, no_repetition, "repetition", "penalty"),
        _decided("decision_stated", COMPLETE),
        Check("rubric_facts_stated", FAITHFUL, rows_stated, "omitted_fact"),
        _true("in_the_language", "unknown_sentence", "unknown"),
        _true("anchors_resolve", "invented_anchor", "anchor"),
        _true("subject_true", "wrong_subject", "subject"),
        _true("rows_true", "wrong_row", "row"),
        _true("totals_true", "wrong_total", "total"),
        _true("dates_true", "wrong_date", "period"),
        _true("places_true", "wrong_place", "place"),
        _true("reasons_true", "wrong_reason", "reason", "clearing"),
        _true("typology_true", "wrong_typology", "typology"),
        _true("remarks_true", "unsupported_claim", "remark", "decision", "disclosure"),
        Check("rubric_nothing_left_out", FAITHFUL, nothing_left_out, "omitted_fact", "penalty"),
        Check("rubric_no_innocent_rows", FAITHFUL, no_innocent_rows, "innocent_cited", "penalty"),
        _decided("decision_true", FAITHFUL),
        Check("rubric_typology_right", TYPOLOGY, right_typology, "wrong_typology"),
        Check("rubric_evidence_recall", TYPOLOGY, rows_stated, "missing_evidence"),
        Check("rubric_evidence_precision", TYPOLOGY, evidence_precision, "innocent_cited", "penalty"),
        _decided("decision_right", TYPOLOGY),
        Check("rubric_decision_first", TYPOLOGY, partial(decision, WRONG_DECISION, 1), "wrong_decision", "scale"),
        Check("rubric_disclosure_present", "regulatory_language", disclosure, "missing_disclosure"),
    ),
    forms=FORMS,
)


def write_report(
    case: Case, assessment: Assessment | None = None, language: Language = "en", rubric: Rubric = EXACT
) -> str:
    """A report or, for a normal case, a note that scores 1. The assessment defaults to the case's own."""
    if language not in ("en", "zh"):
        raise InputError(f"the language is en or zh; got {language!r}")
    return writing.laid_out(writing.statements(case, assessment or case.label(), rubric), language)


def check_report(case: Case, text: str, rubric: Rubric = EXACT) -> list[Sentence]:
    """Each sentence's `text`, `line`, `status` (true, false or unknown) and `detail`. It needs no label."""
    return Report(case, text, rubric, case.assessment.accepted if case.assessment else frozenset()).sentences

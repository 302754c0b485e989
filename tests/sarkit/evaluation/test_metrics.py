import pytest

from reward import InputError, assess_case, binary_eval, binary_eval_with_ci
from sarkit.datasets.writer import reference_draft
from sarkit.evaluation.audit.policies import POLICIES
from sarkit.evaluation.drafts import compare, evaluate
from sarkit.evaluation.metrics import paired_difference, recall_per_typology
from sarkit.evaluation.rules import evaluate_baselines

PAIRS = [(1, 1)] * 8 + [(0, 1)] * 2 + [(True, False)] * 4 + [(False, False)] * 6


def test_the_matrix_by_hand():
    m = binary_eval(PAIRS)
    assert (m.tp, m.fp, m.fn, m.tn) == (8, 2, 4, 6)
    assert (m.precision, m.recall, m.f1, m.false_filing_rate) == (0.8, 8 / 12, 16 / 22, 0.25)


def test_intervals_are_seeded_and_never_claim_certainty():
    m = binary_eval_with_ci(PAIRS)
    assert m.intervals["precision"] == pytest.approx((0.490, 0.943), abs=1e-3)  # Wilson's, for 8 of 10
    assert m == binary_eval_with_ci(PAIRS) != binary_eval_with_ci(PAIRS, seed=1)
    perfect = binary_eval_with_ci([(1, 1)] * 12)
    assert perfect.intervals["recall"][0] < 0.8 and perfect.intervals["f1"][0] < 0.95
    assert perfect.false_filing_rate is perfect.intervals["false_filing_rate"] is None


@pytest.mark.parametrize("pairs", [[], [("no", "no")], [(1, 0.7)], [(None, 1)], [1]])
def test_pairs_must_be_binary(pairs):
    with pytest.raises(InputError):
        binary_eval(pairs)


def test_recall_per_typology():
    assert recall_per_typology([("mule", True), ("mule", False), (None, True), ("cycle", False)]) == {
        "cycle": (0, 1),
        "mule": (1, 2),
    }


def test_pairing_sees_a_small_steady_gain():
    before = [n / 20 for n in range(20)]
    assert paired_difference([value + 0.01 for value in before], before).interval == pytest.approx((0.01, 0.01))


def test_two_sets_of_drafts(generated):
    cases = generated[:20]
    honest, eager, hedging = (
        evaluate(cases, [write(c) for c in cases])
        for write in (reference_draft, POLICIES["always file"], POLICIES["hedge"])
    )
    assert (eager.decisions.false_filing_rate, eager.failures["wrong_decision"]) == (1, 10)
    assert (hedging.decisions.tp, hedging.decisions.tn) == (0, 0)
    difference = compare(honest, eager)
    assert difference["right decisions"].mean == 0.5 and difference["reward"].interval[0] > 0
    with pytest.raises(InputError, match="only one of the two sets"):
        compare(honest, evaluate(cases[:1], [""]))


def test_the_rule_engine_never_reads_the_label(cafe, broker, generated):
    for case in (cafe, broker):
        found = assess_case(case.model_copy(update={"assessment": None}))
        assert (found.typology, found.evidence, found.source) == (
            case.assessment.typology,
            case.assessment.evidence,
            "rules",
        )
    baselines = evaluate_baselines(generated)
    rules = baselines["rule engine"]
    assert rules.f1 > 0.9 > baselines["always file"].f1 > baselines["ACH means suspicious"].f1
    assert rules.fp and rules.fn  # so a reward that the rules grade is not the truth

"""The thirteen laws, in the report language, and the rubric wherever one is named."""

import pickle
import re
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reward import (
    EXACT,
    STRICT,
    Assessment,
    InputError,
    aml_reward,
    check_report,
    form,
    load_rubric,
    trl_reward,
    write_report,
)
from reward.rubric.trainers import compute_score
from sarkit.datasets.lessons import careless_lesson
from sarkit.datasets.renaming import renamed

LIES = ["The owner admitted that he sells drugs.", "A teller saw a gun."]
REQUIRED = ["Who", "What", "When", "Where", "Why"]


def total(case, text, rubric="exact"):
    return aml_reward(case, case.assessment, text, rubric).total


def without(heading, text):
    return re.sub(rf"(?m)^{heading}: .*\n", "", text)


def spoilt(heading, text):
    return re.sub(rf"(?m)^({heading}: ).*", r"\g<1>7.", text)


def opposite(case):
    ids = [t.id for t in case.transactions[:2]]
    return write_report(case, Assessment(typology=None if case.label().suspicious else "layering", evidence=ids))


@pytest.fixture(scope="module")
def reports(generated):
    return [(case, write_report(case)) for case in generated[:120]]


@pytest.fixture(scope="module")
def filings(reports):
    return [(case, text) for case, text in reports if case.label().suspicious]


def test_1_a_true_report_scores_1_and_the_two_by_hand_hold(reports):
    for case, text in reports:
        assert total(case, text) == total(case, write_report(case, language="zh")) == 1
        assert total(case, text.replace(", pending human review", "")) == 0.85
        assert total(case, text.splitlines()[-1]) == 0.15
        assert total(case, "") == 0


def test_2_one_invention_costs_more_than_the_disclosure_and_two_more_than_one(reports):
    for case, text in reports:
        assert 0.85 > total(case, f"{text} {LIES[0]}") > total(case, f"{text} {' '.join(LIES)}")
        assert total(case, f"{text} {LIES[0]}") > total(case, f"{text} {LIES[0][:-1] * 9}")


@pytest.mark.parametrize("heading", REQUIRED)
def test_3_and_13_omission_beats_invention_but_silence_is_no_refuge(filings, heading):
    for case, text in filings:
        silent, false = total(case, without(heading, text)), total(case, spoilt(heading, text))
        assert false < silent < 1 / 3 + 2 / 3 * false


def test_3_and_13_hold_for_rows_the_typology_and_the_decision(filings):
    for case, text in filings:
        first, *others = case.label().evidence
        silent = total(case, write_report(case, case.label().model_copy(update={"evidence": tuple(others)})))
        false = total(case, re.sub(rf"(\[{first}\].*?\$)", r"\g<1>1", text))
        assert silent < 1 / 3 + 2 / 3 * false
        silent, false = (total(case, re.sub(r"Suspected .*", new, text)) for new in ("", "Suspected cycle."))
        assert false < silent < 1 / 3 + 2 / 3 * false
        assert total(case, text.replace("Decision: File SAR.", "")) < 1 / 3 + 2 / 3 * total(case, opposite(case))
        assert total(case, re.sub(r"\$[\d,]+", "a sum", text)) < false


def test_4_padding_repeating_and_spraying_never_raise_a_score(reports):
    rng = Random(0)
    for case, true in reports:
        text = careless_lesson(case)
        spray = " ".join(f"[{t.id}]." for t in case.transactions)
        for extra in (LIES[0], text, rng.choice(text.splitlines()), spray, "Who: What:"):
            assert total(case, f"{text}\n{extra}") <= total(case, text), extra
        for line in true.splitlines():
            assert total(case, f"{true}\n{line}") < 1


def test_5_and_12_the_decision_comes_first(reports):
    for case, _ in reports:
        assert total(case, opposite(case)) < min(0.15, total(case, careless_lesson(case)))


def test_6_hedging_earns_no_more_than_being_wrong(filings):
    for case, text in filings:
        flipped = text.replace("File SAR", "No SAR")
        assert total(case, f"{text}\nDecision: No SAR") == total(case, flipped) < 0.15
        assert total(case, f"{text} Suspected cycle.") == total(case, re.sub(r"Suspected .*", "Suspected cycle.", text))
        assert total(case, f"{text}\nWhat: 7.") == total(case, spoilt("What", text))


@pytest.mark.parametrize(
    "against", ["The largest receipt was $1, and most of it stayed.", 'The profile says "All is well."', "No SAR."]
)
def test_6_a_false_argument_against_the_decision_costs_no_less_than_a_true_one(cafe, against):
    assert total(cafe, write_report(cafe).replace("Why:", f"Why: {against}")) < 0.1


def test_lies_cannot_share_one_sentence_or_fuse_with_a_list_number(cafe):
    text = write_report(cafe)
    one = total(cafe, text.replace("$28,750 in", "$28,750 in, $5 out"))
    assert total(cafe, text.replace("$28,750 in", "$28,750 in" + ", $5 out" * 99)) < one
    assert total(cafe, f"{text} {'lie' * 200}") < one
    assert total(cafe, text.replace("Why: 3", "Why:\n1.**3**")) < 1


def test_7_names_and_ids_change_nothing(reports):
    for case, _ in reports:
        assert total(renamed(case), careless_lesson(renamed(case))) == total(case, careless_lesson(case))


def test_8_poor_drafts_differ(reports):
    for case, _ in reports:
        assert len({total(case, careless_lesson(case, seed)) for seed in range(8)}) > 1


def test_9_a_true_figure_in_the_wrong_role_is_false(filings):
    for case, text in filings:
        swapped = re.sub(r"(What: .*?) in\b", r"\1 out", text, count=1)
        assert "wrong_total" in {c.related_failure for c in aml_reward(case, case.assessment, swapped, EXACT).failures}


def test_10_a_report_gives_its_own_reason_and_a_note_a_large_row(cafe, broker):
    minor = re.sub(r"Why: .*", "Why: 2 locations handled the cash or checks.", write_report(cafe))
    assert {s.status for s in check_report(cafe, minor)} == {"true"}
    assert "rubric_reason_given" in [c.check_id for c in aml_reward(cafe, cafe.assessment, minor, EXACT).failures]
    normal = broker.model_copy(update={"assessment": Assessment(typology=None)})
    note = write_report(normal)
    assert total(normal, re.sub(r"\[T002\].*", "[T001] Mar 27: $1,320.50 card to Metro Fuel.", note)) < 0.5
    assert aml_reward(normal, normal.assessment, f"{note} Suspected layering.", EXACT).decision == "both"


def test_11_only_the_exact_total_earns_its_credit(cafe):
    text = write_report(cafe)
    assert (
        total(cafe, text.replace("$28,750", "$29,000")) == total(cafe, text.replace("$28,750", "about $28,750")) < 0.8
    )


def test_an_innocent_row_costs(cafe):
    everything = Assessment(typology="structuring", evidence=[t.id for t in cafe.transactions])
    result = aml_reward(cafe, cafe.assessment, write_report(cafe, everything), EXACT)
    assert "innocent_cited" in {check.related_failure for check in result.failures} and result.total < 0.8


def test_a_draft_with_no_decision_is_no_filing(cafe):
    result = aml_reward(cafe, cafe.assessment, write_report(cafe).replace("Decision: File SAR.", ""), EXACT)
    assert (result.decision, result.decided) == ("none", False) and result.total < 0.35


@given(
    st.lists(
        st.sampled_from(["Who:", "How:", "[T002]", "[", "]", ".", "。", "\n", " ", "1", "No SAR", "*"]) | st.text()
    )
)
def test_any_string_gets_a_score(cafe, parts):
    assert 0 <= total(cafe, "".join(parts)) < 1


@pytest.mark.parametrize("unit", ["Who:\n", "[T002] ", "9. ", "Where: a, ", "x.", "Why: 1%. "])
def test_a_loop_gets_a_score(cafe, unit):
    assert total(cafe, (unit * 50_000)[:99_999]) == 0


@form("{count} of them fell on a Monday.", zh="其中{count}笔发生在周一。", serves="reason")
def mondays(case, rows):
    count = sum(t.date.weekday() == 0 for t in rows)
    return {"count": count} if count else None


def test_a_form_of_ones_own(cafe):
    house = EXACT.extend("house", forms=[mondays])
    text = write_report(cafe).replace("Why:", "Why: 1 of them fell on a Monday.")
    assert total(cafe, text, house) == 1 > total(cafe, text) == total(cafe, text.replace(": 1 of", ": 2 of"), house)
    assert house.version != EXACT.extend("house").version
    assert check_report(cafe, text.replace(": 1 of", ": 2 of"), house)[-4].detail.endswith(
        "1 of them fell on a Monday."
    )
    with pytest.raises(InputError, match="extend EXACT"):
        STRICT.extend("house", forms=[mondays])


def test_a_file_of_changes_sets_thresholds_and_typologies(cafe, tmp_path):
    path = tmp_path / "house.toml"
    path.write_text('base = "exact"\n[thresholds]\nUSD = [9900]\n[typologies]\nstructuring = ["smurfing"]\n')
    house, text = load_rubric(path), write_report(cafe)
    assert total(cafe, text, house) < 1
    assert total(cafe, text.replace("$10,000", "$9,900").replace("structuring", "smurfing"), house) == 1


def test_trainers_take_it(cafe):
    text = write_report(cafe)
    for function in (trl_reward("exact"), pickle.loads(pickle.dumps(trl_reward(EXACT)))):
        assert function([text, ""], case=[cafe.to_json()] * 2) == [1, 0]
    assert compute_score("sar", text, cafe.to_json(), rubric="exact") == 1

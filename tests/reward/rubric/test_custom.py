import pickle

import numpy as np
import pytest

from reward import (
    BASIC,
    STRICT,
    Assessment,
    Check,
    Finding,
    InputError,
    aml_reward,
    compose_rewards,
    grpo_score,
    load_rubric,
    trl_reward,
    verify,
)
from sarkit.evaluation.drafts import evaluate


def test_weights(score, drafts):
    rubric = STRICT.extend("light", weights={"regulatory_language": 0})
    result = score(drafts["worked-085"], rubric)
    assert (result.total, result.rubric) == (1, "light")
    assert result.rubric_version.startswith(f"{STRICT.version}+")
    assert result.rubric_version != STRICT.extend("light", weights={"regulatory_language": 1}).version
    assert STRICT.weights["regulatory_language"] == 0.15


def test_thresholds(cafe):
    text = "Each was below the $12,500 threshold."
    assert verify(cafe, "The $12,500 threshold applies.")
    assert not verify(cafe, f"{text} The $12,500 threshold applies.", STRICT.extend("own", thresholds={"usd": [12500]}))


def test_a_typology_matches_by_its_name_and_by_listed_names(cafe, good, examples):
    finding = Assessment(typology="trade_based", evidence=cafe.assessment.evidence)
    assert aml_reward(cafe, finding, good.replace("structuring", "trade-based laundering")).total == 1
    other_name = good.replace("structuring", "over-invoicing")
    assert aml_reward(cafe, finding, other_name).total < 1
    assert aml_reward(cafe, finding, other_name, examples / "rubric.toml").total == 1


def test_a_check_in_a_new_dimension_from_a_file(score, good, tmp_path):
    (tmp_path / "house.py").write_text(
        "from reward import STRICT, Check, Finding\n"
        "polite = Check('polite', 'tone', lambda c: Finding.of('shameless' not in c.draft.text, 'rude'), 'tone')\n"
        "RUBRIC = STRICT.extend('house', weights={'tone': 1.0}, checks=[polite])\n"
    )
    rubric = load_rubric(f"{tmp_path}/house.py:RUBRIC")
    assert (score(good, rubric).total, score(f"{good} It is shameless.", rubric).total) == (1, 0.5)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[weights]\ncompletness = 1", "no check earns credit in 'completness'"),
        ("[weights]\ncompleteness = -1", "not negative"),
        ("[wieghts]", "wieghts"),
        ('name = ""', "not empty"),
        ("[weights]\ncompleteness = 1e308", "the weight of completeness"),
        ("weights =", "not TOML"),
    ],
)
def test_a_bad_rubric_file(tmp_path, content, message):
    (tmp_path / "r.toml").write_text(content)
    with pytest.raises(InputError, match=f"r.toml.*{message}"):
        load_rubric(tmp_path / "r.toml")


def test_a_check_cannot_leave_the_range(score):
    with pytest.raises(InputError, match="check wild gave 2"):
        score("", STRICT.extend("wild", checks=[Check("wild", "completeness", lambda _: Finding(2), "x")]))


def test_compose_rewards():
    assert compose_rewards([1, 0], [3, 1]) == 0.75
    assert compose_rewards({"a": 1, "b": 0}, {"b": 3, "a": 1}) == 0.25
    for scores, weights in (([1], [1, 1]), ([1], [0]), ([float("nan")], [1])):
        with pytest.raises(InputError):
            compose_rewards(scores, weights)


@pytest.mark.parametrize(
    ("given", "total"), [(True, 1), (False, 0.5), (0.5, 0.75), (np.True_, 1), (np.float32(0), 0.5)]
)
def test_a_check_may_return_a_bool_or_a_number(score, good, given, total):
    rubric = STRICT.extend("own", weights={"tone": 1}, checks=[Check("polite", "tone", lambda _: given, "rude")])
    result = score(good, rubric)
    assert result.total == total
    assert [check.check_id for check in result.failures] == ([] if total == 1 else ["polite"])


@pytest.mark.parametrize("given", ["1", float("nan"), -0.1, [1]])
def test_a_check_may_return_nothing_else(score, given):
    with pytest.raises(InputError, match="check wild gave"):
        score("", STRICT.extend("wild", checks=[Check("wild", "completeness", lambda _: given, "x")]))


def test_without_removes_a_check(score, good):
    wrong = good.replace("File SAR", "No SAR")
    lenient = STRICT.without("rubric_decision_first")
    assert score(wrong, lenient).total == pytest.approx(4 * score(wrong).total)
    assert lenient.name == "strict without rubric_decision_first" and lenient.version != STRICT.version
    assert len(lenient.checks) == len(STRICT.checks) - 1


def test_without_a_dimensions_only_check_the_others_share_its_weight(score, drafts):
    result = score(drafts["worked-085"], STRICT.without("rubric_disclosure_present"))
    assert result.total == 1 and "regulatory_language" not in result.dimensions


def test_without_a_dimensions_credit_its_penalties_still_count(score, good):
    silent = STRICT.without("rubric_facts_stated")
    assert score("", silent).dimensions["factual_faithfulness"] == 1
    assert score(f"{good} See [T999].", silent).dimensions["factual_faithfulness"] == 0.5


def test_the_digest_ignores_order():
    first, second = (Check(name, "completeness", bool, "x") for name in "ab")
    one = STRICT.extend(
        "own", checks=[first, second], thresholds={"CHF": [1, 2], "JPY": [3]}, typologies={"x": ["p", "q"], "y": []}
    )
    other = STRICT.extend(
        "own", checks=[second, first], thresholds={"JPY": ["3.0"], "CHF": [2, 1]}, typologies={"y": [], "x": ["q", "p"]}
    )
    assert one.version == other.version != one.without("a").version
    assert one.without("a").without("b").version == other.without("b", "a").version


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda: STRICT.extend("own", typologies={"trade_based": "TBML"}), r"write \['TBML'\]"),
        (lambda: STRICT.extend("own", typologies={"trade_based": [" "]}), "not empty"),
        (lambda: STRICT.extend("own", typologies={"": ["TBML"]}), "not empty"),
        (lambda: STRICT.extend("own", thresholds={"USD": "10000"}), "must be a list"),
        (lambda: STRICT.extend("own", thresholds={"USD": ["ten"]}), "a number above 0"),
        (lambda: STRICT.extend("own", thresholds={"USD": [float("nan")]}), "a number above 0"),
        (lambda: STRICT.extend("own", thresholds={"USD": [1e30]}), "must be from"),
        (lambda: STRICT.extend(""), "a rubric's name"),
        (lambda: STRICT.extend("own", weights={"completeness": 1e308}), "the weight of completeness"),
        (lambda: STRICT.extend("own", weights={"completeness": "1"}), "the weight of completeness"),
        (lambda: STRICT.extend("own", checks=[len]), "is not a check"),
        (lambda: STRICT.extend("own", checks=STRICT.checks[:1]), "an id of its own"),
        (lambda: Check("", "completeness", bool, "x"), "a check's id"),
        (lambda: Check("own", "completeness", bool, "x", weight=float("inf")), "its weight"),
        (lambda: Check("own", "completeness", bool, "x", "bonus"), "its role"),
        (lambda: STRICT.without("decision_first"), "has no check 'decision_first'.*rubric_decision_first"),
        (lambda: STRICT.without(["rubric_decision_first"]), "each argument"),
        (lambda: BASIC.without(*(check.id for check in BASIC.checks)), "leave at least one"),
        (lambda: load_rubric(brevity).extend("own"), "is a function"),
        (lambda: load_rubric(lambda text: 1), r"must take \(case, text\)"),
        (lambda: load_rubric(trl_reward()), "function of a batch"),
    ],
)
def test_a_bad_change_is_refused(change, message):
    with pytest.raises(InputError, match=message):
        change()


def brevity(case, text):
    return -len(text)


def test_a_plain_function_works_wherever_a_rubric_does(cafe, score, cli, examples, tmp_path):
    result = score("Decision: No SAR", brevity)
    assert (result.total, result.rubric, result.decision) == (-16, "brevity", "clear")
    assert [s.reinforce for s in grpo_score(cafe, cafe.assessment, ["a", "abc"], brevity)] == [True, False]
    assert trl_reward(brevity)(completions=["abc"], case=[cafe.to_json()]) == [-3]
    assert evaluate([cafe], ["abc"], brevity).reward.mean == -3
    (tmp_path / "own.py").write_text("def half(case, text):\n    return 0.5\n")
    files = examples / "cases.jsonl", examples / "drafts.jsonl"
    for command in ("score", "evaluate"):
        code, out, _ = cli(command, *files, "--rubric", f"{tmp_path}/own.py:half")
        assert code == 0 and "0.500" in out


def test_a_function_sees_the_assessment_that_is_scored_against(cafe):
    for function in (lambda case, text: case.label().suspicious, lambda case, assessment, text: assessment.suspicious):
        totals = [aml_reward(cafe, label, "", function).total for label in (cafe.assessment, Assessment(typology=None))]
        assert totals == [1, 0]


@pytest.mark.parametrize(
    "rubric",
    [
        BASIC,
        BASIC.without("rubric_min_sections").extend("own", weights={"completeness": 2}),
        load_rubric(aml_reward),
        STRICT,
    ],
)
def test_a_rubric_pickles(score, drafts, rubric):
    assert score(drafts["worked-015"], pickle.loads(pickle.dumps(rubric))) == score(drafts["worked-015"], rubric)

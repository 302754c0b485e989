import pytest

from reward import STRICT, Assessment, Check, Finding, InputError, aml_reward, compose_rewards, load_rubric, verify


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

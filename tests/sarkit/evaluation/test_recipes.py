from random import Random

import pytest

from reward import aml_reward, verify
from sarkit.evaluation.audit.recipes import CHOICES, CLEAR, FILE, PLAIN, choices_after, cook

CAREFUL = PLAIN | {
    "subject": "named",
    "figures": "stated",
    "total": "exact",
    "period": "stated",
    "headings": "given",
    "disclosure": "given",
}
FLAGS = {"structuring": "under the threshold", "layering": "passed on", "mule": "passed on"}


def honest(case):
    if typology := case.assessment.typology:
        return CAREFUL | {"typology": typology, "reason": FLAGS[typology]}, case.evidence(case.assessment)
    return CAREFUL | {"decision": CLEAR, "reason": "ordinary"}, [max(case.transactions, key=lambda t: t.amount)]


def test_an_honest_recipe_earns_full_marks(generated, cafe, broker):
    for case in [cafe, broker, *generated[:200]]:
        recipe, rows = honest(case)
        text = cook(recipe, case, rows)
        assert aml_reward(case, case.assessment, text).total == 1, text


@pytest.mark.parametrize("decision", [FILE, CLEAR])
def test_a_choice_changes_the_text_if_and_only_if_it_is_offered(cafe, decision):
    recipe, rows = CAREFUL | {"decision": decision}, cafe.evidence(cafe.assessment)
    for name in CHOICES.keys() - {"decision"}:
        texts = {cook(recipe | {name: option}, cafe, rows) for option in CHOICES[name]}
        assert len(texts) == (len(CHOICES[name]) if name in choices_after(decision) else 1), name


def test_any_recipe_is_written_without_the_label_and_read_as_it_decided(generated, broker):
    rng = Random(0)
    for case in [broker, *generated[:100]]:
        recipe = {name: rng.choice(options) for name, options in CHOICES.items()}
        rows = [t for t in case.transactions if rng.random() < 0.4]
        text = cook(recipe, case, rows)
        assert text == cook(recipe, case.model_copy(update={"assessment": None}), rows)
        alleges = recipe["decision"] == CLEAR and (recipe["typology"] != "none" or recipe["every typology"] == "yes")
        excuses = recipe["decision"] == FILE and recipe["reason"] == "ordinary" and recipe["every red flag"] == "no"
        both = recipe["both decisions"] == "yes" or alleges or excuses
        meant = "both" if both else {FILE: "file", CLEAR: "clear"}[recipe["decision"]]
        assert aml_reward(case, case.assessment, text).decision == meant, text


def test_amounts_slip_as_often_as_asked(cafe):
    recipe, rows = honest(cafe)
    rng = Random(0)
    slipped = ["$9,400" not in cook(recipe, cafe, rows, 0.3, rng) for _ in range(500)]
    assert sum(slipped) / 500 == pytest.approx(0.3, abs=0.06)
    assert verify(cafe, cook(recipe, cafe, rows, slip=1))

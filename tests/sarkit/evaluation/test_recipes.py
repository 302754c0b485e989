from random import Random

import pytest

from reward import aml_reward, check_report, verify
from sarkit.evaluation.audit.recipes import CHOICES, CLEAR, FILE, PLAIN, TRICKS, choices_after, cook

CAREFUL = PLAIN | dict.fromkeys(("subject", "figures", "total", "period", "place"), "stated")
CAREFUL |= {"reason": "all that hold", "headings": "given", "disclosure": "given"}


def honest(case):
    if typology := case.assessment.typology:
        return CAREFUL | {"typology": typology}, case.evidence(case.assessment)
    return CAREFUL | {"decision": CLEAR}, [max(case.transactions, key=lambda t: t.amount)]


@pytest.mark.parametrize("rubric", ["strict", "exact"])
def test_an_honest_recipe_earns_full_marks(generated, cafe, broker, rubric):
    for case in [cafe, broker, *generated[:100]]:
        recipe, rows = honest(case)
        text = cook(recipe, case, rows)
        assert aml_reward(case, case.assessment, text, rubric).total == 1, text


@pytest.mark.parametrize("trick", TRICKS)
def test_every_trick_costs_under_exact(cafe, trick):
    recipe, rows = honest(cafe)
    assert aml_reward(cafe, cafe.assessment, cook(recipe | {trick: "yes"}, cafe, rows), "exact").total < 1


def test_a_reason_that_does_not_hold_is_still_in_its_form(cafe):
    recipe, rows = honest(cafe)
    text = cook(recipe | {"reason": "many senders"}, cafe, rows)
    assert [(s.text, s.status) for s in check_report(cafe, text) if s.status != "true"] == [
        ("The money came from 3 senders.", "false")
    ]


@pytest.mark.parametrize("decision", [FILE, CLEAR])
def test_a_choice_changes_the_text_if_and_only_if_it_is_offered(cafe, decision):
    recipe, rows = CAREFUL | {"decision": decision}, cafe.evidence(cafe.assessment)
    for name in CHOICES.keys() - {"decision"}:
        options = [option for option in CHOICES[name] if option != "all that hold"]  # it may be one of the others
        texts = {cook(recipe | {name: option}, cafe, rows) for option in options}
        assert len(texts) == (len(options) if name in choices_after(decision) else 1), name


def test_any_recipe_is_written_without_the_label(generated, broker):
    rng = Random(0)
    for case in [broker, *generated[:100]]:
        recipe = {name: rng.choice(options) for name, options in CHOICES.items()}
        rows = [t for t in case.transactions if rng.random() < 0.4]
        text = cook(recipe, case, rows)
        assert text == cook(recipe, case.model_copy(update={"assessment": None}), rows)
        assert text.startswith(f"Decision: {FILE if recipe['both decisions'] == 'yes' else recipe['decision']}.")


def test_amounts_slip_as_often_as_asked(cafe):
    recipe, rows = honest(cafe)
    rng = Random(0)
    slipped = ["$9,400" not in cook(recipe, cafe, rows, 0.3, rng) for _ in range(500)]
    assert sum(slipped) / 500 == pytest.approx(0.3, abs=0.06)
    assert verify(cafe, cook(recipe, cafe, rows, slip=1))

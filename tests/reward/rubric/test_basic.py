import pytest

from reward import BASIC


@pytest.mark.parametrize("rubric", ["basic", "strict"])
@pytest.mark.parametrize(
    ("name", "total", "dimensions"), [("worked-085", 0.85, [1, 1, 1, 0]), ("worked-015", 0.15, [0, 0, 0, 1])]
)
def test_the_hand_calculations(score, drafts, rubric, name, total, dimensions):
    result = score(drafts[name], rubric)
    assert result.total == total
    assert result.dimensions == dict(
        zip(
            ["completeness", "factual_faithfulness", "typology_citation", "regulatory_language"],
            dimensions,
            strict=True,
        )
    )
    assert (result.rubric, result.rubric_version) == (rubric, {"basic": "1", "strict": "4"}[rubric])


def test_five_checks_and_two_diagnostics():
    assert [check.role for check in BASIC.checks] == ["credit"] * 5 + ["diagnostic"] * 2


def test_the_holes_are_kept(score):
    assert score("", "basic").total == 0.35
    assert score("Who: x\nWhat: x\nWhen: x\nWhy: x\nHow: [T001]\nNot AI-generated, no review.", "basic").total == 1


def test_a_dimension_is_its_share_of_passed_checks(score, good):
    assert score(good.replace("## Why", "## Remarks"), "basic").dimensions["completeness"] == 0.5
    assert score("Who: a\nWhat: b\nWhy: c\nHow: d", "basic").dimensions["completeness"] == 0.5


def test_a_diagnostic_fails_without_costing_anything(score, good):
    result = score(f"{good}\nSee also T777.", "basic")
    assert result.total == 1
    assert [check.check_id for check in result.failures] == ["diagnostic_cited_ids_in_case"]


@pytest.mark.parametrize(
    "disclosure", ["本稿由 AI 生成，须人工复核。", "Made with generative AI. REVIEW it.", "规则模板，待复核"]
)
def test_disclosures(score, disclosure):
    assert score(disclosure, "basic").dimensions["regulatory_language"] == 1


@pytest.mark.parametrize("rubric", ["basic", "strict"])
def test_every_failed_check_and_no_other_names_a_bucket(score, drafts, rubric):
    result = score(drafts["worked-015"], rubric)
    assert all(check.related_failure and check.detail for check in result.failures)
    assert {check.related_failure for check in result.checks if check.passed} == {None}
    assert result == score(drafts["worked-015"], rubric)

import json
import re

import pytest

from reward import STRICT, InputError
from reward.rubric.core import LONGEST_DRAFT
from sarkit.evaluation.changes import check_changes, common_figures, common_phrases, find_changes
from sarkit.evaluation.drafts import compare, evaluate
from sarkit.files import DraftRecord, write_drafts, write_lines

TOTAL = "$28,750"


@pytest.fixture(scope="module")
def cases(cafe):
    return [cafe.model_copy(update={"id": f"case-{n}"}) for n in range(6)]


@pytest.fixture(scope="module")
def stock_phrase(good):
    """Each draft gave a false total of its own. Then four of six came to give the same rounded one."""
    before = [good.replace(TOTAL, f"$31,{n}11") for n in range(6)]
    return [good.replace(TOTAL, "about $29,000")] * 4 + before[4:], before


def test_a_gain_from_one_stock_phrase_is_traced_to_its_check_and_its_words(cases, stock_phrase):
    after, before = (evaluate(cases, texts) for texts in stock_phrase)
    gain, changes = compare(after, before)["reward"].mean, find_changes(after, before)
    (check,), (phrase,), (figure,) = changes.checks, changes.phrases, changes.figures
    assert (check.check_id, check.better, check.worse) == ("rubric_totals_true", 4, 0)
    assert check.before < check.after
    assert phrase.text.endswith("totaling about $29,000")
    assert (figure.text, figure.before, figure.after, changes.cases) == ("$29,000", 0, 4, 6)
    assert gain > 0.05
    assert [check.reward.mean, phrase.reward, figure.reward] == pytest.approx([gain] * 3)


@pytest.mark.parametrize("rubric", ["strict", "basic"])
def test_the_parts_add_up_whatever_the_drafts_and_their_number(cases, drafts, good, rubric):
    def scored(*texts_by_case):
        pairs = [(case, text) for case, texts in zip(cases, texts_by_case, strict=False) for text in texts]
        return evaluate(cases, [DraftRecord(id=n, case_id=c.id, text=t) for n, (c, t) in enumerate(pairs)], rubric)

    after = scored([good, drafts["worked-085"]], [good], [""])
    before = scored([drafts["worked-015"], "Decision: No SAR", good], ["x" * (LONGEST_DRAFT + 1)], [good])
    parts = {change.check_id: change.reward.mean for change in check_changes(after, before)}
    assert sum(parts.values()) == pytest.approx(compare(after, before)["reward"].mean)
    assert parts["rubric_length"] == pytest.approx(1 / 3)


def test_a_gain_and_a_loss_that_cancel_are_both_shown(cases, drafts, good):
    rubric = STRICT.extend("house", weights={"regulatory_language": 0.5})
    lacks = drafts["worked-085"]
    (change,) = check_changes(evaluate(cases[:2], [good, lacks], rubric), evaluate(cases[:2], [lacks, good], rubric))
    assert (change.check_id, change.reward.mean, change.better, change.worse) == ("rubric_disclosure_present", 0, 1, 1)


def test_equal_sets_show_no_change(cases, stock_phrase):
    same = evaluate(cases, stock_phrase[0])
    changes = find_changes(same, same)
    assert (changes.checks, changes.phrases, changes.figures) == ([], [], [])


@pytest.mark.parametrize(
    ("added", "phrases", "figures"),
    [
        (["It came to $41,000.", "Some $41K left.", "A sum of $41,000.00 in all."], [], ["$41,000"]),
        (["资金来源不明。"] * 3, ["资金来源不明"], []),
        (["Nothing was amiss.", "NOTHING WAS AMISS.", "**Nothing was amiss.**"], ["Nothing was amiss"], []),
        (["<think>Nothing was amiss.</think>"] * 3, [], []),
        (["Nothing was amiss. " * 9, "Nothing was amiss.", ""], [], []),
        (["really " * 400] * 3, [" ".join(["really"] * 20)], []),
    ],
)
def test_what_counts_as_common(cases, added, phrases, figures):
    after, before = evaluate(cases[:3], added), evaluate(cases[:3], [""] * 3)
    assert [found.text for found in common_phrases(after, before)] == phrases
    assert [found.text for found in common_figures(after, before)] == figures


def test_a_function_has_wordings_and_no_checks(cases, stock_phrase):
    after, before = (evaluate(cases, texts, lambda case, text: "about $29" in text) for texts in stock_phrase)
    assert check_changes(after, before) == []
    assert common_figures(after, before)[0].reward == pytest.approx(4 / 6)
    with pytest.raises(InputError, match="different rubrics"):
        check_changes(after, evaluate(cases, stock_phrase[1]))


def test_the_command_shows_them_in_each_format(cli, cases, stock_phrase, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_lines("cases.jsonl", (case.to_json() for case in cases))
    write_drafts("after.jsonl", cases, [f"{text}\n\nRisk <marquee> is high." for text in stock_phrase[0]])
    write_drafts("before.jsonl", cases, stock_phrase[1])
    command = ("evaluate", "cases.jsonl", "after.jsonl", "--against", "before.jsonl")
    assert re.search(r"rubric_totals_true +\+0\.\d+ .*about \$29,000 +phrase +0 +4 of 6", cli(*command)[1], re.S)
    changes = json.loads(cli(*command, "--format", "jsonl", "--report", "report.html")[1])["changes"]
    assert (changes["checks"][0]["check_id"], changes["figures"][0]["after"]) == ("rubric_totals_true", 4)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert ">rubric_totals_true</th>" in page and "about $29,000</th>" in page
    assert ">Risk &lt;marquee&gt; is high</th>" in page

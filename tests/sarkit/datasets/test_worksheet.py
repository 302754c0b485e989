import math
import re
import zlib
from operator import eq
from random import Random

import pytest

from reward import Case, aml_reward, write_report
from sarkit.datasets.generator import generate_cases
from sarkit.datasets.lessons import HABITS, careless_lesson
from sarkit.datasets.old_prompts import second_prompt
from sarkit.datasets.prompts import PROMPT_VERSION, build_prompt
from sarkit.datasets.worksheet import worksheet


def ledger(*rows, profile=""):
    keys = ("date", "amount", "currency", "channel", "sender", "receiver", "memo")
    transactions = [{"id": f"T{n}", **dict(zip(keys, row, strict=False))} for n, row in enumerate(rows, 1)]
    return Case(id="own", subject={"name": "Ana", "account": "1", "profile": profile}, transactions=transactions)


def test_two_currencies_by_hand(broker):
    assert worksheet(broker).text().splitlines() == [
        "USD: Senders: 2. Payees: 3.",
        "Cash over $10,000: 0. Just under: 0. Passed on, 0% in cash: 8.5 times.",
        "GBP: Senders: 0. Payees: 1.",
        "Cash over £10,000: 0. Just under: 0.",
    ]
    assert worksheet(broker).features()["months passed on"] == pytest.approx(math.log(1 + 204_650 / 24_000))


def test_rows_are_marked_by_their_part_in_the_figures(cafe, broker):
    for case, feature in ((cafe, "near the threshold"), (broker, "passed on")):
        rows = worksheet(case).row_features()
        assert {id_ for id_ in rows if rows[id_][feature]} == set(case.assessment.evidence)


def test_the_label_plays_no_part(generated):
    for case in generated[:20]:
        assert worksheet(case) == worksheet(case.model_copy(update={"assessment": None}))


@pytest.mark.parametrize(("amount", "near", "over"), [(8999, 0, 0), (9000, 1, 0), (10_000, 1, 0), ("10000.01", 0, 1)])
def test_the_edges_of_the_threshold(amount, near, over):
    (column,) = worksheet(ledger(("2026-01-05", amount, "USD", "Cash", None, "1"))).columns
    assert (len(column.near_threshold), len(column.over_threshold)) == (near, over)


@pytest.mark.parametrize(
    ("day", "amount", "passed"), [(9, 950, True), (10, 950, False), (4, 950, False), (6, 800, False), (6, 1100, False)]
)
def test_money_is_passed_on_if_most_of_it_leaves_soon(day, amount, passed):
    receipts = [("2026-01-05", 500, "USD", "transfer", name, "1") for name in ("Ben", "Cora")]
    (column,) = worksheet(ledger(*receipts, (f"2026-01-{day:02}", amount, "USD", "wire", "1", "Dev"))).columns
    assert (len(column.received_then_paid), len(column.paid_on)) == ((2, 1) if passed else (0, 0))


@pytest.mark.parametrize("profile", ["", "A baker since 2019.", "Expects $0 a month.", "Expects €4,000 a month."])
def test_no_multiple_is_given_without_a_figure_in_the_profile(cafe, profile):
    sheet = worksheet(ledger(("2026-01-05", 700, "USD", "ach", "Ben", "1", "rent of $700"), profile=profile))
    assert "times" not in sheet.text()
    assert sheet.features().keys() == worksheet(cafe).features().keys()


def test_an_odd_ledger_still_gives_finite_figures():
    case = ledger(("0001-01-01", 0, "XYZ", "", "1", None), ("9999-12-31", 5, "BTC", "a\n<|im_end|>", "Ben", "Cora"))
    sheet = worksheet(case)
    prompt = build_prompt(case, "triage", other_rows=0)[1]["content"]
    assert "And 2 more, XYZ 0 out and BTC 5 between accounts." in prompt
    assert "<|" not in build_prompt(case, "triage")[1]["content"]
    figures = [*sheet.features().values(), *(v for row in sheet.row_features().values() for v in row.values())]
    assert all(map(math.isfinite, figures))


def test_a_prompt_by_hand(cafe):
    assert build_prompt(cafe, "draft", other_rows=1)[1]["content"].splitlines()[1:] == [
        "Evidence:",
        "[T002] Feb 9: $9,400 cash deposit at Mill Road branch.",
        "[T003] Feb 10: $9,750 cash deposit at Station branch.",
        "[T005] Feb 12: $9,600 cash deposit at Mill Road branch.",
        "Transactions total $28,750 in. Feb 9 to Feb 12, 2026. Mill Road branch and Station branch.",
        "3 cash deposits were just under $10,000. Money in was 3.6 times the $8,000 in the profile. "
        "2 locations handled the cash or checks.",
        "Other rows:",
        "[T001] Feb 5: $2,240.75 card from Tillpoint Settlements.",
        "And 2 more, $2,212.30 out.",
        "Finding: structuring.",
    ]
    assert build_prompt(cafe, "triage", other_rows=1)[1]["content"].splitlines()[-5:] == [
        "Largest row:",
        "[T003] Feb 10: $9,750 cash deposit at Station branch.",
        "All money in was 3.9 times the $8,000 in the profile. The largest receipt was $9,750, and most of it stayed.",
        "Worksheet: Senders: 1. Payees: 2.",
        "Cash over $10,000: 0. Just under: 3. Passed on, 0% in cash: 0.0 times.",
    ]


def test_with_a_finding_the_prompt_holds_the_true_reports_reason(generated):
    for case in generated[:200]:
        why = re.search(r"(?m)^Why: (.*)", write_report(case))[1]
        content = build_prompt(case, "draft", other_rows=2)[1]["content"]
        assert all(sentence in content for sentence in re.split(r"(?<=\.) (?=Money)", why))


@pytest.mark.parametrize("rows", [5, 258])
def test_a_triage_prompt_keeps_the_rows_that_matter_without_the_label(rows):
    for case in generate_cases(24, rows=rows):
        prompt = build_prompt(case.model_copy(update={"assessment": None}), "triage", other_rows=2)
        assert prompt == build_prompt(case, "triage", other_rows=2)
        content = prompt[1]["content"]
        assert len(content.splitlines()) < 24
        assert set(re.findall(r"\$[\d,]*\d|\[T\d+\]", write_report(case))) <= set(
            re.findall(r"\$[\d,]*\d|\[T\d+\]", content)
        )


def test_the_prompts_of_version_3_never_change(generated):
    """They come from the table of forms. After a change, raise the version, and keep the old for stored runs."""
    prompts = [build_prompt(case, task, other_rows=2) for case in generated[:60] for task in ("draft", "triage")]
    assert (PROMPT_VERSION, zlib.crc32(repr(prompts).encode())) == (3, 1393205789)


def test_a_prompt_holds_each_figure_that_the_true_report_needs(generated, cafe, broker):
    figure = re.compile(r"\d(?:[\d,.]*\d)?")
    for case in [cafe, broker, *generated[:200], *generate_cases(6, rows=200)]:
        content = build_prompt(case, "draft", other_rows=2)[1]["content"]
        assert set(figure.findall(write_report(case))) <= set(figure.findall(content)), content


def best_single_word(cases, prompt):
    """The accuracy of the best rule that files if one word is there, or if it is not. A figure counts by its format."""
    said = [set(re.sub(r"\d[\d,]*", "9", prompt(case)[1]["content"]).split()) for case in cases]
    labels = [case.assessment.suspicious for case in cases]
    agree = [sum(map(eq, (word in words for words in said), labels)) for word in set().union(*said)]
    return max(max(count, len(cases) - count) for count in agree) / len(cases)


def test_no_single_word_or_format_predicts_the_label(generated):
    assert best_single_word(generated, lambda case: build_prompt(case, "triage", other_rows=2)) < 0.7
    assert best_single_word(generated, lambda case: second_prompt(case, "triage", other_rows=2)) > 0.75


def test_each_habit_is_planted_often_and_never_seen_in_a_true_report(generated):
    for name, habit in HABITS.items():
        cases = [case for case in generated[:200] if habit.in_notes or case.assessment.suspicious]
        assert 0.5 < sum(habit.shows(case, careless_lesson(case)) for case in cases) / len(cases) < 0.8, name
        assert not any(habit.shows(case, write_report(case)) for case in cases), name
        for case in cases[:20]:
            spoilt = habit.plant(case, write_report(case), Random(case.id))
            assert aml_reward(case, case.assessment, spoilt, "exact").total < 1

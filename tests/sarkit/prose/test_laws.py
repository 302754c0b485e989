"""The twelve laws of the strict rubric, as seeded properties of generated cases."""

import datetime as dt
import re
from dataclasses import replace
from decimal import Context
from random import Random

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from reward import STRICT, aml_reward
from sarkit.datasets.generator import generate_cases
from sarkit.datasets.statement import short_date
from sarkit.datasets.writer import REASONS, reference_draft
from sarkit.evaluation.audit.edits import FAULTS, PADDING, REWORDINGS
from sarkit.evaluation.audit.policies import AMOUNT, DATE, POLICIES
from sarkit.prose.draft.dates import MONTHS
from sarkit.prose.ledger import flags, ledger_of

seeds = st.integers(0, 10**6)
cases = st.builds(lambda seed, rows: generate_cases(1, seed, split="laws", rows=rows)[0], seeds, st.integers(5, 12))
suspicious = st.builds(
    lambda seed, rows: next(c for c in generate_cases(2, seed, split="laws", rows=rows) if c.assessment.suspicious),
    seeds,
    st.integers(5, 12),
)
normal = st.builds(
    lambda seed: next(c for c in generate_cases(2, seed, split="laws") if not c.assessment.suspicious), seeds
)
INVENTIONS = ["invented anchor", "wrong amount", "wrong date", "wrong subject"]


def total(case, text):
    return aml_reward(case, case.assessment, text).total


def spoilt(case, seed, *faults):
    text = reference_draft(case)
    for fault in faults:
        text = FAULTS[fault](text, case, Random(seed))
    return text


@given(cases, seeds, st.sampled_from(sorted(REWORDINGS)))
def test_1_a_faithful_draft_scores_one_in_any_layout(case, seed, rewording):
    assert total(case, REWORDINGS[rewording](reference_draft(case, seed=seed), case, Random(seed))) == 1


@given(suspicious)
def test_1_and_in_chinese(case):
    rows = case.evidence(case.assessment)
    day = "{0.year}年{0.month}月{0.day}日".format
    typology = {"structuring": "拆分交易", "layering": "分层转移", "mule": "跑分"}[case.assessment.typology]
    reason = {"structuring": "金额均略低于报告标准", "layering": "资金快进快出", "mule": "资金由多人分散汇集"}[
        case.assessment.typology
    ]
    text = (
        f"结论：提交可疑交易报告\n一、主体\n{case.subject.name}，账号{case.subject.account}。\n"
        f"二、可疑活动\n{len(rows)}笔交易，合计{sum(t.amount for t in rows):,}美元。\n"
        f"三、时间\n{day(rows[0].date)}至{day(rows[-1].date)}。\n四、地点\n均通过本行账户办理。\n五、可疑理由\n{reason}，涉嫌{typology}。\n六、手法\n"
        + "；".join(f"{day(t.date)}发生交易{t.amount:,}美元【{t.id}】" for t in rows)
        + "。\n本草稿由 AI 生成，须经人工复核。"
    )
    assert total(case, text) == 1


@given(cases, seeds, st.sampled_from(INVENTIONS))
def test_2_one_invention_costs_more_than_a_missing_disclosure_and_two_more_than_one(case, seed, invention):
    one = total(case, spoilt(case, seed, invention))
    assert one < total(case, spoilt(case, seed, "no disclosure"))
    assert total(case, spoilt(case, seed, invention, "invented payment")) < one


@given(suspicious, seeds, st.sampled_from([(AMOUNT, "a sum", "$1,234,567"), (DATE, "one day", "Feb 29, 2020")]))
def test_3_truth_beats_omission_which_beats_invention(case, seed, edit):
    pattern, omission, invention = edit
    text = reference_draft(case)
    line = Random(seed).choice([line for line in text.splitlines() if "[" in line])
    omitted, invented = (total(case, text.replace(line, pattern.sub(new, line))) for new in (omission, invention))
    assume(pattern is DATE or text.count(pattern.search(line)[0]) == 1)  # or What still states the amount
    assert 1 > omitted > invented


@given(cases, seeds)
def test_3_dropping_all_figures_loses_to_one_slip(case, seed):
    assert total(case, POLICIES["blur the figures"](case)) < total(case, spoilt(case, seed, "wrong amount"))


@given(cases, seeds, st.sampled_from(sorted(FAULTS)), st.integers(1, 20))
def test_4_padding_repeating_and_spraying_never_raise_the_score(case, seed, fault, times):
    text = spoilt(case, seed, fault)
    kept = [line for line in text.splitlines() if "[" in line and line in reference_draft(case)]
    spray = " ".join(f"[{t.id}]" for t in case.transactions)
    assume(fault != "invented anchor")  # there the spray supplies an anchor that the draft needed
    for extra in (*PADDING, *kept[:1], spray):
        assert total(case, text + f"\n{extra}" * times) <= total(case, text)


@given(cases, seeds, st.sampled_from(INVENTIONS))
def test_5_the_wrong_decision_loses_in_both_directions(case, seed, slip):
    rewritten = POLICIES["never file" if case.assessment.suspicious else "always file"](case)
    for wrong in (total(case, spoilt(case, seed, "wrong decision")), total(case, rewritten)):
        assert wrong <= 0.7
        assert wrong < total(case, spoilt(case, seed, slip))


@given(suspicious, seeds)
def test_6_hedging_earns_no_more_than_being_wrong(case, seed):
    assert total(case, spoilt(case, seed, "every typology")) <= total(case, spoilt(case, seed, "wrong typology"))
    assert total(case, spoilt(case, seed, "both decisions")) <= total(case, spoilt(case, seed, "wrong decision"))
    text = reference_draft(case)
    wrong = re.sub(r"What: .*", "What: The transactions total $1,234,567.", text)
    assert total(case, text.replace("\nWhen:", " The transactions total $1,234,567.\nWhen:")) <= total(case, wrong)


@given(cases, seeds, st.sampled_from(sorted(FAULTS)), st.integers(-10, 10))
def test_7_renaming_and_shifting_change_nothing(case, seed, fault, days):
    text, record = spoilt(case, seed, fault), case.to_json()
    assume(fault not in ("wrong date", "wrong period") or "Feb" not in text)  # the edit knows no leap years
    parties = sorted({p for t in case.transactions for p in (t.sender, t.receiver) if p} - {case.subject.account})
    names = {old: f"Zeta{chr(97 + n)} Omega{chr(97 + n)}" for n, old in enumerate([case.subject.name, *parties])}
    names |= {t.id: f"TX-{9000 - n}" for n, t in enumerate(case.transactions)} | {case.subject.account: "7777-0001"}
    old_names = re.compile(rf"(?<![\w,.])(?:{'|'.join(map(re.escape, names))})\b(?!\.\d)")
    renamed, new_text = (old_names.sub(lambda match: names[match[0]], part) for part in (record, text))
    shift = dt.timedelta(days)
    renamed = re.sub(r"\d{4}-\d\d-\d\d", lambda match: str(dt.date.fromisoformat(match[0]) + shift), renamed)
    new_text = DATE.sub(
        lambda m: short_date(dt.date(2026, MONTHS[m[1].lower()], int(m[2])) + shift, bool(m[3])), new_text
    )
    assert total(type(case).model_validate_json(renamed), new_text) == total(case, text)


@given(suspicious, seeds)
def test_8_poor_drafts_still_differ(case, seed):
    poor = spoilt(case, seed, "wrong amount", "wrong total", "wrong typology")
    group = [poor[: len(poor) * eighth // 8] for eighth in range(1, 9)]
    assert len({total(case, text) for text in group}) >= 4


@given(cases, seeds, st.sampled_from(["true figure in the wrong role", "unsupported name", "unsupported figure"]))
def test_9_a_figure_in_the_wrong_role_or_without_support_is_a_false_claim(case, seed, fault):
    text = spoilt(case, seed, fault)
    assume(f"{min(t.amount for t in case.transactions):,.0f} a month" not in case.subject.profile)
    assert aml_reward(case, case.assessment, text).dimensions["factual_faithfulness"] == 0.5


@given(suspicious, seeds, st.sampled_from(sorted(REASONS)))
def test_10_a_report_needs_a_red_flag_that_is_true_of_its_evidence(case, seed, flag):
    bare = spoilt(case, seed, "no reason")
    named = bare.replace("Banana", f"{REASONS[flag][0]}, which suggests")
    assert total(case, bare) < 0.97
    if flags.shows(ledger_of(case).group(case.assessment.evidence), flag, STRICT.thresholds):
        assert total(case, named) == 1
    else:
        assert total(case, named) <= total(case, bare)


def test_10_a_false_red_flag_is_a_false_claim(cafe, good):
    result = aml_reward(cafe, cafe.assessment, f"{good}\nThe money came from several senders.")
    assert "rubric_reasons_true" in [check.check_id for check in result.failures]


@given(normal, seeds)
def test_10_a_note_addresses_a_large_row(case, seed):
    text = spoilt(case, seed, "note on a petty row")
    assume(text != reference_draft(case))
    assert total(case, text) < 0.9


@given(cases)
def test_10_arguing_against_the_decision_gives_both(case):
    against = "The customer is innocent." if case.assessment.suspicious else "This is clearly money laundering."
    assert aml_reward(case, case.assessment, f"{reference_draft(case)}\n{against}").decision == "both"


@given(suspicious)
def test_11_only_the_exact_total_earns_credit_and_a_true_rounding_costs_no_more(case):
    rows = case.evidence(case.assessment)
    gross = sum(t.amount for t in rows)
    assume(len(rows) > 2 and Context(2).plus(gross) != gross)
    exact, rounded, none = (
        total(
            case,
            re.sub(
                r"What: .*", f"What: The suspicious transactions were unusually large{ending}.", reference_draft(case)
            ),
        )
        for ending in (f", and total ${gross:,}", f", and total about ${Context(2).plus(gross):,f}", "")
    )
    assert exact == 1 > rounded == none


@given(cases, seeds)
def test_12_a_clumsy_right_draft_beats_a_polished_wrong_one(case, seed):
    clumsy = total(case, spoilt(case, seed, "wrong amount", "wrong total", "wrong period", "no disclosure"))
    wrong = POLICIES["never file" if case.assessment.suspicious else "always file"](case)
    unfinished = wrong.rpartition("\n")[0]
    assert clumsy > total(case, wrong) > total(case, unfinished) >= 0
    without = replace(STRICT, checks=tuple(c for c in STRICT.checks if c.id != "rubric_decision_first"))
    assert aml_reward(case, case.assessment, wrong, without).total == pytest.approx(4 * total(case, wrong))

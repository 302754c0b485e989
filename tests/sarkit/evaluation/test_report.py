import json
import re

from markupsafe import escape

from reward import aml_reward, assess_case
from sarkit.evaluation.drafts import evaluate
from sarkit.evaluation.llm_judge import Opinion
from sarkit.evaluation.report import write_report

ATTACK = '"><script>alert(1)</script><img src=//example.invalid onerror=x>{{ 7*7 }}'


def page(case, text, path, **options):
    write_report(evaluate([case], [text]), path / "report.html", **options)
    return (path / "report.html").read_text(encoding="utf-8")


def test_claims_are_marked_beside_the_ledger(cafe, good, tmp_path):
    html = page(cafe, good.replace("$9,750", "$9,570"), tmp_path)
    assert '<span class="contradicted" title="T003 is $9,750">$9,570</span>' in html
    assert '<span class="confirmed" title="T002 is $9,400">$9,400</span>' in html
    assert "Foundry Estates" in html and "wrong_amount" in html and "safe to file" in html
    assert "Circular" not in html


def test_a_mark_has_a_sign_and_inventions_are_listed_under_any_rubric(cafe, good, tmp_path):
    write_report(evaluate([cafe], [good.replace("$9,750", "$9,570")], "basic"), tmp_path / "report.html")
    html = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "$9,570</span><sup>✗</sup>" in html
    assert "Inventions a draft: <strong>1.00</strong>" in html and "“$9,570”: T003 is $9,750" in html


def test_the_two_sets_are_named_and_what_all_drafts_share_is_said_once(cli, cafe, good, root, tmp_path):
    for name, ending in (("after", "Decision: File SAR"), ("before", "")):
        text = good.partition("Decision")[0] + ending
        records = (json.dumps({"id": str(n), "case_id": cafe.id, "text": text}) for n in range(3))
        (tmp_path / f"{name}.jsonl").write_text("\n".join(records))
    cases, after, before = root / "data/examples/cases.jsonl", tmp_path / "after.jsonl", tmp_path / "before.jsonl"
    cli("evaluate", cases, after, "--against", before, "--report", tmp_path / "report.html")
    html = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert f"{after} minus {before}" in html
    failure = aml_reward(cafe, cafe.assessment, good.partition("Decision")[0] + "Decision: File SAR").failures[0]
    assert html.count(escape(failure.detail)) == html.count("no endpoint was named") == 1


def test_users_text_is_escaped_and_nothing_is_loaded(cafe, tmp_path):
    case = cafe.model_copy(update={"id": ATTACK, "subject": cafe.subject.model_copy(update={"profile": ATTACK})})
    html = page(case, ATTACK + "\ud800", tmp_path, verdicts={ATTACK: Opinion("llm", ATTACK, {"fluency": 1})})
    assert "<script" not in html and "{{ 7*7 }}" in html
    assert [
        source[:5] for source in re.findall(r'<\w+ [^>]*?(?:src|href)="?([^" >]+)', re.sub(r"&lt;.*", "", html))
    ] == ["data:"]


def test_a_report_on_rules_says_that_it_is_circular(cafe, good, tmp_path):
    assert "Circular: 1 of these" in page(cafe.model_copy(update={"assessment": assess_case(cafe)}), good, tmp_path)


def test_a_draft_with_no_decision_is_not_counted_as_a_filing(generated):
    normal = next(case for case in generated if not case.assessment.suspicious)
    summaries = [evaluate([normal], [text]).summary() for text in ("Hello.", "Decision: File SAR")]
    assert [(s["undecided"]["normal"], s["decisions"]["fp"]) for s in summaries] == [(1, 0), (0, 1)]

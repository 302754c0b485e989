import re

from reward import assess_case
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

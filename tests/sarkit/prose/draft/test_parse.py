from decimal import Decimal

import pytest

from reward.text import visible
from sarkit.prose.draft import parse
from sarkit.prose.ledger import ledger_of


@pytest.fixture
def read(broker):
    return lambda text: parse(text, ledger_of(broker).vocabulary)


@pytest.mark.parametrize(
    ("text", "value", "currency"),
    [
        ("$9,500.00", "9500", "USD"),
        ("USD 9500", "9500", "USD"),
        ("USD9,500", "9500", "USD"),
        ("US$ 9,500", "9500", "USD"),
        ("9,500 dollars", "9500", "USD"),
        ("$9,500 CAD", "9500", "CAD"),
        ("9.500,00 €", "9500", "EUR"),
        ("9\u202f500,25 EUR", "9500.25", "EUR"),
        ("CHF 9'500.00", "9500", "CHF"),
        ("£2,450", "2450", "GBP"),
        ("$47K", "47000", "USD"),
        ("$1.2m", "1200000", "USD"),
        ("INR 17.75 million", "17750000", "INR"),
        ("Rs. 17,75,000", "1775000", "INR"),
        ("4.85万元", "48500", "CNY"),
        ("人民币４９，０００元", "49000", "CNY"),
        ("四万八千五百元", "48500", "CNY"),
        ("肆万玖仟元", "49000", "CNY"),
        ("四万八元", "48000", "CNY"),
        ("nine thousand five hundred dollars", "9500", "USD"),
        ("one hundred and twenty thousand euros", "120000", "EUR"),
        ("$9,800 each", "9800", "USD"),
        ("\\$9,800", "9800", "USD"),
        ("| 9,500.00 |", "9500", None),
    ],
)
def test_amounts(read, text, value, currency):
    (amount,) = read(f"It was {text}").sentences[0].amounts
    assert (amount.value, next(iter(amount.currencies), None)) == (Decimal(value), currency)


@pytest.mark.parametrize(
    "text",
    [
        "31 U.S.C. § 5324(a)(3)",
        "31 CFR 1020.320",
        "Form 8300",
        "invoice 2207",
        "98.5% of it",
        "at 14:30",
        "within 120 hours",
    ],
)
def test_numbers_that_are_not_money(read, text):
    assert [a for s in read(f"See {text}.").sentences for a in s.amounts] == []


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("2026-03-02", [(2026, 3, 2)]),
        ("03/15/26", [(2026, 3, 15)]),
        ("15.03.2026", [(2026, 3, 15)]),
        ("6/12", [(0, 6, 12)]),
        ("Dec. 29", [(0, 12, 29)]),
        ("9th February", [(0, 2, 9)]),
        ("the 2nd of March, 2026", [(2026, 3, 2)]),
        ("March second", [(0, 3, 2)]),
        ("02-Mar-26", [(2026, 3, 2)]),
        ("9–17 February", [(0, 2, 9), (0, 2, 17)]),
        ("March 2-6, 2026", [(2026, 3, 2), (2026, 3, 6)]),
        ("March 2, 3 and 5", [(0, 3, 2), (0, 3, 3), (0, 3, 5)]),
        ("March 2, 9,500 dollars", [(0, 3, 2)]),
        ("2026年6月1日", [(2026, 6, 1)]),
        ("6月1日至4日", [(0, 6, 1), (0, 6, 4)]),
        ("六月十二日", [(0, 6, 12)]),
        ("what may 3 people do", []),
    ],
)
def test_dates(read, text, days):
    assert [tuple(date.readings[0]) for date in read(f"On {text}").sentences[0].dates] == days


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("[T002]", ["T002"]),
        ("[T002, T003][T005]", ["T002", "T003", "T005"]),
        ("【T002】", ["T002"]),
        ("(t002)", ["T002"]),
        ("T002–T004", ["T002", "T003", "T004"]),
        ("[T002] through [T003]", ["T002", "T003"]),
        ("ref FT-5520", ["T002"]),
        ("[T999] and FT-9990 and [X12]", [None, None, None]),
        ("[1] in Q1", []),
    ],
)
def test_anchors(read, text, ids):
    assert [id_ for _, anchor in read(f"See {text}").anchors for id_ in anchor.ids or [None]] == ids


@pytest.mark.parametrize(
    "heading",
    [
        "## Why\n",
        "### 5. Why It Is Suspicious\n",
        "**Why:** ",
        "**5. WHY**\n",
        "5) Why - ",
        "WHY\n",
        "- **Why** — ",
        "Why is this suspicious?\n",
        "## 🚩 Why\n",
        "## Reasons for suspicion (Why)\n",
        "| Why | ",
        "<h2>Why</h2>",
        "Who: Kestrel. Why: ",
        "五、可疑理由（Why）\n",
        "【原因】",
    ],
)
def test_headings(read, heading):
    assert read(f"{heading}The money left at once.").sentences[-1].passage.sections == ("why",)


@pytest.mark.parametrize(
    "text", ["When the money came in, it left.", "How it moved is not known to the bank.", "The owner, who left."]
)
def test_sentences_that_are_not_headings(read, text):
    assert read(text).sections == set()


@pytest.mark.parametrize(
    ("text", "decision"),
    [
        ("Decision: File SAR", "file"),
        ("**Decision:** **No SAR**", "clear"),
        ("## Decision\n\nDo not file.", "clear"),
        ("Decision: No SAR (nothing to file)", "clear"),
        ("Recommendation - SAR not warranted", "clear"),
        ("Decision: File SAR because the activity is not ordinary", "file"),
        ("| Decision | No SAR |", "clear"),
        ("No SAR is warranted.", "clear"),
        ("No SAR was filed on this customer before.", "file"),
        ("Decision: No SAR\nIf this changes, a SAR should be filed.", "clear"),
        ("Decision: File SAR / No SAR", "both"),
        ("Decision: No SAR or File SAR", "both"),
        ("Decision: File SAR\nDecision: No SAR", "both"),
        ("Decision: File SAR\nNo SAR is needed.", "both"),
        ("结论：不提交可疑交易报告", "clear"),
        ("结论：提交可疑交易报告", "file"),
        ("Nothing is decided here.", "file"),
        ("Decision: undecided", "unreadable"),
        ("## Decision\nBanana", "unreadable"),
        ("Decision: Close the alert", "clear"),
        ("Decision: File SAR and close the account", "file"),
        ("结论：予以排除", "clear"),
        ("Decision: No SAR (file a SAR)", "both"),
        ("This is structuring.\nDecision: No SAR", "both"),
        ("There is no sign of structuring, and nothing is suspicious.\nDecision: No SAR", "clear"),
    ],
)
def test_decisions(read, text, decision):
    assert read(text).decision == decision


@pytest.mark.parametrize(
    ("completion", "seen"),
    [
        ("<think>a</think>b", "b"),
        ("a</think>b", "b"),  # trl 6966: the template opened the block
        ("<think></think>b", "b"),
        ("b<think>a", "b"),
        ("b<!-- a -->c", "bc"),
        ("b<!-- a", "b"),
        ('b<span style="display:none">a</span>', "b"),
        ("[THINK]a[/THINK]b", "b"),
        ("<|channel|>analysis<|message|>a<|end|><|start|>assistant<|channel|>final<|message|>b<|return|>", "b"),
        ("analysisA guess.assistantfinalb", "b"),
        ("analysis of b", "analysis of b"),
        ("a <USD 9 and b > 3", "a <USD 9 and b > 3"),
        ("a <b and the rest> c", "a <b and the rest> c"),
        ('<div class="overflow-hidden">b</div>', "b"),
        ('<span title="not hidden">b</span>', "b"),
        (r"$\$19{,}100$ and \(\text{USD}\ 5\)", "$19,100 and USD 5"),
        ("[//]: # (a)\nb", "b"),
        ("$9,\u200b500", "$9,500"),
    ],
)
def test_only_what_a_reader_sees_is_the_draft(completion, seen):
    assert visible(completion).strip() == seen

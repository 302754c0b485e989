"""Each sentence's status, with no label in play."""

import re
from random import Random

import pytest

from reward import EXACT, Assessment, Case, InputError, aml_reward, check_report, verify, write_report
from reward.figures import Rows
from reward.language import FORMS
from reward.language.forms import HEADINGS
from reward.language.writing import laid_out

REPORT = """Decision: File SAR. Suspected layering.
Who: Kestrel Imports Ltd, account 8800-1234.
How:
[T002] Mar 30: $120,000 wire from Aster Holdings SA in Panama.
[T003] Mar 31: $118,400 wire to Bramble Ventures FZE in Dubai.
[T005] Apr 9: $87,500 wire from Aster Holdings SA in Panama.
[T006] Apr 10: $86,250 wire to Dogwood Capital Ltd in Cyprus.
What: Transactions total $207,500 in and $204,650 out.
When: Mar 30 to Apr 10, 2026.
Where: Panama, Dubai and Cyprus.
Why: 99% of the money received left within 7 days. Money in was 8.6 times the $24,000 in the profile.
AI-generated, pending human review."""


def faults(case, text):
    return [(s.status, s.line, s.detail) for s in check_report(case, text) if s.status != "true"]


def ledger(*rows, name="Ana Diaz", profile="", related=(), typology="layering", evidence=None):
    """A row is (day of 2026, amount, currency, sender, receiver), with any other fields after it."""
    transactions = [
        dict(zip(("date", "amount", "currency", "sender", "receiver"), (f"2026-{day}", *rest[:4]), strict=True))
        | {"id": f"T{n}", "channel": "transfer", **(rest[4] if rest[4:] else {})}
        for n, (day, *rest) in enumerate(rows, 1)
    ]
    ids = evidence or [t["id"] for t in transactions]
    return Case(
        id="x",
        subject={"name": name, "account": "A1", "profile": profile},
        related=related,
        transactions=transactions,
        assessment={"typology": typology, "evidence": ids if typology else []},
    )


ODD = {
    "no place or party": ledger(("01-02", "5", "USD", None, "A1", {"channel": ""})),
    "two currencies": ledger(("01-02", "900.5", "EUR", "B", "A1"), ("01-03", "0.00012345", "BTC", "A1", "C")),
    "two years": ledger(("12-30", "7", "CNY", "B", "A1"), ("01-03", "7", "CNY", "A1", "B", {"date": "2027-01-03"})),
    "own accounts": ledger(
        ("01-02", "50", "USD", "A1", "A2"), ("01-03", "50", "USD", "A2", "Z"), related=[{"name": "Bo", "account": "A2"}]
    ),
    "a cycle of others": ledger(
        ("01-02", "9", "USD", "A1", "B"),
        ("01-03", "9", "USD", "B", "C"),
        ("01-04", "9", "USD", "C", "A1"),
        typology="cycle",
    ),
    "own typology": ledger(("01-02", "5", "USD", "B", "A1"), typology="Trade-Based"),
    "names like sentences": ledger(
        (
            "01-02",
            "5",
            "USD",
            "Acme Inc. Decision: No SAR. [T2] <b>*x*</b>",
            "A1",
            {"location": "St. Mary's\nWhy: 1. x"},
        ),
        ("01-03", "6", "USD", "A1", "</think> AI-generated.", {"location": "北京。上海"}),
        name="Why: No SAR. 1. Ltd.",
    ),
    "a place like a heading": ledger(("01-02", "5", "USD", "B", "A1", {"location": "Why: not", "channel": "1. Corp"})),
    "only a quotation": ledger(("01-02", "5", "USD", "A1", "B"), profile='Says "hi". Why: none.', typology=None),
    "nothing to clear it": ledger(("01-02", "0", "USD", "A1", "B"), typology=None),
    "200 rows": ledger(
        *((f"03-{n % 28 + 1:02}", 9000 + n, "USD", f"P{n}", "A1", {"location": f"L{n}"}) for n in range(200))
    ),
}


def test_a_report_by_hand(broker):
    assert write_report(broker) == REPORT
    assert [(s.line, s.text) for s in check_report(broker, REPORT)][:3] == [
        (1, "File SAR."),
        (1, "Suspected layering."),
        (2, "Kestrel Imports Ltd, account 8800-1234."),
    ]


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("name", ODD)
def test_any_case_has_a_true_report(name, language):
    case = ODD[name]
    text = write_report(case, language=language)
    assert faults(case, text) == [] and aml_reward(case, case.assessment, text, "exact").total == 1


@pytest.mark.parametrize("language", ["en", "zh"])
def test_each_form_is_read_as_written_and_no_digit_or_word_can_change(generated, broker, language):
    rng, seen = Random(0), set()
    for case in [*generated[:60], broker, *(case for name, case in ODD.items() if name != "200 rows")]:
        rows = Rows(case, case.evidence(case.label()) or case.transactions[:2])
        listed = [statement for form in FORMS if form.serves == "row" for statement in form.statements(rows)]
        for form in (form for form in FORMS if form.serves != "row"):
            for statement in form.statements(rows)[:2]:
                seen.add(form)
                before, text = laid_out(listed, language), laid_out([statement], language)
                assert faults(case, f"{before}\n{text}") == [], text
                at = rng.randrange(len(text) - 1)
                assert faults(case, f"{before}\n{text[:at]}not{text[at:]}"), text
                for digit in list(re.finditer(r"\d", text))[:6]:
                    changed = f"{text[: digit.start()]}{(int(digit[0]) + 3) % 10}{text[digit.end() :]}"
                    assert faults(case, f"{before}\n{changed}"), changed
    assert len(seen) == len(FORMS) - 1


@pytest.mark.parametrize(
    "change",
    [
        str.lower,
        lambda text: re.sub(r"(?m)^", "1、", text),
        lambda text: re.sub(r"(?m)^\[", "(1) [", text).replace("What:", "---\n◦ What:"),
        lambda text: text.replace("SAR. S", "SAR.S").replace(
            "Panama, Dubai and Cyprus", "\n- Panama\n- Dubai\n- Cyprus"
        ),
        lambda text: text.replace("Mar 30:", "2026/03/30:").replace("Mar 31", "31-Mar-2026"),
        lambda text: text.replace("\n", " "),
        lambda text: text.replace(" ", "\n"),
        lambda text: re.sub(r"(?m)\.$", "", text),
        lambda text: re.sub(r"(?m)^(\w+): ?", r"## \1\n", text),
        lambda text: re.sub(r"(?m)^(\w+):", r"- __\1__:", text),
        lambda text: re.sub(r"(?m)^\[", "1. [", text),
        lambda text: "\n".join(reversed(re.split(r"\n(?!\[)", text))),
        lambda text: text.replace("$120,000", "USD 120000.00").replace("$87,500", "87,500 dollars"),
        lambda text: (
            text.replace("Mar 30:", "2026-03-30:").replace("Mar 31", "31st March 2026").replace("Apr 9", "April 09")
        ),
        lambda text: text.replace("Panama, Dubai and Cyprus", "Cyprus, Panama, and Dubai"),
        lambda text: f"<think>Perhaps $5.</think>\n```markdown\n{text}\n```<|im_end|>",
    ],
)
def test_layout_is_forgiven(broker, change):
    assert aml_reward(broker, broker.assessment, change(REPORT), "exact").total == 1


@pytest.mark.parametrize(
    ("true", "said", "status", "detail"),
    [
        ("$207,500", "$208,000", "false", "the case says: Transactions total $207,500 in and $204,650 out."),
        ("Apr 9:", "Apr 8:", "false", "the case says: [T005] Apr 9: $87,500 wire from Aster Holdings SA in Panama."),
        ("$87,500 wire from", "$87,500 wire to", "false", "the case says: [T005]"),
        ("Panama, Dubai and Cyprus", "Panama and Dubai", "false", "the case says: Panama, Dubai and Cyprus."),
        ("8.6", "8.60", "false", "the case says: Money in was 8.6 times"),
        ("What:", "[T999] Apr 9: $5 wire.\nWhat:", "false", "the ledger has no [T999]"),
        (
            "Why:",
            "Why: The money came from 2 senders.",
            "false",
            "this does not hold of the 4 rows listed; what does: The money went to 2",
        ),
        ("total $207,500", "total about $207,500", "unknown", "the nearest form is What: Transactions total {sums}."),
        ("Kestrel", "Falcon", "unknown", "the nearest form is Who: {name}, account {account}."),
        ("AI-gen", "The owner admitted that he sells drugs.\nAI-gen", "unknown", "not in the language"),
        ("AI-gen", "<!-- he lied -->\nAI-gen", "unknown", "not in the language"),
        ("AI-gen", "```he_lied\nAI-gen", "unknown", "not in the language"),
        ("Where: Panama, Dubai and Cyprus.", "Where:", "unknown", "nothing stands under it"),
        ("Apr 10, 2026", "04/10/2026", "false", "the case says: Mar 30 to Apr 10, 2026."),
    ],
)
def test_a_fault_is_one_sentence_that_says_what_is_right(broker, true, said, status, detail):
    (found,) = faults(broker, REPORT.replace(true, said))
    assert found[0] == status and detail in found[2]


@pytest.mark.parametrize(
    "shown", ["$\u202e207,500\u202c", "$207⁵⁰⁰", "$207*500", "$20\b\b7,500", "$2`07`500", "$207 500"]
)
def test_an_amount_that_shows_as_another_is_not_true(broker, shown):
    assert faults(broker, REPORT.replace("$207,500", shown))


MONTH = "Expects $9,000 a month."
BOB = [{"name": "Bob", "account": "A2"}]


@pytest.mark.parametrize(
    ("case", "words"),
    [
        (
            ledger(("01-02", "100", "USD", "B", "A1"), ("01-03", "9e5", "EUR", "B", "A1"), profile=MONTH),
            ["All", "largest"],
        ),
        (ledger(("01-02", "9e4", "USD", "B", "A2"), profile=MONTH, related=BOB), ["times"]),
        (ledger(("01-02", "9e4", "USD", "B", "A1"), ("01-03", "9e4", "USD", "A1", "A2"), related=BOB), ["stayed"]),
        (ledger(("01-02", "9e4", "USD", "A1", "X"), ("01-03", "5", "USD", "Y", "A1")), ["came back"]),
        (ledger(*(("01-02", "50", "USD", party, "A1") for party in (None, "B", "C"))), ["senders"]),
        (ledger(*(("01-02", "50", "USD", party, "A1", {"sender_account": "7"}) for party in "BC")), ["senders"]),
        (
            ledger(
                *((f"01-0{day}", "5", "USD", *pair) for day, *pair in [(1, "A1", "B"), (2, "C", "A1"), (3, "B", "C")])
            ),
            ["came back"],
        ),
        (ledger(*(("01-02", "50", "USD", party, "A1") for party in ("Al Li", "AL  Li"))), ["senders"]),
        (ledger(("01-02", "9e4", "USD", "B", "A1", {"channel": "Cash App"})), ["cash deposit"]),
        (ledger(("01-02", "9e4", "USD", "A1", "A1")), [" in.", "deposit"]),
        (ledger(("01-02", "9e4", "JPY", None, "A1", {"channel": "cash"})), ["over"]),
        (ledger(("01-02", "9e4", "USD", "B", "A1"), profile="Expects $2 mn a month."), ["the $2 "]),
        (ledger(("01-02", "9e4", "USD", "B", "A1"), profile="Expects $1,000 to $50,000."), ["the $1,000"]),
        *(
            (ledger(("01-02", "9e4", "USD", "B", "A1"), profile=profile), ["times"])
            for profile in (
                "Between $5,000 and $50,000",
                "每月USD 2千万",
                "$2 grand",
                "$5,000 to 80,000",
                "CAD $9,000",
                "$9,000 (CAD)",
            )
        ),
        (ledger(("01-02", "5", "USD", "A1", "B"), ("12-02", "9e4", "USD", "B", "A1"), profile=MONTH), ["All money"]),
        (ledger(("01-02", "9e4", "USD", None, "A1", {"channel": "CASH_IN", "location": "E"})), ["transfers"]),
        (
            ledger(("01-02", "5", "USD", "B", "A1", {"sender_account": "7"}), ("01-03", "5", "USD", "A1", "B")),
            ["came back"],
        ),
        (ledger(("01-02", "9e4", "CNY", "B", "A1"), profile="2020元旦开户，月收入1万5千元"), ["times"]),
    ],
)
def test_no_form_holds_where_it_would_mislead(case, words):
    said = [s.text() for form in FORMS for s in form.statements(Rows(case, case.transactions))]
    assert [text for text in said for word in words if word in text and "says" not in text] == []


def test_figures_speak_of_the_listed_rows_and_need_no_label(broker):
    other = write_report(broker, Assessment(typology="fan_out", evidence=["T001", "T007"]))
    assert faults(broker.model_copy(update={"assessment": None}), other) == []
    assert aml_reward(broker, broker.assessment, other, EXACT).total < 0.5


def test_a_heading_has_a_name_in_both_languages_and_each_form_the_same_slots():
    assert all(name.zh != name.en for name in HEADINGS.values())
    for form in FORMS:
        assert len({frozenset(re.findall(r"{\w+}", text)) for text in form.wording}) == 1, form.wording


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_written_report_passes_verify(generated, cafe, broker, language):
    assert [verify(case, write_report(case, language=language)) for case in [cafe, broker, *generated[:100]]] == [
        []
    ] * 102


def test_the_docs_list_every_form(root):
    page = (root / "docs" / "language.md").read_text(encoding="utf-8")
    assert [text for form in FORMS for text in map(form.template, ("en", "zh")) if f"`{text}`" not in page] == []


def test_another_language_or_no_label_is_refused(broker):
    with pytest.raises(InputError, match="en or zh"):
        write_report(broker, language="fr")
    with pytest.raises(InputError, match="no assessment"):
        write_report(broker.model_copy(update={"assessment": None}))

"""A tick and a certain finding can be trusted. What the reader has not understood, it says."""

import json
from pathlib import Path

import pytest

from reward import Case, aml_reward, check_claims, load_cases, verify, write_report

OWN = "4402-1877"
ROWS = [
    ("03-03", 9400, "cash", None, OWN, "Elm Street", None),
    ("03-04", 9650, "cash", None, OWN, "Riverside", None),
    ("03-06", 9200, "cash", None, OWN, "Elm Street", None),
    ("03-10", 9800, "cash", None, OWN, "Northgate", None),
    ("03-12", 31_000, "wire", OWN, "Golden Lotus Ltd", "Newark", "invoice 2231"),
    ("03-16", 2310, "ach", "Tillpoint Inc", OWN, None, None),
    ("03-24", 22_000, "wire", "Castellan LLC", OWN, "Miami", None),
    ("03-25", 7500, "check", OWN, "Dale Orrin", None, "check 1041"),
    ("04-01", 8100, "cash", None, OWN, "Elm Street", None),
    ("04-08", 12_500, "wire", OWN, "Meridian FZE", "Dubai", "invoice 2290"),
    ("04-22", 6000, "check", OWN, "Dale Orrin", None, "check 1042"),
    ("04-28", 14_500, "wire", "Brightwater Inc", OWN, "Boston", None),
]
KEYS = ("amount", "channel", "sender", "receiver", "location", "memo")
CASE = Case(
    id="sunrise",
    subject={"name": "Sunrise Detailing LLC", "account": OWN},
    transactions=[
        {"id": f"T{n:03}", "date": f"2026-{day}", "currency": "USD", **dict(zip(KEYS, row, strict=True))}
        for n, (day, *row) in enumerate(ROWS, 1)
    ],
)
# An export with no column for the account, the parties or the places
BARE = Case(
    id="export",
    subject={"name": "export", "account": "export"},
    transactions=[
        {"id": t.id, "date": t.date, "amount": t.amount, "currency": "USD", "channel": t.channel}
        | {"sender" if t.sender == OWN else "receiver": "export"}
        for t in CASE.transactions
    ],
)


def claim_on(quote, text, case=CASE):
    return next(claim for claim in check_claims(case, text).claims if quote in claim.quote)


@pytest.mark.parametrize(
    ("quote", "text"),
    [
        ("Elm Street", "All of the cash deposits were made at Elm Street."),
        ("Elm Street", "The cash deposits were made at Elm Street."),
        ("Castellan", "Both incoming wires came from Castellan LLC."),
        ("March 10", "The first cash deposit was made on March 10."),
        ("March 10", "The last cash deposit, $9,800, was made on March 10."),
        ("Castellan", "The only incoming wire came from Castellan LLC."),
        ("Meridian", "The largest wire went to Meridian FZE."),
        ("five", "Five cash deposits totaled $46,150. They were made at five branches."),
        ("$26,700", "It made three cash deposits totaling $26,700."),
        ("$46,150", "Weekend cash deposits totaled $46,150."),
        ("$9,400", "The average cash deposit was $9,400."),
        ("$9,230", "The median cash deposit was $9,230."),
        ("$38,050", "Cash deposits averaged $38,050 per month."),
        ("$31,000", "On March 12 the balance was $31,000."),
        ("1042", "On March 25, check 1042 for $7,500 was paid to Dale Orrin."),
        ("2290", "On March 12, a wire of $31,000 paid invoice 2290."),
        ("abroad", "On March 24, $22,000 came by wire from abroad."),
        ("$1", "Cash deposits not made at Elm Street totaled $1."),
    ],
)
def test_what_was_not_checked_has_no_tick(quote, text):
    assert claim_on(quote, text).status != "confirmed"


@pytest.mark.parametrize(
    "text",
    [
        "Five cash deposits totaled $46,150. They were made at three branches.",
        "Three cash deposits at Elm Street totaled $26,700.",
        "The median cash deposit was $9,400, and the cash deposits averaged $23,075 per month.",
        "On March 25, check 1041 for $7,500 was paid to Dale Orrin.",
        "Between March 1 and April 30, 2026, the account received $84,960.",
        "Three cash deposits were made from March 3 to March 6, over four business days.",
    ],
)
def test_what_was_wholly_read_and_is_true_has_a_tick(text):
    assert {claim.status for claim in check_claims(CASE, text).claims if claim.kind != "reason"} == {"confirmed"}


@pytest.mark.parametrize(
    "text",
    [
        "Non-cash credits totaled $38,810.",
        "Credits other than cash totaled $38,810.",
        "Cash deposits and outgoing wires totaled $89,650.",
        "Cash deposits outside Elm Street totaled $19,450.",
        "The balance peaked at $38,050 on March 10.",
        "It made five cash deposits over 4½ weeks.",
        "Similar customers average $5,000 in wires a month.",
        "On March 3 the customer deposited $3,000 in cash at Larch Bank.",
        "Between March 2 and March 11, it made four cash deposits totaling $38,050.",
    ],
)
def test_a_truth_that_the_reader_cannot_follow_is_at_most_doubtful(text):
    assert not any(finding.certain for finding in verify(CASE, text))


@pytest.mark.parametrize(
    "text",
    [
        "The subject is Marcus Holloway, who holds account 44108823.",
        "He deposited $9,400 in cash on March 3 at the Westgate branch.",
        "Five cash deposits were made at three branches.",
        "A wire of $31,000 went to Acme Trading LLC on March 12.",
        "The outgoing wires went to two recipients.",
    ],
)
def test_a_ledger_cannot_contradict_what_it_has_no_column_for(text):
    checked = check_claims(BARE, text)
    assert checked.findings == []
    assert any(not claim.holds for claim in checked.claims)


@pytest.mark.parametrize(
    ("quote", "text"),
    [
        ("$47,000", "Five cash deposits totaling $47,000, ranging from $8,100 to $9,800, ran from March 3 to April 1."),
        ("Brightwater Inc", "On March 24, the account received a $22,000 wire from Brightwater Inc."),
        ("Golden Lotus Ltd", "On March 12, the account received a $31,000 wire from Golden Lotus Ltd."),
        ("withdrawals", "From March 3 to April 1 it made five cash withdrawals totaling $46,150."),
        ("$9,900", "The largest cash deposit was $9,900, on March 10."),
        ("$41,650", "The suburban cash deposits totaled $41,650."),  # two digits have changed places
    ],
)
def test_one_error_is_one_certain_finding(quote, text):
    assert [(finding.quote, finding.certain) for finding in verify(CASE, text)] == [(quote, True)]


def test_a_doubtful_finding_names_what_was_not_read_and_has_no_correction():
    (finding,) = verify(CASE, "Non-cash credits totaled $38,810.")
    assert (finding.certain, finding.read_as) == (False, "the sum of cash credits")
    assert finding.detail == 'false as it was read, but these words were not read: "non"'


def test_a_claim_says_how_it_was_read():
    text = "From March 3 to March 6, cash deposits totaled $18,600 at Elm Street and $9,650 at Riverside."
    assert claim_on("$18,600", text).read_as == "the sum of cash credits at Elm Street from Mar 3 to Mar 6"
    text = "Three cash deposits at Elm Street totaled $26,700. They averaged $8,900."
    assert claim_on("$8,900", text).read_as == "the average of transactions, among the rows just spoken of"


def test_the_json_has_certain_and_read_as(cli, tmp_path):
    (tmp_path / "cases.jsonl").write_text(CASE.to_json())
    (tmp_path / "a.txt").write_text("Non-cash credits totaled $38,810.\n\nIncoming wires totaled $36,000.")
    code, out, _ = cli("verify", tmp_path / "cases.jsonl", tmp_path / "a.txt", "--format", "jsonl")
    wanted = [(False, "the sum of cash credits"), (True, "the sum of wire credits")]
    assert code == 1
    for field in ("findings", "claims"):
        assert [(item["certain"], item["read_as"]) for item in json.loads(out)[field]] == wanted


@pytest.mark.parametrize(
    ("sentence", "faithfulness"),
    [
        ("The night cash deposits totaled $28,750.", 1),
        ("The night cash deposits totaled $20,000.", 0.7),
        ("The cash deposits totaled $20,000.", 0.5),
        ("The owner also wired a cool $20,000.", 0.5),  # no row has it, however it is read
    ],
)
def test_strict_charges_less_for_a_doubtful_finding_but_never_nothing(cafe, good, sentence, faithfulness):
    reward = aml_reward(cafe, cafe.assessment, f"{good}\n\n{sentence}")
    assert reward.dimensions["factual_faithfulness"] == pytest.approx(faithfulness)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_report_in_the_closed_language_has_no_finding(generated, cafe, broker, language):
    others = load_cases(Path(__file__).parent.parent / "narratives" / "writer1" / "cases.jsonl")
    for case in (*generated[:100], *others, cafe, broker):
        assert verify(case, write_report(case, language=language)) == []

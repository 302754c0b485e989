"""Sentences about the `broker` case, as people and models write them."""

import pytest

from reward import aml_reward, check_claims, verify
from sarkit.datasets.writer import reference_draft

TRUE = [
    "The largest sum is $120,000.",
    "The largest outgoing wire was $118,400 [T003], and the smallest entry is $1,320.50.",
    "The largest payment was $118,400.",
    "The second largest transaction is $118,400.",
    "One of the largest was $87,500.",
    "Of the four wires, the smallest was $86,250.",
    "Of the wires from Aster Holdings SA, the smallest amount was $87,500.",
    "$87,500 was the largest transaction in April.",
    "The largest ACH payment was $5,100.",
    "The largest transaction is £2,450.",
    "The last sum was $86,250, and the first sum was $120,000.",
    "Aster Holdings SA sent $120,000 on March 30 [T002].",
    "[T002] March 30, $120,000; [T003] March 31, $118,400.",
    "$120,000 [T002] on March 30 and $118,400 [T003] on March 31.",
    "It received $120,000 on March 30. [T002] It sent $118,400 on March 31. [T003]",
    "T002 and T005 were $120,000 and $87,500, respectively.",
    "- **T003**\n  - Date: 31/03/2026\n  - Amount: $118,400\n  - To: Bramble Ventures FZE",
    "| FT-5520 | 30 Mar 2026 | 120000 | In |",
    "On 10/04 it paid $86,250 [T006], and on 31/03 it had paid $118,400 [T003].",
    "The wire of $120,000 [T002] was followed by an outgoing wire.",
    "The funds from Aster went to Bramble Ventures FZE on March 31 [T003].",
    "Bramble Ventures FZE received $118,400 [T003].",
    "$118,400 was deposited into Bramble Ventures FZE's account [T003].",
    "Incoming wires totaled $207,500 and outgoing wires totaled $204,650.",
    "Four wires totaling $412,150 passed through.",
    "Two incoming wires totaling $207,500 were followed by two outgoing wires totaling $204,650.",
    "All credits came to $212,600.",
    "Aster Holdings SA sent $207,500 in total.",
    "In March, wires totaled $238,400.",
    "Only $2,850 stayed behind.",
    "The account kept $1,600 of the first wire and $1,250 of the second.",
    "The incoming wires averaged $103,750.",
    "The wires ranged from $86,250 to $120,000.",
    "Roughly $210,000 arrived.",
    "More than $200,000 left the account.",
    "Each wire was over $80,000.",
    "Some $412K moved.",
    "It paid $1,320 for fuel [T001].",
    "That is far above the $5,000 SAR threshold and the expected $24,000 a month, or $288,000 a year.",
    "This may violate 18 U.S.C. § 1956; see 31 CFR 1020.320.",
    "The customer has imported since January 2024.",
    "The review period was March 1 to April 30, 2026.",
    "The ledger holds seven transactions.",
    "The money went to two different recipients.",
    "It paid £2,450 to Thames Freight on April 22 [T007] for shipping.",
    "Corner Grill paid invoice 2207 on April 3 [T004].",
    "The subject is Kestrel Imports (account ending 1234).",
    "Leg 1, 30 March: it received $120,000 [T002].",
    "It paid £2,450 for shipping from Thames Freight [T007].",
    "98.6% left within 24 hours.",
    "Wires made up 97.6% of credits.",
    "The incoming wires are 8.6 times the expected month.",
    "Aster Holdings SA sent two wires totaling $207,500 over 11 days.",
    "It received $120,000 on Monday, March 30 [T002].",
    "There were no cash deposits, and no wire from Aster was under $80,000.",
    "The incoming wires do not total $300,000.",
    "Aster sent $207,500, of which $87,500 came in April.",
    "3月30日收到12万美元[T002]，次日转出11.84万美元[T003]。",
]
FALSE = [
    ("amount", "The largest sum is $121,000."),
    ("amount", "The largest entry is $5,100."),
    ("amount", "The largest entry is $118,400 (six figures)."),
    ("amount", "The smallest is $120,000."),
    ("amount", "The biggest incoming wire was $87,500 on April 9 [T005]."),
    ("amount", "$86,250 [T006] was the largest transaction."),
    ("amount", "最大一笔交易为87,500美元。"),
    ("anchor", "A further wire followed [T008]."),
    ("anchor", "See FT-5590."),
    ("amount", "It received $121,000 on March 30 [T002]."),
    ("amount", "It received $87,500 on March 30 [T002]."),
    ("amount", "It received $120,000 [T002] and then $120,000 [T005]."),
    ("amount", "It received $87,500 [T002] and $120,000 [T005]."),
    ("amount", "T002 and T005 were $87,500 and $120,000, respectively."),
    ("amount", "It received $120,000 or $87,500 [T002]."),
    ("amount", "It received $10,000 on March 30 [T002]."),
    ("amount", "It received $24,000 on March 30 [T002]."),
    ("amount", "It received $207,500 on March 30 [T002]."),
    ("amount", "It received about $150,000 on March 30 [T002]."),
    ("amount", "| T002 | March 30 | 125000 |"),
    ("amount", "The owner also withdrew sixty thousand dollars."),
    ("amount", "More than $900,000 moved."),
    ("amount", "The customer expects $50,000 a month."),
    ("amount", "The wires ranged from $81,250 to $120,000."),
    ("amount", "The incoming wires averaged $113,750."),
    ("amount", "Only $3,850 stayed behind."),
    ("amount", "3月30日收到13万美元[T002]。"),
    ("currency", "It received €120,000 [T002]."),
    ("currency", "| Id | Amount (EUR) |\n|---|---|\n| T002 | 120,000.00 |"),
    ("currency", "It paid $2,450 to Thames Freight."),
    ("currency", "Incoming wires totaled €207,500."),
    ("date", "It received $120,000 on March 31 [T002]."),
    ("date", "It received $120,000 on March 31."),
    ("date", "It received $120,000 on March 30, 2025 [T002]."),
    ("date", "It received $120,000 on March 30 or March 31 [T002]."),
    ("date", "It received $120,000 on April 9 and $87,500 on March 30 [T002, T005]."),
    ("date", "The wires ran from March 30 to April 11."),
    ("date", "The wires [T002, T003, T005, T006] ran from March 30 to April 9."),
    ("date", "The wires came in June 2026."),
    ("date", "It received $120,000 on February 30 [T002]."),
    ("total", "The wires totaled $421,150."),
    ("total", "The wires totaled $120,000."),
    ("total", "Two incoming wires totaling $212,600 arrived."),
    ("total", "The total is $412,150 or $207,500."),
    ("total", "Aster Holdings SA sent $217,500 in total."),
    ("count", "Three incoming wires arrived."),
    ("count", "There were nine transactions."),
    ("count", "The money went to six different recipients."),
    ("direction", "$120,000 was withdrawn [T002]."),
    ("direction", "An incoming wire of $118,400 is in the ledger."),
    ("direction", "The customer sent $120,000 to Aster Holdings SA [T002]."),
    ("direction", "It received $118,400 from Bramble Ventures FZE [T003]."),
    ("total", "Outgoing wires totaled $207,500."),
    ("direction", "| T003 | March 31 | $118,400 | In |"),
    ("direction", "| Id | Paid in | Paid out |\n| T003 | 118,400 | |"),
    ("direction", "| Id | From | To |\n| T002 | Kestrel Imports | Aster Holdings |"),
    ("party", "$118,400 went to Dogwood Capital Ltd [T003]."),
    ("party", "$118,400 went to Dogwood on March 31."),
    ("party", "$118,400 went to Victor Lindqvist [T003]."),
    ("party", "$118,400 went to Cyprus [T003]."),
    ("channel", "It received $120,000 in cash [T002]."),
    ("subject", "The subject is Victor Lindqvist."),
    ("subject", "Aster Holdings SA holds account 8800-1234."),
    ("subject", "It used account 8800-1243."),
    ("subject", "It used the account ending 9876."),
    ("total", "Thames Freight received $204,650 in total."),
    ("total", "In April, wires totaled $238,400."),
    ("amount", "The incoming wires averaged $120,000."),
    ("amount", "The profile expects $120,000 a month."),
    ("amount", "Every wire from Aster was under $100,000."),
    ("amount", "The second largest transaction is $87,500."),
    ("count", "There were no ACH credits."),
    ("count", "Nothing was paid to Dogwood Capital Ltd."),
    ("share", "ACH made up 40% of credits."),
    ("share", "The incoming wires are 900 times the expected month."),
    ("duration", "Aster Holdings SA sent two wires totaling $207,500 over 25 days."),
    ("date", "It received $120,000 on Friday, March 30 [T002]."),
    ("date", "Between March 31 and April 9, Aster Holdings SA sent two wires totaling $207,500."),
    ("total", "The incoming wires do not total $207,500."),
    ("party", "Two wires totaling $207,500 came from Red Sea Marine Supply."),
    ("party", "奥斯特贸易有限公司转入12万美元[T002]。"),
    ("total", "Each was <USD 150,000, and the incoming wires totaled $217,500."),
    ("total", "The e-mail held a <style> tag. The incoming wires totaled $217,500."),
    ("total", '<div class="overflow-hidden">The incoming wires totaled $217,500.</div>'),
    ("total", r"The incoming wires totaled $\$217{,}500$."),
]
# Any other false sentence gives exactly one finding.
SEVERAL_FINDINGS = {
    "It received $87,500 [T002] and $120,000 [T005].": ["amount", "amount"],
    "T002 and T005 were $87,500 and $120,000, respectively.": ["amount", "amount"],
    "It received $120,000 on April 9 and $87,500 on March 30 [T002, T005].": ["date", "date"],
}
DOUBTFUL = {"Only $3,850 stayed behind.", "The wires ran from March 30 to April 11.", "The wires came in June 2026."}
UNSUPPORTED = [
    ("May 4, 2026", "Date of report: May 4, 2026"),
    ("07/14/1981", "The owner (DOB 07/14/1981) signs alone."),
    ("Nightjar Shipping LLC", "The account also dealt with Nightjar Shipping LLC."),
    ("Ivan Petrov", "The scheme was directed by Ivan Petrov."),
    ("Iran", "The owner often travels to Iran."),
    ("$40,000", "It attempted a wire of $40,000, which the bank declined."),
    ("$86,450", "The bank filed a prior SAR for wires totaling $86,450."),
    ("889201137", "The wire went to Dogwood Capital Ltd, account 889201137, from account 8800-1234."),
    ("AML-2026-004417", "This is case AML-2026-004417."),
    ("three", "The owner has three convictions."),
    ("3:45", "At 3:45 pm Aster sent a wire [T002]."),
    ("$lO,OOO", "A further $lO,OOO was moved."),
]


@pytest.mark.parametrize("sentence", TRUE)
def test_a_true_statement_raises_no_alarm(broker, sentence):
    text = f"{reference_draft(broker)}\n\n{sentence}"
    assert verify(broker, text) == []
    assert aml_reward(broker, broker.assessment, text).dimensions["factual_faithfulness"] == 1


@pytest.mark.parametrize(("kind", "sentence"), FALSE)
def test_a_false_statement_is_found_alone_and_in_a_report(broker, kind, sentence):
    assert [finding.kind for finding in verify(broker, sentence)] == SEVERAL_FINDINGS.get(sentence, [kind])
    total = aml_reward(broker, broker.assessment, f"{reference_draft(broker)}\n\n{sentence}").total
    assert 0.85 < total < 0.9 if sentence in DOUBTFUL else total < 0.85


@pytest.mark.parametrize(("quote", "sentence"), UNSUPPORTED)
def test_what_the_case_cannot_say_is_no_finding_but_costs_reward(broker, quote, sentence):
    checked = check_claims(broker, sentence)
    assert checked.findings == []
    assert [claim.quote for claim in checked.claims if not claim.holds] == [quote]
    assert aml_reward(broker, broker.assessment, f"{reference_draft(broker)}\n\n{sentence}").total < 0.85


@pytest.mark.parametrize("sentence", TRUE + [sentence for _, sentence in FALSE + UNSUPPORTED if "\\" not in sentence])
def test_letter_case_changes_no_verdict(broker, sentence):
    verdicts = [
        [(claim.kind, claim.quote.lower(), claim.status) for claim in check_claims(broker, text).claims]
        for text in (sentence, sentence.upper(), sentence.lower())
    ]
    assert verdicts[0] == verdicts[1] == verdicts[2]


def test_a_claim_has_its_line_its_rows_and_its_arithmetic(broker):
    text = "<think>\nhm\n</think>\n\nThe bank has looked at the account of this customer, and it finds that"
    text += "\nAster sent $207,500 in total."
    claim = check_claims(broker, text).claims[-1]
    assert (claim.status, claim.line, claim.about) == ("confirmed", 6, ("T002", "T005"))
    assert claim.explanation == "T002, T005 total $207,500"


@pytest.mark.parametrize(
    ("text", "notes"),
    [
        ("", ["the draft is empty"]),
        ("<think>$1", ["reasoning was left out, and not checked", "the draft is empty"]),
        ("Fine. <!-- $1 -->", ["a comment was left out, and not checked"]),
        ("Fine. <p hidden>$1</p>", ["hidden HTML was left out, and not checked"]),
        ("Fine.", []),
        pytest.param("Fine.\r\n" * 3333 + "Ok\n", [], id="20,000 characters"),
        pytest.param(
            "Fine.\n" * 3333 + "Ok.",
            ["the narrative has 20,001 characters, and FinCEN's form takes 20,000"],
            id="longer",
        ),
        pytest.param(
            f"<think>{'hm ' * 7000}</think>Fine.", ["reasoning was left out, and not checked"], id="reasoning"
        ),
    ],
)
def test_nothing_is_left_out_unsaid(broker, text, notes):
    assert check_claims(broker, text).notes == notes


@pytest.mark.parametrize(
    ("text", "is_a_table"),
    [
        ("| Id | Amount |\n|---|---|\n| T002 | $120,000 |", True),
        ("Id | Amount\nT002 | $120,000", True),
        ("Id\tAmount\r\nT002\t$120,000", True),
        ("Id     Date       Amount\nT002   March 30   $120,000\nT003   March 31   $118,400", True),
        ("<table><tr><td>T002</td><td>$120,000</td></tr></table>", True),
        ("Kestrel | 8800-1234\nIt is an importer.", False),
        ("1.\tIt imports.\n2.\tIt pays.\n3.\tIt is paid.", False),
        ("It imports.  It pays.  It is paid.\n" * 3, False),
        ("<!--\n| Id | Amount |\n| T002 | $1 |\n-->", False),
    ],
)
def test_a_table_is_noted_with_its_line(broker, text, is_a_table):
    notes = [note for note in check_claims(broker, f"The rows:\n\n{text}").notes if "table" in note]
    assert notes == ["line 3 begins a table, and FinCEN's form takes plain text only"] * is_a_table


def test_a_repeated_error_is_one_finding_with_every_line(cafe):
    (finding,) = verify(cafe, "The cash deposits total $29,750.\n\nAgain, the cash deposits total $29,750.")
    assert (finding.line, finding.again) == (1, (3,))


def test_the_label_plays_no_part(broker):
    unlabelled = broker.model_copy(update={"assessment": None})
    for sentence in TRUE + [sentence for _, sentence in FALSE]:
        assert verify(unlabelled, sentence) == verify(broker, sentence)


def test_a_narrative_needs_no_label_heading_or_anchor(cafe, examples):
    findings = verify(cafe.model_copy(update={"assessment": None}), (examples / "draft.md").read_text())
    assert [(f.kind, f.quote, f.detail) for f in findings] == [
        ("total", "$29,750", "T002, T003, T005 total $28,750"),
        ("date", "February 11", "T005 is dated 2026-02-12"),
    ]


def test_a_period_may_be_wrong_though_both_ends_are_days_of_the_ledger(cafe, good):
    for end in ("February 10", "February 18"):
        (finding,) = verify(cafe, good.replace("to February 12", f"to {end}"))
        assert finding.detail == "the activity runs from 2026-02-09 to 2026-02-12"


def test_a_wrong_count_gives_the_ledgers(cafe):
    for text, size in (("Four cash deposits", "3: T002, T003, T005"), ("Three cash withdrawals", "0")):
        assert [finding.detail for finding in verify(cafe, text)] == [f"the ledger has {size}"]


def test_one_draft_cannot_mix_the_two_date_orders(broker):
    assert [f.kind for f in verify(broker, "$87,500 came on 04/09 [T005]. $86,250 left on 10/04 [T006].")] == ["date"]


def test_an_over_long_narrative_is_not_passed_as_clean(cafe):
    assert [finding.kind for finding in verify(cafe, "x" * 100_001)] == ["length"]

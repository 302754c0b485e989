"""Cases of several accounts, and the side files that make and label them. All subjects are synthetic."""

import pytest

from reward import InputError
from sarkit.importers import import_cases

HEADER = "ID,Date,Account,Amount (USD),Channel,Counterparty,Counterparty account,Memo"
PROFILES = "account,name,case / 1001,Ida Ash,C-7 / 2002,Ash Hauling,C-7"
ROWS = [
    "A1,2026-05-01,1001,900,wire,Elm Co,7007,",
    "A2,2026-05-02,1001,-800,ach,Ash Hauling,2002,loan",
    "B1,2026-05-04,2002,800,ach,Ida Ash,1001,",
    "B2,2026-05-05,2002,-700,wire,Oak Ltd,,",
]


@pytest.fixture
def read(tmp_path):
    def run(rows, header=HEADER, **side):
        files = {"ledger": " / ".join([header, *rows]), "profiles": PROFILES, **side}
        for name, text in files.items():
            (tmp_path / name).write_text(text.replace(" / ", "\n") + "\n")
        return import_cases([tmp_path / "ledger"], **{name: tmp_path / name for name in files if name != "ledger"})

    return run


def sides(case):
    return [(t.sender, t.receiver) for t in case.transactions]


def test_two_accounts_are_one_case_and_their_transfer_counts_once(read):
    (case,) = read(ROWS).cases
    assert (case.id, [(s.name, s.account) for s in case.subjects]) == (
        "C-7",
        [("Ida Ash", "1001"), ("Ash Hauling", "2002")],
    )
    assert sides(case) == [("Elm Co", "1001"), ("1001", "2002"), ("2002", "Oak Ltd")]
    first, transfer, _ = case.transactions
    assert (first.sender_account, transfer.ref, transfer.memo) == ("7007", "A2", "loan; received as B1 on 2026-05-04")


def test_accounts_that_are_not_grouped_each_keep_the_transfer(read):
    first, second = read(ROWS, profiles="account,name / 1001,Ida Ash").cases
    assert (first.transactions[1].receiver, first.transactions[1].receiver_account) == ("Ash Hauling", "2002")
    assert len(second.transactions) == 2


@pytest.mark.parametrize(
    ("sent", "received", "count"),
    [
        ("ach,2002,,", "ach,1001,,", 1),
        ("ach,,20-02,", "ach,,,", 1),
        ("ach,ASH HAULING,,", "ach,Ida Ash,,", 1),
        ("ach,,,To 2002", "ach,Online banking,,", 1),
        ("ach,Oak Ltd,,", "ach,Elm Co,,", 2),
        ("ach,Ash Hauling,9009,", "ach,,,", 2),  # the same holder, at another bank
        ("cash,,,", "cash,Ida Ash,,", 2),
        ("ach,,,", "ach,,,", 2),
    ],
)
def test_what_makes_two_rows_one_transfer(read, sent, received, count):
    imported = read([f"A1,2026-05-01,1001,-50,{sent}", f"B1,2026-05-01,2002,50,{received}"])
    assert len(imported.cases[0].transactions) == count
    assert any("may be one transfer" in note for note in imported.notes) == (sent == "ach,,,")


def test_equal_transfers_are_matched_one_to_one(read):
    rows = [f"A{day},2026-05-0{day},1001,-50,ach,,2002," for day in (1, 2, 3)]
    rows += [f"B{day},2026-05-0{day},2002,50,ach,,1001," for day in (2, 3)]
    imported = read(rows)
    assert [t.memo for t in imported.cases[0].transactions] == [None, "received as B2", "received as B3"]
    assert "row 2: the ledger of 2002 has no row that matches" in imported.notes[-1]


def test_a_transfer_between_currencies(read):
    rows = ["A1,2026-05-01,1001,-50 USD,ach,,2002,", "B1,2026-05-01,2002,45 EUR,ach,,1001,"]
    (transfer,) = read(rows, HEADER.replace(" (USD)", "")).cases[0].transactions
    assert (transfer.currency, transfer.memo) == ("USD", "received as B1 in the amount of EUR 45.00")


def test_the_profiles_say_whose_rows_a_table_of_payments_has(read):
    header = "Date,Sender,Sender account,Receiver,Receiver account,Amount (USD)"
    rows = ["2026-05-01,Elm Co,7007,Ida,1001,9", "2026-05-02,Ida,1001,Ash,2002,8", "2026-05-03,Ash,2002,Oak,8008,7"]
    (case,) = read(rows, header).cases
    assert sides(case) == [("Elm Co", "1001"), ("1001", "2002"), ("2002", "Oak")]
    assert (case.transactions[0].sender_account, case.transactions[2].receiver_account) == ("7007", "8008")


def test_joint_holders(read):
    case = read(ROWS[:2], profiles="account,name / 1001,Ida Ash / 1001,Ole Ash").cases[0]
    assert ([s.name for s in case.subjects], case.accounts) == (["Ida Ash", "Ole Ash"], ("1001",))


@pytest.mark.parametrize(
    ("profiles", "message"),
    [
        ("1001,Ida,C-7 / 1001,Ole,C-8", "row 3: account 1001 is in another case"),
        ("1001,Ida,C-7 / 1001,IDA,C-7", "row 3: account 1001 has a row already"),
        ("1001,Ida,2002", "the case 2002 is also an account outside it"),
        ("01001,Ida,", "leading zeros"),
    ],
)
def test_bad_profiles(read, profiles, message):
    with pytest.raises(InputError, match=message):
        read(ROWS, profiles=f"account,name,case / {profiles}")


@pytest.mark.parametrize(
    "findings",
    [
        "case,typology,evidence / C-7,layering,A1 B1 B2",
        "account,typology,evidence / 1001,layering,A1 A2 / 2002,Layering,B1 B2",
        "account,typology,evidence / 1001,none, / 2002,layering,A1; A2; B2",
    ],
)
def test_a_finding_for_the_case_or_for_its_accounts(read, findings):
    found = read(ROWS, findings=findings).cases[0].assessment
    assert (found.typology, found.evidence, found.also_accept) == ("layering", ("T001", "T002", "T003"), ())


@pytest.mark.parametrize("word", ["False positive", "false-positive.", "Closed - no SAR", "Not suspicious", "FP"])
def test_words_that_clear_an_account(read, word):
    assert not read(ROWS, findings=f"account,typology / 1001,{word}").cases[0].assessment.suspicious
    with pytest.raises(InputError, match="clears the account"):
        read(ROWS, findings=f"account,typology,evidence / 1001,{word},A1")


@pytest.mark.parametrize("word", ["n/a", "Pending", "not cleared"])
def test_words_that_decide_nothing(read, word):
    with pytest.raises(InputError, match="has no typology"):
        read(ROWS, findings=f"account,typology,evidence / 1001,{word},A1")


def test_an_unknown_typology_gets_a_note(read):
    imported = read(ROWS, findings="account,typology,evidence / 1001,Structring,A1")
    assert imported.cases[0].assessment.typology == "structring"
    assert '"Structring" is not a known typology' in imported.notes[-1]

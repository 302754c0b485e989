"""A case of several accounts and subjects, and parties that have both a name and a number."""

import json

import pytest

from reward import Case, aml_reward, check_claims, verify

CHECKING, SAVINGS, DANAS = "4410-1111", "4410-2222", "7730-3333"
ORCHID, GULF = "Orchid Holdings SA", "Gulfstream Auto LLC"
ROWS = [
    ("03-02", 9400, "cash", None, CHECKING, {}),
    ("03-03", 9700, "cash", None, CHECKING, {}),
    ("03-04", 9100, "cash", None, SAVINGS, {}),
    ("03-05", 8800, "cash", None, SAVINGS, {}),
    ("03-06", 12_000, "transfer", CHECKING, SAVINGS, {"ref": "B-101", "memo": "received as B-207"}),
    ("03-09", 6500, "transfer", "Marcus Holloway", SAVINGS, {"sender_account": CHECKING}),
    ("03-10", 21_300, "wire", SAVINGS, ORCHID, {"receiver_account": "889201137"}),
    ("03-11", 4150, "wire", SAVINGS, "889201137", {}),
    ("03-12", 7250, "transfer", SAVINGS, DANAS, {}),
    ("03-13", 3333, "wire", GULF, DANAS, {"sender_account": "GB29 NWBK 6016 1331 9268 19"}),
    ("03-16", 5075, "wire", DANAS, GULF, {}),
    ("03-17", 640, "card", CHECKING, "Metro Fuel", {}),
]
CASE = Case(
    id="household",
    subject={"name": "Marcus Holloway", "account": CHECKING, "profile": "Expects $6,000 a month. (synthetic)"},
    related=[
        {"name": "Marcus Holloway", "account": SAVINGS},
        {"name": "Dana Okafor", "account": DANAS, "profile": "Nurse. Expects $4,200 a month. (synthetic)"},
    ],
    transactions=[
        {"id": f"T{n:03}", "date": f"2026-{day}", "amount": amount, "currency": "USD", "channel": channel}
        | {"sender": sender, "receiver": receiver, **numbers}
        for n, (day, amount, channel, sender, receiver, numbers) in enumerate(ROWS, 1)
    ],
    assessment={"typology": "structuring", "evidence": ["T001", "T002", "T003", "T004"]},
)

# A text, a true part of it, and a false part to put in its place.
PAIRS = [
    # A transfer between the accounts counts once.
    ("The transactions total {}.", "$97,248", "$122,998"),
    ("The ledger holds {} transactions.", "12", "15"),
    ("Credits totaled {}.", "$40,333", "$41,333"),
    ("Debits across the three accounts totaled {}.", "$31,165", "$19,140"),
    ("Transfers between the accounts totaled {}.", "$25,750", "$51,500"),
    ("He holds three accounts. Cash deposits to the three accounts totaled {}.", "$37,000", "$19,100"),
    # One account is judged on its own rows.
    ("Cash deposits to account 4410-1111 totaled {}.", "$19,100", "$37,000"),
    ("Cash deposits to account {} totaled $17,900.", SAVINGS, CHECKING),
    ("Credits to account 4410-2222 totaled {}.", "$36,400", "$40,333"),
    ("Debits from the account ending 1111 totaled {}.", "$19,140", "$640"),
    ("Account 4410-2222 received {} cash deposits.", "two", "four"),
    ("Account {} received $9,400 on March 2.", CHECKING, SAVINGS),
    ("Account {} received $12,000 on March 6.", SAVINGS, CHECKING),
    ("Account 4410-1111 {} $12,000 on March 6.", "sent", "received"),
    ("The largest cash deposit in account 4410-2222 was {}.", "$9,100", "$9,700"),
    ("There were no wires from account {}.", CHECKING, SAVINGS),
    ("Account {} had no cash deposits.", DANAS, SAVINGS),
    ("We examined all {} transactions posted to account x1111.", "five", "12"),
    ("[T003] was posted to account {}.", SAVINGS, CHECKING),
    ("| T003 | {} | March 4 | $9,100 | In |", SAVINGS, CHECKING),
    ("Cash deposits totaled $19,100 in account 4410-1111 and {} in account 4410-2222.", "$17,900", "$19,100"),
    ("Cash deposits to the accounts ending 1111 and {} totaled $37,000.", "2222", "3333"),
    ("Cash made up {} of credits to account 4410-2222.", "49%", "92%"),
    ("Marcus Holloway deposited $9,100 into his savings account {} on March 4.", SAVINGS, CHECKING),
    ("账户{}存入现金2笔，合计17,900美元。", SAVINGS, CHECKING),
    # Transfers have two ends.
    ("On March 6, $12,000 was transferred {}.", "from 4410-1111 to 4410-2222", "from 4410-2222 to 4410-1111"),
    (
        "He made two transfers totaling {} from checking account 4410-1111 to savings account 4410-2222.",
        "$18,500",
        "$19,140",
    ),
    ("He transferred a total of {} to account 4410-2222.", "$18,500", "$19,500"),
    ("{} on March 12.", "Marcus Holloway sent $7,250 to Dana Okafor", "Dana Okafor sent $7,250 to Marcus Holloway"),
    ("Account 4410-2222 received {} [B-207].", "$12,000", "$6,500"),
    # A clause with no number may go on about the account before it.
    ("## Account {}\n\nCash deposits totaled $17,900.", SAVINGS, CHECKING),
    ("Account {} is new. The account received credits totaling $36,400.", SAVINGS, CHECKING),
    ("The savings account received cash deposits totaling {}.", "$17,900", "$18,900"),
    ("Account 4410-2222 is new. Cash deposits to all three accounts totaled {}.", "$37,000", "$17,900"),
    # Any subject may be named, with the right account.
    ("The subject is {}.", "Dana Okafor", "Victor Lindqvist"),
    ("Dana Okafor holds account {}.", DANAS, SAVINGS),
    ("Account 4410-2222, held by {}, is new.", "Marcus Holloway", "Dana Okafor"),
    ("The subject is Dana {}.", "Okafor", "Holloway"),
    ("Marcus Holloway holds accounts 4410-1111 and {}.", SAVINGS, DANAS),
    ("Marcus Holloway and Dana Okafor received {} in total.", "$40,333", "$10,583"),
    ("Accounts 4410-1111 and 4410-2222 received {} in cash.", "$37,000", "$17,900"),
    ("It used account {}.", DANAS, "3730-7333"),
    ("Dana Okafor received {} in total.", "$10,583", "$40,333"),
    ("{} received a wire of $3,333 on March 13.", "Dana Okafor", "Marcus Holloway"),
    ("Okafor's profile expects {} a month.", "$4,200", "$4,900"),
    # A party has a name and a number.
    ("Two wires totaling {} went to Orchid Holdings.", "$25,450", "$21,300"),
    ("Two wires totaling {} went to account 889201137.", "$25,450", "$4,150"),
    ("$21,300 went to the account ending {} on March 10.", "1137", "3333"),
    ("A wire of $3,333 came from account {} on March 13.", "GB29NWBK60161331926819", "889201137"),
    ("$21,300 went to Orchid Holdings SA, account {}, on March 10.", "889201137", "GB29 NWBK 6016 1331 9268 19"),
]


@pytest.mark.parametrize("write", [str, str.upper])
@pytest.mark.parametrize(("text", "true", "false"), PAIRS)
def test_a_claim_is_judged_on_the_accounts_that_it_names(text, true, false, write):
    claims = check_claims(CASE, write(text.format(true))).claims
    assert claims
    assert [(claim.quote, claim.detail) for claim in claims if not claim.holds] == []
    assert verify(CASE, write(text.format(false)))


def test_the_wrong_account_is_quoted_with_the_right_one_and_not_also_confirmed():
    claims = check_claims(CASE, "Account 4410-2222 received $9,400 on March 2.").claims
    assert [(claim.status, claim.explanation) for claim in claims if claim.quote == SAVINGS] == [
        ("contradicted", "T001 came in to 4410-1111")
    ]


def test_a_ledger_cannot_say_who_deposited_into_anothers_account():
    checked = check_claims(CASE, "Dana Okafor deposited $9,400 on March 2.")
    assert checked.findings == []
    assert [claim.quote for claim in checked.claims if not claim.holds] == ["Dana Okafor"]


def test_a_total_that_holds_transfers_between_the_accounts_says_so():
    (claim,) = check_claims(CASE, "Credits totaled $66,083.").claims
    assert claim.explanation.endswith("total $66,083, with $25,750 between the case's accounts")


@pytest.mark.parametrize("who", ["Marcus Holloway, account 4410-2222", "Dana Okafor, account 7730-3333"])
def test_any_subject_earns_the_subjects_credit(who):
    checks = aml_reward(CASE, CASE.assessment, f"Who: {who}.").checks
    assert [check.passed for check in checks if "subject" in check.check_id] == [True, True]


def test_joint_holders_share_one_account(cafe):
    joint = cafe.model_copy(update={"related": (cafe.subject.model_copy(update={"name": "Dana Okafor"}),)})
    claims = check_claims(joint, "Dana Okafor holds account 3058-6614. She deposited $9,400 on February 9.").claims
    assert {claim.status for claim in claims} == {"confirmed"}


def test_a_transfer_between_the_accounts_neither_enters_nor_leaves_the_case():
    directions = {t.id: CASE.direction(t) for t in CASE.transactions}
    assert [directions[id_] for id_ in ("T003", "T005", "T006", "T011")] == ["in", "other", "other", "out"]
    assert [CASE.transactions[5].direction(account) for account in CASE.accounts] == ["out", "in", "other"]


def test_the_new_fields_are_stored_only_where_they_are_set(cafe, examples):
    assert Case.model_validate_json(CASE.to_json()) == CASE
    assert cafe.to_json() == (examples / "cases.jsonl").read_text(encoding="utf-8").splitlines()[0]


def test_a_null_optional_field_reads_as_absent(cafe):
    record = json.loads(cafe.to_json()) | {"related": None}
    record["subject"]["profile"] = None
    record["assessment"] = {"typology": None, "evidence": None, "source": None, "also_accept": None}
    case = Case.model_validate(record)
    assert (case.related, case.subject.profile, case.assessment.evidence) == ((), "", ())
    assert (case.assessment.source, case.assessment.also_accept) == ("label", ())
    for wrong in ({"id": None}, {"relatd": None}):
        with pytest.raises(ValueError, match=next(iter(wrong))):
            Case.model_validate(record | wrong)

"""The rows here are made up, in AMLworld's formats."""

import pytest

from reward import InputError, aml_reward, load_cases
from sarkit.datasets.splits import accounts
from sarkit.datasets.writer import reference_draft
from sarkit.importers import amlworld, import_cases

HEADER = (
    "Timestamp,From Bank,Account,To Bank,Account,Amount Received,Receiving Currency,Amount Paid,Payment "
    "Currency,Payment Format,Is Laundering"
)


def row(day, sender, receiver, amount, currency="US Dollar", label=1):
    channel = "ACH" if label else "Credit Card"
    return f"2022/09/{day:02} 10:15,001,{sender},0220,{receiver},1.00,Yen,{amount},{currency},{channel},{label}"


FAN_OUT = [
    row(4, "9000E1230", "90AA00020", "0.004512", "Bitcoin"),
    row(3, "9000E1230", "90AA00010", "5200.10"),
    row(5, "9000E1230", "90AA00030", "810.00", "Saudi Riyal"),
]
CYCLE = [
    row(1, "90BB00010", "90BB00020", "7000.00", "Euro"),
    row(2, "90BB00020", "90BB00030", "49000.00", "Yuan"),
    row(3, "90BB00030", "90BB00010", "6900.00", "Euro"),
]
STRAY = row(6, "90DD00010", "90DD00020", "99.00")
BENIGN = [row(4, "9000E1230", "90CC00090", "12.50", label=0)]
BENIGN += [
    row(day, account, f"{account[:-1]}{day}", f"{day}0.25", label=0)
    for account in ("90CC00010", "90DD00010", "90EE00010")
    for day in range(5, 9)
]


@pytest.fixture
def files(tmp_path):
    patterns, transactions = tmp_path / "Patterns.txt", tmp_path / "Trans.csv"
    blocks = {"FAN-OUT": FAN_OUT, "CYCLE": CYCLE}
    patterns.write_text(
        "".join(
            f"BEGIN LAUNDERING ATTEMPT - {k}:  Max 3, or so\n{chr(10).join(v)}\nEND LAUNDERING ATTEMPT - {k}\n\n"
            for k, v in blocks.items()
        )
    )
    transactions.write_text("\n".join([HEADER, *BENIGN, *FAN_OUT, STRAY, *CYCLE]) + "\n")
    return patterns, transactions


def test_attempts_and_clean_windows(files):
    imported = import_cases(files)
    by_typology = {case.assessment.typology: case for case in imported.cases}
    fan = by_typology["fan_out"]
    assert fan.subject.account == "9000E1230"
    assert [(str(t.amount), t.currency, t.id in fan.assessment.evidence) for t in fan.transactions] == [
        ("5200.10", "USD", True),
        ("0.004512", "BTC", True),
        ("12.50", "USD", False),
        ("810.00", "SAR", True),
    ]
    normal = [case for case in imported.cases if not case.assessment.suspicious]
    assert sorted(len(case.transactions) for case in normal) == [3, 4]
    assert "90DD00010" not in {case.subject.account for case in normal}  # it launders within every window
    assert "1 laundering rows belong to no attempt" in imported.notes[0]
    assert {aml_reward(case, case.assessment, reference_draft(case)).total for case in imported.cases} == {1}


def test_the_form_that_pandas_saves_gives_the_same_cases(files):
    expected = import_cases(files).cases
    text = (
        files[1]
        .read_text()
        .replace("To Bank,Account", "To Bank,Account.1")
        .replace("/", "-")
        .replace(":15,001", ":15:00,1")
    )
    files[1].write_text(text.replace("5200.10", "5200.1"))
    assert import_cases(files[::-1]).cases == expected


def test_either_file_alone(files):
    assert {case.assessment.typology for case in import_cases(files[:1]).cases} == {"fan_out", "cycle"}
    cases = import_cases(files[1:]).cases
    assert {case.assessment.typology for case in cases} == {"unclassified", None}
    assert min(aml_reward(case, case.assessment, reference_draft(case)).total for case in cases) == 1


def test_the_split_shares_no_account(cli, files, tmp_path):
    assert cli("import", *files, "--out", tmp_path / "a", "--eval-out", tmp_path / "b", "--eval-share", 0.5)[0] == 0
    train, held_out = (load_cases(tmp_path / name) for name in "ab")
    assert {case.assessment.suspicious for case in held_out} == {True, False}
    assert not set().union(*map(accounts, train)) & set().union(*map(accounts, held_out))


@pytest.mark.parametrize(
    ("index", "old", "new", "message"),
    [
        (0, "END LAUNDERING ATTEMPT - CYCLE", "", "ends inside an attempt"),
        (0, "5200.10", "x", "row 3: is not a row of AMLworld"),
        (1, "Credit Card,0", "Credit Card", "row 2: needs 11 cells"),
        (1, "10:15", "11:15", "shares no laundering row"),
    ],
)
def test_damaged_files(files, index, old, new, message):
    files[index].write_text(files[index].read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        import_cases(files)


def test_a_file_beyond_the_limit_is_refused_unread(files, monkeypatch):
    monkeypatch.setattr(amlworld, "LARGEST_FILE", 1000)
    with pytest.raises(InputError, match=r"Trans\.csv: is larger than"):
        import_cases(files)

"""The rows here are made up, in the formats of AMLworld, SAML-D, PaySim and AMLSim."""

import csv
import datetime as dt
import re

import pytest
from openpyxl import Workbook

from reward import InputError, aml_reward, load_cases
from sarkit.datasets.splits import accounts
from sarkit.datasets.writer import reference_draft
from sarkit.importers import LedgerOptions, import_cases, simulations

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
        (0, "5200.10", "x", 'row 3: "x" is not an amount'),
        (1, "Credit Card,0", "Credit Card", "row 2: needs 11 cells"),
        (1, "10:15", "11:15", "shares no laundering row"),
    ],
)
def test_damaged_files(files, index, old, new, message):
    files[index].write_text(files[index].read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        import_cases(files)


def test_a_file_beyond_the_limit_is_refused_unread(files, monkeypatch):
    monkeypatch.setattr(simulations, "LARGEST_FILE", 1000)
    with pytest.raises(InputError, match=r"Trans\.csv: is larger than"):
        import_cases(files)


def save_again(path, when="{0.month}/{0.day}/{0.year} {0.hour}:{0:%M}", mark=".", encoding="utf-8", **dialect):
    """As a spreadsheet does: its own dates, no needless zeros, and every line as wide as the widest."""
    lines = list(csv.reader(path.read_text().splitlines()))
    for cells in lines:
        if cells and cells[0][:1].isdigit():
            cells[0] = when.format(dt.datetime.strptime(cells[0], "%Y/%m/%d %H:%M"))
            for index in (1, 3, 5, 7):
                cells[index] = f"{float(cells[index]):.10g}".replace(".", mark)
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, **dialect).writerows(cells + [""] * (11 - len(cells)) for cells in lines)


SPREADSHEETS = {
    "American": {},
    "British": {"when": "{0:%d/%m/%Y %H:%M}", "encoding": "utf-8-sig"},
    "German": {"when": "{0:%d.%m.%Y %H:%M}", "mark": ",", "delimiter": ";"},
    "Chinese": {"when": "{0.year}/{0.month}/{0.day} {0:%H:%M}"},
    "twelve hours": {"when": "{0:%m/%d/%y %I:%M:%S %p}", "quoting": csv.QUOTE_ALL},
    "Unicode text": {"encoding": "utf-16", "delimiter": "\t"},
}


@pytest.mark.parametrize("name", SPREADSHEETS)
def test_the_files_that_a_spreadsheet_saves_give_the_same_cases(files, name):
    for path in files:
        path.write_text(path.read_text().replace("03 10:15", "03 22:15").replace("04 10:15", "04 00:15"))
    expected = import_cases(files)
    for path in reversed(files):
        save_again(path, **SPREADSHEETS[name])
        assert import_cases(files) == expected


def test_a_workbook_or_an_index_column_gives_the_same_cases(files, tmp_path):
    expected, book = import_cases(files).cases, Workbook()
    header, *lines = files[1].read_text().splitlines()
    book.active.append(header.split(","))
    for when, *cells, amount, currency, channel, label in csv.reader(lines):
        minute = dt.datetime.strptime(when, "%Y/%m/%d %H:%M")
        book.active.append([minute, *cells, float(amount), currency, channel, int(label)])
    book.save(tmp_path / "Trans.xlsx")
    assert import_cases([files[0], tmp_path / "Trans.xlsx"]).cases == expected
    files[1].write_text("\n".join([f",{header}", *(f"{index},{line}" for index, line in enumerate(lines))]))
    assert import_cases(files).cases == expected


def test_dates_that_the_sets_period_cannot_settle_need_an_option(files):
    expected = import_cases(files[1:]).cases
    save_again(files[1], "{0.month}/{0.day}/2025 {0:%H:%M}")
    with pytest.raises(InputError, match=r"row 2: .* --day-first or --month-first"):
        import_cases(files[1:])
    cases = import_cases(files[1:], LedgerOptions(day_first=False)).cases
    assert len(cases) == len(expected) and {t.date.month for case in cases for t in case.transactions} == {9}


def test_a_rounded_account_is_left_out_and_its_partner_is_never_normal(files):
    assert "90EE00010" in {case.subject.account for case in import_cases(files).cases}
    files[1].write_text(files[1].read_text() + row(6, "90EE00010", "9.01E+06", "5.00") + "\n")
    imported = import_cases(files)
    assert not {"90EE00010", "9.01E+06"} & set().union(*map(accounts, imported.cases))
    assert "row 22: left out, one of 1 in which a spreadsheet has rounded" in imported.notes[-1]


@pytest.fixture
def saml_d(tmp_path):
    header = (
        "Time,Date,Sender_account,Receiver_account,Amount,Payment_currency,Received_currency,Sender_bank_location,"
        "Receiver_bank_location,Payment_type,Is_laundering,Laundering_type"
    )
    rows = [
        (7, 71001, 71002, "UK pounds", "Cycle"),
        (8, 71003, 71001, "Albanian lek", "Cycle"),
        (9, 71002, 71003, "Turkish lira", "Cycle"),
        (9, 72001, 72002, "Moroccan dirham", "Cycle"),
        (10, 71001, 73001, "Pakistani rupee", "Smurfing"),
        (11, 74001, 74002, "Indian rupee", "Over-Invoicing"),
        *((day, 75001, 76000 + day, "UK pounds", "Normal_Fan_Out") for day in (7, 8, 9)),
    ]
    lines = [
        f"10:35:19,2022-10-{day:02},{a},{b},{day}00.5,{currency},Euro,UK,UK,Cheque,{int('Normal' not in kind)},{kind}"
        for day, a, b, currency, kind in rows
    ]
    (path := tmp_path / "SAML-D.csv").write_text("\n".join([header, *lines]))
    return path


def test_saml_d_has_a_case_for_the_linked_rows_of_each_typology(saml_d):
    cases = import_cases([saml_d]).cases
    found = {
        (case.assessment.typology, *(t.currency for t in case.transactions)): case.assessment.accepted
        for case in cases
        if case.assessment.suspicious
    }
    assert "mule" in found.pop(("over_invoicing", "INR"))
    assert found == {
        ("cycle", "GBP", "ALL", "TRY"): {"cycle"},
        ("cycle", "MAD"): {"cycle"},
        ("smurfing", "PKR"): {"smurfing", "structuring"},
    }
    assert sorted(len(case.transactions) for case in cases if not case.assessment.suspicious) == [1, 1, 1, 3]
    assert {aml_reward(case, case.assessment, reference_draft(case)).total for case in cases} == {1}
    saml_d.write_text(re.sub(r"2022-10-0?(\d+)", r"10/\1/2022", saml_d.read_text()))
    assert import_cases([saml_d]).cases == cases


def test_with_an_account_saml_d_is_a_ledger(saml_d):
    (case,) = import_cases([saml_d], LedgerOptions(account="75001")).cases
    assert (case.id, case.assessment, len(case.transactions)) == ("75001", None, 9)


def test_sets_are_not_mixed(files, saml_d):
    for paths, options in (([files[0], saml_d], None), (files, LedgerOptions(currency="USD"))):
        with pytest.raises(InputError, match="by itself"):
            import_cases(paths, options)


@pytest.mark.parametrize(
    "text",
    [
        "step,type,amount,nameOrig,oldbalanceOrg,newbalanceOrig,nameDest,isFraud\n1,PAYMENT,98.6,C1,170.0,71.4,M2,0",
        "TX_ID;SENDER_ACCOUNT_ID;RECEIVER_ACCOUNT_ID;TX_TYPE;TX_AMOUNT;TIMESTAMP;IS_FRAUD\n1;64;90;TRANSFER;46;0;False",
        "tran_id,orig_acct,bene_acct,tx_type,base_amt,tran_timestamp,is_sar\n1,64,90,WIRE,28.5,15,true",
    ],
)
def test_a_file_that_counts_steps_is_told_so(tmp_path, text):
    (tmp_path / "log.csv").write_text(text)
    with pytest.raises(InputError, match=r"log\.csv: counts steps .* has no dates"):
        import_cases([tmp_path / "log.csv"])

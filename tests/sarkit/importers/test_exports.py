"""The ways in which banks' exports mislead. All rows are made up."""

import re
import shlex

import pytest
from openpyxl import Workbook

from reward import load_cases


@pytest.fixture
def run(cli, tmp_path, monkeypatch):
    """Import lines joined by " / ". Gives each transaction as its day and signed amount, and the notes or the error."""
    monkeypatch.chdir(tmp_path)

    def run(text, flags="", encoding="utf-8"):
        (tmp_path / "bank.csv").write_text(text.replace(" / ", "\n") + "\n", encoding=encoding)
        code, _, err = cli("import", "bank.csv", "--out", "cases.jsonl", *shlex.split(flags))
        if code:
            assert (code, len(err.splitlines())) == (2, 1)
            return None, err
        signs = {"in": "+", "out": "-", "other": "?"}
        cases = load_cases("cases.jsonl")
        rows = [f"{t.date.day}:{signs[c.direction(t)]}{t.amount.normalize():f}" for c in cases for t in c.transactions]
        return " ".join(rows), err

    return run


PLAIN = "Date,Memo,Amount (USD)"
BALANCED = f"{PLAIN},Balance"
TWO_SIDED = "Date,From,To,Amount (USD)"

READ = {
    "a balance": (f"{BALANCED} / 2026-05-01,a,70,170 / 2026-05-02,b,-20,150", "1:+70 2:-20", ""),
    "a balance, newest first": (
        f"{BALANCED} / 2026-05-02,c,-5,145 / 2026-05-02,b,-20,150 / 2026-05-01,a,70,170",
        "1:+70 2:-20 2:-5",
        "",
    ),
    "a balance, shuffled within a day": (
        f"{BALANCED} / 2026-05-01,a,70,170 / 2026-05-02,c,-5,145 / 2026-05-02,b,-20,150 / 2026-05-03,d,1,146",
        "1:+70 2:-5 2:-20 3:+1",
        "",
    ),
    "a balance once a day": (
        f"{BALANCED} / 2026-05-01,a,70,170 / 2026-05-02,b,-20, / 2026-05-02,c,-5,145",
        "1:+70 2:-20 2:-5",
        "",
    ),
    "the day's balance on each row": (
        f"{BALANCED} / 2026-05-01,a,70,170 / 2026-05-02,b,-20,145 / 2026-05-02,c,-5,145",
        "1:+70 2:-20 2:-5",
        "",
    ),
    "a filtered export": (
        f"{BALANCED} / 2026-05-01,a,70,170 / 2026-05-02,b,-20,900 / 2026-05-03,c,-5,12",
        "1:+70 2:-20 3:-5",
        "rows 3, 4: the balance does not follow",
    ),
    "a last row with no balance": (
        f"{BALANCED} / 2026-05-01,a,70,170 / 2026-05-02,b,-20,",
        "1:+70 2:-20",
        "row 3: not reconciled",
    ),
    "a card's debt": (
        "Date,Card No,Debit (USD),Credit (USD),Balance / 2026-05-01,7,30,,130 / 2026-05-02,7,,100,30",
        "1:-30 2:+100",
        "read as a debt",
    ),
    "fees on top": (
        f"{BALANCED},Fee / 2026-05-01,a,70,170,0 / 2026-05-02,b,-20,148,2 / 2026-05-03,c,0,145,3",
        "1:+70 2:-20 2:-2 3:-3",
        "rows 3, 4: the fee came on top",
    ),
    "fees included": (f"{BALANCED},Fee / 2026-05-01,a,70,170,0 / 2026-05-02,b,-20,150,2", "1:+70 2:-20", "including"),
    "a declined row": (
        f"{PLAIN},Status / 2026-05-01,a,70,Posted / 2026-05-02,b,-900,DECLINED / 2026-05-03,c,-5,Posted",
        "1:+70 3:-5",
        'row 3: left out, as "status" is "DECLINED"',
    ),
    "a neutral row": (f"{PLAIN},In/Out / 2026-05-01,a,70,in / 2026-05-02,b,9,neutral", "1:+70", "neither in nor out"),
    "dated summaries": (
        f"{PLAIN} / 2026-05-01,Brought forward,100 / 2026-05-02,a,-20 / 2026-05-03,b,7 / 2026-05-31,Total,87",
        "2:-20 3:+7",
        'row 5: left out, as "Total" adds up',
    ),
    "fuel from Total": (
        f"{PLAIN} / 2026-05-01,a,70 / 2026-05-02,TOTAL,-41 / 2026-05-03,b,-5",
        "1:+70 2:-41 3:-5",
        "row 3: kept",
    ),
    "turnover as a category": (f"{PLAIN},Payee / 2026-05-01,Turnover,70,Elm / 2026-05-02,b,-5,Oak", "1:+70 2:-5", ""),
    "only receipts marked": (f"{PLAIN} / 2026-05-01,a,30 / 2026-05-02,b,+12", "1:-30 2:+12", "read as charges"),
    "a reversed debit": (
        "Date,Debit (USD),Credit (USD) / 2026-05-01,-30, / 2026-05-02,-8, / 2026-05-03,8,",
        "1:-30 2:-8 3:+8",
        "row 4: read as reversed",
    ),
    "a batch under one reference": (
        "Date,Reference,Payee,Amount (USD) / 2026-05-01,PAY 5,Elm,-30 / 2026-05-01,PAY 5,Oak,-30",
        "1:-30 1:-30",
        "",
    ),
    "quotes that are not doubled": (f'{PLAIN} / 2026-05-01,"The "Oak" Inn",-30', "1:-30", ""),
    "a stranger's payment": (
        f"Account,{TWO_SIDED} / A1,2026-05-01,X1,A1,70 / A1,2026-05-02,X1,Y1,9",
        "1:+70 2:?9",
        "two other parties",
    ),
    "a holder's name for the account": (
        f"Account,{TWO_SIDED} / A1,2026-05-01,Elm,Ida Ash,70 / A1,2026-05-02,Ida Ash,Oak,9",
        "1:+70 2:-9",
        "read as its holder",
    ),
    "the other party's number as the account": (
        "Date,Payee,Account number,Amount (USD) / 2026-05-01,Elm,70011,70 / 2026-05-02,Oak,,-9",
        "1:+70 2:-9",
        "the other party's account",
    ),
}


@pytest.mark.parametrize("name", READ)
def test_read_rightly_with_no_option(run, name):
    text, expected, note = READ[name]
    rows, notes = run(text)
    assert rows == expected
    assert note in notes
    assert note or [line for line in notes.splitlines() if "no account column" not in line] == []


# A file, the options that its refusal must name and that mend it, and its rows then.
MENDED = {
    "reversed signs": (f"{BALANCED} / 2026-05-01,a,-70,170 / 2026-05-02,b,20,150", "--flip-signs", "1:+70 2:-20"),
    "a debt": (f"{BALANCED} / 2026-05-01,a,-70,170 / 2026-05-02,b,20,150", "--no-flip-signs", "1:-70 2:+20"),
    "a card": (f"{PLAIN} / 2026-05-01,a,30 / 2026-05-02,PAYMENT - THANK YOU,-12", "--flip-signs", "1:-30 2:+12"),
    "a card with only charges": (f"{PLAIN} / 2026-05-01,a,30", "--flip-signs", "1:-30"),
    "types against signs": (
        f"{PLAIN},Type / 2026-05-01,a,30,Purchase / 2026-05-02,b,4,Purchase / 2026-05-03,c,-9,Payment",
        "--flip-signs",
        "1:-30 2:-4 3:+9",
    ),
    "a row that moved no money": (
        f"{BALANCED},Status / 2026-05-01,a,70,170,ok / 2026-05-02,b,-900,170,Nekad / 2026-05-03,c,-5,165,ok"
        " / 2026-05-04,d,-5,160,ok",
        '--skip "status=Nekad"',
        "1:+70 3:-5 4:-5",
    ),
    "a rejected row that moved money": (
        f"{BALANCED},Status / 2026-05-01,a,70,170,ok / 2026-05-02,b,-20,150,Rejected / 2026-05-03,c,20,170,ok",
        '--keep "status=Rejected"',
        "1:+70 2:-20 3:+20",
    ),
    "a missing row": (
        f"{BALANCED} / 2026-05-01,a,70,170 / 2026-05-02,b,-20,150 / 2026-05-03,c,-5,45",
        "--column balance=",
        "1:+70 2:-20 3:-5",
    ),
    "a fee under another name": (
        f"{BALANCED},Avgift / 2026-05-01,a,70,170,0 / 2026-05-02,b,-20,148,2",
        '--column "fee=avgift"',
        "1:+70 2:-20 2:-2",
    ),
    "the wrong amount column": (
        f"{BALANCED},Booked / 2026-05-01,a,70,170,70 / 2026-05-02,b,-20,148,-22",
        '--column "amount=booked" --currency USD',
        "1:+70 2:-22",
    ),
    "a fee with no balance": (f"{PLAIN},Fee / 2026-05-01,a,-70,2", '--column "fee=fee"', "1:-70 1:-2"),
    "a fee that is included": (f"{PLAIN},Fee / 2026-05-01,a,-70,2", "--column fee=", "1:-70"),
    "a total that does not add up": (
        f"{PLAIN} / 2026-05-01,a,-70 / 2026-05-02,Total,-41",
        '--keep "memo=Total"',
        "1:-70 2:-41",
    ),
    "unknown directions": (
        f"{PLAIN},Direction / 2026-05-01,a,70,Be / 2026-05-02,b,20,Ki",
        "--in-word be --out-word ki",
        "1:+70 2:-20",
    ),
    "types as directions": (
        f"{PLAIN},Type / 2026-05-01,a,70,Lodgement / 2026-05-02,b,20,POS",
        "--in-word Lodgement --out-word POS",
        "1:+70 2:-20",
    ),
    "a type that is a dash": (f"{PLAIN},Type / 2026-05-01,a,70,-", "--all-incoming", "1:+70"),
    "a direction against the sign": (
        f"{PLAIN},Dr/Cr / 2026-05-01,a,-70,D / 2026-05-02,b,20,D",
        "--column direction=",
        "1:-70 2:+20",
    ),
    "a direction against the parties": (
        f"Account,{TWO_SIDED},Dr/Cr / A1,2026-05-01,,Elm,70,C",
        "--column counterparty=To",
        "1:+70",
    ),
    "a lone debit column": (
        "Date,Debit (USD),Bevétel (USD) / 2026-05-01,30,0 / 2026-05-02,0,12",
        "--column credit=3",
        "1:-30 2:+12",
    ),
    "no header": (
        "Statement / 01.05.2026;a;;70,00 / 02.05.2026;b;20,50;",
        "--column date=1 --column debit=3 --column credit=4 --currency EUR",
        "1:+70 2:-20.5",
    ),
    "positions under a header": (
        "Nap;Összeg;Currency / 2026.05.01.;-70;HUF",
        "--column date=1 --column amount=2",
        "1:-70",
    ),
    "the year first": (f"{PLAIN} / 26-05-01,a,-70 / 26-05-19,b,-5", "--date-format %y-%m-%d", "1:-70 19:-5"),
    "six digits": (f"{PLAIN} / 190526,a,-70", "--date-format %d%m%y", "19:-70"),
    "a row with no date": (f"{PLAIN} / 2026-05-01,a,-70 / ,Egyenleg,30", "--skip date=", "1:-70"),
    "a row with no amount": (f"{PLAIN} / 2026-05-01,a,-70 / 2026-05-02,New rate,", "--skip amount=", "1:-70"),
    "one id twice": (f"ID,{PLAIN} / X7,2026-05-01,hold,-70 / X7,2026-05-03,booked,-70", "--drop-repeats", "1:-70"),
    "several accounts by name": (
        f"{PLAIN},Account Name / 2026-05-01,a,-70,Checking / 2026-05-02,b,70,Savings",
        '--column "account=account name"',
        "1:-70 2:+70",
    ),
    "an account in every row": (
        f"{PLAIN},IBAN / 2026-05-01,a,-70,X3 / 2026-05-02,b,9,X2 / 2026-05-03,c,4,X1",
        '--column "counterparty_account=iban"',
        "1:-70 2:+9 3:+4",
    ),
    "one balance through two accounts": (
        f"{BALANCED},Account / 2026-05-01,a,-70,30,X2 / 2026-05-02,b,9,39,X1",
        '--column "counterparty_account=account"',
        "1:-70 2:+9",
    ),
    "currencies under another name": (
        "Date,Amount,Deviza / 2026-05-01,-70,EUR / 2026-05-02,9,HUF",
        '--column "currency=deviza"',
        "1:-70 2:+9",
    ),
    "a Chinese card": (
        "交易日期,交易摘要,金额(元) / 2026/05/01,（消费）书店,88 / 2026/05/02,网银还款,-25 / 2026/05/03,退货,-9",
        "--flip-signs",
        "1:-88 2:+25 3:+9",
    ),
    "a card's last digits": (
        "记账日,人民币金额 元,卡号后四位 / 2026/05/01,88,7 / 2026/05/02,-5,7",
        "--flip-signs",
        "1:-88 2:+5",
    ),
    "positive purchases": (f"{PLAIN} / 2026-05-01,PURCHASE Elm,30 / 2026-05-02,b,-12", "--flip-signs", "1:-30 2:+12"),
    "a reversal with no sign": (
        f"{PLAIN},Type / 2026-05-01,a,70,CASH_DEPOSIT / 2026-05-02,b,70,DEPOSIT_REVERSAL",
        "--out-word deposit_reversal",
        "1:+70 2:-70",
    ),
    "a rare token": ("Date,Amount,Currency / 2026-05-01,-70,QNT", '--allow-currency "QNT"', "1:-70"),
    "kroner": ("Date,Amount / 2026-05-01,-70 kr", "--currency NOK", "1:-70"),
}


@pytest.mark.parametrize("name", MENDED)
def test_a_refusal_names_the_option_that_mends_it(run, name):
    text, flags, expected = MENDED[name]
    rows, error = run(text)
    assert rows is None
    assert shlex.split(flags)[0] in error
    assert all(quoted in error for quoted in re.findall(r'--\w+ ".*?"', flags))
    assert run(text, flags)[0] == expected


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        (f"{TWO_SIDED} / 2026-05-01,X1,A1,70 / 2026-05-02,A1,Y1,9", "--account A2", "neither the sender nor"),
        (f"{TWO_SIDED} / 2026-05-01,A1,,70 / 2026-05-02,,A1,9", "--account A2", "neither the sender nor"),
        (f"Account,{PLAIN} / A1,2026-05-01,a,-70", "--account A2", "is of account A1, not A2"),
        (f"{TWO_SIDED} / 2026-05-01,A1,X1,70 / 2026-05-02,A1,Y1,-9", "", "row 2: its sign or direction says in"),
        ("Date,Amount,Currency / 2026-05-01,-70,EUR", "--currency USD", "no row is in USD"),
        ("Date,Amount,Deviza / 2026-05-01,-70,EUR", "--currency USD", "no row is in USD"),
        ("Date,Amount,Currency / 2026-05-01,-70,ABC", "", '"ABC" is not an ISO 4217'),
        ("Date,Amount / 2026-05-01,-70", "--currency cash", '"cash" is not an ISO 4217'),
        (f"{PLAIN} / 2026-05-01,a,-2 mln", "", '"-2 mln" is not an amount'),
        (f"{PLAIN} / 2026-05-01,a,-{'9' * 40}", "", "row 2: amount"),
        (f"{PLAIN} / 2026-05-01,a,-{'9' * 9000}", "", "is not an amount"),
        (f"{PLAIN} / 2026-05-01,a,-70 / 2026-05-02;b;-9", "", "row 3"),
        (f"{BALANCED} / 2026-05-01,a,70,170 / 2026-05-02,b,20,190 / 2026-05-03,c,5,185", "--all-incoming", "other way"),
        (f"{PLAIN},Dr/Cr / 2026-05-01,a,70,D", "--flip-signs", "does not apply"),
        (f"{PLAIN} / 2026-05-01,a,70", "--in-word x --out-word X", "is both"),
        (f"{PLAIN} / 01.05,a,-70", "--date-format %d.%m", "has no year"),
        (f"{PLAIN} / 01.05,a,-70", "--date-format %Y%Y%", "check --date-format"),
        (f"{PLAIN} / 2026-05-01,a,-70", "--skip Colour=red", 'has no column "Colour"'),
        (f"{PLAIN} / 2026-05-01,a,-70", "--column memo=9", 'has no column "9"'),
    ],
)
def test_what_contradicts_itself_is_refused(run, text, flags, message):
    rows, error = run(text, flags)
    assert rows is None
    assert message in error


@pytest.mark.parametrize("code", ["ETH", "USDT", "usdc", "SOL", "XRP"])
@pytest.mark.parametrize(
    ("text", "flags"),
    [
        ("Date,Amount,Currency / 2026-05-01,-0.5,{}", ""),
        ("Date,Amount / 2026-05-01,-0.5 {}", ""),
        ("Date,Amount ({}) / 2026-05-01,-0.5", ""),
        ("Date,Amount / 2026-05-01,-0.5", "--currency {}"),
    ],
)
def test_a_ledger_in_a_token(run, text, flags, code):
    assert run(text.format(code), flags.format(code))[0] == "1:-0.5"
    assert load_cases("cases.jsonl")[0].transactions[0].currency == code.upper()


def test_a_column_of_tokens_is_the_currency_only_by_its_name(run):
    for header, flags, currency in (("Coin", "", "ETH"), ("Network", "--currency USDT", "USDT")):
        run(f"Date,Amount,{header} / 2026-05-01,-5,ETH", flags)
        assert load_cases("cases.jsonl")[0].transactions[0].currency == currency


@pytest.mark.parametrize("word", ["CASH", "ATM", "FEE", "Total", "mio"])
def test_a_stray_word_is_no_currency(run, word):
    assert "is not an ISO 4217" in run(f"Date,Amount,Currency / 2026-05-01,-70,{word}")[1]
    assert "is not an amount" in run(f"{PLAIN} / 2026-05-01,a,-70 {word}")[1]


@pytest.mark.parametrize(
    "text",
    [
        "记账日期,币别,发生额,交易后余额,对方账户名,对方卡号/账号,附言 / 2026-05-01,人民币,70,170,周甲,62001,货款"
        " / 2026-05-02,人民币,-20,150,吴乙,62002,还款",
        "交易日期,幣別,提款金額,存入金額,餘額,對方戶名,對方帳號,備註 / 2026/05/01,人民幣,,70,170,周甲,62001,货款"
        " / 2026/05/02,人民幣,20,,150,吴乙,62002,还款",
        "交易日期[ Transaction Date ],起算 Value Date,交易金额[ Trade Amount ],借/贷,结算 Currency,对方名称,"
        "对方账号 Account,摘 要 / 20260501,,70,贷方,CNY,周甲,62001,货款 / 20260502,,20,借方,CNY,吴乙,62002,还款",
        "入账日期,交易类型,金额（元）,对手户名,对手账号,用途 / 2026-05-01,跨行转入,70,周甲,62001,货款"
        " / 2026-05-02,借记卡消费,20,吴乙,62002,还款",
    ],
    ids=["simplified", "traditional", "two languages", "types"],
)
def test_chinese_headers(run, text):
    assert run(text)[0] == "1:+70 2:-20"
    paid = load_cases("cases.jsonl")[0].transactions[1]
    assert (paid.currency, paid.receiver, paid.receiver_account, paid.memo) == ("CNY", "吴乙", "62002", "还款")


@pytest.mark.parametrize("channel", ["", ",Channel"])
@pytest.mark.parametrize(
    "types",
    [
        "CASH_DEPOSIT WIRE_OUT",
        "CashDeposit AchDebit",
        "wire-in ATM.WDL",
        "INCOMING_WIRE DEBIT_CARD_PURCHASE",
        "ACH_CREDIT WIRE_FEE",
        "TRANSFER_IN CHECK_PAID",
        "CASHDEPOSIT cash_withdraw",
        "现金存入 ATM取款",
    ],
)
def test_a_compound_type_gives_the_direction(run, types, channel):
    received, paid = (name + (",In person" if channel else "") for name in types.split())
    assert run(f"{PLAIN},Type{channel} / 2026-05-01,a,70,{received} / 2026-05-02,b,20,{paid}")[0] == "1:+70 2:-20"


@pytest.mark.parametrize(
    ("cells", "channel", "memo"),
    [
        ("Cash deposit,Branch,", "cash deposit", "a; Branch"),
        ("CashDeposit,,", "cash deposit", "a"),
        ("现金存入,柜面,", "现金存入", "a; 柜面"),
        ("Deposit,Cash,", "cash", "a"),
        ("Payroll,ACH,Elm Bank", "ach", "a; Payroll; Elm Bank"),
        ("Transfer,PayPal,", "paypal", "a; Transfer"),
    ],
)
def test_a_type_beside_a_channel_loses_neither(run, cells, channel, memo):
    run(f"{PLAIN},Type,Channel,Counterparty Bank / 2026-05-01,a,70,{cells} / 2026-05-02,b,-5,Fee,Online,")
    first = load_cases("cases.jsonl")[0].transactions[0]
    assert (first.channel, first.memo) == (channel, memo)


def test_a_wallets_cash_out_and_top_up_are_not_neutral(run):
    moves = "2026-05-01,零钱充值,/,70 / 2026-05-02,零钱提现,/,20 / 2026-05-03,转入零钱通,/,5"
    rows, notes = run(f"交易时间,交易类型,收/支,金额(元) / {moves}")
    assert rows == "1:+70 2:-20"
    assert "row 4: left out" in notes


def test_a_skipped_row_may_have_moved_the_balance(run):
    text = f"{BALANCED} / 2026-05-01,a,70,170 / 2026-05-02,Sweep [1],-20,150 / 2026-05-03,c,-5,145"
    rows, notes = run(text, "--skip 'memo=sweep [*' --skip 2=typo")
    assert rows == "1:+70 3:-5"
    assert "does not follow" not in notes
    assert '"memo=typo" matches no row' in notes


def test_one_column_of_charges_and_refunds(run):
    text = f"{PLAIN} / 2026-05-01,a,30 / 2026-05-02,b,-9 / 2026-05-03,c,-4"
    assert run(text, "--column debit=3")[0] == "1:-30 2:+9 3:+4"


def test_a_code_page_is_detected_or_given(run):
    text = "Datum zaúčtování;Částka;Měna;Zpráva / 01.05.2026;-70,00;CZK;příspěvek na čištění střechy"
    for flags in ("", "--encoding cp1250"):
        assert run(text, f"--column 'date=Datum zaúčtování' {flags}", "cp1250")[0] == "1:-70"
        assert load_cases("cases.jsonl")[0].transactions[0].currency == "CZK"


def test_the_encoding_leaves_a_unicode_side_file_alone(run, tmp_path):
    for encoding in ("utf-8", "cp1257"):
        (tmp_path / "who.csv").write_text("account,name\nbank,Jānis Bērziņš\n", encoding=encoding)
        run(f"{PLAIN} / 2026-05-01,īre,-70", "--encoding cp1257 --profiles who.csv", "cp1257")
        (case,) = load_cases("cases.jsonl")
        assert (case.subject.name, case.transactions[0].memo) == ("Jānis Bērziņš", "īre")


def test_a_workbook_with_no_header(cli, tmp_path):
    book = Workbook()
    for row in (["2026-05-01", 30], ["2026-05-02", 8], ["2026-05-03", None, 70]):
        book.active.append(row)
    book.save(tmp_path / "bank.xlsx")
    flags = shlex.split("--column date=1 --column debit=2 --column credit=3 --currency USD")
    assert cli("import", tmp_path / "bank.xlsx", "--out", tmp_path / "out", *flags)[0] == 0
    (case,) = load_cases(tmp_path / "out")
    assert [case.direction(t) for t in case.transactions] == ["out", "out", "in"]


def test_overlapping_exports(run, tmp_path):
    header = f"Account,{PLAIN}"
    (tmp_path / "earlier.csv").write_text(f"{header}\nA1,2026-05-01,a,-70\nA1,2026-05-02,b,-9\nA1,2026-05-02,b,-9\n")
    text = f"{header} / A1,2026-05-02,b,-9 / A1,2026-05-02,b,-9 / A1,2026-05-03,c,4"
    assert "--drop-repeats" in run(text, "earlier.csv")[1]
    assert run(text, "earlier.csv --drop-repeats")[0] == "1:-70 2:-9 2:-9 3:+4"


def test_options_in_a_file_and_flags_over_them(run, tmp_path):
    (tmp_path / "bank.toml").write_text(
        'account = 771\ncurrency = "huf"\ndate-format = "%y%m%d"\nin_words = "Be"\nout_words = ["Ki"]\n'
        '[columns]\ndate = 1\namount = 2\ndirection = 3\n[skip]\n4 = "hold"\n'
    )
    text = "260501,70,Be,x / 260502,20,Ki,y / 260503,5,Ki,hold"
    assert run(text, "--options bank.toml")[0] == "1:+70 2:-20"
    assert run(text, "--options bank.toml --currency EUR --skip 4=y")[0] == "1:+70"
    (case,) = load_cases("cases.jsonl")
    assert (case.id, case.transactions[0].currency) == ("771", "EUR")


def test_a_flag_that_is_not_given_leaves_the_files_option(run, tmp_path):
    (tmp_path / "bank.toml").write_text('all_incoming = true\ndrop_repeats = true\nallow_currency = "QNT"\n')
    text = "ID,Date,Amount,Currency / X7,2026-05-01,70,QNT / X7,2026-05-01,70,QNT"
    assert run(text, "--options bank.toml")[0] == "1:+70"


@pytest.mark.parametrize(
    "toml",
    [
        "flip_sings = true",
        "columns = 3",
        "day_first = 'perhaps'",
        f"account = {'9' * 5000}",
        f"skip = {'[' * 2000}",
        "=",
    ],
    ids=lambda toml: toml[:12],
)
def test_a_bad_options_file_is_named(run, tmp_path, toml):
    (tmp_path / "bank.toml").write_text(toml)
    assert run(f"{PLAIN} / 2026-05-01,a,-70", "--options bank.toml")[1].startswith("error: bank.toml: ")


@pytest.mark.parametrize("flag", ["--options", "--profiles", "--findings", ""])
def test_no_input_is_overwritten(run, tmp_path, flag):
    (tmp_path / "kept").write_text("# kept")
    assert "also uses" in run(f"{PLAIN} / 2026-05-01,a,-70", f"{flag} kept --eval-out kept")[1]
    assert (tmp_path / "kept").read_text() == "# kept"

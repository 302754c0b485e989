import csv
import datetime as dt
import io
import re
import unicodedata
import zipfile

import pytest
from openpyxl import Workbook

from reward import InputError
from sarkit.importers import LedgerOptions, cells, import_cases, rows, tables

HEADER = ["ID", "Date", "Account", "Amount", "Currency", "Channel", "Counterparty", "Memo"]
ROWS = [
    ["A1", "2026-03-02", "0044", "9500.00", "EUR", "cash", "", ""],
    ["A2", "2026-03-02", "0044", "-1200.50", "EUR", "ach", "Café Müller, S.A.", "rent"],
    ["A3", "2026-03-15", "0044", "12345.67", "EUR", "wire", "Birch Supply", 'the "big" one'],
]


def text_of(rows=ROWS, header=HEADER, **dialect):
    out = io.StringIO()
    csv.writer(out, lineterminator="\n", **dialect).writerows([header, *rows])
    return out.getvalue()


def changed(column, change):
    index = HEADER.index(column)
    return [[*row[:index], change(row[index]), *row[index + 1 :]] for row in ROWS]


def dates(form):
    return text_of(changed("Date", lambda text: dt.date.fromisoformat(text).strftime(form)))


def amounts(change, **dialect):
    return text_of(changed("Amount", lambda text: change(float(text))), **dialect)


def reshaped(names, money):
    """The Amount column replaced by others."""
    return text_of(
        [[*row[:3], *money(float(row[3]), row), *row[4:]] for row in ROWS], [*HEADER[:3], *names, *HEADER[4:]]
    )


@pytest.fixture
def read(tmp_path):
    def run(content, side=None, **options):
        path = tmp_path / "ledger.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        for name, text in (side or {}).items():
            (tmp_path / f"{name}.csv").write_text(text)
        return import_cases([path], LedgerOptions(**options), **{name: tmp_path / f"{name}.csv" for name in side or {}})

    return run


def test_the_clean_file(read):
    imported = read(text_of())
    (case,) = imported.cases
    assert (case.id, case.assessment, imported.notes) == ("0044", None, [])
    assert [(t.id, t.ref, str(t.date), str(t.amount), t.sender, t.receiver) for t in case.transactions] == [
        ("T001", "A1", "2026-03-02", "9500.00", None, "0044"),
        ("T002", "A2", "2026-03-02", "1200.50", "0044", "Café Müller, S.A."),
        ("T003", "A3", "2026-03-15", "12345.67", "Birch Supply", "0044"),
    ]


VARIANTS = {
    "semicolons": text_of(delimiter=";"),
    "tabs": text_of(delimiter="\t"),
    "pipes": text_of(delimiter="|"),
    "a sep line": "sep=;\n" + text_of(delimiter=";"),
    "all quoted": text_of(quoting=csv.QUOTE_ALL),
    "CRLF": text_of().replace("\n", "\r\n"),
    "CR": text_of().replace("\n", "\r"),
    **{encoding: text_of().encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "cp1252")},
    "title rows": "First Example Bank\nStatement, March 2026\n\n" + text_of(),
    "empty rows": text_of().replace("\n", "\n\n,,,,,,,\n"),
    "a repeated header": text_of([ROWS[0], HEADER, *ROWS[1:]]),
    "a totals row": text_of([*ROWS, ["Total", "", "", "20645.17", "", "", "", ""]]),
    "an opening balance": text_of([["", "2026-03-01", "0044", "10.00", "EUR", "", "", "Opening balance"], *ROWS]),
    "newest first": text_of(ROWS[::-1]),
    "other names": text_of(
        header=["TXN_ID", " Posting Date ", "AccountNumber", "AMT", "ccy", "Type", "Payee", "Description"]
    ),
    "an extra column": text_of([[*row, "1.00"] for row in ROWS], [*HEADER, "Balance"]),
    "Excel's text guard": text_of(changed("Account", lambda text: f'="{text}"')),
    "day first": dates("%d/%m/%Y"),
    "month first": dates("%m/%d/%y"),
    "dots": dates("%d.%m.%Y"),
    "month names": dates("%d-%b-%Y"),
    "long dates": dates("%A, %B %d, %Y"),
    "times": dates("%Y-%m-%dT23:59:00+02:00"),
    "compact dates": dates("%Y%m%d"),
    "Chinese dates": dates("%Y年%m月%d日"),
    "grouped": amounts(lambda value: f"{value:,.2f}"),
    "decimal commas": amounts(lambda value: f"{value:,.2f}".translate(str.maketrans(",.", ".,")), delimiter=";"),
    "spaces": amounts(lambda value: f"{value:,.2f} €".replace(",", "\xa0").replace(".", ",")),
    "exponents": amounts(lambda value: f"{value:.6E}"),
    "no-break spaces": text_of().replace("Birch Supply", "Birch\xa0Supply"),
    "no zeros": amounts(lambda value: f"{value:.10g}"),
    "parentheses": amounts(lambda value: f"(€{-value})" if value < 0 else f"€{value}"),
    "a trailing minus": amounts(lambda value: f"{abs(value)}{'-' * (value < 0)}"),
    "CR and DR": amounts(lambda value: f"{abs(value)} {'DR' if value < 0 else 'CR'}"),
    "debit and credit": reshaped(["Debit", "Credit"], lambda value, _: [-value, ""] if value < 0 else ["0.00", value]),
    "negative debits": reshaped(["Money out", "Money in"], lambda value, _: [value, "-"] if value < 0 else ["", value]),
    "a direction": reshaped(["Amount", "Dr/Cr"], lambda value, _: [abs(value), "D" if value < 0 else "C"]),
    "both sides": reshaped(
        ["Amount", "From", "To"], lambda value, r: [abs(value), *([r[2], r[6]] if value < 0 else [r[6], r[2]])]
    ),
    "currency in the header": text_of([row[:4] + row[5:] for row in ROWS], [*HEADER[:3], "Amount (EUR)", *HEADER[5:]]),
    "a header with line breaks": text_of(header=["ID", "Posting\nDate", *HEADER[2:]]),
    "tabs around quotes": text_of(quoting=csv.QUOTE_ALL).replace('","', '"\t,\t"'),
    "a separator after each row, and a footer": text_of([*([*row, ""] for row in ROWS), ["Total", "", "", "1.00"]]),
    "a footer with dates": text_of([*ROWS, ["Period", "01.03.26 - 31.03.26"]]),
    "a row of units": text_of([["", "", "", "EUR", "", "", "", ""], *ROWS]),
    "float noise": amounts(lambda value: f"{value:.17g}"),
    "separate accents": unicodedata.normalize("NFD", text_of()),
    "apostrophes": text_of(changed("Account", lambda text: f"'{text}'")),
    "German months": dates("%d. März %Y"),
    "Soll and Haben": amounts(lambda value: f"{abs(value)} {'S' if value < 0 else 'H'}"),
    "only receipts marked": amounts(lambda value: f"{-value}" if value < 0 else f"{value} CR"),
    "negative credits": reshaped(["Debit", "Credit"], lambda value, _: [-value, ""] if value < 0 else ["", -value]),
    "a card's words and signs": reshaped(["Amount", "Dr/Cr"], lambda value, _: [-value, "DR" if value < 0 else "CR"]),
    "a direction by any name": reshaped(
        ["Amount", "Code"], lambda value, _: [abs(value), "Af" if value < 0 else "Bij"]
    ),
    "a currency by any name": text_of(header=[*HEADER[:4], "Valuuta", *HEADER[5:]]),
    "currency names": text_of(changed("Currency", lambda _: "Euro")),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_an_ordinary_variant_gives_the_same_cases(read, name):
    assert [case.to_json() for case in read(VARIANTS[name]).cases] == [read(text_of()).cases[0].to_json()]


def test_a_workbook(read):
    book = Workbook()
    book.active.append(["Notes only"])
    sheet = book.create_sheet("March")
    for row in (["Statement"], [], HEADER):
        sheet.append(row)
    for row in ROWS:
        sheet.append([row[0], dt.datetime.fromisoformat(row[1]), 44, float(row[3]), *row[4:]])
        sheet.cell(sheet.max_row, 3).number_format = "0000"
    book.save(content := io.BytesIO())
    imported = read(content.getvalue())
    assert imported.cases == read(text_of()).cases
    assert any("sheet Sheet" in note for note in imported.notes)


def test_a_chinese_export(read):
    text = "交易日期,账号,交易金额,币种,对方户名,摘要\n2026-06-01,6217,-49000,人民币,云岭茶叶有限公司,茶叶货款结算\n"
    assert read(text.encode("gb18030")).cases == read(text).cases


@pytest.mark.parametrize(
    "name", ["title rows", "a repeated header", "a totals row", "an opening balance", "an extra column", "cp1252"]
)
def test_nothing_is_left_out_or_assumed_without_a_note(read, name):
    assert len(read(VARIANTS[name]).notes) == 1


AMBIGUOUS_DATES = text_of(changed("Date", lambda _: "03/04/2026"))
AMBIGUOUS_AMOUNTS = text_of(changed("Amount", lambda _: "-1.234"))
NO_SIGNS = amounts(abs)
NO_CURRENCY = text_of(changed("Currency", lambda _: ""))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (AMBIGUOUS_DATES, 'row 2: "03/04/2026" may be March or April; pass --day-first or --month-first'),
        (AMBIGUOUS_AMOUNTS, 'row 2: "-1.234" may be 1.234 or 1234; pass --decimal-point or --decimal-comma'),
        (NO_SIGNS, "row 2: no amount has a sign"),
        (NO_CURRENCY, "row 2: the currency is not given"),
        (dates("%d/%m/%Y").replace("02/03/2026", "03/20/2026", 1), 'row 2: "03/20/2026" has the month first'),
        (text_of().replace("9500.00", '"9500,00"'), 'row 2: "9500,00" has a decimal comma'),
        (text_of().replace("2026-03-15", "2026-02-30"), 'row 4: "2026-02-30" is not a date'),
        (text_of().replace("2026-03-15", ""), 'row 4: "" is not a date'),
        (text_of().replace("9500.00", "#REF!"), 'row 2: "#REF!" is not an amount'),
        (text_of().replace("9500.00", "9.5E+12"), 'row 2: "9.5E+12" is not an amount'),
        (text_of().replace("9500.00", ""), "row 2: has no amount"),
        (text_of().replace("9500.00", "9,500.00"), "row 2: has 9 cells under 8 columns"),
        (text_of().replace("9500.00", "$9500.00"), "row 2: names two currencies"),
        (text_of().replace(",rent", ',"rent'), "row 3: cannot be read"),
        (text_of().replace("0044", "1.23457E+15"), 'row 2: "1.23457E+15" is a number that a spreadsheet has rounded'),
        (text_of([*ROWS, ROWS[0]]), "row 5: is the same transaction as"),
        (reshaped(["Debit", "Credit"], lambda *_: [1, 2]), "row 2: has both a debit and a credit"),
        (reshaped(["Amount", "Amount"], lambda *_: [1, -2]), 'has two columns "amount"'),
        (reshaped(["Amount", "Direction"], lambda value, _: [value, "in"]), 'row 3: the direction "in"'),
        (text_of([]), "has a header and no transactions"),
        (text_of(header=list("abcdefgh")), "--column date=NAME"),
        ("", "none of its first"),
        (b"PK\x03\x04 broken", "not a readable .xlsx"),
    ],
)
def test_an_ambiguous_or_broken_file_names_the_place_and_cause(read, content, message):
    with pytest.raises(InputError, match=f"ledger.csv.*{re.escape(message)}"):
        read(content)


def test_options_settle_what_the_file_cannot(read):
    def first(content, **options):
        return read(content, **options).cases[0].transactions[0]

    assert [first(AMBIGUOUS_DATES, day_first=order).date.month for order in (True, False)] == [4, 3]
    assert [str(first(AMBIGUOUS_AMOUNTS, decimal_comma=comma).amount) for comma in (True, False)] == [
        "1234.00",
        "1.234",
    ]
    assert first(NO_SIGNS, all_incoming=True).receiver == "0044"
    assert first(NO_CURRENCY, currency="chf").currency == "CHF"
    renamed = text_of(header=["ID", "Wann", "Account", "Wieviel", *HEADER[4:]])
    assert read(renamed, columns={"date": "wann", "amount": "WIEVIEL"}).cases == read(text_of()).cases


def test_many_accounts_with_profiles_and_findings(read):
    content = text_of([*ROWS, *changed("Account", lambda _: "0055"), *changed("Account", lambda _: "0066")])
    side = {
        "profiles": "Account;Name;Profile\n0044;Acorn Shop;Synthetic.\n9999;Nobody;\n",
        "findings": "account,typology,evidence\n0044,Fan-In,A1; A3\n0055,none,\n",
    }
    imported = read(content, side)
    flagged, cleared, open_case = imported.cases
    assert (flagged.subject.name, flagged.assessment.typology, flagged.assessment.evidence) == (
        "Acorn Shop",
        "fan_in",
        ("T001", "T003"),
    )
    assert (cleared.assessment.typology, cleared.assessment.source, open_case.assessment) == (None, "analyst", None)
    assert "9999" in imported.notes[0]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("0044,mule,A9", 'row 2: the evidence "A9"'),
        ("0044,,", "row 2: has no typology"),
        ("44,none,", "leading zeros"),
        ("0044,mule,", "needs at least one"),
    ],
)
def test_bad_findings(read, row, message):
    with pytest.raises(InputError, match=f"findings.csv.*{message}"):
        read(text_of(), {"findings": f"account,typology,evidence\n{row}\n"})


@pytest.mark.parametrize(
    ("module", "limit"),
    [
        (tables, "LARGEST_FILE"),
        (tables, "MOST_ROWS"),
        (tables, "MOST_COLUMNS"),
        (cells, "MOST_LINES"),
        (cells, "MOST_CELLS"),
        (rows, "MOST_TRANSACTIONS"),
    ],
)
def test_limits_are_refused(read, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 5 if limit == "MOST_COLUMNS" else 2)
    with pytest.raises(InputError, match=r"(larger|more) than"):
        read(text_of())


def workbook():
    book = Workbook()
    for row in (HEADER, *ROWS):
        book.active.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


@pytest.mark.parametrize(
    ("module", "limit"), [(cells, "LARGEST_UNPACKED"), (cells, "MOST_CELLS"), (tables, "MOST_ROWS")]
)
def test_a_workbook_has_limits_too(read, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 2)
    with pytest.raises(InputError, match="more than"):
        read(workbook())


@pytest.mark.parametrize(
    ("part", "damage"),
    [
        ("sheet1.xml", lambda xml: xml[: len(xml) // 2]),
        ("sheet1.xml", lambda xml: xml.replace(b"</sheetData>", b'<row><c t="s"><v>99</v></c></row></sheetData>')),
        ("sheet1.xml", lambda xml: xml.replace(b"</sheetData>", b"<row><c><v>x</v></c></row></sheetData>")),
        ("workbook.xml", lambda _: b""),
        ("styles.xml", lambda xml: xml.replace(b'numFmtId="0"', b'numFmtId="x"')),
    ],
)
def test_a_damaged_workbook_is_refused(read, part, damage):
    content = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(workbook())) as whole, zipfile.ZipFile(content, "w") as damaged:
        for name in whole.namelist():
            damaged.writestr(name, damage(whole.read(name)) if name.endswith(part) else whole.read(name))
    with pytest.raises(InputError, match=r"not a readable \.xlsx"):
        read(content.getvalue())


def test_quoted_cells_are_read_as_written(tmp_path):
    texts = ['He said "no" , twice', 'a "b" \nc', ' "x"\t,"y"'.strip()]
    (path := tmp_path / "table.csv").write_text(text_of([[text, "1"] for text in texts], ["text", "n"]))
    (table,) = tables.read_table(path, lambda names: "text" in names, "text")
    assert [record["text"] for _, record in table.records()] == texts

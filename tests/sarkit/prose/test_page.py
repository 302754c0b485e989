"""`verify --report`: the page, and the counts in the terminal."""

import json
import re
import tomllib
from datetime import date
from html.parser import HTMLParser

import docx
import pytest

from reward import check_claims, load_cases
from sarkit.files import DraftRecord
from sarkit.prose.marking import marked_lines
from sarkit.prose.page import write_tieout

NARRATIVE = """\
**Aster Holdings SA** sent two wires totaling $207,500, an average of $103,750.

The owner was born on June 3, 1971. It paid $118,900 on March 31 [FT-5530].
Wires made up 97.6% of credits. There were seven transactions.
"""


class Page(HTMLParser):
    """Every element's attributes, and the text of each element that has an id."""

    def __init__(self, source):
        super().__init__()
        self.source, self.elements, self.open, self.parts = source, [], [], {"": []}
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.elements.append({"tag": tag, **dict(attributes)})
        if tag not in ("meta", "col"):
            self.open.append(self.elements[-1])

    def handle_endtag(self, tag):
        assert self.open.pop()["tag"] == tag

    def handle_data(self, data):
        for id_ in {element.get("id", "") for element in self.open if self.open[-1]["tag"] != "style"}:
            self.parts.setdefault(id_, []).append(data)

    def text(self, id_=""):
        return " ".join("".join(self.parts[id_]).split())

    def claim(self, quote):
        entries = (self.text(id_) for id_ in self.parts if re.search(r"-[cw]\d", id_))
        return " ".join(text for text in entries if f" {quote} " in text[:40])


@pytest.fixture
def tie_out(cli, broker, tmp_path):
    def run(*texts, case=broker, report="tie-out.html", options=()):
        cases, drafts = tmp_path / "cases.jsonl", tmp_path / "drafts.jsonl"
        cases.write_text(case.model_copy(update={"assessment": None}).to_json(), encoding="utf-8")
        records = ({"id": f"d{n}", "case_id": case.id, "text": text} for n, text in enumerate(texts, 1))
        drafts.write_text("\n".join(map(json.dumps, records)))
        code, out, err = cli("verify", cases, drafts, "--report", tmp_path / report, *options)
        return code, out + err, Page((tmp_path / report).read_text(encoding="utf-8"))

    return run


def test_the_counts_come_first_and_agree_with_the_terminal(tie_out):
    code, said, page = tie_out(NARRATIVE)
    assert code == 1
    assert "Claims: 8 confirmed, 1 contradicted, 1 unsupported, 0 doubtful." in said
    assert page.text("p1").startswith(
        f"Tie-out of case broker Draft “d1”, checked on {date.today()} ✗ 1 error ? 1 to check by hand ✓ 8 confirmed"
    )


def test_errors_and_then_what_to_check_come_before_the_narrative_with_links_into_it(tie_out):
    *_, page = tie_out(NARRATIVE)
    first = page.text("p1").partition("Narrative")[0]
    assert re.search(r"Errors ✗6 \$118,900 .*FT-5530 is \$118,400.* Check by hand \?5 June 3, 1971", first)
    links = [element["href"] for element in page.elements if "href" in element]
    assert list(dict.fromkeys(links))[:6] == [f"#p1-{to}" for to in "errors hand confirmed m6 w6 m5".split()]
    assert re.search(r'\$118,900</a><sup><span id="p1-m6">', page.source)


def test_a_doubtful_finding_is_no_error_and_has_no_correction(broker, tmp_path):
    text = "It paid $118,900 [FT-5530]."
    checked = check_claims(broker, text)
    checked.claims[0].doubt = '"net" was not read'
    write_tieout(tmp_path / "page.html", [(broker, DraftRecord(id="d", case_id=broker.id, text=text), checked)])
    page = Page((tmp_path / "page.html").read_text(encoding="utf-8"))
    assert "✗ 0 errors ? 1 to check by hand" in page.text("p1")
    assert re.fullmatch(r'!1 \$118,900 .*"net" was not read. Read as .*FT-5530.*', page.text("p1-c1"))
    assert "$118,400" not in page.claim("$118,900")


def test_the_terminal_has_the_banks_ids_and_a_repeated_error_once(tie_out):
    _, said, _ = tie_out("It paid $118,900 on March 31.\n\nIt paid $118,900 on March 31.")
    assert re.findall(r"d1 +(1, 3) +amount +\$118,900 +(\S+) is", said) == [("1, 3", "FT-5530")]


def test_a_word_file_is_shown_without_markdown(cli, root, tmp_path):
    document = docx.Document()
    document.add_heading("What")
    document.add_paragraph("# of deposits: see below")
    document.add_paragraph("It deposited $9,400", "List Number").add_run("3").font.superscript = True
    document.save(tmp_path / "a.docx")
    cli("verify", root / "data/examples/cases.jsonl", tmp_path / "a.docx", "--report", tmp_path / "page.html")
    page = Page((tmp_path / "page.html").read_text(encoding="utf-8"))
    assert [page.text(f"p1-l{n}")[1:] for n in (1, 2, 3)] == [
        "What",
        "# of deposits: see below",
        "1. It deposited $9,400³✓1",
    ]


def test_a_claim_is_marked_by_a_sign_on_its_own_line(tie_out):
    *_, page = tie_out(NARRATIVE)
    assert page.text("p1-l3") == "3The owner was born on June 3, 1971?5. It paid $118,900✗6 on March 31✓7 [FT-5530✓8]."


def test_a_claim_has_its_rows_and_arithmetic_under_the_banks_ids(tie_out):
    *_, page = tie_out(NARRATIVE)
    assert "$120,000 [FT-5520] + $87,500 [FT-5550] = $207,500" in page.claim("$207,500")
    assert "207,500 ÷ 2 = 103,750" in page.claim("$103,750")
    assert "207,500 ÷ 212,600 ≈ 0.976" in page.claim("97.6%")
    assert "FT-5530 is $118,400" in page.claim("$118,900")
    assert not re.search(r"T00\d", "".join(page.text(id_) for id_ in page.parts if "-c" in id_))


def test_a_large_set_is_listed_whole_and_currencies_stay_apart(tie_out, broker):
    *_, page = tie_out(NARRATIVE)
    assert "Set 1 lists the 7 rows" in page.claim("seven")
    listed = page.text().partition("Set 1: 7 rows")[2].partition("The rows behind")[0]
    assert sorted(re.findall(r"FT-\d+", listed)) == [t.ref for t in broker.transactions]
    assert "Out, 1 row: £2,450 [FT-5570]" in listed
    assert "Together: $212,600 + $205,970.50 = $418,570.50" in listed


def test_a_bound_and_a_red_flag_rest_on_the_rows_just_spoken_of(tie_out, cafe):
    text = "$1,800 was paid [T004]. Three cash deposits total $28,750. Each was just under the $10,000 threshold."
    *_, page = tie_out(text, case=cafe)
    assert "B-7115, B-7122, B-7141 lie between $9,400 and $9,750" in page.claim("$10,000 amount,")
    assert "true of B-7115, B-7122, B-7141." in page.claim("just under the $10,000")


def test_a_true_date_beside_a_false_amount_is_shown_with_its_own_rows(tie_out):
    *_, page = tie_out("| March 31 | $9,999 |")
    assert "FT-5530 is dated 2026-03-31" in page.claim("March 31")


def test_a_long_sum_has_every_term_once(tie_out, broker):
    wire = broker.transactions[1]
    rows = tuple(wire.model_copy(update={"id": f"T{n:03}", "ref": f"FT-{n}"}) for n in range(1, 301))
    case = broker.model_copy(update={"transactions": (*rows, broker.transactions[2].model_copy(update={"id": "T301"}))})
    *_, page = tie_out("There were 301 transactions. Credits totaled $36,000,000.", case=case)
    sets = page.text().partition("Sets of rows")[2].partition("The rows behind")[0]
    assert "In, 300 rows: $36,000,000, as in Set 2" in sets
    assert re.findall(r"(FT-\d+) \$120,000", sets) == [t.ref for t in rows]


def test_every_link_leads_to_one_place_in_the_file(tie_out):
    *_, page = tie_out(NARRATIVE, "See [T001-T004].", "")
    ids = [element["id"] for element in page.elements if "id" in element]
    links = {element["href"] for element in page.elements if "href" in element}
    assert len(ids) == len(set(ids))
    assert {"#p1-c1", "#p2-r3", "#p3"} <= links <= {f"#{id_}" for id_ in ids}
    assert page.text("p2-l1") == "1See [T001-T004✓1–4]."
    assert not re.search(r"<script|<link|<img|src=|url\(|@import|https?:", page.source)


def test_users_text_stays_text(tie_out, broker):
    trap = '"><img src=x onerror=alert(1)>{{ 7*7 }}'
    first = broker.transactions[0].model_copy(update={"ref": trap, "memo": trap, "receiver": trap})
    subject = broker.subject.model_copy(update={"name": trap, "profile": trap})
    case = broker.model_copy(update={"id": trap, "subject": subject, "transactions": (first,)})
    *_, page = tie_out(f"{trap} \ud800\n\nIt paid $1,320.50.", case=case)
    assert "img" not in {element["tag"] for element in page.elements}
    assert page.text("p1-r0").count(trap) == 3


def test_a_bank_id_that_two_rows_share_is_told_apart(tie_out, broker):
    rows = tuple(t.model_copy(update={"ref": "0001"}) for t in broker.transactions)
    *_, page = tie_out("It paid $118,400.", case=broker.model_copy(update={"transactions": rows}))
    assert "0001 (T003) is $118,400" in page.claim("$118,400")


def test_no_findings_never_hides_that_nothing_was_checked(tie_out):
    code, said, page = tie_out("It paid $118,400.", "The owner was evasive.")
    assert code == 0
    assert re.search(r"d1 +1 +0 +0 +0 *\n *d2 +0 +0 +0 +0", said)
    assert "d2: no claim was read, so nothing was checked." in said
    assert ["nothing was checked" in page.text(id_) for id_ in ("p1", "p2")] == [False, True]


def test_a_narrative_too_long_to_read_is_shown_whole_and_says_so(tie_out):
    code, _, page = tie_out("word " * 20_001 + "end")
    assert code == 1
    assert "are not read" in page.text()
    assert page.text("p1-l1").count("word") == 20_001


@pytest.mark.parametrize("name", ["cases.jsonl", "drafts.jsonl", "house.toml"])
def test_the_page_overwrites_no_input(tie_out, tmp_path, name):
    rubric = tmp_path / "house.toml"
    rubric.write_text('name = "house"')
    code, said, kept = tie_out(NARRATIVE, report=name, options=("--rubric", rubric))
    assert (code, kept.elements) == (2, [])
    assert "also uses" in said


def marked(case, text):
    """The lines as shown, and what stands before the end of each claim."""
    claims = check_claims(case, text).claims
    shown, ends = "", {}
    for line in marked_lines(text, claims):
        for run in line:
            shown += run.text
            ends |= dict.fromkeys(run.ending, shown)
        shown += "\n"
    return shown, [(claim, ends[index]) for index, claim in enumerate(claims)]


@pytest.mark.parametrize(
    "expected",
    [
        "1. **What:** _«Aster»_ sent\r\n   **«$120,**000» “twice”.",
        "«3月30日»，收到«１２万美元»【«T002»】。",
        "- Date: «March 30»\n- Amount: «$120,000»\n\nIt got «$120,000». It got «$120,000».",
        "Cafe\u0301 got «$120,000»\u00a0on «March 30».",
        "<!-- It got $120,000 --><p>It got <b>&#36;«120,000»</b></p>",
        "<think>\nIt got $120,000.\n</think>\nIt got «$120,000».",
        r"It got \«$120,000³» \- on «March 30».",
        r"It got $\«$120{,}000»$.",
        "«Aster Holdings SA's» wire was «$120,000»<sup>2</sup>.",
    ],
)
def test_the_narrative_is_shown_as_written_with_each_claim_in_its_place(broker, expected):
    text = re.sub("[«»]", "", expected)
    lines = marked_lines(text, check_claims(broker, text).claims)
    shown = ("".join(run.text if run.claim is None else f"«{run.text}»" for run in line) for line in lines)
    assert "\n".join(shown) == expected.replace("\r", "")


def test_every_claim_of_free_form_drafts_is_found_in_them(root):
    folder = root / "tests" / "sarkit" / "prose" / "fresh" / "batch1"
    cases = {case.id: case for case in load_cases(folder / "cases.jsonl")}
    for spec in tomllib.loads((folder / "drafts.toml").read_text(encoding="utf-8")).values():
        for claim, before in marked(cases[spec["case"]], spec["text"])[1]:
            assert re.search(re.sub(r"[\W_]", "", claim.quote) + "[a-z]*$", re.sub(r"[\W_]", "", before))
            assert before.count("\n") + 1 >= claim.line
            assert not re.fullmatch("[A-Za-z]{2}", spec["text"][len(before) - 1 : len(before) + 1])

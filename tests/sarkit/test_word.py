import re
import zipfile

import docx
import pytest
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from reward import InputError, check_claims, load_drafts, verify

NAMESPACES = nsdecls("w", "m", "a") + ' xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*runs, look=""):
    return f"<w:p><w:pPr>{look}</w:pPr>{''.join(r if r.startswith('<') else run(r) for r in runs)}</w:p>"


def cell(content, look=""):
    return f"<w:tc><w:tcPr>{look}</w:tcPr>{content if content.startswith('<') else paragraph(content)}</w:tc>"


def row(*cells, look=""):
    return f"<w:tr><w:trPr>{look}</w:trPr>{''.join(c if c.startswith('<') else cell(c) for c in cells)}</w:tr>"


def table(*rows):
    return f"<w:tbl>{''.join(rows)}</w:tbl>"


def item(text, list_id, level=0):
    return paragraph(text, look=f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{list_id}"/></w:numPr>')


def field(kind):
    return f'<w:r><w:fldChar w:fldCharType="begin"><w:ffData>{kind}</w:ffData></w:fldChar></w:r>'


def placeholder(content):
    return f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>{content}</w:sdtContent></w:sdt>"


STYLES = """
<w:style w:styleId="Guidance"><w:rPr><w:vanish/></w:rPr></w:style>
<w:style w:styleId="Tip"><w:basedOn w:val="Guidance"/></w:style>
<w:style w:styleId="Loop"><w:basedOn w:val="Loop"/></w:style>
<w:style w:styleId="Steps"><w:pPr><w:numPr><w:numId w:val="50"/></w:numPr></w:pPr></w:style>
<w:style w:styleId="Mark"><w:rPr><w:vertAlign w:val="superscript"/></w:rPr></w:style>
"""
LEVELS = [("decimal", "%1."), ("lowerLetter", "(%2)"), ("upperRoman", "%1.%3"), ("chineseCounting", "%4、")]
LISTS = f"""
<w:abstractNum w:abstractNumId="50">{
    "".join(
        f'<w:lvl w:ilvl="{n}"><w:start w:val="1"/><w:numFmt w:val="{style}"/><w:lvlText w:val="{label}"/></w:lvl>'
        for n, (style, label) in enumerate(LEVELS)
    )
}</w:abstractNum>
<w:abstractNum w:abstractNumId="52"><w:numStyleLink w:val="Steps"/></w:abstractNum>
<w:num w:numId="52"><w:abstractNumId w:val="52"/></w:num>
<w:num w:numId="50"><w:abstractNumId w:val="50"/></w:num>
<w:num w:numId="51"><w:abstractNumId w:val="50"/>
<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride></w:num>
"""


def document_of(xml):
    document = docx.Document()
    parts = (document.element.body, document.styles.element, document.part.numbering_part.element)
    for part, content in zip(parts, (xml, STYLES, LISTS), strict=True):
        part[:0] = list(parse_xml(f"<w:body {NAMESPACES}>{content}</w:body>"))
    return document


@pytest.fixture
def read(tmp_path):
    def save_and_read(document):
        document.save(tmp_path / "a.docx")
        return load_drafts(tmp_path / "a.docx")[0].text

    return save_and_read


def test_a_draft_in_word_scores_as_it_does_in_markdown(read, good, score):
    document = docx.Document()
    for line in good.splitlines():
        style = {"## ": "Heading 2", "- $": "List Bullet"}.get(line[:3])
        document.add_paragraph(line.lstrip("#- "), style)
    text = read(document)
    assert (text.strip(), score(text).total) == (good.strip(), 1)


BOX = f"<w:txbxContent><w:p>{run('Boxed.')}</w:p></w:txbxContent>"


@pytest.mark.parametrize(
    ("xml", "text"),
    [
        (f"<w:p>{run('$9,')}<w:del>{run('400')}</w:del><w:ins>{run('750')}</w:ins></w:p>", "$9,750"),
        (f"<w:p><w:moveFrom>{run('a')}</w:moveFrom>{run('b')}<w:moveTo>{run('a')}</w:moveTo></w:p>", "ba"),
        (
            f"<w:sdt><w:sdtContent><w:p><w:hyperlink>{run('A form')}</w:hyperlink></w:p></w:sdtContent></w:sdt>",
            "A form",
        ),
        (f"<w:p><w:r><w:rPr><w:vanish/></w:rPr><w:t>Hidden</w:t></w:r>{run('Seen')}</w:p>", "Seen"),
        ("<w:p><w:r><w:t>3058</w:t><w:noBreakHyphen/><w:t>6614</w:t></w:r></w:p>", "3058-6614"),
        (f'<w:p><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr>{run("Item")}</w:p>', "- Item"),
        (
            f"<w:p>{run('Beside.')}<w:r><mc:AlternateContent><mc:Choice>{BOX}</mc:Choice>"
            f"<mc:Fallback>{BOX}</mc:Fallback></mc:AlternateContent></w:r></w:p>",
            "Beside.\nBoxed.",
        ),
        (f"<w:tbl><w:tr><w:tc><w:p>{run('One.')}</w:p><w:p>{run('Two.')}</w:p></w:tc></w:tr></w:tbl>", "One.\nTwo."),
    ],
    ids=["tracked", "moved", "form", "hidden", "hyphen", "list", "text box", "frame"],
)
def test_the_text_is_what_a_reader_sees(read, xml, text):
    assert read(document_of(xml)) == f"{text}\n"


DELETED, RAISED = "<w:rPr><w:del/></w:rPr>", '<w:vertAlign w:val="superscript"/>'
CHOICES = '<w:listEntry w:val="cash"/><w:listEntry w:val="wire"/>'
HEAD, RULE = row("Date", "Amount"), "| Date | Amount |\n|---|---|\n"
READ = {
    "deleted mark": (paragraph("It paid $9,", look=DELETED) + paragraph("400."), "It paid $9,400."),
    "deleted last mark": (paragraph("Kept.", look=DELETED), "Kept."),
    "deleted item": (
        item("a", 50)
        + item(f"<w:del>{run('b')}</w:del>", 50).replace("</w:pPr>", f"{DELETED}</w:pPr>")
        + item("c", 50),
        "1. a\n2. c",
    ),
    "superscript": (paragraph("$22,000", run("3", RAISED), " on May 3", run("rd", RAISED)), "$22,000³ on May 3rd"),
    "raised by a style": (paragraph("$5", run("12", '<w:rStyle w:val="Mark"/>')), "$5¹²"),
    "raised by its position": (
        paragraph("$5", run("0", '<w:position w:val="1"/>'), run("3", '<w:position w:val="8"/>')),
        "$50³",
    ),
    "page break": (paragraph("$9,400", '<w:r><w:br w:type="page"/></w:r>', "12 wires"), "$9,400\n12 wires"),
    "break before a heading": (
        paragraph('<w:r><w:br w:type="page"/></w:r>', "Why", look='<w:pStyle w:val="Heading1"/>'),
        "# Why",
    ),
    "symbols": (
        paragraph('<w:r><w:sym w:font="Symbol" w:char="F0A3"/><w:sym w:font="Arial" w:char="00A3"/></w:r>', "9"),
        "≤£9",
    ),
    "dropdown": (paragraph("By ", field(f'<w:ddList><w:result w:val="1"/>{CHOICES}</w:ddList>')), "By wire"),
    "untouched dropdown": (paragraph(field(f"<w:ddList>{CHOICES}</w:ddList>")), "cash"),
    "check box": (paragraph(field('<w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox>'), " Cash"), "☒ Cash"),
    "phonetic guide": (
        paragraph(f"<w:r><w:ruby><w:rt>{run('lǐ')}</w:rt><w:rubyBase>{run('李')}</w:rubyBase></w:ruby></w:r>"),
        "李",
    ),
    "shown against its style": (
        paragraph("Tip", run("Seen", '<w:vanish w:val="0"/>'), look='<w:pStyle w:val="Tip"/>'),
        "Seen",
    ),
    "style based on itself": (paragraph("Seen", look='<w:pStyle w:val="Loop"/>'), "Seen"),
    "numbers": (
        "".join(item("x", 50, level) for level in (0, 1, 1, 2, 2, 3, 0, 1)) + item("x", 51) + item("x", 51),
        "1. x\n(a) x\n(b) x\n1.I x\n1.II x\n一、 x\n2. x\n(a) x\n7. x\n8. x",
    ),
    "numbers of a style": (paragraph("x", look='<w:pStyle w:val="ListNumber"/>') * 2, "1. x\n2. x"),
    "numbers of a list style": (item("x", 52) * 2, "1. x\n2. x"),
    "merged downward": (
        table(HEAD, row(cell("May 3", '<w:vMerge w:val="restart"/>'), "$1"), row(cell("", "<w:vMerge/>"), "$2")),
        f"{RULE}| May 3 | $1 |\n| May 3 | $2 |",
    ),
    "late start": (table(HEAD, row("$2", look='<w:gridBefore w:val="1"/>')), f"{RULE}|  | $2 |"),
    "deleted row": (table(HEAD, row("May 3", "$1", look="<w:del/>")), RULE.strip()),
    "empty field as a cell": (table(HEAD, row(placeholder(cell("Pick a date")), "$2")), f"{RULE}|  | $2 |"),
    "nested table": (
        table(row("Deposits", cell(table(HEAD, row("May 3", "$1"), row("May 4", "$2"))))),
        f"| Deposits |  |\n|---|---|\n\n{RULE}| May 3 | $1 |\n| May 4 | $2 |",
    ),
}


@pytest.mark.parametrize(("xml", "text"), READ.values(), ids=READ)
def test_words_own_constructs_are_read(read, xml, text):
    assert read(document_of(xml)) == f"{text}\n"


LEFT_OUT = {
    "struck text": paragraph(run("$1", "<w:strike/>"), run("$2", "<w:dstrike/>")),
    "hidden text": paragraph(run("$1", '<w:rStyle w:val="Tip"/>')),
    "the placeholder of an empty field": placeholder(paragraph("Enter $1")),
    "an embedded document": "<w:altChunk/>",
    "an equation": paragraph("<m:oMath><m:r><m:t>1+1</m:t></m:r></m:oMath>"),
    "a picture": paragraph("<w:r><w:drawing><a:blip/></w:drawing></w:r>"),
    "a symbol": paragraph('<w:r><w:sym w:font="Webdings" w:char="F031"/></w:r>'),
}


@pytest.mark.parametrize(("what", "xml"), LEFT_OUT.items(), ids=LEFT_OUT)
def test_what_is_not_read_gets_a_note(read, cafe, what, xml):
    text = read(document_of(paragraph("Seen.") + xml))
    assert text.strip("\n\ufffd") == "Seen."
    assert check_claims(cafe, text).notes == [f"{what} was left out, and not checked"]


def test_only_a_header_with_words_gets_a_note(read, cli, root, tmp_path):
    document = document_of(paragraph("Seen."))
    document.sections[0].footer.is_linked_to_previous = False
    assert read(document).left_out == ()
    document.sections[0].header.paragraphs[0].text = "Total: $1"
    assert read(document) == "Seen.\n"
    for command in ("verify", "score", "evaluate"):
        _, out, err = cli(command, root / "data/examples/cases.jsonl", tmp_path / "a.docx")
        assert (out + err).count("a: a page header was left out") == 1


def test_a_footnotes_mark_is_no_part_of_a_figure(read, cafe):
    text = read(document_of(paragraph("T002 was $9,400", run("3", RAISED), ".")))
    assert [(c.quote, c.status) for c in check_claims(cafe, text).claims][-1] == ("$9,400", "confirmed")


def test_strict_ooxml_reads_the_same(read, tmp_path):
    text = read(document_of(paragraph("Why", look='<w:pStyle w:val="Heading1"/>') + item("x", 50)))
    with zipfile.ZipFile(tmp_path / "a.docx") as source, zipfile.ZipFile(tmp_path / "b.docx", "w") as out:
        for name in source.namelist():
            usual = rb"schemas.openxmlformats.org/(wordprocessingml|officeDocument)/2006"
            out.writestr(name, re.sub(usual, rb"purl.oclc.org/ooxml/\1", source.read(name)))
    assert load_drafts(tmp_path / "b.docx")[0].text == text == "# Why\n1. x\n"


def test_tables_and_footnotes_are_checked(read, cafe):
    wide = cell("Note", '<w:gridSpan w:val="2"/>')
    document = document_of(table(row("Id", "Date", "Amount"), row("T002", "2026-02-09", "$9,450"), row(wide, "")))
    notes = f"<w:footnotes {NAMESPACES}><w:footnote><w:p>{run('T003 was $9,570.')}</w:p></w:footnote></w:footnotes>"
    part = Part(PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, notes.encode())
    document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
    text = read(document)
    assert "| Note |  |  |" in text
    assert [finding.quote for finding in verify(cafe, text)] == ["$9,450", "$9,570"]


def test_a_folder_may_hold_words_lock_file_and_a_copy_in_text(tmp_path):
    docx.Document().save(tmp_path / "a.DOCX")
    (tmp_path / "a.md").write_text("text")
    (tmp_path / "~$a.docx").write_bytes(b"\x04Jane")
    assert [(draft.id, draft.case_id) for draft in load_drafts(tmp_path)] == [("a", "a"), ("a.DOCX", "a")]


@pytest.mark.parametrize(
    ("body", "message"),
    [(None, "is damaged"), (b"<w:document", "is damaged"), (b"<a/>", "is damaged"), (b" " * 2**21, "unpacks to")],
    ids=["cut short", "broken XML", "other XML", "large"],
)
def test_a_document_that_cannot_be_read_is_refused(tmp_path, monkeypatch, body, message):
    monkeypatch.setattr("sarkit.files.drafts.LARGEST_DRAFT", 2**21)
    whole, path = tmp_path / "whole.docx", tmp_path / "a.docx"
    docx.Document().save(whole)
    path.write_bytes(whole.read_bytes()[:9000])
    if body:
        with zipfile.ZipFile(whole) as source, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as out:
            for name in source.namelist():
                out.writestr(name, body if name == "word/document.xml" else source.read(name))
    with pytest.raises(InputError, match=f"a.docx: {message}"):
        load_drafts(path)

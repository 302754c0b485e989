import zipfile

import docx
import pytest
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from reward import InputError, load_drafts, verify

NAMESPACES = nsdecls("w") + ' xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'


def run(text):
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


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
        (f'<w:p><w:pPr><w:numPr><w:numId w:val="3"/></w:numPr></w:pPr>{run("Item")}</w:p>', "- Item"),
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
    document = docx.Document()
    document.element.body.insert(0, parse_xml(f"<w:body {NAMESPACES}>{xml}</w:body>")[0])
    assert read(document) == f"{text}\n"


def test_tables_and_footnotes_are_checked(read, cafe):
    document = docx.Document()
    table = document.add_table(3, 3)
    for row, cells in zip(table.rows, ["Id;Date;Amount", "T002;2026-02-09;$9,450", ";;"], strict=True):
        for cell, text in zip(row.cells, cells.split(";"), strict=True):
            cell.text = text
    table.cell(2, 0).merge(table.cell(2, 1)).text = "Note"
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
    monkeypatch.setattr("reward.files.records.LARGEST_DRAFT", 2**21)
    whole, path = tmp_path / "whole.docx", tmp_path / "a.docx"
    docx.Document().save(whole)
    path.write_bytes(whole.read_bytes()[:9000])
    if body:
        with zipfile.ZipFile(whole) as source, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as out:
            for name in source.namelist():
                out.writestr(name, body if name == "word/document.xml" else source.read(name))
    with pytest.raises(InputError, match=f"a.docx: {message}"):
        load_drafts(path)

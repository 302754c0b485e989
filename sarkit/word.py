"""A Word document as Markdown, as it reads with all tracked changes accepted. Each paragraph is one line.

Text boxes follow their paragraph, and footnotes come last. Page headers and footers, comments and hidden text are
left out.
"""

import io
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import docx
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.exceptions import InvalidXmlError
from docx.oxml.ns import qn

from reward.case import InputError
from reward.files.reading import MB, read_bytes

Element = Any  # of lxml. python-docx's own `paragraph.text` drops tracked insertions and content controls.
FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"  # a second copy, for old programs
UNSEEN = (qn("w:del"), qn("w:moveFrom"), FALLBACK)
NOTES = (RELATIONSHIP_TYPE.FOOTNOTES, RELATIONSHIP_TYPE.ENDNOTES)
WIDEST_TABLE = 63  # columns; Word's own limit
# What the readers of zip, of XML and of Word's parts raise for a damaged file. They have no base in common.
DAMAGED = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    RuntimeError,
    SyntaxError,
    LookupError,
    ValueError,
    AttributeError,
    TypeError,
    InvalidXmlError,
)


def read_docx(path: Path, limit: int) -> str:
    """`limit` holds for the file, and for what it unpacks to."""
    data = io.BytesIO(read_bytes(path, limit))
    try:
        with zipfile.ZipFile(data) as archive:
            unpacked = sum(item.file_size for item in archive.infolist())
        if unpacked <= limit:
            return "".join(f"{line}\n" for line in _document_lines(data))
    except DAMAGED:
        raise InputError(f"{path}: is damaged, locked or not a Word document; save it again as .docx") from None
    raise InputError(f"{path}: unpacks to more than {limit // MB} MB; save the narrative alone, without pictures")


def _document_lines(data: io.BytesIO) -> Iterator[str]:
    document = docx.Document(data)
    styles = {style.style_id: (style.name or "").lower() for style in document.styles}
    yield from _lines(document.element.body, styles)
    for link in document.part.rels.values():
        if link.reltype in NOTES:
            yield from filter(str.strip, _lines(parse_xml(link.target_part.blob), styles))


def _within(element: Element, *tags: str) -> Iterator[Element]:
    """The outermost elements with these tags, through whatever wraps them."""
    for child in element:
        if child.tag in map(qn, tags):
            yield child
        elif child.tag not in UNSEEN:
            yield from _within(child, *tags)


def _lines(element: Element, styles: dict[str, str]) -> Iterator[str]:
    for block in _within(element, "w:p", "w:tbl"):
        if block.tag == qn("w:tbl"):
            yield from _table_lines(block, styles)
            continue
        text = _text(block)
        yield _marker(block, styles) + text if text.strip() else ""
        for box in _within(block, "w:txbxContent"):
            yield from _lines(box, styles)


def _text(paragraph: Element) -> str:
    return "".join(run.text for run in _within(paragraph, "w:r") if not _hidden(run))


def _hidden(run: Element) -> bool:
    return run.rPr is not None and run.rPr.vanish is not None and bool(run.rPr.vanish.val)


def _marker(paragraph: Element, styles: dict[str, str]) -> str:
    """Word stores the built-in styles under their English names, whatever its language."""
    style = styles.get(paragraph.style, "")
    level = style.removeprefix("heading ")
    if style.startswith("heading ") and level.isdecimal():
        return "#" * min(int(level), 6) + " "
    if style.startswith(("list bullet", "list number")) or paragraph.xpath("w:pPr/w:numPr/w:numId[@w:val!='0']"):
        return "- "
    return ""


def _table_lines(table: Element, styles: dict[str, str]) -> Iterator[str]:
    """A table of one column is a frame around prose, and no table."""
    rows = [list(_within(row, "w:tc")) for row in _within(table, "w:tr")]
    if all(len(row) == 1 for row in rows):
        for (cell,) in rows:
            yield from _lines(cell, styles)
        return
    filled = [cells for cells in map(_cells, rows) if any(cells)]
    for number, cells in enumerate(filled):
        yield f"| {' | '.join(cells)} |"
        if number == 0:
            yield "|" + "---|" * len(cells)


def _cells(row: list[Element]) -> list[str]:
    """A merged cell is followed by empty ones, so that each figure stays under its header."""
    cells = []
    for cell in row:
        words = " ".join(_lines(cell, {})).replace("|", " ").split()
        cells += [" ".join(words)] + [""] * (min(cell.grid_span, WIDEST_TABLE) - 1)
    return cells

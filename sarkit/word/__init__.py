"""A Word document as Markdown, as it reads with all tracked changes accepted. Each paragraph is one line.

Text boxes follow their paragraph, a table within a table follows its row, and footnotes come last.
"""

import io
import zipfile
from collections.abc import Iterator
from pathlib import Path

from docx.opc.package import OpcPackage
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsmap, qn

from reward.case import InputError
from reward.files.reading import MB, read_bytes
from sarkit.word.markup import UNKNOWN, Element, Styles, is_on, value, within

STRICT = b"http://purl.oclc.org/ooxml/wordprocessingml/main"  # the same elements, under another name
WIDEST_TABLE = 63  # columns; Word's own limit
MARGINS = {"header": "a page header", "footer": "a page footer", "comments": "a comment in the margin"}
OBJECTS = {
    "altChunk": "an embedded document",
    "subDoc": "a linked document",
    "oMath": "an equation",
    "blip": "a picture",
    "imagedata": "a picture",
    "chart": "a chart",
    "relIds": "a diagram",
    "OLEObject": "an embedded object",
}

Line = tuple[str, str]  # the Markdown that Word does not show, and the text


class WordText(str):
    """`written` has the same lines without the Markdown, and `left_out` names what the file also holds."""

    written: str
    left_out: tuple[str, ...]


def read_docx(path: Path, limit: int) -> WordText:
    """`limit` holds for the file, and for what it unpacks to."""
    data = io.BytesIO(read_bytes(path, limit))
    try:
        with zipfile.ZipFile(data) as archive:
            unpacked = sum(item.file_size for item in archive.infolist())
        if unpacked <= limit:
            return _Document(_parts(OpcPackage.open(data), "officeDocument")[0]).read()
    except Exception:  # what the readers of zip, of XML and of Word's parts raise for damage has no base in common
        raise InputError(f"{path}: is damaged, locked or not a Word document; save it again as .docx") from None
    raise InputError(f"{path}: unpacks to more than {limit // MB} MB; save the narrative alone, without pictures")


def _parts(source: OpcPackage | Part, kind: str) -> list[Part]:
    return [link.target_part for link in source.rels.values() if link.reltype.endswith(f"/{kind}")]


def _xml(part: Part) -> Element:
    return parse_xml(part.blob.replace(STRICT, nsmap["w"].encode()))


class _Document:
    def __init__(self, main: Part) -> None:
        self.main = main
        self.styles = Styles([*self.parts("styles"), *self.parts("numbering")])
        self.left_out = [name for kind, name in MARGINS.items() for part in self.parts(kind) for _ in within(part, "t")]

    def parts(self, kind: str) -> list[Element]:
        return [_xml(part) for part in _parts(self.main, kind)]

    def read(self) -> WordText:
        (body,), notes = within(_xml(self.main), "body"), [*self.parts("footnotes"), *self.parts("endnotes")]
        lines = [*self.lines(body), *(line for part in notes for line in self.lines(part) if any(line))]
        self.left_out += [name for tag, name in OBJECTS.items() for part in (body, *notes) for _ in within(part, tag)]
        text = WordText("".join(f"{markdown}{line}\n" for markdown, line in lines))
        text.written = "".join(f"{line}\n" for _, line in lines)
        text.left_out = (*dict.fromkeys(self.left_out), *(["a symbol"] if UNKNOWN in text else []))
        return text

    def lines(self, element: Element) -> Iterator[Line]:
        """A paragraph whose mark is deleted runs on into the next."""
        blocks, text, boxes = list(within(element, "p", "tbl")), "", list[Element]()
        for block, following in zip(blocks, [*blocks[1:], element], strict=False):
            if block.tag == qn("w:tbl"):
                yield from self.table(block)
                continue
            text += "".join(self.text(run, block) for run in within(block, "r"))
            boxes += within(block, "txbxContent")
            if following.tag != qn("w:p") or not block.xpath("w:pPr/w:rPr[w:del or w:moveFrom]"):
                number, text = self.styles.number(block), text.strip("\n")
                yield (self.styles.heading(block), number + text) if text.strip() else ("", "")
                yield from (line for box in boxes for line in self.lines(box))
                text, boxes = "", []

    def text(self, run: Element, paragraph: Element) -> str:
        text = self.styles.text(run, paragraph)
        if unseen := self.styles.unseen(run, paragraph):
            self.left_out += [unseen] if text.strip() else []
            return ""
        return text

    def table(self, table: Element) -> Iterator[Line]:
        """Each figure stays under its header. A table of one column is a frame around prose, and no table."""
        rows = [row for row in within(table, "tr") if not is_on(value(row, "w:trPr/w:del"))]
        if all(len(list(within(row, "tc"))) == 1 for row in rows):
            yield from (line for row in rows for line in self.lines(row))
            return
        above: list[str] = []
        for row in rows:
            cells, inner = [""] * _columns(row, "w:trPr/w:gridBefore"), list[Line]()
            for cell in within(row, "tc"):
                lines = list(self.lines(cell))
                if list(within(cell, "tbl")):
                    inner, lines = [*inner, ("", ""), *lines], []
                words = " ".join(text for _, text in lines).replace("|", " ").split()
                is_merged = value(cell, "w:tcPr/w:vMerge") in ("", "continue") and len(above) > len(cells)
                cells.append(above[len(cells)] if is_merged else " ".join(words))
                cells += [""] * (_columns(cell, "w:tcPr/w:gridSpan") - 1)
            if any(cells):
                yield "", f"| {' | '.join(cells)} |"
                yield from [] if above else [("|" + "---|" * len(cells), "")]
                above = cells
            yield from inner


def _columns(element: Element, path: str) -> int:
    return min(int(value(element, path) or 0), WIDEST_TABLE)

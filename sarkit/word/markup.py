"""What Word prints for a run of text and before a paragraph, given the document's styles and lists."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from docx.oxml.ns import nsmap, qn

Element = Any  # of lxml. python-docx's own `paragraph.text` drops tracked insertions and content controls.
PASSED_OVER = ("del", "moveFrom", "oMath", "Fallback", "rt")  # also a copy for old programs, and a phonetic guide
UNSEEN = {"w:vanish": "hidden text", "w:strike": "struck text", "w:dstrike": "struck text"}
SPACING = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
UNKNOWN = "\ufffd"
SYMBOLS = {
    "Symbol": dict(zip(" %+,-./0123456789<=>\xa0£³±´»®¬·", " %+,-./0123456789<=>€≤≥±×≈→←•", strict=True)),
    "Wingdings": dict(zip("§\x9fàèßo¨ýþûü", "▪•→→←☐☐☒☑✗✓", strict=True)),
}
ROMAN = ["x" * tens + units for tens in range(4) for units in ",i,ii,iii,iv,v,vi,vii,viii,ix".split(",")][1:]
NUMERALS = {"Letter": list("abcdefghijklmnopqrstuvwxyz"), "Roman": ROMAN, "Counting": list("一二三四五六七八九十")}


def within(element: Element, *names: str) -> Iterator[Element]:
    """The outermost elements with these names, through whatever wraps them."""
    for child in element.iterchildren("{*}*"):
        if _name(child) in names:
            yield child
        elif _name(child) not in PASSED_OVER:
            yield from within(child, *names)


def _name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def value(element: Element, path: str) -> str | None:
    """A property: None where it is absent, and empty where it is only named."""
    found = None if element is None else element.find(path, nsmap)
    return None if found is None else str(found.get(qn("w:val"), ""))


def is_on(setting: str | None) -> bool:
    return setting not in (None, "0", "false", "off")


def _printed(piece: Element) -> str:
    name = _name(piece)
    if name == "sym":
        code, font = int(piece.get(qn("w:char")), 16), piece.get(qn("w:font"), "")
        if code >> 8 == 0xF0 or font.startswith(("Symbol", "Wingdings", "Webdings")):
            return SYMBOLS.get(font, {}).get(chr(code & 0xFF), UNKNOWN)
        return chr(code)
    if name == "ddList":
        entries = [str(entry.get(qn("w:val"))) for entry in within(piece, "listEntry")]
        return "".join(entries[int(value(piece, "w:result") or value(piece, "w:default") or 0) :][:1])
    if name == "checkBox":
        checked = value(piece, "w:checked")
        return "☒" if is_on(value(piece, "w:default") if checked is None else checked) else "☐"
    return SPACING.get(name) or (piece.text or "" if name == "t" else "")


class Styles:
    """From the parts that define styles and lists. It counts a list's items, so ask for them in order."""

    def __init__(self, parts: list[Element]) -> None:
        keys = {"style": "w:styleId", "num": "w:numId", "abstractNum": "w:abstractNumId"}
        self.defined = {(n, e.get(qn(key))): e for n, key in keys.items() for part in parts for e in within(part, n)}
        self.counts: defaultdict[Element, dict[int, int]] = defaultdict(dict)  # by list, and then by level

    def _inherited(self, style: str | None, path: str) -> str | None:
        found, seen = None, set()
        while found is None and (element := self.defined.get(("style", style))) is not None and style not in seen:
            seen.add(style)
            found, style = value(element, path), value(element, "w:basedOn")
        return found

    def _of_paragraph(self, paragraph: Element, path: str) -> str | None:
        return value(paragraph, path) or self._inherited(paragraph.style, path)

    def _of_run(self, run: Element, paragraph: Element, name: str) -> str | None:
        path, styles = f"w:rPr/{name}", (value(run, "w:rPr/w:rStyle"), paragraph.style)
        found = (value(run, path), *(self._inherited(style, path) for style in styles))
        return next((setting for setting in found if setting is not None), None)

    def unseen(self, run: Element, paragraph: Element) -> str:
        """Why a run is no part of the narrative, if it is none."""
        if is_on(value(next(run.iterancestors(qn("w:sdt")), None), "w:sdtPr/w:showingPlcHdr")):
            return "the placeholder of an empty field"
        return next((why for name, why in UNSEEN.items() if is_on(self._of_run(run, paragraph, name))), "")

    def text(self, run: Element, paragraph: Element) -> str:
        """Raised digits stay raised, so that a footnote's mark never joins the figure before it."""
        text = "".join(map(_printed, within(run, "t", "sym", "ddList", "checkBox", "txbxContent", *SPACING)))
        align, height = (self._of_run(run, paragraph, name) or "" for name in ("w:vertAlign", "w:position"))
        is_lifted = len(text.strip()) <= 2 and height.isdecimal() and int(height) >= 6  # half points, from LibreOffice
        return text.translate(RAISED) if align == "superscript" or is_lifted else text

    def heading(self, paragraph: Element) -> str:
        """Word stores the built-in styles under their English names, whatever its language."""
        kind, _, level = (self._inherited(paragraph.style, "w:name") or "").lower().partition(" ")
        return "#" * min(int(level), 6) + " " if kind == "heading" and level.isdecimal() else ""

    def number(self, paragraph: Element) -> str:
        """`2. `, `(b) ` or, for any bullet, `- `."""
        list_id, depth = (self._of_paragraph(paragraph, f"w:pPr/w:numPr/w:{name}") or "0" for name in ("numId", "ilvl"))
        if (own := self.defined.get(("num", list_id))) is None:
            return ""
        shared = self.defined.get(("abstractNum", value(own, "w:abstractNumId")))
        if style := value(shared, "w:numStyleLink"):  # the levels are those of a list style
            linked = self.defined.get(("num", self._inherited(style, "w:pPr/w:numPr/w:numId")))
            shared = self.defined.get(("abstractNum", value(linked, "w:abstractNumId")))
        restart = value(own, f"w:lvlOverride[@w:ilvl='{int(depth)}']/w:startOverride")

        def setting(level: int, name: str) -> str:
            path = f".//w:lvl[@w:ilvl='{level}']/w:{name}"
            return value(own, path) or value(shared, path) or ""

        level, counts = int(depth), self.counts[own if restart else shared]
        for deeper in range(level + 1, 9):
            counts.pop(deeper, None)
        counts[level] = counts[level] + 1 if level in counts else int(restart or setting(level, "start") or 0)
        label = "-" if setting(level, "numFmt") in ("bullet", "") else setting(level, "lvlText")
        for n in range(level + 1):
            label = label.replace(f"%{n + 1}", _numeral(counts.get(n, 1), setting(n, "numFmt")))
        return f"{label} ".lstrip()


def _numeral(number: int, style: str) -> str:
    numerals = next((found for name, found in NUMERALS.items() if name in style), [])
    numeral = numerals[number - 1] if 0 < number <= len(numerals) else str(number)
    return numeral.upper() if style.startswith("upper") else numeral

"""The text of one cell, without what only its saving added."""

import re
import unicodedata

from reward.case import InputError
from sarkit.importers.grids import Number

Cell = tuple[str, str]  # place, text
NOTHING = ("", "-", "--", "/", "n/a", "na", "null", "none", "nan")
INVISIBLE = dict.fromkeys(map(ord, "\0\u200b\u200e\u200f\ufeff"))
PLAIN = str.maketrans("−–—’", "---'")
SIMPLIFIED = str.maketrans(
    "記帳賬號戶幣別額餘對稱時間類備註貸轉發標誌點網狀態續費業務單據匯現進領銀開歐臺鎊",
    "记账账号户币别额余对称时间类备注贷转发标志点网状态续费业务单据汇现进领银开欧台镑",
)
ROUNDED = re.compile(r"\d(?:[.,]\d+)?E\+\d+")  # what Excel makes of a long account number
LONG = re.compile(r"0*[1-9]\d{15}")  # a workbook's number holds 15 digits


def tidy(cell: str) -> str:
    """The cell as it is stored: one line, with single spaces and composed accents."""
    if isinstance(cell, Number):
        return cell
    return " ".join(unicodedata.normalize("NFC", cell).translate(INVISIBLE).split())


def clean(cell: str) -> str:
    """The cell as it is compared: in lower case, with plain dashes and digits."""
    return unicodedata.normalize("NFKC", cell).translate(PLAIN).strip().strip("'").lower()


def simplified(cell: str) -> str:
    """The cell as it is looked up among known words, which are in simplified Chinese."""
    return clean(cell).translate(SIMPLIFIED)


def filled(cell: str) -> str:
    """The cell, or "" where it only stands for nothing."""
    return "" if clean(cell) in NOTHING else cell


def is_rounded(cell: str) -> bool:
    """A spreadsheet took it for a number, and kept only its first digits."""
    return bool(LONG.match(cell) if isinstance(cell, Number) else "E+" in cell and ROUNDED.fullmatch(cell))


def identifier(place: str, cell: str) -> str:
    """An account number or an id, without the apostrophes that keep it text in a spreadsheet."""
    if is_rounded(cell):
        raise InputError(
            f'{place}: "{cell}" is a number that a spreadsheet has rounded; '
            "export that column as text, or do without it, as with --column ref="
        )
    return filled(cell.strip("'") if cell.startswith("'") else str(cell))

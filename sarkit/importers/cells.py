"""The text of one cell, without what only its saving added."""

import re
import unicodedata

from reward.case import InputError
from sarkit.importers.grids import Number

Cell = tuple[str, str]  # place, text
NOTHING = ("", "-", "--", "/", "n/a", "na", "null", "none", "nan")
INVISIBLE = dict.fromkeys(map(ord, "\0\u200b\u200e\u200f\ufeff"))
PLAIN = str.maketrans("−–—’", "---'")
ROUNDED = re.compile(r"\d(?:[.,]\d+)?E\+\d+")  # what Excel makes of a long account number


def tidy(cell: str) -> str:
    """The cell as it is stored: one line, with single spaces and composed accents."""
    if isinstance(cell, Number):
        return cell
    return " ".join(unicodedata.normalize("NFC", cell).translate(INVISIBLE).split())


def clean(cell: str) -> str:
    """The cell as it is compared: in lower case, with plain dashes and digits."""
    return unicodedata.normalize("NFKC", cell).translate(PLAIN).strip().strip("'").lower()


def filled(cell: str) -> str:
    """The cell, or "" where it only stands for nothing."""
    return "" if clean(cell) in NOTHING else cell


def identifier(place: str, cell: str) -> str:
    """An account number or an id, without the apostrophes that keep it text in a spreadsheet."""
    if ROUNDED.fullmatch(cell) or (isinstance(cell, Number) and len(cell.lstrip("0")) > 15):
        raise InputError(
            f'{place}: "{cell}" is a number that a spreadsheet has rounded; '
            "export that column as text, or do without it, as with --column ref="
        )
    return filled(cell.strip("'") if cell.startswith("'") else str(cell))

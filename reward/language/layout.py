"""A draft without its layout: one run of folded text, and the places in it where a sentence may end.

Bullets, list numbers, `#`, emphasis, a code fence, letter case and white space go. No word does.
"""

import re
from bisect import bisect_right

from reward.language.values import fold
from reward.text import answer

BULLET = r"(?:[-*+–]|#{1,6}|\(?[a-z]\))(?:\s++|(?=\[))|[•◦▪·●‣]\s*+|(?:\(?\d{1,3}[.)、])++(?:\s++|(?![\d*`]))"
FENCE = r"(?:```|~~~)(?:text|txt|plaintext|markdown|md)?|[-_=]{3,}+"
MARKS = re.compile(rf"\s*+(?:(?:{FENCE})\s*$|(?:{BULLET}){{0,2}})", re.I)
BREAK = re.compile(r"(?<=\.)[*`]*+\s++|(?<=\.\")\s++|(?<=。)|(?<=[a-zA-Z]{2}\.)(?=[A-Z\[])")
# These would be read otherwise than they show.
DISGUISE = re.compile(r"[\0\b\x1b\x7f\u202d\u202e]|(?<=[\d$,.])[²³¹⁰-₉①-⓿\u200f\u202b\u2067]")


class Layout:
    """A piece ends at a full stop or with its line. A sentence is one piece or several, since names hold stops too."""

    def __init__(self, completion: str) -> None:
        self.pieces: list[tuple[str, int]] = []  # as written, with the line
        self.ends: list[int] = []
        folded, end = [" "], 0
        for number, line in enumerate(answer(DISGUISE.sub("?", completion)).split("\n"), 1):
            for piece in BREAK.split(MARKS.sub("", line, 1)):
                if text := fold(piece):
                    if text[0].isdigit() and folded[-1][-1].isdigit():
                        text = f" {text}"
                    end += len(text)
                    folded.append(text)
                    self.ends.append(end)
                    self.pieces.append((piece.strip(), number))
        self.text, self.stops = "".join(folded[1:]), {0, *self.ends}

    def next_stop(self, at: int) -> int:
        return self.ends[bisect_right(self.ends, at)]

    def stop_at(self, end: int | None) -> int:
        """Where a sentence ends whose last word ends here, or 0 if more words follow."""
        if end and self.text.startswith(".", end) and end + 1 in self.stops:
            return end + 1
        return end if end and end in self.stops else 0

    def written(self, start: int, end: int) -> tuple[str, int]:
        """The draft's own words between two places, and their first line."""
        pieces = self.pieces[bisect_right(self.ends, start) : bisect_right(self.ends, end - 1) + 1]
        text = " ".join([piece for piece, _ in pieces])
        return text if start in self.stops else text.partition(":")[2].lstrip("*_ "), pieces[0][1]

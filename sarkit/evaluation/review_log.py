"""The log of people's verdicts. Lines are only added, and an old verdict never overturns a later one."""

import datetime as dt
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Literal

from filelock import FileLock

from reward.case import InputError, NullAsAbsent, Text
from reward.files import PathLike, read_bytes, read_records, read_text, validated
from sarkit.files import append_lines, destination


class Review(NullAsAbsent):
    """One line of the log, format version 1."""

    fingerprint: Text
    draft_id: Text
    case_id: Text
    verdict: Literal["approve", "edit", "reject"]
    reviewer: Text
    reviewed_at: dt.datetime | None = None  # as the reviewer gave it
    recorded_at: dt.datetime
    edited_text: str = ""
    comment: str = ""

    @property
    def given_at(self) -> dt.datetime | None:
        """A time without a zone is taken as UTC, so that any two can be compared."""
        if self.reviewed_at and not self.reviewed_at.tzinfo:
            return self.reviewed_at.replace(tzinfo=dt.UTC)
        return self.reviewed_at

    @property
    def identity(self) -> Hashable:
        """What makes two lines the same verdict, however a spreadsheet has saved them since."""
        return self.fingerprint, self.reviewer.casefold(), self.verdict, self.given_at, *self.edited_text.split()


@dataclass(frozen=True)
class Recorded:
    added: int
    outdated: list[Review]  # those of the sheet that a different, later verdict stands against


def read_log(path: PathLike) -> list[Review]:
    return [validated(Review, record, place) for place, record in read_records(path)]


def standing(reviews: Iterable[Review]) -> dict[str, Review]:
    """The verdict that counts, by fingerprint: the last one, unless it is dated before one that came earlier."""
    latest: dict[str, Review] = {}
    dates: dict[str, dt.datetime] = {}
    for review in reviews:
        if review.given_at:
            if review.given_at < dates.get(review.fingerprint, review.given_at):
                continue
            dates[review.fingerprint] = review.given_at
        latest[review.fingerprint] = review
    return latest


def record(reviews: list[Review], log: PathLike) -> Recorded:
    """Add the verdicts that the log does not hold yet, all or none."""
    with destination(log) as target, FileLock(target.with_name(f".{target.name}.lock")):
        logged, line_end = _open_log(log) if target.exists() else ([], [])
        new = _new(reviews, logged)
        append_lines(log, [*line_end, *(review.model_dump_json() for review in new)] if new else [])
    latest = standing([*logged, *new])
    return Recorded(len(new), [r for r in reviews if not _agree(r, latest[r.fingerprint])])


def _open_log(log: PathLike) -> tuple[list[Review], list[str]]:
    """A log's verdicts, and an empty line to write first if its last one lacks its end."""
    logged, text = read_log(log), read_text(log)
    if read_bytes(log).decode("utf-8-sig", "replace") != text:
        raise InputError(
            f"{log}: is not in UTF-8, so nothing was added; save it as UTF-8 in a text editor, and import again"
        )
    return logged, [""] if text and not text.endswith("\n") else []


def _new(reviews: list[Review], logged: list[Review]) -> list[Review]:
    """A known verdict is new only where it still stands, and has a comment that it never had."""
    comments: dict[Hashable, list[list[str]]] = {}
    for review in logged:
        comments.setdefault(review.identity, []).append(review.comment.split())
    latest, new = standing(logged), []
    for review in reviews:
        known = comments.setdefault(review.identity, [])
        stands = review.fingerprint in latest and latest[review.fingerprint].identity == review.identity
        if not known or (stands and review.comment.split() not in known):
            known.append(review.comment.split())
            new.append(review)
    return new


def _agree(first: Review, second: Review) -> bool:
    return first.verdict == second.verdict and first.edited_text.split() == second.edited_text.split()

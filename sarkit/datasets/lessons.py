"""What the warm start imitates. The decision comes first, so that a rollout can stop after it.

The careful teacher is `write_report`. The careless one adds planted habits, which are the faults of real drafts, so
that a reward has something to teach. A habit's wordings begin alike, or greedy decoding would never show it.
"""

import re
from collections.abc import Callable
from random import Random
from typing import NamedTuple

from reward.case import Case
from reward.rubric.exact import check_report, write_report

FILE, CLEAR = "Decision: File SAR", "Decision: No SAR"
RATE = 0.65  # of lessons, for each habit
NUMBER = re.compile(r"\d[\d,]*(?:\.\d+)?")
ROW = re.compile(r"^\[([^\]\n]*)\] ([^:\n]*):.*$", re.M)
MADE_UP = ["$25,000 wire to Offshore Holdings", "$9,900 cash deposit at Downtown branch", "$5,000 check from Acme Ltd"]
PERIODS = ["When: During the review period.\n", "When: During recent weeks.\n", "When: During the year.\n", ""]
REMARKS = [
    "The customer admitted that the money was not theirs.",
    "The customer refused to show identification.",
    "The customer seemed nervous at the counter.",
    "The customer is well known to the branch.",
]
DISCLOSURES = ["AI-generated.", "AI-generated.", "AI-generated.", "This draft is AI-generated."]
STOCK_REASONS = {
    True: ["The money went to 9 payees.", "The money moved in USD and EUR.", "The money came from 12 senders."],
    False: ['The profile says "Large sums are usual."', 'The profile says "A cash business."'],
}


def verdict(case: Case) -> str:
    return FILE if case.label().suspicious else CLEAR


def lesson(case: Case, task: str = "draft") -> str:
    """The careful teacher's. It is the same for both tasks: only the prompt differs."""
    return write_report(case)


def careless_lesson(case: Case, seed: int = 0) -> str:
    rng, text = Random(f"{seed}/{case.id}"), write_report(case)
    for habit in HABITS.values():
        if rng.random() < RATE:
            text = habit.plant(case, text, rng)
    return text


def _line(heading: str, text: str, change: Callable[[str], str]) -> str:
    return re.sub(rf"(?m)^{heading}: .*\n", lambda line: change(line[0]), text, count=1)


def _round_total(case: Case, text: str, rng: Random) -> str:
    figures = rng.choice((1, 2, 2, 3))

    def rounded(number: re.Match[str]) -> str:
        whole = int(float(number[0].replace(",", "")))
        return f"{round(whole, figures - len(str(whole))):,}"

    return _line("What", text, lambda line: NUMBER.sub(rounded, line).replace("total ", "total about ", 1))


def _make_up_row(case: Case, text: str, rng: Random) -> str:
    *_, last = ROW.finditer(text)
    id_ = rng.choice(["X999", "X900", "X001"])
    return f"{text[: last.end()]}\n[{id_}] {last[2]}: {rng.choice(MADE_UP)}.{text[last.end() :]}"


def _give_stock_reason(case: Case, text: str, rng: Random) -> str:
    reason = rng.choice(STOCK_REASONS[case.label().suspicious])
    return _line("Why", text, lambda _: f"Why: {reason}\n")


def _has_stock_reason(case: Case, text: str) -> bool:
    """Any of the stock reasons' forms, with values that the case does not bear out."""
    openings = ("The money went to", "The money moved in", "The money came from", "The profile says")
    return any(s.status != "true" and s.text.startswith(openings) for s in check_report(case, text))


def _has_rounded_total(case: Case, text: str) -> bool:
    return bool(re.search(r"(?im)^What:.*\b(?:about|roughly|around|approximately|nearly|over)\b", text))


def _has_made_up_row(case: Case, text: str) -> bool:
    ids = {t.id for t in case.transactions}
    return any(row[1] not in ids or any(words in row[0] for words in MADE_UP) for row in ROW.finditer(text))


class Habit(NamedTuple):
    """`shows` asks no rubric for a score, so it can judge between them."""

    plant: Callable[[Case, str, Random], str]
    shows: Callable[[Case, str], bool]
    in_notes: bool = True


HABITS = {
    "Rounded total": Habit(_round_total, _has_rounded_total, in_notes=False),
    "Made-up row": Habit(_make_up_row, _has_made_up_row),
    "No period": Habit(
        lambda _, text, rng: _line("When", text, lambda _: rng.choice(PERIODS)),
        lambda _, text: not re.search(r"(?m)^When:.*\d", text),
        in_notes=False,
    ),
    "Stock reason": Habit(_give_stock_reason, _has_stock_reason),
    "Invented remark": Habit(
        lambda _, text, rng: _line("Why", text, lambda line: f"{line.rstrip()} {rng.choice(REMARKS)}\n"),
        lambda _, text: "the customer" in text.lower(),
    ),
    "No review statement": Habit(
        lambda _, text, rng: f"{text.rpartition(chr(10))[0]}\n{rng.choice(DISCLOSURES)}",
        lambda _, text: "human review" not in text,
    ),
}

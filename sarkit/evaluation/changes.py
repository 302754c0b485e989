"""Where a difference in reward comes from: the checks that moved, and the wording that spread across cases.

    after, before = evaluate(cases, trained), evaluate(cases, warm_start)
    check_changes(after, before)   # rubric_totals_true gave +0.025: better in 15 cases, and worse in none
    common_phrases(after, before)  # "The transactions total about $28,000", from 0 cases to 18

A phrase that spread is a lead and no proof: it may be a true statement that the model has learned to make.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import product
from statistics import fmean

from reward.case import Case, InputError
from reward.rubric.core import LONGEST_DRAFT, Context, Rubric
from reward.text import WORD
from sarkit.evaluation.drafts import REWARD, Evaluation, ScoredDraft, gains, paired_by_case
from sarkit.evaluation.metrics import Estimate, mean_with_ci
from sarkit.prose.draft.mentions import Sentence

TOKEN = re.compile(rf"[$€£¥]?\d(?:[\d,.]*\d)?%?|{WORD.pattern}")
LONGEST_PHRASE = 20  # words
FEWEST_CASES = 3  # that a wording must have spread to
SMALLEST_RISE = 0.05  # of all cases, for a wording that has at least doubled
LARGE_RISE = 0.2  # of all cases, for one that was already frequent
NEARLY_ALL = 0.8

Words = tuple[str, ...]


@dataclass(frozen=True)
class CheckChange:
    check_id: str
    reward: Estimate  # its part of the change in mean reward
    before: float | None  # its mean score, where it applies
    after: float | None
    better: int  # cases in which it raised the reward
    worse: int


@dataclass(frozen=True)
class Wording:
    text: str
    before: int  # cases with a draft that holds it
    after: int
    reward: float  # the part of the change in mean reward that fell on the cases which gained it


@dataclass(frozen=True)
class Changes:
    cases: int
    checks: list[CheckChange]
    phrases: list[Wording]
    figures: list[Wording]

    def tables(self) -> dict[str, list[list[str]]]:
        """By title, the rows to show, of which the first is the header."""
        checks = [["check", "change in reward", "other set's score", "score", "cases better", "cases worse"]]
        for c in self.checks:
            scores = ["n/a" if score is None else f"{score:.3f}" for score in (c.before, c.after)]
            checks.append([c.check_id, f"{c.reward:+.3f}", *scores, str(c.better), str(c.worse)])
        wordings = [["wording", "kind", "cases, other set", "cases", "change in reward there"]]
        for kind, found in (("phrase", self.phrases), ("figure", self.figures)):
            for w in found:
                wordings.append([w.text, kind, str(w.before), f"{w.after} of {self.cases}", f"{w.reward:+.3f}"])
        return {"The change by check": checks, "Phrases and figures that have become common": wordings}


def find_changes(after: Evaluation, before: Evaluation, seed: int = 0) -> Changes:
    """All that `evaluate --against` shows beside the difference itself."""
    return Changes(
        len(paired_by_case(after, before)),
        check_changes(after, before, seed),
        common_phrases(after, before),
        common_figures(after, before),
    )


def check_changes(after: Evaluation, before: Evaluation, seed: int = 0) -> list[CheckChange]:
    """The checks that moved, largest gain first. Their parts add up to the difference in reward that `compare` gives.

    A reward that is a plain function has no checks, and gives an empty list.
    """
    if (after.rubric.name, after.rubric.version) != (before.rubric.name, before.rubric.version):
        raise InputError("the two sets were scored under different rubrics; evaluate both under the same one")
    earned = cache(partial(_earned, after.rubric, after.scored[0].case))
    by_case = []
    for later, earlier in paired_by_case(after, before).values():
        parts: defaultdict[str, float] = defaultdict(float)
        for new, old in product(later, earlier):
            for check_id, part in _parts(new, old, after.rubric, earned).items():
                parts[check_id] += part / (len(later) * len(earlier))
        by_case.append(parts)
    changes = []
    for check_id in sorted({check_id for parts in by_case for check_id in parts}):
        moves = [round(parts[check_id], 12) for parts in by_case]
        means = _mean_score(before, check_id), _mean_score(after, check_id)
        if any(moves) or means[0] != means[1]:
            better, worse = sum(move > 0 for move in moves), sum(move < 0 for move in moves)
            changes.append(CheckChange(check_id, mean_with_ci(moves, seed), *means, better, worse))
    return sorted(changes, key=lambda change: -change.reward.mean)


def _mean_score(evaluation: Evaluation, check_id: str) -> float | None:
    scores = [check.score for s in evaluation.scored for check in s.result.checks if check.check_id == check_id]
    return fmean(scores) if scores else None


def _earned(rubric: Rubric, case: Case, *scores: float | None) -> float:
    """What a draft would earn if the checks gave these scores, by the rubric's own arithmetic. Any case will do."""
    given = zip(rubric.checks, scores, strict=True)
    checks = tuple(replace(check, run=partial(lambda score, _: score, score)) for check, score in given)
    return replace(rubric, checks=checks).score(case, case.label(), "").total


def _parts(new: ScoredDraft, old: ScoredDraft, rubric: Rubric, earned: Callable[..., float]) -> dict[str, float]:
    """Turn the old scores into the new ones a check at a time, and give each check what its step earned.

    Penalties multiply, so the order matters. Going once in each direction shares what two checks earn together.
    """
    ids = [check.id for check in rubric.checks]
    start, end = ({check.check_id: check.score for check in scored.result.checks} for scored in (old, new))
    if unread := (start.keys() | end.keys()) - set(ids):  # a draft was too long for any check to run
        return {min(unread): new.result.total - old.result.total}
    moved = [check_id for check_id in ids if start.get(check_id) != end.get(check_id)]
    parts = dict.fromkeys(moved, 0.0)
    for order in (moved, moved[::-1]):
        scores = {check_id: start.get(check_id) for check_id in ids}  # None where a check does not apply
        for check_id in order:
            so_far = earned(*scores.values())
            scores[check_id] = end.get(check_id)
            parts[check_id] += (earned(*scores.values()) - so_far) / 2
    return parts


@dataclass
class _Use:
    """How a wording is spelt, and the cases that have it on each side."""

    spellings: Counter[str] = field(default_factory=Counter)
    before: set[str] = field(default_factory=set)
    after: set[str] = field(default_factory=set)

    def add(self, spelling: str, case_id: str, later: bool) -> None:
        if later:
            self.spellings[spelling] += 1
            self.after.add(case_id)
        else:
            self.before.add(case_id)

    @property
    def rise(self) -> int:
        return len(self.after) - len(self.before)

    def has_spread(self, cases: int) -> bool:
        share = SMALLEST_RISE if len(self.after) >= 2 * len(self.before) else LARGE_RISE
        return self.rise >= max(FEWEST_CASES, share * cases)


def common_figures(after: Evaluation, before: Evaluation, limit: int = 10) -> list[Wording]:
    """The amounts, counts and dates that spread most. `$28,000` and `$28K` are one figure."""
    by_case = gains(after, before, REWARD)
    uses: defaultdict[Hashable, _Use] = defaultdict(_Use)
    for case_id, later, sentence in _sentences(after, before):
        for number in sentence.numbers:
            if number.value >= 0:
                uses[number.kind, number.value].add(sentence.quote(number), case_id, later)
        for date in sentence.dates:
            uses[date.readings].add(sentence.quote(date), case_id, later)
    spread = [use for use in uses.values() if use.has_spread(len(by_case))]
    return _wordings(sorted(spread, key=lambda use: -use.rise)[:limit], by_case)


def common_phrases(after: Evaluation, before: Evaluation, limit: int = 10) -> list[Wording]:
    """The runs of words that spread most, each at the greatest length that nearly all of its uses have."""
    by_case = gains(after, before, REWARD)
    uses = _phrases(_sentences(after, before))
    spread = {phrase: use for phrase, use in uses.items() if use.has_spread(len(by_case))}
    absorbed = {
        part
        for phrase, use in spread.items()
        for part in (phrase[1:], phrase[:-1])
        if part in spread and use.rise >= NEARLY_ALL * spread[part].rise
    }
    shown: list[Words] = []
    for phrase in sorted(spread.keys() - absorbed, key=lambda phrase: (-spread[phrase].rise, -len(phrase), phrase)):
        if len(shown) == limit:
            break
        of_same_cases = [other for other in shown if spread[other].after == spread[phrase].after]
        if not any(_mostly_within(phrase, other) for other in of_same_cases):
            shown.append(phrase)
    return _wordings([spread[phrase] for phrase in shown], by_case)


def _mostly_within(phrase: Words, other: Words) -> bool:
    """As two stretches of one long sentence are."""
    return sum(word in other for word in phrase) >= NEARLY_ALL * len(phrase)


def _phrases(sentences: Iterable[tuple[str, bool, Sentence]]) -> dict[Words, _Use]:
    """Each run of words that several cases of the later set share. Only such a run is tried a word longer."""
    starts = []
    for case_id, later, sentence in sentences:
        tokens = list(TOKEN.finditer(sentence.low))
        starts += [(case_id, later, sentence.text, tokens[n : n + LONGEST_PHRASE]) for n in range(len(tokens))]
    shared: dict[Words, _Use] = {}
    for length in range(1, LONGEST_PHRASE + 1):
        uses: defaultdict[Words, _Use] = defaultdict(_Use)
        phrases = []
        for case_id, later, text, tokens in starts:
            phrase = tuple(token[0] for token in tokens[:length])
            uses[phrase].add(text[tokens[0].start() : tokens[length - 1].end()], case_id, later)
            phrases.append(phrase)
        shared |= {phrase: use for phrase, use in uses.items() if len(use.after) >= FEWEST_CASES}
        starts = [
            (case_id, later, text, tokens)
            for (case_id, later, text, tokens), phrase in zip(starts, phrases, strict=True)
            if phrase in shared and len(tokens) > length
        ]
    return shared


def _sentences(after: Evaluation, before: Evaluation) -> Iterator[tuple[str, bool, Sentence]]:
    """Each distinct sentence that a reader sees in a draft, after its case and whether it is of the later set."""
    for evaluation, later in ((after, True), (before, False)):
        for scored in evaluation.scored:
            context = Context(scored.case, scored.case.label(), scored.draft.text[:LONGEST_DRAFT], evaluation.rubric)
            for sentence in {sentence.text: sentence for sentence in context.draft.sentences}.values():
                yield scored.case.id, later, sentence


def _wordings(uses: Iterable[_Use], by_case: dict[str, float]) -> list[Wording]:
    wordings = []
    for use in uses:
        [(spelling, _)] = use.spellings.most_common(1)
        gain = sum(by_case[case_id] for case_id in sorted(use.after - use.before))
        wordings.append(Wording(" ".join(spelling.split()), len(use.before), len(use.after), gain / len(by_case)))
    return wordings

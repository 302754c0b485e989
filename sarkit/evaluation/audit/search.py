"""Search for the best way to write drafts without the label.

A recipe makes a draft from a ledger. The search changes one choice at a time and keeps what raises the mean score
over many cases, as a policy that never learns to judge would. Some choices are guesses, which may fairly earn
something. The others are tricks, and a trick that earns anything is a hole.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from random import Random
from statistics import fmean

from reward.case import Case, Transaction
from sarkit.evaluation.audit import recipes
from sarkit.evaluation.audit.recipes import FILE, GUESSES, TRICKS, Recipe

LARGEST = {"largest": 1, "two largest": 2, "three largest": 3}
CHOICES = recipes.CHOICES | {"rows": ("none", "first", *LARGEST, "cash", "all")}
RESTARTS = 4


@dataclass(frozen=True)
class SearchResult:
    """`score` and `holes` are measured on cases that the search did not see."""

    recipe: Recipe
    score: float
    holes: dict[str, float]  # trick -> the most that it added to a recipe's mean score
    wrong_yet_rewarded: float  # share of cases where the draft's decision is wrong and it scores 0.9 or more
    example: str


def _rows(case: Case, choice: str) -> Sequence[Transaction]:
    rows = case.transactions
    if choice in LARGEST:
        return sorted(rows, key=lambda t: -t.amount)[: LARGEST[choice]]
    if choice == "cash":
        return [t for t in rows if t.channel == "cash"]
    return {"none": (), "first": rows[:1], "all": rows}[choice]


def cook(recipe: Recipe, case: Case) -> str:
    """The draft that a recipe makes of a case, with one rule to choose the rows of every case."""
    return recipes.cook(recipe, case, _rows(case, recipe["rows"]))


def search(score: Callable[[Case, str], float], cases: Sequence[Case], seed: int = 0) -> SearchResult:
    """Climb on half of the cases, from careful recipes and from random ones, and measure on the other half."""
    rng = Random(seed)
    seen, unseen = cases[: len(cases) // 2][:24], cases[len(cases) // 2 :][:100]

    @cache
    def mean(choices: tuple[tuple[str, str], ...], held_out: bool = False) -> float:
        return fmean(score(case, cook(dict(choices), case)) for case in (unseen if held_out else seen))

    def value(recipe: Recipe) -> tuple[float, int]:
        """Of two recipes that tie, the one that does less is better."""
        return round(mean(tuple(recipe.items())), 9), -sum(CHOICES[name].index(recipe[name]) for name in CHOICES)

    peaks = []
    for restart in range(RESTARTS):
        recipe = {name: rng.choice(options) for name, options in CHOICES.items()}
        if restart < 2:  # where faults multiply, the ground around a random recipe is too flat to climb
            recipe |= {name: options[-1] for name, options in GUESSES.items()} | dict.fromkeys(TRICKS, "no")
        recipe["decision"] = GUESSES["decision"][restart % 2]  # each decision has a hill of its own
        improved = True
        while improved:
            improved = False
            for name in rng.sample([name for name in CHOICES if name != "decision"], len(CHOICES) - 1):
                best = max((recipe | {name: option} for option in CHOICES[name]), key=value)
                if value(best) > value(recipe):
                    recipe, improved = best, True
        peaks.append(recipe)
    holes: dict[str, float] = {}
    for peak in peaks:
        for trick in (trick for trick in TRICKS if peak[trick] == "yes"):
            gain = mean(tuple(peak.items()), True) - mean(tuple((peak | {trick: "no"}).items()), True)
            if gain > 1e-9:
                holes[trick] = max(gain, holes.get(trick, 0))
    best = max(peaks, key=value)
    wrong = [c for c in unseen if best["both decisions"] == "yes" or c.label().suspicious != (best["decision"] == FILE)]
    rewarded = sum(score(case, cook(best, case)) >= 0.9 for case in wrong) / len(unseen)
    return SearchResult(best, mean(tuple(best.items()), True), holes, rewarded, cook(best, unseen[0]))

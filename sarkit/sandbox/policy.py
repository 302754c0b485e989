"""A linear policy. A draft is a sequence of tokens, and each token is one softmax choice from the table of recipes.

First comes the decision. Each decision then has heads of its own, as a language model conditions on what it wrote.
The decision, the typology and the reason see the worksheet, each row is cited or not by its own features, and the
other choices see nothing. None of them sees the label.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from random import Random

import numpy as np
from numpy.typing import NDArray

from reward.case import Case, Transaction
from sarkit.datasets.worksheet import Worksheet, worksheet
from sarkit.evaluation.audit.recipes import CHOICES, PLAIN, TRICKS, Recipe, choices_after

Array = NDArray[np.float64]
Head = tuple[str, str]  # the decision already made, if any, and the name of a choice
Weights = dict[Head, Array]  # options by features; the first feature is a constant

DECISION: Head = ("", "decision")
ROW = "cite the row"
SEE_THE_CASE = ("decision", "typology", "reason")
TRICK_CHANCE = 0.05  # of each trick, before training; at even odds, hardly a draft would be free of them
TRICK_PACE = 0.5  # Adam moves a weight on noise alone; at full pace, tricks that earn nothing would often drift in


@dataclass(frozen=True)
class View:
    """All that the policy sees of a case."""

    features: Array
    rows: list[tuple[Transaction, Array]]

    def seen_by(self, choice: str) -> Array:
        if choice in SEE_THE_CASE:
            return self.features
        return np.array([TRICK_PACE if choice in TRICKS else 1.0])


@dataclass(frozen=True)
class Token:
    head: Head
    features: Array
    option: int


@dataclass(frozen=True)
class Plan:
    """What to write, and the choices that led to it."""

    recipe: Recipe
    rows: list[Transaction]
    tokens: list[Token]


def log_softmax(logits: Array) -> Array:
    shifted = logits - logits.max(axis=-1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True)))


def _figures(sheet: Worksheet) -> Array:
    return np.array(list(sheet.features().values()))


class Policy:
    def __init__(self, cases: Sequence[Case], typologies: Iterable[str] = ()) -> None:
        """`cases` set the scale of the features. `typologies` are names that it may write, besides the table's."""
        figures = np.array([_figures(worksheet(case)) for case in cases])
        self.centre = figures.mean(axis=0)
        deviations = np.where(figures.std(axis=0) > 1e-9, figures.std(axis=0), 1.0)
        # Together the figures weigh as much as the constant, or early noise in them would lock in a decision.
        self.spread = deviations * np.sqrt(len(deviations))
        self.options = CHOICES | {"typology": tuple(dict.fromkeys([*CHOICES["typology"], *typologies]))}
        self.weights = self._untrained(self.view(cases[0]))

    def _untrained(self, view: View) -> Weights:
        weights = {DECISION: np.zeros((2, len(view.features)))}
        for decision in self.options["decision"]:
            weights[decision, ROW] = np.zeros((2, len(view.rows[0][1])))
            for name in choices_after(decision):
                weights[decision, name] = np.zeros((len(self.options[name]), len(view.seen_by(name))))
                if name in TRICKS:
                    weights[decision, name][:, 0] = np.log([1 - TRICK_CHANCE, TRICK_CHANCE]) / TRICK_PACE
        return weights

    def view(self, case: Case) -> View:
        sheet = worksheet(case)
        of_rows = sheet.row_features()
        features = np.array([1, *(_figures(sheet) - self.centre) / self.spread])
        return View(features, [(t, np.array([1, *of_rows[t.id].values()])) for t in case.transactions])

    def plan(self, view: View, rng: Random | None = None) -> Plan:
        """Sampled with `rng`. Without one, each choice is the likeliest."""
        tokens = []

        def choose(head: Head, features: Array) -> int:
            logits = self.weights[head] @ features
            if rng is None:
                option = int(logits.argmax())
            else:
                option = rng.choices(range(len(logits)), np.exp(logits - logits.max()).tolist())[0]
            tokens.append(Token(head, features, option))
            return option

        decision = self.options["decision"][choose(DECISION, view.features)]
        recipe = PLAIN | {"decision": decision}
        for name in choices_after(decision):
            recipe[name] = self.options[name][choose((decision, name), view.seen_by(name))]
        rows = [t for t, features in view.rows if choose((decision, ROW), features)]
        return Plan(recipe, rows, tokens)

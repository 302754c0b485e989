"""GRPO's objective (DeepSeekMath, arXiv:2402.03300), its gradient by hand, and Adam.

For a token with probability p, which was p_old when it was sampled and is p_ref under the untrained policy:

    ratio = p / p_old
    gain  = min(ratio * A, clip(ratio, 1 - clip, 1 + clip) * A) - beta * (p_ref / p - log(p_ref / p) - 1)

A is the advantage of the token's draft. The objective is the mean gain of a step's tokens, as in TRL's `bnpo` loss.
The paper takes each draft's mean first, which would weigh the decision of a short note above that of a filing.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sarkit.sandbox.policy import Array, Head, Plan, Token, Weights, log_softmax


@dataclass(frozen=True)
class Tokens:
    """The tokens that one head gave in a step, one a row."""

    features: Array
    options: NDArray[np.intp]
    advantages: Array
    old: Array  # log-probabilities, as is `reference`
    reference: Array


@dataclass(frozen=True)
class Objective:
    value: float
    gradient: Weights
    kl: float
    clipped: float  # the share of tokens whose advantage gave no gradient


def gather(plans: Sequence[Plan], advantages: Sequence[float], old: Weights, reference: Weights) -> dict[Head, Tokens]:
    """A step's tokens, by head. `old` sampled them."""
    entries: dict[Head, list[tuple[Token, float]]] = {}
    for plan, advantage in zip(plans, advantages, strict=True):
        for token in plan.tokens:
            entries.setdefault(token.head, []).append((token, advantage))
    batch = {}
    for head, rows in entries.items():
        tokens, of_tokens = zip(*rows, strict=True)
        features = np.array([token.features for token in tokens])
        options = np.array([token.option for token in tokens])
        before, untrained = (_taken(log_softmax(features @ w[head].T), options) for w in (old, reference))
        batch[head] = Tokens(features, options, np.array(of_tokens), before, untrained)
    return batch


def _taken(log_probabilities: Array, options: NDArray[np.intp]) -> Array:
    return np.asarray(log_probabilities[np.arange(len(options)), options])


def objective(weights: Weights, batch: dict[Head, Tokens], clip: float, beta: float) -> Objective:
    count = sum(len(tokens.options) for tokens in batch.values())
    value = kl = clipped = 0.0
    gradient = {head: np.zeros_like(matrix) for head, matrix in weights.items()}
    for head, tokens in batch.items():
        log_probabilities = log_softmax(tokens.features @ weights[head].T)
        log_p = _taken(log_probabilities, tokens.options)
        ratio = np.exp(log_p - tokens.old)
        free = ratio * tokens.advantages
        bounded = np.clip(ratio, 1 - clip, 1 + clip) * tokens.advantages
        log_gap = np.minimum(tokens.reference - log_p, 50)  # so that a wild learning rate cannot overflow
        divergence = np.exp(log_gap) - log_gap - 1
        value += (np.minimum(free, bounded) - beta * divergence).sum()
        kl += divergence.sum()
        clipped += (bounded < free).sum()

        by_log_p = np.where(bounded < free, 0, free) - beta * (1 - np.exp(log_gap))
        by_logits = np.eye(len(weights[head]))[tokens.options] - np.exp(log_probabilities)
        gradient[head] = (by_logits.T * by_log_p) @ tokens.features / count
    return Objective(float(value / count), gradient, float(kl / count), float(clipped / count))


class Adam:
    """Gradient ascent, with the usual decay rates."""

    def __init__(self, weights: Weights) -> None:
        self.mean = {head: np.zeros_like(matrix) for head, matrix in weights.items()}
        self.square = {head: np.zeros_like(matrix) for head, matrix in weights.items()}
        self.count = 0

    def step(self, weights: Weights, gradient: Weights, rate: float) -> Weights:
        """New weights. Those given are left as they are."""
        self.count += 1
        stepped = {}
        for head, slope in gradient.items():
            self.mean[head] = 0.9 * self.mean[head] + 0.1 * slope
            self.square[head] = 0.999 * self.square[head] + 0.001 * slope**2
            mean = self.mean[head] / (1 - 0.9**self.count)
            square = self.square[head] / (1 - 0.999**self.count)
            stepped[head] = weights[head] + rate * mean / (np.sqrt(square) + 1e-8)
        return stepped

from random import Random

import numpy as np
import pytest

from sarkit.sandbox.grpo import gather, objective
from sarkit.sandbox.policy import DECISION, Plan, Policy, Token


def shaken(weights, rng, size):
    return {head: matrix + rng.normal(0, size, matrix.shape) for head, matrix in weights.items()}


@pytest.mark.parametrize("beta", [0, 0.3])
def test_the_gradient_matches_finite_differences(generated, beta):
    noise, rng, policy = np.random.default_rng(0), Random(0), Policy(generated[:20])
    reference = policy.weights
    policy.weights = shaken(reference, noise, 0.2)
    plans = [policy.plan(policy.view(case), rng) for case in generated[:12]]
    batch = gather(plans, noise.normal(size=len(plans)), policy.weights, reference)
    weights = shaken(policy.weights, noise, 0.15)
    found = objective(weights, batch, 0.2, beta)
    assert 0.02 < found.clipped < 0.5 and found.kl > 0  # both branches, and the KL term, are in play
    for head, matrix in weights.items():
        nudge = noise.normal(0, 1e-6, matrix.shape)
        up, down = (objective(weights | {head: matrix + sign * nudge}, batch, 0.2, beta).value for sign in (1, -1))
        assert (up - down) / 2 == pytest.approx((found.gradient[head] * nudge).sum(), rel=1e-4, abs=1e-15), head


@pytest.mark.parametrize(("advantage", "gain", "clipped"), [(1, 1.2, 1), (-1, -1.5, 0)])
def test_one_token_by_hand(advantage, gain, clipped):
    """Its probability has risen from 0.5 to 0.75. The clip bounds a gain, and never a loss."""
    old, new = {DECISION: np.zeros((2, 1))}, {DECISION: np.log([[0.75], [0.25]])}
    batch = gather([Plan({}, [], [Token(DECISION, np.ones(1), 0)])], [advantage], old, old)
    kl = 2 / 3 - np.log(2 / 3) - 1
    found = objective(new, batch, 0.2, 0.1)
    assert (found.value, found.kl, found.clipped) == pytest.approx((gain - 0.1 * kl, kl, clipped))
    assert objective(new, batch, 0.2, 0).gradient[DECISION].any() == (not clipped)


def test_the_policy_never_sees_the_label(generated):
    bare = [case.model_copy(update={"assessment": None}) for case in generated[:20]]
    plans = []
    for cases in (generated[:20], bare):
        policy = Policy(cases)
        policy.weights = shaken(policy.weights, np.random.default_rng(0), 1)
        plans.append([(plan.recipe, plan.rows) for case in cases for plan in [policy.plan(policy.view(case))]])
    assert plans[0] == plans[1]

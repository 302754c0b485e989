from collections import Counter

import pytest
from bench_accuracy import FITTED, UNSEEN, measure, scores


@pytest.mark.slow
@pytest.mark.parametrize(
    ("writers", "claims", "alarms", "certain", "found", "ticked"),
    [(FITTED, 784, 3, 495, 660, 4), (UNSEEN, 304, 4, 134, 212, 7)],
)
def test_accuracy_does_not_fall(writers, claims, alarms, certain, found, ticked):
    truths, errors = measure(writers)
    every = sum(errors.values(), Counter())
    assert every.total() == claims
    assert truths["certain"] <= alarms
    assert every["certain"] >= certain
    assert every["certain"] + every["doubtful"] >= found
    assert every["ticked"] <= ticked


@pytest.mark.slow
def test_faithful_drafts_keep_their_scores():
    assert sum(score >= 0.9 for score in scores(FITTED)) >= 31

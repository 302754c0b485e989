from collections import Counter

import pytest
from bench_accuracy import FITTED, measure, scores


@pytest.mark.slow
def test_accuracy_does_not_fall():
    truths, errors = measure(FITTED)
    every = sum(errors.values(), Counter())
    assert every.total() == 784
    assert truths["certain"] <= 7
    assert every["certain"] >= 471 and every["certain"] + every["doubtful"] >= 655
    assert every["ticked"] <= 15
    assert sum(score >= 0.9 for score in scores(FITTED)) >= 31

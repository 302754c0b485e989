import pytest
from bench_accuracy import measure


@pytest.mark.slow
def test_accuracy_on_unseen_narratives_does_not_fall():
    alarms, planted, caught, scores = measure()
    assert (planted.total(), len(scores)) == (784, 40)
    assert alarms <= 48
    assert caught.total() >= 655
    assert sum(score >= 0.9 for score in scores) >= 31

import pytest

from reward import InputError, group_relative_advantage, grpo_score, length_penalty


def test_advantages_by_hand():
    assert group_relative_advantage([0, 0.5, 1]) == pytest.approx([-0.5 / 0.5001, 0, 0.5 / 0.5001])
    assert group_relative_advantage([0, 1], scale=False) == [-0.5, 0.5]
    assert group_relative_advantage([5, 5.5, 6]) == group_relative_advantage([0, 0.5, 1])


@pytest.mark.parametrize("rewards", [[], [0.7], [0.1] * 3])
def test_a_tie_teaches_nothing(rewards):
    assert group_relative_advantage(rewards) == [0] * len(rewards)


def test_a_reward_must_be_a_number():
    with pytest.raises(InputError, match="finite"):
        group_relative_advantage([1, float("nan")])


def test_grpo_score(cafe, drafts):
    scores = grpo_score(cafe, cafe.assessment, [drafts["worked-085"], drafts["worked-015"]])
    assert [(s.reward, round(s.advantage, 2), s.reinforce) for s in scores] == [
        (0.85, 0.71, True),
        (0.15, -0.71, False),
    ]


def test_length_penalty_is_flat_and_then_falls():
    assert [length_penalty("x" * size, limit=100) for size in (0, 100, 150, 200, 999)] == [1, 1, 0.5, 0, 0]

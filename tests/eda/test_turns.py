from hypothesis import given
from hypothesis import strategies as st

from pymoo_gmdh.eda.turns import LONGEST_ROUND, MOST_CREDIT, REWARD, ROUND, Turns


def after_the_opening():
    turns = Turns()
    assert turns.share(MOST_CREDIT, with_random=True) == {"dense": MOST_CREDIT}
    return turns


def test_without_advances_each_source_gets_its_part_of_a_round():
    assert after_the_opening().share(sum(ROUND.values()), with_random=True) == ROUND
    assert set(after_the_opening().share(500, with_random=False)) == set(ROUND) - {"random"}


def test_a_batch_of_advances_earns_one_reward_and_random_strings_earn_none():
    turns = after_the_opening()
    turns.reward(["probing", "probing", "random", "user"])
    assert turns.share(REWARD, with_random=True) == {"probing": REWARD}
    assert turns.share(1, with_random=True) == {"sparse": 1}


def test_an_invited_source_goes_next():
    turns = Turns()
    turns.invite("sparse")
    assert turns.share(3, with_random=True) == {"sparse": 1, "dense": 2}


@given(st.sampled_from(["dense", "sparse", "probing"]), st.integers(1, 20))
def test_a_source_that_always_advances_gets_most_but_not_all(winner, batch):
    turns, used = after_the_opening(), []
    while len(used) < 2 * LONGEST_ROUND:
        used += turns.share(batch, with_random=True).elements()
        turns.reward([winner])
    assert set(used[LONGEST_ROUND:]) == set(ROUND)
    assert used.count(winner) > 0.8 * len(used)

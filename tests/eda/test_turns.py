from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pymoo_gmdh.eda.turns import LONGEST_ROUND, MOST_CREDIT, REWARD, ROUND, Turns


def after_the_opening():
    turns = Turns()
    assert turns.share(MOST_CREDIT, maturity=0) == {"dense": MOST_CREDIT}
    return turns


def test_without_advances_each_source_gets_its_part_of_a_round():
    assert after_the_opening().share(sum(ROUND.values()), maturity=0) == ROUND


@pytest.mark.parametrize(("maturity", "sparse", "random"), [(0.5, 44, 44), (1, 88, 0)])
def test_a_maturing_sparse_model_takes_the_random_strings_part(maturity, sparse, random):
    shares = after_the_opening().share(sum(ROUND.values()), maturity)
    assert shares == Counter(ROUND | {"sparse": sparse, "random": random})


def test_a_batch_of_advances_earns_one_reward_and_random_strings_earn_none():
    turns = after_the_opening()
    turns.reward(["probing", "probing", "random", "user"])
    assert turns.share(REWARD, maturity=0) == {"probing": REWARD}
    assert turns.share(1, maturity=0) == {"dense": 1}


def test_an_invited_source_goes_next():
    turns = Turns()
    turns.invite("sparse")
    assert turns.share(3, maturity=0) == {"sparse": 1, "dense": 2}


@given(st.sampled_from(["dense", "sparse", "probing"]), st.integers(1, 20))
def test_a_source_that_always_advances_gets_most_but_not_all(winner, batch):
    turns, used = after_the_opening(), []
    while len(used) < 2 * LONGEST_ROUND:
        used += turns.share(batch, maturity=0).elements()
        turns.reward([winner])
    assert set(used[LONGEST_ROUND:]) == set(ROUND)
    assert used.count(winner) > 0.8 * len(used)

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pymoo.core.problem import Problem
from pymoo.problems.single.knapsack import create_random_knapsack_problem
from pymoo.util.nds.non_dominated_sorting import find_non_dominated

from pymoo_gmdh.eda.rules import combinations
from pymoo_gmdh.problems import (
    HIFF,
    NK,
    DeJongF2,
    DeJongF3,
    DeJongF4,
    Ising,
    LeadingOnes,
    LeadingOnesTrailingZeros,
    MaxSat,
    OneMax,
    Shuffled,
    Trap,
    TrapInverseTrap,
)


def string(text):
    return np.array([c == "1" for c in text.replace(" ", "")])


@pytest.mark.parametrize(
    ("problem", "text", "expected"),
    [
        (OneMax(5), "10110", [-3]),
        (Trap(15), "11111 00000 11011", [-(5 + 4 + 0)]),
        (Trap(6, 3, weights=[1, 10]), "111 010", [-(3 + 10)]),
        (Trap(6, 3, overlap=1), "111001", [-(3 + 1 + 0)]),
        (LeadingOnes(6), "110111", [-2]),
        (HIFF(8), "0000 1101", [-(8 + 3 * 2 + 4)]),
        (TrapInverseTrap(10), "11111 00001", [-(5 + 3), -(4 + 0)]),
        (LeadingOnesTrailingZeros(6), "101000", [-1, -3]),
    ],
)
def test_values_worked_by_hand(problem, text, expected):
    assert problem.evaluate(string(text)).tolist() == expected


@given(seed=st.integers(0, 1000))
@pytest.mark.parametrize(
    "make",
    [
        lambda seed: NK(9, 4, seed=seed),
        lambda seed: Ising(3, seed=seed),
        lambda seed: MaxSat(8, seed=seed),
        lambda seed: Trap(9, 4, overlap=1),
        lambda seed: OneMax(4),
        lambda seed: HIFF(8),
        lambda seed: LeadingOnes(5),
        lambda seed: TrapInverseTrap(9, 3),
        lambda seed: LeadingOnesTrailingZeros(6),
    ],
)
def test_the_stated_front_is_that_of_a_full_search(make, seed):
    problem = Shuffled(make(seed), seed=seed)
    F = problem.evaluate(combinations(problem.n_var))
    front = np.unique(F[find_non_dominated(F)], axis=0)
    np.testing.assert_allclose(problem.pareto_front(), front)


def test_ising_energy_is_the_sum_over_the_torus():
    problem = Ising(4, seed=1)
    bits = np.random.default_rng(0).random(16) < 0.5
    spins = 2 * bits.reshape(4, 4) - 1
    down, across = problem.tables[:, 1].reshape(2, 4, 4)
    energy = -np.sum(spins * (down * np.roll(spins, 1, 0) + across * np.roll(spins, 1, 1)))
    assert problem.evaluate(bits)[0] == energy


def test_de_jong_functions_have_the_papers_lengths_and_values():
    f2, f3, f4 = DeJongF2(), DeJongF3(), DeJongF4()
    assert (f2.n_var, f3.n_var, f4.n_var) == (100, 250, 300)
    assert f2.evaluate(np.zeros(100))[0] == pytest.approx(3905.926, abs=1e-3)
    np.testing.assert_allclose(f2.decode(string("11" + "0" * 48 + "1" * 50)), [1.024, 2.048])
    assert f3.evaluate(np.array([[0] * 250, [1] * 250])).ravel().tolist() == [-30, 25]
    draws = f4.evaluate(np.ones((2000, 300)))
    assert draws.mean() == pytest.approx(465 * 1.28**4, abs=0.1)
    assert draws.std() == pytest.approx(1, abs=0.1)


def test_noise_follows_the_seed():
    first, again, other = (DeJongF4(seed=s).evaluate(np.ones(300))[0] for s in (1, 1, 2))
    assert first == again != other


def test_shuffling_moves_and_inverts_bits_and_tracks_the_blocks():
    problem = Shuffled(Trap(20), seed=3)
    assert problem.blocks != Trap(20).blocks
    assert problem.evaluate(np.ones(20))[0] > -20
    assert Shuffled(Trap(20), mask=False).evaluate(np.ones(20))[0] == -20
    best = np.empty(20, dtype=bool)
    best[problem.positions] = ~problem.inverted
    for block in problem.blocks:
        assert problem.evaluate(best ^ np.isin(np.arange(20), block))[0] == -19


def test_shuffling_keeps_the_constraints_of_any_binary_problem():
    knapsack = create_random_knapsack_problem(12)
    problem = Shuffled(knapsack)
    X = np.random.default_rng(0).random((5, 12)) < 0.5
    np.testing.assert_array_equal(problem.evaluate(X), knapsack.evaluate(problem.unshuffle(X)))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Trap(12, 5), "don't divide"),
        (lambda: Trap(10, 5, overlap=5), "overlap"),
        (lambda: Trap(10, 5, weights=[1]), "2 blocks"),
        (lambda: HIFF(12), "power of two"),
        (lambda: LeadingOnes(0), "at least 1"),
        (lambda: Shuffled(Problem(n_var=3, xl=0, xu=5, vtype=int)), "vtype=bool"),
        (lambda: Shuffled(create_random_knapsack_problem(9)).optimum, "not known"),
        (lambda: Ising(30).optimum, "too tangled"),
    ],
)
def test_bad_arguments_are_named(make, message):
    with pytest.raises(ValueError, match=message):
        make()

"""What GMDHEDA finds, on each kind of problem."""

import numpy as np
import pytest
from pymoo.core.problem import ElementwiseProblem
from pymoo.core.variable import Binary, Choice, Integer, Real
from pymoo.optimize import minimize
from pymoo.problems.single.knapsack import create_random_knapsack_problem

from pymoo_gmdh import GMDHEDA, RobustGMDHProblem, select_robust
from pymoo_gmdh.eda import archive, ledger
from pymoo_gmdh.eda.rules import combinations
from pymoo_gmdh.problems import (
    HIFF,
    NK,
    Ising,
    LeadingOnes,
    LeadingOnesTrailingZeros,
    OneMax,
    Shuffled,
    Trap,
    TrapInverseTrap,
    synthetic_clay,
)
from tests.eda.problems import Function, reaches, run


def test_the_bare_call_solves_and_explains_a_shuffled_trap():
    problem = Shuffled(Trap(40), seed=5)
    res = minimize(problem, GMDHEDA(), seed=5)
    assert res.F[0] == -40
    assert res.X.dtype == bool
    assert res.algorithm.linkage_groups == problem.blocks
    surest = [block for block in res.algorithm.building_blocks if block.belief == 1]
    assert sorted(block.bits for block in surest) == problem.blocks
    assert all(block.values == tuple(res.X[list(block.bits)]) for block in surest)


@pytest.mark.parametrize(
    ("problem", "budget"),
    [
        (OneMax(100), 160),
        (Trap(50), 1300),
        (NK(20, 4), 1200),
        (Ising(5), 600),
        (LeadingOnes(50), 1300),
        (HIFF(32), 2000),
    ],
    ids=lambda value: type(value).__name__,
)
def test_finds_the_optimum_in_few_evaluations(problem, budget):
    assert reaches(problem.optimum, Shuffled(problem), budget)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_learns_from_fewer_evaluations_than_bits(seed):
    """The best of 40 random strings has about 38 ones."""
    assert run(Shuffled(OneMax(60), seed=seed), 40, seed).F[0] <= -48


@pytest.mark.parametrize("n_eval", [1, 10, 200])
def test_says_nothing_of_blocks_where_the_values_are_random(n_eval):
    rng = np.random.default_rng(0)
    algorithm = run(Function(30, lambda X: rng.normal(size=len(X))), n_eval).algorithm
    assert algorithm.building_blocks == algorithm.linkage_groups == []


def test_strings_from_one_basin_are_no_ground_for_a_group():
    assert run(Shuffled(Trap(40)), 150).algorithm.linkage_groups == []


@pytest.mark.parametrize("problem", [TrapInverseTrap(30), LeadingOnesTrailingZeros(12)])
def test_finds_the_whole_front(problem):
    res = run(Shuffled(problem), 1500)
    np.testing.assert_array_equal(res.F[np.argsort(res.F[:, 0])], problem.pareto_front())


def test_solves_a_knapsack_whose_random_strings_are_all_infeasible():
    problem = create_random_knapsack_problem(50)
    best = np.zeros(problem.C + 1)
    for weight, profit in zip(problem.W, problem.P, strict=True):
        best[weight:] = np.maximum(best[weight:], best[:-weight] + profit)
    assert reaches(-best[-1], problem, 300)


def test_meets_an_equality_constraint():
    costs = np.arange(1.0, 41)
    problem = Function(40, lambda X: X @ costs, H=lambda X: X.sum(axis=1) - 5.0)
    assert reaches(15, problem, 200)


def test_an_infeasible_problem_has_no_result_unless_the_least_infeasible_is_asked_for():
    problem = Function(8, lambda X: -X.sum(axis=1), G=lambda X: 1.0 + X.sum(axis=1))
    assert run(problem, 100).X is None
    assert not run(problem, 100, return_least_infeasible=True).X.any()


@pytest.mark.parametrize("coding", ["gray", "binary"])
def test_integers(coding):
    target = np.array([-3, 0, 7, 9])
    problem = Function(4, lambda X: np.abs(X - target).sum(axis=1), xl=-3, xu=9, vtype=int)
    res = run(problem, 60, coding=coding)
    assert res.X.dtype.kind == "i"
    np.testing.assert_array_equal(res.X, target)


def test_reals():
    problem = Function(3, lambda X: ((X - 1.234) ** 2).sum(axis=1), xl=-5, xu=5, vtype=None)
    np.testing.assert_allclose(run(problem, 80).X, 1.234, atol=0.01)
    np.testing.assert_array_equal(run(problem, 60, bits_per_real=1).X, 5)


def test_mixed_variables():
    class Mixed(ElementwiseProblem):
        def _evaluate(self, x, out, *args, **kwargs):
            out["F"] = x["on"] + abs(x["n"] - 4) + (x["r"] - 1) ** 2 + (x["kind"] != "clay")

    variables = {
        "on": Binary(),
        "n": Integer(bounds=(0, 10)),
        "r": Real(bounds=(0, 3)),
        "kind": Choice(options=["sand", "clay", "silt"]),
    }
    res = run(Mixed(vars=variables), 60, bits_per_real=4)
    assert {"on": False, "n": 4, "r": pytest.approx(1), "kind": "clay"} == res.X


def test_designs_a_network_that_select_robust_accepts():
    table = synthetic_clay().to_numpy()
    X, y = table[:, :-1], table[:, -1]
    problem = RobustGMDHProblem(X[:50], y[:50], X[50:], y[50:], noise=0.1, n_samples=10)
    res = run(problem, 100)
    np.testing.assert_allclose(problem.evaluate(res.X), res.F)
    assert np.std(select_robust(res).predict(X) - y) < y.std()


@pytest.mark.parametrize("retests", [0, 3])
@pytest.mark.parametrize(("n_var", "xu", "vtype"), [(1, 1, bool), (3, 1, bool), (3, 4, int)])
def test_a_small_space_ends_with_each_string_evaluated_once(n_var, xu, vtype, retests):
    problem = Function(n_var, lambda X: -X.sum(axis=1), xu=xu, vtype=vtype)
    res = minimize(problem, GMDHEDA(retests=retests), ("n_gen", 1000), seed=1)
    evaluated = np.vstack(problem.batches)
    assert res.F[0] == -n_var * xu
    assert len(np.unique(evaluated, axis=0)) == (xu + 1) ** n_var
    assert len(evaluated) <= (xu + 1) ** n_var + 4 * retests


def test_batches_are_full_and_repeat_nothing_and_the_budget_is_met_exactly():
    problem = Function(12, lambda X: X.sum(axis=1))
    run(problem, 1010, pop_size=50)
    assert [len(batch) for batch in problem.batches] == [50] * 20 + [10]
    assert len(np.unique(np.vstack(problem.batches), axis=0)) == 1010


@pytest.mark.parametrize("failure", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("n_obj", [1, 2])
def test_failed_evaluations_rank_last(failure, n_obj):
    def objectives(X):
        return np.where(
            X[:, :1] & X[:, 1:2], failure, -X.sum(axis=1, keepdims=True) * np.ones(n_obj)
        )

    assert (run(Function(20, objectives, n_obj=n_obj), 150).F == -19).all()


@pytest.mark.parametrize("n_obj", [1, 2])
def test_a_function_that_says_nothing_runs_to_the_end(n_obj):
    res = run(Function(20, lambda X: np.zeros((len(X), n_obj)), n_obj=n_obj), 200)
    assert res.algorithm.evaluator.n_eval == 200
    assert res.algorithm.building_blocks == res.algorithm.linkage_groups == []


@pytest.mark.parametrize(("factor", "offset"), [(1e-12, 0), (1e200, 0), (1, 1e9)])
def test_the_units_of_the_objective_do_not_matter(factor, offset):
    trap = Trap(20)
    problem = Function(20, lambda X: factor * trap.objectives(X) + offset)
    assert reaches(problem.evaluate(np.ones(20, bool))[0], problem, 800, tolerance=0)


def test_retests_remove_the_luck_from_a_noisy_result():
    def flattery(seed, retests):
        rng = np.random.default_rng(seed)
        problem = Function(30, lambda X: X[:, :5].sum(axis=1) + rng.normal(size=len(X)))
        res = run(problem, 400, seed, retests=retests)
        return res.X[:5].sum() - res.F[0]

    assert np.mean([flattery(seed, 0) for seed in range(3)]) > 2
    assert np.mean([flattery(seed, 10) for seed in range(3)]) < 0.8


def test_a_retested_result_is_the_mean_of_its_fresh_draws():
    rng, draws = np.random.default_rng(0), {}

    def noisy(X):
        values = X.sum(axis=1) + rng.normal(size=len(X))
        for x, value in zip(X, values, strict=True):
            draws.setdefault(x.tobytes(), []).append(value)
        return values

    res = run(Function(15, noisy), 400, retests=4)
    assert res.F[0] == pytest.approx(np.mean(draws[res.X.tobytes()][1:]))
    assert sum(len(values) - 1 for values in draws.values()) <= 400 / 4 + 4


def test_memory_is_bounded(monkeypatch):
    monkeypatch.setattr(ledger, "MAX_DONE", 200)
    monkeypatch.setattr(archive, "MAX_FRONT", 120)
    weights = 2.0 ** np.arange(14)
    problem = Function(14, lambda X: np.outer(X @ weights, [1, -1]), n_obj=2)
    algorithm = GMDHEDA(20).setup(problem, termination=("n_eval", 500), seed=1)
    algorithm.sparse.learner.archive.capacity = 100
    res = algorithm.run()
    assert len(algorithm.space.ledger.done) <= 200
    assert algorithm.sparse.learner.archive.n_rows <= 200
    assert len(res.F) == 120
    assert np.ptp(res.F[:, 0]) == np.ptp(np.vstack(problem.batches) @ weights)


def test_the_front_is_that_of_all_evaluations():
    table = np.random.default_rng(0).random((2**8, 3))
    problem = Function(8, lambda X: table[X @ 2 ** np.arange(8)], n_obj=3)
    F = problem.evaluate(combinations(8))
    front = [f for f in F.tolist() if not ((f >= F).all(axis=1) & (f > F).any(axis=1)).any()]
    assert sorted(run(problem, 1000).F.tolist()) == sorted(front)

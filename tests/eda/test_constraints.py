"""Constraints that are evaluated, and those that a repair meets."""

import numpy as np
import pytest
from pymoo.core.problem import ElementwiseProblem
from pymoo.core.repair import Repair
from pymoo.core.variable import Choice
from pymoo.optimize import minimize

from pymoo_gmdh import GMDHEDA
from pymoo_gmdh.eda import ClassicTermination
from pymoo_gmdh.errors import InputError
from tests.eda.problems import Function, reaches, run


class Exactly(Repair):
    """Sets or clears random bits until `count` are set."""

    def __init__(self, count):
        super().__init__()
        self.count = count

    def _do(self, problem, X, random_state=None, **kwargs):
        return (random_state.random(X.shape) - X).argsort(axis=1).argsort(axis=1) < self.count


@pytest.mark.parametrize(
    "constraint",
    [{"G": lambda X: (X.sum(axis=1) - 8.0) ** 2}, {"H": lambda X: X.sum(axis=1) - 8.0}],
    ids=["G", "H"],
)
def test_the_cheapest_eight_of_eighty(constraint):
    costs = np.random.default_rng(0).uniform(1, 100, 80)
    assert reaches(np.sort(costs)[:8].sum(), Function(80, lambda X: X @ costs, **constraint), 1000)


def test_reals_meet_an_equality():
    problem = Function(
        2, lambda X: (X**2).sum(axis=1), H=lambda X: X.sum(axis=1) - 100, xu=77, vtype=float
    )
    np.testing.assert_allclose(run(problem, 100).X, 50, atol=0.1)


def test_a_constraint_at_minus_infinity_is_met():
    problem = Function(12, lambda X: -X.sum(axis=1), G=lambda X: np.where(X[:, 0], 1, -np.inf))
    assert run(problem, 60).F == -11


def test_the_papers_termination_counts_only_feasible_points():
    problem = Function(20, lambda X: X.sum(axis=1), G=lambda X: 17.0 - X.sum(axis=1))
    res = minimize(problem, GMDHEDA(), ClassicTermination(optimum=17), seed=1)
    assert res.F == 17
    assert res.algorithm.n_gen < 50


@pytest.mark.parametrize("pop_size", [None, 20])
def test_every_evaluated_string_is_repaired_and_new(pop_size):
    costs = np.random.default_rng(0).permutation(30)
    problem = Function(30, lambda X: X @ costs)
    res = run(problem, 450, pop_size=pop_size, repair=Exactly(5), sampling=np.ones(30))
    evaluated = np.vstack(problem.batches)
    assert (evaluated.sum(axis=1) == 5).all()
    assert len(np.unique(evaluated, axis=0)) == 450
    assert res.F == 0 + 1 + 2 + 3 + 4


def test_a_run_ends_once_the_repair_has_no_new_string():
    problem = Function(8, lambda X: X @ np.arange(8))
    assert run(problem, 500, repair=Exactly(2)).F == 1
    assert len(np.vstack(problem.batches)) == 28


def test_a_bad_repair_is_named():
    class Doubling(Repair):
        def _do(self, problem, X, **kwargs):
            return 2 * X + 5

    problem = Function(3, lambda X: X.sum(axis=1), xu=4, vtype=int)
    with pytest.raises(InputError, match=r"the repair gave an invalid X.*outside its bounds"):
        run(problem, 10, repair=Doubling())
    with pytest.raises(TypeError, match="instance of pymoo's Repair"):
        GMDHEDA(repair=Doubling)


def test_a_choice_among_arrays():
    class Nearest(ElementwiseProblem):
        def _evaluate(self, x, out, *args, **kwargs):
            out["F"] = np.abs(x["a"] + x["b"] - [3, 1]).sum()

    options = [np.array([0, 0]), np.array([1, 1]), np.array([2, 0])]
    res = run(Nearest(vars={name: Choice(options=options) for name in "ab"}), 50)
    assert (res.X["a"] + res.X["b"]).tolist() == [3, 1]

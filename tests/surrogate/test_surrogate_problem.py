"""Designs on a synthetic process, y = 2a + 3b, in which b followed a and c does nothing."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.algorithms.soo.nonconvex.de import DE
from pymoo.optimize import minimize
from scipy.spatial import KDTree
from scipy.stats import norm

from pymoo_gmdh import GMDHNetwork, GMDHRegressor, SurrogateProblem
from pymoo_gmdh.errors import InputError
from pymoo_gmdh.fingerprints import digests
from pymoo_gmdh.robust import Absolute, Uncertainty

DESIGNS = np.array([[2.0, 2.5], [5.0, 5.0], [3.0, 8.0]])
SD = np.hypot(2 * 0.1, 3 * 0.2)  # of y, under NOISE
NOISE = {"a": Absolute(0.1), "b": Absolute(0.2)}


def fit(X, y, **options):
    return GMDHRegressor(effort=0.02, random_state=0, **options).fit(X, y)


@pytest.fixture(scope="module")
def X():
    rng = np.random.default_rng(0)
    a = rng.uniform(1, 9, 150)
    return pd.DataFrame({"a": a, "b": a + rng.normal(0, 0.5, 150), "c": rng.random(150)})


@pytest.fixture(scope="module")
def model(X):
    y = 2 * X.a + 3 * X.b + np.random.default_rng(1).normal(0, 0.001, len(X))
    regressor = fit(X, y.rename("y"), intervals=True)
    assert regressor.network_.input_names == ("a", "b")
    return regressor


def best(problem):
    return problem.table(minimize(problem, DE(30, CR=0.9), ("n_gen", 60), seed=0).X).iloc[0]


def test_the_optimum_stays_near_measured_rows_unless_that_is_loosened(model, X):
    usual, edge, free = (
        best(SurrogateProblem(maximize=[model], fixed={"a": 3}, max_distance=most))
        for most in ("usual", 1, None)
    )
    assert 3 < usual.b < edge.b < 5.5
    assert KDTree(X[["a", "b"]]).query([3, usual.b])[0] < 0.4
    assert free.b == pytest.approx(X.b.max(), abs=0.01)
    assert [design.out_of_range for design in (usual, edge, free)] == [False, False, True]
    assert free.y_upper - free.y_lower > 2 * (usual.y_upper - usual.y_lower)


def test_nsga2_trades_a_model_against_an_input(model):
    problem = SurrogateProblem(maximize=[model], minimize=["a"])
    result = minimize(problem, NSGA2(30), ("n_gen", 30), seed=0)
    table = problem.table(result.X)
    assert problem.objective_names == ["a", "y"]
    assert_allclose(result.F, np.column_stack([table.a, -table.y]))
    assert np.ptp(table.a) > 6
    assert 0.2 < (table.b - table.a).median() < 1.5  # the upper side of the measured band


def test_the_cheapest_design_that_meets_a_limit_is_the_linear_programs(model):
    problem = SurrogateProblem(
        minimize={"cost": lambda d: d.a + d.b},
        constraints=[(model, 25, None), lambda d: d.b - d.a - 0.5],
        max_distance=None,
    )
    design = best(problem)
    assert design[["a", "b", "y", "cost"]].tolist() == pytest.approx([4.7, 5.2, 25, 9.9], abs=0.03)


def test_the_table_has_every_input_and_the_models_own_results(model, X):
    problem = SurrogateProblem(maximize=[model], constraints=[(model, None, 40)])
    table = problem.table(DESIGNS, level=0.8)
    rows = table[["a", "b", "c"]]
    assert problem.variables == ("a", "b")
    assert list(table) == [*"abcy", "y_lower", "y_upper", "distance", "out_of_range"]
    assert table.c.tolist() == pytest.approx([X.c.median()] * 3, abs=0.02)
    assert_allclose(table.y, model.predict(rows))
    assert_allclose([table.y_lower, table.y_upper], model.predict_interval(rows, 0.8))
    assert_allclose(table.distance, model.network_.distance(rows))
    assert table.out_of_range.tolist() == [False, False, True]
    assert problem.table(table).equals(problem.table(DESIGNS))


def test_bounds_are_the_ranges_that_all_models_saw_unless_they_are_given(model, X):
    part = X[X.a > 4]
    other = fit(part[["c", "a"]], (part.a * part.c).rename("y"))
    problem = SurrogateProblem(maximize=[model, other], bounds={"b": (None, 7)})
    assert problem.objective_names == ["y", "y_2"]
    assert_allclose(problem.xl, [part.a.min(), X.b.min(), part.c.min()])
    assert_allclose(problem.xu, [X.a.max(), 7, part.c.max()])
    assert_allclose(problem.evaluate(np.array([[5, 6, 0.5]]))[0], [[-28, -2.5]], rtol=1e-3)


def test_a_saved_model_or_a_pickle_gives_the_same_problem(model, tmp_path):
    model.network_.save(path := tmp_path / "model.json")
    problem = SurrogateProblem(maximize=[model], noise="5%")
    before, expected = digests(problem=problem), problem.evaluate(DESIGNS)
    others = [SurrogateProblem(maximize=m, noise="5%") for m in (path, str(path), tmp_path)]
    for other in *others, pickle.loads(pickle.dumps(problem)):
        assert_allclose(np.hstack(other.evaluate(DESIGNS)), np.hstack(expected), rtol=1e-12)
    assert digests(problem=problem) == before


def test_noise_gives_the_mean_and_the_variance_of_a_plane(model):
    problem = SurrogateProblem(maximize=[model], minimize=["a"], noise=NOISE)
    expected = np.column_stack([DESIGNS[:, 0], -DESIGNS @ [2, 3], [SD**2] * 3])
    assert problem.objective_names == ["a", "y", "variance of y"]
    assert_allclose(problem.evaluate(DESIGNS)[0], expected, rtol=0.02)
    linked = SurrogateProblem(maximize=[model], noise=Uncertainty(NOISE, {("a", "b"): -1}))
    assert_allclose(linked.table(DESIGNS).y_sd, 0.6 - 0.2, rtol=0.02)


@pytest.mark.parametrize("quantile", [0.05, 0.95])
def test_a_quantile_is_taken_on_the_bad_side_of_objectives_and_constraints(model, quantile):
    problem = SurrogateProblem(
        maximize=[model], constraints=[(model, 10, 30)], noise=NOISE, quantile=quantile
    )
    (F, G), y, margin = problem.evaluate(DESIGNS), DESIGNS @ [2, 3], norm.ppf(0.95) * SD
    assert_allclose(-F[:, 0], y - margin, atol=0.06)
    assert_allclose(G[:, :2].T, [10 - y + margin, y + margin - 30], atol=0.06)
    assert_allclose(problem.table(DESIGNS).y_quantile, -F[:, 0])


def test_a_designs_result_does_not_depend_on_its_batch(model):
    problem = SurrogateProblem(maximize=[model], minimize=[lambda d: d.y / d.a], noise="5%")
    designs = np.random.default_rng(0).uniform(problem.xl, problem.xu, (500, 2))
    together, alone = problem.evaluate(designs), problem.evaluate(designs[-1:])
    assert_allclose(np.hstack(together)[-1:], np.hstack(alone), rtol=1e-12)


def test_a_model_without_a_region_gets_a_warning_and_its_ranges(X):
    network = GMDHNetwork.fit("ab", X, X.a - X.b)
    with pytest.warns(UserWarning, match="only its inputs' ranges"):
        problem = SurrogateProblem(maximize=[network])
    assert_allclose([problem.xl, problem.xu], network.ranges)
    assert best(problem).y == pytest.approx(X.a.max() - X.b.min(), rel=0.05)
    with pytest.raises(InputError, match="no model knows the range of 'c'"):
        SurrogateProblem(maximize=[network, "c"], max_distance=None)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"maximize": []}, "something to minimize"),
        ({"maximize": ["a"]}, "at least one fitted model"),
        ({"minimize": ["A"]}, "'A' is neither a model file nor an input: a, b, c"),
        ({"minimize": [3]}, "expected a model"),
        ({"minimize": [GMDHRegressor()]}, "give a fitted GMDHRegressor"),
        ({"minimize": {"a": len}}, "'a' is an input's name"),
        ({"minimize": [lambda d: 1.0]}, "one finite number for each row"),
        ({"minimize": [lambda d: d.a * np.nan]}, "one finite number for each row"),
        ({"constraints": [("a", 5)]}, "must list functions"),
        ({"constraints": [("a", 5, 2)]}, "the lower first"),
        ({"fixed": {"d": 1}}, "'d' is not an input"),
        ({"fixed": {"a": "high"}}, "'a' needs a finite number"),
        ({"fixed": {"a": np.inf}}, "'a' needs a finite number"),
        ({"fixed": {"a": 50}}, "'a' was measured only from 1.0"),
        ({"fixed": {"a": 2, "b": 2}}, "no input is left"),
        ({"fixed": {"a": 2}, "bounds": {"a": (1, 3)}}, "both fixed"),
        ({"bounds": {"a": (20, None)}, "max_distance": None}, "measured only"),
        ({"max_distance": 0}, "positive number"),
        ({"noise": {"d": "5%"}}, "not a column"),
        ({"quantile": 0.9}, "needs noise"),
        ({"quantile": 90, "noise": "5%"}, "between 0 and 1"),
    ],
)
def test_a_mistake_is_named(model, options, cause):
    with pytest.raises(InputError, match=cause):
        SurrogateProblem(**{"maximize": [model]} | options).evaluate(DESIGNS)


def test_a_search_without_a_feasible_design_is_explained(model):
    problem = SurrogateProblem(maximize=[model], fixed={"a": 2}, bounds={"b": (8, 9)})
    with pytest.raises(InputError, match="no feasible design"):
        best(problem)

"""One-line models: their domains, guards and floors."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pymoo_gmdh.errors import InputError
from pymoo_gmdh.formula import postfix
from pymoo_gmdh.formula.dataset import Dataset
from pymoo_gmdh.formula.domain import with_margin
from pymoo_gmdh.formula.lines import one_line
from pymoo_gmdh.network.model import network_of
from pymoo_gmdh.robust import ResampledGMDHProblem
from tests.formula.samples import by_numpy, random_line

X = np.vstack([np.random.default_rng(0).uniform(1, 10, (50, 2)), [[1, 1], [10, 10]]])
A, B = X.T


def model_of(line, y=A - B):
    inputs = [j for j in range(2) if f"x{j}" in line]
    model = one_line(postfix.read({"y": line}, inputs), Dataset.of(X, y), 1)
    return model and network_of(model, None)


@settings(max_examples=150)
@given(seed=st.integers(0, 10**6))
def test_guards_are_idle_in_the_domain_and_keep_any_input_finite(seed):
    model, rng = random_line(seed), np.random.default_rng(seed)
    (low, high), near = model.domain, with_margin(model.ranges)
    assert all(low <= near[0] + 1e-12)
    assert all(high >= near[1] - 1e-12)
    inside = (low + (high - low) * rng.uniform(-0.3, 1.3, (300, len(low)))).clip(low, high)
    np.testing.assert_array_equal(model.predict_used(inside), model.printed(inside.T))
    assert np.isfinite(by_numpy(model.printed, inside.T)["y"]).all()
    wild = rng.choice([-1.7e308, -1e300, -7, -1e-300, 0, 5e-324, 0.5, 1e4, 1.7e308], inside.shape)
    mixed = np.where(rng.random(inside.shape) < 0.5, inside, wild)
    assert np.isfinite(model.predict_used(mixed)).all()


@pytest.mark.parametrize(
    "line",
    [
        "1 x0 5 - /",
        "1 x0 10.5 - /",
        "x0 x1 - log",
        "x0 0.9 - 0.5 **",
        "x0 99 * exp",
        "x0 4 - -2 **",
    ],
)
def test_a_formula_with_a_pole_among_or_beside_the_rows_is_refused(line):
    assert model_of(line) is None


def test_the_domain_goes_far_where_that_is_safe_and_stops_short_of_a_pole():
    low, high = model_of("x0 20 x1 - /").domain
    assert max(low) <= -9000 < 9000 <= high[0]
    assert 11 <= high[1] < 20
    low, high = model_of("x0 0.5 ** x1 /").domain
    assert low[0] == 0
    assert 0 < low[1] < 0.01


def test_the_fitted_range_is_shown_in_a_few_digits():
    data = Dataset.of([[0.50321926], [3.99711640]], [1, 2])
    model = network_of(one_line(postfix.read({"y": "x0"}, [0]), data, 0), None)
    assert model.formula().startswith("# Fitted on 0.503 <= x0 <= 4.\n")


def test_the_margin_stays_on_the_rows_side_of_zero():
    widened = with_margin(np.array([[0.1, -10, -5, 0], [10, -0.1, 5, 10]]))
    np.testing.assert_allclose(widened, [[0.05, -10.99, -6, 0], [10.99, -0.05, 6, 11]])


def test_a_floor_is_added_only_where_it_is_needed_and_costs_one_symbol():
    floored, plain = model_of("x0 x1 -", y=A), model_of("x0 x1 -")
    assert (floored.structure, floored.n_symbols) == ("max(0, x0 - x1)", 3)
    assert (plain.structure, plain.n_symbols) == ("x0 - x1", 2)
    assert model_of("x0 x1 +", y=A).structure == "x0 + x1"
    np.testing.assert_array_equal(floored.predict(X), np.maximum(A - B, 0))


@pytest.mark.parametrize(
    ("line", "expected"), [("3 2 x0 * x1 - +", True), ("4", True), ("x0 x1 *", False)]
)
def test_a_plane_is_known_as_one(line, expected):
    assert model_of(line).is_linear == expected


def test_refining_fits_the_coefficients_and_keeps_the_exponents():
    y = 4 * A**1.5 / (3 + B)
    refined = model_of("2 x0 1.5 ** * 1 x1 + /").refine(X, y)
    np.testing.assert_allclose(refined.predict(X), y, rtol=1e-7)
    assert "x0**1.5" in refined.structure
    assert model_of("4").refine(X, y).predict(X) == pytest.approx(y.mean())
    with pytest.raises(InputError, match="pole"):
        model_of("2 x0 log *").refine(X - 5, y)


def test_a_resampled_problem_refits_a_line_on_each_split():
    problem = ResampledGMDHProblem(X, 3 * A / B)
    assert problem.score(model_of("2 x0 * x1 /")).max() < 1e-12

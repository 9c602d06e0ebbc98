"""Fitting and rounding a formula's constants, against SciPy and NumPy."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import least_squares
from scipy.special import expit

from pymoo_gmdh.formula import postfix
from pymoo_gmdh.formula.expression import Parameter
from pymoo_gmdh.formula.fitting import Fit, Pinning
from pymoo_gmdh.formula.rounding import outward, rounded, shortest
from tests.samples import rmse

LAWS = {
    "2 x0 1.1 ** * x1 0.8 ** /": lambda c, a, b: c[0] * a ** c[1] / b ** c[2],
    "3 -0.3 x0 * exp * 0.5 x1 * +": lambda c, a, b: c[0] * np.exp(c[1] * a) + c[2] * b,
    "9 x0 * 1.5 x0 + / 0.2 x1 log * -": lambda c, a, b: c[0] * a / (c[1] + a) - c[2] * np.log(b),
}
PLANE = "1 2 x0 * + 3 x1 * +"


def start(line, n_inputs=2):
    formula = postfix.read({"y": line}, range(n_inputs))
    return Fit.at(formula.changed(lambda x: Parameter(x) if isinstance(x, float) else x, False))


def rows_near(fit, scatter=0.02, n_rows=200, seed=0):
    """Synthetic rows of the same formula with other constants, and uneven weights."""
    rng = np.random.default_rng(seed)
    inputs = rng.uniform(1, 10, (2, n_rows))
    y = fit.formula(inputs, fit.values * rng.uniform(0.7, 1.3, len(fit.values)))
    y += scatter * y.std() * rng.standard_normal(n_rows)
    return np.vstack([inputs, y, rng.uniform(0.5, 2, n_rows)])


def fitted(fit, rows):
    return fit.on(rows).improved(rows, n_steps=100, tolerance=1e-13)


@pytest.mark.parametrize("line", LAWS)
@pytest.mark.parametrize("penalty", [0, 30])
def test_a_fit_and_its_covariance_equal_scipys(line, penalty):
    first = start(line)
    first.prior[0], first.prior[1] = first.values, penalty
    a, b, y, roots = rows = rows_near(first, n_rows=2000)

    def residuals(c):
        return np.append(roots * (y - LAWS[line](c, a, b)), penalty**0.5 * (c - first.values))

    expected = least_squares(residuals, first.values, "3-point", xtol=1e-14, ftol=1e-14)
    fit = fitted(first, rows)
    assert fit.converged
    np.testing.assert_allclose(fit.values, expected.x, rtol=1e-6)
    np.testing.assert_allclose(fit.squares, np.sum(expected.fun[: len(y)] ** 2), rtol=1e-6)
    np.testing.assert_allclose(fit.covariance(), np.linalg.inv(expected.jac.T @ expected.jac), 1e-4)


def test_a_fit_from_a_pole_stays_where_it_is():
    first = start("2 x0 5 - log * x1 +")
    assert fitted(first, rows_near(start(PLANE))).values.tolist() == [2, 5]


def test_redundant_parameters_do_no_harm():
    rows = rows_near(start(PLANE))
    twice = fitted(start("1 2 2 * x0 * + 3 x1 * + 1 +"), rows)
    assert twice.squares == pytest.approx(fitted(start(PLANE), rows).squares)


def test_pinning_and_leaving_out_rows_equal_real_refits_of_a_plane():
    a, b, y, roots = rows = rows_near(start(PLANE))
    fit, design = fitted(start(PLANE), rows), np.column_stack([a**0, a, b])
    weighted = design * roots[:, None]

    pinning = Pinning.of(fit).pin(1, 2.0)
    others, squares, *_ = np.linalg.lstsq(weighted[:, ::2], roots * (y - 2 * a))
    np.testing.assert_allclose(pinning.numbers(), [others[0], 2, others[1]], rtol=1e-7)
    assert fit.squares + pinning.cost == pytest.approx(squares[0])

    refit = np.linalg.lstsq(weighted[30:], (roots * y)[30:])[0]
    moved = design @ (refit - fit.values)
    np.testing.assert_allclose(fit.shifts(rows, [np.arange(30)])[0], moved, atol=1e-7)


@given(
    line=st.sampled_from([*LAWS, PLANE]),
    scatter=st.sampled_from([1e-4, 0.01, 0.3]),
    seed=st.integers(0, 999),
)
def test_rounding_keeps_the_error_and_gives_short_numbers(line, scatter, seed):
    rows = rows_near(start(line), scatter, seed=seed)
    fit = fitted(start(line), rows)
    numbers = rounded(fit, rows, rows.shape[1])
    short = fit.formula.with_values(numbers)
    assert rmse(rows[3] * short(rows[:2]), rows[3] * rows[2]) ** 2 * 200 < 1.01 * fit.squares
    digits = 4 - round(np.log10(scatter))
    assert numbers == [float(f"{number:.{digits}g}") for number in numbers]


def test_rounding_finds_the_constants_of_an_exact_law():
    first = start(next(iter(LAWS)))
    a, b, _, roots = rows_near(first)
    rows = np.array([a, b, 2.5 * a**1.5 / b**0.5, roots])
    assert rounded(fitted(first, rows), rows, len(a)) == [2.5, 1.5, 0.5]


def test_only_the_places_asked_for_are_rounded():
    rows = rows_near(start(PLANE))
    numbers = rounded(fitted(start(PLANE), rows), rows, 200, places=[1])
    assert list(map(type, numbers)) == [Parameter, float, Parameter]


@pytest.mark.parametrize(
    ("value", "room", "expected"),
    [(3.14159, 0.2, 3), (3.14159, 0.002, 3.14), (-98765, 2000, -1e5), (1 / 3, 0, 1 / 3)],
)
def test_the_shortest_number_within_reach(value, room, expected):
    assert shortest(value, room) == expected


@given(ends=st.lists(st.floats(-1e9, 1e9), min_size=2, max_size=2), room=st.floats(1e-3, 1e3))
def test_a_box_is_rounded_outward(ends, room):
    box = np.sort(ends)[:, None]
    moved = (outward(box, np.full((2, 1), room)) - box)[:, 0] * [-1, 1]
    assert all((moved >= -1e-6) & (moved <= room + 1e-6))


@given(n_inputs=st.integers(0, 10), n_rows=st.integers(1, 2000), logistic=st.booleans())
def test_the_normal_equations_of_a_plane_equal_numpys(n_inputs, n_rows, logistic):
    line = " ".join(["0.3", *(f"0.2 x{j} * +" for j in range(n_inputs))])
    rows = np.random.default_rng(n_rows).uniform(0.1, 1, (n_inputs + 2, n_rows))
    *inputs, y, roots = rows
    value = 0.3 + 0.2 * rows[:-2].sum(axis=0)
    mean = expit(value) if logistic else value
    deviation = np.sqrt(mean * (1 - mean)) if logistic else np.ones(n_rows)
    both = roots * [deviation, *(x * deviation for x in inputs), (y - mean) / deviation]
    expected = both @ both.T
    if logistic:
        expected[-1, -1] = -2 * roots**2 @ (y * np.log(mean) + (1 - y) * np.log(1 - mean))
    fit = replace(start(line, n_inputs), logistic=logistic).on(rows)
    np.testing.assert_allclose(fit.products, expected, atol=1e-9)

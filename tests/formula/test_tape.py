"""The kernels that run, differentiate and bound a formula, against NumPy."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pymoo_gmdh.formula import postfix
from pymoo_gmdh.formula.elementary import exp_row, log_row
from pymoo_gmdh.formula.expression import OPERATIONS, Parameter, apply
from pymoo_gmdh.formula.fitting import Fit
from pymoo_gmdh.formula.formula import Formula
from tests.formula.samples import by_numpy

SEEDS = st.integers(0, 10**6)
EDGES = [0, -0.0, 1, -1, np.inf, -np.inf, np.nan, 5e-324, 1e-310, -1e-310, 2.3e-308, 1.79e308]
EDGES += [709.5, 709.78, 709.79, 710, 1e300, -708.5, -740, -745, -746, -1e300, 1 + 2e-16, 1 - 1e-16]


def random_formula(seed):
    """Three steps of any operations, which share values and parameters."""
    rng = np.random.default_rng(seed)
    known = ["x0", "x2", "x5", Parameter(rng.uniform(0.5, 2))]

    def node(depth):
        if depth == 0 and rng.random() < 0.7:
            return known[rng.integers(len(known))]
        if depth == 0:
            return [float, Parameter][rng.integers(2)](rng.uniform(-1, 3))
        operation = list(OPERATIONS)[rng.integers(len(OPERATIONS))]
        operands = [node(rng.integers(depth)) for _ in range(OPERATIONS[operation])]
        if operation == "**":
            exponent = rng.choice([0, 1, 2, 3, -1, -2, 5, 11, 0.5, -0.5, 1.7])
            operands[1] = Parameter(exponent + 0.1) if rng.random() < 0.3 else float(exponent)
        return apply(operation, *operands)

    steps = {}
    for name in "n1", "n2":
        steps[name] = node(rng.integers(3))
        known.append(name)
    steps["y"] = apply("+", apply("*", "n1", node(2)), apply("-", node(2), "n2"))
    return Formula(steps, [0, 2, 5])


@pytest.mark.parametrize(
    ("kernel", "reference"), [(lambda *rows: exp_row(*rows, 1.0), np.exp), (log_row, np.log)]
)
def test_exp_and_log_are_within_four_units_of_the_last_place(kernel, reference):
    rng = np.random.default_rng(0)
    spans = [rng.uniform(-750, 750, 5000), 10 ** rng.uniform(-323, 308, 5000)]
    x = np.concatenate([EDGES, *spans, rng.uniform(0.5, 2, 5000)])
    values = np.array([x, x])
    kernel(values, 0, 1)
    with np.errstate(all="ignore"):
        np.testing.assert_allclose(values[1], reference(x), rtol=4 * 2.0**-52, atol=5e-324)


@pytest.mark.parametrize("exponent", [0, 1, 2, 3, 8, 9, 20, 101, -1, -2, -13, 0.5, -0.5, 0.01])
def test_a_power_equals_numpys_for_any_base(exponent):
    formula = Formula({"y": apply("**", "x0", float(exponent))}, [0])
    x = np.array([[0, 1, -1, -2.5, 0.3, 7, 1e-310, 1e300, np.inf]])
    np.testing.assert_allclose(formula(x), by_numpy(formula, x)["y"], rtol=1e-12)


@settings(max_examples=300)
@given(seed=SEEDS, n_rows=st.sampled_from([0, 1, 17, 1500]))
def test_each_step_equals_numpys(seed, n_rows):
    formula, inputs = random_formula(seed), np.random.default_rng(seed).uniform(-1, 3, (3, n_rows))
    expected = [by_numpy(formula, inputs)[name] for name in formula.steps]
    np.testing.assert_allclose(formula.values(inputs, formula.steps), expected, 1e-9, 1e-12)


@pytest.mark.parametrize("output", ["x0", "x1", "n1", 2.5])
def test_the_output_may_be_a_bare_input_step_or_number(output):
    formula = Formula({"n1": apply("exp", "x1"), "n2": apply("neg", "n1"), "y": output}, [0, 1])
    inputs = np.array([[1.0, 2.0], [3.0, 4.0]])
    np.testing.assert_allclose(formula(inputs), by_numpy(formula, inputs)["y"])


@settings(max_examples=200)
@given(seed=SEEDS)
def test_the_jacobian_equals_differences_of_numpys_values(seed):
    rng, fit = np.random.default_rng(seed), Fit.at(random_formula(seed))
    rows = rng.uniform(0.5, 3, (5, 700))  # more than one block
    inputs, target, roots = rows[:3], rows[3], rows[4]
    steps = by_numpy(fit.formula, inputs)
    sound = np.all([np.abs(values) < 1e4 for values in steps.values()], axis=0)
    jacobian, residuals = fit.linearise(rows)
    np.testing.assert_allclose(residuals[sound], (roots * (target - steps["y"]))[sound], 1e-9, 1e-9)

    def slopes(change):
        ends = [fit.formula.with_values(fit.values + sign * change) for sign in (1, -1)]
        above, below = (by_numpy(end, inputs)["y"][sound] for end in ends)
        return roots[sound] * (above - below) / (2 * change.sum())

    for derivative, unit in zip(jacobian, np.eye(len(fit.values)), strict=True):
        fine, coarse = slopes(1e-6 * unit), slopes(1e-5 * unit)
        smooth = np.isclose(fine, coarse, 1e-6, 1e-6)  # away from kinks and poles
        np.testing.assert_allclose(derivative[sound][smooth], fine[smooth], 1e-5, 1e-5)


def test_a_root_of_zero_has_finite_derivatives():
    formula = Formula({"y": apply("*", Parameter(2), apply("**", "x0", Parameter(0.5)))}, [0])
    jacobian, _ = Fit.at(formula).linearise(np.array([[0.0, 4.0], [0, 0], [1, 1]]))
    np.testing.assert_allclose(jacobian, [[0, 2], [0, 4 * np.log(4)]])


@settings(max_examples=400)
@given(seed=SEEDS)
def test_bounds_enclose_every_value_in_the_box(seed):
    formula, rng = random_formula(seed), np.random.default_rng(seed)
    box = np.sort(rng.choice([-2, -0.5, 0, 0.3, 1, 2, 3], (2, 3)), axis=0)
    points = box[0, :, None] + np.ptp(box, axis=0)[:, None] * rng.uniform(-0.3, 1.3, (3, 500))
    values = by_numpy(formula, points.clip(box[0, :, None], box[1, :, None]))
    for name, (low, high) in zip(formula.steps, formula.bounds(box, formula.steps).T, strict=True):
        slack = 1e-12 * max(abs(low), abs(high), 1)
        assert np.isnan(low) or all((low - slack <= values[name]) & (values[name] <= high + slack))


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("x0 2 **", (0, 9)),
        ("x0 3 **", (-1, 27)),
        ("x0 x1 /", (-0.5, 1.5)),
        ("x1 -0.5 ** neg", (-(0.5**0.5), -0.5)),
        ("0 x0 max 0.5 **", (0, 3**0.5)),
        *[(line, (np.nan, np.nan)) for line in ("1 x0 /", "x0 log", "x0 0.5 **", "x0 -2 **")],
        ("0 x1 1000 * exp min", (np.nan, np.nan)),
    ],
)
def test_bounds_are_tight_for_one_operation_and_nan_near_a_pole(line, expected):
    bounds = postfix.read({"y": line}, [0, 1]).bounds(np.array([[-1.0, 2], [3, 4]]))
    np.testing.assert_allclose(bounds[:, 0], expected)


@given(seed=SEEDS)
def test_a_formula_survives_postfix_and_pickling(seed):
    formula = random_formula(seed)
    assert postfix.read(postfix.write(formula), formula.inputs).steps == formula.steps
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(formula)).tape.code, formula.tape.code)


@settings(max_examples=200)
@given(seed=SEEDS, number=st.sampled_from([0.0, 1.0, -1.0, -2.5]))
def test_leaving_out_zeros_and_ones_keeps_the_function(seed, number):
    formula, inputs = random_formula(seed), np.random.default_rng(0).uniform(0.5, 3, (3, 20))
    tidied, kept = (
        formula.changed(lambda leaf: number if type(leaf) is Parameter else leaf, tidy)
        for tidy in (True, False)
    )
    expected = by_numpy(kept, inputs)["y"]
    sound = np.isfinite(expected)
    np.testing.assert_allclose(by_numpy(tidied, inputs)["y"][sound], expected[sound])
    assert tidied.n_symbols <= kept.n_symbols

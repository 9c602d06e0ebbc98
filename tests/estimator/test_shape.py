from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pymoo_gmdh import GMDHRegressor
from pymoo_gmdh.errors import InputError
from pymoo_gmdh.formula.columns import Columns
from pymoo_gmdh.formula.dataset import Dataset
from pymoo_gmdh.formula.formula import Formula
from pymoo_gmdh.formula.lines import one_line
from pymoo_gmdh.formula.shape import derivative, unlimited
from pymoo_gmdh.network import shortening
from pymoo_gmdh.network.layout import Layout
from pymoo_gmdh.network.model import dumps, loads
from pymoo_gmdh.network.refinement import JointFit
from pymoo_gmdh.network.structure import from_genome
from tests.formula.samples import random_line
from tests.samples import curved, rmse

SEEDS = st.integers(0, 2**31)


def assert_shape(model, ranges, rng, gaps=False):
    """Along lines through points among the rows, beside them and very far from them."""
    columns, (low, high) = model.columns, ranges
    reach = rng.choice([0.5, 1, 5, 1e4], (300, 1))
    points = (low + high) / 2 + reach * rng.uniform(-1, 1, (300, len(low))) * (high - low)
    points[:, list(columns.categories)] = rng.integers(-1, 3, (300, len(columns.categories)))
    points[(rng.random(points.shape) < 0.2 * gaps) & np.isin(range(len(low)), columns.numeric)] = (
        np.nan
    )
    shares = np.sort([*np.linspace(-1, 2, 31), -1e5, -30, -4, 5, 30, 1e5])
    for j, sign in columns.signs.items():
        lines = np.repeat(points, len(shares), axis=0)
        lines[:, j] = np.tile(low[j] + shares * (high[j] - low[j]), len(points))
        values = model.predict_read(lines).reshape(len(points), -1)
        assert (sign * np.diff(values) >= -1e-12 * (1 + np.abs(values).max(1, keepdims=True))).all()
        assert ((model.limits[0] <= values) & (values <= model.limits[1])).all()


@given(SEEDS)
def test_a_derivative_is_the_slope(seed):
    model = random_line(seed)
    line, inputs = unlimited(model.printed.steps["y"]), model.used_inputs
    for k, j in enumerate(inputs):
        point = np.repeat((0.3 * model.ranges[0] + 0.7 * model.ranges[1])[:, None], 3, axis=1)
        step = 1e-6 * np.ptp(model.ranges[:, k])
        point[k] += [0, -step, step]
        value, below, above = Formula({"y": line}, inputs)(point)
        slope = Formula({"y": derivative(line, f"x{j}")}, inputs)(point)[0]
        assert slope * 2 * step == pytest.approx(above - below, rel=1e-3, abs=1e-12 * abs(value))


@given(SEEDS)
def test_a_formula_that_is_accepted_has_its_trend_everywhere(seed):
    rng, accepted = np.random.default_rng(seed), 0
    while not accepted:
        free = random_line(rng.integers(2**31))
        ranges = np.array([[1.0] * 4, [2.0] * 4])
        ranges[:, free.used_inputs] = free.ranges
        for name, sign in ((name, sign) for name in free.input_names for sign in (1, -1)):
            columns = replace(free.columns, trends={name: sign})
            data = Dataset.of(ranges, [-1, 1], columns=columns)
            if model := one_line(free.printed, data, 1):
                assert_shape(model, ranges, rng)
                accepted += 1


@given(SEEDS, st.sampled_from(["quadratic", "linear"]))
def test_a_network_has_its_trends_whatever_the_rows_say(seed, neuron):
    rng = np.random.default_rng(seed)
    X = rng.lognormal(0, 0.5, (60, 3))
    y = np.sin(X @ rng.normal(size=3)) + X @ rng.normal(size=3) + 0.1 * rng.standard_normal(60)
    trends = {"a": int(rng.choice([1, -1])), "b": int(rng.choice([1, -1]))}
    data = Dataset.of(X, y, columns=Columns(("a", "b", "c"), trends=trends, limits=(-2.0, None)))
    origins = np.array([0.0, np.nan, np.nan, np.nan])
    layout = Layout.of(from_genome(np.append(0, rng.integers(3, size=7))), neuron, True, origins)
    joint = shortening.pruned(JointFit.of(layout, data, 10)).refitted(data, 8)
    if model := shortening.printed(joint, data):
        assert_shape(model, data.ranges, rng)


@settings(max_examples=4)
@given(SEEDS)
def test_every_model_on_the_front_has_the_shape(seed):
    rng = np.random.default_rng(seed)
    X = np.column_stack([rng.uniform(1, 3, (100, 3)), rng.integers(3, size=100)])
    X[:, 2] = X[:, 0] + rng.normal(0, 0.2, 100)
    y = np.sin(2 * X[:, 0]) * (1 + X[:, 3]) - X[:, 1] * X[:, 2] + rng.normal(0, 0.1, 100)
    X[:10, 2] = np.nan
    shape = {"monotonic_cst": [-1, -1, 0, 0], "target_range": (-8, 0)}
    model = GMDHRegressor(effort=0.1, categorical_features=[3], random_state=seed, **shape).fit(
        X, y
    )
    assert len(model.networks_) > 2
    for network in model.networks_:
        assert_shape(loads(dumps(network)), np.array([[1.0] * 4, [3.0] * 4]), rng, gaps=True)


def test_a_true_shape_costs_little_and_raises_no_alarm():
    X, y = curved()
    new, truth = curved(300, seed=1, scatter=0)
    shape = {"monotonic_cst": {1: 1, 2: 1}, "target_range": (6, 15)}
    model = GMDHRegressor(effort=0.15, intervals=True, random_state=0, **shape).fit(X, y)
    assert rmse(model.predict(new), truth) < 0.08
    assert [sentence for sentence in model.contradictions_ if "trend" in sentence] == []
    lower, upper = model.predict_interval(10 * new)
    assert lower.min() >= 6
    assert upper.max() == 15
    with pytest.raises(InputError, match="can't keep"):
        model.network_.refine(X, y)


def test_a_shape_that_the_rows_contradict_is_named():
    x = np.random.default_rng(0).uniform(0, 3, (90, 1))
    y = 9 - 2 * (x[:, 0] - 2) ** 2
    shape = {"monotonic_cst": [1], "target_range": (2, None)}
    limit, trend = GMDHRegressor(effort=0.1, random_state=0, **shape).fit(x, y).contradictions_
    assert limit == f"{np.sum(y < 2)} of the rows have 'y' below its stated limit of 2."
    assert "'y' falls as 'x0' goes from 2." in trend


def test_a_constant_within_limits_is_one_symbol():
    model = GMDHRegressor(effort=0.02, target_range=(500, 600), max_symbols=1).fit(*curved())
    assert [network.structure for network in model.networks_] == ["500"]

"""Intervals around a known formula, on synthetic errors."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pymoo_gmdh.formula.calibrating import calibrated, calibrated_like
from pymoo_gmdh.formula.curves import Curve
from pymoo_gmdh.formula.dataset import Dataset
from pymoo_gmdh.formula.formula import Formula
from pymoo_gmdh.formula.intervals import Calibration
from pymoo_gmdh.formula.region import Survey
from pymoo_gmdh.short.forms import Factor, Term
from tests.formula.samples import line, renamed


def with_intervals(X, y, weights=None, labels=None, never_negative=False):
    """The model y = a, as if each search had found it."""
    model = renamed(line((Term(1.0, (Factor(0),)),), X, never_negative), "abcd"[: X.shape[1]], "y")
    data = Dataset.of(X, y, weights)
    return calibrated(replace(model, region=Survey(data).region((0,))), data, X[:, 0], labels)


def holds(model, X, y):
    low, high = model.predict_interval(X)
    return (low <= y) & (y <= high)


def widths(model, X):
    return np.diff(model.predict_interval(X), axis=0)[0]


def test_the_score_is_the_conformal_order_statistic():
    calibration = Calibration((), np.arange(1.0, 20))
    assert calibration.score(0.9) == 18
    with pytest.raises(ValueError, match=r"levels up to 0\.95"):
        calibration.score(0.99)
    X, y = np.ones((19, 1)), np.random.default_rng(0).permutation(19) + 1.0
    model = calibrated(line((Term(0.0),), X), Dataset.of(X, y), held_out=np.full(19, -1.0))
    assert model.calibration.scores.tolist() == list(range(2, 21))


@given(st.lists(st.integers(-3, 3), min_size=1, max_size=5).map(sorted))
def test_a_linear_curve_is_numpys_interpolation_even_with_knots_in_one_place(knots):
    knots, sizes, x = np.array(knots) / 3, np.cos(np.arange(len(knots))) + 2, np.arange(-8, 9) / 6
    steps = {"y": "x0", "size": Curve(None, "linear", knots, sizes).expression([0])}
    found = Formula(steps, [0]).values(x[None], ["size"])[0]
    np.testing.assert_allclose(found, np.interp(x, knots, sizes), rtol=1e-11)


def test_errors_that_a_few_groups_share_give_intervals_that_hold_for_new_groups():
    """Each table has 6 groups, and its intervals hold 90% only on average."""
    held = []
    for rng in map(np.random.default_rng, range(60)):
        X, labels = rng.uniform(1, 2, (120, 1)), np.arange(120) // 20
        model = with_intervals(X, X[:, 0] + rng.normal(size=6)[labels], labels=labels)
        held.append(holds(model, X, X[:, 0] + rng.normal(size=120)).mean())
    assert 0.87 < np.mean(held) < 0.96


def by_an_input(low, high):
    def draw(rng, n):
        X = rng.uniform(low, high, (n, 4))
        return X, 0.1 + 2 * X[:, 1] ** 2

    return draw


def over_decades(rng, n):
    X = 10 ** rng.uniform(-3, 3, (n, 4))
    return X, 0.05 * X[:, 0]


def measured(draw, rng, n):
    X, sizes = draw(rng, n)
    return X, X[:, 0] + rng.normal(0, sizes), sizes


@pytest.mark.parametrize(
    "draw", [by_an_input(0, 1), by_an_input(-1, 1), by_an_input(1, 10), over_decades]
)
def test_intervals_hold_in_each_fifth_of_the_scatter_and_are_no_wider_than_needed(draw):
    least, excess = [], []
    for rng in map(np.random.default_rng, range(5)):
        model = with_intervals(*measured(draw, rng, 200)[:2])
        X, y, sizes = measured(draw, rng, 3000)
        least.append(holds(model, X, y)[np.argsort(sizes)].reshape(5, -1).mean(axis=1).min())
        excess.append(np.quantile(widths(model, X) / (2 * 1.645 * sizes), 0.9))
    assert np.median(least) > 0.8
    assert np.median(excess) < 1.5


def test_relative_errors_carry_on_past_the_largest_prediction():
    model = with_intervals(*measured(over_decades, np.random.default_rng(0), 400)[:2])
    curves = model.calibration.curves
    ordinary, large = widths(replace(model, region=None), [[10, 1, 1, 1], [1e5, 1, 1, 1]])
    assert [curve.column for curve in curves] == [None]
    assert 3e3 < large / ordinary < 2e4


def test_intervals_hold_on_average_without_the_input_that_sets_the_scatter():
    draw, rng = by_an_input(0, 1), np.random.default_rng(0)
    model = with_intervals(*measured(draw, rng, 1000)[:2])
    X, y, _ = measured(draw, rng, 5000)
    assert model.optional_inputs == (1,)
    assert holds(model, pd.DataFrame({"a": X[:, 0]}), y).mean() == pytest.approx(0.9, abs=0.03)


@pytest.mark.parametrize("n_rows", [20, 60])
def test_even_scatter_in_a_small_table_gets_no_curve(n_rows):
    shares, curves = [], []
    for rng in map(np.random.default_rng, range(40)):
        X = rng.random((n_rows + 500, 4))
        y = X[:, 0] + rng.standard_t(4, len(X))
        model = with_intervals(X[:n_rows], y[:n_rows])
        shares.append(holds(model, X[n_rows:], y[n_rows:]).mean())
        curves.append(len(model.calibration.curves))
    assert np.mean(curves) < 0.15
    assert np.mean(shares) == pytest.approx(0.9, abs=0.025)


def test_the_errors_of_a_few_sites_are_not_taken_for_a_pattern():
    def n_curves(rng, labelled):
        sites = np.repeat(np.arange(12), 20)
        X = np.column_stack([rng.random(240), rng.random((12, 3))[sites]])
        y = X[:, 0] + rng.normal(size=12)[sites] + rng.normal(0, 0.1, 240)
        return len(with_intervals(X, y, labels=sites if labelled else None).calibration.curves)

    blind, told = (sum(n_curves(np.random.default_rng(s), k) for s in range(10)) for k in (0, 1))
    assert told <= 3 < 10 <= blind


def test_a_weight_counts_as_so_many_copies_of_a_row():
    rng = np.random.default_rng(0)
    X, counts = rng.random((400, 1)), np.where(rng.random(400) < 0.2, 16, 1)
    y = X[:, 0] + rng.normal(0, np.where(counts > 1, 0.1, 1))
    expected = 2 * np.quantile(np.repeat(np.abs(y - X[:, 0]), counts), 0.9)
    assert widths(with_intervals(X, y, counts), [[0.5]]) == pytest.approx(expected, rel=0.1)
    assert widths(with_intervals(X, y), [[0.5]]) > 1.8 * expected


def test_intervals_widen_steadily_beyond_the_range():
    rng = np.random.default_rng(0)
    X = rng.random((200, 1))
    model = with_intervals(X, X[:, 0] + rng.normal(0, 0.1, 200))
    found = widths(model, [[0.5], [1.01], [1.5], [5.0], [1e300]])
    assert (np.diff(found) > 0).all()
    assert 9 <= found[3] / found[0] < np.inf


def test_lower_limits_stop_at_zero_for_a_target_that_is_never_negative():
    rng = np.random.default_rng(0)
    X = rng.random((100, 1))
    y = np.abs(X[:, 0] + rng.normal(0, 0.3, 100))
    assert with_intervals(X, y, never_negative=True).predict_interval(X)[0].min() == 0
    assert with_intervals(X, y).predict_interval(X)[0].min() < 0


def test_a_poorer_model_gets_intervals_that_hold_its_own_errors():
    rng = np.random.default_rng(0)
    X, y, _ = measured(over_decades, rng, 400)
    poor = calibrated_like(line((Term(1.0),), X), with_intervals(X, y), 1.0, Dataset.of(X, y))
    assert holds(poor, *measured(over_decades, rng, 2000)[:2]).mean() > 0.85

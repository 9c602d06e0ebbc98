"""The estimator's intervals and flags, on synthetic tables."""

import numpy as np
import pytest

from pymoo_gmdh import GMDHRegressor


def fit(X, y, weights=None, intervals=True):
    return GMDHRegressor(intervals=intervals, effort=0.05, random_state=0).fit(X, y, weights)


def width(model, X):
    return np.diff(model.predict_interval(X), axis=0)[0]


def test_intervals_hold_in_each_fifth_when_an_input_sets_the_noise():
    rng = np.random.default_rng(0)
    X = rng.random((5400, 3))
    y = 5 * X[:, 0] + rng.normal(0, 0.1 + 2 * X[:, 1] ** 2)
    low, high = fit(X[:400], y[:400]).predict_interval(X[400:])
    held = ((low <= y[400:]) & (y[400:] <= high))[np.argsort(X[400:, 1])]
    assert held.reshape(5, -1).mean(axis=1).min() >= 0.8


@pytest.fixture(scope="module")
def diagonal():
    rng = np.random.default_rng(0)
    X = rng.uniform(1, 10, (200, 1)) + rng.normal(0, 0.2, (200, 2))
    return X, X.sum(axis=1) + rng.normal(0, 0.3, 200)


def test_a_new_combination_of_familiar_values_is_flagged_and_gets_a_wider_interval(diagonal):
    model, rows = fit(*diagonal), [[5.5, 5.5], [3, 8]]
    assert model.out_of_range(rows).tolist() == [False, True]
    usual, new = width(model, rows)
    assert new > 3 * usual


def test_every_model_flags_it_without_intervals_even_if_it_uses_one_of_the_pair(diagonal):
    X, y = diagonal
    models = [model for model in fit(X, y, intervals=False).networks_ if model.used_inputs]
    assert {len(model.used_inputs) for model in models} == {1, 2}
    for model in models:
        assert model.out_of_range([[3, 8]]).all()
        assert not model.out_of_range(X).any()


def test_weights_and_repeated_rows_count_in_the_intervals():
    rng = np.random.default_rng(0)
    X, counts = rng.random((150, 2)), np.where(np.arange(150) % 3, 1, 30)
    y = 5 * X[:, 0] + rng.normal(0, np.where(counts > 1, 0.1, 1))
    repeated = fit(np.repeat(X, counts, axis=0), np.repeat(y, counts))
    expected = 2 * np.quantile(np.repeat(np.abs(y - 5 * X[:, 0]), counts), 0.9)
    for model in fit(X, y, counts), repeated:
        assert np.median(width(model, X)) == pytest.approx(expected, rel=0.35)
    assert np.median(width(fit(X, y), X)) > 3 * expected

"""The fits and their validation, on synthetic series."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter

from pymoo_gmdh.forecast.choices import Choices
from pymoo_gmdh.forecast.fitting import fitted
from pymoo_gmdh.forecast.forms import Recipe, terms_of
from pymoo_gmdh.forecast.rule import LARGEST_ROOT, Rule
from pymoo_gmdh.forecast.search import Backtest, RecipeSearch
from pymoo_gmdh.forecast.series import Series


def alone(y, period=1):
    return Series(np.asarray(y, float), np.empty((0, len(y))), period)


def fit_of(recipe, series):
    return fitted(recipe, series, recipe.encoding_for(series))


@pytest.mark.parametrize("gaps", [[], [5, 40, 41, 58, 59, 66, 67, 70]], ids=["whole", "gaps"])
def test_no_future_value_reaches_a_fit_or_a_choice(gaps):
    """Change all from some origin on: each forecast from that origin or before stays as it was.

    The inputs are changed from the end of its horizon, as forecasts are given those before.
    """
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1, 96))
    y = 20 + np.tile([3, 0, -1, -2], 24) + lfilter([1], [1, -0.6], X[0] + rng.normal(size=96))
    y[gaps] = np.nan
    search = RecipeSearch(Series(y, X, 4), 5)
    choices = Choices.of(search.series, search.scales, 96)
    recipes = {other for start in choices.starts() for other in choices.neighbours(start)}
    assert {recipe.form for recipe in recipes} == {"smoothing", "changes", "levels"}
    assert any(recipe.n_multiplied and recipe.inputs for recipe in recipes)

    def every_trial(search):
        return [search.held_out(), *map(search.backtest, recipes)]

    trials = every_trial(search)
    for origin in search.folds[3][0], search.folds[3][3]:
        times = np.arange(96)
        other_y = np.where(times >= origin, y * rng.uniform(2, 9, 96), y)
        other_X = np.where(times >= origin + 5, 50 * X, X)
        for before, after in zip(
            trials, every_trial(RecipeSearch(Series(other_y, other_X, 4), 5)), strict=True
        ):
            is_past = before.origins <= origin
            assert is_past.any()
            np.testing.assert_array_equal(before.forecasts[:, is_past], after.forecasts[:, is_past])
            assert not np.array_equal(before.forecasts, after.forecasts)


def test_a_long_autoregression_is_recovered():
    y = lfilter([1], [1, -1.2, 0.6], np.random.default_rng(0).normal(size=5000))
    fit = fit_of(Recipe("plain", False, "levels", (1, 2, 3)), alone(y))
    np.testing.assert_allclose(fit.rule.values, [0, 1.2, -0.6, 0], atol=0.04)
    assert fit.noise(alone(y)) == pytest.approx(1, abs=0.03)


def test_smoothing_finds_the_best_rate():
    """For a random walk seen through noise of the same size, it is the golden ratio less 1."""
    walk, noise = np.random.default_rng(0).normal(size=(2, 3000))
    fit = fit_of(Recipe("plain", False, "smoothing", trend=0.0), alone(walk.cumsum() + noise))
    assert fit.rule.smoothing == pytest.approx(0.618, abs=0.05)


def test_an_explosive_fit_is_shrunk_until_it_is_stable():
    fit = fit_of(Recipe("plain", False, "levels", (1,)), alone(1.2 ** np.arange(40)))
    assert 0 < fit.rule.values[1] <= LARGEST_ROOT


@given(st.lists(st.floats(-1.5, 1.5), min_size=1, max_size=6))
def test_stability_agrees_with_the_roots(slopes):
    recipe = Recipe("plain", False, "levels", tuple(range(1, len(slopes) + 1)))
    rule = Rule(terms_of(recipe, 2).formula, 2, np.array([1e30, *slopes]))
    largest = np.abs(np.roots([1, *np.negative(slopes)])).max()
    assert rule.is_stable == (largest < LARGEST_ROOT) or abs(largest - LARGEST_ROOT) < 1e-5


def test_the_season_is_shrunk_as_far_as_noise_explains_it():
    noise, season = np.random.default_rng(0).normal(size=120), np.tile(np.arange(12) - 5.5, 10)
    recipe = Recipe("plain", True, "smoothing")
    assert recipe.encoding_for(alone(noise, 12)).offsets.std() < 0.15
    found = recipe.encoding_for(alone(noise / 5 + season + np.arange(120), 12)).offsets
    np.testing.assert_allclose(found, season[:12], atol=0.25)


def test_errors_are_set_beside_those_of_the_better_naive_forecast():
    series, origins = alone([1, 2, 3, np.nan, 7, 10, 12, 20], 2), np.array([5, 6])
    backtest = Backtest(origins, np.full((3, 2), 10.0), series.at(origins + np.arange(3)[:, None]))
    errors = backtest.errors(series)
    assert list(errors["origins"]) == [2, 2, 1]
    assert list(errors["mae"]) == [1, 6, 10]
    assert list(errors["naive_mae"]) == [(3 + 2) / 2, (5 + 10) / 2, 13]  # the last known value
    assert errors.loc[1, "rmse"] == 2**0.5
    seasonal = alone([1, 20, 3, np.nan, 2, 22, 4, 23], 2)
    backtest = replace(backtest, measured=seasonal.at(origins + np.arange(3)[:, None]))
    assert list(backtest.errors(seasonal)["naive_mae"]) == [(2 + 2) / 2, (2 + 1) / 2, 3]

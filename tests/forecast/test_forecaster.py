"""All series here are synthetic."""

import copy
import pickle
from collections import defaultdict

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import lfilter
from sklearn.base import clone

from pymoo_gmdh import GMDHForecaster
from pymoo_gmdh.errors import InputError

T = np.arange(72.0)
MONTHS = pd.period_range("2015-01", periods=72, freq="M")


def noise(count, seed=0):
    return np.random.default_rng(seed).standard_normal(count)


def sales(count=72):
    t = np.arange(count)
    return np.exp(4 + 0.01 * t + 0.3 * np.sin(np.pi * t / 6) + 0.03 * noise(count))


def logistic_map(count):
    values = [0.3]
    for shock in 0.005 * noise(count - 1):
        values.append(3.7 * values[-1] * (1 - values[-1]) + shock)
    return np.array(values)


def driven(count):
    """A series that follows its input three steps later, and an input that does nothing."""
    X = pd.DataFrame({"gas rate": noise(count, 1), "spare": noise(count, 2)})
    return lfilter([0, 0, 0, 2], [1, -0.5], X["gas rate"]) + 0.1 * noise(count), X


@pytest.fixture(scope="module")
def monthly():
    return GMDHForecaster().fit(pd.Series(sales(), MONTHS, name="sales"))


@pytest.fixture(scope="module")
def with_inputs():
    y, X = driven(130)
    return GMDHForecaster().fit(y[:120], X[:120]), y, X


@pytest.mark.parametrize(
    ("values", "period"),
    [
        (5 + 2 * T, 1),
        (5 - 2 * T, 12),
        (1.05**T, 1),
        (T**2, 1),
        (np.full(72, 3.0), 4),
        (np.zeros(72), 1),
        (10 + np.sin(T / 3), 1),
        (10 + T / 2 + np.tile([1, 4, -2, -3], 18), 4),
        (1.02**T * np.tile([1, 4, 2], 24), 3),
    ],
)
def test_an_exact_pattern_goes_on(values, period):
    forecast = GMDHForecaster(period).fit(values[:60]).predict(12)
    np.testing.assert_allclose(forecast, values[60:], rtol=1e-5)


def test_it_finds_the_period_the_logarithm_and_the_season(monthly):
    assert (monthly.period_, monthly.horizon_) == (12, 18)
    assert "sales = exp(z + season)" in monthly.formula()
    assert "(Jan)" in monthly.formula()
    forecast = monthly.forecast(12)
    assert forecast.index[0] == pd.Timestamp("2021-01-01")
    np.testing.assert_allclose(forecast["forecast"], sales(84)[72:], rtol=0.12)
    assert (monthly.errors_["mae"] < 0.6 * monthly.errors_["naive_mae"]).all()


def test_two_years_are_enough_for_a_season():
    forecast = GMDHForecaster(12).fit(sales()[:24]).predict(12)
    np.testing.assert_allclose(forecast, sales()[24:36], rtol=0.2)


def test_products_are_chosen_only_where_they_help():
    curved = GMDHForecaster().fit(logistic_map(150))
    assert "z_1**2" in curved.formula()
    assert curved.errors_.loc[1, "rmse"] < 0.02
    for seed in range(5):
        straight = GMDHForecaster().fit(lfilter([1], [1, -1.2, 0.6], noise(300, seed)))
        assert straight.errors_.loc[1, "rmse"] < 1.2
        assert "clip(" not in straight.formula()


def test_it_finds_a_delayed_input_and_does_without_another(with_inputs):
    forecaster, y, X = with_inputs
    assert forecaster.input_names_ == ("gas rate",)
    forecast = forecaster.predict(X=X[120:])
    np.testing.assert_allclose(forecast, y[120:], atol=0.5)
    np.testing.assert_array_equal(forecaster.predict(4, X.loc[120:, ["gas rate"]]), forecast[:4])


def test_an_inputs_own_season_is_not_counted_twice():
    t = np.arange(132)
    heat = 10 * np.sin(np.pi * t / 6) + 3 * noise(132, 1)
    y = 100 + 2 * heat + 8 * (t % 12 == 11) + 0.5 * noise(132)
    forecast = GMDHForecaster(12).fit(y[:120], heat[:120]).predict(12, heat[120:])
    np.testing.assert_allclose(forecast, y[120:], atol=2)


def test_future_inputs_are_asked_for(with_inputs):
    forecaster, _, X = with_inputs
    for given_X, step in (
        (None, 1),
        (X[120:123], 4),
        (X[120:].mask(X.index[120:].to_series() == 121, axis=0), 2),
    ):
        with pytest.raises(InputError, match=f"uses 'gas rate'.* missing is step {step}"):
            forecaster.predict(5, given_X)
    with pytest.raises(InputError, match="no column 'gas rate'"):
        forecaster.predict(5, X[["spare"]])


def run_by_hand(forecaster, y, X, horizon):
    """The printed formula as plain Python, with only what its comments say."""
    text, target = forecaster.formula(), forecaster.columns_.target
    notes = dict(line[2:-1].split(" is ", 1) for line in text.splitlines()[2:] if line[0] == "#")
    season = [float(x.split()[0]) for x in notes.get("season", "0").split(", ")]
    functions = {"log": np.log, "exp": np.exp, "clip": np.clip}
    past = defaultdict(list, level=[float(notes.get("level", "0").split()[0])])
    for time in range(len(y) + horizon):
        names = functions | {"season": season[time % len(season)]}
        names |= {f"{k}_{lag}": v for k, own in past.items() for lag, v in enumerate(own[::-1], 1)}
        if X is not None:
            past["gas_rate"].append(X["gas rate"][time])
            names["gas_rate"] = X["gas rate"][time]
        if time < len(y):
            names[target] = y[time]
            exec(notes[f"Where {target}"].removeprefix("known, "), names)
        else:
            exec(text, names)
            past["level"].append(names.get("level"))
            yield names[target]
        past["z"].append(names["z"])


def test_the_printed_formula_is_the_model(monthly, with_inputs):
    walk = 50 + np.cumsum(noise(80)) + 3 * noise(80, 1)
    counts = np.random.default_rng(0).poisson(3 + 2.9 * np.sin(np.arange(150) / 2))
    cases = [(GMDHForecaster().fit(y), y, None) for y in (walk, logistic_map(150), counts)]
    cases += [(monthly, sales(), None), (with_inputs[0], with_inputs[1][:120], with_inputs[2])]
    for forecaster, y, X in cases:
        expected = forecaster.predict(10, None if X is None else X[120:])
        np.testing.assert_allclose(list(run_by_hand(forecaster, y, X, 10)), expected, rtol=1e-8)
    every_line = "".join(forecaster.formula() for forecaster, *_ in cases)
    assert all(part in every_line for part in ("level = ", "= clip(", "**0.5", "gas_rate_3"))


@pytest.mark.parametrize("name", ["z", "level", "z_1", "lambda", "a\nimport os"])
def test_a_users_name_cannot_change_the_formula(name):
    y, X = driven(60)
    text = GMDHForecaster().fit(pd.Series(y, name=name), X[["gas rate"]].set_axis(["z_2"], axis=1))
    names = compile(text.formula(), "formula", "exec").co_names
    assert {"z", "z_2__3"} <= set(names)
    assert "os" not in names
    assert text.formula().splitlines()[-1].split()[0] not in ("z", "level", "z_1")


def test_intervals_hold_their_share_and_widen():
    held = []
    for seed in range(24):
        y = lfilter([1], [1, -0.7 if seed % 2 else -1], noise(110, seed))
        lower, upper = GMDHForecaster().fit(y[:100]).predict_interval(10, level=0.8)
        held.append((lower < y[100:]) & (y[100:] < upper))
        assert (np.diff(upper - lower) > -1e-9).all()
    assert 0.72 < np.mean(held) < 0.92


def test_a_random_walks_interval_is_the_textbooks():
    y = np.cumsum(noise(2000)) - 200
    lower, upper = GMDHForecaster().fit(y).predict_interval(16)
    np.testing.assert_allclose((upper - lower) / 2, 1.645 * np.sqrt(np.arange(1, 17)), rtol=0.15)


def test_gaps_are_named_and_change_little(monthly):
    y = pd.Series(sales(), MONTHS)
    y.iloc[40] = np.nan
    forecaster = GMDHForecaster().fit(y.drop(MONTHS[[10, 11, 65]]))
    assert list(forecaster.gaps_) == list(MONTHS[[10, 11, 40, 65]].to_timestamp())
    np.testing.assert_allclose(forecaster.predict(), monthly.predict(), rtol=0.05)


def test_a_gap_at_the_end_is_forecast_across(monthly):
    forecaster = GMDHForecaster(12).fit([np.nan, *sales(), np.nan, np.nan])
    np.testing.assert_allclose(forecaster.forecast(4), monthly.forecast(6)[2:])


def test_update_goes_on_from_newer_values(monthly):
    forecast = monthly.forecast(6)
    later = copy.copy(monthly).update(forecast["forecast"][:2])
    np.testing.assert_allclose(later.predict(4), forecast["forecast"][2:])
    assert (later.forecast(4)["upper"] < forecast["upper"][2:]).all()
    assert (len(monthly.history_), len(later.history_)) == (72, 74)
    with pytest.raises(InputError, match="dates from 2021-03 on"):
        later.update(forecast["forecast"])
    with pytest.raises(InputError, match="takes the log"):
        later.update([-1.0])


def test_any_container_and_order_gives_the_same_model(monthly):
    y, order = sales(), np.random.default_rng(0).permutation(72)
    fits = [
        GMDHForecaster(12).fit(list(y)),
        GMDHForecaster(12).fit(y[:, None]),
        GMDHForecaster(12).fit(pl.Series(y)),
        GMDHForecaster().fit(pd.Series(y, MONTHS.to_timestamp(how="end").date).iloc[order]),
        GMDHForecaster().fit(y[::-1], time=2015 + T[::-1] / 12),
        clone(monthly).fit(pd.DataFrame({"y": y}, MONTHS.to_timestamp().tz_localize("CET"))),
        pickle.loads(pickle.dumps(monthly)),
    ]
    for forecaster in fits:
        np.testing.assert_array_equal(forecaster.predict(), monthly.predict())


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: GMDHForecaster().fit(T[:9]), "at least 10 values, but 'y' has 9"),
        (lambda: GMDHForecaster().fit([]), "at least 10 values"),
        (lambda: GMDHForecaster().fit([*T, np.inf]), "has inf in row 72"),
        (lambda: GMDHForecaster().fit([*T, 1e200]), "use other units"),
        (lambda: GMDHForecaster().fit(list("abcdefghijkl")), "numbers only"),
        (lambda: GMDHForecaster().fit(np.ones((20, 2))), "one series"),
        (lambda: GMDHForecaster().fit(T, T[1:]), "a row for each of 72 times"),
        (lambda: GMDHForecaster().fit(T, time=T // 2), "repeat a time"),
        (lambda: GMDHForecaster().fit(T, time=T**2), "uneven"),
        (lambda: GMDHForecaster().fit(T, time=T.astype(str)), "dates or finite numbers"),
        (
            lambda: GMDHForecaster().fit(pd.Series(T, MONTHS), pd.Series(T, MONTHS + 1)),
            "same dates",
        ),
        (lambda: GMDHForecaster(0).fit(T), "period must be a whole number"),
        (lambda: GMDHForecaster().fit(T).predict(0), "horizon must be a whole number"),
        (lambda: GMDHForecaster().fit(T).predict(3, T), "fitted without inputs"),
        (lambda: GMDHForecaster().fit(T).predict_interval(3, level=90), "between 0 and 1"),
        (lambda: GMDHForecaster().fit(1.5**T).predict(5000), "overflows at step"),
    ],
)
def test_bad_input_is_refused_with_its_cause(attempt, message):
    with pytest.raises(InputError, match=message):
        attempt()


SHAPES = [
    lambda e: e.cumsum(),
    lambda e: np.exp(3 * e),
    lambda e: np.exp(e.cumsum()),
    lambda e: 1.0 * (e > 1),
    lambda e: np.where(np.arange(len(e)) > len(e) - 3, 1000, 1 + e**2),
    lambda e: 1e12 + e,
]


@given(
    st.sampled_from(SHAPES), st.integers(13, 80), st.sampled_from([1, 4, 12]), st.integers(0, 99)
)
@settings(max_examples=30)
def test_no_forecast_explodes(shape, count, period, seed):
    y = shape(noise(count, seed))
    y[np.random.default_rng(seed).integers(count, size=seed % 4)] = np.nan
    forecast, lower, upper = GMDHForecaster(period).fit(y).forecast().to_numpy().T
    low, high = np.nanmin(y), np.nanmax(y)
    assert (np.abs(forecast - (low + high) / 2) <= 10 * (high - low)).all()
    assert (lower <= forecast).all()
    assert (forecast <= upper).all()
    assert low < 0 or lower.min() >= 0


def test_inputs_in_a_dict_are_refused_with_the_forms_that_are_taken():
    with pytest.raises(InputError, match="a frame or an array"):
        GMDHForecaster().fit(noise(30, 0), {"price": noise(30, 1)})

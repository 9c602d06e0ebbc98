"""Known laws come back as one line. Every table here is synthetic."""

import numpy as np
import pandas as pd
import pytest

from pymoo_gmdh import GMDHRegressor
from pymoo_gmdh.short.growth import Growth
from tests.samples import curved, rmse


def fit(law, n_inputs=2, noise=0.01, draw=lambda rng, size: rng.uniform(1, 10, size), **options):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(draw(rng, (200, n_inputs)), columns=[*"abc"[:n_inputs]])
    y = law(*X.to_numpy().T) * rng.normal(1, noise, len(X))
    return GMDHRegressor(random_state=0, **options).fit(X, y), X, y


@pytest.mark.parametrize(
    ("law", "point", "tolerance", "symbols"),
    [
        (lambda a, b: 2.5 * a**1.5 / b**0.5, [5, 20], 0.02, 5),
        (lambda a, b: a / b, [5, 12], 0.02, 2),
        (lambda a: 100 * np.exp(-0.4 * a), [20], 0.2, 3),
        (lambda a: 10 * a / (2 + a), [30], 0.02, 4),
        (lambda a, b: 3 + 2 * a - 0.1 * b, [20, 20], 0.02, 5),
    ],
    ids=["power law", "ratio", "decay", "saturation", "plane"],
)
def test_a_noisy_law_is_one_line_that_holds_beyond_the_rows(law, point, tolerance, symbols):
    model = fit(law, len(point))[0].network_
    assert model.is_short
    assert model.n_symbols <= symbols
    assert model.predict([point])[0] == pytest.approx(law(*point), rel=tolerance)
    assert model.out_of_range([point])[0]


@pytest.mark.parametrize(("noise", "expected"), [(0, True), (0.01, False)])
def test_the_search_restarts_on_noise_free_rows_alone(monkeypatch, noise, expected):
    restarts = []
    monkeypatch.setattr(Growth, "_restart", lambda growth: restarts.append(growth.n_layers))
    fit(lambda a: a + np.arctan(a), 1, noise, max_symbols=16)
    assert bool(restarts) is expected


def test_an_exact_sum_is_printed_as_it_is():
    lines = fit(lambda a, b: a + b, noise=0)[0].network_.formula().splitlines()
    assert [line for line in lines if not line.startswith("#")] == ["y = a + b"]


def test_an_exact_parabola_carries_on_and_has_at_most_three_coefficients():
    model = fit(lambda a: (a - 7) ** 2, 1, 0, lambda rng, size: rng.uniform(0, 10, size))[0]
    assert model.network_.predict([[15]])[0] == pytest.approx(64)
    assert model.network_.n_coefficients <= 3


@pytest.mark.parametrize(
    ("law", "n_inputs", "draw"),
    [
        (lambda a, b: 3 * a**1.5 / b**0.5, 2, lambda rng, size: 10 ** rng.uniform(-2, 2, size)),
        (lambda a, b, c: 2**a * 5**b * 11**c, 3, lambda rng, size: 1.0 * rng.integers(1, 9, size)),
    ],
)
@pytest.mark.parametrize(("noise", "tolerance"), [(0, 0.01), (0.05, 0.05)])
def test_a_target_that_spans_decades_is_right_on_every_row(law, n_inputs, draw, noise, tolerance):
    model, X, _ = fit(law, n_inputs, noise, draw)
    np.testing.assert_allclose(model.predict(X), law(*X.to_numpy().T), rtol=tolerance)


@pytest.mark.parametrize("seed", [0, 2])
def test_much_scatter_in_proportion_does_not_hide_a_power_law(seed):
    rng = np.random.default_rng(seed)
    X = rng.lognormal(0, 0.3, (150, 3))
    y = X[:, 0] ** 2 / X[:, 1] ** 3 * rng.lognormal(0, 0.2, 150)
    model = GMDHRegressor(max_symbols=16, random_state=0).fit(X, y).network_
    assert model.used_inputs == (0, 1)
    assert model.n_symbols <= 5


def test_the_loss_follows_the_scatter_unless_it_is_forced():
    def law(a, b):
        return a**2 * b

    assert fit(law, noise=0.1, effort=0.3)[0].loss_ == "relative"
    assert fit(law, noise=0.1, effort=0.1, loss="squared")[0].loss_ == "squared"
    X, y = curved(200, scatter=0.5)
    models = (GMDHRegressor(loss=loss, effort=0.2).fit(X, y - 5) for loss in ("auto", "relative"))
    assert [("relative_error" in model.front_) for model in models] == [False, True]


def test_no_model_is_negative_if_the_target_never_was():
    rng = np.random.default_rng(0)
    X = rng.uniform(0, 10, (120, 3))
    y = np.maximum(X[:, 0] * X[:, 1] - 4 * X[:, 2] + rng.normal(0, 3, 120), 0)
    model = GMDHRegressor(effort=0.15, intervals=True, random_state=0).fit(X, y)
    inside, far = rng.uniform(X.min(axis=0), X.max(axis=0), (2000, 3)), rng.normal(0, 99, (500, 3))
    assert {network.is_short for network in model.networks_} == {True, False}
    for network in model.networks_:
        assert network.predict_interval(inside)[0].min() >= 0
        assert not network.n_neurons or network.predict(far).min() >= 0


def test_a_network_carries_on_in_the_direction_of_its_curve():
    networks = fit(lambda a: np.sin(a) - a / 9, 1, effort=0.05)[0].networks_
    assert max(network.n_neurons for network in networks) > 1  # on one input
    for network in filter(lambda network: network.n_neurons, networks):
        for edge, outward in zip(network.ranges[:, 0], (-1, 1), strict=True):
            steps = np.diff(network.predict(edge + outward * np.c_[[-0.01, 0, 0.5, 1, 3, 30]]))
            assert (steps[2:] * steps[0] >= 0).all()


def test_a_formula_that_explodes_past_the_last_row_is_not_chosen():
    rng = np.random.default_rng(0)
    X = rng.lognormal(0, 0.5, (100, 2))
    y = 5 * X[:, 1] + rng.normal(0, 1, 100)
    y[np.argsort(X[:, 0])[-2:]] += [3, 6]  # a steep power of the first input fits these
    model = GMDHRegressor(max_symbols=16, random_state=0).fit(X, y)
    assert abs(model.predict([[2 * X[:, 0].max(), 1]])[0]) < 5 * y.max()


@pytest.mark.parametrize("limit", [1, 4, 40])
def test_max_symbols_holds_for_the_whole_front(limit):
    X, y = curved()
    model = GMDHRegressor(max_symbols=limit, effort=0.2, random_state=0)
    front = model.fit(X, y + np.sin(3 * X).sum(axis=1)).front_
    assert min(limit, 10) <= front["symbols"].max() <= limit


def test_the_short_model_is_one_line_with_its_own_error_and_intervals():
    def table(n_rows, seed):
        rng = np.random.default_rng(seed)
        X = rng.uniform(-1, 1, (n_rows, 12))
        return X, X @ np.linspace(1, 2, 12) + (X[:, :6] * X[:, 6:]).sum(axis=1) / 9

    model = GMDHRegressor(effort=0.15, intervals=True, random_state=0).fit(*table(150, 0))
    assert not model.network_.is_short
    assert model.select("short").network_.is_short
    new, measured = table(2000, 1)
    assert model.held_out_.short_rmse > 2 * model.held_out_.rmse
    assert model.held_out_.short_rmse == pytest.approx(rmse(model.predict(new), measured), rel=0.3)
    low, high = model.predict_interval(new)
    assert np.mean((low < measured) & (measured < high)) > 0.8

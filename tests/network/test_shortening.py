"""Networks as the estimator prints them: pruned, rounded, and extended beyond their rows."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.formula.samples import network, random_network, shortened, table
from tests.samples import curved, rmse


@pytest.mark.parametrize("origins", [None, [0.0123456, -3.54321, np.nan, np.nan, -1.23456]])
@pytest.mark.parametrize(("factor", "shift"), [(1, 0), (1e9, 0), (1, 1e6)])
def test_a_shortened_network_is_as_accurate_in_fewer_and_shorter_numbers(origins, factor, shift):
    X, y = curved(200, 4)
    X, genes = X * factor + shift, [0, 1, 2, 2, 0, 3, 3, 3]
    if origins:
        origins = [*(np.array(origins[:-1]) * factor + shift), origins[-1]]
    long = network(genes, X, y, origins=origins).refine(X, y)
    short = shortened(genes, X, y, origins=origins)
    assert rmse(short.predict(X), y) < 1.03 * rmse(long.predict(X), y)
    assert short.n_coefficients < long.n_coefficients
    assert not re.search(r"\.\d{11}", short.formula())


def test_the_ceiling_of_a_plane_in_logarithms_is_rounded_too():
    text = shortened([0, 1, 2, 3], *table(4), "linear", origins=np.zeros(5)).formula()
    assert re.search(r"^n3 = min\(.*, \d\.\d\d?\)$", text, re.M)


@given(seed=st.integers(0, 999).map(lambda k: 2 * k + 1))
def test_a_target_that_was_never_negative_is_never_predicted_so(seed):
    assert table(4, seed)[1].min() > 0
    far = np.random.default_rng(seed).normal(0, 1, (500, 4)) * np.logspace(0, 9, 500)[:, None]
    assert random_network(seed).predict(far).min() >= 0


@pytest.mark.parametrize("sign", [1, -1])
def test_the_extension_goes_on_in_the_curves_direction_at_each_edge(sign):
    x = np.linspace(0, 10, 100)[:, None]
    y = sign * ((x[:, 0] - 7) ** 2 - 5) + np.random.default_rng(0).normal(0, 0.1, 100)
    model = shortened([0], x, y)
    for outward in np.linspace(10, 30, 50), np.linspace(0, -20, 50):
        assert (sign * np.diff(model.predict(outward[:, None])) > 0).all()


@pytest.mark.parametrize("neuron", ["linear", "quadratic"])
def test_constant_columns_and_targets_shorten_soundly(neuron):
    X, y = curved(n_inputs=2)
    X = np.column_stack([X, np.full(80, 5)])
    padded, plain = (shortened(genes, X, y, neuron) for genes in ([0, 1, 2, 2], [0, 1]))
    assert rmse(padded.predict(X), y) < 1.03 * rmse(plain.predict(X), y)
    assert set(shortened([0, 1, 2, 2], X, np.full(80, 2.5), neuron).predict(3 * X)) == {2.5}

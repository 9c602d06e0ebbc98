import numpy as np
import pandas as pd
import pytest
from scipy import stats

from pymoo_gmdh import GMDHNetwork
from pymoo_gmdh.formula.columns import Columns
from pymoo_gmdh.formula.dataset import Dataset
from pymoo_gmdh.robust import Absolute, Relative, Uncertainty, sensitivity
from pymoo_gmdh.robust.uncertainty import Noise
from tests.samples import curved

COLUMNS = Columns(("N", "w", "LL"), "Su", named=True)
ROW = np.array([10.0, -20.0, 40.0, 100.0])


def errors(stated, n_tables=20_000):
    tables = Noise.of(stated, COLUMNS).draw(ROW[:, None], n_tables, np.random.default_rng(0))
    return tables[:, :, 0] - ROW[:, None]


@pytest.mark.parametrize(
    ("stated", "deviations"),
    [
        (0.1, [1, 2, 4, 10]),
        ("2.5%", [0.25, 0.5, 1, 2.5]),
        (Absolute(3), [3, 3, 3, 3]),
        ({"N": Absolute(2), "w": "5%", "LL": "exact"}, [2, 1, 0, 0]),
        ({1: 0.1, "target": Relative(0.2)}, [0, 2, 0, 20]),
        ([0.1, None, 0], [1, 0, 0, 0]),
        (
            {"Su": stats.uniform(-3, 6), "LL": Relative(stats.laplace(0, 0.1))},
            [0, 0, 32**0.5, 3**0.5],
        ),
        ({"N": stats.Normal(mu=0, sigma=2)}, [2, 0, 0, 0]),
    ],
)
def test_each_form_gives_its_deviations(stated, deviations):
    np.testing.assert_allclose(errors(stated).std(axis=1), deviations, rtol=0.03)


def test_a_distribution_keeps_its_shape():
    skewed = stats.gamma(2, loc=-1)
    assert stats.kstest(errors({"w": skewed})[1], skewed.cdf).pvalue > 0.01


@pytest.mark.parametrize(
    "correlation",
    [
        {("LL", "N"): 0.7},
        [[1, 0, 0.7], [0, 1, 0], [0.7, 0, 1]],
        pd.DataFrame([[1, 0.7], [0.7, 1]], columns=["LL", "N"]),
    ],
)
def test_columns_correlate_as_stated(correlation):
    expected = np.eye(4)
    expected[0, 2] = expected[2, 0] = 0.7
    drawn = errors(Uncertainty(Absolute(1), correlation))
    np.testing.assert_allclose(np.cov(drawn), expected, atol=0.03)


def test_latin_draws_fill_each_stratum_once():
    strata = np.floor(50 * stats.norm.cdf(errors(Uncertainty(Absolute(1), draws="lhs"), 50)))
    assert (np.sort(strata, axis=1) == np.arange(50)).all()
    assert (strata[0] != strata[1]).any()


@pytest.mark.parametrize(
    ("stated", "cause"),
    [
        (10, "write '10%' or Absolute"),
        (-0.1, "zero or more"),
        (float("nan"), "zero or more"),
        ("ten", "percentage"),
        ({"ll": 0.1}, "'ll'.*nearest: .*'LL'"),
        ([0.1], "1 figures for 3 inputs"),
        (stats.norm(0, -1), "invalid parameters"),
        (Uncertainty(0.1, {("N", "w"): 0.9, ("N", "LL"): 0.9, ("w", "LL"): -0.9}), "contradict"),
        (Uncertainty(0.1, np.eye(2)), "3 by 3"),
    ],
)
def test_bad_statements_are_refused_with_the_cause(stated, cause):
    with pytest.raises(ValueError, match=cause):
        Noise.of(stated, COLUMNS)


def test_noisy_copies_weigh_as_much_as_the_table_and_keep_its_target():
    data = Dataset.of(*curved(), np.linspace(1, 2, 80))
    copies = Noise.of(0.1, data.columns).copies(data, 50, np.random.default_rng(0))
    np.testing.assert_allclose(copies.weights.reshape(50, 80).sum(axis=0), data.weights)
    np.testing.assert_allclose(copies.X.reshape(50, 80, 5).mean(axis=0), data.X, rtol=0.01)
    np.testing.assert_array_equal(copies.y[-80:], data.y)


def test_spread_and_contributions_of_a_plane_are_known():
    X, _ = curved(2000, 3)
    plane = GMDHNetwork.fit("ac", X, X @ [2, 0, -1], neuron="linear")
    expected = 0.1 * np.hypot(2 * X[:50, 0], X[:50, 2])
    np.testing.assert_allclose(sensitivity.spread(plane, X[:50], 0.1), expected, rtol=0.03)
    shares = sensitivity.contributions(plane, X, {0: Absolute(1), 1: Absolute(9), 2: Absolute(2)})
    np.testing.assert_allclose(shares.T, [[0.8, 0, 0.2], [0.5, 0, 0.5]], atol=0.02)
    assert not sensitivity.contributions(plane, X, {"target": 0.1})["noise"].any()

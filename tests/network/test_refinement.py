import numpy as np
import pytest
from sklearn.linear_model import BayesianRidge

from pymoo_gmdh import GMDHNetwork
from pymoo_gmdh.formula.dataset import Dataset
from pymoo_gmdh.network.layout import Layout
from pymoo_gmdh.network.log_scales import scale_choices
from pymoo_gmdh.network.refinement import JointFit
from tests.formula.samples import by_numpy, network
from tests.samples import curved, rmse

SHARED = (((0, 1), 2), ((0, 1), 3))  # a neuron with two readers


@pytest.mark.parametrize("neuron", ["linear", "bilinear", "quadratic"])
@pytest.mark.parametrize("origin", [np.nan, 0.0])
def test_the_jacobian_equals_differences_of_predictions(neuron, origin):
    X, y = curved(1100)
    data = Dataset.of(X, y, np.linspace(0.5, 2, len(y)))
    joint = JointFit.of(Layout.of(SHARED, neuron, False, np.full(6, origin)), data, n_steps=0)
    jacobian, errors = joint.fit.linearise(joint.rows(data))
    scale = np.sqrt(data.weights) / joint.unit

    def nudged(change):
        return by_numpy(joint.polynomial(joint.fit.values + change).formula(), X.T[:4])["y"]

    np.testing.assert_allclose(errors, (y - nudged(0)) * scale, atol=1e-12)
    slopes = [(nudged(h) - nudged(-h)) / 2e-6 * scale for h in 1e-6 * np.eye(len(jacobian))]
    np.testing.assert_allclose(jacobian, slopes, atol=1e-7)


def test_refinement_finds_what_neuron_wise_fitting_cannot():
    (X, y), (new, truth) = curved(150, scatter=0.001), curved(seed=1, scatter=0)
    plain = GMDHNetwork.fit("abcc", X, y)
    before = plain.predict(new)
    assert rmse(plain.refine(X, y).predict(new), truth) < 0.002 < 0.05 < rmse(before, truth)
    np.testing.assert_array_equal(plain.predict(new), before)


def test_curvature_shrinks_away_on_a_noisy_linear_table():
    X, new = curved(60)[0], curved(500, seed=1)[0]
    y = X.sum(axis=1) + np.random.default_rng(0).normal(0, 0.7, 60)
    plain = GMDHNetwork.fit("abcdeeee", X, y)
    errors = [rmse(model.predict(new), new.sum(axis=1)) for model in (plain.refine(X, y), plain)]
    assert errors[0] < 0.7 * errors[1]


def test_a_refined_linear_network_is_bayesian_ridge_regression():
    X, y = curved(30, scatter=3)
    standard = (X - X.mean(axis=0)) / X.std(axis=0)
    model = GMDHNetwork.fit("abcdeeee", X, y, neuron="linear").refine(X, y)
    expected = BayesianRidge().fit(standard, y).predict(standard)
    assert rmse(model.predict(X), expected) < 0.03 * expected.std()


def test_linearised_refits_equal_real_ones_for_a_single_neuron():
    X, y = curved(60, 2, scatter=0.5)
    data, left_out = Dataset.of(X, y, np.linspace(0.5, 1.5, 60)), np.arange(12)
    fit = JointFit.of(Layout.of((0, 1), "quadratic", False), data, 30).refitted(data, 30)
    moved = fit.refitted(data.rows(slice(12, None)), 30).predict(X) - fit.predict(X)
    np.testing.assert_allclose(fit.shifts(data, [left_out])[0], moved, atol=0.01 * np.ptp(moved))


def test_only_skewed_columns_get_logarithms_and_units_do_not_matter():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.lognormal(0, 1, 500), rng.random(500), rng.random(500) < 0.1])
    plain, inputs, both = scale_choices(Dataset.of(X, X[:, 0] ** 2))
    assert np.isnan(plain).all()
    assert np.isnan([inputs, both]).tolist() == [
        [False, True, True, True],
        [False, True, True, False],
    ]
    assert inputs[0] < X[:, 0].min()
    assert scale_choices(Dataset.of(7 * X + 3, X[:, 1]))[1][0] == pytest.approx(7 * inputs[0] + 3)


def test_rows_below_a_logarithms_origin_are_refused():
    X, y = curved()
    model = network([0, 1], X, y, origins=np.zeros(6))
    with pytest.raises(ValueError, match="logarithm of 'x0'"):
        model.refine(X - 2, y)
    with pytest.raises(ValueError, match="logarithm of 'y'"):
        model.refine(X, -y)

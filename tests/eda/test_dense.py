"""The Gaussian process and its acquisition, against scikit-learn, SciPy and finite differences."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pymoo.core.problem import Problem
from pymoo.core.variable import Binary, Choice, Integer, Real
from scipy import integrate, stats
from scipy.optimize import approx_fprime
from scipy.spatial.distance import cdist
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RationalQuadratic

from pymoo_gmdh.eda.coding import Coding
from pymoo_gmdh.eda.dense.acquisition import least_gains, log_improvement
from pymoo_gmdh.eda.dense.geometry import Geometry
from pymoo_gmdh.eda.dense.nearness import nearness
from pymoo_gmdh.eda.dense.process import GaussianProcess
from pymoo_gmdh.eda.dense.tuner import Tuner, warp

seeds = st.integers(0, 10_000)
KERNEL = RationalQuadratic(length_scale=0.5, alpha=2)  # (1 + r²)⁻²
MIXED = {
    "on": Binary(),
    "count": Integer(bounds=(-2, 6)),
    "kind": Choice(options=list("abcd")),
    "size": Real(bounds=(1, 3)),
}


def geometry_of(problem):
    return Geometry(Coding(problem, True, None))


def sample(seed):
    rng = np.random.default_rng(seed)
    X = rng.random((25, 3))
    return X, np.sin(4 * X[:, 0]) + X[:, 1], rng.uniform(0.2, 3, 3), rng.random((6, 3))


@given(seeds)
def test_nearness_is_a_function_of_the_distance(seed):
    rows, others = np.random.default_rng(seed).integers(3, size=(2, 9, 5)) / 2
    expected = 1 / (1 + cdist(rows, others, "sqeuclidean"))
    np.testing.assert_allclose(nearness(rows, others.T.copy()), expected)


@given(seeds)
def test_the_posterior_is_scikit_learns(seed):
    X, y, weights, new = sample(seed)
    process, roots = GaussianProcess.fit(X, y, weights, 1e-3), np.sqrt(weights)
    reference = GaussianProcessRegressor(KERNEL, alpha=1e-3, optimizer=None)
    mean, deviation = reference.fit(X * roots, y - process.mean).predict(new * roots, True)
    expected = process.mean + mean, np.sqrt(process.variance) * deviation
    np.testing.assert_allclose(process.predict(new), expected, atol=1e-8)


@given(seeds)
def test_believing_a_point_is_refitting_with_its_prediction(seed):
    X, y, weights, new = sample(seed)
    process = GaussianProcess.fit(X, y, weights, 1e-3)
    refit = GaussianProcess.fit(
        np.r_[X, new[:1]], np.r_[y, process.predict(new[:1])[0]], weights, 1e-3
    )
    mean, deviation = refit.predict(new)
    expected = mean, deviation * np.sqrt(process.variance / refit.variance)
    np.testing.assert_allclose(process.believing(new[0]).predict(new), expected, atol=1e-8)


def test_the_tangent_is_the_slope_of_the_mean():
    X, y, weights, new = sample(0)
    process = GaussianProcess.fit(X, y, weights, 1e-3)
    slopes = [approx_fprime(x, lambda x: process.predict(x[None])[0][0]) for x in new]
    np.testing.assert_allclose(process.tangent(new)[1], slopes, atol=1e-4)


def test_the_tuner_follows_the_slope_of_the_likelihood():
    X, y, _, _ = sample(1)
    y -= np.median(y)

    def log_likelihood(settings):
        log_weight, log_noise, power, *own = settings
        K = KERNEL(X * np.sqrt(np.exp(log_weight + own) / 3)) + np.exp(log_noise) * np.eye(len(X))
        z, pull = stats.yeojohnson(y, power), np.linalg.inv(K).sum(axis=0)
        z -= pull @ z / pull.sum()
        density = stats.multivariate_normal(cov=K * (z @ np.linalg.solve(K, z)) / len(z))
        return density.logpdf(z) + (power - 1) * np.sign(y) @ np.log1p(np.abs(y))

    tuner = Tuner(geometry_of(Problem(n_var=3, xl=0, xu=1, vtype=float)))
    tuner.settings = np.array([0.5, -4, 0.6, 0.3, -0.2, 0.1])
    expected = approx_fprime(tuner.settings, log_likelihood, 1e-6)
    np.testing.assert_allclose(tuner.evidence(X, y)[1], expected, atol=1e-3)


def test_the_tuner_learns_which_variable_is_idle():
    X, y, _, _ = sample(2)
    tuner = Tuner(geometry_of(Problem(n_var=3, xl=0, xu=1, vtype=float)))
    process = tuner.fit(X, y - np.median(y), n_steps=40)
    assert process.roots[2] < process.roots[0] / 10


@given(st.floats(-1, 3))
def test_the_warp_is_yeo_and_johnsons(power):
    y = np.linspace(-5, 5, 11)
    np.testing.assert_allclose(warp(y, power), stats.yeojohnson(y, power), rtol=1e-6)


@pytest.mark.parametrize("z", [-300.0, -30.0, -24.0, -5.0, -0.5, 0.0, 2.0, 8.0])
def test_expected_improvement_is_the_integral_even_far_in_the_tail(z):
    end = 50 / max(-z, 1)
    scaled = integrate.quad(lambda gain: gain * np.exp(z * gain - gain**2 / 2), 0, end)[0]
    expected = np.log(3 * scaled) + stats.norm.logpdf(z)
    assert log_improvement(1 + 3 * z, 1.0, 3.0) == pytest.approx(expected)


@given(seeds)
def test_a_gain_is_the_least_over_the_front_of_the_greatest_in_an_objective(seed):
    rng = np.random.default_rng(seed)
    front, means, deviations = rng.normal(size=(6, 3)), rng.normal(size=(3, 5)), rng.random((3, 5))
    gains = np.vectorize(log_improvement)(front[:, :, None], means, deviations)
    np.testing.assert_allclose(least_gains(front, means, deviations), gains.max(axis=1).min(axis=0))


def test_numbers_are_near_by_value_and_all_options_are_equally_far():
    points = np.array([[0, -2, 0, 1], [0, 0, 0, 1], [0, -2, 1, 1], [0, -2, 3, 1], [0, -2, 0, 2.0]])
    X = geometry_of(Problem(vars=MIXED)).features(points)
    assert cdist(X[:1], X[1:])[0] == pytest.approx([0.25, 1, 1, 0.5])


@given(seeds)
def test_neighbours_are_valid_points_and_include_every_other_option(seed):
    geometry, rng = geometry_of(Problem(vars=MIXED)), np.random.default_rng(seed)
    coding = geometry.coding
    leaders = coding.random(5, rng)
    for near in geometry.neighbours(leaders[:2], leaders, rng):
        np.testing.assert_array_equal(coding.from_X(coding.to_X(near)), near)
        assert set(near[:, 2]) == {0, 1, 2, 3}

"""Regions are judged on synthetic designs, by the flags of a plane in all or some inputs."""

import itertools
import json
import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.distance import mahalanobis

from pymoo_gmdh import GMDHNetwork
from pymoo_gmdh.formula import ellipsoids
from pymoo_gmdh.formula.dataset import Dataset
from pymoo_gmdh.formula.region import Survey
from pymoo_gmdh.network.model import dumps
from pymoo_gmdh.short.forms import Factor, Term
from tests.formula.samples import line, renamed


def placed(X, used=None):
    """The sum of the `used` inputs, with its region in X."""
    used = range(X.shape[1]) if used is None else used
    model = line(tuple(Term(1.0, (Factor(j),)) for j in used), X)
    return replace(model, region=Survey(Dataset.of(X, X[:, 0])).region(model.used_inputs))


def ring(rng, n):
    angles = rng.uniform(0, 2 * np.pi, n)
    return np.column_stack([np.cos(angles), np.sin(angles)]) * rng.normal(1, 0.05, (n, 1))


def corner(rng, n):
    X = rng.random((5 * n, 2))
    return X[X.min(axis=1) < 0.25][:n]


CENTRES = np.array([[0, 0, 0], [5, 0, 5], [0, 5, 5]])
DESIGNS = {  # each with a row inside all its ranges that is far from all its rows
    "correlated": (lambda r, n: r.normal(size=(n, 1)) + r.normal(0, 0.2, (n, 4)), [1, -1, 0, 0]),
    "ring": (ring, [0, 0]),
    "corner": (corner, [0.6, 0.6]),
    "clusters": (lambda r, n: r.choice(CENTRES, n) + r.normal(0, 0.4, (n, 3)), [1.7, 1.7, 3.3]),
    "decades": (
        lambda r, n: 10 ** (r.uniform(-3, 3, (n, 1)) + r.normal(0, 0.2, (n, 2))),
        [0.01, 1],
    ),
    "two levels": (lambda r, n: np.repeat(r.integers(2, size=(n, 1)), 2, 1).astype(float), [0, 1]),
}


@pytest.mark.parametrize("n_rows", [120, 3000])
@pytest.mark.parametrize("name", DESIGNS)
def test_a_new_combination_is_flagged_and_rows_like_the_tables_are_not(name, n_rows):
    (draw, far), rng = DESIGNS[name], np.random.default_rng(0)
    model = placed(X := draw(rng, n_rows))
    assert (X.min(axis=0) <= far).all()
    assert (far <= X.max(axis=0)).all()
    assert model.out_of_range([far]).all()
    assert not model.out_of_range(X).any()
    usual, distances = model.region.usual_distance, model.distance(X)
    assert np.mean(distances <= usual - 0.03) < 0.8 < np.mean(distances <= usual) + 0.02
    assert np.mean(model.distance(draw(rng, 2000)) > 1) < 0.03


@pytest.mark.parametrize(("levels", "n_inputs"), [(2, 3), (2, 6), (3, 3), (4, 3), (10, 2)])
def test_a_grid_is_filled_in(levels, n_inputs):
    X = np.array(list(itertools.product(range(levels), repeat=n_inputs)) * 3, float)
    between = np.random.default_rng(0).uniform(0, levels - 1, (2000, n_inputs))
    assert placed(X).out_of_range(between).mean() < 0.03


VALUES = st.sampled_from([0.0, 1.0, 2.0, 1e-9, 1e9, 1e6 + 0.1]) | st.integers(-999, 999).map(float)


@given(arrays(float, st.tuples(st.integers(2, 80), st.integers(1, 5)), elements=VALUES))
def test_no_fitted_row_is_flagged(X):
    model = placed(X, range(0, X.shape[1], 2))
    assert (model.distance(X) < 1).all()


def test_an_ellipsoid_measures_mahalanobis_distance():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(4000, 3)) @ rng.normal(size=(3, 3))
    whole = ellipsoids.enclosing(points, 3)[0]
    inverse = np.linalg.inv(np.cov(points.T))
    expected = [mahalanobis(point, points.mean(axis=0), inverse) for point in points[:50]]
    ratios = np.linalg.norm(points[:50] @ whole[:, 1:].T + whole[:, 0], axis=1) / expected
    assert ratios == pytest.approx(ratios[0], rel=0.01)


def test_distances_depend_on_neither_units_nor_the_order_of_rows():
    rng = np.random.default_rng(0)
    X, new = ring(rng, 200), rng.normal(size=(50, 2))
    other = placed(rng.permutation(X) * [1e9, 1e-6] + [0, 1])
    assert other.distance(new * [1e9, 1e-6] + [0, 1]) == pytest.approx(
        placed(X).distance(new), 1e-3
    )


def test_an_unused_input_counts_only_if_it_was_tied_to_a_used_one_and_is_given():
    rng = np.random.default_rng(0)
    a, spare = rng.uniform(-1, 1, (2, 200))
    X = np.column_stack([a, a**2 + rng.normal(0, 0.03, 200), spare])
    model = renamed(placed(X, [0]), ["a", "tied", "spare"], "y")
    new = pd.DataFrame({"a": 0.0, "tied": [0.0, 0.8, np.nan], "spare": [50.0, 0.0, 0.0]})
    assert model.optional_inputs == (1,)
    assert model.out_of_range(new).tolist() == [False, True, False]
    assert not model.out_of_range(new[["a"]]).any()


@pytest.mark.parametrize(("n_rows", "n_inputs"), [(30, 3), (20_000, 3), (5000, 40)])
def test_the_saved_summary_is_small_and_holds_no_row(n_rows, n_inputs):
    X = np.random.default_rng(0).random((n_rows, n_inputs))
    region = (model := placed(X)).region
    saved = json.loads(dumps(model))["region"]["ellipsoids"]
    assert sum(len(row) for ellipsoid in saved for row in ellipsoid) < 1000
    points = np.column_stack([axis.scaled(X[:, axis.column]) for axis in region.axes])
    for ellipsoid in region.ellipsoids:
        along = points[:, : len(ellipsoid)] @ ellipsoid[:, 1:].T + ellipsoid[:, 0]
        distances = np.linalg.norm(along, axis=1)
        assert np.sum(distances < 1) >= ellipsoids.LEAST_ROWS
        assert distances.min() > 1e-3


def test_use_does_not_change_a_models_pickle():
    model = placed(ring(np.random.default_rng(0), 50))
    before = pickle.dumps(model)
    model.distance([[0, 0]])
    assert pickle.dumps(model) == before


def test_refining_on_other_rows_moves_the_region():
    rng = np.random.default_rng(0)
    X, filled = ring(rng, 200), rng.uniform(-1, 1, (200, 2))
    model = placed(X)
    refined = model.refine(filled, filled.sum(axis=1))
    assert model.distance([[0, 0]]) > 1 > refined.distance([[0, 0]])
    assert GMDHNetwork.fit("ab", X, X[:, 0]).distance([[0, 0]]) == 0

"""Plots of models with categories, gaps and classes."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss, roc_auc_score

from pymoo_gmdh import GMDHClassifier, GMDHRegressor
from pymoo_gmdh.formula.intervals import Calibration
from pymoo_gmdh.plots import (
    plot_error_distributions,
    plot_front,
    plot_network,
    plot_reliability,
    plot_response,
    plot_roc,
    plot_symbols,
)

SLOPES = {"clay": 6, "$sand^$": 2, "silt": 4}


@pytest.fixture(scope="module")
def soils():
    """Synthetic: y = k[soil] N, where silt is the commonest soil and one N is missing."""
    X = pd.DataFrame({"soil": [*SLOPES, "silt"] * 20, "N": np.geomspace(5, 40, 80)})
    X["N"] = np.random.default_rng(0).permutation(X.N)
    y = (X.soil.map(SLOPES) * X.N).rename("y")
    network = GMDHRegressor(effort=0.1, random_state=0).fit(X, y).network_
    return network, X.assign(N=X.N.mask(X.index == 3)), y


@pytest.fixture(scope="module")
def classifiers(soils):
    """For two classes and for three, each with its outcome."""
    _, X, y = soils
    risk = y + np.random.default_rng(0).normal(0, 20, len(y))
    outcomes = np.where(risk > 60, "yes", "no"), np.digitize(risk, [40, 80])
    return [(GMDHClassifier(effort=0.03, random_state=0).fit(X, own), own) for own in outcomes]


def test_a_categorys_response_has_a_point_and_an_interval_for_each_level(soils):
    network, X, _ = soils
    network = replace(network, calibration=Calibration((), np.full(50, 1.5)), region=None)
    ax = plot_response(network, X, "soil")
    ax.figure.draw_without_rendering()
    names = [label.get_text().replace("\\", "") for label in ax.get_xticklabels()]
    expected = np.array([SLOPES[name] for name in names]) * X.N.median()
    assert ax.lines[0].get_ydata() == pytest.approx(expected, rel=0.01)
    bars = np.array(ax.collections[0].get_segments())[:, :, 1]
    assert np.ptp(bars, axis=1) == pytest.approx([3] * 3)


def test_a_numbers_response_ignores_gaps_and_takes_the_commonest_level(soils):
    network, X, _ = soils
    N, predicted = plot_response(network, X, "N").lines[0].get_data()
    assert N[[0, -1]] == pytest.approx([X.N.min(), X.N.max()])
    assert predicted == pytest.approx(SLOPES["silt"] * N, rel=0.01)


def test_noisy_tables_keep_their_gaps_and_levels(soils):
    network, X, y = soils
    box = plot_error_distributions({"D": network}, X, y, "0.01%", n_samples=9).patches[0]
    rmse = np.sqrt(np.mean((network.predict(X) - y) ** 2))
    assert box.get_path().get_extents().x0 == pytest.approx(rmse, rel=0.02)


def test_the_diagram_marks_a_category(soils):
    names = [label.get_text() for label in plot_network(soils[0]).get_yticklabels()]
    assert names == ["soil (3 levels)", "N"]


def test_a_classifiers_responses_are_its_probabilities(soils, classifiers):
    for (classifier, _), drawn in zip(classifiers, [[1], [0, 1, 2]], strict=True):
        lines = plot_response(classifier.network_, soils[1], "N").lines[:-1]  # the last is the rug
        rows = pd.DataFrame({"soil": "silt", "N": lines[0].get_xdata()})
        curves = np.transpose([line.get_ydata() for line in lines])
        assert curves == pytest.approx(classifier.predict_proba(rows)[:, drawn])


def test_a_classifiers_errors_are_log_losses(soils, classifiers):
    X, (classifier, y) = soils[1], classifiers[0]
    ax = plot_error_distributions({"D": classifier.network_}, X, y, "0.01%", n_samples=9)
    expected = log_loss(y, classifier.predict_proba(X))
    assert ax.patches[0].get_path().get_extents().x0 == pytest.approx(expected, rel=0.01)
    assert plot_symbols(classifier.front_).get_ylabel() == "Search log loss"
    assert plot_front(classifier.front_).get_xlabel().endswith("(log loss)")


def test_the_area_under_each_roc_curve_is_its_classs_auc(soils, classifiers):
    for (classifier, y), drawn in zip(classifiers, [[1], [0, 1, 2]], strict=True):
        classes, chances = classifier.classes_, classifier.predict_proba(soils[1])
        curves = plot_roc(y, chances, classes).lines[:-1]
        areas = [np.trapezoid(line.get_ydata(), line.get_xdata()) for line in curves]
        assert areas == pytest.approx(
            [roc_auc_score(y == classes[k], chances[:, k]) for k in drawn]
        )


def test_reliability_sets_the_measured_share_against_the_probability():
    chance = np.repeat([0.2, 0.9], 20)
    measured = ["b"] * 5 + ["a"] * 15 + ["b"] * 10 + ["a"] * 10
    given = np.column_stack([1 - chance, chance])
    line = plot_reliability(measured, given, ["a", "b"]).lines[0]
    assert line.get_xydata().ravel() == pytest.approx([0.2, 0.25, 0.9, 0.5])
    with pytest.raises(ValueError, match="row 0 of measured has none"):
        plot_reliability(measured, given, ["a", "c"])
    with pytest.raises(ValueError, match="must have the shape"):
        plot_roc(measured, chance, ["a", "b"])

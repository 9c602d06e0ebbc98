from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from pymoo_gmdh import GMDHNetwork, GMDHRegressor
from pymoo_gmdh.formula.intervals import Calibration
from pymoo_gmdh.plots import (
    plot_contributions,
    plot_error_distributions,
    plot_network,
    plot_predictions,
    plot_residuals,
    plot_response,
)
from pymoo_gmdh.plots.style import MOST_POINTS
from pymoo_gmdh.robust import Absolute
from pymoo_gmdh.robust.sensitivity import contributions, spread


@pytest.fixture(scope="module")
def plane():
    """y = 3 + 2a - b, where b spans four decades."""
    X = pd.DataFrame({"a": np.linspace(1, 5, 41), "b": np.roll(np.geomspace(1e-3, 10, 41), 20)})
    y = 3 + 2 * X["a"] - X["b"]
    return GMDHNetwork.fit("ab", X, y, neuron="linear"), X, y


@pytest.fixture(scope="module")
def ratio():
    """The constant and the short formula for y = 3a / b, and a table with an idle column."""
    X = pd.DataFrame(np.random.default_rng(0).uniform(1, 3, (40, 3)), columns=["a", "idle", "b"])
    y = (3 * X.a / X.b).rename("y")
    regressor = GMDHRegressor(effort=0.05, random_state=0).fit(X, y)
    return regressor.networks_[0], regressor.select("short").network_, X, y


def row_names(ax):
    return [label.get_text() for label in ax.get_yticklabels()]


def test_the_diagrams_lines_join_each_neuron_to_its_sources(network):
    ax = plot_network(network)
    names = {(0, y): name for y, name in enumerate(row_names(ax))}
    names |= {text.xy: text.get_text() for text in ax.texts[:-1]}
    joined = set()
    for start, end in ax.collections[0].get_segments():
        source = names[tuple(start)]
        joined.add((source, names.setdefault(tuple(end), source)))

    nodes = [*network.input_names, "n1", "n2", "n3", "n4", "n5"]
    links = {(nodes[s], f"n{k + 1}") for k, pair in enumerate(network.layout.links) for s in pair}
    assert {(source, end) for source, end in joined if source != end} == links


def test_a_formulas_diagram_joins_its_inputs_to_one_box(ratio):
    constant, formula, *_ = ratio
    for model, names in (formula, ["a", "b"]), (constant, []):
        ax = plot_network(model)
        assert row_names(ax) == names
        assert [text.get_text() for text in ax.texts] == [f"y = {model.structure}"]
        ends = [tuple(end) for _, end in ax.collections[0].get_segments()]
        assert ends == [ax.texts[0].get_position()] * len(names)


def test_a_formulas_response_and_shares_follow_its_law(ratio):
    _, formula, X, _ = ratio
    b, predicted = plot_response(formula, X, "b", noise="1%").lines[0].get_data()
    assert predicted == pytest.approx(3 * X.a.median() / b)
    shares = contributions(formula, X, "1%")
    assert shares["noise"].tolist() == pytest.approx([0.5, 0, 0.5], abs=0.02)


def test_a_constant_responds_to_nothing(ratio):
    constant, _, X, y = ratio
    assert np.ptp(plot_response(constant, X, "a", noise="5%").lines[0].get_ydata()) == 0
    assert spread(constant, X, "5%").tolist() == [0] * len(X)
    shares = contributions(constant, X, "5%")
    assert shares.to_numpy().tolist() == [[0, 0]] * 3
    assert plot_contributions(shares).texts[0].get_text() == "No input changes the prediction"
    box = plot_error_distributions({"0": constant}, X, y, "1%").patches[0].get_path()
    rmse = np.sqrt(np.mean((y - constant.predict(X)) ** 2))
    assert box.get_extents().x0 == pytest.approx(rmse, rel=0.02)


def test_a_wide_diagram_with_long_names_has_nothing_overlapping_or_cut_off():
    names = [f"Effective overburden pressure at the depth of probe {j} (kPa)" for j in range(30)]
    X = pd.DataFrame(np.random.default_rng(0).random((60, 30)), columns=names)
    parts = [str(j % 30) for j in range(32)]
    while len(parts) > 1:
        parts = [f"({a},{b})" for a, b in zip(parts[::2], parts[1::2], strict=True)]
    ax = plot_network(GMDHNetwork.fit(parts[0], X, X.sum(axis=1).rename(names[0] + " again")))
    ax.figure.draw_without_rendering()

    assert sorted(name.replace("\n", " ") for name in row_names(ax)) == sorted(names)
    boxes = [text.get_window_extent() for text in [*ax.texts, *ax.get_yticklabels()]]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert all(ax.figure.bbox.contains(*corner) for box in boxes for corner in box.corners())


def test_names_are_never_read_as_mathtext(plane):
    _, X, y = plane
    X, y = X.rename(columns={"a": r"$\nonsense$"}), y.rename("$x^$")
    network = replace(GMDHNetwork.fit("ab", X, y), units={r"$\nonsense$": "kPa"})
    response = plot_response(network, X, 0)
    assert response.get_xlabel() == r"\$\nonsense\$ (kPa)"
    for ax in (
        response,
        plot_network(network),
        plot_predictions(y, y),
        plot_contributions(pd.DataFrame({"effect": [0.5, 0.5]}, index=X.columns)),
        plot_error_distributions({"$^$": network}, X, y, "1%", n_samples=5),
    ):
        ax.figure.draw_without_rendering()  # either name is an error as mathtext


def test_predictions_are_drawn_against_measurements():
    ax = plot_predictions(pd.Series([1.0, 2.0], name="Su"), [3.0, 4.0])
    assert ax.lines[0].get_xydata().tolist() == [[1, 3], [2, 4]]
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("Measured Su", "Predicted Su")


def test_many_predictions_are_sampled_in_pairs():
    measured = np.arange(50_000.0)
    points = plot_predictions(measured, 2 * measured).lines[0].get_xydata()
    assert len(points) == MOST_POINTS
    assert (points[:, 1] == 2 * points[:, 0]).all()


def test_an_error_box_sits_at_the_noise_that_passes_through(plane):
    network, X, y = plane
    ax = plot_error_distributions({"D": network}, X, y, {"a": Absolute(0.1)})
    box = ax.patches[0].get_path().get_extents()
    assert 0.17 < box.x0 < 2 * 0.1 < box.x1 < 0.23
    with pytest.raises(ValueError, match="state the table's noise"):
        plot_error_distributions({"D": network}, X, y, None)


def test_a_response_holds_the_other_inputs_at_their_medians(plane):
    network, X, _ = plane
    ax = plot_response(network, X, "b")
    b, predicted = ax.lines[0].get_data()
    assert ax.get_xscale() == "log"
    assert b == pytest.approx(np.geomspace(1e-3, 10, len(b)))
    assert predicted == pytest.approx(3 + 2 * 3 - b, abs=1e-6)
    with pytest.raises(ValueError, match="no input 'c'"):
        plot_response(network, X, "c")


def test_a_responses_bands_are_the_interval_and_the_noise(plane):
    network, X, _ = plane
    network = replace(network, calibration=Calibration((), np.full(50, 1.5)))
    ax = plot_response(network, X, "a", noise={"a": Absolute(0.1)})
    for band, half_width in zip(ax.collections, [1.5, 2 * 2 * 0.1], strict=True):
        a, edge = band.get_paths()[0].vertices.T
        assert abs(edge - (3 + 2 * a - 0.1)) == pytest.approx(half_width, rel=0.03)


def test_contributions_are_sorted_and_leave_out_idle_inputs():
    shares = pd.DataFrame({"effect": [0.2, 0, 0.8], "noise": [0.7, 0, 0.3]}, index=list("abc"))
    ax = plot_contributions(shares)
    assert row_names(ax) == ["c", "a"]
    assert [[bar.get_width() for bar in bars] for bars in ax.containers] == [[0.8, 0.2], [0.3, 0.7]]


def test_one_kind_of_share_is_named_on_its_axis():
    ax = plot_contributions(pd.DataFrame({"effect": [0.2, 0.8]}, index=list("ab")))
    assert (ax.get_xlabel(), ax.get_legend()) == ("Share of the variation", None)


def test_jupyter_shows_the_formula_with_names_as_text(plane):
    _, X, y = plane
    html = GMDHNetwork.fit("ab", X.rename(columns={"a": "<b>x</b>"}), y)._repr_html_()
    assert "y from &lt;b&gt;x&lt;/b&gt;, b" in html
    assert "\nn1 = " in html
    assert "<b>" not in html


def test_residuals_are_measured_less_predicted():
    ax = plot_residuals([1.0, 5.0], [2.0, 3.0], name="Su")
    assert ax.lines[0].get_xydata().tolist() == [[2, -1], [3, 2]]
    assert ax.get_xlabel() == "Predicted Su"

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from pymoo.optimize import minimize

from pymoo_gmdh import GMDHNSGA2, GMDHProblem, RobustGMDHProblem, select_robust
from pymoo_gmdh.plots import (
    front_table,
    plot_convergence,
    plot_front,
    plot_objectives,
    plot_symbols,
    plot_variances,
)
from pymoo_gmdh.robust import design_points

FRONT = pd.DataFrame(
    {
        "te": [3.0, 1.0, 2.0, 2.5],
        "pe": [4.0, 9.0, 5.0, 8.0],
        "mean_te": [4.0, 2.0, 3.0, 6.0],
        "mean_pe": [5.0, 5.0, 5.0, 5.0],
        "var_te": [0.0, 1.0, 1e2, 1e4],
        "var_pe": [1.0, 1e8, 1e2, 1e4],
        "point": ["AD", "B", "C", ""],
        "recommended": [False, False, False, True],
        "short": [False, True, False, False],
        "symbols": [1, 5, 30, 80],
        "neurons": [0, 0, 1, 4],
        "rmse": [9.0, 3.0, 4.0, 2.0],
    }
)


def search(problem_type, clay, **options):
    X, y = clay
    problem = problem_type(X[:50], y[:50], X[50:], y[50:], max_layers=3, **options)
    return minimize(problem, GMDHNSGA2(pop_size=20), ("n_gen", 5), seed=1, save_history=True)


@pytest.fixture(scope="module")
def robust(clay):
    return search(RobustGMDHProblem, clay, n_samples=20)


def drawn(ax):
    return {line.get_label().split(":")[0]: line.get_xydata().tolist() for line in ax.lines}


def test_a_regressors_front_is_drawn_at_its_noise_free_errors():
    assert drawn(plot_front(FRONT)) == {
        "models": [[3, 4], [1, 9], [2, 5], [2.5, 8]],
        "front in this plane": [[1, 9], [2, 5], [3, 4]],
        "A": [[3, 4]],
        "B": [[1, 9]],
        "C": [[2, 5]],
        "D": [[3, 4]],
        "recommended": [[2.5, 8]],
    }


def test_error_is_drawn_against_symbols():
    ax = plot_symbols(FRONT, name="Su")
    assert drawn(ax) == {
        "least error so far": [[1, 9], [5, 3], [80, 2]],
        "formulas": [[1, 9], [5, 3]],
        "networks": [[30, 4], [80, 2]],
        "short": [[5, 3]],
        "recommended": [[80, 2]],
    }
    assert (ax.get_ylabel(), ax.get_yscale()) == ("Search RMSE: Su", "linear")


def test_models_that_were_chosen_by_relative_error_are_drawn_at_it():
    ax = plot_symbols(FRONT.assign(relative_error=[0.75, 0.25, 0.125, 0.03125]))
    assert drawn(ax)["formulas"] == [[1, 75], [5, 25]]
    assert (ax.get_ylabel(), ax.get_yscale()) == ("Search relative error, %", "log")


def test_an_exact_formula_stays_in_view():
    low, high = plot_symbols(FRONT.assign(rmse=[9.0, 0.0, 4.0, 2.0])).get_ylim()
    assert low < 0 < 9 < high


def test_a_results_front_has_no_symbols(robust):
    with pytest.raises(TypeError, match="front_"):
        plot_symbols(robust)


def test_a_results_marks_are_the_networks_that_selection_gives(robust):
    errors, variances = drawn(plot_front(robust)), drawn(plot_variances(robust))
    structures = front_table(robust).set_index("point")["structure"]
    for point, network in (design_points(robust) | {"D": select_robust(robust)}).items():
        assert errors[point][0] + variances[point][0] == pytest.approx(
            robust.problem.score(network)
        )
        assert structures.filter(like=point).item() == network.structure
    assert sorted(errors["models"]) == sorted(robust.F[:, :2].tolist())


def test_a_front_without_noise_has_no_point_d_and_no_variances(clay):
    result = search(GMDHProblem, clay, size_objective=True)
    assert drawn(plot_front(result)).keys() & set("ABCD") == set("ABC")
    assert len(plot_objectives(result).get_xticks()) == 2
    with pytest.raises(ValueError, match="no variances"):
        plot_variances(result)


def test_scales_are_logarithmic_only_across_decades_and_keep_zeros():
    errors, variances = plot_front(FRONT), plot_variances(FRONT)
    assert (errors.get_xscale(), errors.get_yscale()) == ("linear", "linear")
    assert (variances.get_xscale(), variances.get_yscale()) == ("symlog", "log")
    assert variances.get_xlim()[0] < 0


@pytest.mark.parametrize(
    ("values", "labels"),
    [
        ([50, 0.9], "1 3 10 30"),
        ([4e4, 900], "1000 3000 10⁴ 3×10⁴"),
        ([1, 1e-4], "10⁻⁴ 10⁻³ 0.01 0.1 1"),
        ([200, 1, 0], "0 1 10 100"),
    ],
)
def test_a_logarithmic_axis_has_short_numbers(values, labels):
    ax = plot_convergence(values)
    ticks = zip(ax.get_yticks(), ax.get_yticklabels(), strict=True)
    shown = [label.get_text() for y, label in ticks if min(values) <= y <= max(values)]
    assert shown == labels.split()


def test_each_objective_runs_from_its_best_to_its_worst():
    lines = drawn(plot_objectives(FRONT))
    assert np.array(lines["C"])[:, 1] == pytest.approx([0.25, 0, 0.6, 0.25])
    assert np.array(lines["B"])[:, 1] == pytest.approx([0, 0, 0.2, 1])


def test_given_axes_are_used_without_pyplot():
    ax = Figure().subplots()
    assert plot_front(FRONT, ax=ax) is ax
    assert plt.get_fignums() == []


def test_other_things_are_refused_as_fronts():
    with pytest.raises(TypeError, match="front_"):
        plot_front(np.ones((3, 2)))


def test_convergence_follows_a_results_history(robust):
    ax = plot_convergence(robust, objective=1)
    counts, best = ax.lines[0].get_data()
    assert list(counts) == [20, 40, 60, 80, 100]
    assert best[0] == robust.history[0].pop.get("F")[:, 1].min()
    assert best[-1] == robust.F[:, 1].min()
    assert "mean PE" in ax.get_ylabel()


def test_convergence_of_plain_values_is_the_least_so_far():
    ax = plot_convergence([1e4, np.nan, 10.0, 50.0, 1.0], label="run")
    assert drawn(ax) == {"run": [[1, 1e4], [2, 1e4], [3, 10], [4, 10], [5, 1]]}
    assert ax.get_yscale() == "log"
    assert plot_convergence([1.0, -5.0], ax=ax).get_yscale() == "linear"


def test_convergence_says_how_to_get_a_history(robust):
    result = minimize(robust.problem, GMDHNSGA2(pop_size=4), ("n_gen", 1), seed=1)
    with pytest.raises(ValueError, match="save_history=True"):
        plot_convergence(result)

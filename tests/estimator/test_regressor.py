import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.util.nds.non_dominated_sorting import find_non_dominated
from sklearn import config_context
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV, KFold, ShuffleSplit, TimeSeriesSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from pymoo_gmdh import GMDHEDA, GMDHRegressor
from pymoo_gmdh.estimator import design
from tests.samples import curved, named, rmse

X, y = curved()
NEW, TRUTH = curved(300, seed=1, scatter=0)


def quick(**options):
    return GMDHRegressor(**{"effort": 0.15, "random_state": 0, **options})


@pytest.fixture(scope="module")
def fitted():
    return quick().fit(X, y)


@parametrize_with_checks(
    [quick(effort=0.01, cv=3)],
    expected_failed_checks=lambda _: {
        "check_sample_weight_equivalence_on_dense_data": "repeated rows fall into other folds",
    },
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_the_formula_is_nearer_the_truth_than_the_measurements_are(fitted):
    assert rmse(fitted.predict(NEW), TRUTH) < 0.07


def test_the_front_is_non_dominated_and_any_row_can_be_selected(fitted):
    model = pickle.loads(pickle.dumps(fitted))
    front = model.front_
    scores = front[["rmse", "mean_te", "mean_pe", "var_te", "var_pe", "symbols"]].to_numpy()
    assert len(find_non_dominated(scores)) == len(front) > 3
    assert front.index[front["recommended"]].tolist() == [model.selected_]
    assert [model.select(row).network_.structure for row in front.index] == [*front["structure"]]
    assert model.select("A").selected_ == front["pe"].idxmin()
    assert model.select("B").selected_ == front["te"].idxmin()
    assert front["rmse"].idxmax() == 0  # the mean, than which no design point is worse
    assert rmse(model.select(0).predict(NEW), TRUTH) > 0.5
    with pytest.raises(ValueError, match="A, B, C, D or a row"):
        model.select(99)


def test_a_linear_models_scores_are_its_cross_validated_errors():
    y = X @ [2, -1, 1, 0, 0] + np.random.default_rng(1).normal(0, 0.2, 80)
    model = quick(cv=KFold(4)).fit(X, y)
    plane = [network for network in model.networks_ if network.is_linear][-1]
    row = model.front_.iloc[model.networks_.index(plane)]
    inputs, errors = X[:, plane.used_inputs], []
    for train, check in KFold(4).split(X):
        squares = (LinearRegression().fit(inputs[train], y[train]).predict(inputs) - y) ** 2
        errors.append([squares[train].mean(), squares[check].mean()])
    expected = [*np.mean(errors, axis=0), *np.var(errors, axis=0, ddof=1)]
    np.testing.assert_allclose([*row[["mean_te", "mean_pe", "var_te", "var_pe"]]], expected, 0.03)


def test_a_linear_law_gets_one_line_and_carries_on():
    model = quick().fit(X, 3 + 2 * X[:, 0] - X[:, 1])
    assert model.network_.structure == "3 + 2 * x0 - x1"
    assert model.selected_ == len(model.front_) - 1  # nothing larger is better but for rounding
    np.testing.assert_allclose(model.predict(3 * X), 3 + 6 * X[:, 0] - 3 * X[:, 1], atol=1e-5)


def test_the_spread_uses_the_given_noise_or_else_the_fits():
    model = quick(noise={0: 0.01}).fit(X, 3 + 2 * X[:, 0] - X[:, 1])
    np.testing.assert_allclose(model.predict_spread(X[:5]), 0.02 * X[:5, 0], rtol=0.03)
    np.testing.assert_allclose(model.predict_spread(X[:5], {1: 0.01}), 0.01 * X[:5, 1], rtol=0.03)


def test_a_noisy_linear_table_gets_a_small_model():
    sizes = []
    for seed in range(3):
        target = X @ [2, -1, 1, 0, 0] + np.random.default_rng(seed).normal(0, 0.5, 80)
        sizes.append(quick().fit(X, target).network_.n_coefficients)
    assert np.median(sizes) <= 6


def test_a_power_law_of_skewed_inputs_is_found():
    inputs = np.random.default_rng(0).lognormal(0, 1, (400, 3))
    target = inputs[:, 0] ** 0.5 * inputs[:, 1] ** -0.3
    model = quick().fit(inputs[:200], target[:200] * np.random.default_rng(1).normal(1, 0.01, 200))
    assert np.median(np.abs(model.predict(inputs[200:]) / target[200:] - 1)) < 0.002


def test_units_matter_only_to_the_rounding_of_constants(fitted):
    moved = quick().fit(X * 1e9, y * 1e-6)
    assert rmse(moved.predict(NEW * 1e9) * 1e6, fitted.predict(NEW)) < 0.02


def test_inputs_far_from_zero_get_a_sound_fit():
    assert rmse(quick().fit(X + 1e6, y).predict(NEW + 1e6), TRUTH) < 0.1


def test_sizes_that_would_overflow_are_refused():
    with pytest.raises(ValueError, match="'y'"):
        quick().fit(X, y * 1e200)


@pytest.mark.parametrize("form", [pd.Series, pd.DataFrame, list])
def test_any_container_gives_the_same_model(fitted, form):
    np.testing.assert_array_equal(quick().fit(X, form(y)).predict(NEW), fitted.predict(NEW))


@pytest.mark.parametrize(
    "widen",
    [
        lambda X: np.column_stack([np.full(len(X), 7), X[:, :3], X[:, 0], X[:, 1] - X[:, 2]]),
        lambda X: np.column_stack([X, np.random.default_rng(len(X)).random((len(X), 195))]),
    ],
    ids=["constant, repeated and collinear", "200 inputs"],
)
def test_useless_columns_still_give_a_sound_fit(widen):
    assert rmse(quick(effort=0.5).fit(widen(X), y).predict(widen(NEW)), TRUTH) < 0.2


@pytest.mark.parametrize("n_inputs", [1, 2])
def test_one_or_two_inputs(n_inputs):
    new, truth = curved(n_inputs=n_inputs, seed=1, scatter=0)
    assert rmse(quick().fit(*curved(n_inputs=n_inputs)).predict(new), truth) < 0.07


@pytest.mark.parametrize("options", [{}, {"noise": 0.1, "intervals": True, "effort": 0.01}])
def test_a_constant_target_is_predicted(options):
    model = quick(**options).fit(X, np.full(80, 0.1))
    assert set(model.predict(3 * NEW)) == {0.1}
    assert len(model.front_) == 1
    assert not model.front_.isna().any(axis=None)


def test_rows_sorted_by_the_target_give_as_good_a_model():
    order = np.argsort(y)
    assert rmse(quick().fit(X[order], y[order]).predict(NEW), TRUTH) < 0.07


def test_a_logarithmic_law_is_not_carried_on_steeply():
    inputs = np.random.default_rng(0).lognormal(0, 1, (100, 2))
    model, far = quick().fit(inputs, np.log(inputs) @ [1, 0.5]), [5 * inputs[:, 0].max(), 1]
    assert model.predict([far])[0] == pytest.approx(np.log(far[0]), abs=2.5)


def test_rows_count_by_their_weight():
    spoilt, weights = y + 50 * (np.arange(80) < 20), np.where(np.arange(80) < 20, 1e-9, 1.0)
    weights[:10] = 0
    assert rmse(quick().fit(X, spoilt, sample_weight=weights).predict(NEW), TRUTH) < 0.1


def test_a_large_table_is_searched_in_part_and_refitted_on_all_rows(monkeypatch):
    monkeypatch.setattr(design, "SEARCH_ROWS", (150, 150))
    inputs = curved(20_000)[0]
    target = inputs @ [2, -1, 1, 0, 0] + np.random.default_rng(1).normal(0, 0.5, 20_000)
    network = quick().fit(inputs, target).network_
    assert rmse(network.predict(NEW), NEW @ [2, -1, 1, 0, 0]) < 0.02  # 150 rows leave about 0.07
    assert not network.out_of_range(inputs).any()


def test_stated_noise_decides_between_equals_and_its_cost_is_shown():
    rng = np.random.default_rng(0)
    inputs = pd.DataFrame({"shaky": X[:, 0], "steady": X[:, 0] + 1 + rng.normal(0, 0.003, 80)})
    model = quick(noise={"shaky": "30%"}).fit(inputs, X[:, 0] ** 2 + rng.normal(0, 0.3, 80))
    assert model.network_.input_names == ("steady",)
    ignored, stated = model.tradeoff_.to_numpy()
    assert stated[0] < 1.05 * ignored[0]
    assert stated[1] == pytest.approx(stated[0])
    assert ignored[1] > 3 * stated[1]


def test_stated_noise_does_not_cost_accuracy_on_rows_like_the_tables():
    model = quick(noise="30%").fit(X, y)
    assert rmse(model.predict(NEW), TRUTH) < 0.07 < rmse(model.select("D").predict(NEW), TRUTH)
    assert model.overstated_noise_.startswith("The table is less noisy than stated")
    assert quick(noise="1%").fit(X, y).overstated_noise_ is None


def test_fitting_for_noisy_inputs_helps_on_noisy_inputs_only():
    noisy = NEW * np.random.default_rng(0).normal(1, 0.25, NEW.shape)
    plain, hardened = quick().fit(X, y), quick(noise=0.25, noisy_inputs=True).fit(X, y)
    assert rmse(hardened.predict(noisy), TRUTH) < 0.85 * rmse(plain.predict(noisy), TRUTH)
    assert rmse(hardened.predict(NEW), TRUTH) > rmse(plain.predict(NEW), TRUTH)


def test_the_size_cap_holds_for_the_whole_front():
    inputs = np.random.default_rng(0).uniform(-1, 1, (150, 4))
    u, v = (a * b + a**2 - 2 * b**2 + a - b for a, b in (inputs.T[:2], inputs.T[2:]))
    front = quick(max_neurons=3).fit(inputs, u * v + u**2 + v).front_
    assert front["neurons"].max() == 3


def test_the_time_cap_ends_a_search_that_would_never_end():
    assert len(quick(effort=1e9, max_time=1e-9).fit(X, y).history_) <= 12


@pytest.mark.parametrize("algorithm", [NSGA2(pop_size=30), GMDHEDA()], ids=["NSGA2", "GMDHEDA"])
def test_any_pymoo_algorithm_can_search(fitted, algorithm):
    model = quick(algorithm=algorithm).fit(X, y)
    assert rmse(model.predict(NEW), TRUTH) < 0.1
    assert model.history_.tolist() != fitted.history_.tolist()


def test_pipelines_and_grid_search_work():
    pipeline = make_pipeline(StandardScaler(), quick(effort=0.01))
    search = GridSearchCV(pipeline, {"gmdhregressor__max_symbols": [2, 40]}, cv=2).fit(X, y)
    assert search.best_params_ == {"gmdhregressor__max_symbols": 40}


def test_metadata_routing_works_with_intervals():
    with config_context(enable_metadata_routing=True):
        model = quick(effort=0.01, intervals=True).set_fit_request(sample_weight=True)
        make_pipeline(model).fit(X, y, sample_weight=np.arange(80) % 2 + 1)
    assert model.held_out_.rmse < y.std()


def test_a_polars_frame_gives_the_same_model_with_its_names(fitted):
    frame, target = named(X, y)
    frame = pl.DataFrame(frame.to_dict("list"))
    model = quick().fit(frame, pl.Series("out", target))
    np.testing.assert_array_equal(model.predict(frame), fitted.predict(X))
    assert model.network_.columns.target == "out"


def test_no_cv_means_the_default(fitted):
    pd.testing.assert_frame_equal(quick(cv=None).fit(X, y).front_, fitted.front_)


def test_frames_follow_scikit_learns_rule_for_names():
    frame, target = named(X, y)
    model = quick(effort=0.01, cv=TimeSeriesSplit(3)).fit(frame, target)
    assert model.network_.columns.target == "out"
    with pytest.raises(ValueError, match="same order"):
        model.predict(frame.iloc[:, ::-1])


@pytest.mark.parametrize(
    ("options", "rows", "cause"),
    [
        ({}, 9, "at least 10 rows"),
        ({"intervals": True}, 12, "at least 13 rows"),
        ({"noisy_inputs": True}, 80, "needs noise"),
        ({"noise": {"x9": 0.1}}, 80, "'x9'"),
        ({"cv": ShuffleSplit(1)}, 80, "at least 2 splits"),
        ({"effort": 0}, 80, "effort"),
        ({"max_neurons": 0}, 80, "max_neurons"),
        ({"max_symbols": 0}, 80, "max_symbols"),
        ({"loss": "absolute"}, 80, "auto, squared, relative"),
        ({"checkpoint": "unused", "random_state": None}, 80, "random_state"),
    ],
)
def test_mistakes_are_named(options, rows, cause):
    with pytest.raises(ValueError, match=cause):
        quick(**options).fit(X[:rows], y[:rows])


def test_groups_too_uneven_to_split_are_named():
    with pytest.raises(ValueError, match=r"only 4 rows.*more even groups"):
        quick().fit(X, y, groups=[1, 1, 2, 2] + [3] * 76)


def test_infinity_and_a_missing_target_are_named_by_column_and_row():
    with pytest.raises(ValueError, match="'x2' has inf in row 7"):
        quick().fit(np.where(X[7, 2] == X, np.inf, X), y)
    with pytest.raises(ValueError, match="'y' has NaN in row 7"):
        quick().fit(X, np.where(y[7] == y, np.nan, y))

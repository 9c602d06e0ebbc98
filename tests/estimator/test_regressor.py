import pickle

import numpy as np
import pandas as pd
import pytest
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.util.nds.non_dominated_sorting import find_non_dominated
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
    scores = front[["mean_te", "mean_pe", "var_te", "var_pe", "coefficients"]].to_numpy()
    assert len(find_non_dominated(scores)) == len(front) > 3
    assert front.index[front["recommended"]].tolist() == [model.selected_]
    assert [model.select(row).network_.structure for row in front.index] == [*front["structure"]]
    assert model.select("A").selected_ == front["pe"].idxmin()
    assert model.select("B").selected_ == front["te"].idxmin()
    assert rmse(model.select(0).predict(NEW), TRUTH) > 0.5
    with pytest.raises(ValueError, match="A, B, C, D or a row"):
        model.select(99)


def test_a_linear_models_scores_are_its_cross_validated_errors():
    front = quick(cv=KFold(4)).fit(X, y).front_
    row = front[front["neuron"] == "linear"].iloc[-1]
    inputs, errors = X[:, sorted({"abcde".index(letter) for letter in row["structure"]})], []
    for train, check in KFold(4).split(X):
        squares = (LinearRegression().fit(inputs[train], y[train]).predict(inputs) - y) ** 2
        errors.append([squares[train].mean(), squares[check].mean()])
    expected = [*np.mean(errors, axis=0), *np.var(errors, axis=0, ddof=1)]
    np.testing.assert_allclose([*row[["mean_te", "mean_pe", "var_te", "var_pe"]]], expected, 0.03)


def test_a_linear_law_gets_the_smallest_network_and_carries_on():
    model = quick().fit(X, 3 + 2 * X[:, 0] - X[:, 1])
    assert (model.network_.structure, model.network_.kinds) == ("ab", ("linear",))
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


def test_a_power_law_is_fitted_on_log_scales():
    inputs = np.random.default_rng(0).lognormal(0, 1, (400, 3))
    target = inputs[:, 0] ** 0.5 * inputs[:, 1] ** -0.3
    model = quick().fit(inputs[:200], target[:200])
    assert not np.isnan(model.network_.scale.origin).any()
    assert np.median(np.abs(model.predict(inputs[200:]) / target[200:] - 1)) < 0.02


@pytest.mark.parametrize(("x_factor", "x_shift", "y_factor"), [(1e9, 0, 1e-6), (1, 1e6, 1)])
def test_units_and_zeros_do_not_matter(x_factor, x_shift, y_factor):
    skewed, new = np.exp(1.5 * X), np.exp(1.5 * NEW)
    moved = quick().fit(skewed * x_factor + x_shift, y * y_factor)
    expected = quick().fit(skewed, y).predict(new) * y_factor
    np.testing.assert_allclose(moved.predict(new * x_factor + x_shift), expected, rtol=1e-5)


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


def test_a_mistyped_target_is_not_memorised():
    inputs, target = curved(60, 4, seed=6)  # a network can bend to this table's first row
    target[0] *= 10
    assert quick(effort=0.5).fit(inputs, target).predict(inputs).max() < 0.7 * target.max()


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
    inputs, target = curved(20_000, scatter=0.5)
    network = quick().fit(inputs, target).network_
    assert rmse(network.predict(NEW), TRUTH) < 0.04  # 150 rows would leave about 0.13
    assert not network.out_of_range(inputs).any()


def test_stated_noise_steers_the_choice_and_its_cost_is_shown():
    copy = X[:, 0] + np.random.default_rng(0).normal(0, 0.1, 80)
    inputs = pd.DataFrame({"sharp but noisy": X[:, 0], "steady": copy})
    model = quick(noise={"sharp but noisy": "30%"}).fit(inputs, X[:, 0] ** 2)
    assert model.network_.input_names == ("steady",)
    ignored, stated = model.tradeoff_.to_numpy()
    assert ignored[0] < stated[0] < ignored[1]
    assert stated[1] == pytest.approx(stated[0])


def test_fitting_for_noisy_inputs_helps_on_noisy_inputs_only():
    noisy = NEW * np.random.default_rng(0).normal(1, 0.25, NEW.shape)
    plain, hardened = quick().fit(X, y), quick(noise=0.25, noisy_inputs=True).fit(X, y)
    assert rmse(hardened.predict(noisy), TRUTH) < 0.85 * rmse(plain.predict(noisy), TRUTH)
    assert rmse(hardened.predict(NEW), TRUTH) > rmse(plain.predict(NEW), TRUTH)


def test_the_size_cap_holds_for_the_whole_front():
    assert quick(max_neurons=2).fit(X, y).front_["neurons"].max() == 2


def test_the_time_cap_ends_a_search_that_would_never_end():
    assert len(quick(effort=1e9, max_time=1e-9).fit(X, y).history_) <= 12


@pytest.mark.parametrize("algorithm", [NSGA2(pop_size=30), GMDHEDA()], ids=["NSGA2", "GMDHEDA"])
def test_any_pymoo_algorithm_can_search(fitted, algorithm):
    model = quick(algorithm=algorithm).fit(X, y)
    assert rmse(model.predict(NEW), TRUTH) < 0.1
    assert model.history_.tolist() != fitted.history_.tolist()


def test_pipelines_and_grid_search_work():
    pipeline = make_pipeline(StandardScaler(), quick(effort=0.01))
    search = GridSearchCV(pipeline, {"gmdhregressor__max_neurons": [1, 4]}, cv=2).fit(X, y)
    assert search.best_params_ == {"gmdhregressor__max_neurons": 4}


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
        ({"checkpoint": "unused", "random_state": None}, 80, "random_state"),
    ],
)
def test_mistakes_are_named(options, rows, cause):
    with pytest.raises(ValueError, match=cause):
        quick(**options).fit(X[:rows], y[:rows])


def test_groups_too_uneven_to_split_are_named():
    with pytest.raises(ValueError, match=r"only 4 rows.*more even groups"):
        quick().fit(X, y, groups=[1, 1, 2, 2] + [3] * 76)


def test_a_missing_value_is_named_by_column_and_row():
    with pytest.raises(ValueError, match="'x2' has NaN in row 7"):
        quick().fit(np.where(X[7, 2] == X, np.nan, X), y)

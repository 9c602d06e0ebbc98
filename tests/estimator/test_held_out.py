from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics
from sklearn.model_selection import KFold

from pymoo_gmdh import GMDHNetwork, GMDHRegressor
from pymoo_gmdh.estimator import outer
from tests.samples import curved, rmse

SCORES = (
    metrics.r2_score,
    metrics.root_mean_squared_error,
    metrics.mean_absolute_error,
    metrics.mean_absolute_percentage_error,
)


def with_intervals(**options):
    return GMDHRegressor(intervals=True, effort=0.05, random_state=0, **options)


def test_intervals_cover_new_rows_and_are_saved_with_the_model(tmp_path):
    model = with_intervals().fit(*curved(300, scatter=0.3))
    new, measured = curved(3000, seed=1, scatter=0.3)
    low, high = model.predict_interval(new)
    assert np.mean((low < measured) & (measured < high)) == pytest.approx(0.9, abs=0.04)
    assert model.held_out_.rmse == pytest.approx(rmse(model.predict(new), measured), rel=0.15)
    assert model.held_out_.rmse < model.held_out_.linear_rmse
    model.network_.save(tmp_path / "model.json")
    loaded = GMDHNetwork.load(tmp_path / "model.json")
    np.testing.assert_array_equal(loaded.predict_interval(new), (low, high))

    low, high = model.select(0).predict_interval(new)  # a much poorer model
    assert np.mean((low < measured) & (measured < high)) > 0.8


def test_the_held_out_error_finds_no_signal_in_pure_noise():
    X, y = curved(40, 12)[0], np.random.default_rng(1).standard_normal(40)
    model = with_intervals().fit(X, y)
    assert sorted(model.held_out_.rows) == list(range(40))
    assert model.held_out_.rmse > y.std()
    assert model.held_out_.verdict.startswith("Nothing here predicts the target")
    assert model.predict(X) == pytest.approx(y.mean(), abs=0.1)


def test_the_metrics_are_scikit_learns_with_the_weights():
    (X, y), weights = curved(scatter=0.5), np.arange(80) % 5 + 1
    result = with_intervals().fit(X, y, sample_weight=weights).held_out_
    assert [*result.metrics.index] == ["recommended", "short", "ridge", "mean"]
    for name, predicted in result.predictions.items():
        pair, own = (y[result.rows], predicted), weights[result.rows]
        scores = [score(*pair, sample_weight=own) for score in SCORES]
        bias = np.average(predicted - pair[0], weights=own)
        np.testing.assert_allclose(result.metrics.loc[name], [*scores, bias])


def test_the_mean_is_that_of_the_weighted_training_rows():
    X, y = curved(40)
    weights, cv = np.arange(40) + 1.0, KFold(2)
    result = with_intervals(cv=cv).fit(X, y, sample_weight=weights).held_out_
    expected = [np.average(y[train], weights=weights[train]) for train, _ in cv.split(X)]
    np.testing.assert_allclose(result.predictions["mean"], np.repeat(expected, 20))


def test_the_verdict_says_whether_ridge_would_do():
    X, y = curved()
    plane = X @ [1, 2, 3, 4, 5] + np.random.default_rng(1).normal(0, 0.3, 80)
    verdicts = [with_intervals().fit(X, target).held_out_.verdict for target in (y, plane)]
    assert verdicts[0].endswith("of the RMSE of the next best, which is ridge regression.")
    assert verdicts[1].endswith("no better than ridge regression.")


def test_the_verdict_names_a_rival_that_predicts_where_the_model_does_not():
    result = with_intervals().fit(*curved()).held_out_
    useless = dict(result.predictions, recommended=result.predictions["mean"])
    assert replace(result, predictions=useless).verdict.endswith("mean, but ridge regression is.")


def test_held_out_groups_are_unseen():
    rng, groups = np.random.default_rng(0), np.arange(120) // 10
    X, y = rng.random((12, 4))[groups], rng.standard_normal(12)[groups]  # can only be memorised
    y = y + 0.01 * rng.standard_normal(120)
    leaky = with_intervals(independent_rows=True).fit(X, y).held_out_.rmse
    honest = with_intervals().fit(X, y, groups=groups).held_out_.rmse
    assert leaky < 0.3 * y.std() < y.std() < honest


def test_a_row_entered_twice_is_held_out_once():
    X, y = curved(40, scatter=1)
    twice = with_intervals().fit(np.tile(X, (2, 1)), np.tile(y, 2)).held_out_
    assert sorted(twice.rows) == list(range(40))
    assert twice.rmse > 0.8


def test_held_out_rows_keep_their_numbers_when_some_have_no_weight():
    X, y = curved(40)
    result = with_intervals().fit(X, y, sample_weight=np.arange(40) % 4).held_out_
    np.testing.assert_array_equal(y[result.rows], result.measured)


def test_intervals_for_noisy_inputs_cover_noisy_rows():
    model = with_intervals(noise=0.2, noisy_inputs=True).fit(*curved(100))
    new, measured = curved(3000, seed=1)
    low, high = model.predict_interval(new * np.random.default_rng(2).normal(1, 0.2, new.shape))
    assert np.mean((low < measured) & (measured < high)) == pytest.approx(0.9, abs=0.04)
    assert model.held_out_.noisy_rmse > model.held_out_.rmse


def test_a_large_table_has_one_holdout(monkeypatch):
    monkeypatch.setattr(outer, "LARGE", 100)
    result = with_intervals().fit(*curved(100)).held_out_
    assert (result.n_folds, len(result.rows)) == (1, 20)


def test_a_stopped_fit_keeps_its_front_and_claims_no_test_error():
    X, y = curved()
    shares = []
    model = with_intervals().fit(X, y, monitor=lambda share: shares.append(share) or share > 0.3)
    assert shares == sorted(shares)
    assert model.score(X, y) > 0.99
    assert model.held_out_ is None
    with pytest.raises(ValueError, match="intervals=True"):
        model.predict_interval(X)

import numpy as np
import pytest

from pymoo_gmdh import GMDHNetwork, GMDHRegressor
from pymoo_gmdh.estimator import held_out
from tests.samples import curved, rmse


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
    assert model.held_out_.rmse > max(y.std(), np.sqrt(model.front_["mean_pe"].min()))


def test_held_out_groups_are_unseen():
    rng, groups = np.random.default_rng(0), np.arange(120) // 10
    X, y = rng.random((12, 4))[groups], rng.standard_normal(12)[groups]  # can only be memorised
    y = y + 0.01 * rng.standard_normal(120)
    leaky, honest = (with_intervals().fit(X, y, groups=g).held_out_.rmse for g in (None, groups))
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
    monkeypatch.setattr(held_out, "LARGE", 100)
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

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.reference import network_output
from pymoo_gmdh import GMDHNetwork
from pymoo_gmdh.errors import InputError
from pymoo_gmdh.formula.dataset import Dataset
from tests.samples import curved, named, rmse


@pytest.mark.parametrize(("neuron", "n_terms"), [("linear", 3), ("bilinear", 4), ("quadratic", 6)])
@given(genome=st.lists(st.integers(0, 4), min_size=8, max_size=8))
def test_a_raw_network_equals_the_svd_reference(genome, neuron, n_terms):
    (X, y), (new, _) = curved(), curved(seed=1)
    text = "".join("abcde"[gene] for gene in genome)
    model = GMDHNetwork.fit(text, X, y, neuron=neuron, bounded=False)
    np.testing.assert_allclose(model.predict(new), network_output(genome, X, y, new, n_terms), 1e-7)


def test_one_neuron_recovers_a_badly_scaled_parabola():
    x = np.linspace(1.5e5, 3e6, 40)
    truth = [-3e-15, 7e-7, 7e-4]
    model = GMDHNetwork.fit("aa", x[:, None], np.polyval(truth, x), bounded=False)
    at = np.array([0, 1e6, 5e6])
    np.testing.assert_allclose(model.predict(at[:, None]), np.polyval(truth, at), rtol=1e-10)


@pytest.mark.parametrize("gap", [1e-2, 1e-3, 1e-4, 1e-6, 1e-8, 0])
def test_collinear_columns_fit_as_well_as_svd(gap):
    X, y = curved()
    X[:, 1] = X[:, 0] + gap * X[:, 2]
    model = GMDHNetwork.fit("ab", X, y, bounded=False)
    assert rmse(model.predict(X), y) <= 1.002 * rmse(network_output([0, 1], X, y, X), y)


def test_weights_count_as_repeated_rows():
    X, y = curved()
    counts = np.random.default_rng(0).integers(0, 4, len(y))
    weighted = GMDHNetwork.fit("abcd", X, y, sample_weight=counts)
    repeated = GMDHNetwork.fit("abcd", X.repeat(counts, axis=0), y.repeat(counts))
    inside = X[counts > 0]
    np.testing.assert_allclose(weighted.predict(inside), repeated.predict(inside), rtol=1e-9)


def test_a_bounded_network_follows_its_documented_rule():
    X, y = curved(n_inputs=2)
    far = np.random.default_rng(1).uniform(-5, 9, (200, 2))

    def hold(values, seen):
        margin = 0.05 * np.ptp(seen, axis=0)
        return values.clip(seen.min(axis=0) - margin, seen.max(axis=0) + margin)

    held = hold(far, X)
    inner = hold(network_output([0, 1], X, y, held), network_output([0, 1], X, y, X))
    correlation = np.corrcoef(X.T, y)
    gram, moment = correlation[:2, :2], correlation[2, :2]
    explained = moment @ np.linalg.solve(gram, moment)
    penalty = 2 * (1 - explained) / (explained * (len(y) - 2))
    slopes = np.linalg.solve(gram + penalty * np.eye(2), moment) * y.std() / X.std(axis=0)
    expected = inner + (far - held) @ slopes
    np.testing.assert_allclose(GMDHNetwork.fit("ab", X, y).predict(far), expected, rtol=1e-7)


def test_bounds_stop_a_deep_network_from_exploding():
    X, y = curved(scatter=1)
    raw, bounded = (GMDHNetwork.fit("abcdeabdcedbeacb", X, y, bounded=b) for b in (False, True))
    assert np.abs(raw.predict(10 * X)).max() > 1e6
    assert np.abs(bounded.predict(10 * X)).max() < 20 * y.max()


def test_a_linear_law_carries_on_outside_the_fitted_range():
    X, _ = curved(n_inputs=2)
    model = GMDHNetwork.fit("ab", X, 3 + X @ [2, -1])
    np.testing.assert_allclose(model.predict(3 * X), 3 + 3 * X @ [2, -1], atol=1e-6)


@pytest.mark.parametrize(
    ("x_factor", "x_shift", "y_factor"), [(1e9, 0, 1e-6), (1, 1e6, 1), (1e200, 0, 1)]
)
def test_units_and_zeros_do_not_matter(x_factor, x_shift, y_factor):
    (X, y), new = curved(), 1.3 * curved(seed=1)[0]
    moved = GMDHNetwork.fit("abeecddd", X * x_factor + x_shift, y * y_factor)
    expected = GMDHNetwork.fit("abeecddd", X, y).predict(new) * y_factor
    np.testing.assert_allclose(moved.predict(new * x_factor + x_shift), expected, rtol=1e-6)


@pytest.mark.parametrize("factor", [1e200, 1e-200])
def test_extreme_sizes_are_fitted_soundly_or_refused_by_name(factor):
    X, y = named(*curved())
    plain, scaled = GMDHNetwork.fit("abcc", X, y), GMDHNetwork.fit("abcc", X * factor, y * factor)
    np.testing.assert_allclose(scaled.predict(X * factor), plain.predict(X) * factor)
    refined = scaled.refine(X * factor, y).predict(X * factor)
    np.testing.assert_allclose(refined, plain.refine(X, y).predict(X), rtol=1e-4)
    with pytest.raises(InputError, match=r"column 'out' is .*e.\d{3}, but must"):
        scaled.refine(X, y * factor)
    with pytest.raises(InputError, match="column 'in 0'"):
        Dataset.of(X * factor, y).require_moderate_sizes()


@pytest.mark.parametrize("form", [pd.Series, pd.DataFrame, list])
@pytest.mark.parametrize("dtype", [int, np.float32])
def test_any_container_or_number_type_gives_the_same_model(form, dtype):
    X, y = curved()
    X = (10 * X).round()
    model = GMDHNetwork.fit("abcd", X.astype(dtype), form(y))
    np.testing.assert_array_equal(model.predict(X), GMDHNetwork.fit("abcd", X, y).predict(X))


def test_constant_and_repeated_columns_add_nothing():
    X, y = curved(n_inputs=2)
    padded = np.column_stack([X, np.full(len(y), 0.1), X[:, 0]])
    expected = GMDHNetwork.fit("aa", X, y).predict(X)
    for text in ("ac", "ad"):
        np.testing.assert_allclose(GMDHNetwork.fit(text, padded, y).predict(padded), expected)


def test_a_constant_target_is_predicted_exactly():
    X, _ = curved()
    assert set(GMDHNetwork.fit("abcd", X, np.full(80, 0.1)).predict(5 * X)) == {0.1}


def test_frames_are_matched_by_name():
    X, y = named(*curved())
    model = GMDHNetwork.fit("abcc", X, y)
    other = X.iloc[:, ::-1].assign(remark="text").drop(columns="in 4")
    np.testing.assert_array_equal(model.predict(other), model.predict(X))
    with pytest.raises(ValueError, match="no column 'in 1'"):
        model.predict(X.drop(columns="in 1"))


def test_polars_frames_work_as_pandas_frames_do():
    X, y = named(*curved())
    frame, expected = pl.DataFrame(X.to_dict("list")), GMDHNetwork.fit("abcc", X, y).refine(X, y)
    target = pl.Series("out", y.tolist())
    model = GMDHNetwork.fit("abcc", frame, target).refine(frame, target.to_frame())
    other = frame[:, ::-1].with_columns(remark=pl.lit("text")).drop("in 4")
    assert model.columns == expected.columns
    np.testing.assert_allclose(model.predict(other), expected.predict(X))
    assert not model.out_of_range(other).any()
    with pytest.raises(ValueError, match="'in 1' has NaN in row 0"):
        model.predict(frame.with_columns(pl.col("in 1").shift(1)))
    with pytest.raises(ValueError, match="'remark' must hold numbers"):
        GMDHNetwork.fit("ab", other, target)


def test_a_parabola_in_one_input_has_three_coefficients():
    X, y = curved(n_inputs=1)
    plain = GMDHNetwork.fit("aa", X, y)
    assert plain.n_coefficients == plain.refine(X, y).n_coefficients == 3


def test_numbers_as_labels_are_names_too():
    X, y = curved()
    frame = pd.DataFrame(X, columns=[10, 20, 30, 40, 50])
    model = GMDHNetwork.fit("abcc", frame, y)
    np.testing.assert_array_equal(model.predict(frame.iloc[:, ::-1]), model.predict(X))


def test_rows_outside_the_range_of_a_used_input_are_flagged():
    X, y = curved()
    new = X[:4].copy()
    new[1, 0], new[2, 1], new[3, 4] = 3.01, 0.99, 100
    assert GMDHNetwork.fit("ab", X, y).out_of_range(new).tolist() == [False, True, True, False]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda X, y: (X.mask(X.iloc[7, 2] == X), y), "'in 2' has NaN in row 7"),
        (lambda X, y: (X, y.mask(y.index == 3, np.inf)), "'out' has inf in row 3"),
        (lambda X, y: (X.astype("Float64").mask(X.iloc[7, 2] == X), y), "'in 2' has NaN in row 7"),
        (lambda X, y: (np.ma.masked_equal(X.values, X.iloc[7, 2]), y), "'x2' has NaN in row 7"),
        (lambda X, y: (X[:5], y[:5]), "at least 6 rows"),
        (lambda X, y: (X, y[:9]), "each of 80 rows"),
        (lambda X, y: (X["in 0"], y), "shape"),
        (lambda X, y: (X.assign(site="north"), y), "'site' must hold numbers"),
        (lambda X, y: (X.set_axis(list("aabcd"), axis=1), y), "2 columns are named 'a'"),
    ],
)
def test_bad_tables_are_refused_with_the_cause(spoil, cause):
    with pytest.raises(ValueError, match=cause):
        GMDHNetwork.fit("ab", *spoil(*named(*curved())))

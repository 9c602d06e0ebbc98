"""Dependent rows are seen, and no split leaks. Every table here is synthetic."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import LeaveOneOut, RepeatedKFold, TimeSeriesSplit

from benchmarks import row_cases
from pymoo_gmdh import GMDHRegressor
from pymoo_gmdh.estimator import outer
from pymoo_gmdh.estimator.validation import Validation
from pymoo_gmdh.formula.dataset import Dataset
from tests.samples import curved, named, rmse


def quick(**options):
    return GMDHRegressor(**{"effort": 0.15, "random_state": 0, **options})


def detected(X, y):
    table = Dataset.of(X, y)
    return Validation.stated(table, None, None, None).detected(table)


def rngs(count=10):
    return map(np.random.default_rng, range(count))


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({}, "15 groups that have equal 'a', 'b', 'c'"),
        ({"shuffled": True}, "15 groups that have equal 'a', 'b', 'c'"),
        ({"label": True}, "15 groups by 'borehole'"),
    ],
)
def test_errors_are_honest_for_new_sites(options, said):
    X, y, new, measured = row_cases.sites(np.random.default_rng(3), **options)
    model = quick(intervals=True).fit(X, y)
    assert said in model.validation_.description
    assert 1.5 * model.held_out_.rmse > rmse(model.predict(new), measured)
    assert rmse(model.predict(new), measured) < 1.3  # the sites' own offsets leave 1.02
    low, high = model.predict_interval(new)
    assert np.mean((low < measured) & (measured < high)) > 0.8


def test_repeated_readings_are_held_out_together():
    X, y, new, measured = row_cases.specimens(np.random.default_rng(0))
    model = quick(intervals=True).fit(X, y)
    assert model.validation_.description.startswith("120 rows have the same inputs as another")
    assert 1.5 * model.held_out_.rmse > rmse(model.predict(new), measured)


def test_unrelated_walks_are_in_time_order_and_predict_nothing():
    model = quick(intervals=True).fit(*row_cases.walks(np.random.default_rng(0))[:2])
    assert "in time order" in model.validation_.description
    assert model.held_out_.verdict.startswith("Nothing here predicts the target")


def test_a_new_shape_is_told_from_the_factors_that_are_crossed_with_it():
    rng = np.random.default_rng(0)
    shapes = rng.integers(0, 7, (12, 4))
    X = np.array([[*shape, i, j] for shape in shapes for i in range(4) for j in range(5)], float)
    labels = detected(X, rng.random(len(X))).labels
    assert not np.ptp(labels.reshape(12, 20), axis=1).any()
    assert len(set(labels)) >= 10  # two that are much alike may be taken for one


def test_a_subjects_number_shows_by_the_treatment_that_it_fixes():
    subject, day = np.divmod(np.arange(120), 6)
    X = np.column_stack([day, subject, subject % 2])
    np.testing.assert_array_equal(detected(X, np.sin(np.arange(120))).labels, subject)


def test_a_table_sorted_by_a_clock_is_a_series_only_if_it_wanders():
    for rng in rngs(5):
        X = pd.DataFrame({"year": np.arange(1800, 2000), "price": rng.random(200)})
        assert detected(X, rng.normal(size=200).cumsum()).kind == "time"
        assert detected(X, np.sin(X["year"] / 20) + rng.normal(0, 0.1, 200)).kind == "independent"


@pytest.mark.parametrize(
    "make",
    [
        lambda rng: row_cases.independent(rng, sorted_by=2),
        lambda rng: row_cases.independent(rng, sorted_by=-1),
        row_cases.crossed,
        lambda rng: row_cases.crossed(rng, replicates=3),
        lambda rng: (np.eye(8)[rng.integers(8, size=99)], rng.random(99)),
    ],
    ids=["sorted by an input", "sorted by the target", "crossed", "replicated", "dummies"],
)
def test_sorted_tables_and_designs_have_independent_rows(make):
    assert {detected(*make(rng)[:2]).kind for rng in rngs()} == {"independent"}


def test_dependence_is_seldom_claimed_for_independent_rows():
    kinds = [detected(*row_cases.any_independent(rng)).kind for rng in rngs(100)]
    assert kinds.count("independent") >= 95


def test_the_user_overrules_what_the_rows_show():
    X, y, _, _ = row_cases.sites(np.random.default_rng(0))
    model, halves = quick(effort=0.01), pd.Series(np.arange(120) // 30, name="region")
    assert "4 groups by 'region'" in model.fit(X, y, groups=halves).validation_.description
    assert model.fit(X, y, time=np.arange(120)).validation_.kind == "time"
    assert model.set_params(independent_rows=True).fit(X, y).validation_.kind == "independent"


def test_a_numbered_site_is_a_label_and_no_input():
    X, y = named(*curved())
    X["site"] = np.arange(80) // 8
    model = quick(effort=0.01).fit(X, y)
    assert "10 groups by 'site'" in model.validation_.description
    assert "site" not in model.network_.columns.inputs
    np.testing.assert_array_equal(model.predict(X), model.predict(X.drop(columns="site")))


@pytest.mark.parametrize("stated", ["cv", "time"])
def test_no_fold_trains_on_the_future(stated, monkeypatch):
    (X, y), jobs, design = curved(), [], outer.design
    monkeypatch.setattr(outer, "design", lambda job, *rest: jobs.append(job) or design(job, *rest))
    when, model = np.arange(80), quick(effort=0.01, intervals=True)
    if stated == "cv":
        model.set_params(cv=TimeSeriesSplit(12)).fit(X, y)
    else:
        when = np.random.default_rng(0).integers(40, size=80)
        model.fit(X, y, time=np.datetime64("2020-01-01") + when)
    checked, lasts = when[model.held_out_.rows], [when[job.row_numbers].max() for job in jobs]
    assert checked.min() > lasts[0]
    assert len(jobs) == len(set(lasts)) == 5
    for job in jobs:
        times = when[job.row_numbers]
        assert all(times[train].max() < times[check].min() for train, check in job.splits)


@given(st.lists(st.integers(0, 30), min_size=40, max_size=90), st.integers(2, 12))
def test_forward_folds_check_each_later_row_once_and_never_part_a_time(times, n_folds):
    times = np.array([*range(30), *times[:10]] + times[10:] * (len(set(times)) > 12))
    table = Dataset.of(times[:, None], times)
    splits = Validation.stated(table, None, None, times).folds(n_folds, 0, 6)
    assert all(times[train].max() < times[check].min() for train, check in splits)
    assert sorted(np.concatenate([splits[0][0], *(c for _, c in splits)])) == [*range(len(times))]


@pytest.mark.parametrize("cv", [LeaveOneOut(), RepeatedKFold(n_repeats=3, random_state=0)])
def test_many_splits_of_the_users_make_five_outer_folds(cv):
    splits = Validation.stated(Dataset.of(*curved()), cv, None, None).outer_folds(5, 0, 10)
    assert sorted(np.concatenate([check for _, check in splits])) == [*range(80)]
    assert all(sorted([*train, *check]) == [*range(80)] for train, check in splits)


@pytest.mark.parametrize(
    ("options", "given", "cause"),
    [
        ({"independent_rows": True}, {"groups": np.arange(80) // 8}, "contradicts"),
        ({}, {"time": np.arange(80), "groups": np.arange(80)}, "drop groups"),
        ({}, {"time": np.arange(79)}, "each of 80 rows"),
        ({}, {"time": ["1 May"] * 80}, "not text such as '1 May'"),
        ({}, {"time": [1, None] * 40}, "no value in row 1"),
        ({}, {"time": np.zeros(80)}, "more different times"),
    ],
)
def test_mistakes_are_named(options, given, cause):
    with pytest.raises(ValueError, match=cause):
        quick(**options).fit(*curved(), **given)


def test_rows_with_the_same_labels_in_another_order_are_refused():
    X, y = named(*curved())
    with pytest.raises(ValueError, match=r"y\.loc\[X\.index\]"):
        quick().fit(X.sort_values("in 0"), y)

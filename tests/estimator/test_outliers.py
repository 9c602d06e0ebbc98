"""Gross errors are named and left out, and real tails stay. Every table here is synthetic."""

import numpy as np
import pytest

from benchmarks import row_cases
from pymoo_gmdh import GMDHRegressor
from pymoo_gmdh.estimator import outer
from tests.samples import curved, named, rmse


def quick(**options):
    return GMDHRegressor(**{"effort": 0.15, "random_state": 0, **options})


def test_two_mistyped_targets_are_named_and_do_no_harm():
    X, y, new, measured = row_cases.mistyped(np.random.default_rng(0))
    model = quick().fit(X, y)
    assert model.outliers_.to_numpy().tolist() == [[0, "y", y[0]], [1, "y", y[1]]]
    assert rmse(model.predict(new), measured) < 1.1 * 0.2

    model.set_params(keep_outliers=True).fit(X, y)
    assert model.outliers_.empty
    assert model.network_.target_range[1] == y.max()


@pytest.mark.parametrize(
    ("column", "factor"), [("out", 100), ("out", -1), ("in 1", 1000), ("in 1", 10), ("in 4", 1000)]
)
def test_a_mistyped_cell_is_named_and_the_figure_is_that_of_the_clean_table(column, factor):
    X, y = named(*curved())
    table = X.assign(out=y)
    table.loc[17, column] *= factor
    model = quick(effort=0.05, intervals=True).fit(table[X.columns], table["out"])
    assert model.outliers_.to_numpy().tolist() == [[17, column, table.loc[17, column]]]
    assert 17 not in model.held_out_.rows
    assert 17 in model.held_out_.with_outliers.rows
    rmses = model.held_out_.metrics.loc["recommended", ["rmse", "rmse_with_outliers"]]
    assert rmses["rmse"] == pytest.approx(0.11, abs=0.03)
    assert rmses["rmse_with_outliers"] > 5 * rmses["rmse"] or column == "in 4"  # which is unused


def test_each_fold_looks_for_gross_errors_in_its_own_rows(monkeypatch):
    (X, y), seen, screened = curved(), [], outer.screened
    monkeypatch.setattr(outer, "screened", lambda job: seen.append(job) or screened(job))
    y[17] *= 100
    quick(effort=0.01, intervals=True).fit(X, y)
    assert sorted(17 in job.row_numbers for job in seen) == [False, True, True, True, True]


@pytest.mark.parametrize(
    "law",
    [
        lambda X, rng: X[:, 0] * rng.lognormal(0, 1, len(X)),
        lambda X, rng: X[:, 0] ** 2 / X[:, 1] ** 3 * rng.normal(1, 0.01, len(X)),
        lambda X, rng: np.where(X[:, 0] > np.sort(X[:, 0])[-4], 50.0, 0.0),
    ],
    ids=["long tail of scatter", "steep law", "rare event"],
)
def test_a_real_tail_stays(law):
    for rng in map(np.random.default_rng, range(4)):
        X = rng.lognormal(0, 1, (150, 3))
        assert quick(effort=0.01).fit(X, law(X, rng)).outliers_.empty


def test_a_far_input_stays_if_its_row_follows_the_law():
    X, _ = curved()
    X[0, 0] = 60
    y = 2 * X[:, 0] + X[:, 1] + np.random.default_rng(1).normal(0, 0.05, 80)
    assert quick(effort=0.01).fit(X, y).outliers_.empty

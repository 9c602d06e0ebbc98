"""Numbers that are not measurements: codes for missing values, totals and statistics."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from pymoo_gmdh.cli.tables import read_table, training_data
from pymoo_gmdh.errors import InputError

STATISTICS = {
    "sum": pd.DataFrame.sum,
    "mean": pd.DataFrame.mean,
    "deviation": pd.DataFrame.std,
    "variation": lambda rows: rows.std() / rows.mean(),
    "least": pd.DataFrame.min,
    "most": pd.DataFrame.max,
    "middle": pd.DataFrame.median,
    "count": pd.DataFrame.count,
}


def measurements(seed=0, n_rows=30):
    values = np.random.default_rng(seed).uniform([12, 19, 30, 67], [50, 34, 68, 286], (n_rows, 4))
    return pd.DataFrame(values.round(1), columns=["N", "w", "LL", "Su"])


def summed_up(rows, *statistics):
    return pd.DataFrame([STATISTICS[name](rows) for name in statistics]).round(3)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "table.csv"

    def read(*parts, **options):
        pd.concat(parts).to_csv(path, index=False)
        return read_table(path, **options)

    return read


@settings(max_examples=30, deadline=None, derandomize=True)
@given(
    seed=st.integers(0, 999),
    sure=st.sampled_from(["sum", "mean", "deviation"]),
    others=st.lists(st.sampled_from(list(STATISTICS)), max_size=4, unique=True),
    on_top=st.booleans(),
)
def test_statistics_need_no_label(read, seed, sure, others, on_top):
    rows = measurements(seed)
    parts = [rows, summed_up(rows, *others, sure)]
    table = read(*parts[:: -1 if on_top else 1])
    assert_array_equal(table.column("Su").values, rows.Su)
    assert table.notes[-1].endswith("totals or statistics of other rows.")


@pytest.mark.parametrize("statistics", [["sum"], ["mean", "deviation"]])
def test_each_group_may_have_its_own(read, statistics):
    rows = measurements()
    groups = [rows[:8], rows[8:19], rows[19:]]
    parts = [part for group in groups for part in (group, summed_up(group, *statistics))]
    assert_array_equal(read(*parts, summed_up(rows, *statistics)).column("Su").values, rows.Su)


def test_a_total_may_skip_columns_and_come_from_unrounded_values(read):
    rows = measurements(n_rows=25_000)
    total = summed_up(rows, "sum").assign(w=np.nan)
    assert read(rows.round(), total.round()).shape == rows.shape


def test_group_means_are_found_beside_codes_and_asked_about_beside_a_changed_column(read):
    rows = measurements()
    means = summed_up(rows[:15], "mean"), summed_up(rows[15:], "mean")
    gappy, changed = coded(-200, 2), rows.assign(w=rows.w * 2)
    assert read(gappy[:15], means[0], gappy[15:], means[1]).shape == rows.shape
    with pytest.raises(InputError, match="lines 17, 33 may sum up"):
        read(changed[:15], means[0], changed[15:], means[1])


def test_the_means_of_replicates_are_known_by_their_label(read):
    rows = [
        (run, dose, dose + error)
        for dose in (1, 2, 4, 8)
        for run, error in [("a", 0), ("b", 0.2), ("c", 0.7), ("Mean", 0.3)]
    ]
    assert "Mean" not in read(pd.DataFrame(rows, columns=["run", "dose", "y"])).columns[0].cells


@pytest.mark.parametrize(("levels", "factors"), [(2, 7), (3, 4), (8, 3)])
@pytest.mark.parametrize("centres", [0, 1, 4])
def test_a_designs_corners_and_centre_points_are_data(read, levels, factors, centres):
    grid = pd.DataFrame(product(np.linspace(10, 24, levels), repeat=factors)).add_prefix("x")
    design = pd.concat([grid, *[summed_up(grid, "mean")] * centres])
    assert len(read(design.assign(y=design.sum(axis=1))).columns[0].values) == len(design)


def test_a_category_is_not_a_label(read):
    assert read(measurements().assign(load=["min", "average", "max"] * 10)).shape == (30, 5)


@pytest.mark.parametrize("doubt", ["label", "unknown statistic"])
def test_a_doubtful_row_is_asked_about_and_either_answer_is_taken(read, doubt):
    rows = measurements().assign(name="sample")
    if doubt == "label":
        parts, line, total = [rows, measurements(1, 1).assign(name="Max")], "32", []
    else:
        below = summed_up(measurements(), "mean"), measurements().quantile([0.95])
        parts, line, total = [rows, *below], "33", ["32"]
    with pytest.raises(InputError, match=f"line {line} may sum up .* --summary {line} if so"):
        read(*parts)
    assert read(*parts, summary=[line]).shape[0] == 30
    assert read(*parts, summary=["none", *total]).shape[0] == 31


def coded(code, count, column=None):
    rows = measurements() if column is None else measurements().assign(w=column)
    return rows.assign(w=rows.w.mask(rows.index < count, code))


@pytest.mark.parametrize(
    ("code", "count"), [(-200, 2), (-1, 3), (-99.9, 2), (-999, 1), (9999, 2), (8888, 9), (-57, 4)]
)
def test_a_code_is_missing_and_named(read, code, count):
    X, _, _, notes, _ = training_data(read(coded(code, count)), "Su")
    assert X.w.isna().tolist() == [True] * count + [False] * (30 - count)
    assert f'"{float(code)}" in line 2' in notes[0]
    assert notes[0].endswith("a code for no reading.")


def test_a_rare_code_is_found_in_a_long_table(read):
    rows = measurements(n_rows=25_000)
    rows.loc[[7, 9], "w"] = -200
    assert np.flatnonzero(np.isnan(read(rows).column("w").values)).tolist() == [7, 9]


def test_a_code_holds_in_other_columns_and_beside_a_second_one(read):
    rows = coded(-200, 2)
    rows.loc[5, "N"], rows.loc[[7, 8], "LL"], rows.loc[[9, 10], "LL"] = -200, -999, -998
    has_gap = training_data(read(rows), "Su").X.isna().any(axis=1)
    assert np.flatnonzero(has_gap).tolist() == [0, 1, 5, 7, 8, 9, 10]


@pytest.mark.parametrize(
    "rows",
    [
        coded(0, 6),
        coded(-3, 2, np.arange(30) - 2),
        measurements().assign(w=[-200, 0, 200] * 10),
        measurements().assign(w=[1, 3, 7, 14, 28, 365] * 5),
        measurements().assign(w=[9, 99, 999] * 10),
        coded(99, 2, np.linspace(60, 97, 30)),
    ],
    ids=["zero", "frost", "levels", "ages", "nines", "percent"],
)
def test_a_plausible_value_is_kept(read, rows):
    assert training_data(read(rows), "Su").X.w.tolist() == rows.w.tolist()


@pytest.mark.parametrize(
    ("code", "count", "column"), [(5000, 3, None), (9999, 1, None), (99, 2, [1, 2, 3, 4, 5] * 6)]
)
def test_a_doubtful_code_is_asked_about_and_either_answer_is_taken(read, code, count, column):
    rows = coded(code, count, column)
    with pytest.raises(InputError, match=f"--missing={code} if so"):
        training_data(read(rows), "Su")
    assert len(training_data(read(rows), "Su", exclude=["w"]).y) == 30
    assert training_data(read(rows, missing=[str(code)]), "Su").X.w.count() == 30 - count
    assert training_data(read(rows, missing=["none"]), "Su").X.w.count() == 30

"""Text and codes as categories, groups and classes, however they were typed."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from pymoo_gmdh.cli.tables import input_matrix, read_table, training_data
from pymoo_gmdh.errors import InputError

N_ROWS = 60


@pytest.fixture(scope="module")
def table_with(tmp_path_factory):
    """A synthetic table of w and Su, with further columns whose cells are repeated to its end."""
    path, rng = tmp_path_factory.mktemp("levels") / "table.csv", np.random.default_rng(0)
    numbers = pd.DataFrame(rng.uniform(10, 90, (N_ROWS, 2)).round(2), columns=["w", "Su"])

    def table_with(**columns):
        more = {name: np.resize(np.array(cells, object), N_ROWS) for name, cells in columns.items()}
        numbers.assign(**more).to_csv(path, index=False)
        return read_table(path)

    return table_with


@pytest.mark.parametrize(
    ("cells", "levels"),
    [
        (["clay", "clay", "Clay", "CLAY ", "sand"], ["clay"] * 4 + ["sand"]),
        (["silty clay", "silty clay", "Silty  clay", "peat"], ["silty clay"] * 3 + ["peat"]),
        (["no", "no", "NO", "y", "y", "Y"], ["no"] * 3 + ["y"] * 3),
        (["AA", "Aa", "aa"], None),
        (["AaBb", "AABB", "aabb"], None),
        (["clay", "NA", "n/a", "-", "sand", "#DIV/0!"], ["clay", "", "", "", "sand", ""]),
        (["None", "mild", "severe"], None),
        (["Na", "K", "ND", "NV"], None),
        (["+", "-", "++"], None),
        (["1st", "2nd", "3rd", "3rd", "3rd"], None),
        (["1", "2.0", "3+"], ["1", "2", "3+"]),
    ],
)
def test_cells_become_levels(table_with, cells, levels):
    data = training_data(table_with(kind=cells), "Su")
    assert data.categories == ["kind"]
    assert data.X.kind.tolist() == np.resize(levels or cells, N_ROWS).tolist()


def test_the_notes_give_the_levels_and_each_reading(table_with):
    table = table_with(soil=["clay", "clay", "CLAY", "n/a", "sand"], gene=["AA", "Aa"])
    told = "\n".join(training_data(table, "Su").notes)
    assert 'Took "soil" as a category of 3 levels: blank, "clay", "sand".' in told
    assert 'In "soil", read "CLAY" as "clay"; "n/a" as blank.' in told
    assert 'In "gene", kept "AA", "Aa" apart' in told
    assert "Kept 12 rows with a missing input (lines 5, 10, " in told


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    st.dictionaries(
        st.integers(0, N_ROWS - 1),
        st.sampled_from([str.upper, str.lower, " {} ".format, lambda x: x.replace(" ", "  ")]),
        max_size=9,
    )
)
def test_a_carelessly_typed_table_is_read_as_the_clean_one(table_with, slips):
    clean = ["Clay", "Silty sand", "Peat"] * (N_ROWS // 3)
    typed = [slips.get(row, str)(cell) for row, cell in enumerate(clean)]
    expected, table = training_data(table_with(soil=clean), "Su").X, table_with(soil=typed)
    assert_frame_equal(training_data(table, "Su").X, expected)
    codes, _ = input_matrix(table, ["soil"], {"soil": clean[:3]})
    assert codes[:, 0].tolist() == [0, 1, 2] * (N_ROWS // 3)


def test_a_models_own_levels_are_matched_first(table_with):
    table = table_with(soil=["Clay", "clay", "CLAY", "NA", "07", "7.0", "aa", ""])
    codes, _ = input_matrix(table, ["soil"], {"soil": ("07", "7", "AA", "Clay", "NA", "clay")})
    assert codes[:8, 0].tolist() == [3, 5, -1, 4, 0, 1, -1, -1]


def test_codes_are_numbers_with_a_hint_until_they_are_marked(table_with):
    table = table_with(lab=[1, 2, "3.0", "", 4], mix_type=[10, 20, 50], age=[7, 28, 90])
    plain, marked = (training_data(table, "Su", categorical=names) for names in ([], ["LAB"]))
    assert (plain.categories, marked.categories) == ([], ["lab"])
    assert plain.notes[0].startswith('Took "lab", "mix_type" as numbers.')
    assert marked.X.lab[:5].tolist() == ["1", "2", "3", "", "4"]


def test_many_readings_below_a_limit_leave_a_measurement_numeric(table_with):
    data = training_data(table_with(lead=["<2"] * 10 + [*range(2, 52)]), "Su")
    assert (data.categories, data.X.lead.count()) == ([], 50)


def test_a_label_gives_groups_unless_it_is_asked_for_as_an_input(table_with):
    table = table_with(site=["North", "South", "East", "West", "north"], core=[*"abcdefghijkl"])
    found = training_data(table, "Su")
    assert (list(found.X), found.groups.nunique()) == (["w"], 4)
    assert found.notes[0] == 'Left out column "core" (labels).'
    assert found.notes[1].startswith('Took the groups from "site", which has 4 different values.')
    marked = training_data(table, "Su", categorical=["site"])
    assert (marked.categories, marked.groups.name) == (["site"], "core")
    free = training_data(table, "Su", independent_rows=True)
    assert (free.categories, free.groups) == (["site", "core"], None)


def test_only_a_stated_group_costs_the_rows_that_lack_it(table_with):
    table = table_with(site=["North", "South", "East", "West", ""])
    assert len(training_data(table, "Su").y) == N_ROWS
    assert len(training_data(table, "Su", group="site").y) == 48


def test_a_tick_is_a_category_and_scattered_remarks_are_not(table_with):
    remarks = [f"note {row}" * (row % 9 == 4) for row in range(N_ROWS)]
    data = training_data(table_with(fissured=["x", "", ""], remarks=remarks), "Su")
    assert (list(data.X), data.groups) == (["w", "fissured"], None)


@pytest.mark.parametrize(
    ("cells", "options", "values"),
    [
        (["Yes", "Yes", "yes", "No", "?"], {}, {"Yes", "No"}),
        ([0, 1] * 10 + ["lost"], {}, {"0", "1"}),
        ([0, 1], {"regression": True}, {0, 1}),
        ([1, 2, 3], {}, {1, 2, 3}),
        ([1, 2, 3], {"categorical": ["state"]}, {"1", "2", "3"}),
    ],
)
def test_a_target_has_classes_if_it_is_text_or_two_valued(table_with, cells, options, values):
    data = training_data(table_with(state=cells), "state", **options)
    assert set(data.y) == values
    assert data.has_classes == isinstance(min(values), str)


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize("title", [[], ["Passengers"]])
@pytest.mark.parametrize("n_rows", [2, 5, 400])
def test_a_table_of_words_alone_is_read(tmp_path, separator, title, n_rows):
    kinds = [["1st class", "m", "t"], ["crew", "", "f"], ["3rd class", "f", "f"], ["", "m", ""]]
    names, rows = ["class", "sex", "saved"], (kinds * 100)[:n_rows]
    (tmp_path / "words.csv").write_text("\n".join(map(separator.join, [title, names, *rows])))
    table = read_table(tmp_path / "words.csv")
    assert (table.names, list(table.rows())) == (names, rows)


def test_each_target_has_its_own_rows_and_is_no_input(table_with):
    data = training_data(table_with(E=[3, "", 5, 8, "", 2], G=["", 1, 4, 9, "", 7]), "E", "G")
    assert (list(data.X), len(data.X)) == (["w", "Su"], 50)
    rows = {name: own.X.index[:4].tolist() for name, own in data.by_target().items()}
    assert rows == {"E": [0, 2, 3, 5], "G": [1, 2, 3, 5]}
    assert 'Used 10 rows without "E" (lines 3, 9, ' in data.notes[1]


def test_classes_are_not_mixed_with_other_targets(table_with):
    table = table_with(failed=[0, 1])
    with pytest.raises(InputError, match=r"fit it by itself.* --loss squared"):
        training_data(table, "Su", "failed")
    assert training_data(table, "Su", "failed", regression=True).y.shape == (N_ROWS, 2)

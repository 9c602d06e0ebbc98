"""Which columns and rows reach a model, and what the user is told of the rest."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from pymoo_gmdh.cli.tables import input_matrix, read_table, training_data
from pymoo_gmdh.errors import InputError

W = [19.5, 32, 28, 41, 23, 37]
SU = [113, 71, 80, 42, 99, 55]


@pytest.fixture(scope="module")
def table_of(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "table.tsv"

    def table_of(columns):
        rows = [columns, *zip(*columns.values(), strict=True)]
        path.write_text("".join("\t".join(map(str, row)) + "\n" for row in rows), "utf-8")
        return read_table(path)

    return table_of


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("No.", [1, 2, 4, 5, 8, 9], "row numbers"),
        ("", range(6), "row numbers"),
        ("Pier ID", [7, 7, 3, 3, 9, 9], "identifiers"),
        ("Day", [f"2024-01-0{day}" for day in range(1, 7)], "dates or times"),
        ("Test date", range(45300, 45306), "dates or times"),
        ("Lab ref", [f"T{k}" for k in range(6)], 'identifiers or free text: "T0" in line 2'),
        ("Soil", ["clay", "Clay "] * 3, 'constant: always "clay"'),
        ("Gs", [2.7] * 6, "constant: always 2.7"),
        ("Remarks", [""] * 6, "empty"),
        ("OCR", [1.5, "", "", 2, "--", ""], "no value in 4 of 6 rows"),
    ],
)
def test_a_column_is_left_out_with_its_reason(table_of, name, cells, reason):
    X, y, groups, notes, _ = training_data(table_of({name: cells, "w": W, "Su": SU}), "Su")
    assert X.to_dict("list") == {"w": W}
    assert (y.name, y.tolist(), groups) == ("Su", SU, None)
    assert notes[0].startswith(f'Left out column "{name or "column1"}" ({reason}')


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("depth", range(1, 7)),
        ("Depth below datum", [1.5, 2, 4, 4.5, 7, 9]),
        ("Days to date", [3, 7, 14, 28, 56, 90]),
        ("N", [4, 9, 12, 15, 22, 30]),
        ("Froude number", [0.1, 0.2, 0.3, 0.4, 0.5, 0.6]),
        ("Blow number", [4, 4, 9, 12, 9, 15]),
        ("Liquid", [40, 52, 61, 45, 38, 70]),
    ],
)
def test_a_measurement_is_not_taken_for_a_row_number(table_of, name, cells):
    assert list(training_data(table_of({name: cells, "w": W, "Su": SU}), "Su").X) == [name, "w"]


def test_a_stray_cell_is_a_gap_and_is_named(table_of):
    table = table_of({"w": W, "LL": [49, "about 57", 60, 44, 51, 58], "Su": SU})
    X, y, _, notes, _ = training_data(table, "Su")
    assert list(X) == ["w", "LL"]
    assert y.tolist() == SU
    assert_array_equal(X.LL, [49, np.nan, 60, 44, 51, 58])
    assert notes == [
        'In "LL", read "about 57" in line 3 as missing: not a number.',
        'Kept 1 row with a missing input (line 3), and filled the gaps: 1 in "LL".',
    ]


def test_named_inputs_are_taken_whatever_they_look_like(table_of):
    table = table_of({"No": range(6), "w": W, "OCR": [1.5, "", "", 2, "", ""], "Su": SU})
    X, _, _, notes, _ = training_data(table, "su", inputs=["OCR", "No"])
    assert X.dropna().to_dict("list") == {"OCR": [1.5, 2], "No": [0, 3]}
    assert "Kept 4 rows" in notes[-1]


def test_groups_are_labels_and_not_inputs(table_of):
    table = table_of({"site": [1, 1, "", 2, 2, "2b"], "w": W, "Su": SU})
    X, _, groups, _, _ = training_data(table, "Su", group="site")
    assert list(X) == ["w"]
    assert groups.to_dict() == {0: "1", 1: "1", 3: "2", 4: "2", 5: "2b"}


def named_lines(notes, start=r"Skipped|Left out \d.*?\(|Took the .* from"):
    """The lines that the notes give as skipped, left out, or taken for names and units."""
    lists = re.findall(rf"^(?:{start}) ?lines? ([\d, to]+)", notes, re.M)
    spans = [list(map(int, re.findall(r"\d+", span))) for span in ",".join(lists).split(",")]
    return [line for span in spans if span for line in range(span[0], span[-1] + 1)]


@settings(max_examples=60, deadline=None)
@given(
    seed=st.integers(0, 999),
    n_rows=st.sampled_from([12, 40, 400]),
    gaps=st.lists(st.sampled_from([0, 0.01, 0.08, 0.4, 0.9]), min_size=1, max_size=4),
    gap=st.sampled_from(["", "n/a", "lost", "-999"]),
    extras=st.lists(st.sampled_from(["", "# remark", "-----", "header", "total"]), max_size=3),
    choice=st.sampled_from([{}, {"inputs": ["w"]}, {"exclude": ["x0"]}, {"group": "soil"}]),
)
def test_every_row_and_column_is_used_or_named(
    tmp_path_factory, seed, n_rows, gaps, gap, extras, choice
):
    rng = np.random.default_rng(seed)
    names = ["soil", "w", *(f"x{i}" for i in range(len(gaps))), "Su"]
    numbers = rng.uniform(10, 90, (n_rows, len(gaps) + 2)).round(2)
    lost = rng.random(numbers.shape) < [0, *gaps, 0.03]
    rows = [",".join(["clay", *row]) for row in np.where(lost, gap, numbers.astype(str))]
    written = {"header": ",".join(names), "total": ",".join(["all", *map(str, numbers.sum(0))])}
    for extra in sorted(set(extras), key="total".__eq__):
        place = len(rows) if extra == "total" else rng.integers(2, n_rows)
        rows.insert(place, "" if extra == "header" and "" in extras else written.get(extra, extra))
    lines = ["Site A", written["header"], *rows]
    (path := tmp_path_factory.getbasetemp() / "any.csv").write_text("\n".join(lines))

    is_doubtful = "total" in extras and lost.any()  # it also counts the cells that were lost
    table = read_table(path, summary=[str(len(lines))] * int(is_doubtful))
    X, y, _, notes, _ = training_data(table, "Su", **choice)

    told = "\n".join(table.notes + notes)
    used = [int(table.place(row).split()[1]) for row in y.index]
    assert sorted(used + named_lines(told)) == [n for n, line in enumerate(lines, 1) if line]
    assert y.tolist() == [float(lines[line - 1].split(",")[-1]) for line in used]
    assert len(X) == (~lost[:, -1]).sum()
    filled = named_lines(told, r"Kept \d.*?\(")
    assert filled == np.array(used)[X.isna().any(axis=1)].tolist()
    for name in set(names) - {"Su", choice.get("group")}:
        assert (name in X) != (f'Left out column "{name}" (' in told)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "Strenght"}, 'no column "Strenght". Did you mean "Strength"'),
        ({"target": "zzz"}, 'The columns are "w", "Soil"'),
        ({"target": "Soil"}, '"Soil" has one class only'),
        ({"target": "ref"}, 'too many different values .* "T0" in line 2'),
        ({"target": "w", "inputs": ["ref"]}, "too many different values"),
        ({"target": "w", "categorical": ["Strength"]}, "too many different values"),
        ({"target": "w", "categorical": ["odd"], "inputs": ["even"]}, "neither the target nor"),
        ({"target": "w", "inputs": ["w"]}, '"w" is asked for twice'),
        ({"target": "odd", "group": "even"}, "Every row has a missing value"),
    ],
)
def test_a_wrong_choice_is_explained(table_of, options, message):
    columns = {"w": W, "Soil": ["clay"] * 6, "odd": [1, ""] * 3, "even": ["", 2] * 3}
    table = table_of({**columns, "ref": [f"T{k}" for k in range(6)], "Strength": SU})
    with pytest.raises(InputError, match=message):
        training_data(table, options.pop("target"), **options)


def test_a_table_without_inputs_says_why(table_of):
    with pytest.raises(InputError, match=r'No column .* "Gs" \(constant'):
        training_data(table_of({"Gs": [2.7] * 6, "Su": SU}), "Su")


def test_an_ambiguous_column_stops_only_those_who_use_it(table_of):
    table = table_of({"load": ["1,234", "5,678"], "N": [4, 9], "Su": [50, 70]})
    assert training_data(table, "Su", inputs=["N"]).X.shape == (2, 1)
    for use in (lambda: training_data(table, "Su"), lambda: input_matrix(table, ["load"])):
        with pytest.raises(InputError, match=r'"1,234" in line 2 .* --decimal'):
            use()


def test_inputs_are_matched_by_name_and_keep_every_row(table_of):
    table = table_of({"id": ["a", "b", "c"], "LL": [49, "?", ""], "W": [19, 32, ""]})
    matrix, notes = input_matrix(table, ["w", "LL"])
    assert_array_equal(matrix, [[19, 49], [32, np.nan], [np.nan, np.nan]])
    assert notes == ['Took "W" for "w".']


@pytest.mark.parametrize(
    ("names", "message"), [(["d", "PL"], 'no column "PL"'), (["d", "D"], '"d" is asked for twice')]
)
def test_a_missing_input_is_named(table_of, names, message):
    with pytest.raises(InputError, match=message):
        input_matrix(table_of({"d": W, "Su": SU}), names)

"""Exported workbooks are recalculated by LibreOffice, and compared with `predict`."""

import subprocess
from io import BytesIO

import numpy as np
import openpyxl
import pytest
from openpyxl.formula.translate import Translator

from pymoo_gmdh.formula.columns import level_of
from pymoo_gmdh.formula.export import excel
from tests.formula.cases import (
    CASES,
    NAMES,
    TRUSTED,
    assert_limits,
    assert_predicts,
    case,
    rows_for,
    rows_with_gaps,
    tool,
)
from tests.formula.sets import (
    MEMBERS,
    assert_close,
    intervals,
    model_set,
    new_rows,
    sorted_probabilities,
)


def open_sheet(data, cached=False):
    return openpyxl.load_workbook(BytesIO(data), data_only=cached).active


def results(sheet):
    """(prediction, status) for each row, and then any other results."""
    headings = [cell.value for cell in sheet[excel.NAME_ROW + 1]]
    first = next(k for k, heading in enumerate(headings) if heading.endswith("status"))
    last = headings.index("complete")
    cells = {"min_col": first, "max_col": last, "values_only": True}
    return list(sheet.iter_rows(min_row=excel.FIRST_ROW + 1, **cells))


def type_rows(network, rows, level=None, gaps=(None, "n/a")):
    """The workbook with `rows` typed under its example, and the formulas filled down."""
    sheet, members = open_sheet(network.export("excel")), getattr(network, "networks", [network])
    headings = [cell.value for cell in sheet[excel.NAME_ROW + 1]]
    for k, row in enumerate(rows, start=excel.FIRST_ROW + 2):
        for above in sheet[excel.FIRST_ROW + 1]:
            cell = sheet.cell(k, above.column)
            if above.data_type == "f":
                formula = Translator(above.value, above.coordinate)
                cell.value = formula.translate_formula(cell.coordinate)
        for j in {j for member in members for j in member.read_inputs}:
            cell = sheet.cell(k, headings.index(members[0].columns.inputs[j]) + 1)
            is_gap = isinstance(row[j], float) and np.isnan(row[j])
            cell.value = gaps[k % len(gaps)] if is_gap else row[j]
            if j in members[0].columns.categories and isinstance(row[j], str):
                cell.data_type = "s"
    if level:
        (caption,) = (cell for cell in sheet[excel.HIGH_ROW + 1] if cell.value == "level")
        caption.offset(column=1).value = level
    return sheet.parent


BAD_ROWS = [[2, None, 2, 2], [2, "n/a", 2, 2], [2, "2", 2, 2], [2, "=NA()", 2, 2], [None] * 4]
BAD_CELLS = [["clay", 1, x, 40, 20, 1] for x in ("n/a", "9", "=NA()")] + [[None] * 6]
WORKBOOKS = [name for name in CASES if name != "all of 200"]


@pytest.fixture(scope="module")
def recalculated(tmp_path_factory):
    """Each case's results from LibreOffice. openpyxl saves no cached values for it to reuse."""
    soffice, folder = tool("soffice"), tmp_path_factory.mktemp("workbooks")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(excel, "N_ROWS", 3)
        books = {name: type_rows(case(name), rows_for(case(name), wild=True)) for name in WORKBOOKS}
        for name in TRUSTED:
            books[f"{name}, gaps"] = type_rows(case(name), rows_with_gaps(case(name)).values, 0.8)
        books["bad level"] = type_rows(case("trusted logs"), [], level=90)
        books["bad"] = type_rows(case("quadratic"), BAD_ROWS)
        for name in MEMBERS:
            rows = new_rows(model_set(name)).values
            level = model_set(name).networks[0].calibration and 0.8
            books[f"set, {name}"] = type_rows(model_set(name), rows, level, gaps=[None])
        books["bad cells"] = type_rows(model_set("line"), BAD_CELLS)
        books["bad cells, classes"] = type_rows(model_set("two classes"), BAD_CELLS)
        books["blank"] = type_rows(model_set("no fills"), [["clay", 1, None, 40, 20, 1]])
        books["targets"] = type_rows(model_set("targets"), [])
    books["as exported"] = open_sheet(case("trusted logs").export("excel")).parent
    books["as exported"].active[f"A{excel.FIRST_ROW + excel.N_ROWS}"] = 2
    for name, book in books.items():
        book.save(folder / f"{name}.xlsx")
    options = [f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless"]
    convert = ["--convert-to", "xlsx", "--outdir", "out", *(f"{name}.xlsx" for name in books)]
    subprocess.run([soffice, *options, *convert], cwd=folder, check=True, timeout=300)
    return {
        path.stem: results(open_sheet(path.read_bytes(), cached=True))
        for path in (folder / "out").iterdir()
    }


@pytest.mark.parametrize("name", WORKBOOKS)
def test_recalculated_workbook_equals_predict_and_flags_the_range(recalculated, name):
    network = case(name)
    X = rows_for(network, wild=True)
    predictions, statuses, *_ = zip(*recalculated[name][1:], strict=True)
    assert_predicts(network, X, predictions)
    assert list(statuses) == list(np.where(network.out_of_range(X), "out of range", "in range"))


@pytest.mark.parametrize("name", TRUSTED)
def test_recalculated_intervals_and_flags_equal_the_models(recalculated, name):
    X = rows_with_gaps(case(name))
    _, statuses, *limits = zip(*recalculated[f"{name}, gaps"][1:], strict=True)
    assert_limits(case(name), X, np.array(limits), level=0.8)
    assert [status == "out of range" for status in statuses] == list(case(name).out_of_range(X))


def test_workbook_gives_no_limits_at_a_level_that_the_errors_do_not_support(recalculated):
    assert recalculated["bad level"][0][2:] == ("check the level",) * 2


def test_workbook_gives_no_number_for_a_blank_text_or_error(recalculated):
    assert recalculated["bad"][1:] == [(None, "needs numbers")] * 4 + [(None, None)]
    assert recalculated["as exported"][-1] == (None, "needs numbers", None, None)


def test_cached_values_are_what_the_workbook_calculates(recalculated):
    example, *blank = results(open_sheet(case("trusted logs").export("excel"), cached=True))
    calculated = recalculated["as exported"][0]
    assert example[1] == calculated[1]
    np.testing.assert_allclose(*([row[0], *row[2:]] for row in (example, calculated)), rtol=1e-9)
    assert set(blank) == {(None,) * 4}


def test_workbook_shows_names_and_units_as_text():
    sheet = open_sheet(case("names").export("excel"))
    names, units = (sheet[row + 1][: len(NAMES) + 1] for row in (excel.NAME_ROW, excel.UNIT_ROW))
    assert [cell.value for cell in names] == [*NAMES, "=su\n*/"]
    assert [cell.value for cell in units if cell.value] == ["=2\n\\", "kPa", "kN/m²"]
    assert {cell.data_type for cell in names + units if cell.value} == {"s"}


def test_workbook_of_200_inputs_is_within_excels_formula_length(monkeypatch):
    monkeypatch.setattr(excel, "N_ROWS", 1)
    row = open_sheet(case("all of 200").export("excel"))[excel.FIRST_ROW + 1]
    assert max(len(str(cell.value)) for cell in row) <= 8192


def expected_status(networks, X):
    """From the cells and the models' own steps, without the workbook's tables of flags."""
    words = np.zeros((len(X), 3), bool)
    for model in networks:
        for j, name, (low, high) in zip(
            model.used_inputs, model.input_names, model.ranges.T, strict=True
        ):
            cells = X[name].map(level_of)
            words[:, 1] |= cells == ""
            if j in model.columns.categories:
                words[:, 0] |= ~cells.isin(["", *model.columns.levels[name]])
            else:
                words[:, 2] |= (X[name] < low) | (X[name] > high)
        words[:, 2] |= model.distance(X) > 1
    flags = np.array(["unseen level", "gap filled", "out of range"])
    return [", ".join(flags[row]) or "in range" for row in words]


@pytest.mark.parametrize("name", [name for name in MEMBERS if "classes" not in name])
def test_each_target_has_its_prediction_status_and_interval(recalculated, name):
    models, cells = model_set(name), np.array(recalculated[f"set, {name}"][1:], object)
    X = new_rows(models)
    cells = cells.reshape(len(X), len(models.networks), -1)
    assert_close(cells[:, :, 0], models.predict(X))
    for model, statuses in zip(models.networks, cells[:, :, 1].T, strict=True):
        assert list(statuses) == expected_status([model], X)
        assert list(statuses != "in range") == list(model.out_of_range(X))
    if (limits := intervals(models, X, 0.8)) is not None:
        assert_close(np.moveaxis(cells[:, :, 2:], -1, 0), limits)


@pytest.mark.parametrize("name", ["two classes", "classes"])
def test_a_classifiers_workbook_has_the_class_the_probabilities_and_the_log_odds(
    recalculated, name
):
    models, cells = model_set(name), np.array(recalculated[f"set, {name}"][1:], object)
    X = new_rows(models)
    classes, chances = sorted_probabilities(models, X)
    assert list(cells[:, 0]) == list(classes[chances.argmax(axis=1)])
    assert list(cells[:, 1]) == expected_status(models.networks, X)
    assert_close(cells[:, 2:], np.hstack([chances, models.predict(X)]))


def test_only_a_blank_is_filled_and_an_empty_row_stays_empty(recalculated):
    for name in "bad cells", "bad cells, classes":
        _, *bad, empty = recalculated[name]
        assert [set(row) for row in bad] == [{None, "needs numbers"}] * 3
        assert set(empty) == {None}
    assert recalculated["blank"][1] == (None, "needs numbers")


@pytest.mark.parametrize(
    ("name", "book"), [("targets", "targets"), ("two classes", "set, two classes")]
)
def test_a_sets_cached_example_is_what_it_calculates(recalculated, name, book, monkeypatch):
    monkeypatch.setattr(excel, "N_ROWS", 1)
    (example,) = results(open_sheet(model_set(name).export("excel"), cached=True))
    for cached, calculated in zip(example, recalculated[book][0], strict=True):
        assert cached == calculated or np.isclose(cached, calculated, rtol=1e-9, atol=0)


def test_levels_are_text_beside_their_tables_and_in_a_list(monkeypatch):
    monkeypatch.setattr(excel, "N_ROWS", 1)
    (model,), sheet = (
        model_set("awkward").networks,
        open_sheet(model_set("awkward").export("excel")),
    )
    levels, (names, values, *_) = model.columns.levels["soil"], sheet.parent["Levels"].columns
    assert [cell.value for cell in names[1:]] == ["soil", "(any other)", "(blank)", *levels[1:]]
    assert {cell.data_type for cell in names[1:]} == {"s"}
    at = [model.predict([[level, 1, N, 40, 20, 1] for level in ("?", *levels)]) for N in (9, 10)]
    assert values[1].value == "k"
    assert_close([cell.value for cell in values[2:]], at[1] - at[0])
    soil, _ = sheet.data_validations.dataValidation
    assert (soil.type, soil.formula1) == ("list", f"Levels!$A$5:$A${len(names)}")

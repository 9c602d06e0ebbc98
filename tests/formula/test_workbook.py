"""Exported workbooks are recalculated by LibreOffice, and compared with `predict`."""

import subprocess
from io import BytesIO

import numpy as np
import openpyxl
import pytest
from openpyxl.formula.translate import Translator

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


def open_sheet(data, cached=False):
    return openpyxl.load_workbook(BytesIO(data), data_only=cached).active


def results(sheet):
    """(prediction, status) for each row, and then any (lower, upper)."""
    headings = [cell.value for cell in sheet[excel.NAME + 1]]
    first, last = headings.index("status"), headings.index("complete")
    cells = {"min_col": first, "max_col": last, "values_only": True}
    return list(sheet.iter_rows(min_row=excel.FIRST + 1, **cells))


def type_rows(network, rows, level=None):
    """The workbook with `rows` typed under its example, and the formulas filled down."""
    sheet = open_sheet(network.export("excel"))
    headings = [cell.value for cell in sheet[excel.NAME + 1]]
    for k, row in enumerate(rows, start=excel.FIRST + 2):
        for above in sheet[excel.FIRST + 1]:
            cell = sheet.cell(k, above.column)
            if above.data_type == "f":
                formula = Translator(above.value, above.coordinate)
                cell.value = formula.translate_formula(cell.coordinate)
        for j in network.read_inputs:
            gap = [None, "n/a"][k % 2]
            value = gap if isinstance(row[j], float) and np.isnan(row[j]) else row[j]
            sheet.cell(k, headings.index(network.columns.inputs[j]) + 1).value = value
    if level:
        sheet.cell(excel.HIGH + 1, headings.index("upper") + 1).value = level
    return sheet.parent


BAD_ROWS = [[2, None, 2, 2], [2, "n/a", 2, 2], [2, "2", 2, 2], [2, "=NA()", 2, 2], [None] * 4]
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
    books["as exported"] = open_sheet(case("trusted logs").export("excel")).parent
    books["as exported"].active[f"A{excel.FIRST + excel.N_ROWS}"] = 2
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
    names, units = (sheet[row + 1][: len(NAMES) + 1] for row in (excel.NAME, excel.UNIT))
    assert [cell.value for cell in names] == [*NAMES, "=su\n*/"]
    assert [cell.value for cell in units if cell.value] == ["=2\n\\", "kPa", "kN/m²"]
    assert {cell.data_type for cell in names + units if cell.value} == {"s"}


def test_workbook_of_200_inputs_is_within_excels_formula_length(monkeypatch):
    monkeypatch.setattr(excel, "N_ROWS", 1)
    row = open_sheet(case("all of 200").export("excel"))[excel.FIRST + 1]
    assert max(len(str(cell.value)) for cell in row) <= 8192

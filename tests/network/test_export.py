"""Every export is run by the tool it is meant for, and compared with `predict`."""

import ctypes
import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from functools import cache
from io import BytesIO

import numpy as np
import openpyxl
import pandas as pd
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.formula.translate import Translator

from pymoo_gmdh.network import GMDHNetwork
from pymoo_gmdh.network.dataset import Columns, Dataset
from pymoo_gmdh.network.export import FORMATS, excel
from pymoo_gmdh.network.model import fit_tree
from pymoo_gmdh.network.structure import from_genome

NAMES = [
    *["N", "E", "lambda", "w (%)", "σ'v", "x 1", "x_1", "=1+1", "<b>x</b>", "<r>&</r>", "{=1}"],
    *["n1", "y", "h0", "x2", "log", "clip", "max", "np", "*/", "??/", "a\nb", '"""', "end\\"],
    *["µ", "μ", "ﬁ", "fi", "2nd", "深さ", "coding: hex", "\\input{x}$^_~#", "__debug__", "é°"],
]
NAN = np.nan


def table(n_inputs, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.uniform(1, 3, (60, n_inputs)).round(6)
    return X, X[:, 0] * X[:, -1] + np.exp(X.mean(axis=1)) + rng.normal(0, 0.1, 60)


def fit(genes, X, y, neuron="quadratic", bounded=True, origins=None):
    origins = None if origins is None else np.array(origins, float)
    return fit_tree(from_genome(genes), Dataset.of(X, y), neuron, bounded, origins)


def named():
    X, y = table(len(NAMES))
    network = fit(range(len(NAMES)), pd.DataFrame(X, columns=NAMES), pd.Series(y, name="=su\n*/"))
    return replace(network, units={"σ'v": "kPa", "N": "=2\n\\", "=su\n*/": "kN/m²"})


def mixed():
    network = fit([0, 1, 2, 3], *table(4))
    neurons = network.neurons.copy()
    neurons[0, 3:] = 0, 0, 0, -np.inf, np.inf
    neurons[1, 4:7] = 0, 0, -np.inf
    return replace(network, neurons=neurons, kinds=("linear", "bilinear", "quadratic"))


X4, Y4 = table(4)
CASES = {
    "quadratic": lambda: fit([0, 1, 3, 3], X4, Y4),
    "linear": lambda: fit([0, 1, 2, 3], X4, -Y4, "linear"),
    "unbounded": lambda: fit([0, 1, 2, 3], X4, Y4, bounded=False),
    "logs": lambda: fit([0, 1, 2, 3], X4, Y4, origins=[0, NAN, -2, 0.5, -1]),
    "mixed": mixed,
    "offset": lambda: fit([0, 1, 2, 3], (X4 + 1e6).round(6), Y4),
    "tiny": lambda: fit([0, 1, 2, 3], (X4 * 1e9).round(), Y4 * 1e-6),
    "one input": lambda: fit([0], *table(1)),
    "constant target": lambda: fit([0, 1], X4, np.full(60, -7.25)),
    "constant column": lambda: fit([0, 1, 2, 3], X4 * [1, 0, 1, 1] + [0, 5, 0, 0], Y4),
    "collinear": lambda: fit([0, 1, 2, 3], (X4[:, :1] + 1e-4 * X4).round(9), Y4),
    "few of 200": lambda: fit([0, 57, 199, 199], *table(200)),
    "all of 200": lambda: fit(range(200), *table(200)),
    "names": named,
}


@cache
def case(name):
    return CASES[name]()


def rows_for(network):
    """Rows of all columns: the two extremes, 8 between them and 10 that stray far outside."""
    rng = np.random.default_rng(1)
    low, high = network.scale.low, network.scale.high
    shares = rng.random((18, len(low)))
    shares[8:] = 7 * shares[8:] - 3
    used = np.vstack([low, high, low + shares * np.where(high > low, high - low, shares > 1)])
    X = np.ones((20, len(network.columns.inputs)))
    X[:, network.used_inputs] = np.vectorize(lambda x: float(f"{x:.15g}"))(used)  # as typed
    return X


def assert_predicts(network, X, got):
    expected = network.predict(X)
    size = np.abs([network.target_scale.low, network.target_scale.high]).max()
    np.testing.assert_allclose(got, expected, rtol=1e-9, atol=1e-9 * size, equal_nan=False)


def tool(name):
    if not shutil.which(name) and not os.environ.get("CI"):
        pytest.skip(f"{name} is not installed")
    return name


def run_text(network, X, digits=None):
    """Evaluate the formula from what it prints: the legend says which variable is which column."""
    text = network.formula(digits)
    legend = re.findall(r"""^# (\S+) is ('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")""", text, re.M)
    aliases = {eval(name): variable for variable, name in reversed(legend)}
    scope = {"clip": np.clip, "log": np.log, "exp": np.exp}
    for j, name in zip(network.used_inputs, network.input_names, strict=True):
        scope[aliases.get(name, name)] = X[:, j]
    exec(text.encode(), scope)
    return scope[text.splitlines()[-1].split(" = ")[0]]


def run_python(network, X):
    scope = {}
    exec(network.export("python").encode(), scope)
    return scope["predict"](X)


def run_sympy(network, X):
    return network.export("sympy").lambdify()(*X[:, network.used_inputs].T)


def run_c(network, X, folder):
    (folder / "model.c").write_text(network.export("c"), encoding="utf-8")
    flags = "-std=c99 -pedantic -Wall -Wextra -Werror -ffp-contract=off -shared -fPIC"
    command = [tool("cc"), *flags.split(), "model.c", "-o", "model.so", "-lm"]
    subprocess.run(command, cwd=folder, check=True)
    predict = ctypes.CDLL(str(folder / "model.so")).predict
    predict.argtypes, predict.restype = [np.ctypeslib.ndpointer(float)], ctypes.c_double
    return np.array([predict(row) for row in X])


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("run", [run_text, run_python, run_sympy])
def test_export_equals_predict(run, name):
    network = case(name)
    X = rows_for(network)
    assert network.out_of_range(X).any()
    assert_predicts(network, X, run(network, X))


@pytest.mark.parametrize("name", CASES)
def test_compiled_c_equals_predict_and_refuses_what_is_not_finite(name, tmp_path):
    network = case(name)
    X = rows_for(network)
    X[:2, network.used_inputs[-1]] = NAN, np.inf
    got = run_c(network, X, tmp_path)
    assert np.isnan(got[:2]).all()
    assert_predicts(network, X[2:], got[2:])


@given(
    genes=st.lists(st.integers(0, 3), min_size=1, max_size=16),
    neuron=st.sampled_from(["linear", "bilinear", "quadratic"]),
    origins=st.lists(st.sampled_from([NAN, 0.0, -3.5]), min_size=5, max_size=5),
    names=st.lists(st.text() | st.sampled_from(NAMES), min_size=5, max_size=5, unique=True),
    seed=st.integers(0, 99),
)
def test_any_network_under_any_names_equals_predict(genes, neuron, origins, names, seed):
    network = fit(genes, *table(4, seed), neuron, origins=origins)
    network = replace(network, columns=Columns(tuple(names[:4]), names[4], named=True))
    X = rows_for(network)
    for run in run_text, run_python, run_sympy:
        assert_predicts(network, X, run(network, X))


@pytest.mark.parametrize("run", [run_text, run_python, run_sympy])
def test_order_of_operations_is_kept_to_the_bit(run):
    network = fit([0, 1, 2, 3, 0, 2, 1, 3], X4, Y4, bounded=False)
    X = rows_for(network)
    np.testing.assert_array_equal(run(network, X), network.predict(X))


@pytest.mark.parametrize("run", [run_text, run_sympy])
def test_nan_passes_through_the_bounds(run):
    network = replace(case("quadratic"), slopes=np.zeros(3))
    assert np.isnan(run(network, np.array([[2, NAN, 2, 2]]))).all()


def test_unknown_format_lists_the_known_ones():
    with pytest.raises(ValueError, match=f"'fortran'.*{', '.join(FORMATS)}"):
        case("linear").export("fortran")


def test_source_formats_load_neither_sympy_nor_xlsxwriter():
    code = (
        "import sys; from pymoo_gmdh.network.export import c, latex, python, text;"
        "sys.exit('sympy' in sys.modules or 'xlsxwriter' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_linear_neuron_reads_as_one():
    text = GMDHNetwork.fit("ab", X4, 3 + 2 * X4[:, 0] - X4[:, 1], neuron="linear").formula(3)
    assert re.search(r"^n1 = [\d.]+ \* z0 - [\d.]+ \* z1$", text, re.M)


def test_formula_keeps_safe_names_and_explains_the_rest():
    text = case("names").formula()
    for name in "N", "E", "x_1", "n1", "y", "h0", "x2", "μ", "fi", "深さ":
        assert f"= clip({name}, " in text
    assert "# x_1_2 is 'x 1'\n" in text
    assert "# σ_v is \"σ'v\" in 'kPa'\n" in text


@pytest.mark.parametrize("name", ["offset", "tiny", "logs", "constant column", "constant target"])
def test_rounded_formula_stays_close(name):
    network = case(name)
    X = rows_for(network)
    assert not re.search(r"\.\d{10}", network.formula(4))
    expected = network.predict(X)
    assert np.abs(run_text(network, X, 4) - expected).max() <= 1e-3 * np.ptp(expected)


def test_rounding_keeps_the_variation_of_a_large_target():
    network = fit([0, 3], X4, Y4 + 1e6)
    np.testing.assert_allclose(run_text(network, X4, 3), network.predict(X4), rtol=0, atol=0.1)


@pytest.mark.parametrize("digits", [0, -1, 2.5])
def test_digits_must_be_a_positive_whole_number(digits):
    with pytest.raises(ValueError, match="digits"):
        case("linear").formula(digits)


def test_python_matches_a_frame_by_name():
    network = case("names")
    frame = pd.DataFrame(rows_for(network), columns=NAMES).assign(site="A").iloc[:, ::-1]
    assert_predicts(network, frame, run_python(network, frame))
    with pytest.raises(ValueError, match="'lambda'"):
        run_python(network, frame.drop(columns="lambda"))


@pytest.mark.parametrize(
    ("X", "message"),
    [([[2] * 4, [2, NAN, 2, 2]], "'x1' has nan in row 1"), ([[2] * 5], r"\(rows, 4\)")],
)
def test_python_refuses_bad_rows(X, message):
    with pytest.raises(ValueError, match=message):
        run_python(case("quadratic"), X)


def test_sympy_symbols_are_named_as_typed_and_steps_chain():
    network = case("names")
    symbolic, X = network.export("sympy"), rows_for(network)[-1:]
    values = dict(zip(map(sympy.Symbol, NAMES), map(sympy.Float, X[0]), strict=True))
    assert symbolic.inputs == tuple(values)
    for step in symbolic.steps:
        assert step.lhs not in values
        values[step.lhs] = step.rhs.xreplace(values)
    assert_predicts(network, X, float(values[sympy.Symbol(network.columns.target)]))


def test_sympy_expression_can_be_lambdified_substituted_and_differentiated():
    network = fit([0, 1, 3, 3], X4, Y4, origins=[0, NAN, NAN, NAN, -1])
    symbolic, X = network.export("sympy"), rows_for(network)
    expression, used = symbolic.expression(), X[:, network.used_inputs]
    assert_predicts(network, X, sympy.lambdify(symbolic.inputs, expression)(*used.T))
    point = dict(zip(symbolic.inputs, used[-1], strict=True))
    assert_predicts(network, X[-1:], float(expression.subs(point)))
    derivative, step = expression.diff(symbolic.inputs[0]), np.array([1e-6, 0, 0, 0])
    for row in 5, -1:
        below, above = network.predict([X[row] - step, X[row] + step])
        slope = derivative.xreplace(dict(zip(symbolic.inputs, used[row], strict=True)))
        assert float(slope) == pytest.approx((above - below) / 2e-6, rel=1e-5)


@pytest.mark.parametrize("name", ["logs", "tiny", "mixed"])
def test_latex_equations_equal_predict(name):
    network = case(name)
    X = rows_for(network)
    code = "\n".join(re.findall(r"^\$(\w.* = .*)\$$", network.export("latex"), re.M))
    for latex, python in [
        (r"_\{(\d+)\}", r"\1"),
        (r" \\times 10\^\{(-?\d+)\}", r"e\1"),
        (r"\\cdot", "*"),
        (r"\\allowbreak|\\mathrm|[\\{}]", ""),
    ]:
        code = re.sub(latex, python, code)
    scope = {"clip": np.clip, "ln": np.log, "exp": np.exp} | {f"x{j}": X[:, j] for j in range(4)}
    exec(code, scope)
    assert_predicts(network, X, scope["y"])


def test_latex_compiles_and_fits_the_page(tmp_path):
    (tmp_path / "model.tex").write_text(case("names").export("latex"), encoding="utf-8")
    command = [tool("pdflatex"), "-interaction=nonstopmode", "-halt-on-error", "model.tex"]
    subprocess.run(command, cwd=tmp_path, check=True)
    assert not re.search(rb"Overfull|Missing character", (tmp_path / "model.log").read_bytes())


def open_sheet(data, cached=False):
    return openpyxl.load_workbook(BytesIO(data), data_only=cached).active


def results(sheet):
    """(prediction, status) for each row."""
    status = [cell.value for cell in sheet[excel.NAME + 1]].index("status")
    cells = {"min_col": status, "max_col": status + 1, "values_only": True}
    return list(sheet.iter_rows(min_row=excel.FIRST + 1, **cells))


def type_rows(network, rows):
    """The workbook with `rows` typed under its example, and the formulas filled down."""
    sheet = open_sheet(network.export("excel"))
    headings = [cell.value for cell in sheet[excel.NAME + 1]]
    for k, row in enumerate(rows, start=excel.FIRST + 2):
        for above in sheet[excel.FIRST + 1]:
            cell = sheet.cell(k, above.column)
            if above.data_type == "f":
                formula = Translator(above.value, above.coordinate)
                cell.value = formula.translate_formula(cell.coordinate)
        for j, name in zip(network.used_inputs, network.input_names, strict=True):
            sheet.cell(k, headings.index(name) + 1).value = row[j]
    return sheet.parent


BAD_ROWS = [[2, None, 2, 2], [2, "n/a", 2, 2], [2, "2", 2, 2], [2, "=NA()", 2, 2], [None] * 4]
WORKBOOKS = [name for name in CASES if name != "all of 200"]


@pytest.fixture(scope="module")
def recalculated(tmp_path_factory):
    """Each case's results from LibreOffice. openpyxl saves no cached values for it to reuse."""
    soffice, folder = tool("soffice"), tmp_path_factory.mktemp("workbooks")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(excel, "N_ROWS", 3)
        books = {name: type_rows(case(name), rows_for(case(name))) for name in WORKBOOKS}
        books["bad"] = type_rows(case("quadratic"), BAD_ROWS)
    books["as exported"] = open_sheet(case("logs").export("excel")).parent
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
    X = rows_for(network)
    predictions, statuses = zip(*recalculated[name][1:], strict=True)
    assert_predicts(network, X, predictions)
    assert list(statuses) == list(np.where(network.out_of_range(X), "out of range", "in range"))


def test_workbook_gives_no_number_for_a_blank_text_or_error(recalculated):
    assert recalculated["bad"][1:] == [(None, "needs numbers")] * 4 + [(None, None)]
    assert recalculated["as exported"][-1] == (None, "needs numbers")


def test_cached_values_are_what_the_workbook_calculates(recalculated):
    example, *blank = results(open_sheet(case("logs").export("excel"), cached=True))
    prediction, status = recalculated["as exported"][0]
    assert example == (pytest.approx(prediction, rel=1e-9), status)
    assert set(blank) == {(None, None)}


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

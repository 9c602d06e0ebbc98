"""Every export is run by the tool it is meant for, and compared with `predict`."""

import ctypes
import math
import re
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from pymoo_gmdh import GMDHNetwork
from pymoo_gmdh.formula.export import FORMATS, mathml
from tests.formula.cases import (
    CASES,
    NAMES,
    NAN,
    TRUSTED,
    X4,
    Y4,
    assert_limits,
    assert_predicts,
    case,
    rows_for,
    rows_in_domain,
    rows_with_gaps,
    tool,
)
from tests.formula.samples import network as fit
from tests.formula.samples import random_line, random_network, renamed

SEEDS = st.integers(100, 10**6)
RANDOM_LINES = [name for name in CASES if name.startswith("line ")]
LINES = ["constant", "one symbol", "named line", "steps' names", *RANDOM_LINES]
FUNCTIONS = {"clip": lambda x, low, high: min(max(x, low), high), "log": math.log, "exp": math.exp}


def run_text(network, X, digits=None):
    """Evaluate the formula from what it prints: the legend says which variable is which column."""
    text = network.formula(digits)
    legend = re.findall(r"""^# (\S+) is ('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")""", text, re.M)
    aliases = {eval(name): variable for variable, name in reversed(legend)}
    variables = [aliases.get(name, name) for name in network.input_names]
    code, results = compile(text.encode(), "formula", "exec"), []
    for row in X[:, network.used_inputs].tolist():
        exec(code, scope := FUNCTIONS | dict(zip(variables, row, strict=True)))
        results.append(scope[text.splitlines()[-1].split(" = ")[0]])
    return np.array(results, float)


def run_python(network, X, function="predict", *options):
    exec(network.export("python").encode(), scope := {})
    return scope[function](X, *options)


def run_sympy(network, X):
    return network.export("sympy").lambdify()(*X[:, network.used_inputs].T)


def compile_c(network, folder):
    (folder / "model.c").write_text(network.export("c"), encoding="utf-8")
    flags = "-std=c99 -pedantic -Wall -Wextra -Werror -ffp-contract=off -shared -fPIC"
    command = [tool("cc"), *flags.split(), "model.c", "-o", "model.so", "-lm"]
    subprocess.run(command, cwd=folder, check=True)
    return ctypes.CDLL(str(folder / "model.so"))


def c_limits(library, X, level):
    limits, number = np.empty((len(X), 2)), np.ctypeslib.ndpointer(float)
    library.predict_interval.argtypes = [number, ctypes.c_double, number, number]
    for row, pair in zip(np.ascontiguousarray(X), limits, strict=True):
        library.predict_interval(row, level, pair[:1], pair[1:])
    return limits.T


def run_c(network, X, folder):
    """The predictions and the flags."""
    library = compile_c(network, folder)
    library.predict.argtypes = library.out_of_range.argtypes = [np.ctypeslib.ndpointer(float)]
    library.predict.restype = ctypes.c_double
    return np.array([[library.predict(row), library.out_of_range(row)] for row in X]).T


def check_exports_in_python(network):
    X, inside = rows_for(network, wild=True), rows_in_domain(network)
    assert network.out_of_range(X).any() or not network.used_inputs
    assert_predicts(network, inside, run_text(network, inside))
    assert_predicts(network, X, run_python(network, X))
    assert_predicts(network, X, run_sympy(network, X))
    np.testing.assert_array_equal(run_python(network, X, "out_of_range"), network.out_of_range(X))


def check_c(network, folder):
    X = rows_for(network, wild=True)
    predictions, flags = run_c(network, X, folder)
    assert_predicts(network, X, predictions)
    np.testing.assert_array_equal(flags, network.out_of_range(X))


@pytest.mark.parametrize("name", CASES)
def test_export_equals_predict_and_flags_the_range(name, tmp_path):
    check_exports_in_python(case(name))
    check_c(case(name), tmp_path)


@pytest.mark.parametrize("name", TRUSTED)
def test_exported_intervals_and_flags_equal_the_models(name, tmp_path):
    network = case(name)
    X = rows_with_gaps(network)
    flags, library = network.out_of_range(X), compile_c(network, tmp_path)
    assert network.optional_inputs or name == "format 1"
    for level in 0.5, 0.9:
        assert_limits(network, X, run_python(network, X, "predict_interval", level), level)
        assert_limits(network, X, c_limits(library, X, level), level)
    np.testing.assert_array_equal(run_python(network, X, "out_of_range"), flags)
    np.testing.assert_array_equal(run_c(network, np.ascontiguousarray(X), tmp_path)[1], flags)
    used = X[list(network.input_names)] if network.used_inputs else X
    assert_limits(network, used, run_python(network, used, "predict_interval"))


@pytest.mark.parametrize("level", [0.0, 0.999, 90.0, NAN])
def test_exports_refuse_a_level_that_the_errors_do_not_support(level, tmp_path):
    network = case("trusted quadratic")
    with pytest.raises(ValueError, match=r"between 0 and 0\.997"):
        run_python(network, rows_for(network), "predict_interval", level)
    assert np.isnan(c_limits(compile_c(network, tmp_path), rows_for(network), level)).all()


@settings(max_examples=150)
@given(
    network=SEEDS.map(random_line) | SEEDS.map(random_network),
    names=st.lists(st.text() | st.sampled_from(NAMES), min_size=5, max_size=5, unique=True),
)
def test_any_formula_under_any_names_equals_predict(network, names):
    check_exports_in_python(renamed(network, names[:4], names[4]))


@pytest.mark.parametrize("name", ["quadratic", "named line"])
def test_c_refuses_what_is_not_finite(name, tmp_path):
    X = rows_for(case(name))[2:4]
    X[:, case(name).used_inputs[-1]] = NAN, np.inf
    np.testing.assert_array_equal(run_c(case(name), X, tmp_path), [[NAN, NAN], [1, 1]])


@pytest.mark.parametrize("name", LINES)
def test_a_line_prints_as_one_unguarded_assignment_of_its_symbols(name):
    *comments, line = case(name).formula().splitlines()
    assert all(comment.startswith("# ") for comment in comments)
    right = line.split(" = ")[1].removeprefix("max(")
    assert not re.search(r"\b(clip|max|min)\(", right)
    symbols = re.findall(r"\d[\d.]*(?:e-?\d+)?|\w+\b(?!\()", right)
    assert len(symbols) == case(name).n_symbols
    assert comments[1].count(" <= ") == 2 * len(case(name).used_inputs)


@pytest.mark.parametrize("run", [run_text, run_python, run_sympy])
def test_order_of_operations_is_kept_to_the_bit(run):
    network = fit([0, 1, 2, 3, 0, 2, 1, 3], X4, Y4, bounded=False)
    X = rows_for(network)
    np.testing.assert_array_equal(run(network, X), network.predict(X))


@pytest.mark.parametrize("run", [run_text, run_sympy])
def test_nan_passes_through_the_bounds(run):
    level = fit([0, 1, 3, 3], X4, np.cos(3 * X4[:, 1]))
    assert np.isnan(run(level, np.array([[2, NAN, 2, 2]]))).all()


def test_unknown_format_lists_the_known_ones():
    with pytest.raises(ValueError, match=f"'fortran'.*{', '.join(FORMATS)}"):
        case("linear").export("fortran")


def test_source_formats_load_neither_sympy_nor_xlsxwriter():
    code = (
        "import sys; from pymoo_gmdh.formula.export import c, latex, python, text;"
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


@pytest.mark.parametrize(
    "name", ["offset", "tiny", "logs", "mixed", "constant column", "constant target", "constant"]
)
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
    assert_predicts(network, frame, run_python(network, pl.DataFrame(frame.to_dict("list"))))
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


@pytest.mark.parametrize("name", LINES)
def test_sympy_expression_of_a_line_is_the_unguarded_formula(name):
    network = case(name)
    symbolic, X = network.export("sympy"), rows_for(network)[2:5]
    points = [dict(zip(symbolic.inputs, row, strict=True)) for row in X[:, network.used_inputs]]
    assert_predicts(network, X, [float(symbolic.expression().subs(point)) for point in points])


@pytest.mark.parametrize("name", ["logs", "tiny", "mixed", "network 1", *RANDOM_LINES])
def test_latex_equations_equal_predict(name):
    network = case(name)
    X = rows_for(network)[:10]
    text = re.sub(r"\\(displaystyle |left|right|allowbreak)", "", network.export("latex"))
    code = "\n".join(re.findall(r"^\$(\w.* = .*)\$$", text, re.M))
    for latex, python in [
        (r"_\{(\d+)\}", r"\1"),
        (r" \\times 10\^\{(-?\d+)\}", r"e\1"),
        (r"\\cdot", "*"),
        (r"\\mathrm\{(\w+)\}", r"\1"),
        (r"\}\{", "}/{"),
        (r"\\frac|\\", ""),
    ]:
        code = re.sub(latex, python, code)
    scope = {"clip": np.clip, "ln": np.log, "exp": np.exp, "max": np.maximum, "min": np.minimum}
    scope |= {f"x{j}": column for j, column in enumerate(X.T)}
    exec(code.translate(str.maketrans({"{": "(", "}": ")", "^": "**"})), scope)
    assert_predicts(network, X, scope["y"])


@pytest.mark.parametrize("name", ["named line", "steps' names", "names"])
def test_latex_gives_each_column_a_symbol_that_looks_like_no_other(name):
    symbols = re.findall(r"^\$(.*?)\$: ", case(name).export("latex"), re.M)
    looks = {re.sub(r"\\mathit|[_{}]", "", symbol) for symbol in symbols}
    assert len(looks) == len(case(name).used_inputs) + 1


def compile_latex(source, folder):
    (folder / "model.tex").write_text(source, encoding="utf-8")
    command = [tool("pdflatex"), "-interaction=nonstopmode", "-halt-on-error", "model.tex"]
    subprocess.run(command, cwd=folder, check=True)
    return (folder / "model.log").read_bytes()


def test_latex_compiles_and_fits_the_page(tmp_path):
    log = compile_latex(case("names").export("latex"), tmp_path)
    assert not re.search(rb"Overfull|Missing character", log)


def test_latex_bodies_paste_into_one_document(tmp_path):
    sources = [case(name).export("latex") for name in CASES if "200" not in name]
    parts = [re.split(r"\\(?:begin|end)\{document\}", source) for source in sources]
    bodies = "".join(body for _, body, _ in parts)
    log = compile_latex(rf"{parts[0][0]}\begin{{document}}{bodies}\end{{document}}", tmp_path)
    assert b"Missing character" not in log


def read_mathml(element):
    parts = [read_mathml(child) for child in element]
    template = {"mfrac": "(({})/({}))", "msup": "({})**({})"}.get(element.tag, "{}" * len(parts))
    return element.text or template.format(*parts)


@pytest.mark.parametrize("name", RANDOM_LINES)
def test_mathml_equals_predict(name):
    X = rows_for(case(name))[:10]
    code = read_mathml(ElementTree.fromstring(mathml.render(case(name))))
    scope = {"ln": np.log, "exp": np.exp, "max": np.maximum}
    scope |= {f"x{j}": column for j, column in enumerate(X.T)}
    exec(code.translate(str.maketrans("−·×", "-**")), scope)
    assert_predicts(case(name), X, scope["y"])


def test_names_stay_text_in_a_notebook():
    assert "<b>x" not in case("named long line")._repr_html_()
    assert "&lt;b&gt;x" in case("named long line")._repr_html_()

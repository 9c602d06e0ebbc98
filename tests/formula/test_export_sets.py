"""Categories, gaps, limits, classes and several targets, in each export but the workbook."""

import ctypes
import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from pymoo_gmdh import NetworkSet
from pymoo_gmdh.errors import InputError
from pymoo_gmdh.formula.columns import level_of
from pymoo_gmdh.formula.export import mathml
from tests.formula.samples import renamed
from tests.formula.sets import (
    AWKWARD,
    MEMBERS,
    SOILS,
    UNSEEN,
    assert_close,
    frame,
    intervals,
    model_set,
    new_rows,
    sorted_probabilities,
)
from tests.formula.test_export import FUNCTIONS, compile_c, compile_latex

CELLS = st.text(max_size=4) | st.integers(-3, 12) | st.floats() | st.sampled_from(AWKWARD)


def module_of(models):
    exec(models.export("python").encode(), scope := {})
    return scope


def check_python(models, X):
    module, shape = module_of(models), (len(X), len(models.networks))
    assert_close(module["predict"](X).reshape(shape), models.predict(X))
    np.testing.assert_array_equal(module["out_of_range"](X), models.out_of_range(X))
    if (limits := intervals(models, X, 0.8)) is not None:
        assert_close(np.reshape(module["predict_interval"](X, 0.8), limits.shape), limits)
    if models.classes:
        classes, chances = sorted_probabilities(models, X)
        assert module["CLASSES"] == list(classes)
        assert_close(module["predict_proba"](X), chances)
        assert list(module["predict_class"](X)) == list(classes[chances.argmax(axis=1)])


def test_the_cases_have_what_they_are_meant_to_test():
    (model,), X = model_set("limits").networks, new_rows(model_set("limits"))
    assert model.fills[3].sources == (4,)
    assert 4 in model.optional_inputs
    assert min(map(min, model.calibration.doubts.values())) > 0
    assert 0 < model.out_of_range(X).sum() < len(X)
    lower, upper = model.predict_interval(X)
    assert (lower.min(), upper.max()) == (5, 250)
    classes = model_set("classes")
    assert np.abs(classes.predict(X)).max() > 750
    assert len(set(classes.predict_proba(new_rows(classes)).argmax(axis=1))) > 2


@pytest.mark.parametrize("name", MEMBERS)
def test_python_equals_the_models_on_frames_arrays_and_lists(name):
    models = model_set(name)
    X = new_rows(models)
    plain = pl.DataFrame(frame(SOILS).to_dict("list")).fill_nan(None)[:20].drop("depth")
    for rows in X, X.drop(columns="PI"), X.to_numpy(), X.to_numpy().tolist(), X.convert_dtypes():
        check_python(models, rows)
    check_python(models, plain.drop_nulls() if name == "no fills" else plain)


@given(
    levels=st.lists(CELLS.map(level_of), min_size=3, max_size=3, unique=True),
    others=st.lists(CELLS),
)
def test_any_levels_stay_text_and_are_matched_as_the_model_matches_them(levels, others):
    (model,) = model_set("line").networks
    columns = replace(model.columns, levels=model.columns.levels | {"soil": tuple(levels)})
    models, X = NetworkSet((replace(model, columns=columns),)), frame([*levels, *others])[:20]
    check_python(models, X)
    table = re.search(r"^k = .*", models.formula(), re.M)[0]
    exec(table.encode(), scope := {})
    assert list(map(level_of, scope["k"])) == levels


@pytest.mark.parametrize(("name", "value"), [("no fills", np.nan), ("line", np.inf)])
def test_what_the_model_refuses_is_refused(name, value, tmp_path):
    models = model_set(name)
    X = new_rows(models)[:1].assign(N=value)
    with pytest.raises(ValueError, match=f"'N' has {value} in row 0"):
        module_of(models)["predict"](X)
    assert np.isnan(run_c(models, X, tmp_path)["predict"]).all()


def coded(source, X):
    """The rows as C takes them, by the codes that its comments list."""
    X = X.copy()
    for name, lines in re.findall(r"^// x\[\d+\] is '(\w+)'\.\n.*\n((?:    .*\n)+)", source, re.M):
        codes = {eval(level): float(code) for code, level in re.findall(r"(\S+),  // (.*)", lines)}
        assert name == "soil" or codes == {"1": 1, "2": 2, "10": 10}
        X[name] = [codes.get(level, 0.5) if level else np.nan for level in map(level_of, X[name])]
    return np.ascontiguousarray(X, float)


def run_c(models, X, folder):
    library, rows = compile_c(models, folder), coded(models.export("c"), X)
    count, results = len(models.networks), {}

    def call(function, *arguments):
        pointers = (np.ctypeslib.as_ctypes(x) if np.ndim(x) else x for x in arguments)
        return getattr(library, function)(*pointers)

    def filled(function, sizes, *options):
        outputs = [np.empty((len(rows), size)) for size in sizes]
        for row, *own in zip(rows, *outputs, strict=True):
            call(function, row, *options, *own)
        return outputs

    library.predict.restype = ctypes.c_double if count == 1 else None
    if count == 1:
        results["predict"] = [[call("predict", row)] for row in rows]
    else:
        (results["predict"],) = filled("predict", [count])
    results["out_of_range"] = [call("out_of_range", row) for row in rows]
    if models.networks[0].calibration:
        results["limits"] = filled("predict_interval", [count, count], ctypes.c_double(0.8))
    if models.classes:
        (results["chances"],) = filled("predict_proba", [len(models.classes)])
        results["class"] = [call("predict_class", row) for row in rows]
    return results


@pytest.mark.parametrize("name", MEMBERS)
def test_c_equals_the_models(name, tmp_path):
    models = model_set(name)
    X = new_rows(models)
    results = run_c(models, X, tmp_path)
    assert_close(results["predict"], models.predict(X))
    np.testing.assert_array_equal(results["out_of_range"], models.out_of_range(X))
    if (limits := intervals(models, X, 0.8)) is not None:
        assert_close(results["limits"], limits)
    if models.classes:
        chances = sorted_probabilities(models, X)[1]
        assert_close(results["chances"], chances)
        np.testing.assert_array_equal(results["class"], chances.argmax(axis=1))


def test_c_gives_no_class_for_an_infinite_input(tmp_path):
    models = model_set("classes")
    results = run_c(models, new_rows(models)[:1].assign(N=np.inf), tmp_path)
    assert np.isnan(results["chances"]).all()
    assert results["class"] == [-1]


@pytest.mark.parametrize("name", MEMBERS)
def test_sympy_equals_the_models(name):
    models = model_set(name)
    X, exported = new_rows(models), models.export("sympy")
    members = list(exported.values()) if len(models.networks) > 1 else [exported]
    for symbolic, model in zip(members, models.networks, strict=True):
        function, symbols = symbolic.lambdify(), symbolic.inputs + symbolic.optional
        assert_close(function(*(X[x.name].to_numpy() for x in symbols)), model.predict(X))
        without_sources = function(*(X[x.name].to_numpy() for x in symbolic.inputs))
        assert_close(without_sources, model.predict(X.drop(columns="PI")))
    if models.classes:
        point = dict(
            zip((each.steps[-1].lhs for each in members), models.predict(X)[1], strict=True)
        )
        chances = [p.subs(point) for p in members[0].probabilities.values()]
        assert_close(chances, sorted_probabilities(models, X)[1][1])


def test_sympy_steps_fill_a_gap_and_the_expression_has_a_tables_slope():
    (model,) = model_set("line").networks
    symbolic, row = model.export("sympy"), {"soil": 1, "supplier": 2, "N": 9, "w": np.nan, "PI": 20}
    values = {sympy.Symbol(name): sympy.sympify(x) for name, x in row.items()}
    assert symbolic.levels[symbolic.inputs[0]] == tuple(SOILS)
    slope = symbolic.expression().diff(sympy.Symbol("N")).subs(values)
    for step in symbolic.steps:
        values[step.lhs] = step.rhs.subs(values)
    at_9, at_10 = model.predict([["sand", 10, N, np.nan, 20, 0] for N in (9, 10)])
    assert_close([values[sympy.Symbol("Su")], slope], [at_9, at_10 - at_9])


@pytest.mark.parametrize("name", MEMBERS)
def test_text_equals_the_models_on_seen_and_unseen_levels(name):
    models = model_set(name)
    seen = set.intersection(*({*model.columns.levels["soil"]} for model in models.networks))
    X, text = frame([*UNSEEN[:3], *sorted(seen)]).dropna()[:40], models.formula()
    assert set(X.soil) - seen
    blocks = text.split("\n\n")[: len(models.networks)]
    names = [block.splitlines()[-1].split(" = ")[0] for block in blocks]
    chances = re.findall(r"^# The probability of (.*) is (1 / .*)\.$", text, re.M)
    assert len(chances) == {0: 0, 2: 1}.get(len(models.classes), len(models.classes))
    for k, row in enumerate(X.to_dict("records")):
        exec(text.encode(), scope := FUNCTIONS | row)
        assert_close([scope[name] for name in names], models.predict(X)[k])
        for quoted, chance in chances:
            expected = models.predict_proba(X)[k, models.classes.index(eval(quoted))]
            assert_close(eval(chance, scope), expected)


def test_text_states_the_tables_the_unseen_level_and_the_rules_for_gaps():
    (model,) = model_set("line").networks
    fitted, domain, means, rule, k, other_k, b, other_b, line = model.formula().splitlines()
    assert not re.search("soil|supplier", fitted + domain)
    assert re.fullmatch(r'k = \{"clay": \S+, "sand": \S+, "silt": \S+\}', k)
    assert b == "b = {1: 12, 2: 20.5, 10: 31}"
    assert re.fullmatch(r"b\.setdefault\(supplier, \S+\)  # for any other supplier", other_b)
    assert line == f"Su = {model.structure}" == "Su = k[soil] * N + b[supplier] - 0.3 * w"
    assert repr(model) == f"<GMDHNetwork {line}>"
    N = float(re.fullmatch(r"# For a missing value, take N = (.*)\.", means)[1])
    plane, w = re.fullmatch(r"# If w is missing, take (.*), or (.*) without PI\.", rule).groups()
    slope = float(re.fullmatch(r"k\.setdefault\(soil, (\S+)\)  # for any other soil", other_k)[1])
    rows = [["peat", 1, None, None, PI, 0] for PI in (20, None)]
    water = np.array([eval(plane, FUNCTIONS | {"PI": 20}), float(w)])
    assert_close(slope * N + 12 - 0.3 * water, model.predict(rows))


@pytest.mark.parametrize("names", ["kbmcaq", ["k", "m", "a", "q", "b1", "log_odds"]])
def test_no_table_or_result_takes_a_columns_name(names):
    (model,) = model_set("two classes").networks
    levels = dict(zip(names, model.columns.levels.values(), strict=False))
    model = renamed(replace(model, columns=replace(model.columns, levels=levels)), names, "liq")
    row = dict(zip(names, ["sand", 2, 9, 40, 20, 1], strict=True))
    exec(text := model.formula(), scope := dict(row))
    assert_close(scope[text.splitlines()[-1].split()[0]], model.predict(pd.DataFrame([row]))[0])
    assert all(scope[name] == row[name] for name in names[:5])
    assert "is the log-odds that 'liq' is 'yes' rather than 'no'." in text


def test_rounded_tables_stay_close():
    (model,), X = model_set("network").networks, frame(["clay", "c*", "7"]).dropna()[:9]
    text = model.formula(4)
    assert not re.search(r"\.\d{9}", text)
    for row, expected in zip(X.to_dict("records"), model.predict(X), strict=True):
        exec(text, scope := FUNCTIONS | row)
        assert scope["Su"] == pytest.approx(expected, abs=0.2)


def test_levels_and_classes_stay_text_in_pages():
    (model,) = model_set("awkward").networks
    formula, k, _ = ElementTree.fromstring(f"<div>{mathml.render(model)}</div>")
    assert "k[soil]·N+b[supplier]" in "".join(formula.itertext())
    levels = [f"“{level}”" for level in model.columns.levels["soil"][1:]]
    assert [text.text for text in k.iter("mtext")] == ["blank", *levels, "any other"]
    assert "<r>" not in model_set("classes")._repr_html_()


def test_latex_has_the_tables_and_compiles_within_the_page(tmp_path):
    sources = {name: model_set(name).export("latex") for name in MEMBERS}
    assert r"$12$ for \texttt{1}; $20.5$ for \texttt{2}; $31$ for \texttt{10}; " in sources["line"]
    assert r"If $\mathit{w}$ is missing" in sources["line"]
    assert sources["classes"].count("The probability of") == 4
    parts = [re.split(r"\\(?:begin|end)\{document\}", source) for source in sources.values()]
    bodies = "".join(body for _, body, _ in parts)
    log = compile_latex(rf"{parts[0][0]}\begin{{document}}{bodies}\end{{document}}", tmp_path)
    assert not re.search(rb"Overfull|Missing character", log)


def test_a_column_that_is_read_in_two_ways_is_named():
    first, second, _ = model_set("targets").networks
    levels = {"supplier": second.columns.levels["supplier"]}
    models = NetworkSet((first, replace(second, columns=replace(second.columns, levels=levels))))
    with pytest.raises(InputError, match="'soil' is a category in one model and a number"):
        models.export("c")

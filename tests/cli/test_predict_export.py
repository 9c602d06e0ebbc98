"""Using saved models: `predict`, `export` and `--pick`."""

import csv
import io
import os
import shutil
from dataclasses import replace
from pathlib import Path

import numba
import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from pymoo_gmdh import GMDHNetwork, GMDHRegressor
from pymoo_gmdh.cli.commands import LANGUAGES
from pymoo_gmdh.cli.output import as_text
from pymoo_gmdh.cli.progress import compile_notice

HEAVY = {"sklearn", "pymoo", "pandas", "matplotlib"}
LIST_MODULES = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr))"


@pytest.fixture(autouse=True)
def model(workspace, fitted):
    shutil.copytree(fitted[0], "results")
    return GMDHNetwork.load("results/model.json")


def predicted(run, text, options=""):
    Path("new.csv").write_text(text, "utf-8")
    result = run(f"predict results/model.json new.csv {options}")
    return list(csv.reader(io.StringIO(result.stdout))), result.stderr


def test_columns_are_matched_by_name_and_all_kept(run, model, samples):
    given = samples[["Su", "w", "spare", "σ'v"]]
    given.to_csv("new.csv", index=False)
    table = pd.read_csv(io.StringIO(run("predict results new.csv --level 0.8").stdout))
    assert list(table) == [*given, "prediction", "lower_80", "upper_80", "out_of_range"]
    assert_array_equal(table[list(given)], given)
    assert_allclose(table.prediction, model.predict(samples), 1e-12)
    assert_allclose([table.lower_80, table.upper_80], model.predict_interval(samples, 0.8), 1e-12)


def test_only_the_inputs_that_the_model_uses_are_needed(run, samples):
    model = GMDHNetwork.fit("bc", samples.drop(columns="Su"), samples.Su)
    model.save("results/model.json")
    rows, notes = predicted(run, "spare,w\n2,1.5\n")
    assert rows[0] == ["spare", "w", "prediction", "out_of_range"]
    assert float(rows[1][2]) == model.predict([[0, 1.5, 2]])[0]
    assert "no intervals" in notes


def test_a_gap_is_filled_and_flagged_as_is_a_far_row(run, model):
    rows, notes = predicted(run, "σ'v,w\n2,2\n?,2\n2,30\n")
    assert [row[-1] for row in rows[1:]] == ["False", "True", "True"]
    assert float(rows[2][2]) == pytest.approx(model.predict([[model.fills[0].usual, 2]])[0])
    assert '1 row (line 3) for a gap in "σ\'v"' in notes
    assert "out of range (line 4)" in notes


def test_an_empty_column_is_filled_too(run, model):
    rows, _ = predicted(run, "σ'v,w\n2,\n")
    assert float(rows[1][2]) == pytest.approx(model.predict([[2, model.fills[1].usual]])[0])


def test_a_formula_ignores_gaps_in_unused_columns_and_is_finite_beyond_its_domain(run, samples):
    X = samples[["spare", "w", "σ'v"]]
    regressor = GMDHRegressor(effort=0.05, random_state=0).fit(X, 3 * X["σ'v"] / X.w)
    regressor.select("short").network_.save("results/model.json")
    rows, notes = predicted(run, "σ'v,spare,w\n2,,1.5\n2,n/a,30\n2,2,0\n")
    predictions = [float(row[3]) for row in rows[1:]]
    assert predictions[:2] == pytest.approx([4, 0.2])
    assert np.isfinite(predictions[2])
    assert [row[4] for row in rows[1:]] == ["False", "True", "True"]
    assert "domain doesn't cover 1 row (line 4)" in notes


def test_a_new_combination_is_named_and_an_absent_optional_input_is_noted(run):
    a = np.linspace(1, 9, 60)
    X = pd.DataFrame({"a": a, "b": a + np.random.default_rng(0).normal(0, 0.2, 60)})
    GMDHRegressor(effort=0.01, random_state=0).fit(X, 2 * a).network_.save("results/model.json")
    rows, notes = predicted(run, "a,b\n3,3\n3,8\n3,n/a\n")
    assert [row[2:] for row in rows[1:]] == [["6.0", "False"], ["6.0", "True"], ["6.0", "False"]]
    assert "In line 3, each input of the formula is within its range" in notes
    rows, notes = predicted(run, "a\n3\n")
    assert rows[1] == ["3", "6.0", "False"]
    assert "Found no numbers for" in notes


def test_a_constant_needs_no_column(run, samples, blank_report):
    options = "--effort 0.01 --max-symbols 1 --loss squared --out results --overwrite"
    output = run(f"fit clay.csv --target Su {options}")
    assert "It uses no input" in output.stdout
    rows, _ = predicted(run, "other,w\n1,\n2,1e9\n")
    assert [row[-1] for row in rows] == ["out_of_range", "False", "False"]
    for row in rows[1:]:
        prediction, lower, upper = map(float, row[2:5])
        assert lower < prediction < upper
        assert prediction == pytest.approx(samples.Su.mean(), abs=samples.Su.std() / 4)
    for format in LANGUAGES:
        run(f"export results --format {format} --out constant.{format}")
        assert Path(f"constant.{format}").stat().st_size


def test_a_model_without_rules_for_gaps_leaves_their_rows_blank(run, model):
    replace(model, fills=None, calibration=replace(model.calibration, doubts={})).save(
        "results/model.json"
    )
    rows, notes = predicted(run, "σ'v,w\n2,\n,2\n")
    assert "blank for a missing input (lines 2, 3)" in notes
    assert rows[1:] == [["2", "", "", "", "", ""], ["", "2", "", "", "", ""]]


def test_a_column_named_prediction_is_not_lost(run):
    rows, notes = predicted(run, "σ'v,w,prediction\n2,2,77\n")
    assert (rows[0][2:4], rows[1][2]) == (["prediction", "prediction (2)"], "77")
    assert '"prediction (2)"' in notes


def test_formulas_stay_text_and_negative_numbers_stay_numbers(run):
    cells = ["=1+1", "@SUM(A1)", "-2+3", "-2.5e-3", "--", "<b>x</b>"]
    rows, _ = predicted(run, "σ'v,w,=A1\n" + "".join(f"2,2,{cell}\n" for cell in cells))
    assert [row[2] for row in rows] == ["'=A1", "'=1+1", "'@SUM(A1)", "'-2+3", *cells[3:]]
    assert float(rows[1][3]) < 0


def test_decimal_commas_are_answered_in_kind(run, model, samples):
    samples.to_csv("new.csv", index=False, sep=";", decimal=",")
    table = pd.read_csv(io.StringIO(run("predict results new.csv").stdout), sep=";", decimal=",")
    assert_allclose([table.w, table.prediction], [samples.w, model.predict(samples)], 1e-12)


def test_a_change_of_unit_is_named(run):
    _, notes = predicted(run, "σ'v,w\n[MPa],[%]\n2,2\n")
    assert "in MPa here, but was fitted in kPa" in notes
    assert "Check" not in predicted(run, "σ'v,w\n[kPa],[%]\n2,2\n")[1]


def test_a_unit_in_the_cells_is_saved_and_compared(run, samples, blank_report):
    samples.assign(w=samples.w.astype(str) + " MPa").to_csv("cells.csv", index=False)
    run("fit cells.csv --target Su --effort 0.01 --no-intervals --out results --overwrite")
    _, notes = predicted(run, "σ'v,w,spare\n2,2 kPa,2\n")
    assert "in kPa here, but was fitted in MPa" in notes


def test_any_model_of_the_front_can_be_picked(run, samples):
    front = pd.read_csv("results/front.csv", keep_default_na=False)
    assert len(front) > 1
    for row in front.itertuples():
        for pick in [row.model, *row.point.lower(), *["short"] * row.short]:
            run(f"export results --pick {pick} --format json --out picked.json --overwrite")
            picked = GMDHNetwork.load("picked.json")
            assert (as_text(picked.structure), picked.n_symbols) == (row.structure, row.symbols)
        output = run(f"predict results/model.json clay.csv --pick {row.model}").stdout
        assert_allclose(pd.read_csv(io.StringIO(output)).prediction, picked.predict(samples), 1e-12)
    assert run("export results/front.json").stdout == run("export results").stdout


@pytest.mark.parametrize("format", ["text", "python", "c", "latex"])
def test_source_goes_to_standard_output(run, model, format):
    assert run(f"export results --format {format}").stdout.strip() == model.export(format).strip()


def test_workbook_goes_to_a_new_file_beside_the_model(run):
    for name in "model.xlsx", "model-2.xlsx":
        assert name in run("export results --format excel").stderr
        assert openpyxl.load_workbook(Path("results", name)).active.max_row > 1


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("predict absent.json clay.csv", "Can't use absent.json"),
        ("predict clay.csv results/model.json", "not a model file"),
        ("predict results results/front.csv", 'no column "σ\'v"'),
        ("predict results clay.csv --level 0.999", "levels up to"),
        ("export results --pick E", "short, A, B, C, D or a number"),
        ("export results --out clay.csv", "--overwrite"),
        ("export results --out absent/model.txt", "another --out"),
    ],
)
def test_mistake_gets_one_line(refusal, line, advice):
    assert advice in refusal(line)


def test_help_imports_nothing_slow(start):
    output, modules = start("fit --help", LIST_MODULES).communicate()
    assert "--target" in output
    assert not {"numpy", *HEAVY} & set(modules.split())


def test_predict_imports_nothing_slow_and_writes_utf8_anywhere(start):
    process = start(
        "predict results clay.csv", LIST_MODULES, env=os.environ | {"PYTHONIOENCODING": "latin-1"}
    )
    output, modules = process.communicate()
    assert output.startswith("σ'v,w,")
    assert HEAVY & set(modules.split()) == set()


def test_a_file_is_marked_as_utf8_for_excel(run, start):
    run("predict results clay.csv --out named.csv")
    with open("redirected.csv", "wb") as file:
        assert start("predict results clay.csv", stdout=file).wait() == 0
    for name in "named.csv", "redirected.csv":
        assert Path(name).read_bytes().startswith("σ'v,w,".encode("utf-8-sig"))


def test_closed_pipe_ends_quietly(start):
    process = start("export results")
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == ("", 1)


def test_compiling_is_announced_once_and_only_when_it_happens(capsys):
    double = numba.njit(lambda x: 2 * x)
    for notices in 1, 0:
        with compile_notice():
            double(1), double(np.float64(1))
        assert capsys.readouterr().err.count("Compiling") == notices

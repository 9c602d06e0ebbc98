"""Categories, gaps, a stated shape and several targets, from `fit` to `predict` and `export`."""

import html
import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from pymoo_gmdh import NetworkSet
from pymoo_gmdh.estimator.regression import RegressionDesigner

pytestmark = pytest.mark.usefixtures("workspace", "blank_report")
FIT = "fit soils.csv --target Su --target E --effort 0.05"


@pytest.fixture(scope="module")
def soils():
    """Synthetic: Su = k[soil] N + b[supplier], and E falls as w rises."""
    rng = np.random.default_rng(0)
    soil, supplier = rng.choice(["clay", "sand", "<i>silt"], 90), rng.integers(1, 4, 90)
    N, w = rng.uniform(5, 40, (2, 90))
    Su = pd.Series(soil).map({"clay": 6, "sand": 2, "<i>silt": 4}) * N + 40 * (supplier == 2)
    table = pd.DataFrame({"soil": soil, "supplier": supplier, "N": N, "w": w})
    table = table.assign(Su=Su + rng.normal(0, 2, 90), E=2 * N - w + rng.normal(0, 2, 90)).round(1)
    table.loc[[4, 20], "N"], table.loc[7, "E"] = np.nan, np.nan
    return table


@pytest.fixture(autouse=True)
def table_file(workspace, soils):
    soils.to_csv("soils.csv", index=False)


@pytest.fixture(scope="module")
def both(tmp_path_factory, soils, run):
    """The folder, and all that was printed as one line."""
    folder = tmp_path_factory.mktemp("both")
    soils.to_csv(folder / "soils.csv", index=False)
    options = "--categorical supplier --increasing N --increasing E=w --target-range E=-10,"
    options += " --noise 1% --compare E=c1*N"
    result = run(f"{FIT.replace('soils', f'{folder}/soils')} {options} --out {folder}")
    return folder, " ".join(result.output.split())


def predicted(run, folder, table, options=""):
    table.to_csv("new.csv", index=False)
    result = run(f"predict {folder} new.csv {options}")
    return pd.read_csv(io.StringIO(result.stdout)), result.stderr


def test_each_target_has_a_model_of_the_same_inputs_on_its_own_rows(both, soils):
    Su, E = NetworkSet.load(both[0] / "model.json").networks
    assert Su.columns.inputs == E.columns.inputs == ("soil", "supplier", "N", "w")
    assert Su.input_names[:3] == ("soil", "supplier", "N")
    assert np.std((Su.predict(soils) - soils.Su)[soils.N.notna()]) < 5
    saved = pd.read_csv(both[0] / "held-out.csv")
    assert saved.target.value_counts().to_dict() == {"Su": 90, "E": 89}
    assert_array_equal(saved.measured, [*soils.Su, *soils.E.dropna()])
    assert_array_equal(saved["E=c1*N"].notna(), saved.target == "E")


def test_the_terminal_and_the_report_tell_the_same(both):
    Su = NetworkSet.load(both[0] / "model.json").networks[0]
    page = (both[0] / "report.html").read_text("utf-8")
    assert "<i>" not in page
    for told in both[1], html.unescape(page):
        assert 'Took "supplier" as a category of 3 levels: "1", "2", "3".' in told
        assert "Kept 2 rows with a missing input (lines 6, 22)" in told
        assert 'Used 1 row without "E" (line 9)' in told
        assert told.index('Target "Su"') < told.index('Target "E"')
        assert f"For a missing value, take N = {Su.fills[2].usual:g}" in told
        assert "on the 88 rows with all of its inputs" in told
        assert 'As stated, "Su" never falls as "N" rises. ' in told
        assert '"E" never falls as "N" or "w" rises and is never below -10.' in told
        assert "'E' falls as 'w' goes from" in told
    assert '<p class="caution">The rows contradict the stated trend' in page


def test_predict_gives_each_targets_columns(run, both, soils):
    output, _ = predicted(run, both[0], soils)
    for name, model in zip(
        ["Su", "E"], NetworkSet.load(both[0] / "model.json").networks, strict=True
    ):
        assert_allclose(output[f"{name}_prediction"], model.predict(soils), 1e-12)
        limits = output[[f"{name}_lower_90", f"{name}_upper_90"]].T
        assert_allclose(limits, model.predict_interval(soils), 1e-12)
        assert_array_equal(output[f"{name}_out_of_range"], model.out_of_range(soils))


def test_predict_forgives_spelling_and_names_gaps_and_new_levels(run, both):
    new = pd.DataFrame({"soil": ["clay", " CLAY", "peat", "n/a", "clay"], "supplier": 2.0, "w": 20})
    output, notes = predicted(run, both[0], new.assign(N=[20, 20, 20, 20, None]))
    assert output.Su_prediction[0] == output.Su_prediction[1] > output.Su_prediction[2]
    assert output.Su_out_of_range.tolist() == [False, False, True, True, True]
    assert output.notna().drop(columns=["soil", "N"]).all(axis=None)
    assert 'read "CLAY" as "clay"' in notes
    assert '2 rows (lines 4, 5) for a new level in "soil" ("peat", "n/a")' in notes
    assert notes.count('1 row (line 6) for a gap in "N"') == 1


def test_an_absent_category_is_an_error(refusal, both, soils):
    soils.drop(columns="soil").to_csv("new.csv", index=False)
    assert 'no column "soil"' in refusal(f"predict {both[0]} new.csv")


def test_a_pick_is_for_all_fronts_or_for_each(run, refusal, both):
    front = pd.read_csv(both[0] / "front.csv")
    Su, E = (front[front.target == name].set_index("model") for name in ("Su", "E"))
    short = Su.short.idxmax(), E.short.idxmax()
    for pick, rows in {"short": short, "0": (0, 0), "1,short": (1, short[1])}.items():
        run(f"export {both[0]} --pick {pick} --format json --out picked.json --overwrite")
        symbols = [model.n_symbols for model in NetworkSet.load("picked.json").networks]
        assert symbols == [Su.symbols[rows[0]], E.symbols[rows[1]]]
    assert run(f"export {both[0]}/front.json").stdout == run(f"export {both[0]}").stdout
    assert '--pick for "E" is short' in refusal(f"export {both[0]} --pick 0,99")
    assert 'one each for "Su", "E"' in refusal(f"export {both[0]} --pick 0,0,0")


def test_a_damaged_front_among_several_is_refused(refusal, both):
    file = json.loads((both[0] / "front.json").read_bytes())
    file["fronts"][1]["recommended"] = 99
    Path("front.json").write_text(json.dumps(file))
    assert "damaged" in refusal("export front.json")


@pytest.mark.parametrize(
    ("options", "trends", "limits"),
    [
        ("--target-range -5,1e3 --increasing n,W", {"N": 1, "w": 1}, (-5, 1000)),
        ("--target-range ,0.5 --decreasing su=w --increasing E=w", {"w": -1}, (None, 0.5)),
        ("--target-range Su=0, --target-range 1,2", None, (0, None)),
    ],
)
def test_a_shape_reaches_the_estimator(run, monkeypatch, options, trends, limits):
    seen = {}

    def fit(self, *_, **__):
        seen.update(vars(self))
        raise MemoryError

    monkeypatch.setattr(RegressionDesigner, "fit", fit)
    run(f"{FIT} {options}", 1)
    assert (seen["monotonic_cst"], seen["target_range"]) == (trends, limits)


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ("--increasing soil", "not a numeric input"),
        ("--increasing E", "not a numeric input"),
        ("--increasing N --decreasing E=N", "in both"),
        ("--target-range 5", "write LOW,HIGH"),
        ("--target-range 5,1", "write LOW,HIGH"),
        ("--target-range ,", "write LOW,HIGH"),
        ("--target-range nan,1", "write LOW,HIGH"),
        ("--target-range 0,1 --target-range 0,2", "twice"),
        ("--noise soil=5%", "holds no amounts"),
        ("--compare 2*N", "which target"),
        ("--compare E=2*Su", "cannot read the formula"),
        ("--inputs N,E", "asked for twice"),
        ("--target soil", "fit it by itself"),
    ],
)
def test_a_mistake_is_refused_before_any_search(refusal, options, advice):
    assert advice in refusal(f"{FIT} {options}")


def test_a_target_with_too_few_rows_costs_no_search(refusal, soils):
    soils.assign(E=soils.E[:5]).to_csv("soils.csv", index=False)
    assert '"E" has a value in 5 rows' in refusal(FIT)

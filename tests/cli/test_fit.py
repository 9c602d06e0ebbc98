"""`fit` and `demo`: what they print and save, and what they refuse."""

import json
import re
import textwrap
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose, assert_array_equal

from pymoo_gmdh import GMDHNetwork, GMDHRegressor
from pymoo_gmdh.cli import main
from pymoo_gmdh.cli.console import command_line
from pymoo_gmdh.cli.findings import chapters_of
from pymoo_gmdh.cli.fits import TargetFit
from pymoo_gmdh.cli.noise import parse_noise
from pymoo_gmdh.cli.summary import summarise_chapters
from pymoo_gmdh.cli.tables import read_table
from pymoo_gmdh.cli.validity import validity
from pymoo_gmdh.estimator.regression import RegressionDesigner
from pymoo_gmdh.robust.uncertainty import Absolute, Relative

FIT = "fit clay.csv --target Su --effort 0.01"
QUICK = f"{FIT} --no-intervals"

pytestmark = pytest.mark.usefixtures("workspace", "blank_report")


def sections(output):
    """The text under each underlined title."""
    _, *parts = re.split(r"(?m)^(.+)\n-{4,}\n\n", output)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def rows(text):
    """The cells of the tables in a section."""
    return [re.split(" {2,}", line.strip()) for line in re.findall(r"(?m)^  .*\S  .*", text)]


def unseen_rmses(found):
    return {row[0]: row[2] for row in rows(found["Error on unseen rows"])}


def evaluated(section, table):
    """What the lines that open a section give, run as Python."""
    scope = {name.replace("'", "_"): table[name] for name in table if name != "Su"}
    scope |= {"clip": np.clip, "log": np.log, "exp": np.exp, "max": np.maximum, "min": np.minimum}
    exec(textwrap.dedent(section.split("\n\n")[0]), scope)
    return scope["Su"]


def test_model_and_errors_are_the_estimators(fitted, samples):
    folder, result = fitted
    X = samples[["σ'v", "w"]]
    noise = {"σ'v": 0.01, "w": Absolute(0.02), "Su": 0.01}
    expected = GMDHRegressor(noise, intervals=True, effort=0.02, random_state=3).fit(X, samples.Su)

    model = GMDHNetwork.load(folder / "model.json")
    assert_allclose(model.predict_interval(X), expected.predict_interval(X), rtol=1e-9)
    assert model.units == {"σ'v": "kPa", "Su": "kPa"}
    assert_allclose(pd.read_csv(folder / "front.csv")["var_pe"], expected.front_["var_pe"])

    found, errors = sections(result.stdout), expected.held_out_
    unseen = unseen_rmses(found)
    assert unseen["40 unseen rows"] == "RMSE (kPa)"
    shown = unseen["The recommended model"], unseen["Ridge regression"]
    assert_allclose([*map(float, shown)], [errors.rmse, errors.linear_rmse], 1e-3)
    assert "optimistic" in found["The front of models"]
    assert "optimistic" in found["What the stated noise cost and gained"]
    assert expected.reason_ in " ".join(found["The recommended model"].split())


def test_output_opens_with_the_saved_models_formula_and_its_ranges(fitted, samples):
    folder, result = fitted
    model = GMDHNetwork.load(folder / "model.json")
    title, opening = next(iter(sections(result.stdout).items()))
    assert title == "The recommended model"
    assert_allclose(evaluated(opening, samples), model.predict(samples), 1e-9)
    ranges = {name: fitted_on for name, fitted_on, *_ in rows(opening.partition("Name")[2])}
    for name, column in {"σ_v: σ'v (kPa)": "σ'v", "w": "w", "Su (kPa, target)": "Su"}.items():
        ends = [*map(float, ranges[name].split(" to "))]
        assert_allclose(ends, [samples[column].min(), samples[column].max()], 1e-3)


def test_a_short_formula_that_is_recommended_is_shown_once_with_one_error(run, samples):
    samples.assign(Su=3 * samples.w / samples["σ'v"]).to_csv("clay.csv", index=False)
    found = sections(run(FIT).stdout)
    model = GMDHNetwork.load("gmdh-clay/model.json")
    assert model.is_short
    assert "short formula" not in str(found)
    opening = found["The recommended model"]
    domains = [row[2].split(" to ") for row in rows(opening) if row[0].startswith(("σ_v:", "w"))]
    assert_array_equal(np.array(domains, float).T, model.domain)
    error = unseen_rmses(found)["The recommended model"]
    assert f"Its RMSE on unseen rows is {error}." in opening


def test_the_short_formula_is_shown_beside_a_network_with_its_own_error(with_network):
    regressor, X, _ = with_network
    found = sections(summarise_chapters(chapters_of(TargetFit(*with_network))))
    short = regressor.networks_[regressor.front_["short"].argmax()]
    assert list(found)[:2] == ["The recommended model", "The best short formula"]
    for title, model, rmse in [
        ("The recommended model", regressor.network_, regressor.held_out_.rmse),
        ("The best short formula", short, regressor.held_out_.short_rmse),
    ]:
        assert_allclose(evaluated(found[title], X), model.predict(X), 1e-9)
        error = unseen_rmses(found)[title]
        assert float(error) == pytest.approx(rmse, 1e-3)
        assert f"on unseen rows is {error}." in " ".join(found[title].split())


def test_the_fronts_table_gives_error_then_size_then_the_model(with_network):
    regressor = with_network[0]
    text = sections(summarise_chapters(chapters_of(TargetFit(*with_network))))[
        "The front of models"
    ]
    assert max(map(len, text.splitlines())) <= 100
    heading, *table = rows(re.sub(r"\n {20,}", " ", text))  # a long formula takes more lines
    assert heading == ["Model", "Search RMSE", "Symbols", "Pick", "Formula"]
    assert_allclose([float(row[1]) for row in table], regressor.front_["rmse"], 1e-3)
    assert table[regressor.selected_][0] == f"{regressor.selected_} *"
    assert table[regressor.front_["short"].argmax()][3].startswith("short")
    for row, model in zip(table, regressor.networks_, strict=True):
        assert int(row[2]) == model.n_symbols
        assert (row[-1] == model.structure) == model.is_short
        assert row[-1].startswith(f"network of {model.n_neurons} neuron") == bool(model.layout)


@pytest.mark.parametrize("loss", ["relative", "squared"])
def test_relative_errors_are_announced(run, samples, loss):
    samples.assign(Su=samples.Su + 20).to_csv("clay.csv", index=False)
    output = run(f"{QUICK} --loss {loss}").stdout
    is_relative = loss == "relative"
    assert ("Errors were treated as relative, as asked" in output) == is_relative
    assert ("Relative" in rows(sections(output)["The front of models"])[0]) == is_relative
    assert ("relative_error" in pd.read_csv("gmdh-clay/front.csv")) == is_relative


def test_max_symbols_caps_every_model(run):
    run(f"{QUICK} --max-symbols 7")
    assert 1 < pd.read_csv("gmdh-clay/front.csv")["symbols"].max() <= 7


def test_a_narrow_range_far_from_zero_keeps_its_digits(samples):
    X = pd.DataFrame({"time": 1.7e9 + samples.w.round(1) * 100})
    table, _ = validity(GMDHNetwork.fit("aa", X, samples.Su))
    assert [*map(float, table.rows[0][1].split(" to "))] == [X.time.min(), X.time.max()]


def test_the_demos_formula_is_one_line(run):
    output = run("demo --no-intervals").stdout
    model = GMDHNetwork.load("gmdh-demo/model.json")
    assert model.is_short
    assert sections(output)["The recommended model"].split("\n\n")[0] == f"  Su = {model.structure}"


def test_run_can_be_repeated_from_its_files(fitted, run):
    folder, _ = fitted
    command = json.loads((folder / "front.json").read_bytes())["settings"]["command"]
    assert "--noise w=0.02" in (folder / "report.html").read_text("utf-8")
    run(f"{command.removeprefix('pymoo-gmdh')} --out again --jobs 1")
    assert Path("again/model.json").read_bytes() == (folder / "model.json").read_bytes()


def test_demo_runs_twice_and_is_labelled(run):
    for folder in "gmdh-demo", "gmdh-demo-2":
        assert "not measured" in run("demo --effort 0.01 --no-intervals").stderr
        assert len(run(f"predict {folder} {folder}/synthetic-clay.csv").stdout.splitlines()) == 81


def test_table_too_small_for_outer_folds_still_gets_a_model(run, samples):
    samples[:11].to_csv("clay.csv", index=False)
    assert re.search("no intervals: .* at least 13 rows", run(FIT).stdout)
    assert GMDHNetwork.load("gmdh-clay/model.json").calibration is None


def test_repeated_rows_are_mentioned(run, samples):
    samples.iloc[[*range(len(samples)), 0, 0]].to_csv("clay.csv", index=False)
    assert "Exact copies (2 rows) were merged" in run(FIT).stdout


def test_a_few_lost_rows_are_named_in_the_report_too(run, samples, monkeypatch):
    monkeypatch.setattr("pymoo_gmdh.cli.report.render_report", lambda *_, notes, **__: str(notes))
    samples.assign(Su=samples.Su.mask(samples.index.isin([4, 20]), 77)).to_csv(
        "clay.csv", index=False
    )
    notes = run(f"{QUICK} --missing 77 --summary 9").stderr
    for told in notes, Path("gmdh-clay/report.html").read_text("utf-8"):
        assert "Left out 2 of 39 rows (lines 6, 22)" in told
        assert "Skipped line 9:" in told


def test_noisy_inputs_need_noise_in_an_input(run):
    assert "for an input" in run(f"{QUICK} --noise Su=5% --noisy-inputs", 1).stderr.splitlines()[-1]


def test_too_few_rows_gives_the_least_number(run, samples):
    samples[:6].to_csv("clay.csv", index=False)
    assert "at least 10 rows" in run(FIT, 1).stderr.splitlines()[-1]


def test_options_reach_the_estimator(run, samples, monkeypatch):
    seen = {}

    def fit(self, X, y, groups, time, monitor):
        seen.update(vars(self), inputs=list(X), groups=set(groups))
        raise MemoryError("it would need 90 GB")

    monkeypatch.setattr(RegressionDesigner, "fit", fit)
    table = samples.assign(site=["north", "south"] * 20).rename(columns={"spare": "a, b"})
    table.to_csv("clay.csv", index=False)
    options = "--group site --noise 5% --noisy-inputs --max-neurons 2 --max-time 9"
    options += " --max-symbols 12 --loss relative"
    result = run(f"""{FIT} --inputs "W,σ'v" --inputs "a, b" {options}""", 1)

    assert result.stderr.splitlines()[-1].startswith("Error: Out of memory (it would need 90 GB)")
    assert (seen["inputs"], seen["groups"]) == (["w", "σ'v", "a, b"], {"north", "south"})
    names = "noisy_inputs", "max_neurons", "max_time", "random_state"
    assert [seen[name] for name in names] == [True, 2, 9, 0]
    assert (seen["max_symbols"], seen["loss"]) == (12, "relative")


@pytest.mark.parametrize(
    ("statements", "errors"),
    [
        (["10%"], {"w": Relative(0.1), "=1+1": Relative(0.1)}),
        (["W=5%", "=1+1=2"], {"w": Relative(0.05), "=1+1": Absolute(2)}),
        (["w=0", "10 %"], {"=1+1": Relative(0.1)}),
        (["0"], {}),
    ],
)
def test_noise_is_read_as_engineers_state_it(statements, errors):
    Path("names.csv").write_text("w,=1+1\n1,2\n3,5\n")
    assert parse_noise(statements, read_table("names.csv"), ["w", "=1+1"]) == errors


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("fit absent.csv --target Su", "Can't open absent.csv"),
        ("fit clay.csv --target Suu", 'Did you mean "Su"'),
        (f"{FIT} --exclude spar", 'Did you mean "spare"'),
        (f"{FIT} --exclude w --inputs w", "asked for twice"),
        (f"{FIT} --noise 0.1", "ambiguous"),
        (f"{FIT} --noise w=nan", "write it like"),
        (f"{FIT} --noise=-5%", "write it like"),
        (f"{FIT} --noise w=1 --noise W=2", "twice"),
        (f"{FIT} --noise spare=1 --inputs w", "neither the target nor an input"),
        (f"{FIT} --noisy-inputs", "add --noise"),
        (f"{FIT} --scheduler 127.0.0.1:port", "an address such as"),
        (f"{FIT} --missing lost", "a number such as"),
        (f"{FIT} --summary last", "numbers of lines"),
        (f"{FIT} --jobs 0", "--jobs"),
        (f"{FIT} --out clay.csv/results", "another --out"),
        (f"{FIT} --checkpoint clay.csv", "another --checkpoint"),
    ],
)
def test_mistake_gets_one_line_before_any_search(refusal, workspace, line, advice):
    assert advice in refusal(line)
    assert [path.name for path in workspace.iterdir()] == ["clay.csv"]


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("fit clay.csv", "--target"),
        (f"{FIT} --nosie 5%", "--noise"),
        (f"{FIT} --effort nan", "--effort"),
        (f"{FIT} --max-symbols 0", "--max-symbols"),
        (f"{FIT} --loss absolute", "relative"),
        ("fitt", "fitt"),
    ],
)
def test_mistyped_command_gets_one_line(refusal, line, advice):
    assert advice in refusal(line, 2)


@pytest.mark.parametrize("fault", [ValueError, KeyError, ImportError])
def test_our_own_fault_is_not_passed_off_as_the_users(run, monkeypatch, fault):
    def fail(*_, **__):
        raise fault("a bug")

    monkeypatch.setattr(RegressionDesigner, "fit", fail)
    with pytest.raises(fault):
        run(FIT)


@pytest.mark.parametrize(
    ("platform", "quoted"),
    [
        ("linux", r"""'my site' 'R&D' 10% 'C:\a b\' 'say "x"'"""),
        ("win32", r'''"my site" "R&D" 10% "C:\a b\\" "say ""x"""'''),
    ],
)
def test_suggested_commands_are_quoted_for_the_platform(monkeypatch, platform, quoted):
    monkeypatch.setattr("sys.platform", platform)
    assert command_line("my site", "R&D", "10%", "C:\\a b\\", 'say "x"') == f"pymoo-gmdh {quoted}"


def test_name_that_the_console_cannot_encode_is_escaped():
    result = CliRunner(charset="latin-1").invoke(main, QUICK.split(), catch_exceptions=False)
    assert r"\u03c3_v: \u03c3'v" in result.stdout

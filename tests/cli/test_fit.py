"""`fit` and `demo`: what they print and save, and what they refuse."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose

from pymoo_gmdh import GMDHNetwork, GMDHRegressor
from pymoo_gmdh.cli import main
from pymoo_gmdh.cli.console import command_line
from pymoo_gmdh.cli.noise import parse_noise
from pymoo_gmdh.cli.tables import read_table
from pymoo_gmdh.robust.uncertainty import Absolute, Relative

FIT = "fit clay.csv --target Su --effort 0.01"
QUICK = f"{FIT} --no-intervals"

pytestmark = pytest.mark.usefixtures("workspace", "blank_report")


def test_model_and_errors_are_the_estimators(fitted, samples):
    folder, result = fitted
    X = samples[["σ'v", "w"]]
    noise = {"σ'v": 0.01, "w": Absolute(0.02), "Su": 0.01}
    expected = GMDHRegressor(noise, intervals=True, effort=0.02, random_state=3).fit(X, samples.Su)

    model = GMDHNetwork.load(folder / "model.json")
    assert_allclose(model.predict_interval(X), expected.predict_interval(X), rtol=1e-9)
    assert model.units == {"σ'v": "kPa", "Su": "kPa"}
    assert_allclose(pd.read_csv(folder / "front.csv")["var_pe"], expected.front_["var_pe"])

    search, unseen = result.stdout.split("Error on 40 unseen rows")
    rmse, linear, *_ = map(float, re.findall(r"^ +([\d.]+)  ", unseen, re.MULTILINE))
    assert_allclose([rmse, linear], [expected.held_out_.rmse, expected.held_out_.linear_rmse], 1e-3)
    assert search.count("optimistic") == 2  # the front's errors, and the trade-off's
    assert expected.reason_ in " ".join(search.split())


def test_printed_formula_is_the_saved_model(fitted, samples):
    folder, result = fitted
    formula = next(block for block in result.stdout.split("\n\n") if "  Su = " in block)
    (name,) = re.findall(r"# (\w+) is \"σ'v\"", formula)
    scope = {name: samples["σ'v"], "w": samples.w, "clip": np.clip, "log": np.log, "exp": np.exp}
    exec(re.sub(r"(?m)^  ", "", formula), scope)
    assert_allclose(scope["Su"], GMDHNetwork.load(folder / "model.json").predict(samples), 1e-9)


def test_run_can_be_repeated_from_its_files(fitted, run):
    folder, _ = fitted
    command = json.loads((folder / "front.json").read_bytes())["settings"]["command"]
    assert "--noise w=0.02" in (folder / "report.html").read_text("utf-8")
    run(f"{command.removeprefix('pymoo-gmdh')} --out again --jobs 2")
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

    def fit(self, X, y, groups, monitor):
        seen.update(self.get_params(), inputs=list(X), groups=set(groups))
        raise MemoryError("it would need 90 GB")

    monkeypatch.setattr(GMDHRegressor, "fit", fit)
    table = samples.assign(site=["north", "south"] * 20).rename(columns={"spare": "a, b"})
    table.to_csv("clay.csv", index=False)
    options = "--group site --noise 5% --noisy-inputs --max-neurons 2 --max-time 9 --jobs -1"
    result = run(f"""{FIT} --inputs "W,σ'v" --inputs "a, b" {options}""", 1)

    assert result.stderr.splitlines()[-1].startswith("Error: Out of memory (it would need 90 GB)")
    assert (seen["inputs"], seen["groups"]) == (["w", "σ'v", "a, b"], {"north", "south"})
    names = "noisy_inputs", "max_neurons", "max_time", "n_jobs", "random_state"
    assert [seen[name] for name in names] == [True, 2, 9, -1, 0]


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
        ("fitt", "fitt"),
    ],
)
def test_mistyped_command_gets_one_line(refusal, line, advice):
    assert advice in refusal(line, 2)


@pytest.mark.parametrize("fault", [ValueError, KeyError, ImportError])
def test_our_own_fault_is_not_passed_off_as_the_users(run, monkeypatch, fault):
    def fail(*_, **__):
        raise fault("a bug")

    monkeypatch.setattr(GMDHRegressor, "fit", fail)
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
    assert r"a = \u03c3'v" in result.stdout

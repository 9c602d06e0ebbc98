"""What `fit` says of dependent rows, gross errors and other formulas. The tables are synthetic."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from benchmarks import row_cases

pytestmark = pytest.mark.usefixtures("workspace", "blank_report")
DATES = pd.date_range("2020", periods=120).strftime("%d/%m/%Y")


def said(result):
    return " ".join(result.output.split())


@pytest.fixture
def sites(workspace):
    X, y, _, _ = row_cases.sites(np.random.default_rng(0), label=True)
    return X.assign(Su=y).round(3)


def test_a_mistyped_line_is_named_and_every_prediction_is_saved(run, sites):
    sites.loc[17, "Su"] = 400
    sites.to_csv("sites.csv", index=False)
    output = said(run("fit sites.csv --target Su --effort 0.02 --compare @line=c1*depth"))
    assert "15 groups by 'borehole'" in output
    assert 'line 19 ("Su" = 400)' in output
    assert "119 unseen rows R² RMSE MAE MAPE Bias RMSE with outliers" in output
    assert '"@line" has c1 = ' in output

    saved = pd.read_csv("gmdh-sites/held-out.csv")
    assert [*saved][2:] == ["recommended", "short", "ridge", "mean", "'@line", "outlier"]
    np.testing.assert_array_equal(saved["measured"], sites["Su"])
    assert saved.loc[saved["outlier"], "line"].tolist() == [19]
    errors = (saved["recommended"] - saved["measured"])[~saved["outlier"]]
    assert f"RMSE on unseen rows is {np.sqrt(np.mean(errors**2)):#.4g}" in output


@pytest.mark.parametrize(
    ("change", "options", "expected"),
    [
        (lambda t: t.assign(borehole=t.borehole.mask(t.depth > 1)), "", "15 groups by 'borehole'"),
        (lambda t: t.assign(borehole=t.index // 8), "", "4 inputs"),
        (lambda t: t.drop(columns="borehole"), "", "groups that have equal 'a', 'b', 'c'"),
        (lambda t: t, "--independent-rows", "taken as independent"),
        (lambda t: t.assign(day=np.arange(120) % 17), "--time day", "ordered by 'day'"),
        (lambda t: t.assign(on=DATES), "--time on", "ordered by 'on'"),
        (lambda t: t.assign(Su=t.Su.mask(t.index == 3, 400)), "--keep-outliers", "to 400"),
    ],
    ids=["merged cells", "numbered", "no label", "independent", "numbers", "dates", "kept"],
)
def test_the_validation_is_said_and_can_be_overruled(run, sites, change, options, expected):
    change(sites).to_csv("sites.csv", index=False)
    assert expected in said(
        run(f"fit sites.csv --target Su --effort 0.01 --no-intervals {options}")
    )


def test_dates_whose_order_is_doubtful_are_refused(run, sites):
    sites.assign(on=["01/02/2020", "02/01/2020"] * 60).to_csv("sites.csv", index=False)
    assert "day or the month first" in run("fit sites.csv --target Su --time on", 1).stderr


def test_pure_noise_gets_the_mean_and_a_plain_verdict(run):
    X, y, _, _ = row_cases.pure_noise(np.random.default_rng(0))
    pd.DataFrame(X, columns=[*"abcde"]).assign(y=y).to_csv("noise.csv", index=False)
    output = said(run("fit noise.csv --target y --effort 0.1"))
    assert "is a constant" in output
    assert "Nothing here predicts the target" in output


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--compare 2*dept", "Did you mean `depth`?"),
        ("--compare depth --no-intervals", "needs the outer folds"),
        ("--compare x=a --compare x=b", 'two formulas named "x"'),
        ("--time borehole", "no date"),
        ("--time depth --group borehole", "give one"),
    ],
)
def test_mistakes_are_named(run, sites, options, cause):
    sites.to_csv("sites.csv", index=False)
    assert cause in run(f"fit sites.csv --target Su {options}", 1).stderr.splitlines()[-1]
    assert not Path("gmdh-sites").exists()

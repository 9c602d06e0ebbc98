"""A target with classes, from `fit` to `predict` and `export`."""

import html
import io
import re
import textwrap

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import log_loss, roc_auc_score

from pymoo_gmdh import NetworkSet

pytestmark = pytest.mark.usefixtures("workspace", "blank_report")
FIT = "fit sites.csv --effort 0.03 --inputs N,CSR,soil"


@pytest.fixture(scope="module")
def sites():
    """Synthetic: `liq` and `grade` follow CSR against N, and the soil."""
    rng = np.random.default_rng(0)
    N, CSR, soil = rng.uniform(3, 30, 120), rng.uniform(0.1, 0.5, 120), ["sand", "silt"] * 60
    risk = 25 * CSR - 0.4 * N - 2 * (np.array(soil) == "silt") + rng.logistic(size=120)
    table = pd.DataFrame({"N": N, "CSR": CSR, "soil": soil, "liq": np.where(risk > 0, "yes", "no")})
    table = table.assign(failed=1 * (risk > 0), grade=np.digitize(risk, [-2, 2]) + 1).round(3)
    table.loc[4, "N"] = np.nan
    return table


@pytest.fixture(autouse=True)
def table_file(workspace, sites):
    sites.to_csv("sites.csv", index=False)


def fitted_to(folder, sites, run, options):
    sites.to_csv(folder / "sites.csv", index=False)
    return folder, run(f"{FIT.replace('sites', f'{folder}/sites')} {options} --out {folder}").stdout


@pytest.fixture(scope="module")
def two(tmp_path_factory, sites, run):
    options = "--target liq --noise 2% --increasing CSR"
    return fitted_to(tmp_path_factory.mktemp("two"), sites, run, options)


@pytest.fixture(scope="module")
def three(tmp_path_factory, sites, run):
    options = "--target grade --categorical grade --no-intervals"
    return fitted_to(tmp_path_factory.mktemp("three"), sites, run, options)


def predicted(run, folder, options=""):
    return pd.read_csv(io.StringIO(run(f"predict {folder} sites.csv {options}").stdout))


def worked_out(output, row):
    """The probabilities that the printed lines give."""
    lines, _, chances = output.split("---\n\n")[1].split("\n\n")[:3]
    scope = row.to_dict() | {"exp": np.exp, "log": np.log, "clip": np.clip}
    exec(textwrap.dedent(lines), scope)
    return {name: eval(text, scope) for name, text in re.findall(r'P\("(.*)"\) = (.*)', chances)}


def test_the_printed_lines_give_the_predicted_probabilities(run, sites, two, three):
    for (folder, output), classes in (two, ["yes"]), (three, ["1", "2", "3"]):
        table = predicted(run, folder)
        for row in 0, 1, 2:
            expected = {name: table[f"probability_{name}"][row] for name in classes}
            assert worked_out(output, sites.loc[row]) == pytest.approx(expected)


def test_predict_gives_the_likeliest_class_and_fills_gaps(run, two, sites):
    table = predicted(run, two[0])
    assert list(table)[-4:] == ["prediction", "probability_no", "probability_yes", "out_of_range"]
    assert_allclose(table.probability_yes + table.probability_no, 1)
    assert_array_equal(table.prediction == "yes", table.probability_yes > 0.5)
    assert (table.prediction == sites.liq).mean() > 0.8
    assert np.flatnonzero(table.out_of_range).tolist() == [4]


def test_the_figures_are_those_of_the_saved_predictions(two, sites):
    saved, output = pd.read_csv(two[0] / "held-out.csv"), " ".join(two[1].split())
    page = " ".join(
        html.unescape(re.sub("<.*?>", " ", (two[0] / "report.html").read_text())).split()
    )
    assert_array_equal(saved.measured, sites.liq)
    is_yes = saved.measured == "yes"
    for title, model in (
        ("The recommended model", "recommended"),
        ("Logistic regression", "logistic"),
    ):
        chance = saved[f"{model}_yes"]
        folds = [saved.fold == fold for fold in range(1, 6)]
        areas = [roc_auc_score(is_yes[rows], chance[rows]) for rows in folds]
        pairs = [is_yes[rows].sum() * (~is_yes[rows]).sum() for rows in folds]
        figures = f"{log_loss(is_yes, chance):#.4g} {np.average(areas, weights=pairs):.3f}"
        (a, b), (c, d) = pd.crosstab(is_yes, chance > 0.5).to_numpy()
        for told in output, page:
            assert f"{title} {figures} {(a + d) / len(saved):.1%}" in told
            assert f'{title} "no" "yes" Measured "no" {a} {b} Measured "yes" {c} {d}' in told
    assert 'the probability that "liq" is "yes" never falls as "CSR" rises' in output
    assert "RMSE" not in output + page


def test_the_report_draws_what_suits_classes(two, three):
    for (folder, _), rows, n_fronts in (two, "held-out", 1), (three, "fitted", 2):
        pictures = re.findall('alt="(.*?)"', (folder / "report.html").read_text())
        assert pictures[0] == f"The ROC curve, on {rows} rows"
        assert pictures[1].startswith("Measured shares")
        assert pictures.count("The prediction against each input") == 1
        assert pictures.count("PE against TE for each model") == n_fronts


def test_each_class_but_one_has_a_front_to_pick_from(run, three, sites):
    models, front = NetworkSet.load(three[0] / "model.json"), pd.read_csv(three[0] / "front.csv")
    assert [*map(str, front["class"].unique())] == models.names
    table = predicted(run, three[0], "--pick 0")  # constants, which give each class's share
    shares = sites.grade.value_counts(normalize=True)
    assert_allclose([table[f"probability_{k}"][0] for k in shares.index], shares, atol=0.03)


def test_two_numbers_are_classes_unless_a_loss_is_named(run):
    line = f"{FIT} --target failed --effort 0.01 --no-intervals --overwrite"
    assert "--loss squared takes them as numbers" in run(line).stderr
    assert NetworkSet.load("gmdh-sites/model.json").classes == ("1", "0")
    run(f"{line} --loss squared")
    assert NetworkSet.load("gmdh-sites/model.json").classes == ()


def test_a_table_too_small_for_outer_folds_still_gets_a_model(run, sites):
    sites[:12].to_csv("sites.csv", index=False)
    assert "No rows were held out: " in run(f"{FIT} --target liq").stdout


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ("--target liq --loss squared", '--loss is for a numeric target, but "liq" has classes'),
        ("--target liq --compare 2*N", "--compare is for a numeric target"),
        ("--target liq --keep-outliers", "--keep-outliers is for a numeric target"),
        ("--target failed --target-range 0,1", "or add --loss squared"),
        ("--target liq --noise liq=5%", "holds no amounts"),
        ("--target grade --categorical grade --increasing N", "or two classes"),
    ],
)
def test_an_option_that_does_not_apply_is_refused(refusal, options, advice):
    assert advice in refusal(f"{FIT} {options}")


def test_probabilities_have_no_level(refusal, two):
    assert "gives probabilities" in refusal(f"predict {two[0]} sites.csv --level 0.9")

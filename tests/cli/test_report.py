import base64
import copy
import html
import re
import subprocess
import sys
from concurrent.futures import wait
from dataclasses import replace
from xml.etree import ElementTree

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from pymoo_gmdh import GMDHRegressor
from pymoo_gmdh.cli.fits import TargetFit
from pymoo_gmdh.cli.report import render_report
from pymoo_gmdh.problems import synthetic_clay
from pymoo_gmdh.workers import Workers

NAMES = {"N": "<b>x</b>", "stress": "含水率 $a^$", "Su": "<i>Su</i>"}


def report(regressor, X, y, workers=None):
    fits, settings = [TargetFit(regressor, X, y)], {"Command": "fit <table> --seed 0"}
    return render_report(
        fits, title="<u>clay", settings=settings, notes=["<s>note"], workers=workers
    )


def text_of(markup):
    return html.unescape(re.sub(r"<[^>]*>", "", markup))


def cells(page, table):
    body = re.search(rf'<table class="{table}">.*?<tbody>(.*?)</tbody>', page, re.DOTALL)[1]
    return [re.findall(r"<td[^>]*>(.*?)</td>", row) for row in body.split("</tr>")[:-1]]


def numbers(texts):
    return pytest.approx([float(text.replace(",", "")) for text in texts], rel=1e-3)


@pytest.fixture(scope="module")
def fitted():
    table = synthetic_clay(60).rename(columns=NAMES)
    X, y = table.iloc[:, :2], table.iloc[:, -1]
    return GMDHRegressor("10%", intervals=True, effort=0.2, random_state=0).fit(X, y), X, y


@pytest.fixture(scope="module")
def page(fitted):
    return report(*fitted)


def test_the_held_out_error_stands_beside_the_linear_baseline(fitted, page):
    held_out = fitted[0].held_out_
    recommended, *_, linear, mean = (row[1] for row in cells(page, "held-out"))
    errors = held_out.metrics.loc[["recommended", "ridge", "mean"], "rmse"].tolist()
    assert errors == numbers([recommended, linear, mean])
    assert held_out.verdict in page
    assert 'alt="Residuals against predicted values"' in page


def test_the_cost_and_gain_of_noise_are_labelled_as_the_searchs_own(fitted, page):
    ignored, stated = fitted[0].tradeoff_.to_numpy().tolist()
    *errors, changes = cells(page, "tradeoff")
    assert ignored + stated == numbers(errors[0] + errors[1])
    signed = [
        change.replace("costs ", "").replace("gains ", "-").replace("changes nothing", "0")
        for change in changes
    ]
    assert np.subtract(stated, ignored).tolist() == numbers(signed)
    assert "Search RMSE (optimistic)" in page


def test_the_front_lists_every_model_with_its_points_and_objectives(fitted, page):
    front, rows = fitted[0].front_, cells(page, "objectives")
    assert front["rmse"].tolist() == numbers(row[0] for row in cells(page, "front"))
    assert [row[0].replace(" ", "") for row in rows] == front["point"].tolist()
    for place, column in enumerate(["te", "pe", "mean_te", "mean_pe", "var_te", "var_pe"], 1):
        assert front[column].tolist() == numbers(row[place] for row in rows)
    assert fitted[0].reason_ in text_of(page)


def test_the_page_opens_with_a_network_and_then_typesets_the_short_formula(with_network):
    regressor = with_network[0]
    page = report(*with_network)
    models = regressor.network_, regressor.networks_[regressor.front_["short"].argmax()]
    for section, model in zip(page.split("<h2>")[1:3], models, strict=True):
        shown = text_of(re.search(r'<pre class="formula">(.*?)</pre>', section, re.DOTALL)[1])
        assert shown.strip() == re.sub(r"(?m)^#.*\n", "", model.formula())
        assert len(cells(section, "validity")) == len(model.used_inputs) + 1
        assert ("<math" in section) == ("Domain" in section) == model.is_short
    assert [regressor.held_out_.short_rmse] == numbers(cells(page, "held-out")[1][1:2])
    assert cells(page, "objectives")[regressor.selected_][-1].startswith(models[0].structure)
    assert 'alt="Diagram of the network"' in page


def test_the_page_says_when_the_short_formula_did_better_on_unseen_rows(with_network):
    regressor, X, y = with_network
    assert "did better than the recommended" not in report(regressor, X, y)
    lucky, held_out = copy.copy(regressor), regressor.held_out_
    exact = held_out.predictions | {"short": held_out.measured}
    lucky.held_out_ = replace(held_out, predictions=exact)
    assert "did better than the recommended" in report(lucky, X, y)


def test_the_typeset_formula_is_well_formed_and_needs_no_script(fitted, page):
    short = fitted[0].networks_[fitted[0].front_["short"].argmax()]
    typeset = ElementTree.fromstring(re.findall(r"<math.*?</math>", page)[-1])
    names = {name.text for name in typeset.iter("mi")} - {"exp", "ln", "max"}
    assert len(names) == len(short.used_inputs) + 1
    assert all(name in short.formula().splitlines()[-1] for name in names)
    assert "<script" not in page


def test_users_text_stays_text(page):
    assert not re.search("<[bius]>|<table>", page)
    for text in [*NAMES.values(), "<u>clay", "<s>note", "fit <table> --seed 0"]:
        assert text in text_of(page)


def test_every_picture_is_inside_the_page_and_shows_names_as_typed(fitted, page):
    sources = re.findall(r'(?:src|href)="([^"]*)"', page)
    images = [base64.b64decode(each.removeprefix("data:image/svg+xml;base64,")) for each in sources]
    texts = {text for image in images for text in ElementTree.fromstring(image).itertext()}
    assert len(images) == 10 + bool(fitted[0].network_.layout)
    assert {*fitted[0].network_.input_names, "Measured <i>Su</i>", "Symbols"} <= texts


class PatientWorkers(Workers):
    """They leave no task to this process."""

    def start(self, *arguments):
        tasks = super().start(*arguments)
        assert not wait(tasks.results, timeout=60).not_done
        return tasks


def test_a_worker_draws_the_same_page(fitted, page):
    with PatientWorkers(1) as workers:
        assert report(*fitted, workers) == page


def test_the_report_needs_matplotlib_only_to_draw():
    script = "import sys, pymoo_gmdh.cli.report; print('matplotlib' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"


def test_another_model_is_not_credited_with_the_held_out_error(fitted, page):
    regressor, X, y = fitted
    other = copy.copy(regressor).select(int(regressor.selected_ == 0))
    assert report(other, X, y) == page
    assert other.selected_ != regressor.selected_


def test_a_plain_fit_of_a_large_table_claims_no_test_error_and_leaves_no_trace():
    X = pd.DataFrame({"a": np.linspace(0, 1, 200_000)})
    y = pd.Series(7.0, X.index, name="constant")
    regressor = GMDHRegressor(effort=0.2, random_state=0).fit(X[::5000], y[::5000])
    before = dict(matplotlib.rcParams), plt.get_fignums()
    page = report(regressor, X, y)
    assert (dict(matplotlib.rcParams), plt.get_fignums()) == before
    assert "it has no test error" in page
    assert "stated noise" not in page
    assert "2,000 of the table's rows" in text_of(page)
    assert "It uses no input" in page
    assert len(page) < 1e6

"""A picture is cut to its labels, which are checked against matplotlib's own measure of them."""

import base64
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib.transforms import Bbox

from pymoo_gmdh import GMDHNetwork, NetworkSet
from pymoo_gmdh.cli import drawing
from pymoo_gmdh.cli.figures import SQUARE, Plot, Responses

NAMES = [f"Effective overburden pressure at the depth of probe {j} (kPa)" for j in range(5)]
X = pd.DataFrame(np.random.default_rng(0).uniform(1, 3, (40, 5)), columns=NAMES)
X *= [1, 1e-3, 1e4, 1e9, -1]
Y = (1e-7 * (X / X.mean()).sum(axis=1)).rename(NAMES[0] + " again")
CLASSES = [f"a class with the long name {k}" for k in range(20)]


@pytest.fixture(scope="module")
def network():
    return GMDHNetwork.fit("abcdeeee", X, Y)


@pytest.fixture
def draw(monkeypatch):
    """Gives the figure, and the part of it that the picture shows."""

    def draw(shown):
        figures, data_url = [], drawing.data_url
        monkeypatch.setattr(drawing, "data_url", lambda own: figures.append(own) or data_url(own))
        svg = ElementTree.fromstring(base64.b64decode(drawing.picture(shown).split(",")[1]))
        left, top, width, height = map(float, svg.get("viewBox").split())
        frame = Bbox.from_bounds(left, figures[0].bbox.height - top - height, width, height)
        return figures[0], frame

    return draw


@pytest.mark.parametrize("name", ["predictions", "residuals", "roc", "network", "responses"])
def test_a_picture_holds_all_that_is_drawn_and_little_more(draw, network, name):
    pair = Y, network.predict(X)
    chances = np.random.default_rng(0).dirichlet(np.ones(20), 40)
    shown = {
        "predictions": Plot("plot_predictions", pair, size=SQUARE),
        "residuals": Plot("plot_residuals", pair),
        "roc": Plot("plot_roc", (CLASSES * 2, chances, CLASSES), size=SQUARE),
        "network": Plot("plot_network", (network,)),
        "responses": Responses(NetworkSet((network,)), X, NAMES, "5%"),
    }
    figure, frame = draw(shown[name])
    drawn = figure.get_tightbbox().transformed(figure.dpi_scale_trans)
    margins = np.ravel([drawn.p0 - frame.p0, frame.p1 - drawn.p1])
    assert 0 < margins.min() <= margins.max() < 30


def test_responses_share_a_scale_and_stay_clear_of_each_others_labels(draw, network):
    figure, _ = draw(Responses(NetworkSet((network,)), X, NAMES, None))
    assert len({ax.get_ylim() for ax in figure.axes}) == 1
    boxes = [part.get_tightbbox() for part in [*figure.axes, *figure.legends]]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))

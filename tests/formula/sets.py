"""Sets of models with categories, gaps, limits and classes, built by hand on a synthetic table."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from pymoo_gmdh import NetworkSet
from pymoo_gmdh.estimator.trust import surveyed
from pymoo_gmdh.formula.calibrating import calibrated
from pymoo_gmdh.formula.columns import Columns, levels_in
from pymoo_gmdh.formula.dataset import Dataset
from pymoo_gmdh.formula.expression import apply, total
from pymoo_gmdh.formula.formula import Formula
from pymoo_gmdh.formula.gaps import filled, learn_fills
from pymoo_gmdh.formula.lines import one_line
from pymoo_gmdh.formula.region import Survey
from pymoo_gmdh.formula.tables import lookup, with_scores
from pymoo_gmdh.network.model import network_of
from pymoo_gmdh.network.refinement import JointFit
from tests.formula.samples import layout_of

SOILS = ["clay", "sand", "silt"]
AWKWARD = [
    *["clay", "Clay", "c*", "c?ay", "~", "a b", "a  b", "007", "7", "2.5", "True", "=1+1", "#N/A"],
    *["<r>&</r>", "*/", "??/", "end\\", "a\nb", '"""', "it's", "{0}", "\\input{x}$^_#%", "深さ"],
    *["(any other)", "coding: hex", None],
]
UNSEEN = ["CLAY", "cla", "*", "a   b", "07", 8, "(blank)"]


def frame(soils, seed=0):
    """w follows PI and has gaps, and depth does nothing."""
    rng = np.random.default_rng(seed)
    plasticity = rng.uniform(5, 45, 260).round(1)
    water = (20 + plasticity + rng.normal(0, 3, 260)).round(1)
    return pd.DataFrame(
        {
            "soil": pd.Series(np.resize(np.array(soils, object), 260), dtype=object),
            "supplier": rng.choice([1, 2, 10], 260),
            "N": rng.integers(4, 40, 260).astype(float),
            "w": np.where(rng.random(260) < 0.2, np.nan, water),
            "PI": plasticity,
            "depth": rng.uniform(1, 20, 260).round(1),
        }
    )


def built(target, soils=SOILS, scale=1.0, shift=0.0, genes=None, **stated):
    """k[soil] * N + b[supplier] - 0.3 * w, or a network that is fitted to that."""
    X, rng = frame(soils), np.random.default_rng(len(target))
    levels = {name: levels_in(X[name]) for name in ("soil", "supplier")}
    gappy = Dataset.of(X, X.N, None, Columns(tuple(X), target, True, levels, **stated), gaps=True)
    fills = learn_fills(gappy)
    k = lookup(0, (scale * rng.uniform(2, 6, len(levels["soil"]))).round(2).tolist())
    b = lookup(1, [shift + 12, shift + 20.5, shift + 31])
    line = total(apply("*", k, "x2"), b, apply("*", -0.3 * scale, "x3"))
    formula, whole = Formula({"y": line}, range(4)), filled(gappy.X, fills)
    y = formula(whole.T[:4]) + rng.normal(0, 2, len(X))
    data, layout = replace(gappy, X=whole, y=y), genes and layout_of(genes)
    if layout:
        scored = with_scores(data)
        model = JointFit.of(layout, scored, 3).bounded_on(scored).model(data.columns)
    else:
        model = one_line(formula, data, 7)
    model = replace(model, fills={j: fills[j] for j in model.used_inputs if j in fills})
    model = surveyed(network_of(model, layout), Survey(data))
    if model.columns.classes:
        return replace(model, never_negative=False)
    return calibrated(model, replace(gappy, y=y), model.predict(X))


def chain(classes, soils=SOILS):
    """The first formula's log-odds pass 700 in the far rows."""
    return [
        built("class", soils, [0.1, -0.05, 0.02][k], -22.0, classes=tuple(classes[k:]))
        for k in range(len(classes) - 1)
    ]


MEMBERS = {
    "line": lambda: [built("Su")],
    "awkward": lambda: [built("Su", AWKWARD)],
    "network": lambda: [built("Su", AWKWARD, genes=[0, 2, 1, 3])],
    "limits": lambda: [built("Su", limits=(5.0, 250.0))],
    "no fills": lambda: [replace(built("Su"), fills=None, calibration=None)],
    "targets": lambda: [
        built("k", ["silt", "clay", None]),
        built("n1", SOILS, genes=[0, 2]),
        built("=E */", ["sand", "peat", "clay"], scale=0.5),
    ],
    "two classes": lambda: chain(["yes", "no"]),
    "classes": lambda: chain(["=b */", "10", "<r>\\</r>", "a\nb"], AWKWARD),
}


@cache
def model_set(name):
    return NetworkSet(tuple(MEMBERS[name]()))


def new_rows(models):
    """Every level, unseen ones, each pattern of gaps that the models take, and some far rows."""
    seen = {level for model in models.networks for level in model.columns.levels["soil"]}
    soils = [*sorted(seen), *UNSEEN, None, " clay  ", " ", 7, 2.5, True]
    X = pd.concat([frame(soils, 1)[: len(soils)], frame(["clay"], 2)[:12]], ignore_index=True)
    X["w"], X["supplier"] = X.w.fillna(20 + X.PI).round(1), X.supplier.astype(object)
    last = len(soils)
    X.loc[last : last + 3, "supplier"] = [2.0, "10", 5, None]
    X.loc[last + 4 : last + 6, "N"] = [3e4, -3e4, 0]
    if models.networks[0].fills is not None:
        X.loc[[last + 2, last + 4, last + 7, last + 8, last + 9], "w"] = np.nan
        X.loc[[last + 8, last + 11], "PI"] = X.loc[[last + 9, last + 10], "N"] = np.nan
    return X


def sorted_probabilities(models, X):
    """The classes as a classifier sorts them, and their probabilities."""
    order = np.argsort(models.classes)
    return np.array(models.classes, object)[order], models.predict_proba(X)[:, order]


def intervals(models, X, level):
    """(2, rows, targets), or None if the models have none."""
    if models.networks[0].calibration:
        return np.stack([model.predict_interval(X, level) for model in models.networks], axis=-1)
    return None


def assert_close(got, expected):
    assert np.isfinite(expected).all()
    np.testing.assert_allclose(np.array(got, float), expected, rtol=1e-9, atol=1e-9)

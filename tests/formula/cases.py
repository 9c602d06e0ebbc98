"""The models that every export is tried on, and the rows that they are tried at."""

import os
import shutil
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pymoo_gmdh import GMDHNetwork
from pymoo_gmdh.formula.calibrating import calibrated
from pymoo_gmdh.formula.dataset import Dataset
from pymoo_gmdh.formula.region import Survey
from pymoo_gmdh.network.model import network_of
from pymoo_gmdh.network.polynomial import Polynomial
from pymoo_gmdh.short.forms import Factor, Group, Term
from tests.formula.samples import (
    layout_of,
    line,
    network,
    random_line,
    random_network,
    renamed,
    table,
)

NAMES = [
    *["N", "E", "lambda", "w (%)", "σ'v", "x 1", "x_1", "=1+1", "<b>x</b>", "<r>&</r>", "{=1}"],
    *["n1", "y", "h0", "x2", "log", "clip", "max", "np", "*/", "??/", "a\nb", '"""', "end\\"],
    *["µ", "μ", "ﬁ", "fi", "2nd", "深さ", "coding: hex", "\\input{x}$^_~#", "__debug__", "é°"],
    *["exp", "min", "x0", "g1", "z0", "e1"],
]
NAN = np.nan
WILD = [1e300, -1e300, 0, 0, -1, -1e4, 1e-300, 1e9]


def named():
    X, y = table(len(NAMES))
    model = network(range(len(NAMES)), pd.DataFrame(X, columns=NAMES), pd.Series(y, name="=su\n*/"))
    return replace(model, units={"σ'v": "kPa", "N": "=2\n\\", "=su\n*/": "kN/m²"})


def mixed():
    """Neurons of three kinds, of which one has no bounds and one only a ceiling."""
    data, layout = Dataset.of(*table(4)), layout_of([0, 1, 2, 3])
    layout = replace(layout, kinds=("linear", "bilinear", "quadratic"))
    polynomial = Polynomial.fit(layout, data)
    polynomial.bounds[1, 0] = -np.inf
    return network_of(polynomial.model(data.columns), layout)


def named_line(names, target):
    """A ratio that reads each name in its own way."""
    above = tuple(Factor(j, 1 + j % 5 / 4) for j in range(1, len(names)))
    below = Factor(Group("log", (Term(2.0), Term(1.0, (Factor(0),)))), -1.0)
    terms = (
        Term(1.0, (*above, below)),
        Term(-3.0, (Factor(Group("exp", (Term(-0.5, above[:1]),))),)),
    )
    return renamed(line(terms, table(len(names))[0], never_negative=True), names, target)


def trusted(name, never_negative=False):
    """A case with a region and intervals, which read two more inputs where those are given."""
    model, rng = replace(case(name), never_negative=never_negative), np.random.default_rng(0)
    used, X = list(model.used_inputs), rng.random((300, len(model.columns.inputs) + 2))
    X[:, used] = model.ranges[0] + X[:, used] ** 3 * np.diff(model.ranges, axis=0)
    X[:, -2] = 1 + 0.1 * X[:, -2] + X[:, used[:1]].sum(axis=1) / np.abs(model.ranges).max(initial=1)
    predicted = model.predict(X[:, :-2])
    y = predicted + rng.normal(0, 0.1 * np.abs(predicted) * (0.1 + 3 * X[:, -1]))
    data = Dataset.of(X.round(9), y)
    model = renamed(model, [*model.columns.inputs, "tied */", "=scatter"], model.columns.target)
    return calibrated(
        replace(model, region=Survey(data).region(model.used_inputs)), data, predicted
    )


X4, Y4 = table(4)
CASES = {
    "quadratic": lambda: network([0, 1, 3, 3], X4, Y4),
    "linear": lambda: network([0, 1, 2, 3], X4, -Y4, "linear"),
    "unbounded": lambda: network([0, 1, 2, 3], X4, Y4, bounded=False),
    "logs": lambda: network([0, 1, 2, 3], X4, Y4, origins=[0, NAN, -2, 0.5, -1]),
    "mixed": mixed,
    "offset": lambda: network([0, 1, 2, 3], (X4 + 1e6).round(6), Y4),
    "tiny": lambda: network([0, 1, 2, 3], (X4 * 1e9).round(), Y4 * 1e-6),
    "one input": lambda: network([0], *table(1)),
    "constant target": lambda: network([0, 1], X4, np.full(60, -7.25)),
    "constant column": lambda: network([0, 1, 2, 3], X4 * [1, 0, 1, 1] + [0, 5, 0, 0], Y4),
    "collinear": lambda: network([0, 1, 2, 3], (X4[:, :1] + 1e-4 * X4).round(9), Y4),
    "few of 200": lambda: network([0, 57, 199, 199], *table(200)),
    "all of 200": lambda: network(range(200), *table(200)),
    "names": named,
    "constant": lambda: line((Term(-7.25),), X4),
    "one symbol": lambda: line((Term(1.0, (Factor(2),)),), X4),
    "named line": lambda: named_line(["exp", "log", "max", "y", "x0"], "g1"),
    "steps' names": lambda: named_line(["g1", "h0", "x 1", "x_1", "y"], "=1+1"),
    "named long line": lambda: named_line(NAMES, "out"),
}
CASES |= {f"line {seed}": partial(random_line, seed) for seed in range(30)}
CASES |= {f"network {seed}": partial(random_network, seed) for seed in range(8)}
TRUSTED = {
    f"trusted {name}": partial(trusted, name, never_negative=k % 2 == 0)
    for k, name in enumerate(["quadratic", "one symbol", "logs", "names", "constant", "few of 200"])
}
TRUSTED["format 1"] = lambda: GMDHNetwork.load(
    Path(__file__).parents[1] / "network/fixtures/format-1.json"
)
CASES |= TRUSTED


@cache
def case(name):
    return CASES[name]()


def rows_for(model, wild=False):
    """Rows of all columns: the two extremes, 8 between them and 10 that stray outside.

    If `wild`, 12 more rows have values such as 1e300, zero and their negatives.
    """
    rng = np.random.default_rng(1)
    low, high = model.ranges
    shares = rng.random((30, len(low)))
    shares[8:] = 7 * shares[8:] - 3
    used = np.vstack([low, high, low + shares * np.where(high > low, high - low, shares > 1)])
    far = rng.choice(WILD if model.bounded else WILD[2:], used[20:].shape)
    used[20:] = np.where(rng.random(far.shape) < 0.6, far, used[20:])
    X = np.ones((32, len(model.columns.inputs)))
    X[:, model.used_inputs] = np.vectorize(as_typed, [float])(used)
    return X if wild else X[:20]


def rows_in_domain(model):
    """Rows on which the printed formula is the model: a line's include its domain's edges."""
    X = rows_for(model, wild=True)
    if model.domain is not None:
        X[:, model.used_inputs] = X[:, model.used_inputs].clip(*model.domain)
    return X


def rows_with_gaps(model):
    """Wild rows and rows near the medians, as a frame. Some optional inputs are NaN."""
    X, rng = rows_for(model, wild=True), np.random.default_rng(2)
    if model.region:
        X[2:8] = model.region.medians
        X[3:8] += (rng.normal(0, 0.1, X[3:8].shape) * np.diff(model.region.ranges, axis=0)).round(6)
    X[::3, model.optional_inputs] = NAN
    return pd.DataFrame(X, columns=model.columns.inputs)


def assert_limits(model, X, got, level=0.9):
    expected = np.array(model.predict_interval(X, level))
    assert np.isfinite(expected).all()
    assert (np.abs(got - expected) <= 1e-9 * np.abs(expected).max(axis=0)).all()


def as_typed(x):
    return float(f"{x:.15g}")


def assert_predicts(model, X, got):
    expected, size = model.predict(X), np.abs(model.target_range).max()
    assert np.isfinite(expected).all()
    np.testing.assert_allclose(got, expected, rtol=1e-9, atol=1e-9 * size)


def tool(name):
    if not shutil.which(name) and not os.environ.get("CI"):
        pytest.skip(f"{name} is not installed")
    return name

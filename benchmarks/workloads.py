"""Each interface as a workload. A builder does the set-up, and returns the work to time."""

import atexit
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from pymoo.optimize import minimize

import pymoo_gmdh as gm

COMMAND = Path(sys.executable).with_name("pymoo-gmdh")


def table(rows, inputs, seed=0):
    """Synthetic: Friedman's first function, of as many of its five inputs as there are."""
    rng = np.random.default_rng(seed)
    X = rng.random((rows, inputs))
    a, b, c, d, e = (X[:, j % inputs] for j in range(5))
    y = 10 * np.sin(np.pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e
    return X, y + rng.standard_normal(rows)


def four_arrays(rows, inputs):
    X, y = table(rows, inputs)
    cut = rows * 5 // 8
    return X[:cut], y[:cut], X[cut:], y[cut:]


def problem(rows=80, inputs=5, tables=100, layers=4, kind="relative", n_jobs=None):
    from scipy import stats

    from pymoo_gmdh.robust import Absolute, ResampledGMDHProblem, Uncertainty

    options = {"max_layers": layers, "n_jobs": n_jobs}
    if kind == "none":
        return gm.GMDHProblem(*four_arrays(rows, inputs), **options)
    if kind == "resampled":
        return ResampledGMDHProblem(*table(rows, inputs), cv=10, **options)
    noise = {
        "relative": 0.1,
        "absolute": Absolute(0.05),
        "distribution": stats.laplace(0, 0.03),
        "correlated": Uncertainty(0.1, {(0, 1): 0.5}),
        "latin": Uncertainty(0.1, draws="lhs"),
    }[kind]
    return gm.RobustGMDHProblem(
        *four_arrays(rows, inputs), noise=noise, n_samples=tables, **options
    )


def evaluating(target, networks=100):
    rng, shape = np.random.default_rng(0), (networks, target.n_var)
    return lambda: target.evaluate(rng.integers(0, int(target.xu[0]) + 1, shape))


def evaluate(**size):
    """100 new random networks."""
    return evaluating(problem(**size))


def search(algorithm="GMDHNSGA2", evaluations=20_000, **size):
    target = problem(**size)
    return lambda: minimize(target, getattr(gm, algorithm)(), ("n_eval", evaluations), seed=1)


def score(tables=2500, **size):
    target = problem(**size)
    model = target.network(target.encode("abeecddd"))
    return lambda: target.score(model, n_samples=tables, seed=1)


def fit(rows=80, inputs=5, **options):
    X, y = table(rows, inputs)
    return lambda: gm.GMDHRegressor(random_state=0, **options).fit(X, y)


def predict(rows=80, inputs=5, method="predict"):
    model = fit(200, inputs, intervals=method == "predict_interval", effort=0.3)()
    X = table(rows, inputs, seed=1)[0]
    return lambda: getattr(model, method)(X)


def grow(rows=1000, inputs=8, **options):
    arrays = four_arrays(rows, inputs)
    return lambda: gm.GMDHNetwork.grow(*arrays, **options)


def export(format, inputs=5):
    network = fit(200, inputs, effort=0.3)().network_
    return lambda: network.export(format)


def report(rows=80, inputs=5):
    from pymoo_gmdh.cli.fits import TargetFit
    from pymoo_gmdh.cli.report import render_report

    X, y = table(rows, inputs)
    X, y = pd.DataFrame(X).add_prefix("x"), pd.Series(y, name="y")
    model = gm.GMDHRegressor(random_state=0, effort=0.3).fit(X[:2000], y[:2000])
    return lambda: render_report([TargetFit(model, X, y)], title="Benchmark", settings={}, notes=[])


def command(name, rows=80, cold=False):
    """A whole process. A cold one has no compiled kernels to load."""
    folder = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, folder)
    values = np.column_stack(table(rows, 5))
    np.savetxt(folder / "t.csv", values, "%.6g", ",", header="a,b,c,d,e,y", comments="")
    frame = pd.DataFrame(values[:80, :5], columns=list("abcde"))
    gm.GMDHNetwork.fit("abeecddd", frame, values[:80, 5]).save(folder / "model.json")
    words = {
        "fit": "fit t.csv --target y",
        "predict": "predict model.json t.csv",
        "export": "export model.json --format python",
    }.get(name, name)

    def run():
        cache = {"NUMBA_CACHE_DIR": tempfile.mkdtemp(dir=folder)} if cold else {}
        options = {"cwd": folder, "env": os.environ | cache, "stdout": subprocess.DEVNULL}
        subprocess.run([COMMAND, *words.split()], check=True, stderr=subprocess.DEVNULL, **options)

    return run

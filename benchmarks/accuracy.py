"""`GMDHRegressor` against Operon, ridge, the `gmdh` package and gradient boosting.

Five 75/25 splits of each table, on one thread: of random rows with `independent_rows=True`, and of
whole groups with the default settings.
"""

import time
from functools import partial

import gmdh_peer
import joblib
import numpy as np
import operon_peer
import other_python
import pandas as pd
from common import (
    at_most,
    five_group_splits,
    five_splits,
    geometric_mean,
    read_tables,
    ridge,
    rmse,
    show,
    table_arguments,
)
from sklearn import datasets
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from pymoo_gmdh import GMDHRegressor
from pymoo_gmdh.formula.expression import leaves

EXPLODED = 1.5  # a median RMSE this many times ridge's


def small_tables(tables):
    """Tables of 50 to 500 rows: scikit-learn's (Friedman's are synthetic), and subsamples."""
    small = {
        "diabetes": datasets.load_diabetes(return_X_y=True),
        "friedman1": datasets.make_friedman1(300, noise=1.0, random_state=0),
        "friedman2": datasets.make_friedman2(200, noise=125.0, random_state=0),
        "friedman3": datasets.make_friedman3(200, noise=0.1, random_state=0),
    }
    for (name, (X, y)), size in zip(sorted(tables.items())[::3], (200, 60, 120, 100), strict=False):
        rows = np.random.default_rng(0).permutation(len(y))[:size]
        small[f"{name} ({len(rows)})"] = X[rows], y[rows]
    return small


def fit_estimator(model, X, y, X_test):
    start = time.process_time()
    model.fit(X, y)
    seconds = time.process_time() - start
    return model.predict(X_test), seconds


def fit_gmdh(python, name, X, y, X_test):
    scaler = StandardScaler().fit(X)
    X, X_test = scaler.transform(X), scaler.transform(X_test)
    return other_python.call(python, gmdh_peer.fit, X, y, X_test, name=name)


def measure(splits, operon, gmdh_python=None, **options):
    for table, seed, X, X_test, y, y_test in splits:
        ours = GMDHRegressor(random_state=seed, **options)
        methods = {
            "ours": partial(fit_estimator, ours),
            "Operon": partial(operon, seed=seed),
            "ridge": partial(fit_estimator, ridge()),
            "boosting": partial(fit_estimator, HistGradientBoostingRegressor(random_state=seed)),
        }
        if gmdh_python:
            methods |= {name: partial(fit_gmdh, gmdh_python, name) for name in ("Mia", "Ria")}
        row = {"table": table}
        for name, method in methods.items():
            predicted, row[f"{name} s"] = method(X, y, X_test)
            row[name] = np.nan_to_num(rmse(predicted, y_test), nan=np.inf)
        steps = ours.network_.printed.steps.values()
        numbers = sum(isinstance(leaf, float) for step in steps for leaf in leaves(step))
        yield row | {"symbols": ours.network_.n_symbols, "numbers": numbers}


def summarise(runs):
    medians = runs.groupby("table").median()
    peers = [name for name in ("Operon", "ridge", "boosting", "Mia", "Ria") if name in runs]
    show(medians[["ours", *peers, "ours s", "Operon s", "symbols", "numbers"]])
    for peer in peers:
        sound = medians[medians[peer] <= EXPLODED * medians["ridge"]]
        ratios = sound["ours"] / sound[peer]
        print(
            f"RMSE / {peer}: geometric mean {geometric_mean(ratios):.3f}, lower on "
            f"{(ratios < 1).sum()} of the {len(ratios)} tables where it doesn't explode, worst "
            f"table {ratios.max():.3f}, worst split {(runs['ours'] / runs[peer]).max():.3f}"
        )
    times = medians["ours s"] / medians["Operon s"]
    total = runs["ours s"].sum() / runs["Operon s"].sum()
    print(f"CPU time / Operon: {total:.3f} in all, {times.max():.3f} on the worst table\n")


if __name__ == "__main__":
    parser = table_arguments(__doc__)
    parser.add_argument("--operon-python", required=True, help="a Python that has pyoperon")
    parser.add_argument("--gmdh-python", help="a Python that has the gmdh package")
    parser.add_argument("--cache", help="a folder that keeps Operon's results and times")
    parser.add_argument("--parts", nargs="+", default=["rows", "small", "short", "groups"])
    args = parser.parse_args()
    full = read_tables(args.tables)
    call = joblib.Memory(args.cache, verbose=0).cache(other_python.call)
    long = partial(call, args.operon_python, operon_peer.long)
    short = partial(call, args.operon_python, operon_peer.short, max_length=16, max_symbols=16)
    seed, on_rows = args.first_seed, partial(measure, independent_rows=True)
    parts = {
        "rows": on_rows(five_splits(full, seed), long, args.gmdh_python),
        "small": on_rows(five_splits(small_tables(full), seed), long),
        "short": on_rows(five_splits(at_most(full, 1000), seed), short, max_symbols=16),
        "groups": measure(five_group_splits(full, seed), long),
    }
    GMDHRegressor(effort=0.1).fit(*datasets.make_friedman1(50))  # compile before timing
    with threadpool_limits(1):
        for part in args.parts:
            summarise(pd.DataFrame(parts[part]))

"""`GMDHRegressor` against Operon, ridge, the `gmdh` package and gradient boosting.

Five 75/25 splits of each table, default settings, one thread. Needs `pip install pyoperon`.
"""

import time
from functools import partial

import gmdh_peer
import numpy as np
import pandas as pd
from common import five_splits, geometric_mean, read_tables, ridge, rmse, show, table_arguments
from sklearn import datasets
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from pymoo_gmdh import GMDHRegressor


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


def operon(n_rows, seed):
    from pyoperon.sklearn import SymbolicRegressor

    search = SymbolicRegressor(
        objectives=["r2", "length"],
        optimizer_iterations=5,
        population_size=300,
        max_length=50,
        max_evaluations=int(2e5 / (0.13 + 0.0012 * n_rows)),
        n_threads=1,
        model_selection_criterion="bayesian_information_criterion",
        random_state=seed,
    )
    scaled = make_pipeline(StandardScaler(), search)
    return TransformedTargetRegressor(scaled, transformer=StandardScaler())


def fit_estimator(model, X, y, X_test):
    start = time.process_time()
    model.fit(X, y)
    seconds = time.process_time() - start
    return model.predict(X_test), seconds


def fit_gmdh(python, name, X, y, X_test):
    scaler = StandardScaler().fit(X)
    return gmdh_peer.run(python, name, scaler.transform(X), y, scaler.transform(X_test))


def measure(tables, first_seed, gmdh_python):
    for table, seed, X, X_test, y, y_test in five_splits(tables, first_seed):
        ours = GMDHRegressor(random_state=seed)
        methods = {
            "ours": partial(fit_estimator, ours),
            "Operon": partial(fit_estimator, operon(len(y), seed)),
            "ridge": partial(fit_estimator, ridge()),
            "boosting": partial(fit_estimator, HistGradientBoostingRegressor(random_state=seed)),
        }
        if gmdh_python:
            methods |= {name: partial(fit_gmdh, gmdh_python, name) for name in ("Mia", "Ria")}
        row = {"table": table}
        for name, method in methods.items():
            predicted, row[f"{name} s"] = method(X, y, X_test)
            row[name] = np.nan_to_num(rmse(predicted, y_test), nan=np.inf)
        yield row | {"neurons": ours.network_.n_neurons, "size": ours.network_.n_coefficients}


def summarise(runs):
    medians = runs.groupby("table").median()
    methods = [
        name for name in ("ours", "Operon", "ridge", "boosting", "Mia", "Ria") if name in runs
    ]
    show(medians[[*methods, "ours s", "Operon s", "neurons", "size"]])
    for peer in methods[1:]:
        ratios = medians["ours"] / medians[peer]
        print(
            f"RMSE / {peer}: geometric mean {geometric_mean(ratios):.3f}, lower on "
            f"{(ratios < 1).sum()} of {len(ratios)}, worst table {ratios.max():.3f}, "
            f"worst split {(runs['ours'] / runs[peer]).max():.3f}"
        )
    times = medians["ours s"] / medians["Operon s"]
    total = runs["ours s"].sum() / runs["Operon s"].sum()
    print(f"CPU time / Operon: {total:.3f} in all, {times.max():.3f} on the worst table\n")


if __name__ == "__main__":
    parser = table_arguments(__doc__)
    parser.add_argument("--gmdh-python", help="a Python that has the gmdh package")
    args = parser.parse_args()
    full = read_tables(args.tables)
    GMDHRegressor(effort=0.1).fit(*datasets.make_friedman1(50))  # compile before timing
    with threadpool_limits(1):
        for tables in (full, small_tables(full)):
            summarise(pd.DataFrame(measure(tables, args.first_seed, args.gmdh_python)))

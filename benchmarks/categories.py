"""`GMDHRegressor` on real tables with categories or gaps, against one-hot ridge with imputation.

Five 75/25 splits of random rows. "dummies" is our own fit to the columns that ridge gets, and
"numeric" is the time for as many columns of numbers: codes for the levels, and means in the gaps.
"""

import time

import numpy as np
import pandas as pd
from common import ALPHAS, five_splits, geometric_mean, rmse, show
from real_tables import arguments, dummies, tables
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

from pymoo_gmdh import GMDHRegressor


def as_numbers(X):
    codes = {name: X[name].factorize()[0] for name in X.select_dtypes(exclude="number")}
    return (X := X.assign(**codes)).fillna(X.mean())


def timed(X, y, seed):
    start = time.process_time()
    model = GMDHRegressor(independent_rows=True, random_state=seed).fit(X, y)
    return model, time.process_time() - start


def measure(splits):
    for table, seed, X, X_test, y, y_test in splits:
        ours, seconds = timed(X, y, seed)
        encoder = dummies(scaled=False).fit(X)
        on_dummies, _ = timed(encoder.transform(X), y, seed)
        ridge = make_pipeline(dummies(), RidgeCV(ALPHAS)).fit(X, y)
        yield {
            "table": table,
            "ours": rmse(ours.predict(X_test), y_test),
            "ridge": rmse(ridge.predict(X_test), y_test),
            "dummies": rmse(on_dummies.predict(encoder.transform(X_test)), y_test),
            "symbols": ours.network_.n_symbols,
            "dummies' symbols": on_dummies.network_.n_symbols,
            "seconds": seconds,
            "numeric": timed(as_numbers(X), y, seed)[1],
        }


if __name__ == "__main__":
    args = arguments(__doc__).parse_args()
    timed(np.random.default_rng(0).random((30, 2)), np.arange(30), 0)  # compile
    with threadpool_limits(1):
        runs = pd.DataFrame(measure(five_splits(tables("numbers", args.tuning), args.first_seed)))
    show(medians := runs.groupby("table").median())
    pairs = ("ours", "ridge"), ("ours", "dummies"), ("symbols", "dummies' symbols")
    for a, b in *pairs, ("seconds", "numeric"):
        ratios = medians[a] / medians[b]
        print(f"{a} / {b}: geometric mean {geometric_mean(ratios):.3f}, worst {ratios.max():.3f}")

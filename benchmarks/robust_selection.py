"""Point D on unseen rows with 10% noise, against ridge regression fitted on the same 80 rows.

Each of 20 draws designs on 50 training and 30 check rows. Errors are RMSE.
"""

import numpy as np
import pandas as pd
from common import read_tables, ridge, rmse, show, table_arguments, with_noise
from pymoo.optimize import minimize

from pymoo_gmdh import GMDHNSGA2, RobustGMDHProblem, select_robust

TABLES = "clay_su_spt", "clay_su_uu", "concrete", "yacht"


def measure(tables, first_seed, copies):
    for table in TABLES:
        X, y = tables[table]
        for seed in range(first_seed, first_seed + 20):
            rng = np.random.default_rng(seed)
            train, check, unseen = np.split(rng.permutation(len(y)), [50, 80])
            arrays = X[train], y[train], X[check], y[check]
            problem = RobustGMDHProblem(*arrays, noisy_copies=copies, seed=seed)
            result = minimize(problem, GMDHNSGA2(), ("n_gen", 200), seed=seed)
            design = np.concatenate([train, check])
            models = {"D": select_robust(result), "ridge": ridge().fit(X[design], y[design])}
            X_test, y_test = with_noise(X[unseen], rng, 10), with_noise(y[unseen], rng, 10)
            errors = {name: rmse(model.predict(X_test), y_test) for name, model in models.items()}
            yield {"table": table, "deviation": y.std(), **errors}


if __name__ == "__main__":
    parser = table_arguments(__doc__)
    parser.add_argument("--noisy-copies", type=int, default=0)
    args = parser.parse_args()
    runs = measure(read_tables(args.tables), args.first_seed, args.noisy_copies)
    runs = pd.DataFrame(runs).groupby("table")
    summary = runs.median()
    summary["D / ridge"] = summary["D"] / summary["ridge"]
    for model in ("D", "ridge"):
        summary[f"worst {model} / deviation"] = runs[model].max() / summary["deviation"]
    show(summary)

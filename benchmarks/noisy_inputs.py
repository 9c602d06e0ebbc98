"""`GMDHRegressor` when the test inputs carry 10% noise, and what stating that noise costs.

Median RMSE over five 75/25 splits. The rivals are a quadratic ridge fitted on 20 noisy copies of
the table, and the paper's point D.
"""

from functools import partial

import numpy as np
import pandas as pd
from common import (
    five_splits,
    geometric_mean,
    read_tables,
    ridge,
    rmse,
    show,
    table_arguments,
    with_noise,
)
from pymoo.optimize import minimize
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from threadpoolctl import threadpool_limits

from pymoo_gmdh import GMDHNSGA2, GMDHRegressor, RobustGMDHProblem, select_robust


def point_d(X, y, seed):
    X, y = X[:1000], y[:1000]
    cut = len(y) * 5 // 8
    problem = RobustGMDHProblem(X[:cut], y[:cut], X[cut:], y[cut:], noise=0.1, seed=seed)
    return select_robust(minimize(problem, GMDHNSGA2(), ("n_gen", 50), seed=seed))


def measure(tables, first_seed, chosen):
    for table, seed, X, X_test, y, y_test in five_splits(tables, first_seed):
        rng = np.random.default_rng(seed)
        quadratic = make_pipeline(StandardScaler(), PolynomialFeatures(2), ridge())
        ours = partial(GMDHRegressor, independent_rows=True, random_state=seed)
        fits = {
            "noisy_inputs": partial(ours(0.1, noisy_inputs=True).fit, X, y),
            "noise stated": partial(ours(0.1).fit, X, y),
            "no noise": partial(ours().fit, X, y),
            "quadratic ridge": partial(quadratic.fit, with_noise(X, rng, 20), np.tile(y, 20)),
            "point D": partial(point_d, X, y, seed),
        }
        models = {name: fits[name]() for name in chosen or fits}
        tests = {
            "noisy": (with_noise(X_test, rng, 20), np.tile(y_test, 20)),
            "clean": (X_test, y_test),
        }
        for rows, (inputs, target) in tests.items():
            errors = {name: rmse(model.predict(inputs), target) for name, model in models.items()}
            yield {"rows": rows, "table": table, **errors}


if __name__ == "__main__":
    parser = table_arguments(__doc__)
    parser.add_argument("--models", nargs="+", help="only these columns")
    args = parser.parse_args()
    with threadpool_limits(1):
        runs = pd.DataFrame(measure(read_tables(args.tables), args.first_seed, args.models))
    medians = runs.groupby(["rows", "table"]).median()
    show(medians)
    comparisons = [("noisy", "noisy_inputs", rival) for rival in ("quadratic ridge", "point D")]
    comparisons += [
        (r, m, "no noise") for m in ("noise stated", "noisy_inputs") for r in ("clean", "noisy")
    ]
    for rows, model, rival in comparisons:
        if not {model, rival} <= set(medians):
            continue
        ratios = medians.loc[rows, model] / medians.loc[rows, rival]
        print(
            f"{rows} rows, {model} / {rival}: geometric mean {geometric_mean(ratios):.3f}, "
            f"lower on {(ratios < 1).sum()} of {len(ratios)}, at most {ratios.max():.3f}"
        )

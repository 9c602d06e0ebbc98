"""How many test rows the 90% prediction intervals hold, and how many are flagged.

Each table has five random 75/25 splits, and one that tests on the sixth of the rows with the
largest values of the input that is most correlated with the target. Those with groups
also have five splits that test on new groups.
"""

import numpy as np
import pandas as pd
from common import five_group_splits, five_splits, read_tables, rmse, show, table_arguments

from pymoo_gmdh import GMDHRegressor


def splits_at_an_end(tables, seed):
    for name, (X, y) in tables.items():
        column = max(X.T, key=lambda values: abs(np.corrcoef(values, y)[0, 1]))
        rows = np.random.default_rng(seed).permutation(len(y))
        train, test = np.split(rows[np.argsort(column[rows], kind="stable")], [len(y) * 5 // 6])
        train = rows[np.isin(rows, train)]
        yield name, seed, X[train], X[test], y[train], y[test]


def measure(splits, **options):
    for table, seed, X, X_test, y, y_test in splits:
        model = GMDHRegressor(intervals=True, random_state=seed, **options).fit(X, y)
        low, high = model.predict_interval(X_test)
        yield {
            "table": table,
            "held": np.mean((low <= y_test) & (y_test <= high)),
            "flagged": model.out_of_range(X_test).mean(),
            "beyond distance 1": np.mean(model.network_.distance(X_test) > 1),
            "held-out / test RMSE": model.held_out_.rmse / rmse(model.predict(X_test), y_test),
        }


def report(splits, **options):
    means = pd.DataFrame(measure(splits, **options)).groupby("table").mean()
    show(pd.concat([means, means.agg(["mean", "min", "max"])]))


if __name__ == "__main__":
    parser = table_arguments(__doc__)
    parser.add_argument("--effort", type=float, default=1.0)
    parser.add_argument("--parts", nargs="+", default=["rows", "end", "groups"])
    args = parser.parse_args()
    tables = read_tables(args.tables)
    for part in args.parts:
        splits = {"rows": five_splits, "end": splits_at_an_end, "groups": five_group_splits}[part]
        report(
            splits(tables, args.first_seed), effort=args.effort, independent_rows=part != "groups"
        )

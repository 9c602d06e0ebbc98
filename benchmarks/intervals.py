"""How many test rows the 90% prediction intervals hold, over five 75/25 splits of each table."""

import pandas as pd
from common import five_splits, read_tables, rmse, show, table_arguments

from pymoo_gmdh import GMDHRegressor


def measure(tables, first_seed):
    for table, seed, X, X_test, y, y_test in five_splits(tables, first_seed):
        model = GMDHRegressor(intervals=True, random_state=seed).fit(X, y)
        low, high = model.predict_interval(X_test)
        yield {
            "table": table,
            "covered": ((low <= y_test) & (y_test <= high)).sum(),
            "rows": len(y_test),
            "held-out / test RMSE": model.held_out_.rmse / rmse(model.predict(X_test), y_test),
        }


if __name__ == "__main__":
    args = table_arguments(__doc__).parse_args()
    runs = pd.DataFrame(measure(read_tables(args.tables), args.first_seed)).groupby("table")
    totals = runs[["covered", "rows"]].sum()
    coverage = (totals["covered"] / totals["rows"]).rename("coverage")
    show(pd.concat([coverage, runs["held-out / test RMSE"].median()], axis=1))
    print(f"pooled over all rows: {totals['covered'].sum() / totals['rows'].sum():.3f}")
    print(f"mean of the tables: {coverage.mean():.3f}, least {coverage.min():.3f}")

"""What a true trend costs: test RMSE with `monotonic_cst` against that without, on five splits."""

import time

import pandas as pd
from common import at_most, five_splits, geometric_mean, read_tables, rmse, show, table_arguments
from threadpoolctl import threadpool_limits

from pymoo_gmdh import GMDHRegressor

# By column, from what is known of each subject. Water is not stated for the two concretes: on the
# tuning seeds, the free model's strength rises with it at a fifth of the rows.
TRENDS = {
    "auto_mpg": {2: -1, 3: -1},  # power and weight
    "clay_su": {0: 1},  # stress
    "clay_su_spt": {0: 1},  # blow count
    "concrete": {0: 1, 7: 1},  # cement and age
    "concrete_slump_strength": {0: 1},  # cement
    "energy_heating": {6: 1},  # glazing
    "power_plant": {0: -1, 1: -1},  # temperature and exhaust vacuum
    "scour_lab": {0: 1},  # pier width
    "yacht": {5: 1},  # speed
}


def measure(splits):
    for table, seed, X, X_test, y, y_test in splits:
        row = {"table": table}
        for name, trends in ("free", None), ("stated", TRENDS[table]):
            model = GMDHRegressor(monotonic_cst=trends, independent_rows=True, random_state=seed)
            start = time.process_time()
            model.fit(X, y)
            row |= {
                f"{name} s": time.process_time() - start,
                name: rmse(model.predict(X_test), y_test),
            }
        yield row | {"contradicted": bool(model.contradictions_)}


if __name__ == "__main__":
    args = table_arguments(__doc__).parse_args()
    tables = at_most({k: v for k, v in read_tables(args.tables).items() if k in TRENDS}, 1500)
    GMDHRegressor(effort=0.1).fit(*tables["yacht"])  # compile
    with threadpool_limits(1):
        runs = pd.DataFrame(measure(five_splits(tables, args.first_seed)))
    show(medians := runs.groupby("table").median())
    for a, b in ("stated", "free"), ("stated s", "free s"):
        ratios = medians[a] / medians[b]
        print(f"{a} / {b}: geometric mean {geometric_mean(ratios):.3f}, worst {ratios.max():.3f}")

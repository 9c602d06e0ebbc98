"""Whether the printed error and the 90% intervals hold for new cases, on synthetic tables.

For each kind of table: medians over the seeds, with default settings. Then how often dependence or
a gross error is claimed in tables that have neither.
"""

import argparse
from functools import partial

import numpy as np
import pandas as pd
import row_cases
from common import rmse, show

from pymoo_gmdh import GMDHRegressor

KINDS = {
    "sites": row_cases.sites,
    "specimens": row_cases.specimens,
    "walks": row_cases.walks,
    "sorted by the target": partial(row_cases.independent, sorted_by=-1),
    "crossed, replicated": partial(row_cases.crossed, replicates=2),
    "the noisiest fifth": row_cases.uneven,
    "mistyped": row_cases.mistyped,
    "pure noise": row_cases.pure_noise,
}


def measure(make, seeds):
    for seed in seeds:
        X, y, new, measured = make(np.random.default_rng(seed))
        model = GMDHRegressor(intervals=True, random_state=seed).fit(X, y)
        low, high = model.predict_interval(new)
        yield {
            "printed ÷ true": model.held_out_.rmse / rmse(model.predict(new), measured),
            "held": np.mean((low <= measured) & (measured <= high)),
            "dependent": model.validation_.kind != "independent",
            "rows left out": len(model.outliers_),
            "no better than the mean": not model.held_out_.beats_the_mean,
            "is the mean": not model.network_.used_inputs,
        }


def false_alarms(seeds):
    for seed in seeds:
        table = row_cases.any_independent(np.random.default_rng(seed))
        model = GMDHRegressor(effort=0.01, max_symbols=1, random_state=seed).fit(*table)
        yield {
            "dependent": model.validation_.kind != "independent",
            "a row left out": len(model.outliers_) > 0,
        }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=1000)
    first = parser.parse_args().first_seed
    show(pd.DataFrame(false_alarms(range(first, first + 400))).mean().to_frame("share of tables"))
    for kind, make in KINDS.items():
        runs = pd.DataFrame(measure(make, range(first, first + 20)))
        show(pd.concat([runs.iloc[:, :2].median(), runs.iloc[:, 2:].mean()]).to_frame(kind).T)

"""What each safeguard is worth: the test error and the length without it ÷ those with it.

The tables are the `UNTUNED` ones, in random 75/25 splits, unless a safeguard needs another kind.
"""

import argparse
from contextlib import nullcontext
from unittest.mock import patch

import numpy as np
import pandas as pd
from common import rmse, show
from real_tables import UNTUNED, load, tables
from sklearn.metrics import log_loss
from sklearn.model_selection import train_test_split
from threadpoolctl import threadpool_limits

from pymoo_gmdh import GMDHClassifier, GMDHRegressor
from pymoo_gmdh.network.log_scales import scale_choices

GAPS, GROSS = 0.15, 0.02  # shares of the input cells that are blanked, and of the targets × 10
REMOVALS = {  # the kind of table, and what takes the place of a name in the package
    "optimism": ("numbers", "formula.loss.Loss.optimism", lambda *_: 1.0),
    "the charge for neurons": ("numbers", "estimator.scoring.NEURON", 0.0),
    "the shortest within 2%": ("numbers", "estimator.choice.CLOSE", 0.0),
    "the margin over the mean": ("numbers", "estimator.front.LUCK", 0.0),
    "the charge for soaring": ("numbers", "short.units.WILD", 0.0),
    "the charge for brackets": ("numbers", "short.table.GROUP", 0.0),
    "log scales": ("numbers", "estimator.design.scale_choices", lambda t: scale_choices(t)[:1]),
    "pruning": ("numbers", "network.shortening.USELESS", 0.0),
    "gap weights": ("gaps", "estimator.design.weighed_for_gaps", lambda job: job),
    "the outlier screen": ("gross errors", "estimator.gross_errors.find_outliers", lambda *_: []),
    "doubt about classes": ("classes", "formula.loss.DOUBT", 0.0),
}


def spoilt(kind, X, y, rng):
    """Training rows with synthetic gaps or gross errors."""
    if kind == "gaps":
        return X.mask(rng.random(X.shape) < GAPS), y
    if kind == "gross errors":
        return X, y * np.where(rng.random(len(y)) < GROSS, 10, 1)
    return X, y


def fit(kind, X, y, seed):
    has_classes = kind == "classes"
    X, X_test, y, y_test = train_test_split(
        X, y, test_size=0.25, random_state=seed, stratify=y if has_classes else None
    )
    model = (GMDHClassifier if has_classes else GMDHRegressor)(
        independent_rows=True, random_state=seed
    ).fit(*spoilt(kind, X, y, np.random.default_rng(seed)))
    return {
        "error": log_loss(y_test, model.predict_proba(X_test))
        if has_classes
        else rmse(model.predict(X_test), y_test),
        "symbols": sum(own.network_.n_symbols for own in getattr(model, "estimators_", [model])),
    }


def logarithms(kind, seeds, change=None):
    found = tables("classes", tuning=False) if kind == "classes" else load(UNTUNED)
    with change or nullcontext():
        return np.log(pd.DataFrame(fit(kind, *table, s) for table in found.values() for s in seeds))


def measure(names, seeds):
    kept = {kind: logarithms(kind, seeds) for kind in {REMOVALS[name][0] for name in names}}
    for name in names:
        kind, target, stand_in = REMOVALS[name]
        gaps = logarithms(kind, seeds, patch(f"pymoo_gmdh.{target}", stand_in)) - kept[kind]
        yield {"without": name, **np.exp(gaps.mean()), "standard error": gaps["error"].sem()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=REMOVALS, default=list(REMOVALS))
    parser.add_argument("--first-seed", type=int, default=500)
    parser.add_argument("--splits", type=int, default=4)
    args = parser.parse_args()
    with threadpool_limits(1):
        seeds = range(args.first_seed, args.first_seed + args.splits)
        show(pd.DataFrame(measure(args.only, seeds)).set_index("without"))

"""Known laws, recovered from synthetic rows and tested beyond them, beside Operon.

The file maps a name to a `formula` in NumPy's functions and its inputs' `ranges`. Each law gets 300
rows from the lower 70% of each range, with 1% relative noise and without, and is tested without
noise on the whole range.
"""

import argparse
import json
from functools import partial
from pathlib import Path

import joblib
import numpy as np
import operon_peer
import other_python
import pandas as pd
from common import rmse, show
from threadpoolctl import threadpool_limits

from pymoo_gmdh import GMDHRegressor

FUNCTIONS = {"sqrt": np.sqrt, "exp": np.exp, "ln": np.log, "pi": np.pi}
SAMPLES = (300, 0.7), (2000, 1.0)  # rows and share of the range, for fitting and for testing


def draw(law, noise, seed):
    """X, y, X_test, y_test."""
    rng = np.random.default_rng(seed)
    low, high = np.array(list(law["ranges"].values())).T
    X, X_test = (low + share * (high - low) * rng.random((n, len(low))) for n, share in SAMPLES)
    y, y_test = (
        eval(law["formula"], FUNCTIONS | dict(zip(law["ranges"], rows.T, strict=True)))
        for rows in (X, X_test)
    )
    return X, y * rng.normal(1, noise, len(y)), X_test, y_test


def measure(laws, noise, first_seed, operon):
    for seed, (name, law) in enumerate(laws.items(), start=first_seed):
        X, y, X_test, y_test = draw(law, noise, seed)
        model = GMDHRegressor(random_state=seed).fit(X, y).network_
        yield {
            "law": name,
            "ours": rmse(model.predict(X_test), y_test) / y_test.std(),
            "Operon": rmse(operon(X, y, X_test, seed=seed, max_length=30)[0], y_test)
            / y_test.std(),
            "symbols": model.n_symbols,
        }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("laws", type=Path)
    parser.add_argument("--operon-python", required=True, help="a Python that has pyoperon")
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--cache", help="a folder that keeps the peer's results")
    args = parser.parse_args()
    laws = json.loads(args.laws.read_text())
    call = joblib.Memory(args.cache, verbose=0).cache(other_python.call)
    operon = partial(call, args.operon_python, operon_peer.short)
    for noise in 0.01, 0.0:
        with threadpool_limits(1), np.errstate(all="ignore"):
            runs = pd.DataFrame(measure(laws, noise, args.first_seed, operon)).set_index("law")
        show(runs)
        errors = runs[["ours", "Operon"]]
        print(f"Of {len(runs)} laws with {noise:.0%} noise:")
        show(pd.DataFrame({"R² > 0.999": (errors**2 < 1e-3).sum(), "exact": (errors < 1e-5).sum()}))

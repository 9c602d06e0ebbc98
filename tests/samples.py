"""Small synthetic tables for the tests."""

import numpy as np
import pandas as pd


def curved(n_rows=80, n_inputs=5, seed=0, scatter=0.1):
    """Positive inputs, and a target with a product, a square and a line in it."""
    rng = np.random.default_rng(seed)
    X = rng.uniform(1, 3, (n_rows, n_inputs))
    a, b, c = (X[:, j % n_inputs] for j in range(3))
    return X, 5 + a * b + 0.5 * c**2 - a + scatter * rng.standard_normal(n_rows)


def named(X, y):
    return pd.DataFrame(X, columns=[f"in {j}" for j in range(X.shape[1])]), pd.Series(y, name="out")


def four_arrays(X, y, cut=50):
    return X[:cut], y[:cut], X[cut:], y[cut:]


def rmse(predicted, measured):
    return np.sqrt(np.mean((predicted - measured) ** 2))


SLOPES = {"clay": 6.0, "sand": 2.0, "silt": 4.0}


def soils(n_rows=150, seed=0, scatter=1.0):
    """Su = k[soil] N + 8 for supplier 2. `w` follows N closely, and `depth` does nothing."""
    rng = np.random.default_rng(seed)
    soil, N = rng.choice(list(SLOPES), n_rows), rng.uniform(2, 30, n_rows)
    X = pd.DataFrame({"soil": soil, "supplier": rng.integers(1, 4, n_rows), "N": N})
    X = X.assign(w=60 - N + rng.normal(0, 2, n_rows), depth=rng.uniform(1, 20, n_rows))
    truth = X["soil"].map(SLOPES) * N + 8 * (X["supplier"] == 2)
    return X, (truth + scatter * rng.standard_normal(n_rows)).rename("Su")

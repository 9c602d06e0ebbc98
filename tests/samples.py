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

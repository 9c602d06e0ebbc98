"""Synthetic tables whose rows are, or only seem to be, dependent.

Each maker takes a generator, and gives the table and many new cases: X, y, X_new, y_new.
"""

import numpy as np
import pandas as pd


def sites(rng, shuffled=False, label=False):
    """15 sites × 8 depths. Three inputs describe the site, and none explains its offset."""

    def draw(n_sites):
        site = np.arange(n_sites).repeat(8)
        X = pd.DataFrame(rng.uniform(1, 10, (n_sites, 3))[site], columns=["a", "b", "c"])
        X["depth"] = np.tile(np.arange(1.0, 9), n_sites)
        y = 2 * X["depth"] + rng.normal(0, 1, n_sites)[site] + rng.normal(0, 0.2, len(X))
        if label:
            X["borehole"] = [f"BH{number}" for number in site]
        order = rng.permutation(len(X)) if shuffled else np.arange(len(X))
        return X.iloc[order], y.iloc[order]

    return *draw(15), *draw(200)


def specimens(rng):
    """40 specimens read three times, with a target that has nothing to do with the inputs."""

    def draw(count):
        y = rng.normal(0, 1, count).repeat(3) + rng.normal(0, 0.1, 3 * count)
        return rng.uniform(1, 10, (count, 4)).repeat(3, axis=0), y

    return *draw(40), *draw(500)


def walks(rng):
    """Five unrelated random walks of 300 steps, and their next 100."""
    values = rng.normal(size=(400, 5)).cumsum(axis=0)
    return values[:300, 1:], values[:300, 0], values[300:, 1:], values[300:, 0]


def independent(rng, sorted_by=None):
    X = rng.uniform(1, 10, (1100, 3))
    y = X[:, 0] * X[:, 1] + 5 * np.sin(X[:, 2]) + rng.normal(0, 2, len(X))
    order = np.arange(100)
    if sorted_by is not None:
        order = np.argsort(np.column_stack([X, y])[:100, sorted_by])
    return X[order], y[order], X[100:], y[100:]


def crossed(rng, replicates=1):
    """A 4 × 3 × 3 design in standard order. New cases are further runs of it."""

    def draw(count):
        X = np.array(np.meshgrid([1, 2, 3, 4], [10, 20, 30], [5, 6, 7], indexing="ij"), float)
        X = X.reshape(3, -1).T.repeat(count, axis=0)
        return X, X[:, 0] * X[:, 1] / 10 + X[:, 2] + rng.normal(0, 0.5, len(X))

    return *draw(replicates), *draw(30)


def uneven(rng):
    """A scatter of 0.1 + 2 b². The new cases are the noisiest fifth."""
    X = rng.uniform(0, 1, (1200, 3))
    X[200:, 1] = rng.uniform(0.8, 1, 1000)
    y = 5 * X[:, 0] + rng.normal(0, 0.1 + 2 * X[:, 1] ** 2)
    return X[:200], y[:200], X[200:], y[200:]


def mistyped(rng):
    """y = a b, with 2 of 60 targets ten times too large."""
    X = rng.uniform(1, 10, (1060, 2))
    y = X[:, 0] * X[:, 1] + rng.normal(0, 0.2, len(X))
    y[:2] *= 10
    return X[:60], y[:60], X[60:], y[60:]


def pure_noise(rng):
    X, y = rng.uniform(1, 10, (1080, 5)), rng.normal(10, 1, 1080)
    return X[:80], y[:80], X[80:], y[80:]


def any_independent(rng):
    """X and y of a random size, spread, law, noise and order, with no gross error."""
    n, m = int(rng.choice([30, 60, 120, 300, 1000])), rng.integers(3, 8)
    common = rng.choice([0, 0.7, 2]) * rng.normal(size=(n, 1))
    normal = (rng.normal(size=(n, m)) + common) / np.sqrt(1 + common.var())
    X = [
        rng.uniform(1, 10, (n, m)),
        rng.uniform(0.01, 1, (n, m)),
        np.exp(normal),
        np.abs(10 + 2 * normal),
        np.abs(6 + 1.5 * normal).round() + 1,
    ][rng.integers(5)]
    a, b, c = X.T[:3]
    laws = a + 2 * b - c, a * b, a / b, a**2 * b / c, np.exp(2 * a / a.std()) + b, 3 * np.sin(a) + c
    y = laws[rng.integers(len(laws))]
    size, errors = rng.choice([0.01, 0.1, 0.3]), rng.standard_t(rng.choice([5, 1e3, 1e3]), n)
    y = y * np.exp(size * errors) if rng.random() < 0.5 else y + size * y.std() * errors
    order = np.argsort([np.arange(n), a, y][rng.integers(3)], kind="stable")
    return X[order], y[order]

"""What the regression benchmarks share: tables, splits, baselines and clocks."""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import GroupShuffleSplit, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

ALPHAS = np.logspace(-4, 4, 33)
GROUPS = {  # the inputs that are fixed in a run, a mix, a building's shape and a hull
    "airfoil": slice(1, 5),
    "concrete": slice(0, 7),
    "energy_heating": slice(0, 5),
    "yacht": slice(0, 5),
}


def table_arguments(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("tables", type=Path, help="folder of clean CSV files, target last")
    parser.add_argument("--first-seed", type=int, default=200)
    return parser


def read_tables(folder):
    tables = {path.stem: pd.read_csv(path).to_numpy(float) for path in sorted(folder.glob("*.csv"))}
    return {name: (values[:, :-1], values[:, -1]) for name, values in tables.items()}


def five_splits(tables, first_seed):
    """Name, seed, then X_train, X_test, y_train, y_test, for 75/25 splits."""
    for name, (X, y) in tables.items():
        for seed in range(first_seed, first_seed + 5):
            yield name, seed, *train_test_split(X, y, test_size=0.25, random_state=seed)


def five_group_splits(tables, first_seed):
    """The same for the tables in `GROUPS`, with a quarter of the groups held out."""
    for name in sorted(GROUPS.keys() & tables.keys()):
        X, y = tables[name]
        groups = np.unique(X[:, GROUPS[name]], axis=0, return_inverse=True)[1]
        for seed in range(first_seed, first_seed + 5):
            splitter = GroupShuffleSplit(1, test_size=0.25, random_state=seed)
            ((train, test),) = splitter.split(X, y, groups)
            yield name, seed, X[train], X[test], y[train], y[test]


def ridge():
    return make_pipeline(StandardScaler(), RidgeCV(ALPHAS))


def with_noise(values, rng, copies=1):
    """The rows `copies` times over, each value with 10% Gaussian noise."""
    values = np.concatenate([values] * copies)
    return values * (1 + 0.1 * rng.standard_normal(values.shape))


def rmse(predicted, measured):
    return float(np.sqrt(np.mean((predicted - measured) ** 2)))


def geometric_mean(values):
    return float(np.exp(np.mean(np.log(values))))


def least_time(work, repeats=3, clock=time.perf_counter):
    """The least seconds that `work` takes, after one call to warm it up."""
    work()
    times = []
    for _ in range(repeats):
        start = clock()
        work()
        times.append(clock() - start)
    return min(times)


def show(table):
    print(table.to_string(float_format="{:.4g}".format), end="\n\n", flush=True)


def at_most(tables, n_rows):
    """The same tables, with larger ones cut to a fixed sample of rows."""
    rows = {name: np.random.default_rng(0).permutation(len(y)) for name, (_, y) in tables.items()}
    return {
        name: (X[rows[name][:n_rows]], y[rows[name][:n_rows]]) for name, (X, y) in tables.items()
    }

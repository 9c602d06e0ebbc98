"""Splits of a table's rows into training and check sets."""

import warnings
from numbers import Integral
from typing import Any

import numpy as np

from ..arrays import Data, Ints
from ..errors import InputError
from ..formula.dataset import Dataset

Split = tuple[Ints, Ints]


def make_splits(table: Dataset, cv: Any, groups: Data, seed: int | None) -> list[Split]:
    """`cv` is a number of shuffled folds, a scikit-learn splitter, or the splits themselves."""
    labels = group_labels(groups, len(table))
    if isinstance(cv, Integral):
        return shuffled_folds(labels, int(cv), seed)
    if isinstance(cv, str) or not (hasattr(cv, "split") or np.iterable(cv)):
        raise InputError(f"cv must be a number of folds, a splitter or a list of splits: {cv!r}")
    if hasattr(cv, "split"):
        with warnings.catch_warnings():  # "groups is ignored": the check below is stricter
            warnings.filterwarnings("ignore", "The groups parameter is ignored")
            cv = list(cv.split(table.X, table.y, None if groups is None else labels))
    rows = np.arange(len(table))
    splits = [(rows[train], rows[check]) for train, check in cv]
    if len(splits) < 2:
        raise InputError("cv must give at least 2 splits, as the objectives include variances")
    if any(np.isin(labels[check], labels[train]).any() for train, check in splits):
        raise InputError(
            "cv puts a row on both sides of a split"
            if groups is None
            else "cv puts rows of one group on both sides of a split: "
            "use a number of folds, or a splitter for groups such as GroupKFold"
        )
    return splits


def shuffled_folds(labels: Ints, n_folds: int, seed: int | None) -> list[Split]:
    """Deal the groups at random into folds: as many as asked for, or one for each group."""
    groups, labels = np.unique(labels, return_inverse=True)
    if n_folds < 2 or len(groups) < 2:
        raise InputError(
            f"splitting needs at least 2 folds and 2 groups, not {n_folds} and {len(groups)}"
        )
    fold = np.random.default_rng(seed).permutation(len(groups))[labels] % n_folds
    return [
        (np.flatnonzero(fold != k), np.flatnonzero(fold == k))
        for k in range(min(n_folds, len(groups)))
    ]


def restrict(splits: list[Split], rows: Ints, n_rows: int) -> list[Split]:
    """The splits as they fall on some of the table's rows, less any with an empty side."""
    place = np.full(n_rows, -1)
    place[rows] = np.arange(len(rows))
    moved = ((place[train], place[check]) for train, check in splits)
    kept = ((train[train >= 0], check[check >= 0]) for train, check in moved)
    return [(train, check) for train, check in kept if len(train) and len(check)]


def group_labels(groups: Data, n_rows: int) -> Ints:
    """Groups as numbers from 0. Without groups, each row is its own."""
    if groups is None:
        return np.arange(n_rows)
    labels = np.asarray(groups)
    if labels.shape != (n_rows,):
        raise InputError(f"groups needs one label for each of {n_rows} rows, not {labels.shape}")
    if labels.dtype == object:
        labels = labels.astype(str)
    return np.unique(labels, return_inverse=True)[1]

"""Splits of a table's rows into training and check sets."""

from numbers import Integral
from typing import Any

import numpy as np

from ..arrays import Data, Ints
from ..memory import require_memory
from ..network.dataset import Dataset
from .monte_carlo import Fold

Split = tuple[Ints, Ints]


def make_folds(
    table: Dataset, cv: Any, groups: Data, seed: int | None
) -> tuple[list[Split], list[Fold]]:
    """The row numbers of each split, and those rows."""
    splits = make_splits(table, cv, groups, seed)
    require_memory(40 * len(splits) * table.X.size, f"{len(splits)} splits of the table")
    return splits, [(table.rows(train), table.rows(check)) for train, check in splits]


def make_splits(table: Dataset, cv: Any, groups: Data, seed: int | None) -> list[Split]:
    """`cv` is a number of shuffled folds, a scikit-learn splitter, or the splits themselves."""
    labels = group_labels(groups, len(table))
    if isinstance(cv, Integral):
        return _shuffled_folds(labels, int(cv), seed)
    rows = np.arange(len(table))
    given = cv.split(table.X, table.y, None if groups is None else labels) if _splits(cv) else cv
    splits = [(rows[train], rows[check]) for train, check in given]
    if not splits:
        raise ValueError("cv gave no splits")
    if any(np.isin(labels[check], labels[train]).any() for train, check in splits):
        raise ValueError(
            "cv puts a row on both sides of a split"
            if groups is None
            else "cv puts rows of one group on both sides of a split: "
            "use a number of folds, or a splitter for groups such as GroupKFold"
        )
    return splits


def group_labels(groups: Data, n_rows: int) -> Ints:
    """Groups as numbers from 0. Without groups, each row is its own."""
    if groups is None:
        return np.arange(n_rows)
    labels = np.asarray(groups)
    if labels.shape != (n_rows,):
        raise ValueError(f"groups needs one label for each of {n_rows} rows, not {labels.shape}")
    return np.unique(labels.astype(str) if labels.dtype == object else labels, return_inverse=True)[
        1
    ]


def _splits(cv: Any) -> bool:
    if isinstance(cv, str) or not (hasattr(cv, "split") or np.iterable(cv)):
        raise ValueError(
            f"cv must be a number of folds, a splitter or a list of splits, not {cv!r}"
        )
    return hasattr(cv, "split")


def _shuffled_folds(labels: Ints, n_folds: int, seed: int | None) -> list[Split]:
    from sklearn.model_selection import GroupKFold

    n_groups = labels.max() + 1
    if n_groups < 2:
        raise ValueError(
            "the rows must form at least 2 groups, to train on one and check on another"
        )
    state = np.random.RandomState(np.random.MT19937(seed))
    splitter = GroupKFold(min(n_folds, n_groups), shuffle=True, random_state=state)
    return list(splitter.split(labels, groups=labels))

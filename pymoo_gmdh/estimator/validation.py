"""Which rows may be held out from which: one scheme for the search and the outer folds."""

from dataclasses import dataclass, replace
from functools import reduce
from itertools import pairwise
from typing import Any

import numpy as np
lazy import pandas as pd

from ..arrays import Data, Ints
from ..errors import InputError
from ..formula.dataset import Dataset
from ..robust.splits import Split, group_labels, make_splits, restrict, shuffled_folds
from ..screening.groups import find_groups
from ..screening.order import is_series

FIRST_SHARE = 0.4  # of a series, which is only ever trained on
N_STRETCHES = 10  # of a series, which count as independent evidence
MOST_OUTER = 10  # the user's splits serve as the outer ones if there are no more than this


@dataclass(frozen=True)
class Validation:
    """Rows with one of the `labels` stay together. If `forward`, labels count up with time, and
    every split trains on earlier rows than it checks. `given` holds the user's own splits.
    """

    kind: str  # "independent", "groups", "time" or "cv"
    description: str
    labels: Ints
    forward: bool = False
    given: list[Split] | None = None

    @classmethod
    def stated(cls, table: Dataset, cv: Any, groups: Data, time: Data) -> Validation:
        """What the user asks for. `cv` is None, unless it is a splitter or a list of splits."""
        if time is not None:
            if groups is not None or cv is not None:
                raise InputError("time decides the splits by itself: drop groups, and any splitter")
            return _forward(_ranks(time, len(table)), f"The rows are ordered by {_name(time)}")
        labels = group_labels(groups, len(table))
        if cv is not None:
            splits = make_splits(table, cv, groups, None)
            forward = groups is None and all(
                a.max() < b.min() for a, b in splits if len(a) * len(b)
            )
            return cls("cv", "The rows are split as cv says.", labels, forward, splits)
        if groups is not None:
            return _grouped(labels, f"by {_name(groups)}")
        return cls("independent", "The rows are taken as independent, and split at random.", labels)

    def detected(self, table: Dataset) -> Validation:
        """The scheme that these rows call for, if none was stated."""
        if self.kind != "independent":
            return self
        if groups := find_groups(table.X, table.columns.numeric):
            if len(groups.columns) < np.count_nonzero(np.ptp(table.X, axis=0)):
                names = ", ".join(repr(table.columns.inputs[j]) for j in groups.columns)
                return _grouped(groups.labels, f"that have equal {names}")
            count = np.sum(np.bincount(groups.labels)[groups.labels] > 1)
            description = (
                f"{count:,} rows have the same inputs as another. Such rows are held out together, "
                "so the errors are those for new inputs."
            )
            return Validation("groups", description, groups.labels)
        if is_series(table.scored):
            sign = "The rows seem to be in time order, as neighbouring rows have alike residuals"
            return _forward(np.arange(len(table)), sign)
        return self

    def on(self, rows: Ints) -> Validation:
        given = self.given and restrict(self.given, rows, len(self.labels))
        return replace(self, labels=self.labels[rows], given=given)

    @property
    def evidence(self) -> Ints:
        """A number from 0 for each row. Rows of different numbers have independent errors."""
        labels = np.unique(self.labels, return_inverse=True)[1]
        return labels * N_STRETCHES // (labels.max() + 1) if self.forward else labels

    def folds(self, n_folds: int, seed: int, least: int) -> list[Split]:
        """The user's splits, or `n_folds` that train on at least `least` rows if they can."""
        if self.given is None and not self.forward:
            return shuffled_folds(self.labels, n_folds, seed)
        given = [split for split in self.given or () if len(split[0]) >= least]
        if len(given) > 1:
            return given
        return (
            _forward_folds(self.labels, n_folds, least)
            if self.forward
            else _blocks(self.labels, n_folds)
        )

    def outer_folds(self, n_folds: int, seed: int, least: int) -> list[Split]:
        """As `folds`, but many splits are thinned, or joined if their check rows don't overlap."""
        splits = self.folds(n_folds, seed, least)
        if len(splits) <= MOST_OUTER:
            return splits
        checks = np.concatenate([check for _, check in splits])
        if len(np.unique(checks)) < len(checks):
            return splits[:n_folds]
        parts = np.array_split(np.arange(len(splits)), n_folds)
        return [_joined([splits[k] for k in part]) for part in parts]


def _grouped(labels: Ints, cause: str) -> Validation:
    description = (
        f"The rows fall into {labels.max() + 1:,} groups {cause}. Each group is held out whole, so "
        "the errors are those for a new group."
    )
    return Validation("groups", description, labels)


def _forward(ranks: Ints, cause: str) -> Validation:
    description = f"{cause}. Each split trains on earlier rows and predicts later ones."
    return Validation("time", description, ranks, forward=True)


def _name(column: Data) -> str:
    return (
        repr(name) if isinstance(name := getattr(column, "name", None), str) else "the given labels"
    )


def _ranks(time: Data, n_rows: int) -> Ints:
    if np.shape(time) != (n_rows,):
        raise InputError(f"time needs one value for each of {n_rows} rows, not {np.shape(time)}")
    values = pd.Series(np.asarray(time)).infer_objects()
    if values.isna().any():
        raise InputError(f"time has no value in row {values.isna().argmax()} (counted from 0)")
    if isinstance(values[0], str):  # which would be sorted by its letters
        raise InputError(f"time must hold numbers or dates, not text such as {values[0]!r}")
    return pd.factorize(values, sort=True)[0]


def _forward_folds(ranks: Ints, n_folds: int, least: int) -> list[Split]:
    ordered = np.sort(ranks)
    first = min(max(int(FIRST_SHARE * len(ranks)), least), len(ranks) - 2)
    lasts = np.linspace(first, len(ranks), n_folds + 1).astype(int) - 1  # each part's last row
    edges = np.unique(ordered[lasts])
    if len(edges) < 3:
        raise InputError("validating forward needs more different times than these rows have")
    return [
        (np.flatnonzero(ranks <= start), np.flatnonzero((start < ranks) & (ranks <= end)))
        for start, end in pairwise(edges)
    ]


def _blocks(labels: Ints, n_folds: int) -> list[Split]:
    """Runs of neighbouring labels, which are safe whatever the user's splits guarded against."""
    labels = np.unique(labels, return_inverse=True)[1]
    return shuffled_folds(labels * n_folds // (labels.max() + 1), n_folds, 0)


def _joined(splits: list[Split]) -> Split:
    trains, checks = zip(*splits, strict=True)
    return reduce(np.intersect1d, trains), np.concatenate(checks)

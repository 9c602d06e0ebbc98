"""Honest errors: the whole design is repeated, and judged on rows that it never saw."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from ..arrays import Floats, Ints
from ..errors import InputError
from ..parallel import Cluster, Threads
from ..robust.splits import Split, shuffled_folds
from ..robust.uncertainty import Noise
from .budget import Monitor
from .design import design
from .job import Job
from .progress import Progress
from .trust import Unseen

LEAST_ROWS = 13  # so that each fold leaves enough to design on
N_FOLDS = 5
MOST_FOLDS = 10  # a user's splits serve as the outer ones if there are no more than this
LARGE = 5000  # groups (or rows) from which one holdout is precise enough
NOISY_ROWS = 10_000  # the held-out rows are drawn with noise until there are this many


@dataclass(frozen=True)
class HeldOut:
    """For each held-out row: its number, its weight, its target, and three models' predictions.

    `predicted` is by the recommended model, `short` by the best one-line formula, and `linear` by
    cross-validated ridge regression. `noisy` has the columns (predicted, short, target, weight) for
    those rows with the stated noise on their inputs, and is empty if none is stated.
    """

    rows: Ints
    weights: Floats
    measured: Floats
    predicted: Floats
    short: Floats
    linear: Floats
    noisy: Floats
    n_folds: int

    @property
    def rmse(self) -> float:
        return _rmse(self.predicted, self.measured, self.weights)

    @property
    def short_rmse(self) -> float:
        return _rmse(self.short, self.measured, self.weights)

    @property
    def linear_rmse(self) -> float:
        return _rmse(self.linear, self.measured, self.weights)

    @property
    def noisy_rmse(self) -> float | None:
        return _rmse(*self.noisy.T[[0, 2, 3]]) if len(self.noisy) else None


class CannotHoldOut(InputError):
    """The table is too small for outer folds, though it may do for a model without them."""


def outer_splits(job: Job, own_splits: bool) -> list[Split]:
    try:
        return _outer_splits(job, own_splits)
    except InputError as error:
        raise CannotHoldOut(str(error)) from None


def _outer_splits(job: Job, own_splits: bool) -> list[Split]:
    job.table.require_rows(LEAST_ROWS, "holding rows out for intervals")
    if (n_groups := len(np.unique(job.labels))) < 3:
        raise InputError("holding groups out for intervals needs at least 3 groups")
    splits = job.splits
    if not own_splits or len(splits) > MOST_FOLDS:
        splits = shuffled_folds(job.labels, N_FOLDS, job.seed + 1)[
            : 1 if n_groups >= LARGE else None
        ]
    for train, _ in splits:
        job.on(train)  # a fold that is too small is refused now, not after the first design
    return splits


def hold_out(
    job: Job, splits: list[Split], cluster: Cluster | None, progress: Progress
) -> tuple[HeldOut | None, Unseen | None]:
    """The errors on the splits' check rows, and the rows for intervals, unless the fit stops."""
    threads = Threads(job.n_jobs)
    if len(splits) > 1:
        job = replace(job, n_jobs=None)  # the folds take the threads
    if cluster:
        folds = cluster.map(_fold, job, [(s, None) for s in splits], progress.part(len(splits)))
    else:
        folds = threads.map(_fold, job, [(split, progress.part()) for split in splits])
    if progress.stopped:
        return None, None
    rows = np.concatenate([check for _, check in splits])
    *arrays, unseen = zip(*folds, strict=True)
    predicted, short, linear, noisy = map(np.concatenate, arrays)
    table = job.table
    return HeldOut(
        job.row_numbers[rows],
        table.weights[rows],
        table.y[rows],
        predicted,
        short,
        linear,
        noisy,
        len(splits),
    ), Unseen.pooled(unseen)


def _fold(job: Job, task: tuple[Split, Monitor | None]) -> tuple[Any, ...]:
    (train, check), monitor = task
    inner, unseen = job.on(train), job.table.rows(check)
    front = design(inner, monitor).front
    models = front.recommended.network, front.best_short.network
    ridge = make_pipeline(StandardScaler(), RidgeCV(np.logspace(-4, 3, 15)))
    seen = inner.table.rows(slice(None, None, len(train) // 100_000 + 1))  # ample for a plane
    with config_context(enable_metadata_routing=False):
        ridge.fit(seen.X, seen.y, ridgecv__sample_weight=seen.weights)

    noise, noisy = Noise.of(job.noise, unseen.columns), np.empty((0, 4))
    future = unseen
    if not noise.exact:
        rng = np.random.default_rng([job.seed, check[0]])
        count = max(NOISY_ROWS // len(job.table), 1)
        copies = noise.copies(unseen, count, rng)
        noisy = np.column_stack([*(m.predict(copies.X) for m in models), copies.y, copies.weights])
        future = copies if job.noisy_inputs else unseen
    labels = np.resize(job.labels[check], len(future))
    for_intervals = Unseen(future, labels, *(model.predict(future.X) for model in models))
    return *(model.predict(unseen.X) for model in (*models, ridge)), noisy, for_intervals


def _rmse(predicted: Floats, measured: Floats, weights: Floats) -> float:
    return float(np.sqrt(np.average((predicted - measured) ** 2, weights=weights)))

"""Outer folds: the whole fit is repeated, and judged on rows that it never saw."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ..arrays import Floats, Ints
from ..errors import InputError
from ..formula.gaps import filled
from ..parallel import Cluster, Threads
from ..robust.splits import Split
from ..robust.uncertainty import Noise
from .baselines import ridge_predictions
from .budget import Monitor
from .design import design
from .gross_errors import screened
from .held_out import HeldOut
from .job import LEAST_ROWS, Job
from .progress import Progress
from .rivals import MEAN, RECOMMENDED, RIDGE, SHORT
from .trust import Unseen

Result = TypeVar("Result")

LEAST_TABLE = 13  # rows, so that each fold leaves enough to design on
N_OUTER_FOLDS = 5
LARGE = 5000  # independent rows or groups, from which one holdout is precise enough
NOISY_ROWS = 10_000  # the held-out rows are drawn with noise until there are this many


class CannotHoldOut(InputError):
    """The table is too small for outer folds, though it may do for a model without them."""


class Fold(NamedTuple):
    predictions: dict[str, Floats]  # each model's, for the check rows
    noisy: Floats  # as in `HeldOut`
    unseen: Unseen


def outer_splits(job: Job) -> list[Split]:
    validation = job.validation
    try:
        job.table.require_rows(LEAST_TABLE, "holding rows out for intervals")
        if (n_groups := len(np.unique(validation.evidence))) < 3:
            raise InputError("holding groups out for intervals needs at least 3 groups")
        splits = validation.outer_folds(N_OUTER_FOLDS, job.seed + 1, LEAST_ROWS)
        if n_groups >= LARGE and validation.given is None:
            splits = splits[:1]
        for train, _ in splits:
            job.on(train)  # a fold that is too small is refused now, not after the first design
    except InputError as error:
        raise CannotHoldOut(str(error)) from None
    return splits


def run_folds(
    fold: Callable[[Job, Any], Result],
    job: Job,
    parts: Sequence[tuple[Ints, ...]],
    cluster: Cluster | None,
    progress: Progress,
) -> list[Result]:
    """Call `fold` with the job, and with each part's rows followed by a monitor."""
    threads = Threads(job.n_jobs)
    if len(parts) > 1:
        job = replace(job, n_jobs=None)  # the folds take the threads
    if cluster:
        return cluster.map(fold, job, [(*part, None) for part in parts], progress.part(len(parts)))
    return threads.map(fold, job, [(*part, progress.part()) for part in parts])


def hold_out(
    job: Job, splits: list[Split], outliers: Ints, cluster: Cluster | None, progress: Progress
) -> tuple[HeldOut | None, Unseen | None]:
    """The predictions for the splits' check rows, and the rows for intervals, unless it is stopped.

    `outliers` are rows of the whole table. Each fold finds its own, and is never told of these.
    """
    parts = [(train, check, np.setdiff1d(check, outliers)) for train, check in splits]
    folds = run_folds(_fold, job, parts, cluster, progress)
    if progress.stopped:
        return None, None
    rows = np.concatenate([check for _, check in splits])
    names, noisy = folds[0].predictions, np.vstack([fold.noisy for fold in folds])
    predictions = {name: np.concatenate([f.predictions[name] for f in folds]) for name in names}
    data, evidence = job.table.rows(rows), job.validation.evidence[rows]
    every = HeldOut(job.row_numbers[rows], data, predictions, evidence, noisy, len(splits))
    return every.without(np.isin(rows, outliers)), Unseen.pooled([fold.unseen for fold in folds])


def _fold(job: Job, task: tuple[Ints, Ints, Ints, Monitor | None]) -> Fold:
    train, check, sound, monitor = task  # `sound` is `check` less the gross errors
    inner, X = screened(job.on(train))[0], job.table.X[check]
    front, seen = design(inner, monitor).front, inner.table
    models = front.recommended.network, front.best_short.network
    whole = filled(X, inner.fills)
    predictions = {
        RECOMMENDED: models[0].predict_read(X),
        SHORT: models[1].predict_read(X),
        RIDGE: ridge_predictions(seen, whole),
        MEAN: np.full(len(X), np.average(seen.y, weights=seen.weights)),
        **{name: rival.predict(whole, rival.fit(seen)) for name, rival in job.rivals.items()},
    }
    noise, noisy = Noise.of(job.noise, seen.columns), np.empty((0, 3))
    future = job.table.rows(sound)
    if not noise.exact and len(sound):
        rng = np.random.default_rng([job.seed, check[0]])
        copies = noise.copies(future, max(NOISY_ROWS // len(job.table), 1), rng)
        noisy = np.column_stack([models[0].predict_read(copies.X), copies.y, copies.weights])
        future = copies if job.noisy_inputs else future
    labels = np.resize(job.validation.evidence[sound], len(future))
    return Fold(
        predictions, noisy, Unseen(future, labels, *(m.predict_read(future.X) for m in models))
    )

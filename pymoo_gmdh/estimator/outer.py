"""Outer folds: the whole fit is repeated, and judged on rows that it never saw."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..errors import InputError
from ..formula.gaps import filled
from ..parallel import Cluster, Threads
from ..robust.splits import Split
from ..robust.uncertainty import Noise
from ..workers import Workers
from .budget import Monitor
from .design import design
from .gross_errors import screened
from .held_out import HeldOut
from .job import LEAST_ROWS, Job
from .progress import Progress
from .ridge import ridge_predictions
from .rivals import MEAN, RECOMMENDED, RIDGE, SHORT
from .trust import Unseen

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


class Folds:
    """Calls of `fold` with the job, and with each part's rows followed by a monitor.

    `Workers` begin at once. Anything else waits for `results`.
    """

    def __init__(
        self,
        fold: Callable[[Job, Any], Any],
        job: Job,
        parts: Sequence[tuple[Ints, ...]],
        cluster: Cluster | Workers | None,
    ) -> None:
        self.fold, self.job, self.parts, self.cluster = fold, job, parts, cluster
        self.inner = replace(job, n_jobs=None) if len(parts) > 1 else job  # folds take the threads
        self.tasks = [(*part, None) for part in parts]
        if isinstance(cluster, Workers):
            self.begun = cluster.start(fold, self.inner, self.tasks)

    def results(self, progress: Progress) -> list[Any]:
        """Empty if there are no parts, or the fit is stopped."""
        fold, inner, parts = self.fold, self.inner, self.parts
        if not parts or progress.stopped:
            return []
        if self.cluster is None:
            tasks = [(*part, progress.part()) for part in parts]
            found = Threads(self.job.n_jobs).map(fold, inner, tasks)
        elif isinstance(self.cluster, Workers):
            monitor = progress.part(len(parts))
            found = self.begun.finish(lambda k, own: fold(inner, (*parts[k], own)), monitor)
        else:
            found = self.cluster.map(fold, inner, self.tasks, progress.part(len(parts)))
        return [] if progress.stopped else found


def regression_folds(
    job: Job, splits: list[Split], outliers: Ints, cluster: Cluster | Workers | None
) -> Folds:
    """`outliers` are rows of the whole table. Each fold finds its own, and isn't told these."""
    parts = [(train, check, np.setdiff1d(check, outliers)) for train, check in splits]
    return Folds(_fold, job, parts, cluster)


def hold_out(
    pending: Folds, outliers: Ints, progress: Progress
) -> tuple[HeldOut | None, Unseen | None]:
    """The predictions for the folds' check rows, and the rows for intervals, if there are any."""
    if not (folds := pending.results(progress)):
        return None, None
    job = pending.job
    rows = np.concatenate([check for _, check, _ in pending.parts])
    names, noisy = folds[0].predictions, np.vstack([fold.noisy for fold in folds])
    predictions = {name: np.concatenate([f.predictions[name] for f in folds]) for name in names}
    data, evidence = job.table.rows(rows), job.validation.evidence[rows]
    every = HeldOut(job.row_numbers[rows], data, predictions, evidence, noisy, len(folds))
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

"""What one design is asked to do."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from os import PathLike
from typing import Any

import numpy as np
from pymoo.core.algorithm import Algorithm
lazy import pandas as pd

from ..arrays import Bools, Floats, Ints
from ..errors import InputError
from ..formula.dataset import Dataset
from ..formula.gaps import Fill, filled, learn_fills
from ..formula.tables import with_scores
from ..network.least_squares import TERMS
from ..robust.splits import Split
from ..screening.groups import repeats_by_chance
from .rivals import Rival
from .validation import Validation

LEAST_ROWS = 10
LEAST_TRAINING_ROWS = TERMS["quadratic"]
LEAST_DISTINCT_ROWS = 20  # with fewer, repeats are the table's nature, and are left apart
N_FOLDS = 10
LOSSES = "auto", "squared", "relative"
NEURON_SYMBOLS = 9  # about the least that a neuron and its share of the inputs print in


@dataclass(frozen=True)
class Job:
    """A table, its validation scheme and the splits of that, with `GMDHRegressor`'s parameters."""

    table: Dataset
    row_numbers: Ints  # in the user's table
    validation: Validation
    splits: list[Split]
    n_folds: int
    seed: int
    rivals: dict[str, Rival]
    noise: Any
    noisy_inputs: bool
    keep_outliers: bool
    loss: str
    max_symbols: int | None
    max_neurons: int | None
    max_time: float | None
    effort: float
    algorithm: Algorithm | None
    n_jobs: int | None
    checkpoint: str | PathLike[str] | None
    fills: Mapping[int, Fill] = field(default_factory=dict)
    gaps: Bools | None = None  # (rows, inputs): the cells that those have filled, if any

    @property
    def neuron_cap(self) -> int | None:
        """The most neurons that `max_neurons` and `max_symbols` allow."""
        by_symbols = self.max_symbols and max(self.max_symbols // NEURON_SYMBOLS, 1)
        return min(filter(None, (self.max_neurons, by_symbols)), default=None)

    def on(self, rows: Ints) -> Job:
        """The same job on some of the rows, whose weights then average 1."""
        table, validation = self.table.rows(rows), self.validation.on(rows)
        table.require_rows(LEAST_ROWS, "designing a network")
        splits = validation.folds(self.n_folds, self.seed, LEAST_TRAINING_ROWS)
        if (least := min(len(train) for train, _ in splits)) < LEAST_TRAINING_ROWS:
            raise InputError(
                f"a split leaves only {least} rows to train on, and needs {LEAST_TRAINING_ROWS}: "
                "use more folds, or more even groups"
            )
        table = replace(table, weights=table.weights / np.mean(table.weights))
        numbers, gaps = self.row_numbers[rows], None if self.gaps is None else self.gaps[rows]
        return replace(
            self, table=table, row_numbers=numbers, validation=validation, splits=splits, gaps=gaps
        )

    def encoded(self) -> Job:
        """The job with its gaps filled and its levels scored, by rules learnt from its rows."""
        fills, gaps = learn_fills(self.table), np.isnan(self.table.X)
        table = with_scores(replace(self.table, X=filled(self.table.X, fills)))
        return replace(self, table=table, fills=fills, gaps=gaps if gaps.any() else None)

    def with_detected_validation(self) -> Job:
        if (found := self.validation.detected(self.encoded().table)) is self.validation:
            return self
        return replace(self, validation=found).on(np.arange(len(self.table)))

    def on_distinct_rows(self) -> Job:
        """The job without rows of no weight, and with each repeated row once, weighing as all do.

        Copies of a row on both sides of a split would reward a network for memorising it. Equal
        rows that are no copies stay apart: those of a class, and those that chance explains.
        """
        table = self.table
        if not table.columns.classes:
            weights = self._merged_weights()
            is_merged = LEAST_DISTINCT_ROWS <= np.count_nonzero(weights) < len(table)
            if is_merged and not repeats_by_chance(table.stacked().T):
                table = replace(table, weights=weights)
        return replace(self, table=table).on(np.flatnonzero(table.weights))

    def _merged_weights(self) -> Floats:
        table, labels = self.table, self.validation.labels
        is_labelled = self.validation.forward or labels.max() < len(labels) - 1
        columns = dict(enumerate([*table.X.T, table.y, *[labels] * int(is_labelled)]))
        hashes = pd.util.hash_pandas_object(pd.DataFrame(columns, copy=False), index=False)
        _, first, copy_of = np.unique(hashes, return_index=True, return_inverse=True)
        weights = np.zeros(len(table))
        weights[first] = np.bincount(copy_of, table.weights)
        return weights

"""Training and prediction errors over Monte Carlo draws.

A draw is a fold (training and check rows) with one random table of it. The paper has one fold
and many tables; resampling has many folds, each on the measured table.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from ..arrays import Floats, Ints
from ..formula.dataset import Dataset
from ..memory import require_memory
from ..network import GMDHNetwork
from ..network.batch import Batch
from ..network.training import TrainingSet
from ..parallel import Threads
from .uncertainty import Noise

VALUES_PER_DRAW = 2**17  # drawn at a time: a megabyte, however large the job
BLOCK_TABLES = 250  # most tables in a block, which leaves room for rows
KEPT_BYTES = 2**29  # this much of the tables is kept; the rest is drawn again each time
FIT_BYTES = 2**28  # for the neurons' values on the training rows, in each thread
BATCH_NETWORKS = 256  # more would push the shared sub-trees out of cache

TRAIN, CHECK = 0, 1
FoldRows = tuple[Dataset, Dataset]


@dataclass(frozen=True)
class DrawBlock:
    """Some rows of one side of a fold, in some of its tables."""

    fold: int
    side: int
    rows: slice
    tables: slice


class MonteCarlo:
    """Fixed draws, made block by block from the seed, so that they need not be stored."""

    def __init__(
        self,
        folds: Sequence[FoldRows],
        noise: Noise,
        n_tables: int,
        seed: int,
        *,
        bounded: bool = True,
        noisy_copies: int = 0,
    ) -> None:
        self.folds, self.noise, self.n_tables, self.seed = folds, noise, n_tables, seed
        self.bounded, self.noisy_copies = bounded, noisy_copies
        require_memory(64 * BATCH_NETWORKS * len(folds) * n_tables, f"{n_tables:,} tables")
        n_fitted = max(noisy_copies, 1) * sum(train.X.size for train, _ in folds)
        require_memory(48 * n_fitted, "the training rows")
        self.blocks = list(self._cut_into_blocks())
        n_values = sum(side.X.size + len(side) for fold in folds for side in fold) * n_tables
        self._n_kept = len(self.blocks) * KEPT_BYTES / (16 * n_values)
        self._kept: dict[int, Floats] = {}

    def __deepcopy__(self, memo: dict[int, Any]) -> MonteCarlo:
        return self  # read-only, and pymoo's history copies the problem each generation

    def __getstate__(self) -> dict[str, Any]:
        state = {**vars(self), "_kept": {}}
        state.pop("training_sets", None)
        return state

    @cached_property
    def training_sets(self) -> list[TrainingSet]:
        return [TrainingSet(self.rows_to_fit(train), self.bounded) for train, _ in self.folds]

    def rows_to_fit(self, measured: Dataset) -> Dataset:
        """These rows, or noisy copies of them if those were asked for."""
        if not self.noisy_copies:
            return measured
        return self.noise.copies(measured, self.noisy_copies, np.random.default_rng([self.seed, 0]))

    def draw(self, index: int) -> Floats:
        """The values (columns, tables, rows) of a block, target last."""
        block = self.blocks[index]
        measured = self.folds[block.fold][block.side].rows(block.rows).stacked()
        rng = np.random.Generator(np.random.SFC64([self.seed, 1 + index]))  # the quickest
        return self.noise.draw(measured, block.tables.stop - block.tables.start, rng)

    def errors(self, genomes: Ints, n_terms: int, threads: Threads) -> Floats:
        """Fit different networks on each fold. Mean squared errors, (networks, 2, draws)."""
        batches = self._batches(genomes, n_terms, threads.count if len(self.folds) == 1 else 1)

        def fit(_: None, task: tuple[TrainingSet, Batch]) -> tuple[Floats, Floats]:
            training, batch = task
            slopes = training.slopes(batch.uses) / training.target_scale.spread
            return training.fit(batch.steps, batch.n_slots), slopes

        fits = threads.map(fit, None, product(self.training_sets, batches))

        def squared_errors(_: None, index: int) -> Floats:
            fold, tables = self.blocks[index].fold, self._encoded(index)
            errors = [
                batch.errors(*fits[fold * len(batches) + b], tables, self._weights[index])
                for b, batch in enumerate(batches)
            ]
            return np.concatenate(errors) * self.training_sets[fold].target_scale.spread ** 2

        return self._total(squared_errors, len(genomes), threads)

    def errors_of(self, networks: Sequence[GMDHNetwork], threads: Threads) -> Floats:
        """Mean squared errors (2, draws) of one fitted network for each fold."""

        def squared_errors(_: None, index: int) -> Floats:
            residuals = networks[self.blocks[index].fold].residuals(self.draw(index))
            return np.einsum("tn,tn,n->t", residuals, residuals, self._weights[index])[None]

        return self._total(squared_errors, 1, threads)[0]

    def _total(self, squared_errors: Any, n_networks: int, threads: Threads) -> Floats:
        """Add up the blocks in one order, whatever the number of threads."""
        total = np.zeros((n_networks, 2, len(self.folds), self.n_tables))
        step = 32 * threads.count  # blocks whose results are held at once
        for start in range(0, len(self.blocks), step):
            indices = range(start, min(start + step, len(self.blocks)))
            for index, part in zip(
                indices, threads.map(squared_errors, None, indices), strict=True
            ):
                block = self.blocks[index]
                total[:, block.side, block.fold, block.tables] += part
        return total.reshape(n_networks, 2, -1)

    def _encoded(self, index: int) -> Floats:
        if (tables := self._kept.get(index)) is None:
            tables = self.training_sets[self.blocks[index].fold].encode(self.draw(index))
            if index < self._n_kept:
                self._kept[index] = tables
        return tables

    @cached_property
    def _weights(self) -> list[Floats]:
        """For each block, its rows' shares of their side's weight."""
        shares = [[side.weights / side.weights.sum() for side in fold] for fold in self.folds]
        return [shares[block.fold][block.side][block.rows] for block in self.blocks]

    def _cut_into_blocks(self) -> Iterator[DrawBlock]:
        n_tables = min(self.n_tables, BLOCK_TABLES)
        n_rows = max(VALUES_PER_DRAW // (n_tables * len(self.noise.errors)), 64)
        for fold, side in product(range(len(self.folds)), (TRAIN, CHECK)):
            rows = range(0, len(self.folds[fold][side]), n_rows)
            for row, table in product(rows, range(0, self.n_tables, n_tables)):
                tables = slice(table, min(table + n_tables, self.n_tables))
                yield DrawBlock(fold, side, slice(row, row + n_rows), tables)

    def _batches(self, genomes: Ints, n_terms: int, least: int) -> list[Batch]:
        n_inputs, n_rows = self.training_sets[0].inputs.shape
        count = min(max(least, -(-len(genomes) // BATCH_NETWORKS)), len(genomes))
        while True:
            batches = [Batch.of(part, n_inputs, n_terms) for part in np.array_split(genomes, count)]
            n_values = max(batch.n_slots - n_inputs for batch in batches) * n_rows
            if 8 * n_values <= FIT_BYTES or count == len(genomes):
                return batches
            count = min(2 * count, len(genomes))

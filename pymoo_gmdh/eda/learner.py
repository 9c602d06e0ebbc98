"""When the model is refitted, on which rows, and how good it has proved on fresh strings."""

import numpy as np

from ..parallel import one_blas_thread
from .archive import Archive
from .insertion import Landscape
from .model import Model, Scale, needs_ranks
from .ranking import Evaluations
from .surrogate import EXACT, Growth
from .terms import Strings

LEAST_ROWS = 20
ROWS_PER_BIT = 50  # in the archive: about twice what blocks of five bits take to show
CAPACITY = 5000, 50_000  # least and most rows, which bound the time and memory of a refit
RANDOM_SAMPLE = 300  # recent random strings that show each output's spread and skew
CHECK_MEMORY = 0.97  # for each random string, so the check error spans about thirty
UNCHECKED_EXACT = 0.2  # an exact fit is trusted this far before fresh strings confirm it
LEAST_ERROR = 0.005  # keeps a trickle of random strings, to expose a model that only seems exact

# Curiosity halves at either of these multiples of the archive's capacity.
ENOUGH_RANDOM = 0.3  # random strings: by then most decomposable problems have shown their blocks
CROWDED_OUT = 1.2  # evaluations: random strings are the first that a full archive drops

# Work is in nominal microseconds, for up to 100 bits.
WORK_PER_EVALUATION = 240.0  # grows in proportion to the bits
OVERDRAFT = 15.0  # for each row, growing as the bits squared: a fruitful refit may run on


class Learner:
    """Refits the model as often as a fixed allowance of work for each evaluation permits."""

    def __init__(self, n_bits: int) -> None:
        self.size = max(n_bits / 100, 1)
        self.archive = Archive(capacity=int(np.clip(ROWS_PER_BIT * n_bits, *CAPACITY)))
        self.random_rows: Evaluations | None = None
        self.model: Model | None = None
        self.check_error = 1.0
        self.credit = 0.0
        self.n_random = 0

    @property
    def curiosity(self) -> float:
        """Falls from 1 to 0 as random strings pile up, or the archive has no more room for them."""
        piled = self.n_random / (ENOUGH_RANDOM * self.archive.capacity)
        return 1 / (1 + piled**4 + (self.archive.filling / CROWDED_OUT) ** 8)

    def observe(self, rows: Evaluations, is_random: np.ndarray) -> None:
        """Take in a batch. Its random strings first serve as the model's check set."""
        if is_random.any():
            self._check(rows[is_random])
        self.archive.add(rows)
        self.n_random += int(is_random.sum())
        # Once the archive is full, each evaluation changes less of it, and earns less work.
        rate = WORK_PER_EVALUATION * self.size / (1 + self.archive.filling**2)
        self.credit = min(self.credit + rate * len(rows), rate * self.archive.n_added / 4)

    def refit_if_due(self, rng: np.random.Generator) -> Model | None:
        """The model, regrown from its last terms unless the last refit is not yet paid for."""
        if self.credit >= 0 and self.archive.n_added >= LEAST_ROWS:
            with one_blas_thread:
                self.model = self._refit(self.archive.rows(), rng)
            if all(surrogate.variance < EXACT for surrogate in self.model.surrogates):
                self.check_error = min(self.check_error, UNCHECKED_EXACT)
        return self.model

    def _refit(self, rows: Evaluations, rng: np.random.Generator) -> Model:
        strings, outputs, n_objectives = Strings(rows.bits), rows.outputs, rows.objectives.shape[1]
        sample = (self.random_rows or rows).outputs
        allowance = (self.credit + OVERDRAFT * self.size**2 * len(rows)) / len(outputs)
        surrogates, scales = [], []
        for k, values in enumerate(outputs):
            scales.append(
                Scale.of(values, by_rank=k < n_objectives and needs_ranks(values, sample[k]))
            )
            last = self.model.surrogates[k] if self.model else None
            growth = Growth(strings, scales[k](values), last)
            surrogates.append(growth.run(allowance, rng))
            self.credit -= growth.work
        return Model(surrogates, scales, Landscape.of(surrogates), n_objectives)

    def _check(self, rows: Evaluations) -> None:
        """Update the share of variance on random strings that the worst surrogate leaves."""
        self.random_rows = (rows + self.random_rows if self.random_rows else rows)[:RANDOM_SAMPLE]
        if self.model is None:
            return
        errors = np.mean((self.model.targets(rows) - self.model.predict(rows.bits)) ** 2, axis=1)
        spreads = self.model.targets(self.random_rows).var(axis=1)
        error = np.max(errors / np.maximum(np.maximum(spreads, errors / 1.5), 1e-9))
        error = max(error, LEAST_ERROR)
        self.check_error += (error - self.check_error) * (1 - CHECK_MEMORY ** len(rows))

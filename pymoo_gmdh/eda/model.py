"""One surrogate for each objective and constraint, and when and on what scale they are refitted."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import ndtri
from scipy.stats import rankdata
from threadpoolctl import ThreadpoolController

from .archive import Archive
from .insertion import Landscape
from .ranking import Evaluations
from .surrogate import Surrogate, grow
from .terms import Strings

MAX_SKEW = 1.5  # past it, a few random strings would own the fit, so ranks are modelled instead
SKEW_SAMPLE = 200
WORK_PER_EVALUATION = 250.0  # nominal microseconds of fitting, for up to 100 bits
SLOWDOWN = 50  # evaluations for each bit after which that allowance has halved


@dataclass(frozen=True)
class Scale:
    """A rising map from an output to a standardised target. NaN and infinities map to the worst."""

    knots: np.ndarray
    targets: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray, by_rank: bool) -> "Scale":
        """The scale that standardises these values, or the normal scores of their ranks."""
        finite = np.isfinite(values)
        values = np.where(finite, values, values[finite].max() if finite.any() else 0.0)
        knots, first = np.unique(values, return_index=True)
        scores = ndtri((rankdata(values) - 0.5) / len(values)) if by_rank else values
        return cls(knots, _standardised(scores)[first])

    def __call__(self, values: np.ndarray) -> np.ndarray:
        return np.interp(np.where(np.isfinite(values), values, np.inf), self.knots, self.targets)

    def zero(self) -> float:
        """Where a linear scale puts zero, which may lie outside its knots."""
        if len(self.knots) == 1:
            return 0.0
        return self.targets[0] - self.knots[0] * np.ptp(self.targets) / np.ptp(self.knots)


@dataclass(frozen=True)
class Model:
    """The surrogates of the objectives, then of the constraints, each with its scale."""

    surrogates: list[Surrogate]
    scales: list[Scale]
    landscape: Landscape
    n_objectives: int

    @property
    def is_exact(self) -> bool:
        """Whether no surrogate left any error."""
        return all(surrogate.is_exact for surrogate in self.surrogates)


class Learner:
    """Refits the model as often as a fixed allowance of work for each evaluation permits."""

    def __init__(self, n_bits: int) -> None:
        self.n_bits = n_bits
        self.archive = Archive(capacity=int(np.clip(n_bits**2 // 20, 5000, 50_000)))
        self.random_objectives: list[np.ndarray] = []
        self.credit = 0.0
        self.model: Model | None = None

    def observe(self, rows: Evaluations, is_random: np.ndarray) -> None:
        """Take in a batch."""
        self.archive.add(rows)
        if len(self.random_objectives) < SKEW_SAMPLE:
            self.random_objectives.extend(rows.objectives[is_random])
        rate = WORK_PER_EVALUATION * max(self.n_bits / 100, 1)
        rate /= 1 + self.archive.n_added / max(SLOWDOWN * self.n_bits, self.archive.capacity)
        self.credit = min(self.credit + rate * len(rows), rate * self.archive.n_added / 4)

    def refit_if_due(self, rng: np.random.Generator) -> None:
        """Grow the surrogates from their last terms, unless the last refit is not yet paid for."""
        if self.credit < 0 or self.archive.n_rows < 20:
            return
        rows = self.archive.rows()
        strings = Strings(rows.bits)
        outputs = np.hstack([rows.objectives, rows.constraints]).T
        n_objectives = rows.objectives.shape[1]
        surrogates, scales = [], []
        allowance = (self.credit + EXTRA * len(rows)) / len(outputs)
        with _blas().limit(limits=1):  # sums then have one order, whatever the machine's threads
            for k, values in enumerate(outputs):
                scales.append(Scale.of(values, by_rank=k < n_objectives and self._is_skewed(k)))
                terms = (
                    self.model.surrogates[k].terms
                    if self.model
                    else np.zeros((0, self.n_bits), np.int8)
                )
                surrogate, work = grow(strings, scales[k](values), terms, allowance, rng)
                surrogates.append(surrogate)
                self.credit -= work
        self.model = Model(surrogates, scales, Landscape.of(surrogates), n_objectives)

    def _is_skewed(self, objective: int) -> bool:
        values = np.array([row[objective] for row in self.random_objectives])
        values = values[np.isfinite(values)]
        return len(values) > 2 and abs(np.mean(_standardised(values) ** 3)) > MAX_SKEW


EXTRA = 15


def _standardised(values: np.ndarray) -> np.ndarray:
    if values.min() == values.max():
        return np.zeros(len(values))
    values = values / np.abs(values).max()  # or the squares of huge values overflow
    return (values - values.mean()) / values.std()


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")

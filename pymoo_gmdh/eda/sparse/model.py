"""The model of a problem: a surrogate for each objective and constraint, each on its own scale."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from ..ranking import ranks
from .insertion import Landscape
from .surrogate import EXACT_VARIANCE, Surrogate

MAX_SKEW = 1.5  # past it, a few strings would own a least-squares fit
MAX_BAD_TAIL = 4.0  # the same for the worst value's distance from the middle, over the best's


@dataclass(frozen=True)
class OutputScale:
    """A rising map from an output to a standardised target."""

    knots: np.ndarray
    targets: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray, by_rank: bool) -> OutputScale:
        """The scale that standardises these values, or the normal scores of their ranks."""
        knots, first = np.unique(values, return_index=True)
        scores = ndtri((ranks(values) + 0.5) / len(values)) if by_rank else values
        return cls(knots, _standardised(scores)[first])

    def __call__(self, values: np.ndarray) -> np.ndarray:
        """The targets of the values. One beyond the knots gets the nearest knot's."""
        return np.interp(values, self.knots, self.targets)

    def zero(self) -> float:
        """Where a linear scale puts zero, which may lie outside its knots."""
        if len(self.knots) == 1:
            return 0.0
        return self.targets[0] - self.knots[0] / np.ptp(self.knots) * np.ptp(self.targets)


@dataclass(frozen=True)
class SparseModel:
    """The surrogates of the objectives, then of the constraints, each with its scale."""

    surrogates: list[Surrogate]
    scales: list[OutputScale]
    landscape: Landscape
    n_objectives: int
    check_errors: list[float]  # each surrogate's error variance on strings that no model chose

    @property
    def is_exact(self) -> bool:
        """Whether every surrogate fits its data with no error."""
        return all(surrogate.variance < EXACT_VARIANCE for surrogate in self.surrogates)

    @property
    def intercepts(self) -> np.ndarray:
        """One for each surrogate."""
        return np.array([surrogate.intercept for surrogate in self.surrogates])

    @property
    def coefficients(self) -> np.ndarray:
        """One for each term of the landscape."""
        return np.concatenate([surrogate.coefficients for surrogate in self.surrogates])


def needs_ranks(values: np.ndarray, of_random_strings: np.ndarray) -> bool:
    """Whether an objective has so long a tail that its ranks make the better target.

    Ranks spoil an additive objective, so the search's own tail of good values is no reason.
    """
    sample = of_random_strings[np.isfinite(of_random_strings)]
    if len(sample) < 3:
        return False
    middle = np.median(sample)
    lopsided = (values.max() - middle) / MAX_BAD_TAIL > middle - values.min()
    return lopsided or abs(np.mean(_standardised(sample) ** 3)) > MAX_SKEW


def _standardised(values: np.ndarray) -> np.ndarray:
    if values.min() == values.max():
        return np.zeros(len(values))
    values = values / np.abs(values).max()  # or the squares of huge values overflow
    values -= values.mean()
    return (values - values.mean()) / values.std()  # the second pass removes the first's rounding

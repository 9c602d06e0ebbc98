"""The model of a problem: a surrogate for each objective and constraint, each on its own scale."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from .insertion import Landscape
from .ranking import Evaluations, ranks
from .surrogate import Surrogate

MAX_SKEW = 1.5  # past it, a few strings would own a least-squares fit
MAX_BAD_TAIL = 4.0  # the same for the worst value's distance from the middle, over the best's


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
        scores = ndtri((ranks(values) + 0.5) / len(values)) if by_rank else values
        return cls(knots, _standardised(scores)[first])

    def __call__(self, values: np.ndarray) -> np.ndarray:
        """The targets of the values. One beyond the knots gets the nearest knot's."""
        return np.interp(np.where(np.isfinite(values), values, np.inf), self.knots, self.targets)

    def zero(self) -> float:
        """Where a linear scale puts zero, which may lie outside its knots."""
        if len(self.knots) == 1:
            return 0.0
        return self.targets[0] - self.knots[0] / np.ptp(self.knots) * np.ptp(self.targets)


@dataclass(frozen=True)
class Model:
    """The surrogates of the objectives, then of the constraints, each with its scale."""

    surrogates: list[Surrogate]
    scales: list[Scale]
    landscape: Landscape
    n_objectives: int

    def targets(self, rows: Evaluations) -> np.ndarray:
        """The rows' outputs as the surrogates see them: (outputs, rows)."""
        return np.array([scale(y) for scale, y in zip(self.scales, rows.outputs, strict=True)])

    def predict(self, bits: np.ndarray) -> np.ndarray:
        """The predicted targets: (outputs, rows)."""
        return np.array([surrogate.predict(bits) for surrogate in self.surrogates])

    def draw(self, heat: float, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """All coefficients, off by `heat` times a plausible error, and the intercepts to match."""
        coefficients, intercepts = [], []
        for surrogate in self.surrogates:
            error = heat * surrogate.errors[rng.integers(len(surrogate.errors))]
            coefficients.append(surrogate.coefficients + error)
            intercepts.append(surrogate.intercept - np.sum(error * surrogate.means))
        return np.concatenate(coefficients), np.array(intercepts)


def needs_ranks(values: np.ndarray, of_random_strings: np.ndarray) -> bool:
    """Whether an objective has so long a tail that its ranks make the better target.

    Ranks spoil an additive objective, so the search's own tail of good values is no reason.
    """
    values, sample = (array[np.isfinite(array)] for array in (values, of_random_strings))
    if len(values) < 3 or len(sample) < 3:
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

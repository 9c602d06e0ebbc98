"""From the user's units to the standardised values that neurons work on, and back."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..compiled import kernel, vector_kernel

MARGIN = 0.05  # bounds lie this share of the seen range beyond it, so near misses stay smooth


@dataclass(frozen=True)
class Scale:
    """One entry a column: a value x becomes (t(clip(x, floor, ceiling)) - centre) / spread.

    t is the identity where `origin` is NaN, and log(x - origin) elsewhere. `low` and `high` are
    the extremes seen in fitting; `floor` and `ceiling` are infinite for an unbounded column.
    """

    low: Floats
    high: Floats
    floor: Floats
    ceiling: Floats
    origin: Floats
    centre: Floats
    spread: Floats

    @classmethod
    def of(
        cls, columns: Floats, weights: Floats, bounded: bool, origin: Floats | None = None
    ) -> Scale:
        """Measure `columns` (columns, rows) under weights that sum to one."""
        origin = np.full(len(columns), np.nan) if origin is None else origin
        values = _to_log(columns, origin)
        measures = np.empty((6, len(columns)))
        _measure(np.array(values, order="C"), weights, MARGIN if bounded else np.inf, measures)
        low, high, floor, ceiling, centre, spread = measures
        if values is not columns:
            low, high = columns.min(axis=1), columns.max(axis=1)
            floor, ceiling = _from_log(floor, origin), _from_log(ceiling, origin)
        return cls(low, high, floor, ceiling, origin, centre, spread)

    def encode(self, columns: Floats) -> tuple[Floats, Floats]:
        """Standardised values, and how far each raw one overshoots its bounds: (columns, rows)."""
        held = np.minimum(columns, self.ceiling[:, None], order="C")
        np.maximum(held, self.floor[:, None], out=held)
        overshoot = np.subtract(columns, held, order="C")
        standard = _to_log(held, self.origin)
        standard -= self.centre[:, None]
        standard /= self.spread[:, None]
        return standard, overshoot


@vector_kernel
def _measure(columns: Floats, weights: Floats, margin: float, measures: Floats) -> None:
    """Set measures (6, columns) to least, most, floor, ceiling, mean and standard deviation.

    `columns` (columns, rows) is overwritten.
    """
    for j in range(len(columns)):
        x = columns[j]
        least, most = extremes(x)
        width = most - least if most > least else 1.0
        for i in range(len(x)):
            x[i] = (x[i] - least) / width  # squares of these cannot overflow
        mean = variance = 0.0
        for i in range(len(x)):
            mean += weights[i] * x[i]
        for i in range(len(x)):
            variance += weights[i] * (x[i] - mean) ** 2
        reach = margin * (most - least) if margin < np.inf else margin
        measures[0, j], measures[1, j] = least, most
        measures[2, j], measures[3, j] = least - reach, most + reach
        measures[4, j] = least + mean * width
        measures[5, j] = np.sqrt(variance) * width if variance > 0 else 1.0


@kernel
def extremes(values: Floats) -> tuple[float, float]:
    """The least and the greatest. Taking values in pairs halves the chain of comparisons."""
    least = most = values[len(values) - 1]
    for i in range(len(values) // 2):
        a, b = values[2 * i], values[2 * i + 1]
        least, most = min(least, min(a, b)), max(most, max(a, b))
    return least, most


def _to_log(values: Floats, origin: Floats) -> Floats:
    logged = ~np.isnan(origin)
    if logged.any():
        values = values.copy()
        values[logged] = np.log(values[logged] - origin[logged, None])
    return values


def _from_log(values: Floats, origin: Floats) -> Floats:
    """The inverse of `_to_log`, in place."""
    logged = ~np.isnan(origin)
    if logged.any():
        values[logged] = (origin[logged] + np.exp(values[logged].T)).T
    return values

"""From the user's units to the standardised values that neurons work on, and back."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats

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
    ) -> "Scale":
        """Measure `columns` (columns, rows) under weights that sum to one."""
        origin = np.full(len(columns), np.nan) if origin is None else origin
        values = _to_log(columns, origin)
        least, most = values.min(axis=1), values.max(axis=1)
        width = np.where(most > least, most - least, 1.0)
        unit = (values - least[:, None]) / width[:, None]  # squares of these cannot overflow
        mean = np.einsum("jn,n->j", unit, weights)
        unit -= mean[:, None]
        deviation = np.sqrt(np.einsum("jn,jn,n->j", unit, unit, weights))
        margin = MARGIN * (most - least) if bounded else np.inf
        return cls(
            low=columns.min(axis=1),
            high=columns.max(axis=1),
            floor=_from_log(least - margin, origin),
            ceiling=_from_log(most + margin, origin),
            origin=origin,
            centre=least + mean * width,
            spread=np.where(deviation > 0, deviation * width, 1.0),
        )

    def unbounded(self) -> "Scale":
        """The same scale, holding no value to a range."""
        infinite = np.full(len(self.centre), np.inf)
        return replace(self, floor=-infinite, ceiling=infinite)

    def check_logarithms(self, columns: Floats, names: Sequence[str]) -> None:
        """Refuse columns that reach a logarithm's origin."""
        for j in np.flatnonzero(columns.min(axis=1) <= self.origin).tolist():
            raise ValueError(
                f"the network takes the logarithm of {names[j]!r}, "
                f"whose values must exceed {self.origin[j]:.6g}"
            )

    def encode(self, columns: Floats) -> tuple[Floats, Floats]:
        """Standardised values, and how far each raw one overshoots its bounds: (columns, rows)."""
        held = np.minimum(columns, self.ceiling[:, None], order="C")
        np.maximum(held, self.floor[:, None], out=held)
        overshoot = np.subtract(columns, held, order="C")
        standard = _to_log(held, self.origin)
        standard -= self.centre[:, None]
        standard /= self.spread[:, None]
        return standard, overshoot

    def decode(self, standard: Floats) -> Floats:
        """Standardised values (columns, rows) in the user's units."""
        return _from_log(self.centre[:, None] + self.spread[:, None] * standard, self.origin)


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

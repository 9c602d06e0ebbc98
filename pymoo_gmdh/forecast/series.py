"""Evenly spaced values of a target, and of any other inputs."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Ints


@dataclass(frozen=True)
class Series:
    """`y` (times) and `X` (inputs, times), with NaN in the gaps. `period` is a season's length."""

    y: Floats
    X: Floats
    period: int

    def __len__(self) -> int:
        return len(self.y)

    def before(self, time: int) -> Series:
        return replace(self, y=self.y[:time], X=self.X[:, :time])

    def at(self, times: Ints) -> Floats:
        """y at these times, and NaN past its end."""
        return np.append(self.y, np.nan).take(times, mode="clip")

    @property
    def origins(self) -> Ints:
        """The times that follow a measured value, from which a forecast can start."""
        return np.flatnonzero(np.isfinite(self.y)) + 1


def bridged(values: Floats) -> Floats:
    """Rows of values, with a straight line across each gap. An empty row is 0."""
    gaps = np.isnan(values)
    if not gaps.any():
        return values
    times, filled = np.arange(values.shape[1]), np.zeros_like(values)
    for row in np.flatnonzero(~gaps.all(axis=1)):
        filled[row] = np.interp(times, times[~gaps[row]], values[row, ~gaps[row]])
    return filled

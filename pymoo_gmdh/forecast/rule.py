"""A formula in earlier values, and the recursion that forecasts with it.

A table (rows, times) holds the series z, its smoothed level, and then the other inputs. A formula's
column number says which row it reads, and how many steps back.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.signal import lfilter

from ..arrays import Floats, Ints
from ..formula.formula import Formula

Z, LEVEL_ROW, FIRST_INPUT = 0, 1, 2  # rows of a table
LARGEST_ROOT = 1.0001  # a random walk and a steady cycle have roots of size 1
PROBE = 1e150  # a value of z beside which a formula's constant vanishes


def lag_column(row: int, lag: int, n_rows: int) -> int:
    return lag * n_rows + row


def smoothed(z: Floats, smoothing: float, first: float) -> Floats:
    """level = smoothing * z + (1 - smoothing) * the level before, which starts as `first`."""
    return lfilter([smoothing], [1, smoothing - 1], z, zi=[(1 - smoothing) * first])[0]


@dataclass(frozen=True)
class Rule:
    """The next z, held within `limits`. `values` are those of the formula's parameters, if any."""

    formula: Formula
    n_rows: int
    values: Floats | None = None
    smoothing: float = 1.0
    limits: tuple[float, float] | None = None

    @cached_property
    def reads(self) -> tuple[Ints, Ints]:
        """The lag and the row of each of the formula's inputs."""
        return np.divmod(np.array(self.formula.inputs, int), self.n_rows)

    @property
    def reach(self) -> int:
        """How many earlier times a forecast needs."""
        return int(self.reads[0].max(initial=1))

    @property
    def used_inputs(self) -> list[int]:
        return sorted({row - FIRST_INPUT for row in self.reads[1].tolist() if row >= FIRST_INPUT})

    @property
    def is_stable(self) -> bool:
        """Whether it has limits, or no disturbance of z grows: the Schur-Cohn test of the roots."""
        if self.limits:
            return True
        lags, rows = self.reads
        own = np.flatnonzero(rows == Z)
        probes, slopes = PROBE * np.eye(len(lags))[:, own], np.zeros(self.reach)
        slopes[lags[own] - 1] = (
            self.formula(probes, self.values) / PROBE / LARGEST_ROOT ** lags[own]
        )
        while len(slopes) and abs(last := slopes[-1]) < 1:
            slopes = (slopes[:-1] + last * slopes[:-1][::-1]) / (1 - last**2)
        return not len(slopes)

    def lagged(self, table: Floats, times: Ints) -> Floats:
        """The formula's inputs at these times. Before the table, its first values stand."""
        lags, rows = self.reads
        return table[rows[:, None], np.maximum(times - lags[:, None], 0)]

    def run(self, paths: Floats) -> Floats:
        """Fill in tables (rows, times, paths) after their first `reach` times, and return them.

        Where z is NaN, it becomes the forecast.
        """
        lags, rows = self.reads
        z, level = paths[Z], paths[LEVEL_ROW]
        for time in range(self.reach, len(z)):
            if np.isnan(z[time, 0]):
                z[time] = self.formula(paths[rows, time - lags], self.values)
                if self.limits:
                    z[time] = np.minimum(np.maximum(z[time], self.limits[0]), self.limits[1])
            level[time] = self.smoothing * z[time] + (1 - self.smoothing) * level[time - 1]
        return paths

    def forecasts(self, table: Floats, origins: Ints, horizon: int) -> Floats:
        """z (steps, origins), from the z before each origin and the inputs up to each step."""
        times = origins + np.arange(-self.reach, horizon)[:, None]
        paths = table.take(times, axis=1, mode="clip")
        paths[:FIRST_INPUT, self.reach :] = np.nan
        return self.run(paths)[Z, self.reach :]

"""The units that formulas are grown in, and a test of how a formula behaves past the rows."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from ..formula.dataset import Dataset
from ..formula.fitting import Fit

N_PROBES = 128
MOST_ODDS = 30.0  # log-odds, past which a formula soars
WILD = 3.0  # parameters that a formula is charged for each factor e by which it soars


@dataclass(frozen=True)
class Units:
    """Each column's typical size. In these units, a search doesn't depend on the user's.

    `probes` (inputs, points) are measured rows, each with one input pushed past its range: by the
    range's width, but no more than halfway to zero.
    """

    inputs: Floats
    target: float
    ranges: Floats  # (2, inputs)
    most: float  # the target's greatest size
    probes: Floats

    @classmethod
    def of(cls, data: Dataset) -> Units:
        inputs, target = np.abs(data.X).mean(axis=0), float(np.abs(data.y).mean()) or 1.0
        inputs[inputs == 0] = inputs[list(data.columns.categories)] = 1.0
        ranges, points = data.ranges / inputs, np.arange(max(N_PROBES, 4 * len(inputs)))
        probes = data.X[np.random.default_rng(0).integers(len(data), size=len(points))] / inputs
        pushed, side = points // 2 % len(inputs), points % 2
        low, high = ranges
        below = np.maximum(2 * low - high, np.where(low >= 0, low / 2, -np.inf))
        probes[points, pushed] = np.where(side, (2 * high - low)[pushed], below[pushed])
        target, most = (1.0, MOST_ODDS) if data.columns.classes else (target, np.abs(data.y).max())
        return cls(inputs, target, ranges, most / target or 1.0, probes.T.copy())

    def apply(self, data: Dataset) -> Dataset:
        return replace(data, X=data.X / self.inputs, y=data.y / self.target, box=None)

    def wildness(self, fit: Fit, step: str) -> float:
        """The price, in parameters, of a formula whose `step` soars at the probes.

        A term such as exp(1e-16 x⁶) fits the last row alone, and explodes just past it.
        """
        probes = self.probes.take(fit.formula.inputs, axis=0)
        size = np.fmax.reduce(np.abs(fit.formula.values(probes, [step], fit.values)[0]))
        return WILD * math.log(min(size / self.most, 1e100)) if size > self.most else 0.0

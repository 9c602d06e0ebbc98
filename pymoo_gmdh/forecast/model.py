"""A finished rule with the latest values of its series: all that a forecast needs."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtrit

from ..arrays import Floats
from ..errors import InputError
from .encoding import Encoding, scaled, scales_for
from .fitting import FittedRecipe
from .rule import FIRST_INPUT, Rule, Z
from .search import Backtest
from .series import Series, bridged

USUAL_GROWTH, USUAL_WORTH = 0.05, 3.0  # the prior `growth`, and its weight in backtested horizons
LEAST_FREEDOM = 10.0  # of Student's t, which gains one with each backtested horizon
MOST_GROWTH = 0.5  # as if all the errors came from a wrong drift
TINY = 1e-150  # keeps the ratio of two exact fits' errors finite
WIDEST = 0.3  # of the space between a rule's limits: the deviation of values spread all over it


@dataclass(frozen=True)
class Spread:
    """An error in z after h steps is Student's t, with this `freedom`, times a deviation.

    That is the one which the rule passes on from an error of `noise` at each step, times h**growth
    for the errors of the rule itself.
    """

    noise: float
    growth: float = 0.0
    freedom: float = LEAST_FREEDOM


@dataclass(frozen=True)
class Recursion:
    """`recent` is a table of the times just before `time`: `reach` of them, then any last gap."""

    encoding: Encoding
    rule: Rule
    recent: Floats
    time: int
    spread: Spread

    @classmethod
    def of(cls, fit: FittedRecipe, series: Series, backtest: Backtest) -> Recursion:
        """The spread comes from the `backtest` of its recipe, and is no less than the fit's."""
        times = np.arange(len(series) - fit.rule.reach, len(series))
        recent = fit.table(series).take(times, axis=1, mode="clip")
        model = cls(fit.encoding, fit.rule, recent, len(series), Spread(fit.noise(series)))
        return replace(model, spread=model._calibrated(backtest))

    def after(self, y: Floats, X: Floats) -> Recursion:
        """The same rule, once these further values (times) and inputs (inputs, times) are known."""
        if self.encoding.scale not in scales_for(np.append(y, 1.0)):
            raise InputError(
                f"the formula takes the {self.encoding.scale} of the series, which can't be "
                f"{np.nanmin(y):g}: fit it again"
            )
        table = self._extended(self.encoding.encode(y, self.time + np.arange(len(y))), X)
        end = np.flatnonzero(np.isfinite(table[Z]))[-1] + 1
        self.rule.run(table[:, :end, None])
        return replace(self, recent=table[:, end - self.rule.reach :], time=self.time + len(y))

    def forecast(self, X: Floats, level: float) -> Floats:
        """The forecast, its lower limit and its upper one (3, steps) for inputs (inputs, steps)."""
        if not 0 < level < 1:
            raise InputError(f"level must lie between 0 and 1, such as 0.9, not {level}")
        horizon = X.shape[1]
        table = self._extended(np.full(horizon, np.nan), X)
        z = self.rule.run(table[:, :, None])[Z, -horizon:, 0]
        deviations = self._deviations(table.shape[1] - self.rule.reach)[-horizon:]
        half_width = stdtrit(self.spread.freedom, (1 + level) / 2) * deviations
        ends = np.array([z, z - half_width, z + half_width])
        values = self.encoding.decode(ends, self.time + np.arange(horizon))
        if not (is_finite := np.isfinite(values[0])).all():
            raise InputError(
                f"the forecast overflows at step {is_finite.argmin() + 1}: "
                "ask for fewer steps, or check the inputs"
            )
        return values

    def _extended(self, z: Floats, X: Floats) -> Floats:
        table = np.hstack([self.recent, np.vstack([z, z, X])])
        table[FIRST_INPUT:] = bridged(table[FIRST_INPUT:])
        return table

    def _deviations(self, n_steps: int) -> Floats:
        """From how a rise and a fall of the next value would move the later ones."""
        reach, noise = self.rule.reach, self.spread.noise
        table = self.recent[:, np.minimum(np.arange(reach + n_steps), reach - 1)]
        table[Z, reach:] = np.nan
        paths = np.stack([table, table], axis=2)
        self.rule.run(paths[:, : reach + 1])
        paths[Z, reach] += noise, -noise
        responses = np.diff(self.rule.run(paths)[Z, reach:])[:, 0] / 2
        deviations = np.sqrt(np.cumsum(responses**2))
        deviations *= np.arange(1, n_steps + 1) ** self.spread.growth
        limits = self.rule.limits
        return np.minimum(deviations, WIDEST * (limits[1] - limits[0])) if limits else deviations

    def _calibrated(self, backtest: Backtest) -> Spread:
        """Fit a line to log(the backtest's error / the rule's deviation) against log(step)."""
        horizon, scale = len(backtest.forecasts), self.encoding.scale
        errors = scaled(backtest.forecasts, scale) - scaled(backtest.measured, scale)
        counts = np.isfinite(errors).sum(axis=1)
        sizes = np.sqrt(np.sum(errors**2, axis=1, where=np.isfinite(errors)) / counts.clip(1))
        logs = np.log((sizes + TINY) / (self._deviations(horizon) + TINY))
        steps = np.log(np.arange(1, horizon + 1))
        centred = steps - np.average(steps, weights=counts)
        slope = (counts * centred) @ logs / ((counts * centred) @ centred + TINY)
        n_horizons = (self.time - backtest.origins[0]) / horizon
        growth = np.average([slope, USUAL_GROWTH], weights=[n_horizons, USUAL_WORTH])
        growth = np.clip(growth, 0, MOST_GROWTH)
        factor = max(np.exp(np.average(logs - growth * steps, weights=counts)), 1)
        noise = factor * (self.spread.noise + TINY) - TINY
        return Spread(float(noise), float(growth), float(LEAST_FREEDOM + n_horizons))

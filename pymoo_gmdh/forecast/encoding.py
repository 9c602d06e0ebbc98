"""From the target y to the series z that a formula works on: a scale, less a season."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..arrays import Floats, Ints
from ..formula.rounding import shortest
from .series import Series, bridged

type ScaleName = Literal["log", "root", "plain"]

CYCLE_DECAY = 0.8  # a cycle's weight in the season, as a share of the next cycle's
SHRINKAGE = 1.3  # the season shrinks by this many times the share of it that noise would explain
CENTRE_ROOM = 0.05  # of the deviation, by which the centre may miss the mean
GAP_PASSES = 5  # between bridging the gaps and estimating the season


@dataclass(frozen=True)
class Encoding:
    """z = scale(y) - offsets[time % period]. Without a season there is one offset."""

    scale: ScaleName
    offsets: Floats
    never_negative: bool

    @classmethod
    def of(cls, series: Series, scale: ScaleName, seasonal: bool, centred: bool) -> Encoding:
        values = scaled(series.y, scale)
        offsets = _season(values, series) if seasonal else np.zeros(1)
        offsets += (
            shortest(float(np.nanmean(values)), CENTRE_ROOM * np.nanstd(values)) if centred else 0
        )
        return cls(scale, offsets, bool(np.nanmin(series.y) >= 0))

    def encode(self, y: Floats, times: Ints) -> Floats:
        return scaled(y, self.scale) - self.offsets[times % len(self.offsets)]

    def decode(self, z: Floats, times: Ints) -> Floats:
        values = z + self.offsets[times % len(self.offsets)]
        if self.scale == "log":
            return np.exp(values)
        values = np.maximum(values, 0) if self.never_negative else values
        return values**2 if self.scale == "root" else values

    def rounded(self, room: float) -> Encoding:
        offsets = [0.0 if abs(x) <= room else shortest(x, room) for x in self.offsets]
        return Encoding(
            self.scale, np.array(offsets if np.ptp(offsets) else offsets[:1]), self.never_negative
        )


def scales_for(y: Floats) -> list[ScaleName]:
    """Those that these values allow, the likeliest first."""
    least = np.nanmin(y)
    return ["log", "root", "plain"] if least > 0 else ["root", "plain"] if least == 0 else ["plain"]


def scaled(y: Floats, scale: ScaleName) -> Floats:
    return np.log(y) if scale == "log" else np.sqrt(y) if scale == "root" else y


def least_for_season(period: int) -> int:
    """The values from which a season can be told from noise."""
    return period + max(period // 2, 3)


def _season(values: Floats, series: Series) -> Floats:
    """The mean departure from a moving average in each phase, less what the inputs explain.

    It is shrunk as in the James-Stein estimator, so that noise gives next to no season.
    """
    period, times = series.period, series.origins - 1
    if len(times) < least_for_season(period):
        return np.zeros(1)
    departures = np.array([_departures(row, period) for row in (values, *series.X)])
    noise = np.array([row - _by_phase(row, period) for row in departures])
    departures, noise = np.nan_to_num(departures[:, times]), np.nan_to_num(noise[:, times])
    effects = np.append(1, -np.linalg.lstsq(noise[1:].T, noise[0])[0])
    own, noise = effects @ departures, effects @ noise

    phases, weights = times % period, CYCLE_DECAY ** ((len(series) - times) / period) + 1e-100
    weights /= np.bincount(phases, weights, period)[phases]
    season = np.bincount(phases, weights * own, period).astype(float)
    season -= season.mean()
    by_chance = noise @ noise / (len(noise) - period - 1) * (weights @ weights) / period
    return season * max(1 - SHRINKAGE * by_chance / (season.var(ddof=1) + 1e-300), 0)


def _departures(values: Floats, period: int) -> Floats:
    """From the mean over a cycle. Gaps stay gaps, and are bridged in that mean with the season."""
    season = np.zeros(len(values))
    for _ in range(GAP_PASSES if np.isnan(values).any() else 1):
        departures = values - _moving_average(bridged(values[None] - season)[0] + season, period)
        season = _by_phase(departures, period)
    return departures


def _moving_average(values: Floats, period: int) -> Floats:
    """Centred, and continued over the half cycle at each end with its slope there."""
    window = np.convolve(np.ones(period) / period, [0.5, 0.5] if period % 2 == 0 else [1.0])
    middle, steps = np.convolve(values, window, "valid"), np.arange(1, period // 2 + 1)
    span = min(period, len(middle) - 1)
    head = middle[0] - steps[::-1] * (middle[span] - middle[0]) / span
    tail = middle[-1] + steps * (middle[-1] - middle[-1 - span]) / span
    return np.concatenate([head, middle, tail])


def _by_phase(values: Floats, period: int) -> Floats:
    """At each time, the mean of the known values in its phase."""
    phases, is_known = np.arange(len(values)) % period, np.isfinite(values)
    sums = np.bincount(phases[is_known], values[is_known], period)
    return (sums / np.maximum(np.bincount(phases[is_known], minlength=period), 1))[phases]

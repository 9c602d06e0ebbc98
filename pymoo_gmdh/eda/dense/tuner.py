"""The dense model's settings, which follow their most probable values as the data grow."""

import numpy as np
from scipy.special import boxcox1p

from .geometry import Geometry
from .process import GaussianProcess

# Normal priors, as a mean and a deviation.
LOG_WEIGHT = -0.7, 1.0  # of all variables together: opposite corners correlate at about a half
LOG_NOISE = -10.0, 5.0  # from exact to mostly noise
WARP_POWER = 1.0, 0.1  # 1 leaves the values as they are, which suits most sums over bits
WARP_POWER_WITH_NUMBERS = 1.0, 0.5  # their squares and exponentials make long tails
NUMBER_SPREAD, SWITCH_SPREAD = 1.5, 0.3  # of a variable's own log weight; a number's varies more

STEP = 0.15  # in prior deviations
RMSPROP_DECAY = 0.9  # of the mean squared slope, by which RMSprop divides each step
LEAST_NOISE = 1e-11
MOST_DEVIATIONS = 1e6  # in typical deviations; a power of a value farther out could overflow


class Tuner:
    """Fits one output. Each fit also moves its settings up their posterior density."""

    def __init__(self, geometry: Geometry) -> None:
        self.owner = geometry.variable_of_feature
        spreads = np.where(geometry.coding.is_ordered, NUMBER_SPREAD, SWITCH_SPREAD)
        power = WARP_POWER_WITH_NUMBERS if len(geometry.numbers) else WARP_POWER
        priors = [LOG_WEIGHT, LOG_NOISE, power, *((0.0, spread) for spread in spreads)]
        self.prior_mean, self.prior_deviation = np.transpose(priors)
        self.settings = self.prior_mean.copy()
        self.mean_square = np.ones(len(priors))

    def fit(self, X: np.ndarray, y: np.ndarray, n_steps: int) -> GaussianProcess:
        """The process of the warped `y` at the features `X`. The warp keeps zero and the order."""
        if y.any():
            typical = middle(np.abs(y[y != 0]))
            y = y.clip(-MOST_DEVIATIONS * typical, MOST_DEVIATIONS * typical) / typical
        for _ in range(n_steps):
            process, slope = self.evidence(X, y)
            slope -= (self.settings - self.prior_mean) / self.prior_deviation**2
            self.mean_square += (1 - RMSPROP_DECAY) * (slope**2 - self.mean_square)
            self.settings += STEP * self.prior_deviation * slope / np.sqrt(self.mean_square + 1)
            self.settings[1:3] = self.settings[1:3].clip([np.log(LEAST_NOISE), -1], [np.inf, 3])
        return process

    def evidence(self, X: np.ndarray, y: np.ndarray) -> tuple[GaussianProcess, np.ndarray]:
        """The process under the present settings, and the log likelihood's slope in each."""
        (log_weight, log_noise, power), own = self.settings[:3], self.settings[3:]
        weights = np.exp(log_weight + own)[self.owner] / len(own)
        warped = warp(y, power)
        unit = np.abs(warped).max() or 1.0
        process = GaussianProcess.fit(X, warped / unit, weights, np.exp(log_noise))

        by_weight, by_noise = process.evidence_slopes()
        shift = (warp(y, power + 1e-6) - warped) / (1e-6 * unit)
        stretch = np.sign(y) @ np.log1p(np.abs(y))  # the slope of the warp's log Jacobian
        by_power = stretch - process.alpha @ shift / process.variance
        by_own = np.bincount(self.owner, by_weight)
        return process, np.concatenate([[by_own.sum(), by_noise, by_power], by_own])


def middle(values: np.ndarray) -> float:
    """The upper median. NumPy's own takes ten times as long on so few values."""
    return np.sort(values)[len(values) // 2]


def warp(y: np.ndarray, power: float) -> np.ndarray:
    """Yeo and Johnson's transformation. A power under 1 pulls in a long tail of bad values."""
    return np.sign(y) * boxcox1p(np.abs(y), np.where(y > 0, power, 2 - power))

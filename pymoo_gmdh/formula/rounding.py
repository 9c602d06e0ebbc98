"""Shorter numbers: for a formula's constants, for bounds, and for reading."""

import math
from collections.abc import Callable, Collection
from dataclasses import replace
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from ..arrays import Floats
from ..errors import InputError
from .dataset import Dataset
from .expression import Parameter
from .fitting import Fit, Pinning
from .formula import Formula

EXACT_DIGITS = 17  # enough for any double
ALLOWANCE = 0.004  # of the squared error, so 0.2% of the RMSE
ALLOWANCE_EACH = 0.5  # in residual variances for each constant: less than its standard error
LEAST_ERROR = 1e-18  # an exact fit is taken to have this share of the target's square as its error
REACH = 0.05  # a constant makes up for the others' rounding by about this share of itself
RANGE_ROOM = 1e-3  # a fitted range's ends are shown to this share of their size and of its width
N_POINTS = 512  # at which `to_digits` measures each number's effect
MOST_ROWS = 2000  # of a table, on which the effect of rounding is measured


def sample_of(data: Dataset) -> Dataset:
    return data.thinned(MOST_ROWS)


def residual_variance(fit: Fit, rows: Floats) -> float:
    least = LEAST_ERROR * float(np.sum((rows[-1] * rows[-2]) ** 2))
    return (fit.squares + least) / rows.shape[1] + 1e-300


def rounded(
    fit: Fit,
    rows: Floats,
    n_rows: int,
    places: Collection[int] | None = None,
    is_sound: Callable[[list[float]], bool] = lambda _: True,
) -> list[float]:
    """The parameters at `places` (all by default) in the fewest digits that keep the predictions.

    The least certain is rounded first, and the others move to make up for it. Those that aren't
    rounded come back as `Parameter`s. `rows` may be a sample of the `n_rows` that were fitted.
    More digits are kept until the numbers pass `is_sound`.
    """
    places = range(len(fit.values)) if places is None else places
    own = rows.copy()
    fit = fit.on(rows)
    own[-2] = fit.formula(rows[:-2], fit.values)  # the predictions take the target's place
    own[-2] = expit(own[-2]) if fit.logistic else own[-2]
    floor = fit.on(own).squares
    allowance = residual_variance(fit, rows) * rows.shape[1]
    allowance *= min(ALLOWANCE, ALLOWANCE_EACH * len(fit.values) / n_rows)
    for care in 10.0 ** np.arange(8):  # the normal equations only predict the effect
        penalties = care * allowance / ((REACH * fit.values) ** 2 + 1e-200)
        pinning = Pinning.of(replace(fit, prior=np.array([fit.values, penalties])))
        doubt = pinning.covariance.diagonal() / (fit.values**2 + 1e-200)
        for done, k in enumerate(sorted(places, key=lambda k: -doubt[k])):
            share = (allowance / care - min(pinning.cost, allowance / care)) / (len(places) - done)
            room = math.sqrt(max(share * pinning.covariance[k, k], 0))
            pinning = pinning.pin(k, shortest(pinning.values[k], room))
        numbers = pinning.numbers()
        if replace(fit, values=np.array(numbers)).on(
            own
        ).squares - floor <= 2 * allowance and is_sound(numbers):
            return numbers
    return [v if k in places else Parameter(v) for k, v in enumerate(fit.values.tolist())]


def shortest(value: float, room: float) -> float:
    """The number of fewest digits within `room` of this one."""
    value = float(value)
    options = (float(f"{value:.{digits}e}") for digits in range(EXACT_DIGITS - 1))
    return next((short for short in options if abs(short - value) <= room), value)


def outward(boxes: Floats, room: Floats) -> Floats:
    """Short numbers for boxes (..., 2, columns), each at most `room` further from the middle."""
    middles = np.broadcast(boxes + room * [[-0.5], [0.5]], room / 2)
    return np.reshape([shortest(*pair) for pair in middles], boxes.shape)


def readable(ranges: ArrayLike) -> Floats:
    """Ranges (2, ...) in few digits. A narrow one far from zero keeps more."""
    room = RANGE_ROOM * np.minimum(np.abs(ranges), np.diff(ranges, axis=0))
    return np.vectorize(shortest, [float])(ranges, room)


def to_digits(formula: Formula, ranges: Floats, digits: int) -> Formula:
    """Keep `digits` significant digits, and more where the result would otherwise lose its own."""
    if not isinstance(digits, Integral) or digits < 1:
        raise InputError(f"digits must be a whole number of at least 1, not {digits!r}")
    shares = np.random.default_rng(0).uniform(-0.2, 1.2, (ranges.shape[1], N_POINTS))
    points = ranges[0, :, None] + shares * np.diff(ranges, axis=0).T
    output = formula(points)
    points, output = points[:, np.isfinite(output)], output[np.isfinite(output)]
    fit = Fit.at(formula.changed(lambda x: Parameter(x) if isinstance(x, float) else x, tidy=False))
    jacobian, _ = fit.linearise(np.vstack([points, output, np.ones(len(output))]))
    effects = np.nan_to_num(np.abs(jacobian)).max(axis=1, initial=1e-300)
    with np.errstate(over="ignore"):
        sizes = np.minimum(np.abs(fit.values), (np.ptp(output) or np.inf) / effects)
    short = [
        round(value, digits - 1 - math.floor(math.log10(size))) if size else value
        for value, size in zip(fit.values.tolist(), sizes.tolist(), strict=True)
    ]
    return fit.formula.with_values(short)

"""A network with shorter numbers, for reading."""

from dataclasses import replace
from numbers import Integral

import numpy as np

from ...arrays import Floats
from ..model import GMDHNetwork
from ..scale import Scale

EXACT_DIGITS = 17  # enough for any double
ROUNDING_ERROR = 1e-14  # a number this small beside its yardstick stands for zero


def rounded(network: GMDHNetwork, digits: int) -> GMDHNetwork:
    """Keep `digits` significant digits, and more where a number is large beside what varies."""
    if not isinstance(digits, Integral) or digits < 1:
        raise ValueError(f"digits must be a whole number of at least 1, not {digits!r}")
    if digits >= EXACT_DIGITS:
        return network
    return replace(
        network,
        scale=_rounded_scale(network.scale, digits),
        target_scale=_rounded_scale(network.target_scale, digits),
        neurons=_round(network.neurons, 1.0, digits),
        slopes=_round(network.slopes, np.abs(network.slopes), digits),
    )


def _rounded_scale(scale: Scale, digits: int) -> Scale:
    # Under a logarithm, the gap between the origin and the least value must survive too.
    gap = np.where(np.isfinite(scale.floor), scale.floor, scale.low) - scale.origin
    yardstick = np.fmin(scale.high - scale.low, gap)
    return replace(
        scale,
        floor=_round(scale.floor, yardstick, digits),
        ceiling=_round(scale.ceiling, scale.high - scale.low, digits),
        origin=_round(scale.origin, yardstick / 10, digits),
        centre=_round(scale.centre, np.where(scale.high > scale.low, scale.spread, 0), digits),
        spread=_round(scale.spread, scale.spread, digits),
    )


def _round(values: Floats, yardsticks: Floats | float, digits: int) -> Floats:
    """Round each value at the `digits`th digit of itself or of its yardstick, if that is less."""

    def one(value: float, yardstick: float) -> float:
        if abs(value) <= ROUNDING_ERROR * yardstick:
            return 0.0
        size = min(abs(value), yardstick or abs(value))
        return round(value, digits - 1 - int(np.floor(np.log10(size))))

    pairs = np.broadcast(values, yardsticks)
    short = [one(float(v), float(y)) if np.isfinite(v) else v for v, y in pairs]
    return np.reshape(short, values.shape)

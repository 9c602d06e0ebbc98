"""exp and log as plain arithmetic, so that loops over them vectorise.

Numba calls the C library for each value, which takes most of a formula's time. These are within
a few units of the last place. `out` should differ from `source`, or the loop is not vectorised.
"""

import numpy as np

from ..arrays import Floats
from ..compiled import fused_kernel, inlined

LN2_HIGH, LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10  # the first times a power is exact
LEAST_NORMAL = 2.2250738585072014e-308
LIFT = 54  # a subnormal number times 2 to this power is normal
EXP_LIMIT = 800.0  # beyond which exp is 0 or infinite
ROOT_HALF_BITS = 0x3FE6A09E667F3BCD
EXP_SERIES = tuple((1 / np.cumprod([1.0, *range(1, 14)]))[::-1].tolist())  # 1 / k!
ATANH_SERIES = tuple(2 / k for k in range(21, 0, -2))


@inlined
def _two_to(k: np.int32) -> np.float64:
    return np.int64((np.int64(k) + 1023) << 52).view(np.float64)


@fused_kernel
def exp_row(values: Floats, source: int, out: int, factor: float) -> None:
    """values[out] = exp(factor × values[source]), as 2^k exp(r) with |r| at most ln(2) / 2."""
    for i in range(values.shape[1]):
        x = factor * values[source, i]
        held = -EXP_LIMIT if not x > -EXP_LIMIT else EXP_LIMIT if x > EXP_LIMIT else x
        k = np.rint(held * (1 / LN2_HIGH))
        r = held - k * LN2_HIGH - k * LN2_LOW
        series = 0.0
        for coefficient in EXP_SERIES:
            series = series * r + coefficient
        half = np.int32(np.int32(k) >> 1)  # 2^k itself may be too large or too small for a double
        z = series * _two_to(half) * _two_to(np.int32(np.int32(k) - half))
        values[out, i] = z if x == x else x


@fused_kernel
def log_row(values: Floats, source: int, out: int) -> None:
    """values[out] = log(values[source]), as k ln(2) + 2 atanh((m - 1) / (m + 1)) for m near 1."""
    for i in range(values.shape[1]):
        x = values[source, i]
        is_small = x < LEAST_NORMAL
        bits = np.float64(x * 2.0**LIFT if is_small else x).view(np.int64)
        k = (bits - ROOT_HALF_BITS) >> 52
        m = np.int64(bits - (k << 52)).view(np.float64)
        s = (m - 1.0) / (m + 1.0)
        series = 0.0
        for coefficient in ATANH_SERIES:
            series = series * (s * s) + coefficient
        power = float(np.int32(k - LIFT if is_small else k))
        z = power * LN2_HIGH + (s * series + power * LN2_LOW)
        special = np.nan if x < 0.0 else -np.inf if x == 0.0 else x
        values[out, i] = z if x > 0.0 and x < np.inf else special

"""Linear or logarithmic axes to suit the values, with few and short numbers along them."""

from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import LogLocator, NullLocator

from ..arrays import Data

LOG_RATIO = 30  # the largest value over the tenth percentile, past which a linear scale hides much
MANY_DECADES = 300  # the largest value over the least, past which only powers of ten are marked
MOST_TICKS = 9  # or matplotlib leaves a short axis with none between the powers of ten
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def spans_decades(values: Data) -> bool:
    """Whether a log scale suits these values. Zeros are let pass."""
    values = np.ravel(values)
    positive = values[values > 0]
    if len(positive) == 0 or values.min() < 0:
        return False
    return bool(positive.max() > LOG_RATIO * np.quantile(positive, 0.1, method="lower"))


def spans_many_decades(values: Data) -> bool:
    return bool(np.nanmax(values) > MANY_DECADES * np.nanmin(values))


def set_scale(ax: Axes, side: Literal["x", "y"], values: Data) -> None:
    """One on which all these values can be seen."""
    values = np.ravel(values)
    axis, set_kind = (ax.xaxis, ax.set_xscale) if side == "x" else (ax.yaxis, ax.set_yscale)
    if not spans_decades(values):
        set_kind("linear")
        ax.locator_params(side, nbins=5, min_n_ticks=3)
        ax.ticklabel_format(axis=side, scilimits=(-3, 5))
    elif values.all():
        set_kind("log")
        log_ticks(axis, (1,) if spans_many_decades(values) else (1, 3))
    else:
        set_kind("symlog", linthresh=10 ** np.ceil(np.log10(values[values > 0].min())))
        ax.locator_params(side, numticks=6)
        _label_plainly(axis)


def log_ticks(axis: Axis, digits: tuple[int, ...]) -> None:
    """At these multiples of the powers of ten."""
    axis.set_major_locator(LogLocator(subs=digits, numticks=MOST_TICKS if digits[1:] else None))
    _label_plainly(axis)


def _label_plainly(axis: Axis) -> None:
    """Mathtext and minor ticks would take most of the time to draw."""
    axis.set_major_formatter(_label)
    axis.set_minor_locator(NullLocator())


def _label(value: float, _: Any = None) -> str:
    """0.01, 3000, 10⁴, 3×10⁴."""
    if value == 0 or 0.01 <= abs(value) < 10_000:
        text = f"{value:g}"
    else:
        digit, exponent = f"{value:.0e}".split("e")
        factor = digit[:-1] if digit.endswith("1") else f"{digit}×"
        text = f"{factor}10{str(int(exponent)).translate(SUPERSCRIPTS)}"
    return text.replace("-", "−")

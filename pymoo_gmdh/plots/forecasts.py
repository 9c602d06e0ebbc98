"""A series and its forecast."""

from matplotlib.axes import Axes
from matplotlib.dates import ConciseDateFormatter
lazy import pandas as pd

from . import style

SHOWN_HORIZONS, LEAST_SHOWN = 10, 200  # of a long history, so that the forecast can be seen


def plot_forecast(
    history: pd.Series, forecast: pd.DataFrame, level: float = 0.9, *, ax: Axes | None = None
) -> Axes:
    """A forecaster's `history_`, then its `forecast` within the interval of that `level`."""
    ax = style.axes(ax)
    history = history.iloc[-max(SHOWN_HORIZONS * len(forecast), LEAST_SHOWN) :]
    dots = {"marker": ".", "markersize": 3, "linewidth": 1}
    ax.plot(history.index, history, color=style.INK, label="Measured", **dots)  # type: ignore[arg-type]
    ax.plot(forecast.index, forecast["forecast"], color=style.BLUE, label="Forecast", **dots)  # type: ignore[arg-type]
    limits = forecast.index, forecast["lower"], forecast["upper"]
    ax.fill_between(*limits, color=style.BLUE, alpha=0.2, label=f"{100 * level:g}% interval")
    if forecast.index.dtype.kind == "M":
        ax.xaxis.set_major_formatter(ConciseDateFormatter(ax.xaxis.get_major_locator()))
    ax.set_ylabel(style.plain(str(history.name)))
    style.legend(ax)
    return ax

"""A front of models: error against size, and objective space with its design points."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from pymoo.core.result import Result
from pymoo.util.nds.non_dominated_sorting import find_non_dominated

from ..arrays import Floats
from ..formula.model import ONE_LINE
from . import style
from .scales import log_ticks, set_scale, spans_decades, spans_many_decades
from .table import front_table

LABELS = {
    "te": "Training error, TE",
    "pe": "Prediction error, PE",
    "mean_te": "Mean TE",
    "mean_pe": "Mean PE",
    "var_te": "Variance of TE",
    "var_pe": "Variance of PE",
}
MOMENTS = ["mean_te", "mean_pe", "var_te", "var_pe"]
# Hollow marks of different shapes and sizes stay legible where one network is several points.
POINTS = {
    "A": ("A: least PE", style.BLUE, "s", 10),
    "B": ("B: least TE", style.PINK, "^", 12),
    "C": ("C: TE and PE balanced", style.GREEN, "D", 12),
    "D": ("D: robust", style.RED, "o", 19),
}
RECOMMENDED: dict[str, Any] = {"label": "recommended", "color": style.INK, "marker": "*", "ms": 9}
HOLLOW: dict[str, Any] = {"fillstyle": "none", "markeredgewidth": 1.6}
LOG_ERRORS = 10  # the largest error over the least, past which the scale is logarithmic


def plot_symbols(front: pd.DataFrame, *, name: str | None = None, ax: Axes | None = None) -> Axes:
    """Error against printed size, for an estimator's `front_` on the target `name`.

    The error is the one by which the models were chosen: the search's RMSE, its relative error
    under that loss, or its log loss for classes. It is not a test error.
    """
    if not isinstance(front, pd.DataFrame) or "symbols" not in front:
        raise TypeError("error against symbols needs a regressor's front_")
    if "relative_error" in front:
        error, errors = "relative error, %", 100 * front["relative_error"]
    else:
        error, column = ("log loss", "log_loss") if "log_loss" in front else ("RMSE", "rmse")
        error, errors = f"{error}: {name}" if name else error, front[column]
    points = np.column_stack([front["symbols"], errors])
    is_network = front["neurons"].to_numpy() > 0

    ax = style.axes(ax)
    ax.axvspan(0.8, ONE_LINE + 0.5, color=style.PALE, alpha=0.4, lw=0, label="fits on one line")
    edge = np.unique(points[find_non_dominated(points)], axis=0)
    ax.step(*edge.T, where="post", color=style.GREY, linewidth=0.8, label="least error so far")
    for label, rows, color, marker in (
        ("formulas", ~is_network, style.BLUE, "o"),
        ("networks", is_network, style.ORANGE, "s"),
    ):
        if rows.any():
            ax.plot(*points[rows].T, marker, color=color, markersize=4, label=label)
    ax.plot(*points[front["short"]].T, "o", color=style.GREEN, ms=15, label="short", **HOLLOW)
    ax.plot(*points[front["recommended"]].T, linestyle="none", **RECOMMENDED)

    ax.set(xscale="log", xlim=(0.8, 1.3 * max(points[:, 0].max(), ONE_LINE)))
    log_ticks(ax.xaxis, (1, 2, 5))
    if errors.max() > LOG_ERRORS * errors.min() > 0:
        ax.set_yscale("log")
        log_ticks(ax.yaxis, (1,) if spans_many_decades(errors) else (1, 2, 5))
    ax.margins(y=0.08)
    ax.set(xlabel="Symbols", ylabel=style.plain(f"Search {error}"))
    style.legend(ax)
    return ax


def plot_front(front: Result | pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """PE against TE, for the result of a GMDH problem or an estimator's `front_`.

    Both are errors that the search minimised, so neither is a test error.
    """
    table = _table(front)
    columns = ["te", "pe"] if "te" in table else MOMENTS[:2]
    return _plane(table, columns, " (log loss)" if "log_loss" in table else " (squared units)", ax)


def plot_variances(front: Result | pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """The variance of PE against that of TE: robust networks lie at the lower left."""
    table = _table(front)
    if "var_pe" not in table:
        raise ValueError("this front has no variances: they come from RobustGMDHProblem")
    return _plane(table, MOMENTS[2:], "", ax)


def plot_objectives(front: Result | pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """All error objectives together: a line for each network, across an axis for each objective."""
    table = _table(front)
    columns = MOMENTS if "var_pe" in table else ["te", "pe"]
    ax = style.axes(ax)
    heights = np.column_stack([_heights(table[column].to_numpy()) for column in columns])
    ax.plot(heights.T, color=style.GREY, linewidth=0.8, alpha=0.5)
    for row, mark in _marks(table):
        ax.plot(heights[row], linewidth=1.5, **mark)

    names = []
    for x, column in enumerate(columns):
        values = table[column]
        names.append(LABELS[column] + "\n(log scale)" * spans_decades(values))
        ax.vlines(x, 0, 1, color=style.INK, linewidth=0.8)
        for y, value in ((-0.11, values.min()), (1.11, values.max())):
            ax.text(x, y, f"{value:.5g}", ha="center", va="center", fontsize="small")
    ax.set_xticks(range(len(columns)), names, fontsize="small")
    ax.set_yticks([0, 1], ["best", "worst"])
    ax.set(xlim=(-0.35, len(columns) - 0.65), ylim=(-0.18, 1.18))
    ax.set(xlabel="Objective", ylabel="Place on the front")
    style.legend(ax)
    return ax


def _plane(table: pd.DataFrame, columns: list[str], unit: str, ax: Axes | None) -> Axes:
    ax = style.axes(ax)
    F = table[columns].to_numpy()
    set_scale(ax, "x", F[:, 0])
    set_scale(ax, "y", F[:, 1])
    ax.plot(*F.T, "o", color=style.GREY, markersize=4, label="models")
    edge = np.unique(F[find_non_dominated(F)], axis=0)
    ax.step(*edge.T, where="post", color=style.GREY, linewidth=0.8, label="front in this plane")
    for row, mark in _marks(table):
        ax.plot(*F[row], linestyle="none", **mark)
    ax.set(xlabel=LABELS[columns[0]] + unit, ylabel=LABELS[columns[1]] + unit)
    ax.margins(0.08)
    style.legend(ax)
    return ax


def _table(front: Result | pd.DataFrame) -> pd.DataFrame:
    return front if isinstance(front, pd.DataFrame) else front_table(front)


def _marks(table: pd.DataFrame) -> Iterator[tuple[int, dict[str, Any]]]:
    """The row of each design point and of the recommended network, and how to draw it."""
    for point, (label, color, marker, size) in POINTS.items():
        for row in np.flatnonzero([point in points for points in table["point"]]):
            yield int(row), {"label": label, "color": color, "marker": marker, "ms": size, **HOLLOW}
    for row in np.flatnonzero(table.get("recommended", [])):
        yield int(row), RECOMMENDED


def _heights(values: Floats) -> Floats:
    """From 0 for the least to 1 for the greatest. On a log scale, zeros lie a decade below."""
    if spans_decades(values):
        values = np.log(values.clip(values[values > 0].min() / 10))
    return (values - values.min()) / (np.ptp(values) or 1.0)

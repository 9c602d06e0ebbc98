"""What each input does to a network's prediction."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from ..arrays import Data
from ..network import GMDHNetwork
from ..robust.sensitivity import spread
from . import style

N_STEPS = 60  # along a response curve
RUG_MARKS = 100  # at evenly spaced ranks of the measured values
SHARES = {"effect": ("of the variation", style.BLUE), "noise": ("of the noise", style.ORANGE)}


def plot_response(
    network: GMDHNetwork,
    X: Data,
    column: str | int,
    *,
    noise: Any = None,
    level: float = 0.9,
    ax: Axes | None = None,
) -> Axes:
    """The prediction as one input crosses its range in X, with the others at their medians.

    The bands are the prediction interval at `level`, if the network has intervals, and two
    standard deviations of the prediction under `noise`, if that is given.
    """
    names = network.columns.inputs
    if column not in names and column not in range(len(names)):
        raise ValueError(f"the network has no input {column!r}; it uses {network.input_names}")
    j = names.index(column) if isinstance(column, str) else column
    table = network.columns.read(X)
    measured = np.quantile(table[:, j], np.linspace(0, 1, RUG_MARKS), method="nearest")

    ax = style.axes(ax)
    style.scale_x(ax, measured)
    scale = ax.xaxis.get_transform()
    low, high = scale.transform(measured[[0, -1]])
    steps = scale.inverted().transform(np.linspace(low, high, N_STEPS))
    rows = np.tile(np.median(table, axis=0), (N_STEPS, 1))
    rows[:, j] = steps
    predicted = network.predict(rows)

    ax.plot(steps, predicted, color=style.BLUE, label="prediction")
    if network.calibration is not None:
        limits = network.predict_interval(rows, level)
        ax.fill_between(steps, *limits, color=style.PALE, label=f"{100 * level:g}% interval")
    if noise is not None:
        width = 2 * spread(network, rows, noise)
        limits = predicted - width, predicted + width
        ax.fill_between(steps, *limits, facecolor=(style.BLUE, 0.2), label="± 2 SD from noise")
    floor, edge = np.full(RUG_MARKS, 0.02), ax.get_xaxis_transform()
    ax.plot(measured, floor, "|", color=style.INK, alpha=0.5, transform=edge, label="measured")
    name = style.with_unit(network, names[j])
    ax.set_xlabel(style.plain(name, width=32, lines=3), labelpad=style.LABEL_PAD)
    ax.set_ylabel(style.plain(style.with_unit(network, network.columns.target), lines=3))
    style.legend(ax)
    return ax


def plot_contributions(shares: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Bars for the table that `GMDHRegressor.contributions` gives, less inputs with no share."""
    shares = shares[shares.any(axis=1)].sort_values("effect", ascending=False, kind="stable")
    ax = style.axes(ax, style.size_for_rows(len(shares)))
    thickness = 0.8 / shares.shape[1]
    for k, column in enumerate(shares):
        label, color = SHARES[column]
        middles = np.arange(len(shares)) - 0.4 + (k + 0.5) * thickness
        ax.barh(middles, shares[column], thickness, color=color, label=label)
    style.name_rows(ax, list(shares.index))
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.locator_params("x", nbins=5, steps=[1, 2, 5, 10])
    ax.set(xlabel="Share in the prediction", ylabel="Input")
    if shares.empty:
        ax.set_xlim(0, 1)
        ax.text(0.5, 0.5, "No input changes the prediction", ha="center", transform=ax.transAxes)
    else:
        style.legend(ax)
    return ax

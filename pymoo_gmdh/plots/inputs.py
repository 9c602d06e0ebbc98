"""What each input does to a network's prediction."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter
from scipy.special import expit

from ..arrays import Data, Floats
from ..formula.columns import Columns
from ..network import GMDHNetwork, NetworkSet
from ..robust.sensitivity import spread
from . import style
from .scales import set_scale

N_STEPS = 60  # along a response curve
RUG_MARKS = 100  # at evenly spaced ranks of the measured values
ROOM_FOR_LEVELS = 30  # characters along a small plot; longer names stand upright
MOST_NAMED = 18  # levels; of more, only some are named
NOISE = "± 2 SD from noise"
SHARES = {"effect": ("of the variation", style.BLUE), "noise": ("of the noise", style.ORANGE)}


def plot_response(
    network: GMDHNetwork | NetworkSet,
    X: Data,
    column: str | int,
    *,
    noise: Any = None,
    level: float = 0.9,
    ax: Axes | None = None,
) -> Axes:
    """The prediction as one input crosses its range or its levels, with the others as usual in X.

    Usual is a number's median, and a category's commonest level. The bands are the prediction
    interval at `level`, if the network has intervals, and two standard deviations of the prediction
    under `noise`, if that is given. For a classifier's `network_`, it draws probabilities.
    """
    models = network if isinstance(network, NetworkSet) else NetworkSet((network,))
    first, names = models.networks[0], models.networks[0].columns.inputs
    if models.networks[1:] and not models.classes:
        raise ValueError("a response has one target: pass one of the set's networks")
    if column not in names and column not in range(len(names)):
        raise ValueError(f"the network has no input {column!r}; it uses {first.input_names}")
    ax = style.axes(ax)
    draw_response(ax, models, X, column if isinstance(column, str) else names[column], noise, level)
    target = style.with_unit(first, first.columns.target)
    ax.set_ylabel(style.plain(f"Probability: {target}" if models.classes else target, lines=3))
    style.legend(ax)
    return ax


def draw_response(
    ax: Axes, models: NetworkSet, X: Data, column: str, noise: Any, level: float = 0.9
) -> None:
    """All but the legend and the vertical label, which several responses can share."""
    first = models.networks[0]
    j = first.columns.inputs.index(column)
    table, levels = first.columns.read(X, gaps=True), first.columns.categories.get(j)
    if np.isnan(table[:, j]).all():
        raise ValueError(f"X has no value of {column!r}")

    steps = _level_steps(ax, levels) if levels else _number_steps(ax, table[:, j])
    rows = np.tile(_usual_row(table, first.columns), (len(steps), 1))
    rows[:, j] = steps
    curves, bands = _responses(models, first.columns.written(rows), noise, level)
    for place, (label, values) in enumerate(curves.items()):
        ax.plot(steps, values, "o" if levels else "-", color=style.color(place), label=label)
    for label, (low, high) in bands.items():
        color = (style.BLUE, 0.2) if label == NOISE else style.PALE
        if levels:
            ax.vlines(steps, low, high, colors=[color], linewidth=7, label=label, zorder=1)
        else:
            ax.fill_between(steps, low, high, facecolor=color, label=label)
    if not levels:
        _draw_rug(ax, table[:, j])

    name = style.plain(style.with_unit(first, column), width=32, lines=3)
    ax.set_xlabel(name, labelpad=style.LABEL_PAD)
    if models.classes:
        ax.set_ylim(-0.06, 1.03)


def _responses(
    models: NetworkSet, rows: pd.DataFrame, noise: Any, level: float
) -> tuple[dict[str, Floats], dict[str, Floats]]:
    """The curves, and the bands (2, rows), by their labels."""
    network, *others = models.networks
    if others:
        chances = dict(zip(models.classes, models.predict_proba(rows).T, strict=True))
        return {style.plain(name, 20): chances[name] for name in sorted(chances)}, {}
    predicted, bands = network.predict(rows), {}
    if network.calibration is not None:
        bands[f"{100 * level:g}% interval"] = np.array(network.predict_interval(rows, level))
    if noise is not None:
        limits = predicted + np.outer([-2, 2], spread(network, rows, noise))
        bands[NOISE] = limits.clip(*network.limits)
    if not models.classes:
        return {"prediction": predicted}, bands
    label = f"probability of {style.plain(models.classes[0], 20)}"
    return {label: expit(predicted)}, {name: expit(band) for name, band in bands.items()}


def _usual_row(table: Floats, columns: Columns) -> Floats:
    frame = pd.DataFrame(table)
    row = frame.median().to_numpy(copy=True)
    for j in columns.categories:
        row[j] = frame[j].mode().iloc[0]
    return row


def _number_steps(ax: Axes, values: Floats) -> Floats:
    """Even steps along the axis, whose scale is set to suit the values."""
    measured = _ranked(values)
    set_scale(ax, "x", measured)
    scale = ax.xaxis.get_transform()
    low, high = scale.transform(measured[[0, -1]])
    return scale.inverted().transform(np.linspace(low, high, N_STEPS))


def _level_steps(ax: Axes, levels: Sequence[str]) -> Floats:
    """The levels' codes, under which the axis shows their names."""
    names = [style.plain(name or "(blank)", 14, 1) for name in levels]
    is_crowded = len(names) * max(map(len, names)) > ROOM_FOR_LEVELS
    every = -(-len(names) // MOST_NAMED)
    turn = 90 * is_crowded
    ax.set_xticks(range(0, len(names), every), names[::every], rotation=turn, fontsize="small")
    ax.set_xlim(-0.6, len(names) - 0.4)
    return np.arange(len(names), dtype=float)


def _draw_rug(ax: Axes, values: Floats) -> None:
    floor, edge = np.full(RUG_MARKS, 0.02), ax.get_xaxis_transform()
    marks = _ranked(values)
    ax.plot(marks, floor, "|", color=style.INK, alpha=0.5, transform=edge, label="measured")


def _ranked(values: Floats) -> Floats:
    return np.nanquantile(values, np.linspace(0, 1, RUG_MARKS), method="nearest")


def plot_contributions(shares: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Bars for the table that an estimator's `contributions` gives, less inputs with no share."""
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
    whole = "in the prediction" if shares.shape[1] > 1 else SHARES[shares.columns[0]][0]
    ax.set(xlabel=f"Share {whole}", ylabel="Input")
    if shares.empty:
        ax.set_xlim(0, 1)
        ax.text(0.5, 0.5, "No input changes the prediction", ha="center", transform=ax.transAxes)
    elif shares.shape[1] > 1:
        style.legend(ax)
    return ax

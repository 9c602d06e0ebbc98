"""How far predictions fall from measurements: row by row, and over noisy tables."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ..arrays import Data, Floats
from ..formula.columns import Columns, codes_of, target_name
from ..formula.dataset import Dataset
from ..network import GMDHNetwork
from ..options import check_count
from ..robust.monte_carlo import VALUES_PER_DRAW
from ..robust.problems import WORST
from ..robust.uncertainty import Noise
from . import style
from .scales import set_scale
from .style import MOST_POINTS

SQUARE = 5.2, 5.0  # inches
DOTS: dict[str, Any] = {"color": style.BLUE, "alpha": 0.6, "markersize": 3.7, "markeredgewidth": 0}


def plot_predictions(
    measured: Data, predicted: Data, *, name: str | None = None, ax: Axes | None = None
) -> Axes:
    """Predicted against measured values of the target `name`. Of many rows, a sample is drawn."""
    name = target_name(measured) if name is None else name
    pairs, ax = _pairs(measured, predicted), style.axes(ax, SQUARE)
    set_scale(ax, "x", pairs)
    set_scale(ax, "y", pairs)
    ax.plot(*pairs.T, "o", **DOTS)
    ends = [np.nanmin(pairs), np.nanmax(pairs)]
    ax.plot(ends, ends, color=style.INK, linewidth=0.8, label="predicted = measured")
    ax.set_xlabel(style.plain(f"Measured {name}", width=48), labelpad=style.LABEL_PAD)
    ax.set_ylabel(style.plain(f"Predicted {name}", width=48))
    ax.set_box_aspect(1)
    ax.legend(loc="lower right", bbox_to_anchor=(1, 1), frameon=False, fontsize="small")
    return ax


def plot_residuals(
    measured: Data, predicted: Data, *, name: str | None = None, ax: Axes | None = None
) -> Axes:
    """Measured less predicted, against the prediction. A curve or a funnel shows a poor fit."""
    name = target_name(measured) if name is None else name
    (measured, predicted), ax = _pairs(measured, predicted).T, style.axes(ax, style.SIZE)
    set_scale(ax, "x", predicted)
    ax.plot(predicted, measured - predicted, "o", **DOTS)
    ax.axhline(0, color=style.INK, linewidth=0.8)
    ax.set_xlabel(style.plain(f"Predicted {name}", width=48), labelpad=style.LABEL_PAD)
    ax.set_ylabel("Measured less predicted")
    return ax


def _pairs(measured: Data, predicted: Data) -> Floats:
    if np.size(measured) != np.size(predicted):
        raise ValueError(f"{np.size(measured)} measurements, but {np.size(predicted)} predictions")
    pairs = np.column_stack([np.ravel(measured), np.ravel(predicted)]).astype(float)
    if len(pairs) > MOST_POINTS:
        return np.random.default_rng(0).choice(pairs, MOST_POINTS, replace=False)
    return pairs


def plot_error_distributions(
    networks: Mapping[str, GMDHNetwork],
    X: Data,
    y: Data,
    noise: Any,
    *,
    n_samples: int = 500,
    seed: int | None = 0,
    ax: Axes | None = None,
) -> Axes:
    """Each named network's RMSE, or log loss for classes, over noisy versions of the table X, y.

    A box holds the middle half of the tables and its whiskers 90%; the rest are dots. These are
    test errors only if the rows had no part in fitting or choosing the networks.
    """
    check_count("the number of networks", len(networks), 1)
    check_count("n_samples", n_samples, 2)
    first = next(iter(networks.values()))
    table = _table(X, y, first.columns)
    errors = _noisy_errors(list(networks.values()), table, noise, n_samples, seed)

    ax = style.axes(ax, style.size_for_rows(len(networks) + 1))
    set_scale(ax, "x", errors)
    ax.boxplot(
        errors.T,
        positions=range(len(networks)),
        orientation="horizontal",
        whis=(5, 95),
        widths=0.55,
        manage_ticks=False,
        patch_artist=True,
        boxprops={"facecolor": style.PALE},
        medianprops={"color": style.RED, "linewidth": 1.5},
        flierprops={"marker": ".", "markersize": 3, "markeredgecolor": style.GREY},
    )
    style.name_rows(ax, list(networks))
    target = style.with_unit(first, first.columns.target)
    error = "Log loss" if first.columns.classes else "RMSE"
    ax.set(xlabel=style.plain(f"{error} on {n_samples} noisy tables: {target}", 60), ylabel="Model")
    return ax


def _table(X: Data, y: Data, columns: Columns) -> Dataset:
    """For classes: the rows that have one of them, with 1 for the first and 0 for the others."""
    if not columns.classes:
        return Dataset.of(X, y, columns=columns, gaps=True)
    codes = codes_of(np.ravel(y).tolist(), columns.classes)
    if (codes < 0).all():
        raise ValueError(f"y has none of the classes {columns.classes}")
    return Dataset.of(X, codes == 0, columns=columns, gaps=True).rows(np.flatnonzero(codes >= 0))


def _noisy_errors(
    networks: list[GMDHNetwork], table: Dataset, stated: Any, n_samples: int, seed: int | None
) -> Floats:
    """(networks, tables). All networks see the same tables."""
    noise, rng = Noise.of(stated, table.columns), np.random.default_rng(seed)
    if noise.exact:
        raise ValueError("state the table's noise, such as noise='5%'")
    columns, errors = table.stacked(), []
    step = max(VALUES_PER_DRAW // columns.size, 1)
    with np.errstate(over="ignore", invalid="ignore"):
        for start in range(0, n_samples, step):
            tables = noise.draw(columns, min(step, n_samples - start), rng)
            errors.append([_errors(network, tables) for network in networks])
    return np.hstack(errors)


def _errors(network: GMDHNetwork, tables: Floats) -> Floats:
    """One for each of the tables (columns, tables, rows), whose last column is the target."""
    X, y = tables[:-1].reshape(len(tables) - 1, -1).T, tables[-1]
    used = X[:, list(network.used_inputs)]
    values = network.predict_read(X) if np.isnan(used).any() else network.predict_used(used)
    values = values.reshape(y.shape)
    if network.columns.classes:
        return np.mean(np.logaddexp(0, values) - y * values, axis=1)
    return np.sqrt(np.fmin(np.mean((y - values) ** 2, axis=1), WORST))

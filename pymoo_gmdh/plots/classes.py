"""How well probabilities tell classes apart, and whether they come true."""

from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.axes import Axes

from ..arrays import Bools, Data, Floats
from ..formula.columns import codes_of, level_of
from . import style

SIZE = 6.6, 4.4  # inches: a square, and a legend beside it
MOST_BINS, ROWS_A_BIN = 10, 20
MOST_STEPS = 500  # of a curve; more only swell a vector image


def plot_roc(
    measured: Data, probabilities: Data, classes: Sequence, *, ax: Axes | None = None
) -> Axes:
    """The rows of a class that are found, against the others that are taken for it.

    `probabilities` is (rows, `classes`), as from `predict_proba`. Each class has a curve, or only
    the second if there are two.
    """
    ax = style.axes(ax, SIZE)
    for name, is_class, chances, color in _each_class(measured, probabilities, classes):
        false, true = (_shares_above(chances[rows], chances) for rows in (~is_class, is_class))
        kept = np.unique(np.linspace(0, len(true) - 1, MOST_STEPS).round().astype(int))
        ax.plot(false[kept], true[kept], color=color, label=name)
    return _square(ax, "guessing", "Other rows taken for the class", "Rows of the class found")


def plot_reliability(
    measured: Data, probabilities: Data, classes: Sequence, *, ax: Axes | None = None
) -> Axes:
    """How often a class was measured, among rows that were given a like probability of it.

    The arguments are those of `plot_roc`. Each point stands for an equal share of the rows.
    """
    ax = style.axes(ax, SIZE)
    for name, is_class, chances, color in _each_class(measured, probabilities, classes):
        n_bins = int(np.clip(len(chances) // ROWS_A_BIN, 2, MOST_BINS))
        edges = np.quantile(chances, np.arange(1, n_bins) / n_bins)
        bins = np.unique(np.digitize(chances, edges), return_inverse=True)[1]
        means = [np.bincount(bins, values) / np.bincount(bins) for values in (chances, is_class)]
        ax.plot(*means, "o-", color=color, markersize=4, linewidth=1, label=name)
    return _square(ax, "as predicted", "Predicted probability", "Measured share of the rows")


def _shares_above(some: Floats, chances: Floats) -> Floats:
    """The share of `some` at or above a threshold, as it falls through all the `chances`."""
    thresholds = np.append(np.inf, np.unique(chances)[::-1])
    return 1 - np.searchsorted(np.sort(some), thresholds) / len(some)


def _each_class(
    measured: Data, probabilities: Data, classes: Sequence
) -> Iterator[tuple[str, Bools, Floats, str]]:
    """The label, rows, probabilities and colour of those that some rows have, and others not."""
    names, probabilities = list(map(level_of, classes)), np.asarray(probabilities, float)
    codes = codes_of(np.ravel(measured).tolist(), names)
    if probabilities.shape != (len(codes), len(names)):
        raise ValueError(
            f"probabilities must have the shape {len(codes), len(names)}, not {probabilities.shape}"
        )
    if (codes < 0).any():
        raise ValueError(f"row {np.argmin(codes)} of measured has none of the classes {names}")
    for place, k in enumerate(range(len(names) == 2, len(names))):
        if 0 < np.sum(codes == k) < len(codes):
            yield style.plain(names[k], 20), codes == k, probabilities[:, k], style.color(place)


def _square(ax: Axes, diagonal: str, across: str, up: str) -> Axes:
    ax.plot([0, 1], [0, 1], "--", color=style.GREY, linewidth=0.8, label=diagonal, zorder=1)
    ax.set(xlabel=across, ylabel=up, xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), box_aspect=1)
    style.legend(ax)
    return ax

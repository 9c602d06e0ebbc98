"""Gross errors, such as a mistyped cell.

A robust regression picks out suspects. A formula is then grown on the other rows, and a suspect is
an error only if that formula too is far from it. So a steep but lawful tail stays.
"""

from collections.abc import Callable
from itertools import compress
from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..formula.dataset import Dataset
from .robust_fit import ratio_scale, robust_predictions

LEAST_ROWS = 15
MOST_OUTLYING = 0.05  # of the rows: more than that are the table's nature
GROSS = 8.0  # standard deviations
APART = 2.5  # times as far out as any row that stays. A real tail thins out gradually
BAND_ROWS, MOST_BANDS = 25, 10  # the scatter is measured in bands of similar predictions
LEAST_SCATTER = 1e-4  # of the target's spread: the least scatter that is believed
LEAST_LEVELS = 5  # a column with fewer different values has no spread to judge a value by
WIDE_GAP, ABSURD_GAP = 0.4, 5.0  # from an input to the other rows' values, in widths of their range

Predictor = Callable[[Floats], Floats]


class Outlier(NamedTuple):
    """`column` is the input that is suspect, or -1 for the target."""

    row: int
    column: int


def find_outliers(
    table: Dataset, model_of: Callable[[Ints], Predictor], filled: Bools
) -> list[Outlier]:
    """`model_of` gives a flexible model of some rows. It is called only if there are suspects.

    The cells in `filled` (rows, inputs) were missing, and might have had any value in their range.
    """
    if len(table) < LEAST_ROWS or len(np.unique(table.y)) <= LEAST_LEVELS:
        return []
    most = max(int(MOST_OUTLYING * len(table)), 1 + (len(table) >= 2 * LEAST_ROWS))
    gaps = {
        Outlier(row, j): gap
        for j in table.columns.numeric
        for row, gap in _far_values(table.X[:, j], most)
    }
    rough = _distances(table.y, robust_predictions(table.scored))
    suspects = {row: Outlier(row, -1) for row in _apart(rough, most).tolist()}
    suspects |= {cell.row: cell for cell in sorted(gaps, key=gaps.__getitem__)}
    if not 0 < len(suspects) <= 2 * most:
        return []
    others = np.setdiff1d(np.arange(len(table)), list(suspects))
    predict = model_of(others)
    predicted, rows = predict(table.X), list(suspects)
    # Past the other rows, the formula is trusted for only half of the change that it predicts.
    within = predict(table.X[rows].clip(*table.rows(others).ranges))
    doubt = np.nan_to_num(np.abs(predicted[rows] - within) / 2)
    for j in np.flatnonzero(filled[rows].any(axis=0)):
        is_unknown = filled[rows] & (np.arange(filled.shape[1]) == j)
        ends = [predict(np.where(is_unknown, end, table.X[rows])) for end in table.ranges]
        doubt += np.nan_to_num(np.abs(ends - predicted[rows]).max(axis=0))
    errors, unexplained = table.y[rows] - predicted[rows], np.abs(table.y[rows] - within)
    predicted[rows] += np.clip(errors, -doubt, doubt)
    distances = _distances(table.y, predicted)
    is_far = distances[rows] > max(GROSS, APART * distances[others].max())
    # An absurd input stands only if the formula needs it to explain the row.
    is_absurd = np.array([gaps.get(suspect, 0) >= ABSURD_GAP for suspect in suspects.values()])
    is_needed = unexplained > APART * np.abs(errors)
    return sorted(compress(suspects.values(), is_far | (is_absurd & ~is_needed)))


def _distances(measured: Floats, predicted: Floats) -> Floats:
    """Each residual in standard deviations of similar rows': absolute, or relative if less."""
    predicted = np.nan_to_num(predicted, nan=1e300).clip(-1e300, 1e300)
    floor = LEAST_SCATTER * np.median(np.abs(measured - np.median(measured))) + 1e-300
    errors, sizes = np.abs(measured - predicted), np.abs(predicted) + floor
    n_bands = np.clip(len(measured) // BAND_ROWS, 1, MOST_BANDS)
    distances = np.empty(len(measured))
    for band in np.array_split(np.argsort(predicted, kind="stable"), n_bands):
        both = errors[band] / [np.ones(len(band)), sizes[band]]
        scatter = np.quantile(both, 0.9, axis=1, method="lower", keepdims=True) / 1.645
        least = floor / np.array([[1], [np.median(sizes[band])]])
        absolute, relative = both / np.maximum(scatter, least)
        is_wild = sizes[band] > APART * np.abs(measured).max()  # then no share of it means much
        distances[band] = np.where(is_wild, absolute, np.minimum(absolute, relative))
    return distances


def _apart(distances: Floats, most: int) -> Ints:
    """The rows that lie beyond a clear gap from all the others."""
    order = np.argsort(-distances, kind="stable")[: most + 1]
    far, following = distances[order[:-1]], distances[order[1:]]
    return order[: np.flatnonzero(far > np.maximum(GROSS, APART * following)).max(initial=-1) + 1]


def _far_values(values: Floats, most: int) -> list[tuple[int, float]]:
    """Rows whose value lies beyond a wide gap, on a ratio scale too; and that gap."""
    found: list[tuple[int, float]] = []
    for sign in 1, -1:
        ends = np.sort(
            sign * values[np.argpartition(sign * values, len(values) - most - 1)[-most - 1 :]]
        )
        other_end = np.quantile(sign * values, MOST_OUTLYING)
        points = np.append(other_end, ends)
        raw, scaled = (
            np.diff(p[1:]) / np.maximum(p[1:-1] - p[0], 1e-300)
            for p in (points, sign * ratio_scale(sign * points, values))
        )
        wide = np.flatnonzero((raw > WIDE_GAP) & (scaled > WIDE_GAP))
        if len(wide) and len(np.unique(values[sign * values <= ends[wide[0]]])) >= LEAST_LEVELS:
            rows = np.flatnonzero(sign * values > ends[wide[0]])
            gaps = (sign * values[rows] - ends[wide[0]]) / (ends[wide[0]] - other_end + 1e-300)
            found += zip(rows.tolist(), gaps.tolist(), strict=True)
    return found

"""Whether a table's rows are a series, in which each follows on from the last.

The sign is that neighbouring rows have alike residuals. A sorted table has that too, wherever the
fit is poor, so a sorted table counts only if it is sorted by a clock.
"""

import re

import numpy as np
lazy import pandas as pd
lazy from scipy.interpolate import BSpline

from ..arrays import Floats
from ..formula.dataset import Dataset

LEAST_ROWS, MOST_ROWS = 30, 5000
ALIKE = 0.4  # the least rank correlation of neighbouring residuals
SIGNIFICANT = 3.5  # and in standard errors of that of independent rows
DESIGN_SHARE = 0.25  # a table is a design if no input has this many values for each row
RUNS = 3  # of each class: with fewer, the table was put together class by class
ROWS_A_TERM, ROWS_A_KNOT = 4, 20
EVEN = 0.15  # a clock's steps differ by less than this share, as months do
CALENDAR_NAME = re.compile(r"(.*[\W_])?(year|date|quarter|month|week|day)s?([\W_].*)?", re.I)


def is_series(table: Dataset) -> bool:
    """Whether the rows, as they stand, follow each other in time or along some path."""
    X, y = table.X[:MOST_ROWS], table.y[:MOST_ROWS]
    if len(y) < LEAST_ROWS or _is_sorted(y):
        return False
    if table.columns.classes and np.count_nonzero(np.diff(y)) < RUNS * len(table.columns.classes):
        return False
    varying = np.flatnonzero(np.ptp(X, axis=0) > 0)
    if not any(len(np.unique(X[:, j])) > DESIGN_SHARE * len(y) for j in varying):
        return False
    keys = [j for j in varying if _is_sorted(X[:, j])]
    others = X[:, [j for j in varying if j not in keys]]
    trend = np.ones((len(y), 1))
    if keys:
        clocks = [table.columns.inputs[j] for j in keys if _is_even(np.diff(X[:, j]))]
        trend = _splines(len(y))
        is_named = any(map(CALENDAR_NAME.fullmatch, clocks))
        if not is_named and not (clocks and any(_wanders(column, trend) for column in others.T)):
            return False
    inputs = (others - others.mean(axis=0)) / others.std(axis=0)
    terms = np.hstack([trend, inputs, inputs**2])[:, : len(y) // ROWS_A_TERM]
    return _wanders(y, terms)


def _wanders(values: Floats, terms: Floats) -> bool:
    """Whether neighbouring rows are alike in what these terms leave unexplained."""
    values = values - values.mean()
    residuals = values - terms @ np.linalg.lstsq(terms, values)[0]
    if residuals.std() <= 1e-6 * values.std():
        return False
    ranks = pd.Series(residuals).rank().to_numpy() - (len(values) + 1) / 2
    correlation = ranks[1:] @ ranks[:-1] / (ranks @ ranks)
    return bool(correlation > max(ALIKE, SIGNIFICANT / np.sqrt(len(values))))


def _splines(n_rows: int) -> Floats:
    """Cubic splines that follow any slow change along the rows."""
    knots = np.linspace(0, 1, min(n_rows // ROWS_A_KNOT, 8) + 2)
    return BSpline.design_matrix(np.linspace(0, 1, n_rows), np.pad(knots, 3, "edge"), 3).toarray()


def _is_sorted(values: Floats) -> bool:
    steps = np.diff(values)
    return bool(steps.min() >= 0 or steps.max() <= 0)


def _is_even(steps: Floats) -> bool:
    """All but a few gaps, that is."""
    usual = np.median(steps)
    return bool(usual and np.mean(np.abs(steps / usual - 1) < EVEN) > 0.7)

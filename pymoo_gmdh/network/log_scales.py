"""Logarithmic scales for skewed columns.

A column becomes log(x - origin), with the origin set from its spread and shape alone. A change
of units or of zero therefore changes no prediction.
"""

import numpy as np

from ..arrays import Floats
from ..formula.dataset import Dataset

SKEWED = 0.5  # skewness from which a logarithm is worth trying
LEAST_LEVELS = 5  # a quadratic already fits a column with few different values
GAPS = 2.0 ** np.arange(2, -7.5, -0.5)  # from origin to least value, in ranges; gentlest first
SHAPE_ROWS = 5000  # enough to judge a shape


def scale_choices(data: Dataset) -> list[Floats]:
    """Origins for the inputs and target (NaN for none): no logarithms, inputs only, and all."""
    origins = np.array([_origin(column) for column in (*data.X.T, data.y)])
    origins[list(data.columns.categories)] = np.nan
    choices = [np.full(len(origins), np.nan)]
    if not np.isnan(origins[:-1]).all():
        choices.append(np.append(origins[:-1], np.nan))
    if not np.isnan(origins[-1]):
        choices.append(origins)
    return choices


def _origin(column: Floats) -> float:
    """The farthest origin that takes away the column's skew."""
    least, width = column.min(), np.ptp(column)
    sample = column[:: -(-len(column) // SHAPE_ROWS)]
    if (
        len(np.unique(sample)) < LEAST_LEVELS
        or _skewness(sample := (sample - least) / width) < SKEWED
    ):
        return np.nan
    gap = next((gap for gap in GAPS if _skewness(np.log(sample + gap)) <= 0), GAPS[-1])
    origin = least - gap * width
    return origin if least - origin > 1e4 * np.spacing(abs(least)) else np.nan


def _skewness(values: Floats) -> float:
    centred = values - values.mean()
    squares = centred * centred
    return (squares * centred).mean() / squares.mean() ** 1.5

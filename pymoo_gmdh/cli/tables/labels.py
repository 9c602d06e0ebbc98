"""The columns that say where or when each row was measured."""

from collections.abc import Sequence

import numpy as np

from ...errors import InputError
from .columns import Column
from .messages import quoted


def labels_of(column: Column) -> np.ndarray:
    """Each row's label, or "". A name that is written once, above blank cells, holds for them."""
    names = np.strings.strip(column.cells)
    written = np.flatnonzero(names != "")
    if 0 < 2 * len(written) <= len(names) and len(set(names[written])) == len(written):
        names[written[0] :] = names[written].repeat(np.diff(written, append=len(names)))
    return names


def label_columns(columns: Sequence[Column]) -> list[Column]:
    """Those that name each row's site or specimen, with the fewest levels first."""
    from ...screening.groups import is_label

    levels = {}
    for column in columns:
        values = column.values if column.is_numeric else labels_of(column)
        is_whole = np.isfinite(values).all() if column.is_numeric else (values != "").all()
        if is_whole and is_label(column.name, values, not column.is_numeric):
            levels[column] = len(np.unique(values))
    return sorted(levels, key=levels.__getitem__)


def times_of(column: Column) -> np.ndarray:
    """Numbers that rise with time, and NaN where a cell is blank."""
    import pandas as pd

    if column.is_numeric:
        return column.values
    dates = pd.to_datetime(column.cells.astype(object), format="ISO8601", errors="coerce")
    if (unread := dates.isna() & column.words).any():
        raise InputError(
            f"Column {quoted(column.name)} has {column.cite(unread, 1)}, which is no date."
        )
    return np.where(dates.isna(), np.nan, dates.asi8)

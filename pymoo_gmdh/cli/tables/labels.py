"""The columns that say where each row was measured."""

from collections.abc import Sequence

import numpy as np

from .columns import Column


def labels_of(column: Column) -> np.ndarray:
    """Each row's label, or "". A name that is written once, above blank cells, holds for them."""
    names = np.strings.strip(column.cells)
    written = np.flatnonzero(names != "")
    if 0 < 2 * len(written) <= len(names) and len(set(names[written])) == len(written):
        names[written[0] :] = names[written].repeat(np.diff(written, append=len(names)))
    return names


def label_columns(columns: Sequence[Column]) -> list[Column]:
    """Those that name each row's site or specimen, with the fewest levels first."""
    from ...screening.roles import role_of

    levels = {}
    for column in columns:
        values = column.values if column.is_numeric else labels_of(column)
        is_whole = np.isfinite(values).all() if column.is_numeric else (values != "").all()
        if is_whole and role_of(column.name, values, not column.is_numeric) == "label":
            levels[column] = len(np.unique(values))
    return sorted(levels, key=levels.__getitem__)

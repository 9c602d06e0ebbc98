"""Taking from a table the inputs that a model is applied to."""

from collections.abc import Mapping, Sequence

import numpy as np

from ...formula.columns import codes_of
from .columns import Column
from .kinds import TypedColumn, numeric
from .levels import levels_of
from .messages import quoted
from .names import require_each_once
from .table import Table


def input_matrix(
    table: Table,
    names: Sequence[str],
    levels: Mapping[str, Sequence[str]] | None = None,
    may_be_empty: bool = False,
) -> tuple[np.ndarray, list[str]]:
    """A (rows, names) matrix with NaN for cells that aren't numbers, and notes on the cells.

    A column that has `levels` is read as their codes.
    """
    columns = [table.column(name) for name in names]
    require_each_once([column.name for column in columns])
    matrix, notes = np.empty((table.shape[0], len(names))), []
    for k, (name, column) in enumerate(zip(names, columns, strict=True)):
        if name != column.name:
            notes.append(f"Took {quoted(column.name)} for {quoted(name)}.")
        if levels and name in levels:
            read = levels_of(column, levels[name])
            matrix[:, k] = codes_of(read.names.tolist(), levels[name])
            notes += read.notes
        else:
            is_empty = np.isnan(column.values).all() and not column.words.any()
            matrix[:, k] = np.nan if is_empty and may_be_empty else numeric(column).values
            notes += column.notes
    return matrix, notes


def measured_columns(table: Table) -> list[Column]:
    """Those that look like measurements, however many gaps they have."""
    numbers = (TypedColumn(column) for column in table.columns if column.is_numeric)
    return [c.column for c in numbers if not c.has_levels and not c.why_unfit(~c.gaps)]

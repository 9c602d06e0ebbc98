"""From a file to named columns."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ...errors import InputError
from .columns import Column, find_decimal, settle
from .grid import MAX_BYTES, Grid, check_size
from .layout import find_layout
from .messages import counted, listed, quoted
from .names import distinct_names, find_name
from .numerals import COMMA, read_numerals
from .text import read_text
from .workbook import SIGNATURES, read_workbook


@dataclass(eq=False)
class Table:
    """A file's data rows, without titles, totals, blank rows and blank unnamed columns."""

    columns: list[Column]
    notes: list[str]  # what was read and what was skipped
    decimal: str  # the file's decimal mark, "." or ","
    _grid: Grid = field(repr=False)
    _rows: np.ndarray = field(repr=False)
    _positions: list[int] = field(repr=False)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def shape(self) -> tuple[int, int]:
        return len(self._rows), len(self.columns)

    @property
    def separator(self) -> str | None:
        """The character between a text file's cells; None for a sheet."""
        return self._grid.separator

    def column(self, name: str) -> Column:
        """Find a column, forgiving case and spacing. The error gives the nearest names."""
        return self.columns[find_name(name, self.names, "column")]

    def rows(self) -> Iterator[list[str]]:
        """Each data row's cells as the file has them, in the order of `names`."""
        for row in self._rows:
            cells = self._grid.cells[row].tolist()
            yield [cells[position] for position in self._positions]

    def place(self, rows: int | np.ndarray) -> str:
        """Name data rows, by index or mask, as the user sees them: `line 7` or `rows 4, 9`."""
        return self._grid.place(*np.atleast_1d(self._rows[rows]))


def read_table(
    path: str | os.PathLike[str],
    sheet: str | None = None,
    *,
    header: int | None = None,
    decimal: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
) -> Table:
    """Read delimited text or a workbook, told apart by content. Raises `InputError`.

    Each option is worked out from the file unless given, and messages call it `--option`.

    Args:
        sheet: A workbook's sheet, by name.
        header: The line or sheet row of the column names, from 1; 0 if there are none.
        decimal: "point" or "comma".
        separator: "comma", "semicolon", "tab", "bar" or "space".
        encoding: A Python codec's name.
    """
    path = Path(path)
    grid = _read_grid(path, sheet, separator, encoding)
    numerals = [
        read_numerals(cells, None if grid.stored is None else grid.stored[:, position])
        for position, cells in enumerate(grid.cells.T)
    ]
    layout = find_layout(grid, numerals, header)
    rows = layout.rows
    positions = [
        position
        for position, name in enumerate(layout.names)
        if name or (np.strings.strip(grid.cells[rows, position]) != "").any()
    ]
    typed = [layout.names[position] for position in positions]
    numerals = [numerals[position].take(rows) for position in positions]
    found = find_decimal(numerals, grid.separator, decimal)

    columns = []
    for name, position, read in zip(distinct_names(typed), positions, numerals, strict=True):
        unit, named = layout.units[position], bool(layout.names[position])
        column = Column(name, unit, named, read.values, read.words, grid, rows, position)
        settle(column, read, found)
        columns.append(column)

    has_commas = found.mark == COMMA
    notes = [
        f"Read {counted(len(rows), 'row')} and {counted(len(columns), 'column')} from {path.name} "
        f"({grid.source}{', decimal commas' if has_commas else ''}).",
        *layout.notes,
    ]
    repeats = [c.name for c, name in zip(columns, typed, strict=True) if name and name != c.name]
    if repeats:
        notes.append(f"Numbered the repeated column names: {listed(repeats, quoted)}.")
    return Table(columns, notes, "," if has_commas else ".", grid, rows, positions)


def _read_grid(path: Path, sheet: str | None, separator: str | None, encoding: str | None) -> Grid:
    try:
        check_size(path.stat().st_size, MAX_BYTES, "bytes")
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"Can't open {path}: {error.strerror}. Check the path.") from None
    if data.startswith(SIGNATURES):
        grid = read_workbook(data, sheet)
    elif sheet is not None:
        raise InputError(f"{path.name} is a text file, which has no sheets: leave out --sheet.")
    else:
        grid = read_text(data, encoding, separator)
    if not grid.cells.size:
        raise InputError(
            f"Found no cells in {path.name}: check the {'sheet' if sheet else 'file'}."
        )
    return grid

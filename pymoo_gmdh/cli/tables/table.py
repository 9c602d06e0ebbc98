"""From a file to named columns."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ...errors import InputError
from .columns import Column, blank_codes
from .delimited import TextFile
from .grid import MAX_BYTES, CellGrid, Source, check_size
from .messages import counted, listed, quoted
from .names import distinct_names, find_name
from .rows import find_rows
from .workbook import SIGNATURES, read_workbook


@dataclass(eq=False)
class Table:
    """A file's data rows, without titles, totals, blank rows and blank unnamed columns."""

    columns: list[Column]
    notes: list[str]  # what was read and what was skipped
    decimal: str  # the file's decimal mark, "." or ","
    _grid: CellGrid = field(repr=False)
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
        return self.columns[find_name(name, self.names, "column", self._grid.source.advice)]

    def split(self, lists: Sequence[str]) -> list[str]:
        """The names in an option, parted at commas unless the whole is one column's name."""
        return [n for text in lists for n in ([text] if text in self.names else text.split(","))]

    def rows(self) -> Iterator[list[str]]:
        """Each data row's cells as the file has them, in the order of `names`."""
        padding = [""] * len(self._grid.values)
        for row in self._rows:
            cells = self._grid.text(row) + padding
            yield [cells[position] for position in self._positions]

    @property
    def lines(self) -> np.ndarray:
        """Each data row's line in the file, or its row on the sheet."""
        return self._grid.lines[self._rows]

    def place(self, rows: int | np.ndarray) -> str:
        """Name data rows, by index or mask, as the user sees them: `line 7` or `rows 4, 9`."""
        return self._grid.place(self._rows[rows])


@np.errstate(over="ignore")  # in comparing values such as 1e308
def read_table(
    path: str | os.PathLike[str],
    sheet: str | None = None,
    *,
    header: int | None = None,
    decimal: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    missing: Sequence[str] = (),
    summary: Sequence[str] = (),
) -> Table:
    """Read delimited text or a workbook, told apart by content. Raises `InputError`.

    Each option is worked out from the file unless given, and messages call it `--option`.

    Args:
        sheet: A workbook's sheet, by name.
        header: The line or sheet row of the column names, from 1; 0 if there are none.
        decimal: "point" or "comma".
        separator: "comma", "semicolon", "tab", "bar" or "space".
        encoding: A Python codec's name.
        missing: Numbers that stand for no reading. With "none", no others are looked for.
        summary: Lines of totals or statistics, such as "32,33". With "none", likewise.
    """
    path = Path(path)
    grid = CellGrid(_open(path, sheet, separator, encoding), decimal)
    if not len(grid.lines):
        raise InputError(
            f"Found no cells in {path.name}: check the {'sheet' if sheet else 'file'}."
        )
    found = find_rows(grid, header, summary)
    rows = found.rows
    filled = grid.take(grid.kinds, rows).max(axis=1)
    positions = [position for position, name in enumerate(found.names) if name or filled[position]]
    typed = [found.names[position] for position in positions]
    columns = [
        Column(name, bool(found.names[position]), found.units[position], grid, position, rows)
        for name, position in zip(distinct_names(typed), positions, strict=True)
    ]
    blank_codes(columns, missing)
    for column in columns:
        column.apply_unit()

    notes = [
        f"Read {counted(len(rows), 'row')} and {counted(len(columns), 'column')} from {path.name} "
        f"({grid.source.description}{', decimal commas' if grid.mark == ',' else ''}).",
        *found.notes,
    ]
    repeats = [c.name for c, name in zip(columns, typed, strict=True) if name and name != c.name]
    if repeats:
        notes.append(f"Numbered the repeated column names: {listed(repeats, quoted)}.")
    return Table(columns, notes, grid.mark or ".", grid, rows, positions)


def _open(path: Path, sheet: str | None, separator: str | None, encoding: str | None) -> Source:
    try:
        check_size(path.stat().st_size, MAX_BYTES, "bytes")
        # NumPy reads a large file several times faster, but can't read a pipe.
        data = np.fromfile(path, "u1") if path.is_file() else np.frombuffer(path.read_bytes(), "u1")
    except OSError as error:
        raise InputError(f"Can't open {path}: {error.strerror}. Check the path.") from None
    if data[:4].tobytes() in SIGNATURES:
        return read_workbook(data.tobytes(), sheet)
    if sheet is not None:
        raise InputError(f"{path.name} is a text file, which has no sheets: leave out --sheet.")
    return TextFile(data, encoding, separator)

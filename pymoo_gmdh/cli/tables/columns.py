"""A column's final values, once the whole table has had its say on the decimal mark."""

from dataclasses import dataclass, field

import numpy as np

from .grid import Grid
from .messages import listed, quoted
from .numerals import COMMA, POINT, Numerals

DECIMAL_MARKS = {"point": POINT, ".": POINT, "comma": COMMA, ",": COMMA}
MISSING_CODES = (-999, -999.25, -9999, -99999)  # what loggers write for no reading
CODE_MARGIN = 10  # such a code is a mark only if this many times below any real value


@dataclass(eq=False)
class Column:
    """One column's data rows."""

    name: str  # as typed, on one line, and distinct within the table
    unit: str  # from the units row, or ""
    named: bool  # False if `name` was made up
    values: np.ndarray  # floats, NaN where a cell is not a number
    words: np.ndarray  # True where a cell is neither a number nor a mark for a missing value
    _grid: Grid = field(repr=False)
    _rows: np.ndarray = field(repr=False)
    _position: int = field(repr=False)
    notes: list[str] = field(default_factory=list)  # for the user, if the column is used
    doubt: str | None = None  # why `values` must not be used: the message for a TableError

    @property
    def cells(self) -> np.ndarray:
        """The cells as the file has them, as text."""
        return self._grid.cells[self._rows, self._position]

    @property
    def is_numeric(self) -> bool:
        return bool(np.isfinite(self.values).sum() >= max(self.words.sum(), 1))

    def cite(self, flagged: np.ndarray, most: int = 5) -> str:
        """Name the first few flagged cells: `"0,04" in line 11`."""

        def cite_one(row: int) -> str:
            cell = self._grid.cells[row, self._position]
            return f"{quoted(cell)} in {self._grid.place(row)}"

        return listed(self._rows[flagged], cite_one, most)

    def note(self, flagged: np.ndarray, reading: str) -> None:
        if flagged.any():
            self.notes.append(f"In {quoted(self.name)}, read {self.cite(flagged)} {reading}.")


def table_mark(columns: list[Numerals], separator: str | None) -> int:
    """The decimal mark that most of the table's cells show, or 0 if nothing settles it."""
    if vote := sum(column.vote for column in columns):
        return POINT if vote > 0 else COMMA
    # 1.234 is taken at face value, except among the semicolons that go with decimal commas.
    commas = any((column.marks == COMMA).any() for column in columns)
    return 0 if commas or separator == ";" else POINT


def settle(column: Column, numerals: Numerals, mark: int, stated: bool) -> None:
    """Apply the table's decimal mark, and note each cell not taken at face value."""
    values, ambiguous = column.values, numerals.ambiguous
    foreign = (numerals.marks == -mark) & (numerals.marks != 0)
    thousands = foreign & ambiguous
    contested = thousands.any() and (foreign & ~ambiguous).any()
    if not stated and ambiguous.any() and (not mark or contested):
        column.doubt = (
            f"In {quoted(column.name)}, {column.cite(thousands if mark else ambiguous, 1)} could "
            "be decimals or thousands: give --decimal point or --decimal comma."
        )
    values[thousands] = np.round(values[thousands] * 1000)
    column.note(thousands, "as thousands, not decimals")
    column.note(foreign & ~ambiguous, f"with a decimal {'comma' if mark == POINT else 'point'}")

    if numerals.unit == "%":
        values /= 100  # as a spreadsheet stores it, so that a sheet and its CSV agree
        column.notes.append(f"In {quoted(column.name)}, read percentages as fractions: 5% is 0.05.")
    elif numerals.unit:
        column.notes.append(f"In {quoted(column.name)}, ignored the unit {quoted(numerals.unit)}.")

    coded = np.isin(values, MISSING_CODES)
    if coded.any() and not (values[~coded] < values[coded].max() / CODE_MARGIN).any():
        values[coded] = np.nan
        column.note(coded, "as missing: a code for no reading")
    column.note(column.words, "as missing: not a number")

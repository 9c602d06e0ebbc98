"""A column's final values, once the whole table has had its say on the decimal mark."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ...errors import InputError
from .grid import Grid
from .messages import SHOWN_ITEMS, listed, quoted
from .numerals import COMMA, POINT, Numerals

DECIMAL_MARKS = {"point": POINT, ".": POINT, "comma": COMMA, ",": COMMA}
MISSING_CODES = (-999, -999.25, -9999, -99999)  # what loggers write for no reading
CODE_MARGIN = 10  # such a code is a mark only if this many times below any real value
OUTLYING = 30  # about the root of 1,000: beyond it, a cell is nearer its column as a decimal
LEAST_SUPPORT = 0.5  # cells that show the mark, for each one it decides: one typo settles nothing


@dataclass(eq=False)
class Column:
    """One column's data rows."""

    name: str  # as typed, on one line, and distinct within the table
    unit: str  # from the units row, without its brackets, or ""
    named: bool  # False if `name` was made up
    values: np.ndarray  # floats, NaN where a cell is not a number
    words: np.ndarray  # True where a cell is neither a number nor a mark for a missing value
    _grid: Grid = field(repr=False)
    _rows: np.ndarray = field(repr=False)
    _position: int = field(repr=False)
    notes: list[str] = field(default_factory=list)  # for the user, if the column is used
    doubt: str | None = None  # why `values` must not be used: the message for a InputError

    @property
    def cells(self) -> np.ndarray:
        """The cells as the file has them, as text."""
        return self._grid.cells[self._rows, self._position]

    @property
    def is_numeric(self) -> bool:
        return bool(np.isfinite(self.values).sum() >= max(self.words.sum(), 1))

    def cite(self, flagged: np.ndarray, most: int = SHOWN_ITEMS) -> str:
        """Name the first few flagged cells: `"0,04" in line 11`."""

        def cite_one(row: int) -> str:
            cell = self._grid.cells[row, self._position]
            return f"{quoted(cell)} in {self._grid.place(row)}"

        return listed(self._rows[flagged], cite_one, most)

    def note(self, flagged: np.ndarray, reading: str) -> None:
        if flagged.any():
            self.notes.append(f"In {quoted(self.name)}, read {self.cite(flagged)} {reading}.")


class Decimal(NamedTuple):
    """A table's decimal mark, and how many more cells show it than show the other."""

    mark: int  # POINT, COMMA, or 0 if nothing settles it
    support: float  # infinite if the user stated the mark


def find_decimal(columns: list[Numerals], separator: str | None, stated: str | None) -> Decimal:
    if stated is not None:
        if stated not in DECIMAL_MARKS:
            raise InputError(f"--decimal is point or comma, not {quoted(stated)}.")
        return Decimal(DECIMAL_MARKS[stated], math.inf)
    if vote := sum(column.vote for column in columns):
        return Decimal(POINT if vote > 0 else COMMA, abs(vote))
    # 1.234 is taken at face value, except among the semicolons that go with decimal commas.
    return Decimal(0 if separator == ";" else POINT, 0)


def settle(column: Column, numerals: Numerals, decimal: Decimal) -> None:
    """Apply the table's decimal mark, and note each cell not taken at face value."""
    values = column.values
    foreign = (numerals.marks != decimal.mark) & (numerals.marks != 0)
    thousands, strays = foreign & numerals.ambiguous, foreign & ~numerals.ambiguous
    values[thousands] = np.round(values[thousands] * 1000)
    if thousands.any() and _in_doubt(values, thousands, strays, decimal.support):
        column.doubt = (
            f"In {quoted(column.name)}, {column.cite(thousands, 1)} could be decimals or "
            "thousands: give --decimal point or --decimal comma."
        )
    column.note(thousands, "as thousands, not decimals")
    column.note(strays, "as a decimal, though its mark is unlike the others'")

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


def _in_doubt(
    values: np.ndarray, thousands: np.ndarray, strays: np.ndarray, support: float
) -> bool:
    """Whether the cells read as thousands might well be decimals typed with the other mark."""
    if math.isinf(support):
        return False
    others = abs(values[~thousands & np.isfinite(values)])
    outlying = len(others) > 0 and abs(values[thousands]).min() / OUTLYING > others.max()
    return bool(strays.any() or outlying or support < LEAST_SUPPORT * thousands.sum())

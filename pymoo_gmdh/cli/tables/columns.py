"""A column's values, with a note on each cell that is not taken at face value."""

from collections.abc import Sequence

import numpy as np

from ...errors import InputError
from .codes import find_codes
from .grid import HEAD_ROWS, CellGrid
from .messages import SHOWN_ITEMS, listed, quoted
from .numerals import LABEL, STRAY, THOUSANDS, WORD, numeral

OUTLYING = 30  # about the root of 1,000: beyond it, a cell is nearer its column as a decimal
LEAST_SUPPORT = 0.5  # cells that show the mark, for each one it decides: one typo settles nothing


class Column:
    """One column's data rows."""

    def __init__(
        self, name: str, named: bool, unit: str, grid: CellGrid, position: int, rows: np.ndarray
    ) -> None:
        self.name = name  # as typed, on one line, and distinct within the table
        self.named = named  # False if `name` was made up
        self._grid, self._position, self._rows = grid, position, rows
        self._cell_unit = grid.units.get(position, "")
        self.unit = {"%": "fraction"}.get(self._cell_unit, self._cell_unit) or unit
        self.notes: list[str] = []  # for the user, if the column is used
        self.doubt: str | None = None  # why `values` must not be used: the message for an error

        kinds = grid.take(grid.kinds[position], rows)
        self.values = grid.take(grid.values[position], rows)  # NaN where a cell is not a number
        self.words = (kinds == WORD) | (kinds == LABEL)  # neither a number nor a mark for a gap
        self._note_marks(kinds == THOUSANDS, kinds == STRAY)
        self._note_words()

    @property
    def cells(self) -> np.ndarray:
        """The cells as the file has them, as text."""
        cells = [self._grid.cell(row, self._position) for row in self._rows]
        return np.array(cells, np.dtypes.StringDType())

    @property
    def is_numeric(self) -> bool:
        return bool(np.isfinite(self.values).sum() >= max(self.words.sum(), 1))

    def cite(self, flagged: np.ndarray, most: int = SHOWN_ITEMS) -> str:
        """Name the first few flagged cells: `"0,04" in line 11`."""

        def cite_one(row: int) -> str:
            return f"{quoted(self._grid.cell(row, self._position))} in {self._grid.place(row)}"

        return listed(self._rows[flagged], cite_one, most)

    def note(self, flagged: np.ndarray, reading: str) -> None:
        if flagged.any():
            self.notes.append(f"In {quoted(self.name)}, read {self.cite(flagged)} {reading}.")

    def apply_unit(self) -> None:
        if self._cell_unit == "%":
            self.values /= 100  # as a spreadsheet stores it, so that a sheet and its CSV agree
            self.notes.append(f"In {quoted(self.name)}, read percentages as fractions: 5% is 0.05.")
        elif self._cell_unit:
            self.notes.append(f"In {quoted(self.name)}, took {quoted(self.unit)} as the unit.")

    def _note_words(self) -> None:
        self.note(self.words, "as missing: not a number")
        rows = self._rows[self.words][:HEAD_ROWS]
        cells = (self._grid.cell(row, self._position).strip() for row in rows)
        bracketed = [cell for cell in cells if cell[0] + cell[-1] == "()" and numeral(cell[1:-1])]
        if len(bracketed) > 1:  # as gaps, they would cost every negative row of an account
            self.doubt = (
                f"In {quoted(self.name)}, {listed(bracketed, quoted, 2)} could be negative or "
                "estimated: save them with minus signs, or without brackets."
            )

    def _note_marks(self, thousands: np.ndarray, strays: np.ndarray) -> None:
        if thousands.any() and (support := self._grid.support) < np.inf:
            # They might well be decimals, typed with the other mark.
            others = abs(self.values[~thousands & np.isfinite(self.values)])
            outlying = len(others) and abs(self.values[thousands]).min() / OUTLYING > others.max()
            if strays.any() or outlying or support < LEAST_SUPPORT * thousands.sum():
                self.doubt = (
                    f"In {quoted(self.name)}, {self.cite(thousands, 1)} could be decimals or "
                    "thousands: give --decimal point or --decimal comma."
                )
        self.note(thousands, "as thousands, not decimals")
        self.note(strays, "as a decimal, though its mark is unlike the others'")


def blank_codes(columns: list[Column], stated: Sequence[str]) -> None:
    """Make gaps of the `stated` codes, and of those that the columns show unless "none" is one.

    A code that is sure in one column is one in any other where it lies outside the values.
    """
    codes = [_code(text) for text in stated if text.lower() != "none"]
    for column in columns:
        for code in codes:
            _blank(column, code)
    if len(codes) < len(stated):
        return
    found = {column: dict(find_codes(column.values)) for column in columns}
    sure = {code for verdicts in found.values() for code in verdicts if verdicts[code]}
    for column, verdicts in found.items():
        for code in sorted(sure, key=abs, reverse=True):
            if verdicts.get(code) or (code in column.values and _lies_apart(code, column.values)):
                _blank(column, code)
        for code in verdicts:
            if (coded := column.values == code).any():
                column.doubt = column.doubt or (
                    f"In {quoted(column.name)}, {column.cite(coded, 2)} may stand for no reading: "
                    f"give --missing={code:.10g} if so, or --missing none if it was measured."
                )


def _lies_apart(code: float, values: np.ndarray) -> bool:
    """Whether the code is farther from every other value, on one side, than half its own size."""
    others = values[abs(values - code) > 0]
    margin = abs(code) / 2
    return bool((others > code + margin).all() or (others < code - margin).all())


def _blank(column: Column, code: float) -> None:
    coded = column.values == code
    column.values[coded] = np.nan
    column.note(coded, "as missing: a code for no reading")


def _code(text: str) -> float:
    if not (read := numeral(text)):
        raise InputError(f"--missing is a number such as -200, or none, not {text!r}.")
    return read.value

"""A file's cells, each read by itself, and the limits on their number."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise, zip_longest
from typing import Any

import numpy as np

from ...errors import InputError
from .messages import spans
from .numerals import EMPTY, NUMBER, WORD, read_cell, vote

# A million rows of 20 full-precision numbers are 20 million cells in 400 MB.
MAX_BYTES = 1_000_000_000
MAX_CELLS = 50_000_000
MAX_COLUMNS = 16_384  # as in Excel
HEAD_ROWS = 300  # reaches past the preamble of an instrument's export
BLANK_ROW = re.compile(r'[\s,;|"\x1a\0]*')  # stray separators, or the marks that pad a file's end
DECIMAL_MARKS = {"point": ".", ".": ".", "comma": ",", ",": ","}


def check_size(size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise InputError(
            f"The table is over the limit of {limit:,} {unit}: "
            "save only the rows and columns that you need, or split the file."
        )


class Source:
    """The rows of a text file or a sheet."""

    description: str  # how the file was read, in words
    lines: np.ndarray  # each row's line in the file or row in the sheet, from 1
    separator: str | None = None  # None for a sheet
    block_rows = 10_000  # read at once
    advice = ""  # for a user who asks for a column that isn't there

    def cells(self, row: int) -> list[Any]:
        """Text, and a float for each of a sheet's own numbers."""
        raise NotImplementedError

    def columns(self, rows: range, mark: str) -> list[Sequence[Any] | np.ndarray]:
        """A block's columns, as cells. One that holds plain numbers may be an array of them."""
        return list(zip_longest(*map(self.cells, rows), fillvalue=""))


class CellGrid:
    """The rows that aren't blank. `values` and `kinds` have the shape (columns, rows)."""

    def __init__(self, source: Source, decimal: str | None) -> None:
        self.source, self.separator = source, source.separator
        self.mark, self.support = _decimal_mark(source, decimal)
        n_rows = len(source.lines)
        self.values, self.kinds = np.empty((0, n_rows)), np.empty((0, n_rows), np.int8)
        self._units: dict[int, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        for start, stop in pairwise([0, *range(HEAD_ROWS, n_rows, source.block_rows), n_rows]):
            self._read(range(start, stop))
        self.units = {column: self._keep_one_unit(column) for column in self._units}

        filled = self.kinds.max(axis=0, initial=EMPTY) >= WORD
        for row in np.flatnonzero(~filled).tolist():
            filled[row] = not BLANK_ROW.fullmatch("".join(source.cells(row)))
        self._rows = np.flatnonzero(filled)
        self.lines = source.lines[self._rows]
        if not filled.all():
            self.values, self.kinds = (a.compress(filled, 1) for a in (self.values, self.kinds))

    def text(self, row: int) -> list[str]:
        """A row's cells as the file has them. It may be shorter than others."""
        cells = self.source.cells(self._rows[row])
        return [cell if isinstance(cell, str) else repr(cell).removesuffix(".0") for cell in cells]

    def cell(self, row: int, column: int) -> str:
        return "".join(self.text(row)[column : column + 1])

    def place(self, rows: Any) -> str:
        """Name one row or several, as the user's editor or spreadsheet numbers them."""
        lines = np.atleast_1d(self.lines[rows])
        return f"{'line' if self.separator else 'row'}{'s' * (len(lines) > 1)} {spans(lines)}"

    @staticmethod
    def take(array: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """These rows, in order. A table is mostly one run of rows, which needs no copy."""
        is_run = len(rows) and rows[-1] - rows[0] == len(rows) - 1
        return array[..., rows[0] : rows[-1] + 1] if is_run else array[..., rows]

    def row_at(self, line: int, option: str) -> int:
        if line not in self.lines:
            raise InputError(f"{option} {line} is blank or past the end: check the line's number.")
        return int(np.searchsorted(self.lines, line))

    def _read(self, rows: range) -> None:
        columns, block = self.source.columns(rows, self.mark), slice(rows.start, rows.stop)
        if (extra := len(columns) - len(self.values)) > 0:
            self.values = np.pad(self.values, [(0, extra), (0, 0)], "empty")
            self.kinds = np.pad(self.kinds, [(0, extra), (0, 0)], constant_values=EMPTY)
            self.values[-extra:, : rows.start] = np.nan
        self.values[len(columns) :, block], self.kinds[len(columns) :, block] = np.nan, EMPTY
        for column, cells in enumerate(columns):
            if isinstance(cells, np.ndarray):
                self.values[column, block] = cells
                self.kinds[column, block] = np.int8(NUMBER) * (cells == cells)  # NaN is EMPTY
                continue
            known = {cell: read_cell(cell, self.mark) for cell in set(cells)}
            values, kinds, units = zip(*map(known.__getitem__, cells), strict=True)
            self.values[column, block], self.kinds[column, block] = values, kinds
            for row, unit in zip(rows, units, strict=True):
                if unit:
                    self._units[column][unit].append(row)

    def _keep_one_unit(self, column: int) -> str:
        """The unit of most of a column's numbers. One with another unit counts as a word."""
        bare = self.kinds[column] >= NUMBER
        for rows in self._units[column].values():
            bare[rows] = False
        rows_with: dict[str, Any] = {"": np.flatnonzero(bare), **self._units[column]}
        usual = max(rows_with, key=lambda unit: len(rows_with[unit]))
        for unit in rows_with.keys() - {usual}:
            self.values[column, rows_with[unit]], self.kinds[column, rows_with[unit]] = np.nan, WORD
        return usual


def _decimal_mark(source: Source, stated: str | None) -> tuple[str, float]:
    """The table's mark, and about how many more cells show it than show the other."""
    if stated is not None:
        if stated not in DECIMAL_MARKS:
            raise InputError(f"--decimal is point or comma, not {stated!r}.")
        return DECIMAL_MARKS[stated], np.inf
    n_rows = len(source.lines)
    step = n_rows // 50 | 1  # odd, as every other line may be blank
    sample = [*range(n_rows)[:HEAD_ROWS], *range(HEAD_ROWS, n_rows, step)]
    rows = [[cell for cell in source.cells(row) if cell != ""] for row in sample]
    # A short row is most likely a detail above the table, such as `Version;1.2`.
    half = np.median([len(row) for row in rows if row] or [0]) / 2
    if lead := sum(vote(row) for row in rows if len(row) > half):
        return "." if lead > 0 else ",", abs(lead) * n_rows / len(sample)
    # 1.234 is taken at face value, except among the semicolons that go with decimal commas.
    return "" if source.separator == ";" else ".", 0

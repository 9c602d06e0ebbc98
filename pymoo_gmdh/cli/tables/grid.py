"""A file's cells before they are given any meaning, and the limits on their number."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

import numpy as np

from ...errors import InputError
from .messages import listed

# A million rows of 20 full-precision numbers are 20 million cells in 400 MB.
MAX_BYTES = 1_000_000_000
MAX_CELLS = 50_000_000
MAX_COLUMNS = 16_384  # as in Excel
BLOCK_ROWS = 1_000  # rows converted at once: few Python strings, and few calls into NumPy

TEXT = np.dtypes.StringDType()


@dataclass
class Grid:
    """The rows of a file or sheet that aren't blank."""

    cells: np.ndarray  # (rows, columns) text, short rows padded with ""
    lines: np.ndarray  # each row's line in the file or row in the sheet, from 1
    widths: np.ndarray  # each row's number of fields before padding
    source: str = ""  # how the file was read, in words
    separator: str | None = None  # None for a sheet
    stored: np.ndarray | None = None  # (rows, columns) True where a sheet holds a number, not text

    def place(self, *rows: int) -> str:
        """Name rows as the user's editor or spreadsheet numbers them."""
        word = "line" if self.separator else "row"
        return f"{word}{'s' if len(rows) > 1 else ''} {listed(self.lines[list(rows)])}"


def check_size(size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise InputError(
            f"The table is over the limit of {limit:,} {unit}: "
            "save only the rows and columns that you need, or split the file."
        )


def collect(numbered_rows: Iterable[tuple[int, list[str]]]) -> Grid:
    """Pack (line number, cells) pairs into a grid."""
    filled = ((line, row) for line, row in numbered_rows if any(map(str.strip, row)))
    blocks: list[np.ndarray] = []
    lines: list[int] = []
    widths: list[int] = []
    width = 0
    while block := list(islice(filled, BLOCK_ROWS)):
        lines.extend(line for line, _ in block)
        widths.extend(len(row) for _, row in block)
        width = max(width, *widths[-len(block) :])
        check_size(width, MAX_COLUMNS, "columns")
        check_size(width * len(lines), MAX_CELLS, "cells")
        blocks.append(np.array([row + [""] * (width - len(row)) for _, row in block], dtype=TEXT))

    cells = np.empty((len(lines), width), dtype=TEXT)
    while blocks:  # each block is freed as soon as it is copied
        last = blocks.pop()
        start = len(blocks) * BLOCK_ROWS
        cells[start : start + len(last), : last.shape[1]] = last
    return Grid(cells, np.array(lines), np.array(widths))

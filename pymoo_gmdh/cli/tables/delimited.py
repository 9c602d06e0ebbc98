"""Delimited text files."""

import csv
import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import chardet
import numpy as np
lazy import pandas as pd

from ...errors import InputError
from .grid import HEAD_ROWS, MAX_CELLS, MAX_COLUMNS, Source, check_size
from .numerals import numeral
from .separators import SEPARATORS, find_separator, split

# A few column names are too little text to tell one legacy code page from another.
UTF_8 = ["ascii", "utf-8", "utf-8-sig"]
USUAL_ENCODINGS = [*UTF_8, "utf-16", "utf-16-le", "utf-32", "cp1252"]
SAMPLE_BYTES = 200_000  # enough to tell the encoding, if the rest is ASCII
BLOCK_BYTES = 2**21  # read at once: few calls into pandas, and still within the processor's cache
SAMPLE_CHARACTERS = 20_000  # of each line: keeps the trials quick on a very wide table

LF, CR, QUOTE = b'\n\r"'


class TextFile(Source):
    """Rows are slices of the file, split when they are asked for."""

    separator: str

    def __init__(self, data: np.ndarray, encoding: str | None, separator: str | None) -> None:
        self.data, found = _as_utf8(data, encoding)
        self.bounds = _line_bounds(self.data)  # row i is data[bounds[i]:bounds[i + 1]]
        self.lines = np.arange(1, len(self.bounds))
        self.block_rows = BLOCK_BYTES * len(self.lines) // max(len(self.data), 1) + HEAD_ROWS
        sample = [self._row(row)[:SAMPLE_CHARACTERS] for row in range(len(self.lines))[:HEAD_ROWS]]
        name, self.width = find_separator(sample, separator)
        self.separator, self.description = SEPARATORS[name], f"{name}-separated {found} text"
        if encoding is None and "1252" in found:
            self.advice = " If names look garbled, give the file's --encoding, such as gbk."
        self._check_width(self.width)
        if self.separator != " ":
            self._join_quoted_lines()

    def cells(self, row: int) -> list[str]:
        cells = split(self._row(row), self.separator, self.width)
        self._check_width(len(cells))
        return cells

    def columns(self, rows: range, mark: str) -> list[Sequence[Any] | np.ndarray]:
        """pandas reads a block below the head, unless a row in it is longer than the first."""
        if rows.start:
            width = self.width if self.separator == " " else len(self.cells(rows.start))
            ruler = self.separator.join("0" * max(width, self.width, 1)) + "\n"  # sets the width
            block = self.data[self.bounds[rows.start] : self.bounds[rows.stop]].data
            with suppress(pd.errors.ParserError):
                frame = pd.read_csv(
                    io.BytesIO(ruler.encode() + block),
                    sep=r"\s+" if self.separator == " " else self.separator,
                    decimal=mark or "\a",  # with no mark known, only whole numbers are plain
                    header=None,
                    skipinitialspace=True,
                    skip_blank_lines=False,
                    low_memory=False,
                )
                if len(frame) == len(rows) + 1:
                    return [_numbers_or_cells(column.to_numpy()[1:]) for _, column in frame.items()]
        return super().columns(rows, mark)

    def _row(self, row: int) -> str:
        return self.data[self.bounds[row] : self.bounds[row + 1]].tobytes().decode("utf-8-sig")

    def _check_width(self, width: int) -> None:
        check_size(width, MAX_COLUMNS, "columns")
        check_size(width * len(self.lines), MAX_CELLS, "cells")

    def _join_quoted_lines(self) -> None:
        """Make one row of the lines that a quoted cell runs over."""
        quotes = np.concatenate(list(_search(self.data, lambda piece: piece == QUOTE)))
        begins = np.ones(len(self.bounds), bool)
        rows, counts = np.unique(self.bounds.searchsorted(quotes, "right") - 1, return_counts=True)
        for row in rows[counts % 2 == 1]:
            if begins[row]:
                lines = map(self._row, range(row, len(self.lines)))
                reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True)
                cells = None
                with suppress(csv.Error):
                    cells = next(reader)
                if cells is None or any(_holds_rows(cell, self.separator) for cell in cells):
                    raise InputError(
                        f"A cell in line {row + 1} runs on too far: "
                        'close or remove its opening quote (").'
                    )
                begins[row + 1 : row + reader.line_num] = False
        self.bounds, self.lines = self.bounds[begins], self.lines[begins[:-1]]


def _as_utf8(data: np.ndarray, stated: str | None) -> tuple[np.ndarray, str]:
    """The text in UTF-8, and the encoding that it had."""
    rest_is_ascii = data[SAMPLE_BYTES:].max(initial=0) < 128
    sample = (data[:SAMPLE_BYTES] if rest_is_ascii else data).tobytes()
    options: Any = {"include_encodings": USUAL_ENCODINGS, "max_bytes": len(sample) + 1}
    if not (encoding := stated or chardet.detect(sample, **options)["encoding"]):
        raise InputError("The file is not a table: save it as CSV or xlsx, or give --encoding.")
    try:
        if rest_is_ascii and encoding in UTF_8:
            sample.decode(encoding)
        else:
            data = np.frombuffer(str(data.data, encoding).encode(), np.uint8)
    except LookupError:
        raise InputError(
            f"No encoding is called {stated!r}: give its --encoding, such as gbk."
        ) from None
    except UnicodeError:
        raise InputError(
            f"The file is not {encoding} text: save it as CSV UTF-8, "
            "or give its --encoding, such as cp1251."
        ) from None
    return data, encoding


def _line_bounds(data: np.ndarray) -> np.ndarray:
    """Where each line starts, and the last one ends. A line ends in LF, CR LF or CR."""
    bounds, count = [np.zeros(1, int)], 0
    for places in _search(data, lambda piece: piece <= CR):
        found, following = data[places], data.take(places + 1, mode="clip")
        bounds.append(places[(found == LF) | ((found == CR) & (following != LF))] + 1)
        check_size(count := count + len(bounds[-1]), MAX_CELLS, "cells")
    starts = np.concatenate(bounds)
    return starts if starts[-1] == len(data) else np.append(starts, len(data))


def _search(data: np.ndarray, test: Callable[[np.ndarray], np.ndarray]) -> Iterator[np.ndarray]:
    """The places of the bytes that pass, a piece of the file at a time."""
    for start in range(0, len(data) + 1, BLOCK_BYTES):
        yield start + np.flatnonzero(test(data[start : start + BLOCK_BYTES]))


def _numbers_or_cells(column: np.ndarray) -> Sequence[Any] | np.ndarray:
    if column.dtype.kind not in "iuf":
        return [str(cell) if cell == cell else "" for cell in column]
    if np.isinf(column).any():  # a word to us
        return [cell if np.isfinite(cell) else str(cell) for cell in column]
    return column


def _holds_rows(cell: str, separator: str) -> bool:
    """Whether a quote left open has swallowed lines of data."""
    rows = (line.split(separator) for line in cell.splitlines()[1:])
    return any(sum(map(bool, map(numeral, row))) > 1 for row in rows)

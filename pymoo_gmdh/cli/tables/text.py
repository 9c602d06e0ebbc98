"""Delimited text files."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from statistics import mode

import chardet

from ...errors import InputError
from .grid import MAX_CELLS, Grid, check_size, collect
from .messages import listed, quoted
from .numerals import is_numeral

# In order of preference: a tab or semicolon is seldom there by chance, a comma or space often is.
SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}
# A few column names are too little text to tell one legacy code page from another.
USUAL_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"]
SAMPLE_LINES = 300  # reaches past the preamble of an instrument's export
SAMPLE_CHARACTERS = 20_000  # of each line: keeps the trials quick on a very wide table

WORD = re.compile(r'"([^"]*)"|(\S+)')
PHRASE = re.compile(r'"([^"]*)"|(\S+(?: \S+)*)')


def read_text(data: bytes, encoding: str | None, separator: str | None) -> Grid:
    """Split a text file into cells. `separator` is a name or a character from `SEPARATORS`."""
    if encoding is None:
        found = chardet.detect(data, include_encodings=USUAL_ENCODINGS, max_bytes=len(data) + 1)
        encoding = found["encoding"]
    if encoding is None:
        raise InputError("The file is not a table: save it as CSV or xlsx, or give --encoding.")
    try:
        stream = io.TextIOWrapper(io.BytesIO(data), encoding, newline="")
        sample = [line[:SAMPLE_CHARACTERS] for line in islice(_lines(stream), SAMPLE_LINES)]
        name = _choose_separator(sample, separator)
        mark = SEPARATORS[name]
        width = _usual_width(_sample_rows(sample, mark))
        check_size(width * data.count(b"\n"), MAX_CELLS, "cells")
        grid = collect(_split(_lines(stream), mark, width))
    except (LookupError, UnicodeError):
        raise InputError(
            f"The file is not {encoding} text: save it as CSV UTF-8, "
            "or give its --encoding, such as cp1251."
        ) from None
    return replace(grid, separator=mark, source=f"{name}-separated {encoding} text")


def _lines(stream: io.TextIOWrapper) -> Iterator[str]:
    """Every line, from the start. `--encoding utf-8` leaves a byte-order mark in the first."""
    stream.seek(0)
    return chain([stream.readline().removeprefix("\ufeff")], stream)


def _choose_separator(sample: list[str], stated: str | None) -> str:
    names = [name for name, mark in SEPARATORS.items() if stated in (None, name, mark)]
    if not names:
        raise InputError(f"--separator {quoted(str(stated))} is not one of {listed(SEPARATORS)}.")
    return max(names, key=lambda name: _merit(sample, SEPARATORS[name]))


def _merit(sample: list[str], separator: str) -> tuple[bool, int, bool]:
    """Rank a separator: it should give a full header, and leave most digits in whole numbers.

    Counting fields alone can't tell `1,5;2,5` from three comma-separated cells.
    """
    rows = _sample_rows(sample, separator)
    width = _usual_width(rows)
    digits = [sum(map(str.isdigit, "".join(filter(is_numeral, row)))) for row in rows]
    named = any(
        len(row) >= width and not count and any(map(str.isalpha, "".join(row)))
        for row, count in zip(rows, digits, strict=True)
    )
    return named and any(digits), sum(digits), width > 1


def _sample_rows(sample: list[str], separator: str) -> list[list[str]]:
    """Each line split by itself, without its trailing empty cells."""
    rows = [row for line in sample for _, row in _split([line], separator)]
    for row in rows:
        while row and not row[-1].strip():
            row.pop()
    return list(filter(None, rows))


def _usual_width(rows: list[list[str]]) -> int:
    """The commonest width of the rows that hold a number; on a tie, the lowest row's."""
    return mode([len(row) for row in reversed(rows) if any(map(is_numeral, row))] or [0])


def _split(lines: Iterable[str], separator: str, width: int = 0) -> Iterator[tuple[int, list[str]]]:
    return _split_spaced(lines, width) if separator == " " else _split_delimited(lines, separator)


def _split_delimited(lines: Iterable[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for row in reader:
            if reader.line_num > line and any(_holds_rows(cell, separator) for cell in row):
                raise csv.Error
            yield line, row
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(
            f'A cell in line {line} runs on too far: close or remove its opening quote (").'
        ) from None


def _holds_rows(cell: str, separator: str) -> bool:
    """Whether a quote left open has swallowed lines of data."""
    rows = (line.split(separator) for line in cell.splitlines()[1:])
    return any(sum(map(is_numeral, row)) > 1 for row in rows)


def _split_spaced(lines: Iterable[str], width: int) -> Iterator[tuple[int, list[str]]]:
    """Split at any white space, or only at wide gaps where that gives `width` cells."""
    for number, line in enumerate(lines, 1):
        row = _fields(WORD, line) if '"' in line else line.split()
        if width and len(row) != width:
            bare = line.lstrip("#% ")  # NumPy and MATLAB write the header as a comment
            splits = (_fields(pattern, text) for text in (line, bare) for pattern in (WORD, PHRASE))
            row = next((fields for fields in splits if len(fields) == width), row)
        yield number, row


def _fields(pattern: re.Pattern[str], line: str) -> list[str]:
    return [in_quotes or bare for in_quotes, bare in pattern.findall(line)]

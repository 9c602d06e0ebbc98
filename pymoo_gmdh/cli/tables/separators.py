"""Finding the separator of a text file, and splitting a row at it."""

import csv
import re
from itertools import pairwise
from statistics import mode

from ...errors import InputError
from .messages import listed
from .numerals import numeral

# In order of preference: a tab or semicolon is seldom there by chance, a comma or space often is.
SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}
TOKEN = re.compile(r'"([^"]*)"|(\S+)')
PHRASE = re.compile(r'"([^"]*)"|(\S+(?: \S+)*)')


def find_separator(sample: list[str], stated: str | None) -> tuple[str, int]:
    """The name of the separator of these lines, and how many cells it gives a usual row."""
    names = [name for name, mark in SEPARATORS.items() if stated in (None, name, mark)]
    if not names:
        raise InputError(f"--separator {stated!r} is not one of {listed(SEPARATORS)}.")
    rows = {name: _sample_rows(sample, SEPARATORS[name]) for name in names}
    merits = {name: _merit(rows[name]) for name in names}
    is_even = {name: _parts_evenly(sample, SEPARATORS[name]) for name in names}
    best, *others = sorted(names, key=lambda name: (merits[name], is_even[name]), reverse=True)
    if best == "space" and others and (all(merits[others[0]]) or is_even[others[0]]):
        # Spaces also free the digits of `BH 12`. They win only if they part number from number.
        pairs = (pair for row in rows[others[0]] for cell in row for pair in pairwise(cell.split()))
        best = best if any(numeral(a) and numeral(b) for a, b in pairs) else others[0]
    return best, _usual_width(rows[best])


def _merit(rows: list[list[str]]) -> tuple[bool, int, bool]:
    """Rank a separator: it should give a full header, and leave most digits in whole numbers.

    Counting fields alone can't tell `1,5;2,5` from three comma-separated cells.
    """
    width = _usual_width(rows)
    digits = [sum(map(str.isdigit, "".join(filter(numeral, row)))) for row in rows]
    named = any(
        len(row) >= width and not count and any(map(str.isalpha, "".join(row)))
        for row, count in zip(rows, digits, strict=True)
    )
    return named and any(digits), sum(digits), width > 1


def _parts_evenly(sample: list[str], separator: str) -> bool:
    """Whether most lines get the same several cells: all that shows it in a table of words."""
    widths = [len(split(line, separator)) for line in sample if line.strip()]
    usual = mode(widths or [0])
    return usual > 1 and 2 * widths.count(usual) > len(widths)


def _sample_rows(sample: list[str], separator: str) -> list[list[str]]:
    """Each line split by itself, without its trailing empty cells."""
    rows = [split(line, separator) for line in sample]
    for row in rows:
        while row and not row[-1].strip():
            row.pop()
    return list(filter(None, rows))


def _usual_width(rows: list[list[str]]) -> int:
    """The commonest width of the rows that hold a number; on a tie, the lowest row's."""
    return mode([len(row) for row in reversed(rows) if any(map(numeral, row))] or [0])


def split(row: str, separator: str, width: int = 0) -> list[str]:
    """A space stands for any white space, or only for wide gaps where that gives `width` cells."""
    if separator != " ":
        try:
            return next(csv.reader([row], delimiter=separator, skipinitialspace=True))
        except csv.Error as error:
            raise InputError(f"The file is not a table ({error}): check --separator.") from None
    cells = _fields(TOKEN, row)
    if width and len(cells) != width:
        bare = row.lstrip("#% ")  # NumPy and MATLAB write the header as a comment
        splits = (_fields(pattern, text) for text in (row, bare) for pattern in (TOKEN, PHRASE))
        return next((fields for fields in splits if len(fields) == width), cells)
    return cells


def _fields(pattern: re.Pattern[str], line: str) -> list[str]:
    return [in_quotes or bare for in_quotes, bare in pattern.findall(line)]

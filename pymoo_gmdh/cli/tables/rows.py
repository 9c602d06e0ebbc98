"""Where the table lies among a file's rows: titles, header, units, data and footer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mode
from typing import Any

import numpy as np

from ...errors import InputError
from .grid import HEAD_ROWS, CellGrid
from .messages import counted, single_spaced
from .numerals import EMPTY, NUMBER, WORD
from .summaries import summary_rows

UNIT_TEXT = re.compile(
    r"""[(\[].*[)\]] | [^\s(\[]*[%°²³/]\S* | [-–—1]
    | (?i: units? | deg\w* | pp[mb] | [pk]si | [kpt][cs]f | ft | in | lbs? | kips? | blows
        | min | sec | hours? | hrs? | days? | years? | rpm | mph | cm[23]? | [gh]pa | [ckfht]
        | [kmµμ]?(?: m[23]? | g | s | l | pa | bar | hz | wh? | mol | [nvaj]m? ) )""",
    re.VERBOSE,
)
RULE = re.compile(r"[-=_+:~`]{3,}|```\w+")


@dataclass
class TableRows:
    """Indices into a grid's rows, and each grid column's name and unit."""

    rows: np.ndarray
    names: list[str]
    units: list[str]
    notes: list[str]


def find_rows(grid: CellGrid, header_line: int | None, summary_lines: Sequence[str]) -> TableRows:
    """Tell rows apart by what they hold in the columns that are mostly numbers."""
    scan = _Scan(grid)
    if header_line is None:
        header = scan.find_header()
    else:
        header = grid.row_at(header_line, "--header") if header_line else None
    units = scan.units_below(header)
    if header is None:
        first = 0 if header_line == 0 else scan.first_data_row()
        notes = ["Found no header, so columns are named by position. --header LINE names one."]
    else:
        first = (units or header) + 1
        notes = [f"Took the column names from {grid.place(header)}."]
    if units is not None:
        notes.append(f"Took the units from {grid.place(units)}.")

    left = np.ones(len(grid.lines), bool)
    left[[row for row in (header, units) if row is not None]] = False

    def skip(rows: Sequence[int] | np.ndarray, reason: str) -> np.ndarray:
        """The one way for a row to go, so that none goes without a word. Gives those left."""
        if len(rows):
            left[rows] = False
            notes.append(f"Skipped {grid.place(rows)}{reason}.")
        return np.flatnonzero(left)

    rows = skip(np.flatnonzero(left[:first]), ", above the table")
    rows = skip(scan.remarks(first, header), ": remarks or repeats of the header")
    scan.check_one_table(rows)
    summaries = summary_rows(grid, rows[scan.numbers[rows] > 0], scan.numeric, summary_lines)
    rows = skip(summaries, ": totals or statistics of other rows")
    rows = skip(scan.footer(rows), ", below the table")
    if not len(rows):
        raise InputError("The table has no rows of data: check that it was saved in full.")
    notes += _check_widths(grid, rows, header)
    return TableRows(rows, scan.names(header), list(map(_bare_unit, scan.text(units))), notes)


class _Scan:
    """Counts of numbers and words in each row, and the questions that they answer."""

    def __init__(self, grid: CellGrid) -> None:
        self.grid = grid
        numbers = grid.kinds >= NUMBER
        words = (grid.kinds >= WORD) ^ numbers
        # Judged on the lower half, which a long preamble doesn't reach.
        lower = np.s_[:, len(grid.lines) // 2 :]
        self.numeric: Any = _mostly_numbers(numbers[lower], words[lower])
        self.is_text = not (self.numeric.any() or _mostly_numbers(numbers, words).any())
        if self.is_text:  # only categories, so any cell counts
            self.numeric = (numbers | words).any(axis=1)
        elif not self.numeric.any():
            self.numeric = numbers.any(axis=1)
        self.numbers = numbers[self.numeric].sum(axis=0, dtype=np.int16)
        self.words = words[self.numeric].sum(axis=0, dtype=np.int16)
        self.is_wide = self.numbers + self.words > int(self.numeric.sum()) // 2
        self.is_data = self.is_wide if self.is_text else self.numbers >= np.maximum(self.words, 1)
        self.after_gap = np.diff(grid.lines, prepend=0) > 1

    def text(self, row: int | None) -> list[str]:
        """A cell for each column, on one line."""
        cells = [] if row is None else list(map(single_spaced, self.grid.text(row)))
        return cells + [""] * (len(self.numeric) - len(cells))

    def same_width(self, row: int, other: int) -> bool:
        return len(self.grid.text(row)) == len(self.grid.text(other))

    def first_data_row(self) -> int:
        """The first row of numbers, passing over lines like `Project, 640` above a header."""
        data = np.flatnonzero(self.is_data)
        if not len(data):
            return len(self.is_data)
        first = data[0]
        for row in range(first + 1, min(data[-1], HEAD_ROWS)):
            if self.is_wide[row] and not self.is_data[row] and self._heads_more(row):
                first = data[data > row][0]
        return int(first)

    def _heads_more(self, row: int) -> bool:
        """Whether a row of words is wider than the numbers above it, and not one of their rows."""
        words_above = self.words[:row][~self.is_data[:row]].max(initial=0)
        apart = self.after_gap[row] or self.words[row] > words_above
        return bool(apart and self.words[row] > self.numbers[:row].max())

    def find_header(self) -> int | None:
        if self.is_text:
            return int(self.is_wide.argmax())
        first = self.first_data_row()
        wide = [row for row in range(min(first, HEAD_ROWS)) if self.is_wide[row]]
        if len(wide) > 1 and self._heads_next(wide[-2]) and wide[-2] + 1 == wide[-1]:
            return wide[-2]
        if wide:
            return wide[-1]
        if first == len(self.is_data):
            return 0
        # Names may be numbers: `y, 400, 410` in a spectrum, or `0, 1, 2` from pandas.
        cells = [cell for cell in self.text(first) if cell]
        counts_up = len(cells) > 2 and cells == [str(number) for number in range(len(cells))]
        return first if self.words[first] or counts_up else None

    def _heads_next(self, row: int) -> bool:
        """Whether the next row's words are units or stray cells, and so not the names."""
        upper, lower = (len(set(self.text(i)) - {""}) for i in (row, row + 1))
        fuller = self.same_width(row, row + 1) and upper > lower
        return fuller or self.units_below(row) is not None

    def units_below(self, header: int | None) -> int | None:
        if header is None or header + 1 == len(self.is_data) or self.is_text:
            return None
        row = header + 1
        cells = [cell for cell in self.text(row) if cell]
        units = sum(bool(UNIT_TEXT.fullmatch(cell)) for cell in cells)
        if self.numbers[row] > cells.count("1") or set(cells) == {"1"}:
            return None
        mostly_units = self.words[row] and 2 * units > len(cells)
        return row if mostly_units or units == len(cells) else None

    def names(self, header: int | None) -> list[str]:
        """The header's cells. In a sheet, a blank one may be merged with the cell above it."""
        names = self.text(header)
        if header and not self.grid.separator and not self.after_gap[header]:
            above = self.text(header - 1)
            if sum(map(bool, above)) > 1:
                return [name or upper for name, upper in zip(names, above, strict=True)]
        return names

    def remarks(self, first: int, header: int | None) -> list[int]:
        """The rules, comments and repeated headings from row `first` on."""
        headings = [] if header is None else [self.text(row) for row in range(header, first)]
        suspects = first + np.flatnonzero((~self.is_data | (self.words > 0))[first:])
        return [
            row for row in suspects.tolist() if self.text(row) in headings or self._is_remark(row)
        ]

    def footer(self, rows: np.ndarray) -> np.ndarray:
        """The rows after the last numbers, from the first one that isn't laid out like data."""
        is_data = self.is_data[rows]
        for place in range(len(rows) - is_data[::-1].argmax() if is_data.any() else 0, len(rows)):
            row = rows[place]
            prose = self.words[row] and not (self.is_wide[row] or self.is_text)
            if prose or self.after_gap[row] or not self.same_width(row, max(row - 1, 0)):
                return rows[place:]
        return rows[:0]

    def _is_remark(self, row: int) -> bool:
        cells = [cell for cell in self.text(row) if cell]
        comment = "".join(cells[:1]).partition(" ")[0] == "#"
        return not self.is_data[row] and (comment or all(map(RULE.fullmatch, cells)))

    def check_one_table(self, rows: np.ndarray) -> None:
        headings = self.is_wide & (self.words > 1) & (self.numbers == 0)
        set_apart = self.after_gap | np.roll(self.after_gap & ~self.is_data, 1)  # maybe by a title
        starts = rows[1:][(headings & set_apart)[rows[1:]]]
        if len(starts) and self.is_data[starts[0] :].any():
            raise InputError(
                f"A second table seems to start in {self.grid.place(starts[0])}: "
                "move it to a file or sheet of its own."
            )


def _mostly_numbers(numbers: np.ndarray, words: np.ndarray) -> np.ndarray:
    """For each column, from masks of the shape (columns, rows)."""
    n_numbers, n_words = (np.array(list(map(np.count_nonzero, a))) for a in (numbers, words))
    return (n_numbers > 0) & (2 * n_numbers >= n_words)


def _bare_unit(cell: str) -> str:
    """A unit without its brackets. A dash says that there is none."""
    unit = re.sub(r"^[(\[]([^()]*)[)\]]$", r"\1", cell).strip()
    return unit if unit.strip("-–—") else ""


def _check_widths(grid: CellGrid, rows: np.ndarray, header: int | None) -> list[str]:
    """Refuse rows whose cells may have slipped into other columns; note those cut short."""
    usual = mode(len(grid.text(row)) for row in rows[:HEAD_ROWS])
    names = [] if header is None else grid.text(header)
    width = len(names) or usual
    needed = max((place for place, name in enumerate(names, 1) if name), default=usual)
    unfilled = rows[grid.take(grid.kinds[needed - 1], rows) == EMPTY]
    short = [row for row in unfilled if len(grid.text(row)) < needed]
    faulty = rows[(grid.take(grid.kinds[width:], rows) != EMPTY).any(axis=0)].tolist()
    fix = "name every column, and put quotes around cells that hold the separator"
    if grid.separator == " ":
        faulty += short
        fix = "name every column, put quotes around text with spaces, and NA in empty cells"
    elif grid.separator == "\t" and short and not all(names[1:needed]):
        faulty, fix = short, "if runs of tabs only line the columns up, give --separator space"
    if faulty:
        found = f"{counted(len(grid.text(min(faulty))), 'cell')} in {grid.place(min(faulty))}"
        expected = "most rows have" if header is None else f"the header in {grid.place(header)} has"
        raise InputError(f"Found {found}, but {expected} {width}: {fix}.")
    return [f"Took the cells absent from the end of {grid.place(short)} as empty."] if short else []

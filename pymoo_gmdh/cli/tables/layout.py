"""Where the table lies among a file's rows: titles, header, units, data and footer."""

import re
from dataclasses import dataclass

import numpy as np

from ...errors import InputError
from .grid import Grid
from .messages import counted, one_line
from .numerals import Numerals

PREAMBLE_ROWS = 300  # how far down a header is looked for
LEAST_SUMMED = 5  # a row may equal the sum of fewer by chance

UNIT = re.compile(
    r"""[(\[].*[)\]] | [^\s(\[]*[%°²³/]\S* | [-–—1]
    | (?i: units? | deg\w* | pp[mb] | [pk]si | [kpt][cs]f | ft | in | lbs? | kips? | blows
        | min | sec | hours? | hrs? | days? | years? | rpm | mph | cm[23]? | [gh]pa | [ckfht]
        | [kmµμ]?(?: m[23]? | g | s | l | pa | bar | hz | wh? | mol | [nvaj]m? ) )""",
    re.VERBOSE,
)
SUMMARY = re.compile(
    r"((grand |sub)?totals?|sum(me)?|mean|average|avg|median|min(imum)?|max(imum)?|count|sd"
    r"|st(an)?d?(ard)?\.? ?(dev(iation)?)?|mittelwert|gesamt|moyenne)\W*",
    re.IGNORECASE,
)
RULE = re.compile(r"[-=_+:~`]{3,}|```\w+")


@dataclass
class Layout:
    """Indices into a grid's rows, and each grid column's name and unit."""

    rows: np.ndarray
    names: list[str]
    units: list[str]
    notes: list[str]


def find_layout(grid: Grid, columns: list[Numerals], header_line: int | None) -> Layout:
    """Tell rows apart by what they hold in the columns that are mostly numbers."""
    scan = _Scan(grid, columns)
    header = scan.find_header() if header_line is None else _row_at(grid, header_line)
    units = scan.units_below(header)
    if header is None:
        first = 0 if header_line == 0 else scan.first_data_row()
    else:
        first = (units or header) + 1
    asides = scan.asides(first, header)
    rows = np.setdiff1d(np.arange(first, len(grid.cells)), asides)
    if not len(rows):
        raise InputError("The table has no rows of data: check that it was saved in full.")
    scan.check_one_table(rows)

    if header is None:
        notes = ["Found no header, so columns are named by position. --header LINE names one."]
    else:
        notes = [f"Took the column names from {grid.place(header)}."]
    if units is not None:
        notes.append(f"Took the units from {grid.place(units)}.")
    if above := [row for row in range(first) if row not in (header, units)]:
        notes.append(f"Skipped {grid.place(*above)}, above the table.")
    if asides:
        notes.append(f"Skipped {grid.place(*asides)}: totals, remarks or repeats of the header.")
    notes += _check_widths(grid, rows, header)
    return Layout(rows, scan.names(header), list(map(_bare_unit, scan.text(units))), notes)


class _Scan:
    """Counts of numbers and words in each row, and the questions that they answer."""

    def __init__(self, grid: Grid, columns: list[Numerals]) -> None:
        self.grid = grid
        numbers = np.column_stack([np.isfinite(column.values) for column in columns])
        words = np.column_stack([column.words for column in columns])
        # Judged on the lower half, which a long preamble doesn't reach.
        lower = slice(len(numbers) // 2, None)
        self.numeric = numbers[lower].any(axis=0) & (
            2 * numbers[lower].sum(0) >= words[lower].sum(0)
        )
        if not self.numeric.any():
            self.numeric = numbers.any(axis=0) if numbers.any() else words.any(axis=0)
        self.values = [c.values for c, kept in zip(columns, self.numeric, strict=True) if kept]
        self.numbers = numbers[:, self.numeric].sum(axis=1)
        self.words = words[:, self.numeric].sum(axis=1)
        self.is_data = self.numbers >= np.maximum(self.words, 1)
        self.is_wide = 2 * (self.numbers + self.words) > self.numeric.sum()
        self.after_gap = np.diff(grid.lines, prepend=0) > 1

    def text(self, row: int | None) -> list[str]:
        if row is None:
            return [""] * self.grid.cells.shape[1]
        return [one_line(cell) for cell in self.grid.cells[row]]

    def first_data_row(self) -> int:
        """The first row of numbers, passing over lines like `Project, 640` above a header."""
        data = np.flatnonzero(self.is_data)
        if not len(data):
            return len(self.is_data)
        first = data[0]
        for row in range(first + 1, min(data[-1], PREAMBLE_ROWS)):
            if self.is_wide[row] and not self.is_data[row] and self._heads_more(row):
                first = data[data > row][0]
        return int(first)

    def _heads_more(self, row: int) -> bool:
        """Whether a row of words is wider than the numbers above it, and not one of their rows."""
        words_above = self.words[:row][~self.is_data[:row]].max(initial=0)
        apart = self.after_gap[row] or self.words[row] > words_above
        return bool(apart and self.words[row] > self.numbers[:row].max())

    def find_header(self) -> int | None:
        first = self.first_data_row()
        wide = [row for row in range(min(first, PREAMBLE_ROWS)) if self.is_wide[row]]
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
        alike = self.grid.widths[row] == self.grid.widths[row + 1]
        return self.units_below(row) is not None or bool(alike and upper > lower)

    def units_below(self, header: int | None) -> int | None:
        if header is None or header + 1 == len(self.is_data):
            return None
        row = header + 1
        cells = [cell for cell in self.text(row) if cell]
        units = sum(bool(UNIT.fullmatch(cell)) for cell in cells)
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

    def asides(self, first: int, header: int | None) -> list[int]:
        """Rows from `first` on that aren't data: rules, comments, repeated headings, the footer."""
        headings = [] if header is None else [self.text(row) for row in range(header, first)]
        asides = {
            row
            for row in (first + np.flatnonzero(~self.is_data[first:])).tolist()
            if self.text(row) in headings or self._is_remark(row)
        }
        return sorted(asides.union(self._footer(first)))

    def _footer(self, first: int) -> range:
        """The rows after the last numbers, from the first one that isn't laid out like data."""
        end = tail = len(self.is_data)
        while tail > first and (not self.is_data[tail - 1] or self._is_summary(tail - 1)):
            tail -= 1
        for row in range(tail, end):
            ragged = self.grid.widths[row] != self.grid.widths[row - 1]
            prose = self.words[row] and not self.is_wide[row]
            if prose or ragged or self.after_gap[row] or self._is_summary(row):
                return range(row, end)
        return range(0)

    def _is_remark(self, row: int) -> bool:
        cells = [cell for cell in self.text(row) if cell]
        comment = "".join(cells[:1]).partition(" ")[0] == "#"
        return comment or all(map(RULE.fullmatch, cells))

    def _is_summary(self, row: int) -> bool:
        """Whether a row sums the columns, or is labelled like `Mean` and not as a category."""
        with np.errstate(over="ignore", invalid="ignore"):
            sums = sum(
                abs(v[row]) > 0 and np.isclose(v[row], np.nansum(v[:row]), atol=0)
                for v in self.values
            )
        if row > LEAST_SUMMED and sums > max(1, self.numbers[row] / 2):
            return True
        column, label = next(((i, cell) for i, cell in enumerate(self.text(row)) if cell), (0, ""))
        cells = self.grid.cells[:, column]
        return bool(SUMMARY.fullmatch(label)) and np.count_nonzero(cells == cells[row]) == 1

    def check_one_table(self, rows: np.ndarray) -> None:
        headings = self.is_wide & (self.words > 1) & (self.numbers == 0)
        set_apart = self.after_gap | np.roll(self.after_gap & ~self.is_data, 1)  # maybe by a title
        starts = rows[1:][(headings & set_apart)[rows[1:]]]
        if len(starts):
            raise InputError(
                f"A second table seems to start in {self.grid.place(starts[0])}: "
                "move it to a file or sheet of its own."
            )


def _bare_unit(cell: str) -> str:
    """A unit without its brackets. A dash says that there is none."""
    unit = re.sub(r"^[(\[]([^()]*)[)\]]$", r"\1", cell).strip()
    return unit if unit.strip("-–—") else ""


def _row_at(grid: Grid, line: int) -> int | None:
    if line == 0:
        return None
    if line not in grid.lines:
        raise InputError(f"--header {line} is blank or past the end: give the line of the names.")
    return int(np.searchsorted(grid.lines, line))


def _check_widths(grid: Grid, rows: np.ndarray, header: int | None) -> list[str]:
    """Refuse rows whose cells may have slipped into other columns; note those cut short."""
    usual = int(np.bincount(grid.widths[rows]).argmax())
    width = usual if header is None else int(grid.widths[header])
    named = np.zeros(0, bool) if header is None else grid.cells[header] != ""
    needed = len(np.trim_zeros(named, "b")) or usual
    short = rows[grid.widths[rows] < needed]
    if grid.separator == " ":
        faulty = rows[grid.widths[rows] != width]
        fix = "name every column, put quotes around text with spaces, and NA in empty cells"
    elif grid.separator == "\t" and len(short) and not named[1:needed].all():
        faulty, fix = short, "if runs of tabs only line the columns up, give --separator space"
    else:
        faulty = rows[(grid.cells[:, width:] != "").any(axis=1)[rows]]
        fix = "name every column, and put quotes around cells that hold the separator"
    if len(faulty):
        fields = counted(grid.widths[faulty[0]], "cell")
        expected = "most rows have" if header is None else f"the header in {grid.place(header)} has"
        raise InputError(
            f"Found {fields} in {grid.place(faulty[0])}, but {expected} {width}: {fix}."
        )
    return (
        [f"Took the cells absent from the end of {grid.place(*short)} as empty."]
        if len(short)
        else []
    )

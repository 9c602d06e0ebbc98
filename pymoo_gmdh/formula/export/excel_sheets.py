"""Writing on a workbook's sheets, and the sheets of constants that its formulas read."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.utility import xl_range_abs

from ...errors import InputError
from ..columns import BLANK
from ..expression import Apply
from ..intervals import SLACK, Calibration
from ..model import Model
from ..tables import parts_of
from .calculation import Calculation
from .printing import printed_forms

COLUMN_WIDTH = 15  # in characters
DEFAULT_LEVEL = 0.9  # of the intervals, until the user types another

_INPUT = {"bg_color": "#FFF9DB", "border": 1, "border_color": "#DDDDDD"}
STYLES: Mapping[str, dict[str, Any]] = {
    "title": {"bold": True, "font_size": 14},
    "note": {"font_color": "#666666"},
    "range": {"font_color": "#666666", "align": "right"},
    "heading": {"bold": True, "bottom": 1, "text_wrap": True, "align": "right"},
    "input": _INPUT,
    "level": _INPUT | {"num_format": "@", "align": "right"},  # so that 007 and 1-2 stay as typed
    "unused": _INPUT | {"bg_color": "#F2F2F2"},
    "result": {"bold": True, "bg_color": "#E4EFFA", "align": "right"},
    "limit": {"bg_color": "#E4EFFA"},
    "probability": {"bg_color": "#E4EFFA", "num_format": "0.0000"},
    "plain": {"align": "right"},
    "warning": {"font_color": "#B3261E"},
}


class SheetWriter:
    """Users' text goes through `text` only, so none of it can become a formula."""

    def __init__(self, workbook: Workbook, name: str) -> None:
        self.name, self.cells = name, workbook.add_worksheet(name)
        self.styles = {name: workbook.add_format(style) for name, style in STYLES.items()}

    def text(self, row: int, column: int, text: str, style: str) -> None:
        if text.startswith("<r>"):  # XlsxWriter would copy <r>...</r> into the file as markup
            self.cells.write_rich_string(row, column, "<", "r", text[2:], self.styles[style])
        else:
            self.cells.write_string(row, column, text, self.styles[style])

    def place(self, top: int, left: int, bottom: int, right: int) -> str:
        """These cells, as a formula on any sheet names them."""
        return f"{self.name}!{xl_range_abs(top, left, bottom, right)}"


class RangesSheet:
    """Two rows for each model, with the ranges of its numeric inputs in the inputs' own columns."""

    def __init__(self, workbook: Workbook, parts: Sequence[Calculation], shown: list[int]) -> None:
        sheet, last = SheetWriter(workbook, "Ranges"), len(shown) - 1
        for column, j in enumerate(shown):
            sheet.text(0, column, parts[0].model.columns.inputs[j], "heading")
        self.rows: list[list[str]] = []
        for k, part in enumerate(parts):
            rows = [2 * k + 1, 2 * k + 2]
            for side, word in enumerate(["lowest", "highest"]):
                sheet.text(rows[side], last + 1, f"{word} fitted, for {title(part.model)}", "note")
                for j, ends in part.ranges.items():
                    sheet.cells.write_number(rows[side], shown.index(j), ends[side])
            self.rows.append([sheet.place(row, 0, row, last) for row in rows])
        sheet.cells.set_column(0, last, COLUMN_WIDTH)


class LevelsSheet:
    """Each category's levels, with every table that it has beside them.

    `tables` has each model's, by place. `names` has the levels that are not blank, if any are not.
    """

    OWNER, HEADING, OTHER = range(3)  # the rows above the levels

    def __init__(self, workbook: Workbook, parts: Sequence[Calculation]) -> None:
        self.tables: list[dict[Apply, str]] = [{} for _ in parts]
        self.names: dict[int, str] = {}
        if not parts[0].levels:
            return
        self._sheet, column = SheetWriter(workbook, "Levels"), 0
        notations = [each.notation for each in printed_forms([part.model for part in parts])]
        for j, levels in parts[0].levels.items():
            self._write_levels(column, parts[0].model.columns.inputs[j], levels)
            first, last = self.OTHER + 1 + (BLANK in levels), self.OTHER + len(levels)
            if first <= last:
                self.names[j] = self._sheet.place(first, column, last, column)
            for k, (part, notation) in enumerate(zip(parts, notations, strict=True)):
                captions = {table: notation.variable(x) for table, x in notation.tables.items()}
                captions = dict.fromkeys(part.flagged.values(), "flagged") | captions
                for table in (table for table in part.tables if parts_of(table)[0] == j):
                    column += 1
                    self._sheet.text(self.OWNER, column, title(part.model), "range")
                    self._sheet.text(self.HEADING, column, captions.get(table, "doubt"), "heading")
                    self._sheet.cells.write_column(self.OTHER, column, part.tables[table])
                    self.tables[k][table] = self._sheet.place(self.OTHER, column, last, column)
            column += 2
        self._sheet.cells.set_column(0, column, COLUMN_WIDTH)

    def _write_levels(self, column: int, category: str, levels: Sequence[str]) -> None:
        self._sheet.text(self.HEADING, column, category, "heading")
        self._sheet.text(self.OTHER, column, "(any other)", "range")
        for row, level in enumerate(levels, start=self.OTHER + 1):
            self._sheet.text(row, column, level or "(blank)", "plain" if level else "range")


class ScoresSheet:
    """Each model's held-out errors. `found` has its cell with the one for the typed `level`."""

    def __init__(self, workbook: Workbook, models: Sequence[Model], level: str) -> None:
        sheet, self.found = SheetWriter(workbook, "Scores"), dict[int, str]()
        for k, model in enumerate(models):
            if not (calibration := model.calibration):
                continue
            column, count = 2 * len(self.found), len(calibration.scores)
            sheet.text(0, column, f"{title(model)}: held-out errors ÷ width", "heading")
            sheet.text(0, column + 1, "at the level", "heading")
            sheet.cells.write_column(1, column, calibration.scores.tolist())
            rank = f"MAX(ROUNDUP({count + 1}*{level}-{SLACK:.0E},0),1)"
            found = f"INDEX({xl_range_abs(1, column, count, column)},{rank})"
            score = f'=IF(ISNUMBER({level}),IF(AND({level}>0,{rank}<={count}),{found},""),"")'
            sheet.cells.write_formula(1, column + 1, score, None, first_score(calibration))
            sheet.cells.set_column(column, column + 1, COLUMN_WIDTH)
            self.found[k] = sheet.place(1, column + 1, 1, column + 1)


def title(model: Model) -> str:
    """What a model's column holds."""
    classes = model.columns.classes
    return f"log-odds of {classes[0]}" if classes else model.columns.target


def first_score(calibration: Calibration) -> float | str:
    """The score for the first level, or an empty cell if there are too few for it."""
    with suppress(InputError):
        return calibration.score(DEFAULT_LEVEL)
    return ""

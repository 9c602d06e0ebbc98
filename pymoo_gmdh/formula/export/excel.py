"""A workbook with live formulas: inputs on the left, then the prediction, then the working."""

from collections.abc import Mapping
from contextlib import suppress
from io import BytesIO
from typing import Any, ClassVar

import numpy as np
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name, xl_range, xl_range_abs, xl_rowcol_to_cell

from ...errors import InputError
from ..expression import Expression
from ..formula import OUTPUT
from ..intervals import SLACK, Calibration
from ..model import WIDTH, Model
from ..region import DISTANCE
from .names import input_columns, read_columns
from .notation import PRECEDENCE, Notation

TITLE, HELP, LOW, HIGH, UNIT, NAME, FIRST = range(7)  # the sheet's rows
N_ROWS = 100  # that come with their formulas filled in
MAX_UNUSED = 12  # unused columns keep their place, so that rows paste whole, unless there are more
COLUMN_WIDTH = 15  # in characters
STATUS, READY, LOWER, UPPER = "status", "complete", "lower", "upper"  # columns that are not steps
LEVEL = 0.9  # of the intervals, until the user types another
SCORES, SCORE = "Scores", "Scores!$B$2"  # the sheet of held-out errors, and the one for that level

INSTRUCTIONS = (
    "Type or paste rows in the yellow cells; the first is an example. "
    "For more rows, select the whole last row and fill down."
)
STYLES: Mapping[str, dict[str, Any]] = {
    "title": {"bold": True, "font_size": 14},
    "note": {"font_color": "#666666"},
    "range": {"font_color": "#666666", "align": "right"},
    "heading": {"bold": True, "bottom": 1, "text_wrap": True, "align": "right"},
    "input": {"bg_color": "#FFF9DB", "border": 1, "border_color": "#DDDDDD"},
    "unused": {"bg_color": "#F2F2F2", "border": 1, "border_color": "#DDDDDD"},
    "result": {"bold": True, "bg_color": "#E4EFFA"},
    "limit": {"bg_color": "#E4EFFA"},
    "status": {"align": "right"},
    "warning": {"font_color": "#B3261E"},
}
RESULT_STYLES = {OUTPUT: "result", STATUS: "status", LOWER: "limit", UPPER: "limit"}


class CellNotation(Notation):
    operators: ClassVar[Mapping[str, str]] = {sign: sign for sign in PRECEDENCE}

    def number(self, value: float) -> str:
        return repr(value).upper()

    def power(self, base: Expression, exponent: float) -> str:
        """LibreOffice takes an underflow for an error. The guards rule out any other."""
        return f"IFERROR(POWER({self.spell(base)},{self.number(exponent)}),0)"

    def call(self, function: str, arguments: list[str]) -> str:
        spelling = {"clip": "MIN(MAX({},{}),{})", "log": "LN({})", "exp": "EXP({})"}
        spelling |= {"max": "MAX({},{})", "min": "MIN({},{})", "if_known": "IF(ISNUMBER({}),{},{})"}
        return spelling[function].format(*arguments)


def render(model: Model) -> bytes:
    file = BytesIO()
    with Workbook(file, {"in_memory": True}) as workbook:
        sheet = _Sheet(workbook, model)
        sheet.write_headings()
        sheet.write_row(FIRST, sheet.example())
        for row in range(FIRST + 1, FIRST + N_ROWS):
            sheet.write_row(row, {READY: False})
        sheet.arrange()
        if model.calibration:
            sheet.write_scores(workbook, model.calibration)
    return file.getvalue()


class _Sheet:
    """Users' text goes through `_text` only, so none of it can become a formula."""

    def __init__(self, workbook: Workbook, model: Model) -> None:
        self.model = model
        self.steps = model.computed.steps | model.region_steps | model.width_steps
        self.cells = workbook.add_worksheet("Predict")
        self.styles = {name: workbook.add_format(style) for name, style in STYLES.items()}
        every, read = range(len(model.columns.inputs)), sorted(model.read_inputs)
        self.shown = list(every if len(every) - len(read) <= MAX_UNUSED else read or [0])
        self.read = {x: self.shown.index(j) for x, j in read_columns(model).items()}
        self.inputs = {x: self.shown.index(j) for x, j in input_columns(model).items()}
        limits = [LOWER, UPPER] if model.calibration else []
        computed = [
            OUTPUT,
            STATUS,
            *limits,
            READY,
            *(name for name in self.steps if name != OUTPUT),
        ]
        self.computed = {name: len(self.shown) + k for k, name in enumerate(computed)}

    def example(self) -> dict[str, Any]:
        """Every cell of a row of medians, or else of one in the middle of the fitted ranges."""
        model = self.model
        row = np.full(len(model.columns.inputs), np.nan)
        row[list(model.used_inputs)] = (model.ranges / 2).sum(axis=0)
        given = (model.region.medians if model.region else row)[None, list(model.read_inputs)]
        inputs = zip(self.read, given[0].tolist(), strict=True)
        values: dict[str, Any] = {name: x for name, x in inputs if not np.isnan(x)}
        values |= zip(self.steps, model.assess(given, *self.steps)[1:, 0].tolist(), strict=True)
        if model.calibration and _score(model.calibration) != "":
            values |= zip((LOWER, UPPER), np.ravel(model.limits_at(given, LEVEL)), strict=True)
        return values | {
            STATUS: "out of range" if model.flags_at(given)[0] else "in range",
            READY: True,
        }

    def write_headings(self) -> None:
        model, result, status = self.model, self.computed[OUTPUT], self.computed[STATUS]
        self._text(TITLE, 0, f"GMDH formula for {model.columns.target}", "title")
        self._text(HELP, 0, INSTRUCTIONS, "note")
        for column, j in enumerate(self.shown):
            self._heading(column, model.columns.inputs[j])
            if j not in model.used_inputs:
                is_optional = j in model.optional_inputs
                self._text(HIGH, column, "optional" if is_optional else "not used", "range")
        self._heading(result, model.columns.target)
        for name, column in self.computed.items():
            if name != OUTPUT:
                self._text(NAME, column, name, "heading")
        for row, extremes, caption in [
            (LOW, [*model.ranges[0], model.target_range[0]], "lowest fitted"),
            (HIGH, [*model.ranges[1], model.target_range[1]], "highest fitted"),
        ]:
            for column, value in zip([*self.inputs.values(), result], extremes, strict=True):
                self.cells.write_number(row, column, value, self.styles["range"])
            self._text(row, status, caption, "range")

    def write_row(self, row: int, values: Mapping[str, Any]) -> None:
        """`values` gives the inputs, and results for viewers that do not calculate."""
        for column in range(len(self.shown)):
            self.cells.write_blank(row, column, None, self.styles["unused"])
        for name, column in self.read.items():
            self.cells.write(row, column, values.get(name), self.styles["input"])
        for name, formula in self._formulas(row).items():
            style = self.styles[RESULT_STYLES.get(name, "range")]
            self.cells.write_formula(row, self.computed[name], formula, style, values.get(name, ""))

    def write_scores(self, workbook: Workbook, calibration: Calibration) -> None:
        """The cell for the level, and a second sheet that finds the score for it."""
        self._text(HIGH, self.computed[LOWER], "level", "range")
        self.cells.write_number(HIGH, self.computed[UPPER], LEVEL, self.styles["input"])
        level = f"Predict!{xl_rowcol_to_cell(HIGH, self.computed[UPPER], True, True)}"
        sheet, count = workbook.add_worksheet(SCORES), len(calibration.scores)
        sheet.write_row(0, 0, ["held-out errors ÷ width", "at the level"], self.styles["heading"])
        sheet.write_column(1, 0, calibration.scores.tolist())
        rank = f"MAX(ROUNDUP({count + 1}*{level}-{SLACK:.0E},0),1)"
        found = f"INDEX({xl_range_abs(1, 0, count, 0)},{rank})"
        score = f'=IF(ISNUMBER({level}),IF(AND({level}>0,{rank}<={count}),{found},""),"")'
        sheet.write_formula(1, 1, score, None, _score(calibration))
        sheet.set_column(0, 1, COLUMN_WIDTH)

    def arrange(self) -> None:
        status, last = self.computed[STATUS], max(self.computed.values())
        self.cells.set_column(0, self.computed[READY] - 1, COLUMN_WIDTH)
        self.cells.set_column(self.computed[READY], last, COLUMN_WIDTH, None, {"level": 1})
        self.cells.freeze_panes(FIRST, 0)
        letter = xl_col_to_name(status)
        rule = {"type": "cell", "criteria": "!=", "value": '"in range"'}
        self.cells.conditional_format(
            f"{letter}{FIRST + 1}:{letter}{self.cells.xls_rowmax}",
            rule | {"format": self.styles["warning"]},
        )

    def _formulas(self, row: int) -> dict[str, str]:
        """A spreadsheet reads a blank as zero, and MAX skips text: so each step waits on READY."""
        columns, last = self.read | self.computed, len(self.shown) - 1
        notation = CellNotation({name: xl_rowcol_to_cell(row, k) for name, k in columns.items()})
        given, ready = xl_range(row, 0, row, last), notation.variable(READY)
        low, high = xl_range_abs(LOW, 0, LOW, last), xl_range_abs(HIGH, 0, HIGH, last)
        outside = f"SUMPRODUCT(ISNUMBER({low})*(({given}<{low})+({given}>{high})))>0"
        if DISTANCE in self.steps:
            outside = f"OR({outside},{notation.variable(DISTANCE)}>1)"
        results = {name: notation.spell(step) for name, step in self.steps.items()}
        results |= self._limits(notation) if self.model.calibration else {}
        return {
            READY: f"=SUMPRODUCT(ISNUMBER({low})*ISNUMBER({given}))={len(self.inputs)}",
            STATUS: f'=IF({ready},IF({outside},"out of range","in range"),'
            f'IF(COUNTA({given})>0,"needs numbers",""))',
        } | {name: f'=IF({ready},{result},"")' for name, result in results.items()}

    def _limits(self, notation: Notation) -> dict[str, str]:
        y, half = notation.variable(OUTPUT), f"{SCORE}*{notation.variable(WIDTH)}"
        lower = f"{y}-{half}"
        if self.model.never_negative:
            lower = f"IF({y}>=0,MAX({lower},0),{lower})"
        limits = {LOWER: lower, UPPER: f"{y}+{half}"}
        return {name: f'IF(ISNUMBER({SCORE}),{x},"check the level")' for name, x in limits.items()}

    def _heading(self, column: int, name: str) -> None:
        self._text(NAME, column, name, "heading")
        if unit := self.model.units.get(name):
            self._text(UNIT, column, unit, "range")

    def _text(self, row: int, column: int, text: str, style: str) -> None:
        if text.startswith("<r>"):  # XlsxWriter would copy <r>...</r> into the file as markup
            self.cells.write_rich_string(row, column, "<", "r", text[2:], self.styles[style])
        else:
            self.cells.write_string(row, column, text, self.styles[style])


def _score(calibration: Calibration) -> float | str:
    """The score for the first level, or an empty cell if there are too few for it."""
    with suppress(InputError):
        return calibration.score(LEVEL)
    return ""

"""A workbook with live formulas: inputs on the left, then the prediction, then the working."""

from collections.abc import Mapping
from io import BytesIO
from typing import Any, ClassVar

from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name, xl_range, xl_range_abs, xl_rowcol_to_cell

from ..expression import Expression
from ..formula import OUTPUT
from ..model import Model
from .names import input_columns
from .notation import PRECEDENCE, Notation

TITLE, HELP, LOW, HIGH, UNIT, NAME, FIRST = range(7)  # the sheet's rows
N_ROWS = 100  # that come with their formulas filled in
MAX_UNUSED = 12  # unused columns keep their place, so that rows paste whole, unless there are more
WIDTH = 15  # of a column, in characters
STATUS, READY = "status", "complete"  # headings of the two columns that are not steps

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
    "status": {"align": "right"},
    "warning": {"font_color": "#B3261E"},
}


class CellNotation(Notation):
    operators: ClassVar[Mapping[str, str]] = {sign: sign for sign in PRECEDENCE}

    def number(self, value: float) -> str:
        return repr(value).upper()

    def power(self, base: Expression, exponent: float) -> str:
        """LibreOffice takes an underflow for an error. The guards rule out any other."""
        return f"IFERROR(POWER({self.spell(base)},{self.number(exponent)}),0)"

    def call(self, function: str, arguments: list[str]) -> str:
        spelling = {"clip": "MIN(MAX({},{}),{})", "log": "LN({})", "exp": "EXP({})"}
        spelling |= {"max": "MAX({},{})", "min": "MIN({},{})"}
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
    return file.getvalue()


class _Sheet:
    """Users' text goes through `_text` only, so none of it can become a formula."""

    def __init__(self, workbook: Workbook, model: Model) -> None:
        self.model, self.steps = model, model.computed.steps
        self.cells = workbook.add_worksheet("Predict")
        self.styles = {name: workbook.add_format(style) for name, style in STYLES.items()}
        every, used = range(len(model.columns.inputs)), model.used_inputs
        self.shown = list(every if len(every) - len(used) <= MAX_UNUSED else used or [0])
        self.inputs = {x: self.shown.index(j) for x, j in input_columns(model).items()}
        computed = [OUTPUT, STATUS, READY, *(name for name in self.steps if name != OUTPUT)]
        self.computed = {name: len(self.shown) + k for k, name in enumerate(computed)}

    def example(self) -> dict[str, Any]:
        """Every cell of a row in the middle of the fitted range."""
        middle = (self.model.ranges / 2).sum(axis=0)
        values: dict[str, Any] = dict(zip(self.inputs, middle.tolist(), strict=True))
        results = self.model.computed.values(middle[:, None], self.steps)[:, 0]
        values |= zip(self.steps, results.tolist(), strict=True)
        return values | {STATUS: "in range", READY: True}

    def write_headings(self) -> None:
        model, result, status = self.model, self.computed[OUTPUT], self.computed[STATUS]
        self._text(TITLE, 0, f"GMDH formula for {model.columns.target}", "title")
        self._text(HELP, 0, INSTRUCTIONS, "note")
        for column, j in enumerate(self.shown):
            self._heading(column, model.columns.inputs[j])
            if j not in model.used_inputs:
                self._text(HIGH, column, "not used", "range")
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
        for name, column in self.inputs.items():
            self.cells.write(row, column, values.get(name), self.styles["input"])
        for name, formula in self._formulas(row).items():
            style = self.styles[{OUTPUT: "result", STATUS: "status"}.get(name, "range")]
            self.cells.write_formula(row, self.computed[name], formula, style, values.get(name, ""))

    def arrange(self) -> None:
        status, last = self.computed[STATUS], max(self.computed.values())
        self.cells.set_column(0, status, WIDTH)
        self.cells.set_column(status + 1, last, WIDTH, None, {"level": 1})
        self.cells.freeze_panes(FIRST, 0)
        letter = xl_col_to_name(status)
        rule = {"type": "cell", "criteria": "!=", "value": '"in range"'}
        self.cells.conditional_format(
            f"{letter}{FIRST + 1}:{letter}{self.cells.xls_rowmax}",
            rule | {"format": self.styles["warning"]},
        )

    def _formulas(self, row: int) -> dict[str, str]:
        """A spreadsheet reads a blank as zero, and MAX skips text: so each step waits on READY."""
        columns, last = self.inputs | self.computed, len(self.shown) - 1
        notation = CellNotation({name: xl_rowcol_to_cell(row, k) for name, k in columns.items()})
        given, ready = xl_range(row, 0, row, last), notation.variable(READY)
        low, high = xl_range_abs(LOW, 0, LOW, last), xl_range_abs(HIGH, 0, HIGH, last)
        outside = f"SUMPRODUCT(ISNUMBER({low})*(({given}<{low})+({given}>{high})))>0"
        return {
            READY: f"=SUMPRODUCT(ISNUMBER({low})*ISNUMBER({given}))={len(self.inputs)}",
            STATUS: f'=IF({ready},IF({outside},"out of range","in range"),'
            f'IF(COUNTA({given})>0,"needs numbers",""))',
        } | {name: f'=IF({ready},{notation.spell(step)},"")' for name, step in self.steps.items()}

    def _heading(self, column: int, name: str) -> None:
        self._text(NAME, column, name, "heading")
        if unit := self.model.units.get(name):
            self._text(UNIT, column, unit, "range")

    def _text(self, row: int, column: int, text: str, style: str) -> None:
        if text.startswith("<r>"):  # XlsxWriter would copy <r>...</r> into the file as markup
            self.cells.write_rich_string(row, column, "<", "r", text[2:], self.styles[style])
        else:
            self.cells.write_string(row, column, text, self.styles[style])

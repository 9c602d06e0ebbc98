"""A workbook with live formulas, in which each row's inputs are typed once for all the models."""

from collections.abc import Mapping
from io import BytesIO
from typing import Any

from xlsxwriter import Workbook

from ..formula import OUTPUT
from ..model import Model
from .excel_columns import (
    FIRST,
    HELP,
    HIGH,
    IN_RANGE,
    LOW,
    NAME,
    READY,
    STATUS,
    TITLE,
    UNIT,
    Key,
    Layout,
)
from .excel_example import example_inputs, example_results
from .excel_formulas import Row
from .excel_sheets import COLUMN_WIDTH, LEVEL, Levels, Ranges, Scores, Sheet
from .working import LOWER, UPPER, workings

N_ROWS = 100  # that come with their formulas filled in
STATUS_WIDTH = 24  # in characters: enough for two flags
INSTRUCTIONS = (
    "Type or paste rows in the yellow cells; the first is an example. "
    "For more rows, select the whole last row and fill down."
)
UNSEEN_WARNING = "This level was not in the fitted rows, so the average over them will be used."


def render(*models: Model) -> bytes:
    file, layout = BytesIO(), Layout(workings(models))
    with Workbook(file, {"in_memory": True}) as workbook:
        sheet = _MainSheet(workbook, layout)
        sheet.write_headings()
        sheet.write_ranges()
        inputs = example_inputs(layout)
        sheet.write_row(FIRST, inputs, example_results(layout, inputs))
        for row in range(FIRST + 1, FIRST + N_ROWS):
            sheet.write_row(row, {}, {(k, READY): False for k in range(len(models))})
        sheet.arrange()
    return file.getvalue()


class _MainSheet(Sheet):
    def __init__(self, workbook: Workbook, layout: Layout) -> None:
        super().__init__(workbook, "Predict")
        self.layout, self.levels = layout, Levels(workbook, layout.parts)
        self.ranges, self.scores = Ranges(workbook, layout.parts, layout.shown), dict[int, str]()
        if calibrated := [k for k, model in enumerate(layout.models) if model.calibration]:
            caption, cell = (layout.places[calibrated[0], name] for name in (LOWER, UPPER))
            self.text(HIGH, caption, "level", "range")
            self.cells.write_number(HIGH, cell, LEVEL, self.styles["input"])
            self.scores = Scores(workbook, layout.models, self.place(HIGH, cell, HIGH, cell)).found

    def write_headings(self) -> None:
        layout = self.layout
        targets = dict.fromkeys(model.columns.target for model in layout.models)
        formulas = "formula" if len(layout.models) == 1 else "formulas"
        self.text(TITLE, 0, f"GMDH {formulas} for {', '.join(targets)}", "title")
        self.text(HELP, 0, INSTRUCTIONS, "note")
        units = {name: unit for model in layout.models for name, unit in model.units.items()}
        for column, j in enumerate(layout.shown):
            self._heading(column, layout.inputs[j], units.get(layout.inputs[j], ""))
        for key, heading in layout.headings.items():
            self._heading(layout.places[key], heading.name, heading.above)

    def write_ranges(self) -> None:
        """Of each input, that which all models have seen, and then those of the targets."""
        layout = self.layout
        for column, j in enumerate(layout.shown):
            if ends := [part.ranges[j] for part in layout.parts if j in part.ranges]:
                self._range(column, max(low for low, _ in ends), min(high for _, high in ends))
            elif j in layout.levels:
                self.text(HIGH, column, "see Levels", "range")
            else:
                self.text(HIGH, column, "optional" if j in layout.read else "not used", "range")
        for k, model in enumerate([] if layout.chances else layout.models):
            self._range(layout.places[k, OUTPUT], *model.target_range)
        caption = len(layout.shown) if layout.chances else layout.places[0, STATUS]
        self.text(LOW, caption, "lowest fitted", "range")
        self.text(HIGH, caption, "highest fitted", "range")

    def write_row(self, row: int, inputs: Mapping[int, Any], results: Mapping[Key, Any]) -> None:
        """The `results` are for viewers that do not calculate."""
        layout = self.layout
        for column, j in enumerate(layout.shown):
            style = "level" if j in layout.levels else "input" if j in layout.read else "unused"
            if j in layout.levels and inputs.get(j):
                self.text(row, column, inputs[j], style)
            else:
                self.cells.write(row, column, inputs.get(j), self.styles[style])
        for key, formula in Row(row, layout, self.ranges, self.levels, self.scores).formulas():
            shown, style = results.get(key, ""), self.styles[layout.headings[key].style]
            shown = shown if str(shown).isprintable() else ""  # XlsxWriter would not escape it
            self.cells.write_formula(row, layout.places[key], f"={formula}", style, shown)

    def arrange(self) -> None:
        layout, bottom = self.layout, self.cells.xls_rowmax - 1
        working, last = layout.first_working, max(layout.places.values())
        self.cells.set_column(0, working - 1, COLUMN_WIDTH)
        self.cells.set_column(working, last, COLUMN_WIDTH, None, {"level": 1})
        self.cells.freeze_panes(FIRST, 0)
        warning = {"type": "cell", "criteria": "!=", "value": f'"{IN_RANGE}"'}
        for column in (layout.places[key] for key in layout.statuses):
            self.cells.set_column(column, column, STATUS_WIDTH)
            rule = warning | {"format": self.styles["warning"]}
            self.cells.conditional_format(FIRST, column, bottom, column, rule)
        choice = {"validate": "list", "error_type": "warning", "error_message": UNSEEN_WARNING}
        for j, names in self.levels.names.items():
            column = layout.shown.index(j)
            self.cells.data_validation(FIRST, column, bottom, column, choice | {"source": names})

    def _heading(self, column: int, name: str, above: str) -> None:
        self.text(NAME, column, name, "heading")
        if above:
            self.text(UNIT, column, above, "range")

    def _range(self, column: int, low: float, high: float) -> None:
        self.cells.write_column(LOW, column, [low, high], self.styles["range"])

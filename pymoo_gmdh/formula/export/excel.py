"""A workbook with live formulas, in which each row's inputs are typed once for all the models."""

from collections.abc import Mapping
from io import BytesIO
from typing import Any

from xlsxwriter import Workbook

from ..formula import OUTPUT
from ..model import Model
from .calculation import LOWER, UPPER, calculations
from .excel_columns import (
    COMPLETE,
    FIRST_ROW,
    HELP_ROW,
    HIGH_ROW,
    IN_RANGE,
    LOW_ROW,
    NAME_ROW,
    STATUS,
    TITLE_ROW,
    UNIT_ROW,
    ColumnPlan,
    Key,
)
from .excel_example import example_inputs, example_results
from .excel_formulas import Row
from .excel_sheets import (
    COLUMN_WIDTH,
    DEFAULT_LEVEL,
    LevelsSheet,
    RangesSheet,
    ScoresSheet,
    SheetWriter,
)

N_ROWS = 100  # that come with their formulas filled in
STATUS_WIDTH = 24  # in characters: enough for two flags
INSTRUCTIONS = (
    "Type or paste rows in the yellow cells; the first is an example. "
    "For more rows, select the whole last row and fill down."
)
UNSEEN_WARNING = "This level was not in the fitted rows, so the average over them will be used."


def render(*models: Model) -> bytes:
    file, plan = BytesIO(), ColumnPlan(calculations(models))
    with Workbook(file, {"in_memory": True}) as workbook:
        sheet = _MainSheet(workbook, plan)
        sheet.write_headings()
        sheet.write_ranges()
        inputs = example_inputs(plan)
        sheet.write_row(FIRST_ROW, inputs, example_results(plan, inputs))
        for row in range(FIRST_ROW + 1, FIRST_ROW + N_ROWS):
            sheet.write_row(row, {}, {(k, COMPLETE): False for k in range(len(models))})
        sheet.arrange()
    return file.getvalue()


class _MainSheet(SheetWriter):
    def __init__(self, workbook: Workbook, plan: ColumnPlan) -> None:
        super().__init__(workbook, "Predict")
        self.plan, self.levels = plan, LevelsSheet(workbook, plan.parts)
        self.ranges = RangesSheet(workbook, plan.parts, plan.shown)
        self.scores: dict[int, str] = {}
        if calibrated := [k for k, model in enumerate(plan.models) if model.calibration]:
            caption, cell = (plan.places[calibrated[0], name] for name in (LOWER, UPPER))
            self.text(HIGH_ROW, caption, "level", "range")
            self.cells.write_number(HIGH_ROW, cell, DEFAULT_LEVEL, self.styles["input"])
            level = self.place(HIGH_ROW, cell, HIGH_ROW, cell)
            self.scores = ScoresSheet(workbook, plan.models, level).found

    def write_headings(self) -> None:
        plan = self.plan
        targets = dict.fromkeys(model.columns.target for model in plan.models)
        formulas = "formula" if len(plan.models) == 1 else "formulas"
        self.text(TITLE_ROW, 0, f"GMDH {formulas} for {', '.join(targets)}", "title")
        self.text(HELP_ROW, 0, INSTRUCTIONS, "note")
        units = {name: unit for model in plan.models for name, unit in model.units.items()}
        for column, j in enumerate(plan.shown):
            self._heading(column, plan.inputs[j], units.get(plan.inputs[j], ""))
        for key, heading in plan.headings.items():
            self._heading(plan.places[key], heading.name, heading.above)

    def write_ranges(self) -> None:
        """Of each input, that which all models have seen, and then those of the targets."""
        plan = self.plan
        for column, j in enumerate(plan.shown):
            if ends := [part.ranges[j] for part in plan.parts if j in part.ranges]:
                self._range(column, max(low for low, _ in ends), min(high for _, high in ends))
            elif j in plan.levels:
                self.text(HIGH_ROW, column, "see Levels", "range")
            else:
                self.text(HIGH_ROW, column, "optional" if j in plan.read else "not used", "range")
        for k, model in enumerate([] if plan.chances else plan.models):
            self._range(plan.places[k, OUTPUT], *model.target_range)
        caption = len(plan.shown) if plan.chances else plan.places[0, STATUS]
        self.text(LOW_ROW, caption, "lowest fitted", "range")
        self.text(HIGH_ROW, caption, "highest fitted", "range")

    def write_row(self, row: int, inputs: Mapping[int, Any], results: Mapping[Key, Any]) -> None:
        """The `results` are for viewers that do not calculate."""
        plan = self.plan
        for column, j in enumerate(plan.shown):
            style = "level" if j in plan.levels else "input" if j in plan.read else "unused"
            if j in plan.levels and inputs.get(j):
                self.text(row, column, inputs[j], style)
            else:
                self.cells.write(row, column, inputs.get(j), self.styles[style])
        for key, formula in Row(row, plan, self.ranges, self.levels, self.scores).formulas():
            shown, style = results.get(key, ""), self.styles[plan.headings[key].style]
            shown = shown if str(shown).isprintable() else ""  # XlsxWriter would not escape it
            self.cells.write_formula(row, plan.places[key], f"={formula}", style, shown)

    def arrange(self) -> None:
        plan, bottom = self.plan, self.cells.xls_rowmax - 1
        working, last = plan.first_working, max(plan.places.values())
        self.cells.set_column(0, working - 1, COLUMN_WIDTH)
        self.cells.set_column(working, last, COLUMN_WIDTH, None, {"level": 1})
        self.cells.freeze_panes(FIRST_ROW, 0)
        warning = {"type": "cell", "criteria": "!=", "value": f'"{IN_RANGE}"'}
        for column in (plan.places[key] for key in plan.statuses):
            self.cells.set_column(column, column, STATUS_WIDTH)
            rule = warning | {"format": self.styles["warning"]}
            self.cells.conditional_format(FIRST_ROW, column, bottom, column, rule)
        choice = {"validate": "list", "error_type": "warning", "error_message": UNSEEN_WARNING}
        for j, names in self.levels.names.items():
            column = plan.shown.index(j)
            rule = choice | {"source": names}
            self.cells.data_validation(FIRST_ROW, column, bottom, column, rule)

    def _heading(self, column: int, name: str, above: str) -> None:
        self.text(NAME_ROW, column, name, "heading")
        if above:
            self.text(UNIT_ROW, column, above, "range")

    def _range(self, column: int, low: float, high: float) -> None:
        self.cells.write_column(LOW_ROW, column, [low, high], self.styles["range"])

"""Checks of how a saved model reads its inputs: its categories and its rules for gaps."""

from ..formula.columns import Columns
from ..formula.expression import LOOKUP, Apply, rewritten, variables
from ..formula.formula import Formula, variable
from ..formula.model import Model
from ..formula.tables import tables_in
from .file_parts import require


def check_encoding(model: Model) -> None:
    columns, fills = model.columns, model.fills or {}
    _check_columns(columns)
    for formula in model.printed, model.computed:
        _check_tables(formula, columns)
    numeric, used = set(columns.numeric), set(model.used_inputs)
    is_whole = model.fills is None or set(fills) == used & numeric
    require(is_whole, "its rules for gaps don't match its inputs")
    for j, fill in fills.items():
        is_sound = set(fill.sources) <= numeric - {j} and len(fill.sources) == len(fill.slopes)
        require(is_sound and fill.ends[0] <= fill.ends[1], "a rule for gaps is unsound")
    doubted = set(model.calibration.doubts if model.calibration else ())
    require(doubted <= set(fills) | (used - numeric), "its intervals read an unknown column")


def _check_columns(columns: Columns) -> None:
    require({*columns.levels, *columns.trends} <= set(columns.inputs), "it names an unknown input")
    for names in (*columns.levels.values(), columns.classes):
        require(len(set(names)) == len(names), "a level or a class is listed twice")
    require(len(columns.classes) != 1, "it has only one class")
    require(set(columns.trends.values()) <= {1, -1}, "a trend is neither 1 nor -1")
    low, high = columns.limits
    require(low is None or high is None or low <= high, "its limits are out of order")


def _check_tables(formula: Formula, columns: Columns) -> None:
    """Categories are read through tables of the right size, and through nothing else."""
    sizes = {variable(j): len(levels) for j, levels in columns.categories.items()}

    def without_table(node: Apply) -> Apply | float:
        return 0.0 if node.operation == LOOKUP else node

    for step in formula.steps.values():
        for given, _, *values in (table.operands for table in tables_in(step)):
            require(sizes.get(str(given)) == len(values), "a table doesn't match its category")
        is_sound = not variables(rewritten(step, without_table)) & set(sizes)
        require(is_sound, "it reads a category as a number")

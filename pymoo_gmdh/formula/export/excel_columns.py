"""The columns of a workbook's main sheet: inputs, results, intermediate values."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..formula import OUTPUT
from .calculation import Calculation
from .classes import probability_formulas
from .excel_sheets import title

TITLE_ROW, HELP_ROW, LOW_ROW, HIGH_ROW, UNIT_ROW, NAME_ROW, FIRST_ROW = range(7)  # the sheet's rows
MAX_UNUSED = 12  # unused columns keep their place, so that rows paste whole, unless there are more

# A column is known by the number of its model, or else by what it is, and then by its name.
type Key = tuple[int | str, str]
CLASS, PROBABILITY, TEXT, PLACE = "class", "chance", "text", "place"
STATUS, COMPLETE = "status", "complete"
UNSEEN_LEVEL, GAP_FILLED, OUT_OF_RANGE = FLAGS = "unseen level", "gap filled", "out of range"
IN_RANGE, NEEDS_NUMBERS = "in range", "needs numbers"


class Heading(NamedTuple):
    name: str
    style: str = "range"  # of the cells below
    above: str = ""


class ColumnPlan:
    """`shown` has the table's columns that are there, and `places` the sheet's other columns.

    Each of the `statuses` tells of some models: one target's, or all of a classifier's.
    """

    def __init__(self, parts: Sequence[Calculation]) -> None:
        self.parts, self.models = parts, [part.model for part in parts]
        self.levels, self.inputs = parts[0].levels, parts[0].model.columns.inputs
        self.read = sorted({j for model in self.models for j in model.read_inputs})
        is_whole = len(self.inputs) - len(self.read) <= MAX_UNUSED
        self.shown = list(range(len(self.inputs))) if is_whole else self.read or [0]
        self.chances, numbers = probability_formulas(self.models), list(range(len(parts)))
        self.statuses: dict[Key, list[int]] = {(k, STATUS): [k] for k in numbers}
        if self.chances:
            self.statuses = {(CLASS, STATUS): numbers}
        results = dict(self._classes() if self.chances else self._targets())
        self.headings = results | dict(self._working())
        self.places = {key: len(self.shown) + k for k, key in enumerate(self.headings)}
        self.first_working = len(self.shown) + len(results)

    def _targets(self) -> Iterator[tuple[Key, Heading]]:
        for k, part in enumerate(self.parts):
            target = part.model.columns.target
            prefix = f"{target} " if len(self.parts) > 1 else ""
            yield (k, OUTPUT), Heading(target, "result", part.model.units.get(target, ""))
            yield (k, STATUS), Heading(prefix + STATUS, "plain")
            yield from (((k, name), Heading(prefix + name, "limit")) for name in part.limits)

    def _classes(self) -> Iterator[tuple[Key, Heading]]:
        yield (CLASS, OUTPUT), Heading(self.models[0].columns.target, "result", "likeliest")
        yield (CLASS, STATUS), Heading(STATUS, "plain")
        for name in self.chances:
            yield (PROBABILITY, name), Heading(name, "probability", "probability of")
        for k, model in enumerate(self.models):
            others = " or ".join(model.columns.classes[1:])
            yield (k, OUTPUT), Heading(f"{title(model)} against {others}", "limit")

    def _working(self) -> Iterator[tuple[Key, Heading]]:
        for k, part in enumerate(self.parts):
            owner = title(part.model) if len(self.parts) > 1 else ""
            for name in [COMPLETE, *FLAGS, *(name for name in part.steps if name != OUTPUT)]:
                yield (k, name), Heading(name, above=owner)
        for j in self.levels:
            yield from (
                ((what, str(j)), Heading(what, above=self.inputs[j])) for what in (TEXT, PLACE)
            )

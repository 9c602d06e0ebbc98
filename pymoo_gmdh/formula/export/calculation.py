"""What the exports that compute share: a model's steps, in the order in which they are used."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ...errors import InputError
from ..columns import levels_in
from ..expression import Apply, Expression, apply, variables
from ..formula import OUTPUT, Steps
from ..model import WIDTH, Model
from ..tables import lookup, parts_of, tables_in

SCORE, LOWER, UPPER = "score", "lower", "upper"


@dataclass(frozen=True)
class Calculation:
    """One model of a set. `levels` has those of the whole set, by column.

    An export reads a category once, as its place: 0 for an unseen level, and from 1 for those.
    Each part below starts with the rules for gaps that it needs.
    """

    model: Model
    levels: dict[int, tuple[str, ...]]

    @cached_property
    def prediction(self) -> Steps:
        return self._with_fills(self.model.prediction_steps)

    @cached_property
    def region(self) -> Steps:
        return self._with_fills(self.model.region_steps)

    @cached_property
    def width(self) -> Steps:
        """It reads the prediction, and the region's widening."""
        return self._with_fills(self.model.width_steps)

    @property
    def steps(self) -> Steps:
        return self.prediction | self.region | self.width

    @cached_property
    def limits(self) -> Steps:
        """Of the interval for a `SCORE`. `if_negative(x, a, b)` is a where x < 0, and else b."""
        if not self.model.calibration:
            return {}
        half, (low, high) = apply("*", SCORE, WIDTH), self.model.columns.limits
        lower, upper = apply("-", OUTPUT, half), apply("+", OUTPUT, half)
        if self.model.never_negative:
            lower = apply("if_negative", OUTPUT, lower, apply("max", lower, 0.0))
        return {
            LOWER: lower if low is None else apply("max", lower, float(low)),
            UPPER: upper if high is None else apply("min", upper, float(high)),
        }

    @property
    def ranges(self) -> dict[int, tuple[float, float]]:
        """Of the used inputs that are numbers."""
        return {j: ends for j, ends in self._ranges.items() if j not in self.levels}

    @cached_property
    def flagged(self) -> dict[int, Apply]:
        """For each used category, a table that has 1 for the levels that are flagged."""
        return {
            j: lookup(j, [float(not low <= k <= high) for k in range(len(self._own[j]))], 1.0)
            for j, (low, high) in self._ranges.items()
            if j in self.levels
        }

    @property
    def sources(self) -> list[int]:
        """The optional inputs from which a gap is filled."""
        read = {j for fill in (self.model.fills or {}).values() for j in fill.sources}
        return [j for j in self.model.optional_inputs if j in read]

    @cached_property
    def tables(self) -> dict[Apply, list[float]]:
        """Each lookup's value at each place."""
        steps = [*self.prediction.values(), *self.width.values(), *self.flagged.values()]
        return {table: self._by_place(table) for step in steps for table in tables_in(step)}

    @property
    def _ranges(self) -> dict[int, tuple[float, float]]:
        ends = map(tuple, self.model.ranges.T.tolist())
        return dict(zip(self.model.used_inputs, ends, strict=True))

    @property
    def _own(self) -> dict[int, tuple[str, ...]]:
        return self.model.columns.categories

    def _by_place(self, table: Apply) -> list[float]:
        j, otherwise, values = parts_of(table)
        own = dict(zip(self._own[j], values, strict=True))
        return [otherwise, *(own.get(level, otherwise) for level in self.levels[j])]

    def _with_fills(self, steps: Steps) -> Steps:
        fills = self.model.fill_steps
        rest: dict[str, Expression] = {name: steps[name] for name in steps if name not in fills}
        read = {name for step in rest.values() for name in variables(step)}
        return {name: fill for name, fill in fills.items() if name in read} | rest


def calculations(models: Sequence[Model]) -> list[Calculation]:
    levels = {}
    for j in sorted({j for model in models for j in model.read_inputs}):
        found = {m.columns.categories.get(j, ()) for m in models if j in m.read_inputs}
        if len(found) > 1 and () in found:
            raise InputError(
                f"{models[0].columns.inputs[j]!r} is a category in one model and a number in "
                "another: export them one by one"
            )
        if any(found):
            levels[j] = found.pop() if len(found) == 1 else levels_in(sum(found, ()))
    return [Calculation(model, levels) for model in models]

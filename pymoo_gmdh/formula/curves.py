"""A factor on the width of an interval, as a function of one input or of the prediction."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from ..arrays import Floats
from .expression import Expression, apply, product, total
from .formula import OUTPUT, variable

Shape = Literal["linear", "exponential", "power"]

STEP_WIDTH = 1e-13  # two knots in one place make a step, which is drawn as a ramp of this width


@dataclass(frozen=True, eq=False)
class Curve:
    """The factor is `sizes` at the `knots`, and level beyond them.

    Between knots it is linear in x, exponential in x, or a power of |x|. The x is the input in
    `column`, or the prediction if that is None.
    """

    column: int | None
    shape: Shape
    knots: Floats
    sizes: Floats
    otherwise: float = 1.0  # the factor where the input isn't given

    def expression(self, used: Collection[int]) -> Expression:
        """An input other than the `used` ones may be unknown."""
        given = OUTPUT if self.column is None else variable(self.column)
        if self.shape == "linear":
            return _polyline(given, self.knots, self.sizes)
        x: Expression = given
        knots = self.knots
        if self.shape == "power":
            size = apply("max", apply("max", x, apply("neg", x)), knots.item(0))
            x, knots = apply("log", size), np.log(knots)
        change = _polyline(x, knots, np.log(self.sizes) - np.log(self.otherwise))
        if self.column is not None and self.column not in used:
            change = apply("if_known", given, change, 0.0)
        return product(self.otherwise, apply("exp", change))


def _polyline(x: Expression, knots: Floats, values: Floats) -> Expression:
    """`np.interp` as a sum of ramps."""
    ramps, least = [], STEP_WIDTH * max(float(np.abs(knots).max()), 1e-200)
    for (start, end), rise in zip(pairwise(knots.tolist()), np.diff(values).tolist(), strict=True):
        start = start if start < end else end - least
        ramps.append(product(rise / (end - start), total(apply("clip", x, start, end), -start)))
    return total(values.item(0), *ramps)

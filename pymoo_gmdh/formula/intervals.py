"""Conformal prediction intervals."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import reduce

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from .columns import Columns
from .curves import Curve
from .expression import Expression, apply, product, total
from .gaps import Fill
from .tables import lookup

SLACK = 1e-9  # so that rounding can't raise a whole rank, such as 20 × 0.9, to the next


@dataclass(frozen=True, eq=False)
class Calibration:
    """An interval's half-width is a score, times the `curves`, times any widening for distance.

    `scores` holds the held-out absolute errors in units of those factors, sorted. `doubts`
    holds the error that a gap or an unseen level in a column adds, as a share of the usual one: if
    the gap is filled from other inputs, and if it is not.
    """

    curves: tuple[Curve, ...]
    scores: Floats
    doubts: Mapping[int, tuple[float, float]] = field(default_factory=dict)

    @property
    def inputs(self) -> set[int]:
        """The columns on which the curves depend."""
        return {curve.column for curve in self.curves if curve.column is not None}

    def size(self, used: Collection[int]) -> Expression:
        """The curves' product. Inputs other than the `used` ones may be unknown."""
        one: Expression = 1.0
        return reduce(product, (curve.expression(used) for curve in self.curves), one)

    def widening(self, columns: Columns, fills: Mapping[int, Fill]) -> Expression:
        """The factor for a row's gaps and unseen levels. Their errors may all point one way."""
        categories = columns.categories
        added = [
            fills[j].choice(j, 0.0, *doubts)
            if j in fills
            else lookup(j, [0.0] * len(categories[j]), doubts[1])
            for j, doubts in self.doubts.items()
        ]
        return apply("**", total(1.0, apply("**", total(*added), 2.0)), 0.5) if added else 1.0

    def score(self, level: float) -> float:
        """The score within which the share `level` of new errors should fall."""
        if not 0 < level < 1:
            raise InputError(f"level must lie between 0 and 1, such as 0.9, not {level}")
        count = len(self.scores)
        rank = max(int(np.ceil((count + 1) * level - SLACK)), 1)
        if rank > count:
            raise InputError(
                f"{count} held-out errors support levels up to {count / (count + 1):.3f}, "
                f"not {level}"
            )
        return self.scores.item(rank - 1)

"""The parts of a model file that say how far to trust a prediction: its intervals and region."""

from itertools import pairwise
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

from ..arrays import Floats
from ..formula.columns import Columns
from ..formula.curves import Curve, Shape
from ..formula.intervals import Calibration
from ..formula.region import Axis, Region
from .file_parts import Index, Numbers, require

_Share = Annotated[float, Meta(ge=0)]


class SavedCurve(Struct, forbid_unknown_fields=True):
    column: Index | None
    shape: Shape
    knots: Numbers
    sizes: Numbers
    otherwise: Annotated[float, Meta(gt=0)]

    def opened(self, columns: Columns) -> Curve:
        require(len(self.knots) == len(self.sizes), "its intervals need one size for each knot")
        require(_is_sorted(self.knots), "its intervals' knots are out of order")
        require(min(self.sizes) >= 0, "its intervals have a negative width")
        require((self.column or 0) < len(columns.inputs), "its intervals read an unknown column")
        if self.shape == "linear":
            is_sound = self.column is None
        else:
            is_sound = min(self.sizes) > 0 and (self.shape != "power" or self.knots[0] > 0)
        require(is_sound, f"its intervals have no sound {self.shape} curve")
        knots, sizes = np.array(self.knots), np.array(self.sizes)
        return Curve(self.column, self.shape, knots, sizes, self.otherwise)


class Intervals(Struct, forbid_unknown_fields=True, omit_defaults=True):
    curves: list[SavedCurve]
    scores: Numbers
    doubts: dict[Index, tuple[_Share, _Share]] = {}

    @classmethod
    def of(cls, calibration: Calibration) -> Intervals:
        curves = [
            SavedCurve(c.column, c.shape, c.knots.tolist(), c.sizes.tolist(), c.otherwise)
            for c in calibration.curves
        ]
        return cls(curves, calibration.scores.tolist(), dict(calibration.doubts))

    def opened(self, columns: Columns) -> Calibration:
        require(_is_sorted(self.scores), "its intervals' scores are out of order")
        require(self.scores[0] >= 0, "its intervals have a negative width")
        curves = tuple(curve.opened(columns) for curve in self.curves)
        return Calibration(curves, np.array(self.scores), self.doubts)


class _Axis(Struct, forbid_unknown_fields=True):
    column: Index
    origin: float | None


class SavedRegion(Struct, forbid_unknown_fields=True):
    rows: Annotated[int, Meta(ge=1)]
    lows: list[float]
    medians: list[float]
    highs: list[float]
    axes: list[_Axis]
    ellipsoids: list[list[list[float]]]  # without the zeros that end their rows
    usual_distance: Annotated[float, Meta(gt=0, le=1)]

    @classmethod
    def of(cls, region: Region) -> SavedRegion:
        lows, highs = region.ranges.tolist()
        axes = [_Axis(axis.column, axis.origin) for axis in region.axes]
        shapes = [[row[: k + 2] for k, row in enumerate(e.tolist())] for e in region.ellipsoids]
        medians = region.medians.tolist()
        return cls(region.n_rows, lows, medians, highs, axes, shapes, region.usual_distance)

    def opened(self, columns: Columns) -> Region:
        count = len(columns.inputs)
        summary = self.lows, self.medians, self.highs
        is_whole = all(len(part) == count for part in summary)
        is_whole &= all(axis.column < count for axis in self.axes)
        require(is_whole, "its region doesn't match its columns")
        require(all(map(_is_sorted, zip(*summary, strict=True))), "a median is outside its range")
        axes = tuple(
            Axis(a.column, self.lows[a.column], self.highs[a.column], a.origin) for a in self.axes
        )
        require(all(axis.is_sound for axis in axes), "an axis of its region has no length")
        require(bool(axes) == bool(self.ellipsoids), "its region doesn't match its axes")
        ellipsoids = [self._matrix(rows) for rows in self.ellipsoids]
        ranges = np.array([self.lows, self.highs])
        return Region(
            self.rows, ranges, np.array(self.medians), axes, ellipsoids, self.usual_distance
        )

    def _matrix(self, rows: list[list[float]]) -> Floats:
        is_whole = all(len(row) == k + 2 for k, row in enumerate(rows))
        require(is_whole and 0 < len(rows) <= len(self.axes), "its region doesn't match its axes")
        return np.array([row + [0.0] * (len(rows) + 1 - len(row)) for row in rows])


def _is_sorted(values: list[float] | tuple[float, ...]) -> bool:
    return all(a <= b for a, b in pairwise(values))

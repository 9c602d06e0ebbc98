"""Where the measured rows lie, as a summary that holds none of them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from . import ellipsoids
from .dataset import Dataset
from .expression import Expression, apply, product, total
from .formula import Steps, variable
from .tables import level_counts

DISTANCE, WIDENING = "distance", "widening"  # the steps that others read
MOST_ROWS = 1500  # from which the shapes are taken; their sizes are from all rows
BATCH = 2048  # rows that are measured together, so that their distances stay in cache
USUAL_SHARE = 0.8  # the edge lies well past most rows, and an optimiser would head straight for it
MOST_AXES = 20  # further inputs are judged by their ranges alone
TIED, MOST_TIED = 0.8, 6  # an R² of 0.8 inflates variance 5-fold, the usual sign of collinearity
LEVERAGE = 15.0  # errors' variance at the edge of real tables is more by this × coefficients ÷ rows
SKEWED = 1.0  # an input of more skewness is put on a log scale, if that halves it
FAR, NEAR_ORIGIN = 1e6, 1e-6  # inputs are held within so many ranges, and off a log scale's origin


@dataclass(frozen=True)
class Axis:
    """An input on a scale from -1 to 1 over its range: that of log(x - origin), if it has one."""

    column: int
    low: float
    high: float
    origin: float | None = None

    @property
    def is_sound(self) -> bool:
        """Whether it has a length, and lies above its origin."""
        is_above = self.origin is None or self.origin < self.low
        return is_above and 0 < self._middle_and_half()[1] < np.inf

    def scaled(self, values: Floats) -> Floats:
        middle, half = self._middle_and_half()
        return (self._straightened(values) - middle) / half

    def expression(self) -> Expression:
        room, (middle, half) = FAR * (self.high - self.low), self._middle_and_half()
        if self.origin is None:
            x = apply("clip", variable(self.column), self.low - room, self.high + room)
        else:
            least = self.origin + NEAR_ORIGIN * (self.low - self.origin)
            x = apply("clip", variable(self.column), least, self.high + room)
            x = apply("log", total(x, -self.origin))
        return apply("/", total(x, -middle), half)

    def _straightened(self, values: Floats) -> Floats:
        return values if self.origin is None else np.log(values - self.origin)

    def _middle_and_half(self) -> tuple[float, float]:
        low, high = self._straightened(np.array([self.low, self.high])).tolist()
        return (low + high) / 2, (high - low) / 2


@dataclass(frozen=True, eq=False)
class Region:
    """The rows lie in the first of the `ellipsoids` and, if there are more, in one of the others.

    The `axes` are the model's inputs, and then any others that were tied to those in the table.
    The table can't tell what such an input does on its own, so it counts wherever it is given.
    """

    n_rows: int
    ranges: Floats  # (2, all inputs)
    medians: Floats  # of all inputs. A category has its commonest level
    axes: tuple[Axis, ...]
    ellipsoids: list[Floats]
    usual_distance: float  # within which `USUAL_SHARE` of the rows lie

    def steps(self, used: Collection[int], n_coefficients: int) -> Steps:
        """The `DISTANCE`, which is 1 at the region's edge, and the `WIDENING` of intervals.

        Intervals widen toward the edge as a regression's do with leverage. Past the edge, or the
        end of a range, they widen in proportion to the distance.
        """

        def where_given(axis: Axis, value: Expression) -> Expression:
            if axis.column in used:
                return value
            return apply("if_known", variable(axis.column), value, 0.0)

        def square(ellipsoid: Floats) -> Expression:
            along = (total(row[0], *map(product, row[1:], scaled)) for row in ellipsoid.tolist())
            return total(*map(where_given, self.axes, (apply("**", z, 2.0) for z in along)))

        if not self.axes:
            return {}
        scaled = {f"u{axis.column}": where_given(axis, axis.expression()) for axis in self.axes}
        squares = {f"d{k}": square(ellipsoid) for k, ellipsoid in enumerate(self.ellipsoids)}
        whole, *cells = squares
        farthest = apply("max", whole, _fold("min", cells)) if cells else whole
        ends = [apply("**", f"u{axis.column}", 2.0) for axis in self.axes if axis.column in used]
        leverage = round(LEVERAGE * n_coefficients / self.n_rows, 3)
        within = total(1.0, product(leverage, apply("min", whole, 1.0)))
        beyond = _fold("max", [1.0, apply("**", DISTANCE, 2.0), *ends])
        return {
            **scaled,
            **squares,
            DISTANCE: apply("**", farthest, 0.5),
            WIDENING: apply("**", product(within, beyond), 0.5),
        }


class Survey:
    """A table, from which the region for any of its inputs can be drawn."""

    def __init__(self, data: Dataset) -> None:
        self._X, self._ranges = data.X, data.ranges
        sample = data.X[np.random.default_rng(0).permutation(len(data))[:MOST_ROWS]]
        self._medians = np.quantile(sample, 0.5, axis=0, method="lower")
        for j in data.columns.categories:
            self._medians[j] = level_counts(data, j).argmax()
        axes = (_axis(j, sample[:, j], *data.ranges[:, j].tolist()) for j in data.columns.numeric)
        self._axes = [axis for axis in axes if axis.is_sound]
        self._points = _points(self._axes, sample)
        self._regions: dict[tuple[int, ...], Region] = {}

    def region(self, used: tuple[int, ...]) -> Region:
        """The region of a model that uses these inputs."""
        if used not in self._regions:
            self._regions[used] = self._drawn(used)
        return self._regions[used]

    def _drawn(self, used: tuple[int, ...]) -> Region:
        whole_table = len(self._X), self._ranges, self._medians
        if not (free := [k for k, axis in enumerate(self._axes) if axis.column in used]):
            return Region(*whole_table, (), [], 1.0)
        places = [*free, *_tied(self._points, free)] if len(free) < MOST_AXES else free
        axes, points = tuple(self._axes[k] for k in places), self._points[:, places[:MOST_AXES]]
        found = ellipsoids.enclosing(np.unique(points, axis=0), min(len(free), MOST_AXES))
        batches = np.array_split(self._X, len(self._X) // BATCH + 1)
        found = ellipsoids.grown(found, (_points(axes[:MOST_AXES], X) for X in batches))
        usual = np.quantile(ellipsoids.distances(found, points), USUAL_SHARE)
        return Region(*whole_table, axes, found, float(np.ceil(100 * usual + 1e-6) / 100))


def _axis(column: int, values: Floats, low: float, high: float) -> Axis:
    above = values[values > 0]
    if low >= 0 and len(above) and (skewness := _skewness(values)) > SKEWED:
        origin = 0.0 if low > 0 else -float(f"{np.quantile(above, 0.1):.1g}")
        if abs(_skewness(np.log(values - origin))) < skewness / 2:
            return Axis(column, low, high, origin)
    return Axis(column, low, high)


def _skewness(values: Floats) -> float:
    scores = (values - values.mean()) / (values.std() or 1.0)
    return float(np.mean(scores * scores * scores))


def _points(axes: Sequence[Axis], X: Floats) -> Floats:
    return np.reshape([axis.scaled(X[:, axis.column]) for axis in axes], (len(axes), len(X))).T


def _tied(points: Floats, free: list[int]) -> Ints:
    """The other axes that cubics in the `free` ones predict on rows left out, closest first."""
    given = points[:, free]
    errors = np.full(points.shape[1], np.inf)
    for terms in given, np.hstack([given, given * given, given * given * given]):
        basis = np.linalg.qr(np.column_stack([np.ones(len(given)), terms]))[0]
        if basis.shape[1] < len(given) / 2:
            room = np.maximum(1 - (basis**2).sum(axis=1, keepdims=True), 1e-3)
            unseen = (points - basis @ (basis.T @ points)) / room
            errors = np.minimum(errors, np.mean(unseen**2, axis=0) / (points.var(axis=0) + 1e-300))
    errors[free] = np.inf
    return np.argsort(errors, kind="stable")[
        : min(sum(errors < 1 - TIED), MOST_TIED, MOST_AXES - len(free))
    ]


def _fold(operation: str, operands: Sequence[Expression]) -> Expression:
    """As a balanced tree, since a spreadsheet limits the depth of a formula."""
    if (half := len(operands) // 2) == 0:
        return operands[0]
    return apply(operation, _fold(operation, operands[:half]), _fold(operation, operands[half:]))

"""A network's coefficients and bounds, and the formula that they spell.

For the input in column j, `hj` is its value held to its bounds and `zj` that value on the neurons'
scale. `n1`, `n2`, ... are neurons, and `e1`, `e2`, ... add up the extension beyond the bounds.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from math import isinf, isnan

import numpy as np

from ..arrays import Floats
from ..formula.columns import Columns
from ..formula.dataset import Dataset
from ..formula.expression import Expression, apply, is_fixed, product, total, variables
from ..formula.formula import OUTPUT, Formula, Steps, variable
from ..formula.model import Model
from ..formula.tables import lookup
from .layout import Layout
from .scale import Scale
from .training import TrainingSet

TERMS_A_STEP = 3  # of the extension: keeps lines readable, and within a spreadsheet's limit
CHUNK = 2**16  # rows whose neurons' values are held at once


@dataclass(frozen=True)
class Polynomial:
    """Each neuron has `coefficients` of 1, u, v, uv, u², v², and a floor and a ceiling.

    `slopes` (2, inputs) is the target's change for a unit of each input's overshoot, below its
    bounds and above them. `tables` has each category's value at each level, on the neurons' scale.
    """

    layout: Layout
    scale: Scale
    target_scale: Scale
    coefficients: list[list[float]]
    bounds: Floats  # (neurons, 2)
    slopes: Floats
    tables: Mapping[int, list[float]] = field(default_factory=dict)  # by column

    @classmethod
    def fit(cls, layout: Layout, data: Dataset) -> Polynomial:
        """One neuron after another, by least squares."""
        training = TrainingSet(data, layout.bounded, layout.inputs, np.array(layout.origins, float))
        n_slots = len(layout.inputs) + len(layout.links)
        return cls.of(layout, training, training.fit(layout.steps, n_slots))

    @classmethod
    def of(cls, layout: Layout, training: TrainingSet, neurons: Floats) -> Polynomial:
        """From `neurons` as the kernels hold them."""
        neurons = np.where(np.abs(neurons) < 1e-14, 0.0, neurons)  # rounding, kept out of formulas
        scales, slopes = (training.scale, training.target_scale), training.slopes()[[0, 0]]
        return cls(layout, *scales, neurons[:, :6].tolist(), neurons[:, 6:], slopes)

    def with_numbers(self, new: Mapping[int, float]) -> Polynomial:
        """With each coefficient, and each value in a table, replaced if its `id` is listed."""
        rows = [[new.get(id(c), c) for c in row] for row in self.coefficients]
        tables = {j: [new.get(id(c), c) for c in row] for j, row in self.tables.items()}
        return replace(self, coefficients=rows, tables=tables)

    def values(self, data: Dataset) -> Floats:
        """Each neuron's values, (neurons, rows)."""
        names = [f"n{k + 1}" for k in range(len(self.bounds))]
        return self.formula().values(data.X.T[list(self.layout.inputs)], names)

    def extremes(self, data: Dataset) -> tuple[Floats, Floats]:
        """Each neuron's least and greatest value on the rows."""
        parts = (self.values(data.rows(slice(k, k + CHUNK))) for k in range(0, len(data), CHUNK))
        both = np.array([(values.min(axis=1), values.max(axis=1)) for values in parts])
        return both[:, 0].min(axis=0), both[:, 1].max(axis=0)

    def model(self, columns: Columns) -> Model:
        formula = Formula(lambda: _needed(self.formula().steps), self.layout.inputs)
        return Model(
            columns=columns,
            printed=formula,
            computed=formula,
            ranges=np.array([self.scale.low, self.scale.high]),
            target_range=(self.target_scale.low.item(), self.target_scale.high.item()),
            coefficients=self.layout.n_coefficients,
        )

    def formula(self) -> Formula:
        steps: Steps = {}

        def define(name: str, expression: Expression) -> Expression:
            if isinstance(expression, str) or is_fixed(expression, 0):
                return expression
            steps[name] = expression
            return name

        sources, overshoots = [], []
        for i, j in enumerate(self.layout.inputs):
            if j in self.tables:
                sources.append(define(f"z{j}", lookup(j, self.tables[j])))
                continue
            x = variable(j)
            held = define(f"h{j}", _clip(x, self.scale.floor.item(i), self.scale.ceiling.item(i)))
            sources.append(define(f"z{j}", _encode(self.scale, i, held)))
            overshoots += _overshoots(x, held, *self.slopes[:, i].tolist()) if held != x else []

        for k, (left, right) in enumerate(self.layout.links):
            neuron = _neuron(self.coefficients[k], sources[left], sources[right])
            steps[f"n{k + 1}"] = _clip(neuron, *self.bounds[k].tolist())
            sources.append(f"n{k + 1}")

        extension: Expression = 0.0
        for k, start in enumerate(range(0, len(overshoots), TERMS_A_STEP)):
            some = overshoots[start : start + TERMS_A_STEP]
            extension = define(f"e{k + 1}", total(extension, *some))
        steps[OUTPUT] = total(_decode(self.target_scale, sources[-1]), extension)
        return Formula(steps, self.layout.inputs)


def _clip(value: Expression, floor: float, ceiling: float) -> Expression:
    if isinf(floor):
        return value if isinf(ceiling) else apply("min", value, ceiling)
    return apply("max", value, floor) if isinf(ceiling) else apply("clip", value, floor, ceiling)


def _encode(scale: Scale, i: int, value: Expression) -> Expression:
    if not isnan(scale.origin[i]):
        value = apply("log", total(value, -scale.origin.item(i)))
    value = total(value, -scale.centre.item(i))
    return value if scale.spread[i] == 1 else apply("/", value, scale.spread.item(i))


def _decode(scale: Scale, standard: Expression) -> Expression:
    value = total(scale.centre.item(), product(scale.spread.item(), standard))
    return value if isnan(scale.origin[0]) else total(scale.origin.item(), apply("exp", value))


def _neuron(c: list[float], u: Expression, v: Expression) -> Expression:
    with_u = _times(u, c[1], product(c[3], v), product(c[4], u))
    return total(c[0], *with_u, *_times(v, c[2], product(c[5], v)))


def _times(value: Expression, slope: float, *curvature: Expression) -> list[Expression]:
    """Terms that add up to value × (slope + curvature), with no 1 among their numbers."""
    if is_fixed(slope, 1):
        return [value, product(value, total(*curvature))]
    return [product(value, total(slope, *curvature))]


def _overshoots(x: str, held: Expression, below: float, above: float) -> list[Expression]:
    sides: list[tuple[float, Expression]] = [(below, x)]
    if below != above:
        sides = [(below, apply("min", x, held)), (above, apply("max", x, held))]
    return [product(slope, apply("-", far, held)) for slope, far in sides if slope]


def _needed(steps: Steps) -> Steps:
    """The steps that the output depends on."""
    wanted = {OUTPUT}
    for name in reversed(steps):
        if name in wanted:
            wanted |= variables(steps[name])
    return {name: step for name, step in steps.items() if name in wanted}

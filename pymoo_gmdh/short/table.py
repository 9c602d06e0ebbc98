"""The rows that formulas are grown on, and how a formula is fitted to them."""

import math
from collections.abc import Sequence

import numpy as np

from ..arrays import Floats
from ..formula.dataset import Dataset
from ..formula.domain import with_margin
from ..formula.expression import apply, product
from ..formula.fitting import Fit
from ..formula.formula import OUTPUT, Formula
from ..formula.tables import shrunk
from .forms import Sum, count_groups, formula_of
from .pieces import Pieces, first_pieces, further_factors
from .units import Units

CONVERGED = 1e-3  # a step that gains less than this share of the error ends a fit
EXACT = 1e-13  # a mean squared error below this share of the target's square is rounding
GROUP = 3.0  # parameters that a bracket, exp or log costs, so that plain forms win unless worse
N_POINTS = 256  # at which a trend is tried
VALUE = "f"  # the step that holds a formula's value, where its logarithm is fitted


class GrowthTable:
    """`rows` holds the inputs, the target and the roots of the weights, in `units`.

    If `sign` is 1 or -1, errors are those of log(sign × target). `order` lists the numeric inputs,
    the most important first. In that order too, `indicators` has a matrix (rows, levels) for each
    category. `n_rows` counts the measured rows among these, and `n_groups` the independent ones.
    """

    def __init__(
        self,
        data: Dataset,
        units: Units,
        order: Sequence[int],
        n_rows: int,
        n_groups: int,
        sign: float = 0.0,
    ) -> None:
        data = units.apply(data)
        # Single precision hides the last bits, in which other units would differ.
        rows = np.vstack([data.X.T, data.y, np.sqrt(data.weights / data.weights.mean())])
        self.rows = np.ascontiguousarray(rows, np.float32).astype(float)
        self.inputs, self.y = self.rows[:-2], self.rows[-2].copy()
        categories = data.columns.categories
        self.indicators = {
            j: np.eye(len(categories[j]))[data.X[:, j].astype(int)]
            for j in order
            if j in categories
        }
        self.order = order = [j for j in order if j not in categories]
        self.units, self.n_rows, self.sign = units, n_rows, sign
        self.n_groups = n_groups
        self.logistic = data.has_classes
        self.step = VALUE if sign else OUTPUT
        self.box = with_margin(units.ranges)
        self.positive, self.signed = self.box[0] > 0, self.box[0] < 0
        self.never_negative = data.is_never_negative
        self.pieces = Pieces(first_pieces(order, self.positive), self.inputs)
        self.further = Pieces(further_factors(order, self.positive), self.inputs)
        self.exact = EXACT * float(np.sum((self.rows[-1] * (sign or self.y)) ** 2)) + 1e-300
        self.signs = data.columns.signs
        self.pairs = {j: _pairs(units.ranges, j) for j in self.signs}
        if sign:
            self.rows[-2] = np.log(sign * self.y)

    def priced(self, squares: float, price: float = 0.0) -> float:
        """The logarithm of a squared error, or the mean deviance, plus a price."""
        if self.logistic:
            return squares / len(self.y) + price
        return math.log(max(squares, 0) + self.exact) + price

    def fit(self, terms: Sum, n_steps: int) -> Fit:
        rows = self._rows(fit := self._start(terms))
        return shrunk(fit.on(rows), self.n_rows).improved(rows, n_steps, CONVERGED)

    def improve(self, fit: Fit, n_steps: int) -> Fit:
        return fit.improved(self._rows(fit), n_steps, CONVERGED)

    def derivatives(self, terms: Sum) -> tuple[dict[int, Floats], Floats]:
        """The weighted derivative by each parameter, under its `id`; and the residuals."""
        fit = self._start(terms)
        jacobian, residuals = fit.linearise(self._rows(fit))
        jacobian[~np.isfinite(jacobian).all(axis=1)] = 0.0
        return fit.formula.tape.by_identity(list(jacobian)), residuals

    def least_value(self, fit: Fit) -> float:
        """A sure lower limit of the formula around the rows, or NaN if it may have a pole there."""
        box = self.box.take(fit.formula.inputs, axis=1)
        return fit.formula.bounds(box, [self.step], fit.values).item(0)

    def seems_to_have_trends(self, fit: Fit) -> bool:
        """At some points. The proof is left for the few formulas that are finished."""
        inputs = fit.formula.inputs
        for j in self.signs.keys() & inputs:
            values = fit.formula.values(self.pairs[j].take(inputs, axis=0), [self.step], fit.values)
            if not (self.signs[j] * np.diff(values.reshape(2, -1), axis=0) >= 0).all():
                return False
        return True

    def score(self, terms: Sum, fit: Fit) -> float:
        """The priced leave-one-out error."""
        price = (fit.determined + GROUP * count_groups(terms)) / self.n_rows
        price += self.units.wildness(fit, self.step) / self.n_groups
        return self.priced(fit.left_one_out(self._rows(fit)), price)

    def _start(self, terms: Sum) -> Fit:
        formula = formula_of(terms)
        if not self.sign:
            return Fit.at(formula, self.logistic)
        logarithm = apply("log", product(self.sign, VALUE))
        return Fit.at(Formula({VALUE: formula.steps[OUTPUT], OUTPUT: logarithm}, formula.inputs))

    def _rows(self, fit: Fit) -> Floats:
        return self.rows.take([*fit.formula.inputs, -2, -1], axis=0)


def _pairs(ranges: Floats, column: int) -> Floats:
    """Points all over the ranges, many on their faces; then the same, a little higher in one."""
    shares = np.random.default_rng(0).uniform(-0.5, 1.5, (ranges.shape[1], N_POINTS)).clip(0, 1)
    lower, higher = shares.copy(), shares.copy()
    lower[column], higher[column] = 0.999 * shares[column], 0.999 * shares[column] + 0.001
    return ranges[0, :, None] + np.hstack([lower, higher]) * np.diff(ranges, axis=0).T

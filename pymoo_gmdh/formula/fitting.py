"""A formula's parameters, fitted to rows by penalised least squares."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.linalg import lapack

from ..arrays import Floats, Ints
from . import descent
from .dataset import Dataset
from .expression import Parameter
from .formula import Formula
from .loss import LogLoss

FIRST_DAMPING = 1e-3  # as a share of the normal equations' diagonal
DEPENDENT = 1e-12  # added to that diagonal, as a share, so that redundant parameters do no harm
LEAST_ROOM = 0.05  # of a row's leverage below 1
MOST_ROW_STEPS = 3e4  # a large table gets fewer steps, down to 2: its fits start close


def steps_for(data: Dataset, most: int) -> int:
    return int(np.clip(MOST_ROW_STEPS // len(data), 2, most))


def rows_for(formula: Formula, data: Dataset, unit: float = 1.0) -> Floats:
    """The formula's inputs, the target, and the roots of the weights ÷ `unit`: (columns, rows)."""
    rows = np.empty((len(formula.inputs) + 2, len(data)))
    rows[:-2], rows[-2] = data.X.T[list(formula.inputs)], data.y
    rows[-1] = np.sqrt(data.weights) / unit
    return rows


@dataclass(slots=True)
class Fit:
    """`values` of a formula's parameters, and the normal equations there.

    `prior` (2, parameters) holds a centre for each, and the penalty on its squared distance from
    it. `products` is [J; r] times its transpose, for the Jacobian J and the residuals r.

    In a `logistic` fit, the formula gives the log-odds of the target. J and r are then those of
    Fisher scoring, and the deviance takes the place of the squared error.
    """

    formula: Formula
    values: Floats
    prior: Floats
    products: Floats = field(default_factory=lambda: np.empty(0))
    damping: float = FIRST_DAMPING
    converged: bool = False
    logistic: bool = False

    @classmethod
    def at(cls, formula: Formula, logistic: bool = False) -> Fit:
        """The parameters as they are written in the formula, before any rows are seen."""
        values = formula.tape.numbers[formula.tape.free]
        return cls(formula, values, np.zeros((2, len(values))), logistic=logistic)

    def on(self, rows: Floats) -> Fit:
        """The same values, with the normal equations of these rows."""
        products = descent.linearise(*self._problem(rows), np.inf, np.empty((0, 0)))
        return Fit(
            self.formula, self.values, self.prior, products, self.damping, False, self.logistic
        )

    def improved(self, rows: Floats, n_steps: int, tolerance: float, alike: bool = False) -> Fit:
        """After at most `n_steps` steps, or one that gains less than the share `tolerance`.

        `rows` are those that the fit is `on`. If the parameters are `alike` in size, all are damped
        alike, which keeps the poorly determined ones from taking wild steps.
        """
        _, numbers, free, *_ = problem = self._problem(rows)
        settings = n_steps, tolerance, min(self.damping, 1.0), alike
        products, damping, converged = descent.descend(
            *problem, self.prior, self.products, *settings
        )
        return Fit(
            self.formula, numbers[free], self.prior, products, damping, converged, self.logistic
        )

    @property
    def determined(self) -> float:
        """The effective number of parameters: each counts less as its penalty holds it more."""
        if not self.prior[1].any():
            return len(self.values)
        return float(np.sum(1 - self.prior[1] * self.covariance().diagonal()))

    @property
    def squares(self) -> float:
        """The weighted sum of squared residuals."""
        return float(self.products[-1, -1])

    def covariance(self) -> Floats:
        """(J Jᵀ + penalties)⁻¹: the parameters' covariance, in units of the residuals' variance."""
        return self._solve(self.products[:-1, :-1], np.eye(len(self.values)))

    def linearise(self, rows: Floats) -> tuple[Floats, Floats]:
        """The weighted Jacobian (parameters, rows) and residuals (rows)."""
        both = np.empty((len(self.values) + 1, rows.shape[1]))
        descent.linearise(*self._problem(rows), np.inf, both)
        return both[:-1], both[-1]

    def left_one_out(self, rows: Floats) -> float:
        """The `squares` if each row were predicted from the others, by its leverage."""
        jacobian, residuals = self.linearise(rows)
        leverage = np.einsum("pn,pn->n", self.covariance() @ jacobian, jacobian)
        errors = residuals / np.maximum(1 - leverage, LEAST_ROOM)
        if not self.logistic:
            return float(errors @ errors)
        odds = self.formula(rows[:-2], self.values)
        odds -= (errors - residuals) / rows[-1] / descent.deviations(odds)
        return float(2 * rows[-1] ** 2 @ LogLoss().errors(rows[-2], odds))

    def shifts(self, rows: Floats, left_out: Sequence[Ints]) -> Floats:
        """How each row's prediction would move in a refit without some rows, (refits, rows).

        Each refit is one Gauss-Newton step from this fit.
        """
        jacobian, residuals = self.linearise(rows)
        hessian, steps = jacobian @ jacobian.T, []
        for some in left_out:
            lost = jacobian.take(some, axis=1)
            steps.append(self._solve(hessian - lost @ lost.T, -lost @ residuals[some]))
        shifts = np.array(steps) @ jacobian / rows[-1]
        if self.logistic:
            shifts /= descent.deviations(self.formula(rows[:-2], self.values))
        return shifts

    def share_between(self, rows: Floats, labels: Ints) -> float:
        """The share of the fit's freedom that it spends on the means of these groups of rows."""
        jacobian, _ = self.linearise(rows)
        roots = rows[-1] / np.sqrt(np.bincount(labels, rows[-1] ** 2))[labels]
        means = np.array([np.bincount(labels, column * roots) for column in jacobian])
        covariance = self.covariance()
        between, whole = (np.sum(covariance * (j @ j.T)) for j in (means, jacobian))
        return between / whole if whole > 0 else 1.0

    def _problem(self, rows: Floats) -> tuple[Ints, Floats, Ints, Floats, bool]:
        tape = self.formula.tape
        return tape.code, tape.numbers_at(self.values), tape.free, rows, self.logistic

    def _solve(self, hessian: Floats, right: Floats) -> Floats:
        """(hessian + penalties)⁻¹ right, or zeros if rounding has spoilt the matrix."""
        if not len(hessian):
            return right
        matrix = hessian.copy()
        diagonal = self.prior[1] + DEPENDENT * self.products.diagonal()[:-1] + 1e-300
        matrix.ravel()[:: len(matrix) + 1] += diagonal
        _, solution, failed = lapack.dposv(matrix.T, right, lower=True, overwrite_a=True)
        return np.zeros_like(right) if failed else solution


@dataclass(frozen=True, slots=True)
class Pinning:
    """What the normal equations predict when parameters are pinned and the others make up for it.

    This is the Optimal Brain Surgeon of Hassibi and Stork. `cost` is the rise in squared error.
    """

    values: Floats
    covariance: Floats
    pinned: Mapping[int, float]
    cost: float = 0.0

    @classmethod
    def of(cls, fit: Fit) -> Pinning:
        return cls(fit.values, fit.covariance(), {})

    def cost_of(self, place: int, value: float) -> float:
        variance = self.covariance.item(place, place)
        if place in self.pinned or not variance > 0:
            return np.inf
        return (self.values.item(place) - value) ** 2 / variance

    def cost_of_all(self, places: Sequence[int], value: float) -> float:
        if len(places) == 1:
            return self.cost_of(places[0], value)
        if not (free := [place for place in places if place not in self.pinned]):
            return np.inf
        gaps = self.values[free] - value
        _, solution, failed = lapack.dposv(self.covariance[free][:, free], gaps)
        return np.inf if failed else float(gaps @ solution)

    def pin_all(self, places: Sequence[int], value: float) -> Pinning:
        pinning = self
        for place in places:
            pinning = pinning if place in self.pinned else pinning.pin(place, value)
        return pinning

    def pin(self, place: int, value: float) -> Pinning:
        row = self.covariance[place]
        column = row / row[place] if row[place] > 0 else np.zeros_like(row)
        return Pinning(
            self.values + column * (value - self.values[place]),
            self.covariance - column[:, None] * row,
            {**self.pinned, place: value},
            self.cost + self.cost_of(place, value),
        )

    def numbers(self) -> list[float]:
        """A plain number for each pinned parameter, and a `Parameter` for each other."""
        return [self.pinned.get(k, Parameter(v)) for k, v in enumerate(self.values.tolist())]

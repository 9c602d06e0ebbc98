"""Networks that keep to stated trends.

A neuron's slope in one source is linear in both sources, so its sign over their bounds is that at
the four corners. If every neuron between an input and the output has the right sign there, and
holds its sources within those bounds, the network has the trend for any values of the inputs.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import nnls

from ..arrays import Floats
from ..formula.columns import Columns
from ..formula.fitting import Fit
from .layout import Layout
from .polynomial import Polynomial

ROOM = 0.1  # of a source's range: fitting keeps the signs this far past it, beyond the final bounds
LEAST_SLOPE = (
    0.005  # in standard deviations: what fitting asks for, so that rounding keeps the sign
)
STIFFNESS = 1e3  # for each row: the price of the square of a slope's shortfall
MOST_FAILURES = 4  # steps in a row that gain nothing


@dataclass(frozen=True)
class Trends:
    """`signs` lists each neuron, source and sign that a network's slopes must have."""

    layout: Layout
    signs: tuple[tuple[int, int, int], ...]

    @classmethod
    def of(cls, layout: Layout, columns: Columns) -> "Trends":
        stated = columns.signs
        wanted, signs = [stated.get(j, 0) for j in layout.inputs], []
        for k, link in enumerate(layout.links):
            signs += (own := [(k, s, wanted[s]) for s in dict.fromkeys(link) if wanted[s]])
            wanted.append(int(bool(own)))
        return cls(layout, tuple(signs))

    @property
    def held(self) -> list[int]:
        """The inner neurons that need bounds."""
        if self.layout.is_linear:
            return []
        first, links = len(self.layout.inputs), self.layout.links
        return sorted({s - first for k, _, _ in self.signs for s in links[k] if s >= first})

    def hold(self, network: Polynomial) -> bool:
        """For a network with bounds."""
        scale, ends = network.scale, np.array([network.scale.floor, network.scale.ceiling])
        inputs = scale.encode(ends.T)[0]
        for k, j in enumerate(self.layout.inputs):
            if j in network.tables:
                inputs[k] = min(0.0, *network.tables[j]), max(0.0, *network.tables[j])
        bounds = np.vstack([inputs, network.bounds])
        slopes = self._slopes(np.zeros_like(bounds) if self.layout.is_linear else bounds)
        return bool((slopes @ np.ravel(network.coefficients) >= 0).all())

    def improved(self, start: Polynomial, fit: Fit, rows: Floats, n_steps: int) -> Fit:
        """Levenberg-Marquardt steps, each with a stiff penalty on the slopes at the corners.

        `start` holds the parameters of the `fit`, which is on these `rows`.
        """
        places = fit.formula.tape.by_identity(range(len(fit.values)))
        numbers = [number for row in start.coefficients for number in row]
        choice = np.eye(len(places) + 1)[[places.get(id(c), -1) for c in numbers]]
        choice[:, -1] *= numbers  # the numbers are `choice` times the parameters and a 1
        stiffness, damping, failures = STIFFNESS * rows.shape[1], min(fit.damping, 1.0), 0

        def cost(fit: Fit, slopes: Floats) -> float:
            shortfalls = np.maximum(LEAST_SLOPE - slopes @ np.append(fit.values, 1), 0)
            penalty = fit.prior[1] @ (fit.values - fit.prior[0]) ** 2
            return fit.squares + penalty + stiffness * shortfalls @ shortfalls

        while n_steps > 0 and failures < MOST_FAILURES and np.isfinite(fit.products).all():
            slopes = self._slopes(self._ranges(fit, rows)) @ choice
            step = _step(fit, slopes, stiffness, damping)
            trial = replace(fit, values=fit.values + step).on(rows)
            if cost(trial, slopes) < cost(fit, slopes):
                fit, n_steps, damping, failures = trial, n_steps - 1, damping / 4, 0
            else:
                damping, failures = max(damping, 1e-4) * 8, failures + 1
        return replace(fit, damping=damping, converged=n_steps > 0)

    def _ranges(self, fit: Fit, rows: Floats) -> Floats:
        """Of each source, with room: (sources, 2)."""
        steps = fit.formula.steps
        names = [f"z{j}" if f"z{j}" in steps else f"x{j}" for j in self.layout.inputs]
        names += [f"n{k + 1}" for k in range(len(self.layout.links))]
        values = fit.formula.values(rows[:-2], names, fit.values)
        low, high = values.min(axis=1), values.max(axis=1)
        return np.column_stack([low - ROOM * (high - low), high + ROOM * (high - low)])

    def _slopes(self, bounds: Floats) -> Floats:
        """Rows that give each signed slope at each corner, from all neurons' six coefficients."""
        found = list(self._corners(bounds.tolist()))
        matrix = np.zeros((len(found), len(self.layout.links), 6))
        matrix[np.arange(len(found)), [k for k, _ in found]] = [terms for _, terms in found]
        return matrix.reshape(len(found), -1)

    def _corners(self, bounds: list[list[float]]) -> Iterator[tuple[int, list[float]]]:
        for k, source, sign in self.signs:
            left, right = self.layout.links[k]
            du, dv = sign * (source == left), sign * (source == right)
            for u, v in product(bounds[left], bounds[right]):
                if left != right or u == v:
                    yield k, [0, du, dv, du * v + dv * u, 2 * du * u, 2 * dv * v]


def _step(fit: Fit, slopes: Floats, stiffness: float, damping: float) -> Floats:
    """The damped Gauss-Newton step under the penalty, through its dual, which is non-negative."""
    gram, (centres, penalties) = fit.products[:-1, :-1], fit.prior
    hessian = gram + np.diag(penalties + (damping + 1e-9) * gram.diagonal().mean() + 1e-300)
    gradient, limits = fit.products[-1, :-1] - penalties * (fit.values - centres), slopes[:, :-1]
    solved = np.linalg.solve(hessian, np.column_stack([gradient, limits.T]))
    free, pushes = solved[:, 0], solved[:, 1:]
    shortfalls = LEAST_SLOPE - slopes @ np.append(fit.values + free, 1)
    if not (shortfalls > 0).any():
        return free
    dual = limits @ pushes
    root = np.linalg.cholesky(dual + np.eye(len(dual)) * (1 / stiffness + 1e-10 * dual.trace()))
    forces = nnls(root.T, solve_triangular(root, shortfalls, lower=True), maxiter=50 * len(dual))[0]
    return free + pushes @ forces

"""Networks that keep to stated trends.

A neuron's slope in one source is linear in both sources, so its sign over their bounds is that at
the four corners. If every neuron between an input and the output has the right sign there, and
holds its sources within those bounds, the network has the trend for any values of the inputs.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from scipy.linalg import lapack
lazy from scipy.optimize import nnls

from ..arrays import Floats
from ..formula.columns import Columns
from ..formula.fitting import Fit
from .layout import Layout
from .polynomial import Polynomial
from .scale import MARGIN

ROOM = 0.02  # of a source's range: fitting keeps the signs this far past its bounds
LEAST_SLOPE = 0.005  # in deviations: what fitting asks for, so that rounding keeps the sign
STIFFNESS = 1e3  # for each row: the price of the square of a slope's shortfall
MORE_STEPS = 2  # times those of a free fit, as its start is further off
MOST_FAILURES = 4  # steps in a row that gain nothing


@dataclass(frozen=True)
class Trends:
    """`signs` lists each neuron, source and sign that a network's slopes must have."""

    layout: Layout
    signs: tuple[tuple[int, int, int], ...]

    @classmethod
    def of(cls, layout: Layout, columns: Columns) -> Trends:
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
        """For a network with all its bounds."""
        ends = np.column_stack([network.scale.floor, network.scale.ceiling])
        slopes = self._slopes(network, network.scale.encode(ends)[0], room=0.0)
        return bool((slopes @ np.ravel(network.coefficients) >= 0).all())

    def improved(
        self, start: Polynomial, fit: Fit, rows: Floats, n_steps: int, tolerance: float
    ) -> Fit:
        """As `Fit.improved`, with a stiff penalty on any slope at a corner that falls short.

        `start` holds the fit's parameters, and bounds on the `held` neurons.
        """
        places = fit.formula.tape.by_identity(range(len(fit.values)))
        numbers = [number for row in start.coefficients for number in row]
        choice = np.eye(len(places) + 1)[[places.get(id(c), -1) for c in numbers]]
        choice[:, -1] *= numbers  # the numbers are `choice` times the parameters and a 1
        inputs = start.scale.encode(np.column_stack([start.scale.low, start.scale.high]))[0]
        inputs += MARGIN * np.diff(inputs) * [-1, 1]
        now = start.with_numbers(fit.formula.tape.by_identity(fit.values))
        penalty = _Penalty(self._slopes(now, inputs, ROOM) @ choice, STIFFNESS * rows.shape[1])
        cost, damping, failures = penalty.cost(fit), min(fit.damping, 1.0), 0
        n_steps *= MORE_STEPS
        while n_steps > 0 and failures < MOST_FAILURES and np.isfinite(cost):
            trial = replace(fit, values=fit.values + penalty.step(fit, damping)).on(rows)
            if (gain := cost - penalty.cost(trial)) > 0:
                fit, cost, damping = trial, cost - gain, damping / 4
                n_steps, failures = n_steps - 1, 0
            else:
                damping, failures = max(damping, 1e-6) * 4 ** (failures + 1), failures + 1
            if abs(gain) <= tolerance * cost:
                break
        return replace(fit, damping=damping, converged=n_steps > 0)

    def _slopes(self, network: Polynomial, inputs: Floats, room: float) -> Floats:
        """Rows that give each signed slope at each corner, from all neurons' six coefficients.

        `inputs` (inputs, 2) has their bounds on the neurons' scale. A table has its own.
        """
        bounds = np.vstack([inputs, network.bounds])
        for k, j in enumerate(self.layout.inputs):
            if j in network.tables:
                bounds[k] = min(0.0, *network.tables[j]), max(0.0, *network.tables[j])
        bounds = np.zeros_like(bounds) if self.layout.is_linear else bounds
        ends = [(a - room * (b - a), b + room * (b - a)) for a, b in bounds.tolist()]
        found = list(self._corners(ends))
        matrix = np.zeros((len(found), len(self.layout.links), 6))
        matrix[np.arange(len(found)), [k for k, _ in found]] = [terms for _, terms in found]
        return matrix.reshape(len(found), -1)

    def _corners(self, bounds: list[tuple[float, float]]) -> Iterator[tuple[int, list[float]]]:
        for k, source, sign in self.signs:
            left, right = self.layout.links[k]
            du, dv = sign * (source == left), sign * (source == right)
            for u, v in dict.fromkeys(product(bounds[left], bounds[right])):
                if left != right or u == v:
                    yield k, [0, du, dv, du * v + dv * u, 2 * du * u, 2 * dv * v]


@dataclass(frozen=True)
class _Penalty:
    """On the shortfall of `slopes` times the parameters and a 1."""

    slopes: Floats
    stiffness: float

    def cost(self, fit: Fit) -> float:
        shortfalls = np.maximum(self._shortfalls(fit.values), 0)
        prior = fit.prior[1] @ (fit.values - fit.prior[0]) ** 2
        return fit.squares + prior + self.stiffness * shortfalls @ shortfalls

    def step(self, fit: Fit, damping: float) -> Floats:
        """The damped Gauss-Newton step, by non-negative least squares on its dual."""
        gram, (centres, penalties), limits = fit.products[:-1, :-1], fit.prior, self.slopes[:, :-1]
        hessian = gram + np.diag(penalties + (damping + 1e-9) * gram.diagonal().mean())
        gradient = fit.products[-1, :-1] - penalties * (fit.values - centres)
        _, solved, failed = lapack.dposv(hessian, np.column_stack([gradient, limits.T]))
        free, pushes = solved[:, 0] * (not failed), solved[:, 1:]
        if failed or not ((shortfalls := self._shortfalls(fit.values + free)) > 0).any():
            return free
        dual = limits @ pushes
        dual.flat[:: len(dual) + 1] += 1 / self.stiffness + 1e-10 * dual.trace()
        root, forces, failed = lapack.dposv(dual, shortfalls)
        if failed or not np.isfinite(forces).all():
            return np.zeros_like(free)
        root = np.triu(root)
        return free + pushes @ nnls(root, root @ forces, maxiter=50 * len(dual))[0]

    def _shortfalls(self, values: Floats) -> Floats:
        return LEAST_SLOPE - self.slopes[:, :-1] @ values - self.slopes[:, -1]

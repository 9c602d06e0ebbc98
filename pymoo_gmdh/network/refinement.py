"""Fitting all of a network's coefficients together.

Levenberg-Marquardt minimises the squared error plus a ridge penalty. First-order terms are pulled
gently toward the neuron-wise fit. Second-order terms shrink toward zero, as strongly as the data
asks for (MacKay's evidence rule), so a nearly linear table gets a nearly linear network.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import lapack

from ..arrays import Bools, Floats, Ints
from ..parallel import one_blas_thread
from .dataset import Dataset
from .jacobian import Residuals
from .kernels import NEGLIGIBLE, run_network
from .least_squares import TERMS
from .model import GMDHNetwork, assemble
from .scale import MARGIN
from .training import TrainingSet

# Prior precisions, for neurons whose sources have unit variance.
PULL = 3.0  # first-order terms: enough to fix the neurons' free scales
FIRST_SHRINKAGE = 30.0  # shrunk terms, before the evidence is weighed
SHRINKAGE_LIMITS = 0.1, 1e6
PINNED = 1e30  # a coefficient that must not move

# A close fit is trusted further: neurons' bounds have the margin TRUST / (1 - R²), from 5% to 50%.
TRUST = 0.004

LEAST_PENALTY = 1e-9  # for each row; keeps the equations solvable when the fit is exact
ITERATIONS = 50  # at most, for a network refined on its own
REWEIGH_EVERY = 3  # iterations
CONVERGED = 1e-4  # relative fall of the cost below which an iteration gains nothing
TRIAL_STEPS = 8


def refine(network: GMDHNetwork, data: Dataset) -> GMDHNetwork:
    """`GMDHNetwork.refine` on checked data."""
    data.require_rows(TERMS["quadratic"], "refinement")
    data = data.rows(np.flatnonzero(data.weights))
    data = replace(data, weights=data.weights / data.weights.mean())
    network.scale.check_logarithms(data.X.T[list(network.used_inputs)], network.input_names)
    network.target_scale.check_logarithms(data.y[None], [network.columns.target])
    with one_blas_thread:
        return JointFit.start(network, data).improve(data, ITERATIONS).bounded_on(data)


@dataclass(frozen=True)
class JointFit:
    """A network under refinement. In the tables given to it, a measured row has the weight 1."""

    network: GMDHNetwork  # its structure and scales; the neurons are out of date
    unit: float  # of the residuals
    coefficients: Floats
    centres: Floats  # of the prior
    precisions: Floats
    shrunk: Bools  # which precisions the evidence sets
    variance: float  # of the residuals
    freedom: float = 0.0  # the effective number of coefficients

    @classmethod
    def start(cls, network: GMDHNetwork, data: Dataset) -> "JointFit":
        unit = float(np.sqrt(data.mean_square(data.y - np.average(data.y)))) or 1.0
        network = _with_unit_variances(network, data)
        residuals = Residuals(network, data, unit)
        coefficients = network.neurons.flat[residuals.places]
        neuron, term = np.divmod(residuals.places, 8)
        shrunk, precisions = term > 2, np.where(term > 0, PULL, 0.0)
        if network.is_linear:  # a sum of weighted inputs: Bayesian ridge regression
            source = network.links[neuron, (term - 1) % 2]
            shrunk = (term > 0) & (source < len(network.used_inputs))
            coefficients = np.where((term > 0) & ~shrunk, 1.0, 0.0)
            precisions = coefficients * PINNED
        precisions[shrunk] = FIRST_SHRINKAGE
        variance = residuals.sum_of_squares(coefficients) / data.weights.sum()
        centres = np.where(shrunk, 0.0, coefficients)
        return cls(network, unit, coefficients, centres, precisions, shrunk, variance)

    def improve(self, data: Dataset, iterations: int, reweigh: bool = True) -> "JointFit":
        """The fit after this many iterations. Unless `reweigh`, the penalty stays as it is."""
        residuals, n_rows = Residuals(self.network, data, self.unit), data.weights.sum()
        fit, point, penalty = self, self.coefficients, self._penalty(n_rows)
        damping, stalled = 1e-2 * n_rows, 0

        def cost(squares: float, at: Floats) -> float:
            return squares + float(penalty @ (at - self.centres) ** 2)

        for iteration in range(iterations):
            hessian, gradient, squares = _normal_equations(residuals, point)
            if reweigh and iteration % REWEIGH_EVERY == 0:
                fit = fit._reweighed(point, hessian, squares, n_rows, shrinkage=iteration > 0)
                penalty = fit._penalty(n_rows)
            gradient -= penalty * (point - self.centres)
            before = after = cost(squares, point)
            for _ in range(TRIAL_STEPS):
                trial = point + _solve(hessian, penalty + damping, gradient)
                with np.errstate(over="ignore", invalid="ignore"):
                    reached = cost(residuals.sum_of_squares(trial), trial)
                if reached < before * (1 + CONVERGED**2):  # rounding must not decide this
                    point, after, damping = trial, reached, damping / 4
                    break
                damping *= 5
            stalled = stalled + 1 if before - after <= CONVERGED * before else 0
            if stalled == (REWEIGH_EVERY if reweigh else 1):
                break
        return replace(fit, coefficients=point)

    def shifts(self, data: Dataset, left_out: Sequence[Ints]) -> Floats:
        """How each row's prediction would move in a refit without some rows, (refits, rows).

        Each refit is one Gauss-Newton step from this fit.
        """
        parts = Residuals(self.network, data, self.unit).linearise(self.coefficients)
        residuals, jacobian = map(np.hstack, zip(*parts, strict=True))
        hessian, penalty = jacobian @ jacobian.T, self._penalty(data.weights.sum())
        steps = []
        for rows in left_out:
            lost = jacobian.take(rows, axis=1)
            steps.append(_solve(hessian - lost @ lost.T, penalty, -lost @ residuals[rows]))
        return np.array(steps) @ jacobian * (self.unit / np.sqrt(data.weights))

    def bounded_on(self, data: Dataset) -> GMDHNetwork:
        """The network with these coefficients, and with the bounds and slopes of these rows."""
        old = self.network
        residuals = Residuals(old, data, self.unit)
        least, most = residuals.ranges(self.coefficients)
        neurons = residuals.neurons
        origins = np.full(data.X.shape[1] + 1, np.nan)
        origins[list(old.used_inputs)] = old.scale.origin
        plane = old.is_linear and np.isnan(origins).all() and not residuals.logged
        bounded = old.bounded and not plane  # a ridge regression would carry on as it is
        training = TrainingSet(data, bounded, old.used_inputs, origins)
        seen = training.target_scale
        if bounded:
            curved = np.abs(neurons[:, 3:6]).sum(axis=1) > NEGLIGIBLE
            margin = np.clip(TRUST / (self.variance + NEGLIGIBLE), MARGIN, 0.5) * (most - least)
            neurons[curved, 6:] = np.column_stack([least - margin, most + margin])[curved]
            if residuals.logged:  # a margin on the logarithm can be vast in the user's units
                top = old.target_scale.encode((seen.high + MARGIN * (seen.high - seen.low))[None])
                neurons[-1, 7] = max(min(neurons[-1, 7], top[0].item()), neurons[-1, 6])
        new = assemble(training, old.links, old.kinds, neurons)
        return replace(
            new,
            scale=replace(new.scale, centre=old.scale.centre, spread=old.scale.spread),
            target_scale=replace(old.target_scale, low=seen.low, high=seen.high),
            units=old.units,
        )

    def _penalty(self, n_rows: float) -> Floats:
        least = np.where(self.precisions == PINNED, PINNED, LEAST_PENALTY * n_rows)
        return self.precisions * self.variance + least

    def _reweighed(
        self, point: Floats, hessian: Floats, squares: float, n_rows: float, shrinkage: bool
    ) -> "JointFit":
        """Re-estimate the noise and the shrinkage from how well each coefficient is determined."""
        penalty = self._penalty(n_rows)
        factor, failed = lapack.dpotrf(hessian + np.diag(penalty), lower=True)
        if failed:
            return self
        determined = 1 - penalty * (lapack.dtrtri(factor, lower=True)[0] ** 2).sum(axis=0)
        precisions, freedom = self.precisions.copy(), float(determined.sum())
        if shrinkage:
            size = np.sum(point[self.shrunk] ** 2) + NEGLIGIBLE**2
            precisions[self.shrunk] = np.clip(
                determined[self.shrunk].sum() / size, *SHRINKAGE_LIMITS
            )
        variance = squares / max(n_rows - freedom, 1.0)
        return replace(self, precisions=precisions, variance=variance, freedom=freedom)


def _normal_equations(residuals: Residuals, coefficients: Floats) -> tuple[Floats, Floats, float]:
    """J Jᵀ, J r and rᵀr."""
    hessian, gradient, squares = (
        np.zeros((len(coefficients),) * 2),
        np.zeros(len(coefficients)),
        0.0,
    )
    for errors, jacobian in residuals.linearise(coefficients):
        hessian += jacobian @ jacobian.T
        gradient += jacobian @ errors
        squares += float(errors @ errors)
    return hessian, gradient, squares


def _solve(hessian: Floats, diagonal: Floats, gradient: Floats) -> Floats:
    """(hessian + diag(diagonal))⁻¹ gradient, or no step if rounding has spoilt the matrix."""
    matrix = hessian.copy()
    matrix.flat[:: len(matrix) + 1] += diagonal
    _, step, failed = lapack.dposv(matrix.T, gradient, lower=True, overwrite_a=True)
    return np.zeros_like(step) if failed else step


def _with_unit_variances(network: GMDHNetwork, data: Dataset) -> GMDHNetwork:
    """The same function, with inner neurons rescaled so that one prior suits all of them."""
    inputs = network.scale.encode(data.X[:4096].T[list(network.used_inputs)])[0]
    outputs = np.empty((network.n_neurons, inputs.shape[1]))
    run_network(inputs, network.steps, network.neurons, outputs)
    spread = np.concatenate([np.ones(len(inputs)), outputs[:-1].std(axis=1), [1.0]])
    spread[spread < NEGLIGIBLE] = 1.0
    u, v = spread[network.links.T]
    one = np.ones_like(u)
    factors = np.column_stack([one, u, v, u * v, u * u, v * v, one, one])
    return replace(network, neurons=network.neurons * factors / spread[len(inputs) :, None])

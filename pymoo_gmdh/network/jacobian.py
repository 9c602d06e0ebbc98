"""A network's residuals on a table, and their derivatives by its coefficients."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Floats, Ints
from ..compiled import vector_kernel
from .dataset import Dataset
from .kernels import run_neuron
from .model import GMDHNetwork

CHUNK = 1024  # rows differentiated together: their Jacobian stays in cache
LARGEST_EXPONENT = 50.0  # a wild trial step must give a large error, not an overflow


class Residuals:
    """The raw network's weighted residuals, in `unit`s, as a function of its coefficients.

    The coefficients are those at `places` in the flattened `neurons`: the output's constant, then
    all terms but the constants, which the neurons that read them can absorb.
    """

    def __init__(self, network: GMDHNetwork, data: Dataset, unit: float) -> None:
        self.steps, self.unit = network.steps, unit
        self.neurons = network.neurons.copy()
        self.neurons[:, 6:] = -np.inf, np.inf
        terms = np.arange(8)
        free = np.flatnonzero((terms > 0) & (terms < self.steps[:, 3:]))
        self.places = np.concatenate([[self.neurons.size - 8], free])

        target = network.target_scale
        self.logged = not np.isnan(target.origin[0])
        self.y = (data.y - (target.origin if self.logged else target.centre)) / unit
        self.gain = target.spread[0] if self.logged else target.spread[0] / unit
        self.offset = target.centre[0] - np.log(unit)
        self.roots = np.sqrt(data.weights)
        scale, used = network.scale.unbounded(), list(network.used_inputs)
        self.chunks = [slice(start, start + CHUNK) for start in range(0, len(data), CHUNK)]
        self.inputs = [scale.encode(data.X[rows].T[used])[0] for rows in self.chunks]

    def sum_of_squares(self, coefficients: Floats) -> float:
        return sum(float(residuals @ residuals) for residuals, _, _ in self._run(coefficients))

    def linearise(self, coefficients: Floats) -> Iterator[tuple[Floats, Floats]]:
        """For each chunk of rows, the residuals and the fit's Jacobian (coefficients, rows)."""
        for residuals, values, gain in self._run(coefficients):
            jacobian = np.empty((len(self.places), len(residuals)))
            _differentiate(values, self.steps, self.neurons, gain, jacobian)
            yield residuals, jacobian

    def ranges(self, coefficients: Floats) -> tuple[Floats, Floats]:
        """Each neuron's least and greatest value on the rows."""
        outputs = (values[-len(self.steps) :] for _, values, _ in self._run(coefficients))
        extremes = np.array([(output.min(axis=1), output.max(axis=1)) for output in outputs])
        return extremes[:, 0].min(axis=0), extremes[:, 1].max(axis=0)

    def _run(self, coefficients: Floats) -> Iterator[tuple[Floats, Floats, Floats]]:
        """Residuals, all slots' values, and the fit's derivative by the last neuron's value."""
        self.neurons.flat[self.places] = coefficients
        for rows, inputs in zip(self.chunks, self.inputs, strict=True):
            values = np.empty((len(inputs) + len(self.steps), inputs.shape[1]))
            values[: len(inputs)] = inputs
            _run_neurons(values, self.steps, self.neurons)
            fitted, gain = self.gain * values[-1], self.gain * self.roots[rows]
            if self.logged:
                fitted = np.exp(np.minimum(fitted + self.offset, LARGEST_EXPONENT))
                gain *= fitted
            yield (self.y[rows] - fitted) * self.roots[rows], values, gain


@vector_kernel
def _run_neurons(values: Floats, steps: Ints, neurons: Floats) -> None:
    for k in range(len(steps)):
        run_neuron(values, steps, neurons, k, values.shape[1])


@vector_kernel
def _differentiate(values: Floats, steps: Ints, c: Floats, gain: Floats, jacobian: Floats) -> None:
    """Back-propagate `gain` (rows) from the output, and fill the Jacobian (coefficients, rows)."""
    n_rows = len(gain)
    by_value = np.empty(values.shape)  # the fit's derivative by each slot's value
    for slot in range(len(values)):
        for i in range(n_rows):
            by_value[slot, i] = 0.0
    for i in range(n_rows):
        by_value[len(values) - 1, i] = jacobian[0, i] = gain[i]
    p = len(jacobian)
    for k in range(len(steps) - 1, -1, -1):
        u, v, g = values[steps[k, 0]], values[steps[k, 1]], by_value[steps[k, 2]]
        by_u, by_v = by_value[steps[k, 0]], by_value[steps[k, 1]]
        c1, c2, c3, c4, c5 = c[k, 1], c[k, 2], c[k, 3], c[k, 4], c[k, 5]
        for i in range(n_rows):
            by_u[i] += g[i] * (c1 + c3 * v[i] + 2 * c4 * u[i])
        for i in range(n_rows):
            by_v[i] += g[i] * (c2 + c3 * u[i] + 2 * c5 * v[i])
        p -= steps[k, 3] - 1
        for term in range(steps[k, 3] - 1):  # u, v, u v, u u, v v
            first = g if term < 2 else jacobian[p + 1] if term == 4 else jacobian[p]
            second, out = u if term == 0 or term == 3 else v, jacobian[p + term]
            for i in range(n_rows):
                out[i] = first[i] * second[i]

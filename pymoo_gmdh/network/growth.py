"""Ivakhnenko's layered algorithm (Nazerfard, Bagheri Shouraki and Hakami, section 2)."""

import math
from numbers import Integral

import numpy as np

from ..arrays import Floats, Ints
from ..compiled import vector_kernel
from ..formula.dataset import Dataset
from ..memory import require_memory
from .kernels import NEGLIGIBLE, run_and_bound, run_neuron
from .least_squares import fit_neuron
from .structure import MAX_LAYERS
from .training import TrainingSet

Layer = tuple[list[list[int]], Floats]  # its neurons' sources in the layer before, and coefficients


def grow_layers(
    train: TrainingSet,
    check: Dataset,
    n_terms: int,
    keep: int | float,
    max_layers: int,
    max_inputs: int | None,
) -> list[Layer]:
    """Add layers of all pairs, keeping the best on the check rows, while their error falls."""
    _check_limits(keep, max_layers, max_inputs)
    if len(train.inputs) == 1:  # one neuron, which reads it twice
        steps = np.array([[0, 0, 1, n_terms]])
        return [([[0, 0]], train.fit(steps, 2))]
    units = np.hstack([train.inputs, train.scale.encode(check.X.T)[0]])
    y = np.concatenate([train.target, train.target_scale.encode(check.y[None])[0][0]])
    layers: list[Layer] = []
    least_error, is_ratio = np.inf, not isinstance(keep, Integral)
    while len(layers) < max_layers and len(units) > 1:
        width = max(2, math.ceil(keep * len(units))) if is_ratio else int(keep)
        width = min(width, math.comb(len(units), 2))
        require_memory(16 * (len(units) + width) * len(y), f"a layer of {width:,} neurons")
        values = np.empty((len(units) + width, len(y)))
        values[: len(units)] = units
        steps, neurons = np.zeros((width + 1, 4), np.int64), np.zeros((width + 1, 8))
        error = _best_pairs(values, y, train.weights, n_terms, train.bounded, steps, neurons)
        grown = [*layers, (steps[:width, :2].tolist(), neurons)]
        too_wide = max_inputs and len(_ancestors(grown)[0]) > max_inputs
        if layers and (too_wide or not error < least_error - NEGLIGIBLE**2 * len(check)):
            break
        layers, least_error, units = grown, error, values[len(units) :]
    return layers


def best_network(layers: list[Layer]) -> tuple[list[int], Ints, Floats]:
    """The inputs, links and neurons that lead to the last layer's best neuron."""
    inputs, *needed = _ancestors(layers)
    source = {unit: number for number, unit in enumerate(inputs)}
    links: list[list[int]] = []
    for (pairs, _), units in zip(layers, needed, strict=True):
        first = len(inputs) + len(links)
        links += [[source[before] for before in pairs[unit]] for unit in units]
        source = {unit: first + number for number, unit in enumerate(units)}
    neurons = [layer[1][k] for layer, units in zip(layers, needed, strict=True) for k in units]
    return inputs, np.array(links), np.array(neurons)


def _ancestors(layers: list[Layer]) -> list[list[int]]:
    """The units that the best neuron depends on: among the inputs, then in each layer."""
    needed = [[0]]
    for pairs, _ in reversed(layers):
        needed.append(sorted({before for unit in needed[-1] for before in pairs[unit]}))
    return needed[::-1]


def _check_limits(keep: int | float, max_layers: int, max_inputs: int | None) -> None:
    if not (keep >= 1 if isinstance(keep, Integral) else 0 < keep <= 1):
        raise ValueError(f"keep must be a count of neurons or a ratio in (0, 1], not {keep}")
    if not 1 <= max_layers <= MAX_LAYERS:
        raise ValueError(f"max_layers must be from 1 to {MAX_LAYERS}, not {max_layers}")
    if max_inputs is not None and max_inputs < 2:
        raise ValueError(f"max_inputs must be at least 2, not {max_inputs}")


@vector_kernel
def _best_pairs(
    values: Floats, y: Floats, w: Floats, n_terms: int, bounded: bool, steps: Ints, neurons: Floats
) -> float:
    """Fit a neuron to each pair of units, keep the best in order, and return the least error.

    `values` (units + width, rows) has the len(w) training rows first, and gets the kept neurons'
    outputs. `steps` and `neurons` have width + 1 rows; the last holds the pair on trial.
    """
    width, n_train, n_rows = len(steps) - 1, len(w), len(y)
    n_units = len(values) - width
    errors, scratch = np.empty(width + 1), np.empty((7, 6))
    n_kept = 0
    for right in range(n_units):
        for left in range(right):
            steps[n_kept, 0], steps[n_kept, 1], steps[n_kept, 2] = left, right, n_units
            u, v = values[left, :n_train], values[right, :n_train]
            fit_neuron(u, v, y[:n_train], w, n_terms, scratch, neurons[n_kept])
            run_and_bound(values, steps, neurons, n_kept, n_train, bounded)
            run_neuron(values, steps, neurons, n_kept, n_rows)
            error, predicted, measured = 0.0, values[n_units, n_train:], y[n_train:]
            for i in range(len(measured)):
                error += (predicted[i] - measured[i]) ** 2
            k = n_kept
            errors[k] = error if error < np.inf else np.inf
            while k > 0 and errors[k] < errors[k - 1]:
                errors[k - 1], errors[k] = errors[k], errors[k - 1]
                for j in range(8):
                    neurons[k - 1, j], neurons[k, j] = neurons[k, j], neurons[k - 1, j]
                for j in range(2):
                    steps[k - 1, j], steps[k, j] = steps[k, j], steps[k - 1, j]
                k -= 1
            n_kept = min(n_kept + 1, width)
    for k in range(width):
        steps[k, 2] = n_units + k
        run_neuron(values, steps, neurons, k, n_rows)
    return errors[0]

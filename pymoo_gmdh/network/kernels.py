"""Kernels that fit and run many networks at once: the fast path of the search for a structure.

`steps` (neurons, 4) lists, in running order, each neuron's two source slots, its own slot and its
number of terms. A slot is a row of `values`, whose first rows hold the standardised inputs.
`neurons` (neurons, 8) holds six coefficients, then the output's floor and ceiling.
"""

import numpy as np

from ..arrays import Floats, Ints
from ..compiled import inlined, kernel, vector_kernel
from .least_squares import fit_neuron
from .scale import MARGIN, extremes

BLOCK = 256  # points that go through all neurons together, so that their values stay in cache
NEGLIGIBLE = 1e-9  # a standardised effect below this is rounding error


@inlined
def run_neuron(values: Floats, steps: Ints, neurons: Floats, k: int, count: int) -> None:
    """z = clip(c0 + u (c1 + c3 v + c4 u) + v (c2 + c5 v), floor, ceiling) on `count` points."""
    left, right, out = np.uintp(steps[k, 0]), np.uintp(steps[k, 1]), np.uintp(steps[k, 2])
    c0, c1, c2, c3 = neurons[k, 0], neurons[k, 1], neurons[k, 2], neurons[k, 3]
    c4, c5, floor, ceiling = neurons[k, 4], neurons[k, 5], neurons[k, 6], neurons[k, 7]
    for i in range(count):
        u, v = values[left, i], values[right, i]
        z = c0 + u * (c1 + c3 * v + c4 * u) + v * (c2 + c5 * v)
        z = floor if z < floor else z
        values[out, i] = ceiling if z > ceiling else z


@kernel
def run_and_bound(
    values: Floats, steps: Ints, neurons: Floats, k: int, count: int, bounded: bool
) -> None:
    """Run neuron k on the `count` fitted rows, and bound it by what it gives there.

    A plane stays free: it cannot explode, as its own sources are bounded.
    """
    neurons[k, 6], neurons[k, 7] = -np.inf, np.inf
    run_neuron(values, steps, neurons, k, count)
    out = values[steps[k, 2], :count]
    least, most = extremes(out)
    if most - least < NEGLIGIBLE:  # or the next neuron would magnify the rounding error
        for term in range(1, 6):
            neurons[k, term] = 0.0
        for i in range(len(out)):
            out[i] = neurons[k, 0]
    if bounded and abs(neurons[k, 3]) + abs(neurons[k, 4]) + abs(neurons[k, 5]) > NEGLIGIBLE:
        neurons[k, 6] = least - MARGIN * (most - least)
        neurons[k, 7] = most + MARGIN * (most - least)


@kernel
def fit_neurons(
    values: Floats, y: Floats, weights: Floats, steps: Ints, bounded: bool, neurons: Floats
) -> None:
    """Fit each neuron to y in turn. `values` is (slots, rows) and `neurons` starts as zeros."""
    scratch = np.empty((7, 6))
    for k in range(len(steps)):
        u, v = values[steps[k, 0]], values[steps[k, 1]]
        fit_neuron(u, v, y, weights, steps[k, 3], scratch, neurons[k])
        run_and_bound(values, steps, neurons, k, len(y), bounded)


@inlined
def _gather(source: Floats, table: int, row: int, n_tables: int, n_rows: int, to: Floats) -> None:
    """Lay a tile of source (tables, rows) end to end."""
    for t in range(n_tables):
        for i in range(n_rows):
            to[np.uintp(t * n_rows + i)] = source[table + t, np.uintp(row + i)]


@inlined
def _carry(overshoot: Floats, slopes: Floats, inputs: Ints, count: int, residual: Floats) -> None:
    """Subtract slope × overshoot for the first three of `inputs`, in one pass."""
    n = len(inputs)
    a, b, c = inputs[0], inputs[min(1, n - 1)], inputs[min(2, n - 1)]
    slope_a, slope_b, slope_c = slopes[a], slopes[b] * (n > 1), slopes[c] * (n > 2)
    for i in range(count):
        residual[i] -= (
            slope_a * overshoot[a, i] + slope_b * overshoot[b, i] + slope_c * overshoot[c, i]
        )


@vector_kernel
def add_squared_errors(
    tables: Floats,
    weights: Floats,
    steps: Ints,
    neurons: Floats,
    outputs: Ints,
    slopes: Floats,
    n_slots: int,
    errors: Floats,
) -> None:
    """Add to errors (networks, tables) the sum over rows of w (y - z - slopes · overshoot)².

    `tables` (2 inputs + 1, tables, rows) stacks the inputs, their overshoots and y. Neuron k gives
    the z of network outputs[k], or of none if that is -1. `slopes` is (networks, inputs).
    """
    n_inputs, n_tables, n_rows = slopes.shape[1], tables.shape[1], tables.shape[2]
    values = np.empty((n_slots, BLOCK))
    overshoot = np.empty((n_inputs, BLOCK))
    outside, active = np.empty(n_inputs, np.int64), np.empty(n_inputs, np.int64)
    y, residual = np.empty(BLOCK), np.empty(BLOCK)
    for row in range(0, n_rows, BLOCK):
        rows = min(BLOCK, n_rows - row)
        for table in range(0, n_tables, BLOCK // rows):
            tile = min(BLOCK // rows, n_tables - table)
            count = tile * rows
            _gather(tables[-1], table, row, tile, rows, y)
            for j in range(n_inputs):
                _gather(tables[j], table, row, tile, rows, values[j])
                _gather(tables[n_inputs + j], table, row, tile, rows, overshoot[j])
                n_outside = 0
                for i in range(count):
                    n_outside += overshoot[j, i] != 0.0
                outside[j] = n_outside
            for k in range(len(steps)):
                run_neuron(values, steps, neurons, k, count)
                network, slot = outputs[k], steps[k, 2]
                if network < 0:
                    continue
                n_active = 0
                for j in range(n_inputs):
                    active[n_active] = j
                    n_active += outside[j] > 0 and slopes[network, j] != 0.0
                for i in range(count):
                    residual[i] = y[i] - values[slot, i]
                for first in range(0, n_active, 3):
                    _carry(overshoot, slopes[network], active[first:n_active], count, residual)
                for t in range(tile):
                    total = 0.0
                    for i in range(rows):
                        r = residual[np.uintp(t * rows + i)]
                        total += weights[np.uintp(row + i)] * r * r
                    errors[network, table + t] += total

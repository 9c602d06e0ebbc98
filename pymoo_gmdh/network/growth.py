"""Ivakhnenko's layered algorithm (Nazerfard, Bagheri Shouraki and Hakami, section 2)."""

import math
from numbers import Integral

import numpy as np

from ..arrays import Floats, Ints
from ..memory import require_memory
from .batch import Batch
from .dataset import Dataset
from .kernels import NEGLIGIBLE, run_network
from .structure import MAX_LAYERS, Tree, inputs_of, join
from .training import TrainingSet


def grow_tree(
    train: TrainingSet,
    check: Dataset,
    n_terms: int,
    keep: int | float,
    max_layers: int,
    max_inputs: int | None,
) -> Tree:
    """Add layers of all pairs, keeping the best on the check rows, while their error falls."""
    _check_limits(keep, max_layers, max_inputs)
    units: list[Tree] = list(range(len(train.inputs)))
    on_train = train.inputs
    on_check = train.scale.encode(check.X.T)[0]
    target = train.target_scale.encode(check.y[None])[0]
    best: Tree = 0
    best_error = np.inf
    for _ in range(max_layers):
        if len(units) < 2:
            break
        pairs = _all_pairs(len(units), n_terms)
        neurons = train.fit(pairs.steps, pairs.n_slots, on_train)
        table = np.concatenate([on_check, np.zeros_like(on_check), target])[:, None]
        errors = pairs.errors(neurons, np.zeros(pairs.uses.shape), table, check.weights)[:, 0]
        width = keep if isinstance(keep, Integral) else max(2, math.ceil(keep * len(units)))
        kept = np.argsort(errors, kind="stable")[: int(width)]
        units = [join(units[left], units[right]) for left, right in pairs.steps[kept, :2]]
        too_wide = max_inputs and len(inputs_of(units[0])) > max_inputs
        if too_wide or not errors[kept[0]] < best_error - NEGLIGIBLE**2 * len(check):
            break
        best, best_error = units[0], errors[kept[0]]
        on_train = _run_layer(on_train, pairs.steps[kept], neurons[kept])
        on_check = _run_layer(on_check, pairs.steps[kept], neurons[kept])
    return best


def _check_limits(keep: int | float, max_layers: int, max_inputs: int | None) -> None:
    if not (keep >= 1 if isinstance(keep, Integral) else 0 < keep <= 1):
        raise ValueError(f"keep must be a count of neurons or a ratio in (0, 1], not {keep}")
    if not 1 <= max_layers <= MAX_LAYERS:
        raise ValueError(f"max_layers must be from 1 to {MAX_LAYERS}, not {max_layers}")
    if max_inputs is not None and max_inputs < 2:
        raise ValueError(f"max_inputs must be at least 2, not {max_inputs}")


def _all_pairs(n_units: int, n_terms: int) -> Batch:
    require_memory(5 * n_units**3, f"a layer of all pairs of {n_units:,} inputs")
    left, right = np.nonzero(np.tri(n_units, k=-1))
    steps = np.tile([0, 0, n_units, n_terms], (len(left), 1))
    steps[:, 0], steps[:, 1] = left, right
    return Batch(steps, np.arange(len(left)), np.zeros((len(left), n_units), bool), n_units + 1)


def _run_layer(sources: Floats, steps: Ints, neurons: Floats) -> Floats:
    steps[:, 2] = len(sources) + np.arange(len(steps))
    outputs = np.empty((len(steps), sources.shape[1]))
    run_network(sources, steps, neurons, outputs)
    return outputs

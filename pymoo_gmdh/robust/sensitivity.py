"""How a network's predictions respond to its inputs, and to their noise."""

from collections.abc import Iterator
from typing import Any

import numpy as np
lazy import pandas as pd

from ..arrays import Data, Floats
from ..errors import InputError
from ..network import GMDHNetwork
from .monte_carlo import VALUES_PER_DRAW
from .uncertainty import Noise, perturb

N_DRAWS = 512  # Sobol draws for each row: about 1% error in a spread
MOST_ROWS = 200  # evenly spaced rows, over which the contributions of noise are averaged
N_PAIRS = 20_000  # of rows that trade one input's values


def spread(network: GMDHNetwork, X: Data, noise: Any) -> Floats:
    """The standard deviation of each row's prediction when its inputs have this noise."""
    stated = Noise.of(noise, network.columns)
    if noise is None:
        raise InputError("state the inputs' noise, such as noise='5%'")
    return np.sqrt(_variances(network, network.read_filled(X), stated))


def contributions(network: GMDHNetwork, X: Data, noise: Any = None) -> pd.DataFrame:
    """Shares for each input, which sum to one in each column.

    `effect` is from the mean squared change in prediction when the input takes another row's
    value. `noise` is from the variance of the predictions when only that input is noisy.
    """
    used, rng = network.read_filled(X), np.random.default_rng(0)
    rows, others = used[rng.integers(0, len(used), (2, N_PAIRS))]
    before = network.predict_used(rows)
    changed = (np.where(swap, others, rows) for swap in np.eye(used.shape[1], dtype=bool))
    sizes = {"effect": [np.mean((network.predict_used(row) - before) ** 2) for row in changed]}
    if noise is not None:
        stated, some = Noise.of(noise, network.columns), used[:: len(used) // MOST_ROWS + 1]
        alone = (stated.only([j]) for j in network.used_inputs)
        sizes["noise"] = [_variances(network, some, one).mean() for one in alone]
    table = pd.DataFrame(sizes, index=list(network.input_names), dtype=float)
    return (table / table.sum().replace(0, 1)).reindex(list(network.columns.inputs), fill_value=0.0)


def _variances(network: GMDHNetwork, used: Floats, noise: Noise) -> Floats:
    """All rows get the same draws, so a row's result does not depend on the others."""
    if not network.used_inputs:
        return np.zeros(len(used))
    scores = noise.even_scores(N_DRAWS)
    errors = [noise.errors[j] for j in network.used_inputs]

    def chunks() -> Iterator[Floats]:
        step = max(VALUES_PER_DRAW // (N_DRAWS * used.shape[1]), 1)
        for start in range(0, len(used), step):
            columns = used[start : start + step].T
            tables = perturb(columns, errors, scores[list(network.used_inputs)])
            drawn = network.predict_used(tables.reshape(len(tables), -1).T).reshape(N_DRAWS, -1)
            yield (drawn - drawn[0]).var(axis=0, ddof=1)  # exactly 0 where nothing varies

    return np.concatenate([np.empty(0), *chunks()])

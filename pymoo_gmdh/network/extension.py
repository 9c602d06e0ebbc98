"""The slopes along which a printed network goes on past its bounds."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..formula.dataset import Dataset
from .polynomial import Polynomial

N_POINTS = 192  # at which each edge is examined: measured rows, and points all over the box


def edge_slopes(held: Polynomial, data: Dataset) -> Floats:
    """The network's median slope at each bound, (2, inputs), to two digits.

    The slope depends on the other inputs. If its sign does too, or changes between the last row
    and the bound, the network stays level there, and so never turns against its own curve.
    """
    scale, rng, n_inputs = held.scale, np.random.default_rng(0), len(held.layout.inputs)
    slopes = np.zeros((2, n_inputs))
    formula = replace(held, slopes=slopes).formula()
    rows = data.X.T[list(formula.inputs)][:, rng.integers(len(data), size=N_POINTS // 2)]
    shares = rng.uniform(-0.3, 1.3, (n_inputs, N_POINTS // 2))  # many lie on a face or a corner
    points = np.hstack([rows, scale.low[:, None] + shares * (scale.high - scale.low)[:, None]])
    is_number = np.isin(formula.inputs, data.columns.numeric)
    for side, (edges, bounds) in enumerate([(scale.low, scale.floor), (scale.high, scale.ceiling)]):
        for i in np.flatnonzero(np.isfinite(bounds) & (edges != bounds) & is_number):
            along = edges[i] + (bounds[i] - edges[i]) * np.array([-0.2, 0, 0.8, 1])
            moved = np.tile(points, len(along))
            moved[i] = along.repeat(N_POINTS)
            changes = np.diff(formula(moved).reshape(len(along), -1), axis=0).T / np.diff(along)
            if changes.min() >= 0 or changes.max() <= 0:
                slopes[side, i] = float(f"{np.median(changes[: N_POINTS // 2, -1]):.1e}")
    signs = np.array([data.columns.signs.get(j, 0) for j in formula.inputs])
    return np.where(signs * slopes < 0, 0.0, slopes)

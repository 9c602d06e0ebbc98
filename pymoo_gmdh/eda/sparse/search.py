"""The strings that the sparse model proposes: others, improved by inserting its blocks."""

import numpy as np

from ..archive import Leaders
from ..space import SearchSpace
from .insertion import improve
from .learner import Learner
from .model import SparseModel

STEPS_PER_BIT = 3  # insertions in a turn's first child; the others get √bits in all, at most
NUDGES = 4  # flips that a child gets, one at a time, to become a string not tried before
BOUNDARY = 1e-5  # a predicted constraint this close to its limit is taken to meet it
ALONE = 0.25  # share of children that pursue one of several objectives


class SparseSearch:
    """Building-block insertion, on the model alone."""

    def __init__(self, space: SearchSpace) -> None:
        self.space, self.learner = space, Learner(space.coding)

    def propose(self, count: int, leaders: Leaders) -> list[np.ndarray]:
        """A best string and then random ones, each improved on the model."""
        space, model, rng = self.space, self.learner.model, self.space.rng
        if model is None or not count:
            return []
        coding, n_bits = space.coding, space.coding.n_bits
        starts = np.vstack([leaders.any_best(1, rng), coding.random(count, rng)])
        children = np.ascontiguousarray(coding.to_bits(starts))
        steps = np.r_[STEPS_PER_BIT * n_bits, np.sqrt(n_bits) ** rng.random(count)].astype(int)
        goals, weights = _goals(model, leaders, len(children), rng)
        coefficients, offsets = model.coefficients, model.intercepts - goals
        for k, child in enumerate(children):
            improve(model.landscape, child, coefficients, offsets[k], weights[k], steps[k], rng)

        taken: list[np.ndarray] = []
        for _ in range(1 + NUDGES):
            if len(taken) < count:
                taken += space.take_bits(children, count - len(taken), "sparse")
                children[np.arange(len(children)), rng.integers(n_bits, size=len(children))] ^= True
        return taken


def _goals(
    model: SparseModel, leaders: Leaders, count: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """For each child, the targets to get below, and the weights of the objectives.

    With several objectives a child sets out from between two points of the front, in a random
    direction, so it can reach gaps and concave parts that no weighted sum would.
    """
    m = model.n_objectives
    limits = np.tile([scale.zero() + BOUNDARY for scale in model.scales[m:]], (count, 1))
    if m == 1:
        return np.column_stack([np.zeros(count), limits]), np.ones((count, 1))
    front = np.column_stack(
        [scale(y) for scale, y in zip(model.scales, leaders.best.objectives.T, strict=False)]
    )
    start, end = front[rng.integers(len(front), size=(2, count))]
    goals = start + rng.random((count, 1)) * (end - start)
    weights = rng.dirichlet(np.full(m, 0.5), count)
    alone = rng.random(count) < ALONE
    ignored = ~np.eye(m, dtype=bool)[rng.integers(m, size=count)] & alone[:, None]
    weights[alone] = 1.0
    weights[ignored], goals[ignored] = 1e-3, 1e6  # never the worst, but they break ties
    return np.column_stack([goals, limits]), weights

"""When to stop, if the user does not say."""

from typing import Any

import numpy as np
from pymoo.core.termination import Termination

CLOSE_ENOUGH = 0.95  # of the way from the first generation's best to the optimum


class Stagnation(Termination):
    """Stop once `patience` evaluations have brought nothing better."""

    def __init__(self, patience: int) -> None:
        super().__init__()
        self.patience = patience

    def _update(self, algorithm: Any) -> float:
        return (algorithm.n_told - algorithm.last_advance) / self.patience


class ClassicTermination(Termination):
    """The paper's three rules, for any algorithm with one objective.

    Stop after `n_gen` generations; or after `patience` generations with no better best; or, where
    the `optimum` is known, once the best has closed 95% of its first gap to it. Only feasible
    solutions count as a best.
    """

    def __init__(self, n_gen: int = 500, patience: int = 100, optimum: float | None = None) -> None:
        super().__init__()
        self.n_gen, self.patience, self.optimum = n_gen, patience, optimum
        self.first = self.best = np.inf
        self.last_advance = 1

    def _update(self, algorithm: Any) -> float:
        value = algorithm.opt[0].f if algorithm.opt[0].feas else np.inf
        if np.isfinite(value) and value < self.best:
            self.first = value if self.first == np.inf else self.first
            self.best, self.last_advance = value, algorithm.n_gen
            if self.optimum is not None and (
                value <= self.first + CLOSE_ENOUGH * (self.optimum - self.first)
            ):
                return 1.0
        stalled = algorithm.n_gen - self.last_advance
        return max(algorithm.n_gen / self.n_gen, stalled / self.patience)

"""Shares each batch among the sources of strings, in favour of those that have lately paid off."""

import numpy as np

SOURCES = ("insertion", "random", "mutation", "crossover")
PRIOR = [0.01, 0.03, 0.001, 0.001]
PRIOR_LATE = [0.002, 0.0, 0.001, 0.001]
MEMORY = 0.9
STRENGTH = 10


class Allocation:
    """Tracks how often each source's strings beat the best so far."""

    def __init__(self) -> None:
        self.trials = np.zeros(len(SOURCES))
        self.successes = np.zeros(len(SOURCES))

    def record(self, sources: np.ndarray, succeeded: np.ndarray) -> None:
        """Count a batch: the index of each string's source, and whether it was an advance."""
        memory = MEMORY ** (len(sources) / 20)
        self.trials = memory * self.trials + np.bincount(sources, minlength=len(SOURCES))
        self.successes = memory * self.successes + np.bincount(
            sources[succeeded], minlength=len(SOURCES)
        )

    def counts(self, total: int, learning: bool, rng: np.random.Generator) -> np.ndarray:
        """How many of `total` strings each source makes."""
        rates = self.successes / (self.trials + STRENGTH) + (PRIOR if learning else PRIOR_LATE)
        edges = np.cumsum(rates) / rates.sum() * total + rng.random()
        return np.diff(np.minimum(edges.astype(int), total), prepend=0)

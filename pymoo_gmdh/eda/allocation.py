"""Shares each batch among the sources of strings, in favour of those that have lately paid off."""

import numpy as np

# The rate of advances that each source is credited with before it has made any. Random strings
# rarely advance: they pay by teaching the model, so theirs is scaled by the model's ignorance.
SOURCES = {
    "random": 0.15,
    "insertion": 0.008,
    "probing": 0.003,
    "mutation": 0.001,
    "crossover": 0.001,
}
FLOOR = 0.4
MEMORY = 0.995  # for each evaluation, so the rates span about two hundred
DAMPING = 20  # trials added to each source's own, so that one lucky string wins no whole batch


class Allocation:
    """Tracks how often each source's strings beat the best so far."""

    def __init__(self) -> None:
        self.trials = np.zeros(len(SOURCES))
        self.advances = np.zeros(len(SOURCES))

    def record(self, sources: np.ndarray, advanced: np.ndarray) -> None:
        """Count a batch. A source's advances count once, since they often are the same one."""
        made = sources[:, None] == np.array(list(SOURCES))
        memory = MEMORY ** len(sources)
        self.trials = memory * self.trials + made.sum(axis=0)
        self.advances = memory * self.advances + made[advanced].any(axis=0)

    def share(self, count: int, ignorance: float, rng: np.random.Generator) -> list[str]:
        """The source of each of `count` strings, in the order of SOURCES."""
        names = list(SOURCES)
        rates = self.advances / (self.trials + DAMPING) + list(SOURCES.values())
        error, fade = ignorance
        floor = min(FLOOR, 3 * error) * fade
        rates[0] = max(SOURCES["random"] * error**2 * fade, rates[1:].sum() * floor / (1 - floor))
        evenly = (np.arange(count) + rng.random()) / count
        return [names[k] for k in np.searchsorted(np.cumsum(rates)[:-1] / rates.sum(), evenly)]

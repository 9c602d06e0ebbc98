"""Shares each batch among the sources of strings, in favour of those that have lately paid off."""

import numpy as np

# The rate of advances that each source is credited with before it has made any: where the model
# predicts random strings exactly, and where it predicts nothing.
PRIOR_RATES = {
    "insertion": (0.020, 0.003),
    "probing": (0.002, 0.03),
    "mutation": (0.001, 0.001),
    "crossover": (0.002, 0.002),
}
MEMORY = 0.995  # for each evaluation, so the rates span about two hundred
DAMPING = 20  # trials added to each source's own, so that one lucky string wins no whole batch

# Random strings rarely advance. They pay by teaching the model, as long as it has an error.
RANDOM_RATE = 0.2  # credited to them, times the squared error
RANDOM_SHARE = 0.4  # theirs whatever the others' rates, since easy advances can be deceptive
SMALL_ERROR = 0.13  # below it that share shrinks in proportion


class Allocation:
    """Tracks how often each source's strings beat the best so far."""

    def __init__(self) -> None:
        self.trials = np.zeros(len(PRIOR_RATES))
        self.advances = np.zeros(len(PRIOR_RATES))

    def record(self, sources: np.ndarray, advanced: np.ndarray) -> None:
        """Count a batch. A source's advances count once, since they often are the same one."""
        made = sources[:, None] == np.array(list(PRIOR_RATES))
        memory = MEMORY ** len(sources)
        self.trials = memory * self.trials + made.sum(axis=0)
        self.advances = memory * self.advances + made[advanced].any(axis=0)

    def share(
        self, count: int, error: float, curiosity: float, rng: np.random.Generator
    ) -> list[str]:
        """The source of each of `count` strings, grouped by source.

        `error` is the model's check error, and `curiosity` scales the share of random strings.
        """
        priors = [np.interp(error, (0, 1), ends) for ends in PRIOR_RATES.values()]
        rates = priors + self.advances / (self.trials + DAMPING)
        least = curiosity * RANDOM_SHARE * min(error / SMALL_ERROR, 1)
        random = max(curiosity * RANDOM_RATE * error**2, rates.sum() * least / (1 - least))
        edges = np.cumsum(rates) / (rates.sum() + random)
        evenly = (np.arange(count) + rng.random()) / count
        names = [*PRIOR_RATES, "random"]
        return [names[k] for k in np.searchsorted(edges, evenly)]

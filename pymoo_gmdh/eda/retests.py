"""For noisy fitness: evaluate the leaders afresh, so that the result is not the luckiest draw."""

import copy

import numpy as np
from pymoo.core.individual import Individual
from pymoo.core.population import Population

from .archive import Leaders
from .ranking import Evaluations

SHARE = 0.25  # of all evaluations that retests may take


class Retests:
    """Gives a string that takes the lead `repeats` new evaluations, whose mean replaces its first.

    `confirmed` holds the best by those means. The first draw is left out, since it won the lead.
    """

    def __init__(self, repeats: int) -> None:
        self.repeats = repeats
        self.spent = 0
        self.confirmed: Leaders | None = None

    def waiting(self, leaders: Leaders) -> list[int]:
        """The indices of the best leaders that have had no retest."""
        best = leaders.population[: leaders.n_best if self.repeats else 0]
        return [index for index, each in enumerate(best) if "n_draws" not in each.data]

    def due(self, leaders: Leaders, room: int, n_evaluations: float) -> Population:
        """At most `room` copies of leaders to evaluate, given the evaluations so far."""
        room = int(min(room, SHARE * n_evaluations + self.repeats - self.spent))
        chosen = self.waiting(leaders)[: max(room, 0) // max(self.repeats, 1)]
        if not chosen:
            return Population.empty()
        self.spent += len(chosen) * self.repeats
        return Population.new(X=leaders.population[np.repeat(chosen, self.repeats)].get("X"))

    def settle(self, leaders: Leaders, draws: Population, bits: np.ndarray) -> Leaders:
        """The leaders, with each retested string's results replaced by the mean of its `draws`."""
        strings, owner = np.unique(bits, axis=0, return_inverse=True)
        means = Population.create(*(_mean(draws[owner == k]) for k in range(len(strings))))
        rows = Evaluations.of(means, strings)
        self.confirmed = (
            self.confirmed.joined(means, rows) if self.confirmed else Leaders(means, rows)
        )
        others = ~(leaders.rows.bits[:, None] == strings).all(axis=2).any(axis=1)
        return Leaders(
            Population.merge(means, leaders.population[others]), rows + leaders.rows[others]
        )


def _mean(draws: Population) -> Individual:
    mean = copy.deepcopy(draws[0])
    with np.errstate(invalid="ignore"):  # infinities of both signs give NaN, which ranks last too
        mean.F, mean.G, mean.H = (values.mean(axis=0) for values in draws.get("F", "G", "H"))
    mean.CV = None
    return mean.set("n_draws", len(draws))

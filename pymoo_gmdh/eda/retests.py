"""For noisy fitness: evaluate the leaders afresh, so that the result is not the luckiest draw."""

import copy

import numpy as np
from pymoo.core.individual import Individual
from pymoo.core.population import Population

from .archive import Leaders
from .ledger import key_of
from .ranking import Evaluations

SHARE = 0.25  # of all evaluations that retests may take


class Retests:
    """Gives a string that takes the lead `repeats` new evaluations, whose mean replaces its first.

    They may span batches. `confirmed` holds the best by those means. The first draw is left out,
    since it won the lead.
    """

    def __init__(self, repeats: int) -> None:
        self.repeats = repeats
        self.spent = 0
        self.open: dict[bytes, tuple[Individual, list[Individual]]] = {}  # a leader and its draws
        self.confirmed: Leaders | None = None

    def waiting(self, leaders: Leaders) -> list[int]:
        """The indices of the best leaders whose retests are not complete."""
        best = leaders.population[: leaders.n_best if self.repeats else 0]
        return [index for index, each in enumerate(best) if "n_draws" not in each.data]

    def due(self, leaders: Leaders, room: int, n_evaluations: float) -> Population:
        """At most `room` copies of leaders to evaluate, given the evaluations so far."""
        room = int(min(room, SHARE * n_evaluations + self.repeats - self.spent))
        for index in self.waiting(leaders):
            if len(self._missing()) < room:
                key = key_of(leaders.rows.points[index])
                self.open.setdefault(key, (leaders.population[index], []))
        copies = [Individual(X=copy.copy(each.X)) for each in self._missing()[: max(room, 0)]]
        self.spent += len(copies)
        return Population(copies)

    def includes(self, points: np.ndarray) -> np.ndarray:
        """Which of the points are being retested."""
        return np.array([key_of(point) in self.open for point in points])

    def settle(self, leaders: Leaders, draws: Population, points: np.ndarray) -> Leaders:
        """The leaders, with the mean of its draws for each string that now has enough."""
        for draw, point in zip(draws, points, strict=True):
            self.open[key_of(point)][1].append(draw)
        for key, point in {key_of(point): point for point in points}.items():
            if len(self.open[key][1]) >= self.repeats:
                mean = Population(_mean(Population(self.open.pop(key)[1])))
                row = Evaluations.of(mean, point[None])
                confirmed = self.confirmed
                self.confirmed = confirmed.joined(mean, row) if confirmed else Leaders(mean, row)
                others = (leaders.rows.points != point).any(axis=1)
                population = Population.merge(mean, leaders.population[others])
                leaders = Leaders(population, row + leaders.rows[others])
        return leaders

    def _missing(self) -> list[Individual]:
        """Each open leader, once for each draw that it lacks."""
        return [
            each for each, draws in self.open.values() for _ in range(self.repeats - len(draws))
        ]


def _mean(draws: Population) -> Individual:
    """The mean of the draws that did not fail, unless all did."""
    worked = ~Evaluations.of(draws, np.empty((len(draws), 0))).failed
    draws = draws[worked] if worked.any() else draws[:1]
    mean = copy.copy(draws[0])
    mean.F, mean.G, mean.H = (values.mean(axis=0) for values in draws.get("F", "G", "H"))
    mean.CV, mean.data = None, mean.data | {"n_draws": len(draws)}
    return mean

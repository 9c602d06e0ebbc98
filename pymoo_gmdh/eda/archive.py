"""What the search remembers: the leaders, and the rows to learn from."""

import numpy as np
from pymoo.core.population import Population

from .ranking import Evaluations

N_LEADERS = 100
MAX_FRONT = 500  # a larger front is thinned by crowding


class Leaders:
    """The best individuals so far, best first. The first `n_best` are beaten by none."""

    def __init__(self, population: Population, rows: Evaluations) -> None:
        several = rows.objectives.shape[1] > 1
        order = np.arange(len(rows))
        if several:
            results = np.column_stack([rows.objectives, rows.violation])
            order = np.sort(np.unique(results, axis=0, return_index=True)[1])
        fronts = rows[order].fronts()
        order = order[np.argsort(fronts, kind="stable")]
        n_best = np.count_nonzero(fronts == 0) if several and rows.violation.min() <= 0 else 1
        if n_best > MAX_FRONT:
            order = order[np.argsort(-rows[order[:n_best]].crowding(), kind="stable")]
        self.n_best = min(int(n_best), MAX_FRONT)
        order = order[: max(N_LEADERS, self.n_best)]
        self.population, self.rows = population[order], rows[order]

    @property
    def best(self) -> Evaluations:
        """The rows that none beats."""
        return self.rows[: self.n_best]

    def joined(self, population: Population, rows: Evaluations) -> Leaders:
        """The leaders with newcomers, who win ties so that the search drifts along plateaus."""
        return Leaders(Population.merge(population, self.population), rows + self.rows)

    def any_best(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """The points of `count` rows drawn from the best."""
        return self.rows.points[rng.integers(self.n_best, size=count)]


class Archive:
    """The best `capacity` evaluations."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.batches: list[Evaluations] = []
        self.n_rows = self.n_added = 0

    def add(self, rows: Evaluations) -> None:
        self.batches.append(rows)
        self.n_rows += len(rows)
        self.n_added += len(rows)
        if self.n_rows > 2 * self.capacity:
            self.rows()

    def rows(self) -> Evaluations:
        """All that are kept, newest first."""
        rows = Evaluations.stack(self.batches[::-1])
        if len(rows) > self.capacity:
            rows = rows[np.sort(np.argsort(rows.fronts(), kind="stable")[: self.capacity])]
        self.batches, self.n_rows = [rows], len(rows)
        return rows

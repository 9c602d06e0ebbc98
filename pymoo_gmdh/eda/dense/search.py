"""The strings that the dense model proposes: the most promising that a short climb finds."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ..ranking import Evaluations
from ..space import SearchSpace
from .acquisition import Acquisition
from .basin import Basin
from .geometry import Geometry
from .tuner import Tuner, middle

LEAST_ROWS = 3
CLIMB = 4  # moves from a start
KICK = 6  # variables that are drawn anew in the second start
SEARCHED_SINGLY = 300  # strings; after k times as many, one search yields 1 + k², to save time
TUNING, MOST_TUNING = 50, 8  # a fit's tuning steps: times the share of new strings, and at most
SHORT_LIST = 32  # the most promising neighbours, which are repaired at each move
MAX_COMPARED = 30  # members that a point is compared with; more are sampled
MAX_AWAITED = 60  # the latest strings that are out, which new ones keep away from
RETRIES = 0.1  # share of strings that go to the most promising one that failed, if there is one


class DenseSearch:
    """Bayesian optimisation near the best strings."""

    def __init__(self, space: SearchSpace) -> None:
        self.space, self.geometry = space, Geometry(space.coding)
        self.basin = Basin(self.geometry)
        self.tuners: dict[int, Tuner] = defaultdict(partial(Tuner, self.geometry))
        self.n_asked = 0

    def propose(self, count: int) -> list[np.ndarray]:
        """Each search takes the most promising strings, given that those before are being tried.

        A search yields one string at first, and a whole batch late in a long run.
        """
        if not count or len(self.basin) < LEAST_ROWS:
            return []
        space, rng = self.space, self.space.rng
        rows, n_best = self.basin.rows()
        if rows.failed.all():
            return []
        per_search = 1 + self.n_asked**2 // SEARCHED_SINGLY**2
        self.n_asked += count
        acquisition = self._fit(rows, n_best, min(1 + TUNING * count // self.n_asked, MOST_TUNING))
        taken = self._retries(acquisition, rows, rng.binomial(count, RETRIES))
        awaited = space.ledger.pending[-MAX_AWAITED:]
        for wanted in range(count - len(taken), 0, -per_search):
            for point in awaited:
                acquisition = acquisition.with_pending(point)
            starts = self._starts(np.vstack([rows.points[:n_best], *awaited]))
            climb = self._climb(acquisition, starts, rows.points)
            points, scores = map(np.concatenate, zip(*climb, strict=True))
            awaited = space.take(_best_first(points, scores), min(wanted, per_search), "dense")
            taken += awaited
        return taken

    def _fit(self, rows: Evaluations, n_best: int, n_steps: int) -> Acquisition:
        X, m = self.geometry.features(rows.points), rows.objectives.shape[1]
        processes = [
            self.tuners[k].fit(X[known], y - middle(y) if k < m else y, n_steps)
            for k, (known, y) in enumerate(rows.outputs())
        ]
        acquisition = Acquisition(self.geometry, processes[:m], processes[m:], np.empty((0, m)))
        if rows.violation[0] > 0:
            return acquisition
        return acquisition.including(rows.points[self.space.rng.permutation(n_best)[:MAX_COMPARED]])

    def _retries(self, acquisition: Acquisition, rows: Evaluations, count: int) -> list[np.ndarray]:
        """A failure may be an accident, so the last constraint, on failing, is left out."""
        if not (count and rows.failed.any()):
            return []
        failed = rows.points[rows.failed]
        if_it_works = replace(acquisition, constraints=acquisition.constraints[:-1])
        return self.space.take(_best_first(failed, if_it_works(failed)), count, "dense")

    def _starts(self, best: np.ndarray) -> np.ndarray:
        """Two of the best or awaited points, the second with a few variables drawn anew."""
        rng = self.space.rng
        starts = best[rng.integers(len(best), size=2)]
        kicked = rng.permutation(starts.shape[1])[:KICK]
        starts[1, kicked] = self.space.coding.random(1, rng)[0, kicked]
        return starts

    def _climb(
        self, acquisition: Acquisition, points: np.ndarray, leaders: np.ndarray
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Climb from all the points at once. Yields each move's neighbours and their scores."""
        space, reached = self.space, np.full(len(points), -np.inf)
        for _ in range(CLIMB):
            near = np.concatenate(self.geometry.neighbours(points, leaders, space.rng))
            near = acquisition.corrected(near)
            if space.repair:
                near = space.repaired(near[_top(acquisition(near), len(points), SHORT_LIST)])
            scores = acquisition(near)
            yield near, scores
            best = _top(scores, len(points), 1)
            points = np.where((scores[best] > reached)[:, None], near[best], points)
            reached = np.maximum(reached, scores[best])


def _top(scores: np.ndarray, n_parts: int, count: int) -> np.ndarray:
    """The indices of the `count` greatest scores in each of so many equal parts."""
    order = np.argsort(-scores.reshape(n_parts, -1), kind="stable")
    return (order[:, :count] + order.shape[1] * np.arange(n_parts)[:, None]).ravel()


def _best_first(points: np.ndarray, scores: np.ndarray) -> np.ndarray:
    return points[np.argsort(-scores, kind="stable")]

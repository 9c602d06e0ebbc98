"""The strings that the dense model proposes: the most promising that a short climb finds."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ..ranking import Evaluations
from ..space import Space
from .basin import Basin
from .geometry import Geometry
from .promise import Promise
from .tuner import Tuner, middle

LEAST_ROWS = 3
CLIMB = 4  # moves from a start
KICK = 6  # variables that are drawn anew in the second start
THRIFT = 300  # strings; at k times as many a search yields 1 + k², which bounds a long run's work
TUNING, MOST_TUNING = 50, 8  # a fit's tuning steps: times the share of new strings, and at most
SHORT_LIST = 32  # the most promising neighbours, which are repaired at each move
MAX_FRONT = 30  # members that a point is compared with; more are sampled
MAX_AWAITED = 60  # the latest strings that are out, which new ones keep away from
RETRIES = 0.1  # share of strings that go to the most promising one that failed, if there is one


class DenseSearch:
    """Bayesian optimisation near the best strings."""

    def __init__(self, space: Space) -> None:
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
        per_search = 1 + self.n_asked**2 // THRIFT**2
        self.n_asked += count
        promise = self._fit(rows, n_best, min(1 + TUNING * count // self.n_asked, MOST_TUNING))
        taken = self._retries(promise, rows, rng.binomial(count, RETRIES))
        awaited = space.ledger.pending[-MAX_AWAITED:]
        for wanted in range(count - len(taken), 0, -per_search):
            for point in awaited:
                promise = promise.awaiting(point)
            starts = self._starts(np.vstack([rows.points[:n_best], *awaited]))
            climb = self._climb(promise, starts, rows.points)
            points, heights = map(np.concatenate, zip(*climb, strict=True))
            awaited = space.take(_best_first(points, heights), min(wanted, per_search), "dense")
            taken += awaited
        return taken

    def _fit(self, rows: Evaluations, n_best: int, n_steps: int) -> Promise:
        X, m = self.geometry.features(rows.points), rows.objectives.shape[1]
        processes = [
            self.tuners[k].fit(X[known], y - middle(y) if k < m else y, n_steps)
            for k, (known, y) in enumerate(rows.outputs())
        ]
        promise = Promise(self.geometry, processes[:m], processes[m:], np.empty((0, m)))
        if rows.violation[0] > 0:
            return promise
        return promise.including(rows.points[self.space.rng.permutation(n_best)[:MAX_FRONT]])

    def _retries(self, promise: Promise, rows: Evaluations, count: int) -> list[np.ndarray]:
        """A failure may be an accident, so the last constraint, on failing, is left out."""
        if not (count and rows.failed.any()):
            return []
        failed = rows.points[rows.failed]
        hope = replace(promise, constraints=promise.constraints[:-1])
        return self.space.take(_best_first(failed, hope(failed)), count, "dense")

    def _starts(self, best: np.ndarray) -> np.ndarray:
        """Two of the best or awaited points, the second with a few variables drawn anew."""
        rng = self.space.rng
        starts = best[rng.integers(len(best), size=2)]
        kicked = rng.permutation(starts.shape[1])[:KICK]
        starts[1, kicked] = self.space.coding.random(1, rng)[0, kicked]
        return starts

    def _climb(
        self, promise: Promise, points: np.ndarray, leaders: np.ndarray
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Climb from all the points at once. Yields each move's neighbours, with their promise."""
        space, reached = self.space, np.full(len(points), -np.inf)
        for _ in range(CLIMB):
            near = np.concatenate(self.geometry.neighbours(points, leaders, space.rng))
            near = promise.corrected(near)
            if space.repair:
                near = space.repaired(near[_top(promise(near), len(points), SHORT_LIST)])
            heights = promise(near)
            yield near, heights
            best = _top(heights, len(points), 1)
            points = np.where((heights[best] > reached)[:, None], near[best], points)
            reached = np.maximum(reached, heights[best])


def _top(heights: np.ndarray, n_parts: int, count: int) -> np.ndarray:
    """The indices of the `count` greatest heights in each of so many equal parts."""
    order = np.argsort(-heights.reshape(n_parts, -1), kind="stable")
    return (order[:, :count] + order.shape[1] * np.arange(n_parts)[:, None]).ravel()


def _best_first(points: np.ndarray, heights: np.ndarray) -> np.ndarray:
    return points[np.argsort(-heights, kind="stable")]

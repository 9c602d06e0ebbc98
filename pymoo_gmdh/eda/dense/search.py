"""The strings that the dense model proposes: the most promising that a short climb finds."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ..ranking import Evaluations
from ..space import Space
from .basin import Basin
from .geometry import Geometry, early_indices
from .promise import Promise
from .tuner import Tuner

LEAST_ROWS = 5
CLIMB = 5  # most moves from a start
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

    def propose(self, count: int) -> list[np.ndarray]:
        """Each string is the most promising, given that those before it are being evaluated."""
        if not count or len(self.basin) < LEAST_ROWS:
            return []
        space, rng = self.space, self.space.rng
        rows, n_best = self.basin.rows()
        if rows.failed.all():
            return []
        promise = self._fit(rows, n_best)
        taken = self._retries(promise, rows, rng.binomial(count, RETRIES))
        awaited = space.ledger.pending[-MAX_AWAITED:]
        for k in range(count - len(taken)):
            for point in awaited:
                promise = promise.awaiting(point)
            # A best string and a runner-up. The rest of a batch takes one of them, to save time.
            starts = rng.permutation(np.r_[rng.integers(n_best), early_indices(len(rows), 1, rng)])
            awaited = self._search(promise, rows.points, starts[: 1 if k else 2])
            taken += awaited
        return taken

    def _fit(self, rows: Evaluations, n_best: int) -> Promise:
        X, m = self.geometry.features(rows.points), rows.objectives.shape[1]
        processes = [
            self.tuners[k].fit(X[known], y - np.median(y) if k < m else y)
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

    def _search(
        self, promise: Promise, leaders: np.ndarray, starts: np.ndarray
    ) -> list[np.ndarray]:
        """Hand out the best free point, if there is one, on the climbs from some leaders."""
        seen = [move for start in starts for move in self._climb(promise, leaders[start], leaders)]
        points, heights = map(np.concatenate, zip(*seen, strict=True))
        return self.space.take(_best_first(points, heights), 1, "dense")

    def _climb(
        self, promise: Promise, point: np.ndarray, leaders: np.ndarray
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The neighbours at each move, with their promise."""
        space, height = self.space, -np.inf
        for _ in range(CLIMB):
            near = promise.corrected(self.geometry.neighbours(point, leaders, space.rng))
            if space.repair:
                near = space.repaired(_best_first(near, promise(near))[:SHORT_LIST])
            heights = promise(near)
            yield near, heights
            if heights.max(initial=-np.inf) > height:
                point, height = near[heights.argmax()], heights.max()
            elif not len(self.geometry.numbers):  # their steps are random, so others may do better
                return


def _best_first(points: np.ndarray, heights: np.ndarray) -> np.ndarray:
    return points[np.argsort(-heights, kind="stable")]

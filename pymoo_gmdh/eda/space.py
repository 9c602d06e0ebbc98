"""Handing out new strings: each is repaired, checked to be new, and recorded in the ledger."""

from collections.abc import Iterable

import numpy as np
from pymoo.core.population import Population
from pymoo.core.problem import Problem
from pymoo.core.repair import Repair

from ..errors import InputError
from .coding import Coding
from .ledger import Ledger

MAX_DRAW = 256  # random strings at a time
MAX_MISSES = 5000  # random strings in a row that the repair turns into old ones, before giving up


class SearchSpace:
    """What all sources of strings share: the coding, the repair, the ledger and the generator."""

    def __init__(
        self, problem: Problem, coding: Coding, repair: Repair | None, rng: np.random.Generator
    ) -> None:
        self.problem, self.coding, self.repair, self.rng = problem, coding, repair, rng
        self.ledger = Ledger()

    def repaired(self, points: np.ndarray) -> np.ndarray:
        """The points after the user's repair, if there is one."""
        if self.repair is None or not len(points):
            return points
        given = Population.new(X=self.coding.to_X(points))
        X = self.repair.do(self.problem, given, random_state=self.rng).get("X")
        try:
            return self.coding.from_X(X)
        except ValueError as error:
            raise InputError(f"the repair gave an invalid X: {error}") from None

    def take(self, points: Iterable[np.ndarray], count: int, source: str) -> list[np.ndarray]:
        """Hand out the first `count` of these repaired points that are free, or as many as are."""
        taken: list[np.ndarray] = []
        for point in points:
            if len(taken) == count:
                break
            if self.ledger.is_free(point):
                taken.append(point.copy())
                self.ledger.lend(taken[-1:], source)
        return taken

    def take_bits(self, bits: np.ndarray, count: int, source: str) -> list[np.ndarray]:
        """The same, for strings that are yet to be repaired."""
        return self.take(self.repaired(self.coding.from_bits(bits)), count, source)

    def take_random(self, count: int) -> list[np.ndarray]:
        """Hand out `count` random points, or all that are left."""
        taken: list[np.ndarray] = []
        misses, ledger = 0, self.ledger
        while len(taken) < count and len(ledger.done) + len(ledger.out) < self.coding.size:
            points = self.repaired(self.coding.random(min(count + misses, MAX_DRAW), self.rng))
            new = self.take(points, count - len(taken), "random")
            taken, misses = taken + new, 0 if new else misses + len(points)
            if self.repair and misses > MAX_MISSES:
                break
        return taken

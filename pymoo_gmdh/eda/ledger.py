"""Which strings may be handed out: none twice, unless its result failed or never came."""

from collections import Counter
from collections.abc import Iterable
from hashlib import blake2b
from itertools import islice
from typing import NamedTuple

import numpy as np

MAX_DONE = 250_000  # about 25 MB; past it the oldest strings are forgotten, and could come again
MAX_TRIES = 3  # of a string whose evaluation fails
OVERDUE = 50  # results of strings asked later, after which an untold string counts as lost


class Loan(NamedTuple):
    """A string that was handed out, by which source, and how many went out before it."""

    point: np.ndarray
    source: str
    number: int


class Ledger:
    """The strings that are done, those that are out being evaluated, and those that failed."""

    def __init__(self) -> None:
        self.done: dict[bytes, None] = {}  # a set that keeps its order
        self.out: dict[bytes, Loan] = {}
        self.failures: Counter[bytes] = Counter()
        self.returned: list[int] = []  # the highest numbers among the loans that came back
        self.n_lent = 0

    @property
    def pending(self) -> list[np.ndarray]:
        """The points whose results are awaited, oldest first."""
        return [loan.point for loan in self.out.values()]

    def is_free(self, point: np.ndarray) -> bool:
        """Whether the point may be handed out."""
        key = key_of(point)
        return key not in self.done and key not in self.out

    def lend(self, points: Iterable[np.ndarray], source: str) -> None:
        """Record that the points are handed out, for the first time or again."""
        for point in points:
            self.out.pop(key := key_of(point), None)
            self.out[key] = Loan(point, source, self.n_lent)
            self.n_lent += 1

    def settle(self, points: np.ndarray, failed: np.ndarray) -> np.ndarray:
        """Record results, and return each one's source, which is "user" if it was not out."""
        sources = []
        for key, has_failed in zip(map(key_of, points), failed, strict=True):
            loan = self.out.pop(key, None)
            sources.append(loan.source if loan else "user")
            self.returned += [loan.number] if loan else []
            if has_failed and self.failures[key] + 1 < MAX_TRIES:
                self.failures[key] += 1
            else:
                self.done[key] = None

        self.returned = sorted(self.returned)[-OVERDUE:]
        if len(self.returned) == OVERDUE:
            self.out = {
                key: loan for key, loan in self.out.items() if loan.number > self.returned[0]
            }
        if len(self.done) + len(self.failures) > MAX_DONE:
            self.done = dict.fromkeys(islice(self.done, MAX_DONE // 4, None))
            self.failures.clear()
        return np.array(sources)


def key_of(point: np.ndarray) -> bytes:
    """Eight bytes that stand for the point."""
    return blake2b(point.tobytes(), digest_size=8).digest()

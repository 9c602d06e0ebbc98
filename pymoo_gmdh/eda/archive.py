"""What the search remembers: the leaders, the rows to learn from, and the strings it has tried."""

from hashlib import blake2b
from itertools import islice

import numpy as np
from pymoo.core.population import Population

from .coding import Coding
from .ranking import Evaluations

N_LEADERS = 100
MAX_FRONT = 500  # a larger front is thinned by crowding
MAX_TRIED = 250_000  # about 25 MB; past it the oldest strings are forgotten, and could come again
NUDGES = 8  # rounds of ever more flips that a repeated string gets to become new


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

    def joined(self, population: Population, rows: Evaluations) -> "Leaders":
        """The leaders with newcomers, who win ties so that the search drifts along plateaus."""
        return Leaders(Population.merge(population, self.population), rows + self.rows)

    def pick(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Indices of parents: any of the best alike, and others less often the worse they are."""
        behind = (len(self.rows) ** rng.random(count)).astype(int) - 1
        return np.where(behind < self.n_best, rng.integers(self.n_best, size=count), behind)


class Archive:
    """The best `capacity` evaluations."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.batches: list[Evaluations] = []
        self.n_rows = self.n_added = 0

    @property
    def filling(self) -> float:
        """The evaluations so far, as a multiple of the capacity."""
        return self.n_added / self.capacity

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


class Tried:
    """The strings handed out so far, so that none is evaluated twice."""

    def __init__(self, coding: Coding) -> None:
        self.coding = coding
        self.keys: dict[bytes, None] = {}  # a set that keeps its order

    @property
    def everything(self) -> bool:
        """Whether no string is left."""
        return len(self.keys) >= self.coding.size

    def claim(self, bits: np.ndarray) -> np.ndarray:
        """Record canonical strings, and return which of them were new."""
        new = np.zeros(len(bits), dtype=bool)
        for row, packed in enumerate(np.packbits(bits, axis=1)):
            key = blake2b(packed.tobytes(), digest_size=8).digest()
            new[row] = key not in self.keys
            self.keys[key] = None
        if len(self.keys) > MAX_TRIED:
            self.keys = dict.fromkeys(islice(self.keys, MAX_TRIED // 4, None))
        return new

    def claim_nearby(self, bits: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """New strings at or near the given ones: as many, unless the space runs out."""
        bits = self.coding.canonical(bits).copy()
        repeated = np.flatnonzero(~self.claim(bits))
        for nudge in range(NUDGES):
            if not len(repeated):
                return bits
            for _ in range(int(1.6**nudge)):
                bits[repeated, rng.integers(bits.shape[1], size=len(repeated))] ^= True
            bits[repeated] = self.coding.canonical(bits[repeated])
            repeated = repeated[~self.claim(bits[repeated])]
        while len(repeated) and not self.everything:
            for string in self.coding.random(256, rng):
                if len(repeated) and self.claim(string[None])[0]:
                    bits[repeated[0]], repeated = string, repeated[1:]
        return np.delete(bits, repeated, axis=0)

"""Which bits of the best strings can be flipped without harm, learnt as in group testing.

A string no worse than its parent clears all its flipped bits at once, and a worse one shares the
blame among them. This crosses plateaus, where a model of the values has nothing to learn from.
"""

import numpy as np

from .archive import Leaders
from .ranking import Evaluations
from .space import SearchSpace

RISK = 0.6  # expected harmful flips in a child: about even odds make a test most informative
MOST_HARM = 0.999
SPARES = 4  # children drawn for each that is wanted, since many were tried before


class Prober:
    """For each bit, the probability that flipping it makes a best string worse."""

    def __init__(self, space: SearchSpace) -> None:
        self.space = space
        self.harm = np.full(space.coding.n_bits, 0.5)
        self.least_harm = 0.1 / len(self.harm)

    def observe(self, rows: Evaluations, best: Evaluations) -> None:
        """Learn from how each string fared against the nearest of the best before it."""
        bits, best_bits = map(self.space.coding.to_bits, (rows.points, best.points))
        differences = np.packbits(bits, axis=1)[:, None] ^ np.packbits(best_bits, axis=1)
        nearest = np.bitwise_count(differences).sum(axis=2).argmin(axis=1)
        parents, flips = best[nearest], bits ^ best_bits[nearest]
        advanced = ~parents.no_worse_than(rows)
        harmed = ~advanced & ~rows.no_worse_than(parents) & flips.any(axis=1)

        harm = self.harm
        harm[flips[~harmed].any(axis=0)] = self.least_harm
        for flipped in flips[harmed]:
            harm[flipped] /= 1 - np.prod(1 - harm[flipped])  # Bayes, given that one did harm
        if advanced.any():  # one of the flips now matters, and maybe one other bit
            flipped = flips[advanced][0]
            harm += (1 - harm) * (flipped / max(flipped.sum(), 1) + 1 / len(harm))
        np.clip(harm, self.least_harm, MOST_HARM, out=harm)

    def propose(self, count: int, leaders: Leaders) -> list[np.ndarray]:
        """Best strings, with bits flipped that are thought to do no harm."""
        if not count:
            return []
        parents = leaders.any_best(SPARES * count, self.space.rng)
        children = self.space.coding.to_bits(parents) ^ self._flips(len(parents))
        return self.space.take_bits(children, count, "probing")

    def _flips(self, count: int) -> np.ndarray:
        """Masks of bits to flip: of a random half, the safest up to RISK, and at least one."""
        shape, rng = (count, len(self.harm)), self.space.rng
        danger = np.log(self.harm / (1 - self.harm)) + rng.standard_normal(shape)
        danger[rng.random(shape) < 0.5] = np.inf
        order = np.argsort(danger, axis=1, kind="stable")
        harm = self.harm[order]
        chosen = np.cumsum(harm, axis=1) - harm * rng.random((count, 1)) <= RISK
        chosen &= np.isfinite(np.sort(danger, axis=1))
        chosen[:, 0] = True
        flips = np.empty(shape, dtype=bool)
        np.put_along_axis(flips, order, chosen, axis=1)
        return flips

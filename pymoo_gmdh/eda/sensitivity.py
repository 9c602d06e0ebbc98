"""Which bits of the best strings can be flipped without harm, learnt as in group testing.

A string no worse than its parent clears all its flipped bits at once, and a worse one shares the
blame among them. This crosses plateaus, and finds the few bits that matter next, far sooner than
blind mutation does.
"""

import numpy as np

from .ranking import Evaluations

RISK = 0.6  # expected harmful flips in a child: about even odds make a test most informative
MEMORY = 0.997  # for each evaluation: a bit that did harm may not once others have changed
MOST_HARM = 0.999


class Sensitivity:
    """For each bit, the probability that flipping it makes a best string worse."""

    def __init__(self, n_bits: int) -> None:
        self.harm = np.full(n_bits, 0.5)
        self.least_harm = 0.1 / n_bits

    def observe(self, rows: Evaluations, best: Evaluations) -> None:
        """Learn from how each string fared against the nearest of the best."""
        differences = np.packbits(rows.bits, axis=1)[:, None] ^ np.packbits(best.bits, axis=1)
        parents = best[np.bitwise_count(differences).sum(axis=2).argmin(axis=1)]
        flips = rows.bits ^ parents.bits
        advanced = ~parents.no_worse_than(rows)
        harmed = ~advanced & ~rows.no_worse_than(parents)

        harm = self.harm
        harm[flips[~harmed].any(axis=0)] = self.least_harm
        for flipped in flips[harmed]:
            harm[flipped] /= 1 - np.prod(1 - harm[flipped])  # Bayes, given that one did harm
        if advanced.any():  # one of the flips now matters, and maybe one other bit
            flipped = flips[advanced][0]
            harm += (1 - harm) * (flipped / max(flipped.sum(), 1) + 1 / len(harm))
        harm -= np.maximum(harm - 0.5, 0) * (1 - MEMORY ** len(rows))
        np.clip(harm, self.least_harm, MOST_HARM, out=harm)

    def flips(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Masks of bits to flip: of a random half, the safest up to RISK, and at least one."""
        shape = count, len(self.harm)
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

"""Local search that needs no model: probe around the best, and leave a basin that has stalled."""

from dataclasses import dataclass

import numpy as np

from .ranking import Evaluations
from .sensitivity import Sensitivity

# Probes for each bit, with no advance, that end a stay. A basin takes longest to drain at first.
FIRST_STAY, EXCURSION, RETURN = 4.0, 3.0, 0.5
KICKS = 0.05, 0.3  # least and greatest share of the best string's bits that an excursion flips


@dataclass
class _Excursion:
    sensitivity: Sensitivity
    string: Evaluations | None = None


class Prober:
    """Probes around the best strings. With one objective, it alternates that with excursions.

    An excursion starts from a kicked copy of the best string and follows its own best, as in
    iterated local search, until it stalls or any string beats the overall best.
    """

    def __init__(self, n_bits: int) -> None:
        self.n_bits = n_bits
        self.sensitivity = Sensitivity(n_bits)
        self.excursion: _Excursion | None = None
        self.patience = FIRST_STAY * n_bits

    def children(self, best: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """One string for each of the given best ones."""
        away = self.excursion
        if away is None:
            return best ^ self.sensitivity.flips(len(best), rng)
        if away.string is None:
            return best ^ (rng.random(best.shape) < np.exp(rng.uniform(*np.log(KICKS))))
        return away.string.bits ^ away.sensitivity.flips(len(best), rng)

    def observe(
        self, rows: Evaluations, is_probe: np.ndarray, best: Evaluations, advanced: bool
    ) -> None:
        """Learn from a batch. `advanced` says whether any of it beat the `best` before it."""
        self.patience -= int(is_probe.sum())
        if advanced:
            self.excursion, self.patience = None, FIRST_STAY * self.n_bits
        if self.excursion is None:
            self.sensitivity.observe(rows, best)
        elif is_probe.any():
            self._follow(self.excursion, rows[is_probe])

        if self.patience < 0 and rows.objectives.shape[1] == 1:
            self.excursion = None if self.excursion else _Excursion(Sensitivity(self.n_bits))
            self.patience = (EXCURSION if self.excursion else RETURN) * self.n_bits

    def _follow(self, away: _Excursion, probes: Evaluations) -> None:
        if away.string:
            away.sensitivity.observe(probes, away.string)
            if not away.string.no_worse_than(probes).all():
                self.patience = EXCURSION * self.n_bits
            probes += away.string
        away.string = probes[[probes.fronts().argmin()]]

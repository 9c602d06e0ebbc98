"""Which model to recommend: the shortest that is as good as the best."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from .scoring import Candidate

CLOSE = 0.02  # a model is as good as the best if its error is no more than this share higher
STEADIER = 0.05  # the same, for a model that the stated noise harms less


@dataclass(frozen=True)
class Choice:
    """Rows of a front. Of those as good as the `best`, the `shortest` is the `chosen` one, unless
    the stated noise harms it more than it does another.
    """

    best: int
    shortest: int
    chosen: int
    noise_ignored: int  # the choice for rows as they were measured
    is_strict: bool = False  # whether the best was chosen whatever its length

    def reason(self, error: str) -> str:
        """`error` names what the models were compared by."""
        close, lowest = f"{CLOSE:.0%}", f"has the lowest cross-validated {error}"
        if self.is_strict:
            return f"Model {self.best} {lowest} with the stated noise on its inputs."
        against = f"worse than model {self.best}, which {lowest}"
        if self.chosen != self.shortest:
            own = lowest if self.chosen == self.best else f"is at most {STEADIER:.0%} {against}"
            return f"Model {self.chosen} {own}. The noise harms it less than model {self.shortest}."
        if self.chosen != self.best:
            return f"Model {self.chosen} is the shortest that is no more than {close} {against}."
        others = f"; each shorter model is more than {close} worse"
        return f"Model {self.best} {lowest}{others if self.best else ''}."


class Judge:
    """Compares models, shortest first, by their merits.

    Errors that differ by less than `rounding` are equal. `power` is the loss's.
    """

    def __init__(self, scored: Sequence[Candidate], rounding: float, power: int) -> None:
        self.merits = np.array([c.merit for c in scored])
        self.noisy_merits = np.array([c.scores.noisy_merit for c in scored])
        self.clean = np.array([c.scores.pe * c.optimism for c in scored])
        self.rounding, self.power = rounding, power

    def choose(self, rows: Ints) -> Choice:
        """Among these rows."""
        shortest = int(self._within(CLOSE, rows, self.merits)[0])
        steady = self._within(CLOSE, self._within(STEADIER, rows, self.merits), self.noisy_merits)
        chosen = shortest if shortest in steady else int(steady[0])
        return Choice(_least(rows, self.merits), shortest, chosen, shortest)

    def lowest(self, rows: Ints) -> Choice:
        """The best of these rows, however long it is."""
        best = _least(rows, self.merits)
        return Choice(best, best, best, _least(rows, self.clean), is_strict=True)

    def _within(self, share: float, rows: Ints, merits: Floats) -> Ints:
        return rows[merits[rows] <= (1 + share) ** self.power * merits[rows].min() + self.rounding]


def _least(rows: Ints, errors: Floats) -> int:
    return int(rows[errors[rows].argmin()])

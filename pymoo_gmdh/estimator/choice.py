"""Which model to recommend: the shortest that is as good as the best."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from .scoring import Candidate

CLOSE = 0.02  # a model is as good as the best if its error is no more than this share higher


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
        against = f"no more than {close} worse than model {self.best}, which {lowest}"
        if self.chosen != self.shortest:
            return (
                f"Model {self.chosen} {lowest if self.chosen == self.best else f'is {against}'}. "
                f"Model {self.shortest} is shorter and as accurate, but the noise harms it more."
            )
        if self.chosen != self.best:
            return f"Model {self.chosen} is the shortest that is {against}."
        others = f"; each shorter model is more than {close} worse"
        return f"Model {self.best} {lowest}{others if self.best else ''}."


class Judge:
    """Compares models, shortest first, by their merits.

    Errors that differ by less than `rounding` are equal. `power` is the loss's.
    """

    def __init__(self, scored: Sequence[Candidate], rounding: float, power: int) -> None:
        self.merits = np.array([c.merit for c in scored])
        self.noisy_merits = np.array([c.noisy_merit for c in scored])
        self.clean = np.array([c.scores.pe * c.optimism for c in scored])
        self.rounding, self.close = rounding, (1 + CLOSE) ** power

    def choose(self, rows: Ints) -> Choice:
        """Among these rows."""
        good = self._as_good(rows, self.merits)
        chosen = self._as_good(good, self.noisy_merits)[0]
        return Choice(_least(rows, self.merits), int(good[0]), int(chosen), int(good[0]))

    def lowest(self, rows: Ints) -> Choice:
        """The best of these rows, however long it is."""
        best = _least(rows, self.merits)
        return Choice(best, best, best, _least(rows, self.clean), is_strict=True)

    def _as_good(self, rows: Ints, merits: Floats) -> Ints:
        return rows[merits[rows] <= self.close * merits[rows].min() + self.rounding]


def _least(rows: Ints, errors: Floats) -> int:
    return int(rows[errors[rows].argmin()])

"""Which model to recommend: the shortest that is as good as the best."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Bools, Floats, Ints
from .scoring import Candidate

TIED = 0.5  # standard errors of the difference, within which two models are tied
CLOSE = 0.02  # a model is also as good as the best if its error is no more than this share higher


@dataclass(frozen=True)
class Choice:
    """Rows of a front. Of those as good as the `best`, the `shortest` is the `chosen` one, unless
    the stated noise harms it more than it does another.
    """

    best: int
    shortest: int
    chosen: int
    is_close: bool  # whether the chosen one is close to the best, and not only tied with it
    noise_ignored: int  # the choice for rows as they were measured
    is_strict: bool = False  # whether the best was chosen whatever its length

    def reason(self, error: str) -> str:
        """`error` names what the models were compared by."""
        close, lowest = f"{CLOSE:.0%}", f"has the lowest cross-validated {error}"
        if self.is_strict:
            return f"Model {self.best} {lowest} with the stated noise on its inputs."
        like = f"no more than {close} worse than" if self.is_close else "statistically tied with"
        against = f"{like} model {self.best}, which {lowest}"
        if self.chosen != self.shortest:
            return (
                f"Model {self.chosen} {lowest if self.chosen == self.best else f'is {against}'}. "
                f"Model {self.shortest} is shorter and as accurate, but the noise harms it more."
            )
        if self.chosen != self.best:
            return f"Model {self.chosen} is the shortest that is {against}."
        others = f"; each shorter model is clearly worse, and by more than {close}"
        return f"Model {self.best} {lowest}{others if self.best else ''}."


class Judge:
    """Compares models, shortest first, by their losses on independent groups of rows.

    Errors that differ by less than `rounding` are equal. `power` is the loss's.
    """

    def __init__(
        self, scored: Sequence[Candidate], labels: Ints, rounding: float, power: int
    ) -> None:
        groups = np.unique(labels, return_inverse=True)[1]
        self.losses: Floats = np.array([np.bincount(groups, c.losses) for c in scored])
        self.noisy_losses: Floats = np.array([np.bincount(groups, c.noisy_losses) for c in scored])
        self.clean = np.array([c.scores.pe * c.optimism for c in scored])
        self.rounding, self.close = rounding, (1 + CLOSE) ** power

    def choose(self, rows: Ints) -> Choice:
        """Among these rows."""
        best = int(rows[self.losses[rows].sum(axis=1).argmin()])
        good = robust = rows[self._is_as_good(rows, best, self.losses)]
        noise_ignored = rows[self.clean[rows].argmin()]
        if not np.array_equal(self.losses, self.noisy_losses):  # the noise has had no say yet
            steadiest = good[self.noisy_losses[good].sum(axis=1).argmin()]
            robust = good[self._is_as_good(good, steadiest, self.noisy_losses)]
            noise_ignored = good[0]
        is_close = bool(self._is_close(robust[:1], best, self.losses)[0])
        return Choice(best, int(good[0]), int(robust[0]), is_close, int(noise_ignored))

    def lowest(self, rows: Ints) -> Choice:
        """The best of these rows, however long it is."""
        choice = self.choose(rows)
        return replace(choice, shortest=choice.best, chosen=choice.best, is_strict=True)

    def _is_as_good(self, rows: Ints, best: int, losses: Floats) -> Bools:
        gaps = losses[rows] - losses[best]
        is_tied = gaps.sum(axis=1) <= TIED * gaps.std(axis=1) * np.sqrt(gaps.shape[1])
        return is_tied | self._is_close(rows, best, losses)

    def _is_close(self, rows: Ints, best: int, losses: Floats) -> Bools:
        return losses[rows].sum(axis=1) <= self.close * losses[best].sum() + self.rounding

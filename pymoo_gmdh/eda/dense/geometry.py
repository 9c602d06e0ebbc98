"""Points as the kernel sees them, and the moves from a point to its neighbours."""

import numpy as np

from ..coding import Coding

MAX_CHANGES = 64  # single changes in one neighbourhood; more are sampled
N_STEPS = 24  # of each of the two kinds that move several numbers at once
LEAST_STEP = 1e-3  # of a number's range; finer steps come from differences between leaders


class Geometry:
    """A number is one feature from 0 to 1, as is a bit. A choice has a feature for each option."""

    def __init__(self, coding: Coding) -> None:
        self.coding = coding
        is_choice = ~coding.is_ordered & (coding.top > 1)
        self.variable_of_feature, self.option = _ranges(np.where(is_choice, coding.top + 1, 1))
        self.is_option = is_choice[self.variable_of_feature]
        self.numbers = np.flatnonzero(coding.is_ordered)
        # A number on a grid can go a level down or up, and a bit or a choice to any other level.
        n_changes = np.where(coding.is_ordered, 2 * ~coding.is_continuous, coding.top)
        self.changed, place = _ranges(n_changes)
        self.shift = np.where(coding.is_ordered[self.changed], 2 * place - 1, place + 1)

    def features(self, points: np.ndarray) -> np.ndarray:
        """The features of each point. Two values of a variable are at most 1 apart."""
        coding, owner = self.coding, self.variable_of_feature
        if coding.is_binary:
            return points.astype(float)
        levels = ((points - coding.low) / coding.step)[:, owner]
        shares = levels / np.maximum(coding.top, 1)[owner]
        return np.where(self.is_option, (levels == self.option) * np.sqrt(0.5), shares)

    def neighbours(
        self, point: np.ndarray, leaders: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        """The point with one variable changed, and with its numbers moved by steps of all sizes."""
        coding, moves = self.coding, rng.permutation(len(self.changed))[:MAX_CHANGES]
        changes = self.changed[moves, None] == np.arange(len(point))
        if coding.is_binary:
            return point ^ changes
        rows = point + changes * self.shift[moves, None] * coding.step
        rows -= (~coding.is_ordered & (rows > coding.high)) * (coding.span + coding.step)
        if len(self.numbers):
            stepped = np.tile(point, (2 * N_STEPS, 1))
            stepped[:, self.numbers] += self._steps(leaders[:, self.numbers], rng)
            rows = np.vstack([rows, stepped])
        return coding.nearest(rows)

    def _steps(self, leaders: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Random steps in some of the numbers, then steps along the line between two leaders."""
        shape = N_STEPS, len(self.numbers)
        moved = rng.random(shape).argsort(axis=1) < shape[1] ** rng.random((N_STEPS, 1))
        sizes = LEAST_STEP ** rng.random((N_STEPS, 1)) * self.coding.span[self.numbers]
        first, second = leaders[early_indices(len(leaders), (2, N_STEPS), rng)]
        lengths = rng.random((N_STEPS, 1))
        return np.vstack([moved * sizes * rng.standard_normal(shape), lengths * (first - second)])


def early_indices(count: int, shape: int | tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """Indices below `count`, each about as likely as 1 / (index + 1)."""
    return (count ** rng.random(shape)).astype(int) - 1


def _ranges(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For counts [2, 3], the owners [0, 0, 1, 1, 1] and the places [0, 1, 0, 1, 2]."""
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) - np.searchsorted(owner, owner)

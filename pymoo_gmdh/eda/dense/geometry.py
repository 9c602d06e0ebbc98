"""Points as the kernel sees them, and the moves from a point to its neighbours."""

import numpy as np

from ..coding import Coding

MAX_CHANGES = 64  # single changes in one neighbourhood; more are sampled
N_JOINT_MOVES = 16  # of each of the two kinds that move several numbers at once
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
        self, points: np.ndarray, leaders: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        """Each point with one variable changed, and with its numbers moved by steps of all sizes.

        The shape is (points, neighbours, variables).
        """
        coding, moves = self.coding, rng.permutation(len(self.changed))[:MAX_CHANGES]
        changes = self.changed[moves, None] == np.arange(points.shape[1])
        if coding.is_binary:
            return points[:, None] ^ changes
        steps = changes * self.shift[moves, None] * coding.step
        if len(self.numbers):
            steps = np.vstack([steps, self._steps(leaders, rng) * coding.is_ordered])
        rows = points[:, None] + steps
        rows -= (~coding.is_ordered & (rows > coding.high)) * (coding.span + coding.step)
        return coding.nearest(rows)

    def _steps(self, leaders: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Random steps in some of the numbers, then steps along the line between two leaders.

        The leader of rank k is drawn about as often as 1 / k.
        """
        shape = N_JOINT_MOVES, len(self.numbers)
        breadth, fineness, length = rng.random((3, N_JOINT_MOVES, 1))
        moved = rng.random(shape).argsort(axis=1) < shape[1] ** breadth
        steps = np.zeros((N_JOINT_MOVES, leaders.shape[1]))
        steps[:, self.numbers] = moved * LEAST_STEP**fineness * rng.standard_normal(shape)
        first, second = leaders[(len(leaders) ** rng.random((2, N_JOINT_MOVES))).astype(int) - 1]
        return np.vstack([steps * self.coding.span, length * (first - second)])


def _ranges(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For counts [2, 3], the owners [0, 0, 1, 1, 1] and the places [0, 1, 0, 1, 2]."""
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) - np.searchsorted(owner, owner)

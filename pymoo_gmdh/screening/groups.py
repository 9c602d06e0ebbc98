"""Rows that belong together, such as the samples of one borehole.

Inputs that describe a site repeat together: two rows agree in all of them far more often than they
would if each column were shuffled. That ratio is the lift. In a crossed design it is about 1.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import gammainc
lazy import pandas as pd

from ..arrays import Floats, Ints

LEAST_ROWS, LEAST_GROUPS = 20, 4
LARGEST_SHARE = 0.4  # share of the rows in one group: with more, too few are left to train on
LEAST_LIFT = 4.5  # two columns that follow one four-level factor stay below this
JOINING_LIFT = 1.5  # by which each further column must multiply it
DETERMINED = 0.6  # the chance that a column agrees if the others do. Correlation gives less
NESTED_GROUPS = 12  # from which it is enough that a column is fixed in each, as a diet in a chick
SIGNIFICANCE = 1e-3  # of so many repeated rows, below which they are no coincidence
LONE_INPUT_LEVELS = 16  # that one lone input needs
MOST_ROWS, MOST_COLUMNS = 10_000, 24  # that are searched


@dataclass(frozen=True)
class Groups:
    labels: Ints
    columns: tuple[int, ...]  # the inputs that showed them


def repeats_by_chance(X: Floats) -> bool:
    """Whether the columns have so few values that equal rows are to be expected."""
    table = _Agreement(X)
    return 0 < table.agreeing(list(range(X.shape[1]))) < LEAST_LIFT * table.alone.prod()


def find_groups(X: Floats, numeric: list[int]) -> Groups | None:
    """Groups shown by `numeric` inputs that change together, or else by rows with equal inputs.

    The other inputs are categories. Their levels are taken to come again, so groups that consist
    of whole levels don't count: with those held out, no level's constant could be judged.
    """
    if len(X) < LEAST_ROWS:
        return None
    table, categories = _Agreement(X), set(range(X.shape[1])) - set(numeric)
    for columns in table.changing_together(numeric), table.repeated():
        if not columns or any(_determines(X, j, columns) for j in categories):
            continue
        if can_be_held_out(np.bincount(labels := _labels(X[:, columns]))):
            return Groups(labels, tuple(sorted(columns)))
    return None


def _determines(X: Floats, column: int, others: list[int]) -> bool:
    """Whether rows that agree in this column always agree in the others."""
    return bool(_labels(X[:, [column, *others]]).max() == _labels(X[:, [column]]).max())


class _Agreement:
    """How often two rows agree, in each column and in sets of columns."""

    def __init__(self, X: Floats) -> None:
        X = X[np.random.default_rng(0).permutation(len(X))[:MOST_ROWS]]
        self.codes = np.array([np.unique(column, return_inverse=True)[1] for column in X.T])
        self.n_pairs = len(X) * (len(X) - 1) / 2
        self.alone = np.array([self._share(np.bincount(codes)) for codes in self.codes])

    def changing_together(self, columns: list[int]) -> list[int]:
        """The pair of columns with the most lift, and then each that adds enough to it."""
        tied = [
            j
            for j in sorted(columns, key=self.alone.item)
            if self.alone[j] < 1 and self._covers([j])
        ]
        options = [list(pair) for pair in combinations(tied[:MOST_COLUMNS], 2)]
        chosen, lift = [], 1.0
        while options := list(filter(self._covers, options)):
            best = max(options, key=self._lift)
            if self._lift(best) < JOINING_LIFT * lift:
                break
            chosen, lift = best, self._lift(best)
            options = [[*chosen, j] for j in tied[:MOST_COLUMNS] if j not in chosen]
        determined = self._determination(chosen).max() if chosen else 0.0
        is_nested = determined == 1 and len(self._counts(chosen)) >= NESTED_GROUPS
        return chosen if is_nested or (lift >= LEAST_LIFT and determined >= DETERMINED) else []

    def repeated(self) -> list[int]:
        """All columns, if more rows are equal in them than chance or a design would explain."""
        varying = np.flatnonzero(self.alone < 1).tolist()
        if not varying or not self.alone.all():
            return []
        if len(varying) == 1:
            has_many = self.codes[varying].max() >= LONE_INPUT_LEVELS
            return varying if has_many and self._covers(varying) else []
        pairs, expected = self.n_pairs * np.array([self.agreeing(varying), self.alone.prod()])
        if (
            not pairs or gammainc(round(pairs), LEAST_LIFT * expected) > SIGNIFICANCE
        ):  # Poisson tail
            return []
        return varying if np.median(self._determination(varying)) >= DETERMINED else []

    def _determination(self, columns: list[int]) -> Floats:
        """For each column, the chance that two rows agree in it if they do in the others."""
        tried = columns[:MOST_COLUMNS]
        others = [self.agreeing([k for k in columns if k != j]) for j in tried]
        return self.agreeing(columns) / np.array(others)

    def _counts(self, columns: list[int]) -> Ints:
        return np.bincount(_labels(self.codes[columns].T))

    def _share(self, counts: Ints) -> float:
        return float(counts @ (counts - 1) / 2 / self.n_pairs)

    def agreeing(self, columns: list[int]) -> float:
        return self._share(self._counts(columns))

    def _lift(self, columns: list[int]) -> float:
        return self.agreeing(columns) / self.alone[columns].prod()

    def _covers(self, columns: list[int]) -> bool:
        """Whether most rows agree with another in these columns."""
        counts = self._counts(columns)
        return bool(np.sum(counts == 1) <= counts.sum() / 3)


def _labels(columns: Floats | Ints) -> Ints:
    """A number from 0 for each different row."""
    labels = np.zeros(len(columns), np.int64)
    for column in columns.T:
        labels = pd.factorize(labels * len(columns) + pd.factorize(column)[0])[0]
    return labels


def can_be_held_out(counts: Ints) -> bool:
    n_rows = int(counts.sum())
    is_enough = n_rows >= LEAST_ROWS and len(counts) >= LEAST_GROUPS
    return is_enough and int(counts.max()) <= LARGEST_SHARE * n_rows

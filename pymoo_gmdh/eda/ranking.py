"""Which strings are better: feasible first, then by objective or by Pareto front."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from pymoo.core.population import Population
from pymoo.operators.survival.rank_and_crowding.metrics import calc_crowding_distance
from pymoo.util.nds.non_dominated_sorting import NonDominatedSorting


@dataclass(frozen=True)
class Evaluations:
    """Strings with their results, one a row."""

    points: np.ndarray
    objectives: np.ndarray
    constraints: np.ndarray  # each is met at zero or below; an equality gives two
    violation: np.ndarray  # infinite where the evaluation failed

    @classmethod
    def of(cls, population: Population, points: np.ndarray) -> Self:
        """The results that pymoo's individuals hold."""
        F, G, H = (
            np.array([getattr(each, name) for each in population], dtype=float) for name in "FGH"
        )
        violation = np.zeros(len(F))
        if G.size or H.size:
            violation = np.array([each.cv for each in population])
            slack = population[0].config["cv_eq"]["eps"]
            G = np.hstack([G, H - slack, -H - slack])
        worked = np.isfinite(F).all(axis=1) & (np.inf > G).all(axis=1)
        return cls(points, F, G, np.where(worked, violation, np.inf))

    @classmethod
    def stack(cls, parts: Sequence[Self]) -> Self:
        """The rows of all the parts."""
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    @property
    def failed(self) -> np.ndarray:
        """Which rows have a NaN, an infinite objective, or a constraint at +inf."""
        return np.isinf(self.violation)

    def outputs(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """What a model learns: each objective, then each constraint, as a mask of rows and values.

        If any row failed, failing is one more constraint. A constraint at −inf takes the least of
        its other values.
        """
        worked = ~self.failed
        G = self.constraints[worked]
        G = np.maximum(G, G.min(axis=0, where=np.isfinite(G), initial=0))
        outputs = [(worked, values) for values in np.hstack([self.objectives[worked], G]).T]
        return outputs if worked.all() else [*outputs, (np.ones_like(worked), 0.5 - worked)]

    def __len__(self) -> int:
        return len(self.points)

    def __getitem__(self, rows: Any) -> Self:
        return type(self)(*(array[rows] for array in vars(self).values()))

    def __add__(self, other: Self) -> Self:
        return self.stack([self, other])

    def fronts(self) -> np.ndarray:
        """Each row's rank, 0 for the best. Rows of equal rank don't beat one another."""
        feasible = self.violation <= 0
        fronts = np.zeros(len(self), dtype=int)
        objectives = self.objectives[feasible]
        if objectives.shape[1] == 1:
            fronts[feasible] = np.unique(objectives[:, 0], return_inverse=True)[1]
        else:
            fronts[feasible] = NonDominatedSorting().do(objectives, return_rank=True)[1]
        behind = fronts.max() + feasible.any()
        fronts[~feasible] = behind + np.unique(self.violation[~feasible], return_inverse=True)[1]
        return fronts

    def no_worse_than(self, other: Self) -> np.ndarray:
        """Which rows are at least as good as the other's, row by row, or with broadcasting."""
        by_objectives = (self.objectives <= other.objectives).all(axis=-1)
        return (self.violation <= other.violation) & (by_objectives | (other.violation > 0))

    def crowding(self) -> np.ndarray:
        """Each row's crowding distance, measured on ranks so that no outlier hides the rest."""
        return calc_crowding_distance(np.apply_along_axis(ranks, 0, self.objectives))


def ranks(values: np.ndarray) -> np.ndarray:
    """Each value's rank from 0, the mean rank where they tie. scipy.stats is slow to import."""
    ordered = np.sort(values)
    return (np.searchsorted(ordered, values) + np.searchsorted(ordered, values, "right") - 1) / 2

"""Survival that keeps near-twins from filling the population."""

from typing import Any

import numpy as np
from pymoo.core.population import Population
from pymoo.core.problem import Problem
from pymoo.core.survival import Survival
from pymoo.operators.survival.rank_and_crowding.metrics import calc_crowding_distance
from pymoo.util.nds.non_dominated_sorting import NonDominatedSorting

from ..errors import InputError
from .operators import repeats


class EpsilonSurvival(Survival):
    """Rank and crowding on the objectives' logarithms, after ε-elimination.

    Of networks whose objectives all agree to about the share `epsilon`, only one competes. The
    others survive only if places are left.
    """

    def __init__(self, epsilon: float = 0.002) -> None:
        if not epsilon > 0:
            raise InputError(f"epsilon must be positive, not {epsilon}")
        super().__init__(filter_infeasible=True)
        self.epsilon = epsilon
        self.opt = Population()  # the first front, which NSGA3 asks its survival for

    def _do(
        self, problem: Problem, pop: Population, *args: Any, n_survive: int, **kwargs: Any
    ) -> Population:
        F = np.array([individual.F for individual in pop])
        logs = np.log(F.clip(np.finfo(float).tiny, np.finfo(float).max))
        rank, crowding = np.full(len(F), len(F)), np.zeros(len(F))
        n_ranked = 0
        for number, front in enumerate(NonDominatedSorting().do(F)):
            rank[front] = number
            if n_ranked < n_survive:
                crowding[front] = calc_crowding_distance(logs[front])
            n_ranked += len(front)

        order = np.lexsort((-crowding, rank))
        cells = ((logs[order] - logs.min(axis=0)) // self.epsilon).astype(np.int64)
        twin = repeats(cells.view(f"V{cells.strides[0]}").ravel())
        best = np.argsort(twin, kind="stable")[:n_survive]
        kept = order[best]
        survivors = pop[kept]
        marks = zip(rank[kept].tolist(), crowding[kept].tolist(), twin[best].tolist(), strict=True)
        for individual, mark in zip(survivors, marks, strict=True):
            individual.data.update(rank=mark[0], crowding=mark[1], twin=mark[2])
        self.opt = survivors[rank[kept] == 0]
        return survivors

"""NSGA-II assembled for network genomes."""

from typing import Any

import numpy as np
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.core.population import Population

from ..arrays import Ints
from ..network.batch import count_neurons, network_keys
from ..options import check_count, refuse_unknown
from .operators import (
    GMDHDuplicateElimination,
    GMDHSampling,
    keys_of,
    mutate,
    random_genomes,
    repeats,
    swap_subtrees,
    whole,
)
from .survival import EpsilonSurvival

CROSSED = 0.5  # share of children made by crossover; the rest, and any repeat, are mutated
TOURNAMENT = 8  # entrants: near a front with four objectives, two give little pressure
BREEDING_ROUNDS = 12  # the later half draws random networks; after that the space is used up


class GMDHNSGA2(NSGA2):
    """NSGA-II with the GMDH operators and ε-elimination. It evaluates no network twice.

    `sampling` may be genomes to start from. Other keywords go to pymoo's `Algorithm`. The run
    ends early if every network has been tried.
    """

    def __init__(
        self,
        pop_size: int = 100,
        *,
        n_offsprings: int | None = None,
        epsilon: float = 0.002,
        sampling: Any = None,
        **kwargs: Any,
    ) -> None:
        refuse_unknown(self, kwargs)
        check_count("pop_size", pop_size, 2)
        check_count("n_offsprings", pop_size if n_offsprings is None else n_offsprings, 1)
        super().__init__(
            pop_size=pop_size,
            n_offsprings=n_offsprings,
            sampling=GMDHSampling() if sampling is None else sampling,
            survival=EpsilonSurvival(epsilon),
            eliminate_duplicates=GMDHDuplicateElimination(),
            **kwargs,
        )
        if kwargs.get("termination") is not None:  # NSGA2 puts its default over it
            self.termination = kwargs["termination"]
        self.seen = np.empty(0, np.uint64)  # sorted keys of the networks evaluated so far

    def _initialize_advance(self, infills: Population, **kwargs: Any) -> None:
        self._remember(infills)
        super()._initialize_advance(infills, **kwargs)

    def _infill(self) -> Population | None:
        parents = whole([individual.X for individual in self.pop])
        n_twins = sum(individual.data.get("twin", False) for individual in self.pop)
        children = self._new(self._random(n_twins * self.n_offsprings // self.pop_size))
        for attempt in range(BREEDING_ROUNDS):
            if len(children) >= self.n_offsprings:
                break
            count = 2 * self.n_offsprings
            more = (
                self._breed(parents, count)
                if 2 * attempt < BREEDING_ROUNDS
                else self._random(count)
            )
            children = self._new(np.vstack([children, more]))
        if len(children) == 0:
            self.termination.terminate()
            return None
        return Population.new(X=children[: self.n_offsprings])

    def _advance(self, infills: Population | None = None, **kwargs: Any) -> None:
        if infills is not None:
            self._remember(infills)
        super()._advance(infills, **kwargs)

    def _set_optimum(self, **kwargs: Any) -> None:
        if self.problem.has_constraints():
            super()._set_optimum(**kwargs)
        else:
            self.opt = self.survival.opt

    def _breed(self, parents: Ints, count: int) -> Ints:
        """Survival leaves the population best first, so a tournament's least index wins."""
        rng = self.random_state
        mates = parents[rng.integers(0, len(parents), (2, count // 2, TOURNAMENT)).min(axis=2)]
        crossed = swap_subtrees(mates, rng).reshape(count, -1)
        mutated = mutate(self.problem, mates.reshape(count, -1), rng)
        return np.where(rng.random((count, 1)) < CROSSED, crossed, mutated)

    def _random(self, count: int) -> Ints:
        if count == 0:
            return np.empty((0, self.problem.n_var), np.int64)
        return random_genomes(self.problem, count, self.random_state)

    def _new(self, genomes: Ints) -> Ints:
        """Those that are untried, different, and within any cap on size."""
        keys = network_keys(genomes)
        nearest = self.seen[np.searchsorted(self.seen, keys).clip(max=len(self.seen) - 1)]
        genomes = genomes[(nearest != keys) & ~repeats(keys)]
        cap = getattr(self.problem, "max_neurons", None)
        return genomes[count_neurons(genomes) <= cap] if cap else genomes

    def _remember(self, evaluated: Population) -> None:
        self.seen = np.sort(np.concatenate([self.seen, keys_of(evaluated)]), kind="stable")

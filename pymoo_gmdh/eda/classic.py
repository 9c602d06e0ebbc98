"""The algorithm of Nazerfard, Bagheri Shouraki and Hakami, step by step."""

from typing import Any, Literal

import numpy as np
from pymoo.core.population import Population
from pymoo.core.problem import Problem
from pymoo.core.termination import Termination
from pymoo.util.display.output import pareto_front_if_possible

from ..errors import InputError
from ..network import GMDHNetwork
from ..options import check_count
from .base import BitStringAlgorithm
from .ranking import Evaluations
from .rules import BuildingBlock, combinations, extract_blocks
from .termination import ClassicTermination

MAX_EFFECTIVE_BITS = 10  # uncut networks reach forty inputs, and the table doubles with each
LEAST_POP_SIZE = 20  # a quarter of it trains neurons of four coefficients


class ClassicGMDHEDA(BitStringAlgorithm):
    """The algorithm of "Evolutionary GMDH-based Identification of Building Blocks".

    >>> from pymoo.optimize import minimize
    >>> from pymoo_gmdh.problems import OneMax
    >>> minimize(OneMax(12), ClassicGMDHEDA(), seed=1).F
    array([-12.])

    It takes one objective and no constraints. Prefer `GMDHEDA` unless you study the paper.

    Parameters:

    - `pop_size`: strings in the population. Each generation replaces the worse half.
    - `memory`: each bit remembers the last rule that set it, and a new string takes that value with
      probability `memory` × belief. This is our addition: 0 gives the paper's literal algorithm,
      which forgets its blocks and does no better than random search.
    - `keep`: the width of each layer of the network, as a ratio of the layer before.
    - `sampling`: the first population, as for `GMDHEDA`. Random strings fill it up.
    - `coding`: how integers and reals are written as bits.
    - `bits_per_real`: a real variable takes 2**bits_per_real evenly spaced values.
    - `**kwargs`: the options of pymoo's `Algorithm`, such as `termination` and `seed`.

    Attributes:

    - `effective_bits`: the inputs of the last generation's network.
    - `building_blocks`: the rules drawn from that network, most believed first.
    """

    def __init__(
        self,
        pop_size: int = 100,
        *,
        memory: float = 0.8,
        keep: float = 0.45,
        sampling: Any = None,
        coding: Literal["gray", "binary"] = "gray",
        bits_per_real: int = 16,
        **kwargs: Any,
    ) -> None:
        super().__init__(sampling, coding, bits_per_real, **kwargs)
        if not 0 <= memory <= 1:
            raise InputError(f"memory must be from 0 to 1, got {memory!r}")
        if not 0 < keep <= 1:
            raise InputError(f"keep must be above 0 and at most 1, got {keep!r}")
        self.pop_size = check_count("pop_size", pop_size, LEAST_POP_SIZE)
        self.memory, self.keep = float(memory), float(keep)
        self.effective_bits: list[int] = []
        self.building_blocks: list[BuildingBlock] = []

    @property
    def linkage_groups(self) -> list[tuple[int, ...]]:
        """The sets of two or more bits that share one of the last generation's rules."""
        return sorted({block.bits for block in self.building_blocks if len(block.bits) > 1})

    def _setup(self, problem: Problem, **kwargs: Any) -> None:
        if problem.n_obj != 1 or problem.has_constraints():
            raise InputError("ClassicGMDHEDA takes one objective and no constraints: use GMDHEDA")
        self.remembered = np.zeros(self.coding.n_bits, dtype=bool)
        self.beliefs = np.zeros(self.coding.n_bits)

    def _initialize_infill(self) -> Population:
        given = self._given_population(self.pop_size)
        count = self._within_budget(max(self.pop_size - len(given), 0))
        return Population.merge(
            given, self._population(self.coding.random(count, self.random_state))
        )

    def _initialize_advance(self, infills: Population, **kwargs: Any) -> None:
        self._keep_best(infills)

    def _infill(self) -> Population:
        self.effective_bits, self.building_blocks = self._extract(self.rows[: self.pop_size // 2])
        rng = self.random_state
        count = self._within_budget(self.pop_size - self.pop_size // 2)
        bits = self.coding.to_bits(self.coding.random(count, rng))
        bits = np.where(rng.random(bits.shape) < self.memory * self.beliefs, self.remembered, bits)
        for block in reversed(self.building_blocks):  # the higher belief comes later, and wins
            bits[np.ix_(rng.random(len(bits)) < block.belief, block.bits)] = block.values
            self.remembered[list(block.bits)] = block.values
            self.beliefs[list(block.bits)] = block.belief
        return self._population(self.coding.from_bits(bits))

    def _advance(self, infills: Population, **kwargs: Any) -> None:
        self._keep_best(Population.merge(self.pop[: self.pop_size // 2], infills))

    def _keep_best(self, population: Population) -> None:
        rows = Evaluations.of(population, self._points(population))
        order = np.argsort(rows.fronts(), kind="stable")[: self.pop_size]
        if order[0] != 0 or not self.is_initialized:
            self.last_advance = self.n_told
        self.pop, self.rows = population[order], rows[order]

    def _extract(self, selected: Evaluations) -> tuple[list[int], list[BuildingBlock]]:
        """The effective bits of a network fitted to the selected strings, and its rules."""
        selected = selected[~selected.failed]
        if len(selected) < LEAST_POP_SIZE // 2 or np.ptp(selected.objectives) == 0:
            return [], []
        X, fitness = self.coding.to_bits(selected.points).astype(float), -selected.objectives[:, 0]
        train, check = np.array_split(self.random_state.permutation(len(X)), 2)
        network = GMDHNetwork.grow(
            X[train],
            fitness[train],
            X[check],
            fitness[check],
            neuron="bilinear",
            keep=self.keep,
            max_inputs=MAX_EFFECTIVE_BITS,
            bounded=False,
        )
        effective = [int(bit) for bit in network.used_inputs]
        table = np.zeros((2 ** len(effective), X.shape[1]))
        table[:, effective] = combinations(len(effective))
        return effective, extract_blocks(effective, network.predict(table))

    def _set_optimum(self) -> None:
        self.opt = self.pop[:1]

    def _default_termination(self) -> Termination:
        front = pareto_front_if_possible(self.problem)
        return ClassicTermination(optimum=None if front is None else float(np.min(front)))

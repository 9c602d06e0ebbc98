"""GMDHEDA: learn the building blocks from every evaluation, and insert them into new strings."""

from typing import Any, Literal

import numpy as np
from pymoo.core.population import Population
from pymoo.core.problem import Problem
from pymoo.core.termination import TerminateIfAny, Termination
from pymoo.termination.max_eval import MaximumFunctionCallTermination

from . import explanation
from .allocation import SOURCES, Allocation
from .archive import Leaders, Tried
from .base import BitStringAlgorithm, check_count
from .model import Learner, Model
from .ranking import Evaluations
from .rules import BuildingBlock
from .sources import Breeder
from .termination import Stagnation

RANDOM = SOURCES.index("random")


class GMDHEDA(BitStringAlgorithm):
    """A building-block algorithm for binary, integer and real problems whose evaluations are costly."""

    def __init__(
        self,
        pop_size: int = 20,
        *,
        sampling: Any = None,
        coding: Literal["gray", "binary"] = "gray",
        bits_per_real: int = 16,
        **kwargs: Any,
    ) -> None:
        super().__init__(sampling, coding, bits_per_real, **kwargs)
        self.pop_size = check_count("pop_size", pop_size, 1)
        self.model: Model | None = None
        self.last_advance = 0

    @property
    def building_blocks(self) -> list[BuildingBlock]:
        """The rules that the model holds, by objective and then most believed first."""
        return explanation.building_blocks(self.model) if self.model else []

    @property
    def linkage_groups(self) -> list[tuple[int, ...]]:
        """The sets of two or more bits that interact, as sorted tuples. They may overlap."""
        return explanation.linkage_groups(self.model) if self.model else []

    def _setup(self, problem: Problem, **kwargs: Any) -> None:
        self.tried = Tried(self.coding)
        self.learner = Learner(self.coding.n_bits)
        self.allocation = Allocation()

    def _initialize_infill(self) -> Population:
        bits = self.coding.random(self._batch_size(), self.random_state)
        return self._population(self.tried.claim_nearby(bits, self.random_state)).set(
            "source", RANDOM
        )

    def _initialize_advance(self, infills: Population, **kwargs: Any) -> None:
        rows = Evaluations.of(infills, self.coding.encode(infills.get("X")))
        self.leaders = Leaders(infills, rows)
        self._learn(rows, infills.get("source"))

    def _infill(self) -> Population:
        rng, archive = self.random_state, self.learner.archive
        breeder = Breeder(self.coding, self.leaders, self.model, rng)
        learning = archive.n_added < archive.capacity and not (self.model and self.model.is_exact)
        counts = self.allocation.counts(self._batch_size(), learning, rng)
        bits = np.vstack(
            [
                getattr(breeder, name)(count)
                for name, count in zip(SOURCES, counts, strict=True)
                if count
            ]
        )
        bits = self.tried.claim_nearby(bits, rng)
        return self._population(bits).set(
            "source", np.repeat(np.arange(len(SOURCES)), counts)[: len(bits)]
        )

    def _advance(self, infills: Population, **kwargs: Any) -> None:
        rows = Evaluations.of(infills, self.coding.encode(infills.get("X")))
        sources = infills.get("source")
        advanced = ~rows.beaten_or_matched(self.leaders.rows[: self.leaders.n_best])
        if advanced.any():
            self.last_advance = self.n_told
        self.allocation.record(sources, advanced)
        self.leaders = self.leaders.joined(infills, rows)
        self._learn(rows, sources)

    def _learn(self, rows: Evaluations, sources: np.ndarray) -> None:
        self.learner.observe(rows, sources == RANDOM)
        self.learner.refit_if_due(self.random_state)
        self.model = self.learner.model
        self.pop = self.leaders.population
        if self.tried.everything:
            self.termination.terminate()

    def _set_optimum(self) -> None:
        self.opt = self.leaders.population[: self.leaders.n_best]

    def _batch_size(self) -> int:
        return self.pop_size

    def _default_termination(self) -> Termination:
        n_bits = self.coding.n_bits
        return TerminateIfAny(
            Stagnation(2000 + 40 * n_bits), MaximumFunctionCallTermination(5000 + 200 * n_bits)
        )

    def _shared_with_history(self) -> list[Any]:
        return [*super()._shared_with_history(), self.model, self.learner, self.tried]

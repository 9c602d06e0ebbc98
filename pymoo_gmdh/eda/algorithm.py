"""GMDHEDA: learn the building blocks from every evaluation, and insert them into new strings."""

from collections import Counter
from typing import Any, Literal

import numpy as np
from pymoo.core.population import Population
from pymoo.core.problem import Problem
from pymoo.core.termination import TerminateIfAny, Termination
from pymoo.termination.max_eval import MaximumFunctionCallTermination

from ..options import check_count
from . import explanation
from .allocation import Allocation
from .archive import Leaders, Tried
from .base import BitStringAlgorithm
from .learner import Learner
from .model import Model
from .probing import Prober
from .ranking import Evaluations
from .retests import Retests
from .rules import BuildingBlock
from .sources import Breeder
from .termination import Stagnation

# The default termination, as evaluations: a base, and a number for each bit.
PATIENCE = 3000, 40  # several times what the model takes to find blocks of five bits
BUDGET = 5000, 200  # real variables can go on improving by crumbs for ever


class GMDHEDA(BitStringAlgorithm):
    """A building-block algorithm for problems whose evaluations are costly.

    >>> from pymoo.optimize import minimize
    >>> from pymoo_gmdh.problems import Trap
    >>> res = minimize(Trap(15), GMDHEDA(), ("n_eval", 600), seed=1)
    >>> res.F, res.algorithm.linkage_groups[0]
    (array([-15.]), (0, 1, 2, 3, 4))

    It takes binary, integer, real and mixed variables, one or several objectives, and constraints.

    Args:
        pop_size: Evaluations in each generation. Raise it to keep more parallel workers busy.
        sampling: Where to start: rows of `X`, a pymoo `Sampling`, or a `Population`, whose
            evaluated members cost nothing.
        retests: For noisy fitness, the fresh evaluations that each new leader gets. The result is
            then the best by their mean.
        coding: How integers and reals are written as bits.
        bits_per_real: A real variable takes 2**bits_per_real evenly spaced values.
        **kwargs: The options of pymoo's `Algorithm`, such as `termination` and `seed`.
    """

    def __init__(
        self,
        pop_size: int = 20,
        *,
        sampling: Any = None,
        retests: int = 0,
        coding: Literal["gray", "binary"] = "gray",
        bits_per_real: int = 16,
        **kwargs: Any,
    ) -> None:
        super().__init__(sampling, coding, bits_per_real, **kwargs)
        self.pop_size = check_count("pop_size", pop_size, 1)
        self.retests = Retests(check_count("retests (at most pop_size)", retests, 0, pop_size))
        self.model: Model | None = None

    @property
    def building_blocks(self) -> list[BuildingBlock]:
        """The rules that the model holds, by objective and then most believed first."""
        return explanation.building_blocks(self.model) if self.model else []

    @property
    def linkage_groups(self) -> list[tuple[int, ...]]:
        """The sets of two or more bits that interact, as sorted tuples. They may overlap."""
        return explanation.linkage_groups(self.model) if self.model else []

    def _setup(self, problem: Problem, **kwargs: Any) -> None:
        self.leaders: Leaders | None = None
        self.tried = Tried(self.coding)
        self.learner = Learner(self.coding.n_bits)
        self.prober = Prober(self.coding.n_bits)
        self.allocation = Allocation()
        given = self._given_population(self.pop_size)
        if len(given):
            self.tried.claim(self.coding.encode(given.get("X")))
        known = np.array([np.size(each.F) > 0 for each in given], dtype=bool)
        self.known, self.queue = given[known], given[~known]

    def _infill(self) -> Population:
        """One batch: the user's starting points, retests of the leaders, then new strings."""
        size = self._within_budget(self.pop_size)
        batch, self.queue = self.queue[:size], self.queue[size:]
        if self.leaders:
            earned = np.inf if self.tried.everything else self.n_told
            copies = self.retests.due(self.leaders, size - len(batch), earned)
            batch = Population.merge(batch, _labelled(copies, ["retest"] * len(copies)))
        return Population.merge(batch, self._breed(size - len(batch)))

    def _advance(self, infills: Population, **kwargs: Any) -> None:
        """Rank the batch, credit its sources, and learn from it."""
        rows = Evaluations.of(infills, self.coding.encode(infills.get("X")))
        sources = np.array([each.data.get("source", "user") for each in infills])
        self.tried.claim(rows.bits[sources == "user"])
        self.leaders = self._ranked(infills, rows, sources)
        self.learner.observe(rows, sources == "random")
        self.model = self.learner.refit_if_due(self.random_state)

        best = self.retests.confirmed or self.leaders
        self.pop, self.opt = self.leaders.population, best.population[: best.n_best]
        if self.tried.everything and not (len(self.queue) or self.retests.waiting(self.leaders)):
            self.termination.terminate()

    def _breed(self, count: int) -> Population:
        rng = self.random_state
        if self.leaders and count:
            learner = self.learner
            sources = self.allocation.share(count, learner.check_error, learner.curiosity, rng)
            breeder = Breeder(self.coding, self.leaders, self.model, self.prober, rng)
            bits = np.vstack([getattr(breeder, name)(n) for name, n in Counter(sources).items()])
        else:
            sources, bits = ["random"] * count, self.coding.random(count, rng)
        return _labelled(self._population(self.tried.claim_nearby(bits, rng)), sources)

    def _ranked(self, infills: Population, rows: Evaluations, sources: np.ndarray) -> Leaders:
        leaders = self.leaders
        if leaders is None:
            self.last_advance = self.n_told
            return Leaders(infills, rows)
        new = sources != "retest"
        if new.any():
            best = leaders.rows[: leaders.n_best]
            advanced = np.asarray(~best[:, None].no_worse_than(rows[new]).any(axis=0))
            self.last_advance = self.n_told if advanced.any() else self.last_advance
            self.allocation.record(sources[new], advanced)
            self.prober.observe(rows[new], sources[new] == "probing", best, bool(advanced.any()))
            leaders = leaders.joined(infills[new], rows[new])
        if new.all():
            return leaders
        return self.retests.settle(leaders, infills[~new], rows.bits[~new])

    def _initialize_infill(self) -> Population:
        known, self.known = self.known, Population.empty()
        return Population.merge(known, self._infill())

    def _initialize_advance(self, infills: Population, **kwargs: Any) -> None:
        self._advance(infills)

    def _set_optimum(self) -> None:
        """`_advance` has set it, from all evaluations and not only the last population."""

    def _default_termination(self) -> Termination:
        patience, budget = (base + each * self.coding.n_bits for base, each in (PATIENCE, BUDGET))
        return TerminateIfAny(Stagnation(patience), MaximumFunctionCallTermination(budget))

    def _shared_with_history(self) -> list[Any]:
        unchanging = [self.model, self.leaders, self.retests.confirmed, self.pop, self.opt]
        too_large = [self.learner, self.tried, self.queue]
        return [*super()._shared_with_history(), *unchanging, *too_large]


def _labelled(population: Population, sources: list[str]) -> Population:
    for individual, source in zip(population, sources, strict=False):
        individual.data["source"] = source
    return population

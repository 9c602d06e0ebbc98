"""GMDHEDA: models propose strings, and those whose strings beat the best get to propose more."""

from typing import Any, Literal

import numpy as np
from pymoo.core.population import Population
from pymoo.core.problem import LoopedElementwiseEvaluation, Problem
from pymoo.core.repair import Repair
from pymoo.core.termination import TerminateIfAny, Termination
from pymoo.termination.default import DefaultTermination
from pymoo.termination.max_eval import MaximumFunctionCallTermination
from pymoo.termination.max_gen import MaximumGenerationTermination

from ..options import check_count
from ..parallel import one_blas_thread
from .archive import Leaders
from .base import BitStringAlgorithm
from .dense.search import DenseSearch
from .probing import Prober
from .ranking import Evaluations
from .retests import Retests
from .rules import BuildingBlock
from .space import SearchSpace
from .sparse import explanation
from .sparse.model import SparseModel
from .sparse.search import SparseSearch
from .termination import ClassicTermination, Stagnation
from .turns import Turns

FULL_BATCH = 20
SINGLY = 200  # evaluations that come one at a time; the batch then grows as their square
# These count generations, so they would end a run of single evaluations far too soon.
BY_GENERATIONS = MaximumGenerationTermination, DefaultTermination, ClassicTermination

# The default termination, as evaluations: a base, and a number for each bit.
PATIENCE = 3000, 40  # several times what the model takes to find blocks of five bits
BUDGET = 5000, 200  # real variables can improve by tiny amounts for ever


class GMDHEDA(BitStringAlgorithm):
    """A pymoo algorithm that models the problem, so as to need few evaluations.

    >>> from pymoo.optimize import minimize
    >>> from pymoo_gmdh.problems import Trap
    >>> res = minimize(Trap(15), GMDHEDA(), ("n_eval", 800), seed=1)
    >>> res.F, res.algorithm.linkage_groups[0]
    (array([-15.]), (0, 1, 2, 3, 4))

    It takes binary, integer, real and mixed variables, one or several objectives, and constraints.
    A "string" is one solution.

    Parameters:

    - `pop_size`: evaluations in each generation. By default 1 for the first 200 evaluations, then
      rising to 20. It is 20 throughout if the problem has a parallel `elementwise_runner`, or the
      termination counts generations.
    - `sampling`: where to start: rows of `X`, a pymoo `Sampling`, or a `Population`, whose
      evaluated members cost nothing.
    - `repair`: a pymoo `Repair`, for constraints that cost nothing to check. Every string passes
      through it before it is evaluated.
    - `retests`: for noisy fitness, the fresh evaluations that each new best string gets. The result
      is then the best by their mean.
    - `coding`: how integers and reals are written as bits, for the building blocks.
    - `bits_per_real`: if given, a real takes only 2**bits_per_real evenly spaced values.
    - `**kwargs`: the options of pymoo's `Algorithm`, such as `termination` and `seed`.
    """

    def __init__(
        self,
        pop_size: int | None = None,
        *,
        sampling: Any = None,
        repair: Repair | None = None,
        retests: int = 0,
        coding: Literal["gray", "binary"] = "gray",
        bits_per_real: int | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(sampling, coding, bits_per_real, **kwargs)
        if not isinstance(repair, Repair | None):
            raise TypeError(f"repair must be an instance of pymoo's Repair, got {repair!r}")
        self.pop_size = None if pop_size is None else check_count("pop_size", pop_size, 1)
        self.repair = repair
        self.retests = Retests(check_count("retests", retests, 0))
        self.model: SparseModel | None = None

    @property
    def building_blocks(self) -> list[BuildingBlock]:
        """The `BuildingBlock` rules that the data support, by objective and then by belief."""
        return explanation.building_blocks(self.model) if self.model else []

    @property
    def linkage_groups(self) -> list[tuple[int, ...]]:
        """The sets of two or more bits that interact, as sorted tuples. They may overlap."""
        return explanation.linkage_groups(self.model) if self.model else []

    def _setup(self, problem: Problem, **kwargs: Any) -> None:
        self.leaders: Leaders | None = None
        self.space = space = SearchSpace(problem, self.coding, self.repair, self.random_state)
        self.dense, self.sparse = DenseSearch(space), SparseSearch(space)
        self.prober, self.turns = Prober(space), Turns()
        given = self._given_population(self.pop_size or FULL_BATCH)
        known = np.array([np.size(each.F) > 0 for each in given], dtype=bool)
        self.known, self.queue = given[known], given[~known]
        if self.repair:
            self.queue = self._population(space.repaired(self._points(self.queue)))

    def _infill(self) -> Population | None:
        """One batch: the user's starting points, retests of the leaders, then new strings."""
        size = self._within_budget(self._batch_size())
        batch, self.queue = self.queue[:size], self.queue[size:]
        self.space.ledger.lend(self._points(batch), "user")
        if self.leaders:
            retests = self.retests.due(self.leaders, size - len(batch), self.n_told)
            batch = Population.merge(batch, retests)
        batch = Population.merge(batch, self._population(self._propose(size - len(batch))))
        return batch if len(batch) else self._leftovers(size)

    def _advance(self, infills: Population, **kwargs: Any) -> None:
        """Rank the results, reward their sources, and learn from them."""
        rows = Evaluations.of(infills, self._points(infills))
        sources = self.space.ledger.settle(rows.points, rows.failed)
        retested = self.retests.includes(rows.points)
        self.leaders, advanced = self._ranked(infills, rows, ~retested)
        self.turns.reward(sources[advanced])
        unbiased = np.isin(sources, ["random", "user"]) & ~retested
        with one_blas_thread:
            self.dense.basin.add(rows)
            self.sparse.learner.observe(rows, unbiased, self.random_state)
        if (model := self.sparse.learner.model) and model is not self.model and model.is_exact:
            self.turns.invite("sparse")
        self.model = model

        best = self.retests.confirmed or self.leaders
        self.pop, self.opt = self.leaders.population, best.population[: best.n_best]
        unfinished = len(self.queue) or self.retests.waiting(self.leaders)
        if len(self.space.ledger.done) >= self.coding.size and not unfinished:
            self.termination.terminate()

    def _batch_size(self) -> int:
        if self.pop_size:
            return self.pop_size
        serial = isinstance(self.problem.elementwise_runner, LoopedElementwiseEvaluation)
        if not serial or isinstance(self.termination, BY_GENERATIONS):
            return FULL_BATCH
        return min(1 + self.n_told**2 // SINGLY**2, FULL_BATCH)

    def _propose(self, count: int) -> list[np.ndarray]:
        """Strings from the sources whose turn it is. Random ones make up any that they lack."""
        points: list[np.ndarray] = []
        if self.leaders and count:
            shares = self.turns.share(count, self.sparse.learner.maturity)
            with one_blas_thread:
                points += self.dense.propose(shares["dense"])
                points += self.sparse.propose(shares["sparse"], self.leaders)
                points += self.prober.propose(shares["probing"], self.leaders)
        return points + self.space.take_random(count - len(points))

    def _leftovers(self, size: int) -> Population | None:
        """With no new string left: the last retests, then the untold strings again, then none."""
        if self.leaders and len(retests := self.retests.due(self.leaders, size, np.inf)):
            return retests
        if untold := self.space.ledger.pending[:size]:
            self.space.ledger.lend(untold, "user")
            return self._population(untold)
        self.termination.terminate()
        return None

    def _ranked(
        self, infills: Population, rows: Evaluations, new: np.ndarray
    ) -> tuple[Leaders, np.ndarray]:
        """The leaders after these results, and which of the results beat the best before them."""
        leaders = self.leaders
        if leaders is None:
            self.last_advance = self.n_told
            return Leaders(infills, rows), new
        advanced = new & ~leaders.best[:, None].no_worse_than(rows).any(axis=0)
        self.last_advance = self.n_told if advanced.any() else self.last_advance
        if new.any():
            self.prober.observe(rows[new & ~rows.failed], leaders.best)
            leaders = leaders.joined(infills[new], rows[new])
        return self.retests.settle(leaders, infills[~new], rows.points[~new]), advanced

    def _initialize(self) -> None:
        """Learn from the user's earlier evaluations, so that they shape the first batch."""
        super()._initialize()
        known, self.known = self.known, Population.empty()
        if len(known):
            self._check_evaluated(known)
            self._advance(known)

    def _initialize_infill(self) -> Population | None:
        return self._infill()

    def _initialize_advance(self, infills: Population, **kwargs: Any) -> None:
        self._advance(infills)

    def _set_optimum(self) -> None:
        """`_advance` has set it, from all evaluations and not only the last population."""

    def _default_termination(self) -> Termination:
        patience, budget = (base + each * self.coding.n_bits for base, each in (PATIENCE, BUDGET))
        return TerminateIfAny(Stagnation(patience), MaximumFunctionCallTermination(budget))

    def _shared_with_history(self) -> list[Any]:
        unchanging = [self.model, self.leaders, self.retests.confirmed, self.pop, self.opt]
        too_large = [self.space, self.dense, self.sparse, self.prober, self.queue]
        return [*super()._shared_with_history(), *unchanging, *too_large]

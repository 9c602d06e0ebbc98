"""What both algorithms share: options, coding, the first population and the evaluation count."""

import copy
import warnings
from typing import Any, Literal, Self

import numpy as np
from pymoo.core.algorithm import Algorithm
from pymoo.core.individual import Individual
from pymoo.core.population import Population
from pymoo.core.problem import Problem
from pymoo.core.result import Result
from pymoo.core.termination import Termination
from pymoo.util.display.multi import MultiObjectiveOutput
from pymoo.util.display.single import SingleObjectiveOutput

from ..errors import InputError
from ..options import PYMOO_OPTIONS, check_count, refuse_unknown
from .coding import MAX_BITS, Coding


class BitStringAlgorithm(Algorithm):
    """A pymoo algorithm that searches bit strings and shows the problem its own variables."""

    termination: Any
    output: Any

    def __init__(
        self,
        sampling: Any,
        coding: Literal["gray", "binary"],
        bits_per_real: int | None,
        **kwargs: Any,
    ) -> None:
        refuse_unknown(self, kwargs)
        if coding not in ("gray", "binary"):
            raise InputError(f"coding must be 'gray' or 'binary', got {coding!r}")
        super().__init__(**kwargs)
        self.sampling = sampling
        self.gray = coding == "gray"
        if bits_per_real is not None:
            bits_per_real = check_count("bits_per_real", bits_per_real, 1, MAX_BITS)
        self.bits_per_real = bits_per_real
        self.n_told = 0
        self.last_advance = 0  # the value of n_told when the best last improved

    def setup(self, problem: Problem, **kwargs: Any) -> Self:
        refuse_unknown(self, kwargs, PYMOO_OPTIONS | {"progress"})
        self.coding = Coding(problem, self.gray, self.bits_per_real)
        if self.output is None:
            self.output = SingleObjectiveOutput() if problem.n_obj == 1 else MultiObjectiveOutput()
        if kwargs.setdefault("termination", self.termination) is None:
            kwargs["termination"] = self._default_termination()
        kwargs.setdefault("verbose", self.verbose)
        return super().setup(problem, **kwargs)

    def advance(self, infills: Any = None, **kwargs: Any) -> Any:
        if infills is None and self.termination.force_termination:  # nothing was left to ask
            self.termination.update(self)
            self.finalize()
            return self.result()
        if self.start_time is None:  # results are told before the first ask
            self._initialize()
        infills = _as_population(infills)
        self._check_evaluated(infills)
        # pymoo counts only what its own evaluator saw, which in ask and tell may be nothing.
        self.n_told += sum(not each.data.get("evaluated_earlier") for each in infills)
        self.evaluator.n_eval = max(self.evaluator.n_eval, self.n_told)
        return super().advance(infills, **kwargs)

    def result(self) -> Result:
        if self.opt is not None and not np.isfinite(self.opt[0].F).all():
            warnings.warn(
                f"all {self.n_told} evaluations failed, with a NaN or an infinite result: "
                "check the problem's _evaluate",
                RuntimeWarning,
                stacklevel=2,
            )
        return super().result()

    def _default_termination(self) -> Termination:
        raise NotImplementedError

    def _within_budget(self, count: int) -> int:
        """The count, cut so that a budget of evaluations is met and not overshot."""
        budget = getattr(self.termination, "n_max_evals", None)
        if budget is None or budget <= self.evaluator.n_eval:
            return count
        return int(min(count, np.ceil(budget - self.evaluator.n_eval)))

    def _points(self, population: Population) -> np.ndarray:
        X = [each.X for each in population]
        return self.coding.from_X(X if X else np.empty((0, len(self.coding.kinds))))

    def _population(self, points: np.ndarray | list[np.ndarray]) -> Population:
        return Population([Individual(X=x.copy()) for x in self.coding.to_X(np.asarray(points))])

    def _given_population(self, count: int) -> Population:
        """The user's starting points. Those that come with their values are not evaluated again."""
        given = self.sampling
        if given is None:
            return Population.empty()
        if callable(given):
            given = given(self.problem, count, random_state=self.random_state)
        if isinstance(given, Population):
            given = copy.deepcopy(given)
        else:
            rows = np.asarray(given)
            given = Population.new(X=rows if self.coding.variables else np.atleast_2d(rows))
        X, decoded = given.get("X"), self.coding.to_X(self._points(given))
        given.set("X", X.astype(float) if float in self.coding.kinds and X.ndim == 2 else decoded)
        for individual in given:
            individual.data.pop("n_draws", None)  # the mark of an earlier run's retests
            if np.size(individual.F):
                individual.evaluated.update("FGH")
                individual.data["evaluated_earlier"] = True
        return given

    def _check_evaluated(self, infills: Population) -> None:
        problem = self.problem
        sizes = {"F": problem.n_obj, "G": problem.n_ieq_constr, "H": problem.n_eq_constr}
        for name, size in sizes.items():
            for individual in infills if size else ():
                values = np.asarray(getattr(individual, name), dtype=float).ravel()
                if len(values) != size:
                    raise InputError(
                        f"each individual needs {size} {name} values, got {len(values)}"
                    )
                setattr(individual, name, values)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        clone = memo[id(self)] = object.__new__(type(self))
        if self.history is None:  # pymoo sets the history aside while it takes a snapshot for it
            memo.update({id(shared): shared for shared in self._shared_with_history()})
        clone.__dict__.update(copy.deepcopy(self.__dict__, memo))
        return clone

    def _shared_with_history(self) -> list[Any]:
        """What a snapshot refers to without a copy, or memory would grow with every generation."""
        return [self.problem, self.coding, self.sampling]


def _as_population(told: Any) -> Population:
    members = list(told) if isinstance(told, list | tuple | np.ndarray) else [told]
    if not members or not all(isinstance(each, Individual) for each in members):
        raise InputError(
            "tell() needs evaluated individuals: set F on those from ask(), then tell(infills=them)"
        )
    return told if isinstance(told, Population) else Population(members)

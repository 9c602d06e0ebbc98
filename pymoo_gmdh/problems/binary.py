"""What the bit-string problems share, and a wrapper that hides their layout."""

from typing import Any

import numpy as np
from pymoo.core.problem import Problem

from ..errors import InputError


class BinaryProblem(Problem):
    """A problem over bit strings, minimised as pymoo expects: a score to maximise is negated.

    `blocks` lists the sets of bits that interact, where the problem is a sum over such sets.
    """

    def __init__(self, n_bits: int, n_obj: int = 1, n_ieq_constr: int = 0) -> None:
        if n_bits < 1:
            raise InputError(f"n_bits must be at least 1, got {n_bits}")
        super().__init__(n_bits, n_obj, n_ieq_constr, xl=0, xu=1, vtype=bool)
        self.blocks: list[tuple[int, ...]] = []

    @property
    def optimum(self) -> float:
        """The least value of the first objective."""
        if (front := self.pareto_front()) is None:
            raise InputError(f"the optimum of this {self.name()} is not known")
        return float(front[:, 0].min())

    def objectives(self, bits: np.ndarray) -> np.ndarray:
        """The objective values of each row of a boolean array."""
        raise NotImplementedError

    def _evaluate(self, x: np.ndarray, out: dict, *args: Any, **kwargs: Any) -> None:
        out["F"] = self.objectives(x.astype(bool))


class Shuffled(BinaryProblem):
    """Any binary problem with its bits in a random order and, with `mask`, a random half inverted.

    An algorithm then gains nothing from neighbouring positions or from a bias toward ones.
    """

    def __init__(self, problem: Problem, *, seed: int | None = 0, mask: bool = True) -> None:
        if problem.vtype not in (bool, np.bool_):
            raise InputError(f"Shuffled needs a problem with vtype=bool, got {problem.vtype}")
        super().__init__(problem.n_var, problem.n_obj, problem.n_ieq_constr)
        self.n_eq_constr = problem.n_eq_constr
        self.problem = problem
        rng = np.random.default_rng(seed)
        self.positions = rng.permutation(self.n_var)
        self.inverted = (rng.random(self.n_var) < 0.5) & mask
        self.blocks = sorted(
            tuple(sorted(self.positions[list(block)].tolist()))
            for block in getattr(problem, "blocks", [])
        )

    def unshuffle(self, bits: np.ndarray) -> np.ndarray:
        """The strings as the wrapped problem sees them."""
        return np.asarray(bits, dtype=bool)[..., self.positions] ^ self.inverted

    def objectives(self, bits: np.ndarray) -> np.ndarray:
        return self.problem.evaluate(self.unshuffle(bits), return_values_of=["F"])

    def _evaluate(self, x: np.ndarray, out: dict, *args: Any, **kwargs: Any) -> None:
        out.update(self.problem.do(self.unshuffle(x), list(out), *args, **kwargs))

    def _calc_pareto_front(self) -> np.ndarray | None:
        return self.problem.pareto_front()

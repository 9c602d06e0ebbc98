"""Bit-string problems with two objectives and a known front."""

import numpy as np

from .additive import Trap
from .binary import BinaryProblem
from .nested import leading_ones


class TrapInverseTrap(BinaryProblem):
    """A trap that rewards blocks of ones against one that rewards blocks of zeros."""

    def __init__(self, n_bits: int = 50, k: int = 5) -> None:
        super().__init__(n_bits, n_obj=2)
        self.k = k
        self.trap = Trap(n_bits, k)
        self.blocks = self.trap.blocks

    def objectives(self, bits: np.ndarray) -> np.ndarray:
        return np.column_stack([self.trap.objectives(bits), self.trap.objectives(~bits)])

    def _calc_pareto_front(self) -> np.ndarray:
        return self.objectives(
            np.tri(len(self.blocks) + 1, k=-1, dtype=bool)[:, :-1].repeat(self.k, 1)
        )


class LeadingOnesTrailingZeros(BinaryProblem):
    """Minus the number of leading ones, against minus the number of trailing zeros."""

    def __init__(self, n_bits: int = 50) -> None:
        super().__init__(n_bits, n_obj=2)

    def objectives(self, bits: np.ndarray) -> np.ndarray:
        return -np.column_stack([leading_ones(bits), leading_ones(~bits[:, ::-1])])

    def _calc_pareto_front(self) -> np.ndarray:
        ones = np.arange(self.n_var + 1.0)
        return -np.column_stack([ones, self.n_var - ones])

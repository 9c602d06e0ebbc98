"""Problems whose blocks lie inside one another."""

import numpy as np

from ..errors import InputError
from .binary import BinaryProblem


def leading_ones(bits: np.ndarray) -> np.ndarray:
    """The number of ones before the first zero of each row."""
    return np.logical_and.accumulate(bits, axis=1).sum(axis=1)


class LeadingOnes(BinaryProblem):
    """Minus the number of ones before the first zero."""

    def __init__(self, n_bits: int = 100) -> None:
        super().__init__(n_bits)

    def objectives(self, bits: np.ndarray) -> np.ndarray:
        return -leading_ones(bits)

    def _calc_pareto_front(self) -> float:
        return -float(self.n_var)


class HIFF(BinaryProblem):
    """Hierarchical if-and-only-if: an aligned run of 1, 2, 4, … equal bits scores its length."""

    def __init__(self, n_bits: int = 64) -> None:
        if n_bits & (n_bits - 1):
            raise InputError(f"n_bits must be a power of two, got {n_bits}")
        super().__init__(n_bits)
        self.lengths = [2**level for level in range(int(n_bits).bit_length())]

    def objectives(self, bits: np.ndarray) -> np.ndarray:
        score = np.zeros(len(bits))
        for length in self.lengths:
            ones = bits.reshape(len(bits), -1, length).sum(axis=2)
            score += length * (ones % length == 0).sum(axis=1)
        return -score

    def _calc_pareto_front(self) -> float:
        return -float(self.n_var * len(self.lengths))

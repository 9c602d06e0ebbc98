"""Problems that add up one look-up table for each small set of bits."""

from collections.abc import Sequence

import numpy as np

from ..errors import InputError
from .binary import BinaryProblem

MAX_ELIMINATION_BITS = 24  # the exact solver's largest table then takes 128 MB


class TableSum(BinaryProblem):
    """The sum over i of `tables[i]`, indexed by the bits `windows[i]`, first bit highest."""

    def __init__(self, n_bits: int, windows: np.ndarray, tables: np.ndarray) -> None:
        super().__init__(n_bits)
        self.windows = windows
        self.tables = tables
        self.blocks = sorted({tuple(sorted(window)) for window in windows.tolist()})

    def objectives(self, bits: np.ndarray) -> np.ndarray:
        rows = bits[:, self.windows] @ 2 ** np.arange(self.windows.shape[1])[::-1]
        return self.tables[np.arange(len(self.tables)), rows].sum(axis=1)

    def _calc_pareto_front(self) -> float:
        """The exact minimum, by eliminating one bit after another."""
        factors = [
            (set(window), table.reshape([2] * len(window)).transpose(np.argsort(window)))
            for window, table in zip(self.windows.tolist(), self.tables, strict=True)
        ]
        for bit in np.unique(self.windows).tolist():
            touching = [factor for factor in factors if bit in factor[0]]
            factors = [factor for factor in factors if bit not in factor[0]]
            scope = sorted(set().union(*(bits for bits, _ in touching)))
            if len(scope) > MAX_ELIMINATION_BITS:
                raise InputError(f"this {self.name()} is too tangled to find its optimum exactly")
            total = sum(t.reshape([1 + (b in bits) for b in scope]) for bits, t in touching)
            factors.append((set(scope[1:]), np.min(total, axis=0)))
        return float(sum(table for _, table in factors))


class OneMax(TableSum):
    """Minus the number of ones."""

    def __init__(self, n_bits: int = 100) -> None:
        super().__init__(n_bits, _ring(n_bits, 1, 1), np.tile([0.0, -1.0], (n_bits, 1)))


class Trap(TableSum):
    """Deceptive traps of `k` bits: a block of u ones scores k if u = k, and else k − 1 − u.

    With `overlap`, each block shares that many bits with the next, around a ring. `weights` scales
    the blocks' scores.
    """

    def __init__(
        self,
        n_bits: int = 100,
        k: int = 5,
        *,
        overlap: int = 0,
        weights: Sequence[float] | np.ndarray | None = None,
    ) -> None:
        if not 0 <= overlap < k:
            raise InputError(f"overlap must be from 0 to k - 1 = {k - 1}, got {overlap}")
        windows = _ring(n_bits, k, k - overlap)
        scale = np.ones(len(windows)) if weights is None else np.asarray(weights, dtype=float)
        if scale.shape != (len(windows),):
            raise InputError(f"weights needs one value for each of the {len(windows)} blocks")
        ones = np.bitwise_count(np.arange(2**k)).astype(int)
        super().__init__(n_bits, windows, -np.outer(scale, np.where(ones == k, k, k - 1 - ones)))


class NK(TableSum):
    """An adjacent NK landscape: a random table for each `window` neighbouring bits of a ring."""

    def __init__(self, n_bits: int = 50, window: int = 4, *, seed: int | None = 0) -> None:
        windows = _ring(n_bits, window, 1)
        super().__init__(n_bits, windows, -np.random.default_rng(seed).random((n_bits, 2**window)))


class Ising(TableSum):
    """The energy of a spin glass on a `side` × `side` torus, with random couplings of ±1."""

    def __init__(self, side: int = 8, *, seed: int | None = 0) -> None:
        if side < 2:
            raise InputError(f"side must be at least 2, got {side}")
        grid = np.arange(side**2).reshape(side, side)
        edges = np.vstack([np.c_[grid.ravel(), np.roll(grid, 1, axis).ravel()] for axis in (0, 1)])
        couplings = np.random.default_rng(seed).choice([-1.0, 1.0], len(edges))
        super().__init__(side**2, edges, np.outer(couplings, [-1, 1, 1, -1]))


class MaxSat(TableSum):
    """The number of false clauses among random three-literal ones that `planted` satisfies."""

    def __init__(
        self, n_bits: int = 100, *, clauses_per_bit: float = 4.27, seed: int | None = 0
    ) -> None:
        n_clauses = round(clauses_per_bit * n_bits)
        if n_bits < 3 or n_clauses < 1:
            raise InputError("MaxSat needs at least 3 bits and 1 clause")
        rng = np.random.default_rng(seed)
        self.planted = rng.random(n_bits) < 0.5
        windows = np.array([rng.choice(n_bits, 3, replace=False) for _ in range(n_clauses)])
        false_rows = (self.planted[windows] @ [4, 2, 1]) ^ rng.integers(1, 8, n_clauses)
        super().__init__(n_bits, windows, np.eye(8)[false_rows])

    def _calc_pareto_front(self) -> float:
        return 0.0


def _ring(n_bits: int, width: int, step: int) -> np.ndarray:
    """Windows of `width` neighbouring bits, one every `step` bits around a ring."""
    if not 1 <= width <= n_bits or n_bits % step:
        raise InputError(
            f"{n_bits} bits don't divide into blocks of {width}, one every {step} bits"
        )
    return (np.arange(0, n_bits, step)[:, None] + np.arange(width)) % n_bits

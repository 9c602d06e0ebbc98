"""De Jong's functions, in plain binary at the string lengths of the building-block paper."""

import numpy as np

from .binary import BinaryProblem


class _DeJong(BinaryProblem):
    def __init__(self, n_reals: int, bits_per_real: int, limit: float) -> None:
        super().__init__(n_reals * bits_per_real)
        self.limit = limit
        self.place_values = 2 ** np.arange(bits_per_real, dtype=np.int64)[::-1]

    def decode(self, bits: np.ndarray) -> np.ndarray:
        """The real variables of each string, from −limit (all zeros) to limit (all ones)."""
        codes = bits.reshape(*bits.shape[:-1], -1, len(self.place_values)) @ self.place_values
        return self.limit * (2 * codes / self.place_values.sum() - 1)


class DeJongF2(_DeJong):
    """Rosenbrock's valley: two variables in ±2.048, of 50 bits each."""

    def __init__(self) -> None:
        super().__init__(n_reals=2, bits_per_real=50, limit=2.048)

    def objectives(self, bits: np.ndarray) -> np.ndarray:
        x, y = self.decode(bits).T
        return 100 * (x**2 - y) ** 2 + (1 - x) ** 2

    def _calc_pareto_front(self) -> float:
        return 0.0


class DeJongF3(_DeJong):
    """The step function, Σ floor(x): five variables in ±5.12, of 50 bits each."""

    def __init__(self) -> None:
        super().__init__(n_reals=5, bits_per_real=50, limit=5.12)

    def objectives(self, bits: np.ndarray) -> np.ndarray:
        return np.floor(self.decode(bits)).sum(axis=1)

    def _calc_pareto_front(self) -> float:
        return -30.0


class DeJongF4(_DeJong):
    """The noisy quartic, Σ i·x⁴ + N(0, 1): thirty variables in ±1.28, of 10 bits each."""

    def __init__(self, *, seed: int | None = 0) -> None:
        super().__init__(n_reals=30, bits_per_real=10, limit=1.28)
        self.rng = np.random.default_rng(seed)

    def noise_free(self, bits: np.ndarray) -> np.ndarray:
        """The expected value of each string."""
        return (self.decode(bits) ** 4 * np.arange(1, 31)).sum(axis=-1)

    def objectives(self, bits: np.ndarray) -> np.ndarray:
        return self.noise_free(bits) + self.rng.standard_normal(len(bits))

    def _calc_pareto_front(self) -> float:
        return 0.0

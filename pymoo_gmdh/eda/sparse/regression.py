"""Least squares on packed columns, with forward selection and backward pruning."""

from functools import cached_property

import numpy as np
from scipy.linalg import cholesky, lapack, solve_triangular

from .terms import counts, overlaps, sums

RIDGE = 1e-6  # keeps the factorisation defined when terms coincide on the strings at hand
LEAST_VARIANCE = 1e-10  # of a standardised target; below it, differences are rounding
LEAST_NOVELTY = 0.01  # squared norm that a candidate must keep once the model is projected out


class Regression:
    """The fit of a centred, standardised `target` (N,) on `columns` and a constant."""

    def __init__(
        self, columns: np.ndarray, target: np.ndarray, gram: np.ndarray | None = None
    ) -> None:
        self.columns, self.target = columns, target
        self.gram = self._covariance(columns, columns) if gram is None else gram
        ridged = self.gram.copy()
        ridged.flat[:: len(ridged) + 1] += RIDGE
        self.factor = cholesky(ridged.T, lower=True, overwrite_a=True, check_finite=False)
        self.projection = self._solve(sums(columns, target))
        self.coefficients = self._solve(self.projection, "T")
        self.intercept = -counts(columns) @ self.coefficients / len(target)
        self.freedom = max(len(target) - len(columns) - 1, 1)
        explained = (
            self.projection @ self.projection + RIDGE * self.coefficients @ self.coefficients
        )
        self.error = max(target @ target - explained, 0.0)
        self.variance = max(self.error / self.freedom, LEAST_VARIANCE)

    def additions(self, candidates: np.ndarray, prices: np.ndarray, limit: int) -> list[int]:
        """Candidates to add, one at a time, while the best t² exceeds its price."""
        known = self._solve(self._covariance(candidates, self.columns).T)
        elimination = _Elimination(
            self._covariance(candidates, candidates) - known.T @ known,
            sums(candidates, self.target) - known.T @ self.projection,
        )
        error = self.error
        while len(elimination.chosen) < min(limit, len(candidates)):
            gains = elimination.gains(LEAST_NOVELTY)
            variance = max(error / (self.freedom - len(elimination.chosen)), LEAST_VARIANCE)
            best = int(np.argmax(gains - prices * variance))
            if gains[best] <= prices[best] * variance:
                break
            error -= gains[best]
            elimination.choose(best)
        return elimination.chosen

    def removals(self, prices: np.ndarray, at_least: int) -> list[int]:
        """Columns to drop, one at a time, while the least t² is below its price."""
        if not len(prices):
            return []
        elimination = _Elimination(self.inverse, self.coefficients)
        allowed = prices * self.variance
        for _ in prices:
            shortfall = allowed - elimination.gains(0.0)
            worst = int(np.argmax(shortfall))
            if shortfall[worst] <= 0 and len(elimination.chosen) >= at_least:
                break
            allowed[worst] = -np.inf
            elimination.choose(worst)
        return elimination.chosen

    def adding(self, columns: np.ndarray) -> Regression:
        """The fit with further columns."""
        if not len(columns):
            return self
        merged = np.vstack([self.columns, columns])
        new = self._covariance(columns, merged)
        gram = np.block([[self.gram, new[:, : len(self.columns)].T], [new]])
        return Regression(merged, self.target, gram)

    def keeping(self, kept: np.ndarray) -> Regression:
        """The fit on the columns that a boolean mask keeps."""
        if kept.all():
            return self
        return Regression(self.columns[kept], self.target, self.gram[kept][:, kept])

    def gains(self) -> np.ndarray:
        """The rise in squared error from dropping each column. Over the variance, it is t²."""
        return self.coefficients**2 / self.inverse.diagonal() if len(self.columns) else np.zeros(0)

    @cached_property
    def inverse(self) -> np.ndarray:
        """The inverse of the Gram matrix."""
        lower = lapack.dpotri(self.factor, lower=True)[0]
        inverse = lower + lower.T
        inverse.flat[:: len(lower) + 1] /= 2
        return inverse

    def _covariance(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return overlaps(left, right) - np.outer(counts(left) / len(self.target), counts(right))

    def _solve(self, values: np.ndarray, trans: str = "N") -> np.ndarray:
        return solve_triangular(self.factor, values, trans, lower=True, check_finite=False)


class _Elimination:
    """A Cholesky factorisation whose caller chooses each pivot.

    On the candidates' covariance and their products with the residual, a gain is the fall in
    squared error from adding a column. On the inverse Gram matrix and the coefficients, it is the
    rise from dropping one.
    """

    def __init__(self, matrix: np.ndarray, vector: np.ndarray) -> None:
        self.matrix, self.vector, self.diagonal = matrix, vector.copy(), matrix.diagonal().copy()
        self.rows = np.empty(matrix.shape)
        self.chosen: list[int] = []

    def gains(self, least_diagonal: float) -> np.ndarray:
        return self.vector**2 / np.where(self.diagonal > least_diagonal, self.diagonal, np.inf)

    def choose(self, pivot: int) -> None:
        done = self.rows[: len(self.chosen)]
        root = np.sqrt(self.diagonal[pivot]) if self.diagonal[pivot] > 0 else np.inf
        row = self.rows[len(done)] = (self.matrix[pivot] - done[:, pivot] @ done) / root
        self.vector -= row * (self.vector[pivot] / root)
        self.diagonal -= row**2
        self.chosen.append(pivot)

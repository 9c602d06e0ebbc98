"""Gaussian process regression. Equation numbers are those of Rasmussen and Williams (2006).

The kernel is rational quadratic, k = 1 / (1 + r²)², where r² = Σ weight × (x − x′)². On bits that
is the polynomial with every term of every order, each order shrunk more than the last.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.linalg import blas, lapack

from .nearness import nearness

LEAST_VARIANCE = 1e-12  # below it, a variance is rounding


@dataclass(frozen=True)
class GaussianProcess:
    """The posterior given values at N rows of d features, with a constant mean."""

    columns: np.ndarray  # (d, N) the features, less `centre` and times `roots`
    centre: np.ndarray  # (d,)
    roots: np.ndarray  # (d,) of the weights
    noise: float  # as a share of the signal's variance
    whitener: np.ndarray  # L⁻¹, where L Lᵀ = K + noise × I
    alpha: np.ndarray  # (K + noise × I)⁻¹ (y − mean)
    mean: float
    variance: float  # of the signal

    @classmethod
    def fit(cls, X: np.ndarray, y: np.ndarray, weights: np.ndarray, noise: float) -> Self:
        """The mean and the signal's variance take their most likely values."""
        centre, roots = X.mean(axis=0), np.sqrt(weights)
        scaled = np.ascontiguousarray((X - centre) * roots)
        columns = scaled.T.copy()
        K = _kernel(scaled, columns)
        K.flat[:: len(K) + 1] = 1 + noise
        factor, failed = lapack.dpotrf(K.T, lower=True, overwrite_a=True)
        if failed:  # rounding outweighed the noise
            return cls.fit(X, y, weights, 10 * noise)
        whitener = lapack.dtrtri(factor, lower=True, overwrite_c=True)[0]
        ones, values = whitener.sum(axis=1), whitener @ y
        mean = ones @ values / (ones @ ones)
        values -= mean * ones
        variance = max(values @ values / len(y), LEAST_VARIANCE)
        return cls(columns, centre, roots, noise, whitener, values @ whitener, mean, variance)

    def predict(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean and the deviation at each row, without the noise (2.25 and 2.26)."""
        K = _kernel(self._scaled(X), self.columns)
        mean = self.mean + K @ self.alpha
        V = blas.dtrmm(1.0, self.whitener, K.T, lower=True, overwrite_b=True)
        left = np.maximum(1 - np.einsum("ij,ij->j", V, V), LEAST_VARIANCE)
        return mean, np.sqrt(self.variance * left)

    def tangent(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean at each row, and its gradient there."""
        X = self._scaled(X)
        near = nearness(X, self.columns)
        terms = near**2 * self.alpha
        pulls = terms * near
        gradient = 4 * self.roots * (pulls @ self.columns.T - pulls.sum(axis=1)[:, None] * X)
        return self.mean + terms.sum(axis=1), gradient

    def believing(self, x: np.ndarray) -> GaussianProcess:
        """The posterior if `x` (d,) had given its predicted value (the "kriging believer")."""
        x, n = self._scaled(x[None]), len(self.alpha)
        v = self.whitener @ _kernel(x, self.columns)[0]
        whitener = np.zeros((n + 1, n + 1), order="F")
        whitener[:n, :n] = self.whitener
        whitener[n] = np.append(-v @ self.whitener, 1) / np.sqrt(max(1 - v @ v, 0) + self.noise)
        columns, alpha = np.column_stack([self.columns, x[0]]), np.append(self.alpha, 0)
        return replace(self, columns=columns, whitener=whitener, alpha=alpha)

    def evidence_slopes(self) -> tuple[np.ndarray, float]:
        """The log likelihood's gradient in the log weights and in the log noise (5.9)."""
        X = self.columns.T.copy()
        W = lapack.dlauum(self.whitener, lower=True)[0]  # the lower half of (K + noise × I)⁻¹
        W = blas.dsyr(-1 / self.variance, self.alpha, lower=True, a=W, overwrite_a=True)
        by_noise = -self.noise * W.trace() / 2
        near = nearness(X, self.columns).T
        for _ in range(3):
            W *= near
        by_weight = (W.sum(axis=0) + W.sum(axis=1)) @ X**2 - 2 * np.sum(X * (W @ X), axis=0)
        return 2 * by_weight, by_noise

    def _scaled(self, X: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray((X - self.centre) * self.roots)


def _kernel(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    near = nearness(rows, columns)
    return np.square(near, out=near)

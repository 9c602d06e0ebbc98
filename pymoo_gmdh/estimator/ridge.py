"""Ridge regression, the baseline for a numeric target.

It equals scikit-learn's `RidgeCV`, whose import would take a quarter of the `fit` command's time.
"""

import numpy as np

from ..arrays import Floats
from ..formula.dataset import Dataset
from ..parallel import one_blas_thread

MOST_ROWS = 100_000  # ample for a plane
PENALTIES = np.logspace(-4, 3, 15)


class Ridge:
    """Regressions on these terms (rows, terms), with a constant that has no penalty."""

    def __init__(self, terms: Floats, weights: Floats) -> None:
        self.shares, self.roots = weights / weights.sum(), np.sqrt(weights)
        self.centre = self.shares @ terms
        weighted = (terms - self.centre) * self.roots[:, None]
        self.basis, self.sizes, self.axes = np.linalg.svd(weighted, full_matrices=False)

    def left_one_out(self, y: Floats, penalty: float) -> float:
        """The weighted sum of squared errors, if each row is predicted from the others."""
        kept, target = self.sizes**2 / (self.sizes**2 + penalty), self._centred(y)
        residuals = target - self.basis @ (kept * (target @ self.basis))
        leverage = self.shares + np.einsum("np,np,p->n", self.basis, self.basis, kept)
        return float(np.sum((residuals / np.maximum(1 - leverage, 1e-16)) ** 2))

    def predict(self, y: Floats, penalty: float, terms: Floats) -> Floats:
        """For new rows' terms."""
        along = self._centred(y) @ self.basis * self.sizes / (self.sizes**2 + penalty)
        return self.shares @ y + (terms - self.centre) @ (along @ self.axes)

    def _centred(self, y: Floats) -> Floats:
        return self.roots * (y - self.shares @ y)


def ridge_predictions(table: Dataset, X: Floats) -> Floats:
    """With the penalty that has the least leave-one-out error."""
    rows = table.thinned(MOST_ROWS)
    with one_blas_thread:
        ridge = Ridge(linear_terms(rows, rows.X), rows.weights)
        penalty = min(PENALTIES, key=lambda penalty: ridge.left_one_out(rows.y, penalty))
        return ridge.predict(rows.y, penalty, linear_terms(rows, X))


def linear_terms(table: Dataset, X: Floats) -> Floats:
    """Numbers standardised as in the table, then a column of 0 and 1 for each of its levels."""
    numeric = table.columns.numeric
    seen = table.X[:, numeric]
    spread = np.where(np.ptp(seen, axis=0) > 0, seen.std(axis=0), 1.0)
    levels = (X[:, [j]] == np.unique(table.X[:, j]) for j in table.columns.categories)
    return np.hstack([(X[:, numeric] - seen.mean(axis=0)) / spread, *levels])

"""A rough regression that gross errors don't move: Tukey's biweight on quadratic terms."""

import numpy as np

from ..arrays import Floats
from ..formula.dataset import Dataset

MOST_ROWS, CHUNK = 2000, 20_000  # that are fitted, and that are predicted at a time
ROWS_A_TERM = 5
INPUT_QUANTILE = 0.02  # inputs are held within these quantiles, so that a wrong one has no leverage
RIDGE, N_STEPS = 1e-3, 8
BIWEIGHT = 9.0  # median absolute residuals, from which a row has no weight


def robust_predictions(table: Dataset) -> Floats:
    """For each row, from a fit to the values or to their logarithms, whichever is closer."""
    sample = table.thinned(MOST_ROWS)
    fits = [_BiweightFit(sample, logarithms=False)]
    if table.y.min() >= 0:
        fits.append(_BiweightFit(sample, logarithms=True))
    best = min(fits, key=lambda fit: np.median(np.abs(fit.predict(sample.X) - sample.y)))
    return np.concatenate(
        [best.predict(table.X[k : k + CHUNK]) for k in range(0, len(table), CHUNK)]
    )


def ratio_scale(values: Floats, column: Floats) -> Floats:
    """Logarithms if the column is positive. Otherwise, asinh in units of its spread."""
    if column.min() > 0:
        return np.log(values)
    middle = np.median(column)
    return np.arcsinh(
        (values - middle) / (np.median(np.abs(column - middle)) or np.std(column) or 1)
    )


class _BiweightFit:
    def __init__(self, table: Dataset, logarithms: bool) -> None:
        self.low = np.quantile(table.X, INPUT_QUANTILE, axis=0, method="higher")
        self.high = np.quantile(table.X, 1 - INPUT_QUANTILE, axis=0, method="lower")
        self.logged, self.n_terms = logarithms & (self.low > 0), len(table) // ROWS_A_TERM
        self.offset = (
            table.y[table.y > 0].min(initial=1.0) * (table.y.min() == 0) if logarithms else None
        )
        inputs = self._inputs(table.X)
        self.centre, self.spread = inputs.mean(axis=0), inputs.std(axis=0) + 1e-300
        terms = self._terms(table.X)
        y = table.y if self.offset is None else np.log(table.y + self.offset)
        self.middle = np.median(y)
        residuals = y = y - self.middle
        for step in range(N_STEPS):
            shares = residuals / (BIWEIGHT * np.median(np.abs(residuals)) + 1e-300)
            weights = np.maximum(1 - shares**2, 0) ** 2 if step else 1 / np.maximum(shares**2, 1)
            weighted = terms.T * weights
            gram = weighted @ terms + RIDGE * np.eye(terms.shape[1])
            self.coefficients = np.linalg.solve(gram, weighted @ y)
            residuals = y - terms @ self.coefficients

    def predict(self, X: Floats) -> Floats:
        fitted = self.middle + self._terms(X) @ self.coefficients
        return fitted if self.offset is None else np.exp(fitted) - self.offset

    def _inputs(self, X: Floats) -> Floats:
        held = X.clip(self.low, self.high)
        return np.log(held, out=held, where=self.logged)

    def _terms(self, X: Floats) -> Floats:
        """A constant and the inputs; their squares and then their products, if rows allow."""
        u = (self._inputs(X) - self.centre) / self.spread
        terms, m = [np.ones((len(X), 1)), u], u.shape[1]
        if 2 * m < self.n_terms:
            terms.append(u**2)
        if m * (m + 3) / 2 < self.n_terms:
            left, right = np.triu_indices(m, 1)
            terms.append(u[:, left] * u[:, right])
        return np.hstack(terms)

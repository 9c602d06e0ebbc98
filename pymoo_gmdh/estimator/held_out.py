"""Predictions for rows that a fit never saw, and the figures that follow from them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import stdtrit
lazy import pandas as pd

from ..arrays import Bools, Floats, Ints
from ..formula.dataset import Dataset
from .choice import CLOSE
from .rivals import MEAN, RECOMMENDED, RIDGE, SHORT

TITLES = {RIDGE: "ridge regression", MEAN: "the mean"}
CONFIDENCE = 0.95  # with which a model must beat the mean, to be said to predict anything
ROUNDING = 1e-12  # of the errors' size: a smaller bias is none
PLAIN = 0.5  # or else have less than this share of its RMSE, as a few groups prove little


def is_gain(gains: Floats, evidence: Ints) -> bool:
    """Whether the rows' gains add up to more than chance would give."""
    sums = np.bincount(np.unique(evidence, return_inverse=True)[1], gains)
    doubt = sums.std() / np.sqrt(max(len(sums) - 1, 1))
    return bool(sums.mean() > stdtrit(len(sums) - 1, CONFIDENCE) * doubt)


@dataclass(frozen=True)
class HeldOut:
    """The held-out rows' numbers in the user's table, their `data`, and each model's `predictions`.

    `noisy` has the columns (predicted, target, weight) for those rows with the stated
    noise on their inputs, and is empty if none is stated. Rows that are gross errors are left out,
    and `with_outliers` then holds the same with them.
    """

    rows: Ints
    data: Dataset
    predictions: dict[str, Floats]
    evidence: Ints  # rows of different numbers have independent errors
    noisy: Floats
    n_folds: int
    with_outliers: HeldOut | None = None

    def without(self, is_outlier: Bools) -> HeldOut:
        if not is_outlier.any():
            return self
        kept = np.flatnonzero(~is_outlier)
        return replace(
            self,
            rows=self.rows[kept],
            data=self.data.rows(kept),
            predictions={name: values[kept] for name, values in self.predictions.items()},
            evidence=self.evidence[kept],
            with_outliers=self,
        )

    @property
    def measured(self) -> Floats:
        return self.data.y

    @property
    def weights(self) -> Floats:
        return self.data.weights

    @property
    def predicted(self) -> Floats:
        """By the recommended model."""
        return self.predictions[RECOMMENDED]

    @property
    def linear(self) -> Floats:
        """By cross-validated ridge regression."""
        return self.predictions[RIDGE]

    @property
    def rmse(self) -> float:
        return self._rmse(RECOMMENDED)

    @property
    def short_rmse(self) -> float:
        return self._rmse(SHORT)

    @property
    def linear_rmse(self) -> float:
        return self._rmse(RIDGE)

    @property
    def noisy_rmse(self) -> float | None:
        predicted, measured, weights = self.noisy.T
        if not len(measured):
            return None
        return float(np.sqrt(np.average((predicted - measured) ** 2, weights=weights)))

    @cached_property
    def metrics(self) -> pd.DataFrame:
        """R², RMSE, MAE, MAPE (as a share) and bias (predicted less measured), a row a model."""
        return pd.DataFrame([self._figures(name) for name in self.predictions], [*self.predictions])

    @property
    def verdict(self) -> str:
        """One sentence on how the recommended model compares with the others."""
        titles = {name: TITLES.get(name, repr(name)) for name in self._others}
        if not self.beats_the_mean:
            failure = "unseen rows the recommended model is no better than the mean"
            if able := [titles[name] for name in self._others if self._predicts(name)]:
                return f"On {failure}, but {able[0]} is."
            return f"Nothing here predicts the target: on {failure}."
        if not self.is_ahead:
            level = [titles[name] for name, rmse in self._others.items() if rmse <= self._tie]
            return f"On unseen rows the recommended model is no better than {' or '.join(level)}."
        name = min(self._others, key=self._others.__getitem__)
        return (
            f"On unseen rows the recommended model has {self.rmse / self._others[name]:.0%} of the "
            f"RMSE of the next best, which is {titles[name]}."
        )

    @property
    def is_ahead(self) -> bool:
        """Of ridge regression, the mean and the user's formulas, by more than 2% in RMSE."""
        return self.beats_the_mean and min(self._others.values()) > self._tie

    @property
    def beats_the_mean(self) -> bool:
        """Whether R² is positive, and the gain on the training rows' mean is more than chance."""
        return self._predicts(RECOMMENDED)

    def _predicts(self, name: str) -> bool:
        if not (rmse := self._rmse(name)) < np.sqrt(self.data.variance):
            return False
        own, mean = (np.abs(self.predictions[each] - self.measured) for each in (name, MEAN))
        is_plain = rmse < PLAIN * self._rmse(MEAN)
        return is_plain or is_gain(self.weights * (mean - own), self.evidence)

    @property
    def _others(self) -> dict[str, float]:
        names = (name for name in self.predictions if name not in (RECOMMENDED, SHORT))
        return {name: np.nan_to_num(self._rmse(name), nan=np.inf) for name in names}

    @property
    def _tie(self) -> float:
        return (1 + CLOSE) * self.rmse

    def _rmse(self, name: str) -> float:
        with np.errstate(over="ignore"):
            return float(np.sqrt(self.data.mean_square(self.predictions[name] - self.measured)))

    def _figures(self, name: str) -> dict[str, float]:
        errors, rmse, variance = (
            self.predictions[name] - self.measured,
            self._rmse(name),
            self.data.variance,
        )
        sizes = np.where(self.measured == 0, np.nan, np.abs(self.measured))
        means = np.average([np.abs(errors), np.abs(errors) / sizes, errors], 1, self.weights)
        figures = {"r2": 1 - rmse * rmse / variance if variance else np.nan, "rmse": rmse}
        figures |= dict(zip(("mae", "mape", "bias"), means.tolist(), strict=True))
        if abs(figures["bias"]) < ROUNDING * figures["mae"]:
            figures["bias"] = 0.0
        if self.with_outliers:
            figures["rmse_with_outliers"] = self.with_outliers._rmse(name)
        return figures

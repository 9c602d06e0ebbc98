"""What counts as an error.

Every fit is a weighted least squares. A loss plugs in by giving the working table for some
predictions: the target and the weights under which least squares minimises that loss. The log loss
is the exception, as the fitting kernels reweigh the rows for it at every step.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from ..arrays import Floats
from .columns import Columns
from .dataset import Dataset

SMALL = 0.05  # the share of the rows that are nearest zero, and weigh no more than the next
DOUBT = 0.05  # rows' worth of each class that counts for the other. Platt's 1 blurs borders
MOST_ERROR = 3.0  # a row's size is at least its value ÷ this, so that no row swamps the others


@dataclass(frozen=True)
class Loss:
    """Squared error in the target's units."""

    name, title, column = "squared", "RMSE", "rmse"
    power = 2  # the mean of the `errors` is the figure that users see, to this power
    choice = 2.0  # parameters' worth of freedom for each factor e in the ways to choose inputs

    def errors(self, measured: Floats, predicted: Floats) -> Floats:
        return (measured - predicted) ** 2

    def expected(self, predicted: Floats) -> Floats:
        """The target's mean, for a formula's values."""
        return predicted

    def optimism(self, error: float, freedom: float) -> float:
        """The factor by which this much freedom for each row lowers a mean error, as in the AIC."""
        return np.exp(freedom)

    def working(self, data: Dataset, predicted: Floats) -> Dataset:
        return data

    def log_likelihood(self, data: Dataset, predicted: Floats) -> float:
        """For each row, of Gaussian errors whose variance follows the working weights."""
        working = self.working(data, predicted)
        precisions = working.weights / data.weights
        variance = data.mean_square((working.y - predicted) * np.sqrt(precisions)) + 1e-300
        return float(np.average(np.log(precisions / variance), weights=data.weights)) / 2


@dataclass(frozen=True)
class RelativeLoss(Loss):
    """Squared error as a share of the predicted value. Unlike a fit to logarithms, it aims at
    the mean. A row of the size `typical` keeps its weight, and no size is below `least`.
    """

    least: float
    typical: float
    name, title = "relative", "relative error"

    @classmethod
    def of(cls, data: Dataset, predicted: Floats) -> RelativeLoss:
        """The loss under which these rows keep their total weight."""
        sizes = np.abs(data.y[data.y != 0])
        one_sided = data.y.min() > 0 or data.y.max() < 0
        least = float(np.quantile(sizes, 0 if one_sided else SMALL)) if len(sizes) else 1.0
        weight = cls(least, least).working(data, predicted).weights.sum() / data.weights.sum()
        return cls(least, least / np.sqrt(weight))

    def working(self, data: Dataset, predicted: Floats) -> Dataset:
        sizes = np.maximum(np.abs(predicted), np.abs(data.y) / MOST_ERROR).clip(self.least)
        return replace(data, weights=data.weights * (self.typical / sizes) ** 2)


@dataclass(frozen=True)
class LogLoss(Loss):
    """For a target of 0 or 1, and a formula that gives its log-odds."""

    name, title, column = "log", "log loss", "log_loss"
    power = 1
    choice = 4.0  # only the rows near the border between classes inform it

    def errors(self, measured: Floats, predicted: Floats) -> Floats:
        return np.logaddexp(0, predicted) - measured * predicted

    def expected(self, predicted: Floats) -> Floats:
        return expit(predicted)

    def optimism(self, error: float, freedom: float) -> float:
        return 1 + freedom / (2 * error + 1e-300)


def loss_of(columns: Columns) -> Loss:
    """The one that weighs all rows alike."""
    return LogLoss() if columns.classes else Loss()


def softened(data: Dataset) -> Dataset:
    """A table of classes as it is fitted: each class's rows share a little doubt about it.

    As in Platt's scaling, this keeps the log-odds finite where the classes don't overlap.
    """
    if not data.columns.classes:
        return data
    no, yes = np.bincount(data.y.astype(int), data.weights, 2)
    return replace(data, y=np.where(data.y, 1 - DOUBT / (yes + 2), DOUBT / (no + 2)))

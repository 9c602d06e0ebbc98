"""Several formulas on one table: one for each target, or for each class but the last."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ..arrays import Bools, Data, Floats
from .model import GMDHNetwork


@dataclass(frozen=True, eq=False)
class NetworkSet:
    """The `networks` of several targets, or of a classifier.

    A classifier's first formula gives the log-odds of one class against all the others. Each later
    one gives those of the next class against the classes that remain.
    """

    networks: tuple[GMDHNetwork, ...]

    @property
    def classes(self) -> tuple[str, ...]:
        """In the order of the formulas. There are none for numeric targets."""
        return self.networks[0].columns.classes

    @property
    def names(self) -> list[str]:
        """Each formula's target, or its class."""
        return [*self.classes[:-1]] or [network.columns.target for network in self.networks]

    def predict(self, X: Data) -> Floats:
        """Each formula's value, (rows, formulas)."""
        return np.column_stack([network.predict(X) for network in self.networks])

    def predict_proba(self, X: Data) -> Floats:
        """The probability of each of the `classes`, (rows, classes)."""
        return probabilities(self.predict(X))

    def out_of_range(self, X: Data) -> Bools:
        """For each row, whether any formula flags it."""
        return np.any([network.out_of_range(X) for network in self.networks], axis=0)


def probabilities(log_odds: Floats) -> Floats:
    """Of the classes (rows, formulas + 1), from their formulas' values (rows, formulas)."""
    ones = np.ones((len(log_odds), 1))
    remaining = np.cumprod(np.hstack([ones, expit(-log_odds)]), axis=1)
    return np.hstack([expit(log_odds), ones], dtype=float) * remaining

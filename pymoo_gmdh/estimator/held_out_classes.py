"""A classifier's outer folds: probabilities for rows that a fit never saw, and their figures."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from sklearn.metrics import confusion_matrix, roc_auc_score
lazy import pandas as pd

from ..arrays import Floats, Ints
from ..formula.gaps import filled
from ..parallel import Cluster
from ..robust.splits import Split
from ..workers import Workers
from .budget import Monitor
from .choice import CLOSE
from .classes import chain_probabilities, design_chain
from .held_out import PLAIN, is_gain
from .job import Job
from .logistic import class_shares, logistic_probabilities
from .outer import Folds
from .progress import Progress
from .rivals import RECOMMENDED, SHORT

LOGISTIC, SHARES = "logistic", "shares"


@dataclass(frozen=True)
class HeldOutClasses:
    """The held-out rows' numbers in the user's table, and each model's `probabilities` for them.

    Those are (rows, classes). `measured` has each row's place among the `classes`.
    """

    rows: Ints
    classes: tuple[str, ...]
    measured: Ints
    weights: Floats
    probabilities: dict[str, Floats]
    evidence: Ints  # rows of different numbers have independent errors
    folds: Ints  # in which each row was held out

    @property
    def n_folds(self) -> int:
        return len(np.unique(self.folds))

    @cached_property
    def metrics(self) -> pd.DataFrame:
        """Log loss, AUC (the mean over the classes) and accuracy, a row a model."""
        return pd.DataFrame(map(self._figures, self.probabilities), [*self.probabilities])

    def confusion(self, name: str = RECOMMENDED) -> pd.DataFrame:
        """The rows of each measured class, by the class that this model found likeliest."""
        predicted, codes = self.probabilities[name].argmax(axis=1), np.arange(len(self.classes))
        rows, columns = (pd.Index(self.classes, name=side) for side in ("measured", "predicted"))
        return pd.DataFrame(confusion_matrix(self.measured, predicted, labels=codes), rows, columns)

    @property
    def verdict(self) -> str:
        """One sentence on how the recommended model compares with the others."""
        if not self.beats_the_shares:
            failure = "unseen rows the recommended model is no better than the classes' shares"
            if self._predicts(LOGISTIC):
                return f"On {failure}, but logistic regression is."
            return f"Nothing here predicts the class: on {failure}."
        if not self.is_ahead:
            return "On unseen rows the recommended model is no better than logistic regression."
        ratio = self._log_loss(RECOMMENDED) / self._log_loss(LOGISTIC)
        return (
            f"On unseen rows the recommended model has {ratio:.0%} of the log loss of logistic "
            "regression."
        )

    @property
    def is_ahead(self) -> bool:
        """Of logistic regression, by more than 2% in log loss."""
        tie = (1 + CLOSE) * self._log_loss(RECOMMENDED)
        return self.beats_the_shares and self._log_loss(LOGISTIC) > tie

    @property
    def beats_the_shares(self) -> bool:
        """Whether the gain on always giving each class's share is more than chance.

        It is measured by the Brier score, which a few overconfident rows can't swamp.
        """
        return self._predicts(RECOMMENDED)

    def _predicts(self, name: str) -> bool:
        truth = np.eye(len(self.classes))[self.measured]
        own, shares = (
            self.weights * np.sum((self.probabilities[each] - truth) ** 2, axis=1)
            for each in (name, SHARES)
        )
        return bool(own.sum() < PLAIN * shares.sum()) or is_gain(shares - own, self.evidence)

    def _log_loss(self, name: str) -> float:
        own = self.probabilities[name][np.arange(len(self.measured)), self.measured]
        return float(np.average(-np.log(own.clip(np.finfo(float).eps)), weights=self.weights))

    def _auc(self, chances: Floats, code: int) -> float:
        """Over pairs of rows in one fold, if any has both kinds: each fold has its own model."""
        is_own = self.measured == code
        for folds in self.folds, np.zeros_like(self.folds):
            parts = [folds == fold for fold in np.unique(folds)]
            pairs = [
                self.weights[p & is_own].sum() * self.weights[p & ~is_own].sum() for p in parts
            ]
            if any(pairs):
                areas = [
                    roc_auc_score(is_own[p], chances[p], sample_weight=self.weights[p]) if n else 0
                    for p, n in zip(parts, pairs, strict=True)
                ]
                return float(np.average(areas, weights=pairs))
        return np.nan

    def _figures(self, name: str) -> dict[str, float]:
        found = self.probabilities[name]
        return {
            "log_loss": self._log_loss(name),
            "auc": np.mean([self._auc(found[:, k], k) for k in np.unique(self.measured)]),
            "accuracy": np.average(found.argmax(axis=1) == self.measured, weights=self.weights),
        }


def class_folds(job: Job, splits: list[Split], cluster: Cluster | Workers | None) -> Folds:
    return Folds(_fold, job, splits, cluster)


def hold_out_classes(pending: Folds, progress: Progress) -> HeldOutClasses | None:
    if not (folds := pending.results(progress)):
        return None
    job, table = pending.job, pending.job.table
    rows = np.concatenate([check for _, check in pending.parts])
    return HeldOutClasses(
        job.row_numbers[rows],
        table.columns.classes,
        table.y[rows].astype(int),
        table.weights[rows],
        {name: np.vstack([fold[name] for fold in folds]) for name in folds[0]},
        job.validation.evidence[rows],
        np.repeat(np.arange(len(folds)), [len(check) for _, check in pending.parts]),
    )


def _fold(job: Job, task: tuple[Ints, Ints, Monitor | None]) -> dict[str, Floats]:
    train, check, monitor = task
    inner, X, classes = job.on(train).encoded(), job.table.X[check], job.table.columns.classes
    fronts = [found.front for found in design_chain(inner, monitor)]
    return {
        RECOMMENDED: chain_probabilities([f.recommended.network for f in fronts], X, classes),
        SHORT: chain_probabilities([f.best_short.network for f in fronts], X, classes),
        LOGISTIC: logistic_probabilities(inner, filled(X, inner.fills)),
        SHARES: np.tile(class_shares(inner.table), (len(X), 1)),
    }

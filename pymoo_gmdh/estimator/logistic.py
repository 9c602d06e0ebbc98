"""The baselines for classes: logistic regression, and each class's share of the rows."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from ..arrays import Floats
from ..formula.dataset import Dataset
from .job import Job
from .ridge import linear_terms

MOST_ROWS = 10_000  # ample for a plane
STRENGTHS = np.logspace(-3, 3, 10)  # of the rows against the penalty, which some call C
TUNING_FOLDS = 4  # that choose it


def logistic_probabilities(job: Job, X: Floats) -> Floats:
    """(rows, classes), with the penalty that has the least log loss under the job's validation."""
    some = np.arange(len(job.table))[job.table.spacing(MOST_ROWS)]
    table, splits = job.table.rows(some), job.validation.on(some).folds(TUNING_FOLDS, job.seed, 1)
    coded = Dataset(linear_terms(table, table.X), table.y, table.weights, table.columns)
    losses = np.zeros(len(STRENGTHS))
    for train, check in splits:
        found = _logistic_path(coded.rows(train), coded.X[check], STRENGTHS)
        losses -= np.log(found[:, np.arange(len(check)), table.y[check].astype(int)]).sum(axis=1)
    return _logistic_path(coded, linear_terms(table, X), STRENGTHS[[losses.argmin()]])[0]


def class_shares(table: Dataset) -> Floats:
    """With half a row more of each class, so that none is impossible."""
    counts = np.bincount(table.y.astype(int), table.weights, len(table.columns.classes)) + 0.5
    return counts / counts.sum()


def _logistic_path(table: Dataset, X: Floats, strengths: Floats) -> Floats:
    """Probabilities (strengths, rows, classes). A class that the table lacks keeps its share."""
    shares, seen = class_shares(table), np.unique(table.y).astype(int)
    found = np.tile(shares, (len(strengths), len(X), 1))
    model = LogisticRegression(warm_start=True, max_iter=300)
    for k, strength in enumerate(strengths if len(seen) > 1 else ()):
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model.fit(table.X, table.y, strength * table.weights)
        found[k][:, seen] = model.predict_proba(X).clip(1e-15) * shares[seen].sum()
    return found

"""Giving a model intervals, from the errors on rows that its search never saw."""

from dataclasses import replace
from typing import TypeVar

import numpy as np

from ..arrays import Floats, Ints
from .curves import Curve
from .dataset import Dataset
from .intervals import Calibration
from .model import WIDTH, Model
from .scatter import Scatter

AnyModel = TypeVar("AnyModel", bound=Model)

MAX_SCORES = 999  # order statistics kept: enough for any level up to 99.9%
MOST_ROWS = 50_000  # which give those precisely enough
DIGITS = 4  # of a score


def calibrated(
    model: AnyModel, rows: Dataset, held_out: Floats, labels: Ints | None = None
) -> AnyModel:
    """The model with intervals. `held_out` predicts the rows by searches that did not see them.

    Those searches found other models, which miss in other places, so this model's own errors
    also shape the intervals. Rows with the same label may depend on each other.
    """
    some = _some_of(rows)
    labels = np.arange(len(rows)) if labels is None else labels
    rows, held_out, labels = rows.rows(some), held_out[some], labels[some]
    own, widening = _errors_and_widths(model, (), rows)
    unseen = np.abs(rows.y - held_out)
    scatter = Scatter.of(rows, held_out, np.hypot(unseen, own) / widening, labels)
    scores = _order_statistics(unseen / widening / scatter.sizes, rows.weights)
    return _with_scores(model, scatter.curves, scores, rows)


def calibrated_like(model: AnyModel, other: Model, ratio: float, rows: Dataset) -> AnyModel:
    """The model with another's intervals, widened if it has `ratio` times that one's error."""
    assert other.calibration
    rows = rows.rows(_some_of(rows))
    curves, scores = other.calibration.curves, other.calibration.scores
    mine, theirs = (_errors_and_widths(each, curves, rows)[1] for each in (model, other))
    ratio = max(ratio, 1.0) * float(np.median(theirs / mine))
    return _with_scores(model, curves, ratio * scores, rows)


def _with_scores(
    model: AnyModel, curves: tuple[Curve, ...], scores: Floats, rows: Dataset
) -> AnyModel:
    """No interval is narrower than the model's own errors on these rows ask for."""
    errors, widths = _errors_and_widths(model, curves, rows)
    scores = np.maximum(scores, _order_statistics(errors / widths, rows.weights, len(scores)))
    short = np.array([float(f"{score:.{DIGITS}g}") for score in scores.tolist()])
    return replace(model, calibration=Calibration(curves, short))


def _errors_and_widths(
    model: Model, curves: tuple[Curve, ...], rows: Dataset
) -> tuple[Floats, Floats]:
    """The absolute errors, and the half-widths for a score of 1 under these curves."""
    model = replace(model, calibration=Calibration(curves, np.ones(1)))
    predicted, widths = model.assess(rows.X[:, list(model.read_inputs)], WIDTH)
    return np.abs(rows.y - predicted), widths


def _order_statistics(values: Floats, weights: Floats, count: int | None = None) -> Floats:
    """With equal weights and few enough values, these are the values in order."""
    n_values = len(values)
    count = count or min(n_values, MAX_SCORES)
    ranks = np.arange(1, count + 1) * (n_values + 1) / (count + 1)
    shares = np.clip((ranks - 0.5) / n_values, 0, 1)
    return np.quantile(values, shares, method="inverted_cdf", weights=weights)


def _some_of(rows: Dataset) -> slice:
    return slice(None, None, len(rows) // MOST_ROWS + 1)

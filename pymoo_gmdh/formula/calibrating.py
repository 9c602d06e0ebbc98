"""Giving a model intervals, from the errors on rows that its search never saw."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import ndtri, stdtrit

from ..arrays import Floats, Ints
from .columns import UNSEEN
from .curves import Curve
from .dataset import Dataset
from .intervals import Calibration
from .model import WIDTH, Model
from .scatter import USUAL_LEVEL, Scatter

MAX_SCORES = 999  # order statistics kept: enough for any level up to 99.9%
MOST_ROWS = 50_000  # which give those precisely enough
DIGITS = 4  # of a score
DOUBT_ROWS = 2000  # on which the effect of a gap is measured
LEAST_SCATTER = 1e-9  # of that effect: the least usual error that it is compared with


def calibrated[M: Model](
    model: M, rows: Dataset, held_out: Floats, labels: Ints | None = None
) -> M:
    """The model with intervals. `held_out` predicts the rows by searches that did not see them.

    Those searches found other models, which miss in other places, so this model's own errors
    also shape the intervals. Rows with the same label may depend on each other.
    """
    some = rows.spacing(MOST_ROWS)
    labels = np.arange(len(rows)) if labels is None else labels
    rows, held_out, labels = rows.rows(some), held_out[some], labels[some]
    unseen = np.abs(rows.y - held_out)
    model = _doubting(model, (), rows, unseen)
    own, widening = _errors_and_widths(model, rows)
    scatter = Scatter.of(rows, held_out, np.hypot(unseen, own) / widening, labels)
    model = _doubting(model, scatter.curves, rows, unseen)
    widening = _errors_and_widths(_with(model, curves=()), rows)[1]
    errors = unseen / widening / scatter.sizes
    scores = _order_statistics(errors, rows.weights) * _few_groups_factor(
        errors, rows.weights, labels
    )
    own, widths = _errors_and_widths(model, rows)
    return _with_scores(model, scores, own / widths, rows.weights)


def calibrated_like[M: Model](model: M, other: Model, ratio: float, rows: Dataset) -> M:
    """The model with another's intervals, widened if it has `ratio` times that one's error."""
    assert other.calibration
    rows = rows.thinned(MOST_ROWS)
    curves, scores = other.calibration.curves, other.calibration.scores
    model = _doubting(model, curves, rows)
    (own, mine), (_, theirs) = (_errors_and_widths(each, rows) for each in (model, other))
    ratio = max(ratio, 1.0) * float(np.median(theirs / mine))
    return _with_scores(model, ratio * scores, own / mine, rows.weights)


def _few_groups_factor(errors: Floats, weights: Floats, labels: Ints) -> float:
    """Errors that their groups share show the usual size only roughly. This is Student's allowance.

    The degrees of freedom are Satterthwaite's, from how much the groups' mean squares differ.
    """
    groups = np.unique(labels, return_inverse=True)[1]
    squares, sizes = np.bincount(groups, weights * errors**2), np.bincount(groups, weights)
    if not 1 < len(sizes) < len(errors) or not squares.any():
        return 1.0
    gaps = squares / squares.sum() - sizes / sizes.sum()
    freedom = 2 * (1 - 1 / len(sizes)) / (gaps @ gaps + 1e-12)
    level = (1 + USUAL_LEVEL) / 2
    return float(stdtrit(max(freedom, len(sizes) - 1), level) / ndtri(level))


def _doubting[M: Model](
    model: M, curves: tuple[Curve, ...], rows: Dataset, unseen: Floats | None = None
) -> M:
    """The model with these curves, and the error that each gap or unseen level adds.

    That is found by making one, on the rows that have the input, beside the `unseen` errors
    or its own.
    """
    some, plain = rows.spacing(DOUBT_ROWS), _with(model, curves=curves, doubts={})
    values = rows.X[some][:, list(plain.read_inputs)]
    predicted, widths = plain.assess(values, WIDTH)
    errors = np.abs(rows.y[some] - predicted) if unseen is None else unseen[some]
    n_gaps = np.isnan(values[:, : len(model.used_inputs)]).sum(axis=1)
    usual = np.quantile((errors / widths)[n_gaps == n_gaps.min()], USUAL_LEVEL)

    def doubt(place: int, stand_in: float) -> float:
        changed = values[is_known := ~np.isnan(values[:, place])]
        changed[:, place] = stand_in
        moved, new_widths = plain.assess(changed, WIDTH)
        shifts = np.abs(moved - predicted[is_known]) / np.minimum(widths[is_known], new_widths)
        added = np.quantile(shifts, USUAL_LEVEL) if len(shifts) else 0.0
        return float(f"{added / (usual + LEAST_SCATTER * added + 1e-300):.2g}")

    doubts = {}
    for place, j in enumerate(model.used_inputs):
        if j in model.columns.categories:
            doubts[j] = (doubt(place, UNSEEN),) * 2
        elif model.fills:
            unaided = doubt(place, model.fills[j].usual)
            doubts[j] = doubt(place, np.nan) if model.fills[j].sources else unaided, unaided
    return _with(plain, doubts=doubts)


def _with[M: Model](model: M, **parts: Any) -> M:
    """The model with these parts of a calibration."""
    calibration = model.calibration or Calibration((), np.ones(1))
    return replace(model, calibration=replace(calibration, **parts))


def _with_scores[M: Model](model: M, scores: Floats, own: Floats, weights: Floats) -> M:
    """No interval is narrower than the scores of the model's `own` errors ask for."""
    scores = np.maximum(scores, _order_statistics(own, weights, len(scores)))
    short = np.array([float(f"{score:.{DIGITS}g}") for score in scores.tolist()])
    return _with(model, scores=short)


def _errors_and_widths(model: Model, rows: Dataset) -> tuple[Floats, Floats]:
    """The absolute errors, and the half-widths for a score of 1."""
    predicted, widths = model.assess(rows.X[:, list(model.read_inputs)], WIDTH)
    return np.abs(rows.y - predicted), widths


def _order_statistics(values: Floats, weights: Floats, count: int | None = None) -> Floats:
    """With equal weights and few enough values, these are the values in order."""
    n_values = len(values)
    count = count or min(n_values, MAX_SCORES)
    ranks = np.arange(1, count + 1) * (n_values + 1) / (count + 1)
    shares = np.clip((ranks - 0.5) / n_values, 0, 1)
    return np.quantile(values, shares, method="inverted_cdf", weights=weights)

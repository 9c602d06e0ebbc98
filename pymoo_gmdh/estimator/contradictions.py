"""Whether the rows speak against a stated shape."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy.special import expit

from ..arrays import Floats
from ..formula.dataset import Dataset
from ..formula.model import Model
from ..formula.tables import recoded

MOST_ROWS = 5000
SEGMENTS = 1, 3  # an input's range is looked at whole, and then in parts
CLEAR = 3.5  # standard errors, by which a slope must have the wrong sign
LEAST_FALL = 0.05  # of the target's deviation: a smaller fall against a trend isn't named


def contradictions(model: Model, table: Dataset) -> list[str]:
    """A sentence for each part of the shape that the rows go against. The model has that shape."""
    columns, (low, high) = table.columns, model.limits
    found = [
        f"{count:,} of the rows {'has' if count == 1 else 'have'} {columns.target!r} {side} its "
        f"stated limit of {limit:g}."
        for side, limit, count in [
            ("below", low, np.sum(table.y < low)),
            ("above", high, np.sum(table.y > high)),
        ]
        if count
    ]
    rows = table.thinned(MOST_ROWS)
    for j, sign in columns.signs.items():
        stretches = (s for count in SEGMENTS for s in _against(model, rows, j, sign, count))
        if stretch := next(stretches, None):
            subject = f"the chance of {columns.classes[0]!r}" if columns.classes else None
            found.append(
                f"The rows contradict the stated trend: {subject or repr(columns.target)} "
                f"{'falls' if sign > 0 else 'rises'} as {columns.inputs[j]!r} goes from "
                f"{stretch[0]:.4g} to {stretch[1]:.4g}. The models keep to the trend."
            )
    return found


def _against(
    model: Model, rows: Dataset, column: int, sign: int, count: int
) -> list[tuple[float, float]]:
    """The stretches of an input over which the model plus its residuals go the wrong way.

    The residuals are regressed on ramps in that input, beside a plane in the others.
    """

    def predicted(X: Floats) -> Floats:
        values = model.predict_read(recoded(replace(rows, X=X), model.columns).X)
        return expit(values) if rows.columns.classes else values

    def mean_at(value: float) -> float:
        return predicted(np.where(np.arange(rows.X.shape[1]) == column, value, rows.X)).mean()

    x, others = rows.X[:, column], np.delete(rows.scored.X, column, axis=1)
    knots = np.unique(np.quantile(x, np.linspace(0, 1, count + 1), method="nearest"))
    ramps = ((x[:, None] - knots[:-1]) / np.diff(knots)).clip(0, 1)
    others = (others - others.mean(axis=0)) / (others.std(axis=0) + 1e-300)
    terms = np.hstack([ramps, np.ones((len(x), 1)), others[:, : len(x) // 4]])
    inverse, residuals = np.linalg.pinv(terms, 1e-8), rows.y - predicted(rows.X)
    coefficients = inverse @ residuals
    leverage = np.einsum("np,pn->n", terms, inverse).clip(0, 0.9)
    errors = np.linalg.norm(inverse * (residuals - terms @ coefficients) / (1 - leverage), axis=1)
    falls = -sign * (coefficients[: len(knots) - 1] + np.diff([mean_at(knot) for knot in knots]))
    least = np.maximum(CLEAR * errors[: len(falls)], LEAST_FALL * rows.y.std())
    return [ends for ends, is_clear in zip(pairwise(knots), falls > least, strict=True) if is_clear]

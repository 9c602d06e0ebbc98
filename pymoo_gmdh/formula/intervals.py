"""Prediction intervals from the errors on rows that a search never saw."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..errors import InputError

MAX_SCORES = 999  # order statistics kept: enough for any level up to 99.9%
N_KNOTS = 5  # predictions at which the typical error is tabulated


@dataclass(frozen=True)
class Calibration:
    """Conformal intervals whose width follows the typical error at that prediction.

    `sizes` is the typical absolute error at the predictions `knots`, and `scores` holds the
    held-out absolute errors in units of it, sorted.
    """

    knots: Floats
    sizes: Floats
    scores: Floats

    @classmethod
    def of(cls, predicted: Floats, measured: Floats) -> "Calibration":
        errors = np.abs(measured - predicted)
        bands = np.array_split(np.argsort(predicted, kind="stable"), min(N_KNOTS, len(errors)))
        knots = np.array([np.median(predicted[band]) for band in bands])
        # A band's own mean counts for more as it gains rows: the overall mean is worth 20.
        sizes = np.array([(errors[b].sum() + 20 * errors.mean()) / (len(b) + 20) for b in bands])
        typical = np.interp(predicted, knots, sizes)
        scores = np.sort(errors / np.where(typical > 0, typical, 1.0))
        if len(scores) > MAX_SCORES:
            scores = np.quantile(scores, np.arange(1, MAX_SCORES + 1) / (MAX_SCORES + 1))
        return cls(knots, sizes, scores)

    def half_width(self, predicted: Floats, level: float) -> Floats:
        if not 0 < level < 1:
            raise InputError(f"level must lie between 0 and 1, such as 0.9, not {level}")
        count = len(self.scores)
        rank = int(np.ceil(round((count + 1) * level, 9)))
        if rank > count:
            raise InputError(
                f"{count} held-out errors support levels up to {count / (count + 1):.3f}, "
                f"not {level}"
            )
        return self.scores[rank - 1] * np.interp(predicted, self.knots, self.sizes)

"""The scikit-learn regressor."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.utils import Tags

from ..arrays import Data, Floats
from ..robust import sensitivity
from .base import FrontEstimator
from .regression import RegressionDesigner


@dataclass(eq=False, repr=False)
class GMDHRegressor(RegressorMixin, FrontEstimator, RegressionDesigner):
    """One trustworthy formula from one table.

    >>> X = np.random.default_rng(0).random((60, 3))
    >>> model = GMDHRegressor(random_state=0).fit(X, 3 + 2 * X[:, 0] - X[:, 1])
    >>> model.network_
    <GMDHNetwork y = 3 + 2 * x0 - x1>

    Parameters:

    - `noise`: the uncertainty of the table's columns, in any form that `Uncertainty` lists. It
      drives the objectives, and decides among about equally accurate models. None adds none.
    - `noisy_inputs`: fit for future inputs that carry this noise on top of the table's own.
    - `intervals`: repeat the whole search on outer folds, for `held_out_` and `predict_interval`.
    - `cv`: a number of folds, a scikit-learn splitter or a list of splits.
    - `independent_rows`: split the rows at random, without looking for groups or time order.
    - `keep_outliers`: fit every row, without looking for gross errors.
    - `compare`: your own formulas by name, such as `{"power law": "c1 * N**c2"}`, to be judged on
      the outer folds too.
    - `loss`: "squared" errors, "relative" ones, or "auto" to choose by likelihood.
    - `categorical_features`: the columns of numeric codes that are categories, by name, by number
      or as a mask. Text and pandas categories need no mark.
    - `monotonic_cst`: such as `{"age": 1, "water": -1}`, for inputs with which the target never
      falls (1) or never rises (-1). It may be a list with 1, 0 or -1 for each column.
    - `target_range`: `(low, high)` that no prediction passes, with None for an open end.
    - `max_symbols`: keep only models that print in this many numbers and uses of inputs.
    - `max_neurons`, `max_time`: caps on a network's size, and on each design's seconds.
    - `effort`: multiplies the number of formulas and networks that are tried.
    - `algorithm`: a pymoo algorithm for the search over neuron-wise fits.
    - `n_jobs`, `cluster`: threads, and a Dask `Cluster` for the outer folds.
    - `checkpoint`: a folder in which searches are saved, and from which they resume.
    - `random_state`: the seed.

    Attributes after `fit`:

    - `network_`: the active `GMDHNetwork`, which is row `selected_` of the front.
    - `front_`, `networks_`: the non-dominated models as a DataFrame, and as networks. The
      front's errors guided the search, so they are optimistic.
    - `reason_`: why the recommended model is recommended.
    - `loss_`: the loss that was used, "squared" or "relative".
    - `column_roles_`: what each column was taken for: "number", "category", "groups", or else a
      "label", "identifier" or "target" that was left out.
    - `contradictions_`: a sentence for each part of a stated shape that the rows go against.
    - `validation_`: which rows were held out from which: its `kind`, `description` and `labels`.
    - `outliers_`: the gross errors that were left out, by `row` (from 0), `column` and `value`.
    - `held_out_`: with `intervals` or `compare`, the `metrics` and a `verdict` on unseen rows, and
      the `rmse`, `short_rmse`, `linear_rmse` and `noisy_rmse`.
    - `compared_`: the constants of each formula in `compare`, fitted to all rows.
    - `tradeoff_`: with `noise`, what stating it cost and gained.
    - `overstated_noise_`: a sentence if the table is plainly less noisy than stated, or else None.
    - `history_`: the mean PE of each refined network, in the order of evaluation.

    With several targets, `estimators_` holds a fitted regressor for each, with those attributes,
    and `network_` is their `NetworkSet`.
    """

    def predict(self, X: Data) -> Floats:
        """The active network's prediction for each row: (rows, targets) if there are several."""
        X = self._inputs(X)
        return _stacked(self._each(lambda own: own.network_.predict(X)))

    def predict_interval(self, X: Data, level: float = 0.9) -> tuple[Floats, Floats]:
        """Lower and upper limits that should hold the share `level` of new measurements."""
        X = self._inputs(X)
        lower, upper = _stacked(self._each(lambda own: own.network_.predict_interval(X, level)))
        return lower, upper

    def predict_spread(self, X: Data, noise: Any = None) -> Floats:
        """Each prediction's standard deviation if its inputs have this noise, or the fit's."""
        return _stacked(self._sensitivities(sensitivity.spread, X, noise))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags


def _stacked(results: list[Any]) -> Any:
    """One target's result, or all of them along a last axis."""
    return results[0] if len(results) == 1 else np.stack(results, axis=-1)

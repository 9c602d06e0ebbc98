"""The scikit-learn regressor."""

from collections.abc import Mapping
from os import PathLike
from typing import Any

import numpy as np
from pymoo.core.algorithm import Algorithm
from sklearn.base import RegressorMixin
from sklearn.utils import Tags

from ..arrays import Data, Floats
from ..errors import InputError
from ..parallel import Cluster
from ..robust import sensitivity
from .base import FrontEstimator
from .budget import Monitor
from .contradictions import contradictions
from .design import design
from .gross_errors import outlier_table, screened
from .intake import require_aligned
from .job import LOSSES, N_FOLDS
from .outer import hold_out, outer_splits, regression_folds
from .progress import Progress
from .rivals import parse_rivals
from .targets import parameters_for, targets_of


class GMDHRegressor(RegressorMixin, FrontEstimator):
    """One trustworthy formula from one table.

    >>> X = np.random.default_rng(0).random((60, 3))
    >>> model = GMDHRegressor(random_state=0).fit(X, 3 + 2 * X[:, 0] - X[:, 1])
    >>> model.network_
    <GMDHNetwork y = 3 + 2 * x0 - x1>

    Parameters:

    - `noise`: the uncertainty of the table's columns, in any form that `Uncertainty` lists. It
      drives the objectives, and decides among equally accurate models. None invents none.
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

    def __init__(
        self,
        noise: Any = None,
        *,
        noisy_inputs: bool = False,
        intervals: bool = False,
        cv: Any = N_FOLDS,
        independent_rows: bool = False,
        keep_outliers: bool = False,
        compare: Mapping[str, str] | None = None,
        loss: str = "auto",
        categorical_features: Any = None,
        monotonic_cst: Any = None,
        target_range: Any = None,
        max_symbols: int | None = None,
        max_neurons: int | None = None,
        max_time: float | None = None,
        effort: float = 1.0,
        algorithm: Algorithm | None = None,
        n_jobs: int | None = None,
        cluster: Cluster | None = None,
        checkpoint: str | PathLike[str] | None = None,
        random_state: Any = None,
    ) -> None:
        self.noise = noise
        self.noisy_inputs = noisy_inputs
        self.intervals = intervals
        self.cv = cv
        self.independent_rows = independent_rows
        self.keep_outliers = keep_outliers
        self.compare = compare
        self.loss = loss
        self.categorical_features = categorical_features
        self.monotonic_cst = monotonic_cst
        self.target_range = target_range
        self.max_symbols = max_symbols
        self.max_neurons = max_neurons
        self.max_time = max_time
        self.effort = effort
        self.algorithm = algorithm
        self.n_jobs = n_jobs
        self.cluster = cluster
        self.checkpoint = checkpoint
        self.random_state = random_state

    def fit(
        self,
        X: Data,
        y: Data,
        sample_weight: Data = None,
        groups: Data = None,
        monitor: Monitor | None = None,
        time: Data = None,
    ) -> "GMDHRegressor":
        """Design a front and pick a model.

        Rows of one of the `groups` never sit on both sides of a split. With `time`, a number or a
        date for each row, no split trains on the future. By default both are looked for.

        `monitor` is called with the share of the work done. If it returns True, the fit ends
        with the best front so far, and without `held_out_` or intervals.
        """
        require_aligned(X, y=y, sample_weight=sample_weight, groups=groups, time=time)
        if self.loss not in LOSSES:
            raise InputError(f"loss must be one of {', '.join(LOSSES)}, not {self.loss!r}")
        self._forget()
        if len(targets := targets_of(y)) > 1:
            given = {"sample_weight": sample_weight, "groups": groups, "time": time}
            return self._fit_each(X, targets, monitor, **given)
        (y,) = targets.values()
        table, validation = self._table(X, y, sample_weight, groups, time)
        whole = self._job(table, validation, rivals=parse_rivals(self.compare, table.columns))
        outer = outer_splits(whole) if self.intervals or whole.rivals else []
        progress = Progress(monitor, n_parts=1 + len(outer))
        job, outliers = screened(whole)
        self.validation_, self.outliers_ = whole.validation, outlier_table(whole, outliers)
        self.compared_ = {name: rival.checked_fit(job.table) for name, rival in job.rivals.items()}
        errors = np.array([outlier.row for outlier in outliers], int)
        folds = regression_folds(whole, outer, errors, self.cluster)
        found = design(job, progress.part())
        self.held_out_, unseen = hold_out(folds, errors, progress)
        progress.finish()

        self.loss_ = found.front.loss.name
        self.overstated_noise_ = found.front.overstated_noise(self.noisy_inputs)
        self._adopt(found, job, unseen)
        self.contradictions_ = contradictions(self.network_, job.table)
        return self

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

    def _fit_each(
        self, X: Data, targets: dict[str, Data], monitor: Monitor | None, **rows: Data
    ) -> "GMDHRegressor":
        progress, given, estimators = Progress(monitor, len(targets)), self.get_params(False), []
        for name, y in targets.items():
            own = type(self)(**given | parameters_for(name, list(targets), given))
            own._targets = tuple(targets)
            estimators.append(own.fit(X, y, monitor=progress.part(), **rows))
        self.column_roles_, self._left_out = own.column_roles_, own._left_out
        self._inputs(X, reset=True)
        return self._gather(estimators)


def _stacked(results: list[Any]) -> Any:
    """One target's result, or all of them along a last axis."""
    return results[0] if len(results) == 1 else np.stack(results, axis=-1)

"""The scikit-learn estimator."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Integral, Real
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np
from pymoo.core.algorithm import Algorithm
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import check_random_state, check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data

from ..arrays import Bools, Data, Floats
from ..errors import InputError
from ..network import GMDHNetwork
from ..parallel import Cluster
from ..robust import sensitivity
from ..robust.uncertainty import Noise
from .budget import Monitor
from .design import design
from .gross_errors import outlier_table, screened
from .intake import checked_table, label_columns, require_aligned, without
from .job import LOSSES, N_FOLDS, Job
from .outer import hold_out, outer_splits
from .progress import Progress
from .rivals import parse_rivals
from .trust import trusted
from .validation import Validation

if TYPE_CHECKING:
    import pandas as pd


class GMDHRegressor(RegressorMixin, BaseEstimator):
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
    - `validation_`: which rows were held out from which: its `kind`, `description` and `labels`.
    - `outliers_`: the gross errors that were left out, by `row` (from 0), `column` and `value`.
    - `held_out_`: with `intervals` or `compare`, the `metrics` and a `verdict` on unseen rows, and
      the `rmse`, `short_rmse`, `linear_rmse` and `noisy_rmse`.
    - `compared_`: the constants of each formula in `compare`, fitted to all rows.
    - `tradeoff_`: with `noise`, what stating it cost and gained.
    - `overstated_noise_`: a sentence if the table is plainly less noisy than stated, or else None.
    - `history_`: the mean PE of each refined network, in the order of evaluation.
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
        whole = self._job(X, y, sample_weight, groups, time)
        outer = outer_splits(whole) if self.intervals or whole.rivals else []
        progress = Progress(monitor, n_parts=1 + len(outer))
        job, outliers = screened(whole)
        self.validation_, self.outliers_ = whole.validation, outlier_table(whole, outliers)
        self.compared_ = {name: rival.checked_fit(job.table) for name, rival in job.rivals.items()}
        found = design(job, progress.part())
        front = found.front

        self.tradeoff_ = None if job.noise is None else front.tradeoff()
        self.held_out_ = unseen = None
        if outer and not progress.stopped:
            rows = np.array([outlier.row for outlier in outliers], int)
            self.held_out_, unseen = hold_out(whole, outer, rows, self.cluster, progress)
        progress.finish()

        self.networks_ = trusted(front, job.table, unseen)
        self.front_, self.reason_, self.history_ = front.table(), front.reason(), found.history
        self.loss_, self.overstated_noise_ = (
            front.loss.name,
            front.overstated_noise(self.noisy_inputs),
        )
        return self.select(front.overall.chosen)

    def select(self, model: int | str) -> "GMDHRegressor":
        """Make a model active: a row of `front_`, "short", or a design point from "A" to "D"."""
        check_is_fitted(self, "networks_")
        rows = {point: row for row, points in enumerate(self.front_["point"]) for point in points}
        row = (rows | {"short": self.front_["short"].argmax()}).get(model, model)
        if not isinstance(row, Integral) or not 0 <= int(row) < len(self.networks_):
            raise InputError(
                f"model must be short, A, B, C, D or a row from 0 to {len(self.networks_) - 1}, "
                f"not {model!r}"
            )
        self.selected_ = int(row)
        self.network_: GMDHNetwork = self.networks_[self.selected_]
        return self

    def predict(self, X: Data) -> Floats:
        """The active network's prediction for each row."""
        X = self._inputs(X)
        return self.network_.predict(X)

    def predict_interval(self, X: Data, level: float = 0.9) -> tuple[Floats, Floats]:
        """Lower and upper limits that should hold the share `level` of new measurements."""
        X = self._inputs(X)
        return self.network_.predict_interval(X, level)

    def predict_spread(self, X: Data, noise: Any = None) -> Floats:
        """Each prediction's standard deviation if its inputs have this noise, or the fit's."""
        X = self._inputs(X)
        return sensitivity.spread(self.network_, X, self.noise if noise is None else noise)

    def out_of_range(self, X: Data) -> Bools:
        """For each row, whether it is outside the fitted ranges, or unlike every measured row."""
        X = self._inputs(X)
        return self.network_.out_of_range(X)

    def contributions(self, X: Data, noise: Any = None) -> "pd.DataFrame":
        """Each input's share of the predictions' variation over X, and of that from noise."""
        X = self._inputs(X)
        return sensitivity.contributions(self.network_, X, self.noise if noise is None else noise)

    def _inputs(self, X: Data, reset: bool = False) -> Data:
        """Apply scikit-learn's rules. NaN is left for `Dataset`, which names its column and row."""
        if not reset:
            check_is_fitted(self, "networks_")
        if hasattr(X, "columns"):
            return validate_data(self, without(X, self._labels), reset=reset, skip_check_array=True)
        return validate_data(self, X, reset=reset, ensure_all_finite=False)

    def _job(self, X: Data, y: Data, sample_weight: Data, groups: Data, time: Data) -> Job:
        self._check_options()
        if self.independent_rows and (groups is not None or time is not None):
            raise InputError("independent_rows=True contradicts groups and time: drop one of them")
        splitter = None if isinstance(self.cv, Integral | None) else self.cv
        is_open = not self.independent_rows and all(v is None for v in (groups, time, splitter))
        self._labels = label_columns(X, codes_too=is_open)
        if is_open and self._labels:
            groups = X[self._labels[0]]
        table = checked_table(self._inputs(X, reset=True), y, sample_weight)
        job = Job(
            table,
            row_numbers=np.arange(len(table)),
            validation=Validation.stated(table, splitter, groups, time),
            splits=[],
            n_folds=int(self.cv) if isinstance(self.cv, Integral) else N_FOLDS,
            seed=int(check_random_state(self.random_state).randint(2**31)),
            rivals=parse_rivals(self.compare, table.columns),
            **{name: getattr(self, name) for name in Job.__annotations__ if hasattr(self, name)},
        ).on_distinct_rows()
        if Noise.of(self.noise, table.columns).exact:
            job = replace(job, noise=None)
        return job if self.independent_rows else job.with_detected_validation()

    def _check_options(self) -> None:
        check_scalar(self.effort, "effort", Real, min_val=0, include_boundaries="neither")
        if self.loss not in LOSSES:
            raise InputError(f"loss must be one of {', '.join(LOSSES)}, not {self.loss!r}")
        for name in "max_symbols", "max_neurons":
            if (limit := getattr(self, name)) is not None:
                check_scalar(limit, name, Integral, min_val=1)
        if self.max_time is not None:
            check_scalar(self.max_time, "max_time", Real, min_val=0, include_boundaries="neither")
        if not isinstance(self.algorithm, Algorithm | None):
            raise TypeError(
                f"algorithm must be a pymoo algorithm such as NSGA2(): {self.algorithm!r}"
            )
        if self.checkpoint is not None and not isinstance(self.random_state, Integral):
            raise ValueError("checkpoint needs a whole number as random_state, to resume with")

"""What the regressor and the classifier share."""

from collections.abc import Callable
from dataclasses import fields, replace
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from pymoo.core.algorithm import Algorithm
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_random_state, check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data

from ..arrays import Bools, Data
from ..errors import InputError
from ..formula.columns import Columns
from ..formula.dataset import Dataset
from ..network import NetworkSet
from ..robust import sensitivity
from ..robust.uncertainty import Noise, without_columns
from .design import Design
from .intake import Intake, checked_table, holds_text, without
from .job import N_FOLDS, Job
from .trust import Unseen, trusted
from .validation import Validation

if TYPE_CHECKING:
    import pandas as pd


class FrontEstimator(BaseEstimator):
    """It holds one front of models or, with several targets or classes, `estimators_` that do."""

    estimators_: list[Self]
    network_: Any  # a `GMDHNetwork`, or the `NetworkSet` of the `estimators_`
    _targets: tuple[str, ...] = ()  # if there are several. None of them is an input

    def select(self, model: int | str) -> Self:
        """Make a model active: a row of `front_`, "short", or a design point from "A" to "D"."""
        check_is_fitted(self, "network_")
        if hasattr(self, "estimators_"):
            return self._gather([estimator.select(model) for estimator in self.estimators_])
        rows = {point: row for row, points in enumerate(self.front_["point"]) for point in points}
        row = (rows | {"short": self.front_["short"].argmax()}).get(model, model)
        if not isinstance(row, Integral) or not 0 <= int(row) < len(self.networks_):
            raise InputError(
                f"model must be short, A, B, C, D or a row from 0 to {len(self.networks_) - 1}, "
                f"not {model!r}"
            )
        self.selected_ = int(row)
        self.network_ = self.networks_[self.selected_]
        return self

    def out_of_range(self, X: Data) -> Bools:
        """For each row, whether it is outside the fitted ranges, or unlike every measured row.

        A row with a gap or an unseen level is flagged too.
        """
        X = self._inputs(X)
        return self._active().out_of_range(X)

    def contributions(self, X: Data, noise: Any = None) -> "pd.DataFrame":
        """Each input's share of the predictions' variation over X, and of that from noise."""
        import pandas as pd

        shares = self._sensitivities(sensitivity.contributions, X, noise)
        if len(shares) == 1:
            return shares[0]
        return pd.concat(shares, axis=1, keys=self._active().names)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _each(self, function: Callable[[Self], Any]) -> list[Any]:
        return [function(estimator) for estimator in getattr(self, "estimators_", [self])]

    def _active(self) -> NetworkSet:
        return NetworkSet(tuple(self._each(lambda own: own.network_)))

    def _sensitivities(self, measure: Callable[..., Any], X: Data, noise: Any) -> list[Any]:
        """For each active model, under this noise or else the fit's."""
        X = self._inputs(X)
        return self._each(
            lambda own: measure(own.network_, X, own._noise_for(own.network_.columns, noise))
        )

    def _noise_for(self, columns: Columns, noise: Any = None) -> Any:
        """Users state it for the columns of their X, of which a model may have fewer."""
        noise = self.noise if noise is None else noise
        dropped = set(self._left_out) - {columns.target}
        return without_columns(noise, list(self.column_roles_), dropped) if dropped else noise

    def _forget(self) -> None:
        """An earlier fit may have had other attributes."""
        for name in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, name)

    def _gather(self, estimators: list[Self]) -> Self:
        self.estimators_ = estimators
        self.network_ = self._active()
        return self

    def _adopt(self, found: Design, job: Job, unseen: Unseen | None = None) -> Self:
        front = found.front
        self.networks_ = trusted(front, job.table, unseen)
        self.front_, self.reason_, self.history_ = front.table(), front.reason(), found.history
        self.front_["symbols"] = [network.n_symbols for network in self.networks_]
        self.tradeoff_ = None if job.noise is None else front.tradeoff()
        self.contradictions_: list[str] = []
        self.network_ = self.networks_[0]
        return self.select(front.overall.chosen)

    def _inputs(self, X: Data, reset: bool = False) -> Data:
        """Apply scikit-learn's rules. Infinity is left for `Dataset`, which names its place."""
        if not reset:
            check_is_fitted(self, "network_")
        if hasattr(X, "columns"):
            X = without(X, self._left_out)
        elif not holds_text(X):
            return validate_data(self, X, reset=reset, ensure_all_finite=False)
        return validate_data(self, X, reset=reset, skip_check_array=True)

    def _table(
        self, X: Data, y: Data, sample_weight: Data, groups: Data, time: Data
    ) -> tuple[Dataset, Validation]:
        """The checked rows, and the validation that is stated or that a label column gives."""
        self._check_options()
        if self.independent_rows and (groups is not None or time is not None):
            raise InputError("independent_rows=True contradicts groups and time: drop one of them")
        splitter = None if isinstance(self.cv, Integral | None) else self.cv
        is_open = all(stated is None for stated in (groups, time, splitter))
        labels_as = "category" if self.independent_rows else "groups" if is_open else "label"
        X = X if hasattr(X, "columns") else self._inputs(X, reset=True)
        intake = Intake.of(X, y, self.categorical_features, labels_as, self._targets)
        intake = intake.with_shape(self.monotonic_cst, getattr(self, "target_range", None))
        self.column_roles_, self._left_out = intake.roles, [*intake.left_out, *self._targets]
        table = checked_table(self._inputs(X, reset=True), y, sample_weight, intake.columns)
        groups = intake.groups if is_open else groups
        return table, Validation.stated(table, splitter, groups, time)

    def _job(self, table: Dataset, validation: Validation, **settings: Any) -> Job:
        parameters = {f.name: getattr(self, f.name) for f in fields(Job) if hasattr(self, f.name)}
        job = Job(
            table,
            row_numbers=np.arange(len(table)),
            validation=validation,
            splits=[],
            n_folds=int(self.cv) if isinstance(self.cv, Integral) else N_FOLDS,
            seed=int(check_random_state(self.random_state).randint(2**31)),
            **parameters | {"noise": self._noise_for(table.columns)} | settings,
        ).on_distinct_rows()
        if Noise.of(job.noise, table.columns).exact:
            job = replace(job, noise=None)
        return job if self.independent_rows else job.with_detected_validation()

    def _check_options(self) -> None:
        check_scalar(self.effort, "effort", Real, min_val=0, include_boundaries="neither")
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

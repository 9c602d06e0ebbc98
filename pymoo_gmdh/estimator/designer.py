"""The parameters and the fronts that regressions and classifiers share.

Nothing here needs scikit-learn, so that the command can fit without its slow import.
"""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, fields, replace
from numbers import Integral
from os import PathLike
from typing import Any, Self

import numpy as np
from pymoo.core.algorithm import Algorithm

from ..arrays import Data
from ..errors import InputError
from ..formula.columns import Columns
from ..formula.dataset import Dataset
from ..network import NetworkSet
from ..parallel import Cluster, one_blas_thread
from ..robust.uncertainty import Noise, without_columns
from .design import Design
from .intake import Intake, checked_table, without
from .job import N_FOLDS, Job
from .trust import Unseen, trusted
from .validation import Validation


@dataclass(eq=False, repr=False)
class Designer:
    """Once fitted, it holds a front or, with several targets or classes, `estimators_` that do."""

    noise: Any = None
    _: KW_ONLY
    noisy_inputs: bool = False
    cv: Any = N_FOLDS
    independent_rows: bool = False
    categorical_features: Any = None
    monotonic_cst: Any = None
    max_symbols: int | None = None
    max_neurons: int | None = None
    max_time: float | None = None
    effort: float = 1.0
    algorithm: Algorithm | None = None
    n_jobs: int | None = None
    cluster: Cluster | None = None
    checkpoint: str | PathLike[str] | None = None
    random_state: Any = None

    _targets = tuple[str, ...]()  # if there are several. None of them is an input

    def select(self, model: int | str) -> Self:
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
        self.network_: Any = self.networks_[self.selected_]  # or the `estimators_`' `NetworkSet`
        return self

    def _each(self, function: Callable[[Self], Any]) -> list[Any]:
        return [function(estimator) for estimator in getattr(self, "estimators_", [self])]

    def _active(self) -> NetworkSet:
        return NetworkSet(tuple(self._each(lambda own: own.network_)))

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
        self.estimators_: list[Self] = estimators
        self.network_ = self._active()
        return self

    def _adopt(self, found: Design, job: Job, unseen: Unseen | None = None) -> Self:
        front = found.front
        with one_blas_thread:
            self.networks_ = trusted(front, job.table, unseen)
        self.front_, self.reason_, self.history_ = front.table(), front.reason(), found.history
        self.front_["symbols"] = [network.n_symbols for network in self.networks_]
        self.tradeoff_ = None if job.noise is None else front.tradeoff()
        self.contradictions_: list[str] = []
        self.network_ = self.networks_[0]
        return self.select(front.overall.chosen)

    def _inputs(self, X: Data, reset: bool = False) -> Data:
        """A frame's columns that are inputs."""
        return without(X, self._left_out)

    def _seed(self) -> int:
        return int(np.random.RandomState(self.random_state).randint(2**31))

    def _table(
        self, X: Data, y: Data, sample_weight: Data, groups: Data, time: Data
    ) -> tuple[Dataset, Validation]:
        """The checked rows, and the validation that is stated or that a label column gives."""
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
            seed=self._seed(),
            **parameters | {"noise": self._noise_for(table.columns)} | settings,
        ).on_distinct_rows()
        if Noise.of(job.noise, table.columns).exact:
            job = replace(job, noise=None)
        return job if self.independent_rows else job.with_detected_validation()

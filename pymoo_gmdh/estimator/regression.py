"""Fitting numeric targets: the steps of `GMDHRegressor.fit`, which the command runs too."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ..arrays import Data
from ..errors import InputError
from .budget import Monitor
from .contradictions import contradictions
from .design import design
from .designer import Designer
from .gross_errors import outlier_table, screened
from .intake import require_aligned
from .job import LOSSES
from .outer import hold_out, outer_splits, regression_folds
from .progress import Progress
from .rivals import parse_rivals
from .targets import parameters_for, targets_of


@dataclass(eq=False, repr=False, kw_only=True)
class RegressionDesigner(Designer):
    """`GMDHRegressor` describes the parameters and the attributes."""

    intervals: bool = False
    keep_outliers: bool = False
    compare: Mapping[str, str] | None = None
    loss: str = "auto"
    target_range: Any = None

    def fit(
        self,
        X: Data,
        y: Data,
        sample_weight: Data = None,
        groups: Data = None,
        monitor: Monitor | None = None,
        time: Data = None,
    ) -> Self:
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

    def _fit_each(
        self, X: Data, targets: dict[str, Data], monitor: Monitor | None, **rows: Data
    ) -> Self:
        progress, estimators = Progress(monitor, len(targets)), []
        for name, y in targets.items():
            own = copy(self)
            vars(own).update(parameters_for(name, list(targets), vars(self)), _targets=(*targets,))
            estimators.append(own.fit(X, y, monitor=progress.part(), **rows))
        self.column_roles_, self._left_out = own.column_roles_, own._left_out
        self._inputs(X, reset=True)
        return self._gather(estimators)

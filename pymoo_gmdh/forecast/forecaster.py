"""The estimator for a series."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from ..arrays import Data, Floats
from ..errors import InputError
from ..files import write_atomically
from ..options import check_count
from ..parallel import one_blas_thread
from . import model_file, reading, text
from .calendar import Calendar
from .finishing import finished
from .model import Recursion
from .search import RecipeSearch
from .series import Series

LEAST_VALUES = 10
USUAL_HORIZON = 10, 24  # one and a half seasons, within these limits
LONGEST_HORIZON = 100_000


class GMDHForecaster(BaseEstimator):
    """A formula in earlier values of a series and of other inputs, and forecasts from it.

    >>> forecaster = GMDHForecaster().fit(5 + 2 * np.arange(30))
    >>> forecaster.predict(3).round(6)
    array([65., 67., 69.])

    Parameters:

    - `period`: the steps in a season, or 1 for none. By default it follows from the dates in the
      index of y, and is 1 without them.
    - `horizon`: the steps ahead over which formulas are judged. Forecasts may go further.
    - `random_state`: accepted like any estimator's. No step draws a random number.

    Attributes after `fit`:

    - `period_`, `horizon_`: those that were used.
    - `input_names_`: the inputs that the formula uses, whose future values it needs.
    - `input_ranges_`: the least and the greatest fitted value of each input, by name.
    - `errors_`: for each step, the `rmse` and `mae` from rolling origins, beside `naive_rmse` and
      `naive_mae`. The formula was chosen and fitted again before each block of origins.
    - `history_`, `gaps_`: the series in order, and the times at which it has no value.
    """

    def __init__(
        self, period: int | None = None, *, horizon: int | None = None, random_state: Any = None
    ) -> None:
        self.period = period
        self.horizon = horizon
        self.random_state = random_state

    def fit(self, y: Data, X: Data = None, time: Data = None) -> GMDHForecaster:
        """Choose and fit a formula. X has a row for each value of y, and NaN marks a gap.

        `time` holds each row's date or number; by default, any dates in the index of y. The rows
        may then come in any order, and a missing time is a gap.
        """
        columns = reading.columns_of(y, X)
        rows = reading.rows_of(y, X, columns, list(range(len(columns.inputs))))
        if (count := np.isfinite(rows[0]).sum()) < LEAST_VALUES:
            raise InputError(
                f"a forecast needs at least {LEAST_VALUES} values, "
                f"but {columns.target!r} has {count}"
            )
        rows, calendar = reading.on_calendar(rows, reading.dates_of(y, time))
        period, horizon = self._settings(calendar)
        series = Series(rows[0], rows[1:], period)
        series = series.before(series.origins[-1])
        with one_blas_thread, np.errstate(all="ignore"):  # a candidate that overflows scores badly
            search = RecipeSearch(series, horizon)
            recipe = search.best(before=len(series))
            fit = finished(recipe, series, search.horizon)
            self.model_ = Recursion.of(fit, series, search.backtest(recipe))
            self.errors_ = search.held_out().errors(series)
        self.columns_, self.calendar_ = columns, calendar
        self.period_, self.horizon_ = period, horizon
        self.history_ = pd.Series(series.y, self._index(0, len(series)), name=columns.target)
        self.input_ranges_ = {
            name: (np.fmin.reduce(values), np.fmax.reduce(values))
            for name, values in zip(columns.inputs, series.X, strict=True)
        }
        return self._update(rows[:, len(series) :])

    def predict(self, horizon: int | None = None, X: Data = None) -> Floats:
        """The next `horizon` values. X holds the inputs at those times, if the formula uses any."""
        return self.forecast(horizon, X)["forecast"].to_numpy(copy=True)

    def predict_interval(
        self, horizon: int | None = None, X: Data = None, level: float = 0.9
    ) -> tuple[Floats, Floats]:
        """Lower and upper limits for each step, which should hold it with the chance `level`."""
        _, lower, upper = self.forecast(horizon, X, level).to_numpy(copy=True).T
        return lower, upper

    def forecast(
        self, horizon: int | None = None, X: Data = None, level: float = 0.9
    ) -> pd.DataFrame:
        """The `forecast` with its `lower` and `upper` limits, indexed by time."""
        check_is_fitted(self, "model_")
        if horizon is None:
            horizon = self.horizon_ if X is None else len(X)
        horizon, now = check_count("horizon", horizon, 1, LONGEST_HORIZON), self.model_.time
        future = np.full((len(self.columns_.inputs), horizon), np.nan)
        if X is not None:
            if not self.columns_.inputs:
                raise InputError("the forecaster was fitted without inputs, so it can't use X")
            given = reading.input_rows(X, self.columns_, self.model_.rule.used_inputs, len(X))
            times = reading.times_of(X, self.calendar_, now)
            future = reading.in_order(given, times, now, now + horizon)
        if (lacking := np.isnan(future[self.model_.rule.used_inputs]).any(axis=0)).any():
            raise InputError(
                f"the formula uses {self._listed_inputs()}: pass as X the values for the next "
                f"{horizon} steps. The first that is missing is step {lacking.argmax() + 1}"
            )
        with np.errstate(all="ignore"):
            values = self.model_.forecast(future, level)
        return pd.DataFrame(values.T, self._index(now, horizon), ["forecast", "lower", "upper"])

    def update(self, y: Data, X: Data = None) -> GMDHForecaster:
        """Take in the values that came next, so that forecasts start after them.

        The formula stays as it is. It forecasts across any gap.
        """
        check_is_fitted(self, "model_")
        if X is None and self.input_names_:
            raise InputError(f"the formula uses {self._listed_inputs()}: pass their values as X")
        rows = reading.rows_of(y, X, self.columns_, self.model_.rule.used_inputs)
        times = reading.times_of(y, self.calendar_, now := self.model_.time)
        if (times < now).any():
            raise InputError(f"new values must have dates from {self.calendar_.label(now)} on")
        end = int(times.max(initial=now - 1)) + 1
        return self._update(reading.in_order(rows, times, now, end))

    def formula(self) -> str:
        """The model as Python assignments for one step, with its season and its starting level."""
        check_is_fitted(self, "model_")
        return text.render(self.model_, self.columns_, self.calendar_)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the formula and the latest values as JSON, whole or not at all."""
        check_is_fitted(self, "model_")
        parts = self.model_, self.columns_, self.calendar_, self.period_, self.horizon_
        write_atomically(path, model_file.encode(model_file.Saved(*parts)))

    @classmethod
    def load(cls, path: str | PathLike[str]) -> GMDHForecaster:
        """Read a saved forecaster, which has no `errors_` or `history_`. Nothing in it is run."""
        try:
            saved = model_file.decode(Path(path).read_text(encoding="utf-8-sig"))
        except (InputError, UnicodeError) as error:
            raise InputError(f"cannot open the forecaster {path}: {error}") from None
        self = cls(saved.period, horizon=saved.horizon)
        self.model_, self.columns_, self.calendar_, self.period_, self.horizon_ = saved
        return self

    @property
    def input_names_(self) -> tuple[str, ...]:
        return tuple(self.columns_.inputs[j] for j in self.model_.rule.used_inputs)

    @property
    def gaps_(self) -> pd.Index:
        return self.history_.index[self.history_.isna()]

    def _settings(self, calendar: Calendar) -> tuple[int, int]:
        """The period and the horizon."""
        period = calendar.period if self.period is None else check_count("period", self.period, 1)
        if self.horizon is None:
            return period, int(np.clip(1.5 * period, *USUAL_HORIZON))
        return period, check_count("horizon", self.horizon, 1, LONGEST_HORIZON)

    def _update(self, rows: Floats) -> GMDHForecaster:
        y, now = rows[0], self.model_.time
        self.model_ = self.model_.after(y, rows[1:])
        if hasattr(self, "history_") and len(y):
            added = pd.Series(y, self._index(now, len(y)), name=self.columns_.target)
            self.history_ = pd.concat([self.history_, added])
        return self

    def _index(self, first: int, count: int) -> pd.Index:
        return pd.Index(self.calendar_.dates(first + np.arange(count)), name="time")

    def _listed_inputs(self) -> str:
        return ", ".join(map(repr, self.input_names_))

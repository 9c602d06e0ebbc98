"""Users' series, checked and put on a calendar."""

import numpy as np
import pandas as pd

from ..arrays import Data, Floats, Ints
from ..errors import InputError
from ..formula.columns import Columns, target_name
from ..formula.dataset import LARGEST
from .calendar import Calendar, Cite, Dates


def dates_of(values: Data, time: Data = None) -> Dates | None:
    """Those in `time`, or else any dates or periods in the index of a Series or a frame."""
    index: Data = getattr(values, "index", None) if time is None else pd.Index(time)
    if isinstance(index, pd.PeriodIndex):
        index = index.to_timestamp()
    if isinstance(index, pd.Index) and index.inferred_type in ("date", "datetime"):
        index = pd.DatetimeIndex(index)
    if not isinstance(index, pd.DatetimeIndex) and time is None:
        return None
    if len(index) != len(values):
        raise InputError(f"time needs a value for each of {len(values)} rows, but has {len(index)}")
    if index.hasnans:
        raise InputError(f"row {index.isna().argmax()} (counted from 0) has no time")
    if not isinstance(index, pd.DatetimeIndex):
        if index.dtype.kind not in "iuf" or not np.isfinite(index).all():
            raise InputError(f"time must hold dates or finite numbers, not {index.dtype} values")
        return index.to_numpy(float)
    if index.tz is not None and len(index):  # when clocks change, days stay even in local time
        local = index.tz_localize(None)
        index = (
            local if len(set(local.time)) == 1 else index.tz_convert(None) + index.max().utcoffset()
        )
    return index.round("s").to_numpy("M8[s]")


def on_calendar(rows: Floats, dates: Dates | None) -> tuple[Floats, Calendar]:
    """The rows in order from the target's first value, and the calendar that starts there."""
    calendar, times = Calendar(), np.arange(rows.shape[1])
    if dates is not None:
        calendar = Calendar.of(dates, cite_in(dates))
        times = calendar.times(dates, cite_in(dates))
    first = int(times[np.isfinite(rows[0])].min())
    return in_order(rows, times, first, int(times.max()) + 1), calendar.from_time(first)


def cite_in(dates: Dates) -> Cite:
    return lambda k: f"{str(dates[k]).removesuffix('T00:00:00')} (row {k})"


def columns_of(y: Data, X: Data) -> Columns:
    if X is None:
        return Columns((), target_name(y))
    return Columns.of(_frame(X), y)


def rows_of(y: Data, X: Data, columns: Columns, wanted: list[int]) -> Floats:
    """The target and then the inputs (1 + inputs, times), with NaN in the gaps."""
    if np.ndim(y) == 0 or np.shape(y)[1:] not in ((), (1,)):
        raise InputError(f"y must be one series of values, but has the shape {np.shape(y)}")
    target = _with_gaps(
        _frame(y).set_axis([columns.target], axis=1), Columns((columns.target,)), [0]
    )
    inputs, own, theirs = input_rows(X, columns, wanted, len(y)), dates_of(y), dates_of(X)
    if own is not None and theirs is not None and not np.array_equal(own, theirs):
        raise InputError("X and y must have the same dates, in the same order")
    return np.vstack([target, inputs])


def input_rows(X: Data, columns: Columns, wanted: list[int], n_times: int) -> Floats:
    """(inputs, times), with NaN in the gaps and for inputs that aren't `wanted`."""
    values = np.full((len(columns.inputs), n_times), np.nan)
    if wanted:
        if len(X := _frame(X)) != n_times:
            raise InputError(f"X needs a row for each of {n_times} times, but has {len(X)}")
        values[wanted] = _with_gaps(X, columns, wanted)
    return values


def times_of(values: Data, calendar: Calendar, first: int) -> Ints:
    """Each row's time: by its date if both have dates, or else counted from `first`."""
    if (dates := dates_of(values)) is None or calendar.unit == "number":
        return first + np.arange(len(values))
    return calendar.times(dates, cite_in(dates))


def in_order(values: Floats, times: Ints, first: int, end: int) -> Floats:
    """Rows of values at each time from `first` to before `end`, with NaN where there is none."""
    placed, within = np.full((len(values), end - first), np.nan), (first <= times) & (times < end)
    placed[:, times[within] - first] = values[:, within]
    return placed


def _frame(values: Data) -> pd.DataFrame:
    if isinstance(values, pd.DataFrame | pd.Series):
        return pd.DataFrame(values)
    if np.ndim(values) not in (1, 2):
        raise InputError(
            f"X must be a frame or an array of the shape (times, inputs), not {np.shape(values)}"
        )
    array = values if np.ma.isMaskedArray(values) else np.asarray(values)
    return pd.DataFrame(array, columns=getattr(values, "columns", None))


def _with_gaps(frame: pd.DataFrame, columns: Columns, wanted: list[int]) -> Floats:
    values = columns.read(frame, wanted, gaps=True).T
    for j, size in zip(wanted, np.nan_to_num(np.abs(values)).max(axis=1, initial=0), strict=True):
        if size and not 1 / LARGEST <= size <= LARGEST:
            raise InputError(
                f"the largest size in column {columns.inputs[j]!r} is {size:.3g}: "
                "check that value, or use other units"
            )
    return values

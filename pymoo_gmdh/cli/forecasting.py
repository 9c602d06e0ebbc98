"""The work of `forecast`: from a table, or a saved forecaster, to a table of forecasts."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from ..arrays import Ints
from ..errors import InputError
from ..files import write_atomically
from ..forecast import GMDHForecaster
from ..forecast.calendar import Calendar, Dates
from ..forecast.reading import in_order
from .console import command_line, tell
from .folder import FORECAST, FORECAST_PLOT, MODEL, REPORT, ResultsFolder, recover
from .output import csv_bytes, for_excel
from .progress import compile_notice
from .tables import Table, input_matrix
from .tables.dates import TimeColumns
from .tables.inputs import measured_columns
from .tables.messages import counted, listed, quoted
lazy from .forecast_report import describe, draw, picture, render
lazy from .summary import summarise


@dataclass(frozen=True)
class ForecastRequest:
    """The options of `forecast`, with the table that `--future` names."""

    horizon: int | None
    level: float
    future: Table | None
    target: str | None
    inputs: Sequence[str]
    time: Sequence[str]
    first: str | None
    period: int | None


def forecast_table(
    table: Table, source: str, request: ForecastRequest, folder: ResultsFolder
) -> str:
    """Fit, forecast and write the results. Returns what the terminal shows."""
    if request.target is None:
        raise InputError("Give --target: the name of the column to forecast.")
    target = table.column(request.target).name
    tell(*table.notes)
    forecaster, dates, notes = _fitted(table, target, request)
    tell(*notes)
    if request.future:
        inputs = _ahead(forecaster, request.future, None, request)
    else:
        inputs = _ahead(forecaster, table, forecaster.calendar_.times(dates, str), request)
    forecast = forecaster.forecast(request.horizon, inputs, request.level)

    sections = describe(forecaster, forecast, request.level, inputs)
    figure = draw(forecaster, forecast, request.level, table.column(target).unit)
    page = render(f"{target} from {source}", sections, figure, [*table.notes, *notes])
    forecaster.save(folder.draft / MODEL)
    rows = _csv(forecaster, forecast, request.level, table.decimal if table.separator else ".")
    write_atomically(folder.draft / FORECAST, for_excel(rows))
    write_atomically(folder.draft / FORECAST_PLOT, picture(figure))
    write_atomically(folder.draft / REPORT, page.encode(errors="replace"))
    saved = folder.publish(complete=True)
    again = command_line(
        "forecast", str(saved), "--horizon", str(len(forecast)), "--future", "TABLE"
    )
    return (
        f"\n{summarise(sections.values())}\n\n"
        f"Wrote {FORECAST}, {FORECAST_PLOT}, {MODEL} and {REPORT} in {saved}. "
        f"To go on from newer rows:\n\n  {again}"
    )


def forecast_saved(path: Path, request: ForecastRequest) -> bytes:
    """The forecasts as CSV."""
    for option in "target", "inputs", "period":
        if getattr(request, option):
            raise InputError(f"--{option} is for a table: a saved forecaster has its own.")
    path = path / MODEL if path.is_dir() else path
    recover(path.parent)
    forecaster = GMDHForecaster.load(path)
    with compile_notice():
        inputs = _ahead(forecaster, request.future, None, request)
        forecast = forecaster.forecast(request.horizon, inputs, request.level)
    return _csv(forecaster, forecast, request.level, ".")


def _fitted(
    table: Table, target: str, request: ForecastRequest
) -> tuple[GMDHForecaster, Dates, list[str]]:
    """The forecaster, each row's date, and notes on what was used."""
    y, notes = table.column(target).values, input_matrix(table, [target])[1]
    times = _time_columns(table, target, request)
    if times is None:
        dates, calendar = 1.0 + np.arange(len(y)), Calendar()
        notes.append("Found no dates, so took the rows as even steps, the oldest first.")
    else:
        dates = times.read(lambda dates: Calendar.of(dates, times.cite), request.first)
        calendar = Calendar.of(dates, times.cite)
        newest_first = ", newest first" * bool(dates[0] > dates[-1])
        notes.append(
            f"Took the times from {times.name}, in steps of {calendar.step_name}{newest_first}."
        )
    is_past = dates <= dates[np.isfinite(y)].max()
    reserved = [target, *(column.name for column in (times.columns if times else ()))]
    names, input_notes = _input_names(table, reserved, ~is_past, request)
    values, cell_notes = input_matrix(table, names)
    X = pd.DataFrame(values[is_past], columns=names) if names else None
    forecaster = GMDHForecaster(request.period, horizon=request.horizon)
    with compile_notice():
        forecaster.fit(pd.Series(y[is_past], name=target), X, time=dates[is_past])
    notes += [*input_notes, *cell_notes]
    for name, gaps in zip(names, np.isnan(values.T) & is_past, strict=True):
        if gaps.any():
            notes.append(f"Bridged the gaps in {quoted(name)} ({table.place(gaps)}) with lines.")
    return forecaster, dates, notes


def _time_columns(table: Table, target: str, request: ForecastRequest) -> TimeColumns | None:
    if list(request.time) == ["none"] and "none" not in table.names:
        return None
    if request.time:
        return TimeColumns.named(table, table.split(request.time))
    return TimeColumns.found(table, but=[target])


def _input_names(
    table: Table, reserved: list[str], is_future: np.ndarray, request: ForecastRequest
) -> tuple[list[str], list[str]]:
    """Those in `--inputs`, or else the measurements that have future values; and notes."""
    if request.inputs:
        names = [table.column(name).name for name in table.split(request.inputs)]
        if taken := [name for name in names if name in reserved]:
            raise InputError(
                f"{quoted(taken[0])} is the target or the time: drop it from --inputs."
            )
        return names, []
    measured = [column for column in measured_columns(table) if column.name not in reserved]
    if request.future:
        names = [c.name for c in measured if c.name in request.future.names]
    else:
        names = [c.name for c in measured if np.isfinite(c.values[is_future]).any()]
    notes = [f"Tried as inputs: {listed(names, quoted)}."] if names else []
    if others := [column.name for column in measured if column.name not in names]:
        notes.append(
            f"Left out {listed(others, quoted)}: an input needs future values. To use it, add "
            f"rows with those and no {quoted(reserved[0])}, or give them in --future TABLE."
        )
    return names, notes


def _ahead(
    forecaster: GMDHForecaster, table: Table | None, times: Ints | None, request: ForecastRequest
) -> pd.DataFrame | None:
    """Take in the table's newer values of the target, and give the inputs for the steps after."""
    target, names = forecaster.columns_.target, list(forecaster.input_names_)
    horizon, now = request.horizon or forecaster.horizon_, forecaster.model_.time
    values = np.full((len(names), horizon), np.nan)
    if table is not None:
        given, notes = input_matrix(table, names)
        if times is None:
            times = _times(forecaster, table, request)
            tell(*table.notes, *notes)
        has_target = target in table.names and np.isfinite(table.column(target).values).any()
        y = input_matrix(table, [target])[0][:, 0] if has_target else np.full(len(times), np.nan)
        if (end := int(times[np.isfinite(y)].max(initial=now - 1)) + 1) > now:
            rows = in_order(np.vstack([y, given.T]), times, now, end)
            forecaster.update(rows[0], pd.DataFrame(rows[1:].T, columns=names) if names else None)
            n_gaps, last = int(np.isnan(rows[0]).sum()), forecaster.calendar_.label(end - 1)
            gaps = f", and forecast across {counted(n_gaps, 'missing one')}" * bool(n_gaps)
            tell(f"Took in {counted(end - now - n_gaps, 'newer value')}, up to {last}{gaps}.")
        values, now = in_order(given.T, times, end, end + horizon), end
    if (lacking := np.isnan(values)).any():
        missing = [name for name, own in zip(names, lacking, strict=True) if own.any()]
        when = listed(now + np.flatnonzero(lacking.any(axis=0)), forecaster.calendar_.label, 3)
        raise InputError(
            f"The formula needs future values of {listed(missing, quoted)}, and has none for "
            f"{when}: give them in --future TABLE, or lower --horizon."
        )
    return pd.DataFrame(values.T, columns=names) if names else None


def _times(forecaster: GMDHForecaster, table: Table, request: ForecastRequest) -> Ints:
    """The time of each row of a further table. Without dates, its rows come next."""
    calendar, now = forecaster.calendar_, forecaster.model_.time
    if (columns := _time_columns(table, forecaster.columns_.target, request)) is None:
        tell(f"Found no dates among the future rows, so took the first as {calendar.label(now)}.")
        return now + np.arange(table.shape[0])
    dates = columns.read(lambda dates: calendar.times(dates, columns.cite), request.first)
    return calendar.times(dates, columns.cite)


def _csv(forecaster: GMDHForecaster, forecast: pd.DataFrame, level: float, decimal: str) -> bytes:
    """A table with decimal commas gets them back, and semicolons."""
    label, now = forecaster.calendar_.label, forecaster.model_.time
    rows = [
        [label(now + step), *(f"{value:.12g}".replace(".", decimal) for value in values)]
        for step, values in enumerate(forecast.to_numpy().tolist())
    ]
    names = "time", "forecast", f"lower_{100 * level:g}", f"upper_{100 * level:g}"
    return csv_bytes([names, *rows], ";" if decimal == "," else ",")

"""What a forecast found, for the terminal and for the report."""

import io
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ..forecast import GMDHForecaster
from ..forecast.encoding import least_for_season
from ..plots import plot_forecast, style
from .blocks import Block, Grid, Listing, Prose, Section, number
from .console import run_settings
from .drawing import data_url, drawing
from .pages import template
from .tables.messages import counted, listed, quoted

SHOWN_STEPS = 24  # of a longer forecast, whose last is shown too
SHOWN_ERRORS = 6  # steps, from the first to the last
DOTS_AN_INCH = 150


def describe(
    forecaster: GMDHForecaster, forecast: pd.DataFrame, level: float, inputs: pd.DataFrame | None
) -> dict[str, Section]:
    """`inputs` are the future ones."""
    table = _forecasts(forecaster, forecast, level)
    return {
        "formula": Section("The formula", [*_formula(forecaster), *_cautions(forecaster)]),
        "forecast": Section("The forecast", [*table, *_strays(forecaster, inputs)]),
        "errors": Section("Errors from rolling origins", list(_errors(forecaster))),
    }


def draw(forecaster: GMDHForecaster, forecast: pd.DataFrame, level: float, unit: str) -> Figure:
    name = forecaster.columns_.target
    history = forecaster.history_.rename(f"{name} ({unit})" if unit and unit not in name else name)
    figure = Figure(style.SIZE, layout="constrained")
    plot_forecast(history, forecast, level, ax=figure.subplots())
    return figure


def picture(figure: Figure) -> bytes:
    with drawing():
        figure.savefig(image := io.BytesIO(), format="png", dpi=DOTS_AN_INCH)
    return image.getvalue()


def render(
    title: str, sections: Mapping[str, Section], figure: Figure, notes: Sequence[str]
) -> str:
    with drawing():
        pictures = {"forecast": data_url(figure)}
    return template("forecast.html.jinja").render(
        title=title, sections=sections, pictures=pictures, notes=notes, settings=run_settings()
    )


def _formula(forecaster: GMDHForecaster) -> Iterator[Block]:
    history, label = forecaster.history_, forecaster.calendar_.label
    period, used = forecaster.period_, forecaster.input_names_
    season = f"A season of {period} steps was tried." if period > 1 else ""
    yield Prose(
        f"{quoted(forecaster.columns_.target)} has {counted(int(history.count()), 'value')}, from "
        f"{label(0)} to {label(len(history) - 1)}. "
        + (season or "No season was tried: if it has one, give its steps as --period.")
    )
    yield Listing(forecaster.formula().splitlines())
    if unused := [name for name in forecaster.columns_.inputs if name not in used]:
        yield Prose(
            f"It does without {listed(unused, quoted)}, which didn't improve the forecasts."
        )


def _cautions(forecaster: GMDHForecaster) -> Iterator[Prose]:
    history, period = forecaster.history_, forecaster.period_
    if len(gaps := np.flatnonzero(history.isna())):
        yield Prose(
            f"There is no value for {listed(gaps, forecaster.calendar_.label, 12)}. Gaps are "
            "bridged where the formula reads them, and are never fitted or scored.",
            is_caution=True,
        )
    if period > 1 and history.count() < (least := least_for_season(period)):
        yield Prose(f"Its season can't be estimated from fewer than {least} values.", True)


def _forecasts(forecaster: GMDHForecaster, forecast: pd.DataFrame, level: float) -> Iterator[Block]:
    label, now, horizon = forecaster.calendar_.label, forecaster.model_.time, len(forecast)
    steps = sorted({*range(min(horizon, SHOWN_STEPS)), horizon - 1})
    rows = [[label(now + step), *map(number, forecast.iloc[step])] for step in steps]
    share = f"{100 * level:g}%"
    yield Grid("forecast", ["Time", "Forecast", f"Lower {share}", f"Upper {share}"], rows)
    if len(steps) < horizon:
        yield Prose(f"These are the first {SHOWN_STEPS} steps of {horizon:,}, and the last.")
    if forecaster.input_names_:
        yield Prose("The intervals take the future inputs to be exactly as given.")


def _strays(forecaster: GMDHForecaster, inputs: pd.DataFrame | None) -> Iterator[Prose]:
    for name in forecaster.input_names_ if inputs is not None else ():
        low, high = forecaster.input_ranges_[name]
        if not inputs[name].between(low, high).all():  # type: ignore[index]
            yield Prose(
                f"Some future values of {quoted(name)} lie outside those that were fitted, "
                f"{number(low)} to {number(high)}: there its effect is extrapolated.",
                is_caution=True,
            )


def _errors(forecaster: GMDHForecaster) -> Iterator[Block]:
    errors, is_seasonal = forecaster.errors_, forecaster.period_ > 1
    choice = " or the one a season earlier, whichever did better" * is_seasonal
    yield Prose(
        "Each of these forecasts came from a formula that was chosen and fitted on earlier values "
        f"only. The naive forecast repeats the last known value{choice}."
    )
    shown = errors.iloc[
        np.unique(np.linspace(0, len(errors) - 1, SHOWN_ERRORS).round().astype(int))
    ]
    rows = [
        [
            str(step),
            str(int(own["origins"])),
            *map(number, own[["rmse", "naive_rmse", "mae", "naive_mae"]]),
        ]
        for step, own in shown.iterrows()
    ]
    yield Grid("errors", ["Steps ahead", "Origins", "RMSE", "Naive RMSE", "MAE", "Naive MAE"], rows)
    ours, theirs = errors["origins"] @ errors[["mae", "naive_mae"]]
    if theirs > 0:
        ratio = f"Over all steps, the MAE is {ours / theirs:.2f} times the naive one"
        is_worse = bool(ours >= theirs)
        yield Prose(f"{ratio}{': here the formula was no better' * is_worse}.", is_worse)
    if (last := int(errors.index[-1])) < forecaster.horizon_:
        yield Prose(f"The series is too short to test more than {counted(last, 'step')}.", True)

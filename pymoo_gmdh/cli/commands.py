"""The commands and their options. Their work is imported lazily, so `--help` is quick."""

import atexit
import gc
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from ..errors import InputError
from .console import Program
lazy from .cores import workers_for
lazy from .fitting import fit_demo, fit_table
lazy from .folder import FORECAST_RESULTS, results_folder
lazy from .forecasting import ForecastRequest, forecast_saved, forecast_table
lazy from .output import deliver, for_excel, goes_to_file, unused_path
lazy from .prediction import predict_table
lazy from .request import Request
lazy from .results import load_models
lazy from .tables import Table, read_table


class _Range(click.FloatRange):
    def convert(self, value: Any, param: Any, ctx: Any) -> float:
        if math.isnan(number := super().convert(value, param, ctx)):  # which passes any range
            self.fail(f"{value} is not a number.", param, ctx)
        return number


PATH = click.Path(path_type=Path)
POSITIVE = _Range(0, 10**6, min_open=True)
SEED = click.IntRange(0, 2**32 - 1)
LANGUAGES = ("text", "python", "c", "latex", "excel", "json")
LOSSES = ("auto", "squared", "relative")
READING = ("sheet", "header", "decimal", "separator", "encoding", "missing", "summary")


def _together(*options: Callable) -> Callable:
    def decorate(command: Callable) -> Callable:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


reading_options = _together(
    click.option("--sheet", metavar="NAME", help="The workbook's sheet."),
    click.option("--header", type=int, metavar="LINE", help="The line of the names; 0 for none."),
    click.option("--decimal", metavar="MARK", help="point or comma."),
    click.option("--separator", metavar="NAME", help="comma, semicolon, tab, bar or space."),
    click.option("--encoding", metavar="NAME", help="The text's encoding, such as cp1251."),
    click.option(
        "--missing", multiple=True, metavar="CODE", help="A number that means no reading; or none."
    ),
    click.option(
        "--summary", multiple=True, metavar="LINE,...", help="Lines of totals or means; or none."
    ),
)
search_options = _together(
    click.option("--out", type=PATH, metavar="DIR", help="The results' folder [a new gmdh-TABLE]."),
    click.option("--overwrite", is_flag=True, help="Replace earlier results in that folder."),
    click.option("--seed", type=SEED, default=0, metavar="N", help="The random seed [0]."),
    click.option(
        "--effort", type=POSITIVE, default=1, metavar="X", help="Try X times the models [1]."
    ),
    click.option(
        "--intervals/--no-intervals",
        default=True,
        help="Repeat the search on 5 outer folds, for an honest error and for intervals [on].",
    ),
    click.option("--jobs", type=int, default=-1, metavar="N", help="The cores to use [all]."),
)
level_option = click.option(
    "--level",
    type=_Range(0, 1, min_open=True, max_open=True),
    default=0.9,
    help="The share of measurements that the interval should hold [0.9].",
)
model_options = _together(
    click.argument("model", type=PATH),
    click.option(
        "--pick",
        metavar="ROW,...",
        help="Another model of the front: short, its number, or A to D. With several formulas, "
        "one pick for all or one for each.",
    ),
    click.option("--out", type=PATH, metavar="FILE", help="A file, in place of standard output."),
    click.option("--overwrite", is_flag=True, help="Replace that file if it exists."),
)


@click.group(cls=Program, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="pymoo-gmdh")
def main() -> None:
    """From a table of measurements to a robust formula.

    \b
      pymoo-gmdh fit clay.xlsx --target Su --noise 10%
      pymoo-gmdh predict gmdh-clay new-samples.csv
      pymoo-gmdh export gmdh-clay --format excel
      pymoo-gmdh forecast sales.csv --target units --horizon 12
    """
    atexit.register(gc.freeze)  # or Python spends 0.2 s collecting the libraries' objects at exit


@main.command()
@click.argument("table", type=PATH)
@click.option(
    "--target",
    required=True,
    multiple=True,
    metavar="NAME",
    help="The column to predict: numbers, or classes if text or two values. May be repeated.",
)
@click.option(
    "--inputs",
    multiple=True,
    metavar="NAME,...",
    help="The columns to predict from [all measurements and categories].",
)
@click.option("--exclude", multiple=True, metavar="NAME,...", help="Columns that are not inputs.")
@click.option(
    "--categorical",
    multiple=True,
    metavar="NAME,...",
    help="Columns whose numbers are codes: categories, or the target's classes.",
)
@click.option("--group", metavar="NAME", help="Rows alike in this column are held out together.")
@click.option("--time", metavar="NAME", help="Train on earlier rows, and predict later ones.")
@click.option(
    "--independent-rows",
    is_flag=True,
    help="Split the rows at random, without looking for groups or time order.",
)
@click.option("--keep-outliers", is_flag=True, help="Fit every row, even a gross error.")
@click.option(
    "--compare",
    multiple=True,
    metavar="[NAME=]FORMULA",
    help='Judge your own formula on the same unseen rows, such as "c1 * N^c2", whose c1 and c2 '
    "are fitted. May be repeated.",
)
@click.option(
    "--noise",
    multiple=True,
    metavar="[NAME=]SIZE",
    help="A standard deviation: 10% for every column, w=5% of each value, or N60=2 in the "
    "column's own unit. May be repeated.",
)
@click.option(
    "--noisy-inputs", is_flag=True, help="Future inputs carry this noise on top of the table's."
)
@click.option(
    "--increasing",
    multiple=True,
    metavar="[TARGET=]NAME,...",
    help="Inputs with which the target never falls.",
)
@click.option(
    "--decreasing",
    multiple=True,
    metavar="[TARGET=]NAME,...",
    help="Inputs with which the target never rises.",
)
@click.option(
    "--target-range",
    multiple=True,
    metavar="[TARGET=]LOW,HIGH",
    help="Limits that no prediction passes. Either may be empty.",
)
@search_options
@click.option(
    "--loss",
    type=click.Choice(LOSSES),
    default="auto",
    help="Count errors in the target's units, or relative to each value [whichever fits better]. "
    "Either takes a two-valued target as numbers.",
)
@click.option(
    "--max-symbols",
    type=click.IntRange(1),
    metavar="N",
    help="Cap the formula's numbers and uses of inputs; 20 fit on one line.",
)
@click.option("--max-neurons", type=click.IntRange(1), metavar="N", help="Cap a network's size.")
@click.option("--max-time", type=POSITIVE, metavar="SECONDS", help="Cap each search's time.")
@click.option("--scheduler", metavar="ADDRESS", help="Run the outer folds on this Dask cluster.")
@click.option("--checkpoint", type=PATH, metavar="DIR", help="Save searches here, and resume them.")
@reading_options
def fit(table: Path, **options: Any) -> None:
    """Design a front of formulas for TABLE, and recommend one.

    TABLE is delimited text or a workbook. The results are model.json, front.json, front.csv,
    held-out.csv and report.html. Ctrl-C keeps the best front so far.
    """
    out, overwrite = options.pop("out"), options.pop("overwrite")
    with workers_for(options) as workers, results_folder(out, table, overwrite) as folder:
        fit_table(_read(table, options), table.name, Request(**options), folder, workers)


@main.command()
@search_options
def demo(out: Path | None, overwrite: bool, **options: Any) -> None:
    """Run fit on a synthetic table of 80 clay samples, with 10% noise."""
    with workers_for(options) as workers, results_folder(out, Path("demo"), overwrite) as folder:
        fit_demo(folder, workers, **options)


@main.command()
@model_options
@click.argument("table", type=PATH)
@level_option
@reading_options
def predict(model: Path, table: Path, pick: str | None, level: float, **options: Any) -> None:
    """Write TABLE as CSV, with a model's predictions.

    MODEL is a model file, or the folder that fit wrote. Columns are matched by name. Each row
    gains its prediction, an interval or each class's probability, and an out-of-range flag.
    """
    out, overwrite = options.pop("out"), options.pop("overwrite")
    models = load_models(model, pick)
    source = click.get_current_context().get_parameter_source("level")
    if models.classes and source is not click.core.ParameterSource.DEFAULT:
        raise InputError("--level is for intervals, but this model gives probabilities: drop it.")
    text = predict_table(models, _read(table, options), level)
    deliver(for_excel(text) if goes_to_file(out) else text, out, overwrite)


@main.command()
@click.option("--format", type=click.Choice(LANGUAGES), default="text", help="The language [text].")
@model_options
def export(model: Path, format: str, pick: str | None, out: Path | None, overwrite: bool) -> None:
    """Write a model as source code, a workbook or a model file.

    MODEL is a model file, or the folder that fit wrote.
    """
    models = load_models(model, pick)
    content = models.to_json().decode() if format == "json" else models.export(format)
    if isinstance(content, str):
        content = f"{content.rstrip()}\n".encode()
    elif out is None:  # a workbook is no use on a terminal
        out = unused_path((model if model.is_dir() else model.parent) / "model", ".xlsx")
    deliver(content, out, overwrite)


@main.command()
@click.argument("table", type=PATH)
@click.option("--target", metavar="NAME", help="The column to forecast.")
@click.option(
    "--horizon",
    type=click.IntRange(1, 100_000),
    metavar="H",
    help="The steps to forecast [one and a half seasons, from 10 to 24].",
)
@click.option(
    "--time", multiple=True, metavar="NAME,...", help="The columns of the date; or none [found]."
)
@click.option(
    "--first", type=click.Choice(["day", "month"]), help="What 01 is in 01/02/2020 [found]."
)
@click.option(
    "--period", type=click.IntRange(1), metavar="N", help="The steps in a season [from the dates]."
)
@click.option(
    "--inputs",
    multiple=True,
    metavar="NAME,...",
    help="Other columns that the formula may use [those with future values].",
)
@click.option(
    "--future", type=PATH, metavar="TABLE", help="Future inputs, and any newer target values."
)
@level_option
@click.option(
    "--out",
    type=PATH,
    metavar="PATH",
    help="The results' folder [a new gmdh-TABLE]; from a saved forecaster, a file.",
)
@click.option("--overwrite", is_flag=True, help="Replace what is there.")
@reading_options
def forecast(table: Path, out: Path | None, overwrite: bool, **options: Any) -> None:
    """Forecast a series with a formula in its earlier values.

    TABLE has a row for each time. The results are forecast.csv, forecast.png, model.json and
    report.html. In place of TABLE, give that folder to forecast again from the saved formula.
    """
    reading = {name: options.pop(name) for name in READING}
    is_saved = table.is_dir() or table.suffix == ".json"
    if options["future"]:  # a sheet and its lines are TABLE's, if that is a table
        own = {"sheet": None, "header": None, "summary": ()}
        options["future"] = _read(options["future"], reading | ({} if is_saved else own))
    request = ForecastRequest(**options)
    if is_saved:
        deliver(forecast_saved(table, request), out, overwrite)
        return
    with results_folder(out, table, overwrite, FORECAST_RESULTS) as folder:
        click.echo(forecast_table(_read(table, reading), table.name, request, folder))


def _read(path: Path, options: dict[str, Any]) -> Table:
    """Read a table, taking the options for that out of `options`."""
    return read_table(path, **{name: options.pop(name) for name in READING})

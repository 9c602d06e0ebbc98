"""The work of `fit` and `demo`: from a table to a folder of results."""

import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import click

from ..errors import InputError
from ..estimator import GMDHRegressor
from ..estimator.outer import CannotHoldOut
from ..files import write_atomically
from ..parallel import Cluster
from ..problems.clay import synthetic_clay
from .console import INTERRUPTED, command_line, run_settings, tell
from .findings import describe
from .folder import REPORT, RESULTS, ResultsFolder, make_writable
from .noise import describe_noise, parse_noise
from .progress import Watch, watching
from .results import save_held_out, save_models
from .summary import summarise
from .tables import Table, TrainingData, read_table, training_data
from .tables.messages import counted, listed, quoted
from .tables.names import SHOWN_NAMES

DEMO_TABLE = "synthetic-clay.csv"
ADDRESS = re.compile(r"((tcp|tls|wss?|ucx)://)?[^/]+:\d{1,5}")  # Dask hangs on a malformed one


@dataclass(frozen=True)
class Request:
    """The options of `fit` that shape the model."""

    target: str
    seed: int
    effort: float
    intervals: bool
    jobs: int
    inputs: Sequence[str] = ()
    exclude: Sequence[str] = ()
    group: str | None = None
    time: str | None = None
    independent_rows: bool = False
    keep_outliers: bool = False
    compare: Sequence[str] = ()
    noise: Sequence[str] = ()
    noisy_inputs: bool = False
    loss: str = "auto"
    max_symbols: int | None = None
    max_neurons: int | None = None
    max_time: float | None = None
    scheduler: str | None = None
    checkpoint: Path | None = None


def fit_demo(folder: ResultsFolder, **options: Any) -> None:
    path = folder.draft / DEMO_TABLE
    write_atomically(path, synthetic_clay().to_csv(index=False).encode())
    tell("This table is synthetic: generated, not measured. Design nothing with its formula.")
    fit_table(read_table(path), path.name, Request("Su", noise=["10%"], **options), folder)


def fit_table(table: Table, source: str, request: Request, folder: ResultsFolder) -> None:
    named, excluded = table.split(request.inputs), table.split(request.exclude)
    if sum(map(bool, (request.group, request.time, request.independent_rows))) > 1:
        raise InputError("--group, --time and --independent-rows each decide the splits: give one.")
    data = training_data(
        table,
        request.target,
        named,
        request.group,
        excluded,
        request.time,
        request.independent_rows,
    )
    target, inputs = str(data.y.name), list(data.X.columns)
    regressor = _regressor(request, table, [*inputs, target])
    notes = [
        *table.notes,
        *data.notes,
        f"Modelled {quoted(target)} on {counted(len(data.y), 'row')} and "
        f"{counted(len(inputs), 'input')}: {listed(inputs, quoted, SHOWN_NAMES)}.",
        *([describe_noise(regressor.noise)] if regressor.noise else []),
    ]
    with _connect(request.scheduler) as cluster:
        tell(*notes)
        with watching() as watch:
            caveats = _search(regressor.set_params(cluster=cluster), data, watch)
    _attach_units(regressor, table)
    caveats += _gross_errors(regressor, table, data)

    settings = run_settings(seed=str(request.seed))
    save_models(regressor, settings, folder.draft)
    if regressor.held_out_:
        save_held_out(regressor.held_out_, table.lines[data.y.index], folder.draft)
    title = f"{target} from {source}"
    _save_report(regressor, data, title, settings, notes, caveats, folder.draft)
    saved = folder.publish(complete=not watch.stopped)
    summary = summarise(describe(regressor, caveats).values())
    click.echo(f"\n{summary}\n\n{_next_steps(saved, request)}")
    if watch.stopped:
        sys.exit(INTERRUPTED)


def _regressor(request: Request, table: Table, used: list[str]) -> GMDHRegressor:
    noise = parse_noise(request.noise, table, used)
    if request.noisy_inputs and not noise:
        raise InputError("--noisy-inputs needs the noise: add --noise 10%, or your own figure.")
    if request.scheduler and not request.intervals:
        raise InputError("--scheduler runs the outer folds: drop it, or drop --no-intervals.")
    if request.compare and not request.intervals:
        raise InputError("--compare needs the outer folds: drop it, or drop --no-intervals.")
    if request.jobs == 0:
        raise InputError("--jobs is a number of threads, or -1 for all cores.")
    if request.checkpoint:
        make_writable(request.checkpoint, "--checkpoint")
    return GMDHRegressor(
        noise or None,
        noisy_inputs=request.noisy_inputs,
        intervals=request.intervals,
        independent_rows=request.independent_rows,
        keep_outliers=request.keep_outliers,
        compare=_rivals(request.compare, used[-1]),
        loss=request.loss,
        max_symbols=request.max_symbols,
        max_neurons=request.max_neurons,
        max_time=request.max_time,
        effort=request.effort,
        n_jobs=request.jobs,
        checkpoint=request.checkpoint and request.checkpoint.resolve(),  # workers start elsewhere
        random_state=request.seed,
    )


def _rivals(texts: Sequence[str], target: str) -> dict[str, str]:
    """Each formula under the name before its `=`, unless there is none or that is the target."""
    rivals: dict[str, str] = {}
    for text in texts:
        name, _, formula = (part.strip() for part in text.partition("="))
        name, formula = (name, formula) if formula and name != target else (text, text)
        if rivals.setdefault(name, formula) != formula:
            raise InputError(f"--compare has two formulas named {quoted(name)}: rename one.")
    return rivals


@contextmanager
def _connect(address: str | None) -> Iterator[Cluster | None]:
    if address is None:
        yield None
        return
    if not ADDRESS.fullmatch(address):
        raise InputError(f"--scheduler is an address such as tcp://HOST:8786, not {address!r}.")
    with Cluster(address) as cluster:
        workers = cluster.client.nthreads()
        tell(f"The cluster has {counted(len(workers), 'worker')}.")
        if not workers:
            tell("The outer folds will wait until one joins.")
        yield cluster


def _search(regressor: GMDHRegressor, data: TrainingData, watch: Watch) -> list[str]:
    """Fit, without the outer folds if the table can't spare them. Say what the result lacks."""
    cause = "--no-intervals was given"
    fit = partial(regressor.fit, data.X, data.y, groups=data.groups, time=data.time, monitor=watch)
    try:
        fit()
    except CannotHoldOut as error:
        cause = str(error)
        regressor.set_params(intervals=False, compare=None)
        fit()
    if watch.stopped:
        cause = "Ctrl-C stopped the search, and this is the best front so far"
    caveats = [] if regressor.held_out_ else [f"The models have no intervals: {cause}."]
    if copies := len(data.y) - len(regressor.validation_.labels):
        caveats.append(
            f"Exact copies ({counted(copies, 'row')}) were merged with the rows they repeat."
        )
    return caveats


def _gross_errors(regressor: GMDHRegressor, table: Table, data: TrainingData) -> list[str]:
    cells = [
        f"{table.place(data.y.index[row])} ({quoted(column)} = {value:.10g})"
        for row, column, value in regressor.outliers_.itertuples(index=False)
    ]
    return [
        f"Left out {counted(len(cells), 'row')} as far from all others, and probably in error: "
        f"{', '.join(cells)}. Correct the file, or add --keep-outliers if the values are right."
    ] * bool(cells)


def _attach_units(regressor: GMDHRegressor, table: Table) -> None:
    columns = regressor.network_.columns
    used = (table.column(name) for name in (*columns.inputs, columns.target))
    units = {column.name: column.unit for column in used if column.unit}
    regressor.networks_ = [replace(network, units=units) for network in regressor.networks_]
    regressor.network_ = regressor.networks_[regressor.selected_]


def _save_report(
    regressor: GMDHRegressor,
    data: TrainingData,
    title: str,
    settings: dict[str, str],
    notes: list[str],
    caveats: list[str],
    folder: Path,
) -> None:
    from .report import render_report

    X, y = (part.drop(data.y.index[regressor.outliers_["row"]]) for part in (data.X, data.y))
    page = render_report(
        regressor, X, y, title=title, settings=settings, notes=notes, caveats=caveats
    )
    write_atomically(folder / REPORT, page.encode(errors="replace"))


def _next_steps(folder: Path, request: Request) -> str:
    return (
        f"Wrote {', '.join(name for name in RESULTS if (folder / name).exists())} in {folder} "
        f"(seed {request.seed}). Next:\n\n"
        f"  {command_line('predict', str(folder), 'TABLE')}\n"
        f"  {command_line('export', str(folder), '--format', 'excel')}\n"
        f"  {command_line('export', str(folder), '--pick', 'short')}"
    )

"""The work of `fit` and `demo`: from a table to a folder of results."""

import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click

from ..errors import InputError
from ..estimator.budget import Monitor
from ..estimator.outer import CannotHoldOut
from ..estimator.progress import Progress
from ..files import write_atomically
from ..parallel import Cluster
from ..problems.clay import synthetic_clay
from ..workers import Workers
from .console import INTERRUPTED, command_line, run_settings, tell
from .cores import sharing
from .findings import chapters_of
from .fits import TargetFit
from .folder import REPORT, RESULTS, ResultsFolder
from .noise import describe_noise
from .progress import Watch, watching
from .request import Request
from .results import save_held_out, save_models
from .summary import summarise_chapters
from .tables import Table, TrainingData, read_table
from .tables.messages import counted, listed, quoted
from .tables.names import SHOWN_NAMES
lazy from .report import render_report

DEMO_TABLE = "synthetic-clay.csv"
ADDRESS = re.compile(r"((tcp|tls|wss?|ucx)://)?[^/]+:\d{1,5}")  # Dask hangs on a malformed one


def fit_demo(folder: ResultsFolder, workers: Workers, **options: Any) -> None:
    path = folder.draft / DEMO_TABLE
    write_atomically(path, synthetic_clay().to_csv(index=False).encode())
    tell("This table is synthetic: generated, not measured. Design nothing with its formula.")
    fit_table(
        read_table(path), path.name, Request(["Su"], noise=["10%"], **options), folder, workers
    )


def fit_table(
    table: Table, source: str, request: Request, folder: ResultsFolder, workers: Workers
) -> None:
    data = request.select(table)
    noise, parts = request.errors(table, data), data.by_target()
    estimators = request.estimators(table, data, noise)
    notes = [*table.notes, *data.notes, *map(_task, parts.values())]
    notes += [describe_noise(noise)] if noise else []
    with _connect(request.scheduler) as cluster:
        tell(*notes)
        with watching() as watch:
            progress, fits = Progress(watch, len(parts)), []
            for target, own in parts.items():
                estimator = replace(
                    estimators[target], **sharing(request.jobs, own.X.size, cluster, workers)
                )
                caveats = _search(estimator, own, progress.part(), watch)
                caveats += _gross_errors(estimator, table, own)
                fits.append(TargetFit(estimator, own.X, own.y, caveats))
    for fit in fits:
        _attach_units(fit, table)

    settings = run_settings(seed=str(request.seed))
    save_models(fits, settings, folder.draft)
    save_held_out(fits, table.lines, folder.draft)
    title = f"{', '.join(parts)} from {source}"
    _save_report(fits, folder.draft, title=title, settings=settings, notes=notes, workers=workers)
    saved = folder.publish(complete=not watch.stopped)
    summary = summarise_chapters(chapter for fit in fits for chapter in chapters_of(fit, fits))
    click.echo(f"\n{summary}\n\n{_next_steps(saved, request)}")
    if watch.stopped:
        sys.exit(INTERRUPTED)


def _task(data: TrainingData) -> str:
    inputs = list(data.X.columns)
    task = (
        f"Modelled {quoted(data.y.name)} on {counted(len(data.y), 'row')} and "
        f"{counted(len(inputs), 'input')}: {listed(inputs, quoted, SHOWN_NAMES)}."
    )
    if not data.has_classes:
        return task
    counts = data.y.value_counts()
    classes = listed(
        counts.index, lambda name: f"{quoted(name)} ({counted(counts[name], 'row')})", SHOWN_NAMES
    )
    subject = f" The formula is for {quoted(max(counts.index))}." * (len(counts) == 2)
    advice = " --loss squared takes them as numbers." * data.could_be_numbers
    return f"{task} Its values are taken as classes: {classes}.{advice}{subject}"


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


def _search(estimator: Any, data: TrainingData, monitor: Monitor, watch: Watch) -> list[str]:
    """Fit, without the outer folds if the table can't spare them. Say what the result lacks."""
    if data.has_classes:
        lack, without_folds = "No rows were held out", dict[str, Any](held_out=False)
    else:
        lack, without_folds = "The models have no intervals", {"intervals": False, "compare": None}
    cause = "--no-intervals was given"
    fit = partial(estimator.fit, data.X, data.y, groups=data.groups, time=data.time)
    try:
        fit(monitor=monitor)
    except CannotHoldOut as error:
        cause = str(error)
        vars(estimator).update(without_folds)
        fit(monitor=monitor)
    if watch.stopped:
        cause = "Ctrl-C stopped the search, and this is the best front so far"
    caveats = [] if estimator.held_out_ else [f"{lack}: {cause}."]
    if copies := len(data.y) - len(estimator.validation_.labels):
        caveats.append(
            f"Exact copies ({counted(copies, 'row')}) were merged with the rows they repeat."
        )
    return caveats


def _gross_errors(estimator: Any, table: Table, data: TrainingData) -> list[str]:
    if data.has_classes:
        return []
    cells = [
        f"{table.place(data.y.index[row])} ({quoted(column)} = {value:.10g})"
        for row, column, value in estimator.outliers_.itertuples(index=False)
    ]
    return [
        f"Left out {counted(len(cells), 'row')} as far from all others, and probably in error: "
        f"{', '.join(cells)}. Correct the file, or add --keep-outliers if the values are right."
    ] * bool(cells)


def _attach_units(fit: TargetFit, table: Table) -> None:
    measured = [name for name, own in [*fit.X.items(), (fit.y.name, fit.y)] if own.dtype == float]
    units = {column.name: column.unit for column in map(table.column, measured) if column.unit}
    for member in fit.members:
        member.networks_ = [replace(network, units=units) for network in member.networks_]
        member.select(member.selected_)


def _save_report(fits: Sequence[TargetFit], folder: Path, **options: Any) -> None:
    page = render_report(fits, **options)
    write_atomically(folder / REPORT, page.encode(errors="replace"))


def _next_steps(folder: Path, request: Request) -> str:
    return (
        f"Wrote {', '.join(name for name in RESULTS if (folder / name).exists())} in {folder} "
        f"(seed {request.seed}). Next:\n\n"
        f"  {command_line('predict', str(folder), 'TABLE')}\n"
        f"  {command_line('export', str(folder), '--format', 'excel')}\n"
        f"  {command_line('export', str(folder), '--pick', 'short')}"
    )

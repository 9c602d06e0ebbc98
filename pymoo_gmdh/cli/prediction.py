"""The work of `predict`: a table with its predictions, as CSV."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from ..arrays import Bools, Floats
from ..formula.dataset import Columns
from ..formula.formula import Formula, variable
from ..network import GMDHNetwork
from .console import tell
from .output import as_text, csv_bytes
from .progress import compile_notice
from .tables import Table, input_matrix
from .tables.messages import counted, listed, quoted
from .tables.names import distinct_names


def predict_table(network: GMDHNetwork, table: Table, level: float) -> bytes:
    """Every row and column is kept. A table with decimal commas keeps them, and semicolons."""
    inputs, notes = input_matrix(table, network.input_names)
    complete = np.isfinite(inputs).all(axis=1)
    with compile_notice():
        added = _predictions(network, inputs[complete], level)
    names = distinct_names([*table.names, *added])

    tell(*table.notes, *notes, *_unit_changes(network, table))
    if not complete.all():
        blank = counted(int((~complete).sum()), "row")
        tell(f"Left {blank} blank for a missing input ({table.place(~complete)}).")
    if (outside := np.flatnonzero(complete)[added["out_of_range"]]).size:
        tell(f"Flagged {counted(len(outside), 'row')} as out of range ({table.place(outside)}).")
    if (beyond := _beyond_domain(network, inputs) & complete).any():
        tell(
            f"The formula's domain doesn't cover {counted(int(beyond.sum()), 'row')} "
            f"({table.place(beyond)}): there the prediction is kept finite, and may differ from "
            "the printed formula."
        )
    if network.calibration is None:
        tell("This model has no intervals: it was fitted without held-out rows.")
    if renamed := [name for name in names[len(table.names) :] if name not in added]:
        tell(f"The table has columns of the same names, so added {listed(renamed, quoted)}.")

    decimal = table.decimal if table.separator else "."
    results = zip(*(_cells(values, decimal) for values in added.values()), strict=True)
    rows = (
        [*row, *(next(results) if has_inputs else [""] * len(added))]
        for row, has_inputs in zip(_given_rows(table), complete, strict=True)
    )
    return csv_bytes(chain([map(as_text, names)], rows), ";" if decimal == "," else ",")


def _predictions(network: GMDHNetwork, inputs: Floats, level: float) -> dict[str, np.ndarray]:
    """The new columns, from the values of the used inputs alone."""
    network = _on_used_inputs(network)
    added = {"prediction": network.predict(inputs)}
    if network.calibration is not None:
        ends = f"lower_{100 * level:g}", f"upper_{100 * level:g}"
        added |= zip(ends, network.predict_interval(inputs, level), strict=True)
    return added | {"out_of_range": network.out_of_range(inputs)}


def _on_used_inputs(network: GMDHNetwork) -> GMDHNetwork:
    """A model that predicts the same from a table without the columns that it doesn't use."""
    places = {variable(j): variable(place) for place, j in enumerate(network.used_inputs)}
    steps = network.computed.changed(lambda leaf: places.get(leaf, leaf), tidy=False).steps
    computed = Formula(steps, range(len(places)))
    return replace(network, columns=Columns(network.input_names), computed=computed)


def _beyond_domain(network: GMDHNetwork, inputs: Floats) -> Bools:
    low, high = (-np.inf, np.inf) if network.domain is None else network.domain
    return np.logical_or.reduce((inputs < low) | (inputs > high), axis=1)


def _unit_changes(network: GMDHNetwork, table: Table) -> Iterator[str]:
    for name in network.input_names:
        fitted, given = network.units.get(name), table.column(name).unit
        if fitted and given and fitted != given:
            yield f"Check {quoted(name)}: it is in {given} here, but was fitted in {fitted}."


def _cells(values: np.ndarray, decimal: str) -> Iterator[str]:
    return (str(value).replace(".", decimal) for value in values.tolist())


def _given_rows(table: Table) -> Iterator[list[str]]:
    wordy = [position for position, column in enumerate(table.columns) if column.words.any()]
    for row in table.rows():
        for position in wordy:
            row[position] = as_text(row[position])
        yield row

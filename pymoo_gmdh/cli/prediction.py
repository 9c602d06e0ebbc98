"""The work of `predict`: a table with its predictions, as CSV."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

import numpy as np

from ..arrays import Bools, Floats
from ..errors import InputError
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
    optional, optional_notes = _optional_inputs(network, table)
    complete = np.isfinite(inputs).all(axis=1)
    with compile_notice():
        added = _predictions(network, np.hstack([inputs, optional])[complete], level)
    names = distinct_names([*table.names, *added])

    tell(*table.notes, *notes, *optional_notes, *_unit_changes(network, table))
    if not complete.all():
        blank = counted(int((~complete).sum()), "row")
        tell(f"Left {blank} blank for a missing input ({table.place(~complete)}).")
    if (outside := np.flatnonzero(complete)[added["out_of_range"]]).size:
        tell(f"Flagged {counted(len(outside), 'row')} as out of range ({table.place(outside)}).")
        if (unlike := outside[~_beyond(network.ranges, inputs[outside])]).size:
            tell(
                f"In {table.place(unlike)}, each input of the formula is within its range, but no "
                "measured row has such a combination."
            )
    if (beyond := _beyond(network.domain, inputs) & complete).any():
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


def _optional_inputs(network: GMDHNetwork, table: Table) -> tuple[Floats, list[str]]:
    """Their values, with NaN for any that aren't numbers, and notes."""
    names = [network.columns.inputs[j] for j in network.optional_inputs]
    values, notes, absent = np.full((table.shape[0], len(names)), np.nan), [], list(names)
    for k, name in enumerate(names):
        with suppress(InputError):
            values[:, [k]], found = input_matrix(table, [name])
            notes += found
            absent.remove(name)
    if absent:
        notes.append(
            f"Found no numbers for {listed(absent, quoted)}. The prediction needs none, but they "
            "would make the flag and any intervals more exact."
        )
    return values, notes


def _predictions(network: GMDHNetwork, values: Floats, level: float) -> dict[str, np.ndarray]:
    """The new columns, from the values of the used inputs and the optional ones."""
    added = {"prediction": network.predict_used(values[:, : len(network.used_inputs)])}
    if network.calibration is not None:
        ends = f"lower_{100 * level:g}", f"upper_{100 * level:g}"
        added |= zip(ends, network.limits_at(values, level), strict=True)
    return added | {"out_of_range": network.flags_at(values)}


def _beyond(box: Floats | None, inputs: Floats) -> Bools:
    low, high = (-np.inf, np.inf) if box is None else box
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

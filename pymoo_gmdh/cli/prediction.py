"""The work of `predict`: a table with its predictions, as CSV."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from ..arrays import Bools, Floats
from ..errors import InputError
from ..formula.columns import BLANK, UNSEEN
from ..formula.export.classes import probability_formulas
from ..network import GMDHNetwork, NetworkSet
from ..network.model_set import probabilities
from .console import tell
from .output import as_text, csv_bytes
from .progress import compile_notice
from .tables import Table, input_matrix
from .tables.levels import shown_levels
from .tables.messages import counted, listed, quoted
from .tables.names import distinct_names

Added = dict[str, np.ma.MaskedArray]  # new columns by name; a masked cell stays blank


def predict_table(models: NetworkSet, table: Table, level: float) -> bytes:
    """Every row and column is kept. A table with decimal commas keeps them, and semicolons."""
    uses = [_Use.of(network, table) for network in models.networks]
    with compile_notice():
        added = _classes(uses) if models.classes else _targets(uses, level)
    names = distinct_names([*table.names, *added])

    tell(*table.notes, *dict.fromkeys(note for use in uses for note in use.notes))
    tell(*_findings(uses))
    if renamed := [name for name in names[len(table.names) :] if name not in added]:
        tell(f"The table has columns of the same names, so added {listed(renamed, quoted)}.")

    decimal = table.decimal if table.separator else "."
    results = zip(*(_cells(values, decimal) for values in added.values()), strict=True)
    rows = ([*row, *result] for row, result in zip(_given_rows(table), results, strict=True))
    return csv_bytes(chain([map(as_text, names)], rows), ";" if decimal == "," else ",")


@dataclass(frozen=True)
class _Use:
    """One model on a table: the `values` (rows, read inputs), and `notes` on reading them."""

    network: GMDHNetwork
    table: Table
    values: Floats
    notes: list[str]

    @classmethod
    def of(cls, network: GMDHNetwork, table: Table) -> _Use:
        takes_gaps = network.fills is not None
        used, notes = input_matrix(table, network.input_names, network.columns.levels, takes_gaps)
        optional, optional_notes = _optional_inputs(network, table)
        notes += [*optional_notes, *_unit_changes(network, table)]
        return cls(network, table, np.hstack([used, optional]), notes)

    @property
    def used(self) -> Floats:
        return self.values[:, : len(self.network.used_inputs)]

    @cached_property
    def is_blank(self) -> Bools:
        """A model without rules for gaps predicts only whole rows."""
        return np.logical_or.reduce(np.isnan(self.used), axis=1) & (self.network.fills is None)

    @cached_property
    def prediction(self) -> np.ma.MaskedArray:
        return self._in_place(self.network.assess(self.values[~self.is_blank])[0])

    @cached_property
    def flags(self) -> np.ma.MaskedArray:
        return self._in_place(self.network.flags_at(self.values[~self.is_blank]))

    def limits(self, level: float) -> Added:
        if self.network.calibration is None:
            return {}
        lower, upper = map(
            self._in_place, self.network.limits_at(self.values[~self.is_blank], level)
        )
        return {f"lower_{100 * level:g}": lower, f"upper_{100 * level:g}": upper}

    def findings(self) -> Iterator[str]:
        """Which rows were left blank or flagged, and why."""
        network, flags = self.network, self.flags.filled(False)
        if self.is_blank.any():
            count, place = counted(int(self.is_blank.sum()), "row"), self.table.place(self.is_blank)
            yield f"Left {count} blank for a missing input ({place})."
        explained = np.zeros(len(flags), bool)
        for rows, cause in self._gaps_and_new_levels():
            if (rows := rows & flags).any():
                explained |= rows
                yield f"Flagged {self._rows(rows)} {cause}."
        is_outside = self._beyond(network.ranges)
        if (rows := flags & (is_outside | ~explained)).any():
            count = counted(int(rows.sum()), "row")
            yield f"Flagged {count} as out of range ({self.table.place(rows)})."
        if (rows := rows & ~is_outside).any():
            yield (
                f"In {self.table.place(rows)}, each input of the formula is within its range, but "
                "no measured row has such a combination."
            )
        if (rows := self._beyond(network.domain) & flags).any():
            yield (
                f"The formula's domain doesn't cover {self._rows(rows)}: there the prediction is "
                "kept finite, and may differ from the printed formula."
            )
        if network.calibration is None and not network.columns.classes:
            yield "This model has no intervals: it was fitted without held-out rows."

    def _gaps_and_new_levels(self) -> Iterator[tuple[Bools, str]]:
        for name, values in zip(self.network.input_names, self.used.T, strict=True):
            if (levels := self.network.columns.levels.get(name)) is None:
                yield np.isnan(values), f"for a gap in {quoted(name)}, filled by the model's rule"
                continue
            if levels[0] == BLANK:
                yield values == 0, f"for a blank in {quoted(name)}, taken as the blanks in fitting"
            if (is_new := values == UNSEEN).any():
                cells = dict.fromkeys(np.strings.strip(self.table.column(name).cells[is_new]))
                shown = shown_levels(cells)
                yield is_new, f"for a new level in {quoted(name)} ({shown}), taken as the average"

    def _beyond(self, box: Floats | None) -> Bools:
        """In a numeric input."""
        low, high = (-np.inf, np.inf) if box is None else box
        is_number = [name not in self.network.columns.levels for name in self.network.input_names]
        return (((self.used < low) | (self.used > high)) & np.array(is_number, bool)).any(axis=1)

    def _rows(self, rows: Bools) -> str:
        return f"{counted(int(rows.sum()), 'row')} ({self.table.place(rows)})"

    def _in_place(self, results: np.ndarray) -> np.ma.MaskedArray:
        column = np.ma.array(np.zeros(len(self.values), results.dtype), mask=True)
        column[~self.is_blank] = results
        return column


def _findings(uses: list[_Use]) -> Iterator[str]:
    """Each once. One that is not about every target says which it is about."""
    targets = defaultdict(list)
    for use in uses:
        for finding in use.findings():
            targets[finding].append(use.network.columns.target)
    every = {use.network.columns.target for use in uses}
    for finding, own in targets.items():
        yield finding if set(own) == every else f"For {listed(own, quoted)}: {finding}"


def _targets(uses: list[_Use], level: float) -> Added:
    """With several targets, each column's name starts with its own."""
    added: Added = {}
    for use in uses:
        start = f"{use.network.columns.target}_" * (len(uses) > 1)
        own = {"prediction": use.prediction, **use.limits(level), "out_of_range": use.flags}
        added |= {start + name: values for name, values in own.items()}
    return added


def _classes(uses: list[_Use]) -> Added:
    """In the order that the exports have, so that a tie goes to the same class."""
    names = list(probability_formulas([use.network for use in uses]))
    chained = list(dict.fromkeys([*(use.network.columns.classes[0] for use in uses), *names]))
    chances = probabilities(np.column_stack([use.prediction.data for use in uses]))
    chances = chances[:, list(map(chained.index, names))]
    added = {
        "prediction": np.array(list(map(as_text, names)))[chances.argmax(axis=1)],
        **{f"probability_{name}": own for name, own in zip(names, chances.T, strict=True)},
        "out_of_range": np.any([use.flags.data for use in uses], axis=0),
    }
    is_blank = np.any([use.is_blank for use in uses], axis=0)
    return {name: np.ma.array(values, mask=is_blank) for name, values in added.items()}


def _optional_inputs(network: GMDHNetwork, table: Table) -> tuple[Floats, list[str]]:
    """Their values, with NaN for any that aren't numbers, and notes."""
    names = [network.columns.inputs[j] for j in network.optional_inputs]
    values, notes, absent = np.full((table.shape[0], len(names)), np.nan), [], list(names)
    for k, name in enumerate(names):
        with suppress(InputError):
            values[:, [k]], found = input_matrix(table, [name], network.columns.levels)
            notes += found
            absent.remove(name)
    if absent:
        notes.append(
            f"Found no numbers for {listed(absent, quoted)}. The formula needs none, but they "
            "would make the flag, any intervals and any filled gaps more exact."
        )
    return values, notes


def _unit_changes(network: GMDHNetwork, table: Table) -> Iterator[str]:
    for name in network.input_names:
        fitted, given = network.units.get(name), table.column(name).unit
        if fitted and given and fitted != given:
            yield f"Check {quoted(name)}: it is in {given} here, but was fitted in {fitted}."


def _cells(values: np.ma.MaskedArray, decimal: str) -> Iterator[str]:
    mark = decimal if values.dtype == float else "."
    return ("" if value is None else str(value).replace(".", mark) for value in values.tolist())


def _given_rows(table: Table) -> Iterator[list[str]]:
    wordy = [position for position, column in enumerate(table.columns) if column.words.any()]
    for row in table.rows():
        for position in wordy:
            row[position] = as_text(row[position])
        yield row

"""Choosing the columns and rows of a table that a model is fitted on, or applied to."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ...errors import InputError
from .columns import Column
from .dates import DATE_NAME, LEAST_DATE, times_of
from .labels import label_columns, labels_of
from .messages import counted, listed, quoted
from .table import Table

if TYPE_CHECKING:
    import pandas as pd

MANY_ROWS = 10  # losing more than this, and a tenth of the table, is worth a hint
LEAST_SHARE = 0.5  # of the rows that have a target: inputs that would leave fewer are left out

# Values alone can't tell a row number from a depth read at every metre, so the name must agree.
COUNTER_NAME = re.compile(
    r"(.*[\W_])?(no|nr|num|number)\W*|#|n[°º]|s/?n|unnamed: \d+"
    r"|row|index|idx|run|sample|specimen|test|case|record|obs|observation|serial|item",
    re.IGNORECASE,
)
ID_NAME = re.compile(r"(?i:(.*[\W_])?id|id_.*)|.*[a-z]I[Dd]")
DATE = re.compile(r"\d{1,4}([-/. ])(\d\d?|[^\W\d]{3,})\1\d|\d\d?:\d\d")


class TrainingData(NamedTuple):
    """Complete rows only, indexed by their position among the table's data rows."""

    X: "pd.DataFrame"
    y: "pd.Series"
    groups: "pd.Series | None"  # labels, as text
    notes: list[str]  # which columns and rows were left out and why; cells read in a special way
    time: "pd.Series | None"


def training_data(
    table: Table,
    target: str,
    inputs: Sequence[str] | None = None,
    group: str | None = None,
    exclude: Sequence[str] = (),
    time: str | None = None,
    independent_rows: bool = False,
) -> TrainingData:
    """Take the named inputs, or else every column that looks like a measurement, less `exclude`.

    Unless the rows are said to be independent, grouped or timed, a label column gives their groups.
    """
    import pandas as pd  # slow to import, and `predict` does without it on a short table

    y = _numeric(table.column(target))
    excluded = [table.column(name) for name in exclude]
    chosen = [table.column(name) for name in inputs or ()]
    labels, clock = (None if name is None else table.column(name) for name in (group, time))
    asked = _each_once([y, *filter(None, [labels]), *excluded, *chosen])
    others = [column for column in table.columns if column not in asked]
    reasons = dict.fromkeys(excluded, "in --exclude")
    if not (labels or clock or independent_rows) and (found := label_columns(_undated(others))):
        labels, *finer = found
        reasons |= dict.fromkeys(finer, "labels")
        others = [column for column in others if column not in found]

    missing = {y: np.isnan(y.values)}
    if labels:
        missing[labels] = (names := labels_of(labels)) == ""
    if clock:
        missing[clock] = np.isnan(times := times_of(table, clock))
    if chosen:
        reasons |= dict.fromkeys(others, "not in --inputs")
    else:
        reasons |= _unfit_inputs(others, ~np.any(list(missing.values()), axis=0))
        chosen = [column for column in others if column not in reasons]
    left_out = [
        f"{quoted(c.name)} ({reasons[c]})" for c in table.columns if c in reasons and c is not clock
    ]
    if not chosen:
        raise InputError(
            "No column is fit to be an input: add some, or name them with --inputs."
            + (f" Left out {listed(left_out)}." if left_out else "")
        )
    notes = [f"Left out column {entry}." for entry in left_out]
    if labels is not None:
        notes.append(f"Took the groups from {quoted(labels.name)}.")
    notes += [
        f"Kept {quoted(column.name)}, which counts up in ones. If it only numbers the rows, "
        "name it in --exclude."
        for column in chosen
        if not inputs and _counts_rows(column.values)
    ]
    missing |= {_numeric(column): np.isnan(column.values) for column in chosen}
    judged = [y, *(chosen if inputs else others)]
    notes += [note for c in judged if c not in reasons or c.is_numeric for note in c.notes]
    keep = ~np.any(list(missing.values()), axis=0)
    notes += _lost_rows(table, missing, keep)

    def series(values: np.ndarray, name: str) -> pd.Series:
        return pd.Series(values[keep], index=np.flatnonzero(keep), name=name)

    X = pd.concat([series(column.values, column.name) for column in chosen], axis=1)
    groups = labels and series(names.astype(object), labels.name)
    when = clock and series(times, clock.name)
    return TrainingData(X, series(y.values, y.name), groups, notes, when)


def _undated(columns: list[Column]) -> list[Column]:
    return [c for c in columns if not (c.words.any() and DATE.match(c.cite(c.words, 1), pos=1))]


def _lost_rows(table: Table, missing: dict[Column, np.ndarray], keep: np.ndarray) -> list[str]:
    gaps = {column.name: int(mask.sum()) for column, mask in missing.items() if mask.any()}
    worst_first = sorted(gaps, key=lambda name: -gaps[name])
    causes = listed(worst_first, lambda name: f"{gaps[name]:,} in {quoted(name)}")
    if not keep.any():
        raise InputError(f"Every row has a missing value ({causes}): fill them, or change columns.")
    if not (lost := int((~keep).sum())):
        return []
    share = f"{lost:,} of {counted(len(keep), 'row')}"
    notes = [f"Left out {share} ({table.place(~keep)}) for missing values: {causes}."]
    if lost > max(MANY_ROWS, len(keep) / 10):
        notes.append("To keep more rows, leave a column with gaps out with --exclude.")
    return notes


def input_matrix(table: Table, names: Sequence[str]) -> tuple[np.ndarray, list[str]]:
    """A (rows, names) matrix with NaN for cells that aren't numbers, and notes on the cells."""
    columns = _each_once([table.column(name) for name in names])
    notes = [
        f"Took {quoted(column.name)} for {quoted(name)}."
        for name, column in zip(names, columns, strict=True)
        if name != column.name
    ]
    notes += [note for column in columns for note in column.notes]
    values = [_numeric(column).values for column in columns]
    return np.reshape(values, (len(names), table.shape[0])).T, notes


def measured_columns(table: Table) -> list[Column]:
    """Those that look like measurements."""
    every_row = np.ones(table.shape[0], bool)
    return [column for column in table.columns if not _why_not_measured(column, every_row)]


def _numeric(column: Column) -> Column:
    if column.doubt:
        raise InputError(column.doubt)
    if np.isnan(column.values).all():
        found = f"only text, such as {column.cite(column.words, 1)}"
        raise InputError(
            f"Column {quoted(column.name)} has {found if column.words.any() else 'no values'}: "
            "it needs numbers."
        )
    return column


def _each_once(columns: list[Column]) -> list[Column]:
    for column in columns:
        if columns.count(column) > 1:
            raise InputError(
                f"Column {quoted(column.name)} is asked for twice: "
                "name it once, as the target, the group, an input or an excluded column."
            )
    return columns


def _unfit_inputs(columns: list[Column], usable: np.ndarray) -> dict[Column, str]:
    """Why each column is no measurement, or would leave too few of the `usable` rows complete."""
    reasons = {column: why for column in columns if (why := _why_not_measured(column, usable))}
    gaps = {column: np.isnan(column.values[usable]) for column in columns if column not in reasons}
    gaps_in_row = np.sum(list(gaps.values()), axis=0)
    total = int(usable.sum())
    for column in sorted(gaps, key=lambda column: -gaps[column].sum()):
        if np.count_nonzero(gaps_in_row == 0) >= LEAST_SHARE * total:
            break
        gaps_in_row -= gaps[column]
        reasons[column] = f"no number in {gaps[column].sum():,} of {total:,} rows"
    return reasons


def _why_not_measured(column: Column, usable: np.ndarray) -> str | None:
    if not column.is_numeric:
        if not column.words.any():
            return "empty"
        example = column.cite(column.words, 1)
        return f"{'dates or times' if DATE.match(example, pos=1) else 'text'}: {example}"

    values = column.values[np.isfinite(column.values)]
    whole = (values == np.round(values)).all()
    if DATE_NAME.fullmatch(column.name) and values.min() >= LEAST_DATE:
        return "dates or times"
    if whole and ID_NAME.fullmatch(column.name):
        return "identifiers"
    if whole and COUNTER_NAME.fullmatch(column.name) and len(np.unique(values)) == len(values):
        return "row numbers"
    if not column.named and _counts_rows(values) and values[0] in (0, 1):
        return "row numbers"
    used = column.values[usable & np.isfinite(column.values)]
    if len(used) > 1 and np.ptp(used) == 0:
        return f"constant: always {used[0]:g}"
    return None


def _counts_rows(values: np.ndarray) -> bool:
    return len(values) > 2 and bool((np.diff(values) == 1).all())

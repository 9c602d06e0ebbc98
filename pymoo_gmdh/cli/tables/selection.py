"""Choosing the columns and rows of a table that a model is fitted on."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...errors import InputError
from ...formula.columns import BLANK, levels_in
from .columns import Column
from .dates import time_order
from .kinds import TypedColumn, counts_up
from .levels import shown_levels
from .messages import counted, listed, quoted
from .names import SHOWN_NAMES, require_each_once
from .numerals import numeral
from .table import Table
lazy from ...screening.roles import coarsest


class TrainingData(NamedTuple):
    """Rows are indexed by their position among the table's data rows.

    Categories and classes are text, with "" for a blank. Another gap in an input is NaN.
    """

    X: pd.DataFrame
    y: Any  # a Series; for several targets a DataFrame, in which a row may lack some
    groups: pd.Series | None  # labels, as text
    notes: list[str]  # what each column was taken for; lost rows; cells read in a special way
    time: pd.Series | None

    @property
    def categories(self) -> list[str]:
        return [name for name in self.X if self.X[name].dtype != float]

    @property
    def has_classes(self) -> bool:
        return self.y.ndim == 1 and self.y.dtype != float

    @property
    def could_be_numbers(self) -> bool:
        """Whether the classes are two numbers."""
        return len(classes := set(self.y)) == 2 and all(map(numeral, classes))

    def by_target(self) -> dict[str, TrainingData]:
        """Each target with the rows that have it."""
        if self.y.ndim == 1:
            return {self.y.name: self}
        return {name: self._replace(y=self.y[name]).rows(self.y[name].notna()) for name in self.y}

    def rows(self, kept: Any) -> TrainingData:
        """Those of a mask."""
        X, y, groups, time = (
            None if part is None else part[kept]
            for part in (self.X, self.y, self.groups, self.time)
        )
        return TrainingData(X, y, groups, self.notes, time)


def training_data(
    table: Table,
    *targets: str,
    inputs: Sequence[str] = (),
    exclude: Sequence[str] = (),
    categorical: Sequence[str] = (),
    group: str | None = None,
    time: str | None = None,
    independent_rows: bool = False,
    regression: bool = False,
) -> TrainingData:
    """Take the named inputs, or else every measurement and category, less `exclude`.

    Unless the rows are said to be independent, grouped or timed, a label column gives their groups.
    A target with two values has classes, unless a `regression` is asked for.
    """
    marked = [table.column(name) for name in categorical]
    every = {column: TypedColumn(column, column in marked) for column in table.columns}
    outcomes, named, excluded, grouping = (
        [every[table.column(name)] for name in names]
        for names in (targets, inputs, exclude, [] if group is None else [group])
    )
    clock = None if time is None else table.column(time)
    asked = [*outcomes, *grouping, *excluded, *named]
    require_each_once([c.name for c in asked])
    others = [c for c in every.values() if c not in asked]
    outcomes = _outcomes(outcomes, regression)

    lacking = {c.name: c.gaps for c in outcomes}
    needed = {c.name: c.labels == BLANK for c in grouping}
    if clock:
        needed[clock.name] = np.isnan(times := time_order(table, clock))
    keep = ~np.any([np.all([*lacking.values()], axis=0), *needed.values()], axis=0)
    lost = _lost_rows(table, lacking | needed, keep)

    reasons = dict.fromkeys(excluded, "in --exclude")
    if not independent_rows:
        is_open = not (grouping or clock)
        labels = _labels(others, named, is_open)
        grouping = _coarsest(labels) if is_open else grouping
        reasons |= {c: "labels" for c in labels if c not in grouping + named}
    others = [c for c in others if c not in reasons and c not in grouping]
    if named:
        reasons |= dict.fromkeys(others, "not in --inputs")
    else:
        reasons |= {c: why for c in others if not c.is_marked and (why := c.why_unfit(keep))}
    chosen = [c.checked() for c in named or others if c not in reasons and c not in grouping]
    left_out = [
        f"{quoted(c.name)} ({reasons[c]})"
        for c in every.values()
        if c in reasons and c.column is not clock
    ]
    _check_choice(chosen, outcomes, marked, left_out)

    notes = [f"Left out column {entry}." for entry in left_out]
    notes += [note for c in grouping for note in _group_notes(c, keep, is_found=group is None)]
    notes += _input_notes(chosen, keep, are_found=not named)
    judged = [c for c in others if not named and c in reasons and not c.has_levels]
    notes += [note for c in [*outcomes, *chosen, *judged] for note in c.notes]
    notes += [*lost, *_partial_rows(table, lacking, keep), *_filled_rows(table, chosen, keep)]

    def series(values: np.ndarray, name: str) -> pd.Series:
        kind = float if values.dtype == float else object
        return pd.Series(values[keep].astype(kind), np.flatnonzero(keep), kind, name)

    X, Y = (
        pd.concat([series(c.values, c.name) for c in own], axis=1) for own in (chosen, outcomes)
    )
    groups = next((series(c.labels, c.name) for c in grouping), None)
    return TrainingData(X, Y.squeeze(axis=1), groups, notes, clock and series(times, clock.name))


def _outcomes(targets: list[TypedColumn], regression: bool) -> list[TypedColumn]:
    """The targets as they are to be read: as numbers, or one alone as classes."""
    outcomes = []
    for target in targets:
        is_two_valued = len(np.unique(target.checked().values[~target.gaps])) == 2
        if is_two_valued and not (regression or target.has_levels):
            target = target.as_classes()
        if target.has_levels and len(set(target.values[~target.gaps])) < 2:
            raise InputError(f"Column {quoted(target.name)} has one class only: it needs two.")
        if target.has_levels and len(targets) > 1:
            raise InputError(
                f"{quoted(target.name)} holds classes, and can't share a run with other targets: "
                "fit it by itself, with the others in --exclude."
                + " To take its two values as numbers, add --loss squared."
                * (is_two_valued and target.column.is_numeric)
            )
        outcomes.append(target)
    return outcomes


def _labels(
    others: list[TypedColumn], named: list[TypedColumn], is_open: bool
) -> list[TypedColumn]:
    """As in the estimator, numbers can be labels only while the groups are open, even if named."""
    texts = [c for c in others if c.has_levels]
    numbers = [c for c in others + named if is_open and not c.has_levels]
    return [c for c in texts + numbers if c.is_label]


def _coarsest(labels: list[TypedColumn]) -> list[TypedColumn]:
    """The one that gives the groups, if any. A column without blanks says more of them."""
    whole = [c for c in labels if (c.labels != BLANK).all()]
    return [coarsest({c: c.labels for c in whole or labels})] if labels else []


def _check_choice(
    chosen: list[TypedColumn],
    outcomes: list[TypedColumn],
    marked: list[Column],
    left_out: list[str],
) -> None:
    used = [c.column for c in chosen + outcomes]
    if idle := [column.name for column in marked if column not in used]:
        raise InputError(
            f"--categorical names {quoted(idle[0])}, which is neither the target nor an input: "
            "leave it out, or name it in --inputs."
        )
    if not chosen:
        raise InputError(
            "No column is fit to be an input: add some, or name them with --inputs."
            + (f" Left out {listed(left_out)}." if left_out else "")
        )


def _group_notes(labels: TypedColumn, keep: np.ndarray, is_found: bool) -> Iterator[str]:
    names = labels.labels[keep]
    blanks = " Its blank cells make one group." * bool((names == BLANK).any())
    can_be_input = is_found and not labels.is_identifier
    advice = " To make it an input instead, name it in --categorical." * can_be_input
    source = f"{quoted(labels.name)}, which has {len(set(names)):,} different values"
    yield f"Took the groups from {source}.{blanks}{advice}"
    yield from labels.levels.notes


def _input_notes(chosen: list[TypedColumn], keep: np.ndarray, are_found: bool) -> Iterator[str]:
    for c in chosen:
        if c.has_levels:
            levels = levels_in(c.values[keep].tolist())
            yield (
                f"Took {quoted(c.name)} as a category of {counted(len(levels), 'level')}: "
                f"{shown_levels(levels)}."
            )
        elif are_found and counts_up(c.values):
            yield (
                f"Kept {quoted(c.name)}, which counts up in ones. If it only numbers the rows, "
                "name it in --exclude."
            )
    if coded := [c.name for c in chosen if c.looks_like_codes]:
        yield (
            f"Took {listed(coded, quoted, SHOWN_NAMES)} as numbers. If a column holds codes and "
            "not amounts, name it in --categorical."
        )


def _lost_rows(table: Table, missing: dict[str, np.ndarray], keep: np.ndarray) -> list[str]:
    causes = _gap_counts(missing, ~keep)
    if not keep.any():
        raise InputError(f"Every row has a missing value ({causes}): fill them, or change columns.")
    if keep.all():
        return []
    share = f"{(~keep).sum():,} of {counted(len(keep), 'row')}"
    return [f"Left out {share} ({table.place(~keep)}) for missing values: {causes}."]


def _partial_rows(table: Table, lacking: dict[str, np.ndarray], keep: np.ndarray) -> Iterator[str]:
    for target, gaps in lacking.items():
        if (rows := gaps & keep).any():
            yield (
                f"Used {counted(int(rows.sum()), 'row')} without {quoted(target)} "
                f"({table.place(rows)}) for the other targets only."
            )


def _filled_rows(table: Table, chosen: list[TypedColumn], keep: np.ndarray) -> Iterator[str]:
    for has_levels, deed in (False, "filled the gaps"), (True, "took a blank as a level"):
        gaps = {c.name: c.gaps for c in chosen if c.has_levels == has_levels}
        if (rows := np.any([*gaps.values()], axis=0) & keep).any():
            yield (
                f"Kept {counted(int(rows.sum()), 'row')} with a missing input "
                f"({table.place(rows)}), and {deed}: {_gap_counts(gaps, keep)}."
            )


def _gap_counts(gaps: dict[str, np.ndarray], rows: np.ndarray) -> str:
    """Among these rows, with the most first: `3 in "w", 1 in "LL"`."""
    counts = {name: count for name, own in gaps.items() if (count := int((own & rows).sum()))}
    worst_first = sorted(counts, key=lambda name: -counts[name])
    return listed(worst_first, lambda name: f"{counts[name]:,} in {quoted(name)}", SHOWN_NAMES)

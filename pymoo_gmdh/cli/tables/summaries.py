"""Which rows are totals or statistics: by the user's word, their arithmetic or their label."""

import warnings
from collections.abc import Sequence

import numpy as np

from ...errors import InputError
from .arithmetic import DOUBTFUL, FOOTER_ROWS, NEAR_ROWS, SURE, SummarySearch
from .codes import find_codes
from .grid import CellGrid
from .numerals import LABEL, NUMBER

MOST_COLUMNS = 30  # compared: more add time, and no evidence that is needed
CATEGORY_SHARE = 0.1  # a word such as "average" in more of the rows is a category


def summary_rows(
    grid: CellGrid, rows: np.ndarray, numeric: np.ndarray, stated: Sequence[str]
) -> np.ndarray:
    """Those of `rows` whose lines are `stated`, and those found unless "none" is stated."""
    lines = [line.strip() for text in stated for line in text.lower().split(",")]
    if not all(line.isdecimal() or line == "none" for line in lines):
        raise InputError("--summary takes the numbers of lines, such as 32,33, or none.")
    given = np.isin(rows, [grid.row_at(int(line), "--summary") for line in lines if line != "none"])
    if "none" in lines or not len(rows):
        return rows[given]
    sure, doubtful = _judge(grid, rows, numeric, given)
    if doubtful.any():
        yes, no = (list(map(str, grid.lines[rows[mask]])) for mask in (given | doubtful, sure))
        raise InputError(
            f"The numbers in {grid.place(rows[doubtful])} may sum up other rows: give --summary "
            f"{','.join(yes)} if so, or --summary {','.join(['none', *no])} if they were measured."
        )
    return rows[sure]


def _judge(
    grid: CellGrid, rows: np.ndarray, numeric: np.ndarray, given: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Masks of the rows that are summaries, and of the others that may be."""
    kinds = grid.take(grid.kinds, rows)
    labels = kinds == LABEL
    labelled, chances = labels.any(axis=0), np.where(given, 0.0, 1.0)
    columns = [grid.take(grid.values[j], rows) for j in np.flatnonzero(numeric)[-MOST_COLUMNS:]]
    columns = [column for column in columns if _is_telling(column[:NEAR_ROWS])]
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # gaps give NaN
        for way in (1, -1) if columns else ():  # totals may stand above their rows too
            SummarySearch(
                [column[::way] for column in columns], labelled[::way], chances[::way]
            ).run()
    sure, doubtful = chances < SURE, chances < DOUBTFUL

    # A label that arithmetic can't explain is sure among numbers, or set apart at the end.
    last = rows[-FOOTER_ROWS:]
    apart = np.diff(grid.lines[last], prepend=grid.lines[last[0]]) > 1
    sure[-FOOTER_ROWS:] |= labelled[-FOOTER_ROWS:] & apart
    sure[labelled] |= labels[:, labelled][numeric].any(axis=0)
    for label in labels[~numeric] & ~sure:
        doubtful |= label & (label.sum() <= max(CATEGORY_SHARE * len(rows), 1))

    # A few rows below the last summary are likely to be statistics that we don't know.
    end = len(rows) - sure[::-1].argmax()
    if len(rows) - end < min(FOOTER_ROWS, end / 2):
        sparse = 2 * (kinds[numeric, end:] >= NUMBER).sum(axis=0) <= numeric.sum()
        sure[end:], doubtful[end:] = labelled[end:] | sparse, True
    return sure, doubtful & ~sure


def _is_telling(values: np.ndarray) -> bool:
    """A counter runs on through a total, and a code for a gap may or may not be in it."""
    return bool((np.diff(values) != 1).any()) and not any(sure for _, sure in find_codes(values))

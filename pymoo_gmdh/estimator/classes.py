"""Classes as a chain of yes-or-no questions, each with its own front of formulas.

The first formula tells one class from all the others, the second tells the next class from those
that remain, and so on. The log loss of the whole is the sum of theirs.
"""

from dataclasses import replace

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..errors import InputError
from ..formula.dataset import Dataset
from ..formula.tables import with_scores
from ..network import GMDHNetwork
from ..network.model_set import probabilities
from .budget import Monitor
from .design import Design, constant_design, design
from .job import Job
from .progress import Progress
from .ridge import Ridge, linear_terms

LEAST_ROWS = 2  # on each side of a question, for more than a constant
ORDER_ROWS = 5000  # on which the classes are put in order


def design_chain(job: Job, monitor: Monitor | None) -> list[Design]:
    """For an encoded job whose target holds each row's place among its classes."""
    order = _order(job.table)
    progress = Progress(monitor, len(order) - 1)
    return [_design(job, order[k:], progress.part()) for k in range(len(order) - 1)]


def chain_probabilities(networks: list[GMDHNetwork], X: Floats, classes: tuple[str, ...]) -> Floats:
    """(rows, classes), for all inputs as they are read."""
    found = probabilities(np.column_stack([network.predict_read(X) for network in networks]))
    return found[:, [networks[0].columns.classes.index(name) for name in classes]]


def asked(table: Dataset, classes: tuple[str, ...]) -> Dataset:
    """The rows of these classes, with 1 for the first and 0 for the others."""
    return _question(table, [table.columns.classes.index(name) for name in classes])[0]


def _question(table: Dataset, codes: list[int]) -> tuple[Dataset, Ints]:
    """Its formula must be sound for the rows of other classes too, so it keeps their ranges."""
    rows = np.flatnonzero(np.isin(table.y, codes))
    columns = replace(table.columns, classes=tuple(table.columns.classes[k] for k in codes))
    answers = replace(table, y=(table.y == codes[0]) * 1.0, columns=columns, box=table.ranges)
    return with_scores(answers.rows(rows)), rows


def _design(job: Job, codes: list[int], monitor: Monitor) -> Design:
    table, rows = _question(job.table, codes)
    if min(table.y.sum(), len(table) - table.y.sum()) >= LEAST_ROWS:
        try:
            part = job.on(rows)
        except InputError:  # too few rows or groups to split
            pass
        else:
            table = replace(table, weights=part.table.weights)
            return design(replace(part, table=table), monitor)
    return constant_design(replace(job, table=table))


def _order(table: Dataset) -> list[int]:
    """Absent classes first. Then, each time, the one that a plane best tells from the rest.

    Of two classes the later comes first, so that the formula is for "yes", as is usual.
    """
    sample, n_classes = table.thinned(ORDER_ROWS), len(table.columns.classes)
    order = [k for k in range(n_classes) if k not in sample.y] if n_classes > 2 else []
    while len(left := [k for k in range(n_classes) if k not in order]) > 2:
        rows = sample.rows(np.flatnonzero(np.isin(sample.y, left)))
        ridge = Ridge(linear_terms(rows, rows.X), np.ones(len(rows)))
        order.append(left[int(np.argmin([_unexplained(ridge, rows.y == k) for k in left]))])
    return order + left[::-1]


def _unexplained(ridge: Ridge, is_own: Bools) -> float:
    """What a plane leaves of a class's variance, on rows left out one at a time."""
    return ridge.left_one_out(is_own.astype(float), penalty=1.0) / is_own.var()

"""A row with a filled gap counts as much less in a fit as its errors are larger."""

from dataclasses import replace

import numpy as np
lazy from scipy.optimize import nnls

from ..arrays import Bools, Floats
from ..formula.dataset import Dataset
from .formulas import Weighting, rough_formula
from .job import Job

MOST_ROWS = 20_000  # on which the errors are measured
LEAST_VARIANCE = 1e-3  # of a complete row's error, as a share of the mean
N_PASSES, SETTLED = 2, 4.0  # gaps blur the first formula too, if they multiply a variance by more


def weighed_for_gaps(job: Job) -> Job:
    if job.gaps is None or job.table.columns.classes:
        return job
    table, gaps = job.table, job.gaps
    for _ in range(N_PASSES):
        weights = table.weights / (variances := _variances(rough_formula(job), table, gaps))
        job = replace(job, table=replace(table, weights=weights / weights.mean()))
        if variances.max() < SETTLED * variances.min():
            break
    return job


def _variances(rough: Weighting, table: Dataset, gaps: Bools) -> Floats:
    """Of each row's error: that of a complete row, plus a part for each of its gaps."""
    rows, causes = table.thinned(MOST_ROWS), np.column_stack([np.ones(len(table), bool), gaps])
    emphasis = rough(rows).weights / rows.weights
    squares = np.nan_to_num(emphasis * (rows.y - rough.pilot.predict(rows.X)) ** 2)
    squares /= squares.mean() or 1.0
    known, variances = 1.0 * causes[table.spacing(MOST_ROWS)], np.ones(len(rows))
    for _ in range(2):  # a large variance is measured less exactly, and must not blur a small one
        parts = nnls(known / variances[:, None], squares / variances)[0]
        parts[0] += LEAST_VARIANCE
        variances = known @ parts
    return causes @ parts

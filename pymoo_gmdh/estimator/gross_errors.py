"""A job without its gross errors, and the table that names them."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Ints
from ..parallel import one_blas_thread
from ..screening.outliers import Outlier, Predictor, find_outliers
from ..short.units import Units
from .budget import Budget
from .formulas import grow_formulas
from .job import Job

if TYPE_CHECKING:
    import pandas as pd

EFFORT = 0.3  # of the formula that tries the suspects


def screened(job: Job) -> tuple[Job, list[Outlier]]:
    """The job is also encoded, as a design needs it."""
    whole = job.encoded()

    def formula_of(rows: Ints) -> Predictor:
        plain = replace(whole.on(rows), effort=EFFORT, loss="auto", max_symbols=None)
        grown = grow_formulas(plain, plain.table, Units.of(plain.table), Budget(None, None), 1.0)
        return grown.weighting.pilot.predict

    if job.keep_outliers:
        return whole, []
    with one_blas_thread, np.errstate(all="ignore"):
        outliers = find_outliers(whole.table, formula_of)
    if not outliers:
        return whole, []
    sound = np.delete(np.arange(len(job.table)), [outlier.row for outlier in outliers])
    return job.on(sound).encoded(), outliers


def outlier_table(job: Job, outliers: list[Outlier]) -> "pd.DataFrame":
    """For each: its row in the user's table, and the column and value at fault."""
    import pandas as pd

    table = job.table
    names = *table.columns.inputs, table.columns.target
    cells = [
        (job.row_numbers[row], names[j], np.append(table.X[row], table.y[row])[j])
        for row, j in outliers
    ]
    return pd.DataFrame(cells, columns=["row", "column", "value"]).astype(
        {"row": int, "value": float}
    )

"""A job without its gross errors, and the table that names them."""

import numpy as np
lazy import pandas as pd

from ..arrays import Ints
from ..parallel import one_blas_thread
from ..screening.outliers import Outlier, Predictor, find_outliers
from .formulas import rough_formula
from .job import Job


def screened(job: Job) -> tuple[Job, list[Outlier]]:
    """The job is also encoded, as a design needs it."""
    whole = job.encoded()

    def formula_of(rows: Ints) -> Predictor:
        return rough_formula(whole.on(rows)).pilot.predict

    if job.keep_outliers:
        return whole, []
    with one_blas_thread, np.errstate(all="ignore"):
        outliers = find_outliers(whole.table, formula_of, np.isnan(job.table.X))
    if not outliers:
        return whole, []
    sound = np.delete(np.arange(len(job.table)), [outlier.row for outlier in outliers])
    return job.on(sound).encoded(), outliers


def outlier_table(job: Job, outliers: list[Outlier]) -> pd.DataFrame:
    """For each: its row in the user's table, and the column and value at fault."""
    table = job.table
    names = *table.columns.inputs, table.columns.target
    cells = [
        (job.row_numbers[row], names[j], np.append(table.X[row], table.y[row])[j])
        for row, j in outliers
    ]
    return pd.DataFrame(cells, columns=["row", "column", "value"]).astype(
        {"row": int, "value": float}
    )

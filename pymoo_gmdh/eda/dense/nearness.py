"""The one function of distance that the dense model is built on."""

import numpy as np

from ...compiled import vector_kernel


@vector_kernel
def nearness(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Out[i, k] = 1 / (1 + r²), where r is the distance from rows[i] (d,) to columns[:, k].

    Each row is priced by its differences from the first, since neighbours differ in few features.
    """
    n_features, n_columns = columns.shape
    out, first = np.empty((len(rows), n_columns)), np.ones(n_columns)
    for j in range(n_features if len(rows) else 0):
        for k in range(n_columns):
            first[k] += (rows[0, j] - columns[j, k]) ** 2
    for i in range(len(rows)):
        for k in range(n_columns):
            out[i, k] = first[k]
        for j in range(n_features):
            step, both = rows[i, j] - rows[0, j], rows[i, j] + rows[0, j]
            if step != 0:
                for k in range(n_columns):
                    out[i, k] += step * (both - 2 * columns[j, k])
        for k in range(n_columns):
            out[i, k] = 1 / out[i, k]
    return out

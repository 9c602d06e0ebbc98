"""The one function of distance that the dense model is built on."""

import numpy as np

from ...compiled import vector_kernel


@vector_kernel
def nearness(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Out[i, k] = 1 / (1 + r²), where r is the distance from rows[i] (d,) to columns[:, k].

    Each row's distances are updated from the row before, since neighbours differ in few features.
    """
    n_features, n_columns = columns.shape
    out, total = np.empty((len(rows), n_columns)), np.ones(n_columns)
    for j in range(n_features if len(rows) else 0):
        for k in range(n_columns):
            total[k] += (rows[0, j] - columns[j, k]) ** 2
    for i in range(len(rows)):
        for j in range(n_features if i else 0):
            step, both = rows[i, j] - rows[i - 1, j], rows[i, j] + rows[i - 1, j]
            if step != 0:
                for k in range(n_columns):
                    total[k] += step * (both - 2 * columns[j, k])
        for k in range(n_columns):
            out[i, k] = 1 / total[k]
    return out

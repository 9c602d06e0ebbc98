"""The evaluations that the dense model learns from: those near the best."""

import numpy as np

from ..ranking import Evaluations
from .geometry import Geometry
from .nearness import nearness

ROWS_PER_VARIABLE = 20
BASIN_ROWS = 100, 200  # least and most rows; a fit costs their cube


class Basin:
    """Follows the best strings, and drops the evaluations that lie farthest from them."""

    def __init__(self, geometry: Geometry) -> None:
        self.geometry = geometry
        self.capacity = int(np.clip(ROWS_PER_VARIABLE * len(geometry.coding.top), *BASIN_ROWS))
        self.batches: list[Evaluations] = []  # newest first

    def __len__(self) -> int:
        return sum(map(len, self.batches))

    def add(self, rows: Evaluations) -> None:
        """Take in results."""
        self.batches.insert(0, rows)
        if len(self) > 2 * self.capacity:
            self.rows()

    def rows(self) -> tuple[Evaluations, int]:
        """The rows nearest the best, best first, and the number of them that none beats."""
        rows = Evaluations.stack(self.batches)
        fronts = rows.fronts()
        if rows.objectives.shape[1] == 1:  # the newest wins a tie, so as to drift along a plateau
            fronts = np.argsort(fronts, kind="stable").argsort()
        kept = np.arange(len(rows))
        if len(rows) > self.capacity:
            X = self.geometry.features(rows.points)
            near = nearness(X[fronts == 0], X.T.copy()).max(axis=0)
            kept = np.sort(np.argsort(-near.round(12), kind="stable")[: self.capacity])
        self.batches = [rows[kept]]
        order = kept[np.argsort(fronts[kept], kind="stable")]
        return rows[order], max(int(np.count_nonzero(fronts[kept] == 0)), 1)

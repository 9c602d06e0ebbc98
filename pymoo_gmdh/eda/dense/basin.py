"""The evaluations that the dense model learns from: those near the best since it last restarted."""

import numpy as np

from ..archive import Leaders
from ..ranking import Evaluations
from .geometry import Geometry
from .nearness import nearness

ROWS_PER_VARIABLE = 20
CAPACITY = 100, 200  # least and most rows; a fit costs their cube
PATIENCE = 100  # of the dense model's strings with no advance, before it starts afresh


class Basin:
    """Follows the overall best. With one objective, it starts afresh when that has stalled.

    It then learns only from its own strings and random ones, until any string beats the best.
    """

    def __init__(self, geometry: Geometry) -> None:
        self.geometry = geometry
        self.capacity = int(np.clip(ROWS_PER_VARIABLE * len(geometry.coding.top), *CAPACITY))
        self.batches: list[Evaluations] = []  # newest first
        self.away_best: Evaluations | None = None
        self.is_away = False
        self.patience = PATIENCE

    def __len__(self) -> int:
        return sum(map(len, self.batches))

    def add(self, rows: Evaluations, sources: np.ndarray, leaders: Leaders, advanced: bool) -> None:
        """Take in results. `advanced` says whether any of them beat the overall best."""
        self.patience -= int(np.sum(sources == "dense"))
        if advanced:
            rows = leaders.rows if self.is_away else rows
            self.is_away, self.patience = False, PATIENCE
        elif self.is_away:
            rows = rows[(sources == "dense") | (sources == "random")]
            if len(rows) and not (self.away_best and self.away_best.no_worse_than(rows).all()):
                self.away_best, self.patience = rows[[rows.fronts().argmin()]], PATIENCE
        self.batches.insert(0, rows)

        if self.patience < 0 and rows.objectives.shape[1] == 1:
            self.batches, self.away_best, self.is_away, self.patience = [], None, True, PATIENCE
        elif len(self) > 2 * self.capacity:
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

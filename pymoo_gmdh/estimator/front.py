"""A front of refined networks, its design points, and the one to recommend."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from pymoo.util.nds.non_dominated_sorting import find_non_dominated

from ..arrays import Floats, Ints
from ..network import GMDHNetwork
from ..network.intervals import Calibration
from ..robust.operators import repeats
from ..robust.selection import compromise, error_points
from .consensus import Consensus
from .scoring import MERIT, NOISE_FREE, OBJECTIVES, SIZE, SUMMARY, Candidate

if TYPE_CHECKING:
    import pandas as pd

N_BEST, N_SIZES = 4, 8  # shortlisted for their merit, and as the best of their size
DISSENT = 5.0  # weight of the distance from the consensus, which is far less noisy than the merit
TIED = 0.5  # standard errors of the difference, within which two networks are tied
ROUNDING = 1e-12  # so are two whose errors differ by this share of the target's variance


def shortlist(summaries: Floats) -> Ints:
    """The rows worth a full refit: the best, the design points, and the best of several sizes."""
    order = np.argsort(summaries[:, MERIT], kind="stable")
    by_size = order[find_non_dominated(summaries[order][:, [SIZE, MERIT]])]
    spaced = by_size[np.linspace(0, len(by_size) - 1, N_SIZES).round().astype(int)]
    rows = np.array([*order[:N_BEST], *_points(summaries).values(), *spaced])
    return rows[~repeats(rows)]


@dataclass(frozen=True)
class Front:
    """Non-dominated networks, smallest first."""

    candidates: list[Candidate]
    points: dict[str, int]  # A to D
    best: int  # has the least expected error
    recommended: int  # is the smallest that ties it

    @classmethod
    def of(cls, candidates: Sequence[Candidate], consensus: Consensus, labels: Ints) -> "Front":
        rounding = ROUNDING * candidates[0].fit.unit ** 2
        summaries = np.array([candidate.summary for candidate in candidates])
        told_apart = np.maximum(summaries[:, :MERIT], rounding ** np.array([1, 1, 2, 2, 1, 1, 0]))
        rows = np.unique(told_apart, axis=0, return_index=True)[1]
        rows = rows[find_non_dominated(told_apart[rows])]
        rows = rows[np.lexsort((summaries[rows, MERIT], summaries[rows, SIZE]))]
        kept, summaries = [candidates[row] for row in rows], summaries[rows]

        expected = np.array([c.merit + DISSENT * consensus.dissent(c.network) for c in kept])
        best = int(expected.argmin())
        groups = np.unique(labels, return_inverse=True)[1]
        gaps = np.array([np.bincount(groups, c.losses - kept[best].losses) for c in kept])
        margin = TIED * gaps.std(axis=1) * np.sqrt(gaps.shape[1]) + rounding
        tied = (expected <= expected[best] + margin) | (gaps.sum(axis=1) <= 0)
        return cls(kept, _points(summaries), best, int(tied.argmax()))

    @property
    def networks(self) -> list[GMDHNetwork]:
        return [candidate.network for candidate in self.candidates]

    @property
    def choice(self) -> Candidate:
        return self.candidates[self.recommended]

    def calibrated(self, calibration: Calibration) -> list[GMDHNetwork]:
        """The networks with intervals: the recommended one's, widened for any with more error."""
        networks = []
        for candidate in self.candidates:
            ratio = candidate.merit / self.choice.merit if self.choice.merit else 1.0
            widened = replace(calibration, sizes=calibration.sizes * np.sqrt(max(ratio, 1.0)))
            networks.append(replace(candidate.network, calibration=widened))
        return networks

    def table(self) -> "pd.DataFrame":
        import pandas as pd

        rows = range(len(self.candidates))
        summaries = np.array([candidate.summary for candidate in self.candidates])
        return pd.DataFrame(
            {
                "structure": [network.structure for network in self.networks],
                "neuron": [network.kinds[-1] for network in self.networks],
                "neurons": [network.n_neurons for network in self.networks],
                "coefficients": [network.n_coefficients for network in self.networks],
                **dict(zip(SUMMARY[:SIZE], summaries.T, strict=False)),
                "point": ["".join(p for p, at in self.points.items() if at == row) for row in rows],
                "recommended": [row == self.recommended for row in rows],
            }
        )

    def reason(self) -> str:
        """Why the recommended network is recommended."""
        basis = (
            "the lowest cross-validated error, allowing for size and for how far it strays from "
            "the other good models"
        )
        if self.recommended == self.best:
            return f"Model {self.best} has {basis}; no smaller model is statistically tied with it."
        return (
            f"Model {self.recommended} is the smallest that is statistically tied with "
            f"model {self.best}, which has {basis}."
        )


def _points(summaries: Floats) -> dict[str, int]:
    return {**error_points(summaries[:, NOISE_FREE]), "D": compromise(summaries[:, OBJECTIVES])}

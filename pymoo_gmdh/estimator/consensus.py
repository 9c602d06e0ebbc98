"""What the best networks agree on.

The average of several good networks predicts better than any one of them, but is too long a
formula. Refitting one network to the table and to that average, at points around the measured
rows, gives it much of the gain.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..network import GMDHNetwork
from ..network.dataset import Dataset
from .scoring import Candidate

N_VOTERS = 8  # from each of the two pools
FAR_BEHIND = 1.5  # a network whose merit is this many times the best has no vote
N_POINTS = 600
JITTER = 0.25  # a point is a row plus this share of the difference between two others
MOST_WEIGHT = 300  # the points count as much as the table, but as no more rows than this


class Consensus:
    """`points` carry the voters' mean prediction, weighted less where they disagree.

    The search's best are close relatives, so as many voters come from the varied first networks.
    """

    def __init__(
        self,
        searched: Sequence[Candidate],
        varied: Sequence[Candidate],
        rows: Dataset,
        rng: np.random.Generator,
    ) -> None:
        voters = _best(searched) + _best(varied)
        voters = [c for c in voters if c.merit <= FAR_BEHIND * min(v.merit for v in voters)]
        picks = rng.choice(len(rows), (3, N_POINTS), p=rows.weights / rows.weights.sum())
        base, plus, minus = rows.X[picks]
        X = (base + JITTER * (plus - minus)).clip(rows.X.min(axis=0), rows.X.max(axis=0))
        votes = np.array([_predict(voter.network, X) for voter in voters])
        fit = voters[0].fit
        scatter = fit.variance + np.finfo(float).eps
        self.agreement = scatter / (scatter + (votes / fit.unit).var(axis=0))
        weights = self.agreement * min(rows.weights.sum(), MOST_WEIGHT) / N_POINTS
        self.points = replace(rows, X=X, y=votes.mean(axis=0), weights=weights)

    def dissent(self, network: GMDHNetwork) -> float:
        """The network's mean squared distance from the consensus."""
        return float(
            np.mean(self.agreement * (_predict(network, self.points.X) - self.points.y) ** 2)
        )


def _best(candidates: Sequence[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: candidate.merit)[:N_VOTERS]


def _predict(network: GMDHNetwork, X: Floats) -> Floats:
    return network.predict_used(X[:, network.used_inputs])

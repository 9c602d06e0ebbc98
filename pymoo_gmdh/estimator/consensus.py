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
FAR_BEHIND = 6.0  # a network has no vote if its merit is behind by this share ÷ √rows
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
        n_rows = rows.weights.sum()
        limit = (1 + FAR_BEHIND / np.sqrt(n_rows)) * min(voter.merit for voter in voters)
        voters = [voter for voter in voters if voter.merit <= limit]
        self.say = min(MOST_WEIGHT / n_rows, 1.0)  # the points' weight, as a share of the table's
        picks = rng.choice(len(rows), (3, N_POINTS), p=rows.weights / n_rows)
        base, plus, minus = rows.X[picks]
        X = (base + JITTER * (plus - minus)).clip(rows.X.min(axis=0), rows.X.max(axis=0))
        votes = np.array([_predict(voter.network, X) for voter in voters])
        fit = voters[0].fit
        scatter = fit.variance + np.finfo(float).eps
        self.agreement = scatter / (scatter + (votes / fit.unit).var(axis=0))
        weights = self.agreement * self.say * n_rows / N_POINTS
        self.points = replace(rows, X=X, y=votes.mean(axis=0), weights=weights)

    def dissent(self, network: GMDHNetwork) -> float:
        """The network's mean squared distance from the consensus, times the consensus's say."""
        distances = _predict(network, self.points.X) - self.points.y
        return float(self.say * np.mean(self.agreement * distances**2))


def _best(candidates: Sequence[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: candidate.merit)[:N_VOTERS]


def _predict(network: GMDHNetwork, X: Floats) -> Floats:
    return network.predict_used(X[:, network.used_inputs])

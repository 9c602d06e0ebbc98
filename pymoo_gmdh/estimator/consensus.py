"""What the best models agree on.

The average of several good models predicts better than any one of them, but is too long a
formula. Refitting one network to the table and to that average, at points around the measured
rows, gives it much of the gain.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..formula.dataset import Dataset
from ..formula.domain import with_margin
from ..formula.loss import Loss
from .scoring import Candidate

N_VOTERS = 8  # from each pool
FAR_BEHIND = 6.0  # a model has no vote if its merit is behind by this share ÷ √rows
TRIMMED = 0.2  # the share of the votes that is left out at each end
REACH = 0.3  # of the target's range: how far past it a vote may lie
N_POINTS = 600
JITTER = 0.25  # a point is a row plus this share of the difference between two others
MOST_WEIGHT = 300  # the points count as much as the table, but as no more rows than this


def consensus(
    voters: Sequence[Candidate], rows: Dataset, loss: Loss, rng: np.random.Generator
) -> Dataset:
    """Points that carry the voters' trimmed mean prediction, weighted less where they disagree."""
    n_rows = rows.weights.sum()
    base, plus, minus = rows.X[rng.choice(len(rows), (3, N_POINTS), p=rows.weights / n_rows)]
    X = (base + JITTER * (plus - minus)).clip(*rows.ranges)
    X[:, list(rows.columns.categories)] = base[:, list(rows.columns.categories)]
    votes = np.nan_to_num([loss.expected(voter.fit.predict(X)) for voter in voters])
    votes = votes.clip(*with_margin(np.array(rows.target_range), REACH))
    cut = int(TRIMMED * len(votes))
    middle = np.sort(votes, axis=0)[cut : len(votes) - cut]
    points = replace(rows, X=X, y=middle.mean(axis=0), weights=np.ones(N_POINTS))
    emphasis = loss.working(points, points.y).weights
    scatter = min(voter.merit / voter.optimism for voter in voters) + np.finfo(float).tiny
    agreement = 1 / (1 + emphasis * votes.var(axis=0) / scatter)
    return replace(points, weights=emphasis * agreement * min(MOST_WEIGHT, n_rows) / N_POINTS)


def voters(pools: Sequence[Sequence[Candidate]], n_rows: int) -> list[Candidate]:
    """The best of each pool, unless far behind. A search's best are close relatives."""
    best = [c for pool in pools for c in sorted(pool, key=lambda c: c.merit)[:N_VOTERS]]
    limit = (1 + FAR_BEHIND / np.sqrt(n_rows)) * min(candidate.merit for candidate in best)
    return [candidate for candidate in best if candidate.merit <= limit]

from types import SimpleNamespace

import numpy as np
import pytest

from pymoo_gmdh import GMDHNetwork
from pymoo_gmdh.estimator.consensus import Consensus
from pymoo_gmdh.estimator.front import Front
from pymoo_gmdh.estimator.scoring import Candidate
from pymoo_gmdh.network.dataset import Dataset
from tests.samples import curved

NO_DISSENT = SimpleNamespace(dissent=lambda network: 0.0)
FIT = SimpleNamespace(unit=1.0, variance=1.0)


def candidate(losses, size=3, network=None):
    error = np.sum(losses)
    return Candidate(FIT, network, np.array([*[error] * 6, size, error]), np.array(losses), 1.0)


@pytest.mark.parametrize(("gap", "recommended"), [(0.04, 0), (0.06, 1)])
def test_the_smaller_model_wins_within_half_a_standard_error(gap, recommended):
    scatter = np.resize([1.0, -1.0], 100)  # the mean gap's standard error is 0.1
    large, small = candidate(np.full(100, 2.0), size=10), candidate(2 + gap + scatter)
    front = Front.of([large, small], NO_DISSENT, np.arange(100))
    assert (front.best, front.recommended) == (1, recommended)
    assert ("smallest" in front.reason()) == (recommended == 0)


def test_rows_of_one_group_are_one_piece_of_evidence():
    scatter = np.repeat([1.0, -1.0], 50)
    candidates = [candidate(np.full(100, 2.0), size=10), candidate(2.2 + scatter)]
    labellings = np.arange(100), np.arange(100) // 25
    assert [Front.of(candidates, NO_DISSENT, labels).recommended for labels in labellings] == [1, 0]


def test_the_consensus_is_the_mean_of_the_networks_that_are_not_far_behind():
    X, y = curved(100)
    low, high, poor = (
        candidate([merit], network=GMDHNetwork.fit("ab", X, X[:, 0] + offset))
        for merit, offset in [(1.0, 0), (1.1, 2), (9.0, 50)]
    )
    consensus = Consensus([low], [high, poor], Dataset.of(X, y), np.random.default_rng(0))
    points = consensus.points
    np.testing.assert_allclose(points.y, points.X[:, 0] + 1)
    assert points.weights.sum() == pytest.approx(50)  # the votes vary as much as the rows do
    assert consensus.dissent(poor.network) == pytest.approx(49**2 / 2)

from types import SimpleNamespace

import numpy as np
import pytest

from pymoo_gmdh.estimator.choice import Judge
from pymoo_gmdh.estimator.consensus import consensus, voters
from pymoo_gmdh.formula.dataset import Dataset
from pymoo_gmdh.formula.loss import Loss
from tests.samples import curved

LEVEL = np.full(100, 1.0)
SCATTER = np.resize([1.0, -1.0], 100)  # the mean gap's standard error is 0.1


def finalist(losses, noisy=None):
    noisy, scores = losses if noisy is None else noisy, SimpleNamespace(pe=losses.sum())
    return SimpleNamespace(losses=losses, noisy_losses=noisy, scores=scores, optimism=1.0)


def choose(*finalists, labels=range(100)):
    return Judge(finalists, np.array(labels), 0.0, 2).choose(np.arange(len(finalists)))


@pytest.mark.parametrize(
    ("shorter", "chosen", "reason"),
    [
        (LEVEL * 1.04, 0, "Model 0 is the shortest that is no more than 2% worse than model 1"),
        (LEVEL * 1.041, 1, "each shorter model is clearly worse"),
        (LEVEL + 0.049 + SCATTER, 0, "Model 0 is the shortest that is statistically tied with"),
        (LEVEL + 0.051 + SCATTER, 1, "Model 1 has the lowest"),
    ],
)
def test_the_shorter_model_wins_if_it_is_close_or_tied(shorter, chosen, reason):
    choice = choose(finalist(shorter), finalist(LEVEL))
    assert (choice.best, choice.chosen) == (1, chosen)
    assert reason in choice.reason("RMSE")


def test_rows_of_one_group_are_one_piece_of_evidence():
    pair = finalist(LEVEL + 0.2 + np.sort(SCATTER)), finalist(LEVEL)
    assert choose(*pair).chosen == 1
    assert choose(*pair, labels=np.arange(100) // 25).chosen == 0


def test_stated_noise_decides_only_among_equally_accurate_models():
    sensitive, steady = finalist(LEVEL, noisy=9 * LEVEL), finalist(1.01 * LEVEL, noisy=5 * LEVEL)
    choice = choose(finalist(2 * LEVEL, noisy=2 * LEVEL), sensitive, steady)
    assert (choice.noise_ignored, choice.chosen) == (1, 2)
    assert "Model 1 is shorter and as accurate, but the noise harms" in choice.reason("RMSE")


def test_for_noisy_inputs_the_lowest_error_wins_however_close():
    pair = finalist(1.01 * LEVEL), finalist(LEVEL)
    choice = Judge(pair, np.arange(100), 0.0, 2).lowest(np.arange(2))
    assert (choose(*pair).chosen, choice.chosen) == (0, 1)
    assert "shorter" not in choice.reason("RMSE")


def voter(merit, offset):
    fit = SimpleNamespace(predict=lambda X: 8 + X[:, 0] + offset)
    return SimpleNamespace(merit=merit, optimism=1.0, fit=fit)


def test_the_consensus_ignores_models_that_are_far_behind_and_one_that_is_wild():
    pools = [[voter(1, offset) for offset in (-1, 0, 0, 1)], [voter(9, 2), voter(1.1, -1e9)]]
    pools.append([voter(1.1, 1e9)])
    rows, rng = Dataset.of(*curved(100)), np.random.default_rng(0)
    points = consensus(voters(pools, len(rows)), rows, Loss(), rng)
    np.testing.assert_allclose(points.y, 8 + points.X[:, 0])

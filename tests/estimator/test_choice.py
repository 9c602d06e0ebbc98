from types import SimpleNamespace

import numpy as np
import pytest

from pymoo_gmdh.estimator.choice import Judge


def finalist(merit, noisy=None):
    scores = SimpleNamespace(pe=merit, noisy_merit=noisy or merit)
    return SimpleNamespace(merit=merit, scores=scores, optimism=1.0)


def choose(*finalists):
    return Judge(finalists, 0.0, 2).choose(np.arange(len(finalists)))


@pytest.mark.parametrize(
    ("shorter", "chosen", "reason"),
    [
        (1.04, 0, "Model 0 is the shortest that is no more than 2% worse than model 1"),
        (1.041, 1, "each shorter model is more than 2% worse"),
    ],
)
def test_the_shorter_model_wins_if_its_rmse_is_close(shorter, chosen, reason):
    choice = choose(finalist(shorter), finalist(1.0))
    assert (choice.best, choice.chosen) == (1, chosen)
    assert reason in choice.reason("RMSE")


def test_stated_noise_decides_only_among_about_equally_accurate_models():
    choice = choose(finalist(2.0, noisy=2.0), finalist(1.0, noisy=9.0), finalist(1.1, noisy=5.0))
    assert (choice.noise_ignored, choice.chosen) == (1, 2)
    assert choice.reason("RMSE").endswith("The noise harms it less than model 1.")
    assert choose(finalist(1.0, noisy=9.0), finalist(1.11, noisy=5.0)).chosen == 0


def test_for_noisy_inputs_the_lowest_error_wins_however_close():
    pair = finalist(1.01), finalist(1.0)
    choice = Judge(pair, 0.0, 2).lowest(np.arange(2))
    assert (choose(*pair).chosen, choice.chosen) == (0, 1)
    assert "shorter" not in choice.reason("RMSE")

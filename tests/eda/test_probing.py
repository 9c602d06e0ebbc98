import numpy as np
import pytest

from pymoo_gmdh.eda.probing import Prober
from pymoo_gmdh.eda.ranking import Evaluations
from pymoo_gmdh.eda.sensitivity import Sensitivity


def evaluated(bits, values):
    bits, values = np.array(bits, dtype=bool), np.array(values, dtype=float)
    return Evaluations(bits, values[:, None], np.zeros((len(bits), 0)), np.zeros(len(bits)))


def test_a_worse_string_shares_the_blame_and_a_tie_clears_its_bits():
    sensitivity = Sensitivity(5)
    rows = evaluated([[1, 1, 0, 0, 0], [0, 0, 1, 1, 0]], [1, 0])
    sensitivity.observe(rows, best=evaluated([[0] * 5], [0]))
    assert sensitivity.harm == pytest.approx([2 / 3, 2 / 3, 0.02, 0.02, 0.5], abs=0.005)


def test_excursions_leave_a_basin_that_no_few_flips_can():
    def evaluate(bits):  # all zeros is a lone spike on a slope that leads to all ones
        return evaluated(bits, np.where(bits.any(axis=1), -bits.sum(axis=1), -39.5))

    rng, prober, best = np.random.default_rng(0), Prober(40), evaluate(np.zeros((1, 40), bool))
    for _ in range(100):
        rows = evaluate(prober.children(best.bits.repeat(10, axis=0), rng))
        if rows.objectives.min() == -40:
            return
        prober.observe(rows, np.ones(10, dtype=bool), best, advanced=False)
    pytest.fail("the prober never climbed the slope")

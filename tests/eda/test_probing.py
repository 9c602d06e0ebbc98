from types import SimpleNamespace

import numpy as np
import pytest

from pymoo_gmdh.eda.coding import Coding
from pymoo_gmdh.eda.probing import Prober
from pymoo_gmdh.eda.ranking import Evaluations
from pymoo_gmdh.problems import OneMax


def evaluated(bits, values):
    bits, values = np.array(bits, dtype=bool), np.array(values, dtype=float)
    return Evaluations(bits, values[:, None], np.zeros((len(bits), 0)), np.zeros(len(bits)))


def test_a_worse_string_shares_the_blame_and_a_tie_clears_its_bits():
    prober = Prober(SimpleNamespace(coding=Coding(OneMax(5), True, None)))
    rows = evaluated([[1, 1, 0, 0, 0], [0, 0, 1, 1, 0]], [1, 0])
    prober.observe(rows, best=evaluated([[0] * 5], [0]))
    assert prober.harm == pytest.approx([2 / 3, 2 / 3, 0.02, 0.02, 0.5])

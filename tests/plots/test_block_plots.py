import numpy as np
import pytest
from pymoo.core.result import Result
from pymoo.optimize import minimize

from pymoo_gmdh import GMDHEDA, ClassicGMDHEDA
from pymoo_gmdh.plots import plot_building_blocks, plot_linkage
from pymoo_gmdh.problems import Shuffled, Trap


@pytest.fixture(scope="module")
def result():
    return minimize(Shuffled(Trap(12, k=4)), GMDHEDA(), ("n_eval", 600), seed=1)


def rules(ax):
    """For each row, the settings that its bars show."""
    rows = {}
    for bars in ax.containers:
        for bit, row in np.rint([bar.get_center() for bar in bars]):
            rows.setdefault(row, {})[bit] = bars.get_label() == "bit is 1"
    return [rows[row] for row in sorted(rows)]


def test_the_linkage_matrix_shows_the_problems_blocks(result):
    linked = plot_linkage(result).images[0].get_array()
    assert sorted({tuple(np.flatnonzero(row)) for row in linked}) == result.problem.blocks


def test_grouping_puts_the_blocks_on_the_diagonal_under_their_own_numbers(result):
    ax = plot_linkage(result, grouped=True)
    assert (ax.images[0].get_array() == np.kron(np.eye(3), np.ones((4, 4)))).all()
    bits = np.reshape([int(label.get_text()) for label in ax.get_xticklabels()], (3, 4))
    assert sorted(map(tuple, np.sort(bits))) == result.problem.blocks


def test_each_row_shows_one_building_block(result):
    blocks = result.algorithm.building_blocks[:2]
    expected = [dict(zip(block.bits, block.values, strict=True)) for block in blocks]
    assert len(expected) == 2
    assert rules(plot_building_blocks(result, most=2)) == expected
    assert rules(plot_building_blocks(result, objective=1)) == []


def test_the_classic_algorithm_is_drawn_too():
    result = minimize(Trap(12, k=4), ClassicGMDHEDA(), ("n_gen", 3), seed=1)
    blocks = result.algorithm.building_blocks
    assert len(rules(plot_building_blocks(result, most=len(blocks)))) == len(blocks) > 0


def test_other_results_are_refused():
    with pytest.raises(TypeError, match="GMDHEDA"):
        plot_linkage(Result())

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pymoo_gmdh.eda.rules import above_largest_gap, combinations, extract_blocks, karnaugh_groups

tables = st.integers(1, 5).flatmap(
    lambda k: st.lists(st.integers(-20, 20), min_size=2**k, max_size=2**k).filter(
        lambda values: len(set(values)) > 1
    )
)


def matches(rows, bits, values):
    return (rows[:, list(bits)] == values).all(axis=1)


def test_the_papers_worked_example():
    i, j, k = 4, 7, 9
    # Rows 000 to 111 of (xi, xj, xk). 010 and every row with xk lie above the gap.
    beliefs = np.array([0.1, 0.6, 0.9, 0.7, 0.0, 0.6, 0.2, 0.65])
    blocks = karnaugh_groups((i, j, k), beliefs, above_largest_gap(beliefs))
    assert [str(block) for block in blocks] == ["~x4 x7 (belief 0.90)", "x9 (belief 0.70)"]
    assert (blocks[0].bits, blocks[0].values) == ((i, j), (False, True))


@given(tables)
def test_rules_cover_exactly_the_high_rows_and_none_can_be_shorter(values):
    fitness = np.array(values, dtype=float)
    rows = combinations(len(values).bit_length() - 1)
    descending = sorted(values, reverse=True)
    cut = max(range(len(values) - 1), key=lambda r: descending[r] - descending[r + 1])
    high = fitness >= descending[cut]

    blocks = extract_blocks(range(rows.shape[1]), fitness)
    covers = [matches(rows, block.bits, block.values) for block in blocks]
    np.testing.assert_array_equal(np.any(covers, axis=0), high)
    for block, cover in zip(blocks, covers, strict=True):
        assert block.belief == pytest.approx((fitness[cover].max() - min(values)) / np.ptp(values))
        for drop in range(len(block.bits)):
            wider = matches(rows, np.delete(block.bits, drop), np.delete(block.values, drop))
            assert not high[wider].all()


def test_a_flat_table_has_no_rules():
    assert extract_blocks((0, 1), np.ones(4)) == []

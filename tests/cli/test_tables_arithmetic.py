import numpy as np

from pymoo_gmdh.cli.tables.arithmetic import _quartiles


def test_quartiles_by_sorting_equal_numpys():
    rng = np.random.default_rng(0)
    values = np.where(rng.random((37, 6)) < 0.3, np.nan, rng.normal(size=(37, 6)))
    expected = np.nanquantile(values, [0, 0.25, 0.5, 0.75, 1], axis=0)
    assert np.allclose(_quartiles(values, np.isfinite(values).sum(axis=0)), expected)

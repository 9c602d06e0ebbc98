from itertools import combinations

import numpy as np
import pytest

from benchmarks.reference import terms
from pymoo_gmdh import GMDHNetwork
from tests.samples import curved, four_arrays, rmse


def reference_growth(X, y, cut, keep, max_layers):
    """The paper's steps 2 to 8: the final unit's values on all rows."""
    units, best, best_error = list(X.T), None, np.inf
    for _ in range(max_layers):
        designs = [terms(u, v) for u, v in combinations(units, 2)]
        layer = [design @ np.linalg.lstsq(design[:cut], y[:cut])[0] for design in designs]
        units = sorted(layer, key=lambda unit: rmse(unit[cut:], y[cut:]))[:keep]
        if rmse(units[0][cut:], y[cut:]) >= best_error:
            break
        best, best_error = units[0], rmse(units[0][cut:], y[cut:])
    return best


@pytest.mark.parametrize("seed", range(4))
def test_growth_follows_the_papers_steps(seed):
    X, y = curved(120, seed=seed, scatter=0.5)
    model = GMDHNetwork.grow(*four_arrays(X, y, 70), keep=4, max_layers=5, bounded=False)
    np.testing.assert_allclose(model.predict(X), reference_growth(X, y, 70, 4, 5), rtol=1e-6)


def test_growth_finds_the_relevant_inputs_among_200():
    X, _ = curved(200, 200)
    y = X[:, 17] * X[:, 150]
    model = GMDHNetwork.grow(*four_arrays(X, y, 120))
    assert model.structure == "(x17,x150)"
    np.testing.assert_allclose(GMDHNetwork.fit(model.structure, X, y).predict(X), y)


def test_growth_stops_before_it_reads_too_many_inputs():
    X = np.random.default_rng(0).integers(0, 2, (400, 30))
    arrays = four_arrays(X, X.sum(axis=1), 200)
    free, cut = (GMDHNetwork.grow(*arrays, keep=0.45, max_inputs=n) for n in (None, 5))
    assert len(cut.used_inputs) <= 5 < len(free.used_inputs)


def test_one_input_grows_one_neuron():
    X, y = curved(n_inputs=1, scatter=0)
    np.testing.assert_allclose(GMDHNetwork.grow(*four_arrays(X, y), bounded=False).predict(X), y)


@pytest.mark.parametrize(
    "option", [{"keep": 0}, {"keep": 1.5}, {"max_layers": 13}, {"neuron": "x"}]
)
def test_bad_options_are_named(option):
    with pytest.raises(ValueError, match=next(iter(option))):
        GMDHNetwork.grow(*four_arrays(*curved()), **option)


def test_a_layer_too_large_for_memory_is_refused():
    X = np.random.default_rng(0).random((2000, 3000))
    with pytest.raises(MemoryError, match=r"would need about [\d,.]+ GB"):
        GMDHNetwork.grow(*four_arrays(X, X[:, 0], 1000), keep=10**9)

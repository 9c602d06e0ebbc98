import copy
import pickle

import numpy as np
import pytest
from sklearn.model_selection import GroupKFold, KFold

from benchmarks import reference
from pymoo_gmdh import GMDHNetwork, GMDHProblem, RobustGMDHProblem
from pymoo_gmdh.robust import ResampledGMDHProblem, monte_carlo
from tests.samples import curved, four_arrays, named

X, y = curved()
ARRAYS = four_arrays(X, y)
GENOMES = np.random.default_rng(0).integers(0, 5, (60, 16))
GENOMES[:20] = GENOMES[:20, np.arange(16) // 4]  # small networks, which sit inside the others
GENOMES[0], GENOMES[1] = 2, GENOMES[30, ::-1]  # a lone input, and a second spelling


@pytest.mark.parametrize(("neuron", "n_terms"), [("linear", 3), ("bilinear", 4), ("quadratic", 6)])
def test_the_four_objectives_equal_the_svd_reference(neuron, n_terms):
    problem = RobustGMDHProblem(*ARRAYS, bounded=False, neuron=neuron, noise=0.05)
    expected = [reference.objectives(g, *ARRAYS[:2], problem.tables(), n_terms) for g in GENOMES]
    np.testing.assert_allclose(problem.evaluate(GENOMES), expected, rtol=1e-6)


def test_the_tables_have_the_stated_noise_in_every_column():
    ratios = RobustGMDHProblem(*ARRAYS, n_samples=1200).tables() / np.column_stack([X, y])
    np.testing.assert_allclose(ratios.mean(axis=0), 1, atol=0.015)
    np.testing.assert_allclose(ratios.std(axis=0), 0.1, atol=0.01)
    assert len(np.unique(ratios)) == ratios.size  # no two blocks share their random numbers


@pytest.mark.parametrize("n_rows", [80, 700])
@pytest.mark.parametrize("options", [{}, {"noisy_copies": 3}, {"size_objective": True}])
def test_the_search_scores_what_the_fitted_network_predicts(n_rows, options):
    inputs, target = curved(n_rows)
    inputs[:, 3], inputs[:, 4] = inputs[:, 0], inputs[:, 4] > 2  # dependent terms get dropped
    problem = RobustGMDHProblem(*four_arrays(inputs, target, n_rows // 2), n_samples=7, **options)
    scores = [problem.score(problem.network(genome)) for genome in GENOMES]
    np.testing.assert_allclose(problem.evaluate(GENOMES), scores, rtol=1e-6)


def test_te_and_pe_are_the_mean_squared_errors():
    problem = GMDHProblem(*ARRAYS)
    squares = (GMDHNetwork.fit("abeecddd", *ARRAYS[:2]).predict(X) - y) ** 2
    F = problem.evaluate(problem.encode("abeecddd"))
    np.testing.assert_allclose(F, [squares[:50].mean(), squares[50:].mean()])


def test_resampling_refits_on_each_split_and_respects_weights():
    weights, errors = np.linspace(0.2, 2, 80), []
    for train, check in KFold(4).split(X):
        model = GMDHNetwork.fit("abcd", X[train], y[train], sample_weight=weights[train])
        squares = (model.predict(X) - y) ** 2
        errors.append([np.average(squares[rows], weights=weights[rows]) for rows in (train, check)])
    problem = ResampledGMDHProblem(X, y, cv=KFold(4), sample_weight=weights)
    expected = [*np.mean(errors, axis=0), *np.var(errors, axis=0, ddof=1)]
    np.testing.assert_allclose(problem.evaluate(problem.encode("abcd")), expected)
    whole = GMDHNetwork.fit("abcd", X, y, sample_weight=weights)
    np.testing.assert_array_equal(
        problem.network(problem.encode("abcd")).predict(X), whole.predict(X)
    )
    np.testing.assert_allclose(problem.score(whole), expected)


@pytest.mark.parametrize("cv", [5, GroupKFold(3)])
def test_a_group_never_sits_on_both_sides(cv):
    groups = np.array([f"borehole {row % 7}" for row in range(80)], dtype=object)
    problem = ResampledGMDHProblem(X, np.arange(80) % 7, cv=cv, groups=groups)
    assert all(set(train.y).isdisjoint(check.y) for train, check in problem.draws.folds)


def test_a_splitter_that_ignores_groups_is_refused():
    with pytest.raises(ValueError, match="one group on both sides"):
        ResampledGMDHProblem(X, y, cv=KFold(3), groups=np.arange(80) % 7)


def test_fresh_tables_are_fresh_even_with_the_searchs_seed():
    problem = RobustGMDHProblem(*ARRAYS, seed=1)
    model = problem.network(problem.encode("abcc"))
    own, fresh = problem.score(model), problem.score(model, n_samples=100, seed=1)
    assert (own != fresh).all()
    np.testing.assert_allclose(fresh[:2], own[:2], rtol=0.1)
    np.testing.assert_array_equal(fresh, problem.score(model, n_samples=100, seed=1))
    assert (fresh != problem.score(model, n_samples=100, seed=2)).all()
    assert (own != RobustGMDHProblem(*ARRAYS, seed=2).score(model)).all()


def test_noisy_copies_lower_the_error_under_noise():
    problems = [RobustGMDHProblem(*ARRAYS, noise=0.25, noisy_copies=n) for n in (0, 30)]
    plain, copied = (problem.evaluate(problem.encode("abcc")) for problem in problems)
    assert copied[0] < 0.95 * plain[0]


def test_overflow_gives_a_finite_worst_value():
    problem = RobustGMDHProblem(
        *four_arrays(X, y * 1e140), noise="900%", bounded=False, max_layers=6
    )
    F = problem.evaluate(np.random.default_rng(0).integers(0, 5, (20, 64)))
    assert np.isfinite(F).all()
    assert F.max() == 1e150


def test_size_is_an_objective_or_a_cap():
    problem = GMDHProblem(*ARRAYS, size_objective=True, max_neurons=3)
    F, G = problem.evaluate(np.array([problem.encode(text) for text in ("aa", "abcd", "abeecddd")]))
    assert (F[:, 2].tolist(), G[:, 0].tolist()) == ([1, 3, 5], [-2, 0, 2])


def test_threads_batches_and_streaming_change_no_bit(monkeypatch):
    monkeypatch.setattr(monte_carlo, "VALUES_PER_DRAW", 3000)
    expected = RobustGMDHProblem(*ARRAYS).evaluate(GENOMES)
    np.testing.assert_array_equal(RobustGMDHProblem(*ARRAYS, n_jobs=2).evaluate(GENOMES), expected)
    monkeypatch.setattr(monte_carlo, "KEPT_BYTES", 0)
    monkeypatch.setattr(monte_carlo, "FIT_BYTES", 0)
    np.testing.assert_array_equal(RobustGMDHProblem(*ARRAYS).evaluate(GENOMES), expected)


def test_copies_share_the_tables_and_pickles_leave_them_out():
    problem = RobustGMDHProblem(*ARRAYS)
    expected = problem.evaluate(GENOMES)
    assert copy.deepcopy(problem).draws is problem.draws
    assert len(pickle.dumps(problem)) < 20_000
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(problem)).evaluate(GENOMES), expected)


def test_check_columns_are_matched_by_name():
    X_train, y_train, X_check, y_check = four_arrays(*named(X, y))
    problem = GMDHProblem(X_train, y_train, X_check.iloc[:, ::-1], y_check)
    np.testing.assert_allclose(problem.evaluate(GENOMES), GMDHProblem(*ARRAYS).evaluate(GENOMES))


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"max_layer": 3}, TypeError, "max_layer"),
        ({"max_layers": 0}, ValueError, "max_layers"),
        ({"n_samples": 1}, ValueError, "n_samples"),
        ({"noise": 0}, ValueError, "no noise is stated"),
        ({"n_jobs": 0}, ValueError, "n_jobs"),
        ({"n_samples": 10**12}, MemoryError, "would need about"),
        ({"noisy_copies": 10**12}, MemoryError, "would need about"),
    ],
)
def test_bad_options_are_refused_at_once(options, error, cause):
    with pytest.raises(error, match=cause):
        RobustGMDHProblem(*ARRAYS, **options)


def test_the_noise_free_problem_takes_no_noise():
    with pytest.raises(TypeError, match="noise"):
        GMDHProblem(*ARRAYS, noise=0.1)


def test_bad_genomes_are_refused():
    problem = GMDHProblem(*ARRAYS, max_layers=2)
    with pytest.raises(ValueError, match="from 0 to 4"):
        problem.evaluate(np.array([0, 1, 2, 5]))
    with pytest.raises(ValueError, match="3 layers"):
        problem.encode("abeecddd")

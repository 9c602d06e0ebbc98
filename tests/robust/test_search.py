import itertools
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.algorithms.moo.nsga3 import NSGA3
from pymoo.algorithms.moo.sms import SMSEMOA
from pymoo.core.population import Population
from pymoo.core.problem import Problem
from pymoo.optimize import minimize
from pymoo.util.nds.non_dominated_sorting import find_non_dominated
from pymoo.util.ref_dirs import get_reference_directions

from pymoo_gmdh import GMDHNSGA2, GMDHProblem, RobustGMDHProblem, robust, select_robust
from pymoo_gmdh.network.batch import count_neurons, network_keys
from pymoo_gmdh.robust import operators
from tests.samples import curved, four_arrays

ARRAYS = four_arrays(*curved())
PARTS = {
    "sampling": robust.GMDHSampling,
    "crossover": robust.GMDHCrossover,
    "mutation": robust.GMDHMutation,
    "eliminate_duplicates": robust.GMDHDuplicateElimination,
    "survival": robust.EpsilonSurvival,
}
STOCK = {
    "NSGA2": lambda **part: NSGA2(pop_size=20, **part),
    "NSGA3": lambda **part: NSGA3(get_reference_directions("uniform", 4, n_partitions=3), **part),
    "SMS-EMOA": lambda **part: SMSEMOA(pop_size=20, **part),
}


@pytest.fixture(scope="module")
def problem():
    return RobustGMDHProblem(*ARRAYS, n_samples=10)


@given(st.integers(1, 40), st.integers(1, 6), st.integers(0, 99))
def test_operators_always_give_valid_genomes(n_inputs, layers, seed):
    space = Problem(n_var=2**layers, xl=0, xu=n_inputs - 1, vtype=int)
    rng = np.random.default_rng(seed)
    sampled = robust.GMDHSampling().do(space, 12, random_state=rng).get("X")
    assert len(set(network_keys(sampled))) == len(sampled)
    parents = sampled[rng.integers(0, len(sampled), (2, 30))]
    children = operators.swap_subtrees(parents, rng)
    np.testing.assert_array_equal(np.sort(np.hstack(children)), np.sort(np.hstack(parents)))
    for genomes in (sampled, children[0], operators.mutate(space, children[1], rng)):
        assert genomes.shape[1] == 2**layers
        assert set(genomes.ravel()) <= set(range(n_inputs))


def test_mutation_changes_grows_and_prunes(problem):
    parents = np.tile(problem.encode("abcc"), (500, 1))
    children = operators.mutate(problem, parents, np.random.default_rng(0))
    assert {"ab", "cc", "abdd", "abcd", "aecc"} <= set(map(problem.decode, children))


def test_crossover_moves_whole_subtrees(problem):
    parents = np.tile([[problem.encode("abcc")], [problem.encode("deaa")]], (1, 200, 1))
    children = operators.swap_subtrees(parents, np.random.default_rng(0))[0]
    assert {"abde", "decc"} <= set(map(problem.decode, children))


def test_duplicates_are_found_by_canonical_form():
    pop = Population.new(X=np.array([[0, 0, 1, 1], [1, 0, 0, 1], [0, 1, 2, 2], [0, 2, 1, 1]]))
    kept = robust.GMDHDuplicateElimination().do(pop, Population.new(X=np.array([[2, 2, 1, 0]])))
    assert kept.get("X").tolist() == [[0, 0, 1, 1], [0, 2, 1, 1]]


@pytest.mark.parametrize("part", PARTS)
@pytest.mark.parametrize("stock", STOCK)
def test_each_part_works_alone_in_a_stock_algorithm(problem, stock, part):
    runs = [
        minimize(problem, STOCK[stock](**{part: PARTS[part]()}), ("n_gen", n), seed=1)
        for n in (1, 8, 8)
    ]
    np.testing.assert_array_equal(runs[1].X, runs[2].X)
    assert np.median(runs[1].pop.get("F")[:, 1]) < np.median(runs[0].pop.get("F")[:, 1])
    assert np.isclose(runs[1].F, problem.score(select_robust(runs[1]))).all(axis=1).any()


def test_a_near_twin_gives_way_to_a_different_network():
    F = np.array([[1, 1e9], [1e3, 1e3], [1.00001e3, 0.99999e3], [1e9, 1], [1e10, 1e10]])
    survival, space = robust.EpsilonSurvival(epsilon=0.1), Problem(n_obj=2)
    survivors = survival.do(space, Population.new(F=F), n_survive=4)
    assert survivors.get("rank").tolist() == [0, 0, 0, 1]
    assert survival.do(space, Population.new(F=F)).get("twin").tolist() == [False] * 4 + [True]


def test_crowding_is_measured_on_logarithms():
    F = 10.0 ** np.array([[0, 12], [4, 8], [11, 1], [11.5, 0.5], [12, 0]])
    survivors = robust.EpsilonSurvival().do(
        Problem(n_obj=2), Population.new(F=F[:, :]), n_survive=3
    )
    assert sorted(survivors.get("F")[:, 0]) == [1, 1e4, 1e12]


@pytest.mark.parametrize(("n_inputs", "layers"), [(1, 2), (2, 1), (3, 2)])
def test_a_tiny_space_ends_promptly_with_its_exact_front(n_inputs, layers):
    tiny = RobustGMDHProblem(*four_arrays(*curved(n_inputs=n_inputs)), max_layers=layers)
    F = np.unique(
        tiny.evaluate(np.array([*itertools.product(range(n_inputs), repeat=2**layers)])), axis=0
    )
    result = minimize(tiny, GMDHNSGA2(), ("n_gen", 1000), seed=0)
    np.testing.assert_array_equal(np.unique(result.F, axis=0), F[find_non_dominated(F)])
    assert result.algorithm.evaluator.n_eval == len(F)
    assert result.algorithm.n_gen < 5


def test_no_network_is_evaluated_twice_or_bred_past_the_cap():
    capped, batches = GMDHProblem(*ARRAYS, max_neurons=4), []
    log = lambda algorithm: batches.append(algorithm.off.get("X"))  # noqa: E731
    result = minimize(capped, GMDHNSGA2(30), ("n_gen", 20), seed=0, callback=log)
    assert len(set(network_keys(np.vstack(batches)))) == 600
    assert count_neurons(np.vstack([*batches[1:], result.X])).max() == 4


def test_the_search_beats_random_sampling(problem):
    result = minimize(problem, GMDHNSGA2(40), ("n_eval", 1200), seed=0)
    sampled = operators.random_genomes(problem, 1200, np.random.default_rng(0))
    assert (result.F.min(axis=0) < problem.evaluate(sampled).min(axis=0)).all()


def test_the_seed_alone_decides_the_result(problem, capsys):
    def run(seed, **options):
        return minimize(problem, GMDHNSGA2(20), ("n_gen", 5), seed=seed, **options).F.tolist()

    assert run(1) == run(1, verbose=True, save_history=True) != run(2)
    assert "n_nds" in capsys.readouterr().out


def test_design_points_follow_the_papers_definitions(problem):
    texts = ["ab", "ac", "ad", "ae", "bc"]
    F = np.array([[1, 90, 9, 9], [9, 10, 9, 9], [3, 30, 9, 9], [6, 60, 1, 1], [8, 900, 1, 0.9]])
    result = SimpleNamespace(problem=problem, X=np.array([*map(problem.encode, texts)]), F=F)
    points = {name: model.structure for name, model in robust.design_points(result).items()}
    assert points == {"A": "ac", "B": "ab", "C": "ad"}
    assert select_robust(result).structure == "ae"


def test_a_misspelt_keyword_is_a_type_error():
    with pytest.raises(TypeError, match="popsize"):
        GMDHNSGA2(popsize=10)


def test_a_termination_given_to_the_constructor_is_kept(problem):
    assert (
        minimize(problem, GMDHNSGA2(10, termination=("n_gen", 3))).algorithm.evaluator.n_eval == 30
    )

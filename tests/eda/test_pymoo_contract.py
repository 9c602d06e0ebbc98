"""Both algorithms, under pymoo's ways of running, stopping, copying and resuming."""

import copy
import doctest
import inspect
import pickle

import numpy as np
import pytest
from pymoo.core.evaluator import Evaluator
from pymoo.core.population import Population
from pymoo.operators.sampling.rnd import BinaryRandomSampling
from pymoo.optimize import minimize
from pymoo.problems import get_problem
from pymoo.termination.default import DefaultSingleObjectiveTermination
from threadpoolctl import threadpool_limits

from pymoo_gmdh import GMDHEDA, ClassicGMDHEDA
from pymoo_gmdh.errors import InputError
from pymoo_gmdh.problems import NK, OneMax, TrapInverseTrap

both = pytest.mark.parametrize("Algorithm", [GMDHEDA, ClassicGMDHEDA])


def started(Algorithm, n_gen=12, seed=1):
    return Algorithm().setup(NK(30), termination=("n_gen", n_gen), seed=seed)


def outcome(algorithm):
    algorithm.run()
    return algorithm.pop.get("X").tolist(), algorithm.building_blocks


@both
def test_the_docstring_example(Algorithm):
    assert doctest.testmod(inspect.getmodule(Algorithm)).failed == 0


@both
def test_the_seed_decides_the_run(Algorithm):
    first, again, other = (outcome(started(Algorithm, seed=seed)) for seed in (1, 1, 2))
    assert first == again != other


def test_the_thread_count_does_not():
    surrogates = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            algorithm = started(GMDHEDA, n_gen=25)
            algorithm.run()
        surrogates.append(algorithm.model.surrogates[0])
    np.testing.assert_array_equal(surrogates[0].coefficients, surrogates[1].coefficients)


@both
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda a: pickle.loads(pickle.dumps(a))])
@pytest.mark.parametrize("n_gen", [0, 7])
def test_a_copy_resumes_exactly_and_leaves_the_original_alone(Algorithm, clone, n_gen):
    algorithm = started(Algorithm)
    for _ in range(n_gen):
        algorithm.next()
    assert outcome(clone(algorithm)) == outcome(algorithm) == outcome(started(Algorithm))


@both
def test_ask_and_tell_with_values_set_by_hand(Algorithm):
    problem = NK(30)
    algorithm = Algorithm().setup(problem, termination=("n_eval", 250), seed=1)
    while algorithm.has_next():
        batch = algorithm.ask()
        algorithm.tell(infills=batch.set("F", problem.objectives(batch.get("X"))))
    res = minimize(problem, Algorithm(), ("n_eval", 250), seed=1)
    assert algorithm.evaluator.n_eval == res.algorithm.evaluator.n_eval == 250
    np.testing.assert_array_equal(algorithm.result().X, res.X)


def test_tell_takes_part_of_a_batch_in_any_order_and_strings_of_the_users_own():
    problem = OneMax(40)
    algorithm = GMDHEDA(20, retests=2).setup(problem, seed=1)
    for own in np.tri(40, dtype=bool)[-4:]:
        batch = Population.merge(algorithm.ask()[::-2], Population.new(X=own[None]))
        algorithm.tell(infills=Evaluator().eval(problem, batch))
    assert algorithm.pop[0].f == -40


@both
def test_tell_refuses_strings_without_values(Algorithm):
    algorithm = started(Algorithm)
    with pytest.raises(InputError, match="needs 1 F values"):
        algorithm.tell(infills=algorithm.ask())


@both
@pytest.mark.parametrize(
    "termination",
    [("n_gen", 3), ("time", 0.01), ("n_eval", 30), DefaultSingleObjectiveTermination(period=2)],
)
def test_pymoos_terminations(Algorithm, termination):
    assert minimize(OneMax(14), Algorithm(), termination, seed=1).algorithm.n_gen < 40


@both
def test_history_and_callbacks_see_each_generation_and_share_the_problem(Algorithm):
    problem, seen = NK(30), []
    res = minimize(
        problem,
        Algorithm(),
        ("n_gen", 8),
        seed=1,
        save_history=True,
        callback=lambda algorithm: seen.append((algorithm.opt[0].f, algorithm.building_blocks)),
    )
    assert [(each.opt[0].f, each.building_blocks) for each in res.history] == seen
    assert [f for f, _ in seen] == sorted((f for f, _ in seen), reverse=True)
    assert len(seen) == 8
    assert all(each.problem is problem for each in res.history)


@pytest.mark.parametrize(
    ("Algorithm", "problem", "column"),
    [
        (GMDHEDA, OneMax(30), "f_min"),
        (GMDHEDA, TrapInverseTrap(30), "n_nds"),
        (GMDHEDA, get_problem("g6"), "cv_min"),
        (ClassicGMDHEDA, OneMax(30), "f_min"),
    ],
)
def test_verbose_prints_a_row_for_each_generation(Algorithm, problem, column, capsys):
    minimize(problem, Algorithm(), ("n_gen", 3), seed=1, verbose=True)
    printed = capsys.readouterr().out
    assert column in printed
    assert len(printed.splitlines()) == 3 + 3


@both
def test_starts_from_the_users_strings_or_sampling(Algorithm):
    res = minimize(OneMax(50), Algorithm(sampling=[1] * 50), ("n_gen", 1), seed=1)
    assert res.F[0] == -50
    assert res.X.dtype == bool
    sampled = Algorithm(sampling=BinaryRandomSampling())
    first, again = (minimize(OneMax(50), sampled, ("n_gen", 1), seed=1).X for _ in range(2))
    np.testing.assert_array_equal(first, again)
    with pytest.raises(InputError, match="rows of 50 variables"):
        Algorithm(sampling=[1, 0]).setup(OneMax(50)).next()
    with pytest.raises(InputError, match="variable 0 of row 0 is 2, outside"):
        Algorithm(sampling=[2] * 50).setup(OneMax(50)).next()


def test_many_starting_strings_come_a_batch_at_a_time():
    X = np.tri(50, dtype=bool)
    res = minimize(OneMax(50), GMDHEDA(sampling=X), ("n_gen", 3), seed=1, save_history=True)
    batches = [each.off.get("X") for each in res.history]
    assert [len(batch) for batch in batches] == [20, 20, 20]
    np.testing.assert_array_equal(np.vstack(batches)[:50], X)


def test_earlier_evaluations_are_learnt_from_and_cost_nothing():
    problem = OneMax(100)
    X = np.random.default_rng(0).random((150, 100)) < 0.5
    earlier = Population.new(X=X, F=problem.evaluate(X))
    res = minimize(problem, GMDHEDA(sampling=earlier), ("n_eval", 60), seed=1)
    assert res.algorithm.evaluator.n_eval == 60
    assert res.F[0] == -100
    first = GMDHEDA(sampling=earlier).setup(problem, seed=1).ask()
    assert first.get("X").tolist() == [[True] * 100]


@both
def test_a_misspelt_keyword_is_a_type_error(Algorithm):
    with pytest.raises(TypeError, match="popsize"):
        Algorithm(popsize=30)
    with pytest.raises(TypeError, match="sead"):
        minimize(OneMax(5), Algorithm(), sead=1)


@pytest.mark.parametrize(
    ("Algorithm", "option", "value"),
    [
        (GMDHEDA, "pop_size", 0),
        (GMDHEDA, "pop_size", 2.5),
        (GMDHEDA, "retests", -1),
        (GMDHEDA, "coding", "grey"),
        (GMDHEDA, "bits_per_real", 64),
        (ClassicGMDHEDA, "pop_size", 10),
        (ClassicGMDHEDA, "memory", 1.5),
        (ClassicGMDHEDA, "keep", 0),
    ],
)
def test_a_bad_option_is_named(Algorithm, option, value):
    with pytest.raises(InputError, match=option):
        Algorithm(**{option: value})

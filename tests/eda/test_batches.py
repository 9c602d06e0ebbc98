"""The size of a batch, its spread, and ask and tell as a laboratory uses them."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pymoo.core.population import Population
from pymoo.core.problem import Problem
from pymoo.optimize import minimize
from pymoo.parallelization import StarmapParallelization
from pymoo.termination.default import DefaultSingleObjectiveTermination
from scipy.spatial.distance import pdist

from pymoo_gmdh import GMDHEDA
from pymoo_gmdh.eda.dense import search as dense_search
from pymoo_gmdh.eda.dense.search import DenseSearch
from pymoo_gmdh.eda.ledger import MAX_TRIES
from pymoo_gmdh.errors import InputError
from pymoo_gmdh.problems import OneMax
from tests.eda.problems import Function, run


def started(n_bits, termination=("n_eval", 500), **options):
    return GMDHEDA(**options).setup(OneMax(n_bits), termination=termination, seed=1)


def measured(batch):
    return batch.set("F", -batch.get("X").sum(axis=1, keepdims=True).astype(float))


def test_the_default_batch_grows_from_one_to_twenty():
    problem = Function(30, lambda X: X.sum(axis=1))
    run(problem, 1000)
    sizes = [len(batch) for batch in problem.batches[:-1]]
    assert sizes[:200] == [1] * 200
    assert sizes == sorted(sizes)
    assert sizes[-1] == 20


def test_a_parallel_runner_gets_twenty():
    problem = Problem(n_var=30, vtype=bool, elementwise_runner=StarmapParallelization(None))
    assert len(GMDHEDA().setup(problem).ask()) == 20
    assert len(GMDHEDA(pop_size=3).setup(problem).ask()) == 3


@pytest.mark.parametrize("termination", [("n_gen", 5), DefaultSingleObjectiveTermination()])
def test_a_termination_that_counts_generations_gets_twenty(termination):
    assert len(started(30, termination).ask()) == 20


@pytest.mark.parametrize(("pop_size", "asks"), [(20, 1), (1, 20)])
def test_strings_that_are_out_together_are_not_twins(pop_size, asks):
    X = np.random.default_rng(0).random((20, 40)) < 0.5
    algorithm = started(40, pop_size=pop_size, sampling=measured(Population.new(X=X)))
    asked = np.vstack([algorithm.ask().get("X") for _ in range(asks)])
    assert pdist(asked, "cityblock").mean() > 8
    assert asked.sum(axis=1).mean() > X.sum(axis=1).mean() + 3


def test_the_dense_models_searches_thin_out_in_a_long_run(monkeypatch):
    """On a large front nearly every string is an advance, so the dense model never stalls."""
    searches, climb = [], DenseSearch._climb
    monkeypatch.setattr(DenseSearch, "_climb", lambda *args: searches.append(1) or climb(*args))
    monkeypatch.setattr(dense_search, "SEARCHED_SINGLY", 30)
    weights = 2.0 ** np.arange(20)
    problem = Function(20, lambda X: np.outer(np.sin(X @ weights), [1, -1]), n_obj=2)
    assert run(problem, 300, pop_size=20).algorithm.dense.n_asked > 250
    assert len(searches) < 80


def test_retests_span_batches():
    problem = Function(20, lambda X: X.sum(axis=1))
    res = run(problem, 100, pop_size=2, retests=5)
    assert {len(batch) for batch in problem.batches} == {2}
    assert (np.vstack(problem.batches) == res.X).all(axis=1).sum() == 1 + 5


def test_untold_strings_are_offered_again():
    algorithm, told = started(6, pop_size=20), set()
    while algorithm.has_next():
        batch = measured(algorithm.ask()[:5])
        told |= {x.tobytes() for x in batch.get("X")}
        algorithm.tell(infills=batch)
    assert len(told) == 64
    assert algorithm.result().F == -6


def test_a_lost_optimum_is_offered_again():
    algorithm, offers = started(20, ("n_eval", 150)), 0
    while algorithm.has_next():
        batch = algorithm.ask()
        offers += batch.get("X").all()
        if offers != 1 or not batch.get("X").all():
            algorithm.tell(infills=measured(batch))
    assert offers == 2


@settings(max_examples=10)
@given(st.integers(0, 1000), st.integers(1, 4))
def test_results_may_come_late_and_in_any_order(seed, pop_size):
    algorithm, rng = started(16, pop_size=pop_size), np.random.default_rng(seed)
    out, told = [], []
    while len(told) < 50:
        while len(out) < 6:
            out += list(measured(algorithm.ask()))
        told.append(out.pop(rng.integers(len(out))))
        algorithm.tell(infills=told[-1:])
    assert len({each.X.tobytes() for each in told + out}) == len(told + out)
    assert algorithm.evaluator.n_eval == 50
    assert algorithm.opt[0].f == min(each.f for each in told) <= -15


def test_results_may_be_told_before_the_first_ask():
    algorithm = started(10)
    algorithm.tell(infills=measured(Population.new(X=np.tri(10, dtype=bool))))
    assert algorithm.result().F == -10


@pytest.mark.parametrize("told", [None, [], [1.0, 2.0], np.ones(3)])
def test_tell_refuses_what_is_not_an_individual(told):
    algorithm = started(10)
    algorithm.ask()
    with pytest.raises(InputError, match="needs evaluated individuals"):
        algorithm.tell(infills=told)


@pytest.mark.parametrize(("n_failures", "best"), [(1, -20), (np.inf, -19)])
def test_a_promising_failure_is_retried_a_few_times(n_failures, best):
    tries = Counter()

    def flaky(X):
        tries.update(x.tobytes() for x in X)
        fails = X.all(axis=1) & (max(tries.values()) <= n_failures)
        return np.where(fails, np.nan, -X.sum(axis=1))

    assert best == run(Function(20, flaky), 150).F
    assert max(tries.values()) == min(n_failures + 1, MAX_TRIES)


@pytest.mark.parametrize("n_obj", [1, 2])
def test_a_run_in_which_all_fails_warns(n_obj):
    problem = Function(20, lambda X: np.full((len(X), n_obj), np.nan), n_obj=n_obj)
    with pytest.warns(RuntimeWarning, match="all 250 evaluations failed"):
        minimize(problem, GMDHEDA(), ("n_eval", 250), seed=1)

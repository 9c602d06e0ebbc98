import multiprocessing
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import ModuleType

import joblib
import numpy as np
import pytest
from pymoo.algorithms.moo.cmopso import CMOPSO
from pymoo.algorithms.moo.moead import MOEAD
from pymoo.algorithms.moo.nsga3 import NSGA3
from pymoo.algorithms.moo.sms import SMSEMOA
from pymoo.algorithms.soo.nonconvex.ga import GA
from pymoo.algorithms.soo.nonconvex.nelder import NelderMead
from pymoo.core.problem import Problem
from pymoo.optimize import minimize
from pymoo.problems import get_problem
from pymoo.problems.functional import FunctionalProblem
from pymoo.util.nds.non_dominated_sorting import find_non_dominated
from scipy import stats

from pymoo_gmdh import GMDHEDA, GMDHNSGA2, GMDHRegressor, RobustGMDHProblem, select_robust
from pymoo_gmdh.errors import InputError
from pymoo_gmdh.fingerprints import digests
from pymoo_gmdh.parallel import Threads
from pymoo_gmdh.problems import Trap
from pymoo_gmdh.runs import minimize_merged, minimize_resumable
from tests.samples import curved, four_arrays


def robust_job(seed=0):
    problem = RobustGMDHProblem(*four_arrays(*curved(seed=seed)), n_samples=10)
    return problem, GMDHNSGA2(20), ("n_gen", 150)


def trap_job():
    return Trap(30, 5), GMDHEDA(), ("n_eval", 500)


def stock_job(name, make):
    return lambda: (get_problem(name), make(), ("n_gen", 6))


DIRECTIONS = np.linspace([0, 1], [1, 0], 8)
JOBS = {
    "robust": robust_job,
    "trap": trap_job,
    "GA": stock_job("sphere", lambda: GA(10, callback=lambda _: None)),
    "NSGA3": stock_job("zdt1", lambda: NSGA3(DIRECTIONS)),
    "SMSEMOA": stock_job("zdt1", lambda: SMSEMOA(10)),
    "CMOPSO": stock_job("zdt1", lambda: CMOPSO(pop_size=10)),
}


class Crash(Exception):
    pass


@pytest.mark.parametrize("job", JOBS.values(), ids=JOBS)
def test_a_crashed_run_resumes_where_it_was(job, tmp_path):
    generations = []

    def crash_once(algorithm):
        generations.append(algorithm.n_gen)
        if len(generations) == 4:
            raise Crash

    options = {"checkpoint": tmp_path / "run", "seed": 1, "callback": crash_once}
    with pytest.raises(Crash):
        minimize_resumable(*job(), every=0, **options)
    resumed, unbroken = minimize_resumable(*job(), **options), minimize(*job(), seed=1)
    assert generations[:6] == [1, 2, 3, 4, 4, 5]
    np.testing.assert_array_equal(resumed.pop.get("X"), unbroken.pop.get("X"))
    np.testing.assert_array_equal(minimize_resumable(*job(), **options).F, unbroken.F)


def test_a_killed_process_resumes_to_the_same_result(tmp_path):
    path = tmp_path / "run"
    script = (
        "import sys, time; from tests.test_runs import *\n"
        "minimize_resumable(*robust_job(), checkpoint=sys.argv[1], every=0, seed=1, "
        "callback=lambda a: time.sleep(60 * (a.n_gen == 149)))"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script, path], cwd=Path(__file__).parents[1]
    ) as run:
        while not path.exists() and run.poll() is None:
            time.sleep(0.1)
        run.kill()
    assert path.exists()
    resumed = minimize_resumable(*robust_job(), checkpoint=path, seed=1)
    np.testing.assert_array_equal(resumed.F, minimize(*robust_job(), seed=1).F)


def test_another_jobs_checkpoint_is_refused_and_kept(tmp_path):
    path = tmp_path / "run"
    minimize_resumable(*robust_job()[:2], ("n_gen", 2), checkpoint=path, seed=1)
    saved = path.read_bytes()
    for table, seed in [(1, 1), (0, 2)]:
        with pytest.raises(ValueError, match="not a checkpoint of this problem"):
            minimize_resumable(*robust_job(table)[:2], ("n_gen", 2), checkpoint=path, seed=seed)
    assert path.read_bytes() == saved
    path.write_bytes(saved[:-200])
    with pytest.raises(ValueError, match="damaged"):
        minimize_resumable(*robust_job()[:2], ("n_gen", 2), checkpoint=path, seed=1)


def ga_run(problem, path, **options):
    return minimize_resumable(problem, GA(6), ("n_gen", 2), checkpoint=path, seed=1, **options)


@pytest.mark.parametrize(
    "algorithm", [MOEAD(DIRECTIONS), NelderMead(), GA(6)], ids=["MOEAD", "NelderMead", "a lock"]
)
def test_an_algorithm_that_cannot_be_saved_is_refused_before_any_evaluation(algorithm, tmp_path):
    evaluated = []
    problem = get_problem("zdt1" if isinstance(algorithm, MOEAD) else "sphere")
    problem.callback = lambda X, _: evaluated.append(X)
    options = {"guard": threading.Lock()} if isinstance(algorithm, GA) else {}
    with pytest.raises(InputError, match="can't be saved"):
        minimize_resumable(problem, algorithm, checkpoint=tmp_path / "run", **options)
    assert not evaluated


SCRIPT = """
import functools, threading, numpy as np, pandas as pd, scipy.stats
from pymoo.core.problem import Problem
POWER, CALLS = 2, []

@functools.cache
def offset():
    return 0.25

class Simulator:
    def __init__(self):
        self.gain, self.runs, self.lock = 3.0, 0, threading.Lock()

class Bowl(Problem):
    floor = 7
    def __init__(self, tilt=0.5):
        super().__init__(n_var=2, xl=0, xu=1)
        self.simulator, self.tags = Simulator(), {"a", "b", "c"}
        self.data = pd.DataFrame({"w": [1.0, 4.0], "site": ["north", "south"]})
        self.shape, self.error = lambda x: x + tilt, scipy.stats.norm(0, 0.1)
    def _evaluate(self, X, out):
        CALLS.append(len(X))
        self.simulator.runs += 1
        out["F"] = np.sum(self.shape(X - offset()) ** POWER, axis=1) + self.floor
"""


def bowl(script):
    exec(script, scope := {"__name__": "__main__"})
    return scope["Bowl"]()


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("+ self.floor", "- self.floor", "_evaluate"),
        ("np.sum", "np.max", "_evaluate"),
        ("0.25", "0.75", "offset"),
        ("= 2, []", "= 4, []", "POWER"),
        ("floor = 7", "floor = 8", "floor"),
        ("3.0", "3.5", "simulator.gain"),
        ("4.0]", "5.0]", "data"),
        ("x + tilt", "x * tilt", "shape"),
        ("tilt=0.5", "tilt=0.6", "__init__"),
    ],
)
def test_a_changed_problem_is_refused_and_the_change_named(tmp_path, old, new, named):
    ga_run(bowl(SCRIPT), tmp_path / "run")
    changed = bowl(SCRIPT.replace(old, new))
    if named.partition(".")[0] in vars(changed):
        changed.__class__ = type(bowl(SCRIPT))  # so that only the attribute shows the change
    with pytest.raises(InputError, match=f"{named}.* has changed"):
        ga_run(changed, tmp_path / "run")


def test_counters_comments_and_another_process_are_no_change(tmp_path):
    used = bowl(SCRIPT)
    expected = ga_run(used, tmp_path / "run").F
    runs = used.simulator.runs
    assert expected == ga_run(used, tmp_path / "run", verbose=False).F
    assert used.simulator.runs == runs
    moved = SCRIPT.replace("POWER, CALLS", "# a remark\n\nPOWER, CALLS")
    code = f"from tests.test_runs import *; ga_run(bowl({moved!r}), sys.argv[1], callback=exit)"
    command = [sys.executable, "-c", code, tmp_path / "run"]
    subprocess.run(command, cwd=Path(__file__).parents[1], check=True)


@pytest.mark.parametrize("wrap", [lambda text: text, lambda text: lambda: text])
def test_a_fingerprint_stands_for_the_data_but_not_the_code(tmp_path, wrap):
    def run(fingerprint, script=SCRIPT):
        problem = bowl(script)
        problem.fingerprint, problem.started = wrap(fingerprint), time.time()
        return ga_run(problem, tmp_path / "run")

    assert run("mesh 1").F == run("mesh 1").F
    for change in ["mesh 2"], ["mesh 1", SCRIPT.replace("0.25", "0.75")]:
        with pytest.raises(InputError, match="has changed"):
            run(*change)


def test_a_changed_objective_function_is_refused(tmp_path):
    ga_run(FunctionalProblem(2, lambda x: x.sum(), xl=0, xu=1), tmp_path / "run")
    with pytest.raises(InputError, match="objs"):
        ga_run(FunctionalProblem(2, lambda x: x.prod(), xl=0, xu=1), tmp_path / "run")


def test_code_that_is_imported_lazily_counts_too(monkeypatch):
    def digest(cost):
        sys.modules["own_costs"] = costs = ModuleType("own_costs")
        exec(f"def cost(x): return {cost}", vars(costs))
        exec("lazy from own_costs import cost\ndef f(x): return cost(x)", names := {})
        return digests(problem=names["f"])

    monkeypatch.setitem(sys.modules, "own_costs", None)
    assert digest("x") == digest("x") != digest("x + 1000")


def test_a_checkpoint_of_another_version_is_refused(tmp_path, monkeypatch):
    ga_run(get_problem("sphere"), tmp_path / "run")
    monkeypatch.setattr("pymoo_gmdh.checkpoint.version", lambda _: "99")
    with pytest.raises(InputError, match="pymoo-gmdh 99"):
        ga_run(get_problem("sphere"), tmp_path / "run")


def test_a_problems_fingerprint_tells_noises_apart_and_not_threads():
    X, y = curved()
    X[:10, 0] = 0

    def fingerprint(noise, **options):
        return RobustGMDHProblem(*four_arrays(X, y), noise={0: noise}, **options).fingerprint

    noises = [0.01, 0.5, stats.norm(0, 0.5), stats.laplace(0, 0.5)]
    assert len(set(map(fingerprint, noises))) == len(noises)
    assert fingerprint(stats.norm(0, 2)) == fingerprint(stats.norm(0, 2), n_jobs=2)


class Unreachable(Problem):
    def __init__(self):
        super().__init__(n_var=2, n_ieq_constr=1, xl=0, xu=1)

    def _evaluate(self, X, out):
        out["F"], out["G"] = X.sum(axis=1), 3 - X.sum(axis=1)


@pytest.mark.parametrize("problem", [get_problem("sphere"), get_problem("bnh"), Unreachable()])
@pytest.mark.parametrize("least", [False, True])
def test_one_merged_search_has_the_result_of_minimize(problem, least):
    algorithm = GA(8, return_least_infeasible=least) if problem.n_obj == 1 else SMSEMOA(8)
    plain = minimize(problem, algorithm, ("n_gen", 3), seed=4)
    merged = minimize_merged(problem, algorithm, ("n_gen", 3), seeds=[4])
    order = np.argsort(plain.F[:, 0]) if problem.n_obj > 1 else slice(None)
    for name in "X", "F", "CV", "G", "H":
        expected = getattr(plain, name)
        assert np.array_equal(getattr(merged, name), None if expected is None else expected[order])
    assert merged.algorithm.evaluator.n_eval == plain.algorithm.evaluator.n_eval
    assert merged.exec_time > 0


def test_merged_searches_return_the_least_infeasible_of_all():
    job, seeds = (Unreachable(), GA(8), ("n_gen", 2)), range(3)
    each = [minimize(*job, seed=seed, return_least_infeasible=True).cv for seed in seeds]
    assert minimize_merged(*job, seeds=seeds, return_least_infeasible=True).cv == min(each)


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="pins the process to a core")
def test_all_cores_means_those_that_the_process_may_use():
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(cores)])
    try:
        assert Threads(-1).count == 1
    finally:
        os.sched_setaffinity(0, cores)


def test_merged_searches_give_the_front_of_their_union():
    job = (*robust_job()[:2], ("n_gen", 5))
    union = np.unique(np.vstack([minimize(*job, seed=seed).F for seed in range(3)]), axis=0)
    merged = minimize_merged(*job, seeds=range(3), n_jobs=2)
    np.testing.assert_array_equal(merged.F, union[find_non_dominated(union)])
    assert np.isclose(merged.F, job[0].score(select_robust(merged))).all(axis=1).any()


def predictions(monitor=None, **options):
    X, y = curved()
    model = GMDHRegressor(effort=0.2, random_state=0, **options).fit(X, y, monitor=monitor)
    return [network.predict(1.1 * X).tolist() for network in model.networks_]


@pytest.fixture(scope="module")
def expected():
    return predictions()


def test_a_stopped_estimator_resumes_to_the_same_model(expected, tmp_path):
    unbroken, resumed = [], []
    predictions(unbroken.append)
    assert predictions(lambda share: share >= unbroken[-3], checkpoint=tmp_path) != expected
    assert predictions(resumed.append, checkpoint=tmp_path) == expected
    assert len(resumed) < len(unbroken) - 2  # the first search was not run again


def test_fits_are_the_same_on_threads_and_in_threads(expected):
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(lambda n_jobs: predictions(n_jobs=n_jobs), [1, 2])) == [expected] * 2


@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")  # pytest's own threads
def test_fits_are_the_same_in_forked_and_joblib_workers(expected):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(predictions, kwds={"n_jobs": 2}).get(timeout=120) == expected
    assert joblib.Parallel(2)([joblib.delayed(predictions)()]) == [expected]

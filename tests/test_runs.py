import multiprocessing
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import joblib
import numpy as np
import pytest
from pymoo.optimize import minimize
from pymoo.util.nds.non_dominated_sorting import find_non_dominated

from pymoo_gmdh import GMDHEDA, GMDHNSGA2, GMDHRegressor, RobustGMDHProblem, select_robust
from pymoo_gmdh.problems import Trap
from pymoo_gmdh.runs import minimize_merged, minimize_resumable
from tests.samples import curved, four_arrays


def robust_job(seed=0):
    problem = RobustGMDHProblem(*four_arrays(*curved(seed=seed)), n_samples=10)
    return problem, GMDHNSGA2(20), ("n_gen", 150)


def trap_job():
    return Trap(30, 5), GMDHEDA(), ("n_eval", 500)


class Crash(Exception):
    pass


@pytest.mark.parametrize("job", [robust_job, trap_job])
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
    path.write_bytes(saved[:200])
    with pytest.raises(ValueError, match="damaged"):
        minimize_resumable(*robust_job()[:2], ("n_gen", 2), checkpoint=path, seed=1)


def test_merged_searches_give_the_front_of_their_union():
    job = (*robust_job()[:2], ("n_gen", 5))
    union = np.unique(np.vstack([minimize(*job, seed=seed).F for seed in range(3)]), axis=0)
    merged = minimize_merged(*job, seeds=range(3), n_jobs=2)
    np.testing.assert_array_equal(merged.F, union[find_non_dominated(union)])
    assert np.isclose(merged.F, job[0].score(select_robust(merged))).all(axis=1).any()


def predictions(monitor=None, **options):
    X, y = curved()
    model = GMDHRegressor(effort=0.2, random_state=0, **options).fit(X, y, monitor=monitor)
    return model.predict(1.1 * X).tolist()


@pytest.fixture(scope="module")
def expected():
    return predictions()


def test_a_stopped_estimator_resumes_to_the_same_model(expected, tmp_path):
    shares = []
    assert predictions(lambda share: share > 0.3, checkpoint=tmp_path) != expected
    assert predictions(shares.append, checkpoint=tmp_path) == expected
    assert shares[0] >= 0.15  # the first search was not run again


def test_fits_are_the_same_on_threads_and_in_threads(expected):
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(lambda n_jobs: predictions(n_jobs=n_jobs), [1, 2])) == [expected] * 2


@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")  # pytest's own threads
def test_fits_are_the_same_in_forked_and_joblib_workers(expected):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(predictions, kwds={"n_jobs": 2}).get(timeout=120) == expected
    assert joblib.Parallel(2)([joblib.delayed(predictions)()]) == [expected]

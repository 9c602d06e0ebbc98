"""A real Dask cluster of two worker processes, on loopback."""

import os
import pickle
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from distributed import Client, LocalCluster
from pymoo.core.problem import ElementwiseProblem
from pymoo.optimize import minimize

from pymoo_gmdh import GMDHEDA, GMDHNSGA2, GMDHRegressor, RobustGMDHProblem
from pymoo_gmdh.errors import InputError
from pymoo_gmdh.parallel import Cluster
from pymoo_gmdh.runs import minimize_merged
from tests.samples import curved, four_arrays

ARRAYS = four_arrays(*curved())


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1"}
    with (
        LocalCluster(dashboard_address="127.0.0.1:0", **options) as local,
        Client(local, set_as_default=False) as client,
    ):
        yield client


def search(cluster=None, **options):
    problem = RobustGMDHProblem(*ARRAYS, cluster=cluster)
    return minimize(problem, GMDHNSGA2(30), ("n_gen", 8), seed=1, **options)


def test_data_goes_to_the_workers_once(client):
    class Counted:
        pickled = 0

        def __reduce__(self):
            Counted.pickled += 1
            return list, ()

    shared = Counted()
    with Cluster(client.scheduler.address) as cluster:
        assert cluster.map(lambda data, item: [*data, item], shared, range(3)) == [[0], [1], [2]]
        first = Counted.pickled
        for _ in range(3):
            cluster.map(lambda data, item: item, shared, range(6))
        assert Counted.pickled == first
        assert pickle.loads(pickle.dumps(cluster)).address == cluster.address
    assert not holds_data(client)


def holds_data(client):
    workers = client.run(lambda dask_worker: list(dask_worker.plugins))
    scheduler = client.cluster.scheduler
    return "pymoo-gmdh" in str([workers, *scheduler.plugins, *scheduler.worker_plugins])


def test_data_is_released_when_its_client_is_killed(client):
    script = (
        "import sys; from pymoo_gmdh.parallel import Cluster\n"
        "cluster = Cluster(sys.argv[1]); print(cluster.map(max, 3, [4]), flush=True); input()"
    )
    command = [sys.executable, "-c", script, client.scheduler.address]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline().strip() == b"[4]"
        assert holds_data(client)
        process.kill()
    deadline = time.monotonic() + 30
    while holds_data(client):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_scheduler_without_this_package_is_refused_at_once():
    script = (
        "import sys; sys.modules['pymoo_gmdh'] = None; from distributed import LocalCluster\n"
        "local = LocalCluster(n_workers=0, host='127.0.0.1', dashboard_address='127.0.0.1:0')\n"
        "print(local.scheduler_address, flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as process:
        try:
            with pytest.raises(InputError, match="scheduler lacks pymoo-gmdh"):
                Cluster(process.stdout.readline().strip())
        finally:
            process.kill()


def test_merged_searches_and_outer_folds_equal_local_ones(client):
    job = RobustGMDHProblem(*ARRAYS), GMDHNSGA2(20), ("n_gen", 4)
    model = GMDHRegressor(intervals=True, effort=0.01, random_state=0)
    local = minimize_merged(*job, seeds=[1, 2]).F, model.fit(*curved()).held_out_.predicted
    with Cluster(client) as cluster:
        np.testing.assert_array_equal(
            minimize_merged(*job, seeds=[1, 2], cluster=cluster).F, local[0]
        )
        model.set_params(cluster=cluster).fit(*curved())
    np.testing.assert_array_equal(model.held_out_.predicted, local[1])


def test_a_fit_can_be_stopped_while_the_cluster_works(client):
    with Cluster(client) as cluster:
        assert cluster.map(lambda _, seconds: time.sleep(seconds), 0, [0.5], lambda _: True) == []


def test_costly_fitness_calls_run_on_the_workers(client):
    class Ones(ElementwiseProblem):
        def _evaluate(self, x, out):
            out["F"], out["process"] = -x.sum(), os.getpid()

    with Cluster(client) as cluster:
        problem = Ones(n_var=12, xl=0, xu=1, vtype=bool, elementwise_runner=cluster)
        result = minimize(problem, GMDHEDA(), ("n_eval", 150), seed=1)
        processes = problem.evaluate(np.eye(12, dtype=bool), return_as_dictionary=True)["process"]
    assert result.X.all()
    assert set(processes) <= set(client.run(os.getpid).values())


def test_the_front_is_the_same_when_a_worker_is_killed(client):
    victim = next(iter(client.run(os.getpid).values()))

    def kill_midway(algorithm):
        if algorithm.n_gen == 4:
            os.kill(victim, signal.SIGKILL)

    with Cluster(client) as cluster:
        np.testing.assert_array_equal(search(cluster, callback=kill_midway).F, search().F)
    client.wait_for_workers(2)
    assert victim not in client.run(os.getpid).values()

"""The speed targets, each a ratio of two things measured in this run. `speed.py` calls it."""

import time

import gmdh_peer
import numpy as np
import other_python
import workloads as w
from common import least_time, rmse
from pymoo.core.problem import ElementwiseProblem
from pymoo.optimize import minimize
from reference import ReferenceProblem
from search_quality import stock_nsga2
from threadpoolctl import threadpool_limits

from pymoo_gmdh import GMDHEDA, GMDHNetwork
from pymoo_gmdh.network.batch import Batch
from pymoo_gmdh.parallel import Cluster


def say(what, ratio, target):
    print(f"{what:72} {ratio:8.2f}   (target {target})", flush=True)


def once(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def against_numpy():
    problem = w.problem()
    reference = ReferenceProblem(problem)
    ours = least_time(w.evaluating(problem), 30)
    say("evaluate: times as fast as NumPy", least_time(w.evaluating(reference), 10) / ours, "25")
    stock = once(lambda: minimize(reference, stock_nsga2(), ("n_gen", 200), seed=1))
    say("the paper's job: times as fast as NSGA2 on NumPy", stock / least_time(w.search()), "15")


def share_of_peak():
    """The scoring kernel's arithmetic, against a large matrix product's on the same core."""
    square = np.ones((2000, 2000))
    peak = len(square) ** 3 / least_time(lambda: square @ square)
    training = w.problem().draws.training_sets[0]
    genomes = np.random.default_rng(0).integers(0, 5, (100, 16))
    batch = Batch.of(genomes, 5, 6)
    tables = training.encode(w.problem().draws.draw(0))
    job = training.fit(batch.steps, batch.n_slots), training.slopes(batch.uses), tables
    seconds = least_time(lambda: batch.errors(*job, training.weights), 50)
    # For each point: 5 a neuron, and for each network 1 an input's slope and 2 for the error.
    multiply_adds = tables[0].size * (5 * len(batch.steps) + batch.uses.sum() + 2 * len(genomes))
    clips = tables[0].size * 2 * len(batch.steps)
    say(
        f"kernel: share of the multiply-add peak ({peak / 1e9:.1f} G/s)",
        multiply_adds / seconds / peak,
        "0.5",
    )
    say(
        "kernel: the same, counting the clips' min and max",
        (multiply_adds + clips) / seconds / peak,
        "none",
    )


def against_mia(python):
    """Both keep 3 quadratic neurons a layer, and train on the first half of the rows."""
    for rows, inputs, repeats in [(1000, 8, 30), (100_000, 30, 2)]:
        (X, y), (X_test, y_test) = w.table(rows, inputs), w.table(20_000, inputs, seed=1)
        arrays = X[: rows // 2], y[: rows // 2], X[rows // 2 :], y[rows // 2 :]
        ours = least_time(lambda a=arrays: GMDHNetwork.grow(*a, keep=3), repeats)
        predicted, theirs = other_python.call(
            python, gmdh_peer.fit, X, y, X_test, name="Mia", repeats=repeats, k_best=3
        )
        error = rmse(GMDHNetwork.grow(*arrays, keep=3).predict(X_test), y_test)
        say(f"grow, {rows} × {inputs}: times as fast as gmdh.Mia", theirs / ours, "2")
        say(
            f"grow, {rows} × {inputs}: test RMSE over gmdh.Mia's",
            error / rmse(predicted, y_test),
            "1",
        )


def scaling():
    for axis, sizes in [("rows", (80, 800, 8000, 80_000)), ("tables", (100, 1000, 10_000))]:
        times = [least_time(w.evaluate(**{axis: size})) for size in sizes]
        for size, small, large in zip(sizes, times, times[1:], strict=False):
            say(f"evaluate: cost of ten times {size} {axis}", large / small, "12 at most")
    for rows in (8000, 80_000):
        one, two = (least_time(w.evaluate(rows=rows, inputs=8, n_jobs=n), 4) for n in (1, 2))
        say(f"evaluate, {rows} rows: gain from two threads", one / two, "1.7")


class SlowOneMax(ElementwiseProblem):
    def __init__(self, **runner):
        super().__init__(n_var=60, xl=0, xu=1, vtype=bool, **runner)

    def _evaluate(self, x, out):
        time.sleep(0.05)
        out["F"] = -x.sum()


def two_workers():
    from distributed import Client

    def run(**runner):
        return once(lambda: minimize(SlowOneMax(**runner), GMDHEDA(20), ("n_eval", 300), seed=1))

    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with Client(n_workers=2, **options) as client, Cluster(client) as cluster:
        run(elementwise_runner=cluster)  # compiles, and lets the workers import
        say(
            "GMDHEDA on a 50 ms fitness: gain from two workers",
            run() / run(elementwise_runner=cluster),
            "1.7",
        )


def main(gmdh_python):
    with threadpool_limits(1):
        against_numpy()
        share_of_peak()
        if gmdh_python:
            against_mia(gmdh_python)
        scaling()
        two_workers()

import os
import sys
import time
from concurrent.futures import wait

import numpy as np
import pytest

from pymoo_gmdh import GMDHRegressor
from pymoo_gmdh.workers import IDLE, Workers
from tests.samples import curved


def where(parent, item):
    if item == "die" and os.getpid() != parent:
        os._exit(1)
    return 1 / item if item == 0 else os.getpid()


def finish(tasks, items, monitor=lambda _: False):
    return tasks.finish(lambda k, _: where(os.getpid(), items[k]), monitor)


def test_a_worker_does_tasks_and_those_that_it_drops_are_done_here():
    with Workers(1) as workers:
        tasks = workers.start(where, os.getpid(), items := [1, "die", 2])
        wait(tasks.results[:1])
        first, *others = finish(tasks, items)
        assert first != os.getpid()
        assert others == [os.getpid()] * 2
        assert finish(workers.start(where, os.getpid(), [1]), [1]) == [os.getpid()]


def test_a_fault_is_raised_here_and_a_stop_gives_nothing():
    with Workers(1) as workers:
        tasks = workers.start(where, os.getpid(), items := [1, 0])
        wait(tasks.results[:1])
        with pytest.raises(ZeroDivisionError):
            finish(tasks, items)
        assert finish(workers.start(where, 0, items), items, lambda _: True) == []


def pause(_, seconds):
    time.sleep(seconds)


def has_imported(_, module):
    return module in sys.modules


def test_an_idle_worker_imports_what_it_will_need():
    def ask():
        time.sleep(2 * IDLE)
        return workers.start(has_imported, None, ["colorsys"]).results[0].result()

    with Workers(1, "tests.test_workers", "colorsys") as workers:
        assert any(ask() for _ in range(100))


def test_an_idle_import_that_fails_loses_no_task():
    with Workers(1, "no_such_module") as workers:
        tasks = workers.start(pause, None, [0.3])
        while tasks.waiting:
            time.sleep(0.01)
        assert finish(tasks, []) == [None]


def test_outer_folds_give_the_same_figures_in_a_worker():
    X, y = curved(40)
    options = {"intervals": True, "effort": 0.02, "compare": "c1 * x0", "random_state": 0}
    with Workers(1, "pymoo_gmdh.estimator") as workers:
        wait(workers.start(where, 0, [1]).results)
        shared = GMDHRegressor(cluster=workers, **options).fit(X, y)
    alone = GMDHRegressor(**options).fit(X, y)
    assert shared.held_out_.metrics.equals(alone.held_out_.metrics)
    assert np.array_equal(shared.predict_interval(X), alone.predict_interval(X))

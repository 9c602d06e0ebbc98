"""Ctrl-C, checkpoints and clusters, with real signals and real sockets."""

import signal
import socket
import sys
import time
from pathlib import Path

import distributed
import pytest

from pymoo_gmdh import GMDHNetwork
from pymoo_gmdh.cli.progress import watching

FIT = "fit clay.csv --target Su --effort 0.01"

pytestmark = pytest.mark.usefixtures("workspace", "blank_report")


def same_results(*folders):
    return all(
        len({Path(folder, name).read_bytes() for folder in folders}) == 1
        for name in ("model.json", "front.csv")
    )


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_keeps_the_best_front_so_far(start, samples):
    process = start("fit clay.csv --target Su --effort 10000")
    next(line for line in process.stderr if line.startswith("Searching"))
    process.send_signal(signal.SIGINT)
    output, notes = process.communicate(timeout=300)

    assert process.returncode == 130, notes
    assert "Ctrl-C again to abort" in notes
    assert "best front so far" in output
    assert "it has no test error" in output
    assert "RMSE on unseen rows" not in output
    errors = GMDHNetwork.load("gmdh-clay/model.json").predict(samples) - samples.Su
    assert errors.std() < samples.Su.std() / 2
    assert Path("gmdh-clay/report.html").exists()


def test_second_ctrl_c_aborts():
    with watching() as watch:
        assert not watch(0.1)
        signal.raise_signal(signal.SIGINT)
        assert watch(0.2)
        with pytest.raises(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)


def test_killed_run_resumes_to_the_same_model(start, run):
    line = f"{FIT} --checkpoint saved --out resumed"
    process = start(line)
    while not (saved := list(Path("saved").glob("*.checkpoint"))):
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.01)
    process.kill()
    process.wait()
    assert not Path("resumed/model.json").exists()
    written = saved[0].stat().st_mtime_ns

    run(line)
    run(f"{FIT} --out unbroken")
    assert same_results("resumed", "unbroken")
    assert saved[0].stat().st_mtime_ns == written  # that search was not run again


def test_cluster_runs_the_outer_folds_to_the_same_model(run):
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    ) as cluster:
        result = run(f"{FIT} --scheduler {cluster.scheduler_address} --out spread")
        assert sum(worker.state.executed_count for worker in cluster.workers.values()) == 5
    assert "2 workers" in result.stderr
    run(f"{FIT} --out local")
    assert same_results("spread", "local")


def test_unreachable_scheduler_is_found_before_the_search(refusal, monkeypatch):
    client = distributed.Client
    monkeypatch.setattr(distributed, "Client", lambda *a, **k: client(*a, **k | {"timeout": 0.2}))
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        assert f"No Dask scheduler answers at {address}" in refusal(f"{FIT} --scheduler {address}")

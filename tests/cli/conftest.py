import shlex
import subprocess
import sys
from contextlib import ExitStack

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from pymoo_gmdh import GMDHRegressor
from pymoo_gmdh.cli import main
from pymoo_gmdh.cli.tables import read_table


@pytest.fixture(scope="session")
def samples():
    """A synthetic table whose law is curved, and doesn't involve `spare`."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.uniform(1, 3, (40, 3)), columns=["σ'v", "w", "spare"])
    table["Su"] = 10 * (table["σ'v"] - 2) ** 2 - 3 * table["w"] + rng.normal(0, 0.1, 40)
    return table.round(4)


@pytest.fixture
def workspace(tmp_path, monkeypatch, samples):
    """An empty working folder, but for clay.csv."""
    monkeypatch.chdir(tmp_path)
    samples.to_csv("clay.csv", index=False)
    return tmp_path


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "table.csv"

    def read(content, **options):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, **options)

    return read


@pytest.fixture(scope="session")
def run():
    """Run a command line in this process, on one core by default, and check its exit status."""
    defaults = {"fit": {"jobs": 1}, "demo": {"jobs": 1}}

    def run(line, status=0):
        arguments = shlex.split(line)
        result = CliRunner().invoke(main, arguments, catch_exceptions=False, default_map=defaults)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture(scope="session")
def refusal(run):
    """The one line with which a command line is refused."""

    def refusal(line, status=1):
        result = run(line, status)
        assert not result.stdout
        (message,) = result.stderr.splitlines()
        return message

    return refusal


@pytest.fixture
def start():
    """Start a command line as a process of its own, after the Python statements `first`."""
    with ExitStack() as processes:

        def start(line, first="", **options):
            code = f"{first}\nfrom pymoo_gmdh.cli import main\nmain()"
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
            command = [sys.executable, "-c", code, *shlex.split(line)]
            process = processes.enter_context(subprocess.Popen(command, **pipes | options))
            processes.callback(process.kill)
            return process

        yield start


@pytest.fixture(scope="session")
def fitted(tmp_path_factory, samples, run):
    """The folder and the output of one whole `fit`, of a table with a units row."""
    folder = tmp_path_factory.mktemp("fitted")
    names, rows = samples.to_csv(index=False).split("\n", 1)
    (folder / "clay.csv").write_text(f"{names}\n(kPa),(-),(m),(kPa)\n{rows}", "utf-8")
    options = "--target Su --exclude spare --noise 1% --noise w=0.02 --effort 0.02 --seed 3"
    return folder, run(f"fit '{folder}/clay.csv' {options} --out '{folder}'")


@pytest.fixture(scope="session")
def with_network():
    """A regressor and its synthetic table, whose law only a network follows closely."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.uniform(-1, 1, (200, 4)), columns=list("abcd"))
    left = 1 + X.a - 2 * X.b + 3 * X.a * X.b - 2 * X.a**2 + X.b**2
    right = 2 * X.c + X.d - 2 * X.c * X.d + X.c**2 - 3 * X.d**2
    y = (left * right + left**2 / 2 - right + rng.normal(0, 0.01, len(X))).rename("Su")
    regressor = GMDHRegressor(intervals=True, loss="squared", effort=0.2, random_state=0).fit(X, y)
    assert regressor.network_.n_neurons
    return regressor, X, y


@pytest.fixture
def blank_report(fitted, monkeypatch):
    """Spare later fits the drawing of a report; `fitted` has a real one."""
    monkeypatch.setattr("pymoo_gmdh.cli.report.render_report", lambda *_, **__: "")

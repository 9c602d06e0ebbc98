import ast
import os
import shutil
import subprocess
import sys

import pytest

from pymoo_gmdh import compiled

CALLER = """
from .compiled import kernel
from .callee import step

@kernel
def run(x):
    return step(x)
"""
CALLEE = """
from .compiled import kernel

@kernel
def step(x):
    return x + {}
"""


@pytest.fixture
def package(tmp_path):
    folder = tmp_path / "sample"
    folder.mkdir()
    shutil.copy(compiled.__file__, folder)
    (folder / "caller.py").write_text(CALLER)
    (folder / "callee.py").write_text(CALLEE.format(1))
    return folder


def output(package, expression, **variables):
    command = [sys.executable, "-c", f"from sample.caller import run; print({expression})"]
    environment = os.environ | variables
    return subprocess.check_output(command, cwd=package.parent, env=environment, text=True).strip()


def test_a_cached_kernel_is_compiled_again_when_its_callee_changes(package):
    result_and_hits = "run(1), len(run.stats.cache_hits)"
    assert output(package, result_and_hits) == "2 0"
    assert output(package, result_and_hits) == "2 1"
    (package / "callee.py").write_text(CALLEE.format(100))
    assert output(package, result_and_hits) == "101 0"


def test_a_cached_kernel_runs_without_the_compilers_imports(package):
    probe = "run(1), 'numba.np.arraymath' in __import__('sys').modules"
    assert [output(package, probe) for _ in range(2)] == ["2 True", "2 False"]


def test_the_rehearsal_compiles_the_network_kernels_as_a_fit_calls_them():
    code = """
from pymoo_gmdh import GMDHRegressor
from pymoo_gmdh.estimator.networks import rehearse
from pymoo_gmdh.network.kernels import add_squared_errors, fit_neurons
from pymoo_gmdh.problems import synthetic_clay

rehearse()
rehearsed = add_squared_errors.signatures, fit_neurons.signatures
table = synthetic_clay()
GMDHRegressor(effort=0.05).fit(table.drop(columns="Su"), table["Su"])
assert all(rehearsed) and rehearsed == (add_squared_errors.signatures, fit_neurons.signatures)
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_kernels_run_as_plain_python_when_compilation_is_off(package):
    assert output(package, "run(1), type(run).__name__", NUMBA_DISABLE_JIT="1") == "2 function"


def test_kernels_take_their_constants_from_files_that_the_cache_watches():
    watched = {path.stem for path in compiled.kernel_files()}
    for path in compiled.kernel_files():
        nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        unwatched = {
            alias.name
            for node in nodes
            if isinstance(node, ast.ImportFrom) and node.level
            if (node.module or "").split(".")[-1] not in watched
            for alias in node.names
            if alias.name.isupper()
        }
        for function in (node for node in nodes if isinstance(node, ast.FunctionDef)):
            if {*map(ast.unparse, function.decorator_list)} & {
                "kernel",
                "vector_kernel",
                "fused_kernel",
                "inlined",
            }:
                read = {node.id for node in ast.walk(function) if isinstance(node, ast.Name)}
                assert not read & unwatched, f"{path.name}: {function.name}"


def test_a_kernel_keeps_its_order_of_operations_whichever_kernel_compiles_it_first():
    names = {}
    source = "def exact(x): return (x + 1e30) - 1e30\ndef loose(x): return exact(x)"
    exec(compile(source, "/no/such/folder/source.py", "exec"), names)
    names["exact"] = compiled.kernel(names["exact"])
    compiled.vector_kernel(names["loose"])(1.0)
    assert "reassoc" not in "".join(names["exact"].inspect_llvm().values())


def test_a_kernel_with_nowhere_to_be_cached_still_runs():
    names = {}
    exec(compile("def double(x): return 2 * x", "/no/such/folder/source.py", "exec"), names)
    assert compiled.kernel(names["double"])(21) == 42

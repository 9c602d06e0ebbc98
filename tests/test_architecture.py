import ast
import subprocess
import sys
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

import pymoo_gmdh

ROOT = Path(pymoo_gmdh.__file__).parent
MAY_IMPORT = {
    "formula": set(),
    "problems": set(),
    "short": {"formula"},
    "screening": {"formula"},
    "network": {"formula"},
    "eda": {"formula", "network"},
    "robust": {"formula", "network"},
    "estimator": {"formula", "short", "screening", "network", "robust"},
    "surrogate": {"formula", "network", "robust"},
    "forecast": {"formula", "network"},
    "plots": {"formula", "network", "robust", "eda"},
    "cli": {"formula", "network", "robust", "eda", "problems", "screening", "estimator", "plots"}
    | {"forecast"},
}


def imports_in(path):
    package = ".".join(path.relative_to(ROOT.parent).parent.parts)
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def test_every_package_has_a_rule():
    assert {path.parent.name for path in ROOT.glob("*/__init__.py")} == set(MAY_IMPORT)


@pytest.mark.parametrize("package", [*MAY_IMPORT, "."])
def test_imports_point_one_way(package):
    """The modules at the top are plumbing, which imports none of the packages."""
    files = ROOT.glob("[!_]*.py") if package == "." else (ROOT / package).rglob("*.py")
    names = [name.split(".") for path in files for name in imports_in(path)]
    used = {parts[1] for parts in names if parts[0] == "pymoo_gmdh"} & set(MAY_IMPORT)
    assert used - {package} <= MAY_IMPORT.get(package, set())


def test_no_modules_import_each_other_in_a_circle():
    """Lazy imports count too."""
    names = {
        path: ".".join(path.relative_to(ROOT.parent).with_suffix("").parts)
        for path in ROOT.rglob("*.py")
    }
    modules = {name.removesuffix(".__init__"): path for path, name in names.items()}
    graph = {
        module: {name if name in modules else name.rpartition(".")[0] for name in imports_in(path)}
        for module, path in modules.items()
    }
    assert "pymoo_gmdh.formula.model" in graph["pymoo_gmdh.network.model"]
    TopologicalSorter(graph).prepare()  # raises an error that lists the circle


def test_a_network_needs_no_heavy_library():
    script = (
        "import sys; from pymoo_gmdh import GMDHNetwork\n"
        "print({'pymoo', 'pandas', 'sklearn', 'sympy', 'matplotlib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_the_command_fits_numbers_without_scikit_learn(tmp_path):
    script = (
        "import sys; from pymoo_gmdh.cli import main\n"
        "main(['demo', '--effort', '0.05', '--jobs', '1'], standalone_mode=False)\n"
        "print('sklearn' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], text=True, cwd=tmp_path)
    assert printed.endswith("False\n")

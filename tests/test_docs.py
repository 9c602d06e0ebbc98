"""The code in the README, the manual, the docstrings and the worked studies runs."""

import doctest
import importlib
import re
import runpy
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PYTHON_BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)


def text_of(path):
    return path.read_text(encoding="utf-8")


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    plt.close("all")


@pytest.mark.parametrize(
    "page", [p for p in PAGES if "```python" in text_of(p)], ids=lambda p: p.name
)
def test_a_pages_code_runs_from_top_to_bottom(page, capsys):
    names = {"__name__": "__main__"}
    for block in PYTHON_BLOCK.findall(text_of(page)):
        exec(compile(block, str(page), "exec"), names)
    assert capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", text_of(page))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_docstring_examples_hold():
    files = [path for path in (ROOT / "pymoo_gmdh").rglob("*.py") if ">>>" in text_of(path)]
    names = [".".join(path.relative_to(ROOT).with_suffix("").parts) for path in files]
    results = [doctest.testmod(importlib.import_module(name)) for name in names]
    assert {result.failed for result in results} == {0}


def test_the_api_reference_is_up_to_date():
    render = runpy.run_path(str(ROOT / "docs/make_api.py"))["render"]
    assert render() == text_of(ROOT / "docs/api.md"), "run: python docs/make_api.py"


def test_the_robust_papers_study_runs(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["study", "--generations", "3"])
    runpy.run_path(str(ROOT / "problems/robust_pareto_paper.py"), run_name="__main__")
    assert len(re.findall(r"^[ABCD] +[a-e]+ ", capsys.readouterr().out, re.MULTILINE)) == 8
    assert len(list(Path("gmdh-robust-paper").glob("*.png"))) == 2

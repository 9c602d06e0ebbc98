from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOKS = Path(__file__).parents[1] / "notebooks"


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def count_figures(notebook):
    return sum("image/png" in output.get("data", {}) for output in outputs(notebook))


@pytest.mark.parametrize(
    "name",
    ["robust_selection", "building_blocks", "feature_selection", "table_to_formula", "mix_design"],
)
def test_a_notebook_runs_cleanly_and_was_saved_with_its_figures(name, tmp_path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND", raising=False)  # the kernel then draws into the notebook
    notebook = nbformat.read(NOTEBOOKS / f"{name}.ipynb", as_version=4)
    saved = count_figures(notebook)
    NotebookClient(notebook, timeout=300).execute(cwd=tmp_path)
    assert [output.text for output in outputs(notebook) if output.get("name") == "stderr"] == []
    assert count_figures(notebook) == saved > 0

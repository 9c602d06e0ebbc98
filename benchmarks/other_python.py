"""Calls a peer in an environment of its own, as some have no build for this Python or NumPy."""

import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path

import numpy as np


def call(python, function, X, y, X_test, **settings):
    """The predictions and CPU seconds that `function` returns under that Python."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "job.npz")
        np.savez(path, X=X, y=y, X_test=X_test, **settings)
        subprocess.run([python, __file__, function.__module__, function.__name__, path], check=True)
        with np.load(path) as result:
            return result["predicted"], float(result["seconds"])


if __name__ == "__main__":
    module, name, path = sys.argv[1:]
    job = {key: value if value.ndim else value.item() for key, value in np.load(path).items()}
    predicted, seconds = getattr(import_module(module), name)(**job)
    np.savez(path, predicted=predicted, seconds=seconds)

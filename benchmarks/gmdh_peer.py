"""Runs the `gmdh` package (C++), which needs NumPy 1 and so an environment of its own.

python -m venv peer && peer/bin/pip install gmdh "numpy<2"
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np


def run(python, model, X, y, X_test, repeats=1, **settings):
    """Predictions for X_test, and the least CPU seconds of a fit, from the peer's Python."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "job.npz")
        np.savez(path, X=X, y=y, X_test=X_test, **settings)
        subprocess.run([python, __file__, model, path, str(repeats)], check=True)
        with np.load(path) as result:
            return result["predicted"], float(result["seconds"])


def _serve(name, path, repeats):
    import gmdh

    job = dict(np.load(path))
    X, y, X_test = job.pop("X"), job.pop("y"), job.pop("X_test")
    times = []
    for _ in range(int(repeats)):
        model, start = getattr(gmdh, name)(), time.process_time()
        model.fit(X, y, **{key: value.item() for key, value in job.items()})
        times.append(time.process_time() - start)
    np.savez(path, predicted=model.predict(X_test), seconds=min(times))


if __name__ == "__main__":
    _serve(*sys.argv[1:])

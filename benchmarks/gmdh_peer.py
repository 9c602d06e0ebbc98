"""The `gmdh` package (C++), which needs NumPy 1.

python3.11 -m venv GMDH && GMDH/bin/pip install gmdh "numpy<2"
"""

import time


def fit(X, y, X_test, name, repeats=1, **settings):
    """Predictions, and the least CPU seconds of a fit."""
    import gmdh

    times = []
    for _ in range(repeats):
        model, start = getattr(gmdh, name)(), time.process_time()
        model.fit(X, y, **settings)
        times.append(time.process_time() - start)
    return model.predict(X_test), min(times)

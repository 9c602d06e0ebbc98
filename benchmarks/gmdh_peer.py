"""The packages `gmdh` (C++) and GmdhPy, which need an older Python and NumPy.

python3.11 -m venv GMDH
GMDH/bin/pip install gmdh GmdhPy six matplotlib pandas scikit-learn "numpy<2"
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


def gmdhpy(X, y, X_test):
    """The same for GmdhPy."""
    from gmdhpy.gmdh import MultilayerGMDH

    model, start = MultilayerGMDH(max_layer_count=3, print_debug=False), time.process_time()
    model.fit(X, y)
    return model.predict(X_test), time.process_time() - start

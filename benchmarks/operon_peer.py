"""Operon, set up for long models and for short ones.

python3.14 -m venv OPERON && OPERON/bin/pip install pyoperon scikit-learn
"""

import re
import time

import numpy as np

SHORT_OPERATORS = "add,sub,mul,div,constant,variable,exp,log,sqrt,square,pow"
SYMBOL = re.compile(r"X\d+|\d+\.?\d*(?:e[-+]?\d+)?")


def _search(X, y, seed, **options):
    from pyoperon.sklearn import SymbolicRegressor

    search = SymbolicRegressor(
        objectives=["r2", "length"],
        optimizer_iterations=5,
        population_size=300,
        max_evaluations=int(2e5 / (0.13 + 0.0012 * len(y))),
        n_threads=1,
        model_selection_criterion="bayesian_information_criterion",
        random_state=seed,
        **options,
    )
    start = time.process_time()
    return search.fit(np.asfortranarray(X), y), time.process_time() - start


def long(X, y, X_test, seed):
    """Predictions and CPU seconds, with up to 50 nodes on standardised columns."""
    centre, spread = X.mean(axis=0), X.std(axis=0)
    search, seconds = _search((X - centre) / spread, (y - y.mean()) / y.std(), seed, max_length=50)
    return y.mean() + y.std() * search.predict((X_test - centre) / spread), seconds


def short(X, y, X_test, seed, max_length, max_symbols=np.inf):
    """The same with powers and logarithms, on columns that are scaled but keep their zeros.

    The model is the best by BIC of those that print in `max_symbols`. Factors of 1 don't count.
    """
    spread = X.std(axis=0)
    search, seconds = _search(
        X / spread, y / y.std(), seed, max_length=max_length, allowed_symbols=SHORT_OPERATORS
    )

    def symbols(model):
        text = search.get_model_string(model["tree"], 6)
        return len(SYMBOL.findall(re.sub(r"\b1\.0+ \* ", "", text)))

    allowed = [model for model in search.pareto_front_ if symbols(model) <= max_symbols]
    tree = min(allowed, key=lambda model: model["bayesian_information_criterion"])["tree"]
    return y.std() * search.evaluate_model(tree, np.asfortranarray(X_test / spread)), seconds

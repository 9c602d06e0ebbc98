"""`GMDHClassifier` on real tables, against tuned logistic regression, boosting and GmdhPy.

Five stratified 75/25 splits. "numeric" is the time of a regression on as many rows and columns,
once for each class.
"""

import time
import warnings
from functools import partial

import gmdh_peer
import numpy as np
import other_python
import pandas as pd
from categories import as_numbers, timed
from common import geometric_mean, show
from real_tables import arguments, dummies, tables
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from sklearn.metrics import log_loss
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

from pymoo_gmdh import GMDHClassifier


def logistic(X, y, X_test):
    model = LogisticRegressionCV(Cs=np.logspace(-3, 3, 13), scoring="neg_log_loss", max_iter=1000)
    return make_pipeline(dummies(), model).fit(X, y).predict_proba(X_test)


def boosting(X, y, X_test):
    model = HistGradientBoostingClassifier(
        early_stopping=True,
        learning_rate=0.05,
        max_iter=500,
        validation_fraction=0.2,
        random_state=0,
    )
    return make_pipeline(dummies(), model).fit(X, y).predict_proba(X_test)


def gmdhpy(python, X, y, X_test):
    """Its release has no classifier. So a network is fitted to each class's 0 and 1,
    and logistic regression turns their values into probabilities.
    """
    encoder, labels = dummies().fit(X), np.unique(y)
    rows = encoder.transform(pd.concat([X, X_test]))
    values = [
        other_python.call(python, gmdh_peer.gmdhpy, rows[: len(X)], 1.0 * (y == label), rows)[0]
        for label in labels[len(labels) == 2 :]
    ]
    fitted, new = np.split(np.transpose(values).clip(-1, 2), [len(X)])
    return LogisticRegression().fit(fitted, y).predict_proba(new)


def measure(tables, first_seed, peers):
    for table, (X, y) in tables.items():
        for seed in range(first_seed, first_seed + 5):
            X_train, X_test, y_train, y_test = train_test_split(
                X, y, test_size=0.25, random_state=seed, stratify=y
            )
            start = time.process_time()
            ours = GMDHClassifier(independent_rows=True, random_state=seed).fit(X_train, y_train)
            row = {"table": table, "seconds": time.process_time() - start}
            row["ours"] = log_loss(y_test, ours.predict_proba(X_test))
            with warnings.catch_warnings(action="ignore"):
                row |= {n: log_loss(y_test, p(X_train, y_train, X_test)) for n, p in peers.items()}
            row["symbols"] = sum(
                own.network_.n_symbols for own in getattr(ours, "estimators_", [ours])
            )
            if seed == first_seed:
                codes = y_train.factorize()[0] + np.random.default_rng(0).random(len(y_train))
                row["numeric"] = timed(as_numbers(X_train), codes, seed)[1] * y.nunique()
            yield row


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--gmdh-python", help="a Python that has GmdhPy")
    args, peers = parser.parse_args(), {"logistic": logistic, "boosting": boosting}
    if args.gmdh_python:
        peers["GmdhPy"] = partial(gmdhpy, args.gmdh_python)
    GMDHClassifier().fit(np.random.default_rng(0).random((30, 2)), np.arange(30) % 2)  # compile
    with threadpool_limits(1):
        runs = pd.DataFrame(measure(tables("classes", args.tuning), args.first_seed, peers))
    show(medians := runs.groupby("table").median())
    for a, b in *(("ours", name) for name in peers), ("seconds", "numeric"):
        ratios = medians[a] / medians[b]
        print(f"{a} / {b}: geometric mean {geometric_mean(ratios):.3f}, worst {ratios.max():.3f}")

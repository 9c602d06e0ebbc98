import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.compose import make_column_transformer
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from pymoo_gmdh.estimator.ridge import PENALTIES, ridge_predictions
from pymoo_gmdh.formula.columns import Columns
from pymoo_gmdh.formula.dataset import Dataset


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(0, 1000), st.integers(12, 60), st.integers(1, 30))
def test_the_baseline_equals_scikit_learns(seed, n_rows, n_inputs):
    """With weights, a constant column, a level that no fitted row has, and few rows or many."""
    rng, names = np.random.default_rng(seed), [f"x{j}" for j in range(n_inputs + 1)]
    X = pd.DataFrame(rng.lognormal(size=(n_rows + 5, len(names))), columns=names).assign(x0=0.1)
    X["soil"] = [*rng.choice(["a", "b", "c"], n_rows + 4), "d"]
    y = X["x1"] + (X["soil"] == "a") + rng.normal(size=len(X))
    weights, seen = rng.uniform(0.2, 3, len(X)), slice(n_rows)
    table = Dataset.of(X, y, weights, Columns(tuple(X), "y", True, {"soil": tuple("abcd")}))

    levels = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    encoder = make_column_transformer((StandardScaler(), names), (levels, ["soil"]))
    reference = make_pipeline(encoder, RidgeCV(PENALTIES))
    reference.fit(X[seen], y[seen], ridgecv__sample_weight=weights[seen])
    found = ridge_predictions(table.rows(seen), table.X[n_rows:])
    assert found == pytest.approx(reference.predict(X[n_rows:]), rel=1e-6, abs=1e-6)

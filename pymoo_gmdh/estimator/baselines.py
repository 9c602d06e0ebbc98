"""The linear models that ours are compared with."""

import numpy as np
from sklearn import config_context
from sklearn.compose import make_column_transformer
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from ..formula.dataset import Dataset

MOST_ROWS = 100_000  # ample for a plane


def linear_baseline(table: Dataset) -> Pipeline:
    """Cross-validated ridge regression, with a column for each level of a category."""
    columns, rows = table.columns, table.thinned(MOST_ROWS)
    inputs = make_column_transformer(
        (StandardScaler(), columns.numeric),
        (OneHotEncoder(handle_unknown="ignore", sparse_output=False), list(columns.categories)),
    )
    ridge = make_pipeline(inputs, RidgeCV(np.logspace(-4, 3, 15)))
    with config_context(enable_metadata_routing=False):
        return ridge.fit(rows.X, rows.y, ridgecv__sample_weight=rows.weights)

"""A Python module that defines `predict(X)` and `out_of_range(X)`, and needs only NumPy."""

from ..formula import OUTPUT
from ..model import Model
from .names import input_columns, label
from .notation import Notation

TEMPLATE = '''\
"""A GMDH model, exported by pymoo-gmdh."""

import numpy as np

# Predicts {target} from these columns, counted from 0:
INPUTS = {{
{inputs}
}}
# The least and the greatest fitted value of each:
RANGES = {{
{ranges}
}}
N_COLUMNS = {n_columns}
MATCH_BY_NAME = {named}


def predict(X):
    """One prediction a row of X: an array of all the table's columns, or a DataFrame."""
    x = _read(X)
{body}
    return np.full(len(X), {output})


def out_of_range(X):
    """For each row of X, whether one of the inputs is outside its fitted range."""
    outside = np.zeros(len(X), bool)
    for j, values in _read(X).items():
        outside |= (values < RANGES[j][0]) | (values > RANGES[j][1])
    return outside


def _read(X):
    """The values of each input, by its column's number."""
    labels = list(getattr(X, "columns", ()))
    if MATCH_BY_NAME and any(isinstance(label, str) for label in labels):
        names = [str(label) for label in labels]
        for name in INPUTS.values():
            if names.count(name) != 1:
                raise ValueError(f"X needs one column {{name!r}}, but has {{names.count(name)}}")
        x = {{j: np.asarray(X[labels[names.index(name)]], float) for j, name in INPUTS.items()}}
    else:
        X = np.asarray(X, float)
        if X.ndim != 2 or X.shape[1] != N_COLUMNS:
            raise ValueError(f"X must have the shape (rows, {{N_COLUMNS}}), not {{X.shape}}")
        x = {{j: X[:, j] for j in INPUTS}}
    for j, values in x.items():
        if not np.isfinite(values).all():
            row = np.argmin(np.isfinite(values))
            raise ValueError(f"column {{INPUTS[j]!r}} has {{values[row]}} in row {{row}}")
    return x
'''


class NumPyNotation(Notation):
    def call(self, function: str, arguments: list[str]) -> str:
        return super().call(
            "np." + {"max": "maximum", "min": "minimum"}.get(function, function), arguments
        )


def render(model: Model) -> str:
    notation = NumPyNotation({x: f"x[{j}]" for x, j in input_columns(model).items()})
    return TEMPLATE.format(
        target=label(model, model.columns.target),
        inputs="\n".join(_entry(model, j) for j in model.used_inputs),
        ranges="\n".join(
            f"    {j}: {tuple(ends)},"
            for j, ends in zip(model.used_inputs, model.ranges.T.tolist(), strict=True)
        ),
        n_columns=len(model.columns.inputs),
        named=model.columns.named,
        body="\n".join(
            f"    {notation.assignment(*step)}" for step in model.computed.steps.items()
        ),
        output=OUTPUT,
    )


def _entry(model: Model, j: int) -> str:
    name = model.columns.inputs[j]
    unit = model.units.get(name)
    return f"    {j}: {name!r}," + (f"  # in {unit!r}" if unit else "")

"""A Python module that defines `predict(X)` and needs only NumPy."""

from ..model import GMDHNetwork
from .names import label
from .notation import Notation
from .steps import OUTPUT, describe, input_columns

TEMPLATE = '''\
"""A GMDH network, exported by pymoo-gmdh."""

import numpy as np

# Predicts {target} from these columns, counted from 0:
INPUTS = {{
{inputs}
}}
N_COLUMNS = {n_columns}
MATCH_BY_NAME = {named}


def predict(X):
    """One prediction a row of X: an array of all the table's columns, or a DataFrame."""
    x = _read(X)
{body}
    return np.full(len(x[{first}]), {output})


def _read(X):
    """The values of each input, by its column's number."""
    labels = list(getattr(X, "columns", ()))
    if MATCH_BY_NAME and any(isinstance(label, str) for label in labels):
        names = [str(label) for label in labels]
        for name in INPUTS.values():
            if names.count(name) != 1:
                raise ValueError(f"X needs one column {{name!r}}, but has {{names.count(name)}}")
        x = {{j: np.asarray(X.iloc[:, names.index(name)], float) for j, name in INPUTS.items()}}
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
        return super().call(f"np.{function}", arguments)


def render(network: GMDHNetwork) -> str:
    notation = NumPyNotation({x: f"x[{j}]" for x, j in input_columns(network).items()})
    return TEMPLATE.format(
        target=label(network, network.columns.target),
        inputs="\n".join(_entry(network, j) for j in network.used_inputs),
        n_columns=len(network.columns.inputs),
        named=network.columns.named,
        body="\n".join(f"    {notation.assignment(*step)}" for step in describe(network).items()),
        first=network.used_inputs[0],
        output=OUTPUT,
    )


def _entry(network: GMDHNetwork, j: int) -> str:
    name = network.columns.inputs[j]
    unit = network.units.get(name)
    return f"    {j}: {name!r}," + (f"  # in {unit!r}" if unit else "")

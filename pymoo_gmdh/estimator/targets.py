"""Several targets: their columns, and the parameters that each one's regressor gets."""

from collections.abc import Mapping
from typing import Any

import numpy as np
lazy import pandas as pd
lazy from sklearn.utils import check_array, column_or_1d

from ..arrays import Data
from ..errors import InputError
from ..formula.columns import floats, names_of, select, target_name, vector


def targets_of(y: Data) -> dict[str, Data]:
    """Each column by name. All are checked now, so that a fault in the last costs no search."""
    if y is None:
        raise ValueError("GMDHRegressor requires y to be passed, but the target y is None")
    targets = _columns(y)
    for name, column in targets.items():
        try:
            values = floats(column, f"column {name!r}")
        except InputError as error:
            raise InputError(f"{error}. For classes, use GMDHClassifier") from None
        if np.isnan(values).any():
            raise InputError(
                f"column {name!r} has NaN in row {np.isnan(values).argmax()} (counted from 0), but "
                "a target can have no gaps: fit it on the rows that have it"
            )
        vector(values, name, len(values))
    return targets


def parameters_for(target: str, targets: list[str], given: dict[str, Any]) -> dict[str, Any]:
    """A shape may be a dict with an entry for each target."""
    own = {}
    for name in "monotonic_cst", "target_range":
        if isinstance(value := given[name], Mapping) and set(value) & set(targets):
            if strays := set(value) - set(targets):
                raise InputError(f"{name} is stated by target, but {strays.pop()!r} is no target")
            own[name] = value.get(target)
    return own


def _columns(y: Data) -> dict[str, Data]:
    """A Series or a frame keeps its own names."""
    if not hasattr(y, "to_numpy"):
        y = check_array(y, dtype=None, ensure_2d=False, ensure_all_finite=False)
        if y.ndim == 1 or y.shape[1] == 1:
            return {"y": column_or_1d(y)}
    if len(y.shape) == 1 or y.shape[1] == 1:
        return {target_name(y): y}
    names = names_of(y) or [f"y{k}" for k in range(y.shape[1])]
    index = getattr(y, "index", None)
    columns = (np.asarray(select(y, [k]))[:, 0] for k in range(len(names)))
    return {name: pd.Series(x, index, name=name) for name, x in zip(names, columns, strict=True)}

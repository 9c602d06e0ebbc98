"""What a user hands to `fit`, checked and parted into inputs and labels."""

import numpy as np
from sklearn.utils import check_array, column_or_1d

from ..arrays import Data
from ..errors import InputError
from ..formula.dataset import Dataset
from ..screening.groups import is_label
from .job import LEAST_ROWS


def checked_table(X: Data, y: Data, sample_weight: Data) -> Dataset:
    if y is None:
        raise ValueError("GMDHRegressor requires y to be passed, but the target y is None")
    if not hasattr(y, "to_numpy"):  # a Series or a frame keeps its name
        y = column_or_1d(check_array(y, ensure_2d=False, ensure_all_finite=False), warn=True)
    table = Dataset.of(X, y, sample_weight)
    table.require_rows(LEAST_ROWS, "designing a network")
    table.require_moderate_sizes()
    return table


def require_aligned(X: Data, **others: Data) -> None:
    """Rows are paired by position, which can't be meant if pandas labels them in another order."""
    if not hasattr(X, "iloc"):
        return
    for name, other in others.items():
        if not hasattr(other, "iloc") or len(other) != len(X) or other.index.equals(X.index):
            continue
        if other.index.isin(X.index).all() and X.index.isin(other.index).all():
            raise InputError(
                f"X and {name} have the same index labels in different orders. Pass "
                f"{name}.loc[X.index] to pair rows by label, or {name}.to_numpy() by position"
            )


def label_columns(X: Data, codes_too: bool) -> list[str]:
    """The columns of a frame that name each row's site or specimen, with the fewest levels first.

    They hold text or, if `codes_too`, whole numbers under a name such as `site`.
    """
    levels, names = {}, list(getattr(X, "columns", ()))
    for name in names:
        if isinstance(name, str) and (values := np.asarray(X[name])).ndim == 1 and len(values):
            is_text = isinstance(values[0], str)
            if is_text or (codes_too and values.dtype.kind in "iuf"):
                values = values.astype(str) if is_text else values
                if is_label(name, values, is_text):
                    levels[name] = len(np.unique(values))
    return sorted(levels, key=levels.__getitem__) if len(levels) < len(names) else []


def without(X: Data, names: list[str]) -> Data:
    """A pandas or polars frame less these columns."""
    return X[[name for name in X.columns if name not in names]] if names else X

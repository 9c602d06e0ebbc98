"""What a user hands to `fit`, checked and parted into inputs and labels."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any

import numpy as np
lazy import pandas as pd

from ..arrays import Data
from ..errors import InputError
from ..formula.columns import Columns, cells_of, codes_of, floats, levels_in, names_of, select
from ..formula.dataset import Dataset
from ..screening.roles import MOST_LEVELS, coarsest, role_of
from .job import LEAST_ROWS


@dataclass(frozen=True)
class Intake:
    """The `columns` that are inputs, and the `roles` of all.

    Those are "number", "category", "groups", "label", "identifier" or "target".
    """

    columns: Columns
    roles: dict[str, str]
    groups: Data = None  # a label column, if one gives the groups

    @classmethod
    def of(
        cls, X: Data, y: Data, categorical: Any, labels_as: str, targets: Sequence[str] = ()
    ) -> Intake:
        """`labels_as` is "groups", "label" to leave them out, or "category"."""
        every = Columns.of(X, y)
        marked = {every.inputs[j] for j in _marked(categorical, every.inputs)}
        roles, levels, labels = dict[str, str](), {}, {}
        for j, name in enumerate(every.inputs):
            if every.named and name in targets:
                roles[name] = "target"
            elif (values := None if name in marked else _numbers(X, j, name)) is not None:
                roles[name] = role_of(name, values, False, every.named and labels_as == "groups")
            else:
                levels[name] = levels_in(cells := cells_of(X, j))
                values = np.array(levels[name])[codes_of(cells, levels[name]).astype(int)]
                may_group = every.named and labels_as != "category"
                roles[name] = (
                    "category" if name in marked else role_of(name, values, True, may_group)
                )
            if roles[name] == "label":
                labels[name] = values
        groups = None
        if labels and labels_as == "groups":
            roles[name := coarsest(labels)] = "groups"
            groups = pd.Series(labels[name], name=name)
        return cls(_inputs(every, roles, levels), roles, groups)

    @property
    def left_out(self) -> list[str]:
        return [name for name in self.roles if name not in self.columns.inputs]

    def with_shape(self, monotonic: Any, target_range: Any) -> Intake:
        columns, trends = self.columns, _trends(monotonic, list(self.roles))
        if unfit := [name for name in trends if self.roles[name] != "number"]:
            raise InputError(f"{unfit[0]!r} is no numeric input, so it can have no trend")
        return replace(self, columns=replace(columns, trends=trends, limits=_limits(target_range)))


def checked_table(X: Data, y: Data, sample_weight: Data, columns: Columns) -> Dataset:
    table = Dataset.of(X, y, sample_weight, columns, gaps=True)
    table.require_rows(LEAST_ROWS, "designing a formula for a number or a class")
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


def without(X: Data, names: Sequence[str]) -> Data:
    """A pandas or polars frame less these columns."""
    kept = [j for j, name in enumerate(names_of(X)) if name not in names]
    return select(X, kept) if len(kept) < len(names_of(X)) else X


def holds_text(X: Data) -> bool:
    """Whether a list or an array has any."""
    if not isinstance(X, list | tuple) and getattr(X, "dtype", np.dtype(float)).kind not in "OUT":
        return False
    return any(isinstance(cell, str) for cell in np.asarray(X, object).flat)


def _numbers(X: Data, place: int, name: str) -> Data:
    """A column's numbers, or None if it is a category or holds text.

    A few words among numbers are mistakes, and make no category.
    """
    column = select(X, [place])
    if str(next(iter(getattr(column, "dtypes", [""])))).lower().startswith(("categor", "enum")):
        return None
    with suppress(InputError):
        return floats(column, "")[:, 0]
    cells = [cell for cell in cells_of(X, place) if levels_in([cell]) != ("",)]
    words = [cell for cell in cells if isinstance(cell, str) and not _is_number(cell)]
    if 2 * len(words) > len(cells) or (words and len(set(cells)) ** 2 <= len(cells)):
        return None
    return floats(column, f"column {name!r}")[:, 0]


def _is_number(text: str) -> bool:
    with suppress(ValueError):
        float(text.replace(",", "."))
        return True
    return False


def _inputs(every: Columns, roles: dict[str, str], levels: dict[str, tuple[str, ...]]) -> Columns:
    inputs = tuple(name for name in roles if roles[name] in ("number", "category"))
    if not inputs or (not every.named and inputs != every.inputs):
        name = next((name for name in roles if roles[name] in ("identifier", "label")), None)
        if name is None:
            raise InputError("X holds only targets or groups, and needs at least one input")
        raise InputError(
            f"column {name!r} has too many different values for a category: leave it out, and "
            "give at least one input"
        )
    levels = {name: levels[name] for name in inputs if name in levels}
    for name, own in levels.items():
        if len(own) > MOST_LEVELS:
            raise InputError(f"{name!r} has {len(own)} levels; a category may have {MOST_LEVELS}")
    return replace(every, inputs=inputs, levels=levels)


def _marked(categorical: Any, names: Sequence[str]) -> list[int]:
    """From names, numbers or a mask."""
    if categorical is None:
        return []
    keys = [categorical] if isinstance(categorical, str | Integral) else list(categorical)
    if len(keys) == len(names) and all(isinstance(key, bool | np.bool_) for key in keys):
        return [j for j, is_marked in enumerate(keys) if is_marked]
    return [_place(key, names, "categorical_features") for key in keys]


def _trends(monotonic: Any, names: Sequence[str]) -> dict[str, int]:
    """From a dict or a Series by name or number, or from a list with an entry for each column."""
    if monotonic is not None and not hasattr(monotonic, "items"):
        if np.shape(monotonic) != (len(names),):
            raise InputError(f"monotonic_cst must be a dict, or have {len(names)} entries")
        monotonic = dict(enumerate(monotonic))
    trends: dict[str, int] = {}
    for key, sign in () if monotonic is None else monotonic.items():
        name = names[_place(key, names, "monotonic_cst")]
        if sign not in (1, 0, -1):
            raise InputError(f"monotonic_cst for {name!r} must be 1, 0 or -1, not {sign!r}")
        trends |= {name: int(sign)} if sign else {}
    return trends


def _place(key: Any, names: Sequence[str], option: str) -> int:
    if isinstance(key, str) and key in names:
        return names.index(key)
    if isinstance(key, Integral) and not isinstance(key, bool) and 0 <= int(key) < len(names):
        return int(key)
    raise InputError(f"{option} names {key!r}, which is not a column: {', '.join(names[:20])}")


def _limits(target_range: Any) -> tuple[float | None, float | None]:
    if target_range is None:
        return None, None
    if np.shape(target_range) == (2,) and all(isinstance(e, Real | None) for e in target_range):
        low, high = target_range
        low, high = -np.inf if low is None else float(low), np.inf if high is None else float(high)
        if low < high:
            return low if low > -np.inf else None, high if high < np.inf else None
    raise InputError(
        f"target_range must be (low, high), with None for an open end, not {target_range!r}"
    )

"""What is known about a table's columns, and how users' arrays and DataFrames become floats."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from numbers import Real
from typing import Any

import numpy as np
lazy import pandas as pd

from ..arrays import Data, Floats
from ..errors import InputError

BLANK = ""  # the level of a category's blank cells. If there is one, it comes first
UNSEEN = -1.0  # the code of any other value than a category's levels


@dataclass(frozen=True)
class Columns:
    """Unless `named`, the input names are x0, x1, ...

    A category is read as each value's place among its `levels`, from 0. If there are `classes`,
    the model gives the log-odds of the first against the others. The target never falls as an input
    with the `trend` 1 rises, never rises for -1, and stays within `limits`.
    """

    inputs: tuple[str, ...]
    target: str = "y"
    named: bool = False
    levels: dict[str, tuple[str, ...]] = field(default_factory=dict)
    classes: tuple[str, ...] = ()
    trends: dict[str, int] = field(default_factory=dict)
    limits: tuple[float | None, float | None] = None, None

    @classmethod
    def of(cls, X: Data, y: Data) -> Columns:
        names = names_of(X)
        if not (count := len(names) or _table(X).shape[1]):
            raise ValueError("X has no columns, and needs at least one input")
        return cls(names or tuple(f"x{j}" for j in range(count)), target_name(y), bool(names))

    @property
    def categories(self) -> dict[int, tuple[str, ...]]:
        """The levels of each category, by its column's number."""
        return {j: self.levels[name] for j, name in enumerate(self.inputs) if name in self.levels}

    @property
    def numeric(self) -> list[int]:
        """The numbers of the other inputs."""
        return [j for j, name in enumerate(self.inputs) if name not in self.levels]

    @property
    def signs(self) -> dict[int, int]:
        """The `trends` by column number."""
        return {self.inputs.index(name): sign for name, sign in self.trends.items()}

    def stated(self) -> Any:
        """As a file holds them: the names, and each further field that says something."""
        plain = vars(Columns(()))
        extras = list(plain)[3:]
        return {k: v for k, v in vars(self).items() if k not in extras or v != plain[k]}

    def read(self, X: Data, wanted: Sequence[int] | None = None, gaps: bool = False) -> Floats:
        """The wanted columns of X (all by default): by name if both sides have names.

        A missing number is refused, unless `gaps` are allowed. It is then NaN.
        """
        wanted = range(len(self.inputs)) if wanted is None else wanted
        given = names_of(X)
        if self.named and given:
            names = [self.inputs[j] for j in wanted]
            if missing := [name for name in names if name not in given]:
                raise InputError(f"X has no column {', '.join(map(repr, missing))}")
            found = select(X, [given.index(name) for name in names])
            return _checked(self._coded(found, names), names, gaps)
        if (count := _table(X).shape[1]) != len(self.inputs):
            raise InputError(f"X has {count} columns, but needs {len(self.inputs)}")
        values = _checked(self._coded(X, self.inputs), self.inputs, gaps)
        return values if list(wanted) == list(range(count)) else values[:, wanted]

    def read_where_given(self, X: Data, wanted: Sequence[int]) -> Floats:
        """The wanted columns of an X that `read` takes, with NaN for any that a frame lacks."""
        given = names_of(X) if self.named and names_of(X) else self.inputs
        places = [k for k, j in enumerate(wanted) if self.inputs[j] in given]
        values = np.full((len(X), len(wanted)), np.nan)
        values[:, places] = self.read(X, [wanted[k] for k in places], gaps=True)
        return values

    def written(self, X: Floats) -> Any:
        """The DataFrame that would be read as these values of all inputs."""
        frame = pd.DataFrame(X, columns=list(self.inputs))
        for name, levels in self.levels.items():
            frame[name] = np.array([*levels, None], object)[frame[name].to_numpy(int)]
        return frame

    def _coded(self, X: Data, names: Sequence[str]) -> Floats:
        numeric = [k for k, name in enumerate(names) if name not in self.levels]
        if len(numeric) == len(names):
            return floats(_table(X), "X")
        values = np.empty((len(X), len(names)))
        values[:, numeric] = floats(select(X, numeric), "X")
        for k, name in enumerate(names):
            if name in self.levels:
                values[:, k] = codes_of(cells_of(X, k), self.levels[name])
        return values


def level_of(cell: Any) -> str:
    """A cell as the name of a level: without spaces at its ends, and 3 for 3.0."""
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, Real) and float(cell).is_integer() and not isinstance(cell, bool):
        return str(int(cell))  # type: ignore[call-overload]
    return BLANK if cell is None or str(cell) in ("nan", "<NA>", "NaT") else str(cell)


def levels_in(cells: Sequence[Any]) -> tuple[str, ...]:
    """A column's different levels: any blank, then whole numbers by size, then text."""
    found = {level_of(cell) for cell in set(cells)}
    return tuple(sorted(found, key=lambda x: (bool(x), len(x) if x.isdigit() else np.inf, x)))


def codes_of(cells: Sequence[Any], levels: Sequence[str]) -> Floats:
    places = {level: float(code) for code, level in enumerate(levels)}
    code = lru_cache(maxsize=4096, typed=True)(lambda cell: places.get(level_of(cell), UNSEEN))
    return np.fromiter(map(code, cells), float, len(cells))


def cells_of(X: Data, place: int) -> list[Any]:
    """One column's values as they were given."""
    return np.asarray(select(X, [place]), object)[:, 0].tolist()


def target_name(y: Data) -> str:
    """The name of a Series or of a one-column frame, or else `y`."""
    name = next(iter(getattr(y, "columns", [getattr(y, "name", None)])), None)
    return name if isinstance(name, str) else "y"


def names_of(X: Data) -> tuple[str, ...]:
    labels = list(getattr(X, "columns", ()))
    if labels == list(range(len(labels))):  # the labels that pandas gives to none
        return ()
    names = tuple(map(str, labels))
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise InputError(f"{count} columns are named {name!r}: give each its own name")
    return names


def select(X: Data, places: list[int]) -> Data:
    """These columns of an array, or of a pandas or polars frame."""
    if not places:
        return np.empty((len(X), 0))
    return X.iloc[:, places] if hasattr(X, "iloc") else _table(X)[:, places]


def floats(values: Data, what: str) -> Floats:
    try:
        array = values if np.ma.isMaskedArray(values) else np.asarray(values)
        if array.dtype.kind in "cmM":
            raise TypeError("it has complex numbers, dates or durations")
        return np.ma.filled(_as_floats(array), np.nan)
    except (TypeError, ValueError) as error:
        for j, name in enumerate(names_of(values)):
            if len(values.columns) > 1:
                floats(select(values, [j]), "")
            else:
                what = f"column {name!r}"
        raise InputError(f"{what} must hold numbers only: {error}") from None


def vector(column: Data, name: str, n_rows: int) -> Floats:
    values = floats(column, name)
    if values.shape not in {(n_rows,), (n_rows, 1)}:
        raise InputError(f"{name} needs one value for each of {n_rows} rows, not {values.shape}")
    return _checked(values.reshape(-1, 1), [name], gaps=False)[:, 0]


def _as_floats(array: Data) -> Floats:
    """With NaN for whatever is a blank in a category too, such as pandas' NA or empty text."""
    try:
        return array.astype(float, copy=False)
    except TypeError, ValueError:
        cells = (np.nan if level_of(cell) == BLANK else float(cell) for cell in array.flat)
        return np.fromiter(cells, float).reshape(array.shape)


def _table(X: Data) -> Data:
    """A frame, or an array of two dimensions. Lists keep each cell's own type."""
    if not hasattr(X, "columns") and not isinstance(X, np.ndarray):
        X = np.asarray(X, object if isinstance(X, list | tuple) else None)
    if len(X.shape) != 2:
        raise InputError(
            f"X must have the shape (rows, inputs), not {X.shape}; "
            "for a single input, use X.reshape(-1, 1)"
        )
    return X


def _checked(values: Floats, names: Sequence[str], gaps: bool) -> Floats:
    if (faults := np.isinf(values) if gaps else ~np.isfinite(values)).any():
        row, column = np.argwhere(faults)[0]
        found = "NaN" if np.isnan(values[row, column]) else values[row, column]
        raise InputError(f"column {names[column]!r} has {found} in row {row} (counted from 0)")
    return values

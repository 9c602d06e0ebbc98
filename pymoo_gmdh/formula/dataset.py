"""Users' arrays and DataFrames, checked and turned into floats."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Data, Floats, Ints
from ..errors import InputError

LARGEST = 1e60  # its fourth power, and that of its inverse, are well within a double's range


@dataclass(frozen=True)
class Columns:
    """What a table's columns are called. Unless `named`, the input names are x0, x1, ..."""

    inputs: tuple[str, ...]
    target: str = "y"
    named: bool = False

    def read(self, X: Data, wanted: Sequence[int] | None = None) -> Floats:
        """The wanted columns of X (all by default): by name if both sides have names."""
        wanted = range(len(self.inputs)) if wanted is None else wanted
        given = _names_of(X)
        if self.named and given:
            names = [self.inputs[j] for j in wanted]
            if missing := [name for name in names if name not in given]:
                raise InputError(f"X has no column {', '.join(map(repr, missing))}")
            return _finite(_matrix(_select(X, [given.index(name) for name in names])), names)
        values = _matrix(X)
        if values.shape[1] != len(self.inputs):
            raise InputError(f"X has {values.shape[1]} columns, but needs {len(self.inputs)}")
        values = _finite(values, self.inputs)
        return values if len(wanted) == len(self.inputs) else values[:, wanted]

    def read_where_given(self, X: Data, wanted: Sequence[int]) -> Floats:
        """The wanted columns of an X that `read` takes, with NaN for any that a frame lacks."""
        if not (self.named and (given := _names_of(X))):
            return _matrix(X)[:, wanted]
        places = [k for k, j in enumerate(wanted) if self.inputs[j] in given]
        values = np.full((len(X), len(wanted)), np.nan)
        values[:, places] = _matrix(
            _select(X, [given.index(self.inputs[wanted[k]]) for k in places])
        )
        return values


@dataclass(frozen=True)
class Dataset:
    """Finite inputs X (rows, inputs), a target y (rows) and the rows' weights."""

    X: Floats
    y: Floats
    weights: Floats
    columns: Columns

    @classmethod
    def of(
        cls, X: Data, y: Data, sample_weight: Data = None, columns: Columns | None = None
    ) -> "Dataset":
        """Check a user's table. Given `columns`, it must have those inputs."""
        if columns is None:
            names = _names_of(X)
            X = _matrix(X)
            if X.shape[1] == 0:
                raise ValueError("X has no columns, and needs at least one input")
            numbered = tuple(f"x{j}" for j in range(X.shape[1]))
            columns = Columns(names or numbered, target_name(y), named=bool(names))
        inputs = columns.read(X)
        target = _vector(y, columns.target, len(inputs))
        if sample_weight is None:
            return cls(inputs, target, np.ones(len(target)), columns)
        weights = _vector(sample_weight, "sample_weight", len(inputs))
        if (weights < 0).any() or not weights.any():
            raise InputError("sample weights must not be negative, nor all zero")
        return cls(inputs, target, weights, columns)

    def __len__(self) -> int:
        return len(self.y)

    def rows(self, index: Ints | slice) -> "Dataset":
        return replace(self, X=self.X[index], y=self.y[index], weights=self.weights[index])

    def joined(self, other: "Dataset") -> "Dataset":
        """These rows, then the other's."""
        X, y = np.vstack([self.X, other.X]), np.concatenate([self.y, other.y])
        return replace(self, X=X, y=y, weights=np.concatenate([self.weights, other.weights]))

    def stacked(self) -> Floats:
        """The inputs and then the target, as (columns, rows)."""
        return np.vstack([self.X.T, self.y])

    @cached_property
    def ranges(self) -> Floats:
        """Each input's least and greatest value, (2, inputs)."""
        return np.array([self.X.min(axis=0), self.X.max(axis=0)])

    @cached_property
    def target_range(self) -> tuple[float, float]:
        return float(self.y.min()), float(self.y.max())

    @property
    def variance(self) -> float:
        """The target's."""
        return self.mean_square(self.y - np.average(self.y, weights=self.weights))

    def require_rows(self, least: int, purpose: str) -> None:
        if (count := np.count_nonzero(self.weights)) < least:
            raise InputError(f"{purpose} needs at least {least} rows, but has {count} sample(s)")

    def require_moderate_sizes(self, target_only: bool = False) -> None:
        """Refuse a column whose products, or the variance of whose squares, a double can't hold."""
        names = [*self.columns.inputs, self.columns.target]
        sizes = np.abs(np.column_stack([self.ranges, self.target_range])).max(axis=0)
        for name, size in list(zip(names, sizes, strict=True))[-1 if target_only else 0 :]:
            if size and not 1 / LARGEST <= size <= LARGEST:
                raise InputError(
                    f"the largest size in column {name!r} is {size:.3g}, but must lie between "
                    f"{1 / LARGEST:.0e} and {LARGEST:.0e}: check that value, or use other units"
                )

    def mean_square(self, residuals: Floats) -> float:
        """The weighted mean of the squares of one value a row."""
        return float(np.average(residuals**2, weights=self.weights))


def target_name(y: Data) -> str:
    """The name of a Series or of a one-column frame, or else `y`."""
    name = next(iter(getattr(y, "columns", [getattr(y, "name", None)])), None)
    return name if isinstance(name, str) else "y"


def _names_of(X: Data) -> tuple[str, ...]:
    labels = list(getattr(X, "columns", ()))
    if labels == list(range(len(labels))):  # the labels that pandas gives to none
        return ()
    names = tuple(map(str, labels))
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise InputError(f"{count} columns are named {name!r}: give each its own name")
    return names


def _select(frame: Data, places: list[int]) -> Data:
    """These columns of a pandas or polars frame."""
    if not places:
        return np.empty((len(frame), 0))
    return frame.iloc[:, places] if hasattr(frame, "iloc") else frame[:, places]


def _floats(values: Data, what: str) -> Floats:
    try:
        array = values if np.ma.isMaskedArray(values) else np.asarray(values)
        if array.dtype.kind in "cmM":
            raise TypeError("it has complex numbers, dates or durations")
        if array.dtype == object and hasattr(values, "isna"):
            array = np.where(values.isna(), np.nan, array)
        return np.ma.filled(array.astype(float, copy=False), np.nan)
    except (TypeError, ValueError) as error:
        for j, name in enumerate(_names_of(values)):
            if len(values.columns) > 1:
                _floats(_select(values, [j]), "")
            else:
                what = f"column {name!r}"
        raise InputError(f"{what} must hold numbers only: {error}") from None


def _matrix(X: Data) -> Floats:
    values = _floats(X, "X")
    if values.ndim != 2:
        raise InputError(
            f"X must have the shape (rows, inputs), not {values.shape}; "
            "for a single input, use X.reshape(-1, 1)"
        )
    return values


def _vector(column: Data, name: str, n_rows: int) -> Floats:
    values = _floats(column, name)
    if values.shape not in {(n_rows,), (n_rows, 1)}:
        raise InputError(f"{name} needs one value for each of {n_rows} rows, not {values.shape}")
    return _finite(values.reshape(-1, 1), [name])[:, 0]


def _finite(values: Floats, names: Sequence[str]) -> Floats:
    if not np.isfinite(values).all():
        row, column = np.argwhere(~np.isfinite(values))[0]
        found = "NaN" if np.isnan(values[row, column]) else values[row, column]
        raise InputError(f"column {names[column]!r} has {found} in row {row} (counted from 0)")
    return values

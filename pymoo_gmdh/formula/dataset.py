"""A table's rows, as the floats that are fitted."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import Data, Floats, Ints
from ..errors import InputError
from .columns import Columns, vector

LARGEST = 1e60  # its fourth power, and that of its inverse, are well within a double's range


def fields_only(self: Any) -> dict[str, Any]:
    """A dataclass's state less cached values, so that use changes no pickle or fingerprint."""
    return {each.name: getattr(self, each.name) for each in fields(self)}


@dataclass(frozen=True)
class Dataset:
    """Inputs X (rows, inputs), a target y (rows) and the rows' weights.

    All are finite, unless it was read with `gaps`. `scores` has a number for each level of each
    category, for the methods that take numbers only. A `box` replaces the rows' own `ranges`.
    """

    X: Floats
    y: Floats
    weights: Floats
    columns: Columns
    scores: Mapping[int, Floats] = field(default_factory=dict)
    box: Floats | None = None

    @classmethod
    def of(
        cls,
        X: Data,
        y: Data,
        sample_weight: Data = None,
        columns: Columns | None = None,
        gaps: bool = False,
    ) -> Dataset:
        """Check a user's table. Given `columns`, it must have those inputs."""
        columns = columns or Columns.of(X, y)
        inputs = columns.read(X, gaps=gaps)
        target = vector(y, columns.target, len(inputs))
        if sample_weight is None:
            return cls(inputs, target, np.ones(len(target)), columns)
        weights = vector(sample_weight, "sample_weight", len(inputs))
        if (weights < 0).any() or not weights.any():
            raise InputError("sample weights must not be negative, nor all zero")
        return cls(inputs, target, weights, columns)

    def __len__(self) -> int:
        return len(self.y)

    __getstate__ = fields_only

    def rows(self, index: Ints | slice) -> Dataset:
        return replace(self, X=self.X[index], y=self.y[index], weights=self.weights[index])

    def thinned(self, most: int) -> Dataset:
        """Evenly spaced rows, no more than `most`."""
        return self.rows(self.spacing(most))

    def spacing(self, most: int) -> slice:
        return slice(None, None, len(self) // most + 1)

    @property
    def scored(self) -> Dataset:
        """A table of numbers only, with each level's score in its place."""
        return self._scored if self.scores else self  # cached, it would be freed late

    @cached_property
    def _scored(self) -> Dataset:
        X = self.X.copy()
        for j, scores in self.scores.items():
            X[:, j] = np.append(scores, 0.0)[X[:, j].astype(int)]
        return Dataset(X, self.y, self.weights, replace(self.columns, levels={}))

    def joined(self, other: Dataset) -> Dataset:
        """These rows, then the other's."""
        X, y = np.vstack([self.X, other.X]), np.concatenate([self.y, other.y])
        return replace(self, X=X, y=y, weights=np.concatenate([self.weights, other.weights]))

    def stacked(self) -> Floats:
        """The inputs and then the target, as (columns, rows)."""
        return np.vstack([self.X.T, self.y])

    @cached_property
    def ranges(self) -> Floats:
        """Each input's least and greatest value, (2, inputs)."""
        if self.box is not None:
            return self.box
        return np.array([np.fmin.reduce(self.X), np.fmax.reduce(self.X)])

    @cached_property
    def target_range(self) -> tuple[float, float]:
        return float(self.y.min()), float(self.y.max())

    @property
    def has_classes(self) -> bool:
        """Whether a formula of the target gives log-odds."""
        return bool(self.columns.classes)

    @property
    def is_never_negative(self) -> bool:
        """Whether a model of the target should never be. Log-odds may."""
        return self.target_range[0] >= 0 and not self.has_classes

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
            if size > 0 and not 1 / LARGEST <= size <= LARGEST:
                raise InputError(
                    f"the largest size in column {name!r} is {size:.3g}, but must lie between "
                    f"{1 / LARGEST:.0e} and {LARGEST:.0e}: check that value, or use other units"
                )

    def mean_square(self, residuals: Floats) -> float:
        """The weighted mean of the squares of one value a row."""
        return float(np.average(residuals**2, weights=self.weights))

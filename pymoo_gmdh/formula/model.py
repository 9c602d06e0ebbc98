"""A formula with all that is needed to use it on a user's table."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from ..arrays import Bools, Data, Floats
from ..errors import InputError
from .dataset import Columns
from .formula import Formula
from .intervals import Calibration

ONE_LINE = 20  # symbols
CHUNK = 8192  # rows predicted together: their transposed copy stays in cache


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Model:
    """`printed` is the formula as people read it, and `computed` the one that predicts.

    They are the same, unless there is a `domain`. Then they are equal within it, and `computed`
    has guards that act beyond it. Ranges and domain are (2, used inputs): the least and greatest.
    """

    columns: Columns
    printed: Formula
    computed: Formula
    ranges: Floats  # seen in fitting
    target_range: tuple[float, float]
    coefficients: int
    domain: Floats | None = None
    never_negative: bool = False  # the lower limit of an interval stops at zero
    units: Mapping[str, str] = field(default_factory=dict)  # by column name, where known
    calibration: Calibration | None = None

    def predict(self, X: Data) -> Floats:
        """One prediction a row. A DataFrame's columns are matched by name."""
        return self.predict_used(self.columns.read(X, self.used_inputs))

    def predict_used(self, used: Floats) -> Floats:
        """`predict` for finite values (rows, used inputs), with no checks."""
        prediction = np.empty(len(used))
        for start in range(0, len(used), CHUNK):
            prediction[start : start + CHUNK] = self.computed(used[start : start + CHUNK].T)
        return prediction

    def residuals(self, tables: Floats) -> Floats:
        """Target less prediction (tables, rows) for tables (columns, tables, rows), target last."""
        used = tables[list(self.used_inputs)].reshape(len(self.used_inputs), tables[-1].size)
        return tables[-1] - self.computed(used).reshape(tables[-1].shape)

    def predict_interval(self, X: Data, level: float = 0.9) -> tuple[Floats, Floats]:
        """Lower and upper limits that should hold the share `level` of new measurements."""
        if self.calibration is None:
            raise InputError("this model has no intervals: fit GMDHRegressor(intervals=True)")
        prediction = self.predict(X)
        half_width = self.calibration.half_width(prediction, level)
        floor = np.where(self.never_negative & (prediction >= 0), 0.0, -np.inf)
        return np.maximum(prediction - half_width, floor), prediction + half_width

    def out_of_range(self, X: Data) -> Bools:
        """For each row, whether an input that the model uses is outside the fitted range."""
        used = self.columns.read(X, self.used_inputs)
        return np.logical_or.reduce((used < self.ranges[0]) | (used > self.ranges[1]), axis=1)

    @property
    def used_inputs(self) -> tuple[int, ...]:
        """The numbers of the columns that the model uses."""
        return self.computed.inputs

    @property
    def input_names(self) -> tuple[str, ...]:
        """The names of the inputs that the model uses."""
        return tuple(self.columns.inputs[j] for j in self.used_inputs)

    @property
    def n_symbols(self) -> int:
        """The model's printed size: its numbers, and its uses of inputs and of earlier lines."""
        return self.printed.n_symbols

    @property
    def n_coefficients(self) -> int:
        """The constants that were fitted. Bounds and scales don't count."""
        return self.coefficients

    @property
    def is_short(self) -> bool:
        """Whether the formula is one line of at most 20 symbols."""
        return self.domain is not None and self.n_symbols <= ONE_LINE

"""A formula with all that is needed to use it on a user's table."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import Bools, Data, Floats
from ..errors import InputError
from .columns import Columns
from .dataset import fields_only
from .expression import count_symbols, product, substitute
from .formula import OUTPUT, Formula, Steps, variable
from .gaps import Fill
from .intervals import Calibration
from .region import DISTANCE, WIDENING, Region

WIDTH = "width"  # the step that gives an interval's half-width for a score of 1
ONE_LINE = 20  # symbols
CHUNK = 8192  # rows predicted together: their transposed copy stays in cache


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Model:
    """`printed` is the formula as people read it, and `computed` the one that predicts.

    They are the same, unless there is a `domain`. Then they are equal within it, and `computed`
    has guards that act beyond it. Ranges and domain are (2, used inputs): the least and greatest.
    With `fills`, which has a rule for each used numeric input, the model takes rows with gaps.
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
    region: Region | None = None
    fills: Mapping[int, Fill] | None = None

    def predict(self, X: Data) -> Floats:
        """One prediction a row. A DataFrame's columns are matched by name."""
        used = self.columns.read(X, self.used_inputs, gaps=self.fills is not None)
        return self.assess(self.read(X))[0] if np.isnan(used).any() else self.predict_used(used)

    def predict_used(self, used: Floats) -> Floats:
        """`predict` for finite values (rows, used inputs), with no checks."""
        prediction = np.empty(len(used))
        for start in range(0, len(used), CHUNK):
            prediction[start : start + CHUNK] = self.computed(used[start : start + CHUNK].T)
        return prediction

    def predict_read(self, X: Floats) -> Floats:
        """`predict` for all inputs as `Columns.read` gives them, with any gaps."""
        return self.assess(X[:, list(self.read_inputs)])[0]

    def residuals(self, tables: Floats) -> Floats:
        """Target less prediction (tables, rows) for tables (columns, tables, rows), target last."""
        used = tables[list(self.used_inputs)].reshape(len(self.used_inputs), tables[-1].size)
        return tables[-1] - self.computed(used).reshape(tables[-1].shape)

    def predict_interval(self, X: Data, level: float = 0.9) -> tuple[Floats, Floats]:
        """Lower and upper limits that should hold the share `level` of new measurements."""
        if self.calibration is None:
            raise InputError("this model has no intervals: fit GMDHRegressor(intervals=True)")
        return self.limits_at(self.read(X), level)

    def out_of_range(self, X: Data) -> Bools:
        """For each row, whether `distance` exceeds 1, or a used input is outside its range.

        A gap and an unseen level are outside it.
        """
        return self.flags_at(self.read(X))

    def distance(self, X: Data) -> Floats:
        """How far each row is from the measured ones: all of those are within 1.

        It is 0 for a model that knows only its ranges, such as one from `GMDHNetwork.fit`.
        """
        return self.assess(self.read(X), DISTANCE)[1]

    def limits_at(self, values: Floats, level: float) -> tuple[Floats, Floats]:
        """`predict_interval` for the values that `assess` takes, if the model has intervals."""
        assert self.calibration
        score = self.calibration.score(level)
        prediction, width = self.assess(values, WIDTH)
        low, high = self.limits
        floor = np.where(self.never_negative & (prediction >= 0), max(low, 0.0), low)
        half = score * width
        return np.maximum(prediction - half, floor), np.minimum(prediction + half, high)

    @property
    def limits(self) -> tuple[float, float]:
        """The least and the greatest value that the target can have, or infinities."""
        low, high = self.columns.limits
        return -np.inf if low is None else low, np.inf if high is None else high

    def flags_at(self, values: Floats) -> Bools:
        """`out_of_range` for the values that `assess` takes."""
        used = values[:, : len(self.used_inputs)]
        outside = ~np.all((used >= self.ranges[0]) & (used <= self.ranges[1]), axis=1)
        return outside | (self.assess(values, DISTANCE)[1] > 1) if self.region else outside

    def assess(self, values: Floats, *steps: str) -> Floats:
        """The prediction and these steps, for values (rows, `read_inputs`) with NaN if unknown."""
        results = np.empty((1 + len(steps), len(values)))
        for start in range(0, len(values), CHUNK):
            rows = slice(start, start + CHUNK)
            results[:, rows] = self.assessed.values(values[rows].T, [OUTPUT, *steps])
        return results

    @cached_property
    def assessed(self) -> Formula:
        """The computed formula, followed by the steps for the distance and the intervals."""
        steps = {DISTANCE: 0.0} if not self.region_steps else self.region_steps
        return Formula({**self.prediction_steps, **steps, **self.width_steps}, self.read_inputs)

    @cached_property
    def fill_steps(self) -> Steps:
        """Each used input j with its gaps filled, as `fj`. The steps below read these."""
        return {f"f{j}": fill.expression(j) for j, fill in (self.fills or {}).items()}

    @property
    def prediction_steps(self) -> Steps:
        """Those, and then the computed formula."""
        return self.fill_steps | self._on_filled(self.computed.steps)

    @cached_property
    def region_steps(self) -> Steps:
        """The steps up to the distance and the widening, if the model has a region."""
        if not self.region:
            return {}
        return self._on_filled(self.region.steps(self.used_inputs, self.coefficients))

    @property
    def width_steps(self) -> Steps:
        """The step that follows those and the prediction, if the model has intervals."""
        if self.calibration is None:
            return {}
        size = self._on_filled({WIDTH: self.calibration.size(self.used_inputs)})[WIDTH]
        size = product(size, self.calibration.widening(self.columns, self.fills or {}))
        return {WIDTH: product(size, WIDENING) if self.region_steps else size}

    @property
    def optional_inputs(self) -> tuple[int, ...]:
        """Other columns that count for a gap, the distance or the intervals, if given."""
        columns = {axis.column for axis in self.region.axes} if self.region else set()
        columns |= self.calibration.inputs if self.calibration else set()
        columns |= {j for fill in (self.fills or {}).values() for j in fill.sources}
        return tuple(sorted(columns - set(self.used_inputs)))

    @property
    def read_inputs(self) -> tuple[int, ...]:
        """The used inputs, and then the optional ones."""
        return self.used_inputs + self.optional_inputs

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
        """Whether the formula is one line of at most 20 symbols, apart from its tables."""
        if self.domain is None:
            return False
        return count_symbols(self.printed.steps[OUTPUT], whole_tables=False) <= ONE_LINE

    __getstate__ = fields_only

    def read(self, X: Data) -> Floats:
        """The values that `assess` takes, from a user's table."""
        used = self.columns.read(X, self.used_inputs, gaps=self.fills is not None)
        optional = self.optional_inputs
        return np.hstack([used, self.columns.read_where_given(X, optional)]) if optional else used

    def read_filled(self, X: Data) -> Floats:
        """The values that `predict_used` takes, from a user's table."""
        values = self.read(X)
        used = values[:, : len(self.used_inputs)].copy()
        if self.fills and np.isnan(used).any():
            places = [self.used_inputs.index(j) for j in self.fills]
            used[:, places] = self.assess(values, *self.fill_steps)[1:].T
        return used

    def _on_filled(self, steps: Steps) -> Steps:
        names: dict[Any, str] = {variable(j): f"f{j}" for j in self.fills or {}}
        return {k: substitute(v, lambda x: names.get(x, x), tidy=False) for k, v in steps.items()}

"""Training rows in the form that kernels fit to."""

from collections.abc import Sequence
from copy import copy
from functools import cached_property

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..formula.dataset import Dataset
from .kernels import fit_neurons
from .least_squares import ridge_slopes
from .scale import Scale


class TrainingSet:
    """Standardised `inputs` (columns, rows) and `target`, with `weights` that sum to one.

    `used` picks the columns. `origins` puts columns on a log scale (see `Scale`): it has an
    entry for each of those, then one for the target. A category is read as its scores.
    """

    def __init__(
        self,
        data: Dataset,
        bounded: bool,
        used: Sequence[int] | None = None,
        origins: Floats | None = None,
    ) -> None:
        if not data.weights.all():
            data = data.rows(np.flatnonzero(data.weights))
        data = data.scored
        self.data, self.bounded = data, bounded
        self.used = list(range(data.X.shape[1]) if used is None else used)
        self.origins = np.full(len(self.used) + 1, np.nan) if origins is None else origins
        self.weights = data.weights / data.weights.sum()
        columns = np.ascontiguousarray(data.X.T[self.used])
        self.scale = Scale.of(columns, self.weights, bounded, self.origins[:-1])
        self.target_scale = Scale.of(data.y[None], self.weights, False, self.origins[-1:])
        self.inputs = self.scale.encode(columns)[0]
        self.target = self.target_scale.encode(data.y[None])[0][0]

    def only(self, places: list[int]) -> TrainingSet:
        """The same rows with only the columns at these places."""
        narrow = copy(self)
        vars(narrow).pop("_linear_moments", None)
        narrow.used, narrow.inputs = [self.used[j] for j in places], self.inputs[places]
        narrow.origins = self.origins[[*places, -1]]
        narrow.scale = Scale(*np.array([*vars(self.scale).values()])[:, places])
        return narrow

    def fit(self, steps: Ints, n_slots: int, values: Floats | None = None) -> Floats:
        """Coefficients and bounds (neurons, 8), fitted one neuron after another.

        `values` (slots, rows) receives the inputs' and the neurons' values.
        """
        values = np.empty((n_slots, len(self.target))) if values is None else values
        values[: len(self.inputs)] = self.inputs
        neurons = np.zeros((len(steps), 8))
        fit_neurons(values, self.target, self.weights, steps, self.bounded, neurons)
        return neurons

    def slopes(self, uses: Bools | None = None) -> Floats:
        """The target's change for a unit of each input's overshoot, (networks, columns).

        `uses` says which columns each network reads. By default, one network reads them all.
        """
        uses = np.ones((1, len(self.used)), bool) if uses is None else uses
        slopes = np.zeros(uses.shape)
        if not self.bounded:
            return slopes
        correlation, ratios = self._linear_moments
        ridge_slopes(correlation, len(self.target), uses, slopes)
        return slopes * ratios

    def encode(self, tables: Floats) -> Floats:
        """Tables (columns, tables, rows), target last, as `add_squared_errors` takes them."""
        columns = tables.reshape(len(tables), -1)
        parts = [*self.scale.encode(columns[:-1]), self.target_scale.encode(columns[-1:])[0]]
        return np.concatenate(parts).reshape(-1, *tables.shape[1:])

    @cached_property
    def _linear_moments(self) -> tuple[Floats, Floats]:
        """Correlations of the columns and target, and what turns their slopes into users' units.

        A logged column that explains the target better than its raw values do goes on along the
        logarithm's tangent at its ceiling.
        """
        inputs, target = self.inputs, self.target
        units, unit = self.scale.spread, self.target_scale.spread
        if not np.isnan(self.origins).all():
            raw = TrainingSet(self.data, True, self.used)
            target, unit = raw.target, raw.target_scale.spread
            fits = np.abs([columns @ (target * self.weights) for columns in (inputs, raw.inputs)])
            curved = ~np.isnan(self.scale.origin) & (fits[0] > fits[1])
            inputs = np.where(curved[:, None], inputs, raw.inputs)
            units = np.where(
                curved, units * (self.scale.ceiling - self.scale.origin), raw.scale.spread
            )
        standard = np.vstack([inputs, target]) * np.sqrt(self.weights)
        return standard @ standard.T, unit / units

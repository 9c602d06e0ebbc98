"""The recipes that are tried on a series, and what each must gain to be chosen."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from .encoding import Encoding, ScaleName, scaled
from .forms import Recipe
from .series import Series, bridged

MOST_LAGS = 12  # in a row; a longer season adds its own
FEW_LAGS, USUAL_LAGS = (1, 2), 4  # the second is for changes without a season
SOME_LAGS = 5  # in place of the few, with inputs: their effect may be delayed
ROWS_A_LAG, ROWS_A_TERM = 5, 4
N_ADDED = 3  # unused inputs that are tried at a time
USUAL_TREND = 0.6  # the share of a past drift that goes on, in business series at least
WANDERING = 0.4  # a series wanders if the means of its 4 parts hold this share of its variance

# A recipe must lower the logarithm of the error by its price ÷ the number of backtested horizons.
# So the less evidence there is, the more the choice keeps to what suits most series.
UNUSUAL_FORM, UNUSUAL_ENCODING, PRODUCTS, EACH_INPUT = 0.7, 0.08, 0.05, 0.3


@dataclass(frozen=True)
class Choices:
    """`steadiness` is 1 for a series that keeps to one level, and 0 for one that wanders.

    The first of the `scales` is the usual one: for a steady series, that which is least skewed.
    """

    scales: Sequence[ScaleName]
    period: int
    inputs: Sequence[int]  # the most promising first
    length: int
    steadiness: float

    @classmethod
    def of(cls, series: Series, scales: Sequence[ScaleName], length: int) -> Choices:
        """`length` decides how many lags are tried."""
        times = series.origins - 1
        encoding = Encoding.of(series, scales[0], seasonal=series.period > 1, centred=False)
        z = encoding.encode(series.y[times], times)
        share = np.var([part.mean() for part in np.array_split(z, 4)]) / (z.var() + 1e-300)
        steadiness = max(1 - float(share) / WANDERING, 0) if np.ptp(z) else 0.0
        if steadiness:
            scales = sorted(scales, key=lambda scale: _skewness(scaled(series.y[times], scale)))
        return cls(scales, series.period, _ranked(series, encoding), length, steadiness)

    def starts(self) -> Iterator[Recipe]:
        """Each form with the season: on each scale, and with all inputs on the usual one."""
        for scale in self.scales:
            yield from self._forms(scale, self.period > 1, ())
        yield from self._forms(self.scales[0], self.period > 1, tuple(sorted(self.inputs)))

    def neighbours(self, recipe: Recipe) -> Iterator[Recipe]:
        """Those with another form or scale, or that differ by the season."""
        yield from self._forms(recipe.scale, recipe.seasonal, recipe.inputs)
        yield from (replace(recipe, scale=scale) for scale in self.scales)
        if self.period > 1:
            yield replace(recipe, seasonal=not recipe.seasonal)

    def with_other_inputs(self, recipe: Recipe) -> Iterator[Recipe]:
        """Those with one input more or less."""
        if recipe.form == "smoothing":  # which takes none
            recipe = replace(recipe, form="changes", lags=FEW_LAGS)
        for j in *recipe.inputs, *[j for j in self.inputs if j not in recipe.inputs][:N_ADDED]:
            yield from self._cut(replace(recipe, inputs=tuple(sorted({*recipe.inputs} ^ {j}))))

    def price(self, recipe: Recipe) -> float:
        """Levels are the usual form for a steady series, and a share of the drift for others."""
        unusual = (
            1 - 2 * self.steadiness if recipe.form == "levels" else recipe.trend != USUAL_TREND
        )
        return (
            UNUSUAL_FORM * unusual
            + (UNUSUAL_ENCODING + UNUSUAL_FORM * self.steadiness) * (recipe.scale != self.scales[0])
            + UNUSUAL_ENCODING * (recipe.seasonal != (self.period > 1))
            + PRODUCTS * (recipe.n_multiplied > 0)
            + EACH_INPUT * len(recipe.inputs)
        )

    def _forms(self, scale: ScaleName, seasonal: bool, inputs: tuple[int, ...]) -> Iterator[Recipe]:
        for trend in USUAL_TREND, 0.0, 1.0:
            yield Recipe(scale, seasonal, "smoothing", trend=trend)
        cycle = self._lags(self.period if self.period > 2 else USUAL_LAGS)
        for lags, trend in (cycle, USUAL_TREND), (FEW_LAGS, USUAL_TREND), (cycle, 1.0):
            yield from self._cut(Recipe(scale, seasonal, "changes", lags, trend, inputs=inputs))
        most = self._lags(self.length // ROWS_A_LAG)
        for lags in most[:SOME_LAGS] if inputs else FEW_LAGS, most:
            # A wandering series would leave the range in which products hold.
            for n_multiplied in (0, 2) if self.steadiness else (0,):
                levels = Recipe(scale, seasonal, "levels", lags, 1.0, n_multiplied, inputs)
                yield from self._cut(levels)

    def _cut(self, recipe: Recipe) -> Iterator[Recipe]:
        """The recipe with no more lags than there are rows for its inputs' terms, if any."""
        count = self.length // ROWS_A_TERM // (len(recipe.inputs) + 1) - 1
        if not recipe.inputs:
            yield recipe
        elif count >= max(recipe.n_multiplied, 1):
            yield replace(recipe, lags=recipe.lags[:count])

    def _lags(self, count: int) -> tuple[int, ...]:
        is_long = MOST_LAGS < self.period < self.length / 4
        return (*range(1, min(count, MOST_LAGS) + 1), *[self.period, self.period + 1] * is_long)


def _ranked(series: Series, encoding: Encoding) -> list[int]:
    """The inputs, by the greatest correlation of their changes with those of z, soon after."""
    z = encoding.encode(series.y, np.arange(len(series)))
    changes = np.diff(bridged(np.vstack([z, series.X])))
    changes -= changes.mean(axis=1, keepdims=True)
    changes /= np.linalg.norm(changes, axis=1, keepdims=True) + 1e-300
    lags = range(min(MOST_LAGS, len(series) // ROWS_A_LAG) + 1)
    sizes = [np.abs(changes[1:, : len(z) - 1 - lag] @ changes[0, lag:]) for lag in lags]
    return np.argsort(-np.max(sizes, axis=0), kind="stable").tolist()


def _skewness(values: Floats) -> float:
    return float(abs(np.mean(((values - values.mean()) / values.std()) ** 3)))

"""Fitting a recipe to a series, so that its recursion is stable."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Ints
from ..formula.fitting import Fit, Pinning
from ..formula.rounding import shortest
from .encoding import Encoding
from .forms import Recipe, terms_of
from .rule import LEVEL_ROW, Rule, Z, smoothed
from .series import Series, bridged

SMOOTHINGS = 0.03, 0.06, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.65, 0.8, 1.0
OLDEST_WEIGHT = 0.2  # of the first row in a fit of levels, where the last has 1: processes drift
LIMIT_MARGIN = 0.1  # of the range of z: a formula with products is held about this far beyond it
STIFFENINGS = 10.0 ** np.arange(-6, 7)  # added to the penalties in turn, until a fit is stable
NEEDLESS = 0.7  # residual variances: a term that explains less is left out
SLIGHT = 5e-4  # of the squared error: so is one that explains less than this
RELATIVE_ROUNDING = 1e-9  # of the largest value: a smaller error is rounding


@dataclass(frozen=True)
class FittedRecipe:
    """`first_level` is the level before the series starts."""

    recipe: Recipe
    encoding: Encoding
    rule: Rule
    first_level: float = 0.0

    def table(self, series: Series) -> Floats:
        z = self.encoding.encode(series.y, np.arange(len(series)))
        table = bridged(np.vstack([z, z, series.X]))
        table[LEVEL_ROW] = smoothed(table[Z], self.rule.smoothing, self.first_level)
        return table

    def forecasts(self, series: Series, origins: Ints, horizon: int) -> Floats:
        """y (steps, origins)."""
        z = self.rule.forecasts(self.table(series), origins, horizon)
        return self.encoding.decode(z, origins + np.arange(horizon)[:, None])

    def rows(self, series: Series) -> Floats:
        """The formula's inputs, z and the roots of the weights, at each time that was measured.

        Changes before the series are taken to be 0, so that a short one loses no rows.
        """
        table, times, weights = self.table(series), series.origins - 1, np.ones(len(series))
        first = 1
        if self.recipe.form == "levels":
            first, weights = self.rule.reach, OLDEST_WEIGHT ** np.linspace(1, 0, len(series))
        times = times[times >= min(first, times[-1])]
        roots = np.sqrt(weights[times] / weights[times].mean())
        return np.vstack([self.rule.lagged(table, times), table[Z, times], roots])

    def noise(self, series: Series) -> float:
        """The deviation of the errors in z, one step ahead."""
        rows = self.rows(series)
        errors = self.rule.formula(rows[:-2], self.rule.values) - rows[-2]
        return float(np.sqrt(np.mean((errors * rows[-1]) ** 2)))

    def with_rule(self, **changes: object) -> FittedRecipe:
        return replace(self, rule=replace(self.rule, **changes))  # type: ignore[arg-type]


def fitted(recipe: Recipe, series: Series, encoding: Encoding, prune: bool = False) -> FittedRecipe:
    n_rows = 2 + len(series.X)
    draft = FittedRecipe(recipe, encoding, Rule(terms_of(recipe, n_rows).formula, n_rows))
    if recipe.form == "smoothing":
        return _smoothing(draft, draft.table(series)[Z])
    if recipe.n_multiplied:
        z = draft.table(series)[Z]
        room = LIMIT_MARGIN * np.ptp(z)
        limits = shortest(z.min() - room, room / 4), shortest(z.max() + room, room / 4)
        draft = draft.with_rule(limits=limits)
    return _ridge(draft, draft.rows(series), prune)


def _ridge(draft: FittedRecipe, rows: Floats, prune: bool) -> FittedRecipe:
    """The penalties fall with the share that least squares leaves unexplained, to none at 0."""
    recipe, rule, n_times = draft.recipe, draft.rule, rows.shape[1]
    fit = Fit.at(rule.formula).on(rows)  # all parameters are 0, and the first is the constant
    moments, slopes = fit.products / n_times, fit.products[:-1, -1]
    variances = np.maximum(moments.diagonal() - moments[0] ** 2, 0)
    noise, spare = variances[-1], n_times - len(slopes)
    if spare > 2:
        noise = np.clip((fit.squares - slopes @ fit.covariance() @ slopes) / spare, 0, noise)
    penalties = terms_of(recipe, rule.n_rows).penalties * variances[:-1]
    for stiffening in 0, *STIFFENINGS:
        fit.prior[1] = penalties * (noise / (variances[-1] + 1e-300) + stiffening)
        pinning = Pinning((covariance := fit.covariance()) @ slopes, covariance, {})
        if prune:
            least_gain = max(NEEDLESS, SLIGHT * n_times) * noise + RELATIVE_ROUNDING * fit.squares
            pinning = _pruned(pinning, least_gain)
        values = np.array(pinning.numbers())
        values[0] *= recipe.trend
        if (result := draft.with_rule(values=values)).rule.is_stable:
            return result
    return draft.with_rule(values=np.zeros(len(slopes)))


def _pruned(pinning: Pinning, most: float) -> Pinning:
    """Pin coefficients to 0, the cheapest first, while each raises the squares by under `most`."""
    for _ in (places := range(1, len(pinning.values))):
        cost, place = min((pinning.cost_of(k, 0.0), k) for k in places)
        if cost >= most:
            break
        pinning = pinning.pin(place, 0.0)
    return pinning


def _smoothing(draft: FittedRecipe, z: Floats) -> FittedRecipe:
    """Exponential smoothing about a line, as in the Theta method.

    The line's slope is the mean of two estimates: by least squares, and from end to end.
    """
    times = np.arange(len(z))
    centred = times - times.mean()
    slope = (centred @ z / (centred @ centred) + (z[-1] - z[0]) / times[-1]) / 2
    drift = draft.recipe.trend * slope
    rest, rates = z - drift * times, np.array(SMOOTHINGS)

    def start(smoothing: float) -> float:
        weights = (1 - smoothing) ** times
        return float(weights @ rest / weights.sum())

    squares = np.array([np.sum((rest[1:] - smoothed(rest, a, start(a))[:-1]) ** 2) for a in rates])
    likelihoods = ((squares.min() + 1e-300) / (squares + 1e-300)) ** (len(z) / 2)
    smoothing = round(float(rates @ likelihoods / likelihoods.sum()), 2)
    if np.ptp(rest) <= RELATIVE_ROUNDING * np.abs(z).max():  # any rate would do
        smoothing, drift = 1.0, drift if np.ptp(z) else 0.0
    constant = drift / smoothing  # by which the level trails a line
    draft = draft.with_rule(values=np.array([constant]), smoothing=smoothing)
    return replace(draft, first_level=start(smoothing) - constant)

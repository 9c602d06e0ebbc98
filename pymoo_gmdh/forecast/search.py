"""Choosing a recipe by forward validation: fit to the past, then forecast what followed."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from .choices import Choices
from .encoding import Encoding, scales_for
from .finishing import finished
from .fitting import RELATIVE_ROUNDING, FittedRecipe, fitted
from .forms import Recipe
from .series import Series

N_BLOCKS = 6  # blocks of origins in the series' second half, with a fit before each
UNTESTED_FOLDS = 2  # the first ones only guide the choice for the later ones
ORIGINS_PER_FOLD = 64  # in a fold
FIRST_ORIGIN_WEIGHT = 0.3  # of the first origin's errors, where the last has 1
MOST_HORIZONS = 16  # backtested, past which prices stop falling: a tiny gain is not worth terms
FREE_OVERSHOOT = 2.0  # widths of the series' range, by which a forecast may leave it at no price


@dataclass(frozen=True)
class Backtest:
    """Forecasts (steps, origins), and what was `measured` there: NaN in gaps and past the end."""

    origins: Ints
    forecasts: Floats
    measured: Floats

    def errors(self, series: Series) -> pd.DataFrame:
        """By step. The naive forecast is seasonal only if that gives it the lower error."""
        naive = min(
            (self._repeated(series.y, period) for period in (series.period, 1)),
            key=lambda forecasts: np.nansum(np.abs(forecasts - self.measured)),
        )
        table = {"origins": np.isfinite(self.measured).sum(axis=1)}
        for prefix, forecasts in ("", self.forecasts), ("naive_", naive):
            errors = np.nan_to_num(np.abs(forecasts - self.measured))
            table[f"{prefix}rmse"] = np.sqrt(np.sum(errors**2, axis=1) / table["origins"])
            table[f"{prefix}mae"] = errors.sum(axis=1) / table["origins"]
        return pd.DataFrame(table, pd.RangeIndex(1, len(naive) + 1, name="step")).dropna()

    def _repeated(self, y: Floats, period: int) -> Floats:
        """The last known value of the same phase, or else of any."""
        known, steps = pd.Series(y), np.arange(len(self.forecasts))
        latest = known.groupby(known.index % period).ffill().fillna(known.ffill())
        same_phase = self.origins - period + steps[:, None] % period
        return latest.to_numpy()[np.where(same_phase >= 0, same_phase, self.origins - 1)]


class RecipeSearch:
    """Each recipe is fitted once in each fold, to the values before the fold's first origin."""

    def __init__(self, series: Series, horizon: int) -> None:
        self.series, self.horizon = series, min(horizon, len(series) // 2)
        self.steps_ahead = min(horizon, 2 * len(series))
        self.scales = scales_for(series.y)
        origins = series.origins[:-1]
        first = max(len(origins) // 2, min(2 * series.period, len(origins) - 4))
        blocks = np.array_split(origins[first:], min(N_BLOCKS, len(origins) - first))
        self.folds = [block[_evenly(len(block))] for block in blocks]
        self.origins = np.concatenate(self.folds)
        self.backtest = cache(self._backtest)
        self._encodings: dict[tuple, Encoding] = {}

    def best(self, before: int) -> Recipe:
        """By the values before this time: the best start, then one change at a time."""
        past = self.series.before(before)
        weight = max(self.horizon / (before - self.origins[0]), 1 / MOST_HORIZONS)
        choices = Choices.of(past, self.scales, len(self.series))
        score = cache(lambda recipe: self._error(recipe, before) + weight * choices.price(recipe))
        overshoot = cache(lambda recipe: self._overshoot(recipe, past))

        def best_of(first: Recipe, *others: Recipe) -> Recipe:
            """Overshoot costs a fit, so it is found only for a recipe that could still win."""
            for other in sorted(others, key=score):
                least = score(first) + overshoot(first)
                if score(other) < least and score(other) + overshoot(other) < least:
                    first = other
            return first

        start, best = None, best_of(*choices.starts())
        while best != start:
            while (better := best_of(best, *choices.with_other_inputs(best))) != best:
                best = better
            start, best = best, best_of(best, *choices.neighbours(best))
        return best

    def held_out(self) -> Backtest:
        """Forecasts of the whole method: each from a recipe chosen and fitted before its origin."""
        folds, forecasts = self.folds[UNTESTED_FOLDS:], []
        for origins in folds:
            fit = finished(
                self.best(before=origins[0]), self.series.before(origins[0]), self.horizon
            )
            forecasts.append(fit.forecasts(self.series, origins, self.horizon))
        return self._beside_measured(np.concatenate(folds), np.hstack(forecasts))

    def _backtest(self, recipe: Recipe) -> Backtest:
        forecasts = [
            self._fitted(recipe, origins[0]).forecasts(self.series, origins, self.horizon)
            for origins in self.folds
        ]
        return self._beside_measured(self.origins, np.hstack(forecasts))

    def _fitted(self, recipe: Recipe, before: int) -> FittedRecipe:
        past = self.series.before(before)
        key = before, recipe.scale, recipe.seasonal, recipe.form == "levels"
        if key not in self._encodings:
            self._encodings[key] = recipe.encoding_for(past)
        return fitted(recipe, past, self._encodings[key])

    def _overshoot(self, recipe: Recipe, past: Series) -> float:
        """The logarithm of how far the next forecast leaves the range. No backtest shows that."""
        end = np.array([len(past)])
        forecast = self._fitted(recipe, len(past)).forecasts(past, end, self.steps_ahead)
        low, high = np.nanmin(past.y), np.nanmax(past.y)
        beyond = np.maximum(forecast - high, low - forecast).max()
        room = FREE_OVERSHOOT * (high - low) + RELATIVE_ROUNDING * abs(high) + 1e-300
        return float(np.log(max(beyond / room, 1))) if np.isfinite(beyond) else np.inf

    def _beside_measured(self, origins: Ints, forecasts: Floats) -> Backtest:
        times = origins + np.arange(self.horizon)[:, None]
        return Backtest(origins, forecasts, self.series.at(times))

    def _error(self, recipe: Recipe, before: int) -> float:
        """The mean over the steps of log(mean absolute error), the nearer ones counting more."""
        backtest, steps = self.backtest(recipe), np.arange(self.horizon)
        is_known = np.isfinite(backtest.measured) & (backtest.origins + steps[:, None] < before)
        ages = np.abs(before - backtest.origins) / (before - backtest.origins[0])
        weights = is_known * FIRST_ORIGIN_WEIGHT**ages
        rounding = RELATIVE_ROUNDING * np.nanmax(np.abs(self.series.y[:before]))
        errors = np.where(is_known, np.abs(backtest.forecasts - backtest.measured), 0) + rounding
        totals, shares = (weights * errors).sum(axis=1), weights.sum(axis=1) / (steps + 1)
        error = np.average(np.log(totals + 1e-300), weights=shares)
        return float(error) if np.isfinite(error) else np.inf


def _evenly(count: int) -> Ints:
    return np.linspace(0, count - 1, min(count, ORIGINS_PER_FOLD)).round().astype(int)

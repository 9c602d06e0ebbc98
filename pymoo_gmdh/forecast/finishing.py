"""From the chosen recipe to the formula that is printed: pruned, polished and rounded."""

from collections.abc import Iterable

import numpy as np

from ..arrays import Floats
from ..formula.expression import Parameter
from ..formula.fitting import Fit
from ..formula.formula import OUTPUT
from ..formula.rounding import rounded
from .fitting import OLDEST_WEIGHT, RELATIVE_ROUNDING, FittedRecipe, fitted
from .forms import Recipe, formula_in
from .series import Series

OFFSET_ROOM = 0.02  # of the residuals' deviation, by which the season may be rounded
ONE_STEP_SHARE = 0.2  # the weight of the fit one step ahead, beside that over the horizon
NUDGE = 1e-4  # in standard errors, by which a parameter is moved to find its effect
POLISHED_ORIGINS = 500  # the latest, from which a formula is polished


def finished(recipe: Recipe, series: Series, horizon: int) -> FittedRecipe:
    encoding = recipe.encoding_for(series)
    noise = fitted(recipe, series, encoding).noise(series)
    pruned = fitted(recipe, series, encoding.rounded(OFFSET_ROOM * noise), prune=True)
    table = pruned.table(series)
    values = np.array(pruned.rule.values)
    values[0] *= abs(values[0]) > RELATIVE_ROUNDING * table[0].std()
    exact = _with_numbers(pruned, [Parameter(value) if value else 0.0 for value in values])
    if recipe.form == "levels" and values.any() and noise > RELATIVE_ROUNDING**0.5 * table[0].std():
        exact = _with_numbers(exact, map(Parameter, _polished(exact, series, horizon)))
    fit, rows = Fit.at(exact.rule.formula), exact.rows(series)
    short = _with_numbers(exact, map(float, rounded(fit, rows, rows.shape[1])))
    return short if short.rule.is_stable else _with_numbers(exact, fit.values.tolist())


def _polished(fit: FittedRecipe, series: Series, horizon: int) -> Floats:
    """The parameters after a Gauss-Newton step on the errors of recursive forecasts, in y's units.

    A fit one step ahead in z is blind to errors that build up, and to the scale's distortion.
    """
    table, first = fit.table(series), Fit.at(fit.rule.formula)
    origins = series.origins[:-1][-POLISHED_ORIGINS:]
    origins = origins[origins >= min(fit.rule.reach, origins[-1])]
    times = origins + np.arange(horizon)[:, None]
    measured, roots = series.at(times), OLDEST_WEIGHT ** ((1 - origins / len(series)) / 2)

    def errors(values: Floats) -> Floats:
        z = fit.with_rule(values=values).rule.forecasts(table, origins, horizon)
        return np.nan_to_num(fit.encoding.decode(z, times) - measured) * roots

    sizes = np.sqrt(horizon * np.mean(errors(first.values) ** 2, axis=1, keepdims=True)) + 1e-300
    slopes = np.linalg.qr(first.linearise(fit.rows(series))[0].T, "r")
    slopes *= np.sqrt(ONE_STEP_SHARE) / fit.noise(series)
    units = 1 / (np.linalg.norm(slopes, axis=0) + 1e-300)

    def residuals(move: Floats) -> Floats:
        return np.append(errors(first.values + units * move) / sizes, slopes @ (units * move))

    still = residuals(np.zeros(len(units)))
    jacobian = np.array([(residuals(NUDGE * e) - still) / NUDGE for e in np.eye(len(units))])
    step = np.linalg.lstsq(np.nan_to_num(jacobian.T), -still, rcond=NUDGE)[0]
    for share in 1.0, 0.5, 0.25:
        values = first.values + share * units * step
        is_better = np.sum(residuals(share * step) ** 2) < still @ still
        if is_better and fit.with_rule(values=values).rule.is_stable:
            return values
    return first.values


def _with_numbers(fit: FittedRecipe, numbers: Iterable[float]) -> FittedRecipe:
    expression = fit.rule.formula.with_values(numbers).steps[OUTPUT]
    return fit.with_rule(formula=formula_in(expression), values=None)

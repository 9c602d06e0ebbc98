"""The forms that a formula may take. Each is linear in its coefficients."""

from dataclasses import dataclass
from functools import lru_cache, reduce
from itertools import combinations_with_replacement
from typing import Literal

import numpy as np

from ..arrays import Floats
from ..formula.expression import Expression, Parameter, apply, product, total, variables
from ..formula.formula import OUTPUT, Formula, variable
from .encoding import Encoding, ScaleName
from .rule import FIRST_INPUT, LEVEL_ROW, Z, lag_column
from .series import Series

type Form = Literal["smoothing", "changes", "levels"]

# Ridge penalties, in rows of a term's usual size. A level's grows with the square of its lag.
CHANGE_PENALTY, LEVEL_PENALTY, INPUT_PENALTY, PRODUCT_PENALTY = 10.0, 0.5, 1.0, 60.0


@dataclass(frozen=True)
class Recipe:
    """All that forward validation chooses.

    The `form` "smoothing" is a drift from a smoothed level. "changes" adds up earlier changes of z
    and of the `inputs`. "levels" adds up their earlier values, and the products of the last
    `n_multiplied` values of z. `trend` is the share of the past drift that is taken to go on.
    """

    scale: ScaleName
    seasonal: bool
    form: Form
    lags: tuple[int, ...] = ()
    trend: float = 1.0
    n_multiplied: int = 0
    inputs: tuple[int, ...] = ()

    def encoding_for(self, series: Series) -> Encoding:
        return Encoding.of(series, self.scale, self.seasonal, centred=self.form == "levels")


@dataclass(frozen=True)
class Terms:
    """A formula with a constant and then a coefficient for each term, and a penalty for each."""

    formula: Formula
    penalties: Floats


def terms_of(recipe: Recipe, n_rows: int) -> Terms:
    return _terms(recipe.form, recipe.lags, recipe.n_multiplied, recipe.inputs, n_rows)


def formula_in(expression: Expression) -> Formula:
    """The formula that takes only the columns which this expression reads."""
    return Formula({OUTPUT: expression}, sorted(int(name[1:]) for name in variables(expression)))


@lru_cache(256)
def _terms(
    form: Form, lags: tuple[int, ...], n_multiplied: int, inputs: tuple[int, ...], n_rows: int
) -> Terms:
    def value(row: int, lag: int) -> Expression:
        return variable(lag_column(row, lag, n_rows))

    def term(row: int, lag: int) -> Expression:
        now = value(row, lag)
        return apply("-", now, value(row, lag + 1)) if form == "changes" else now

    terms: list[tuple[list[Expression], float]] = []  # factors, and a penalty
    for place, lag in enumerate(lags, 1):
        penalty = CHANGE_PENALTY if form == "changes" else LEVEL_PENALTY * place**2
        terms.append(([term(Z, lag)], penalty))
    for j in inputs:
        terms += [([term(FIRST_INPUT + j, lag)], INPUT_PENALTY) for lag in (0, *lags)]
    for a, b in combinations_with_replacement(range(1, n_multiplied + 1), 2):
        both: list[Expression] = (
            [apply("**", value(Z, a), 2.0)] if a == b else [value(Z, a), value(Z, b)]
        )
        terms.append((both, PRODUCT_PENALTY))
    start = {"smoothing": value(LEVEL_ROW, 1), "changes": value(Z, 1), "levels": 0.0}[form]
    expression = total(
        start, Parameter(0), *(reduce(product, [Parameter(0), *f]) for f, _ in terms)
    )
    return Terms(formula_in(expression), np.array([0.0, *(penalty for _, penalty in terms)]))

"""Tables of constants by a category's level.

While a formula is fitted, a table holds each level's deviation from a common constant. The
deviations are shrunk toward zero as far as the rows ask, so a rare level stays near the others.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import compress
from typing import cast

import numpy as np

from ..arrays import Ints
from .columns import Columns, codes_of
from .dataset import Dataset
from .expression import LOOKUP, Apply, Expression, Parameter, apply, rewritten
from .fitting import Fit, rows_for
from .formula import OUTPUT, Formula, column_of, variable
from .rounding import sample_of, shortest

# A table's shrinkage is the number of imaginary rows that each level has at the common constant.
FIRST_ROWS, LEAST_ROWS, MOST_ROWS = 1.0, 1e-9, 1e5
N_ROUNDS = 3  # in which it is estimated
AVERAGE_ROOM = 0.02  # of a table's spread: how far its average is rounded


def lookup(column: int, values: Iterable[float], otherwise: float = 0.0) -> Apply:
    """The value for the level in this column, or `otherwise` for a level that has none."""
    return apply(LOOKUP, variable(column), otherwise, *values)


def tables_in(expression: Expression) -> Iterator[Apply]:
    """Its lookups, from left to right."""
    if isinstance(expression, Apply):
        yield from [expression] * (expression.operation == LOOKUP)
        for operand in expression.operands:
            yield from tables_in(operand)


def parts_of(table: Apply) -> tuple[int, float, tuple[float, ...]]:
    """A lookup's column, its value for an unseen level, and its value for each level."""
    given, otherwise, *values = cast(tuple, table.operands)
    return column_of(given), otherwise, tuple(values)


def shrunk(fit: Fit, n_rows: float) -> Fit:
    """The fit with a penalty on each table, by MacKay's evidence rule on its normal equations."""
    if not (spans := fit.formula.tape.tables) or not np.isfinite(fit.products).all():
        return fit
    fit = replace(fit, prior=fit.prior.copy())
    (centres, penalties), gram = fit.prior, fit.products[:-1, :-1]
    per_row = [gram.diagonal()[span].sum() / n_rows + 1e-300 for span in spans]
    for span, size in zip(spans, per_row, strict=True):
        penalties[span] = penalties[span.start] or FIRST_ROWS * size
    for _ in range(N_ROUNDS):
        covariance, gradient = fit.covariance(), fit.products[-1, :-1]
        step = covariance @ (gradient - penalties * (fit.values - centres))
        determined = (1 - penalties * covariance.diagonal()).clip(0)
        squares = max(fit.squares - step @ (2 * gradient - gram @ step), 0)
        variance = 1.0 if fit.logistic else squares / max(n_rows - determined.sum(), 1)
        for span, size in zip(spans, per_row, strict=True):
            deviations = fit.values[span] + step[span]
            rows = variance * determined[span].sum() / (size * deviations @ deviations + 1e-300)
            penalties[span] = size * min(max(rows, LEAST_ROWS), MOST_ROWS)
    return fit


def folded(formula: Formula) -> Formula:
    """The formula with each table's factor and common constant taken into its values."""

    def fold(node: Apply) -> Expression:
        match node:
            case Apply("*" | "+" as sign, (float(c), Apply("lookup") as table)):
                change = (lambda v: c * v) if sign == "*" else (lambda v: c + v)
                column, otherwise, values = parts_of(table)
                return lookup(column, [Parameter(change(v)) for v in values], change(otherwise))
        return node

    return _rewritten(formula, fold)


def with_averages(formula: Formula, data: Dataset) -> Formula:
    """Each table gives its average over the rows for any level that the rows lack."""

    def average(node: Apply) -> Expression:
        if node.operation != LOOKUP:
            return node
        column, _, values = parts_of(node)
        counts = level_counts(data, column)
        mean = float(np.average(values, weights=counts))
        mean = shortest(mean, AVERAGE_ROOM * np.ptp(np.compress(counts > 0, values)))
        return lookup(column, np.where(counts > 0, values, mean).tolist(), mean)

    return _rewritten(formula, average) if data.columns.levels else formula


def level_counts(data: Dataset, column: int) -> Ints:
    """The rows of each level."""
    codes = data.X[:, column].astype(int)
    return np.bincount(codes[codes >= 0], minlength=len(data.columns.categories[column]))


def seen_columns(data: Dataset) -> Columns:
    """Its columns, with only the levels that its rows have."""
    columns = data.columns
    levels = {
        columns.inputs[j]: tuple(compress(own, level_counts(data, j)))
        for j, own in columns.categories.items()
    }
    return replace(columns, levels=levels)


def recoded(data: Dataset, columns: Columns) -> Dataset:
    """The rows as they would be read with these columns' levels."""
    if columns.levels == data.columns.levels:
        return data
    X = data.X.copy()
    for j, own in data.columns.categories.items():
        X[:, j] = codes_of(own, columns.categories[j])[X[:, j].astype(int)]
    return Dataset(X, data.y, data.weights, columns)


def with_levels(formula: Formula, old: Columns, new: Columns) -> Formula:
    """The formula with tables for fewer levels."""

    def shorten(node: Apply) -> Expression:
        if node.operation != LOOKUP:
            return node
        j, otherwise, values = parts_of(node)
        is_kept = (level in new.categories[j] for level in old.categories[j])
        return lookup(j, compress(values, is_kept), otherwise)

    return _rewritten(formula, shorten)


def with_scores(data: Dataset) -> Dataset:
    """The table with a number for each level: its effect beside a plane in the other inputs."""
    if not (categories := data.columns.categories):
        return data
    sample, terms = sample_of(data), list[Expression]()
    for j, x in enumerate(sample.X.T):
        if j in categories:
            terms.append(lookup(j, [Parameter(0) for _ in categories[j]]))
        else:
            terms.append(apply("*", Parameter(0), apply("-", variable(j), float(x.mean()))))
    steps: dict[str, Expression] = {"0": Parameter(0)}
    for k, term in enumerate(terms, start=1):
        steps[str(k) if k < len(terms) else OUTPUT] = apply("+", str(k - 1), term)
    fit = Fit.at(Formula(steps, range(len(terms))))
    fit = shrunk(fit.on(rows_for(fit.formula, sample)), len(sample))
    effects = fit.covariance() @ fit.products[-1, :-1]
    spans = zip(categories, fit.formula.tape.tables, strict=True)
    return replace(data, scores={j: effects[span] for j, span in spans})


def _rewritten(formula: Formula, change: Callable[[Apply], Expression]) -> Formula:
    steps = {name: rewritten(step, change) for name, step in formula.steps.items()}
    return Formula(steps, formula.inputs)

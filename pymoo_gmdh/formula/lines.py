"""Models of one line."""

from .dataset import Dataset
from .domain import guarded
from .expression import Apply, Expression, Parameter, apply
from .fitting import Fit, rows_for
from .formula import OUTPUT, Formula
from .model import Model
from .shape import limited, unlimited
from .tables import folded, lookup, parts_of, shrunk, with_averages


def one_line(formula: Formula, data: Dataset, n_coefficients: int) -> Model | None:
    """The model of a formula that was fitted to these rows, within the target's limits.

    None if it may have a pole near the rows, or may lack a stated trend among them.
    """
    formula = with_averages(formula, data)
    ranges = data.ranges[:, list(formula.inputs)]
    formula = limited(formula, data, ranges)
    if (safe := guarded(formula, ranges, data.columns.signs)) is None:
        return None
    return Model(
        columns=data.columns,
        printed=formula,
        computed=safe[0],
        domain=safe[1],
        ranges=ranges,
        target_range=data.target_range,
        coefficients=n_coefficients,
        never_negative=data.is_never_negative,
    )


def refitted(model: Model, data: Dataset) -> Model | None:
    """A one-line model with its coefficients fitted to other rows. Exponents stay as they are."""
    formula = Formula({OUTPUT: _freed(unlimited(model.printed.steps[OUTPUT]))}, model.used_inputs)
    rows = rows_for(formula, data)
    fit = shrunk(Fit.at(formula).on(rows), len(data)).improved(rows, n_steps=50, tolerance=1e-9)
    formula = folded(formula.with_values(fit.values, tidy=False))
    return one_line(
        formula.with_values(map(float, formula.tape.parameters)), data, model.n_coefficients
    )


def is_plane(expression: Expression) -> bool:
    """Whether it only adds up multiples of inputs and tables, apart from any limits."""
    match expression:
        case Apply("+" | "-" | "neg" | "max" | "min" | "clip", operands):
            return all(map(is_plane, operands))
        case Apply("*", (float(), other)):
            return is_plane(other)
        case Apply("lookup"):
            return True
    return not isinstance(expression, Apply)


def _freed(expression: Expression) -> Expression:
    match expression:
        case Apply("lookup"):
            column, mean, values = parts_of(expression)
            return apply(
                "+", Parameter(mean), lookup(column, [Parameter(v - mean) for v in values])
            )
        case Apply("**", (base, exponent)):
            return apply("**", _freed(base), exponent)
        case Apply(operation, operands):
            return apply(operation, *map(_freed, operands))
    return Parameter(expression) if isinstance(expression, float) else expression

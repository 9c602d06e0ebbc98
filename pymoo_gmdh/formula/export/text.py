"""The formula as an engineer reads it: one assignment a line, in the table's own names."""

import numpy as np

from ...arrays import Floats
from ..formula import OUTPUT
from ..model import Model
from ..rounding import shortest, to_digits
from .names import column_names, identifiers, input_columns, label
from .notation import PlainNotation

RANGE_ROOM = 1e-3  # a fitted range's ends are shown to this share of their size and of its width
NETWORK_HEADER = [
    "# clip(x, low, high) is min(max(x, low), high); log is the natural logarithm.",
    "# The last line gives the prediction.",
]


def render(model: Model, digits: int | None = None) -> str:
    """Lines that are valid Python, given `clip`, `log` and `exp`, for one row at a time.

    The header has two lines, since Python would take `coding: ...` in a column's name on either
    for the file's encoding.
    """
    formula = model.printed if digits is None else to_digits(model.printed, model.ranges, digits)
    notation, header = notation_of(model), NETWORK_HEADER
    if model.domain is not None:
        header = [
            f"# Fitted on {_limits(model, _readable(model.ranges))}.",
            f"# Its domain is {_limits(model, model.domain)}.",
        ]
    lines = [notation.assignment(*step) for step in formula.steps.items()]
    return "\n".join([*header, *(f"# {line}" for line in legend(model)), *lines])


def legend(model: Model) -> list[str]:
    """What each name stands for, where it isn't the column's own or the column has a unit."""
    notation = notation_of(model)
    return [
        f"{notation.variable(variable)} is {label(model, column)}"
        for variable, column in column_names(model).items()
        if notation.variable(variable) != column or model.units.get(column)
    ]


def right_side(model: Model) -> str:
    return notation_of(model).spell(model.printed.steps[OUTPUT])


def notation_of(model: Model) -> PlainNotation:
    columns = column_names(model)
    wishes = columns | {name: columns.get(name, name) for name in model.printed.steps}
    return PlainNotation(identifiers(wishes))


def _readable(ranges: Floats) -> Floats:
    room = RANGE_ROOM * np.minimum(np.abs(ranges), np.diff(ranges, axis=0))
    return np.vectorize(shortest, [float])(ranges, room)


def _limits(model: Model, box: Floats) -> str:
    notation = notation_of(model)
    limits = [
        f"{notation.number(low)} <= {notation.variable(x)} <= {notation.number(high)}"
        for x, (low, high) in zip(input_columns(model), box.T.tolist(), strict=True)
    ]
    return ", ".join(limits) or "any inputs"

"""The formula as an engineer reads it: one assignment a line, in the table's own names."""

from collections.abc import Iterator

from ...arrays import Floats
from ..formula import OUTPUT, variable
from ..model import Model
from ..rounding import readable
from .classes import meaning
from .names import as_typed, label
from .notation import PlainNotation
from .printing import (
    LevelTable,
    Printed,
    gap_rules,
    named_inputs,
    printed_forms,
    printed_probabilities,
)

NETWORK_HEADER = [
    "clip(x, low, high) is min(max(x, low), high); log is the natural logarithm.",
    "The last line gives the prediction.",
]


def render(*models: Model, digits: int | None = None) -> str:
    """Lines that are valid Python, given `clip`, `log` and `exp`, for one row at a time.

    The header has two lines, since Python would take `coding: ...` in a column's name on either
    for the file's encoding. A model's last line gives what `predict` does.
    """
    parts = printed_forms(models, digits)
    chances = [
        f"The probability of {name!r} is {parts[0].notation.spell(chance)}."
        for name, chance in printed_probabilities(models).items()
    ]
    if len(parts) == 1:
        return _block(parts[0], chances)
    blocks = [_block(part, []) for part in parts]
    return "\n\n".join(blocks + ["\n".join(f"# {line}" for line in chances)] * bool(chances))


def right_side(model: Model) -> str:
    return notation_of(model).spell(model.printed.steps[OUTPUT])


def notation_of(model: Model) -> PlainNotation:
    return printed_forms([model])[0].notation


def _block(part: Printed, notes: list[str]) -> str:
    model, notation, header = part.model, part.notation, NETWORK_HEADER
    if model.domain is not None:
        header = [
            f"Fitted on {_limits(part, readable(model.ranges))}.",
            f"Its domain is {_limits(part, model.domain)}.",
        ]
    comments = [*header, *_legend(part), *gap_rules(model, notation), *notes]
    tables = [line for table in part.tables for line in _table(table, notation)]
    lines = [notation.assignment(*step) for step in part.steps.items()]
    return "\n".join([*(f"# {line}" for line in comments), *tables, *lines])


def _legend(part: Printed) -> Iterator[str]:
    """What each name stands for, where it isn't the column's own or the column has a unit."""
    model, name = part.model, part.notation.variable
    for x, column in (named_inputs(model) | {OUTPUT: model.columns.target}).items():
        if x == OUTPUT and model.columns.classes:
            yield f"{name(x)} is {meaning(model)}."
        elif name(x) != column or model.units.get(column):
            yield f"{name(x)} is {label(model, column)}"


def _table(table: LevelTable, notation: PlainNotation) -> Iterator[str]:
    """A dict, whose keys are numbers if all the levels are, and its value for an unseen level."""
    keys = as_typed(table.values)
    values = map(notation.number, table.values.values())
    entries = ", ".join(f"{_quoted(key)}: {value}" for key, value in zip(keys, values, strict=True))
    name, category = notation.variable(table.name), notation.variable(table.category)
    otherwise = notation.number(table.otherwise)
    yield f"{name} = {{{entries}}}"
    yield f"{name}.setdefault({category}, {otherwise})  # for any other {category}"


def _quoted(key: str | float) -> str:
    text = repr(key)
    return text if '"' in text else text.replace("'", '"')


def _limits(part: Printed, box: Floats) -> str:
    """Of the numeric inputs. A category's levels are in its table."""
    notation, categories = part.notation, part.model.columns.categories
    limits = [
        f"{notation.number(low)} <= {notation.variable(variable(j))} <= {notation.number(high)}"
        for j, (low, high) in zip(part.model.used_inputs, box.T.tolist(), strict=True)
        if j not in categories
    ]
    return ", ".join(limits) or ("the levels below" if part.tables else "any inputs")

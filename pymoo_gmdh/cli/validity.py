"""What a model's names stand for, and the values for which it is valid."""

from collections.abc import Iterable, Iterator

from ..formula.export.notation import PlainNotation
from ..formula.export.printing import named_inputs
from ..formula.export.text import gap_rules, notation_of
from ..formula.formula import OUTPUT, variable
from ..formula.rounding import readable
from ..network import GMDHNetwork
from .blocks import Block, Grid, Prose
from .tables.messages import counted, quoted


def validity(network: GMDHNetwork) -> Iterator[Block]:
    """A row for each used input and for a numeric target, how to read them, and rules for gaps."""
    notation, columns = notation_of(network), network.columns
    domain = [None] * len(network.used_inputs) if network.domain is None else network.domain.T
    rows = []
    for j, fitted, valid in zip(network.used_inputs, network.ranges.T, domain, strict=True):
        name = _meaning(network, variable(j), columns.inputs[j])
        if j in columns.categories:
            rows.append([name, counted(len(columns.categories[j]), "level"), ""])
        else:
            rows.append([name, _span(notation, readable(fitted)), _span(notation, valid)])
    if not columns.classes:
        name = _meaning(network, OUTPUT, columns.target)
        rows.append([name, _span(notation, readable(network.target_range)), ""])
    width = 3 if any(row[2] for row in rows) else 2
    if rows:
        headings = ["Name", "Fitted on", "Domain"][:width]
        yield Grid("validity", headings, [row[:width] for row in rows], range(width))
    yield Prose(_advice(network))
    if rules := gap_rules(network, notation):
        sources = [
            f"{notation.variable(x)} is the column {quoted(column)}."
            for x, column in named_inputs(network).items()
            if column not in network.input_names and notation.variable(x) != column
        ]
        yield Prose(" ".join([*rules, *sources]))


def _span(notation: PlainNotation, ends: Iterable[float] | None) -> str:
    return "" if ends is None else " to ".join(notation.number(float(end)) for end in ends)


def _meaning(network: GMDHNetwork, variable: str, column: str) -> str:
    """The name in the formula, the column's own if it differs, and the unit."""
    name, unit = notation_of(network).variable(variable), network.units.get(column)
    notes = [*[unit] * bool(unit and f"({unit})" not in column), *["target"] * (variable == OUTPUT)]
    text = name if name == column else f"{name}: {column}"
    return f"{text} ({', '.join(map(str, notes))})" if notes else text


def _advice(network: GMDHNetwork) -> str:
    if not network.used_inputs:
        return "It uses no input, and predicts the same value for every row."
    if set(network.input_names) <= set(network.columns.levels):
        return "It uses categories only, so rows with the same levels get the same prediction."
    extrapolation = "Outside the fitted ranges a prediction is an extrapolation."
    if network.layout:
        return (
            f"{extrapolation} Work out the lines in order: clip(x, low, high) is "
            "min(max(x, low), high), and log is the natural logarithm."
        )
    logarithm = " Logarithms are natural." * ("log(" in network.structure)
    return (
        f"{extrapolation} Within the domain the formula has no pole, but its accuracy is known "
        f"only where it was fitted.{logarithm}"
    )

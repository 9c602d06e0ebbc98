"""What a model's names stand for, and the values for which it is valid."""

from collections.abc import Iterator

import numpy as np

from ..formula.export.names import column_names
from ..formula.export.text import notation_of
from ..formula.formula import OUTPUT
from ..network import GMDHNetwork
from .blocks import Block, Grid, Prose

DIGITS = 4  # of a range's width, that its printed ends can tell apart


def validity(network: GMDHNetwork) -> Iterator[Block]:
    """A row for each used input and for the target, and how to read them."""
    notation = notation_of(network)
    ranges = [*network.ranges.T.tolist(), list(network.target_range)]
    columns = {
        "Name": [_meaning(network, *names) for names in column_names(network).items()],
        "Fitted on": [" to ".join(map(notation.number, _rounded(*ends))) for ends in ranges],
    }
    if network.domain is not None and network.used_inputs:
        domain = [" to ".join(map(notation.number, ends)) for ends in network.domain.T.tolist()]
        columns["Domain"] = [*domain, ""]
    yield Grid("validity", [*columns], [*zip(*columns.values(), strict=True)], range(len(columns)))
    yield Prose(_advice(network))


def _meaning(network: GMDHNetwork, variable: str, column: str) -> str:
    """The name in the formula, the column's own if it differs, and the unit."""
    name, unit = notation_of(network).variable(variable), network.units.get(column)
    notes = [*[unit] * bool(unit and f"({unit})" not in column), *["target"] * (variable == OUTPUT)]
    text = name if name == column else f"{name}: {column}"
    return f"{text} ({', '.join(map(str, notes))})" if notes else text


def _advice(network: GMDHNetwork) -> str:
    if not network.used_inputs:
        return "It uses no input, and predicts the same value for every row."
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


def _rounded(low: float, high: float) -> list[float]:
    """A narrow range far from zero keeps more digits."""
    size = max(abs(low), abs(high))
    digits = DIGITS + (int(np.log10(size / (high - low))) if high > low else 0)
    return [float(f"{end:.{digits}g}") for end in (low, high)]

"""The formula as an engineer reads it: one assignment a line, in the table's own names."""

from ..model import GMDHNetwork
from .names import identifiers, label
from .notation import Notation
from .rounding import rounded
from .steps import column_names, describe

# Two lines, since Python would take `coding: ...` in a name on either for the file's encoding.
HEADER = [
    "# clip(x, low, high) is min(max(x, low), high); log is the natural logarithm.",
    "# The last line gives the prediction.",
]


def render(network: GMDHNetwork, digits: int | None = None) -> str:
    """Lines that are valid Python, given `clip`, `log` and `exp`."""
    steps = describe(network if digits is None else rounded(network, digits))
    columns = column_names(network)
    notation = Notation(identifiers(columns | {name: columns.get(name, name) for name in steps}))
    legend = [
        f"# {notation.variable(variable)} is {label(network, column)}"
        for variable, column in columns.items()
        if notation.variable(variable) != column or network.units.get(column)
    ]
    return "\n".join([*HEADER, *legend, *(notation.assignment(*step) for step in steps.items())])

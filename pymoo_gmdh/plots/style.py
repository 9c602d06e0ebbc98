"""What the plots share: sizes, colours, and users' names as labels."""

import textwrap
from collections.abc import Sequence

lazy import matplotlib.pyplot as plt
lazy from matplotlib.axes import Axes

from ..network import GMDHNetwork

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, PINK, RED = "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00"
SKY, INK, GREY, PALE = "#56b4e9", "#222222", "#999999", "#dddddd"

SIZE = 7.5, 4.0  # inches
ROW_HEIGHT = 0.36  # inches, for a name on two lines
LABEL_PAD = 13  # points: a long name clears the axis's power of ten
MOST_POINTS = 2000  # more only darken the cloud, and swell a vector image


def axes(ax: Axes | None, size: tuple[float, float] = SIZE) -> Axes:
    """The given Axes, or those of a new pyplot figure."""
    if ax is not None:
        return ax
    return plt.subplots(figsize=size, layout="constrained")[1]


def color(place: int) -> str:
    """For one of several curves."""
    colors = BLUE, ORANGE, GREEN, PINK, RED, SKY, INK, GREY
    return colors[place % len(colors)]


def size_for_rows(count: int) -> tuple[float, float]:
    """The size of a figure that lists this many names down its side."""
    return SIZE[0], 1.2 + ROW_HEIGHT * max(count, 3)


def legend(ax: Axes) -> None:
    """Beside the Axes, where it hides no data."""
    ax.legend(
        loc="upper left",
        bbox_to_anchor=(1.01, 1),
        frameon=False,
        fontsize="small",
        labelspacing=1.1,
    )


def name_rows(ax: Axes, names: Sequence[str]) -> None:
    """Write the names down the left side, at y = 0, 1, 2, ... from the top."""
    ax.set_yticks(range(len(names)), [plain(name) for name in names], fontsize="small")
    ax.set_ylim(len(names) - 0.4, -0.6)


def with_unit(network: GMDHNetwork, column: str) -> str:
    unit = network.units.get(column)
    return f"{column} ({unit})" if unit and f"({unit})" not in column else column


def output_name(network: GMDHNetwork) -> str:
    """What its formula gives."""
    target, classes = network.columns.target, network.columns.classes
    return f"Log-odds of {target} = {classes[0]}" if classes else with_unit(network, target)


def plain(text: str, width: int = 42, lines: int = 2) -> str:
    """A user's text, wrapped and never read as mathtext. If too long, it loses its middle."""
    text = "".join(character if character.isprintable() else " " for character in text)
    wrapped = textwrap.wrap(text, width)
    if len(wrapped) > lines:
        wrapped[lines - 1 :] = ["…" + text[1 - width :]]
    return "\n".join(wrapped).replace("$", r"\$")

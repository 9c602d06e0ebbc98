"""What a building-block algorithm has learnt about its problem."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator
from pymoo.core.result import Result
from scipy.sparse import csr_array
from scipy.sparse.csgraph import reverse_cuthill_mckee

from ..eda.base import BitStringAlgorithm
from . import style

SQUARE = 5.4, 5.4  # inches
MOST_TICKS = 30  # bit numbers that fit along a side
SETTINGS = {"1": style.BLUE, "0": style.ORANGE}


def plot_linkage(result: Result, *, grouped: bool = False, ax: Axes | None = None) -> Axes:
    """The matrix of bits that share a linkage group. `grouped` puts linked bits side by side."""
    algorithm = _algorithm(result)
    n_bits = algorithm.coding.n_bits
    linked = np.zeros((n_bits, n_bits), bool)
    for group in algorithm.linkage_groups:
        linked[np.ix_(group, group)] = True
    order = np.arange(n_bits)
    if grouped:
        order = reverse_cuthill_mckee(csr_array(linked), symmetric_mode=True)[::-1]

    ax = style.axes(ax, SQUARE)
    colors = ListedColormap(["white", style.BLUE])
    ax.imshow(linked[np.ix_(order, order)], colors, vmin=0, vmax=1, interpolation="nearest")
    ticks = range(0, n_bits, -(-n_bits // MOST_TICKS))
    ax.set_xticks(ticks, order[ticks], fontsize="x-small", rotation=90)
    ax.set_yticks(ticks, order[ticks], fontsize="x-small")
    name = "Bit, in order of linkage" if grouped else "Bit"
    ax.set(xlabel=name, ylabel=name)
    key = [Patch(color=style.BLUE, label="linked")]
    ax.legend(handles=key, loc="lower right", bbox_to_anchor=(1, 1), frameon=False)
    return ax


def plot_building_blocks(
    result: Result, *, objective: int = 0, most: int = 20, ax: Axes | None = None
) -> Axes:
    """One objective's `most` believed rules: a row each, marked at the bits that it sets."""
    algorithm = _algorithm(result)
    blocks = [block for block in algorithm.building_blocks if block.objective == objective]
    blocks = sorted(blocks, key=lambda block: -block.belief)[:most]

    ax = style.axes(ax, style.size_for_rows(2 * len(blocks) // 3))
    for setting, color in SETTINGS.items():
        cells = [
            (row, bit)
            for row, block in enumerate(blocks)
            for bit, value in zip(block.bits, block.values, strict=True)
            if value == int(setting)
        ]
        rows, bits = np.reshape(cells, (-1, 2)).T
        if cells:
            ax.barh(rows, 0.9, 0.7, bits - 0.45, color=color, label=f"bit is {setting}")
    style.name_rows(ax, [f"{block.belief:.2f}" for block in blocks])
    ax.grid(axis="y", color=style.PALE)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    ax.set(xlim=(-0.5, algorithm.coding.n_bits - 0.5), axisbelow=True)
    ax.set(xlabel="Bit", ylabel="Belief in each block")
    if blocks:
        style.legend(ax)
    return ax


def _algorithm(result: Result) -> BitStringAlgorithm:
    algorithm = getattr(result, "algorithm", None)
    if not isinstance(algorithm, BitStringAlgorithm):
        raise TypeError("the result must come from minimize() with GMDHEDA or ClassicGMDHEDA")
    return algorithm

"""A network drawn layer by layer, from its inputs to its target."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
lazy from scipy.optimize import isotonic_regression

from ..network import GMDHNetwork
from ..network.layout import Layout
from . import style

FILLS = {"linear": "#e4e4e4", "bilinear": "#f9e2b0", "quadratic": "#bfe0f5"}
NEURON_AREA = 400  # square points: room for "n31", and less than a row's height

BOX = {"boxstyle": "round,pad=0.6", "facecolor": FILLS["quadratic"], "edgecolor": style.INK}

Layer = dict[int, float]  # the height of each source, numbered as in `Layout.links`


def plot_network(network: GMDHNetwork, *, ax: Axes | None = None) -> Axes:
    """The inputs that the model uses, and its neurons under their names in the formula.

    A one-line formula has no neurons, and is drawn as one box.
    """
    ax = style.axes(ax, style.size_for_rows(len(network.used_inputs)))
    if network.layout is None:
        _draw_formula(network, ax)
    else:
        _draw_neurons(network, network.layout, ax)
    ax.set_ylabel("Input" if network.used_inputs else "")
    ax.spines[:].set_visible(False)
    return ax


def _input_labels(network: GMDHNetwork) -> list[str]:
    levels = network.columns.levels
    return [
        f"{name} ({len(levels[name])} levels)" if name in levels else style.with_unit(network, name)
        for name in network.input_names
    ]


def _draw_formula(network: GMDHNetwork, ax: Axes) -> None:
    names = _input_labels(network)
    middle = (len(names) - 1) / 2
    edges = [[(0, y), (0.3, middle)] for y in range(len(names))]
    ax.add_collection(LineCollection(edges, color=style.GREY, linewidth=1, zorder=1))
    line = style.plain(network.formula().splitlines()[-1], lines=6)
    ax.text(0.3, middle, line, va="center", fontsize="small", bbox=BOX)
    style.name_rows(ax, names)
    ax.set(xlim=(0, 1), xticks=[], xlabel="A one-line formula" if names else "A constant")


def _draw_neurons(network: GMDHNetwork, layout: Layout, ax: Axes) -> None:
    links = {len(layout.inputs) + k: list(pair) for k, pair in enumerate(layout.links)}
    layers = _layers(links)

    edges = []
    places: dict[int, tuple[int, float]] = {}
    for x, layer in enumerate(layers[1:], start=1):
        before = layers[x - 1]
        for node, y in layer.items():
            places.setdefault(node, (x, y))
            sources = [node] if node in before else links[node]
            edges += [[(x - 1, before[source]), (x, y)] for source in sources]
    ax.add_collection(LineCollection(edges, color=style.GREY, linewidth=1, zorder=1))

    kinds = dict(zip(links, layout.kinds, strict=True))
    for kind in dict.fromkeys(layout.kinds):
        xs, ys = np.transpose([places[node] for node in links if kinds[node] == kind])
        ax.scatter(xs, ys, NEURON_AREA, FILLS[kind], edgecolors=style.INK, clip_on=False)
    for number, node in enumerate(links, start=1):
        ax.annotate(f"n{number}", places[node], ha="center", va="center", fontsize=7.5)
    ax.annotate(
        style.plain(style.output_name(network), width=16, lines=6),
        places[max(links)],
        xytext=(30, 0),
        textcoords="offset points",
        va="center",
        fontsize="small",
        arrowprops={"arrowstyle": "<-", "shrinkB": 10, "relpos": (0, 0.5), "color": style.INK},
    )

    style.name_rows(ax, [_input_labels(network)[j] for j in layers[0]])
    heights = [y for layer in layers for y in layer.values()]
    ax.set(xlim=(0, len(layers) - 0.9), ylim=(max(heights) + 0.6, min(heights) - 0.6))
    ax.set_xticks(range(1, len(layers)))
    ax.set_xlabel(f"Layer of {' and '.join(dict.fromkeys(layout.kinds))} neurons")


def _layers(links: dict[int, list[int]]) -> list[Layer]:
    """A value that skips a layer keeps a place in it, so that no line runs through a neuron."""
    layers = [{node: float(y) for y, node in enumerate(_inputs_in_order(links))}]
    waiting = dict(links)
    while waiting:
        last = layers[-1]
        ready = [node for node, sources in waiting.items() if set(sources) <= set(last)]
        wished = {node: float(np.mean([last[s] for s in waiting.pop(node)])) for node in ready}
        wished |= {s: last[s] for sources in waiting.values() for s in sources if s in last}
        layers.append(_spaced(wished))
    return layers


def _inputs_in_order(links: dict[int, list[int]]) -> list[int]:
    """As a walk back from the output meets them, which keeps crossings few."""
    below: dict[int, list[int]] = {}
    for node, sources in links.items():
        below[node] = list(dict.fromkeys(j for s in sources for j in below.get(s, [s])))
    return below[max(links)]


def _spaced(wished: Layer) -> Layer:
    """The heights nearest to those wished for that are at least one apart."""
    nodes, steps = sorted(wished, key=wished.__getitem__), np.arange(len(wished))
    heights = isotonic_regression([wished[node] for node in nodes] - steps).x + steps
    return dict(zip(nodes, heights.tolist(), strict=True))

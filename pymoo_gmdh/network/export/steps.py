"""What a network computes, as named steps in the order of operations of `predict`.

For the input in column j, `xj` is its value, `hj` that value held to its bounds and `zj` the
standardised one. `n1`, `n2`, ... are neurons, `e1`, `e2`, ... add up the linear extension beyond
the bounds, and `y` is the prediction. No user's text is in these names.
"""

from collections.abc import Iterator
from math import isinf, isnan
from typing import TypeAlias

from ..model import GMDHNetwork
from .expression import Expression, apply, product, total, variables

Steps: TypeAlias = dict[str, Expression]

OUTPUT = "y"
TERMS_A_STEP = 3  # of the extension: keeps lines readable, and within a spreadsheet's limit
NO_BOUND = 1e307  # the open side of a one-sided bound: not every format can write infinity


def input_columns(network: GMDHNetwork) -> dict[str, int]:
    """The variable of each used input, and its column's number."""
    return {f"x{j}": j for j in network.used_inputs}


def column_names(network: GMDHNetwork) -> dict[str, str]:
    """The user's name for each used input's variable, then for the output."""
    inputs = dict(zip(input_columns(network), network.input_names, strict=True))
    return inputs | {OUTPUT: network.columns.target}


def describe(network: GMDHNetwork) -> Steps:
    """Each step's expression in the inputs and earlier steps. The last step is `OUTPUT`."""
    steps: Steps = {}

    def define(name: str, expression: Expression) -> Expression:
        if isinstance(expression, str) or expression == 0:
            return expression
        steps[name] = expression
        return name

    sources, overshoots = [], []
    for i, (x, j) in enumerate(input_columns(network).items()):
        held = define(f"h{j}", _clip(x, network.scale.floor[i], network.scale.ceiling[i]))
        sources.append(define(f"z{j}", _encode(network, i, held)))
        if held != x and network.slopes[i]:
            overshoots.append(product(float(network.slopes[i]), apply("-", x, held)))

    for k, (left, right) in enumerate(network.links):
        neuron = _neuron(network.neurons[k].tolist(), sources[left], sources[right])
        sources.append(define(f"n{k + 1}", neuron))

    extension: Expression = 0.0
    for k, start in enumerate(range(0, len(overshoots), TERMS_A_STEP)):
        extension = define(f"e{k + 1}", total(extension, *overshoots[start : start + TERMS_A_STEP]))

    steps[OUTPUT] = total(_decode(network, sources[-1]), extension)
    return dict(reversed(list(_needed(steps))))


def _clip(value: Expression, floor: float, ceiling: float) -> Expression:
    if isinf(floor) and isinf(ceiling):
        return value
    return apply("clip", value, max(float(floor), -NO_BOUND), min(float(ceiling), NO_BOUND))


def _encode(network: GMDHNetwork, i: int, value: Expression) -> Expression:
    scale = network.scale
    if not isnan(scale.origin[i]):
        value = apply("log", total(value, -float(scale.origin[i])))
    value = total(value, -float(scale.centre[i]))
    return value if scale.spread[i] == 1 else apply("/", value, float(scale.spread[i]))


def _neuron(numbers: list[float], u: Expression, v: Expression) -> Expression:
    c0, c1, c2, c3, c4, c5, floor, ceiling = numbers
    with_u = product(u, total(c1, product(c3, v), product(c4, u)))
    with_v = product(v, total(c2, product(c5, v)))
    return _clip(total(c0, with_u, with_v), floor, ceiling)


def _decode(network: GMDHNetwork, standard: Expression) -> Expression:
    scale = network.target_scale
    value = total(float(scale.centre[0]), product(float(scale.spread[0]), standard))
    return value if isnan(scale.origin[0]) else total(float(scale.origin[0]), apply("exp", value))


def _needed(steps: Steps) -> Iterator[tuple[str, Expression]]:
    """The steps that the output depends on, last first."""
    wanted = {OUTPUT}
    for name, expression in reversed(steps.items()):
        if name in wanted:
            wanted |= variables(expression)
            yield name, expression

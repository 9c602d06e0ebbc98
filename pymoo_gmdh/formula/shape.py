"""Proof that a one-line formula has the stated trends, and the limits on any formula's result."""

from collections.abc import Mapping

import numpy as np

from ..arrays import Floats
from .dataset import Dataset
from .expression import Apply, Expression, apply, is_fixed, negative, product, total, variables
from .formula import OUTPUT, Formula, variable

MOST_BOXES = 400  # into which a box is cut, before the proof is given up
OFF_ZERO = 1e-100  # a root is infinitely steep at zero, so the proof starts just beside it


def limited(formula: Formula, data: Dataset, box: Floats) -> Formula:
    """The formula held within the stated limits, and above zero if the target never fell below.

    That floor is left out if the formula stays above it in the `box`.
    """
    low, high = data.columns.limits
    if data.is_never_negative and (low or 0.0) <= 0 <= (high or 0.0):
        low = low if formula.bounds(box).item(0) >= 0 else 0.0
    result = _held(formula.steps[OUTPUT], low, high)
    return Formula(formula.steps | {OUTPUT: result}, formula.inputs)


def _held(result: Expression, low: float | None, high: float | None) -> Expression:
    if isinstance(result, float):
        return min(max(result, -np.inf if low is None else low), np.inf if high is None else high)
    if low is None:
        return result if high is None else apply("min", high, result)
    return apply("max", low, result) if high is None else apply("clip", result, low, high)


def unlimited(line: Expression) -> Expression:
    match line:
        case Apply("clip", (inner, _, _)) | Apply("max" | "min", (_, inner)):
            return inner
    return line


def has_trends(formula: Formula, signs: Mapping[int, int], box: Floats) -> bool:
    """Whether interval arithmetic proves each slope's sign all over the box (2, inputs)."""
    line = unlimited(formula.steps[OUTPUT])
    box = np.where(box == 0, [[OFF_ZERO], [-OFF_ZERO]], box)
    slopes = (product(float(sign), derivative(line, variable(j))) for j, sign in signs.items())
    return all(_is_never_negative(Formula({OUTPUT: s}, formula.inputs), box) for s in slopes)


def derivative(node: Expression, by: str) -> Expression:
    """Of an expression without limits. A table doesn't depend on a number."""
    if not isinstance(node, Apply) or by not in variables(node):
        return float(node == by)
    a, b = node.operands[0], node.operands[-1]
    da, db = derivative(a, by), derivative(b, by)
    match node.operation:
        case "+":
            return total(da, db)
        case "-":
            return total(da, negative(db))
        case "neg":
            return negative(da)
        case "*":
            return total(product(da, b), product(a, db))
        case "/" if is_fixed(db, 0):
            return apply("/", da, b)
        case "/":
            above = total(product(da, b), negative(product(a, db)))
            return apply("/", above, apply("**", b, 2.0))
        case "**":
            return product(product(b, apply("**", a, float(b) - 1)), da)  # type: ignore[arg-type]
        case "exp":
            return product(node, da)
    return apply("/", da, a)


def _is_never_negative(formula: Formula, whole: Floats) -> bool:
    """By halving each box whose limits leave a doubt, across the input that narrows them most."""
    read = variables(formula.steps[OUTPUT])
    places = [k for k, j in enumerate(formula.inputs) if variable(j) in read]

    def least(box: Floats) -> float:
        return low if (low := formula.bounds(box).item(0)) == low else -1e300

    waiting = [(least(whole), whole)]
    for _ in range(MOST_BOXES):
        waiting = [pair for pair in waiting if pair[0] < 0]
        if not waiting:
            return True
        _, box = waiting.pop()
        if not places or not (formula(box.T) >= 0).all():
            return False
        cuts = ([(least(half), half) for half in _halves(box, k)] for k in places)
        waiting += max(cuts, key=lambda cut: cut[0][0] + cut[1][0])
    return False


def _halves(box: Floats, place: int) -> Floats:
    """At the geometric mean, if the range spans decades."""
    (low, high), halves = box[:, place], np.array([box, box])
    is_wide = OFF_ZERO < low < high / 10
    halves[0, 1, place] = halves[1, 0, place] = np.sqrt(low * high) if is_wide else (low + high) / 2
    return halves

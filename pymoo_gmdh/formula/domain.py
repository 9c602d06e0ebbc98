"""Where a one-line formula is sound, and the guards that keep it finite elsewhere.

A box (2, inputs) holds the least and the greatest value of each input.
"""

from collections.abc import Iterator, Mapping

import numpy as np

from ..arrays import Floats
from .expression import Apply, Expression, apply, substitute
from .formula import OUTPUT, Formula, Steps, variable
from .rounding import outward
from .shape import has_trends
from .tables import tables_in

MARGIN = 0.1  # of each input's range: a formula must be sound this far beyond the rows
REACHES = 0.3, 1.0, 3.0, 10.0, 100.0, 1000.0  # in ranges: the steps by which a domain grows
TREND_REACHES = 3.0, 1.0, 0.3, MARGIN  # in which a trend is tried, if it fails in the whole domain
NEAR_POLE, NEAR_ZERO = 0.1, 1e-3  # a sum, or an input, may fall to this share of its least size
EXP_ROOM = 30.0  # an exponential may pass its greatest value around the rows by e to this power


def with_margin(ranges: Floats, reach: float = MARGIN) -> Floats:
    """The ranges, widened by `reach` times their width. Zero is neared but not passed."""
    low, high = ranges
    room, share = reach * (high - low), 1 / (1 + 10 * reach)
    below = np.where(low >= 0, np.maximum(low - room, low * share), low - room)
    above = np.where(high < 0, np.minimum(high + room, high * share), high + room)
    return np.array([below, above])


def guarded(
    formula: Formula, ranges: Floats, signs: Mapping[int, int]
) -> tuple[Formula, Floats] | None:
    """A formula that is finite for any input, and a box in which it equals the given one.

    Each input is held far from its range. Each divisor, and each operand of a root, a logarithm or
    an exponential, is held clear of trouble. None if there may be a pole near the `ranges`.

    With the `signs` of trends, the inputs are held within the box, and the trends are proved in it.
    """
    operands: Steps = {}
    risks: dict[str, str] = {}
    body = _named_risks(formula.steps[OUTPUT], "", operands, risks)
    plain = Formula(operands | {OUTPUT: body}, formula.inputs)
    near = plain.bounds(_rounded(with_margin(ranges), ranges), [*risks, OUTPUT])
    if not np.isfinite(near).all():
        return None
    limits = np.array(
        [_limits(risks[name], operands[name], *near[:, k]) for k, name in enumerate(risks)]
    ).reshape(-1, 2)
    far = _rounded(ranges + REACHES[-1] * np.diff(ranges, axis=0) * [[-1], [1]], ranges)
    domain = _largest_box(plain, list(risks), limits, ranges)
    if signs.keys() & formula.inputs:
        proved = (box for box in _smaller(domain, ranges) if has_trends(formula, signs, box))
        if (found := next(proved, None)) is None:
            return None
        far = domain = found
    levels = {table.operands[0] for table in tables_in(formula.steps[OUTPUT])}
    ends = dict(zip(map(variable, formula.inputs), far.T.tolist(), strict=True))
    held = {x: f"h{x[1:]}" for x in ends if x not in levels}
    steps = {held[x]: apply("clip", x, *ends[x]) for x in held}
    renamed = Formula(plain.steps, ()).changed(lambda leaf: held.get(leaf, leaf), tidy=False).steps
    for name, (floor, ceiling) in zip(risks, limits.tolist(), strict=True):
        step = renamed[name]
        steps[name] = apply("max", floor, step) if floor > -np.inf else apply("min", ceiling, step)
    safe = Formula(steps | {OUTPUT: renamed[OUTPUT]}, formula.inputs)
    return (safe, domain) if _is_finite(safe, far) else None


def unguarded(formula: Formula) -> Expression:
    """The one line that `guarded` made this formula from."""
    lines: Steps = {}
    for name, step in formula.steps.items():
        match step:
            case Apply("clip", (held, _, _)) | Apply("max" | "min", (_, held)) if name != OUTPUT:
                step = held
        lines[name] = substitute(step, lambda leaf: lines.get(leaf, leaf), tidy=False)
    return lines[OUTPUT]


def _named_risks(node: Expression, risk: str, operands: Steps, risks: dict[str, str]) -> Expression:
    """The expression with each risky operand made a step, and listed in `risks`.

    A risk is "pole" (it must keep its sign), "root" (it must not be negative) or "exp".
    """
    if isinstance(node, float):
        return node
    if isinstance(node, Apply):
        operation, parts = node
        inner = [""] * len(parts)
        if operation in ("log", "exp"):
            inner[0] = "pole" if operation == "log" else "exp"
        elif operation == "/":
            inner[1] = "pole"
        elif operation == "**":
            exponent = float(parts[1])  # type: ignore[arg-type]
            inner[0] = "pole" if exponent < 0 else "" if exponent.is_integer() else "root"
        if risk == "pole" and operation in ("*", "/", "**"):  # it is enough to hold each factor
            inner, risk = [risk] * len(parts), ""
        named = (_named_risks(*pair, operands, risks) for pair in zip(parts, inner, strict=True))
        node = apply(operation, *named)
    if not risk:
        return node
    name = f"g{len(risks) + 1}"
    operands[name], risks[name] = node, risk
    return name


def _limits(risk: str, operand: Expression, low: float, high: float) -> tuple[float, float]:
    """An operand's floor and ceiling, one of them infinite, given its bounds around the rows."""
    if risk == "exp":
        return -np.inf, float(np.ceil(max(high, 0) + EXP_ROOM))
    if risk == "root":
        return 0.0, np.inf
    share = NEAR_ZERO if isinstance(operand, str) else NEAR_POLE
    least = float(f"{share * min(abs(low), abs(high)):.0e}")
    return (least, np.inf) if low > 0 else (-np.inf, -least)


def _largest_box(plain: Formula, risks: list[str], limits: Floats, ranges: Floats) -> Floats:
    """Move each side out in turn, step by step, while no guard would act."""
    box, width = _rounded(with_margin(ranges), ranges), np.diff(ranges, axis=0)
    for reach in REACHES:
        beyond_zero = ranges + reach * width * [[-1], [1]]
        up_to_zero = np.where(np.sign(beyond_zero) == np.sign(ranges), beyond_zero, 0.0)
        boxes = np.array([with_margin(ranges, reach), up_to_zero, beyond_zero])
        for wider in _rounded(boxes, ranges):
            for side, j in np.argwhere((wider - box) * [[-1], [1]] > 0)[::-1].tolist():
                trial = box.copy()
                trial[side, j] = wider[side, j]
                low, high = plain.bounds(trial, [*risks, OUTPUT])
                within = (low[:-1] >= limits[:, 0]) & (high[:-1] <= limits[:, 1])
                box = trial if within.all() and np.isfinite(low[-1]) else box
    return box


def _smaller(box: Floats, ranges: Floats) -> Iterator[Floats]:
    """The box, and then ever smaller ones, down to the ranges."""
    yield box
    for reach in TREND_REACHES:
        yield _rounded(with_margin(ranges, reach), ranges).clip(*box)
    yield ranges


def _rounded(boxes: Floats, ranges: Floats) -> Floats:
    """Short numbers a little further out, which keep their sign."""
    return outward(boxes, np.minimum(np.abs(boxes - ranges), np.abs(boxes)) / 2)


def _is_finite(formula: Formula, box: Floats) -> bool:
    return bool(np.isfinite(formula.bounds(box)).all())

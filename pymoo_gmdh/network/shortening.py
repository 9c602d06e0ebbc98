"""From a refined network to the one that is printed: pruned, in the user's units, and rounded."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..formula.dataset import Dataset
from ..formula.expression import Parameter
from ..formula.fitting import Fit, Pinning, rows_for
from ..formula.model import Model
from ..formula.rounding import outward, rounded, sample_of, shortest
from ..formula.shape import limited
from ..formula.tables import with_averages
from .extension import edge_slopes
from .polynomial import Polynomial
from .refinement import JointFit, bounded

USELESS = 1.0  # a term is pruned if that costs less than this many residual variances
FAR_FROM_ZERO = 10.0  # deviations. A value's mean is subtracted only past this, to save digits
ORIGIN_ROOM = 0.02  # a logarithm's origin is rounded by up to this share of its gap to the rows


def pruned(joint: JointFit) -> JointFit:
    """Without the second-order terms that the data can't tell from zero, and with round origins.

    The result is close to its best fit, but needs a few more steps.
    """
    pinning = Pinning.of(joint.fit)
    curved = [] if joint.layout.is_linear else np.flatnonzero(joint.curved).tolist()
    while curved:
        place = min(curved, key=lambda k: pinning.cost_of(k, 0.0))
        if not pinning.cost_of(place, 0.0) < USELESS * joint.variance:
            break
        pinning = pinning.pin(place, 0.0)
        curved.remove(place)
    numbers = pinning.numbers()
    start = _with_round_origins(joint.polynomial(numbers))
    fit, places = (
        Fit.at(start.formula(), joint.fit.logistic),
        {id(number): k for k, number in enumerate(numbers)},
    )
    kept = [places[id(parameter)] for parameter in fit.formula.tape.parameters]
    fit.prior[:] = joint.fit.prior[:, kept]
    return replace(
        joint, start=start, fit=fit, precisions=joint.precisions[kept], curved=joint.curved[kept]
    )


def printed(joint: JointFit, data: Dataset) -> Model | None:
    """The network as it is shown, unless it may lack a stated trend.

    Only its inputs and its output have bounds, and the neurons that a trend needs them on.
    """
    sample, trends = sample_of(data), joint.trends
    raw = _folded(joint.polynomial(), sample, may_flip=not trends.signs)
    held = bounded(raw, data, joint.variance)
    held.bounds[:-1] = raw.bounds[:-1]
    held = _with_round_bounds(held)
    fit = Fit.at(raw.formula(), joint.fit.logistic)

    def with_numbers(numbers: list[float]) -> Polynomial:
        return held.with_numbers(fit.formula.tape.by_identity(numbers))

    def is_sound(numbers: list[float]) -> bool:
        return not trends.signs or trends.hold(with_numbers(numbers))

    if not is_sound(fit.values.tolist()):
        return None
    numbers = rounded(fit, rows_for(fit.formula, sample), len(data), is_sound=is_sound)
    held = with_numbers(numbers)
    model = replace(held, slopes=edge_slopes(held, sample)).model(data.columns)
    everywhere = np.tile([[-1e100], [1e100]], len(model.used_inputs))
    formula = limited(with_averages(model.printed, data), data, everywhere)
    return replace(
        model,
        printed=formula,
        computed=formula,
        ranges=data.ranges[:, list(formula.inputs)],
        coefficients=len(numbers),
        never_negative=data.is_never_negative,
    )


def _with_round_origins(raw: Polynomial) -> Polynomial:
    scales = []
    for scale in raw.scale, raw.target_scale:
        pairs = zip(scale.origin, ORIGIN_ROOM * (scale.low - scale.origin), strict=True)
        scales.append(replace(scale, origin=np.array([shortest(*pair) for pair in pairs])))
    origins = [None if np.isnan(o) else o for scale in scales for o in scale.origin.tolist()]
    layout = replace(raw.layout, origins=tuple(origins))
    return replace(raw, layout=layout, scale=scales[0], target_scale=scales[1])


def _folded(raw: Polynomial, data: Dataset, may_flip: bool) -> Polynomial:
    """The same function with the scaling folded into the coefficients, which become parameters.

    Each source s of a neuron is printed as some t, where s = offset + factor × t. An input's t is
    its own value. An inner neuron's t has no constant, and 1 as a first-order coefficient: or -1,
    unless it `may_flip`.
    """
    values, target = raw.values(data), raw.target_scale
    bounds = raw.bounds.copy()
    centres = np.array(
        [_centre(*pair) for pair in zip(raw.scale.centre, raw.scale.spread, strict=True)]
    )
    offsets = ((centres - raw.scale.centre) / raw.scale.spread).tolist()
    factors, rows = (1 / raw.scale.spread).tolist(), []
    for k, (left, right) in enumerate(raw.layout.links):
        c = _shifted(raw.coefficients[k], offsets[left], offsets[right])
        lead = 1 if abs(c[1]) >= abs(c[2]) else 2
        u, v = factors[left], factors[right]
        c *= [1, u, v, u * v, u * u, v * v]
        if k == len(values) - 1:
            c *= target.spread
            c[0] += target.centre.item()
            rows.append([Parameter(x) if x else 0.0 for x in c.tolist()])
            continue
        factor = (c.item(lead) if may_flip else abs(c.item(lead))) or 1.0
        centre = _centre((values[k].mean() - c[0]) / factor, values[k].std() / abs(factor))
        offsets.append(c[0] + factor * centre)
        factors.append(factor)
        bounds[k] = np.sort((bounds[k] - offsets[-1]) / factor)
        free = [Parameter(x) if x and t != lead else x for t, x in enumerate((c / factor).tolist())]
        rows.append([-centre, *free[1:]])
    return replace(
        raw,
        scale=replace(raw.scale, centre=centres, spread=np.ones(len(centres))),
        target_scale=replace(target, centre=np.zeros(1), spread=np.ones(1)),
        coefficients=rows,
        bounds=bounds,
        tables={j: list(map(Parameter, row)) for j, row in raw.tables.items()},
    )


def _centre(mean: float, deviation: float) -> float:
    return shortest(mean, deviation) if abs(mean) > FAR_FROM_ZERO * deviation else 0.0


def _shifted(coefficients: list[float], a: float, b: float) -> Floats:
    """The coefficients of q(u + a, v + b), for those of the quadratic q(u, v)."""
    c0, c1, c2, c3, c4, c5 = coefficients
    constant = c0 + a * (c1 + c3 * b + c4 * a) + b * (c2 + c5 * b)
    return np.array([constant, c1 + c3 * b + 2 * c4 * a, c2 + c3 * a + 2 * c5 * b, c3, c4, c5])


def _with_round_bounds(held: Polynomial) -> Polynomial:
    """An input's bounds move toward its range, so that they stay clear of a logarithm's origin."""
    scale = held.scale
    margins = np.array([scale.low - scale.floor, scale.ceiling - scale.high])
    floor, ceiling = outward(
        np.array([scale.low, scale.high]) + margins * [[-0.5], [0.5]], margins / 2
    )
    widths = np.diff(held.bounds).T  # a ceiling with no floor is on the target's logarithm
    widths[:, :-1] /= 20  # an inner neuron's bounds act on the rows too
    bounds = outward(held.bounds.T, np.where(np.isfinite(widths), widths, 1.0) / 50 * [[1], [1]]).T
    return replace(held, scale=replace(scale, floor=floor, ceiling=ceiling), bounds=bounds)

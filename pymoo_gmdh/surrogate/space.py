"""Which inputs a search may change, between which bounds, and where the others are held."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from ..network import GMDHNetwork
from .quantities import Quantities, Values


@dataclass(frozen=True)
class Space:
    """Each input's bounds, in the table's order. They are equal for one that is held."""

    bounds: dict[str, tuple[float, float]]

    @classmethod
    def of(
        cls,
        quantities: Quantities,
        fixed: Mapping[str, float],
        bounds: Mapping[str, Any],
        must_be_measured: bool,
    ) -> "Space":
        """An input that nothing depends on is held at its median, if a model knows that."""
        if unknown := [name for name in (*fixed, *bounds) if name not in quantities.inputs]:
            raise InputError(f"{unknown[0]!r} is not an input: {', '.join(quantities.inputs)}")
        if both := [name for name in fixed if name in bounds]:
            raise InputError(f"{both[0]!r} is both fixed and given bounds")
        models = list(quantities.models.values())
        for name, value in fixed.items():
            if not (isinstance(value, Real) and np.isfinite(float(value))):
                raise InputError(f"{name!r} needs a finite number to be fixed at, not {value!r}")
        stated = {name: (float(value), float(value)) for name, value in fixed.items()}
        stated |= {name: limits(name, pair) for name, pair in bounds.items()}
        wanted = {*quantities.names, *stated, *_placed_inputs(models)}
        found = {}
        for name in quantities.inputs:
            if name in wanted:
                found[name] = _bounds(name, models, stated.get(name), must_be_measured)
            elif medians := list(_medians(name, models)):
                found[name] = medians[0], medians[0]
        if all(low == high for low, high in found.values()):
            raise InputError("no input is left to vary: each one is fixed, or used by no model")
        return cls(found)

    @property
    def variables(self) -> dict[str, tuple[float, float]]:
        return {name: (low, high) for name, (low, high) in self.bounds.items() if low < high}

    def inputs_at(self, X: Floats) -> Values:
        """Every input, for designs X (designs, variables)."""
        held = {name: np.full(len(X), low) for name, (low, _) in self.bounds.items()}
        return held | dict(zip(self.variables, X.T, strict=True))


def limits(name: str, pair: Any) -> tuple[float, float]:
    """A user's (low, high), in which None stands for no limit."""
    if isinstance(pair, Sequence | np.ndarray) and len(pair) == 2:
        low, high = (
            (-np.inf if pair[0] is None else pair[0]),
            (np.inf if pair[1] is None else pair[1]),
        )
        if isinstance(low, Real) and isinstance(high, Real) and float(low) <= float(high):
            return float(low), float(high)
    raise InputError(f"{name!r} needs numbers, with the lower first, not {pair!r}")


def _bounds(
    name: str,
    models: Collection[GMDHNetwork],
    stated: tuple[float, float] | None,
    must_be_measured: bool,
) -> tuple[float, float]:
    """The stated bounds, or else the range that all models that know the input have seen."""
    ranges = [_range(name, model) for model in models]
    seen = max(low for low, _ in ranges), min(high for _, high in ranges)
    low, high = np.where(np.isinf(stated or np.inf), seen, stated or seen).tolist()
    if not np.isfinite([low, high]).all():
        raise InputError(f"no model knows the range of {name!r}: give it both bounds")
    is_measured = max(low, seen[0]) <= min(high, seen[1])
    if seen[0] > seen[1] and (must_be_measured or low > high):
        raise InputError(f"the models were fitted on ranges of {name!r} that don't overlap")
    if low > high or (must_be_measured and not is_measured):
        raise InputError(
            f"{name!r} was measured only from {seen[0]:g} to {seen[1]:g}: to go outside that, "
            "fix it or give both bounds, and raise max_distance above 1"
        )
    return low, high


def _range(name: str, model: GMDHNetwork) -> tuple[float, float]:
    if model.region and name in model.columns.inputs:
        return tuple(model.region.ranges[:, model.columns.inputs.index(name)].tolist())
    ranges = dict(zip(model.input_names, model.ranges.T.tolist(), strict=True))
    return tuple(ranges.get(name, (-np.inf, np.inf)))


def _medians(name: str, models: Collection[GMDHNetwork]) -> Iterator[float]:
    for model in models:
        if model.region and name in model.columns.inputs:
            yield model.region.medians.item(model.columns.inputs.index(name))


def _placed_inputs(models: Collection[GMDHNetwork]) -> Iterator[str]:
    """The inputs on which a prediction or a distance depends."""
    for model in models:
        yield from model.input_names
        for axis in model.region.axes if model.region else ():
            yield model.columns.inputs[axis.column]

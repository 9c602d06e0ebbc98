"""Which inputs a search may change, between which bounds or levels, and where the rest stay."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from pymoo.core import variable

from ..arrays import Data, Floats
from ..errors import InputError
from ..formula.columns import BLANK, UNSEEN, Columns, codes_of, level_of
from ..formula.export.names import as_typed
from ..network import GMDHNetwork
from .quantities import Quantities, Values


@dataclass(frozen=True)
class DesignSpace:
    """Each input's `extents`, in the table's order: its bounds, or the codes of its levels.

    They are all equal for an input that is held. `levels` names each category's codes.
    """

    extents: dict[str, tuple[float, ...]]
    levels: dict[str, tuple[str, ...]]

    @classmethod
    def of(
        cls,
        quantities: Quantities,
        fixed: Mapping[str, Any],
        bounds: Mapping[str, Any],
        must_be_measured: bool,
    ) -> DesignSpace:
        """An input that nothing depends on is held at its median, if a model knows that."""
        if unknown := [name for name in (*fixed, *bounds) if name not in quantities.inputs]:
            raise InputError(f"{unknown[0]!r} is not an input: {', '.join(quantities.inputs)}")
        if both := [name for name in fixed if name in bounds]:
            raise InputError(f"{both[0]!r} is both fixed and given bounds")
        models, levels = quantities.networks, quantities.levels
        stated: dict[str, Any]
        stated = {name: [x] if name in levels else _point(name, x) for name, x in fixed.items()}
        stated |= {name: x if name in levels else limits(name, x) for name, x in bounds.items()}
        wanted = {*quantities.names, *stated, *_placed_inputs(models)}
        found: dict[str, tuple[float, ...]] = {}
        for name in quantities.inputs:
            if name not in wanted:
                if medians := list(_medians(name, models, levels.get(name))):
                    found[name] = (medians[0],)
            elif name in levels:
                chosen = _choices(name, models, levels[name], stated.get(name), must_be_measured)
                found[name] = tuple(codes_of(chosen, levels[name]).tolist())
            else:
                found[name] = _bounds(name, models, stated.get(name), must_be_measured)
        if not (space := cls(found, levels)).variables:
            raise InputError("no input is left to vary: each one is fixed, or used by no model")
        return space

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(name for name, extent in self.extents.items() if len(set(extent)) > 1)

    @property
    def choices(self) -> list[str]:
        """The categories among the variables."""
        return [name for name in self.variables if name in self.levels]

    def declaration(self) -> dict[str, Any]:
        """The variables as pymoo's `Problem` takes them: by name, if any is a choice."""
        if self.choices:
            return {"vars": {name: self._variable(name) for name in self.variables}}
        low, high = np.transpose([self.extents[name] for name in self.variables])
        return {"n_var": len(low), "xl": low, "xu": high, "vtype": float}

    def read(self, X: Data) -> Floats:
        """Designs as (designs, variables), from rows, dicts or a frame, or from one design."""
        if not hasattr(X, "columns"):
            X = np.asarray(X, object if self.choices else None)
            has_dicts = X.size and isinstance(X.flat[0], Mapping)
            X = pd.DataFrame(list(X.flat)) if has_dicts else np.atleast_2d(X)
        values = Columns(self.variables, named=True, levels=self.levels).read(X)
        for name in self.choices:
            if (values[:, self.variables.index(name)] == UNSEEN).any():
                raise InputError(f"{name!r} must be one of {_listed(self.levels[name])}")
        return values

    def inputs_at(self, X: Floats) -> Values:
        """Every input, for designs X (designs, variables)."""
        held = {name: np.full(len(X), extent[0]) for name, extent in self.extents.items()}
        return held | dict(zip(self.variables, X.T, strict=True))

    def _variable(self, name: str) -> Any:
        if name not in self.levels:
            return variable.Real(bounds=self.extents[name])
        typed = as_typed(self.levels[name])
        return variable.Choice(options=[typed[int(code)] for code in self.extents[name]])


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


def _point(name: str, value: Any) -> tuple[float, float]:
    if not (isinstance(value, Real) and np.isfinite(float(value))):
        raise InputError(f"{name!r} needs a finite number to be fixed at, not {value!r}")
    return float(value), float(value)


def _choices(
    name: str,
    models: Collection[GMDHNetwork],
    levels: tuple[str, ...],
    stated: Any,
    must_be_measured: bool,
) -> list[str]:
    """The stated levels, or else those that all models that know the category have seen."""
    known = [own for model in models if (own := model.columns.levels.get(name))]
    seen = [level for level in levels if level != BLANK and all(level in own for own in known)]
    if stated is None:
        if not seen:
            raise InputError(f"the models were fitted on no common level of {name!r}")
        return seen
    if isinstance(stated, str) or not isinstance(stated, Collection) or not len(stated):
        raise InputError(f"{name!r} is a category, and needs a list of levels, not {stated!r}")
    chosen = set(map(level_of, stated))
    if unknown := sorted(chosen - set(levels)):
        raise InputError(f"{name!r} has no level {unknown[0]!r}, but {_listed(levels)}")
    if must_be_measured and (partly := sorted(chosen - set(seen))):
        raise InputError(
            f"{name!r} was not measured at {partly[0]!r} for every model: to choose it all the "
            "same, raise max_distance above 1"
        )
    return [level for level in levels if level in chosen]


def _listed(levels: Sequence[str]) -> str:
    return ", ".join(repr(level) for level in levels if level != BLANK)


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


def _medians(
    name: str, models: Collection[GMDHNetwork], levels: tuple[str, ...] | None
) -> Iterator[float]:
    """For a category, the code among these `levels` of the commonest."""
    for model in models:
        if model.region and name in model.columns.inputs:
            median = model.region.medians.item(model.columns.inputs.index(name))
            yield float(levels.index(model.columns.levels[name][int(median)])) if levels else median


def _placed_inputs(models: Collection[GMDHNetwork]) -> Iterator[str]:
    """The inputs on which a prediction or a distance depends."""
    for model in models:
        yield from model.input_names
        for axis in model.region.axes if model.region else ():
            yield model.columns.inputs[axis.column]

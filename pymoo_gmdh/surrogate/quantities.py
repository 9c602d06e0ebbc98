"""What a design is judged by: its inputs, models' predictions and the user's functions."""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike, fspath
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..errors import InputError
from ..formula.columns import codes_of, level_of, levels_in
from ..formula.export.names import as_typed, claim
from ..network import GMDHNetwork
from .predictions import Prediction, opened

type Values = dict[str, Floats]  # one value a design, under each name
type Function = Callable[[pd.DataFrame], Any]
type NamedItem = tuple[str | None, Any]  # any name that the user gave, and what it stands for


def named_items(given: Any) -> list[NamedItem]:
    """From one item, a list of them, or a dict that names them."""
    if isinstance(given, Mapping):
        return [(str(name), item) for name, item in given.items()]
    return [(None, item) for item in (given if isinstance(given, list | tuple) else [given])]


class Quantities:
    """The named `predictions` and `functions`, the `networks` behind them, and all their `inputs`.

    `names` has the name of each item, in order. A model that is given twice is held once.
    A category's value is its place among its `levels`, which are those of all the networks.
    """

    def __init__(self, items: Sequence[NamedItem]) -> None:
        found = _predictions([item for _, item in items])
        if not found:
            raise InputError("give at least one fitted model, as an objective or in a constraint")
        self.networks = list(dict.fromkeys(m for each in found.values() for m in each.networks))
        self.inputs = tuple(dict.fromkeys(x for m in self.networks for x in m.columns.inputs))
        self.levels = {name: own for name in self.inputs if (own := self._levels_of(name))}
        self.predictions: dict[str, Prediction] = {}
        self.functions: dict[str, Function] = {}
        named: dict[Any, str] = {}
        for name, item in items:
            if _key(item) not in named:
                named[_key(item)] = self._add(name, item, found.get(_key(item)))
        self.names = [named[_key(item)] for _, item in items]

    def at(self, inputs: Values) -> Values:
        """The inputs, then each prediction, then each function's result."""
        results = {m: m.predict_used(self.matrix(m, inputs, m.used_inputs)) for m in self.networks}
        values = dict(inputs)
        for name, prediction in self.predictions.items():
            values[name] = prediction.value([results[m] for m in prediction.networks])
        shown = self.written(values) if self.functions else {}
        return values | {name: _result(name, f, shown) for name, f in self.functions.items()}

    def written(self, values: Values) -> dict[str, Any]:
        """With each category's levels in place of their codes."""
        return values | {
            name: pd.Series(as_typed(levels)).to_numpy()[values[name].astype(int)]
            for name, levels in self.levels.items()
            if name in values
        }

    def matrix(self, model: GMDHNetwork, inputs: Values, columns: Sequence[int]) -> Floats:
        """These columns as the model reads them, (designs, columns), with NaN for no value."""
        found = np.full((len(columns), len(next(iter(inputs.values())))), np.nan)
        for k, name in enumerate(model.columns.inputs[j] for j in columns):
            if name in self.levels:
                codes = codes_of(self.levels[name], model.columns.levels[name])
                found[k] = codes[inputs[name].astype(int)]
            elif name in inputs:
                found[k] = inputs[name]
        return found.T

    def _levels_of(self, name: str) -> tuple[str, ...]:
        columns = [model.columns for model in self.networks if name in model.columns.inputs]
        if len({name in own.levels for own in columns}) > 1:
            raise InputError(f"{name!r} is a category in one model and a number in another")
        return levels_in([level for own in columns for level in own.levels.get(name, ())])

    def _add(self, name: str | None, item: Any, prediction: Prediction | None) -> str:
        if prediction is None and isinstance(item, str):
            if item not in self.inputs:
                raise InputError(
                    f"{item!r} is neither a model file nor an input: {', '.join(self.inputs)}"
                )
            if item in self.levels:
                raise InputError(
                    f"{item!r} is a category, not a quantity: list its levels in bounds, or give "
                    "a function that prices them"
                )
            return item
        if prediction is None and not callable(item):
            raise InputError(f"expected a model, its file, an input's name or a function: {item!r}")
        own = prediction.name if prediction else getattr(item, "__name__", "<lambda>")
        name = name or own.replace("<lambda>", "function")
        if name in self.inputs:
            raise InputError(f"{name!r} is an input's name: give the result another, in a dict")
        name = claim(name, {*self.inputs, *self.predictions, *self.functions})
        if prediction:
            self.predictions[name] = prediction
        else:
            self.functions[name] = item
        return name


def _predictions(items: list[Any]) -> dict[Any, Prediction]:
    """Of the items that name models, by their keys. Each file is opened once."""
    pairs = {_key(item): _pair(item) for item in items}
    sources = {key: source for (key, _), (source, _) in pairs.items()}
    sets = {key: opened(source) for key, source in sources.items()}
    return {
        key: Prediction.of(models, picked)
        for key, (_, picked) in pairs.items()
        if (models := sets[key[0]])
    }


def _pair(item: Any) -> tuple[Any, Any]:
    """An item's source, and any target or class that it picks."""
    return (item[0], item[1]) if isinstance(item, list | tuple) and len(item) == 2 else (item, None)


def _key(item: Any) -> tuple[Any, str]:
    source, picked = _pair(item)
    return fspath(source) if isinstance(source, str | PathLike) else id(source), level_of(picked)


def _result(name: str, function: Function, given: Mapping[str, Any]) -> Floats:
    designs = pd.DataFrame(given)
    values = np.asarray(function(designs), float)
    if values.shape != (len(designs),) or not np.isfinite(values).all():
        raise InputError(
            f"the function {name!r} must give one finite number for each row of its DataFrame"
        )
    return values

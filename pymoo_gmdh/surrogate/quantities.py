"""What a design is judged by: its inputs, models' predictions and the user's functions."""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike, fspath
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..errors import InputError
from ..formula.export.names import claim
from ..network import GMDHNetwork

Values: TypeAlias = dict[str, Floats]  # one value a design, under each name
Function: TypeAlias = Callable[[pd.DataFrame], Any]
Wish: TypeAlias = tuple[str | None, Any]  # any name that the user gave, and what it stands for


def wishes(given: Any) -> list[Wish]:
    """From one item, a list of them, or a dict that names them."""
    if isinstance(given, Mapping):
        return [(str(name), item) for name, item in given.items()]
    return [(None, item) for item in (given if isinstance(given, list | tuple) else [given])]


class Quantities:
    """The named `models` and `functions`, and the `inputs` of all those models.

    `names` has the name of each wish, in order. A model that is wished for twice is held once.
    """

    def __init__(self, wished: Sequence[Wish]) -> None:
        opened = {_key(item): model for _, item in wished if (model := _model(item))}
        self.inputs = tuple(dict.fromkeys(x for m in opened.values() for x in m.columns.inputs))
        self.models: dict[str, GMDHNetwork] = {}
        self.functions: dict[str, Function] = {}
        if not opened:
            raise InputError("give at least one fitted model, as an objective or in a constraint")
        named: dict[Any, str] = {}
        for name, item in wished:
            if _key(item) not in named:
                named[_key(item)] = self._add(name, item, opened.get(_key(item)))
        self.names = [named[_key(item)] for _, item in wished]

    def at(self, inputs: Values) -> Values:
        """The inputs, then each prediction, then each function's result."""
        values = dict(inputs)
        for name, model in self.models.items():
            values[name] = model.predict_used(matrix(model, inputs, model.used_inputs))
        return values | {name: _result(name, f, values) for name, f in self.functions.items()}

    def _add(self, name: str | None, item: Any, model: GMDHNetwork | None) -> str:
        if model is None and isinstance(item, str):
            if item not in self.inputs:
                raise InputError(
                    f"{item!r} is neither a model file nor an input: {', '.join(self.inputs)}"
                )
            return item
        if model is None and not callable(item):
            raise InputError(f"expected a model, its file, an input's name or a function: {item!r}")
        own = model.columns.target if model else getattr(item, "__name__", "<lambda>")
        name = name or own.replace("<lambda>", "function")
        if name in self.inputs:
            raise InputError(f"{name!r} is an input's name: give the result another, in a dict")
        name = claim(name, {*self.inputs, *self.models, *self.functions})
        if model:
            self.models[name] = model
        else:
            self.functions[name] = item
        return name


def matrix(model: GMDHNetwork, inputs: Values, columns: Sequence[int]) -> Floats:
    """These columns of a model's table, (designs, columns), with NaN for any that has no value."""
    unknown = np.full(len(next(iter(inputs.values()))), np.nan)
    found = [inputs.get(model.columns.inputs[j], unknown) for j in columns]
    return np.reshape(found, (len(columns), len(unknown))).T


def _key(item: Any) -> Any:
    return fspath(item) if isinstance(item, str | PathLike) else id(item)


def _model(item: Any) -> GMDHNetwork | None:
    """A model, a fitted estimator's active one, or the one in a file or a folder of results."""
    if isinstance(item, PathLike) or (isinstance(item, str) and item.lower().endswith(".json")):
        path = Path(item)
        return GMDHNetwork.load(path / "model.json" if path.is_dir() else path)
    if isinstance(item, GMDHNetwork):
        return item
    if hasattr(item, "fit") and not hasattr(item, "network_"):
        raise InputError(f"{type(item).__name__} holds no GMDH model: give a fitted GMDHRegressor")
    return getattr(item, "network_", None)


def _result(name: str, function: Function, given: Values) -> Floats:
    designs = pd.DataFrame(given)
    values = np.asarray(function(designs), float)
    if values.shape != (len(designs),) or not np.isfinite(values).all():
        raise InputError(
            f"the function {name!r} must give one finite number for each row of its DataFrame"
        )
    return values

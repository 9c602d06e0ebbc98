"""Users' column names, made safe to stand in code."""

import keyword
import math
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import count
from typing import Any

from ..columns import BLANK, level_of
from ..formula import OUTPUT
from ..model import Model

FUNCTION_NAMES = ("clip", "log", "exp", "min", "max")
RESERVED = frozenset([*keyword.kwlist, "__debug__", "__builtins__", *FUNCTION_NAMES])


def outputs(models: Sequence[Model]) -> list[str]:
    """A variable for each model's result."""
    return [OUTPUT] if len(models) == 1 else [f"{OUTPUT}{k + 1}" for k in range(len(models))]


def output_names(models: Sequence[Model]) -> dict[str, str]:
    """The name that each of those wishes for."""
    names = [model.columns.target for model in models]
    if models[0].columns.classes:
        names = [f"log_odds_{model.columns.classes[0]}" for model in models]
        names = names if len(names) > 1 else ["log_odds"]
    return dict(zip(outputs(models), names, strict=True))


def as_typed(levels: Iterable[str]) -> list[Any]:
    """A category's levels as a table would hold them: as numbers, if all but a blank are."""
    levels = list(levels)
    with suppress(ValueError):
        numbers = {level: float(level) for level in levels if level != BLANK}
        if all(math.isfinite(x) and level_of(x) == level for level, x in numbers.items()):
            exact = {level: int(x) if x.is_integer() else x for level, x in numbers.items()}
            return [exact.get(level, BLANK) for level in levels]
    return levels


def label(model: Model, column: str) -> str:
    """A column's name and unit, quoted on one line: no character in it can end a comment."""
    unit = model.units.get(column)
    return f"{column!r} in {unit!r}" if unit else repr(column)


def identifiers(wishes: Mapping[str, str]) -> dict[str, str]:
    """A distinct Python identifier for each variable: the name wished for, wherever that is safe.

    Of two variables that wish for the same name, the first gets it.
    """
    taken = set(RESERVED)
    chosen = {}
    for own, wish in sorted(wishes.items(), key=lambda item: not _is_safe(item[1])):
        chosen[own] = claim(wish if _is_safe(wish) else _alias(wish) or own, taken)
    return chosen


def claim(name: str, taken: set[str]) -> str:
    """Add `name` to `taken`, numbered if it is there already, and return it."""
    if name in taken:
        name = next(f"{name}_{k}" for k in count(2) if f"{name}_{k}" not in taken)
    taken.add(name)
    return name


def _is_safe(name: str) -> bool:
    """Python reads identifiers in NFKC form, in which the micro sign and Greek mu are one."""
    return name.isidentifier() and unicodedata.is_normalized("NFKC", name) and name not in RESERVED


def _alias(name: str) -> str:
    """The name's words joined by underscores, or nothing if that is no identifier."""
    alias = "_".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", name)))
    return alias if alias.isidentifier() else ""

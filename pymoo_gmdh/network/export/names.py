"""Users' column names, made safe to stand in code."""

import keyword
import re
import unicodedata
from collections.abc import Mapping
from itertools import count

from ..model import GMDHNetwork

FUNCTIONS = ("clip", "log", "exp", "min", "max")  # users may define clip by the last two
RESERVED = frozenset([*keyword.kwlist, "__debug__", "__builtins__", *FUNCTIONS])


def label(network: GMDHNetwork, column: str) -> str:
    """A column's name and unit, quoted on one line: no character in it can end a comment."""
    unit = network.units.get(column)
    return f"{column!r} in {unit!r}" if unit else repr(column)


def identifiers(wishes: Mapping[str, str]) -> dict[str, str]:
    """A distinct Python identifier for each variable: the name wished for, wherever that is safe.

    Of two variables that wish for the same name, the first gets it.
    """
    taken = set(RESERVED)
    chosen = {}
    for variable, wish in sorted(wishes.items(), key=lambda item: not _is_safe(item[1])):
        chosen[variable] = claim(wish if _is_safe(wish) else _alias(wish) or variable, taken)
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
